//! PNG, JSON and ANSI text read back by other decoders, and the sizes and bytes of every format.
#![cfg(feature = "cli")]

mod common;

use std::fs;
use std::io::Cursor;

use ascii3d::{Cell, Clip, Frame, HtmlSink, Palette, PngSink, Rgb, Sink, Size, SvgSink};
use common::export::{
    MARKUP, OPTION_SETS, composite_on_background, create_donut, paint_frame, save_to_bytes,
};
use common::project::Project;
use image::AnimationDecoder;
use image::codecs::png::PngDecoder;
use serde_json::{Value, json};

fn decode_apng_frames(file: &[u8]) -> Vec<image::Frame> {
    let decoder = PngDecoder::new(Cursor::new(file)).unwrap();
    decoder.apng().unwrap().into_frames().collect_frames().unwrap()
}

fn read_png_info(file: &[u8]) -> png::Info<'static> {
    png::Decoder::new(Cursor::new(file)).read_info().unwrap().info().clone()
}

#[test]
fn apng_decodes_to_painted_frames() {
    let extra_option_sets: &[&[_]] = &[
        &[
            ("spin", "0,0,0"),
            ("move", "0,0,0*t"),
            ("padding", "0"),
            ("transparent", "true"),
            ("zoom", "3"),
        ],
        &[("spin", "0,0,0"), ("move", "0,0,0*t")],
        &[("width", "333"), ("caption", "a caption")],
        &[("once", "true"), ("spin", "0.3,0,0")],
        &[("font-size", "1"), ("padding", "0"), ("zoom", "2")],
    ];
    for option_set in OPTION_SETS.iter().chain(extra_option_sets) {
        let scene = create_donut(option_set);
        let decoded = decode_apng_frames(&save_to_bytes(&scene, "png"));
        assert_eq!(decoded.len(), 6);
        for (decoded, frame) in decoded.iter().zip(scene.frames()) {
            let actual = composite_on_background(&scene, decoded.buffer());
            let expected = paint_frame(&scene, &frame);
            assert_eq!(actual.dimensions(), expected.dimensions());
            // Alpha blending introduces rounding error.
            let tolerance = u8::from(scene.clip().transparent);
            assert!(
                actual.iter().zip(expected.iter()).all(|(a, b)| a.abs_diff(*b) <= tolerance),
                "{option_set:?}"
            );
            let has_transparent_pixels = decoded.buffer().pixels().any(|pixel| pixel[3] == 0);
            assert_eq!(has_transparent_pixels, scene.clip().transparent, "{option_set:?}");
        }
    }
}

#[test]
fn still_of_one_shot_motion_is_last_frame() {
    let scene = create_donut(&[("once", "true"), ("spin", "0.3,0,0"), ("glyphs", "ramp")]);
    let still = image::load_from_memory(&save_to_bytes(&scene, "png")).unwrap().to_rgba8();
    assert_eq!(composite_on_background(&scene, &still), paint_frame(&scene, &scene.frame(5)));
    let page = String::from_utf8(save_to_bytes(&scene, "html")).unwrap();
    assert!(page.contains(&scene.frame(5).to_string()));
}

#[test]
fn apng_rejects_frame_rate_above_browser_limit() {
    let project = Project::new();
    project.run("record donut --frames 3 --fps 90 -o a.png", 0);
    assert!(project.run("record donut --frames 3 --fps 91 -o b.png", 2).contains("over 90"));
}

#[test]
fn apng_stores_delays_loops_and_title() {
    let scene = create_donut(&[("fps", "30"), ("hold", "100"), ("loops", "3"), ("title", "é <&>")]);
    let file = save_to_bytes(&scene, "apng");
    let delay = |frame: &image::Frame| std::time::Duration::from(frame.delay()).as_millis();
    let delays: Vec<_> = decode_apng_frames(&file).iter().map(delay).collect();
    assert_eq!(delays, [33, 34, 33, 33, 34, 100_030]);
    let info = read_png_info(&file);
    assert_eq!(info.animation_control.unwrap().num_plays, 3);
    assert_eq!(info.utf8_text[0].get_text().unwrap(), "é <&>");
}

