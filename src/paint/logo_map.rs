//! The colour map of a logo or of text. Each cell keeps the logo's colour, and its glyph is heavier
//! the more that colour differs from the background, as in print.

use glam::Vec3;

use super::color_map::{ColorMap, HueSelector, Swatch, WeightCurve};
use super::color_table::ColorTable;
use super::contrast::{MIN_CONTRAST, clip_to_gamut, ensure_contrast};
use super::gradient::Gradient;
use super::logo_texture::{BackgroundDistance, LogoTexture};
use super::quantize::{Histogram, cluster_histogram, compute_quantiles};
use super::settings::{PaintBy, PaintSettings};
use crate::color::convert_linear_to_oklab;
use crate::{Mesh, Palette, Rgb};

/// The approximate number of texels from which the colours are chosen.
const SAMPLE_COUNT: usize = 3000;
/// The opacity of the paper at the default tint: on the face, and on a side wall.
const OPACITY_ON_DARK: f32 = 0.4;
const OPACITY_ON_LIGHT: f32 = 0.48;
const WALL_OPACITY: f32 = 0.18;

pub(crate) fn build_logo_map(
    settings: &PaintSettings,
    mesh: &Mesh,
    palette: &mut Palette,
) -> ColorMap {
    let samples = LogoTexture::from_mesh(mesh).map(|texture| texture.sample_face(SAMPLE_COUNT));
    // Hues make a logo recognisable, so a small palette gives up shades first.
    let colors_per_hue = if settings.has_tint() { 5 } else { 3 };
    let max_hues = (settings.max_colors / colors_per_hue).max(settings.max_colors.min(4));
    let (hues, hue_selector) = match &samples {
        Some(samples) if settings.paint_by == PaintBy::Material => {
            let mut histogram = Histogram::new();
            for &color in samples {
                *histogram.entry(color).or_default() += 1.0;
            }
            let hues = cluster_histogram(&histogram, max_hues);
            let selector = HueSelector::from_hues(&hues);
            (hues, selector)
        }
        _ => {
            let hues = list_gradient_hues(settings, max_hues);
            let selector = HueSelector::Gradient(hues.len());
            (hues, selector)
        }
    };
    let color_budget = settings.max_colors / hues.len();
    let rows = hues.iter().map(|&hue| create_row(settings, hue, color_budget, palette));
    ColorMap {
        swatches: rows.flatten().collect(),
        shade_count: 3,
        adjustments: settings.adjustments,
        hue_selector,
        weight_curve: WeightCurve::Logo(
            samples.map(|samples| create_weight_table(settings, &samples)),
        ),
    }
}

/// The steps of the paint, from the bottom up. The theme's own gradient is made legible.
fn list_gradient_hues(settings: &PaintSettings, max_hues: usize) -> Vec<Rgb> {
    const MAX_STEPS: usize = 12;
    const TEXT_CONTRAST: f32 = 4.5;
    let is_solid = settings.paint.and_then(Gradient::as_solid).is_some();
    let count = if is_solid { 1 } else { max_hues.min(MAX_STEPS) };
    if let Some(paint) = settings.paint {
        return paint.sample_evenly(count);
    }
    let hues = settings.theme.to_gradient().sample_evenly(count);
    hues.into_iter()
        .map(|hue| ensure_contrast(hue, settings.theme.background, TEXT_CONTRAST))
        .collect()
}

fn create_weight_table(settings: &PaintSettings, samples: &[Rgb]) -> ColorTable {
    /// A colour this close to the background, relative to the logo's strongest, is not drawn.
    const BLANK_THRESHOLD: f32 = 0.09;
    // Even the heaviest glyph is mostly paper, so middle tones are made heavy. With no colour to
    // distinguish them, they are spread out instead.
    let exponent = if settings.is_monochrome { 1.3 } else { 0.75 };
    let metric = BackgroundDistance::new(settings.theme.background);
    let [max_distance] =
        compute_quantiles(samples.iter().map(|color| metric.measure(color.to_oklab())), [0.96]);
    ColorTable::new(1.0, move |color| {
        match metric.measure(convert_linear_to_oklab(color)) / max_distance.max(0.01) {
            ..BLANK_THRESHOLD => 0,
            fraction => (254.0 * libm::powf(fraction.min(1.0), exponent)) as u8,
        }
    })
}

