//! Logos, seen face-on, against an independent SVG renderer.
#![cfg(feature = "cli")]

use std::path::Path;

use assert_cmd::Command;
use image::{GrayImage, Luma, imageops};

const LOGOS: [&str; 4] = [
    "<path fill-rule='evenodd' d='M50 2 79 95 3 37h94L21 95z'/>",
    "<path d='M15 85V15h40a20 20 0 0 1 0 40H40l40 30' fill='none' stroke='teal' stroke-width='12' \
     stroke-linecap='round' stroke-linejoin='round'/>",
    "<g transform='rotate(20 50 50)'><rect id='bar' x='15' y='20' width='70' height='16' rx='6' \
     fill='gold'/><use href='#bar' y='30'/><circle cx='30' cy='45' r='18' fill='red'/></g>",
    "<clipPath id='disc'><circle cx='50' cy='50' r='45'/></clipPath><path clip-path='url(#disc)' \
     d='M0 30h100' stroke='navy' stroke-width='110' stroke-dasharray='25 10'/>",
];

fn capture_stdout(command: &mut Command) -> Vec<u8> {
    command.assert().success().get_output().stdout.clone()
}

/// Crops a mask to the bounding box of its set pixels.
fn crop_to_content(mask: &GrayImage) -> GrayImage {
    let ink = mask.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 127);
    let (xs, ys): (Vec<_>, Vec<_>) = ink.map(|(x, y, _)| (x, y)).unzip();
    let left = *xs.iter().min().unwrap();
    let right = xs.iter().max().unwrap() + 1;
    let top = *ys.iter().min().unwrap();
    let bottom = ys.iter().max().unwrap() + 1;
    imageops::crop_imm(mask, left, top, right - left, bottom - top).to_image()
}

fn count_set_pixels(mask: &GrayImage) -> f64 {
    mask.iter().filter(|&&value| value > 127).count() as f64
}

/// Intersection over union of the two silhouettes, at one width.
fn compute_silhouette_iou(svg: &Path) -> f64 {
    let face_on = ["--ortho", "--spin", "0,0,0", "--rotate", "0,0,0", "--size", "240x120"];
    let text = capture_stdout(
        Command::new(env!("CARGO_BIN_EXE_ascii3d")).arg("show").arg(svg).args(face_on),
    );
    // A cell is two pixels tall, and a row ends in a line feed.
    let is_ink = |x, y| text[(y / 2 * 241 + x) as usize] != b' ';
    let actual =
        crop_to_content(&GrayImage::from_fn(240, 240, |x, y| Luma([255 * u8::from(is_ink(x, y))])));

    let png = capture_stdout(Command::new("rsvg-convert").args(["--width", "1200"]).arg(svg));
    let picture = image::load_from_memory(&png).unwrap().into_rgba8();
    let alpha = |x, y| Luma([picture.get_pixel(x, y)[3]]);
    let reference = crop_to_content(&GrayImage::from_fn(picture.width(), picture.height(), alpha));
    let height = reference.height() * actual.width() / reference.width();
    let reference = imageops::thumbnail(&reference, actual.width(), height);

    let intersection =
        actual.iter().zip(reference.iter()).filter(|(a, b)| **a.min(b) > 127).count() as f64;
    intersection / (count_set_pixels(&actual) + count_set_pixels(&reference) - intersection)
}

#[test]
#[ignore = "needs rsvg-convert"]
fn silhouettes_match_rsvg() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("logo.svg");
    for logo in LOGOS {
        let start = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'>";
        std::fs::write(&path, format!("{start}{logo}</svg>")).unwrap();
        let overlap = compute_silhouette_iou(&path);
        assert!(overlap >= 0.9, "{overlap:.3} for {logo}");
    }
}

#[test]
fn changing_theme_matches_loading_with_that_theme() {
    use ascii3d::spec::{Source, Spec};
    use ascii3d::{Options, Theme};

    let svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><rect width='4' height='9'/>\
               <circle cx='6' cy='4' r='3' fill='light-dark(red,#0000)'/></svg>";
    let load = |theme| {
        let files = std::collections::BTreeMap::from([("a.svg".into(), svg.into())]);
        Source::load_from(&Spec::new("a.svg", Options::new().theme(theme)), files).unwrap()
    };
    let render_frame =
        |source: &Source, theme| source.scene(Options::new().theme(theme)).unwrap().frame(0);
    let [dark, light] = [Theme::DARK, Theme::LIGHT].map(load);
    assert_eq!(render_frame(&dark, Theme::LIGHT), render_frame(&light, Theme::LIGHT));
    assert_eq!(render_frame(&light, Theme::DARK), render_frame(&dark, Theme::DARK));
}
