//! Geometry that is ready to render: validated, with normals and bounds.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::animation::{Animation, select_animation};
use super::bounds::{BoundingBox, MotionBounds};
use super::cached_mesh::CachedMesh;
use super::kind::ShapeKind;
use super::part_name::{PartName, PartSummary};
use super::pose::Up;
use super::timeline::sample_phases;
use crate::mesh::Edges;
use crate::{Measures, Mesh, Result, Texture};

/// The number of evenly spaced phases at which an animated shape is measured.
const PHASE_COUNT: usize = 23;
/// Irregular phases that catch motion which aliases with the even ones, and the final phase.
const IRREGULAR_PHASES: [f64; 8] = [0.37, 1.19, 2.03, 2.9, 3.88, 4.8, 5.61, TAU];

/// Overwrites a mesh with that of a phase.
type MeshFn = dyn Fn(f64, &mut Mesh) + Send + Sync;

/// Geometry that is ready to render, static or animated. Clones share their data.
#[derive(Clone)]
pub struct Shape {
    pub(crate) kind: ShapeKind,
    /// The default up axis.
    pub(crate) up: Up,
    /// The horizontal direction that it faces in model space, if its file tells.
    pub(crate) front: Option<DVec3>,
    /// The mesh at phase 0 or, for a model with animations, at rest.
    base: Arc<CachedMesh>,
    mesh_fn: Option<Arc<MeshFn>>,
    bounds: Arc<MotionBounds>,
    /// The edges of an animated shape whose topology is constant, if its style draws them.
    shared_edges: Option<Arc<Edges>>,
    model_data: Option<Arc<ModelData>>,
}

/// The content of a model file besides the rendered mesh.
struct ModelData {
    /// The shape with no animation applied.
    rest_shape: Shape,
    /// The mesh with its transparent parts, if it has any.
    complete_mesh: Option<Mesh>,
    animations: Vec<Animation>,
    parts: PartSummary,
}

impl Shape {
    fn new(mesh: Mesh, mesh_fn: Option<Arc<MeshFn>>, bounds: MotionBounds) -> Self {
        Self {
            kind: ShapeKind::Model,
            up: Up::Y,
            front: None,
            base: Arc::new(CachedMesh::new(mesh)),
            mesh_fn,
            bounds: Arc::new(bounds),
            shared_edges: None,
            model_data: None,
        }
    }

    /// A shape whose mesh does not change.
    pub fn still(mut mesh: Mesh) -> Result<Self> {
        mesh.validate()?;
        mesh.derive_normals();
        let bounds = MotionBounds::from_meshes(std::slice::from_ref(&mesh));
        Ok(Self::new(mesh, None, bounds))
    }

    /// A shape whose mesh is a function of the loop's phase, which runs from 0 to tau.
    ///
    /// # Panics
    /// Only a sample of the phases is validated here. Rendering another panics if its mesh is invalid.
    pub fn moving(create_mesh: impl Fn(f64) -> Mesh + Send + Sync + 'static) -> Result<Self> {
        let phases: Vec<_> = sample_phases(PHASE_COUNT).collect();
        phases.into_par_iter().try_for_each(|phase| create_mesh(phase).validate())?;
        IRREGULAR_PHASES.into_iter().try_for_each(|phase| create_mesh(phase).validate())?;
        let mesh_fn = Arc::new(move |phase, mesh: &mut Mesh| {
            *mesh = create_mesh(phase);
            mesh.validate().unwrap_or_else(|error| panic!("the mesh at t = {phase}: {error}"));
            mesh.derive_normals();
        });
        Ok(Self::from_mesh_fn(mesh_fn, &IRREGULAR_PHASES))
    }

    /// An animated shape. Its bounds come from evenly spaced phases, and from each of `extra_phases`
    /// at which it extends further.
    pub(crate) fn from_mesh_fn(mesh_fn: Arc<MeshFn>, extra_phases: &[f64]) -> Self {
        let phases: Vec<_> = sample_phases(PHASE_COUNT).collect();
        let mut meshes: Vec<_> =
            phases.par_iter().map(|&phase| evaluate_mesh(&*mesh_fn, phase)).collect();
        let mut bounds = MotionBounds::from_meshes(&meshes);
        let extra_meshes = extra_phases.par_iter().map(|&phase| evaluate_mesh(&*mesh_fn, phase));
        meshes.par_extend(extra_meshes.filter(|mesh| exceeds_bounds(mesh, &bounds)));
        if meshes.len() > PHASE_COUNT {
            bounds = MotionBounds::from_meshes(&meshes);
        }
        Self::new(meshes.swap_remove(0), Some(mesh_fn), bounds)
    }

    pub(crate) fn with_kind(self, kind: ShapeKind, up: Up) -> Self {
        Self { kind, up, ..self }
    }

    #[cfg(feature = "models")]
    pub(crate) fn with_front(self, front: Option<DVec3>) -> Self {
        Self { front, ..self }
    }

    /// A static shape with the texture of its first material replaced.
    pub(crate) fn with_texture(self, texture: Texture) -> Self {
        let mut mesh = self.base_mesh().clone();
        mesh.materials[0].texture = Some(Arc::new(texture));
        Self { base: Arc::new(CachedMesh::new(mesh)), ..self }
    }

