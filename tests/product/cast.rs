//! Casts, replayed in a terminal emulator.

use std::process::Command;

use ascii3d::{Clip, Frame, Rgb};
use serde_json::Value;

use crate::common::export::save_to_bytes;
use crate::common::project::Project;
use crate::scene;

fn parse_json_lines(cast: &[u8]) -> Vec<Value> {
    str::from_utf8(cast).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn to_rgb(color: Option<avt::Color>) -> Option<Rgb> {
    color.map(|color| match color {
        avt::Color::RGB(rgb) => Rgb([rgb.r, rgb.g, rgb.b]),
        avt::Color::Indexed(index) => panic!("colour {index} is not exact"),
    })
}

fn get_screen_text(terminal: &avt::Terminal) -> String {
    let rows = terminal.screen().visible_rows();
    rows.flat_map(|row| row.cells().iter().map(avt::Cell::char).chain(['\n'])).collect()
}

/// Checks every character and colour of every frame of a cast in full colour.
pub fn assert_replays(cast: &[u8], clip: &Clip, frames: &[Frame]) {
    let lines = parse_json_lines(cast);
    assert_eq!(lines.len(), frames.len() + 2);
    let mut terminal = avt::Terminal::new(clip.size.cols, clip.size.rows).unwrap();
    // The closing event changes no visible cell.
    for (event, frame) in lines[1..].iter().zip(frames.iter().chain(frames.last())) {
        terminal.feed([event[2].as_str().unwrap()]);
        assert_eq!(get_screen_text(&terminal), frame.to_string());
        for (actual, cell) in
            terminal.screen().visible_rows().flat_map(avt::Row::cells).zip(frame.cells())
        {
            assert_eq!(
                to_rgb(actual.pen().background()).unwrap_or(clip.palette[0]),
                clip.palette[if cell.glyph == '█' { cell.ink } else { cell.paper }]
            );
            assert!(
                cell.glyph == ' '
                    || to_rgb(actual.pen().foreground()) == Some(clip.palette[cell.ink])
            );
        }
    }
}

#[test]
fn cast_replays_every_glyph_and_colour() {
    // Zooming in reaches the last column and row, where a terminal may wrap or scroll.
    for option_set in
        ["", "zoom=3", "glyphs=shape paint-by=depth", "glyphs=braille", "glyphs=blocks zoom=3"]
    {
        let donut = scene("donut", &format!("size=40x14 frames=20 {option_set}"));
        assert_replays(
            &save_to_bytes(&donut, "cast"),
            donut.clip(),
            &donut.frames().collect::<Vec<_>>(),
        );
    }
}

#[test]
fn cast_matches_text_output_at_every_colour_depth() {
    for (colors, escape) in
        [("none", None), ("16", Some("[9")), ("256", Some("[38;5;")), ("true", Some("[38;2;"))]
    {
        let project = Project::new();
        project.run(
            &format!("record donut --frames 30 --zoom 2 --colors {colors} -o a.cast -o a.txt"),
            0,
        );
        let cast = project.read("a.cast");
        let text_output = project.read("a.txt");
        let mut terminal = avt::Terminal::new(80, 24).unwrap();
        let replayed = parse_json_lines(cast.as_bytes())[1..31]
            .iter()
            .map(|event| {
                terminal.feed([event[2].as_str().unwrap()]);
                get_screen_text(&terminal)
            })
            .collect::<Vec<_>>();
        assert_eq!(replayed.join("\x0c\n"), text_output);
        let events = cast.split_once('\n').unwrap().1;
        assert!(escape.map_or(!events.contains('m'), |escape| events.contains(escape)), "{colors}");
    }
}

#[test]
fn both_cast_versions_have_exact_timestamps_and_closing_event() {
    let record_cast = |version| {
        parse_json_lines(&save_to_bytes(
            &scene("cube", &format!("frames=90 fps=30 title=a\"b cast-version={version}")),
            "cast",
        ))
    };
    let v2 = record_cast(2);
    let v3 = record_cast(3);
    assert_eq!([&v2[0]["version"], &v2[0]["width"], &v2[0]["height"]], [2, 80, 24]);
    assert_eq!([&v3[0]["version"], &v3[0]["term"]["cols"], &v3[0]["term"]["rows"]], [3, 80, 24]);
    assert_eq!(v2[0]["title"], "a\"b");
    assert_eq!(v2[0]["theme"]["palette"].as_str().unwrap().split(':').count(), 16);
    let mut elapsed = 0.0;
    for (index, (v2, v3)) in v2[1..].iter().zip(&v3[1..]).enumerate() {
        elapsed += v3[0].as_f64().unwrap();
        for time in [v2[0].as_f64().unwrap(), elapsed] {
            assert!((time - index as f64 / 30.0).abs() < 1e-6);
        }
    }
    assert_eq!(v2.last().unwrap()[0], 3.0);
}

#[test]
#[ignore = "needs asciinema"]
fn asciinema_plays_the_cast() {
    let project = Project::new();
    project.run("record donut --frames 10 --fps 100 -o a.cast", 0);
    let output = Command::new("asciinema")
        .args(["play", "a.cast"])
        .current_dir(&project.0)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut terminal = avt::Terminal::new(80, 24).unwrap();
    terminal.feed([str::from_utf8(&output.stdout).unwrap()]);
    assert_eq!(get_screen_text(&terminal), scene("donut", "frames=10").frame(9).to_string());
}
