//! Reads Wavefront OBJ.
//!
//! The text is split at statement boundaries into *chunks*, which are processed in parallel in two
//! passes. The first counts the definitions in each chunk. The second parses the chunks, using the
//! prefix sums of those counts to resolve indices.

mod material;
mod mtl;
mod names;
mod statements;

use std::path::Path;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::asset::ModelAsset;
use super::colors::{DEFAULT_MATERIAL, normalize_colors};
use super::mesh_builder::{MeshBuilder, split_polyline, triangulate_fan};
use super::parts::{ElementCounts, hide_parts};
use super::tokenizer::{Tokenizer, add_line_number, decode_bom, is_separator};
use crate::error::invalid;
use crate::import::inputs::Inputs;
use crate::scene::{PartKind, Up};
use crate::{Result, Rgb, limits};
use mtl::MaterialLibrary;
use names::{NameStatement, build_part_table};
use statements::{parse_name, parse_statements, split_into_chunks};

const CHUNK_BYTES: usize = 1 << 20;

/// The texture coordinate index of a corner that has none.
const NO_UV: u32 = u32::MAX;

pub(super) fn read(
    bytes: Vec<u8>,
    path: &Path,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<ModelAsset> {
    let (parsed_chunks, library) = parse_chunks(&decode_bom(&bytes), path, inputs)?;
    drop(bytes);
    let mut merged = ParsedChunk::default();
    for parsed in parsed_chunks {
        merged.append(parsed);
    }
    let ParsedChunk { mut builder, mut colors, uvs, uv_triangles, names, has_curves } = merged;
    if has_curves && builder.is_point_cloud() {
        return Err(invalid!(
            "the file has only free-form curves or surfaces: export it as polygons"
        ));
    } else if has_curves {
        inputs.warnings.push(format!("{}: free-form surfaces are left out", path.display()));
    }
    if !colors.is_empty() {
        colors.resize(builder.positions.len(), Vec3::NAN);
        let normalized = normalize_colors(&colors).into_iter().zip(&colors);
        builder.mesh.colors = normalized
            .map(|(color, raw)| if raw.is_nan() { DEFAULT_MATERIAL.color } else { color })
            .collect();
    }
    let mesh = &mut builder.mesh;
    if !uvs.is_empty() {
        let triangles = mesh.triangles.iter().zip(&mesh.triangle_materials);
        for ((corners, &material), indices) in triangles.zip(uv_triangles) {
            let uv_transform = library.uv_transforms[material as usize];
            builder.corner_uvs.push(indices.map(|index| {
                let Some(&uv) = uvs.get(index as usize) else { return Vec2::ZERO };
                uv_transform.transform_point2(uv)
            }));
            // Scans store the same colours in the vertices and the texture, and their product would
            // be too dark.
            if !mesh.colors.is_empty() && library.materials[material as usize].texture.is_some() {
                for &corner in corners {
                    mesh.colors[corner as usize] = Rgb::WHITE;
                }
            }
        }
    }
    mesh.materials = library.materials;
    mesh.material_properties = library.properties;
    builder.opacities = library.opacities;
    let table = build_part_table(&names, ElementCounts::from_mesh(&builder.mesh));
    let parts = hide_parts(&mut builder, &table, hidden_patterns, Up::Y)?;
    Ok(ModelAsset { parts, ..builder.finish()? })
}

fn parse_chunks(
    text: &[u8],
    path: &Path,
    inputs: &mut Inputs,
) -> Result<(Vec<ParsedChunk>, MaterialLibrary)> {
    let chunks = split_into_chunks(text, CHUNK_BYTES);
    let summaries: Vec<ChunkSummary> =
        chunks.par_iter().map(|chunk| ChunkSummary::from_chunk(chunk)).collect();
    let mtllibs = summaries.iter().flat_map(|summary| &summary.mtllibs).copied().collect();
    let usemtls = summaries.iter().flat_map(|summary| &summary.usemtls).copied().collect();
    let library = MaterialLibrary::load(path, &mtllibs, &usemtls, inputs)?;

    let mut total = ParserState::default();
    let start_states: Vec<ParserState> =
        summaries.iter().map(|summary| total.advance(summary, &library)).collect();
    limits::VERTICES.check(total.vertex_count)?;
    limits::TRIANGLES.check(summaries.iter().map(|summary| summary.face_count).sum::<usize>())?;

    let has_textures = library.has_textures;
    let parse = |(chunk, state)| {
        let mut parser = Parser {
            library: &library,
            has_textures,
            total,
            state,
            parsed: ParsedChunk::default(),
            corners: Vec::new(),
            corner_uvs: Vec::new(),
        };
        for (keyword, arguments) in parse_statements(chunk) {
            parser
                .parse_statement(keyword, arguments)
                .map_err(|error| add_line_number(text, keyword, error))?;
        }
        Ok(parser.parsed)
    };
    // Every result is collected, so that the first error is reported regardless of scheduling.
    let parsed_chunks: Vec<Result<ParsedChunk>> =
        chunks.into_par_iter().zip(start_states).map(parse).collect();
    let parsed_chunks: Vec<ParsedChunk> = parsed_chunks.into_iter().collect::<Result<_>>()?;
    limits::TRIANGLES.check(
        parsed_chunks.iter().map(|chunk| chunk.builder.mesh.triangles.len()).sum::<usize>(),
    )?;
    Ok((parsed_chunks, library))
}

/// The result of the first pass over a chunk.
#[derive(Default)]
struct ChunkSummary<'a> {
    vertex_count: usize,
    uv_count: usize,
    face_count: usize,
    mtllibs: Vec<&'a [u8]>,
    usemtls: Vec<&'a [u8]>,
}

