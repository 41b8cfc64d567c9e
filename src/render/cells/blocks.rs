//! Block glyphs: four quadrants to a cell, in two colours.

use fearless_simd::Simd;

use super::dither::get_thresholds;
use super::mode::{CellContext, GlyphMode, ShadedCell, collect_bits};
use crate::{Cell, Rgb};

const ALL_QUADRANTS: u32 = 0b1111;

pub(super) struct BlockMode;

impl GlyphMode<2, 4, 4> for BlockMode {
    const BLOCK_MASKS: [u32; 4] = [1, 2, 4, 8];
    const PREFERRED_SAMPLES: u32 = ALL_QUADRANTS;
    const CENTER_SAMPLES: u32 = ALL_QUADRANTS;
    const SHADES_EVERY_BLOCK: bool = true;

    #[inline(always)]
    fn quantize_cell<S: Simd>(_: S, cell: &ShadedCell<4>, context: &CellContext) -> Cell {
        let weights = cell.shades.map(|shade| context.color_map.compute_weight(shade));
        let inks: [u8; 4] = std::array::from_fn(|index| {
            context.color_map.get_swatch(cell.shades[index], weights[index]).ink
        });
        let mut drawn = cell.coverage & collect_bits(&weights, |weight| !context.is_blank(weight));
        if context.has_single_ink {
            // A logo is thresholded, since dithering would blur its edges.
            let thresholds =
                if context.is_logo() { [0.4; 4] } else { get_thresholds::<4>(cell.col, cell.row) };
            drawn &= collect_bits(&[0, 1, 2, 3], |index| weights[index] > thresholds[index]);
        }
        if drawn != ALL_QUADRANTS || inks == [inks[0]; 4] {
            return Cell::new(get_glyph(drawn), inks[drawn.trailing_zeros() as usize % 4]);
        }
        split_into_two_colors(inks, inks.map(|ink| context.palette[ink]))
    }
}

/// The two quadrants that differ most give the colours, and each other one takes the nearer.
#[inline(always)]
fn split_into_two_colors(inks: [u8; 4], colors: [Rgb; 4]) -> Cell {
    let second = find_maximum(compute_distances(colors, 0));
    let to_second = compute_distances(colors, second);
    let first = find_maximum(to_second);
    let to_first = compute_distances(colors, first);
    let near_first = collect_bits(&[0, 1, 2, 3], |index| to_first[index] <= to_second[index]);
    match near_first {
        ALL_QUADRANTS => Cell::new(get_glyph(near_first), inks[first]),
        // The top left quadrant is always the ink, so that equal images have equal cells.
        _ if near_first & 1 == 1 => {
            Cell { glyph: get_glyph(near_first), ink: inks[first], paper: inks[second] }
        }
        _ => Cell {
            glyph: get_glyph(!near_first & ALL_QUADRANTS),
            ink: inks[second],
            paper: inks[first],
        },
    }
}

/// The Manhattan distance from each colour to the one at `origin`.
#[inline(always)]
fn compute_distances(colors: [Rgb; 4], origin: usize) -> [u32; 4] {
    let mut distances = [0; 4];
    for (distance, color) in distances.iter_mut().zip(colors) {
        for (a, b) in color.0.into_iter().zip(colors[origin].0) {
            *distance += u32::from(a.abs_diff(b));
        }
    }
    distances
}

/// The index of the last maximum.
#[inline(always)]
fn find_maximum([a, b, c, d]: [u32; 4]) -> usize {
    (a << 2).max(b << 2 | 1).max(c << 2 | 2).max(d << 2 | 3) as usize % 4
}

/// The glyph with the given `quadrants`, which are numbered in reading order.
pub(super) fn get_glyph(quadrants: u32) -> char {
    crate::frame::QUADRANT_BLOCKS[quadrants as usize]
}
