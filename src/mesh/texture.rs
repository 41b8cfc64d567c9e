//! Textures and their mipmaps.
//!
//! A *texel* is a pixel of a texture. The *footprint* of a sample is the area that it covers in
//! texture coordinates, in which the whole image has the area 1.

use std::sync::OnceLock;

use glam::Vec2;

use crate::Rgb;

/// An image. It repeats, unless the model that it came from says to clamp or mirror it.
#[derive(Clone, Debug)]
pub struct Texture {
    image: Image,
    wrap: [Wrap; 2],
    /// The image at half its size, a quarter, and so on down to one texel. Built on first use.
    mipmaps: OnceLock<Vec<Image>>,
}

/// The addressing mode outside the range from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    #[cfg_attr(not(feature = "models"), expect(dead_code, reason = "only model files select it"))]
    Mirror,
    Clamp,
}

impl Wrap {
    /// The index of the texel at `coordinate`, among `texel_count`.
    #[inline(always)]
    fn find_texel(self, coordinate: f32, texel_count: u32) -> u32 {
        let fraction = match self {
            Self::Repeat => coordinate - floor(coordinate),
            Self::Mirror => (coordinate - 2.0 * floor(coordinate / 2.0 + 0.5)).abs(),
            Self::Clamp => coordinate,
        };
        ((fraction * texel_count as f32) as u32).min(texel_count - 1)
    }
}

/// `f32::floor` is a library call on baseline x86-64, which is too slow for each texel.
#[inline(always)]
fn floor(value: f32) -> f32 {
    let truncated = value as i32 as f32;
    if truncated > value { truncated - 1.0 } else { truncated }
}

#[derive(Clone, Debug)]
struct Image {
    width: u32,
    height: u32,
    texels: Vec<Rgb>,
}

impl Image {
    #[inline(always)]
    fn find_texel(&self, uv: Vec2, wrap: [Wrap; 2]) -> usize {
        let x = wrap[0].find_texel(uv.x, self.width);
        let y = wrap[1].find_texel(uv.y, self.height);
        y as usize * self.width as usize + x as usize
    }

    /// The next mipmap level, by a 2x2 box filter. An odd last row or column is repeated.
    fn downsample(&self) -> Option<Self> {
        if self.texels.len() == 1 {
            return None;
        }
        let row_length = self.width as usize;
        let mut texels = Vec::with_capacity(self.texels.len() / 4 + row_length);
        for rows in self.texels.chunks(2 * row_length) {
            let top_pairs = rows[..row_length].chunks(2);
            let bottom_pairs = rows[rows.len() - row_length..].chunks(2);
            texels.extend(top_pairs.zip(bottom_pairs).map(|(top, bottom)| {
                average_texels([top[0], top[top.len() - 1], bottom[0], bottom[bottom.len() - 1]])
            }));
        }
        Some(Self { width: self.width.div_ceil(2), height: self.height.div_ceil(2), texels })
    }
}

fn average_texels(texels: [Rgb; 4]) -> Rgb {
    Rgb(std::array::from_fn(|channel| {
        let sum: u16 = texels.iter().map(|texel| u16::from(texel.0[channel])).sum();
        ((sum + 2) / 4) as u8
    }))
}

impl Texture {
    /// A texture whose texel at a column and a row is what `get_texel` returns. It is at least 1x1.
    pub fn from_fn(width: usize, height: usize, get_texel: impl Fn(usize, usize) -> Rgb) -> Self {
        let width = width.max(1);
        let height = height.max(1);
        let texels = (0..width * height).map(|index| get_texel(index % width, index / width));
        Self::from_rows([width, height], texels.collect())
    }

    /// A texture of `texels`, row by row from the top left. With none, it is one black texel.
    pub(crate) fn from_rows([width, height]: [usize; 2], texels: Vec<Rgb>) -> Self {
        debug_assert_eq!(texels.len(), width * height);
        if texels.is_empty() {
            return Self::from_rows([1, 1], vec![Rgb::BLACK]);
        }
        let image = Image { width: width as u32, height: height as u32, texels };
        Self { image, wrap: Default::default(), mipmaps: OnceLock::new() }
    }

