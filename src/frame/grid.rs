//! Cells, and the row-major grid of them that makes a frame.

use std::fmt;

use super::palette::Palette;

/// The quadrant block characters, indexed by a bit mask of their quadrants in row-major order.
pub(crate) const QUADRANT_BLOCKS: [char; 16] =
    [' ', '▘', '▝', '▀', '▖', '▌', '▞', '▛', '▗', '▚', '▐', '▜', '▄', '▙', '▟', '█'];

/// The size of a grid, in cells. A cell is twice as tall as it is wide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Cells in a row.
    pub cols: usize,
    /// Rows of cells.
    pub rows: usize,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.cols, self.rows)
    }
}

/// The zero-based position of a cell, from the top left of its grid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CellPosition {
    pub col: usize,
    pub row: usize,
}

impl CellPosition {
    /// The position of the cell at `index` in [`Frame::cells`].
    pub fn from_index(index: usize, size: Size) -> Self {
        Self { col: index % size.cols, row: index / size.cols }
    }
}

/// A character and its two colours, which are indices into a [`Palette`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// A printable character, one cell wide.
    pub glyph: char,
    /// The colour of the character.
    pub ink: u8,
    /// The colour behind it: the background, except under block glyphs.
    pub paper: u8,
}

impl Cell {
    /// A cell that shows nothing but the background.
    pub const BLANK: Self =
        Self { glyph: ' ', ink: Palette::BACKGROUND, paper: Palette::BACKGROUND };

    /// A character on the background. A space has no ink, so that cells that look equal are equal.
    pub fn new(glyph: char, ink: u8) -> Self {
        if glyph == ' ' { Self::BLANK } else { Self { glyph, ink, paper: Palette::BACKGROUND } }
    }

    /// Packs the fields into one integer, which is fast to compare and to hash.
    #[cfg(feature = "formats")]
    #[inline(always)]
    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.glyph) | u64::from(self.ink) << 32 | u64::from(self.paper) << 40
    }
}

/// A grid of cells. It displays as plain text, with a line feed after each row.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Frame {
    size: Size,
    cells: Vec<Cell>,
}

impl Frame {
    /// A frame of blank cells.
    pub fn blank(size: Size) -> Self {
        Self { size, cells: vec![Cell::BLANK; size.cols * size.rows] }
    }

    /// Changes the size, reusing the allocation if it is large enough. The contents are
    /// unspecified until they are drawn again.
    pub fn resize(&mut self, size: Size) {
        self.size = size;
        self.cells.resize(size.cols * size.rows, Cell::BLANK);
    }

    /// The size of the grid.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Every cell, row by row from the top left.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Every cell, to draw on.
    pub fn cells_mut(&mut self) -> &mut [Cell] {
        &mut self.cells
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Cell]> {
        self.cells.chunks_exact(self.size.cols.max(1))
    }

    /// The indices in [`cells`](Self::cells) at which this frame differs from `other`.
    pub(crate) fn iter_changed_indices<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = usize> + 'a {
        let pairs = self.cells.iter().zip(&other.cells);
        pairs.enumerate().filter_map(|(index, (cell, other))| (cell != other).then_some(index))
    }

    /// Replaces the contents of `changes` with the positions at which this frame differs from `other`.
    #[cfg(feature = "formats")]
    pub(crate) fn find_changes(&self, other: &Self, changes: &mut Vec<CellPosition>) {
        const CHUNK_LEN: usize = u64::BITS as usize;
        changes.clear();
        for (row, (cells, other_cells)) in self.rows().zip(other.rows()).enumerate() {
            let chunks = cells.chunks(CHUNK_LEN).zip(other_cells.chunks(CHUNK_LEN));
            for (first_col, (chunk, other_chunk)) in (0..).step_by(CHUNK_LEN).zip(chunks) {
                // Changes are unpredictable, so they are first collected in a mask without branching.
                let pairs = chunk.iter().zip(other_chunk).enumerate();
                let mut mask = pairs.fold(0, |mask, (bit, (cell, other))| {
                    mask | u64::from(cell.to_bits() != other.to_bits()) << bit
                });
                while mask != 0 {
                    changes.push(CellPosition {
                        col: first_col + mask.trailing_zeros() as usize,
                        row,
                    });
                    mask &= mask - 1;
                }
            }
        }
    }

    /// Appends the frame as UTF-8.
    pub(crate) fn write_text(&self, text: &mut Vec<u8>) {
        for row in self.rows() {
            // Both loops over an ASCII row vectorise, which encoding each character does not.
            if row.iter().fold(0, |bits, cell| bits | cell.glyph as u32) < 0x80 {
                text.extend(row.iter().map(|cell| cell.glyph as u8));
            } else {
                for cell in row {
                    text.extend(cell.glyph.encode_utf8(&mut [0; 4]).bytes());
                }
            }
            text.push(b'\n');
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        self.write_text(&mut text);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Frame {}\n{self}", self.size)
    }
}
