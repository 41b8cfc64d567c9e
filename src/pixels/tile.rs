//! Braille and block characters, drawn as geometry so that adjacent cells meet with no seam.
//!
//! Such a character divides its cell into a grid of equal *tiles*, and fills some of them.

use glam::Vec2;

use crate::frame::QUADRANT_BLOCKS;

/// The kind of tile that a character is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tile {
    Quarter,
    /// A horizontal strip of the cell's full width.
    Eighth,
    /// The whole cell, at an opacity from 0 to 255.
    Shade(u8),
    /// A disc in the centre of a square.
    Dot,
}

/// The number of tiles in a cell, along each axis.
#[derive(Clone, Copy)]
pub(crate) struct TileGrid {
    pub cols: usize,
    pub rows: usize,
}

impl Tile {
    /// The radius of a dot, as a fraction of the side of its square.
    pub const DOT_RADIUS: f32 = 0.38;

    pub fn grid(self) -> TileGrid {
        match self {
            Self::Quarter => TileGrid { cols: 2, rows: 2 },
            Self::Eighth => TileGrid { cols: 1, rows: 8 },
            Self::Shade(_) => TileGrid { cols: 1, rows: 1 },
            Self::Dot => TileGrid { cols: 2, rows: 4 },
        }
    }

    pub fn opacity(self) -> u8 {
        if let Self::Shade(opacity) = self { opacity } else { u8::MAX }
    }
}

/// The tiles that a character fills.
#[derive(Clone, Copy)]
pub(crate) struct TilePattern {
    pub tile: Tile,
    /// A bit for each tile, in row-major order from the least significant.
    pub mask: u8,
}

impl TilePattern {
    /// `None` if `glyph` is not made of tiles.
    pub fn from_glyph(glyph: char) -> Option<Self> {
        /// The bit of a braille code point for each dot, in row-major order.
        const BRAILLE_BITS: [usize; 8] = [0, 3, 1, 4, 2, 5, 6, 7];
        const SHADE_OPACITIES: [u8; 3] = [64, 128, 192];
        if let Some(mask) = QUADRANT_BLOCKS.iter().position(|&block| block == glyph) {
            return Some(Self { tile: Tile::Quarter, mask: mask as u8 });
        }
        match glyph {
            '\u{2800}'..='\u{28ff}' => {
                let mask = (0..8).map(|dot| (glyph as u8 >> BRAILLE_BITS[dot] & 1) << dot).sum();
                Some(Self { tile: Tile::Dot, mask })
            }
            '░'..='▓' => {
                let opacity = SHADE_OPACITIES[glyph as usize - '░' as usize];
                Some(Self { tile: Tile::Shade(opacity), mask: 1 })
            }
            '▁'..='▇' => {
                let empty_rows = 7 - (glyph as usize - '▁' as usize);
                Some(Self { tile: Tile::Eighth, mask: 0xff << empty_rows })
            }
            _ => None,
        }
    }

    /// The coverage of each pixel of a cell, from 0 to 255, in row-major order.
    pub(super) fn rasterize(self, width: usize, height: usize) -> Vec<u8> {
        (0..width * height)
            .map(|index| self.compute_coverage(index % width, index / width, width, height))
            .collect()
    }

    fn compute_coverage(self, x: usize, y: usize, width: usize, height: usize) -> u8 {
        const BAYER_MATRIX: [[u8; 2]; 2] = [[0, 128], [192, 64]];
        let grid = self.tile.grid();
        let col = (2 * x + 1) * grid.cols / (2 * width);
        let row = (2 * y + 1) * grid.rows / (2 * height);
        if self.mask >> (row * grid.cols + col) & 1 == 0 {
            return 0;
        }
        if self.tile != Tile::Dot {
            // There are too few coverage levels for the shades, so they are dithered.
            return if BAYER_MATRIX[y % 2][x % 2] < self.tile.opacity() { u8::MAX } else { 0 };
        }
        let tile_width = width as f32 / grid.cols as f32;
        let offset =
            [x, y].map(|coordinate| ((coordinate as f32 + 0.5) / tile_width).fract() - 0.5);
        let distance_from_center = Vec2::from(offset).length() * tile_width;
        ((Tile::DOT_RADIUS * tile_width + 0.5 - distance_from_center) * 255.0) as u8
    }
}
