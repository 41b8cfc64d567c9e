//! Loads the texture images of a model, and downsamples them with a box filter.

use std::array;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Affine2;
use rayon::prelude::*;

use super::warning::warn_on_error;
use crate::error::InFile;
use crate::import::image_file::decode_image;
use crate::import::inputs::Inputs;
use crate::import::linked;
use crate::mesh::Wrap;
use crate::{Result, Rgb, Texture, limits};

/// The maximum width and height of a texture, in texels. Character cells are coarse, so a higher
/// resolution would only add aliasing.
const MAX_TEXTURE_SIDE: usize = 512;
/// The number of images that are decoded in parallel. It bounds the memory in use.
const DECODE_BATCH_SIZE: usize = 8;

/// The bytes of an image file.
pub(super) struct EncodedImage<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// The file that an error names.
    pub path: PathBuf,
    pub wrap: [Wrap; 2],
}

impl EncodedImage<'_> {
    /// Reads the image file `name`, relative to the file `referrer`.
    pub fn read(referrer: &Path, name: &[u8], wrap: Wrap, inputs: &mut Inputs) -> Result<Self> {
        let path = linked::resolve_path(referrer, name, inputs)?;
        Ok(Self { bytes: inputs.read(&path)?.into(), path, wrap: [wrap; 2] })
    }

    pub fn decode(self) -> Result<TextureImage> {
        Ok(TextureImage::decode(&self.bytes).in_file(&self.path)?.with_wrap(self.wrap))
    }
}

/// Reads the image of each key, and decodes them in parallel. An image that fails has no entry in the
/// result, and produces a warning.
pub(super) fn load_images<'a, K: Ord + Clone>(
    keys: BTreeSet<K>,
    inputs: &mut Inputs,
    read_image: impl Fn(&K, &mut Inputs) -> Result<EncodedImage<'a>>,
) -> Result<BTreeMap<K, TextureImage>> {
    let mut images = BTreeMap::new();
    let mut texel_count = 0;
    for batch in Vec::from_iter(keys).chunks(DECODE_BATCH_SIZE) {
        let encoded: Vec<_> = batch.iter().map(|key| read_image(key, inputs)).collect();
        let decoded: Vec<_> = encoded.into_par_iter().map(|image| image?.decode()).collect();
        for (key, result) in batch.iter().zip(decoded) {
            let Some(image) = warn_on_error("a texture", result, inputs) else { continue };
            texel_count += image.color.pixels().len();
            limits::TEXTURE_PIXELS.check(texel_count)?;
            images.insert(key.clone(), image);
        }
    }
    Ok(images)
}

/// The transform from texture coordinates with `primary` applied to those with `target` applied, or
/// `None` if there is no finite one.
pub(super) fn compute_relative_transform(primary: Affine2, target: Affine2) -> Option<Affine2> {
    let transform = if target == primary { Affine2::IDENTITY } else { target * primary.inverse() };
    transform.is_finite().then_some(transform)
}

/// A decoded texture, split into colour and alpha.
#[derive(Clone)]
pub(super) struct TextureImage {
    pub color: Arc<Texture>,
    /// The alpha channel as a greyscale texture, or `None` if every texel is opaque.
    pub alpha: Option<Arc<Texture>>,
}

impl TextureImage {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let image = decode_image(bytes)?;
        if !image.has_alpha() {
            return Ok(Self { color: create_texture(&image.into_rgb8()), alpha: None });
        }
        let image = image.into_rgba8();
        let (size, pixels) = downsample::<4>(image.as_chunks().0, image.width() as usize);
        let color = pixels.iter().map(|&[color @ .., _]| Rgb(color)).collect();
        let alpha = pixels.iter().any(|pixel| pixel[3] < u8::MAX).then(|| {
            let greys = pixels.iter().map(|pixel| Rgb([pixel[3]; 3])).collect();
            Arc::new(Texture::from_rows(size, greys))
        });
        Ok(Self { color: Arc::new(Texture::from_rows(size, color)), alpha })
    }

    pub fn with_wrap(self, wrap: [Wrap; 2]) -> Self {
        let set_wrap =
            |texture: Arc<Texture>| Arc::new(Arc::unwrap_or_clone(texture).wrapped(wrap));
        Self { color: set_wrap(self.color), alpha: self.alpha.map(set_wrap) }
    }
}

/// Converts `image` to a texture, downsampling it to at most [`MAX_TEXTURE_SIDE`].
fn create_texture(image: &image::RgbImage) -> Arc<Texture> {
    let (size, pixels) = downsample(image.as_chunks().0, image.width() as usize);
    Arc::new(Texture::from_rows(size, pixels.iter().map(|&pixel| Rgb(pixel)).collect()))
}

/// Box-filters an image so that no side exceeds [`MAX_TEXTURE_SIDE`], and returns its new size and
/// pixels. The result equals that of `image::imageops::thumbnail`, which is several times slower
/// than decoding.
fn downsample<const N: usize>(
    pixels: &[[u8; N]],
    width: usize,
) -> ([usize; 2], Cow<'_, [[u8; N]]>) {
    let source_size = [width, pixels.len().checked_div(width).unwrap_or(0)];
    let size = source_size.map(|side| side.min(MAX_TEXTURE_SIDE));
    if size == source_size {
        return (size, pixels.into());
    }
    let [columns, rows] = [0, 1].map(|axis| {
        let edge = |index: usize| (index * source_size[axis]).div_ceil(size[axis]);
        (0..size[axis]).map(|index| edge(index)..edge(index + 1)).collect::<Vec<_>>()
    });
    let mut output = Vec::with_capacity(size[0] * size[1]);
    let mut column_sums = vec![[0_u32; N]; width];
    for row_range in rows {
        column_sums.fill([0; N]);
        for row in pixels[row_range.start * width..row_range.end * width].chunks(width) {
            let channels = column_sums.as_flattened_mut().iter_mut().zip(row.as_flattened());
            channels.for_each(|(sum, &channel)| *sum += u32::from(channel));
        }
        output.extend(columns.iter().map(|column_range| {
            let pixel_count = (column_range.len() * row_range.len()) as u32;
            let add = |a: [u32; N], b: &[u32; N]| array::from_fn(|i| a[i] + b[i]);
            let sum = column_sums[column_range.clone()].iter().fold([pixel_count / 2; N], add);
            array::from_fn(|i| (sum[i] / pixel_count) as u8)
        }));
    }
    (size, output.into())
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::downsample;

    #[test]
    fn downsample_matches_image_crate_thumbnail() {
        for (width, height) in [(3, 2), (513, 7), (5, 1024), (1300, 777), (16_383, 2)] {
            let noise =
                |x: u32, y: u32| (x * 7919 + y).wrapping_mul(0x9e3779b1).to_le_bytes().into();
            let image = RgbaImage::from_fn(width, height, noise);
            let expected = image::imageops::thumbnail(&image, width.min(512), height.min(512));
            let (size, pixels) = downsample::<4>(image.as_chunks().0, width as usize);
            assert_eq!(size, [expected.width() as usize, expected.height() as usize]);
            assert!(pixels.as_flattened() == expected.as_raw(), "{width}x{height}");
        }
    }
}
