//! Text output with SGR colour sequences.

use std::io::Write;

use crate::frame::FrameFormat;
use crate::frame::ansi::SgrEncoder;
use crate::{Clip, Frame, Result, Sink};

/// Writes frames laid out as [`TextSink`](crate::TextSink) does, in colour on the terminal's default
/// background. Each line ends with a reset, and nothing moves the cursor.
pub struct AnsiSink<W> {
    out: W,
    encoder: SgrEncoder,
    frame_format: FrameFormat,
    /// Between frames, it holds the separator.
    buffer: String,
}

impl<W: Write> AnsiSink<W> {
    /// A sink that writes to `out`.
    pub fn new(clip: &Clip, out: W) -> Self {
        Self {
            out,
            encoder: SgrEncoder::new(&clip.palette, clip.colors, false),
            frame_format: FrameFormat::from_clip(clip),
            buffer: String::new(),
        }
    }
}

impl<W: Write> Sink for AnsiSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.frame_format.check_frame(frame)?;
        self.encoder.write_lines(frame, &mut self.buffer);
        self.out.write_all(self.buffer.as_bytes())?;
        self.buffer.replace_range(.., "\x0c\n");
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}
