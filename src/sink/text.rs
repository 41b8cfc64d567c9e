//! Plain text output.

use std::io::Write;

use crate::{Frame, Result, Sink};

/// Writes frames as UTF-8, with a line that holds only a form feed as the separator.
pub struct TextSink<W> {
    out: W,
    /// Between frames, it holds the separator.
    buffer: Vec<u8>,
}

impl<W: Write> TextSink<W> {
    /// A sink that writes to `out`.
    pub fn new(out: W) -> Self {
        Self { out, buffer: Vec::new() }
    }
}

impl<W: Write> Sink for TextSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        frame.write_text(&mut self.buffer);
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        self.buffer.extend(b"\x0c\n");
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}
