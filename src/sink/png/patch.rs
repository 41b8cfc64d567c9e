//! Frame differencing for APNG. A *patch* is the rectangle of scanlines that turns one frame into
//! the next.

use crate::frame::CellPosition;
use crate::pixels::PixelRect;
use crate::{Cell, Clip, Frame, Painter, Result};

/// Whether a frame is blended over the previous one, with its unchanged pixels transparent.
pub(super) fn is_overlay(clip: &Clip, index: usize) -> bool {
    index > 0 && !clip.transparent
}

/// The number of palette entries before the painter's. Overlays need a transparent entry. At index
/// 0 it equals the filter byte of each scanline, so its runs continue across scanlines.
fn get_palette_offset(clip: &Clip) -> u8 {
    u8::from(clip.frames > 1 && !clip.transparent)
}

/// The RGBA colours that scanlines index.
pub(super) fn build_palette(painter: &Painter, clip: &Clip) -> Vec<[u8; 4]> {
    [vec![[0; 4]; get_palette_offset(clip).into()], painter.rgba(clip)].concat()
}

#[derive(Default)]
pub(super) struct Patch {
    scanlines: Vec<u8>,
}

impl Patch {
    /// Each row of the rectangle's pixels, after the filter type 0 (none).
    pub fn scanlines(&self) -> &[u8] {
        &self.scanlines
    }

    /// Paints the cells that differ from `previous`, and returns the rectangle of the patch.
    pub fn update(
        &mut self,
        painter: &mut Painter,
        clip: &Clip,
        previous: Option<&Frame>,
        frame: &Frame,
    ) -> Result<PixelRect> {
        let layout = painter.layout;
        let rect = previous.map_or(layout.get_image_rect(), |previous| {
            let changes = frame.iter_changed_indices(previous);
            layout.compute_bounding_rect(
                changes.map(|index| CellPosition::from_index(index, clip.size)),
            )
        });
        let backdrop = previous.filter(|_| !clip.transparent);
        let palette_offset = get_palette_offset(clip);
        let stride = 1 + rect.width;
        self.scanlines.clear();
        self.scanlines.resize(stride * rect.height, 0);
        if backdrop.is_none() {
            self.scanlines.chunks_exact_mut(stride).for_each(|line| line[1..].fill(palette_offset));
        }

        for (index, &cell) in frame.cells().iter().enumerate() {
            let old_cell = backdrop.map_or(Cell::BLANK, |backdrop| backdrop.cells()[index]);
            let cell_rect = layout.get_cell_rect(CellPosition::from_index(index, clip.size));
            if cell == old_cell || !rect.contains(cell_rect) {
                continue;
            }
            painter.evict_cache_if_full();
            let old_bitmap = painter.get_bitmap(old_cell)?;
            let new_bitmap = painter.get_bitmap(cell)?;
            let start = (cell_rect.top - rect.top) * stride + 1 + cell_rect.left - rect.left;
            let lines = self.scanlines[start..].chunks_mut(stride);
            // A row of a cell is painted completely or not at all, so that a glyph yields the same
            // bytes for deflate to match, whatever it replaces.
            for (y, line) in lines.take(cell_rect.height).enumerate() {
                let colors = painter.get_bitmap_row(new_bitmap, y);
                if painter.get_bitmap_row(old_bitmap, y) != colors {
                    for (pixel, color) in
                        line[..cell_rect.width].iter_mut().zip(colors.as_flattened())
                    {
                        *pixel = color + palette_offset;
                    }
                }
            }
        }
        Ok(rect)
    }
}
