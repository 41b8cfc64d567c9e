//! Encodes frames as ANSI escape sequences: `sgr` sets the colours, and `screen` moves the cursor.

mod screen;
mod sgr;

pub(crate) use screen::Screen;
#[cfg(feature = "formats")]
pub(crate) use sgr::BASIC_COLORS;
pub(crate) use sgr::SgrEncoder;