impl<'a> ChunkSummary<'a> {
    fn from_chunk(chunk: &'a [u8]) -> Self {
        let mut summary = Self::default();
        for (keyword, arguments) in parse_statements(chunk) {
            match keyword {
                b"v" => summary.vertex_count += 1,
                b"vt" => summary.uv_count += 1,
                b"f" => summary.face_count += 1,
                b"mtllib" => summary.mtllibs.push(parse_name(arguments)),
                b"usemtl" => summary.usemtls.push(parse_name(arguments)),
                _ => {}
            }
        }
        summary
    }
}

/// The definition counts and the current material at a position in the file.
#[derive(Clone, Copy, Default)]
struct ParserState {
    vertex_count: usize,
    uv_count: usize,
    material: u32,
}

impl ParserState {
    fn explicit_material(self) -> Option<u32> {
        (self.material > 0).then_some(self.material)
    }

    /// Advances past `chunk`, and returns the state at its start.
    fn advance(&mut self, chunk: &ChunkSummary, library: &MaterialLibrary) -> Self {
        let start = *self;
        self.vertex_count += chunk.vertex_count;
        self.uv_count += chunk.uv_count;
        self.material =
            chunk.usemtls.last().map_or(self.material, |name| library.get_material_index(name));
        start
    }
}

/// The result of the second pass over a chunk. Its indices are relative to the whole file.
#[derive(Default)]
struct ParsedChunk {
    builder: MeshBuilder,
    /// Vertex colours. A vertex without one has NaN, or lies past the end of the list.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    uv_triangles: Vec<[u32; 3]>,
    names: Vec<NameStatement>,
    has_curves: bool,
}

impl ParsedChunk {
    fn append(&mut self, other: Self) {
        if !other.colors.is_empty() {
            self.colors.resize(self.builder.positions.len(), Vec3::NAN);
            self.colors.extend(other.colors);
        }
        self.uvs.extend(other.uvs);
        self.uv_triangles.extend(other.uv_triangles);
        let preceding = ElementCounts::from_mesh(&self.builder.mesh);
        for statement in other.names {
            self.names.push(NameStatement { offset: preceding + statement.offset, ..statement });
        }
        self.has_curves |= other.has_curves;
        self.builder.positions.extend(other.builder.positions);
        self.builder.continues_face.extend(other.builder.continues_face);
        self.builder.line_materials.extend(other.builder.line_materials);
        self.builder.point_materials.extend(other.builder.point_materials);
        let mesh = &mut self.builder.mesh;
        let other = other.builder.mesh;
        mesh.triangles.extend(other.triangles);
        mesh.triangle_materials.extend(other.triangle_materials);
        mesh.lines.extend(other.lines);
        mesh.points.extend(other.points);
    }
}

struct Parser<'a> {
    library: &'a MaterialLibrary,
    has_textures: bool,
    total: ParserState,
    state: ParserState,
    parsed: ParsedChunk,
    corners: Vec<u32>,
    corner_uvs: Vec<u32>,
}

