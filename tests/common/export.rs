//! Scenes and pictures for the tests of output formats.

use ascii3d::{Frame, Options, Painter, Scene};

/// Every kind of glyph, on dark and light themes, with and without a background.
pub const OPTION_SETS: &[&[(&str, &str)]] = &[
    &[],
    &[("colors", "none")],
    &[("glyphs", "shape"), ("theme", "light"), ("paint-by", "normal")],
    &[("glyphs", "braille"), ("theme", "solarized-light")],
    &[("glyphs", "braille"), ("transparent", "true"), ("colors", "none")],
    &[("glyphs", "blocks")],
    &[("glyphs", "blocks"), ("theme", "light"), ("transparent", "true")],
    &[("ramp", "shades")],
    &[("ramp", "bars"), ("theme", "light")],
    &[("ramp", "dots"), ("colors", "none"), ("transparent", "true")],
];

/// Text that would end an element, an attribute or a string if it were not escaped.
pub const MARKUP: &str = r#"</script><!--<b>&amp;"'\]]></title>"#;

/// Six small frames of the donut, all different, at ten a second.
pub fn create_donut(options: &[(&str, &str)]) -> Scene {
    let defaults = [("size", "40x14"), ("frames", "6"), ("fps", "10"), ("spin", "0.5,0,0")];
    let options = defaults
        .iter()
        .chain(options)
        .try_fold(Options::new(), |options, (name, value)| options.with(name, value));
    Scene::open("donut", options.unwrap()).unwrap()
}

/// The bytes of the file that `scene` saves with `extension`.
pub fn save_to_bytes(scene: &Scene, extension: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out").with_extension(extension);
    scene.save([&path]).unwrap();
    std::fs::read(path).unwrap()
}

/// A frame as the painter shows it on its background.
pub fn paint_frame(scene: &Scene, frame: &Frame) -> image::RgbImage {
    let mut painter = Painter::new(scene.clip()).unwrap();
    let pixels = painter.paint(frame).unwrap();
    let bytes = pixels.iter().flat_map(|&pixel| painter.colors()[usize::from(pixel)].0);
    let (width, height) = painter.size();
    image::RgbImage::from_vec(width as u32, height as u32, bytes.collect()).unwrap()
}

/// Composites `picture` over the scene's background.
pub fn composite_on_background(scene: &Scene, picture: &image::RgbaImage) -> image::RgbImage {
    let background = scene.clip().palette[0].0;
    image::RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let pixel = picture[(x, y)].0.map(u32::from);
        let alpha = pixel[3];
        image::Rgb([0, 1, 2].map(|channel| {
            let blended = pixel[channel] * alpha + u32::from(background[channel]) * (255 - alpha);
            ((blended + 127) / 255) as u8
        }))
    })
}

/// The mean difference of two pictures' channels, from 0 to 255. It is taken at half their size,
/// where a dithered shade equals a flat one, and chroma subsampling loses nothing.
pub fn compute_mean_difference(a: &image::RgbImage, b: &image::RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let [a, b] = [a, b]
        .map(|image| image::imageops::thumbnail(image, image.width() / 2, image.height() / 2));
    let differences = a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)));
    differences.sum::<f64>() / a.len() as f64
}