    /// Attaches the content of a model file besides the rendered mesh.
    #[cfg(feature = "models")]
    pub(crate) fn with_model_data(
        self,
        complete_mesh: Option<Mesh>,
        animations: Vec<Animation>,
        parts: PartSummary,
    ) -> Self {
        let model_data = ModelData { rest_shape: self.clone(), complete_mesh, animations, parts };
        Self { model_data: Some(Arc::new(model_data)), ..self }
    }

    /// The animations of a glTF model, of which the option `animation` selects one.
    pub fn animations(&self) -> &[Animation] {
        self.model_data.as_ref().map_or(&[], |data| &data.animations)
    }

    /// The names of a model's nodes, meshes, objects, groups and materials, which the option `hide`
    /// selects from. Those that it has hidden are included.
    pub fn part_names(&self) -> &[PartName] {
        self.get_part_summary().map_or(&[], |parts| &parts.names)
    }

    pub(crate) fn get_part_summary(&self) -> Option<&PartSummary> {
        self.model_data.as_ref().map(|data| &data.parts)
    }

    /// The duration of the selected animation, if it exists and moves a vertex.
    pub(crate) fn get_animation_seconds(&self, selector: Option<&str>) -> Option<f64> {
        let index = select_animation(self.animations(), selector).ok()??;
        Some(self.animations()[index].seconds)
    }

    /// The shape with the selected animation applied, a whole number of cycles to a loop.
    pub(crate) fn with_animation(
        self,
        selector: Option<&str>,
        loop_seconds: f64,
        needs_edges: bool,
    ) -> Result<Self> {
        let index = select_animation(self.animations(), selector)?;
        let Some(data) = self.model_data.clone() else { return Ok(self) };
        let rest_shape = Self { model_data: self.model_data, ..data.rest_shape.clone() };
        let Some(index) = index else { return Ok(rest_shape) };

        let animation = &data.animations[index];
        let bounds = animation.get_bounds(rest_shape.base_mesh());
        let shared_edges = needs_edges.then(|| animation.get_edges(rest_shape.base_mesh()));
        let front = animation.find_front().or(rest_shape.front);
        let cycle_count = animation.count_cycles(loop_seconds);
        let mesh_fn = Arc::new(move |phase: f64, mesh: &mut Mesh| {
            // Only motion that plays once reaches tau, and it must end on the last pose.
            let phase = if phase == TAU { TAU - 1e-7 } else { phase };
            data.animations[index].pose_mesh(
                cycle_count * phase,
                data.rest_shape.base_mesh(),
                mesh,
            );
        });
        Ok(Self { mesh_fn: Some(mesh_fn), front, bounds, shared_edges, ..rest_shape })
    }

    /// The counts and dimensions of the shape at phase 0. A model is measured at rest, with its
    /// transparent parts.
    pub fn measure(&self) -> Measures {
        self.complete_mesh().measure()
    }

    /// The base mesh, with its transparent parts.
    pub(crate) fn complete_mesh(&self) -> &Mesh {
        let complete_mesh = self.model_data.as_ref().and_then(|data| data.complete_mesh.as_ref());
        complete_mesh.unwrap_or(self.base_mesh())
    }

    /// The mesh at phase 0 or, for a model with animations, at rest.
    pub(crate) fn base_mesh(&self) -> &Mesh {
        &self.base.mesh
    }

    pub(crate) fn bounds(&self) -> &MotionBounds {
        &self.bounds
    }

    pub(crate) fn is_animated(&self) -> bool {
        self.mesh_fn.is_some()
    }

    /// The mesh of every phase, unless the shape is animated.
    pub(crate) fn get_static_mesh(&self) -> Option<&CachedMesh> {
        (!self.is_animated()).then_some(&self.base)
    }

    /// If the shape is animated, writes its mesh at `phase` to `buffer`.
    pub(crate) fn update_mesh(&self, phase: f64, buffer: &mut CachedMesh) {
        let Some(mesh_fn) = &self.mesh_fn else { return };
        let mut mesh = std::mem::take(&mut buffer.mesh);
        mesh_fn(phase, &mut mesh);
        *buffer = CachedMesh::new(mesh);
        if let Some(edges) = &self.shared_edges {
            buffer.set_edges(edges.clone());
        }
    }

    /// The mesh to draw, given the `buffer` that [`update_mesh`](Self::update_mesh) wrote to.
    pub(crate) fn get_current_mesh<'a>(&'a self, buffer: &'a CachedMesh) -> &'a CachedMesh {
        self.get_static_mesh().unwrap_or(buffer)
    }
}

fn evaluate_mesh(mesh_fn: &MeshFn, phase: f64) -> Mesh {
    let mut mesh = Mesh::default();
    mesh_fn(phase, &mut mesh);
    mesh
}

fn exceeds_bounds(mesh: &Mesh, bounds: &MotionBounds) -> bool {
    let margin = bounds.aabb.size() * (bounds.margin_factor - 1.0) / 2.0;
    let padded = BoundingBox { min: bounds.aabb.min - margin, max: bounds.aabb.max + margin };
    let mut points = mesh.positions.iter().map(|position| mesh.origin + position.as_dvec3());
    points.any(|point| !padded.contains(point))
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Shape of {} triangles, {:?}", self.base_mesh().triangles.len(), self.kind)
    }
}