    /// A texture in which each texel that is not valid takes the colour of the nearest valid one, so
    /// that filtering blends in no other colour. It uses a Manhattan distance transform.
    pub(crate) fn from_partial_rows(width: usize, mut texels: Vec<Rgb>, is_valid: &[bool]) -> Self {
        const UNREACHED: u16 = u16::MAX / 2;
        let mut distances: Vec<_> =
            is_valid.iter().map(|&is_valid| if is_valid { 0 } else { UNREACHED }).collect();
        let texel_count = texels.len();
        let mut propagate = |to: usize, from: usize| {
            if distances[from] + 1 < distances[to] {
                distances[to] = distances[from] + 1;
                texels[to] = texels[from];
            }
        };
        for start in (0..texel_count).step_by(width) {
            (start + 1..start + width).for_each(|index| propagate(index, index - 1));
            (start..start + width - 1).rev().for_each(|index| propagate(index, index + 1));
        }
        (width..texel_count).for_each(|index| propagate(index, index - width));
        (0..texel_count - width).rev().for_each(|index| propagate(index, index + width));
        Self::from_rows([width, texel_count / width], texels).wrapped([Wrap::Clamp; 2])
    }

    /// The same image, with the addressing modes of u and v.
    pub(crate) fn wrapped(self, wrap: [Wrap; 2]) -> Self {
        Self { wrap, ..self }
    }

    /// The image with each texel replaced by a function of its colour and its coordinates.
    #[cfg(feature = "models")]
    pub(crate) fn map(&self, map_texel: impl Fn(Rgb, Vec2) -> Rgb) -> Self {
        let [width, height] = self.size();
        let size = Vec2::new(width as f32, height as f32);
        let mapped = Self::from_fn(width, height, |x, y| {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / size;
            map_texel(self.image.texels[y * width + x], uv)
        });
        mapped.wrapped(self.wrap)
    }

    /// The width and the height in texels.
    pub(crate) fn size(&self) -> [usize; 2] {
        [self.image.width as usize, self.image.height as usize]
    }

    pub(crate) fn pixels(&self) -> &[Rgb] {
        &self.image.texels
    }

    /// The index of the texel at `uv`.
    #[inline]
    pub(crate) fn index(&self, uv: Vec2) -> usize {
        self.image.find_texel(uv, self.wrap)
    }

    /// The texel at `uv`, unfiltered.
    pub(crate) fn at(&self, uv: Vec2) -> Rgb {
        self.image.texels[self.index(uv)]
    }

    /// The texel at `uv` in the mipmap level whose texels are closest to `footprint` in area.
    #[inline(always)]
    pub(crate) fn sample(&self, uv: Vec2, footprint: f32) -> Rgb {
        let covered_texels = (footprint * self.image.texels.len() as f32) as u32;
        // Each level has a quarter of the texels, and this rounds the base-4 logarithm.
        let level = (covered_texels | 1).ilog2().div_ceil(2) as usize;
        let image = if level == 0 { &self.image } else { self.get_mipmap(level) };
        image.texels[image.find_texel(uv, self.wrap)]
    }

    #[inline(always)]
    fn get_mipmap(&self, level: usize) -> &Image {
        let mipmaps = self.mipmaps.get_or_init(|| {
            std::iter::successors(self.image.downsample(), Image::downsample).collect()
        });
        mipmaps.get(level - 1).or(mipmaps.last()).unwrap_or(&self.image)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkerboard_is_grey_when_a_sample_covers_several_texels() {
        for [width, height] in [[64, 64], [32, 2], [6, 10]] {
            let texture =
                Texture::from_fn(width, height, |x, y| Rgb([255 * ((x + y) % 2) as u8; 3]));
            let texel_area = 1.0 / (width * height) as f32;
            assert_eq!(texture.sample(Vec2::ZERO, texel_area), Rgb::BLACK);
            for texel_count in [4.0, 50.0, 1e12] {
                assert_eq!(
                    texture.sample(Vec2::splat(0.3), texel_count * texel_area),
                    Rgb([128; 3])
                );
            }
        }
    }
}
