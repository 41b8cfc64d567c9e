//! The colour map of an object whose brightness selects a shade of a few fixed hues. The hues are
//! steps of a gradient or, for lines and points, the clustered base colours of the mesh.

use glam::Vec3;

use super::color_map::{ColorMap, HueSelector, Shade, Swatch, WeightCurve};
use super::contrast::{MIN_CONTRAST, ensure_contrast};
use super::gradient::Gradient;
use super::quantize::{Histogram, cluster_histogram, collect_base_colors, compute_quantiles};
use super::settings::{PaintBy, PaintSettings};
use crate::{Mesh, Palette, Rgb};

const MAX_HUES: usize = 15;
/// Block glyphs show the light by colour alone, so each hue needs more shades.
const MAX_BLOCK_HUES: usize = 9;
const BLOCK_SHADES: usize = 12;
const SHADES_PER_HUE: usize = 3;
/// The papers of each hue in the grid style, besides the ink of its lines.
const GRID_PAPERS: usize = 4;

/// `trial_shades` are samples of the surface over the loop, from which the exposure is set. With
/// `None`, the lighting is classic and has no exposure.
pub(crate) fn build_gradient_map(
    settings: &PaintSettings,
    mesh: &Mesh,
    trial_shades: Option<&[Shade]>,
    palette: &mut Palette,
) -> ColorMap {
    let histogram = match settings.paint_by {
        PaintBy::Material => collect_base_colors(mesh),
        PaintBy::Normal if settings.paint.is_none() => collect_normal_colors(),
        _ => Histogram::new(),
    };
    let gradient = settings.paint.cloned().unwrap_or_else(|| settings.theme.to_gradient());
    let max_hues = get_max_hues(settings);
    let (hues, hue_selector) = if !histogram.is_empty() {
        let hues = cluster_histogram(&histogram, max_hues);
        let selector = HueSelector::from_hues(&hues);
        (hues, selector)
    } else if gradient.as_solid().is_some() || settings.paint_by == PaintBy::Light {
        (gradient.sample_evenly(1), HueSelector::Single)
    } else {
        (gradient.sample_evenly(max_hues), HueSelector::Gradient(max_hues))
    };

    let rows: Vec<_> = hues
        .iter()
        .map(|&hue| match hue_selector {
            _ if settings.is_grid => create_grid_row(settings, hue, hues.len(), palette),
            HueSelector::Single => {
                create_row(settings, &list_gradient_shades(settings, &gradient), palette)
            }
            _ => create_row(settings, &list_hue_shades(settings, hue, hues.len()), palette),
        })
        .collect();
    let reflectances = if settings.paint_by == PaintBy::Material {
        compute_reflectances(&hues, &histogram)
    } else {
        Vec::new()
    };
    ColorMap {
        hue_selector,
        weight_curve: create_weight_curve(settings, trial_shades, reflectances),
        shade_count: rows[0].len(),
        swatches: rows.concat(),
        adjustments: settings.adjustments,
    }
}

fn get_max_hues(settings: &PaintSettings) -> usize {
    if settings.is_grid {
        return settings.max_colors.div_ceil(GRID_PAPERS + 1);
    }
    let max_hues = if settings.has_block_glyphs { MAX_BLOCK_HUES } else { MAX_HUES };
    max_hues.min(settings.get_max_swatches().div_ceil(2))
}

fn create_weight_curve(
    settings: &PaintSettings,
    trial_shades: Option<&[Shade]>,
    reflectances: Vec<f32>,
) -> WeightCurve {
    let (black_point, white_point) = trial_shades.map_or((0.0, 1.0), measure_exposure);
    let gain = settings.adjustments.gain / (white_point - black_point);
    // On a light background, ink is shadow, as in a drawing, and full light keeps a faint glyph.
    let response = match trial_shades {
        _ if !settings.has_light_background() => [0.0, 1.0, 0.0],
        None => [1.0, -0.234, -0.546],
        // The heaviest glyphs look alike, so the dark tones are spread over more of them.
        Some(_) => [1.0, -1.25, 0.39],
    };
    WeightCurve::Brightness {
        gain,
        offset: settings.adjustments.offset - black_point * gain,
        reflectances,
        response,
    }
}

/// The black point and the white point that spread the brightness over the whole ramp.
fn measure_exposure(shades: &[Shade]) -> (f32, f32) {
    /// Even lighting is not stretched beyond this, which would amplify noise.
    const MIN_RANGE: f32 = 0.45;
    /// The black point is below the darkest face, which leaves the lightest glyph for holes.
    const BLACK_POINT_FACTOR: f32 = 0.45;
    if shades.is_empty() {
        return (0.0, 1.0);
    }
    let [dark, white_point] =
        compute_quantiles(shades.iter().map(|shade| shade.brightness), [0.03, 0.96]);
    ((dark * BLACK_POINT_FACTOR).min(white_point - MIN_RANGE), white_point)
}

/// The colours of a paint by light, from dark to bright.
fn list_gradient_shades(settings: &PaintSettings, gradient: &Gradient) -> Vec<Rgb> {
    let count = settings.shade_count.min(settings.get_max_swatches());
    match gradient.as_solid() {
        Some(color) if settings.has_block_glyphs => create_shades(settings, color, count),
        // A solid paint has one ink, but its tint still varies.
        Some(color) => vec![color; if settings.has_tint() { count } else { 1 }],
        None => gradient.sample_evenly(count),
    }
}

