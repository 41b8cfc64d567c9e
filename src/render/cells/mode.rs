//! The interface of a glyph mode, and the simplest one.

use fearless_simd::Simd;

use crate::paint::{ColorMap, Ramp, Shade};
use crate::scene::ShadingModel;
use crate::{Cell, Palette};

/// What turns an object's shades into cells.
pub(in crate::render) struct CellContext<'a> {
    pub color_map: &'a ColorMap,
    pub ramp: &'a Ramp,
    pub palette: &'a Palette,
    pub shading: ShadingModel,
    pub has_single_ink: bool,
}

impl CellContext<'_> {
    #[inline(always)]
    pub(super) fn is_logo(&self) -> bool {
        self.shading == ShadingModel::Unlit
    }

    /// `glyph` in the swatch of `shade` at `weight`.
    #[inline(always)]
    pub(super) fn create_cell(&self, glyph: char, shade: Shade, weight: f32) -> Cell {
        let swatch = self.color_map.get_swatch(shade, weight);
        Cell { paper: swatch.paper, ..Cell::new(glyph, swatch.ink) }
    }

    /// The ramp's glyph for `shade`, in its swatch.
    #[inline(always)]
    pub(super) fn create_ramp_cell(&self, shade: Shade) -> Cell {
        let weight = self.color_map.compute_weight(shade);
        if self.is_blank(weight) {
            return Cell::BLANK;
        }
        self.create_cell(self.ramp.get_glyph(weight), shade, weight)
    }

    /// A logo is not drawn where it has the background's colour. Any other surface always is.
    #[inline(always)]
    pub(super) fn is_blank(&self, weight: f32) -> bool {
        self.is_logo() && weight < 0.05
    }
}

/// A cell with a shade for each block. An empty block has the shade of a covered one.
pub(super) struct ShadedCell<const BLOCKS: usize> {
    pub col: usize,
    pub row: usize,
    pub coverage: u32,
    pub edge_mask: u32,
    pub shades: [Shade; BLOCKS],
}

/// A way to draw a cell from `SAMPLES` samples, in rows of `WIDTH`.
pub(super) trait GlyphMode<const WIDTH: usize, const SAMPLES: usize, const BLOCKS: usize> {
    /// The samples of each block.
    const BLOCK_MASKS: [u32; BLOCKS];
    /// The sample of each block that is shaded if it is covered.
    const PREFERRED_SAMPLES: u32;
    /// The samples nearest to the centre of the cell.
    const CENTER_SAMPLES: u32;
    /// Whether the glyphs resolve enough detail to need every block shaded on a smooth surface.
    const SHADES_EVERY_BLOCK: bool = false;

    fn quantize_cell<S: Simd>(simd: S, cell: &ShadedCell<BLOCKS>, context: &CellContext) -> Cell;

    /// The same for a fully covered cell that has one shade.
    #[inline(always)]
    fn quantize_uniform_cell(
        _col: usize,
        _row: usize,
        shade: Shade,
        context: &CellContext,
    ) -> Cell {
        context.create_ramp_cell(shade)
    }
}

pub(super) struct RampMode;

impl GlyphMode<1, 1, 1> for RampMode {
    const BLOCK_MASKS: [u32; 1] = [1];
    const PREFERRED_SAMPLES: u32 = 1;
    const CENTER_SAMPLES: u32 = 1;

    #[inline(always)]
    fn quantize_cell<S: Simd>(_: S, cell: &ShadedCell<1>, context: &CellContext) -> Cell {
        context.create_ramp_cell(cell.shades[0])
    }
}

/// The mean of the shades, each weighted by the samples of `mask` in its block.
#[inline(always)]
pub(super) fn average_shades<const BLOCKS: usize>(
    shades: &[Shade; BLOCKS],
    block_masks: [u32; BLOCKS],
    mask: u32,
) -> Shade {
    let mut sum = Shade::default();
    for (&shade, block_mask) in shades.iter().zip(block_masks) {
        sum = sum + shade * (mask & block_mask).count_ones() as f32;
    }
    sum * (mask.count_ones() as f32).recip()
}

/// The block whose colour a cell of a logo takes: a blend would change with every small movement.
/// It is the `center` one, unless another is much heavier. The face always outweighs a side wall.
#[inline(always)]
pub(super) fn find_dominant_block<const BLOCKS: usize>(
    shades: &[Shade; BLOCKS],
    weights: &[f32; BLOCKS],
    center: usize,
) -> usize {
    const CENTER_PRIORITY: f32 = 3.0;
    const WALL_PRIORITY: f32 = 0.2;
    let mut best = (center, 0.0);
    for block in 0..BLOCKS {
        let mut priority =
            weights[block] * if shades[block].brightness == 0.0 { WALL_PRIORITY } else { 1.0 };
        if block == center {
            priority *= CENTER_PRIORITY;
        }
        if priority > best.1 {
            best = (block, priority);
        }
    }
    best.0
}

/// A bit for each of `items` that satisfies `predicate`.
#[inline(always)]
pub(super) fn collect_bits<T: Copy, const N: usize>(
    items: &[T; N],
    predicate: impl Fn(T) -> bool,
) -> u32 {
    let mut bits = 0;
    for (index, &item) in items.iter().enumerate() {
        bits |= u32::from(predicate(item)) << index;
    }
    bits
}
