//! Text drawn over the picture: the status line, messages and the help.

use std::ffi::OsStr;
use std::iter;
use std::path::Path;

use ascii3d::error::escape_message;
use ascii3d::spec::ShapeSource;
use ascii3d::{Cell, Frame, Palette, Size};
use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

use super::scene::ViewerScene;
use super::state::{CameraOffset, KEY_BINDINGS, ViewerState};

const HELP_HINT: &str = "? keys";
const MAX_TITLE_WIDTH: usize = 24;
const HELP_KEY_WIDTH: usize = 14;
const HELP_COLUMN_WIDTH: usize = 38;

/// Formats the fields of the status line. The frame index is shown only while paused, so that the line
/// does not flicker.
pub fn format_status(shape: &str, scene: &ViewerScene, state: &ViewerState) -> Vec<String> {
    let options = scene.as_scene().options();
    let grid = scene.as_scene().clip().size;
    let offset = state.adjustments.camera;
    let snapshot = scene.take_snapshot(0);

    let mut fields = Vec::new();
    if state.is_paused {
        fields.push(format!("paused on frame {}", state.frame_index));
    }
    fields.push(format_title(shape));
    if offset.zoom_steps != 0 {
        fields.push(format!("zoom {:.2}", snapshot.camera.zoom));
    }
    if !offset.has_same_perspective(&CameraOffset::default()) {
        let distance = snapshot.camera.distance;
        let fov = 2.0 * libm::atan2(snapshot.extent(grid), distance).to_degrees();
        fields.push(format!("distance {distance:.2}  fov {fov:.0}"));
    }
    fields.extend(
        ["style", "glyphs", "paint"].into_iter().filter_map(|name| options.format_value(name)),
    );
    if options.theme.is_some() {
        fields.extend(options.format_value("theme"));
    }
    fields.push(grid.to_string());
    fields
}

/// The file name of `shape`, or else its text, truncated.
fn format_title(shape: &str) -> String {
    let form = ShapeSource::from_argument(shape);
    let name = form.path().and_then(Path::file_name).map_or(shape.into(), OsStr::to_string_lossy);
    let mut characters = name.nfc();
    let title: String = characters.by_ref().take(MAX_TITLE_WIDTH).collect();
    if characters.next().is_some() { title + "…" } else { title }
}

/// Adds a low-contrast text colour to `palette`, and returns its index. If the palette is full, it
/// returns the foreground.
pub fn add_dim_ink(palette: &mut Palette) -> u8 {
    if palette.colors().len() > Palette::MAX_INKS {
        return Palette::FOREGROUND;
    }
    let dim_color = palette[Palette::BACKGROUND].mix(palette[Palette::FOREGROUND], 0.6);
    palette.append([dim_color])
}

/// Draws the help hint in the last row, after as many whole fields as fit.
pub fn draw_status(frame: &mut Frame, fields: &[String], ink: u8) {
    let Size { cols, rows } = frame.size();
    let hint_col = cols.saturating_sub(HELP_HINT.len() + 1);
    let mut col = 1;
    for field in fields {
        let next_col = col + field.chars().count() + 2;
        if next_col > hint_col {
            break;
        }
        draw_text(frame, col, rows - 1, field.chars().map(to_single_width), ink);
        col = next_col;
    }
    draw_text(frame, hint_col, rows - 1, HELP_HINT.chars(), ink);
}

/// Draws `message`, wrapped, in at most the lower half of the rows.
pub fn draw_message(frame: &mut Frame, message: &str) {
    let Size { cols, rows } = frame.size();
    let text: Vec<_> = escape_message(message).replace('\t', " ").nfc().collect();
    let wrap_width = cols.max(3) - 2;
    let lines = text.split(|&character| character == '\n').flat_map(|line| line.chunks(wrap_width));
    let lines: Vec<_> = lines.take(rows.div_ceil(2)).collect();
    for (row, line) in (rows - lines.len()..).zip(lines) {
        let glyphs = line.iter().copied().map(to_single_width);
        let padded = iter::once(' ').chain(glyphs).chain(iter::repeat(' '));
        draw_text(frame, 0, row, padded, Palette::FOREGROUND);
    }
}

/// Draws the key bindings in a box at the top left, in as many columns as the height requires.
pub fn draw_help(frame: &mut Frame, dim_ink: u8) {
    let max_height = frame.size().rows.max(4) - 3;
    let column_count = KEY_BINDINGS.len().div_ceil(max_height);
    let height = KEY_BINDINGS.len().div_ceil(column_count);
    let width = KEY_BINDINGS.len().div_ceil(height) * HELP_COLUMN_WIDTH;
    for row in 0..height + 2 {
        let [left, fill, right] = match row {
            0 => ['┌', '─', '┐'],
            _ if row > height => ['└', '─', '┘'],
            _ => ['│', ' ', '│'],
        };
        let border = iter::once(left).chain(iter::repeat_n(fill, width)).chain([right]);
        draw_text(frame, 0, row, border, dim_ink);
    }
    for (index, (keys, action)) in KEY_BINDINGS.iter().enumerate() {
        let col = 2 + index / height * HELP_COLUMN_WIDTH;
        let row = 1 + index % height;
        draw_text(frame, col, row, keys.chars(), Palette::FOREGROUND);
        draw_text(frame, col + HELP_KEY_WIDTH, row, action.chars(), dim_ink);
    }
}

/// Replaces a character that is not exactly one cell wide with `?`.
fn to_single_width(character: char) -> char {
    if character.width() == Some(1) { character } else { '?' }
}

/// Draws `text` in one row, clipped to the frame.
fn draw_text(frame: &mut Frame, col: usize, row: usize, text: impl Iterator<Item = char>, ink: u8) {
    let cols = frame.size().cols;
    let Some(cells) = frame.cells_mut().chunks_mut(cols).nth(row) else { return };
    for (cell, glyph) in cells.iter_mut().skip(col).zip(text) {
        *cell = Cell::new(glyph, ink);
    }
}
