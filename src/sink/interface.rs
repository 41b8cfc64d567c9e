//! The trait that every sink implements.

use crate::{Frame, Result};

/// Consumes the frames of a [`Clip`](crate::Clip) in order.
///
/// This crate's sinks that are created from a clip return an error for a frame of another size, or
/// with an ink or a paper outside the clip's palette.
pub trait Sink {
    /// Consumes the next frame.
    fn frame(&mut self, frame: &Frame) -> Result<()>;

    /// Consumes a batch of frames. A sink that can encode them in parallel overrides this.
    fn frames(&mut self, frames: &[Frame]) -> Result<()> {
        frames.iter().try_for_each(|frame| self.frame(frame))
    }

    /// Writes the trailer, if there is one, and flushes.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Collects the frames.
impl Sink for Vec<Frame> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.push(frame.clone());
        Ok(())
    }
}
