//! The size of an image, and the position of the cell grid in it.

use crate::error::invalid;
use crate::frame::{CELL_WIDTH_PER_EM, CellPosition};
use crate::{Clip, Result, Size, limits};

/// A rectangle in an image, in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PixelRect {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl PixelRect {
    pub fn contains(self, other: Self) -> bool {
        other.left >= self.left
            && other.top >= self.top
            && other.left + other.width <= self.left + self.width
            && other.top + other.height <= self.top + self.height
    }
}

/// All lengths are in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub cell_width: usize,
    pub cell_height: usize,
    /// The top left corner of the grid.
    pub left: usize,
    pub top: usize,
    /// The size of the image, including the padding.
    pub width: usize,
    pub height: usize,
}

impl Layout {
    pub fn from_clip(clip: &Clip) -> Result<Self> {
        let Size { cols, rows } = clip.size;
        let horizontal =
            Axis { option: "width", pixels: clip.width, count: cols, unit: "columns", span: cols };
        let vertical = Axis {
            option: "height",
            pixels: clip.height,
            count: rows,
            unit: "rows",
            span: 2 * rows,
        };
        let max_cell_widths =
            [horizontal.fit_cell_width(clip.padding)?, vertical.fit_cell_width(clip.padding)?];
        let default_cell_width =
            ((clip.font_size as f32 * CELL_WIDTH_PER_EM).round() as usize).max(1);
        let cell_width = max_cell_widths.into_iter().flatten().min().unwrap_or(default_cell_width);
        let cell_height = cell_width.saturating_mul(2);

        let padding = clip.padding.unwrap_or(cell_width);
        let width = horizontal.compute_length(cell_width, padding);
        let height = vertical.compute_length(cell_width, padding);
        limits::PIXELS.check(width.saturating_mul(height)).map_err(|error| {
            error.with_hint(format!("size is in cells, here of {cell_width}x{cell_height} pixels"))
        })?;
        limits::PICTURE_SIDE.check(width.max(height))?;
        let left = (width - cols * cell_width) / 2;
        let top = (height - rows * cell_height) / 2;
        Ok(Self { cell_width, cell_height, left, top, width, height })
    }

    pub fn get_image_rect(self) -> PixelRect {
        PixelRect { left: 0, top: 0, width: self.width, height: self.height }
    }

    pub fn get_cell_rect(self, position: CellPosition) -> PixelRect {
        PixelRect {
            left: self.left + position.col * self.cell_width,
            top: self.top + position.row * self.cell_height,
            width: self.cell_width,
            height: self.cell_height,
        }
    }

    /// The bounding rectangle of some cells. An image cannot be empty, so with no cells it is one
    /// pixel.
    pub fn compute_bounding_rect(self, mut cells: impl Iterator<Item = CellPosition>) -> PixelRect {
        let Some(first) = cells.next() else {
            return PixelRect { left: 0, top: 0, width: 1, height: 1 };
        };
        let mut min = first;
        let mut max = first;
        cells.for_each(|CellPosition { col, row }| {
            min = CellPosition { col: min.col.min(col), row: min.row.min(row) };
            max = CellPosition { col: max.col.max(col), row: max.row.max(row) };
        });
        PixelRect {
            width: (max.col + 1 - min.col) * self.cell_width,
            height: (max.row + 1 - min.row) * self.cell_height,
            ..self.get_cell_rect(min)
        }
    }
}

/// The constraints along one axis of the image.
struct Axis {
    /// The name of the option that sets `pixels`.
    option: &'static str,
    pixels: Option<usize>,
    /// The number of cells, and their name in an error message.
    count: usize,
    unit: &'static str,
    /// The length of the grid, in cell widths.
    span: usize,
}

impl Axis {
    /// The greatest cell width at which the grid fits, or `None` if the length is unconstrained.
    fn fit_cell_width(&self, padding: Option<usize>) -> Result<Option<usize>> {
        let Self { option, pixels: Some(pixels), count, unit, span } = *self else {
            return Ok(None);
        };
        let cell_width = match padding {
            Some(padding) => pixels.saturating_sub(padding.saturating_mul(2)) / span,
            None => pixels / (span + 2),
        };
        if cell_width == 0 {
            let minimum = padding.unwrap_or(1).saturating_mul(2).saturating_add(span);
            return Err(invalid!(
                "`{option}` {pixels} is too small for {count} {unit}; the minimum is {minimum}"
            ));
        }
        Ok(Some(cell_width))
    }

    fn compute_length(&self, cell_width: usize, padding: usize) -> usize {
        let grid_length = self.span.saturating_mul(cell_width);
        self.pixels.unwrap_or(grid_length.saturating_add(padding.saturating_mul(2)))
    }
}
