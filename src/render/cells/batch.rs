//! A queue of cells, so that their fragments are shaded in full SIMD vectors.

use std::marker::PhantomData;

use fearless_simd::{Level, Simd, dispatch};

use super::classify::CellClass;
use super::mode::{CellContext, GlyphMode, ShadedCell};
use crate::Cell;
use crate::paint::Shade;
use crate::render::shade::{Fragment, ShadeBatch, Shader};
use crate::render::simd::LANES;
use crate::render::visibility::{VisibilityBuffer, decode_triangle_index, encode_triangle_id};
use crate::scene::Style;

const MAX_FRAGMENTS: usize = 32 * LANES;

#[derive(Clone, Copy, Default)]
struct PendingCell {
    col: u16,
    row: u16,
    class: CellClass,
    /// Whether it has a fragment for each block, as opposed to one in all.
    has_every_block: bool,
}

pub(super) struct CellBatch<'a, M, const WIDTH: usize, const SAMPLES: usize, const BLOCKS: usize> {
    buffer: &'a VisibilityBuffer,
    shader: &'a Shader<'a>,
    cells: [PendingCell; MAX_FRAGMENTS],
    cell_count: usize,
    /// In the order of the cells. Unused entries are valid, since whole vectors are shaded.
    fragments: [Fragment; MAX_FRAGMENTS],
    fragment_count: usize,
    shades: [ShadeBatch; MAX_FRAGMENTS / LANES],
    mode: PhantomData<M>,
}

impl<
    'a,
    M: GlyphMode<WIDTH, SAMPLES, BLOCKS>,
    const WIDTH: usize,
    const SAMPLES: usize,
    const BLOCKS: usize,
> CellBatch<'a, M, WIDTH, SAMPLES, BLOCKS>
{
    #[inline(always)]
    pub fn new(buffer: &'a VisibilityBuffer, shader: &'a Shader<'a>) -> Self {
        let id = encode_triangle_id(shader.projected.triangle_range.start, 0);
        Self {
            buffer,
            shader,
            cells: [PendingCell::default(); _],
            cell_count: 0,
            fragments: [Fragment { id, ..Fragment::default() }; _],
            fragment_count: 0,
            shades: [ShadeBatch::default(); _],
            mode: PhantomData,
        }
    }

    /// Whether eight more cells might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.fragment_count + BLOCKS * LANES > MAX_FRAGMENTS
    }

    /// Queues a cell, unless its most central sample belongs to another object.
    #[inline(always)]
    pub fn add_cell(&mut self, col: usize, row: usize, class: CellClass, has_every_block: bool) {
        let center = self.select_fragment(col, row, class.coverage, M::CENTER_SAMPLES);
        if !self.is_own(center) {
            return;
        }
        let has_every_block = has_every_block && BLOCKS > 1;
        if has_every_block {
            for block_mask in M::BLOCK_MASKS {
                let fragment = self.select_fragment(
                    col,
                    row,
                    class.coverage & block_mask,
                    M::PREFERRED_SAMPLES,
                );
                self.push_fragment(if self.is_own(fragment) { fragment } else { center });
            }
        } else {
            self.push_fragment(center);
        }
        self.cells[self.cell_count] =
            PendingCell { col: col as u16, row: row as u16, class, has_every_block };
        self.cell_count += 1;
    }

    /// The first of `candidates` that is in `preferred`, or else the first. With no candidates, the
    /// fragment is empty.
    #[inline(always)]
    fn select_fragment(&self, col: usize, row: usize, candidates: u32, preferred: u32) -> Fragment {
        let mask = if candidates & preferred == 0 { candidates } else { candidates & preferred };
        let sample = mask.trailing_zeros() as usize % SAMPLES;
        let x = col * WIDTH + sample % WIDTH;
        let y = row * (SAMPLES / WIDTH) + sample / WIDTH;
        Fragment {
            x: x as u16,
            y: y as u16,
            id: if mask == 0 { 0 } else { self.buffer.get_id(x, y) },
        }
    }

    #[inline(always)]
    fn is_own(&self, fragment: Fragment) -> bool {
        self.shader.projected.triangle_range.contains(&decode_triangle_index(fragment.id))
    }

    #[inline(always)]
    fn push_fragment(&mut self, fragment: Fragment) {
        self.fragments[self.fragment_count] = fragment;
        self.fragment_count += 1;
    }

    #[inline(always)]
    fn get_shade(&self, index: usize) -> Shade {
        self.shades[index / LANES].get(index % LANES)
    }

    /// Shades the queued cells, writes them to `output`, and empties the queue.
    #[inline(never)]
    pub fn flush(&mut self, context: &CellContext, output: &mut [Cell]) {
        let vector_count = std::mem::take(&mut self.fragment_count).div_ceil(LANES);
        self.shader
            .shade_fragments(&self.fragments.as_chunks().0[..vector_count], &mut self.shades);
        dispatch!(Level::new(), simd => self.quantize_cells(simd, context, output));
    }

    #[inline(always)]
    fn quantize_cells<S: Simd>(&mut self, simd: S, context: &CellContext, output: &mut [Cell]) {
        let is_grid = self.shader.object.style == Style::Grid;
        let cell_count = std::mem::take(&mut self.cell_count);
        let mut next_shade = 0;
        for &PendingCell { col, row, class, has_every_block } in &self.cells[..cell_count] {
            let [col, row] = [usize::from(col), usize::from(row)];
            let cell = &mut output[row * self.buffer.grid.cols + col];
            if has_every_block {
                let shades = std::array::from_fn(|block| self.get_shade(next_shade + block));
                let shaded = ShadedCell {
                    col,
                    row,
                    coverage: class.coverage,
                    edge_mask: class.edge_mask,
                    shades,
                };
                *cell = M::quantize_cell(simd, &shaded, context);
                next_shade += BLOCKS;
                continue;
            }
            let shade = self.get_shade(next_shade);
            next_shade += 1;
            if !is_grid {
                *cell = M::quantize_uniform_cell(col, row, shade, context);
            } else if class.coverage.count_ones() as usize * 2 > SAMPLES {
                cell.paper = context.create_ramp_cell(shade).paper;
            }
        }
    }
}
