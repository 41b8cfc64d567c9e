//! The embedded font, and validation of font files.

use swash::FontRef;

use crate::Result;
use crate::error::invalid;

/// An extra-bold weight, because a picture made of characters needs high glyph coverage.
pub(crate) static EMBEDDED_FONT: &[u8] = include_bytes!("../../fonts/JetBrainsMono-ExtraBold.ttf");

/// Parses the first font in a file. Fails if it lacks a table that swash reads unchecked.
pub(crate) fn parse_font(bytes: &[u8]) -> Result<FontRef<'_>> {
    let font = FontRef::from_index(bytes, 0).filter(has_required_tables);
    font.ok_or_else(|| invalid!("not a TrueType or OpenType font, or a damaged one"))
}

fn has_required_tables(font: &FontRef) -> bool {
    const REQUIRED_TAGS: [&[u8; 4]; 4] = [b"head", b"maxp", b"hmtx", b"cmap"];
    let horizontal_header = font.table(swash::tag_from_bytes(b"hhea"));
    // The field `numberOfHMetrics`.
    let advance_count = horizontal_header.and_then(|header| header.get(34..36));
    REQUIRED_TAGS.into_iter().all(|tag| font.table(swash::tag_from_bytes(tag)).is_some())
        && advance_count.is_some_and(|count| count != [0, 0])
        && font.metrics(&[]).units_per_em > 0
}
