//! The lists that make a mesh.

use glam::{DVec3, Vec2, Vec3};

use super::material::{Material, MaterialProperties};
use crate::Rgb;

/// Triangles, lines and points over one list of vertices.
///
/// Only `positions` and one kind of primitive are needed. Every other list is either empty or
/// has one entry for each vertex (or, for `triangle_materials`, each triangle).
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// What `positions` are measured from, so that a model far from zero keeps its detail.
    pub origin: DVec3,
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Unit normals, on the side from which triangles wind anticlockwise. If there are none,
    /// they are derived: smooth where the surface is smooth, and crisp at creases.
    pub normals: Vec<Vec3>,
    /// Vertex colours, which multiply the material's.
    pub colors: Vec<Rgb>,
    /// Texture coordinates, with `(0, 0)` at the top left of the image.
    pub uvs: Vec<Vec2>,
    /// The surface.
    pub triangles: Vec<[u32; 3]>,
    /// Segments that are drawn in every style.
    pub lines: Vec<[u32; 2]>,
    /// Vertices that are drawn in every style.
    pub points: Vec<u32>,
    /// Segments that stand for the surface in a wireframe. If there are none, its creases,
    /// borders and outline are drawn.
    pub wires: Vec<[u32; 2]>,
    /// The materials that `triangle_materials` refers to.
    pub materials: Vec<Material>,
    /// The other properties of each material. A material with no entry has the defaults. Without
    /// `triangle_materials`, the first entry applies to every triangle.
    pub material_properties: Vec<MaterialProperties>,
    /// The material of each triangle.
    pub triangle_materials: Vec<u32>,
}

impl Mesh {
    /// The lowest and highest corner of the box around `positions`.
    pub(crate) fn compute_bounds(&self) -> (Vec3, Vec3) {
        let first = self.positions.first().copied().unwrap_or_default();
        self.positions.iter().fold((first, first), |(min, max), &p| (min.min(p), max.max(p)))
    }
}
