//! Vertex projection: from a mesh's positions to the coordinates of the visibility buffer.

use fearless_simd::{f32x4, f32x8, i32x8, mask32x8, prelude::*};
use glam::{DMat4, DVec3, Vec2, Vec3};

use super::simd::{LANES, Vec3x8, clamp_to_positive, deinterleave};
use super::view::ObjectView;
use super::visibility::{SampleRect, VisibilityBuffer};
use crate::Mesh;

/// The near plane, as a fraction of the camera's distance.
const NEAR_W: f32 = 0.01;
/// Surfaces that are closer in depth than this fraction of the view's extent are coincident.
const DEPTH_TOLERANCE: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct ProjectedVertex {
    /// In samples, from the top left.
    pub x: f32,
    pub y: f32,
    /// View-space z divided by `w`, which is linear in screen space.
    pub depth: f32,
    /// The distance from the camera's plane, as a fraction of the origin's.
    pub w: f32,
}

impl ProjectedVertex {
    pub fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    pub fn view_z(self) -> f32 {
        self.depth * self.w
    }

    pub fn is_in_front(self) -> bool {
        self.w >= NEAR_W
    }

    /// The intersection of the near plane with the edge to a vertex `behind` it. The order of the
    /// arguments is fixed, so that two triangles which share the edge compute the same bits.
    pub fn clip_edge(self, behind: Self) -> Self {
        let [start, end] =
            [self, behind].map(|vertex| Vec3::new(vertex.x, vertex.y, vertex.depth) * vertex.w);
        let fraction = (self.w - NEAR_W) / (self.w - behind.w);
        let Vec3 { x, y, z: depth } = start.lerp(end, fraction) / NEAR_W;
        Self { x, y, depth, w: NEAR_W }
    }
}

/// The first sample at or after a vertex: its x in the low 16 bits and its y in the high 16.
/// A triangle whose vertices agree in either half covers no sample.
pub(super) type SampleKey = i32;
/// The key of a vertex behind the near plane. It agrees with no key of a vertex in front.
const BEHIND_KEY: SampleKey = -1;

/// The projected vertices of one mesh.
#[derive(Default)]
pub(super) struct Projection {
    pub vertices: Vec<ProjectedVertex>,
    pub sample_keys: Vec<SampleKey>,
    pub is_all_in_front: bool,
    /// The samples that the vertices span.
    pub bounds: SampleRect,
    /// The height of a sample at z = 0, in view-space units.
    pub sample_height: f32,
    pub depth_tolerance: f32,
    /// From the mesh's positions to sample coordinates and depth.
    pub matrix: DMat4,
}

impl Projection {
    /// The vertex that `get_index` selects for each lane: its x, y and depth, and its w.
    #[inline(always)]
    pub fn gather_vertices<S: Simd>(
        &self,
        simd: S,
        get_index: impl Fn(usize) -> u32,
    ) -> (Vec3x8<S>, f32x8<S>) {
        let mut pairs = [f32x8::splat(simd, 0.0); LANES / 2];
        for (index, pair) in pairs.iter_mut().enumerate() {
            let a = &self.vertices[get_index(2 * index) as usize];
            let b = &self.vertices[get_index(2 * index + 1) as usize];
            *pair = f32x4::load_array(simd, [a.x, a.y, a.depth, a.w])
                .combine(f32x4::load_array(simd, [b.x, b.y, b.depth, b.w]));
        }
        let [x, y, z, w] = deinterleave(pairs);
        (Vec3x8 { x, y, z }, w)
    }

    #[inline(always)]
    pub fn project_mesh<S: Simd>(
        &mut self,
        simd: S,
        mesh: &Mesh,
        view: &ObjectView,
        buffer: &VisibilityBuffer,
    ) {
        let [width, height] = buffer.size();
        let center = Vec2::new(width as f32 - 1.0, height as f32 - 1.0) / 2.0;
        let matrix = view.compute_projection(mesh.origin, buffer.grid, buffer.samples_per_cell);
        self.matrix = DMat4::from_translation(DVec3::from((center.as_dvec2(), 0.0))) * matrix;
        self.depth_tolerance = DEPTH_TOLERANCE * view.extent as f32;
        self.sample_height = (2.0 * view.extent / height as f64) as f32;
        let [x_row, y_row, z_row, w_row] = [0, 1, 2, 3].map(|row| matrix.row(row).as_vec4());

        let vertex_count = mesh.positions.len();
        self.vertices.resize(vertex_count.next_multiple_of(LANES), ProjectedVertex::default());
        self.sample_keys.resize(vertex_count.next_multiple_of(LANES), 0);
        let (chunks, remainder) = mesh.positions.as_chunks::<LANES>();
        let mut padded_remainder = [remainder.first().copied().unwrap_or_default(); LANES];
        padded_remainder[..remainder.len()].copy_from_slice(remainder);

        let mut min = [i32x8::splat(simd, i32::MAX); 2];
        let mut max = [i32x8::splat(simd, 0); 2];
        let mut all_in_front = mask32x8::splat(simd, true);
        let vertex_chunks = self.vertices.as_chunks_mut::<LANES>().0.iter_mut();
        let key_chunks = self.sample_keys.as_chunks_mut::<LANES>().0;
        for (index, (vertices, keys)) in vertex_chunks.zip(key_chunks).enumerate() {
            let chunk = chunks.get(index).unwrap_or(&padded_remainder);
            let positions = Vec3x8::gather(simd, |lane| chunk[lane]);
            // Clipping and shading undo the division by w, so it must not be zero.
            let w = positions.dot_plane(w_row);
            let w = w.abs().simd_lt(1e-6).select(f32x8::splat(simd, -1e-6), w);
            let inverse_w = f32x8::splat(simd, 1.0) / w;
            let x = positions.dot_plane(x_row) * inverse_w + center.x;
            let y = positions.dot_plane(y_row) * inverse_w + center.y;
            let depth = positions.dot_plane(z_row) * inverse_w;
            let sample_x = find_next_sample(simd, x, width);
            let sample_y = find_next_sample(simd, y, height);
            let is_in_front = w.simd_ge(NEAR_W);
            *keys = is_in_front
                .select(sample_x | sample_y << 16, i32x8::splat(simd, BEHIND_KEY))
                .to_array();
            min = [min[0].min(sample_x), min[1].min(sample_y)];
            max = [max[0].max(sample_x), max[1].max(sample_y)];
            all_in_front &= is_in_front;
            for (lane, vertex) in vertices.iter_mut().enumerate() {
                *vertex =
                    ProjectedVertex { x: x[lane], y: y[lane], depth: depth[lane], w: w[lane] };
            }
        }
        self.vertices.truncate(vertex_count);
        self.is_all_in_front = all_in_front.all_true();
        self.bounds = if self.is_all_in_front {
            SampleRect {
                min: [min[0].reduce_min() as u32, min[1].reduce_min() as u32],
                max: [max[0].reduce_max() as u32, max[1].reduce_max() as u32],
            }
        } else {
            SampleRect { min: [0; 2], max: [width as u32, height as u32] }
        };
    }
}

/// The index of the first sample at or after each coordinate, clamped to `sample_count`.
#[inline(always)]
fn find_next_sample<S: Simd>(simd: S, coordinates: f32x8<S>, sample_count: usize) -> i32x8<S> {
    clamp_to_positive(simd, coordinates).min(sample_count as i32 as f32).ceil().to_int()
}
