//! Frame differencing for GIF. A *patch* is the rectangle of pixels that turns one frame into the
//! next. Only cells that changed are painted, and all other pixels are transparent.

use super::lzw::Segment;
use crate::frame::CellPosition;
use crate::pixels::{CellBitmapId, PIXELS_PER_WORD, PixelRect};
use crate::{Frame, Painter, Result};

struct CellChange {
    col: usize,
    old_bitmap: CellBitmapId,
    new_bitmap: CellBitmapId,
}

/// Consecutive pixels to paint, of which the first and the last have changed.
#[derive(Clone, Copy, Default)]
struct Span {
    /// The row-major offset of the first pixel in the untrimmed rectangle.
    rect_offset: usize,
    /// The range in `Patch::pixels`.
    start: usize,
    end: usize,
}

impl Span {
    fn get_end_offset(self) -> usize {
        self.rect_offset + self.end - self.start
    }
}

#[derive(Default)]
pub(super) struct Patch {
    pub rect: PixelRect,
    changed_cells: Vec<CellPosition>,
    /// The changes in the row of cells that is being painted.
    row_changes: Vec<CellChange>,
    /// The pixels of the changed cells, in the row-major order of the rectangle.
    pixels: Vec<u8>,
    spans: Vec<Span>,
    /// The number of pixels trimmed from the top of the rectangle.
    trimmed_pixel_count: usize,
}

impl Patch {
    /// All pixels of the rectangle, in row-major order.
    pub fn iter_segments(&self) -> impl Iterator<Item = Segment<'_>> {
        let end_offset = self.trimmed_pixel_count + self.rect.width * self.rect.height;
        let sentinel = Span { rect_offset: end_offset, ..Span::default() };
        self.spans.iter().copied().chain([sentinel]).scan(
            self.trimmed_pixel_count,
            |offset, span| {
                let run_length = span.rect_offset - *offset;
                *offset = span.get_end_offset();
                Some(Segment { run_length, pixels: &self.pixels[span.start..span.end] })
            },
        )
    }

    /// With `is_full_image`, the rectangle is the whole image instead of the bounds of the changes.
    pub fn update(
        &mut self,
        painter: &mut Painter,
        previous: &Frame,
        frame: &Frame,
        is_full_image: bool,
    ) -> Result<()> {
        let layout = painter.layout;
        let mut changed_cells = std::mem::take(&mut self.changed_cells);
        frame.find_changes(previous, &mut changed_cells);
        self.rect = if is_full_image {
            layout.get_image_rect()
        } else {
            layout.compute_bounding_rect(changed_cells.iter().copied())
        };
        self.spans.clear();
        self.pixels.clear();
        for row_cells in changed_cells.chunk_by(|left, right| left.row == right.row) {
            painter.evict_cache_if_full();
            self.row_changes.clear();
            for &CellPosition { col, row } in row_cells {
                let index = row * frame.size().cols + col;
                let old_bitmap = painter.get_bitmap(previous.cells()[index])?;
                let new_bitmap = painter.get_bitmap(frame.cells()[index])?;
                self.row_changes.push(CellChange { col, old_bitmap, new_bitmap });
            }
            self.paint_row(painter, row_cells[0].row);
        }
        self.changed_cells = changed_cells;
        self.trimmed_pixel_count = 0;
        if !is_full_image {
            self.trim_unchanged_rows();
        }
        Ok(())
    }

    /// Paints the changes of one row of cells, a word of pixels at a time. Spans that are less than
    /// a cell apart are merged, so that a glyph yields the same LZW strings whatever it replaces.
    fn paint_row(&mut self, painter: &Painter, row: usize) {
        let layout = painter.layout;
        let rect = self.rect;
        let cell_width = layout.cell_width;
        let mut cursor = self.pixels.len();
        let pixel_count = cursor + self.row_changes.len() * cell_width * layout.cell_height;
        // The last word may extend past its cell.
        self.pixels.resize(pixel_count + PIXELS_PER_WORD, 0);
        for y in 0..layout.cell_height {
            let rect_y = layout.top + row * layout.cell_height + y - rect.top;
            let line_offset = rect_y * rect.width + layout.left;
            for change in &self.row_changes {
                let old_words = painter.get_bitmap_row(change.old_bitmap, y);
                let new_words = painter.get_bitmap_row(change.new_bitmap, y);
                let word_pairs = old_words.iter().zip(new_words);
                for (x, (&old, &new)) in (0..).step_by(PIXELS_PER_WORD).zip(word_pairs) {
                    self.pixels[cursor + x..][..PIXELS_PER_WORD].copy_from_slice(&new);
                    let difference = u64::from_le_bytes(old) ^ u64::from_le_bytes(new);
                    if difference == 0 {
                        continue;
                    }
                    let first_x = x + difference.trailing_zeros() as usize / 8;
                    let start = cursor + first_x;
                    let end =
                        cursor + x + PIXELS_PER_WORD - difference.leading_zeros() as usize / 8;
                    let rect_offset = line_offset + change.col * cell_width + first_x - rect.left;
                    match self.spans.last_mut() {
                        Some(span)
                            if rect_offset - span.rect_offset == start - span.start
                                && start < span.end + cell_width =>
                        {
                            span.end = end;
                        }
                        _ => self.spans.push(Span { rect_offset, start, end }),
                    }
                }
                cursor += cell_width;
            }
        }
        self.pixels.truncate(pixel_count);
    }

    /// Removes unchanged pixel rows from the top and the bottom of the rectangle.
    fn trim_unchanged_rows(&mut self) {
        let (Some(first), Some(last)) = (self.spans.first(), self.spans.last()) else { return };
        let rows_above = first.rect_offset / self.rect.width;
        self.trimmed_pixel_count = rows_above * self.rect.width;
        self.rect.top += rows_above;
        self.rect.height = last.get_end_offset().div_ceil(self.rect.width) - rows_above;
    }
}
