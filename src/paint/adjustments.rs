//! The user's adjustments of the automatic tone mapping.

use glam::Vec3;

use super::contrast::clip_to_gamut;
use crate::Rgb;

/// The lightness that `contrast` leaves unchanged.
const PIVOT: f32 = 0.55;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Adjustments {
    /// The lightness becomes `gain * lightness + offset`.
    pub(super) gain: f32,
    pub(super) offset: f32,
    saturation: f32,
}

impl Adjustments {
    /// `exposure` is in stops, and the others are factors.
    pub fn new(exposure: f32, contrast: f32, saturation: f32) -> Self {
        // Lightness is the cube root of luminance.
        let gain = contrast * libm::exp2f(exposure / 3.0);
        Self { gain, offset: PIVOT * (1.0 - contrast), saturation }
    }

    pub fn adjust_brightness(self, brightness: f32) -> f32 {
        (self.gain * brightness + self.offset).clamp(0.0, 1.0)
    }

    /// Adjusts an Oklab colour. Its chroma scales with its lightness, which keeps its hue.
    pub(super) fn adjust_oklab(self, lab: Vec3) -> Vec3 {
        let lightness = self.adjust_brightness(lab.x);
        let chroma_scale = self.saturation * (lightness / lab.x.max(1e-3)).min(2.0);
        (lab * chroma_scale).with_x(lightness)
    }

    pub(super) fn adjust_color(self, color: Rgb) -> Rgb {
        if self.gain == 1.0 && self.offset == 0.0 {
            return self.adjust_saturation(color);
        }
        clip_to_gamut(self.adjust_oklab(color.to_oklab()))
    }

    pub(super) fn adjust_saturation(self, color: Rgb) -> Rgb {
        if self.saturation == 1.0 {
            return color;
        }
        let lab = color.to_oklab();
        clip_to_gamut((lab * self.saturation).with_x(lab.x))
    }
}
