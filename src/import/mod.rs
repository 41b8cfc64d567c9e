//! Importers, which convert files and text to shapes. Later stages do not depend on the format.

mod extrusion;
#[cfg(any(feature = "logos", feature = "models"))]
mod image_file;
mod inputs;
#[cfg(any(feature = "logos", feature = "models"))]
mod linked;
#[cfg(feature = "logos")]
mod logo;
#[cfg(feature = "models")]
mod model;
mod plot;
mod shape_source;
mod solid;
mod unsupported;

use std::path::Path;
use std::sync::Arc;

use crate::error::{InFile, invalid};
use crate::scene::{ShapeKind, Up};
use crate::{Error, Mesh, Result, Shape};
pub(crate) use extrusion::Extrusion;
pub use inputs::{Inputs, PipeCache, Resolver};
use plot::Plot;
pub use shape_source::ShapeSource;
use unsupported::UnsupportedFormat;

/// Imports the shape that the `SHAPE` argument `name` describes. The caller resolves built-ins and
/// scene files, which refer to other shapes. A model is imported without the parts that
/// `hidden_patterns` match.
pub(crate) fn import_shape(
    name: &str,
    extrusion: &Extrusion,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<Shape> {
    match ShapeSource::from_argument(name) {
        #[cfg(feature = "logos")]
        ShapeSource::Text(text) => {
            let shape = Shape::still(logo::extrude_text(text, extrusion, inputs)?)?;
            Ok(shape.with_kind(ShapeKind::Text, Up::Y))
        }
        #[cfg(feature = "logos")]
        ShapeSource::Logo(path) => {
            import_logo(&inputs.read(&path)?, &path, extrusion, inputs).in_file(&path)
        }
        #[cfg(feature = "models")]
        ShapeSource::Model(path) => {
            model::read(inputs.read(&path)?, &path, hidden_patterns, inputs).in_file(&path)
        }
        #[cfg(not(feature = "logos"))]
        ShapeSource::Text(_) => Err(invalid!("text needs the `logos` feature of ascii3d")),
        ShapeSource::Solid(name) => {
            let shape = Shape::still(solid::build_platonic_solid(name)?)?;
            Ok(shape.with_kind(ShapeKind::Polyhedron, Up::Y))
        }
        ShapeSource::Formula(text) => import_plot(Plot::parse(text, inputs)?),
        ShapeSource::OtherFile(path) => {
            let extension = path.extension().and_then(|extension| extension.to_str());
            if let Some(extension) = extension
                && let Some(format) = UnsupportedFormat::from_extension(&extension.to_lowercase())
            {
                return Err(format.to_error().with_file(&path));
            }
            match (inputs.has_file(&path), path.extension()) {
                (true, _) => import_by_content(
                    inputs.read(&path)?,
                    &path,
                    extrusion,
                    hidden_patterns,
                    inputs,
                )
                .in_file(&path),
                (false, None) => {
                    Err(invalid!("there is no such file or directory").with_file(&path))
                }
                (false, Some(_)) => Err(unknown_format_error().with_file(&path)),
            }
        }
        _ => Err(unknown_format_error().with_location(name)),
    }
}

fn unknown_format_error() -> Error {
    let extensions = ShapeSource::extensions().collect::<Vec<_>>().join(" .");
    invalid!("not a kind of file that ascii3d reads, which are .{extensions}")
}

/// Imports a file whose extension is not recognised, detecting the format from `bytes`.
#[cfg_attr(not(feature = "models"), expect(clippy::needless_pass_by_value))]
#[cfg_attr(not(all(feature = "logos", feature = "models")), expect(unused_variables))]
fn import_by_content(
    bytes: Vec<u8>,
    path: &Path,
    extrusion: &Extrusion,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<Shape> {
    #[cfg(feature = "models")]
    if model::is_model(&bytes) {
        return model::read(bytes, path, hidden_patterns, inputs);
    }
    if let Some(format) = UnsupportedFormat::from_signature(&bytes) {
        return Err(format.to_error());
    }
    #[cfg(feature = "logos")]
    if logo::detect_extension(&bytes).is_some() {
        return import_logo(&bytes, path, extrusion, inputs);
    }
    Err(if bytes.is_empty() { invalid!("it is empty") } else { unknown_format_error() })
}

#[cfg(feature = "logos")]
fn import_logo(
    bytes: &[u8],
    path: &Path,
    extrusion: &Extrusion,
    inputs: &mut Inputs,
) -> Result<Shape> {
    Ok(Shape::still(logo::read(bytes, path, extrusion, inputs)?)?.with_kind(ShapeKind::Logo, Up::Y))
}

fn import_plot(plot: Plot) -> Result<Shape> {
    let (kind, up) = match (plot.is_planar(), plot.is_height_field()) {
        (true, true) => (ShapeKind::FunctionGraph, Up::Y),
        (true, false) => (ShapeKind::PlanarCurve, Up::Y),
        (false, true) => (ShapeKind::HeightField, Up::Z),
        (false, false) => (ShapeKind::Formula, Up::Z),
    };
    if plot.is_time_dependent() {
        let extreme_phases = plot.extreme_phases().to_vec();
        let motion = Arc::new(move |t, mesh: &mut Mesh| plot.generate_mesh(t, mesh));
        return Ok(Shape::from_mesh_fn(motion, &extreme_phases).with_kind(kind, up));
    }
    let mut mesh = Mesh::default();
    plot.generate_mesh(0.0, &mut mesh);
    Ok(Shape::still(mesh)?.with_kind(kind, up))
}
