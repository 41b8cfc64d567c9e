//! A logo rasterised to RGBA pixels, and the [`Artwork`] trait that each logo format implements.
//!
//! The *page* is the coordinate system of the logo's file, with y pointing down. A *viewport* is
//! the rectangle of the page that a bitmap covers.

use glam::{IVec2, Vec2};

use super::channel::Channel;
use crate::{Result, Rgb};

/// The transparent padding on each side, in pixels. It closes every contour and gives every pixel
/// neighbours.
const MARGIN: usize = 2;

/// The length in pixels of a bitmap's longer side. It is small under a fuzzer, so that the time is
/// spent on parsing.
const BASE_RESOLUTION: f32 = if cfg!(fuzzing) { 32.0 } else { 512.0 };

/// The minimum alpha at which a pixel counts as opaque when detecting a border.
const MIN_OPAQUE_ALPHA: u8 = 250;

/// An axis-aligned rectangle in page coordinates.
#[derive(Clone, Copy)]
pub(super) struct PageRect {
    pub min: Vec2,
    pub max: Vec2,
}

impl PageRect {
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn area(self) -> f32 {
        self.size().element_product()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns `None` if the intersection has no area.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = self.min.max(other.min);
        let max = self.max.min(other.max);
        min.cmplt(max).all().then_some(Self { min, max })
    }
}

/// A logo of any format.
pub(super) trait Artwork {
    /// A rectangle that contains everything that is drawn.
    fn content_bounds(&self) -> PageRect;

    /// Rasterises `viewport`, at no more than the size that [`choose_resolution`] returns.
    fn rasterize(&self, viewport: PageRect) -> Result<Bitmap>;

    /// Whether a uniform border of `color` is background rather than part of the logo.
    fn is_background_color(&self, color: Rgb) -> bool;

    /// The error to report if nothing is visible.
    fn blank_error(&self) -> crate::Error;
}

/// Returns the size in pixels for `viewport`: [`BASE_RESOLUTION`] on its longer side, and up to
/// twice that for an elongated logo such as a wordmark.
pub(super) fn choose_resolution(viewport: PageRect) -> IVec2 {
    let size = viewport.size();
    let aspect = size.max_element() / size.min_element();
    let long_side = BASE_RESOLUTION * (aspect / 2.0).sqrt().clamp(1.0, 2.0) - 2.0 * MARGIN as f32;
    (size / size.max_element() * long_side).round().as_ivec2().max(IVec2::ONE)
}

pub(super) fn is_similar_color(a: Rgb, b: Rgb) -> bool {
    max_channel_difference(a, b) <= 12
}

pub(super) fn is_grey(color: Rgb) -> bool {
    is_similar_color(color, Rgb([color.0[1]; 3]))
}

/// Whether `color` is white or off-white.
pub(super) fn is_white(color: Rgb) -> bool {
    color.0.iter().all(|&channel| channel >= 240)
}

pub(super) fn max_channel_difference(a: Rgb, b: Rgb) -> u8 {
    let [r, g, b] = [0, 1, 2].map(|channel| a.0[channel].abs_diff(b.0[channel]));
    r.max(g).max(b)
}

pub(super) struct Bitmap {
    /// The width and height in pixels, including the margin.
    pub size: IVec2,
    /// RGBA, with premultiplied alpha.
    pub pixels: Vec<[u8; 4]>,
    viewport: PageRect,
}

impl Bitmap {
    /// Pads `bytes`, which are rows of premultiplied RGBA of the given `size`, with the margin.
    pub fn new(viewport: PageRect, size: IVec2, bytes: &[u8]) -> Self {
        let [width, height] = size.to_array().map(|side| side as usize + 2 * MARGIN);
        let mut pixels = vec![[0; 4]; width * height];
        let rows = bytes.as_chunks().0.chunks(size.x as usize);
        for (padded, row) in pixels.chunks_mut(width).skip(MARGIN).zip(rows) {
            padded[MARGIN..width - MARGIN].copy_from_slice(row);
        }
        Self { size: size + 2 * MARGIN as i32, pixels, viewport }
    }

    /// Converts pixel coordinates to page coordinates.
    pub fn pixel_to_page(&self, pixel: Vec2) -> Vec2 {
        let PageRect { min, max } = self.viewport;
        let margin = MARGIN as f32;
        min + (max - min) * (pixel - margin) / (self.size.as_vec2() - 2.0 * margin)
    }

    pub fn extract_channel(&self, value: impl Fn([u8; 4]) -> u8) -> Channel {
        let values = self.pixels.iter().map(|&pixel| value(pixel)).collect();
        Channel { width: self.size.x as usize, values }
    }

    /// Returns the majority colour of the border, if the content is an opaque rectangle.
    pub fn find_border_color(&self) -> Option<Rgb> {
        let alpha = self.extract_channel(|pixel| pixel[3]);
        let [min, max] = alpha.bounds(MIN_OPAQUE_ALPHA)?;
        let opaque_count = alpha.values.iter().filter(|&&alpha| alpha >= MIN_OPAQUE_ALPHA).count();
        if opaque_count * 100 < (max - min).element_product() as usize * 99 {
            return None;
        }
        let rows = (min.x..max.x).flat_map(|x| [min.y, max.y - 1].map(|y| IVec2::new(x, y)));
        let columns = (min.y..max.y).flat_map(|y| [min.x, max.x - 1].map(|x| IVec2::new(x, y)));
        let get_color = |pixel: IVec2| {
            let [color @ .., _] = self.pixels[(pixel.y * self.size.x + pixel.x) as usize];
            Rgb(color)
        };
        let mut border: Vec<Rgb> = rows.chain(columns).map(get_color).collect();
        border.sort_unstable();
        let median = border[border.len() / 2];
        let similar_count =
            border.iter().filter(|&&color| max_channel_difference(color, median) <= 24).count();
        (similar_count * 2 > border.len()).then_some(median)
    }
}
