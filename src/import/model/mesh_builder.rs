//! [`MeshBuilder`] collects the geometry of a model file and normalises it to a mesh.
//!
//! A *face* is a polygon in the file, stored as a triangle fan until the builder finishes. A
//! *corner* is one use of a vertex by a face. Finishing converts per-corner attributes to
//! per-vertex ones, removes unused vertices, triangulates concave faces and removes transparent
//! surfaces.

use std::mem::take;

use glam::{DVec3, Vec2, Vec3};

use super::asset::ModelAsset;
use super::colors::{
    are_materials_plain, collect_used_materials, compute_stroke_color, multiply_colors,
};
use super::opacity::Opacity;
use super::vertex_remap::VertexRemap;
use super::{polygon, transparency};
use crate::mesh::Welder;
use crate::{Mesh, Result, Rgb, limits};

/// A mesh under construction. The reader must supply only indices that are in range.
#[derive(Default)]
pub(super) struct MeshBuilder {
    /// All mesh data except the positions, which stay in double precision until `finish`.
    pub mesh: Mesh,
    pub positions: Vec<DVec3>,
    /// For each triangle, whether it belongs to the same face as the previous one. May be empty.
    pub continues_face: Vec<bool>,
    /// Texture coordinates for each corner of each triangle, in place of the mesh's `uvs`.
    pub corner_uvs: Vec<[Vec2; 3]>,
    /// Colours for each corner of each triangle, in place of the mesh's `colors`.
    pub corner_colors: Vec<[Rgb; 3]>,
    /// The material of each line, and of each point, where it has one. May be empty.
    pub line_materials: Vec<Option<u32>>,
    pub point_materials: Vec<Option<u32>>,
    /// The opacity of each material. May be empty.
    pub opacities: Vec<Opacity>,
    /// Maintained only if the reader initialises it.
    pub vertex_remap: VertexRemap,
}

/// Returns the triangles of a fan around `corners[0]`.
pub(super) fn triangulate_fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]])
}

/// Returns the triangles of a strip, all with the winding of the first.
pub(super) fn triangulate_strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|i| [corners[i - 2 + i % 2], corners[i - 1 - i % 2], corners[i]])
}

/// Returns the line segments of a polyline.
pub(super) fn split_polyline(corners: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    corners.windows(2).map(|pair| [pair[0], pair[1]])
}

impl MeshBuilder {
    /// Adds a polygon, which may be concave. A face with two corners becomes a line.
    #[inline]
    pub fn add_face(&mut self, corners: &[u32]) -> Result<()> {
        limits::FACE_CORNERS.check(corners.len())?;
        if let &[a, b] = corners {
            self.mesh.lines.push([a, b]);
        }
        for (i, triangle) in triangulate_fan(corners).enumerate() {
            self.mesh.triangles.push(triangle);
            self.continues_face.push(i > 0);
        }
        limits::TRIANGLES.check(self.mesh.triangles.len())
    }

    /// Whether there are no triangles, lines or points, so that the vertices are a point cloud.
    pub fn is_point_cloud(&self) -> bool {
        let Mesh { triangles, lines, points, .. } = &self.mesh;
        triangles.is_empty() && lines.is_empty() && points.is_empty()
    }

    pub fn finish(mut self) -> Result<ModelAsset> {
        if self.is_point_cloud() {
            // Scanners write NaN for missing samples.
            let valid = self.positions.iter().zip(0..).filter(|(position, _)| position.is_finite());
            self.mesh.points = valid.map(|(_, vertex)| vertex).collect();
        }
        self.bake_line_and_point_colors()?;
        let corner_colors = take(&mut self.corner_colors);
        let corner_uvs = take(&mut self.corner_uvs);
        if let Some(colors) = self.split_vertices(&corner_colors, Rgb::WHITE, color_to_bits) {
            self.mesh.colors = colors;
        }
        if let Some(uvs) = self.split_vertices(&corner_uvs, Vec2::ZERO, uv_to_bits) {
            self.mesh.uvs = uvs;
        }
        self.remove_unused_vertices(self.positions.len());
        let mesh = &mut self.mesh;
        (mesh.origin, mesh.positions) = rebase_positions(&take(&mut self.positions));
        let mut start = 0;
        for face in self.continues_face.chunk_by(|_, &continues_face| continues_face) {
            if face.len() > 1 {
                polygon::retriangulate_face(
                    &mut mesh.triangles[start..][..face.len()],
                    &mesh.positions,
                );
            }
            start += face.len();
        }
        let removal = transparency::remove_transparent_surfaces(
            mesh,
            &self.opacities,
            &mut self.vertex_remap,
        );
        if removal.is_some() {
            self.remove_unused_vertices(self.mesh.positions.len());
        }
        let asset = ModelAsset::new(self.mesh)?;
        Ok(ModelAsset { removal, vertex_remap: self.vertex_remap, ..asset })
    }

