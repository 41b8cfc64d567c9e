//! The colour map of an object with physical materials.
//!
//! Radiance is sampled over the whole loop. One *tone curve* stretches the brightness of the samples
//! and keeps their hue, and the results are clustered in Oklab. Each cluster is one swatch with one
//! glyph weight, so a cell changes only when its colour moves to another cluster.

use std::collections::BTreeMap;

use glam::Vec3;

use super::adjustments::Adjustments;
use super::color_map::{ColorMap, HueSelector, Shade, Swatch, WeightCurve};
use super::color_table::ColorTable;
use super::contrast::{MIN_CONTRAST, clip_to_gamut, ensure_contrast};
use super::quantize::{cluster_points, collect_base_colors, compute_quantiles};
use super::settings::PaintSettings;
use crate::color::{compute_chroma, convert_linear_to_oklab, find_nearest_color};
use crate::{Mesh, Palette, Rgb};

/// Scales Oklab for clustering. An error in hue is more visible than one in lightness.
const CLUSTER_METRIC: Vec3 = Vec3::new(1.0, 1.5, 1.5);
/// With a tint, this many fill the palette. More would make more cells change between frames, for little gain in likeness.
const MAX_CLUSTERS: usize = 31;
const MIN_CLUSTER_DISTANCE: f32 = 0.05;

/// `trial_shades` are samples of the surface over the loop.
pub(crate) fn build_physical_map(
    settings: &PaintSettings,
    mesh: &Mesh,
    trial_shades: &[Shade],
    palette: &mut Palette,
) -> ColorMap {
    let samples = collect_samples(mesh, trial_shades);
    let curve = ToneCurve::from_samples(&samples);
    let toned: Vec<_> = samples.iter().map(|&sample| curve.map_color(sample)).collect();
    let weight_scale = WeightScale::from_samples(settings, &toned);

    let adjustments = settings.adjustments;
    let histogram =
        bin_samples(toned.iter().map(|&lab| adjustments.adjust_oklab(lab) * CLUSTER_METRIC));
    let centers = cluster_points(&histogram, MAX_CLUSTERS, MIN_CLUSTER_DISTANCE);
    let weights =
        centers.iter().map(|&center| weight_scale.compute_weight(center / CLUSTER_METRIC));

    // If the palette is small, clusters share swatches, but each keeps its own glyph.
    let swatch_centers = if centers.len() > settings.get_max_swatches() {
        cluster_points(&histogram, settings.get_max_swatches(), MIN_CLUSTER_DISTANCE)
    } else {
        centers.clone()
    };
    let swatches = centers.iter().map(|&center| {
        let lab = swatch_centers[find_nearest_color(center, swatch_centers.iter().copied())]
            / CLUSTER_METRIC;
        create_swatch(settings, lab, weight_scale.compute_weight(lab), palette)
    });
    ColorMap {
        swatches: swatches.collect(),
        weight_curve: WeightCurve::PerHue(weights.collect()),
        shade_count: 1,
        hue_selector: HueSelector::Table(create_cluster_table(curve, adjustments, centers)),
        adjustments,
    }
}

/// The linear colours of the shades, and of the mesh's lines and points. There is at least one.
fn collect_samples(mesh: &Mesh, shades: &[Shade]) -> Vec<Vec3> {
    let mut samples: Vec<_> = shades.iter().map(|shade| shade.color.max(Vec3::ZERO)).collect();
    samples.retain(|sample| sample.is_finite());
    if samples.is_empty() || !mesh.lines.is_empty() || !mesh.points.is_empty() {
        samples.extend(collect_base_colors(mesh).keys().map(|color| color.to_linear()));
    }
    if samples.is_empty() {
        samples.push(Vec3::ONE);
    }
    samples
}

