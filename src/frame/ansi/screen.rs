//! Incremental terminal updates: a short escape sequence that turns one frame into the next.
//!
//! Only changed cells are written. A *gap* is the run of cells between the cursor and the next
//! changed cell, and is either skipped with a cursor movement or written again.

use std::fmt::Write;

use super::sgr::{CellColors, SgrEncoder};
use crate::frame::CellPosition;
use crate::{Cell, Frame};

/// A gap of up to this many cells is shorter to rewrite than to skip, once escaped as JSON.
const MAX_REWRITTEN_GAP: usize = 9;

/// A model of the terminal's contents and cursor.
#[derive(Debug)]
pub(crate) struct Screen {
    encoder: SgrEncoder,
    displayed: Option<Frame>,
    /// After a write to the last column, only the row is reliable.
    cursor: CellPosition,
    /// A scratch buffer: the colours and the index of each changed cell.
    changes: Vec<(CellColors, u32)>,
}

impl Screen {
    pub fn new(encoder: SgrEncoder) -> Self {
        Self { encoder, displayed: None, cursor: CellPosition::default(), changes: Vec::new() }
    }

    /// Appends the output that displays `frame`. The first frame of each size clears the screen.
    pub fn draw_frame(&mut self, frame: &Frame, out: &mut String) {
        let mut displayed = match self.displayed.take() {
            Some(displayed) if displayed.size() == frame.size() => displayed,
            _ => self.clear_screen(frame, out),
        };

        // A cursor movement is shorter than a colour change, so cells are sorted by colour.
        let mut changes = std::mem::take(&mut self.changes);
        changes.extend(
            frame
                .iter_changed_indices(&displayed)
                .map(|index| (self.encoder.get_cell_colors(frame.cells()[index]), index as u32)),
        );
        changes.sort_unstable();
        for (_, index) in changes.drain(..) {
            let index = index as usize;
            let cell = frame.cells()[index];
            displayed.cells_mut()[index] = cell;
            self.encoder.set_colors(cell, out);
            self.move_cursor(index, frame, out);
            out.push(cell.glyph);
            self.cursor.col += 1;
        }
        self.displayed = Some(displayed);
        self.changes = changes;
    }

    /// Restores the terminal's default colours.
    #[cfg(feature = "formats")]
    pub fn reset_colors(&mut self, out: &mut String) {
        self.encoder.reset_colors(out);
    }

    /// Returns the contents of the cleared screen, at the size of `frame`.
    fn clear_screen(&mut self, frame: &Frame, out: &mut String) -> Frame {
        self.encoder.set_colors(Cell::BLANK, out);
        out.push_str("\x1b[H\x1b[2J");
        self.cursor = CellPosition::default();
        let mut cleared = Frame::blank(frame.size());
        // GNU screen clears to its default background, so every cell must count as changed.
        if self.encoder.paints_background() {
            cleared.cells_mut().fill(Cell { glyph: '\0', ..Cell::BLANK });
        }
        cleared
    }

    /// Moves to the cell at `index`. Writing to a `String` cannot fail.
    fn move_cursor(&mut self, index: usize, frame: &Frame, out: &mut String) {
        let target = CellPosition::from_index(index, frame.size());
        let start = std::mem::replace(&mut self.cursor, target);
        if target.row == start.row && target.col >= start.col {
            let gap = &frame.cells()[index - (target.col - start.col)..index];
            if self.can_rewrite(gap) {
                out.extend(gap.iter().map(|cell| cell.glyph));
            } else {
                _ = write!(out, "\x1b[{}C", gap.len());
            }
            return;
        }
        let gap = &frame.cells()[index - target.col..index];
        if target.row == start.row + 1 && self.can_rewrite(gap) {
            out.push_str("\r\n");
            out.extend(gap.iter().map(|cell| cell.glyph));
        } else {
            _ = write!(out, "\x1b[{};{}H", target.row + 1, target.col + 1);
        }
    }

    fn can_rewrite(&self, gap: &[Cell]) -> bool {
        gap.len() <= MAX_REWRITTEN_GAP
            && gap.iter().all(|&cell| cell.glyph.is_ascii() && self.encoder.has_colors_set(cell))
    }
}