#[test]
fn show_matches_numbered_frame_files() {
    let project = Project::new();
    let scene = "donut --size 40x14 --frames 6 --spin 0.5,0,0";
    for format in ["png", "svg", "html", "ans"] {
        project.run(&format!("record {scene} -o %d.{format}"), 0);
        project.run(&format!("show {scene} --frame 4 -o one.{format}"), 0);
        let read = |name| fs::read(project.path(&format!("{name}.{format}"))).unwrap();
        assert!(read("one") == read("4") && read("one") != read("3"), "{format}");
    }
    let still = fs::read(project.path("one.png")).unwrap();
    let scene = create_donut(&[]);
    assert!(read_png_info(&still).animation_control.is_none());
    assert!(
        image::load_from_memory(&still).unwrap().to_rgb8() == paint_frame(&scene, &scene.frame(4))
    );
}

#[test]
fn json_contains_every_cell() {
    for option_set in OPTION_SETS {
        let scene = create_donut(&[option_set, &[("caption", MARKUP)][..]].concat());
        let file: Value = serde_json::from_slice(&save_to_bytes(&scene, "json")).unwrap();
        let palette: Vec<_> = scene.clip().palette.colors().iter().map(Rgb::to_string).collect();
        assert_eq!(file["palette"], json!(palette));
        for (index, frame) in scene.frames().enumerate() {
            let rows: Vec<Vec<(String, u8, u8)>> =
                serde_json::from_value(file["frames"][index]["rows"].clone()).unwrap();
            assert_eq!(rows.len(), 14);
            let cells = rows.iter().flatten().flat_map(|(text, ink, paper)| {
                text.chars().map(|glyph| Cell { glyph, ink: *ink, paper: *paper })
            });
            assert_eq!(cells.collect::<Vec<_>>(), frame.cells());
        }
    }
}

#[test]
fn json_has_the_documented_keys() {
    let scene = create_donut(&[("hold", "2"), ("loops", "3"), ("title", MARKUP)]);
    let mut file: Value = serde_json::from_slice(&save_to_bytes(&scene, "json")).unwrap();
    let keys = file.as_object_mut().unwrap();
    let frames = keys.remove("frames").unwrap();
    keys.remove("palette");
    let expected = json!({
        "version": 1, "title": MARKUP, "cols": 40, "rows": 14, "fps": 10.0, "loops": 3,
        "transparent": false,
    });
    assert_eq!(file, expected);
    let timing =
        |index: usize| ["time", "duration"].map(|key| frames[index][key].as_f64().unwrap());
    assert_eq!([0, 3, 5].map(timing), [[0.0, 0.1], [0.3, 0.1], [0.5, 2.1]]);
}

#[test]
fn ansi_text_uses_default_terminal_background() {
    for option_set in
        OPTION_SETS.iter().filter(|option_set| !option_set.contains(&("colors", "none")))
    {
        let scene = create_donut(option_set);
        let color = |index: u8| {
            let [r, g, b] = scene.clip().palette[index].0;
            (index != Palette::BACKGROUND).then(|| avt::Color::rgb(r, g, b))
        };
        let file = String::from_utf8(save_to_bytes(&scene, "ans")).unwrap();
        assert_eq!(file.split("\x0c\n").count(), 6);
        for (text, frame) in file.split("\x0c\n").zip(scene.frames()) {
            let mut terminal = avt::Terminal::new(40, 15).unwrap();
            terminal.feed(text.replace('\n', "\r\n"));
            for (line, row) in terminal.screen().visible_rows().zip(frame.rows()) {
                for (actual, cell) in line.cells().iter().zip(row) {
                    assert_eq!(
                        (actual.char(), actual.pen().background()),
                        (cell.glyph, color(if cell.glyph == '█' { cell.ink } else { cell.paper }))
                    );
                    assert!(cell.glyph == ' ' || actual.pen().foreground() == color(cell.ink));
                }
            }
        }
    }
    let plain = create_donut(&[("colors", "none")]);
    assert_eq!(save_to_bytes(&plain, "ans"), save_to_bytes(&plain, "txt"));
}

