//! The options from which a colour map is built.

use super::adjustments::Adjustments;
use super::gradient::Gradient;
use super::theme::Theme;
use crate::{Palette, Rgb};

/// The default of the option `tint` in image formats.
pub(crate) const DEFAULT_TINT: f32 = 0.5;

/// What determines a cell's hue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaintBy {
    /// Its brightness.
    Light,
    /// Its distance from the camera.
    Depth,
    /// Its height on the shape.
    Height,
    /// The direction of its normal.
    Normal,
    /// The shape's own materials.
    Material,
}

pub(crate) struct PaintSettings<'a> {
    pub theme: Theme,
    pub paint: Option<&'a Gradient>,
    pub paint_by: PaintBy,
    /// The number of shades for a gradient by light.
    pub shade_count: usize,
    /// Whether glyphs are filled blocks, so that colour alone shows the light.
    pub has_block_glyphs: bool,
    /// Whether the surface is a faint paper under lines.
    pub is_grid: bool,
    /// Whether everything is drawn in the foreground colour.
    pub is_monochrome: bool,
    /// The maximum number of palette entries, inks and papers together.
    pub max_colors: usize,
    pub tint: f32,
    pub adjustments: Adjustments,
}

impl PaintSettings<'_> {
    pub(super) fn has_light_background(&self) -> bool {
        self.theme.background.is_light()
    }

    pub(super) fn has_tint(&self) -> bool {
        self.tint > 0.0
            && self.max_colors > 1
            && !self.is_monochrome
            && !self.has_block_glyphs
            && !self.is_grid
    }

    /// The number of swatches that fit in the palette if each has its own ink and paper.
    pub(super) fn get_max_swatches(&self) -> usize {
        if self.has_tint() { self.max_colors / 2 } else { self.max_colors }
    }

    /// The tint of `color`, whose opacity is `default_opacity` at the default strength. The opacity
    /// is 0 at a strength of 0, and 1 at a strength of 1.
    pub(super) fn compute_tint(&self, color: Rgb, default_opacity: f32) -> Rgb {
        if !self.has_tint() {
            return self.theme.background;
        }
        let exponent = libm::logf(default_opacity) / libm::logf(DEFAULT_TINT);
        self.theme.background.blend(color, libm::powf(self.tint, exponent))
    }

    /// The palette index of an ink. The colour is appended unless the palette has it.
    pub(super) fn add_ink(&self, palette: &mut Palette, color: Rgb) -> u8 {
        if self.is_monochrome {
            return Palette::FOREGROUND;
        }
        let first_ink = usize::from(Palette::FOREGROUND) + 1;
        match palette.colors()[first_ink..].iter().position(|&ink| ink == color) {
            Some(offset) => (first_ink + offset) as u8,
            None => palette.append([color]),
        }
    }

    pub(super) fn add_paper(&self, palette: &mut Palette, color: Rgb) -> u8 {
        if self.is_monochrome || color == self.theme.background {
            Palette::BACKGROUND
        } else {
            self.add_ink(palette, color)
        }
    }
}
