//! The choice of the grid's size in cells, and of a cell's size in pixels.

use super::resolve::ResolvedOptions;
use crate::options::{Grid, Settings};
use crate::paint::measure_edge_length;
use crate::render::ViewMetrics;
use crate::scene::{Fit, Object, ShadingModel};
use crate::{Camera, Size, Style, limits};

/// The maximum size in pixels if the user sets none. It fits a README's column and a laptop's screen.
const DEFAULT_MAX_WIDTH: usize = 900;
const DEFAULT_MAX_HEIGHT: usize = 640;
/// A tall model with materials may exceed that height by this many rows, or its face would be lost.
const TALL_MODEL_EXTRA_ROWS: usize = 12;
/// The range of a cell's width in pixels. A narrower cell is not legible as a character.
const MIN_CELL_WIDTH: usize = 6;
const MAX_CELL_WIDTH: usize = 10;
/// The minimum in an image the size of an emoji, where the shape matters more than the characters.
const MIN_TINY_CELL_WIDTH: usize = 3;

pub(super) struct GridChoice {
    pub size: Size,
    /// In pixels, if no option determines it.
    pub cell_width: Option<usize>,
}

/// The number of cells that an object's detail needs.
pub(super) fn estimate_cell_count(object: &Object, phase: f64, camera: &Camera) -> f64 {
    // The cells for a plain shape, and for each unit of relative edge length.
    const LOGO_BASE_CELLS: f64 = 1100.0;
    const LOGO_CELLS_PER_EDGE: f64 = 400.0;
    const MODEL_BASE_CELLS: f64 = 2600.0;
    const MODEL_CELLS_PER_EDGE: f64 = 700.0;
    const COLOR_EXTRA_CELLS: f64 = 1000.0;
    /// Above this, the file grows faster than the picture improves.
    const MAX_LOGO_CELLS: f64 = 4500.0;
    /// Braille resolves lines on a coarse grid, and axis labels need legible cells.
    const PLOT_CELLS: f64 = 3000.0;
    let mesh = object.shape.base_mesh();
    if object.shading == ShadingModel::Unlit {
        (LOGO_BASE_CELLS + LOGO_CELLS_PER_EDGE * f64::from(measure_edge_length(mesh)))
            .min(MAX_LOGO_CELLS)
    } else if object.style == Style::Grid {
        PLOT_CELLS
    } else if mesh.triangles.is_empty() {
        // On a finer grid, a point cloud would have gaps.
        (mesh.points.len() as f64 / 3.0).clamp(2000.0, 6000.0)
    } else {
        let metrics = ViewMetrics::measure(std::slice::from_ref(object), phase, camera.rotation());
        let edge_cells = MODEL_CELLS_PER_EDGE * metrics.edge_length / metrics.area.max(0.01).sqrt();
        MODEL_BASE_CELLS + edge_cells + if mesh.has_color() { COLOR_EXTRA_CELLS } else { 0.0 }
    }
}

/// `estimate_cell_count` is called only for an automatic grid.
pub(super) fn choose_grid(
    resolved: &ResolvedOptions,
    objects: &[Object],
    fit: Fit,
    estimate_cell_count: impl FnOnce() -> f64,
) -> GridChoice {
    let caption_cols = resolved.caption.iter().map(Vec::len).max().unwrap_or(0);
    let chooser = GridChooser {
        settings: &resolved.scene,
        has_materials: objects.iter().any(|object| object.shading == ShadingModel::Physical),
        fit,
        caption: Size { cols: caption_cols, rows: resolved.caption.len() },
    };
    match resolved.scene.size {
        Grid::Fixed(size) => GridChoice { size, cell_width: None },
        Grid::Columns(cols) => GridChoice { size: chooser.fit_rows(cols), cell_width: None },
        Grid::Auto => {
            let choice = chooser.choose_automatically(estimate_cell_count());
            let cell_width = choice.cell_width.filter(|_| resolved.options.font_size.is_none());
            GridChoice { cell_width, ..choice }
        }
    }
}

