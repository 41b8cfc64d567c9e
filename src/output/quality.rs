//! The quality levels through which a size budget descends, and the options that select each.
//!
//! A *level* is a grid, a cell width and an ink count. Each allows a range of frame counts. No level
//! changes an option that the user set.

use super::format::Format;
use crate::compose::{CELL_WIDTH_EXPONENT, FRAME_EXPONENT, Source};
use crate::frame::CELL_WIDTH_PER_EM;
use crate::options::Grid;
use crate::pixels::Layout;
use crate::scene::{Object, ShadingModel};
use crate::sink::Capability;
use crate::{Clip, Options, PaintBy, Result, Scene, Size};

/// The narrowest cell in which a character is easy to read, in pixels.
const MIN_LEGIBLE_CELL_WIDTH: usize = 6;
const MIN_CELL_WIDTH: usize = 4;

/// The frame rate below which a large image descends to the next level instead.
const SMOOTH_FPS: f64 = 20.0;
const MIN_FPS: f64 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Level {
    grid: Size,
    cell_width: usize,
    /// The value of the option `inks`, if the level lowers it.
    ink_count: Option<usize>,
    /// A number that is roughly proportional to the size of one frame.
    frame_cost: f64,
    pub min_frames: usize,
    pub max_frames: usize,
    /// Measured by its latest trial.
    pub bytes_per_cost: Option<f64>,
}

impl Level {
    /// A number that is roughly proportional to the size of the file.
    pub fn compute_cost(self, frame_count: usize) -> f64 {
        self.frame_cost * libm::pow(frame_count as f64, FRAME_EXPONENT)
    }

    /// The largest frame count within `cost`, or `None` if that is below `min_frames`.
    pub fn estimate_frame_count(self, cost: f64) -> Option<usize> {
        let estimate = libm::pow(cost / self.frame_cost, 1.0 / FRAME_EXPONENT) as usize;
        let frame_count = estimate.min(self.max_frames);
        (frame_count >= self.min_frames).then_some(frame_count)
    }
}

/// The scene that a budget starts from, and what it may change.
pub(super) struct Baseline {
    scene: Scene,
    user_options: Options,
    is_vector: bool,
    cell_width: usize,
    /// The smallest grid that has room for every caption.
    min_grid: Size,
    /// The centre that an automatic grid chose, if a fixed grid would have another.
    center: Option<[f64; 3]>,
}

impl Baseline {
    /// `scenes` are the unchanged variants of `source`, of which there is at least one.
    pub fn new(source: &Source, scenes: &[Scene], format: Format) -> Result<Self> {
        let scene = scenes[0].clone();
        let captions: Vec<_> =
            scenes.iter().map(|scene| scene.options().get_caption_lines()).collect();
        let line_lengths = captions.iter().flatten().map(|line| line.chars().count());
        let min_grid =
            Size { cols: line_lengths.max().unwrap_or(0).max(1), rows: captions[0].len() + 1 };
        Ok(Self {
            user_options: source.get_user_options().clone(),
            is_vector: format.has_capability(Capability::Vector),
            cell_width: Layout::from_clip(scene.clip())?.cell_width,
            min_grid,
            center: find_automatic_center(source, &scene)?,
            scene,
        })
    }

    /// Lists the levels in descending order. The cells shrink while they are legible, the inks are
    /// reduced while no hue is lost, and the grid shrinks to half its rows. The last resorts are
    /// still fewer inks and smaller cells.
    pub fn list_levels(&self) -> Result<Vec<Level>> {
        let clip = self.scene.clip();
        let has_free_cells = !self.is_vector && !self.user_options.has_pixel_size();
        let narrower_widths = (MIN_CELL_WIDTH..self.cell_width).rev().filter(|_| has_free_cells);
        let (legible_widths, small_widths): (Vec<_>, Vec<_>) =
            narrower_widths.partition(|&width| width >= MIN_LEGIBLE_CELL_WIDTH);
        let [moderate_inks, min_inks] = self.choose_ink_counts();

        let mut grid = clip.size;
        let mut cell_width = self.cell_width;
        let mut levels = vec![self.create_level(grid, cell_width, None)];
        for width in legible_widths {
            cell_width = width;
            levels.push(self.create_level(grid, cell_width, None));
        }
        if moderate_inks.is_some() {
            levels.push(self.create_level(grid, cell_width, moderate_inks));
        }
        for smaller_grid in self.list_smaller_grids() {
            if clip.width.is_some() || clip.height.is_some() {
                // Only the largest grid of each cell width fills the image.
                let layout = Layout::from_clip(&Clip { size: smaller_grid, ..clip.clone() })?;
                if layout.cell_width == cell_width {
                    continue;
                }
                cell_width = layout.cell_width;
            }
            grid = smaller_grid;
            levels.push(self.create_level(grid, cell_width, moderate_inks));
        }
        if min_inks.is_some() {
            levels.push(self.create_level(grid, cell_width, min_inks));
        }
        for width in small_widths {
            levels.push(self.create_level(grid, width, min_inks));
        }
        if let Some(last_level) = levels.last_mut() {
            last_level.min_frames = self.count_min_frames(MIN_FPS);
        }
        Ok(levels)
    }

