//! Reads PLY meshes, point clouds and Gaussian splats. Splats are imported as coloured points.

mod body;
mod header;

use std::path::Path;

use glam::{DVec3, Vec2, Vec3};

use super::asset::ModelAsset;
use super::colors::{DEFAULT_MATERIAL, normalize_colors, set_triangle_colors};
use super::mesh_builder::{MeshBuilder, triangulate_fan, triangulate_strip};
use super::texture_image::{EncodedImage, load_images};
use crate::error::invalid;
use crate::import::inputs::Inputs;
use crate::import::linked;
use crate::import::unsupported::COMPRESSED_SPLATS;
use crate::input;
use crate::mesh::Wrap;
use crate::{Material, Result, Rgb, limits};
use body::{BodyReader, Row};
use header::{Element, Header, ScalarType};

/// The degree-0 spherical harmonic, which scales the `f_dc_*` colour coefficients of a splat.
const SH_DC_COEFFICIENT: f32 = 0.282_095;
/// The logit of 5% opacity. Splats with a lower opacity are dropped.
const MIN_SPLAT_OPACITY_LOGIT: f64 = -2.944;
/// A file is rejected if its unread bytes exceed the body length divided by this, because the
/// header cannot then describe the body.
const TRAILING_DATA_DIVISOR: usize = 16;