/// Merges nearby points into weighted ones, which makes clustering fast.
fn bin_samples(points: impl Iterator<Item = Vec3>) -> Vec<(Vec3, f32)> {
    const BIN_SIZE: f32 = 0.025;
    let mut sums = BTreeMap::<_, glam::Vec4>::new();
    for point in points {
        *sums.entry((point / BIN_SIZE).round().as_ivec3().to_array()).or_default() +=
            point.extend(1.0);
    }
    sums.into_values().map(|sum| (sum.truncate() / sum.w, sum.w)).collect()
}

fn create_cluster_table(
    curve: ToneCurve,
    adjustments: Adjustments,
    centers: Vec<Vec3>,
) -> ColorTable {
    /// The table's range extends this far above the white point, for a lowered exposure.
    const HEADROOM: f32 = 2.0;
    let white_radiance = curve.white_point * curve.white_point * curve.white_point;
    ColorTable::new(HEADROOM * white_radiance, move |radiance| {
        let lab = adjustments.adjust_oklab(curve.map_color(radiance));
        find_nearest_color(lab * CLUSTER_METRIC, centers.iter().copied()) as u8
    })
}

/// A linear stretch of the value, followed by a power.
#[derive(Clone, Copy)]
struct ToneCurve {
    black_point: f32,
    white_point: f32,
    exponent: f32,
}

impl ToneCurve {
    fn from_samples(samples: &[Vec3]) -> Self {
        /// The white point is this far from the brightest samples towards 1, so that a dark model is
        /// lifted only part of the way, and navy does not become sky blue.
        const WHITE_HEADROOM: f32 = 0.4;
        const BLACK_POINT_FACTOR: f32 = 0.7;
        /// The power moves the median this far towards the target.
        const MEDIAN_CORRECTION: f32 = 0.6;
        const TARGET_MEDIAN: f32 = 0.58;
        let [dark, median, bright] = compute_quantiles(
            samples.iter().map(|&radiance| compute_value(radiance)),
            [0.02, 0.5, 0.98],
        );
        let white_point = bright.max(bright + (1.0 - bright) * WHITE_HEADROOM);
        let black_point = dark * BLACK_POINT_FACTOR;
        let median = ((median - black_point) / (white_point - black_point)).clamp(0.05, 0.95);
        let target = median + (TARGET_MEDIAN - median) * MEDIAN_CORRECTION;
        Self {
            black_point,
            white_point,
            exponent: (libm::logf(target) / libm::logf(median)).clamp(0.55, 1.3),
        }
    }

    /// The Oklab colour that displays `radiance`.
    fn map_color(self, radiance: Vec3) -> Vec3 {
        const MIN_VALUE: f32 = 0.21;
        const MAX_VALUE: f32 = 0.98;
        /// The gain in chroma for all colours, and the further gain for a nearly grey one.
        const SATURATION: f32 = 1.1;
        const VIBRANCE: f32 = 0.4;
        let value = compute_value(radiance);
        let fraction =
            ((value - self.black_point) / (self.white_point - self.black_point)).clamp(0.0, 1.0);
        let output_value =
            MIN_VALUE + (MAX_VALUE - MIN_VALUE) * libm::powf(fraction, self.exponent);
        // The gain is limited, or noise in a nearly black colour would become a strong hue.
        let gain = (output_value / value.max(1e-3)).min(2.0);
        let lab = convert_linear_to_oklab(radiance) * gain;
        let lightness = lab.x + (output_value - value * gain);
        // Glyphs and paper dilute a colour, and a weak one would turn grey.
        let chroma_gain = SATURATION * (1.0 + VIBRANCE / (1.0 + compute_chroma(lab) / 0.05));
        (lab * chroma_gain).with_x(lightness)
    }
}

/// The Oklab lightness of a grey as bright as the largest channel. A curve on lightness itself would
/// push saturated colours out of the gamut, where their shading would be clipped away.
fn compute_value(radiance: Vec3) -> f32 {
    libm::cbrtf(radiance.max_element())
}

/// Maps a colour's prominence against the background to a glyph weight, so that the object's range
/// of colours uses the whole ramp.
struct WeightScale {
    /// 1 on a dark background, and -1 on a light one.
    lightness_sign: f32,
    min_prominence: f32,
    range: f32,
    min_weight: f32,
}

