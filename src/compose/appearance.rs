//! The colours, the shading model and the caption that options describe.

use unicode_normalization::UnicodeNormalization;

use crate::options::Settings;
use crate::paint::{Theme, get_visible_foreground, split_into_cells};
use crate::scene::ShadingModel;
use crate::{Options, PaintBy, Palette, Result, Shape, Style};

/// The theme, with the `bg` and `fg` options applied.
pub(super) fn get_theme(settings: &Settings) -> Theme {
    let theme = settings.theme.first();
    let mut theme = theme.with_background(settings.bg.unwrap_or(theme.background));
    theme.foreground = settings.fg.unwrap_or(theme.foreground);
    theme
}

/// A palette of the background and the foreground alone.
pub(super) fn create_base_palette(settings: &Settings) -> Palette {
    let theme = get_theme(settings);
    Palette::new(theme.background, get_visible_foreground(theme), [])
}

/// `paint_by`, except that a shape with no materials is painted by light.
pub(super) fn choose_paint_source(settings: &Settings, shape: &Shape) -> PaintBy {
    match settings.paint_by {
        PaintBy::Material if !shape.base_mesh().has_color() && !shape.kind.is_extruded() => {
            PaintBy::Light
        }
        PaintBy::Material if !shape.base_mesh().has_color() => PaintBy::Height,
        paint_by => paint_by,
    }
}

pub(super) fn choose_shading(settings: &Settings, shape: &Shape) -> ShadingModel {
    let has_surface = settings.style == Style::Solid && !shape.base_mesh().triangles.is_empty();
    match choose_paint_source(settings, shape) {
        PaintBy::Material | PaintBy::Height if has_surface && shape.kind.is_extruded() => {
            ShadingModel::Unlit
        }
        PaintBy::Material if has_surface => ShadingModel::Physical,
        _ if shape.kind.is_mathematical() && !settings.shadows => ShadingModel::Classic,
        _ => ShadingModel::Tonal,
    }
}

/// The characters of each line of the caption, in NFC.
pub(super) fn split_caption(options: &Options) -> Result<Vec<Vec<char>>> {
    options
        .get_caption_lines()
        .iter()
        .map(|line| split_into_cells(&line.nfc().collect::<String>()))
        .collect()
}
