//! An ordered dither. It is fixed to the grid, so that its pattern does not crawl.

/// The weight above which each dot is drawn, for a cell with `DOTS` dots in rows of two. The lowest
/// threshold is zero, so that no part of a surface is empty.
#[inline(always)]
pub(super) fn get_thresholds<const DOTS: usize>(col: usize, row: usize) -> [f32; DOTS] {
    /// A 4x4 Bayer matrix, as the four rows of an even column and of an odd one.
    const BAYER: [[u8; 8]; 2] = [[0, 8, 12, 4, 3, 11, 15, 7], [2, 10, 14, 6, 1, 9, 13, 5]];
    let ranks = &BAYER[col % 2][row * DOTS % 8..][..DOTS];
    std::array::from_fn(|dot| f32::from(ranks[dot].saturating_sub(1)) / 16.0)
}
