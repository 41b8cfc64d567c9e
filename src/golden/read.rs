//! Reading a golden, one frame at a time.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use super::header::{FORMAT_VERSION, Header, get_base_directory};
use crate::error::{InFile, invalid};
use crate::options::{Count, Spec, Value, format_flag_value};
use crate::paint::split_into_cells;
use crate::{Cell, Error, Frame, Palette, Result, input};

const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<<", "=======", ">>>>>>>"];

/// A golden whose header has been read. It iterates over its frames, and yields an error in place of
/// the last one if the file is truncated or has trailing content.
pub struct Golden {
    pub(super) path: PathBuf,
    pub(super) header: Header,
    lines: LineReader,
    color_keys: ColorKeyMap,
    next_frame_index: usize,
    pub(super) max_distance: f64,
}

impl Golden {
    /// Opens the file, and reads its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut lines = LineReader::open(path).in_file(path)?;
        let header = lines.read_header().in_file(path)?;
        let color_keys = ColorKeyMap::new(&header.color_keys);
        Ok(Self {
            path: path.into(),
            header,
            lines,
            color_keys,
            next_frame_index: 0,
            max_distance: 0.0,
        })
    }

    /// Allows a model's surface to move by `max_distance` in its own units, as it does with a finer
    /// tessellation. This has no effect on a golden in format version 1.
    pub fn within(self, max_distance: f64) -> Self {
        Self { max_distance, ..self }
    }

    /// Whether it uses an older format version, so that an update should rewrite it.
    pub fn is_outdated(&self) -> bool {
        self.header.version < FORMAT_VERSION
    }

    /// The shape and options that it was recorded from, or `None` if a program generated the shape.
    pub fn to_spec(&self) -> Option<Spec> {
        Some(self.header.source.clone()?.resolve_paths(&get_base_directory(&self.path)))
    }

    /// Reads the remaining frames, and fails if any is malformed.
    pub fn validate_frames(&mut self) -> Result<()> {
        self.try_for_each(|frame| frame.map(drop))
    }

    fn read_frame(&mut self) -> Result<Frame> {
        let mut frame = Frame::blank(self.header.grid);
        self.lines.expect_line(&format!("frame {}", self.next_frame_index))?;
        self.lines.read_grid(&mut frame, |cell, glyph| {
            *cell = Cell::new(glyph, Palette::FOREGROUND);
            Ok(())
        })?;
        if self.lines.current_line() == "ink" {
            self.lines.read_grid(&mut frame, |cell, key| {
                cell.ink = self.color_keys.get_palette_index(key)?;
                Ok(())
            })?;
        }
        if self.lines.current_line() == "paper" {
            self.lines.read_grid(&mut frame, |cell, key| {
                cell.paper = self.color_keys.get_palette_index(key)?;
                Ok(())
            })?;
        }
        self.next_frame_index += 1;
        if self.next_frame_index == self.header.frame_count {
            self.lines.expect_line("end")?;
            if !self.lines.read_next_line()?.is_empty() {
                return Err(self.lines.create_error("unexpected content after `end`"));
            }
        }
        Ok(frame)
    }
}

impl std::fmt::Debug for Golden {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Golden").field(&self.path).finish()
    }
}

impl Iterator for Golden {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        let has_next = self.next_frame_index < self.header.frame_count;
        has_next.then(|| self.read_frame().in_file(&self.path))
    }
}

/// Fails if the golden at `path` is too new to be read or replaced. A damaged version line passes.
pub(super) fn check_file_version(path: &Path) -> Result<()> {
    let version = LineReader::open(path).in_file(path)?.read_version();
    version.map_or(Ok(()), check_version).in_file(path)
}

fn check_version(found: usize) -> Result<()> {
    if found > FORMAT_VERSION {
        return Err(Error::UnsupportedVersion { format: "golden", found, max: FORMAT_VERSION });
    }
    Ok(())
}

/// The palette index of each ASCII character that is a colour key.
struct ColorKeyMap([Option<u8>; 128]);

impl ColorKeyMap {
    fn new(keys: &[u8]) -> Self {
        let mut indices = [None; 128];
        for (index, &key) in (0..).zip(keys) {
            indices[usize::from(key)] = Some(index);
        }
        Self(indices)
    }

    fn get_palette_index(&self, key: char) -> Result<u8> {
        let index = self.0.get(key as usize).copied().flatten();
        index.ok_or_else(|| invalid!("`{key}` is not in the palette"))
    }
}

