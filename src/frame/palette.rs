//! The indexed colours of a clip, which are fixed before its first frame.

use std::ops::Index;

use crate::Rgb;

/// The background, the foreground, and the other inks. Index it with a cell's `ink` or `paper`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Palette(Vec<Rgb>);

impl Palette {
    /// The index of the background.
    pub const BACKGROUND: u8 = 0;
    /// The index of the ink of captions, and of everything when there is no colour.
    pub const FOREGROUND: u8 = 1;
    /// The maximum number of inks, including the foreground. It leaves room in a GIF's colour
    /// table for their antialiased edges.
    pub const MAX_INKS: usize = 64;

    /// A palette in which `inks` take the indices from 2.
    ///
    /// # Panics
    /// If the number of inks exceeds [`MAX_INKS`](Self::MAX_INKS).
    pub fn new(background: Rgb, foreground: Rgb, inks: impl IntoIterator<Item = Rgb>) -> Self {
        let mut palette = Self(vec![background, foreground]);
        palette.append(inks);
        palette
    }

    /// Adds inks, and returns the index of the first.
    ///
    /// # Panics
    /// If the number of inks exceeds [`MAX_INKS`](Self::MAX_INKS).
    pub fn append(&mut self, inks: impl IntoIterator<Item = Rgb>) -> u8 {
        let first_index = self.0.len() as u8;
        self.0.extend(inks);
        assert!(
            self.0.len() <= 1 + Self::MAX_INKS,
            "a palette holds at most {} inks",
            Self::MAX_INKS
        );
        first_index
    }

    /// Every colour, in the order of the indices.
    pub fn colors(&self) -> &[Rgb] {
        &self.0
    }
}

impl Index<u8> for Palette {
    type Output = Rgb;

    fn index(&self, index: u8) -> &Rgb {
        &self.0[usize::from(index)]
    }
}