/// The swatches of a side wall, the face and the highlight, in at most `color_budget` colours.
fn create_row(
    settings: &PaintSettings,
    hue: Rgb,
    color_budget: usize,
    palette: &mut Palette,
) -> [Swatch; 3] {
    let background = settings.theme.background;
    let is_light = settings.has_light_background();
    let hue = settings.adjustments.adjust_color(hue);
    let mut face = if settings.has_block_glyphs { hue } else { intensify_ink(hue, background) };
    let tint =
        settings.compute_tint(hue, if is_light { OPACITY_ON_LIGHT } else { OPACITY_ON_DARK });
    if settings.has_tint() {
        face = separate_from_paper(face, tint, is_light);
    }
    let wall = ensure_contrast(
        Rgb::from_oklab(face.to_oklab() * if is_light { 0.6 } else { 0.66 }),
        background,
        MIN_CONTRAST,
    );
    let highlight = face.mix(Rgb::WHITE, if is_light { 0.25 } else { 0.5 });

    let ink = settings.add_ink(palette, face);
    let paper = settings.add_paper(palette, if color_budget > 1 { tint } else { background });
    let spare_count = color_budget - 1 - usize::from(paper != Palette::BACKGROUND);
    let wall_ink = if spare_count > 0 { settings.add_ink(palette, wall) } else { ink };
    let wall_tint =
        if spare_count > 2 { settings.compute_tint(wall, WALL_OPACITY) } else { background };
    let wall_paper = settings.add_paper(palette, wall_tint);
    let highlight_ink = if spare_count > 1 { settings.add_ink(palette, highlight) } else { ink };
    [
        Swatch { ink: wall_ink, paper: wall_paper },
        Swatch { ink, paper },
        Swatch { ink: highlight_ink, paper },
    ]
}

/// `ink`, with enough difference in lightness from `paper` that its glyph can be read.
fn separate_from_paper(ink: Rgb, paper: Rgb, is_light: bool) -> Rgb {
    const MIN_DIFFERENCE: f32 = 0.37;
    /// Yellow that is darkened by more than this becomes olive.
    const MAX_DARKENING: f32 = 0.09;
    /// Lightening by more than this would merge the shades of one hue.
    const MAX_LIGHTENING: f32 = 0.05;
    let lab = ink.to_oklab();
    let paper_lightness = paper.to_oklab().x;
    let lightness = if is_light {
        (paper_lightness - MIN_DIFFERENCE).clamp(lab.x - MAX_DARKENING, lab.x)
    } else {
        (paper_lightness + MIN_DIFFERENCE).clamp(lab.x, lab.x + MAX_LIGHTENING)
    };
    clip_to_gamut(lab.with_x(lightness))
}

/// A glyph covers under half of its cell, so its ink is a stronger colour of the same hue.
fn intensify_ink(color: Rgb, background: Rgb) -> Rgb {
    const MAX_GAIN_ON_DARK: f32 = 1.25;
    /// About the contrast of yellow with white, which must stay yellow.
    const MIN_CONTRAST_ON_LIGHT: f32 = 1.3;
    if background.is_light() {
        let deeper = Rgb::from_oklab(color.to_oklab() * Vec3::new(0.9, 1.1, 1.1));
        return ensure_contrast(deeper, background, MIN_CONTRAST_ON_LIGHT);
    }
    let channels = color.to_unit();
    let brighter = Rgb::from_unit(channels * channels.max_element().recip().min(MAX_GAIN_ON_DARK));
    ensure_contrast(brighter, background, MIN_CONTRAST)
}
