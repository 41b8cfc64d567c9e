//! Making colours displayable: inside the sRGB gamut, and visible against the background.

use glam::Vec3;

use super::theme::Theme;
use crate::Rgb;
use crate::color::convert_oklab_to_linear;

/// The minimum contrast ratio between any ink and the background.
pub(super) const MIN_CONTRAST: f32 = 2.0;

pub(crate) fn get_visible_foreground(theme: Theme) -> Rgb {
    ensure_contrast(theme.foreground, theme.background, MIN_CONTRAST)
}

/// `color`, mixed with as little white or black as gives it `min_contrast` with `background`.
pub(super) fn ensure_contrast(color: Rgb, background: Rgb, min_contrast: f32) -> Rgb {
    const STEP_COUNT: u8 = 50;
    let start = color.to_oklab();
    let end = if background.is_light() { Vec3::ZERO } else { Vec3::X };
    let mixes = (1..=STEP_COUNT)
        .map(|step| Rgb::from_oklab(start.lerp(end, f32::from(step) / f32::from(STEP_COUNT))));
    let mut candidates = std::iter::once(color).chain(mixes);
    candidates
        .find(|candidate| candidate.compute_contrast(background) >= min_contrast)
        .unwrap_or(color)
}

/// Brings an Oklab colour into the gamut at a constant hue. A light colour gives up some lightness
/// along with its chroma, since clipping the chroma alone would turn red into pink.
pub(super) fn clip_to_gamut(lab: Vec3) -> Rgb {
    /// The colour moves in a line towards a grey, which is no lighter than this.
    const MAX_ANCHOR_LIGHTNESS: f32 = 0.66;
    const BISECTION_STEPS: usize = 10;
    let lab = lab.with_x(lab.x.clamp(0.0, 1.0));
    if is_in_gamut(lab) {
        return Rgb::from_oklab(lab);
    }
    let mut inside = Vec3::X * lab.x.min(MAX_ANCHOR_LIGHTNESS);
    let mut outside = lab;
    for _ in 0..BISECTION_STEPS {
        let middle = inside.midpoint(outside);
        if is_in_gamut(middle) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    Rgb::from_oklab(inside)
}

fn is_in_gamut(lab: Vec3) -> bool {
    const TOLERANCE: f32 = 1e-3;
    let linear = convert_oklab_to_linear(lab);
    linear.min_element() >= -TOLERANCE && linear.max_element() <= 1.0 + TOLERANCE
}
