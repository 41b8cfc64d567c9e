//! Frames, colours and timing as JSON, for other programs to play.

use std::io::Write;

use serde_json::{Value, json};

use crate::frame::FrameFormat;
use crate::{Cell, Clip, Frame, Result, Sink};

const FORMAT_VERSION: u32 = 1;
const MICROSECONDS_PER_SECOND: u32 = 1_000_000;

/// Writes one JSON object, with a line for each frame. A row is a list of `[text, ink, paper]`.
pub struct JsonSink<W> {
    out: W,
    clip: Clip,

    next_index: usize,
}

impl<W: Write> JsonSink<W> {
    /// A sink that writes to `out`, starting with the metadata.
    pub fn new(clip: &Clip, mut out: W) -> Result<Self> {
        write!(out, "{{\"version\":{FORMAT_VERSION}")?;
        for (key, value) in [
            ("title", json!(clip.title)),
            ("cols", json!(clip.size.cols)),
            ("rows", json!(clip.size.rows)),
            ("fps", json!(clip.fps)),
            ("loops", json!(clip.loops)),
            ("transparent", json!(clip.transparent)),
            ("palette", format_palette(clip)),
        ] {
            write!(out, ",\"{key}\":{value}")?;
        }
        write!(out, ",\"frames\":[")?;
        Ok(Self { out, clip: clip.clone(), next_index: 0 })
    }
}

/// Each colour as `#rrggbb`.
fn format_palette(clip: &Clip) -> Value {
    clip.palette.colors().iter().map(ToString::to_string).collect()
}

/// Splits a row into `(text, ink, paper)` runs of equal colours.
fn split_into_runs(row: &[Cell]) -> Vec<(String, u8, u8)> {
    row.chunk_by(|left, right| left.ink == right.ink && left.paper == right.paper)
        .map(|run| (run.iter().map(|cell| cell.glyph).collect(), run[0].ink, run[0].paper))
        .collect()
}

fn ticks_to_seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(MICROSECONDS_PER_SECOND)
}

impl<W: Write> Sink for JsonSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        FrameFormat::from_clip(&self.clip).check_frame(frame)?;

        let time =
            ticks_to_seconds(self.clip.get_start_ticks(self.next_index, MICROSECONDS_PER_SECOND));
        let duration = ticks_to_seconds(
            self.clip.get_duration_ticks(self.next_index, MICROSECONDS_PER_SECOND),
        );
        let separator = if self.next_index == 0 { "" } else { "," };
        write!(self.out, "{separator}\n{{\"time\":{time},\"duration\":{duration},\"rows\":")?;
        let rows: Vec<_> = frame.rows().map(split_into_runs).collect();
        serde_json::to_writer(&mut self.out, &rows).map_err(std::io::Error::from)?;
        self.next_index += 1;
        Ok(self.out.write_all(b"}")?)
    }

    fn finish(&mut self) -> Result<()> {
        self.out.write_all(b"\n]}\n")?;
        Ok(self.out.flush()?)
    }
}
