//! The rasteriser. Triangles are culled in batches, clipped at the near plane, scan-converted eight
//! at a time into horizontal *spans*, and depth-tested a tile at a time.

mod spans;
mod triangles;

use fearless_simd::{prelude::*, u32x8};

use super::project::{ProjectedVertex, Projection, SampleKey};
use super::simd::LANES;
use super::visibility::{TriangleId, VisibilityBuffer, decode_triangle_index, encode_triangle_id};
use crate::Mesh;
use spans::SpanQueue;
use triangles::TriangleBatch;

const TRIANGLES_PER_BATCH: usize = 256;

pub(super) struct DrawCall<'a> {
    pub mesh: &'a Mesh,
    /// The index of the mesh's first triangle among those of all objects.
    pub first_triangle: usize,
    /// Whether the transform has a negative determinant, which reverses the winding.
    pub is_mirrored: bool,
}

/// A triangle, or a part of one in front of the near plane. The default has no area.
#[derive(Clone, Copy, Default)]
struct ClippedTriangle {
    vertices: [u32; 3],
    id: TriangleId,
}

#[derive(Default)]
pub(super) struct Rasterizer {
    /// The triangles that passed culling, and wait for a full vector.
    pending: Vec<ClippedTriangle>,
    queue: SpanQueue,
}

impl Rasterizer {
    /// Draws a mesh. Clipping appends the vertices that it creates to `projection`.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        draw_call: &DrawCall,
        projection: &mut Projection,
        buffer: &mut VisibilityBuffer,
    ) {
        self.queue.depth_tolerance = projection.depth_tolerance;
        buffer.dirty_rect = buffer.dirty_rect.union(projection.bounds);
        let mesh = draw_call.mesh;
        let has_one_sided =
            mesh.material_properties.iter().any(|material| !material.is_double_sided);
        for start in (0..mesh.triangles.len()).step_by(TRIANGLES_PER_BATCH) {
            let end = mesh.triangles.len().min(start + TRIANGLES_PER_BATCH);
            let first_new = self.pending.len();
            self.add_covering_triangles(draw_call, start..end, &projection.sample_keys);
            if has_one_sided {
                self.cull_back_faces(draw_call, first_new, &projection.vertices);
            }
            if !projection.is_all_in_front {
                for index in first_new..self.pending.len() {
                    self.clip_triangle(index, &mut projection.vertices);
                }
            }
            if end == mesh.triangles.len() {
                self.pending
                    .resize(self.pending.len().next_multiple_of(LANES), ClippedTriangle::default());
            }
            let full_chunks = self.pending.as_chunks().0;
            for triangles in full_chunks {
                enqueue_spans(simd, triangles, projection, &mut self.queue, buffer);
            }
            self.pending.drain(..full_chunks.len() * LANES);
        }
        self.queue.flush(simd, &mut buffer.tiles);
    }

    /// Adds the triangles in `range` that may cover a sample. Whether a small one falls between
    /// samples is unpredictable, so the results are first collected in a bit mask with no branch.
    #[inline(always)]
    fn add_covering_triangles(
        &mut self,
        draw_call: &DrawCall,
        range: std::ops::Range<usize>,
        keys: &[SampleKey],
    ) {
        const MASK_BITS: usize = u64::BITS as usize;
        let mesh = draw_call.mesh;
        let chunks = mesh.triangles[range.clone()].chunks(MASK_BITS);
        for (start, triangles) in range.step_by(MASK_BITS).zip(chunks) {
            let mut mask = 0_u64;
            for (bit, &[a, b, c]) in triangles.iter().enumerate() {
                let key = keys[a as usize];
                let difference = (key ^ keys[b as usize]) | (key ^ keys[c as usize]);
                mask |=
                    (u64::from(difference & 0xffff != 0) & u64::from(difference >> 16 != 0)) << bit;
            }
            while mask != 0 {
                let bit = mask.trailing_zeros() as usize;
                let material_index = mesh.get_material_index(start + bit);
                let id = encode_triangle_id(draw_call.first_triangle + start + bit, material_index);
                self.pending.push(ClippedTriangle { vertices: triangles[bit], id });
                mask &= mask - 1;
            }
        }
    }

    /// Removes the back faces of one-sided materials from the pending triangles after `start`.
    #[inline(always)]
    fn cull_back_faces(
        &mut self,
        draw_call: &DrawCall,
        start: usize,
        vertices: &[ProjectedVertex],
    ) {
        let mesh = draw_call.mesh;
        let mut kept_count = start;
        for index in start..self.pending.len() {
            let triangle = self.pending[index];
            let a = vertices[triangle.vertices[0] as usize];
            let b = vertices[triangle.vertices[1] as usize];
            let c = vertices[triangle.vertices[2] as usize];
            // With y down, a front face is clockwise. A vertex behind the camera reverses that.
            let area = (b.position() - a.position()).perp_dot(c.position() - a.position());
            let is_front = (area * a.w * b.w * c.w < 0.0) != draw_call.is_mirrored;
            let material_index = mesh
                .get_material_index(decode_triangle_index(triangle.id) - draw_call.first_triangle);
            self.pending[kept_count] = triangle;
            kept_count += usize::from(
                is_front | mesh.get_material_properties(material_index).is_double_sided,
            );
        }
        self.pending.truncate(kept_count);
    }

    /// Clips a pending triangle at the near plane. A resulting quadrilateral becomes two triangles.
    fn clip_triangle(&mut self, index: usize, vertices: &mut Vec<ProjectedVertex>) {
        let ClippedTriangle { vertices: corners, id } = self.pending[index];
        let mut polygon = [0; 4];
        let mut corner_count = 0;
        for corner in 0..3 {
            let from = vertices[corners[corner] as usize];
            let to = vertices[corners[(corner + 1) % 3] as usize];
            if from.is_in_front() {
                polygon[corner_count] = corners[corner];
                corner_count += 1;
            }
            if from.is_in_front() != to.is_in_front() {
                polygon[corner_count] = vertices.len() as u32;
                corner_count += 1;
                vertices.push(if from.is_in_front() {
                    from.clip_edge(to)
                } else {
                    to.clip_edge(from)
                });
            }
        }
        let [a, b, c, d] = polygon;
        self.pending[index].vertices = [a, b, c];
        if corner_count == 4 {
            self.pending.push(ClippedTriangle { vertices: [a, c, d], id });
        }
    }
}

