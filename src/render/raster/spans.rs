//! A queue of *spans*, which are runs of samples along a row, drawn a tile at a time.
//!
//! A loop for each triangle, or for each row of one, would be dominated by branch mispredictions.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*, u32x8};

use crate::render::simd::{LANES, compress_store};
use crate::render::visibility::{Tile, TriangleId};

/// The queue is drained when it holds this many spans.
const DRAIN_THRESHOLD: usize = 256;
const CAPACITY: usize = DRAIN_THRESHOLD + 2 * LANES;
const TILE_WIDTH: i32 = LANES as i32;
const LANE_OFFSETS: [f32; LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// A span in each lane.
pub(super) struct Spans<S: Simd> {
    /// The index of its first sample, among all those of the tiles.
    pub starts: i32x8<S>,
    /// Where this is not positive there is no span, and the other fields may hold anything.
    pub lengths: i32x8<S>,
    /// The depth of its first sample.
    pub depths: f32x8<S>,
    /// The change of depth from one sample to the next.
    pub slopes: f32x8<S>,
    pub ids: u32x8<S>,
}

/// The pending spans, as a structure of arrays.
#[repr(C, align(32))]
pub(super) struct SpanQueue {
    starts: [i32; CAPACITY],
    lengths: [i32; CAPACITY],
    /// While a tile of each is drawn, these are moved back to the start of that tile.
    depths: [f32; CAPACITY],
    slopes: [f32; CAPACITY],
    ids: [TriangleId; CAPACITY],
    /// The index of each one's first tile, above a byte with a bit for each of its samples there.
    tile_masks: [i32; CAPACITY],
    count: usize,
    /// Depths that differ by less than this are coincident.
    pub depth_tolerance: f32,
}

impl Default for SpanQueue {
    fn default() -> Self {
        Self {
            starts: [0; _],
            lengths: [0; _],
            depths: [0.0; _],
            slopes: [0.0; _],
            ids: [0; _],
            tile_masks: [0; _],
            count: 0,
            depth_tolerance: 0.0,
        }
    }
}

impl SpanQueue {
    #[inline(always)]
    pub fn push_and_drain<S: Simd>(&mut self, simd: S, spans: &Spans<S>, tiles: &mut [Tile]) {
        self.push(spans);
        while self.count >= DRAIN_THRESHOLD {
            self.draw_first_tiles(simd, tiles);
        }
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S, tiles: &mut [Tile]) {
        while self.count > 0 {
            self.draw_first_tiles(simd, tiles);
        }
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, &Spans { starts, lengths, depths, slopes, ids }: &Spans<S>) {
        let is_span = lengths.simd_gt(0);
        let offset = self.count;
        compress_store(starts, is_span, &mut self.starts[offset..][..LANES]);
        compress_store(lengths, is_span, &mut self.lengths[offset..][..LANES]);
        compress_store(depths, is_span, &mut self.depths[offset..][..LANES]);
        compress_store(slopes, is_span, &mut self.slopes[offset..][..LANES]);
        compress_store(ids, is_span, &mut self.ids[offset..][..LANES]);
        self.count = offset + is_span.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    fn load_spans<S: Simd>(&self, simd: S, offset: usize) -> Spans<S> {
        Spans {
            starts: i32x8::from_slice(simd, &self.starts[offset..][..LANES]),
            lengths: i32x8::from_slice(simd, &self.lengths[offset..][..LANES]),
            depths: f32x8::from_slice(simd, &self.depths[offset..][..LANES]),
            slopes: f32x8::from_slice(simd, &self.slopes[offset..][..LANES]),
            ids: u32x8::from_slice(simd, &self.ids[offset..][..LANES]),
        }
    }

    /// Draws each span to the end of its first tile, and requeues its remainder.
    #[inline(always)]
    fn draw_first_tiles<S: Simd>(&mut self, simd: S, tiles: &mut [Tile]) {
        let count = std::mem::take(&mut self.count);
        // The loops below run past the last span, and must find empty ones there.
        self.starts[count..][..LANES].fill(0);
        self.lengths[count..][..LANES].fill(0);
        for offset in (0..count).step_by(LANES) {
            let Spans { starts, lengths, depths, slopes, .. } = self.load_spans(simd, offset);
            let start_lane = starts & (TILE_WIDTH - 1);
            let one = i32x8::splat(simd, 1);
            let samples = (one << (start_lane + lengths).min(TILE_WIDTH)) - (one << start_lane);
            (starts >> TILE_WIDTH.ilog2() << u8::BITS | samples)
                .store_slice(&mut self.tile_masks[offset..][..LANES]);
            (depths - slopes * start_lane.to_float::<f32x8<S>>())
                .store_slice(&mut self.depths[offset..][..LANES]);
        }

        // Adjacent spans often share a tile, so two halves are interleaved to avoid store-to-load stalls.
        let half = count.div_ceil(2);
        for i in 0..half {
            self.draw_tile(simd, i, tiles);
            self.draw_tile(simd, half + i, tiles);
        }

        for offset in (0..count).step_by(LANES) {
            let mut remainder = self.load_spans(simd, offset);
            let drawn_count =
                i32x8::splat(simd, TILE_WIDTH) - (remainder.starts & (TILE_WIDTH - 1));
            remainder.starts += drawn_count;
            remainder.lengths -= drawn_count;
            remainder.depths += remainder.slopes * TILE_WIDTH as f32;
            self.push(&remainder);
        }
    }

    #[inline(always)]
    fn draw_tile<S: Simd>(&self, simd: S, span: usize, tiles: &mut [Tile]) {
        let tile_mask = self.tile_masks[span] as u32;
        let is_inside = mask32x8::from_bitmask(simd, u64::from(tile_mask as u8));
        let depths = f32x8::load_array(simd, LANE_OFFSETS) * self.slopes[span] + self.depths[span];
        let depths = is_inside.select(depths, f32x8::splat(simd, f32::NEG_INFINITY));
        tiles[(tile_mask >> u8::BITS) as usize].keep_nearer(
            simd,
            depths,
            self.ids[span],
            self.depth_tolerance,
        );
    }
}
