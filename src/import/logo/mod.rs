//! Imports logos and text as extruded solids that face +z.
//!
//! A logo in any format is rasterised to a bitmap. A *matte* separates it from its background, its
//! outline is traced to a *region* of polygons, and the region is extruded to a *slab* that has the
//! bitmap as its texture. Text becomes a region directly from its glyph outlines.

mod bitmap;
mod channel;
mod extrude;
mod matte;
mod raster;
mod region;
mod slab;
mod svg;
#[cfg(test)]
mod tests;
mod text;
mod texture;
mod trace;

use std::path::Path;

use super::extrusion::Extrusion;
use super::inputs::Inputs;
use crate::error::InFile;
use crate::pixels::{EMBEDDED_FONT, parse_font};
use crate::{Mesh, Result};

pub(super) const EXTENSIONS: &[&str] = &["svg", "svgz", "png", "jpg", "jpeg", "webp", "ico"];

/// Detects a raster image or an SVG from its content, and returns the format's file extension.
pub(super) fn detect_extension(bytes: &[u8]) -> Option<&'static str> {
    let prefix = crate::input::decode_text(&bytes[..bytes.len().min(1 << 16)]);
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => format.extensions_str().first().copied(),
        _ if bytes.starts_with(b"\x1f\x8b") => Some("svgz"),
        _ => (prefix.trim_start().starts_with('<') && prefix.contains("<svg")).then_some("svg"),
    }
}

/// Extrudes the logo in the file at `path`.
pub(super) fn read(
    bytes: &[u8],
    path: &Path,
    extrusion: &Extrusion,
    inputs: &mut Inputs,
) -> Result<Mesh> {
    let Extrusion { depth, font, is_dark } = *extrusion;
    let path_extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let extension = detect_extension(bytes).map_or(path_extension, Into::into);
    if extension == "svg" || extension == "svgz" {
        let font = font.map(|font| read_font(font, inputs)).transpose()?;
        extrude::extrude_artwork(
            &svg::SvgArtwork::read(bytes, path, font, is_dark, inputs)?,
            depth,
            is_dark,
        )
    } else {
        extrude::extrude_artwork(&raster::RasterArtwork::read(bytes)?, depth, is_dark)
    }
}

/// Extrudes `text`, scaled so that the cap height is one unit.
pub(super) fn extrude_text(text: &str, extrusion: &Extrusion, inputs: &mut Inputs) -> Result<Mesh> {
    let region = match extrusion.font {
        Some(path) => text::layout_text(text, read_font(path, inputs)?.into()).in_file(path)?,
        None => text::layout_text(text, EMBEDDED_FONT.into())?,
    };
    Ok(slab::extrude_region(&region, |point| point / text::CAP_HEIGHT, extrusion.depth, |_| 1.0))
}

fn read_font(path: &Path, inputs: &mut Inputs) -> Result<Vec<u8>> {
    let bytes = inputs.read(path)?;
    parse_font(&bytes).in_file(path)?;
    Ok(bytes)
}
