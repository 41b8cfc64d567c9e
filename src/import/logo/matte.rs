//! The matte of a logo: separates its pixels from the background and from soft shadows and glows.
//!
//! The *contrast* of a pixel, from 0 to 255, is its alpha or, if there is a background colour, its
//! difference from that colour.

use super::bitmap::{Bitmap, max_channel_difference};
use super::channel::Channel;
use crate::Rgb;

/// A contrast below this is background or JPEG noise.
const MIN_CONTRAST: u8 = 20;

/// A larger range of contrast in a pixel's 3×3 neighbourhood marks the edge of a shape.
const EDGE_THRESHOLD: u8 = 30;

pub(super) struct Matte {
    /// The fraction of each pixel that is inside the outline, from 0 to 255.
    pub coverage: Channel,
    /// The opacity of the shape at each pixel, normalised so that the maximum is 255.
    pub opacity: Channel,
    /// The background colour, or `None` if the background is transparent.
    pub background: Option<Rgb>,
}

impl Matte {
    pub fn new(bitmap: &Bitmap, background: Option<Rgb>) -> Self {
        let alpha = bitmap.extract_channel(|pixel| pixel[3]);
        let max_alpha = alpha.values.iter().copied().max().unwrap_or(0).max(1);
        let alpha = if max_alpha == 255 {
            alpha
        } else {
            alpha.map(|value| (value as u32 * 255 / max_alpha as u32) as u8)
        };
        let coverage = match background {
            None => compute_coverage(&alpha, 112),
            // Pale colours also have low contrast, so the level for shadows is lower.
            Some(background) => {
                let contrast = bitmap.extract_channel(|pixel| compute_contrast(pixel, background));
                compute_coverage(&contrast, 64)
            }
        };
        // Dilation removes the reduced alpha along antialiased edges and between abutting shapes.
        Self { coverage, opacity: alpha.dilate(), background }
    }
}

/// Returns the difference between a premultiplied pixel and `background` at the same alpha.
#[inline]
fn compute_contrast([r, g, b, alpha]: [u8; 4], background: Rgb) -> u8 {
    let premultiplied_background =
        background.0.map(|value| (value as u32 * alpha as u32 / 255) as u8);
    max_channel_difference(Rgb([r, g, b]), Rgb(premultiplied_background))
}

/// Estimates coverage from `contrast`. A sharp edge is placed halfway between the contrasts on its
/// two sides, so pale and dark shapes are traced equally accurately. A gradual fade ends where its
/// contrast is `soft_edge_level`.
fn compute_coverage(contrast: &Channel, soft_edge_level: u8) -> Channel {
    let local_min = contrast.erode();
    let local_max = contrast.dilate();
    let is_smooth =
        |index: usize| local_max.values[index] - local_min.values[index] <= EDGE_THRESHOLD;

    // Flood-fill from the background through faint, smooth gradients, stopping at edges.
    let mut outside = contrast.map(|value| u8::from(value < MIN_CONTRAST));
    let is_faint_gradient = |index: usize| {
        (MIN_CONTRAST..soft_edge_level).contains(&contrast.values[index]) && is_smooth(index)
    };
    let seeds = (0..contrast.values.len())
        .filter(|&index| is_faint_gradient(index) && local_min.values[index] < MIN_CONTRAST);
    let mut stack: Vec<usize> = seeds.collect();
    while let Some(index) = stack.pop() {
        if outside.values[index] == 0 && is_faint_gradient(index) {
            outside.values[index] = 1;
            stack.extend([index - 1, index + 1, index - contrast.width, index + contrast.width]);
        }
    }

    let near_background = outside.dilate().dilate();
    let wide_min = local_min.erode();
    let coverage = contrast.values.iter().enumerate().map(|(index, &value)| match value {
        0 => 0,
        _ if near_background.values[index] == 0 => 255,
        _ if !is_smooth(index) => scale_ratio(
            value - wide_min.values[index],
            local_max.values[index] - wide_min.values[index],
        ),
        _ if outside.values[index] == 1 || value >= soft_edge_level => {
            scale_ratio(value, 2 * soft_edge_level)
        }
        _ => 255,
    });
    Channel { width: contrast.width, values: coverage.collect() }
}

/// Returns `numerator / denominator` on a scale of 0 to 255, saturating.
fn scale_ratio(numerator: u8, denominator: u8) -> u8 {
    (numerator as u32 * 255 / denominator as u32).min(255) as u8
}
