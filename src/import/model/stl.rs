//! Reads ASCII and binary STL.
//!
//! A binary file is an 80-byte header, a 32-bit triangle count and one *record* for each triangle:
//! a normal, three positions and a 16-bit attribute. STL has no indices, so equal positions are
//! welded.

use std::path::Path;

use glam::{DVec3, Vec3};

use super::asset::ModelAsset;
use super::colors::{DEFAULT_MATERIAL, set_triangle_colors};
use super::mesh_builder::rebase_positions;
use super::tokenizer::{Tokenizer, add_line_number, decode_bom};
use crate::error::invalid;
use crate::import::inputs::Inputs;
use crate::mesh::{Welder, to_position_key};
use crate::{Mesh, Result, Rgb, limits};

const HEADER_BYTES: usize = 84;
const RECORD_BYTES: usize = 50;

/// Whether the length of `bytes` matches the triangle count in a binary header.
pub(super) fn has_binary_length(bytes: &[u8]) -> bool {
    bytes.split_first_chunk::<HEADER_BYTES>().is_some_and(|(&[.., a, b, c, d], body)| {
        u64::from(u32::from_le_bytes([a, b, c, d])) * RECORD_BYTES as u64 == body.len() as u64
    })
}

/// Whether the bytes after the header are whole records, the first of which is not text.
pub(super) fn has_records(bytes: &[u8]) -> bool {
    let (records, rest) = bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks::<RECORD_BYTES>();
    rest.is_empty() && records.first().is_some_and(|first| first.iter().any(|&byte| byte < b'\t'))
}

