//! Scan conversion of eight triangles at a time. The z of a vertex is its depth.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};

use super::spans::Spans;
use crate::render::simd::{LANES, Vec3x8};
use crate::render::visibility::{BACK_FACE_BIT, VisibilityBuffer};

/// Slopes are reduced by more than their rounding error, so that no edge overshoots its end.
const SLOPE_FACTOR: f32 = 1.0 - 4.0 * f32::EPSILON;
/// In a triangle narrower than this many samples, the depth gradient is mostly rounding error.
const MIN_GRADIENT_WIDTH: f32 = 1e-3;

/// An edge, always evaluated from its upper end. Triangles that share it therefore compute the same
/// crossing of each row, and every sample belongs to exactly one of them.
#[derive(Clone, Copy)]
struct Edge<S: Simd> {
    top: Vec3x8<S>,
    dx_dy: f32x8<S>,
    dz_dy: f32x8<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new(top: Vec3x8<S>, bottom: Vec3x8<S>) -> Self {
        let height = (bottom.y - top.y).max(1e-9);
        Self {
            top,
            dx_dy: (bottom.x - top.x) * SLOPE_FACTOR / height,
            dz_dy: (bottom.z - top.z) / height,
        }
    }

    #[inline(always)]
    fn intersect_row(self, y: f32x8<S>) -> Vec3x8<S> {
        let dy = y - self.top.y;
        Vec3x8 { x: self.top.x + dy * self.dx_dy, y, z: self.top.z + dy * self.dz_dy }
    }
}

/// A triangle in each lane.
pub(super) struct TriangleBatch<S: Simd> {
    /// From the top vertex to the bottom one.
    long_edge: Edge<S>,
    /// From the top vertex to the middle one, and from that to the bottom one.
    upper_edge: Edge<S>,
    lower_edge: Edge<S>,
    dz_dx: f32x8<S>,
    ids: u32x8<S>,
    /// The range of rows, clipped to the buffer.
    start_row: f32x8<S>,
    end_row: f32x8<S>,
    /// The buffer's width in samples, without and with its padding.
    buffer_width: f32,
    row_stride: i32,
}

impl<S: Simd> TriangleBatch<S> {
    /// `ids` are those of the front faces.
    #[inline(always)]
    pub fn new(
        simd: S,
        [a, b, c]: [Vec3x8<S>; 3],
        ids: u32x8<S>,
        buffer: &VisibilityBuffer,
    ) -> Self {
        // With y down, a front face is clockwise, and its signed area is negative.
        let signed_area = b.relative_to(a.x, a.y).perp_dot(c.relative_to(a.x, a.y));
        let has_area = signed_area.abs().simd_gt(1e-12) & signed_area.is_finite();
        let [a, b] = sort_by_y(a, b);
        let [top, c] = sort_by_y(a, c);
        let [middle, bottom] = sort_by_y(b, c);

        let zero = f32x8::splat(simd, 0.0);
        let long_edge = Edge::new(top, bottom);
        let widest_span = middle - long_edge.intersect_row(middle.y);
        let [width, height] = buffer.size();
        Self {
            long_edge,
            upper_edge: Edge::new(top, middle),
            lower_edge: Edge::new(middle, bottom),
            dz_dx: widest_span
                .x
                .abs()
                .simd_gt(MIN_GRADIENT_WIDTH)
                .select(widest_span.z / widest_span.x, zero),
            ids: signed_area.simd_gt(0.0).select(ids | BACK_FACE_BIT, ids),
            start_row: has_area.select(top.y.max(0.0).ceil(), zero),
            end_row: has_area.select(bottom.y.min(height as f32).ceil(), zero),
            buffer_width: width as f32,
            row_stride: (buffer.tiles_per_row * LANES) as i32,
        }
    }

    /// The number of rows of the tallest triangle.
    #[inline(always)]
    pub fn count_rows(&self) -> u16 {
        (self.end_row - self.start_row).reduce_max() as u16
    }

    /// The span of each triangle at `row_offset` from its own first row. A span includes a sample on
    /// its left edge, and excludes one on its right edge.
    #[inline(always)]
    pub fn compute_spans(&self, simd: S, row_offset: u16) -> Spans<S> {
        let y = self.start_row + f32::from(row_offset);
        let long = self.long_edge.intersect_row(y);
        let is_upper = y.simd_lt(self.lower_edge.top.y);
        let short_x =
            is_upper.select(self.upper_edge.intersect_row(y).x, self.lower_edge.intersect_row(y).x);
        let start_x = long.x.min(short_x).max(0.0).ceil();
        let end_x = long.x.max(short_x).min(self.buffer_width).ceil();
        let has_span = start_x.simd_lt(end_x) & y.simd_lt(self.end_row);
        Spans {
            starts: y.to_int::<i32x8<S>>() * self.row_stride + start_x.to_int::<i32x8<S>>(),
            lengths: has_span.select((end_x - start_x).to_int(), i32x8::splat(simd, 0)),
            depths: long.z + (start_x - long.x) * self.dz_dx,
            slopes: self.dz_dx,
            ids: self.ids,
        }
    }
}

/// Orders two vertices by y, and then by x. Triangles with the same vertices therefore get the same
/// depths, whatever their winding.
#[inline(always)]
fn sort_by_y<S: Simd>(a: Vec3x8<S>, b: Vec3x8<S>) -> [Vec3x8<S>; 2] {
    let is_sorted = a.y.simd_lt(b.y) | (a.y.simd_eq(b.y) & a.x.simd_lt(b.x));
    [Vec3x8::select(is_sorted, a, b), Vec3x8::select(is_sorted, b, a)]
}
