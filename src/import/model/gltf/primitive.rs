//! Assembles the primitives of a glTF scene into one mesh.

use glam::{DVec2, DVec3, Vec2};

use super::accessor::AccessorView;
use super::file::GltfFile;
use super::materials::{MaterialKey, MaterialTable};
use super::scene::MeshInstance;
use super::schema::{Material, Primitive, TextureInfo, get_item};
use super::vertex_transform::VertexTransformer;
use crate::error::invalid;
use crate::import::model::mesh_builder::{
    MeshBuilder, split_polyline, triangulate_fan, triangulate_strip,
};
use crate::mesh::Welder;
use crate::{Result, Rgb, limits};

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

pub(super) struct PrimitiveAssembler<'a> {
    pub file: &'a GltfFile<'a>,
    pub transformer: VertexTransformer<'a>,
    pub builder: MeshBuilder,
    pub materials: MaterialTable,
}

impl PrimitiveAssembler<'_> {
    /// Adds one instance of `primitive`. `joint` is the rig joint of `instance` itself.
    pub fn add_primitive(
        &mut self,
        primitive: &Primitive,
        instance: &MeshInstance,
        joint: usize,
    ) -> Result<()> {
        let Some(positions) = self.file.open_attribute(&primitive.attributes, "POSITION")? else {
            return Ok(());
        };
        let materials = &self.file.document.materials;
        let material =
            primitive.material.map(|index| get_item(materials, "material", index)).transpose()?;
        let (mut corners, vertices) = self.read_indices(primitive, positions.len)?;
        let first_vertex = self.builder.positions.len();
        limits::VERTICES.check(first_vertex + vertices.len())?;
        self.transformer.transform_vertices(
            primitive,
            instance,
            joint,
            &positions,
            &vertices,
            &mut self.builder.positions,
        )?;
        let is_vertex_invisible = self.add_vertex_attributes(primitive, material, &vertices)?;

        let MeshBuilder { mesh, line_materials, point_materials, .. } = &mut self.builder;
        let first_triangle = mesh.triangles.len();
        match primitive.mode.unwrap_or(TRIANGLES) {
            POINTS => mesh.points.extend(corners),
            LINES => mesh.lines.extend(corners.as_chunks::<2>().0),
            LINE_LOOP => {
                corners.extend(corners.first().copied());
                mesh.lines.extend(split_polyline(&corners));
            }
            LINE_STRIP => mesh.lines.extend(split_polyline(&corners)),
            TRIANGLES => mesh.triangles.extend(corners.as_chunks::<3>().0),
            TRIANGLE_STRIP => mesh.triangles.extend(triangulate_strip(&corners)),
            TRIANGLE_FAN => mesh.triangles.extend(triangulate_fan(&corners)),
            mode => return Err(invalid!("the mode {mode} is unknown")),
        }
        if self.transformer.is_mirrored(joint) {
            mesh.triangles[first_triangle..].iter_mut().for_each(|triangle| triangle.reverse());
        }
        let uv_attribute = material.and_then(get_uv_attribute);
        let has_uvs = uv_attribute.is_some_and(|name| primitive.attributes.contains_key(&name));
        let key = primitive.material.map(|index| MaterialKey::Declared { index, has_uvs });
        let material_index = self.materials.register_material(key.unwrap_or(MaterialKey::Default));
        mesh.triangle_materials.extend(mesh.triangles[first_triangle..].iter().map(|corners| {
            let is_invisible = corners.iter().all(|&corner| {
                is_vertex_invisible.get(corner as usize - first_vertex) == Some(&true)
            });
            if is_invisible {
                self.materials.register_material(MaterialKey::Invisible)
            } else {
                material_index
            }
        }));
        let stroke_material = key.map(|_| material_index);
        line_materials.resize(mesh.lines.len(), stroke_material);
        point_materials.resize(mesh.points.len(), stroke_material);
        limits::TRIANGLES.check(mesh.triangles.len())
    }

    /// Returns the indices of `primitive`, renumbered for the vertices about to be appended, and
    /// the attribute index of each of those vertices. Only referenced vertices are kept, because
    /// primitives may share large attribute arrays.
    fn read_indices(
        &self,
        primitive: &Primitive,
        vertex_count: usize,
    ) -> Result<(Vec<u32>, Vec<u32>)> {
        let indices = primitive.indices.map(|index| self.file.open_accessor(index)).transpose()?;
        let index_count = self.file.get_index_count(primitive);
        // If most vertices are used, a lookup table is faster than hashing.
        let mut table = vec![u32::MAX; if vertex_count <= index_count { vertex_count } else { 0 }];
        let mut welder = Welder::with_capacity(if table.is_empty() { index_count / 6 } else { 0 });
        let mut corners = Vec::with_capacity(index_count);
        let mut vertices = Vec::new();
        for corner in 0..index_count {
            let index = AccessorView::get_optional(indices.as_ref(), corner)?
                .map_or(corner as u32, |[i]| i as u32);
            let new_index = vertices.len() as u32;
            let vertex = if let Some(existing) = table.get_mut(index as usize) {
                *existing = new_index.min(*existing);
                *existing
            } else {
                welder.get_or_insert([index, 0, 0], new_index, |existing| {
                    [vertices[existing as usize], 0, 0]
                })
            };
            if vertex == new_index {
                vertices.push(index);
            }
            corners.push(self.builder.positions.len() as u32 + vertex);
        }
        Ok((corners, vertices))
    }

    /// Appends the colours and texture coordinates of `vertices`. Returns whether each is invisible
    /// because of its alpha, or an empty list if vertex alpha has no effect on `material`.
    fn add_vertex_attributes(
        &mut self,
        primitive: &Primitive,
        material: Option<&Material>,
        vertices: &[u32],
    ) -> Result<Vec<bool>> {
        let file = self.file;
        let attributes = &primitive.attributes;
        let mesh = &mut self.builder.mesh;
        let texture = material.and_then(Material::get_primary_texture);
        let uv_attribute = material.and_then(get_uv_attribute);
        let uvs = uv_attribute.map_or(Ok(None), |name| file.open_attribute(attributes, &name))?;
        let uv_transform = texture.map(TextureInfo::transform).unwrap_or_default();
        let colors = file.open_attribute(attributes, "COLOR_0")?;
        let vertex_alpha =
            material.filter(|material| material.is_invisible(0.0) && !material.is_invisible(1.0));
        let vertex_alpha = vertex_alpha.and_then(|material| {
            Some((material, file.open_attribute::<4>(attributes, "COLOR_0").ok()??))
        });
        let mut is_vertex_invisible = Vec::new();
        for vertex in vertices.iter().map(|&vertex| vertex as usize) {
            let color = AccessorView::get_optional(colors.as_ref(), vertex)?.map(DVec3::from);
            mesh.colors.push(color.map_or(Rgb::WHITE, |linear| Rgb::from_linear(linear.as_vec3())));
            let uv = AccessorView::get_optional(uvs.as_ref(), vertex)?.map(DVec2::from);
            mesh.uvs.push(uv.map_or(Vec2::ZERO, |uv| uv_transform.transform_point2(uv.as_vec2())));
            if let Some((material, colors)) = &vertex_alpha {
                is_vertex_invisible.push(material.is_invisible(colors.get(vertex)?[3] as f32));
            }
        }
        Ok(is_vertex_invisible)
    }
}

/// The name of the attribute that holds the texture coordinates of `material`, if it needs any.
fn get_uv_attribute(material: &Material) -> Option<String> {
    Some(format!("TEXCOORD_{}", material.get_primary_texture()?.uv_set()))
}
