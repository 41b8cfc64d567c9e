//! The colour table of an image: the palette, and the blends at the antialiased edges of glyphs.

use glam::Vec3;

use crate::color::find_nearest_color;
use crate::{Cell, Clip, Palette, Rgb};

/// The number of levels to which a glyph can cover a pixel, from none to all.
pub(super) const LEVELS: usize = 4;
/// Blends that are closer than this in Oklab share an entry. The hue of so thin a line is invisible.
const MIN_BLEND_DISTANCE: f32 = 0.05;

pub(super) struct PixelColors {
    pub colors: Vec<Rgb>,
    /// For each ink, its entry at each level of coverage on the background.
    pub inks: Vec<[u8; LEVELS]>,
    oklab_colors: Vec<Vec3>,
}

impl PixelColors {
    pub fn new(clip: &Clip) -> Self {
        let palette = &clip.palette;
        let mut colors = palette.colors().to_vec();
        let mut faint_blends = Blends::default();
        let mut strong_blends = Blends::default();
        let mut inks = vec![[Palette::BACKGROUND; LEVELS]];
        for ink in 1..palette.colors().len() as u8 {
            let background = palette[Palette::BACKGROUND];
            let faint =
                faint_blends.find_or_add(background.blend(palette[ink], 1.0 / 3.0), &mut colors);
            let strong =
                strong_blends.find_or_add(background.blend(palette[ink], 2.0 / 3.0), &mut colors);
            inks.push([Palette::BACKGROUND, faint, strong, ink]);
        }
        Self { oklab_colors: colors.iter().map(|color| color.to_oklab()).collect(), colors, inks }
    }

    /// The entry for a cell's pixels at each level. The table has no blends of its own for each pair
    /// of ink and paper, so a glyph on a paper has one edge level, in the nearest colour.
    pub fn get_cell_colors(&self, Cell { ink, paper, .. }: Cell) -> [u8; LEVELS] {
        if paper == Palette::BACKGROUND {
            return self.inks[usize::from(ink)];
        }
        let edge = self.colors[usize::from(paper)].blend(self.colors[usize::from(ink)], 0.6);
        let edge = find_nearest_color(edge.to_oklab(), self.oklab_colors.iter().copied()) as u8;
        [paper, paper, edge, ink]
    }
}

/// The blends of one level of coverage, each in Oklab and with its index in the table.
#[derive(Default)]
struct Blends(Vec<(Vec3, u8)>);

impl Blends {
    /// The index of a blend that is close to `color`. If there is none, `color` is added to `table`.
    fn find_or_add(&mut self, color: Rgb, table: &mut Vec<Rgb>) -> u8 {
        let lab = color.to_oklab();
        if let Some(&(other, index)) =
            self.0.get(find_nearest_color(lab, self.0.iter().map(|(other, _)| *other)))
            && other.distance(lab) < MIN_BLEND_DISTANCE
        {
            return index;
        }
        let index = table.len() as u8;
        self.0.push((lab, index));
        table.push(color);
        index
    }
}
