//! The last stage of scene construction: lowering the default frame rate and the automatic grid of a
//! moving model, so that its GIF suits a README.
//!
//! The size of a GIF follows the number and the variety of the cells that change between frames. They
//! are counted in a few pairs of trial frames of the *reference* scene, which has the default timing
//! and colours. The grid therefore depends on neither, and every theme gets the same frame rate.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use rayon::prelude::*;

use super::appearance::create_base_palette;
use super::colors::calibrate_colors;
use super::part::Part;
use super::resolve::{Medium, ResolvedOptions, resolve_options};
use crate::frame::CELL_WIDTH_PER_EM;
use crate::options::Grid;
use crate::scene::{ShapeKind, World, sample_phases};
use crate::{Cell, Clip, Frame, Options, Renderer, Result, Size};

/// The limit on the estimate is proportional to the loop's duration, up to `MAX_BYTES`. Both leave a
/// margin for its error, below 2 MB for a loop of 4 seconds and below 4 MB for any.
const MAX_BYTES_PER_SECOND: f64 = 460e3;
const MAX_BYTES: f64 = 3.3e6;
/// The rates below the default at which a frame lasts whole centiseconds, as a GIF's delays do.
const REDUCED_RATES: [f64; 3] = [20.0, 16.666_667, MIN_FPS];
const MIN_FPS: f64 = 12.5;

/// The options that the reference scene leaves at their defaults.
const TIMING_OPTIONS: [&str; 3] = ["frames", "duration", "fps"];
const COLOR_OPTIONS: [&str; 4] = ["theme", "bg", "fg", "inks"];

/// Size is sublinear in the frame count, because closer frames differ less.
pub(crate) const FRAME_EXPONENT: f64 = 0.8;
/// Size is subquadratic in the cell width, because a cell's pixels compress.
pub(crate) const CELL_WIDTH_EXPONENT: f64 = 1.4;
/// The cell width in pixels at which the costs of a cell were measured.
const BASE_CELL_WIDTH: f64 = 6.0;

/// `world` with the defaults that limit its size, and the timing options that this changed.
pub(super) fn limit_file_size(
    mut world: World,
    resolved: &ResolvedOptions,
    parts: &[Part],
    user_options: &Options,
) -> Result<(World, Options)> {
    let has_model = parts.iter().any(|part| part.shape.kind == ShapeKind::Model);
    let is_moving = world.clip.moves && world.clip.frames > 1;
    let has_free_rate = user_options.fps.is_none() && user_options.frames.is_none();
    let has_free_grid = resolved.scene.size == Grid::Auto && !user_options.has_pixel_size();
    if !(has_model && is_moving && (has_free_rate || has_free_grid)) {
        return Ok((world, Options::new()));
    }

    let mut estimate = SizeEstimate::measure_reference(&world, parts, user_options)?;
    let reference_seconds = estimate.frame_count as f64 / MIN_FPS;
    let max_bytes = (MAX_BYTES_PER_SECOND * reference_seconds).min(MAX_BYTES);
    // The grid is reduced only as far as the lowest frame rate requires.
    if has_free_grid && estimate.bytes > max_bytes {
        let full_grid = world.clip.size;
        world.clip.size = reduce_grid(&world, max_bytes / estimate.bytes);
        estimate.bytes *= count_cells(world.clip.size) / count_cells(full_grid);
    }
    if !has_free_rate || estimate.extrapolate_bytes(world.clip.frames) <= max_bytes {
        return Ok((world, Options::new()));
    }

    let fps = REDUCED_RATES
        .into_iter()
        .find(|&fps| estimate.extrapolate_bytes(count_frames(&world.clip, fps)) <= max_bytes)
        .unwrap_or(MIN_FPS);
    let mut timing = Options::new().fps(fps);
    let frame_count = if let Some(duration) = resolved.scene.duration {
        ((duration.0 * fps).round() as usize).max(1)
    } else {
        let frame_count = count_frames(&world.clip, fps);
        timing = timing.frames(frame_count);
        frame_count
    };
    world.timeline.frame_count = frame_count;
    world.clip.frames = frame_count;
    world.clip.fps = fps;
    Ok((world, timing))
}

/// The size of a GIF that has `frame_count` frames.
struct SizeEstimate {
    bytes: f64,
    frame_count: usize,
}

