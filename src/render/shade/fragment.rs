//! Attribute interpolation. A *fragment* is a sample that is shaded. The visibility buffer holds
//! only its triangle, so the barycentric coordinates are computed again from the projected vertices.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec3;

use crate::Mesh;
use crate::render::projected_mesh::ProjectedMesh;
use crate::render::simd::{LANES, Vec3x8};
use crate::render::visibility::{BACK_FACE_BIT, TriangleId, decode_triangle_index};

#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Fragment {
    pub x: u16,
    pub y: u16,
    pub id: TriangleId,
}

/// Eight fragments, located in their triangles.
pub(super) struct FragmentBatch<S: Simd> {
    pub simd: S,
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    /// Indices into the mesh's `triangles`.
    pub triangles: [usize; LANES],
    pub vertices: [[u32; 3]; LANES],
    /// Perspective-correct, with a sum of 1.
    barycentric: Vec3x8<S>,
    /// Twice the area of each triangle on the screen, in samples.
    pub screen_area: f32x8<S>,
    pub is_back_face: mask32x8<S>,
}

impl<S: Simd> FragmentBatch<S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        fragments: &[Fragment; LANES],
        mesh: &Mesh,
        projected: &ProjectedMesh,
    ) -> Self {
        let mut triangles = [0; LANES];
        let mut vertices = [[0; 3]; LANES];
        for lane in 0..LANES {
            triangles[lane] =
                decode_triangle_index(fragments[lane].id) - projected.triangle_range.start;
            vertices[lane] = mesh.triangles[triangles[lane]];
        }
        let x = f32x8::from_fn(simd, |lane| f32::from(fragments[lane].x));
        let y = f32x8::from_fn(simd, |lane| f32::from(fragments[lane].y));
        let (a, a_w) = projected.projection.gather_vertices(simd, |lane| vertices[lane][0]);
        let (b, b_w) = projected.projection.gather_vertices(simd, |lane| vertices[lane][1]);
        let (c, c_w) = projected.projection.gather_vertices(simd, |lane| vertices[lane][2]);
        // Multiplying by w undoes the perspective divide, even for a vertex behind the camera.
        let a = a.relative_to(x, y) * a_w;
        let b = b.relative_to(x, y) * b_w;
        let c = c.relative_to(x, y) * c_w;
        let areas = Vec3x8 {
            x: b.perp_dot(c).abs() + 1e-12,
            y: c.perp_dot(a).abs(),
            z: a.perp_dot(b).abs(),
        };
        let total_area = areas.x + areas.y + areas.z;
        let ids = u32x8::from_fn(simd, |lane| fragments[lane].id);
        Self {
            simd,
            x,
            y,
            triangles,
            vertices,
            barycentric: areas * total_area.recip(),
            screen_area: total_area / (a_w * b_w).abs(),
            is_back_face: (ids & BACK_FACE_BIT).simd_ne(0),
        }
    }

    /// The values of a vertex attribute at the three corners of each triangle.
    #[inline(always)]
    pub fn gather_corners(&self, get_attribute: impl Fn(usize) -> Vec3) -> [Vec3x8<S>; 3] {
        [
            Vec3x8::gather(self.simd, |lane| get_attribute(self.vertices[lane][0] as usize)),
            Vec3x8::gather(self.simd, |lane| get_attribute(self.vertices[lane][1] as usize)),
            Vec3x8::gather(self.simd, |lane| get_attribute(self.vertices[lane][2] as usize)),
        ]
    }

    #[inline(always)]
    pub fn blend_corners(&self, [a, b, c]: [Vec3x8<S>; 3]) -> Vec3x8<S> {
        a * self.barycentric.x + b * self.barycentric.y + c * self.barycentric.z
    }

    #[inline(always)]
    pub fn interpolate(&self, get_attribute: impl Fn(usize) -> Vec3) -> Vec3x8<S> {
        self.blend_corners(self.gather_corners(get_attribute))
    }
}
