//! Paints frames as images of indexed colours.
//!
//! Each distinct cell is rasterised once to a *cell bitmap*, which is cached and then copied.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::colors::{LEVELS, PixelColors};
use super::font::Font;
use super::layout::Layout;
use crate::frame::FrameFormat;
use crate::{Cell, Clip, Frame, Palette, Result, Rgb};

/// The rows of a cell bitmap are stored in words of this many pixels, padded with zeros.
pub(crate) const PIXELS_PER_WORD: usize = 8;
/// The cache is emptied above this size, which two-colour block glyphs can reach.
const MAX_CACHE_BYTES: usize = 1 << 20;

/// Paints frames as every pixel output shows them.
///
/// A pixel is an index into [`colors`](Self::colors), where 0 is the background. The colours are
/// known beforehand, each ink at each level of coverage, so nothing is ever quantised.
pub struct Painter {
    pub(crate) layout: Layout,
    frame_format: FrameFormat,
    color_table: PixelColors,
    font: Font,
    /// For each glyph, the coverage of each pixel, row by row.
    glyph_coverages: FxHashMap<char, Vec<u8>>,
    /// The cached cell bitmaps, keyed by `Cell::to_bits`.
    bitmap_ids: FxHashMap<u64, CellBitmapId>,
    /// The pixel rows of all cached bitmaps.
    bitmap_words: Vec<[u8; PIXELS_PER_WORD]>,
}

impl std::fmt::Debug for Painter {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Painter of {} colours in {:?}", self.colors().len(), self.layout)
    }
}

/// The offset of a cached cell bitmap in the painter's `bitmap_words`.
#[derive(Clone, Copy)]
pub(crate) struct CellBitmapId(usize);

/// The coverage at which each level starts. Closely spaced thresholds keep strokes sharp, but in
/// small cells they drop thin strokes, which are needed where no tint shows the shape.
fn choose_thresholds(cell_width: usize, cell: Cell) -> [u8; LEVELS - 1] {
    if cell_width < 9 && cell.paper == Palette::BACKGROUND {
        [43, 128, 213]
    } else {
        [96, 128, 160]
    }
}

impl Painter {
    /// A painter for the frames of a clip.
    pub fn new(clip: &Clip) -> Result<Self> {
        let layout = Layout::from_clip(clip)?;
        Ok(Self {
            layout,
            frame_format: FrameFormat::from_clip(clip),
            color_table: PixelColors::new(clip),
            font: Font::new(clip.font.clone(), layout.cell_width)?,
            glyph_coverages: FxHashMap::default(),
            bitmap_ids: FxHashMap::default(),
            bitmap_words: Vec::new(),
        })
    }

    /// The width and height of the picture in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.layout.width, self.layout.height)
    }

    /// The colours that pixels refer to. There are at most 193.
    pub fn colors(&self) -> &[Rgb] {
        &self.color_table.colors
    }

    /// [`colors`](Self::colors) with alpha. In a transparent clip, antialiased edges are translucent.
    pub fn rgba(&self, clip: &Clip) -> Vec<[u8; 4]> {
        let mut rgba: Vec<_> =
            self.colors().iter().map(|&color| add_alpha(color, u8::MAX)).collect();
        if clip.transparent {
            // In reverse, so that a shared edge entry gets the colour of the first ink that uses it.
            for (&ink, levels) in
                clip.palette.colors().iter().zip(&self.color_table.inks).skip(1).rev()
            {
                for (level, &color) in levels.iter().enumerate() {
                    rgba[usize::from(color)] = add_alpha(ink, (255 * level / (LEVELS - 1)) as u8);
                }
            }
            rgba[0] = add_alpha(self.colors()[0], 0);
        }
        rgba
    }

    /// The pixels of a frame, row by row.
    ///
    /// Fails if the font lacks one of the characters, or if the frame does not match the clip's
    /// size and palette.
    pub fn paint(&mut self, frame: &Frame) -> Result<Vec<u8>> {
        self.frame_format.check_frame(frame)?;
        let Layout { cell_width, cell_height, left, top, width, height } = self.layout;
        let mut pixels = vec![0; width * height];
        for (row, cells) in frame.rows().enumerate() {
            self.evict_cache_if_full();
            for (col, &cell) in cells.iter().enumerate().filter(|(_, cell)| **cell != Cell::BLANK) {
                let bitmap = self.get_bitmap(cell)?;
                for y in 0..cell_height {
                    let start = (top + row * cell_height + y) * width + left + col * cell_width;
                    pixels[start..][..cell_width].copy_from_slice(
                        &self.get_bitmap_row(bitmap, y).as_flattened()[..cell_width],
                    );
                }
            }
        }
        Ok(pixels)
    }

    /// Empties the bitmap cache if it is over its limit, which invalidates every `CellBitmapId`.
    pub(crate) fn evict_cache_if_full(&mut self) {
        if self.bitmap_words.len() * PIXELS_PER_WORD > MAX_CACHE_BYTES {
            self.bitmap_words.clear();
            self.bitmap_ids.clear();
        }
    }

    /// Looks up the bitmap of `cell`, and rasterises it on a cache miss.
    #[inline(always)]
    pub(crate) fn get_bitmap(&mut self, cell: Cell) -> Result<CellBitmapId> {
        match self.bitmap_ids.get(&cell.to_bits()) {
            Some(&id) => Ok(id),
            None => self.rasterize_cell(cell),
        }
    }

    fn rasterize_cell(&mut self, cell: Cell) -> Result<CellBitmapId> {
        let coverages = match self.glyph_coverages.entry(cell.glyph) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.font.rasterize_glyph(cell.glyph)?),
        };
        let id = CellBitmapId(self.bitmap_words.len());
        let colors = self.color_table.get_cell_colors(cell);
        let thresholds = choose_thresholds(self.layout.cell_width, cell);
        let words =
            coverages.chunks(self.layout.cell_width).flat_map(|row| row.chunks(PIXELS_PER_WORD));
        self.bitmap_words.extend(words.map(|coverages| {
            let mut word = [0; PIXELS_PER_WORD];
            for (pixel, &coverage) in word.iter_mut().zip(coverages) {
                *pixel = colors[thresholds.partition_point(|&threshold| threshold <= coverage)];
            }
            word
        }));
        self.bitmap_ids.insert(cell.to_bits(), id);
        Ok(id)
    }

    #[inline(always)]
    pub(crate) fn get_bitmap_row(&self, id: CellBitmapId, y: usize) -> &[[u8; PIXELS_PER_WORD]] {
        let words_per_row = self.layout.cell_width.div_ceil(PIXELS_PER_WORD);
        &self.bitmap_words[id.0 + y * words_per_row..][..words_per_row]
    }
}

fn add_alpha(Rgb([r, g, b]): Rgb, alpha: u8) -> [u8; 4] {
    [r, g, b, alpha]
}
