//! Shape-matched glyphs: where an edge crosses a cell, the character that best fits its shape.
//! Elsewhere, the ramp's. A cell has 4x6 samples, in 2x3 blocks.

use std::ops::RangeInclusive;

use fearless_simd::Simd;

use super::glyph_fit::{ALL_GLYPHS, LINE_GLYPHS, find_best_glyph};
use super::mode::{CellContext, GlyphMode, ShadedCell, average_shades, find_dominant_block};
use crate::scene::ShadingModel;
use crate::{Cell, Palette};

const SAMPLE_COUNT: u32 = 24;
const ALL_SAMPLES: u32 = (1 << SAMPLE_COUNT) - 1;
const BLOCK_MASKS: [u32; 6] = [0x33, 0xcc, 0x33_00, 0xcc_00, 0x33_00_00, 0xcc_00_00];

pub(super) struct ShapeMode;

impl GlyphMode<4, 24, 6> for ShapeMode {
    const BLOCK_MASKS: [u32; 6] = BLOCK_MASKS;
    /// A rotated grid, which is symmetric about the centre of the cell.
    const PREFERRED_SAMPLES: u32 = 0x14_42_28;
    const CENTER_SAMPLES: u32 = 0x00_66_00;

    #[inline(always)]
    fn quantize_cell<S: Simd>(simd: S, cell: &ShadedCell<6>, context: &CellContext) -> Cell {
        /// A silhouette that leaves at most this many samples empty is left to the next cell.
        const MAX_EMPTY_SAMPLES: u32 = 8;
        if context.is_logo() {
            quantize_logo(simd, cell, context)
        } else if context.shading == ShadingModel::Classic {
            quantize_classic(simd, cell, context)
        } else if SAMPLE_COUNT - cell.coverage.count_ones() > MAX_EMPTY_SAMPLES {
            quantize_silhouette(simd, cell, context)
        } else if cell.edge_mask == 0 {
            context.create_ramp_cell(average_shades(&cell.shades, BLOCK_MASKS, cell.coverage))
        } else {
            quantize_inner_edge(simd, cell, context)
        }
    }
}

/// A thin glyph along the silhouette, with no tint.
#[inline(always)]
fn quantize_silhouette<S: Simd>(simd: S, cell: &ShadedCell<6>, context: &CellContext) -> Cell {
    /// The ink is at least that of this weight, so that the line shows beside a faint surface.
    const MIN_INK_WEIGHT: f32 = 0.55;
    let shade = average_shades(&cell.shades, BLOCK_MASKS, cell.coverage);
    let weight = context.color_map.compute_weight(shade).max(MIN_INK_WEIGHT);
    let rim = cell.coverage & dilate(ALL_SAMPLES & !cell.coverage);
    let glyph = find_best_glyph::<S, LINE_GLYPHS>(simd, [(rim, 0.6), (cell.coverage, 0.5)]);
    Cell::new(glyph, context.color_map.get_swatch(shade, weight).ink)
}

/// A cell that a crease, a step in depth or a change of material crosses. Its mean would blur the
/// edge, so it takes one side's colour, or a glyph in the shape of the heavier side.
#[inline(always)]
fn quantize_inner_edge<S: Simd>(simd: S, cell: &ShadedCell<6>, context: &CellContext) -> Cell {
    /// Sides that differ by less than this in weight are averaged.
    const MIN_CONTRAST: f32 = 0.3;
    /// A side with fewer samples than this is left to the next cell.
    const MIN_SIDE_SAMPLES: u32 = 8;
    let weights = cell.shades.map(|shade| context.color_map.compute_weight(shade));
    let min_weight = weights.into_iter().fold(1.0, f32::min);
    let max_weight = weights.into_iter().fold(0.0, f32::max);
    let split = Split::new(&weights, cell.coverage, min_weight.midpoint(max_weight));
    let mean_cell =
        context.create_ramp_cell(average_shades(&cell.shades, BLOCK_MASKS, cell.coverage));
    if max_weight - min_weight < MIN_CONTRAST || !split.is_straight() {
        return mean_cell;
    }
    let [heavy_count, light_count] = [split.heavy, split.light].map(u32::count_ones);
    if heavy_count.min(light_count) < MIN_SIDE_SAMPLES {
        let larger_side = if heavy_count > light_count { split.heavy } else { split.light };
        return context.create_ramp_cell(average_shades(&cell.shades, BLOCK_MASKS, larger_side));
    }
    let layers =
        [(split.heavy, split.heavy_weight.max(0.7)), (split.light, 0.3 * split.light_weight)];
    let swatch = context
        .color_map
        .get_swatch(average_shades(&cell.shades, BLOCK_MASKS, split.heavy), split.heavy_weight);
    Cell {
        paper: mean_cell.paper,
        ..Cell::new(find_best_glyph::<S, ALL_GLYPHS>(simd, layers), swatch.ink)
    }
}