/// Reads trimmed lines, skipping blank lines and comments.
struct LineReader {
    reader: Box<dyn BufRead>,
    buffer: String,
    line_number: usize,
}

impl LineReader {
    fn open(path: &Path) -> Result<Self> {
        let reader = Box::new(input::create_text_reader(input::open(path)?));
        Ok(Self { reader, buffer: String::new(), line_number: 0 })
    }

    /// It is empty at the end of the file.
    fn current_line(&self) -> &str {
        self.buffer.trim()
    }

    fn read_next_line(&mut self) -> Result<&str> {
        loop {
            self.buffer.clear();
            if self.reader.read_line(&mut self.buffer)? == 0 {
                return Ok("");
            }
            self.line_number += 1;
            if self.current_line().contains('\r') {
                return Err(self.locate_error(invalid!(
                    "a carriage return alone ends a line; save it with LF or CRLF line ends"
                )));
            }
            if CONFLICT_MARKERS.iter().any(|marker| self.buffer.starts_with(marker)) {
                return Err(self.locate_error(invalid!(
                    "a merge conflict; keep either side, and then update the golden"
                )));
            }
            if !self.current_line().is_empty() && !self.current_line().starts_with('#') {
                return Ok(self.current_line());
            }
        }
    }

    fn locate_error(&self, error: Error) -> Error {
        error.with_location(format!("line {}", self.line_number))
    }

    /// A syntax error in the current line.
    fn create_error(&self, problem: impl std::fmt::Display) -> Error {
        let problem = if self.current_line().is_empty() {
            "the golden is truncated".into()
        } else if !self.buffer.ends_with('\n') {
            format!("{problem}, so it may be truncated")
        } else {
            problem.to_string()
        };
        self.locate_error(invalid!("{problem}; restore the file, or record it again"))
    }

    fn expect_line(&self, expected: &str) -> Result<()> {
        if self.current_line() != expected {
            return Err(self.create_error(format!("expected `{expected}`")));
        }
        Ok(())
    }

    /// The first line is parsed on its own, so that it is readable whatever a later format adds.
    fn read_version(&mut self) -> Result<usize> {
        if self.read_next_line()?.is_empty() {
            return Err(invalid!("the golden is empty; restore the file, or record it again"));
        }
        let table: toml::Table = self.current_line().parse().unwrap_or_default();
        match table.get("version").map(|value| <Count>::parse(&format_flag_value(value))) {
            Some(Ok(Count(version))) => Ok(version),
            _ => Err(invalid!(
                "not a golden of ascii3d, which starts with `version = {FORMAT_VERSION}`"
            )),
        }
    }

    fn read_header(&mut self) -> Result<Header> {
        check_version(self.read_version()?)?;
        let mut text = String::new();
        let mut previous_line_number = 1;
        while !self.current_line().starts_with("frame ") {
            if self.current_line().is_empty() || self.current_line().starts_with('|') {
                return Err(self.create_error("expected `frame 0`"));
            }
            // Skipped lines stay as blank ones, so that TOML errors have the right line number.
            text += &"\n".repeat(self.line_number - previous_line_number);
            text += self.current_line();
            previous_line_number = self.line_number;
            self.read_next_line()?;
        }
        Header::parse(&text)
    }

    /// Reads the grid below the current line, and calls `set_cell` with each cell of `frame` and its
    /// character.
    fn read_grid(
        &mut self,
        frame: &mut Frame,
        set_cell: impl Fn(&mut Cell, char) -> Result<()>,
    ) -> Result<()> {
        let cols = frame.size().cols;
        for cells in frame.cells_mut().chunks_exact_mut(cols) {
            let result = parse_row(self.read_next_line()?, cells, &set_cell);
            result.map_err(|problem| self.create_error(problem))?;
        }
        self.read_next_line()?;
        Ok(())
    }
}

fn parse_row(
    line: &str,
    cells: &mut [Cell],
    set_cell: impl Fn(&mut Cell, char) -> Result<()>,
) -> Result<()> {
    let row = line.strip_prefix('|').and_then(|line| line.strip_suffix('|'));
    let Some(row) = row.filter(|row| row.chars().count() == cells.len()) else {
        return Err(invalid!("expected a row of {} cells between two `|`", cells.len()));
    };
    if !row.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        split_into_cells(row)?;
    }
    cells.iter_mut().zip(row.chars()).try_for_each(|(cell, character)| set_cell(cell, character))
}
