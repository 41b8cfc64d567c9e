//! Writing a golden: the header, and for each frame a grid of glyphs and optional grids of colours.

use std::io::Write;
use std::path::Path;

use super::header::{COLOR_KEYS, Header, get_base_directory};
use crate::{Cell, Frame, Palette, Result, Scene, Sink};

pub(crate) struct GoldenSink<W> {
    writer: W,
    next_frame_index: usize,
}

impl<W: Write> GoldenSink<W> {
    /// Writes the header for `scene` to `writer`, whose content will be stored at `path`.
    pub fn new(scene: &Scene, path: &Path, mut writer: W) -> Result<Self> {
        write!(writer, "{}", Header::from_scene(scene, &get_base_directory(path)))?;
        Ok(Self { writer, next_frame_index: 0 })
    }

    /// Each row is enclosed in `|`, so that editors keep its trailing spaces and it cannot be parsed
    /// as anything else.
    fn write_grid(&mut self, title: &str, frame: &Frame, to_char: fn(&Cell) -> char) -> Result<()> {
        writeln!(self.writer, "{title}")?;
        for row in frame.rows() {
            writeln!(self.writer, "|{}|", row.iter().map(to_char).collect::<String>())?;
        }
        Ok(())
    }
}

impl<W: Write> Sink for GoldenSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.write_grid(&format!("\nframe {}", self.next_frame_index), frame, |cell| cell.glyph)?;
        if !frame.cells().iter().copied().all(has_default_ink) {
            self.write_grid("ink", frame, |cell| get_color_key(cell.ink))?;
        }
        if frame.cells().iter().any(|cell| cell.paper != Palette::BACKGROUND) {
            self.write_grid("paper", frame, |cell| get_color_key(cell.paper))?;
        }
        self.next_frame_index += 1;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        writeln!(self.writer, "\nend")?;
        Ok(self.writer.flush()?)
    }
}

fn has_default_ink(cell: Cell) -> bool {
    cell.ink == Cell::new(cell.glyph, Palette::FOREGROUND).ink
}

fn get_color_key(palette_index: u8) -> char {
    char::from(COLOR_KEYS[usize::from(palette_index)])
}