impl Parser<'_> {
    fn parse_statement(&mut self, keyword: &[u8], mut tokens: Tokenizer) -> Result<()> {
        match keyword {
            b"v" => self.parse_vertex(tokens)?,
            b"f" => self.parse_face(tokens)?,
            b"vt" if self.has_textures => {
                let u = tokens.read_number()?;
                let v = if tokens.is_at_end() { 0.0 } else { tokens.read_number()? };
                self.parsed.uvs.push(Vec2::new(u as f32, v as f32));
                self.state.uv_count += 1;
            }
            b"l" => {
                self.read_corners(tokens)?;
                let MeshBuilder { mesh, line_materials, .. } = &mut self.parsed.builder;
                mesh.lines.extend(split_polyline(&self.corners));
                line_materials.resize(mesh.lines.len(), self.state.explicit_material());
            }
            b"p" => {
                self.read_corners(tokens)?;
                let MeshBuilder { mesh, point_materials, .. } = &mut self.parsed.builder;
                mesh.points.extend(&self.corners);
                point_materials.resize(mesh.points.len(), self.state.explicit_material());
            }
            b"o" => self.record_name(PartKind::Object, tokens),
            b"g" => self.record_name(PartKind::Group, tokens),
            b"usemtl" => {
                self.state.material = self.library.get_material_index(parse_name(tokens));
                self.record_name(PartKind::Material, tokens);
            }
            b"curv" | b"surf" => self.parsed.has_curves = true,
            _ => {}
        }
        Ok(())
    }

    fn record_name(&mut self, kind: PartKind, tokens: Tokenizer) {
        let offset = ElementCounts::from_mesh(&self.parsed.builder.mesh);
        self.parsed.names.push(NameStatement { kind, name: parse_name(tokens).into(), offset });
    }

    fn parse_vertex(&mut self, mut tokens: Tokenizer) -> Result<()> {
        let ParsedChunk { builder, colors, .. } = &mut self.parsed;
        let position = tokens.read_position()?;
        // One extra number is a weight, which only curves use. Three extra numbers are a colour.
        if !tokens.is_at_end()
            && let Ok(color) = tokens.read_position()
        {
            colors.resize(builder.positions.len(), Vec3::NAN);
            colors.push(color.as_vec3());
        }
        builder.positions.push(position);
        self.state.vertex_count += 1;
        Ok(())
    }

    fn parse_face(&mut self, tokens: Tokenizer) -> Result<()> {
        self.read_corners(tokens)?;
        if self.corners.len() < 3 && !matches!(tokens.0, [.., b'\n' | b'\r']) {
            return Err(invalid!("the file is cut short in a face"));
        }
        let ParsedChunk { builder, uv_triangles, .. } = &mut self.parsed;
        builder.add_face(&self.corners)?;
        builder.line_materials.resize(builder.mesh.lines.len(), self.state.explicit_material());
        uv_triangles.extend(triangulate_fan(&self.corner_uvs));
        if self.library.materials.len() > 1 {
            builder
                .mesh
                .triangle_materials
                .resize(builder.mesh.triangles.len(), self.state.material);
        }
        Ok(())
    }

    /// Reads tokens of the form `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    fn read_corners(&mut self, mut tokens: Tokenizer) -> Result<()> {
        self.corners.clear();
        self.corner_uvs.clear();
        while !tokens.is_at_end() {
            let Some((vertex, mut rest)) = parse_integer(tokens.0) else {
                return Err(tokens.unexpected_token_error("a vertex index"));
            };
            self.corners.push(resolve_index(
                "vertex",
                vertex,
                self.state.vertex_count,
                self.total.vertex_count,
            )?);
            if self.has_textures {
                self.corner_uvs.push(match rest.strip_prefix(b"/").and_then(parse_integer) {
                    None | Some((0, _)) => NO_UV,
                    Some((uv, _)) => {
                        resolve_index("`vt`", uv, self.state.uv_count, self.total.uv_count)?
                    }
                });
            }
            while let [b'/' | b'-' | b'0'..=b'9', after @ ..] = rest {
                rest = after;
            }
            if rest.first().is_some_and(|&byte| !is_separator(byte) && byte != b'#') {
                return Err(tokens.unexpected_token_error("a vertex index"));
            }
            tokens.0 = rest;
        }
        Ok(())
    }
}

/// Parses the integer at the start of `text`, and returns it with the remaining text.
#[inline]
fn parse_integer(text: &[u8]) -> Option<(i64, &[u8])> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let mut value = 0_i64;
    let mut rest = digits;
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        value = value.wrapping_mul(10).wrapping_add((digit - b'0') as i64);
        rest = after;
    }
    (1..=18).contains(&(digits.len() - rest.len())).then(|| (sign * value, rest))
}

/// Converts an OBJ `index` to a zero-based one. A positive index counts from 1, and a negative one
/// counts back from the latest definition.
#[inline]
fn resolve_index(kind: &str, index: i64, defined_count: usize, total: usize) -> Result<u32> {
    let zero_based = if index < 0 { defined_count as i64 + index } else { index - 1 };
    if (0..total as i64).contains(&zero_based) {
        return Ok(zero_based as u32);
    }
    let count = if index < 0 { defined_count } else { total };
    Err(invalid!("{kind} {index} is out of range: there are {count}, numbered from 1"))
}