    /// The option changes that select `level` and `frame_count`.
    pub fn get_changes(&self, level: Level, frame_count: usize) -> Options {
        let clip = self.scene.clip();
        let is_resized = level.grid != clip.size || level.cell_width != self.cell_width;
        let mut changes = Options { inks: level.ink_count.map(Into::into), ..Options::new() };
        // The default frame rate depends on the image's size, so a new size needs an explicit rate.
        if self.has_free_rate() && (frame_count < clip.frames || is_resized) {
            let fps = clip.fps * frame_count as f64 / clip.frames as f64;
            changes = changes.fps((fps * 1e6).round() / 1e6);
            changes.frames = self.scene.options().duration.is_none().then_some(frame_count.into());
        }
        if is_resized && self.has_free_grid() {
            changes = changes.size(level.grid);
            changes.center = self.center;
        }
        if is_resized && !self.user_options.has_pixel_size() {
            let font_size = (level.cell_width as f32 / CELL_WIDTH_PER_EM).round() as usize;
            changes = changes.font_size(font_size);
        }
        changes
    }

    fn has_free_rate(&self) -> bool {
        let is_set = self.user_options.fps.is_some() || self.user_options.frames.is_some();
        self.scene.clip().moves && !is_set
    }

    fn has_free_grid(&self) -> bool {
        self.user_options.size.is_none_or(|size| size == Grid::Auto)
    }

    fn create_level(&self, grid: Size, cell_width: usize, ink_count: Option<usize>) -> Level {
        /// Size is far below linear in the ink count, because most changed cells stay changed.
        const INK_EXPONENT: f64 = 0.25;
        /// The pixel cost from which an image needs `SMOOTH_FPS`: 80x24 cells of 10 pixels.
        const SMOOTH_PIXEL_COST: f64 = 48_000.0;
        let cell_count = (grid.cols * grid.rows) as f64;
        let pixel_cost = cell_count * libm::pow(cell_width as f64, CELL_WIDTH_EXPONENT);
        let ink_ratio = ink_count.map_or(1.0, |count| count as f64 / self.count_inks() as f64);
        // A smaller image moves by fewer pixels in each frame, so it tolerates a lower rate.
        let min_fps = SMOOTH_FPS * libm::pow(pixel_cost / SMOOTH_PIXEL_COST, 0.25);
        Level {
            grid,
            cell_width,
            ink_count,
            frame_cost: if self.is_vector { cell_count } else { pixel_cost }
                * libm::pow(ink_ratio, INK_EXPONENT),
            min_frames: self.count_min_frames(min_fps.clamp(MIN_FPS, SMOOTH_FPS)),
            max_frames: self.scene.clip().frames,
            bytes_per_cost: None,
        }
    }

    /// The frame count at `min_fps`, if the frame rate may be lowered to that.
    fn count_min_frames(&self, min_fps: f64) -> usize {
        let clip = self.scene.clip();
        let frame_count = (clip.frames as f64 * min_fps / clip.fps).ceil() as usize;
        if self.has_free_rate() { frame_count.min(clip.frames) } else { clip.frames }
    }

    /// The colours in use, without the background and the foreground.
    fn count_inks(&self) -> usize {
        self.scene.clip().palette.colors().len() - 2
    }

    /// The ink count that looks better than a smaller grid of the same file size, and the lowest
    /// usable one. Each is `None` unless it is a reduction. A logo always keeps its colours.
    fn choose_ink_counts(&self) -> [Option<usize>; 2] {
        /// For an object with several hues, and for one that is painted by light alone.
        const HUE_INK_COUNTS: [usize; 2] = [32, 16];
        const SHADE_INK_COUNTS: [usize; 2] = [10, 6];
        let objects = self.scene.objects();
        let has_logo = objects.iter().any(|object| object.shading == ShadingModel::Unlit);
        if has_logo || self.user_options.inks.is_some() {
            return [None; 2];
        }
        let get_ink_counts = |object: &Object| {
            if object.paint_by == PaintBy::Light { SHADE_INK_COUNTS } else { HUE_INK_COUNTS }
        };
        [0, 1].map(|index| {
            let ink_count = objects.iter().map(|object| get_ink_counts(object)[index]).sum();
            (ink_count < self.count_inks()).then_some(ink_count)
        })
    }

    /// Lists descending grids of the baseline's aspect ratio, unless the user set the grid.
    fn list_smaller_grids(&self) -> Vec<Size> {
        if !self.has_free_grid() {
            return Vec::new();
        }
        let full_grid = self.scene.clip().size;
        let min_rows = full_grid.rows.div_ceil(2).max(self.min_grid.rows);
        let grids = (min_rows..full_grid.rows).rev().map(|rows| {
            // The margin adds two columns and one row.
            let padded_cols = (full_grid.cols + 2) * (rows + 1) / (full_grid.rows + 1);
            Size { cols: padded_cols.saturating_sub(2), rows }
        });
        grids.filter(|grid| grid.cols >= self.min_grid.cols).collect()
    }
}

/// The centre of `scene`, rounded to a thousandth of its radius, if setting `size` would move it.
fn find_automatic_center(source: &Source, scene: &Scene) -> Result<Option<[f64; 3]>> {
    let fit = scene.fit();
    let (Some(center), Some(radius)) = (fit.center, fit.radius) else { return Ok(None) };
    if scene.options().size != Some(Grid::Auto) {
        return Ok(None);
    }
    let fixed_scene = source.scene(Options::new().size(scene.clip().size).frames(1))?;
    let scale = libm::pow(10.0, 3.0 - libm::log10(radius.0).floor());
    let rounded_center = center.map(|coordinate| (coordinate * scale).round() / scale);
    Ok((fixed_scene.fit().center != fit.center).then_some(rounded_center))
}