/// In the classic look, every edge is a line, even in shadow or between faces that are lit alike.
#[inline(always)]
fn quantize_classic<S: Simd>(simd: S, cell: &ShadedCell<6>, context: &CellContext) -> Cell {
    const MAX_EMPTY_SAMPLES: u32 = 4;
    /// Beside a surface this heavy, a thin silhouette would look like a gap.
    const HEAVY_WEIGHT: f32 = 0.86;
    /// With fewer samples a crease only touches the cell, and with more there are several.
    const CREASE_SAMPLES: RangeInclusive<u32> = 3..=12;
    let shade = average_shades(&cell.shades, BLOCK_MASKS, cell.coverage);
    let weight = context.color_map.compute_weight(shade);
    let empty = ALL_SAMPLES & !cell.coverage;
    if empty.count_ones() > MAX_EMPTY_SAMPLES {
        let glyph = if weight >= HEAVY_WEIGHT {
            find_best_glyph::<S, ALL_GLYPHS>(simd, [(cell.coverage, weight), (0, 0.0)])
        } else {
            let rim = cell.coverage & dilate(empty);
            find_best_glyph::<S, LINE_GLYPHS>(
                simd,
                [(rim, 0.72 + 0.5 * weight), (cell.coverage, 0.4 * weight)],
            )
        };
        return Cell::new(glyph, context.color_map.get_swatch(shade, weight).ink);
    }
    let mut glyph = ' ';
    if CREASE_SAMPLES.contains(&cell.edge_mask.count_ones()) {
        glyph =
            find_best_glyph::<S, LINE_GLYPHS>(simd, [(cell.edge_mask, 1.0), (cell.coverage, 0.1)]);
    }
    if glyph == ' ' {
        glyph = context.ramp.get_glyph(weight);
    }
    context.create_cell(glyph, shade, weight)
}

/// A logo's edges, inside and out, are drawn with heavy glyphs, since a thin one would be a gap.
#[inline(always)]
fn quantize_logo<S: Simd>(simd: S, cell: &ShadedCell<6>, context: &CellContext) -> Cell {
    /// An edge that separates fewer samples than this is left to the next cell.
    const MIN_EDGE_SAMPLES: u32 = 5;
    /// A lighter glyph has no edge that is worth following.
    const MIN_EDGE_WEIGHT: f32 = 0.55;
    /// A cell has its tint if it has this many heavy samples, and this mean weight.
    const MIN_TINT_SAMPLES: u32 = 16;
    const MIN_TINT_WEIGHT: f32 = 0.25;
    let mut weights = cell.shades.map(|shade| context.color_map.compute_weight(shade));
    for (weight, block_mask) in weights.iter_mut().zip(BLOCK_MASKS) {
        *weight = if cell.coverage & block_mask == 0 { 0.0 } else { *weight };
    }
    let split = Split::new(&weights, cell.coverage, 0.5 * weights.into_iter().fold(0.0, f32::max));
    let heavy_count = split.heavy.count_ones();
    let light_total = split.light_weight * split.light.count_ones() as f32;
    let mean_weight = (split.heavy_weight * heavy_count as f32 + light_total) / SAMPLE_COUNT as f32;
    if context.is_blank(mean_weight) {
        return Cell::BLANK;
    }
    let glyph = if SAMPLE_COUNT - heavy_count < MIN_EDGE_SAMPLES {
        context.ramp.get_glyph(split.heavy_weight)
    } else if split.heavy_weight > MIN_EDGE_WEIGHT {
        find_best_glyph::<S, ALL_GLYPHS>(
            simd,
            [
                (split.heavy, split.heavy_weight),
                (split.light, MIN_EDGE_WEIGHT * split.light_weight),
            ],
        )
    } else {
        context.ramp.get_glyph(mean_weight)
    };
    let result = context.create_cell(
        glyph,
        cell.shades[find_dominant_block(&cell.shades, &weights, 2)],
        mean_weight,
    );
    let has_tint = heavy_count >= MIN_TINT_SAMPLES && mean_weight >= MIN_TINT_WEIGHT;
    if has_tint { result } else { Cell { paper: Palette::BACKGROUND, ..result } }
}

/// A cell's covered samples, divided by the weights of their blocks.
struct Split {
    heavy: u32,
    light: u32,
    /// The mean weight of each side.
    heavy_weight: f32,
    light_weight: f32,
}

impl Split {
    #[inline(always)]
    fn new(weights: &[f32; 6], coverage: u32, threshold: f32) -> Self {
        let mut heavy = 0;
        let mut heavy_total = 0.0;
        let mut total = 0.0;
        for (&weight, block_mask) in weights.iter().zip(BLOCK_MASKS) {
            let samples = coverage & block_mask;
            let block_total = weight * samples.count_ones() as f32;
            heavy |= if weight > threshold { samples } else { 0 };
            heavy_total += if weight > threshold { block_total } else { 0.0 };
            total += block_total;
        }
        let light = coverage & !heavy;
        Self {
            heavy,
            light,
            heavy_weight: heavy_total / heavy.count_ones().max(1) as f32,
            light_weight: (total - heavy_total) / light.count_ones().max(1) as f32,
        }
    }

    /// Whether the sides meet in one edge, as opposed to a speckle with a longer border.
    #[inline(always)]
    fn is_straight(&self) -> bool {
        (dilate(self.heavy) & self.light).count_ones() <= 6
    }
}

/// The four neighbours of each of `samples`.
#[inline(always)]
fn dilate(samples: u32) -> u32 {
    (samples & 0x77_77_77) << 1 | (samples & 0xee_ee_ee) >> 1 | samples << 4 | samples >> 4
}
