//! Shapes defined by formulas: parametric surfaces, curves, height fields and implicit surfaces.
//!
//! `script` splits the text into statements, and `compile` converts those to one of two geometries.
//! A `ParametricSurface` is a function on the unit square, whose bounds and resolution `analysis`
//! chooses. An `ImplicitSurface` is the zero set of a scalar field, whose bounds `bounds_search`
//! finds.
//!
//! The *phase* `t` is the time within the animation loop, from 0 to tau. The *condition* is the
//! `where` expression, which is positive where the shape is visible.

mod analysis;
mod bounds;
mod bounds_search;
mod compile;
mod field;
mod implicit;
mod lattice;
mod mesh_builder;
mod parametric;
mod sampling;
mod script;
#[cfg(test)]
mod tests;

use glam::DVec3;

use crate::formula::FormulaSource;
use crate::import::inputs::Inputs;
use crate::{Mesh, Result};
use compile::{ParametricKind, PlotGeometry};

/// A compiled plot, which can be meshed at any phase.
#[derive(Debug)]
pub(crate) struct Plot(PlotGeometry);

impl Plot {
    pub fn parse(text: &str, inputs: &mut Inputs) -> Result<Self> {
        compile::compile_plot(&FormulaSource::new(text)?, inputs).map(Self)
    }

    pub fn is_height_field(&self) -> bool {
        matches!(
            self.0,
            PlotGeometry::Parametric(
                _,
                ParametricKind::HeightField(_) | ParametricKind::FunctionGraph
            )
        )
    }

    pub fn is_planar(&self) -> bool {
        matches!(
            self.0,
            PlotGeometry::Parametric(_, ParametricKind::Planar | ParametricKind::FunctionGraph)
        )
    }

    /// The phases at which a time-dependent shape may have its greatest extent.
    pub fn extreme_phases(&self) -> &[f64] {
        match &self.0 {
            PlotGeometry::Parametric(surface, _) => &surface.extreme_phases,
            PlotGeometry::Implicit(implicit) => &implicit.extreme_phases,
        }
    }

    pub fn is_time_dependent(&self) -> bool {
        match &self.0 {
            PlotGeometry::Parametric(surface, _) => surface.is_time_dependent(),
            PlotGeometry::Implicit(implicit) => implicit.is_time_dependent(),
        }
    }

    /// Overwrites `mesh` with the shape at phase `t`. The result may be empty.
    pub fn generate_mesh(&self, t: f64, mesh: &mut Mesh) {
        match &self.0 {
            PlotGeometry::Parametric(surface, kind) => {
                surface.generate_mesh(t, mesh);
                if let ParametricKind::HeightField(factor) = kind
                    && *factor != 1.0
                {
                    scale_height(mesh, *factor);
                }
            }
            PlotGeometry::Implicit(implicit) => implicit.generate_mesh(t, mesh),
        }
    }
}

/// Multiplies every z coordinate by `factor`, and updates the normals.
fn scale_height(mesh: &mut Mesh, factor: f64) {
    mesh.origin.z *= factor;
    mesh.positions.iter_mut().for_each(|position| position.z *= factor as f32);
    for normal in &mut mesh.normals {
        *normal = (normal.as_dvec3() * DVec3::new(factor, factor, 1.0)).normalize().as_vec3();
    }
}
