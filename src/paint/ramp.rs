//! A *ramp* is a list of glyphs in order of *weight*: how much of its cell a glyph covers, from 0 to 1.

use std::fmt;
use std::str::FromStr;

use unicode_width::UnicodeWidthChar;

use crate::error::invalid;
use crate::{Error, Result, limits};

const RAMPS: &[(&str, &str)] = &[
    ("classic", ".,-~:;=!*#$@"),
    // It has no dashes, which would be mistaken for edges.
    ("calm", ".:;+*x%$@"),
    ("detailed", ".'-:,;~^=+*<ctjoxkZ#8%&$W@"),
    ("dots", ".·:•●"),
    ("digits", "17423908"),
    ("shades", "░▒▓█"),
    ("bars", "▁▂▃▄▅▆▇█"),
];

/// Characters from the lightest to the heaviest: dark to bright, on a dark background.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ramp {
    text: String,
    glyphs: Vec<char>,
}

impl Ramp {
    /// The ramps that have names. [`parse`](str::parse) takes a name, or any characters.
    pub const NAMED: &[(&str, &str)] = RAMPS;

    pub(crate) fn glyph_count(&self) -> usize {
        self.glyphs.len()
    }

    /// The character for a weight from 0 to 1.
    #[inline(always)]
    pub(crate) fn get_glyph(&self, weight: f32) -> char {
        self.glyphs[find_bin(weight, self.glyphs.len())]
    }
}

/// The index of the bin that holds `fraction`, among `bin_count` equal bins from 0 to 1.
#[inline(always)]
pub(crate) fn find_bin(fraction: f32, bin_count: usize) -> usize {
    ((fraction * f32::from(bin_count as u16)) as u16 as usize).min(bin_count - 1)
}

/// The characters of `text`. It fails unless each is exactly one cell wide.
pub(crate) fn split_into_cells(text: &str) -> Result<Vec<char>> {
    let check = |glyph: char| {
        let code = glyph as u32;
        match glyph.width() {
            Some(1) if !matches!(glyph, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}') => {
                Ok(glyph)
            }
            Some(2) => Err(invalid!("`{glyph}` (U+{code:04X}) is two cells wide, and must be one")),
            Some(0) => Err(invalid!("U+{code:04X} has no width, and must be one cell wide")),
            _ => Err(invalid!("U+{code:04X} is a control character, which cannot be drawn")),
        }
    };
    text.chars().map(check).collect()
}

impl FromStr for Ramp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = RAMPS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let glyphs = split_into_cells(named.map_or(text, |(_, glyphs)| glyphs))?;
        limits::RAMP_LENGTH.check(glyphs.len())?;
        if glyphs.iter().all(|glyph| glyph.is_whitespace()) {
            return Err(invalid!("a ramp needs at least one visible character"));
        }
        Ok(Self { text: text.into(), glyphs })
    }
}

impl fmt::Display for Ramp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(all(test, feature = "formats"))]
mod tests {
    use super::*;
    use crate::pixels::Font;

    #[test]
    fn each_step_of_the_calm_ramp_has_more_ink_than_the_last() {
        let mut font = Font::new(None, 48).unwrap();
        let ink = |glyph| {
            font.rasterize_glyph(glyph).unwrap().iter().map(|&coverage| u32::from(coverage)).sum()
        };
        let inks: Vec<u32> = "calm".parse::<Ramp>().unwrap().glyphs.into_iter().map(ink).collect();
        assert!(inks.is_sorted_by(|a, b| a < b), "{inks:?}");
    }
}
