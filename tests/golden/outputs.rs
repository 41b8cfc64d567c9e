//! `record --check`

use std::fs::{self, File};
use std::io::BufReader;

use image::codecs::gif::{GifDecoder, GifEncoder, Repeat};
use image::{AnimationDecoder, Delay, Frame};

use crate::common::project::Project;

const RECORD_DONUT: &str = "record donut --size 16x6 --frames 3 --fps 10 --inks 8";

#[test]
fn every_format_is_missing_then_current_then_stale() {
    let formats = ["txt", "cast", "gif", "png", "apng", "svg", "html", "ans", "json", "golden"];
    let names = formats.map(|extension| format!("out/a.{extension}"));
    for name in names.iter().map(String::as_str).chain(["out/%d.png", "out/%02d.txt"]) {
        let project = Project::new();
        let record = format!("{RECORD_DONUT} -o {name}");
        project.assert_output_contains(&format!("{record} --check"), 1, "is missing");
        assert_eq!(project.path("").read_dir().unwrap().count(), 0);
        project.run(&record, 0);
        project.run(&format!("{record} --check --zoom 0.7"), 1);
        project.assert_output_contains(&format!("{record} --check"), 0, "up to date");
    }
}

#[test]
fn a_timing_change_makes_a_picture_stale() {
    let project = Project::new();
    for name in ["a.gif", "a.png"] {
        project.run(&format!("{RECORD_DONUT} -o {name}"), 0);
        for change in ["--fps 20", "--hold 0.01", "--loops 1", "--loops 2", "--padding 1"] {
            project.assert_output_contains(
                &format!("{RECORD_DONUT} -o {name} --check {change}"),
                1,
                "is stale",
            );
        }
    }
}

#[test]
fn a_changed_title_makes_a_picture_stale() {
    let project = Project::new();
    for (old_title, new_title) in [("", "New"), ("Old", "New"), ("Old", "")] {
        for (title, expected) in [(old_title, "outputs"), (new_title, "5 outputs: 5 written")] {
            let title_key =
                if title.is_empty() { String::new() } else { format!("title = '{title}'") };
            let outputs = "output = ['a.gif', 'a.png', 'a.svg', 'a.html', 'a.cast']";
            let entry = "[[record]]\nshape = 'cube'\nsize = 12\nframes = 2";
            project.write("ascii3d.toml", format!("{entry}\n{outputs}\n{title_key}"));
            project.assert_output_contains("build", 0, expected);
            project.run("build --check", 0);
        }
    }
}

#[test]
fn line_endings_are_ignored() {
    let project = Project::new();
    for name in ["a.txt", "a.cast", "a.svg", "a.html"] {
        let record = format!("{RECORD_DONUT} -o {name}");
        project.run(&record, 0);
        let text = project.read(name);
        project.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        project.run(&format!("{record} --check"), 0);
        project.write(name, text + "\nmore\n");
        project.run(&format!("{record} --check"), 1);
    }
}

#[test]
fn a_cast_is_compared_by_what_it_shows() {
    let project = Project::new();
    let record = format!("{RECORD_DONUT} -o a.cast");
    project.run(&record, 0);
    let stamped = project.read("a.cast").replacen('{', r#"{ "timestamp": 1, "#, 1);
    let reformatted = stamped.replace("[0.0,", "[0, ").replace("u001b", "u001B");
    // One more event, which moves the cursor and draws nothing.
    let reformatted =
        reformatted.replacen("\n[0.1,", "\n[0, \"o\", \"\\u001b[s\\u001b[H\\u001b[u\"]\n[0.1,", 1);
    project.write("a.cast", &reformatted);
    project.run(&format!("{record} --check"), 0);
    project.write("a.cast", reformatted.replace("[0.1,", "[0.15,"));
    project.run(&format!("{record} --check"), 1);
    project.write("a.cast", reformatted.replace("[H\\u001b[u", "[Hx\\u001b[u"));
    project.run(&format!("{record} --check"), 1);
}

#[test]
fn an_svg_is_compared_by_its_elements_and_a_page_by_its_frames() {
    let project = Project::new();
    project.run(&format!("{RECORD_DONUT} -o a.svg -o a.html"), 0);
    for (name, from, to, status) in [
        ("a.svg", "<svg xmlns", "<?xml version='1.0'?>\n<!-- ours -->\n<svg  xmlns", 0),
        ("a.svg", r#"role="img" xml:space="preserve""#, "xml:space='preserve' role='img'", 0),
        ("a.svg", "</text>", "x</text>", 1),
        ("a.svg", "fill:#", "fill:#0", 1),
        ("a.html", "const { cols,", "// Another player.\nconst { cols,", 0),
        ("a.html", r#""fps":10.0"#, r#" "fps": 10.0"#, 0),
        ("a.html", r#""fps":10.0"#, r#""fps":11.0"#, 1),
        ("a.html", r#"id="frames">"#, r#"id="frames">AAAA"#, 1),
    ] {
        let original = project.read(name);
        assert!(original.contains(from), "{from}");
        project.write(name, original.replacen(from, to, 1));
        project.run(&format!("{RECORD_DONUT} -o {name} --check"), status);
        project.write(name, original);
    }
}

#[test]
fn a_different_encoding_of_the_same_pixels_is_up_to_date() {
    let project = Project::new();
    let path = project.path("a.gif");
    let check = format!("{RECORD_DONUT} -o a.gif -o %d.png --check");
    project.run(check.trim_end_matches("--check"), 0);
    let decoder = GifDecoder::new(BufReader::new(File::open(&path).unwrap())).unwrap();
    let frames = decoder.into_frames().collect_frames().unwrap();

    // Whole frames, each shown twice for half as long.
    let halve_delay = |frame: &Frame| {
        Frame::from_parts(frame.buffer().clone(), 0, 0, Delay::from_numer_denom_ms(50, 1))
    };
    let mut encoder = GifEncoder::new(File::create(&path).unwrap());
    encoder.set_repeat(Repeat::Infinite).unwrap();
    encoder
        .encode_frames(frames.iter().flat_map(|frame| [halve_delay(frame), halve_delay(frame)]))
        .unwrap();
    drop(encoder);
    let mut still = image::open(project.path("1.png")).unwrap().to_rgb8();
    still.save(project.path("1.png")).unwrap();
    project.run(&check, 0);

    still[(0, 0)][0] ^= 1;
    still.save(project.path("1.png")).unwrap();
    project.assert_output_contains(&check, 1, "1.png is stale");
    project.write("a.gif", &fs::read(&path).unwrap()[..900]);
    project.assert_output_contains(&check, 1, "a.gif is stale");
}

#[test]
fn checking_video_or_standard_output_is_an_error() {
    let project = Project::new();
    project.assert_output_contains(&format!("{RECORD_DONUT} -o - --check"), 2, "standard output");
    project.run(&format!("{RECORD_DONUT} -o a.golden --check --update"), 2);
    for video in ["mp4", "webm", "webp"] {
        project.assert_output_contains(
            &format!("{RECORD_DONUT} -o a.{video} --check"),
            2,
            "ffmpeg",
        );
    }
}