#[test]
fn svg_escapes_markup_in_title_ramp_and_caption() {
    for colors in ["none", "true"] {
        let options =
            [("title", MARKUP), ("caption", MARKUP), ("ramp", "<&]]>\"'"), ("colors", colors)];
        let file = String::from_utf8(save_to_bytes(&create_donut(&options), "svg")).unwrap();
        let document = resvg::usvg::roxmltree::Document::parse(&file).unwrap();
        let texts = |name| document.descendants().filter(move |node| node.has_tag_name(name));
        assert_eq!(texts("title").next().unwrap().text(), Some(MARKUP));
        assert!(texts("text").any(|node| node.text() == Some(MARKUP)));
    }
}

#[test]
fn escape_character_is_rejected_or_escaped() {
    let project = Project::new();
    for option in ["title", "ramp", "caption"] {
        let arguments = format!("record donut -o out.ans --{option} a\x1b[2Jb");
        let message = project.run(&arguments, 2);
        assert!(message.contains("U+001B") && !message.contains('\x1b'), "{message}");
    }
    assert_eq!(fs::read_dir(&project.0).unwrap().count(), 0);
    if cfg!(unix) {
        let message = project.run("show donut -o a\x1b[2J.svg", 0);
        assert!(message.contains("wrote") && !message.contains('\x1b'), "{message}");
    }
}

#[test]
fn output_is_independent_of_thread_count() {
    let scene = create_donut(&[("frames", "70"), ("font-size", "8")]);
    for format in ["png", "svg", "html", "json", "ans"] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| save_to_bytes(&scene, format))
        });
        assert!(one == three, "{format}");
    }
}

/// The frames come from integers alone, so only a change in a sink, its player or its compressor
/// changes these checksums.
#[test]
fn output_checksums_are_platform_independent() {
    let palette = Palette::new(Rgb([0; 3]), Rgb([255; 3]), [Rgb([200, 30, 90])]);
    let clip = Clip::new(Size { cols: 60, rows: 20 }, 40, 30.0, palette);
    let glyphs: Vec<_> = " ▚⣷░▂".chars().collect();
    let frame = |time: usize| {
        let mut frame = Frame::blank(clip.size);
        for (index, cell) in frame.cells_mut().iter_mut().enumerate() {
            let wave = (index % 60 * (index / 60) + time * index / 7) / 23;
            *cell = Cell::new(glyphs[wave % 5], 1 + (wave % 2) as u8);
        }
        frame
    };
    let record = |sink: &mut dyn Sink| {
        (0..clip.frames).for_each(|time| sink.frame(&frame(time)).unwrap());
        sink.finish().unwrap();
    };
    let [mut svg, mut html, mut png] = [const { Vec::new() }; 3];
    record(&mut SvgSink::new(&clip, &mut svg).unwrap());
    record(&mut HtmlSink::new(&clip, &mut html).unwrap());
    record(&mut PngSink::new(&clip, &mut png).unwrap());
    assert_eq!(decode_apng_frames(&png).len(), 40);
    let checksums = [svg, html].map(|file| simd_adler32::adler32(&&file[..]));
    assert_eq!(checksums, [1867843916, 4002631100]);
}

#[test]
fn donut_outputs_stay_below_size_limits() {
    let project = Project::new();
    let record = |arguments| project.run(&format!("record donut --frames 200 {arguments}"), 0);
    record("-o a.svg -o a.html -o a.png -o a.gif");
    record("-o plain.svg --colors none");
    let size = |name| fs::metadata(project.path(name)).unwrap().len();
    let limits =
        [("a.svg", 975_000), ("plain.svg", 234_000), ("a.html", 100_000), ("a.png", size("a.gif"))];
    for (name, limit) in limits {
        assert!(size(name) <= limit, "{name} takes {} bytes, over {limit}", size(name));
    }
}
