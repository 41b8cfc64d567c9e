//! Lays out text as centred lines of glyph outlines.

mod line;
pub(super) mod wrap;

use std::borrow::Cow;

use glam::Vec2;
use unicode_bidi::{Direction, Level, get_base_direction};
use unicode_normalization::UnicodeNormalization;

use super::region::Region;
use crate::error::invalid;
use crate::{Result, limits};
pub(super) use line::{CAP_HEIGHT, missing_glyph_error};
use line::{GLYPH_GAP, Typeface};

const MIN_LINE_HEIGHT: f32 = 1.3 * CAP_HEIGHT;

/// Returns the filled glyphs of `text`. Lines break at newlines, at a literal `\n`, and by
/// wrapping.
pub(super) fn layout_text(text: &str, font: Cow<'static, [u8]>) -> Result<Region> {
    limits::TEXT_LENGTH.check(text.chars().count())?;
    let text: String = text.nfc().collect();
    let text = text.replace("\\n", "\n");
    let mut typeface = Typeface::new(font)?;
    let mut lines = Vec::new();
    for paragraph in text.trim().lines() {
        let is_rtl = get_base_direction(paragraph) == Direction::Rtl;
        for line in wrap::wrap_paragraph(paragraph) {
            lines.push(
                typeface.layout_line(&line, if is_rtl { Level::rtl() } else { Level::ltr() })?,
            );
        }
    }
    let required_heights = lines.array_windows().filter_map(|[upper, lower]| {
        let [upper_min, _] = upper.bounds()?;
        let [_, lower_max] = lower.bounds()?;
        Some(lower_max.y - upper_min.y + GLYPH_GAP)
    });
    let line_height = required_heights.fold(MIN_LINE_HEIGHT, f32::max);
    for (row, line) in lines.iter_mut().enumerate() {
        let [min, max] = line.bounds().unwrap_or_default();
        line.translate(-Vec2::new(min.midpoint(max).x, row as f32 * line_height));
    }
    let region = Region::union(&lines);
    if region.bounds().is_none() {
        return Err(invalid!("the text is blank: write some, as in `text:Hello`"));
    }
    Ok(region)
}
