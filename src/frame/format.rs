//! Validation of the frames that a caller passes to a sink or a painter.

use super::clip::Clip;
use super::grid::{Frame, Size};
use crate::Result;
use crate::error::invalid;

/// What every frame of a clip must conform to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameFormat {
    size: Size,
    color_count: usize,
}

impl FrameFormat {
    pub fn from_clip(clip: &Clip) -> Self {
        Self { size: clip.size, color_count: clip.palette.colors().len() }
    }

    /// Fails if `frame` has another size, or an ink or a paper that is outside the palette.
    pub fn check_frame(self, frame: &Frame) -> Result<()> {
        let Self { size, color_count } = self;
        if frame.size() != size {
            return Err(invalid!("the frame is {} cells, but the clip is {size}", frame.size()));
        }
        // With no early exit, the loop has no branch and vectorises.
        let max_index = frame.cells().iter().fold(0, |max, cell| max.max(cell.ink.max(cell.paper)));
        if usize::from(max_index) >= color_count {
            return Err(invalid!(
                "the frame has an `ink` or `paper` of {max_index}, but the clip's palette has \
                 {color_count} colours"
            ));
        }
        Ok(())
    }
}
