//! Tone mapping and quantisation: from a shaded sample to a glyph weight and palette indices.
//!
//! A colour map is a table of *swatches*, each an ink and a paper. It has a row for each *hue* of an
//! object, and in each row a column for each *shade*. It is constant over the loop.

use std::ops::{Add, Mul};

use glam::Vec3;

use super::adjustments::Adjustments;
use super::color_table::ColorTable;
use super::ramp::find_bin;
use crate::Rgb;
use crate::color::find_nearest_color;

/// The result of shading a sample. A colour map reads only the fields that its paint needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shade {
    /// In linear RGB: the radiance of a physical material, or else the base colour.
    pub color: Vec3,
    /// From 0 to 1.
    pub gradient_position: f32,
    /// The perceptual strength of the light, before exposure.
    pub brightness: f32,
}

impl Add for Shade {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            color: self.color + other.color,
            gradient_position: self.gradient_position + other.gradient_position,
            brightness: self.brightness + other.brightness,
        }
    }
}

impl Mul<f32> for Shade {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self {
            color: self.color * factor,
            gradient_position: self.gradient_position * factor,
            brightness: self.brightness * factor,
        }
    }
}

/// The colour of a view-space normal, as in a normal map, and its position on a gradient.
#[inline(always)]
pub(crate) fn encode_normal(normal: Vec3) -> Shade {
    Shade {
        color: Rgb::from_unit(normal * 0.5 + 0.5).to_linear(),
        gradient_position: 0.5 + 0.4 * normal.x + 0.3 * normal.y,
        brightness: 0.0,
    }
}

/// Palette indices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Swatch {
    pub ink: u8,
    pub paper: u8,
}

pub(super) enum HueSelector {
    Single,
    /// By the gradient position, among this many hues.
    Gradient(usize),
    /// By the colour.
    Table(ColorTable),
}

impl HueSelector {
    /// Selects the nearest of `hues` in Oklab.
    pub fn from_hues(hues: &[Rgb]) -> Self {
        let hues: Vec<_> = hues.iter().map(|hue| hue.to_oklab()).collect();
        Self::Table(ColorTable::new(1.0, move |color| {
            find_nearest_color(crate::color::convert_linear_to_oklab(color), hues.iter().copied())
                as u8
        }))
    }

    #[inline(always)]
    fn select_hue(&self, shade: Shade) -> usize {
        match self {
            Self::Single => 0,
            Self::Gradient(hue_count) => find_bin(shade.gradient_position, *hue_count),
            Self::Table(table) => table.look_up(shade.color).into(),
        }
    }
}

/// The function from a shade to a glyph weight.
pub(super) enum WeightCurve {
    /// The brightness is exposed, multiplied by the hue's reflectance, and passed to `response`.
    Brightness {
        gain: f32,
        offset: f32,
        reflectances: Vec<f32>,
        /// The coefficients of a quadratic, from the constant term up.
        response: [f32; 3],
    },
    /// Each hue has a weight.
    PerHue(Vec<f32>),
    /// The face of a logo has the weight in the table, in 254ths, or else full weight.
    Logo(Option<ColorTable>),
}

pub(crate) struct ColorMap {
    pub(super) hue_selector: HueSelector,
    pub(super) weight_curve: WeightCurve,
    /// Row by row, each in order of weight.
    pub(super) swatches: Vec<Swatch>,
    pub(super) shade_count: usize,
    pub adjustments: Adjustments,
}

impl ColorMap {
    /// The weight of the glyph that shows `shade`, from 0 to 1.
    #[inline(always)]
    pub fn compute_weight(&self, shade: Shade) -> f32 {
        const WALL_WEIGHT: f32 = 0.29;
        match &self.weight_curve {
            WeightCurve::Brightness { gain, offset, .. } => {
                self.apply_response(shade, shade.brightness * gain + offset)
            }
            WeightCurve::PerHue(weights) => weights[self.hue_selector.select_hue(shade)],
            WeightCurve::Logo(_) if shade.brightness == 0.0 => WALL_WEIGHT,
            WeightCurve::Logo(None) => 1.0,
            WeightCurve::Logo(Some(table)) => f32::from(table.look_up(shade.color)) / 254.0,
        }
    }

    /// The weight of the hue of `shade` at a `brightness` that needs no exposure.
    #[inline(always)]
    pub fn apply_response(&self, shade: Shade, brightness: f32) -> f32 {
        let WeightCurve::Brightness {
            reflectances, response: [constant, linear, quadratic], ..
        } = &self.weight_curve
        else {
            return brightness;
        };
        let mut tone = brightness.clamp(0.0, 1.0);
        if !reflectances.is_empty() {
            tone *= reflectances[self.hue_selector.select_hue(shade)];
        }
        constant + tone * (linear + tone * quadratic)
    }

    /// The swatch of `shade` under a glyph of `weight`.
    #[inline(always)]
    pub fn get_swatch(&self, shade: Shade, weight: f32) -> Swatch {
        let column = match self.weight_curve {
            WeightCurve::Logo(_) => (shade.brightness as usize).min(self.shade_count - 1),
            _ => find_bin(weight, self.shade_count),
        };
        self.swatches[self.hue_selector.select_hue(shade) * self.shade_count + column]
    }

    /// Whether there is only one ink, so that glyphs alone must show the light.
    pub fn has_single_ink(&self) -> bool {
        self.swatches.iter().all(|swatch| swatch.ink == self.swatches[0].ink)
    }
}