    /// Gives each line and point that has a material its own vertices, tinted by that material,
    /// because lines and points are rendered with vertex colours only.
    fn bake_line_and_point_colors(&mut self) -> Result<()> {
        let mesh = &mut self.mesh;
        let mut stroke_materials =
            self.line_materials.iter().chain(&self.point_materials).flatten();
        let material_indices = stroke_materials.clone().chain(&mesh.triangle_materials);
        if stroke_materials.next().is_none()
            || are_materials_plain(mesh, &collect_used_materials(mesh, material_indices))
        {
            return Ok(());
        }
        let vertex_count = self.positions.len();
        let mut lines = take(&mut mesh.lines);
        let mut points = take(&mut mesh.points);
        limits::VERTICES.check(vertex_count + 2 * lines.len() + points.len())?;
        let mut sources: Vec<_> = (0..vertex_count as u32).collect();
        let mut tints = Vec::new();
        let vertices = lines.iter_mut().map(|vertices| &mut vertices[..]).zip(&self.line_materials);
        for (vertices, material) in vertices.chain(points.chunks_mut(1).zip(&self.point_materials))
        {
            let Some(material_index) = *material else { continue };
            for vertex in vertices {
                let uv = mesh.uvs.get(*vertex as usize).copied();
                tints.push(compute_stroke_color(mesh, material_index as usize, uv));
                sources.push(std::mem::replace(vertex, (vertex_count + tints.len() - 1) as u32));
            }
        }
        mesh.lines = lines;
        mesh.points = points;
        mesh.colors.resize(vertex_count, Rgb::WHITE);
        self.remap_vertices(&sources);
        for (color, tint) in self.mesh.colors[vertex_count..].iter_mut().zip(tints) {
            *color = multiply_colors(*color, tint);
        }
        Ok(())
    }

    /// Converts per-corner `values` to per-vertex values, duplicating each vertex whose corners
    /// differ. Returns `None` if `values` is empty.
    fn split_vertices<T: Copy>(
        &mut self,
        values: &[[T; 3]],
        default_value: T,
        to_bits: impl Fn(T) -> [u32; 2],
    ) -> Option<Vec<T>> {
        values.first()?;
        let mut welder = Welder::with_capacity(self.positions.len());
        let key = |(vertex, value): (u32, T)| [vertex, to_bits(value)[0], to_bits(value)[1]];
        // The original vertices are kept for lines and points.
        let mut vertices: Vec<_> =
            (0..self.positions.len() as u32).map(|vertex| (vertex, default_value)).collect();
        let corners = self.mesh.triangles.as_flattened_mut().iter_mut();
        for (vertex, &value) in corners.zip(values.as_flattened()) {
            let pair = (*vertex, value);
            let new_index = vertices.len() as u32;
            *vertex =
                welder.get_or_insert(key(pair), new_index, |index| key(vertices[index as usize]));
            if *vertex == new_index {
                vertices.push(pair);
            }
        }
        let (sources, values): (Vec<u32>, _) = vertices.into_iter().unzip();
        self.remap_vertices(&sources);
        Some(values)
    }

    fn remove_unused_vertices(&mut self, vertex_count: usize) {
        let Mesh { triangles, lines, points, .. } = &mut self.mesh;
        let lists = [triangles.as_flattened_mut(), lines.as_flattened_mut(), points];
        let mut is_used = vec![false; vertex_count];
        for &vertex in lists.iter().flat_map(|list| list.iter()) {
            is_used[vertex as usize] = true;
        }
        if !is_used.contains(&false) {
            return;
        }
        let sources: Vec<u32> =
            (0..is_used.len() as u32).filter(|&vertex| is_used[vertex as usize]).collect();
        let mut new_indices = vec![0; is_used.len()];
        for (&source, new_index) in sources.iter().zip(0..) {
            new_indices[source as usize] = new_index;
        }
        for vertex in lists.into_iter().flatten() {
            *vertex = new_indices[*vertex as usize];
        }
        self.remap_vertices(&sources);
    }

    /// Rebuilds every vertex attribute so that vertex `i` is a copy of vertex `sources[i]`.
    fn remap_vertices(&mut self, sources: &[u32]) {
        gather_attribute(&mut self.positions, sources);
        gather_attribute(&mut self.mesh.positions, sources);
        gather_attribute(&mut self.mesh.colors, sources);
        gather_attribute(&mut self.mesh.uvs, sources);
        gather_attribute(&mut self.vertex_remap.sources, sources);
    }
}

fn color_to_bits(Rgb([r, g, b]): Rgb) -> [u32; 2] {
    [u32::from_le_bytes([r, g, b, 0]), 0]
}

fn uv_to_bits(uv: Vec2) -> [u32; 2] {
    uv.to_array().map(f32::to_bits)
}

/// Replaces `values` by its entries at the indices `sources`, unless it is empty.
fn gather_attribute<T: Copy>(values: &mut Vec<T>, sources: &[u32]) {
    if !values.is_empty() {
        *values = sources.iter().map(|&source| values[source as usize]).collect();
    }
}

/// Returns an origin, and `positions` relative to it in single precision. The origin is zero unless
/// the model is so far from zero that it would lose precision.
pub(super) fn rebase_positions(positions: &[DVec3]) -> (DVec3, Vec<Vec3>) {
    let mut min = DVec3::MAX;
    let mut max = DVec3::MIN;
    for &position in positions {
        min = min.min(position);
        max = max.max(position);
    }
    let center = min.midpoint(max);
    let is_far = center.abs().max_element() > 8.0 * (max - min).max_element();
    let origin = if is_far { center } else { DVec3::ZERO };
    (origin, positions.iter().map(|&position| (position - origin).as_vec3()).collect())
}
