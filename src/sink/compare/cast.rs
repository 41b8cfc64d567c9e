//! Comparing asciicasts, by replaying them in a terminal emulator.

use std::fs::File;

use avt::{Color, Pen, Terminal};
use serde_json::{Deserializer, Map, Value};

use super::stream::{are_sequences_equal, compare_bytes_or_decoded};
use crate::{input, limits};

type Header = Map<String, Value>;

/// The terminal's screen after all the events that have one timestamp.
#[derive(PartialEq)]
struct TimedScreen {
    time_microseconds: i64,
    cells: Vec<VisibleCell>,
}

#[derive(PartialEq)]
struct VisibleCell {
    character: char,
    /// `None` for a space, which shows only its background.
    pen: Option<Pen>,
    background: Option<Color>,
}

impl VisibleCell {
    fn from_cell(cell: &avt::Cell) -> Self {
        Self {
            character: cell.char(),
            pen: (cell.char() != ' ').then_some(*cell.pen()),
            background: cell.pen().background(),
        }
    }
}

struct OutputEvent {
    time_microseconds: i64,
    data: String,
}

pub fn is_same_cast(existing: &File, rendered: &File) -> bool {
    compare_bytes_or_decoded([existing, rendered], |files| match files.map(replay_cast) {
        [Some((old_header, old_screens)), Some((new_header, new_screens))] => {
            old_header == new_header
                && are_sequences_equal(old_screens, new_screens, TimedScreen::eq)
        }
        _ => false,
    })
}

/// Returns the header, without the keys that describe the recording session, and the screens.
fn replay_cast(file: &File) -> Option<(Header, impl Iterator<Item = Result<TimedScreen, ()>>)> {
    let mut values =
        Deserializer::from_reader(input::create_text_reader(file)).into_iter::<Value>();
    let Value::Object(mut header) = values.next()?.ok()? else { return None };
    header.retain(|key, _| !matches!(&**key, "timestamp" | "env" | "command" | "duration"));
    // In version 3, the size is under `term`, and each timestamp is relative to the previous one.
    let has_relative_times = header.contains_key("term");
    let (cols, rows) = match header.get("term") {
        Some(term) => (term.get("cols")?.as_u64()?, term.get("rows")?.as_u64()?),
        None => (header.get("width")?.as_u64()?, header.get("height")?.as_u64()?),
    };
    limits::COLUMNS.check(cols).and(limits::ROWS.check(rows)).ok()?;
    let mut terminal = Terminal::with_scrollback(cols as usize, rows as usize, Some(0)).ok()?;

    let mut time_microseconds = 0_i64;
    let events = values.map(move |value| {
        let (seconds, code, data): (f64, String, String) =
            serde_json::from_value(value.ok()?).ok()?;
        let origin = if has_relative_times { time_microseconds } else { 0 };
        time_microseconds = origin.saturating_add((seconds * 1e6).round() as i64);
        (code == "o").then_some(OutputEvent { time_microseconds, data })
    });
    let mut events = events.peekable();
    let screens = std::iter::from_fn(move || {
        let Some(OutputEvent { time_microseconds, data }) = events.next()? else {
            return Some(Err(()));
        };
        terminal.feed([&*data]);
        while let Some(Some(event)) = events.next_if(|next| {
            next.as_ref().is_some_and(|event| event.time_microseconds == time_microseconds)
        }) {
            terminal.feed([&*event.data]);
        }
        let cells = terminal.screen().visible_rows().flat_map(|row| row.cells().iter());
        let cells = cells.map(VisibleCell::from_cell).collect();
        Some(Ok(TimedScreen { time_microseconds, cells }))
    });
    Some((header, screens))
}
