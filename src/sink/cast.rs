//! asciicast output: a JSON header, then one *event* per frame with the terminal output for it.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::frame::FrameFormat;
use crate::frame::ansi::{BASIC_COLORS, Screen, SgrEncoder};
use crate::{CastVersion, Clip, Frame, Palette, Result, Sink, Size};

const MICROSECONDS_PER_SECOND: u32 = 1_000_000;

/// Writes an asciinema recording in which each frame holds only what changed.
pub struct CastSink<W> {
    out: W,
    clip: Clip,
    screen: Screen,

    next_index: usize,
    /// The terminal output of the next event.
    pending_output: String,
}

impl<W: Write> CastSink<W> {
    /// A sink that writes to `out`, starting with the header.
    pub fn new(clip: &Clip, mut out: W) -> Result<Self> {
        writeln!(out, "{}", build_header(clip))?;
        let screen = Screen::new(SgrEncoder::new(&clip.palette, clip.colors, false));
        Ok(Self {
            out,
            clip: clip.clone(),
            screen,
            next_index: 0,
            pending_output: "\x1b[?25l".into(),
        })
    }

    fn write_event(&mut self) -> Result<()> {
        // Timestamps are absolute in version 2, and relative to the previous event in version 3.
        let reference_index = match self.clip.cast_version {
            CastVersion::V2 => 0,
            CastVersion::V3 => self.next_index.saturating_sub(1),
        };
        let ticks = self.clip.get_start_ticks(self.next_index, MICROSECONDS_PER_SECOND)
            - self.clip.get_start_ticks(reference_index, MICROSECONDS_PER_SECOND);
        let event = (ticks as f64 / f64::from(MICROSECONDS_PER_SECOND), "o", &self.pending_output);
        serde_json::to_writer(&mut self.out, &event).map_err(io::Error::from)?;
        self.pending_output.clear();
        self.next_index += 1;
        Ok(self.out.write_all(b"\n")?)
    }
}

fn build_header(clip: &Clip) -> Value {
    let theme = json!({
        "fg": clip.palette[Palette::FOREGROUND].to_string(),
        "bg": clip.palette[Palette::BACKGROUND].to_string(),
        "palette": BASIC_COLORS.map(|color| color.to_string()).join(":"),
    });
    let Size { cols, rows } = clip.size;
    let mut header = match clip.cast_version {
        CastVersion::V2 => json!({ "version": 2, "width": cols, "height": rows, "theme": theme }),
        CastVersion::V3 => {
            json!({ "version": 3, "term": { "cols": cols, "rows": rows, "theme": theme } })
        }
    };
    if let Some(title) = &clip.title {
        header["title"] = title.as_str().into();
    }
    header
}

impl<W: Write> Sink for CastSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        FrameFormat::from_clip(&self.clip).check_frame(frame)?;

        self.screen.draw_frame(frame, &mut self.pending_output);
        self.write_event()
    }

    /// Players stop at the last event, so an extra one gives the last frame its duration. It also
    /// restores the colours and the cursor of a real terminal.
    fn finish(&mut self) -> Result<()> {
        self.screen.reset_colors(&mut self.pending_output);
        self.pending_output.extend(["\x1b[", &self.clip.size.rows.to_string(), "H\x1b[?25h"]);
        self.write_event()?;
        Ok(self.out.flush()?)
    }
}
