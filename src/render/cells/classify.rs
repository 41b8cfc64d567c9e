//! Coverage and edge detection for eight adjacent cells, one in each lane.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

use crate::render::simd::LANES;
use crate::render::visibility::{MATERIAL_BITS, VisibilityBuffer};

/// How far a surface may deviate from a plane within a cell and be smooth, in sample heights.
const MAX_DEVIATION: f32 = 0.4;

#[derive(Clone, Copy, Default)]
pub(super) struct CellClass {
    pub coverage: u32,
    /// Whether it is fully covered by a nearly planar surface of one material.
    pub is_smooth: bool,
    /// A bit for each sample on a crease, a step in depth or a change of material.
    pub edge_mask: u32,
}

#[derive(Default)]
pub(super) struct CellClasses {
    coverages: [u32; LANES],
    edge_masks: [u32; LANES],
    /// A bit for each lane.
    covered_lanes: u64,
    smooth_lanes: u64,
}

impl CellClasses {
    /// The lane and the class of each cell that is not empty.
    #[inline(always)]
    pub fn iter_covered(&self) -> impl Iterator<Item = (usize, CellClass)> {
        let mut remaining = self.covered_lanes;
        std::iter::from_fn(move || {
            let lane = remaining.trailing_zeros() as usize % LANES;
            remaining &= remaining.checked_sub(1)?;
            Some((
                lane,
                CellClass {
                    coverage: self.coverages[lane],
                    is_smooth: self.smooth_lanes >> lane & 1 == 1,
                    edge_mask: self.edge_masks[lane],
                },
            ))
        })
    }
}

/// Each cell has `N` samples, in rows of `WIDTH`. `sample_height` is in units of depth.
#[inline(always)]
pub(super) fn classify_cells<S: Simd, const WIDTH: usize, const N: usize>(
    simd: S,
    buffer: &VisibilityBuffer,
    first_col: usize,
    row: usize,
    sample_height: f32,
) -> CellClasses {
    let ids = buffer.load_cells::<S, u32x8<S>, WIDTH, N>(simd, first_col, row, |tile| tile.ids);
    let mut coverages = u32x8::splat(simd, 0);
    let mut differing_bits = u32x8::splat(simd, 0);
    for (sample, &id) in ids.iter().enumerate() {
        coverages = id.simd_ne(0).select(coverages | 1 << sample, coverages);
        differing_bits |= id ^ ids[0];
    }
    let covered_lanes = coverages.simd_ne(0).to_bitmask();
    if covered_lanes == 0 {
        return CellClasses::default();
    }
    let mut is_smooth = (differing_bits & MATERIAL_BITS).simd_eq(0);
    let mut edge_masks = u32x8::splat(simd, 0);
    if N > 1 {
        let depths =
            buffer.load_cells::<S, f32x8<S>, WIDTH, N>(simd, first_col, row, |tile| tile.depths);
        is_smooth &= is_planar::<S, WIDTH, N>(simd, &depths, MAX_DEVIATION * sample_height);
        // A narrower cell has no sample with a neighbour on both sides.
        if WIDTH > 2 && covered_lanes & !is_smooth.to_bitmask() != 0 {
            edge_masks = find_edges::<S, WIDTH, N>(simd, &ids, &depths, sample_height);
        }
    }
    CellClasses {
        coverages: coverages.to_array(),
        edge_masks: edge_masks.to_array(),
        covered_lanes,
        smooth_lanes: is_smooth.to_bitmask(),
    }
}

/// Marks each sample whose two neighbours, in its row or its column, differ in material or are not
/// in line with it in depth.
#[inline(always)]
fn find_edges<S: Simd, const WIDTH: usize, const N: usize>(
    simd: S,
    ids: &[u32x8<S>; N],
    depths: &[f32x8<S>; N],
    sample_height: f32,
) -> u32x8<S> {
    /// The threshold on the second difference, in sample heights and relative to the first difference.
    const MIN_BEND: f32 = 0.22;
    const SLOPE_FACTOR: f32 = 0.22;
    let mut masks = u32x8::splat(simd, 0);
    for sample in 0..N {
        let has_row_neighbors = (1..WIDTH - 1).contains(&(sample % WIDTH));
        let has_column_neighbors = (WIDTH..N - WIDTH).contains(&sample);
        for (stride, has_neighbors) in [(1, has_row_neighbors), (WIDTH, has_column_neighbors)] {
            if !has_neighbors {
                continue;
            }
            let [before, after] = [sample - stride, sample + stride];
            let bend = (depths[before] + depths[after] - depths[sample] * 2.0).abs();
            // A smooth surface seems to bend sharply where it is seen from the side.
            let threshold =
                (depths[after] - depths[before]).abs() * SLOPE_FACTOR + MIN_BEND * sample_height;
            let is_edge =
                bend.simd_gt(threshold) | ((ids[before] ^ ids[after]) & MATERIAL_BITS).simd_ne(0);
            masks = (is_edge & bend.is_finite()).select(masks | 1 << sample, masks);
        }
    }
    masks
}

/// On a plane, the depths of any two samples that are symmetric about the centre have the same sum.
/// An empty sample has an infinite depth, and so fails the test.
#[inline(always)]
fn is_planar<S: Simd, const WIDTH: usize, const N: usize>(
    simd: S,
    depths: &[f32x8<S>; N],
    tolerance: f32,
) -> mask32x8<S> {
    let inner = (N - WIDTH) / 2;
    let expected_sum = depths[inner] + depths[N - 1 - inner];
    let mut is_planar = mask32x8::splat(simd, true);
    for sample in 0..N / 2 {
        is_planar &=
            (depths[sample] + depths[N - 1 - sample] - expected_sum).abs().simd_lt(tolerance);
    }
    is_planar
}
