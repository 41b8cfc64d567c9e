//! Comparing a golden with the current scene.
//!
//! *Expected* values come from the golden, and *actual* values from the scene. A cell's *ink* is the
//! colour of its glyph, and its *paper* is its background colour.

use toml::Table;

use super::dimensions::{Dimensions, Measure};
use super::fit;
use super::header::{self, RELEASE};
use super::read::Golden;
use super::signature::Likeness;
use crate::compose::Part;
use crate::error::InFile;
use crate::options::Spec;
use crate::{Cell, Frame, Options, Palette, Result, Rgb, Scene, Sink, Size};

/// The Oklab distance above which two colours are more than neighbouring shades.
const MAX_SHADE_DISTANCE: f32 = 0.25;

/// Everything in which a scene differs from a golden. It displays as a report.
pub struct Difference {
    /// The release of ascii3d that wrote the golden.
    pub(super) release: String,
    /// The shape and options, if they differ.
    pub(super) sources: Option<Compared<Table>>,
    /// Each is `None` if the shape is not a model.
    pub(super) dimensions: Compared<Option<Dimensions>>,
    /// `None` unless the golden has a signature and the shape is still a model.
    pub(super) signature_match: Option<Likeness>,
    /// Whether the shape has an animation, which the signature does not cover.
    is_animated: bool,
    pub(super) grid: Compared<Size>,
    pub(super) frame_count: Compared<usize>,
    pub(super) statistics: CellStatistics,
}

/// A value in the golden, and the same value in the scene.
pub(super) struct Compared<T> {
    pub expected: T,
    pub actual: T,
}

impl<T: PartialEq> Compared<T> {
    pub fn is_equal(&self) -> bool {
        self.expected == self.actual
    }
}

/// Counts of the frames and cells that differ.
#[derive(Default)]
pub(super) struct CellStatistics {
    pub changed_frame_count: usize,
    pub changed_cell_count: usize,
    pub worst_frame: Option<FrameDifference>,
    /// Whether any frame has more changed cells than rounding errors explain.
    exceeds_noise: bool,
    /// The same, counting only cells whose colour changed by more than a shade.
    exceeds_color_noise: bool,
}

/// The first frame with the largest number of changed cells.
pub(super) struct FrameDifference {
    pub index: usize,
    pub changed_cell_count: usize,
    pub frames: Compared<ColoredFrame>,
}

/// A frame and its palette.
pub(super) struct ColoredFrame {
    pub frame: Frame,
    palette: Palette,
}

/// A cell with colours in place of palette indices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RgbCell {
    pub glyph: char,
    pub ink: Rgb,
    pub paper: Rgb,
}

/// A cell that differs. Its column and row are counted from 0.
pub(super) struct CellChange {
    pub col: usize,
    pub row: usize,
    pub expected: RgbCell,
    pub actual: RgbCell,
}

impl CellChange {
    fn has_large_color_change(&self) -> bool {
        is_large_color_change(self.expected.ink, self.actual.ink)
            || is_large_color_change(self.expected.paper, self.actual.paper)
    }
}

fn is_large_color_change(expected: Rgb, actual: Rgb) -> bool {
    expected != actual && expected.to_oklab().distance(actual.to_oklab()) > MAX_SHADE_DISTANCE
}

impl ColoredFrame {
    /// Cells outside the frame are blank.
    pub fn get_cell(&self, col: usize, row: usize) -> RgbCell {
        let Size { cols, rows } = self.frame.size();
        let is_inside = col < cols && row < rows;
        let cell = if is_inside { self.frame.cells()[row * cols + col] } else { Cell::BLANK };
        RgbCell { glyph: cell.glyph, ink: self.palette[cell.ink], paper: self.palette[cell.paper] }
    }
}

impl Compared<ColoredFrame> {
    /// The smallest grid that contains both frames.
    pub fn compute_union_size(&self) -> Size {
        let expected = self.expected.frame.size();
        let actual = self.actual.frame.size();
        Size { cols: expected.cols.max(actual.cols), rows: expected.rows.max(actual.rows) }
    }

    /// Iterates over the cells that differ, in row-major order.
    pub fn iter_changes(&self) -> impl Iterator<Item = CellChange> {
        let Size { cols, rows } = self.compute_union_size();
        let positions = (0..rows).flat_map(move |row| (0..cols).map(move |col| (col, row)));
        positions.filter_map(|(col, row)| {
            let expected = self.expected.get_cell(col, row);
            let actual = self.actual.get_cell(col, row);
            (expected != actual).then_some(CellChange { col, row, expected, actual })
        })
    }
}

impl Difference {
    /// Whether the scene has the shape and options that the golden stores.
    pub fn has_same_source(&self) -> bool {
        self.sources.is_none()
    }

    /// Whether the scene matches the golden. In each frame, the fraction `tolerance` of the cells may
    /// differ, and so may the cells that a re-export of the same model changes through rounding.
    pub fn is_within(&self, tolerance: f64) -> bool {
        let cell_count = self.grid.actual.cols * self.grid.actual.rows;
        let cells_match = (self.statistics.worst_frame.as_ref())
            .is_none_or(|frame| frame.changed_cell_count as f64 / cell_count as f64 <= tolerance);
        self.has_same_source()
            && !self.has_geometry_change()
            && self.grid.is_equal()
            && self.frame_count.is_equal()
            && (cells_match || self.is_rounding_noise())
    }