impl WeightScale {
    fn from_samples(settings: &PaintSettings, samples: &[Vec3]) -> Self {
        /// Even lighting is not stretched beyond this, which would amplify noise.
        const MIN_RANGE: f32 = 0.3;
        let lightness_sign = if settings.has_light_background() { -1.0 } else { 1.0 };
        let prominences = samples.iter().map(|&lab| compute_prominence(lab, lightness_sign));
        let [low, high] = compute_quantiles(prominences, [0.02, 0.95]);
        let range = (high - low).max(MIN_RANGE);
        // A light tint is strong, and needs heavier glyphs to still read as characters.
        let min_weight = match (settings.has_tint(), settings.has_light_background()) {
            (true, true) => 0.48,
            (true, false) => 0.2,
            (false, _) => 0.1,
        };
        Self { lightness_sign, min_prominence: high - range, range, min_weight }
    }

    fn compute_weight(&self, lab: Vec3) -> f32 {
        let fraction =
            (compute_prominence(lab, self.lightness_sign) - self.min_prominence) / self.range;
        self.min_weight + (1.0 - self.min_weight) * fraction.clamp(0.0, 1.0)
    }
}

fn compute_prominence(lab: Vec3, lightness_sign: f32) -> f32 {
    lab.x * lightness_sign + 0.6 * compute_chroma(lab)
}

/// An ink and a paper in the hue of `lab`, one lighter and one darker, whose mix approximates it.
fn create_swatch(
    settings: &PaintSettings,
    lab: Vec3,
    weight: f32,
    palette: &mut Palette,
) -> Swatch {
    /// The opacity of the paper at the default tint.
    const OPACITY_ON_DARK: f32 = 0.6;
    const OPACITY_ON_LIGHT: f32 = 0.58;
    let background = settings.theme.background;
    let color = clip_to_gamut(lab);
    if settings.has_block_glyphs {
        let ink = ensure_contrast(color, background, 1.25);
        return Swatch { ink: settings.add_ink(palette, ink), paper: Palette::BACKGROUND };
    }
    let opacity = if settings.has_light_background() { OPACITY_ON_LIGHT } else { OPACITY_ON_DARK };
    let paper = settings.compute_tint(color, opacity);
    let lightness = choose_ink_lightness(settings, color, paper.to_oklab().x, weight);
    // A lighter ink needs more chroma to look like the same colour.
    let chroma_gain = 1.1 * (lightness / lab.x.max(0.1)).max(1.0).sqrt();
    let ink = clip_to_gamut((lab * chroma_gain).with_x(lightness));
    let ink = ensure_contrast(ink, background, MIN_CONTRAST);
    Swatch { ink: settings.add_ink(palette, ink), paper: settings.add_paper(palette, paper) }
}

/// An ink that is further from the background than the colour itself, and distinct from its paper.
fn choose_ink_lightness(
    settings: &PaintSettings,
    color: Rgb,
    paper_lightness: f32,
    weight: f32,
) -> f32 {
    const GLYPH_CONTRAST: f32 = 0.44;
    const MIN_OFFSET: f32 = 0.09;
    // On a tint, a light glyph is also fainter, so that a dark detail such as an eye stays dark.
    let attenuation = if settings.has_tint() { (0.65 + 0.6 * weight).min(1.0) } else { 1.0 };
    let contrast = GLYPH_CONTRAST * attenuation;
    let lightness = color.to_oklab().x;
    if settings.has_light_background() {
        return (lightness - MIN_OFFSET).min(paper_lightness - contrast).max(0.1);
    }
    // With no tint, the glyph is all that shows, and it covers under half of its cell.
    let offset = if settings.has_tint() { MIN_OFFSET } else { 2.0 * MIN_OFFSET };
    // Above this, the colour could only become lighter by becoming paler.
    let max_lightness = lightness / compute_value(color.to_linear()).max(1e-3);
    (lightness + offset).min(max_lightness).max(paper_lightness + contrast)
}