#[expect(clippy::needless_pass_by_value, reason = "every reader has this signature")]
pub(super) fn read(
    bytes: Vec<u8>,
    path: &Path,
    _hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<ModelAsset> {
    let Some((header @ &[.., a, b, c, high_byte], body)) =
        bytes.split_first_chunk::<HEADER_BYTES>()
    else {
        return read_ascii(&bytes);
    };
    // Many binary files also begin with `solid`, but the high byte of their count is a control
    // character. Text contains such bytes only in UTF-16.
    let declared_count = u32::from_le_bytes([a, b, c, high_byte]) as usize;
    let (records, rest) = body.as_chunks::<RECORD_BYTES>();
    let is_text = high_byte >= b'\t' && !has_records(&bytes)
        || encoding_rs::Encoding::for_bom(&bytes).is_some();
    if records.len() != declared_count && is_text {
        return read_ascii(&bytes);
    }
    let unpadded_count =
        records.iter().rposition(|record| !is_padding(record)).map_or(0, |last| last + 1);
    // Exporters that stream leave the count at zero.
    let actual_count = if rest.is_empty() || declared_count == 0 {
        unpadded_count.max(if declared_count <= records.len() { declared_count } else { 0 })
    } else {
        declared_count
    };
    let Some(triangles) = records.get(..actual_count) else {
        return Err(invalid!(
            "the file is cut short after {} of {declared_count} triangles",
            records.len()
        ));
    };
    if actual_count != declared_count && declared_count != 0 {
        inputs.warnings.push(format!(
            "{}: the header declares {declared_count} triangles, but the file holds \
                 {actual_count}, which were read",
            path.display()
        ));
    } else if unpadded_count > actual_count {
        let trailing_bytes = body.len() - actual_count * RECORD_BYTES;
        inputs.warnings.push(format!(
            "{}: the {trailing_bytes} bytes after its {declared_count} triangles are left out",
            path.display()
        ));
    }
    let mut mesh = weld_vertices(triangles.iter().map(read_record_positions))?;
    if let Some(colors) = read_facet_colors(header, triangles) {
        set_triangle_colors(&mut mesh, &colors);
    }
    ModelAsset::new(mesh)
}

fn is_padding(record: &[u8; RECORD_BYTES]) -> bool {
    record.iter().all(|&byte| byte == record[0])
}

/// Returns the three positions that follow the normal in `record`.
#[inline]
fn read_record_positions(record: &[u8; RECORD_BYTES]) -> [Vec3; 3] {
    let (floats, _) = record.as_chunks();
    [3, 6, 9]
        .map(|offset| Vec3::from_array([0, 1, 2].map(|i| f32::from_le_bytes(floats[offset + i]))))
}

/// Decodes facet colours from the record attributes, each a flag and five bits for each channel.
///
/// There are two conventions. Materialise puts `COLOR=` and a default colour in the header, and the
/// flag selects that default. In `VisCAM`'s, the flag marks a valid colour, and blue is in the low
/// bits.
fn read_facet_colors(header: &[u8], records: &[[u8; RECORD_BYTES]]) -> Option<Vec<Rgb>> {
    const COLOR_FLAG: u16 = 1 << 15;
    let attributes = records.iter().map(|&[.., low, high]| u16::from_le_bytes([low, high]));
    let default_color = memchr::memmem::find(header, b"COLOR=")
        .and_then(|offset| header[offset + 6..].first_chunk());
    if let Some(&default_color) = default_color {
        let is_unused = attributes.clone().all(|attribute| attribute == 0);
        let colors = attributes.map(|attribute| {
            if is_unused || attribute & COLOR_FLAG != 0 {
                Rgb(default_color)
            } else {
                unpack_rgb555(attribute, [0, 5, 10])
            }
        });
        return Some(colors.collect());
    }
    if attributes.clone().all(|attribute| attribute & COLOR_FLAG == 0) {
        return None;
    }
    let colors = attributes.map(|attribute| {
        if attribute & COLOR_FLAG == 0 {
            DEFAULT_MATERIAL.color
        } else {
            unpack_rgb555(attribute, [10, 5, 0])
        }
    });
    Some(colors.collect())
}

/// Expands the 5-bit red, green and blue channels at the bit offsets `shifts`.
fn unpack_rgb555(attribute: u16, shifts: [u8; 3]) -> Rgb {
    Rgb::from_unit(Vec3::from(shifts.map(|shift| f32::from(attribute >> shift & 31))) / 31.0)
}

fn read_ascii(bytes: &[u8]) -> Result<ModelAsset> {
    let text = decode_bom(bytes);
    let mut tokens = Tokenizer(&text);
    let corners =
        parse_facets(&mut tokens).map_err(|error| add_line_number(&text, tokens.0, error))?;
    let (origin, corners) = rebase_positions(&corners);
    ModelAsset::new(Mesh { origin, ..weld_vertices(corners.as_chunks().0.iter().copied())? })
}

/// Returns the three positions of every facet of every solid.
fn parse_facets(tokens: &mut Tokenizer) -> Result<Vec<DVec3>> {
    let mut corners = Vec::new();
    let mut in_solid = false;
    while !tokens.is_at_end() || !tokens.0.is_empty() {
        let is_comment = tokens.is_at_end();
        if is_comment || accept_keyword(tokens, "solid") || accept_keyword(tokens, "color") {
            in_solid |= !is_comment;
            tokens.skip_line();
        } else if accept_keyword(tokens, "endsolid") || accept_keyword(tokens, "end") {
            in_solid = false;
            tokens.skip_line();
        } else {
            expect_keyword(tokens, &["facet"])?;
            if accept_keyword(tokens, "normal") {
                tokens.nth(2);
            }
            expect_keyword(tokens, &["outer", "loop"])?;
            for _ in 0..3 {
                expect_keyword(tokens, &["vertex"])?;
                corners.push(tokens.read_position()?);
            }
            expect_keyword(tokens, &["end", "loop"])?;
            expect_keyword(tokens, &["end", "facet"])?;
        }
    }
    if in_solid { Err(tokens.unexpected_token_error("`endsolid`")) } else { Ok(corners) }
}

fn accept_keyword(tokens: &mut Tokenizer, keyword: &str) -> bool {
    let mut lookahead = *tokens;
    let found =
        lookahead.next().is_some_and(|token| token.eq_ignore_ascii_case(keyword.as_bytes()));
    if found {
        *tokens = lookahead;
    }
    found
}

/// Consumes a keyword, allowing whitespace between its `parts`.
fn expect_keyword(tokens: &mut Tokenizer, parts: &[&str]) -> Result<()> {
    tokens.skip_separators();
    let mut lookahead = *tokens;
    let is_found = parts.iter().all(|part| {
        lookahead.skip_separators();
        let token = lookahead.0.split_off(..part.len());
        token.is_some_and(|token| token.eq_ignore_ascii_case(part.as_bytes()))
    });
    if !is_found {
        let keyword = parts.concat().replace("outer", "outer ");
        return Err(tokens.unexpected_token_error(&format!("`{keyword}`")));
    }
    *tokens = lookahead;
    Ok(())
}

/// Builds an indexed mesh in which corners with equal positions share a vertex.
fn weld_vertices(triangles: impl ExactSizeIterator<Item = [Vec3; 3]>) -> Result<Mesh> {
    limits::TRIANGLES.check(triangles.len())?;
    let mut welder = Welder::with_capacity(triangles.len() / 2);
    let mut positions = Vec::new();
    let mut add_vertex = |position| {
        let new_index = positions.len() as u32;
        let get_key = |index: u32| to_position_key(positions[index as usize]);
        let vertex = welder.get_or_insert(to_position_key(position), new_index, get_key);
        if vertex == new_index {
            positions.push(position);
        }
        vertex
    };
    let triangles: Vec<_> =
        triangles.map(|[a, b, c]| [add_vertex(a), add_vertex(b), add_vertex(c)]).collect();
    if let Some(invalid_vertex) = positions.iter().position(|position| !position.is_finite()) {
        let valid_triangles =
            triangles.iter().take_while(|corners| !corners.contains(&(invalid_vertex as u32)));
        let triangle_number = valid_triangles.count() + 1;
        return Err(invalid!("triangle {triangle_number}: a position is not finite"));
    }
    Ok(Mesh { positions, triangles, ..Mesh::default() })
}
