//! Decodes PNG, JPEG, WebP, BMP and ICO images, within the size limits.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::error::invalid;
use crate::{Error, Result, limits};

/// Decodes an image and applies its EXIF orientation.
pub(super) fn decode_image(bytes: &[u8]) -> Result<DynamicImage> {
    if bytes.starts_with(b"\xabKTX") {
        return Err(invalid!("a KTX2 image is not read: export it as PNG, JPEG or WebP"));
    }
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let mut decoder = reader.into_decoder().map_err(convert_error)?;
    let (width, height) = decoder.dimensions();
    limits::TEXTURE_SIDE.check(width.max(height))?;
    limits::IMAGE_PIXELS.check(width * height)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(convert_error)?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn convert_error(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(_) => invalid!("not a PNG, JPEG or WebP image: convert it to one"),
        error => Error::from_library_error("the image is damaged", error),
    }
}
