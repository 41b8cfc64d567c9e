//! Matching existing files against an output path that has not been expanded.
//!
//! The *base directory* of a pattern is its fixed prefix: the directories before its first
//! placeholder or frame index. Every expansion of the pattern is inside it.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::format::Format;
use super::numbering::Numbering;
use super::placeholders::{Token, parse_path_template};
use crate::Result;
use crate::error::InFile;
use crate::input::{decode_path, encode_path};

/// An output path with its placeholders and frame index as wildcards.
#[derive(Clone, Debug)]
pub struct OutputPattern {
    /// The fixed prefix. It is `.` if there is none.
    pub base_directory: PathBuf,
    /// Whether its extension is that of a golden.
    pub is_golden: bool,
    /// The remainder of the pattern, relative to `base_directory`.
    segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    Literal(String),
    /// One or more characters other than `/`.
    Name,
    /// One or more characters.
    Path,
    /// One or more digits.
    FrameIndex,
}

impl OutputPattern {
    /// Parses an output path, as written on the command line or in a manifest.
    pub fn parse(pattern: &Path) -> Result<Self> {
        let mut segments = parse_segments(pattern).in_file(pattern)?;
        let mut base_directory = PathBuf::from(".");
        if let Some(Segment::Literal(prefix)) = segments.first_mut()
            && let Some(separator_offset) = prefix.rfind('/')
        {
            base_directory = decode_path(&prefix[..=separator_offset]);
            prefix.drain(..=separator_offset);
        }
        let is_golden = matches!(Format::from_extension(pattern), Ok(Some(Format::Golden)));
        Ok(Self { base_directory, is_golden, segments })
    }

    /// Whether it can match more than one file.
    pub fn has_wildcard(&self) -> bool {
        self.segments.len() > 1
    }

    /// Whether it can match files in subdirectories of the base directory.
    pub fn is_recursive(&self) -> bool {
        self.segments.iter().any(|segment| match segment {
            Segment::Literal(text) => text.contains('/'),
            _ => *segment == Segment::Path,
        })
    }

    /// Whether `path`, which starts with the base directory, is a possible expansion.
    pub fn is_match(&self, path: &Path) -> bool {
        let Ok(relative_path) = path.strip_prefix(&self.base_directory) else { return false };
        let text = encode_path(relative_path).replace(MAIN_SEPARATOR, "/");
        // The offsets in `text` at which the segments so far can end.
        let mut offsets = BTreeSet::from([0]);
        for segment in &self.segments {
            let mut next_offsets = BTreeSet::new();
            for offset in offsets {
                let lengths = segment.find_match_lengths(&text[offset..]);
                next_offsets.extend(lengths.into_iter().map(|length| offset + length));
            }
            offsets = next_offsets;
        }
        offsets.contains(&text.len())
    }
}

impl Segment {
    /// The length in bytes of each prefix of `text` that this segment matches.
    fn find_match_lengths(&self, text: &str) -> Vec<usize> {
        let accepts: fn(char) -> bool = match self {
            Self::Literal(literal) if text.starts_with(literal) => return vec![literal.len()],
            Self::Literal(_) => return Vec::new(),
            Self::Name => |character| character != '/',
            Self::Path => |_| true,
            Self::FrameIndex => |character| character.is_ascii_digit(),
        };
        text.char_indices()
            .take_while(|&(_, character)| accepts(character))
            .map(|(offset, character)| offset + character.len_utf8())
            .collect()
    }
}

fn parse_segments(pattern: &Path) -> Result<Vec<Segment>> {
    let Some(numbering) = Numbering::from_path(pattern) else {
        return parse_unnumbered_segments(&encode_path(pattern));
    };
    let mut segments = parse_unnumbered_segments(&numbering.prefix)?;
    segments.push(Segment::FrameIndex);
    segments.extend(parse_unnumbered_segments(&numbering.suffix)?);
    Ok(segments)
}

fn parse_unnumbered_segments(template: &str) -> Result<Vec<Segment>> {
    let segments = parse_path_template(template)?.into_iter().map(|token| match token {
        Token::Literal(text) => Segment::Literal(text.replace(MAIN_SEPARATOR, "/")),
        Token::Name | Token::Theme => Segment::Name,
        Token::Path => Segment::Path,
    });
    Ok(segments.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_exactly_its_possible_expansions() {
        for (pattern, path, expected) in [
            ("docs/{path}.png", "docs/lids/top.png", true),
            ("docs/{name}.png", "docs/lids/top.png", false),
            ("docs/{name}.png", "docs/top.gif", false),
            ("docs/part-{name}/%02d.txt", "docs/part-é/07.txt", true),
            ("docs/part-{name}/%02d.txt", "docs/part-a/xy.txt", false),
            ("{{name}}{theme}.gif", "./{name}dark.gif", true),
            ("{{name}}{theme}.gif", "./dark.gif", false),
        ] {
            let parsed = OutputPattern::parse(Path::new(pattern)).unwrap();
            assert_eq!(parsed.is_match(Path::new(path)), expected, "{pattern} and {path}");
        }
    }
}