pub(super) fn read(
    bytes: Vec<u8>,
    path: &Path,
    _hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<ModelAsset> {
    let bytes = if bytes.starts_with(b"ply") {
        bytes
    } else {
        input::decode_text(&bytes).as_bytes().into()
    };
    let (header, rest) = Header::parse(&bytes)?;
    let mut body = BodyReader::new(&header, rest);
    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    if vertices.is_some_and(|vertices| vertices.find_property(&["packed_position"]).is_some()) {
        return Err(COMPRESSED_SPLATS.to_error());
    }
    let vertex_count = vertices.map_or(0, |element| element.count);
    let mut reader = PlyReader { vertex_count, ..PlyReader::default() };
    limits::VERTICES.check(reader.vertex_count)?;
    let images = load_images(header.textures.iter().collect(), inputs, |name, inputs| {
        linked::protect_file(path, name, inputs);
        EncodedImage::read(path, name, Wrap::Repeat, inputs)
    })?;
    for name in &header.textures {
        let texture = images.get(&name).map(|image| image.color.clone());
        let textured =
            texture.map(|texture| Material { color: Rgb::WHITE, texture: Some(texture) });
        reader.builder.mesh.materials.push(textured.unwrap_or(DEFAULT_MATERIAL));
    }
    let last = header.elements.iter().rposition(|element| element.count > 0);
    for (index, element) in header.elements.iter().enumerate() {
        if header.elements[..index].iter().any(|earlier| earlier.name == element.name) {
            return Err(invalid!("the header declares `{}` twice", element.name.escape_debug()));
        }
        body.is_last_element = Some(index) == last;
        match element.name.as_str() {
            "vertex" => reader.read_vertices(element, &mut body)?,
            "face" | "tristrips" if element.count > 0 => reader.read_faces(element, &mut body)?,
            "edge" => reader.read_edges(element, &mut body)?,
            _ => body.read_rows(element, |_| Ok(()))?,
        }
        let count = element.count;
        let surplus_row_count = std::mem::take(&mut body.surplus_row_count);
        if surplus_row_count > 0 {
            let path = path.display();
            let name = element.name.escape_debug();
            inputs.warnings.push(format!("{path}: the header declares {count} of `{name}`, but the file holds {surplus_row_count} more, which were read"));
        }
    }
    if body.has_undeclared_values {
        let message = "values that its header does not declare are left out";
        inputs.warnings.push(format!("{}: {message}", path.display()));
    }
    if !body.is_at_end() {
        let message =
            format!("{} bytes are left over after all that its header declares", body.rest.0.len());
        if body.rest.0.len() > rest.len() / TRAILING_DATA_DIVISOR {
            return Err(invalid!("{message}: correct the header's counts and properties"));
        }
        inputs.warnings.push(format!("{}: {message}", path.display()));
    }
    drop(bytes);
    reader.finish()
}

#[derive(Default)]
struct PlyReader {
    builder: MeshBuilder,
    vertex_count: u64,
    triangle_colors: Vec<Vec3>,
    /// The indices of the splats below [`MIN_SPLAT_OPACITY_LOGIT`].
    faint_splats: Vec<usize>,
}

impl PlyReader {
    fn read_vertices(&mut self, element: &Element, body: &mut BodyReader) -> Result<()> {
        let xyz = element.find_properties([&["x"], &["y"], &["z"]]);
        let xyz = xyz.ok_or_else(|| invalid!("the vertices lack an `x`, `y` or `z` property"))?;
        let uv = element.find_properties([&["s", "u", "texture_u"], &["t", "v", "texture_v"]]);
        let read_color = create_color_reader(element);
        let mut colors = Vec::new();
        let opacity =
            element.find_properties([&["opacity"], &["f_dc_0"]]).map(|[opacity, _]| opacity);
        body.read_rows(element, |row| {
            if opacity.is_some_and(|opacity| row.get(opacity) < MIN_SPLAT_OPACITY_LOGIT) {
                self.faint_splats.push(self.builder.positions.len());
            }
            self.builder.positions.push(DVec3::from_array(xyz.map(|axis| row.get(axis))));
            self.builder.mesh.uvs.extend(uv.map(|uv| flip_v(uv.map(|axis| row.get(axis)))));
            colors.extend(read_color(row));
            Ok(())
        })?;
        self.builder.mesh.colors = normalize_colors(&colors);
        Ok(())
    }

    fn read_faces(&mut self, element: &Element, body: &mut BodyReader) -> Result<()> {
        let indices = element.find_property(&["vertex_indices", "vertex_index"]);
        let indices = indices.ok_or_else(|| invalid!("the faces lack `vertex_indices`"))?;
        let texcoord = element.find_property(&["texcoord"]);
        let texnumber = element.find_property(&["texnumber"]);
        let read_color = create_color_reader(element);
        let is_strips = element.name == "tristrips";
        let mut corners = Vec::new();
        body.read_rows(element, |row| {
            for polygon in row.get_list(indices).split(|&index| is_strips && index == -1.0) {
                corners.clear();
                for &index in polygon {
                    corners.push(self.check_vertex_index(index)?);
                }
                if is_strips {
                    triangulate_strip(&corners)
                        .try_for_each(|triangle| self.builder.add_face(&triangle))?;
                } else {
                    self.builder.add_face(&corners)?;
                }
            }
            let MeshBuilder { mesh, corner_uvs, .. } = &mut self.builder;
            let triangle_count = mesh.triangles.len();
            if let Some(color) = read_color(row) {
                self.triangle_colors.resize(triangle_count, color);
            }
            if let Some(last) = mesh.materials.len().checked_sub(1) {
                let texture_index = texnumber.map_or(0, |property| row.get(property) as usize);
                mesh.triangle_materials.resize(triangle_count, texture_index.min(last) as u32);
                if let Some(property) = texcoord {
                    corner_uvs.extend(
                        triangulate_fan(row.get_list(property).as_chunks().0)
                            .map(|triangle| triangle.map(flip_v)),
                    );
                    corner_uvs.resize(triangle_count, [Vec2::ZERO; 3]);
                }
            }
            Ok(())
        })
    }

    fn read_edges(&mut self, element: &Element, body: &mut BodyReader) -> Result<()> {
        let endpoints = element.find_properties([&["vertex1"], &["vertex2"]]);
        body.read_rows(element, |row| {
            if let Some([a, b]) = endpoints {
                self.builder.mesh.lines.push([
                    self.check_vertex_index(row.get(a))?,
                    self.check_vertex_index(row.get(b))?,
                ]);
            }
            Ok(())
        })
    }

    fn check_vertex_index(&self, index: f64) -> Result<u32> {
        let count = self.vertex_count;
        if index as u32 as f64 != index || index as u64 >= count {
            return Err(invalid!("vertex {index} is out of range: there are {count}, from 0"));
        }
        Ok(index as u32)
    }

    /// Builds the mesh. A mapped texture takes precedence over vertex colours, and those over face
    /// colours.
    fn finish(mut self) -> Result<ModelAsset> {
        if self.builder.is_point_cloud() && self.faint_splats.len() < self.builder.positions.len() {
            for &vertex in &self.faint_splats {
                self.builder.positions[vertex] = DVec3::NAN;
            }
        }
        let MeshBuilder { mesh, corner_uvs, .. } = &mut self.builder;
        if !corner_uvs.is_empty() {
            corner_uvs.resize(mesh.triangles.len(), [Vec2::ZERO; 3]);
        }
        if mesh.triangles.is_empty() || mesh.uvs.is_empty() && corner_uvs.is_empty() {
            mesh.materials.clear();
            mesh.triangle_materials.clear();
        }
        if mesh.materials.iter().any(|material| material.texture.is_some()) {
            mesh.colors.clear();
        } else if !self.triangle_colors.is_empty()
            && mesh.colors.windows(2).all(|pair| pair[0] == pair[1])
        {
            self.triangle_colors.resize(mesh.triangles.len(), DEFAULT_MATERIAL.color.to_unit());
            set_triangle_colors(mesh, &normalize_colors(&self.triangle_colors));
            mesh.colors.clear();
        }
        self.builder.finish()
    }
}

/// Returns a function that reads the colour of a row, or `None` if `element` has no colour
/// properties.
fn create_color_reader(element: &Element) -> impl Fn(&Row) -> Option<Vec3> {
    let channels = element.find_properties([
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
    ]);
    let full_scale = match channels.map(|[red, ..]| element.properties[red].value_type) {
        Some(ScalarType::Unsigned(1)) => 255.0,
        Some(ScalarType::Unsigned(2)) => 65535.0,
        _ => 1.0,
    };
    let harmonics = element.find_properties([&["f_dc_0"], &["f_dc_1"], &["f_dc_2"]]);
    move |row| {
        if let Some(channels) = channels {
            return Some(read_vec3(row, channels) / full_scale);
        }
        let coefficients = read_vec3(row, harmonics?);
        Some((0.5 + SH_DC_COEFFICIENT * coefficients).clamp(Vec3::ZERO, Vec3::ONE))
    }
}

fn read_vec3(row: &Row, properties: [usize; 3]) -> Vec3 {
    Vec3::from(properties.map(|property| row.get(property) as f32))
}

/// Converts texture coordinates from a bottom-left to a top-left origin.
fn flip_v([u, v]: [f64; 2]) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}
