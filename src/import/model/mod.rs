//! Readers for model files, and format detection.
//!
//! Each format has a `read` function that returns a [`ModelAsset`], and an entry in [`FORMATS`].

mod asset;
mod colors;
mod cutout;
mod gltf;
mod mesh_builder;
mod obj;
mod opacity;
mod parts;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;
mod texture_image;
#[cfg(feature = "3mf")]
mod threemf;
mod tokenizer;
mod transparency;
mod vertex_remap;
mod warning;

use std::path::Path;

use super::inputs::Inputs;
use super::unsupported::UnsupportedFormat;
use crate::error::invalid;
use crate::scene::{ShapeKind, Up};
use crate::{Result, Shape};
use asset::ModelAsset;
use tokenizer::{Tokenizer, decode_bom};

/// Reads the file at a path, without the parts that a list of patterns matches. It owns the bytes, so
/// that it can free them once they are parsed.
type Reader = fn(Vec<u8>, &Path, &[String], &mut Inputs) -> Result<ModelAsset>;

struct ModelFormat {
    extension: &'static str,
    read: Reader,
    /// The format's conventional up axis.
    up: Up,
}

const FORMATS: &[ModelFormat] = &[
    ModelFormat { extension: "obj", read: obj::read, up: Up::Y },
    ModelFormat { extension: "stl", read: stl::read, up: Up::Z },
    ModelFormat { extension: "ply", read: ply::read, up: Up::Y },
    ModelFormat { extension: "gltf", read: gltf::read, up: Up::Y },
    ModelFormat { extension: "glb", read: gltf::read, up: Up::Y },
    #[cfg(feature = "3mf")]
    ModelFormat { extension: "3mf", read: threemf::read, up: Up::Z },
    #[cfg(not(feature = "3mf"))]
    ModelFormat {
        extension: "3mf",
        read: |_, _, _, _| Err(invalid!("reading 3MF needs ascii3d's `3mf` feature")),
        up: Up::Z,
    },
];

/// The file extensions of the model formats.
pub(super) fn extensions() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.extension)
}

/// Reads a model. The format is chosen by signature, then by extension, then by heuristics.
pub(super) fn read(
    bytes: Vec<u8>,
    path: &Path,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<Shape> {
    let (ModelAsset { mesh, removal, animations, mut parts, front, .. }, up) =
        read_asset(bytes, path, hidden_patterns, inputs)?;
    if removal.as_ref().is_some_and(|removal| removal.has_removed_parts) {
        inputs.notes.push(format!("{}: its transparent parts are left out", path.display()));
    }
    let shape = Shape::still(mesh)?.with_kind(ShapeKind::Model, up).with_front(front);
    parts.hidden_patterns = hidden_patterns.into();
    Ok(shape.with_model_data(removal.map(|removal| removal.original_mesh), animations, parts))
}

/// Whether `bytes` appear to be in a model format.
pub(super) fn is_model(bytes: &[u8]) -> bool {
    detect_format_by_signature(bytes).or_else(|| guess_format(bytes)).is_some()
}

fn read_asset(
    bytes: Vec<u8>,
    path: &Path,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<(ModelAsset, Up)> {
    let format = detect_format_by_signature(&bytes)
        .and_then(find_format)
        .or_else(|| find_format(path.extension()?.to_str()?))
        .or_else(|| find_format(guess_format(&bytes)?))
        .ok_or_else(|| invalid!("not a model"))?;
    let unsupported = UnsupportedFormat::from_signature(&bytes).filter(|_| !is_model(&bytes));
    let asset = (format.read)(bytes, path, hidden_patterns, inputs)
        .map_err(|error| unsupported.map_or(error, UnsupportedFormat::to_error))?;
    Ok((asset, format.up))
}

fn find_format(extension: &str) -> Option<&'static ModelFormat> {
    FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.extension))
}

/// Returns the extension of the format whose signature `bytes` match unambiguously.
fn detect_format_by_signature(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        _ if bytes.len() > 84 && stl::has_binary_length(bytes) => Some("stl"),
        [b'g', b'l', b'T', b'F', 0..=9, ..] => Some("glb"),
        [b'P', b'K', 3, 4, ..] => Some("3mf"),
        [b'p', b'l', b'y', b'\r' | b'\n', ..] => Some("ply"),
        _ => None,
    }
}

/// Returns the extension of the most likely format, judging by the first tokens.
fn guess_format(bytes: &[u8]) -> Option<&'static str> {
    /// An OBJ file may begin with long comments.
    const MAX_PREFIX_BYTES: usize = 1 << 16;
    let prefix = decode_bom(&bytes[..bytes.len().min(MAX_PREFIX_BYTES)]);
    match &Tokenizer(&prefix).next()?.to_ascii_lowercase()[..] {
        b"solid" | b"facet" => Some("stl"),
        b"ply" => Some("ply"),
        [b'{', ..] => Some("gltf"),
        _ if prefix.split(|byte| b"\r\n".contains(byte)).any(is_obj_vertex) => Some("obj"),
        _ => stl::has_records(bytes).then_some("stl"),
    }
}

fn is_obj_vertex(line: &[u8]) -> bool {
    let mut tokens = Tokenizer(line);
    tokens.next() == Some(b"v") && tokens.read_position().is_ok()
}
