//! GIFs, read back by decoders that share no code with our encoder.

use std::collections::BTreeSet;
use std::process::Command;

use ascii3d::{Clip, Frame, Painter};
use gif::{ColorOutput, DecodeOptions, DisposalMethod, Repeat};

use crate::common::export::{paint_frame, save_to_bytes};
use crate::common::project::Project;
use crate::scene;

type RgbaPixels = Vec<[u8; 4]>;

/// Each frame as a browser composites it, and its delay in centiseconds.
fn decode_gif(file: &[u8]) -> Vec<(RgbaPixels, u16)> {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.check_frame_consistency(true);
    let mut decoder = options.read_info(file).unwrap();
    let width = usize::from(decoder.width());
    let mut canvas = vec![[0; 4]; width * usize::from(decoder.height())];
    let mut pictures = Vec::new();
    while let Some(image) = decoder.read_next_frame().unwrap() {
        let [left, top, patch_width] = [image.left, image.top, image.width].map(usize::from);
        let pixels = image.buffer.as_chunks::<4>().0.iter().enumerate();
        let indexed_pixels = pixels
            .map(|(i, &pixel)| ((top + i / patch_width) * width + left + i % patch_width, pixel));
        indexed_pixels
            .clone()
            .filter(|(_, pixel)| pixel[3] > 0)
            .for_each(|(offset, pixel)| canvas[offset] = pixel);
        pictures.push((canvas.clone(), image.delay));
        if image.dispose == DisposalMethod::Background {
            indexed_pixels.for_each(|(offset, _)| canvas[offset] = [0; 4]);
        }
    }
    pictures
}

pub fn assert_decodes(file: &[u8], clip: &Clip, frames: &[Frame]) {
    let pictures = decode_gif(file);
    let mut painter = Painter::new(clip).unwrap();
    assert_eq!(pictures.len(), frames.len());
    for (index, ((picture, _), frame)) in pictures.iter().zip(frames).enumerate() {
        let pixels = painter.paint(frame).unwrap();
        let expected = pixels.iter().map(|&pixel| {
            let [r, g, b] = painter.colors()[usize::from(pixel)].0;
            if clip.transparent && pixel == 0 { [0; 4] } else { [r, g, b, 255] }
        });
        assert!(expected.eq(picture.iter().copied()), "frame {index} differs");
    }
}

#[test]
fn gif_decodes_to_painted_frames() {
    for option_set in [
        "",
        "colors=none",
        "glyphs=shape paint-by=normal theme=light",
        "glyphs=braille font-size=9 padding=0",
        "glyphs=blocks paint-by=depth width=333",
        "transparent=true",
        "transparent=true move=9*sin(t),0,0",
        "spin=0,0,0 move=0,0,0*t",
        "glyphs=shape shadows=true paint-by=height font-size=30",
        "font-size=3 padding=1",
        // More distinct cells than the painter caches.
        "glyphs=blocks paint-by=normal font-size=80 frames=2",
        // Enough to fill the dictionary many times over.
        "size=200x60 frames=3 paint-by=height",
    ] {
        let donut = scene("donut", &format!("size=40x14 frames=8 {option_set}"));
        assert_decodes(
            &save_to_bytes(&donut, "gif"),
            donut.clip(),
            &donut.frames().collect::<Vec<_>>(),
        );
    }
}

#[test]
fn glyphs_have_four_coverage_levels() {
    let pictures = decode_gif(&save_to_bytes(&scene("donut", "frames=1 colors=none"), "gif"));
    assert_eq!(BTreeSet::from_iter(&pictures[0].0).len(), 4);
}

#[test]
fn delays_sum_to_duration_in_centiseconds() {
    for (frames, fps, hold) in
        [(200, 25.0, 0.0), (100, 30.0, 0.0), (7, 23.976, 1.5), (50, 50.0, 0.0)]
    {
        let file = save_to_bytes(
            &scene("cube", &format!("size=8x4 frames={frames} fps={fps} hold={hold}")),
            "gif",
        );
        let delays: Vec<_> = decode_gif(&file).iter().map(|picture| picture.1).collect();
        assert_eq!(
            f64::from(delays.iter().sum::<u16>()),
            ((f64::from(frames) / fps + hold) * 100.0).round()
        );
        assert!(delays.iter().all(|&delay| delay >= 2));
    }
    Project::new().assert_output_contains(
        "record cube --fps 60 -o a.gif",
        2,
        "at most 50 frames a second",
    );
}

#[test]
fn repeat_count_excludes_first_loop() {
    for (loops, repeat) in [(0, Repeat::Infinite), (1, Repeat::Finite(0)), (3, Repeat::Finite(2))] {
        let file =
            save_to_bytes(&scene("cube", &format!("size=8x4 frames=2 loops={loops}")), "gif");
        assert_eq!(DecodeOptions::new().read_info(&file[..]).unwrap().repeat(), repeat);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_decodes_the_same_pixels() {
    let project = Project::new();
    let donut = scene("donut", "size=160x50 frames=6");
    donut.save([project.path("a.gif")]).unwrap();
    let flags = "-v error -i a.gif -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -".split(' ');
    let decoded =
        Command::new("ffmpeg").args(flags).current_dir(&project.0).output().unwrap().stdout;
    let expected = donut.frames().flat_map(|frame| paint_frame(&donut, &frame).into_raw());
    assert!(expected.eq(decoded));
}
