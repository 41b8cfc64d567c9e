//! Logos in raster formats: PNG, JPEG, WebP and ICO.

use glam::Vec2;
use image::{Rgba, RgbaImage, imageops};

use super::bitmap::{self, Artwork, Bitmap, PageRect};
use crate::error::invalid;
use crate::import::image_file;
use crate::{Error, Result, Rgb};

pub(super) struct RasterArtwork {
    /// Premultiplied by alpha, as downsampling requires.
    image: RgbaImage,
    /// Whether at most 1% of the pixels are transparent.
    is_opaque: bool,
}

impl RasterArtwork {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut image = image_file::decode_image(bytes)?.into_rgba8();
        let mut transparent_count = 0;
        for Rgba([color @ .., alpha]) in image.pixels_mut().filter(|pixel| pixel[3] < 255) {
            *color = color.map(|channel| ((channel as u16 * *alpha as u16 + 127) / 255) as u8);
            transparent_count += u32::from(*alpha < 128);
        }
        Ok(Self { is_opaque: transparent_count <= image.width() * image.height() / 100, image })
    }
}

impl Artwork for RasterArtwork {
    fn content_bounds(&self) -> PageRect {
        let size = Vec2::new(self.image.width() as f32, self.image.height() as f32);
        PageRect { min: Vec2::ZERO, max: size }
    }

    fn rasterize(&self, viewport: PageRect) -> Result<Bitmap> {
        let origin = viewport.min.as_ivec2();
        let viewport = PageRect { min: viewport.min.floor(), max: viewport.max.ceil() };
        let source_size = viewport.size().as_ivec2();
        let size = bitmap::choose_resolution(viewport).min(source_size);
        let cropped = imageops::crop_imm(
            &self.image,
            origin.x as u32,
            origin.y as u32,
            source_size.x as u32,
            source_size.y as u32,
        );
        let pixels = if size == source_size {
            cropped.to_image()
        } else {
            imageops::thumbnail(&*cropped, size.x as u32, size.y as u32)
        };
        Ok(Bitmap::new(viewport, size, &pixels))
    }

    /// An opaque image needs some background, so a grey border is one. A border with a hue is
    /// assumed to be part of the design.
    fn is_background_color(&self, color: Rgb) -> bool {
        bitmap::is_white(color) || self.is_opaque && bitmap::is_grey(color)
    }

    fn blank_error(&self) -> Error {
        invalid!("nothing stands out from its background")
    }
}
