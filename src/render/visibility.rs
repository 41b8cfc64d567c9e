//! The visibility buffer: the id and the depth of the nearest triangle at each sample.
//!
//! Each cell of the grid has a fixed pattern of *samples*, whose centres have integer coordinates.
//! A *tile* is eight samples in a row. Depth increases towards the camera.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*, u32x8};

use super::simd::{LANES, clamp_to_index, deinterleave};
use crate::{Size, limits};

/// From the highest bits down: the triangle's index plus one, a bit that is set for its back face,
/// and the low bits of its material index. Zero is an empty sample.
pub(super) type TriangleId = u32;

pub(super) const MATERIAL_BITS: TriangleId = 0x3f;
pub(super) const BACK_FACE_BIT: TriangleId = 0x40;
const INDEX_SHIFT: u32 = 7;
const _: () = assert!(limits::TRIANGLES.max < (TriangleId::MAX >> INDEX_SHIFT) as u64);

/// The id of a front face. `triangle_index` counts the triangles of all objects.
#[inline(always)]
pub(super) fn encode_triangle_id(triangle_index: usize, material_index: usize) -> TriangleId {
    (triangle_index as TriangleId + 1) << INDEX_SHIFT | material_index as TriangleId & MATERIAL_BITS
}

/// The index of the triangle. For an empty sample it is `usize::MAX`.
#[inline(always)]
pub(super) fn decode_triangle_index(id: TriangleId) -> usize {
    ((id >> INDEX_SHIFT) as usize).wrapping_sub(1)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Tile {
    pub depths: [f32; LANES],
    pub ids: [TriangleId; LANES],
}

impl Tile {
    const EMPTY: Self = Self { depths: [f32::NEG_INFINITY; LANES], ids: [0; LANES] };

    /// The depth test. Of two triangles within `tolerance` of each other, such as a decal and its
    /// wall, the one with the higher id wins.
    #[inline(always)]
    pub fn keep_nearer<S: Simd>(
        &mut self,
        simd: S,
        depths: f32x8<S>,
        id: TriangleId,
        tolerance: f32,
    ) {
        let old_depths = f32x8::load_array(simd, self.depths);
        let empty = u32x8::splat(simd, 0);
        let old_ids =
            depths.simd_gt(old_depths + tolerance).select(empty, u32x8::load_array(simd, self.ids));
        let new_ids = depths.simd_gt(old_depths - tolerance).select(u32x8::splat(simd, id), empty);
        // A select here would compile to a masked store, which stalls the next load of the tile.
        self.depths = depths.max(old_depths).to_array();
        self.ids = old_ids.max(new_ids).to_array();
    }
}

/// A rectangle of samples, with x and y in each corner.
#[derive(Clone, Copy, Default)]
pub(super) struct SampleRect {
    pub min: [u32; 2],
    /// Exclusive.
    pub max: [u32; 2],
}

impl SampleRect {
    pub fn is_empty(self) -> bool {
        self.max == [0; 2]
    }

    pub fn union(self, other: Self) -> Self {
        let min = [0, 1].map(|axis| self.min[axis].min(other.min[axis]));
        let max = [0, 1].map(|axis| self.max[axis].max(other.max[axis]));
        if self.is_empty() { other } else { Self { min, max } }
    }

    /// The indices along `axis` of the blocks of `block_size` samples that it overlaps.
    #[inline(always)]
    pub fn get_block_range(self, axis: usize, block_size: usize) -> Range<usize> {
        self.min[axis] as usize / block_size..(self.max[axis] as usize).div_ceil(block_size)
    }
}

#[derive(Default)]
pub(super) struct VisibilityBuffer {
    pub grid: Size,
    /// Along x and y.
    pub samples_per_cell: [usize; 2],
    pub tiles: Vec<Tile>,
    pub tiles_per_row: usize,
    /// Every sample outside this is empty.
    pub dirty_rect: SampleRect,
}

impl VisibilityBuffer {
    /// Clears the buffer, and resizes it for `grid`.
    #[inline(always)]
    pub fn reset(&mut self, grid: Size, samples_per_cell: [usize; 2]) {
        let dirty_rect = std::mem::take(&mut self.dirty_rect);
        for y in dirty_rect.get_block_range(1, 1) {
            self.tiles[y * self.tiles_per_row..][dirty_rect.get_block_range(0, LANES)]
                .fill(Tile::EMPTY);
        }
        self.grid = grid;
        self.samples_per_cell = samples_per_cell;
        // Rows are padded, since cells are read eight at a time.
        self.tiles_per_row = grid.cols.div_ceil(LANES) * samples_per_cell[0];
        self.tiles.resize(self.tiles_per_row * self.size()[1], Tile::EMPTY);
    }

    /// The width and the height in samples.
    pub fn size(&self) -> [usize; 2] {
        [self.grid.cols * self.samples_per_cell[0], self.grid.rows * self.samples_per_cell[1]]
    }

    #[inline(always)]
    fn get_tile_index(&self, x: usize, y: usize) -> usize {
        y * self.tiles_per_row + x / LANES
    }

    #[inline(always)]
    pub fn get_depth(&self, x: usize, y: usize) -> f32 {
        self.tiles[self.get_tile_index(x, y)].depths[x % LANES]
    }

    #[inline(always)]
    pub fn get_id(&self, x: usize, y: usize) -> TriangleId {
        self.tiles[self.get_tile_index(x, y)].ids[x % LANES]
    }

    /// The depths at eight positions, each truncated and clamped to the buffer.
    #[inline(always)]
    pub fn gather_depths<S: Simd>(&self, simd: S, x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
        let [width, height] = self.size();
        let row_starts = clamp_to_index(simd, y, height) * (self.tiles_per_row * LANES) as i32;
        let indices = (row_starts + clamp_to_index(simd, x, width)).to_array();
        f32x8::from_fn(simd, |lane| {
            let index = indices[lane] as u32 as usize;
            self.tiles[index / LANES].depths[index % LANES]
        })
    }

    /// Loads one field of eight adjacent cells, from a `col` that is a multiple of [`LANES`].
    /// Each lane is a cell, and each vector is one of its `N` samples, in rows of `WIDTH`.
    #[inline(always)]
    pub fn load_cells<S: Simd, V: SimdBase<S>, const WIDTH: usize, const N: usize>(
        &self,
        simd: S,
        col: usize,
        row: usize,
        get_field: impl Fn(&Tile) -> V::Array,
    ) -> [V; N] {
        let mut samples = [V::load_array(simd, get_field(&Tile::EMPTY)); N];
        for (y, vectors) in samples.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            let first_tile = self.get_tile_index(col * WIDTH, row * (N / WIDTH) + y);
            for (vector, tile) in vectors.iter_mut().zip(&self.tiles[first_tile..][..WIDTH]) {
                *vector = V::load_array(simd, get_field(tile));
            }
            *vectors = deinterleave(*vectors);
        }
        samples
    }
}
