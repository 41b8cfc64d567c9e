//! Rasterises a glyph to the coverage of each pixel of a cell.

use std::sync::Arc;

use swash::FontRef;
use swash::scale::ScaleContext;
use swash::scale::outline::Outline;
use swash::zeno::{Mask, Origin, Placement, Vector};

use super::font_file::{EMBEDDED_FONT, parse_font};
use super::tile::TilePattern;
use crate::Result;
use crate::error::invalid;
use crate::frame::CELL_WIDTH_PER_EM;

pub(crate) struct Font {
    /// The font file, or `None` for the embedded font.
    custom_bytes: Option<Arc<[u8]>>,
    /// Identifies the font in the scaler's cache, though it is parsed again for each glyph.
    cache_key: swash::CacheKey,
    context: ScaleContext,
    cell_width: usize,
}

impl Font {
    pub fn new(custom_bytes: Option<Arc<[u8]>>, cell_width: usize) -> Result<Self> {
        let bytes = custom_bytes.as_deref().unwrap_or(EMBEDDED_FONT);
        let cache_key = parse_font(bytes).map_err(|error| error.with_option("font"))?.key;
        Ok(Self { custom_bytes, cache_key, context: ScaleContext::new(), cell_width })
    }

    /// The coverage of each pixel of a cell, from 0 to 255, in row-major order.
    pub fn rasterize_glyph(&mut self, glyph: char) -> Result<Vec<u8>> {
        let width = self.cell_width;
        let height = 2 * width;
        if let Some(pattern) = TilePattern::from_glyph(glyph) {
            return Ok(pattern.rasterize(width, height));
        }
        let bytes = self.custom_bytes.as_deref().unwrap_or(EMBEDDED_FONT);
        let font = FontRef { key: self.cache_key, ..parse_font(bytes)? };
        let glyph_id = font.charmap().map(glyph);
        if glyph_id == 0 {
            let code_point = glyph as u32;
            return Err(invalid!(
                "the font has no `{glyph}` (U+{code_point:04X}); set `font` to one that has it"
            ));
        }

        // A glyph that is wider than the cell, as in a proportional font, is scaled down.
        let em_size = width as f32 / CELL_WIDTH_PER_EM;
        let advance = font.glyph_metrics(&[]).scale(em_size).advance_width(glyph_id);
        let scale = (width as f32 / advance).min(1.0);
        let metrics = font.metrics(&[]).scale(em_size);
        let baseline = ((height as f32 + metrics.ascent - metrics.descent) / 2.0).round() as i32;
        let left = ((width as f32 - advance * scale) / 2.0).round() as i32;

        let mut pixels = vec![0; width * height];
        let mut scaler = self.context.builder(font).size(em_size * scale).hint(true).build();
        let Some(outline) = scaler.scale_outline(glyph_id) else { return Ok(pixels) };
        // Of eight subpixel offsets, use the one with the least partial coverage.
        let GlyphMask { coverages, placement } = (-3..=4_i8)
            .map(|eighths| GlyphMask::from_outline(&outline, f32::from(eighths) / 8.0))
            .min_by_key(GlyphMask::measure_blur)
            .unwrap_or_default();
        for (index, &coverage) in (0_u32..).zip(&coverages) {
            let x = (left + placement.left + (index % placement.width) as i32) as usize;
            let y = (baseline - placement.top + (index / placement.width) as i32) as usize;
            if x < width && y < height {
                pixels[y * width + x] = coverage;
            }
        }
        Ok(pixels)
    }
}

/// The coverage of the pixels in a glyph's bounding box.
#[derive(Default)]
struct GlyphMask {
    coverages: Vec<u8>,
    placement: Placement,
}

impl GlyphMask {
    fn from_outline(outline: &Outline, subpixel_x: f32) -> Self {
        let offset = Vector::new(subpixel_x, 0.0);
        let mut coverages = Vec::new();
        let placement = Mask::new(outline.path())
            .origin(Origin::BottomLeft)
            .offset(offset)
            .render_offset(offset)
            .inspect(|format, width, height| coverages.resize(format.buffer_size(width, height), 0))
            .render_into(&mut coverages, None);
        Self { coverages, placement }
    }

    /// The summed distance of each pixel from being empty or fully covered.
    fn measure_blur(&self) -> u32 {
        self.coverages.iter().map(|&coverage| u32::from(coverage.min(255 - coverage))).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_font_with_missing_table() {
        for tag in [b"head", b"hhea", b"hmtx", b"maxp"] {
            let mut damaged = EMBEDDED_FONT.to_vec();
            let tag_offset = damaged.windows(4).position(|bytes| bytes == tag).unwrap();
            damaged[tag_offset + 3] += 1;
            let error = Font::new(Some(damaged.into()), 10).err().unwrap();
            assert!(error.to_string().contains("damaged"));
        }
    }
}
