//! From samples to cells.
//!
//! Each glyph mode has a pattern of visibility samples in a cell, grouped into *blocks*. One
//! fragment is shaded in each block, or one in the whole cell if nothing in it varies sharply.
//! A cell's *coverage* has a bit for each sample that sees a surface, in reading order.

mod batch;
mod blocks;
mod braille;
mod classify;
mod dither;
mod glyph_fit;
mod mode;
mod shape;
mod strokes;

use fearless_simd::{Level, Simd, dispatch};

use super::shade::Shader;
use super::simd::LANES;
use super::visibility::VisibilityBuffer;
use crate::Cell;
use crate::scene::{Glyphs, Style};
use batch::CellBatch;
use classify::classify_cells;
pub(super) use mode::CellContext;
use mode::{GlyphMode, RampMode};
pub(super) use strokes::{draw_strokes, resolve_stroke};

impl Glyphs {
    /// The visibility samples in a cell, along x and y.
    pub(super) fn samples_per_cell(self) -> [usize; 2] {
        match self {
            Self::Ramp => [1, 1],
            Self::Shape => [4, 6],
            Self::Braille => [2, 4],
            Self::Blocks => [2, 2],
        }
    }

    /// The visibility samples in a block.
    pub(super) fn samples_per_block(self) -> f32 {
        match self {
            Self::Ramp | Self::Blocks => 1.0,
            Self::Shape => 4.0,
            Self::Braille => 2.0,
        }
    }

    /// The positions in a cell that a line or a point can mark, along x and y.
    pub(super) fn marks_per_cell(self) -> [usize; 2] {
        if self == Self::Shape { [1, 1] } else { self.samples_per_cell() }
    }
}

/// Writes the cells that one object's surface covers.
pub(super) fn draw_surface(
    glyphs: Glyphs,
    buffer: &VisibilityBuffer,
    shader: &Shader,
    context: &CellContext,
    cells: &mut [Cell],
) {
    match glyphs {
        Glyphs::Ramp => {
            dispatch!(Level::new(), simd => draw_cells::<_, RampMode, _, _, _>(simd, buffer, shader, context, cells));
        }
        Glyphs::Shape => {
            dispatch!(Level::new(), simd => draw_cells::<_, shape::ShapeMode, _, _, _>(simd, buffer, shader, context, cells));
        }
        Glyphs::Braille => {
            dispatch!(Level::new(), simd => draw_cells::<_, braille::BrailleMode, _, _, _>(simd, buffer, shader, context, cells));
        }
        Glyphs::Blocks => {
            dispatch!(Level::new(), simd => draw_cells::<_, blocks::BlockMode, _, _, _>(simd, buffer, shader, context, cells));
        }
    }
}

#[inline(always)]
fn draw_cells<
    S: Simd,
    M: GlyphMode<WIDTH, SAMPLES, BLOCKS>,
    const WIDTH: usize,
    const SAMPLES: usize,
    const BLOCKS: usize,
>(
    simd: S,
    buffer: &VisibilityBuffer,
    shader: &Shader,
    context: &CellContext,
    cells: &mut [Cell],
) {
    let projection = &shader.projected.projection;
    let is_grid = shader.object.style == Style::Grid;
    let is_detailed = M::SHADES_EVERY_BLOCK || shader.is_textured();
    let mut batch = CellBatch::<M, WIDTH, SAMPLES, BLOCKS>::new(buffer, shader);
    for row in projection.bounds.get_block_range(1, SAMPLES / WIDTH) {
        for first_col in
            projection.bounds.get_block_range(0, WIDTH * LANES).map(|index| index * LANES)
        {
            let classes = classify_cells::<S, WIDTH, SAMPLES>(
                simd,
                buffer,
                first_col,
                row,
                projection.sample_height,
            );
            for (lane, class) in classes.iter_covered() {
                let shades_every_block = !is_grid && (is_detailed || !class.is_smooth);
                batch.add_cell(first_col + lane, row, class, shades_every_block);
            }
            if batch.is_full() {
                batch.flush(context, cells);
            }
        }
    }
    batch.flush(context, cells);
}
