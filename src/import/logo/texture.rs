//! Builds a logo's texture. Colours are bled outwards past the outline, so that edges have no
//! fringe.

use super::bitmap::{Bitmap, is_grey, is_similar_color};
use super::channel::Channel;
use super::matte::Matte;
use crate::{Rgb, Texture};

/// Returns the texture, or `None` if the logo is all black or all white, which the theme colours.
pub(super) fn build_texture(bitmap: &Bitmap, matte: &Matte, is_dark: bool) -> Option<Texture> {
    let page_level = if is_dark { 0 } else { 255 };
    let pixels = bitmap.pixels.iter().zip(&matte.opacity.values);
    let colors: Vec<Rgb> =
        pixels.map(|(&pixel, &opacity)| composite_pixel(pixel, opacity, page_level)).collect();

    let inside = matte.coverage.map(|coverage| u8::from(coverage >= 128));
    // A background colour contaminates the pixels near the outline. A stroke that has only such
    // pixels gives a reliable hue, but not a reliable lightness.
    let interior = if matte.background.is_some() { inside.erode().erode() } else { inside.clone() };
    let mut reliable = interior.clone();
    if matte.background.is_some() {
        let near_interior = interior.dilate().dilate().dilate();
        for (index, reliable) in reliable.values.iter_mut().enumerate() {
            *reliable |=
                u8::from(near_interior.values[index] == 0 && matte.coverage.values[index] > 230);
        }
    }
    let informative = colors.iter().zip(reliable.values.iter().zip(&interior.values));
    let informative = informative.filter(|&(&color, (&reliable, &interior))| {
        interior == 1 || reliable == 1 && !is_grey(color)
    });
    if is_black_or_white(informative.map(|(&color, _)| color)) {
        return None;
    }
    let is_reliable: Vec<_> = reliable.values.iter().map(|&reliable| reliable == 1).collect();
    Some(Texture::from_partial_rows(reliable.width, colors, &is_reliable))
}

/// Returns a texture that is white inside the logo's outline, and black outside it.
pub(super) fn build_coverage_texture(matte: &Matte) -> Texture {
    let Channel { values, width, .. } = &matte.coverage;
    let texels =
        values.iter().map(|&coverage| if coverage >= 128 { Rgb::WHITE } else { Rgb::BLACK });
    Texture::from_rows([*width, values.len() / width], texels.collect())
}

/// Unpremultiplies a pixel, and blends it by `opacity` over the grey level `page_level`.
#[inline]
fn composite_pixel([r, g, b, alpha]: [u8; 4], opacity: u8, page_level: u32) -> Rgb {
    if alpha == 0 || alpha == 255 {
        return Rgb([r, g, b]);
    }
    let alpha = alpha as u32;
    let opacity = opacity as u32;
    let straight = [r, g, b].map(|channel| ((channel as u32 * 255 + alpha / 2) / alpha).min(255));
    Rgb(straight.map(|channel| ((channel * opacity + page_level * (255 - opacity)) / 255) as u8))
}

/// Whether at least 99.8% of `colors` are black, or at least 99.8% are white.
fn is_black_or_white(colors: impl Iterator<Item = Rgb>) -> bool {
    let mut total_count = 0;
    let mut black_count = 0;
    let mut white_count = 0;
    for color in colors {
        total_count += 1;
        // Logos often use a dark grey for black, up to about `#333`.
        black_count += u32::from(color.0[1] < 56 && is_grey(color));
        white_count += u32::from(is_similar_color(color, Rgb::WHITE));
    }
    total_count - black_count.max(white_count) <= total_count / 500
}