    pub(super) fn has_geometry_change(&self) -> bool {
        let has_signature_change = (self.signature_match.as_ref())
            .is_some_and(|signature| signature.is_reshaped || signature.windings.is_some());
        has_signature_change
            || self.dimensions.expected.is_some() != self.dimensions.actual.is_some()
            || !self.find_changed_measures().is_empty()
    }

    pub(super) fn find_changed_measures(&self) -> Vec<Measure> {
        let Compared { expected: Some(expected), actual: Some(actual) } = &self.dimensions else {
            return Vec::new();
        };
        let max_distance = self.signature_match.as_ref().map_or(0.0, |signature| signature.slack);
        actual.find_changed_measures(expected, max_distance)
    }

    /// Whether the geometry, the colours and the options are all known to be unchanged.
    pub(super) fn has_same_inputs(&self) -> bool {
        let has_same_appearance = (self.signature_match.as_ref())
            .is_some_and(|signature| !signature.is_recolored && !signature.has_other_options);
        has_same_appearance
            && self.has_same_source()
            && !self.is_animated
            && !self.has_geometry_change()
    }

    /// Bit-identical vertices must give identical cells. Rounded vertices may shift the exposure,
    /// which changes many cells by one shade. Across releases, that many changes are attributed to
    /// the renderer instead.
    fn is_rounding_noise(&self) -> bool {
        let exceeds_noise = if self.release == RELEASE {
            self.statistics.exceeds_color_noise
        } else {
            self.statistics.exceeds_noise
        };
        self.has_same_inputs()
            && self.signature_match.as_ref().is_some_and(|signature| !signature.is_identical)
            && !exceeds_noise
    }
}

impl Golden {
    /// Renders `parts` with `user_options` and the stored fit, and compares the result.
    pub fn compare(mut self, parts: &[Part], user_options: &Options) -> Result<Difference> {
        let options = fit::apply_fit(user_options, &self.header.fit);
        let scene = Scene::compose(parts, options).in_file(&self.path)?;
        let clip = scene.clip();
        let mut statistics = CellStatistics::default();
        // Loops of different lengths sample different phases, so their frames are not comparable.
        if clip.frames == self.header.frame_count {
            scene.record(&mut [&mut ComparisonSink {
                golden: &mut self,
                palette: &clip.palette,
                statistics: &mut statistics,
                frame_index: 0,
            }])?;
        }
        self.validate_frames()?;

        let header = self.header;
        let shape = scene.shape();
        let measures = header::measure_model(&scene);
        let signature_match = match (&header.signature, &header.dimensions, &measures) {
            (Some(signature), Some(dimensions), Some(measures)) => Some(signature.compare(
                dimensions,
                (shape, measures),
                user_options,
                self.max_distance,
            )),
            _ => None,
        };
        Ok(Difference {
            release: header.release,
            sources: None,
            dimensions: Compared {
                expected: header.dimensions,
                actual: measures.as_ref().map(Dimensions::from_measures),
            },
            signature_match,
            is_animated: shape.is_animated(),
            grid: Compared { expected: header.grid, actual: clip.size },
            frame_count: Compared { expected: header.frame_count, actual: clip.frames },
            statistics,
        })
    }

    /// Compares with a scene that was not loaded from this golden, so its source may differ too.
    pub(super) fn compare_scene(self, scene: &Scene) -> Result<Difference> {
        let directory = header::get_base_directory(&self.path);
        let to_table = |spec: Spec| spec.relativize_paths(&directory).to_table();
        let sources = Compared {
            expected: self.to_spec().map(to_table).unwrap_or_default(),
            actual: scene.spec.clone().map(to_table).unwrap_or_default(),
        };
        let difference = self.compare(&scene.parts, &scene.user_options)?;
        Ok(Difference { sources: (!sources.is_equal()).then_some(sources), ..difference })
    }
}

/// A sink that compares each frame with the golden's next frame.
struct ComparisonSink<'a> {
    golden: &'a mut Golden,
    palette: &'a Palette,
    statistics: &'a mut CellStatistics,
    frame_index: usize,
}

impl Sink for ComparisonSink<'_> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        let expected = self.golden.next().expect("the frame counts are equal")?;
        let expected_palette = &self.golden.header.palette;
        if expected != *frame || expected_palette != self.palette {
            let frames = Compared {
                expected: ColoredFrame { frame: expected, palette: expected_palette.clone() },
                actual: ColoredFrame { frame: frame.clone(), palette: self.palette.clone() },
            };
            self.statistics.add_frame(self.frame_index, frames);
        }
        self.frame_index += 1;
        Ok(())
    }
}

impl CellStatistics {
    fn add_frame(&mut self, index: usize, frames: Compared<ColoredFrame>) {
        let changed_cell_count = frames.iter_changes().count();
        let recolored_count =
            frames.iter_changes().filter(CellChange::has_large_color_change).count();
        let cells = frames.actual.frame.cells();
        let drawn_count = cells.iter().filter(|&&cell| cell != Cell::BLANK).count();
        let noise_threshold = 4 + drawn_count / 10;

        self.exceeds_noise |= changed_cell_count > noise_threshold;
        self.exceeds_color_noise |= recolored_count > noise_threshold;
        self.changed_frame_count += usize::from(changed_cell_count > 0);
        self.changed_cell_count += changed_cell_count;
        let worst_count = self.worst_frame.as_ref().map_or(0, |frame| frame.changed_cell_count);
        if changed_cell_count > worst_count {
            self.worst_frame = Some(FrameDifference { index, changed_cell_count, frames });
        }
    }
}
