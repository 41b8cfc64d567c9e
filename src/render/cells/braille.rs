//! Braille glyphs: eight dots to a cell, dithered to show the weight.

use fearless_simd::Simd;

use super::dither::get_thresholds;
use super::mode::{
    CellContext, GlyphMode, ShadedCell, average_shades, collect_bits, find_dominant_block,
};
use crate::paint::Shade;
use crate::{Cell, Palette};

pub(super) struct BrailleMode;

impl GlyphMode<2, 8, 4> for BrailleMode {
    const BLOCK_MASKS: [u32; 4] = [0x05, 0x0a, 0x50, 0xa0];
    const PREFERRED_SAMPLES: u32 = 0b0110_0110;
    const CENTER_SAMPLES: u32 = 0b0011_1100;

    #[inline(always)]
    fn quantize_cell<S: Simd>(_: S, cell: &ShadedCell<4>, context: &CellContext) -> Cell {
        let weights = cell.shades.map(|shade| context.color_map.compute_weight(shade));
        let mut dots = 0;
        for (weight, block_mask) in weights.into_iter().zip(Self::BLOCK_MASKS) {
            dots |= dither_dots(cell.col, cell.row, weight, context) & block_mask;
        }
        let shade = if context.is_logo() {
            cell.shades[find_dominant_block(&cell.shades, &weights, 0)]
        } else {
            // Dots beside an empty one are always drawn, so that the silhouette shows in shadow.
            let empty = !cell.coverage & 0xff;
            dots |= (empty & 0x55) << 1 | (empty & 0xaa) >> 1 | empty << 2 | empty >> 2;
            average_shades(&cell.shades, Self::BLOCK_MASKS, cell.coverage)
        };
        let result = create_cell(dots & cell.coverage, shade, context);
        if cell.coverage.count_ones() > 4 {
            result
        } else {
            Cell { paper: Palette::BACKGROUND, ..result }
        }
    }

    #[inline(always)]
    fn quantize_uniform_cell(col: usize, row: usize, shade: Shade, context: &CellContext) -> Cell {
        create_cell(
            dither_dots(col, row, context.color_map.compute_weight(shade), context),
            shade,
            context,
        )
    }
}

#[inline(always)]
fn dither_dots(col: usize, row: usize, weight: f32, context: &CellContext) -> u32 {
    if context.is_blank(weight) {
        0
    } else {
        collect_bits(&get_thresholds::<8>(col, row), |threshold| weight > threshold)
    }
}

#[inline(always)]
fn create_cell(dots: u32, shade: Shade, context: &CellContext) -> Cell {
    if dots == 0 && context.is_logo() {
        return Cell::BLANK;
    }
    context.create_cell(get_glyph(dots), shade, context.color_map.compute_weight(shade))
}

/// The glyph with the given `dots`, which are numbered in reading order.
#[inline(always)]
pub(super) fn get_glyph(dots: u32) -> char {
    /// Unicode numbers the dots down the left, down the right, and then along the bottom.
    const UNICODE_BITS: [u32; 8] = [0, 3, 1, 4, 2, 5, 6, 7];
    let pattern = (0..8).fold(0, |pattern, dot| pattern | (dots >> dot & 1) << UNICODE_BITS[dot]);
    char::from_u32(0x2800 + pattern).filter(|_| pattern != 0).unwrap_or(' ')
}
