//! The properties of an animation that a sink needs before the first frame.

use std::sync::Arc;

use super::grid::Size;
use super::palette::Palette;

/// The width of a cell, as a fraction of the font size.
pub(crate) const CELL_WIDTH_PER_EM: f32 = 0.625;

/// The colour depth of terminal outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colors {
    /// No colour escape sequences.
    None,
    /// The nearest of the 16 basic colours.
    Basic,
    /// The nearest of the 256 indexed colours.
    Indexed,
    /// 24-bit colour.
    True,
}

/// The versions of the asciicast format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastVersion {
    /// Supported by every player.
    V2,
    /// For asciinema 3.
    V3,
}

/// The size, timing, colours and presentation of a sequence of frames.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clip {
    /// The size of every frame.
    pub size: Size,
    /// The number of frames.
    pub frames: usize,
    /// Frames per second.
    pub fps: f64,
    /// Seconds added to the duration of the last frame.
    pub hold: f64,
    /// How many times the clip plays, or 0 to loop indefinitely.
    pub loops: u16,
    /// The colours that cells refer to.
    pub palette: Palette,
    /// The colour depth of terminal outputs.
    pub colors: Colors,
    /// Whether the background is transparent.
    pub transparent: bool,
    /// A title, for formats that can store one.
    pub title: Option<String>,
    /// The version in which casts are written.
    pub cast_version: CastVersion,
    /// The bytes of a TrueType or OpenType font, to use instead of the embedded one.
    pub font: Option<Arc<[u8]>>,
    /// The size of the font in pixels.
    pub font_size: usize,
    /// The margin around the grid, in pixels. The default is the width of a cell.
    pub padding: Option<usize>,
    /// The width of the whole picture in pixels, which overrides `font_size`.
    pub width: Option<usize>,
    /// The height of the whole picture in pixels, which overrides `font_size`.
    pub height: Option<usize>,
    /// Whether its frames may differ. If not, a GIF, a PNG or an SVG stores a single frame.
    pub moves: bool,
    /// Whether its motion ends, so that its [`still`](Self::still) is the last frame, not the first.
    pub once: bool,
}

impl Clip {
    /// A clip in 24-bit colour that loops indefinitely.
    pub fn new(size: Size, frames: usize, fps: f64, palette: Palette) -> Self {
        Self {
            size,
            frames,
            fps,
            hold: 0.0,
            loops: 0,
            palette,
            colors: Colors::True,
            transparent: false,
            title: None,
            cast_version: CastVersion::V2,
            font: None,
            font_size: 16,
            padding: None,
            width: None,
            height: None,
            moves: true,
            once: false,
        }
    }

    /// The index of the frame to display where animation is not supported.
    pub fn still(&self) -> usize {
        if self.once { self.frames - 1 } else { 0 }
    }

    /// Fails if frames would last 10 ms or less, which browsers play as 100 ms in `format`.
    #[cfg(feature = "formats")]
    pub(crate) fn check_browser_frame_rate(&self, format: &str) -> crate::Result<()> {
        const MAX_FPS: f64 = 90.0;
        if self.frames > 1 && self.fps > MAX_FPS {
            return Err(crate::error::invalid!(
                "browsers play {format} of over {MAX_FPS} frames a second at 10, and `--fps` is \
                 {}: lower it, or write an .mp4",
                self.fps
            ));
        }
        Ok(())
    }

    /// A copy of the clip, reduced to a single frame if it has no motion.
    #[cfg(feature = "formats")]
    pub(crate) fn merge_static_frames(&self) -> Self {
        Self { frames: if self.moves { self.frames } else { 1 }, ..self.clone() }
    }

    /// The start time of frame `index`, in seconds. Past the last frame, it includes `hold`.
    pub fn time(&self, index: usize) -> f64 {
        index as f64 / self.fps + if index >= self.frames { self.hold } else { 0.0 }
    }

    /// The duration of one loop, in seconds.
    pub fn duration(&self) -> f64 {
        self.time(self.frames)
    }

    /// [`time`](Self::time) in whole ticks.
    #[cfg(feature = "formats")]
    pub(crate) fn get_start_ticks(&self, index: usize, ticks_per_second: u32) -> u64 {
        (self.time(index) * f64::from(ticks_per_second)).round() as u64
    }

    /// The duration of frame `index` in whole ticks. Rounding errors do not accumulate over frames.
    #[cfg(feature = "formats")]
    pub(crate) fn get_duration_ticks(&self, index: usize, ticks_per_second: u32) -> u64 {
        self.get_start_ticks(index + 1, ticks_per_second)
            - self.get_start_ticks(index, ticks_per_second)
    }
}
