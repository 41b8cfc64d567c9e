//! Formatting a [`Difference`] as plain text.
//!
//! A *panel* is a titled grid of characters: the expected frame, the actual frame, or a map of their
//! differences.

use std::fmt::{self, Formatter};

use toml::Table;

use super::compare::{CellChange, ColoredFrame, Compared, Difference, FrameDifference, RgbCell};
use super::dimensions::{Dimensions, Measure};
use super::header::{RELEASE, format_inline};
use crate::Size;
use crate::mesh::{format_point, round_to_significant_digits};

/// Panels are placed side by side if they fit in this many columns.
const MAX_LINE_WIDTH: usize = 132;
/// The length of the heading "expected".
const MIN_COLUMN_WIDTH: usize = 8;
const LEGEND: &str = "+ added   - removed   # other character   ~ other colour   . same";

/// Indented lines, to follow a line that names the golden.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_causes(f)?;
        if self.release != RELEASE {
            let release = self.release.escape_debug();
            writeln!(
                f,
                "  ascii3d {release} wrote it, and this is {RELEASE}, which may render differently"
            )?;
        }
        if let Some(sources) = &self.sources {
            write_source_changes(f, sources)?;
        }
        if !self.grid.is_equal() {
            writeln!(f, "  the size was {}, and is {}", self.grid.expected, self.grid.actual)?;
        }
        self.write_frame_changes(f)?;
        match (&self.dimensions.expected, &self.dimensions.actual) {
            (Some(expected), Some(actual)) if self.has_geometry_change() => {
                write_measure_table(f, expected, actual)
            }
            (Some(_), None) => writeln!(f, "  the shape was a model, and no longer is"),
            (None, Some(_)) => {
                writeln!(f, "  the shape is a model, and the golden has no measures of it")
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Difference {
    /// Writes which inputs changed, as far as the signature shows.
    fn write_causes(&self, f: &mut Formatter) -> fmt::Result {
        let (Some(signature), Compared { expected: Some(expected), actual: Some(actual) }) =
            (&self.signature_match, &self.dimensions)
        else {
            return Ok(());
        };
        if self.has_same_inputs() {
            let cause = if signature.is_identical || self.release != RELEASE {
                "only the drawing differs"
            } else {
                "only its triangles or normals differ, and they show"
            };
            return writeln!(f, "  the model, its colours and the options are the same: {cause}");
        }
        if let Some([old, new]) = &signature.windings {
            writeln!(f, "  the winding of the faces was {}, and is {new}", old.escape_debug())?;
        } else if signature.is_reshaped && actual.find_changed_measures(expected, 0.0).is_empty() {
            writeln!(f, "  the geometry changed, though none of its measures did")?;
        } else if signature.is_reshaped {
            writeln!(f, "  the geometry changed")?;
        }

        let changed_measures = self.find_changed_measures();
        let scale = expected.size().max_element();
        if changed_measures.contains(&Measure::Min) || changed_measures.contains(&Measure::Max) {
            if expected.size().abs_diff_eq(actual.size(), 2.0 * signature.slack) {
                writeln!(
                    f,
                    "  it moved by {}",
                    format_point(actual.min() - expected.min(), scale)
                )?;
            } else {
                let old_size = format_point(expected.size(), scale).replace(", ", " x ");
                let new_size = format_point(actual.size(), scale).replace(", ", " x ");
                writeln!(f, "  it measured {old_size}, and measures {new_size}")?;
            }
        }
        if changed_measures.contains(&Measure::Volume) && expected.volume() > 0.0 {
            let percent = 100.0 * (actual.volume() / expected.volume() - 1.0);
            let verb = if percent > 0.0 { "grew" } else { "shrank" };
            writeln!(
                f,
                "  its volume {verb} by {}%",
                round_to_significant_digits(percent.abs(), 2)
            )?;
        }
        if let Some((point, distance)) = signature.gap {
            let point = format_point(point, scale);
            let distance = round_to_significant_digits(distance, 3);
            writeln!(f, "  the surface passed through {point}, and is now {distance} from there")?;
        }
        if signature.is_recolored && !signature.is_reshaped {
            writeln!(f, "  the model's colours changed")?;
        }
        if signature.has_other_options && self.has_same_source() {
            writeln!(f, "  the options changed")?;
        }
        Ok(())
    }

    fn write_frame_changes(&self, f: &mut Formatter) -> fmt::Result {
        let Compared { expected: frame_count, actual } = self.frame_count;
        if frame_count != actual {
            return writeln!(f, "  the number of frames was {frame_count}, and is {actual}");
        }
        let Some(worst_frame) = &self.statistics.worst_frame else {
            return writeln!(f, "  no cell differs");
        };
        let Size { cols, rows } = worst_frame.frames.compute_union_size();
        writeln!(
            f,
            "  {} of {frame_count} frames and {} of {} cells differ",
            self.statistics.changed_frame_count,
            self.statistics.changed_cell_count,
            cols * rows * frame_count
        )?;
        write!(f, "{worst_frame}")
    }
}

fn write_source_changes(f: &mut Formatter, sources: &Compared<Table>) -> fmt::Result {
    let Compared { expected, actual } = sources;
    let added_keys = actual.keys().filter(|key| !expected.contains_key(*key));
    for key in expected.keys().chain(added_keys) {
        if expected.get(key) != actual.get(key) {
            let old_value = expected.get(key).map_or("not set".into(), format_inline);
            let new_value = actual.get(key).map_or("not set".into(), format_inline);
            writeln!(f, "  {key} was {old_value}, and is {new_value}")?;
        }
    }
    Ok(())
}

fn write_measure_table(
    f: &mut Formatter,
    expected: &Dimensions,
    actual: &Dimensions,
) -> fmt::Result {
    let expected_width = compute_column_width(expected);
    let actual_width = compute_column_width(actual);
    let changed_measures = actual.find_changed_measures(expected, 0.0);
    writeln!(f, "\n  {:<8}   {:<expected_width$}   actual", "model", "expected")?;
    for measure in Measure::ALL {
        let line = format!(
            "  {:<8}   {:<expected_width$}   {:<actual_width$}   {}",
            measure.name(),
            format_measure(expected, measure),
            format_measure(actual, measure),
            if changed_measures.contains(&measure) { "changed" } else { "" }
        );
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

fn format_measure(dimensions: &Dimensions, measure: Measure) -> String {
    dimensions.get_values(measure).iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}

fn compute_column_width(dimensions: &Dimensions) -> usize {
    let widths = Measure::ALL.map(|measure| format_measure(dimensions, measure).len());
    widths.into_iter().fold(MIN_COLUMN_WIDTH, usize::max)
}

impl fmt::Display for FrameDifference {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { index, changed_cell_count, frames } = self;
        let size = frames.compute_union_size();
        let percent = 100.0 * *changed_cell_count as f64 / (size.cols * size.rows) as f64;
        writeln!(
            f,
            "\n  frame {index} differs most, in {changed_cell_count} of its cells ({percent:.2}%)"
        )?;

        let panels = [
            format_frame_panel("expected", &frames.expected),
            format_frame_panel("actual", &frames.actual),
            format_panel("difference", size, |col, row| {
                select_marker(frames.expected.get_cell(col, row), frames.actual.get_cell(col, row))
            }),
        ];
        write_panels(f, &panels, size.cols.max(MIN_COLUMN_WIDTH) + 3)?;
        writeln!(f, "  {LEGEND}")?;

        let color_change =
            frames.iter_changes().find(|change| change.expected.glyph == change.actual.glyph);
        if let Some(CellChange { col, row, expected, actual }) = color_change {
            write!(f, "  the first ~, in row {} and column {}, ", row + 1, col + 1)?;
            write!(f, "was {} on {}, ", expected.ink, expected.paper)?;
            writeln!(f, "and is {} on {}", actual.ink, actual.paper)?;
        }
        Ok(())
    }
}

fn write_panels(f: &mut Formatter, panels: &[Vec<String>], panel_width: usize) -> fmt::Result {
    let fits_side_by_side = panels.len() * panel_width + 2 <= MAX_LINE_WIDTH;
    for group in panels.chunks(if fits_side_by_side { panels.len() } else { 1 }) {
        for row in 0..group.iter().map(Vec::len).max().unwrap_or(0) {
            let texts = group.iter().map(|panel| panel.get(row).map_or("", String::as_str));
            let columns: Vec<_> = texts.map(|text| format!("{text:<panel_width$}")).collect();
            writeln!(f, "  {}", columns.concat().trim_end())?;
        }
    }
    Ok(())
}

fn format_frame_panel(title: &str, frame: &ColoredFrame) -> Vec<String> {
    format_panel(title, frame.frame.size(), |col, row| frame.get_cell(col, row).glyph)
}

/// Returns the lines of a panel. `get_char` takes a column and a row.
fn format_panel(title: &str, size: Size, get_char: impl Fn(usize, usize) -> char) -> Vec<String> {
    let mut lines = vec![title.into()];
    for row in 0..size.rows {
        let text: String = (0..size.cols).map(|col| get_char(col, row)).collect();
        lines.push(format!("|{text}|"));
    }
    lines
}

/// The character from [`LEGEND`] for one cell.
fn select_marker(expected: RgbCell, actual: RgbCell) -> char {
    match (expected.glyph, actual.glyph) {
        (' ', _) if expected == actual => ' ',
        _ if expected == actual => '.',
        _ if expected.glyph == actual.glyph => '~',
        (' ', _) => '+',
        (_, ' ') => '-',
        _ => '#',
    }
}
