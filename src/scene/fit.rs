//! Framing: the field of view at which the objects fill a grid and stay inside it for the whole loop.
//!
//! A cell is twice as tall as it is wide.

use std::io::Write;

use glam::DVec2;

use crate::Size;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    /// The greatest distance of the objects from the centre of the view, along x and y.
    pub screen_extent: DVec2,
    /// The columns and rows to leave empty, both sides together.
    pub margin: Size,
}

impl Fit {
    /// For a scene whose lens and grid are both set by the user.
    pub const UNIT: Self = Self { screen_extent: DVec2::ONE, margin: Size { cols: 1, rows: 1 } };

    /// The rows that the objects need when they fill `cols` columns.
    pub fn compute_rows(self, cols: usize) -> usize {
        let aspect_ratio = (self.screen_extent.y / self.screen_extent.x).min(2.0);
        let rows = subtract_margin(cols, self.margin.cols) / 2.0 * aspect_ratio;
        rows.ceil() as usize + self.margin.rows
    }

    /// The columns that the objects need when they fill `rows` rows.
    pub fn compute_cols(self, rows: usize) -> usize {
        /// A fraction of a column below this is rounded down.
        const TOLERANCE: f64 = 0.05;
        let aspect_ratio = (self.screen_extent.x / self.screen_extent.y).max(0.5);
        let cols = subtract_margin(rows, self.margin.rows) * 2.0 * aspect_ratio;
        (cols - TOLERANCE).ceil() as usize + self.margin.cols
    }

    /// Half the height of the view in which the objects fill `grid`.
    pub fn compute_view_extent(self, grid: Size) -> f64 {
        let extent_per_row = f64::max(
            self.screen_extent.y / subtract_margin(grid.rows, self.margin.rows),
            self.screen_extent.x * 2.0 / subtract_margin(grid.cols, self.margin.cols),
        );
        round_up_to_four_digits((extent_per_row * grid.rows as f64).clamp(1e-8, 1e8))
    }
}

/// A margin takes at most a quarter of the cells.
fn subtract_margin(cell_count: usize, margin: usize) -> f64 {
    (cell_count as f64 - margin as f64).max(cell_count as f64 * 0.75)
}

/// Four significant digits are readable in a scene file. This runs for every frame, so it must not
/// allocate.
fn round_up_to_four_digits(value: f64) -> f64 {
    let mut buffer = [b' '; 16];
    _ = write!(&mut buffer[..], "{:.3e}", value * 1.001);
    str::from_utf8(&buffer).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(value)
}