fn list_hue_shades(settings: &PaintSettings, hue: Rgb, hue_count: usize) -> Vec<Rgb> {
    let count = if settings.has_block_glyphs { BLOCK_SHADES } else { SHADES_PER_HUE };
    create_shades(settings, hue, count.min(settings.get_max_swatches() / hue_count))
}

/// `count` colours from the shadow of `color` up to itself.
fn create_shades(settings: &PaintSettings, color: Rgb, count: usize) -> Vec<Rgb> {
    /// On a dark background, full light needs enough contrast to leave room for the shadow.
    const FULL_LIGHT_CONTRAST: f32 = 3.5;
    let background = settings.theme.background;
    let needs_headroom = !settings.has_block_glyphs && !settings.has_light_background();
    let lit = ensure_contrast(
        color,
        background,
        if needs_headroom { FULL_LIGHT_CONTRAST } else { MIN_CONTRAST },
    );
    if count == 1 {
        return vec![lit];
    }
    let shadow =
        Rgb::from_oklab(lit.to_oklab() * if settings.has_block_glyphs { 0.45 } else { 0.82 });
    Gradient::new([ensure_contrast(shadow, background, MIN_CONTRAST), lit]).sample_evenly(count)
}

/// A swatch for each of `shades`, in order of weight. Even the heaviest glyph covers under half of
/// its cell, so the tint grows with the weight, to give a small hole enough contrast.
fn create_row(settings: &PaintSettings, shades: &[Rgb], palette: &mut Palette) -> Vec<Swatch> {
    let mut shades = shades.to_vec();
    let mut opacities = 0.08..0.44;
    if settings.has_light_background() {
        shades.reverse();
        opacities = 0.11..0.66;
    }
    let mut row = Vec::new();
    for (index, &shade) in shades.iter().enumerate() {
        let ink = ensure_contrast(
            settings.adjustments.adjust_saturation(shade),
            settings.theme.background,
            MIN_CONTRAST,
        );
        let weight = (index as f32 + 0.5) / shades.len() as f32;
        let opacity = opacities.start + (opacities.end - opacities.start) * weight;
        // At any strength, the paper must stay distinct from the ink.
        let paper = settings.compute_tint(
            settings.theme.background.blend(ink, opacity * MAX_TINT_GAIN),
            1.0 / MAX_TINT_GAIN,
        );
        row.push(Swatch {
            ink: settings.add_ink(palette, ink),
            paper: settings.add_paper(palette, paper),
        });
    }
    row
}

/// The ratio of a tint's opacity at full strength to that at the default strength.
const MAX_TINT_GAIN: f32 = 1.4;

/// Increasingly strong papers of `hue`, with one ink that contrasts with all of them.
fn create_grid_row(
    settings: &PaintSettings,
    hue: Rgb,
    hue_count: usize,
    palette: &mut Palette,
) -> Vec<Swatch> {
    const MIN_OPACITY: f32 = 0.14;
    const MAX_OPACITY: f32 = 0.42;
    const SURFACE_CONTRAST: f32 = 3.0;
    const LINE_CONTRAST: f32 = 5.5;
    let background = settings.theme.background;
    let hue = settings.adjustments.adjust_saturation(hue);
    let ink = settings.add_ink(palette, ensure_contrast(hue, background, LINE_CONTRAST));
    let paper_count = GRID_PAPERS.min(settings.max_colors / hue_count - 1);
    if paper_count == 0 {
        return vec![Swatch { ink, paper: Palette::BACKGROUND }];
    }
    let surface = ensure_contrast(hue, background, SURFACE_CONTRAST);
    (1..=paper_count)
        .map(|step| {
            let opacity =
                MIN_OPACITY + (MAX_OPACITY - MIN_OPACITY) * step as f32 / (paper_count + 1) as f32;
            Swatch { ink, paper: settings.add_paper(palette, background.blend(surface, opacity)) }
        })
        .collect()
}

/// The lightness of each hue relative to the mean, so that a dark shape still uses the whole ramp.
fn compute_reflectances(hues: &[Rgb], histogram: &Histogram) -> Vec<f32> {
    const MIN_REFLECTANCE: f32 = 0.12;
    let total_weight: f32 = histogram.values().sum();
    let weighted_sum: f32 =
        histogram.iter().map(|(color, weight)| color.to_oklab().x * weight).sum();
    let mean = if total_weight > 0.0 { weighted_sum / total_weight } else { 1.0 };
    hues.iter()
        .map(|hue| {
            ((hue.to_oklab().x + MIN_REFLECTANCE) / (mean + MIN_REFLECTANCE))
                .clamp(MIN_REFLECTANCE, 1.15)
        })
        .collect()
}

/// The colours of the normals that face the camera.
fn collect_normal_colors() -> Histogram {
    let coordinates = (-8..=8).map(|step| step as f32 / 8.0);
    let mut histogram = Histogram::new();
    for x in coordinates.clone() {
        for y in coordinates.clone().filter(|y| x * x + y * y <= 1.0) {
            let normal = Vec3::new(x, y, (1.0 - x * x - y * y).sqrt());
            histogram.insert(Rgb::from_unit(normal * 0.5 + 0.5), 1.0);
        }
    }
    histogram
}