impl SizeEstimate {
    /// The estimate for the reference scene of `world` at `MIN_FPS`.
    fn measure_reference(world: &World, parts: &[Part], user_options: &Options) -> Result<Self> {
        let options = user_options.filter(|option| {
            !TIMING_OPTIONS.contains(&option.name) && !COLOR_OPTIONS.contains(&option.name)
        });
        let reference = resolve_options(parts, &options, Medium::Image)?;
        let rate_ratio = MIN_FPS / reference.scene.fps.0;
        let frame_count = (reference.timeline.frame_count as f64 * rate_ratio).round() as usize;

        let mut world = world.clone();
        if user_options.iter_set().any(|option| COLOR_OPTIONS.contains(&option.name)) {
            world.clip.palette = create_base_palette(&reference.scene);
            world.color_maps.clear();
            world = calibrate_colors(world, &reference);
        }
        let frame_bytes = measure_frame_bytes(&world, frame_count);
        Ok(Self { bytes: frame_bytes * frame_count as f64, frame_count })
    }

    /// The size of the same loop in `frame_count` frames.
    fn extrapolate_bytes(&self, frame_count: usize) -> f64 {
        self.bytes * libm::pow(frame_count as f64 / self.frame_count as f64, FRAME_EXPONENT)
    }
}

/// The estimated mean size of a frame in a loop of `frame_count` frames.
fn measure_frame_bytes(world: &World, frame_count: usize) -> f64 {
    const PAIR_COUNT: usize = 7;
    let phase_step = TAU / frame_count as f64;
    let phases: Vec<_> = sample_phases(PAIR_COUNT).collect();
    let sizes = phases.par_iter().map_init(Renderer::default, |renderer, &phase| {
        let previous_frame = renderer.render_frame(world, phase);
        let frame = renderer.render_frame(world, phase + phase_step);
        estimate_change_bytes(&previous_frame, &frame)
    });
    // A parallel sum would depend on the number of threads.
    let total_bytes: f64 = sizes.collect::<Vec<_>>().iter().sum();
    total_bytes / PAIR_COUNT as f64 * compute_cell_scale(&world.clip)
}

/// The bytes that a GIF needs to replace `previous_frame` with `frame`, in cells of
/// `BASE_CELL_WIDTH`. A rare cell compresses less than a common one.
fn estimate_change_bytes(previous_frame: &Frame, frame: &Frame) -> f64 {
    /// The cost of a changed cell, and of each bit of its information content.
    const BYTES_PER_CELL: f64 = 6.0;
    const BYTES_PER_BIT: f64 = 2.8;
    let mut histogram = BTreeMap::<_, f64>::new();
    for index in frame.iter_changed_indices(previous_frame) {
        let Cell { glyph, ink, paper } = frame.cells()[index];
        *histogram.entry((glyph, ink, paper)).or_default() += 1.0;
    }
    let changed_count: f64 = histogram.values().sum();
    let bit_count: f64 =
        histogram.values().map(|count| count * libm::log2(changed_count / count)).sum();
    BYTES_PER_CELL * changed_count + BYTES_PER_BIT * bit_count
}

/// The size of a cell of `clip` in a GIF, relative to one of `BASE_CELL_WIDTH`.
fn compute_cell_scale(clip: &Clip) -> f64 {
    let fitted_widths = [
        clip.width.map(|width| width / clip.size.cols),
        clip.height.map(|height| height / (2 * clip.size.rows)),
    ];
    let font_width = (clip.font_size as f32 * CELL_WIDTH_PER_EM).round() as usize;
    let cell_width = fitted_widths.into_iter().flatten().min().unwrap_or(font_width);
    libm::pow(cell_width as f64 / BASE_CELL_WIDTH, CELL_WIDTH_EXPONENT)
}

/// The grid that frames `world` in about `fraction` of its cells, with room for the caption.
fn reduce_grid(world: &World, fraction: f64) -> Size {
    let full_grid = world.clip.size;
    let caption_rows = world.caption.len();
    let caption_cols = world.caption.iter().map(Vec::len).max().unwrap_or(0);
    let rows = (((full_grid.rows - caption_rows) as f64 * fraction.sqrt()) as usize).max(1);
    let cols = world.fit.compute_cols(rows).min(full_grid.cols);
    Size { cols: cols.max(caption_cols), rows: rows + caption_rows }
}

fn count_cells(grid: Size) -> f64 {
    (grid.cols * grid.rows) as f64
}

/// The number of frames in the loop of `clip` at `fps`.
fn count_frames(clip: &Clip, fps: f64) -> usize {
    (clip.frames as f64 * fps / clip.fps).round() as usize
}
