//! The data that passes from the renderer to the sinks.
//!
//! A *frame* is a grid of *cells*. A cell has a *glyph* (its character), an *ink* (its foreground
//! colour) and a *paper* (its background colour). Ink and paper are indices into a *palette*. A
//! *clip* holds what all frames of an animation have in common: size, timing and palette.

pub(crate) mod ansi;
mod clip;
mod format;
mod grid;
mod palette;

pub(crate) use clip::CELL_WIDTH_PER_EM;
pub use clip::{CastVersion, Clip, Colors};
pub(crate) use format::FrameFormat;
pub use grid::{Cell, Frame, Size};
pub(crate) use grid::{CellPosition, QUADRANT_BLOCKS};
pub use palette::Palette;
