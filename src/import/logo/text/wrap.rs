//! Balanced word wrapping: the narrowest greedy wrap that uses the minimum number of lines.
//!
//! A *segment* is the text between two break opportunities. Widths are in terminal columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Text up to this width is not wrapped. A glyph needs about twelve columns of the output, so this
/// many fill it.
const MIN_WRAP_WIDTH: usize = 12;

/// A word is broken at its hyphens only if it is wider than this.
const MAX_UNBROKEN_WIDTH: usize = 14;

/// The ratio of line width to line count at which a block has the aspect ratio of the output.
const BLOCK_ASPECT: f32 = 2.5;

const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// Wraps `paragraph` into balanced lines, converting all whitespace to ASCII spaces.
pub(crate) fn wrap_paragraph(paragraph: &str) -> Vec<String> {
    let is_break = |c: char| c.is_whitespace() && !NO_BREAK_SPACES.contains(&c);
    let paragraph = paragraph.replace(is_break, " ");
    let segments: Vec<&str> = paragraph.split_inclusive(' ').flat_map(split_word).collect();
    let longest = segments.iter().map(|segment| segment.trim_end().width()).max().unwrap_or(0);
    let block_width = (BLOCK_ASPECT * paragraph.width() as f32).sqrt() as usize;
    let max_width = MIN_WRAP_WIDTH.max(block_width).max(longest);
    let min_line_count = fill_lines(&segments, max_width).len();
    let balanced = (longest..=max_width)
        .map(|width| fill_lines(&segments, width))
        .find(|lines| lines.len() <= min_line_count);
    balanced.iter().flatten().map(|line| line.trim().replace(NO_BREAK_SPACES, " ")).collect()
}

/// Splits a long word after hyphens and after wide characters, since Chinese and Japanese have no
/// spaces.
fn split_word(word: &str) -> Vec<&str> {
    let is_long = word.trim_end().width() > MAX_UNBROKEN_WIDTH;
    let mut segments = Vec::new();
    let mut start = 0;
    for (before, (offset, after)) in word.chars().zip(word.char_indices().skip(1)) {
        if is_long && after.is_alphanumeric() && (before == '-' || before.width() == Some(2)) {
            segments.push(&word[start..offset]);
            start = offset;
        }
    }
    segments.push(&word[start..]);
    segments
}

fn fill_lines(segments: &[&str], width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for segment in segments {
        let visible_width = segment.trim_end().width();
        match lines.last_mut() {
            Some(line)
                if visible_width == 0
                    || line.trim().is_empty()
                    || line.width() + visible_width <= width =>
            {
                line.push_str(segment);
            }
            _ => lines.push((*segment).into()),
        }
    }
    lines
}
