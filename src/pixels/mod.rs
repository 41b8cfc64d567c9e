//! Rasterises frames of cells to images of indexed pixels.
//!
//! The *coverage* of a pixel is the fraction of it that a glyph covers, from 0 to 255. It is
//! quantised to a few *levels*, and each ink has a colour for each level.

#[cfg(feature = "formats")]
mod colors;
#[cfg(feature = "formats")]
mod font;
mod font_file;
#[cfg(feature = "formats")]
mod layout;
#[cfg(feature = "formats")]
mod painter;
#[cfg(feature = "formats")]
mod tile;

#[cfg(all(test, feature = "formats"))]
pub(crate) use font::Font;
#[cfg(feature = "logos")]
pub(crate) use font_file::{EMBEDDED_FONT, parse_font};
#[cfg(feature = "formats")]
pub use painter::Painter;
#[cfg(feature = "formats")]
pub(crate) use {
    layout::{Layout, PixelRect},
    painter::{CellBitmapId, PIXELS_PER_WORD},
    tile::{Tile, TileGrid, TilePattern},
};