struct GridChooser<'a> {
    settings: &'a Settings,
    fit: Fit,
    caption: Size,
    has_materials: bool,
}

impl GridChooser<'_> {
    fn choose_automatically(&self, cell_count: f64) -> GridChoice {
        let Settings { width, height, .. } = self.settings;
        let (max_width, max_height) = self.get_max_pixels();
        let min_cell_width = (max_width.min(max_height.saturating_mul(2)) / 50)
            .clamp(MIN_TINY_CELL_WIDTH, MIN_CELL_WIDTH);
        let has_user_pixels = width.is_some() || height.is_some();
        let max_cell_width =
            if has_user_pixels { max_width.min(max_height) / 20 } else { MAX_CELL_WIDTH };

        let mut max_size = self.compute_capacity(min_cell_width);
        if self.has_materials && !has_user_pixels {
            max_size.rows += TALL_MODEL_EXTRA_ROWS;
        }
        let size = self.find_largest_grid(cell_count, max_size);
        let cell_width = (min_cell_width..=max_cell_width)
            .rfind(|&cell_width| fits_within(size, self.compute_capacity(cell_width)))
            .unwrap_or(min_cell_width);
        let capacity = self.compute_capacity(cell_width);
        let size = match (width, height) {
            (Some(_), Some(_)) => capacity,
            (Some(_), None) => self.fit_rows(capacity.cols),
            (None, _) => size,
        };
        GridChoice { size, cell_width: (!has_user_pixels).then_some(cell_width) }
    }

    /// The largest grid of at most about `cell_count` cells that is within `capacity`.
    fn find_largest_grid(&self, cell_count: f64, capacity: Size) -> Size {
        let aspect_ratio = (self.fit.screen_extent.x / self.fit.screen_extent.y).max(0.5);
        let max_cols = (cell_count * 2.0 * aspect_ratio).sqrt() as usize;
        // Rows are coarser than columns, so the shape is made to fill a whole number of them.
        let size = (1..=limits::ROWS.max as usize)
            .map(|rows| Size { cols: self.fit.compute_cols(rows), rows: rows + self.caption.rows })
            .take_while(|&size| size.cols <= max_cols && fits_within(size, capacity))
            .last()
            .unwrap_or_else(|| self.fit_rows(max_cols.min(capacity.cols)));
        Size { cols: size.cols.max(self.caption.cols), ..size }
    }

    /// `cols` columns, and the rows that the objects and the caption then need.
    fn fit_rows(&self, cols: usize) -> Size {
        let rows = self.fit.compute_rows(cols) + self.caption.rows;
        Size { cols, rows: rows.min(limits::ROWS.max as usize) }
    }

    /// The maximum width and height. If the user sets only one, the other is unlimited.
    fn get_max_pixels(&self) -> (usize, usize) {
        match (self.settings.width, self.settings.height) {
            (None, None) => (DEFAULT_MAX_WIDTH, DEFAULT_MAX_HEIGHT),
            (width, height) => (
                width.map_or(usize::MAX, |width| width.0),
                height.map_or(usize::MAX, |height| height.0),
            ),
        }
    }

    /// The largest grid that fits in the image with cells of `cell_width` pixels.
    fn compute_capacity(&self, cell_width: usize) -> Size {
        let (max_width, max_height) = self.get_max_pixels();
        let padding =
            self.settings.padding.map_or(cell_width, |padding| padding.0).saturating_mul(2);
        let cols = max_width.saturating_sub(padding) / cell_width;
        let rows = max_height.saturating_sub(padding) / cell_width / 2;
        Size {
            cols: cols.clamp(1, limits::COLUMNS.max as usize),
            rows: rows.clamp(self.caption.rows + 1, limits::ROWS.max as usize),
        }
    }
}

fn fits_within(size: Size, capacity: Size) -> bool {
    size.cols <= capacity.cols && size.rows <= capacity.rows
}
