//! The formats that go through ffmpeg, read back.
#![cfg(feature = "cli")]

mod common;

use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use common::export::{
    MARKUP, OPTION_SETS, composite_on_background, compute_mean_difference, create_donut,
    paint_frame, save_to_bytes,
};
use common::project::{Project, run_and_capture_output};
use serde_json::{Value, json};

fn run_tool(program: &str, options: &str, file: &Path, trailing_options: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.args(options.split(' ')).arg(file).args(trailing_options.split_whitespace());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn run_ffprobe(file: &Path) -> Value {
    let options = "-v error -of json -show_streams -show_format";
    serde_json::from_slice(&run_tool("ffprobe", options, file, "")).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn videos_contain_every_frame() {
    let directory = tempfile::tempdir().unwrap();
    // ffmpeg's own VP9 decoder drops alpha.
    for (name, decoder) in [("a.mp4", "h264"), ("a.webm", "libvpx-vp9")] {
        for option_set in OPTION_SETS {
            let scene = create_donut(option_set);
            let path = directory.path().join(name);
            scene.save([&path]).unwrap();
            let options = format!("-v error -c:v {decoder} -i");
            let pixels = run_tool("ffmpeg", &options, &path, "-f rawvideo -pix_fmt rgba -");
            let expected: Vec<_> =
                scene.frames().map(|frame| paint_frame(&scene, &frame)).collect();
            assert_eq!(pixels.len(), 6 * 420 * 300 * 4);
            assert_eq!(
                pixels[3] < 128,
                scene.clip().transparent && name == "a.webm",
                "{option_set:?}"
            );
            for (index, pixels) in pixels.chunks(420 * 300 * 4).enumerate() {
                let actual = image::RgbaImage::from_vec(420, 300, pixels.into()).unwrap();
                let actual = composite_on_background(&scene, &actual);
                let differences: Vec<_> = expected
                    .iter()
                    .map(|candidate| compute_mean_difference(&actual, candidate))
                    .collect();
                let is_nearest =
                    differences.iter().all(|&difference| difference >= differences[index]);
                assert!(
                    is_nearest && differences[index] < 4.0,
                    "{name} {option_set:?} {index}: {differences:?}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn videos_are_browser_compatible_and_store_duration_and_title() {
    let directory = tempfile::tempdir().unwrap();
    for (name, codec) in [("a.mp4", "h264"), ("-b: c.webm", "vp9")] {
        let path = directory.path().join(name);
        create_donut(&[("width", "333"), ("hold", "0.4"), ("title", MARKUP)])
            .save([&path])
            .unwrap();
        let probe = run_ffprobe(&path);
        let stream =
            ["codec_name", "pix_fmt", "width", "color_space"].map(|key| &probe["streams"][0][key]);
        assert_eq!(json!(stream), json!([codec, "yuv420p", 334, "bt709"]));
        assert_eq!(probe["format"]["duration"], "1.000000");
        assert_eq!(probe["format"]["tags"]["title"], MARKUP);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn webp_is_lossless_and_stores_delays_and_loops() {
    for option_set in OPTION_SETS {
        let scene = create_donut(&[option_set, &[("hold", "0.4"), ("loops", "3")][..]].concat());
        let mut decoder =
            image_webp::WebPDecoder::new(Cursor::new(save_to_bytes(&scene, "webp"))).unwrap();
        assert_eq!(decoder.loop_count(), image_webp::LoopCount::Times(3.try_into().unwrap()));
        assert_eq!(decoder.num_frames(), 6);
        decoder.set_background_color([0; 4]).unwrap();
        for (frame, milliseconds) in scene.frames().zip([100, 100, 100, 100, 100, 500]) {
            let mut pixels = vec![0; decoder.output_buffer_size().unwrap()];
            assert_eq!(decoder.read_frame(&mut pixels).unwrap(), milliseconds);
            let actual = match image::RgbaImage::from_vec(420, 300, pixels.clone()) {
                Some(with_alpha) => composite_on_background(&scene, &with_alpha),
                None => image::RgbImage::from_vec(420, 300, pixels).unwrap(),
            };
            let expected = paint_frame(&scene, &frame);
            // The decoder's blending rounds.
            assert!(
                actual.iter().zip(expected.iter()).all(|(a, b)| a.abs_diff(*b) <= 2),
                "{option_set:?}"
            );
        }
    }
}

#[test]
fn missing_ffmpeg_is_reported_before_loading_shape() {
    let project = Project::new();
    for arguments in ["record absent.stl -o a.gif -o a.mp4", "show absent.stl -o %d.webp"] {
        let message =
            run_and_capture_output(project.command(arguments).env("PATH", project.0.path()), 2);
        assert!(message.contains("needs ffmpeg, which is not on the PATH"), "{message}");
    }
    assert_eq!(fs::read_dir(&project.0).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn ffmpeg_failure_is_reported_and_leaves_no_file() {
    use std::os::unix::fs::PermissionsExt;

    let bin_directory = tempfile::tempdir().unwrap();
    let project = Project::new();
    let ffmpeg = bin_directory.path().join("ffmpeg");
    fs::write(project.path("a.mp4"), "earlier").unwrap();
    for (script, expected) in [
        ("echo Unknown encoder >&2; exit 1", "Unknown encoder"),
        ("/bin/cat >/dev/null; echo Disk full >&2; exit 1", "Disk full"),
        ("echo Encoders: libvpx-vp9", "needs the encoder libx264"),
        ("exit 0", "ended before the last frame"),
        ("/bin/cat >/dev/null", "wrote nothing"),
    ] {
        fs::write(&ffmpeg, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&ffmpeg, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = project.command("record donut --frames 9 -o a.gif -o a.mp4");
        let message = run_and_capture_output(
            command.env("PATH", bin_directory.path()).env("TMPDIR", project.0.path()),
            2,
        );
        assert!(message.contains(expected), "{message}");
        assert_eq!(fs::read_dir(&project.0).unwrap().count(), 1);
        assert_eq!(fs::read(project.path("a.mp4")).unwrap(), b"earlier");
    }
}