#[inline(always)]
fn enqueue_spans<S: Simd>(
    simd: S,
    triangles: &[ClippedTriangle; LANES],
    projection: &Projection,
    queue: &mut SpanQueue,
    buffer: &mut VisibilityBuffer,
) {
    let ids = u32x8::from_fn(simd, |lane| triangles[lane].id);
    let vertices = [
        projection.gather_vertices(simd, |lane| triangles[lane].vertices[0]).0,
        projection.gather_vertices(simd, |lane| triangles[lane].vertices[1]).0,
        projection.gather_vertices(simd, |lane| triangles[lane].vertices[2]).0,
    ];
    let batch = TriangleBatch::new(simd, vertices, ids, buffer);
    for row_offset in 0..batch.count_rows() {
        queue.push_and_drain(simd, &batch.compute_spans(simd, row_offset), &mut buffer.tiles);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use glam::Vec2;

    use super::*;
    use crate::Size;

    const SIDE: usize = 64;

    fn get_plane_depth(Vec2 { x, y }: Vec2) -> f32 {
        0.03 * x - 0.02 * y
    }

    /// Whether each sample is drawn by a triangle in the plane. If it is, it must be on the plane.
    fn rasterize_triangle(corners: [Vec2; 3]) -> Vec<bool> {
        let mut buffer = VisibilityBuffer::default();
        buffer.reset(Size { cols: SIDE, rows: SIDE }, [1, 1]);
        let vertices = corners
            .map(|corner| ProjectedVertex {
                x: corner.x,
                y: corner.y,
                depth: get_plane_depth(corner),
                w: 1.0,
            })
            .to_vec();
        let projection = Projection { vertices, ..Projection::default() };
        let mut triangles = [ClippedTriangle::default(); LANES];
        let mut queue = SpanQueue::default();
        triangles[3] = ClippedTriangle { vertices: [0, 1, 2], id: encode_triangle_id(0, 0) };
        dispatch!(Level::new(), simd => {
            enqueue_spans(simd, &triangles, &projection, &mut queue, &mut buffer);
            queue.flush(simd, &mut buffer.tiles);
        });
        let is_drawn = |(x, y): (usize, usize)| {
            let error = buffer.get_depth(x, y) - get_plane_depth(Vec2::new(x as f32, y as f32));
            assert!(buffer.get_id(x, y) == 0 || error.abs() < 1e-4, "{corners:?} at {x}, {y}");
            buffer.get_id(x, y) != 0
        };
        (0..SIDE * SIDE).map(|i| (i % SIDE, i / SIDE)).map(is_drawn).collect()
    }

    /// Pseudorandom points, some just outside the buffer.
    fn get_scattered_point(i: u32) -> Vec2 {
        Vec2::from(
            [2_654_435_761_u32, 2_246_822_519]
                .map(|odd| (i * i).wrapping_mul(odd) as f32 / 5e7 - 10.0),
        )
    }

    #[test]
    fn a_triangle_covers_just_the_samples_inside_it() {
        for i in 1..400 {
            let [a, b, c] = [0, 1, 2].map(|corner| get_scattered_point(3 * i + corner));
            // Large ones, slivers, and small ones.
            let corners =
                [[a, b, c], [a, b, b + c / 40.0], [a, a + b / 15.0, a + c / 15.0]][i as usize % 3];
            for (sample, covered) in rasterize_triangle(corners).into_iter().enumerate() {
                let point = glam::DVec2::new((sample % SIDE) as f64, (sample / SIDE) as f64);
                let [a, b, c] = corners.map(|corner| corner.as_dvec2() - point);
                let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
                let inside =
                    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0);
                assert!(
                    covered == inside || sides.iter().any(|side| side.abs() < 1e-3),
                    "{corners:?} at {point}"
                );
            }
        }
    }

    #[test]
    fn triangles_that_share_edges_leave_no_gap_and_never_overlap() {
        // With whole coordinates many samples lie exactly on an edge. With scattered ones, none.
        let centers =
            (1..100).map(|i| get_scattered_point(i).clamp(Vec2::splat(0.3), Vec2::splat(62.7)));
        for (center, exact) in centers.flat_map(|point| [(point, false), (point.round(), true)]) {
            let margin = if exact { 0.0 } else { 0.37 };
            let rim = [(-1.0, -1.0), (64.0, -1.0), (64.0, 64.0), (-1.0, 64.0)].map(Vec2::from);
            let rim = rim.map(|corner| corner + Vec2::new(margin, -margin / 3.0));
            let fan = [0, 1, 2, 3].map(|i| rasterize_triangle([center, rim[i], rim[(i + 1) % 4]]));
            for sample in 0..SIDE * SIDE {
                let layers = fan.iter().filter(|covered| covered[sample]).count();
                assert_eq!(layers, 1, "at {sample} around {center}");
            }
        }
    }
}
