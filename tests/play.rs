//! `play` and `record --live`: the real command, on a pseudo-terminal.
#![cfg(all(unix, feature = "cli"))]

mod common;

use std::fs;

use ascii3d::{Options, Scene, Sink, Size, TerminalSink};
use common::project::Project;
use common::pty::{Cell, Pty};

const WINDOW: (u16, u16) = (70, 22);
const LEFT: &str = "\x1b[D";
const UP: &str = "\x1b[A";
const WHEEL_UP: &str = "\x1b[<64;5;5M";

/// Encodes a drag with `button` through `cells`, counted from 1, as SGR mouse reports.
fn encode_drag(button: u8, cells: &[(u16, u16)]) -> String {
    let event = |code, (col, row): (u16, u16), end| format!("\x1b[<{code};{col};{row}{end}");
    let moves: String = cells[1..].iter().map(|&cell| event(button + 32, cell, 'M')).collect();
    event(button, cells[0], 'M') + &moves + &event(button, cells[cells.len() - 1], 'm')
}

fn start_viewer(project: &Project, line: &str) -> Pty {
    let mut pty = Pty::start(project, WINDOW, &format!("exec env {line}"));
    pty.wait_for_text("? keys");
    pty
}

fn start_paused_viewer(project: &Project, line: &str) -> Pty {
    let mut pty = start_viewer(project, line);
    press_keys(&mut pty, " ");
    pty
}

/// Sends keys, and waits until the screen shows all that they did.
#[track_caller]
fn press_keys(pty: &mut Pty, keys: &str) {
    pty.send_keys(&format!("{keys}?"));
    pty.wait_for_text("arrows, drag");
    pty.send_keys("?");
    pty.wait_for_text_absent("arrows, drag");
}

/// The cells above the status line.
fn get_picture(pty: &Pty) -> Vec<Vec<Cell>> {
    let mut rows = pty.get_screen_cells();
    rows.pop();
    rows
}

/// The same rows of a script's output.
fn capture_picture(project: &Project, script: &str) -> Vec<Vec<Cell>> {
    let mut pty = Pty::start(project, WINDOW, script);
    assert!(pty.finish().success(), "{script}\n{}", pty.get_screen_text());
    get_picture(&pty)
}

/// Quits, and returns the commands that were printed.
#[track_caller]
fn quit_viewer(mut pty: Pty) -> Vec<String> {
    pty.send_keys("q");
    assert!(pty.finish().success());
    pty.get_lines_after_exit().into_iter().map(Into::into).collect()
}

/// An inclusive rectangle of cells.
#[derive(Debug, PartialEq)]
struct Bounds {
    left: usize,
    right: usize,
    top: usize,
    bottom: usize,
}

/// The bounding rectangle of the cells that are not blank.
fn find_glyph_bounds(picture: &[Vec<Cell>]) -> Bounds {
    let positions = picture.iter().enumerate().flat_map(|(row, cells)| {
        cells.iter().enumerate().filter(|(_, cell)| cell.0 != ' ').map(move |(col, _)| (col, row))
    });
    let empty = Bounds { left: usize::MAX, right: 0, top: usize::MAX, bottom: 0 };
    positions.fold(empty, |bounds, (col, row)| Bounds {
        left: bounds.left.min(col),
        right: bounds.right.max(col),
        top: bounds.top.min(row),
        bottom: bounds.bottom.max(row),
    })
}

#[test]
fn the_printed_commands_reproduce_the_paused_screen() {
    let project = Project::new();
    project.write("it's $a.obj", "v 0 0 0 1 0 0\nv 2 0 0 0 1 0\nv 0 1 1 0 0 1\nf 1 2 3\n");
    let turn = encode_drag(0, &[(30, 10), (34, 11), (39, 8)]);
    let cases = [
        ("", "donut", format!("{LEFT}{UP}[++wdcvvjkp..")),
        ("", "cube --ortho --caption 'a \"b\"'", format!("{turn}{WHEEL_UP}mggtf,")),
        ("", "text:Hi --theme light", format!("{turn}G.")),
        ("", "text:Hi --spin 0,1,0 --rotate '9*sin(t),t,0'", format!("{turn}gl")),
        ("", "mobius-ride --transparent", format!("{turn}Vs")),
        ("", "\"it's \\$a.obj\"", format!("{}pG", encode_drag(2, &[(9, 9), (12, 10)]))),
        ("", "-- '-z = sin(x + t)'", format!("{UP}C")),
        ("COLORTERM=", "sphere", "iiP".into()),
        ("NO_COLOR=1", "donut --glyphs blocks", turn),
    ];
    for (env, scene, keys) in cases {
        let mut pty = start_paused_viewer(&project, &format!("{env} ascii3d play {scene}"));
        let before = get_picture(&pty);
        press_keys(&mut pty, &keys);
        let screen = get_picture(&pty);
        assert_ne!(screen, before, "{scene}");
        let [record, show] = &quit_viewer(pty)[..] else { panic!("{scene}: not two commands") };
        assert!(capture_picture(&project, &format!("{env} {show}")) == screen, "{show}");

        // The recording holds that frame, at that number.
        let frame = show.split("--frame ").nth(1).unwrap().split(' ').next().unwrap();
        let (start, end) = record.split_once(".gif").unwrap();
        let start = start.split_once(" -o ").unwrap().0;
        let end = end.trim_start_matches('\'');
        capture_picture(&project, &format!("{start} -q -o %d.txt{end}"));
        let rows = screen.iter().map(|row| row.iter().map(|cell| cell.0).chain(['\n']));
        assert_eq!(project.read(&format!("{frame}.txt")), rows.flatten().collect::<String>());
    }
}

#[test]
fn the_printed_command_has_no_redundant_flag() {
    let project = Project::new();
    let command = |scene: &str, keys: &str| {
        let mut pty = start_viewer(&project, &format!("ascii3d play {scene}"));
        press_keys(&mut pty, keys);
        quit_viewer(pty).join("\n")
    };
    assert_eq!(command("donut", ""), "");
    assert_eq!(command("donut", "+gjr"), "");
    assert_eq!(
        command("donut --fps 10", "+m"),
        "ascii3d record donut --size 70x21 --fps 10 --zoom 1.1 --style wireframe -o donut.gif"
    );
    assert_eq!(
        command("circle --size 80x24", &format!("{LEFT}{LEFT}f")),
        r#"ascii3d record circle --size 80x24 --view "10,0" -o circle.gif"#
    );
}

#[test]
fn a_turn_changes_neither_the_size_nor_the_light() {
    let project = Project::new();
    for scene in ["text:Hello", "mobius-ride", "wave"] {
        let mut pty = start_paused_viewer(&project, &format!("ascii3d play {scene}"));
        let before = get_picture(&pty);
        // A whole turn is no turn, but the options are now written out.
        press_keys(&mut pty, &"[".repeat(72));
        let after = get_picture(&pty);
        let pairs = before.iter().flatten().zip(after.iter().flatten());
        assert!(pairs.filter(|(a, b)| a != b).count() < 10, "{scene}");
    }
    // A rod that fills the width is cut off when it stands up, until it is fitted again.
    let mut pty =
        start_viewer(&project, "ascii3d play 'x=u; y=0; z=0' --spin 0,0,0 --rotate 0,0,0");
    press_keys(&mut pty, &"[".repeat(18));
    assert!(quit_viewer(pty)[0].contains(r#"--view "0,0,90" --extent 0.6"#));
}

#[test]
fn the_mouse_turns_moves_and_zooms() {
    let project = Project::new();
    let mut pty = start_viewer(&project, "ascii3d play circle --spin 0,0,0 --ortho --zoom 0.5");
    let Bounds { left, right, top, bottom } = find_glyph_bounds(&get_picture(&pty));
    press_keys(&mut pty, &encode_drag(2, &[(10, 10), (16, 12)]));
    assert_eq!(
        find_glyph_bounds(&get_picture(&pty)),
        Bounds { left: left + 6, right: right + 6, top: top + 2, bottom: bottom + 2 }
    );
    press_keys(&mut pty, &format!("r{}", WHEEL_UP.repeat(7)));
    assert!(find_glyph_bounds(&get_picture(&pty)).top <= 1);
    // Half the shape's width is a quarter of a turn, which shows a ring edge on.
    press_keys(&mut pty, &format!("r{}", encode_drag(0, &[(10, 10), (31, 10)])));
    let Bounds { left, right, .. } = find_glyph_bounds(&get_picture(&pty));
    assert!(right - left <= 1, "{}", pty.get_screen_text());
}

#[test]
fn a_burst_of_input_is_fully_applied_in_few_redraws() {
    let project = Project::new();
    let mut pty = start_paused_viewer(&project, "ascii3d play circle --size 20x5");
    let pictures = pty.count_frames();
    let mut positions = [(10, 5), (13, 5)].repeat(3000);
    positions.extend([(13, 5); 3]);
    press_keys(&mut pty, &encode_drag(0, &positions));
    assert!(pty.count_frames() - pictures < positions.len() / 10);
    assert!(quit_viewer(pty)[0].contains(r#"--view "-54,0""#));
}

#[test]
fn a_sequence_that_arrives_in_pieces_is_not_taken_for_escape() {
    let project = Project::new();
    let mut pty = start_paused_viewer(&project, "ascii3d play circle --size 20x5");
    let keys = encode_drag(0, &[(10, 5), (12, 5), (11, 5), (13, 5)]);
    let pictures = pty.count_frames();
    let (first, rest) = keys.split_at(keys.find("[<32;11").unwrap());
    pty.send_keys(first);
    pty.wait_until("turn", |pty| pty.count_frames() > pictures);
    press_keys(&mut pty, rest);
    assert!(quit_viewer(pty)[0].contains(r#"--view "-54,0""#));
}

#[test]
fn a_paused_viewer_does_not_redraw() {
    let project = Project::new();
    let mut pty = start_viewer(&project, "ascii3d play donut");
    pty.wait_until("motion", |pty| pty.count_frames() > 5);
    press_keys(&mut pty, " ");
    let before = get_picture(&pty);
    let pictures = pty.count_frames();
    press_keys(&mut pty, "x");
    assert_eq!(pty.count_frames(), pictures + 2, "help came and went");
    press_keys(&mut pty, ".");
    assert_ne!(get_picture(&pty), before);
    press_keys(&mut pty, ",");
    assert_eq!(get_picture(&pty), before);
    pty.send_keys("h");
    pty.wait_for_text_absent("? keys");
    assert!(quit_viewer(pty)[0].contains("--size 70x22"));
}

#[test]
fn the_viewer_handles_any_window_size() {
    let project = Project::new();
    let mut pty = start_paused_viewer(&project, "ascii3d play sphere --caption 'a round thing'");
    let before = pty.get_screen_cells();
    pty.send_keys("?");
    pty.wait_for_text("arrows");
    for (cols, rows) in [(1, 1), (2, 5), (9, 1), (1200, 4), (12, 3)] {
        let clears = pty.output.matches("\x1b[2J").count();
        pty.resize(cols, rows);
        pty.wait_until("repaint", |pty| pty.output.matches("\x1b[2J").count() > clears);
    }
    pty.send_keys("?");
    pty.resize(120, 41);
    pty.wait_for_text("120x40");
    press_keys(&mut pty, "");
    let Bounds { top, bottom, .. } = find_glyph_bounds(&get_picture(&pty));
    assert!(top <= 1 && bottom == 39, "{}", pty.get_screen_text());
    pty.resize(WINDOW.0, WINDOW.1);
    pty.wait_until("first picture", |pty| pty.get_screen_cells() == before);
}

#[test]
fn a_saved_view_reproduces_the_screen_and_overwrites_no_file() {
    let project = Project::new();
    project.write("cube.toml", "mine");
    let mut pty = start_paused_viewer(&project, "ascii3d play cube");
    press_keys(&mut pty, &format!("{UP}+g"));
    pty.send_keys("o");
    pty.wait_for_text("saved cube-2.toml");
    let screen = get_picture(&pty);
    let frame = quit_viewer(pty)[1].rsplit(' ').next().unwrap().to_owned();
    assert!(
        capture_picture(&project, &format!("ascii3d show cube-2.toml --frame {frame}")) == screen
    );
    assert_eq!(project.read("cube.toml"), "mine");
}

#[test]
fn the_viewer_reloads_and_recovers_from_an_invalid_file() {
    let project = Project::new();
    let scene = |shape, caption| format!("shape = '{shape}'\ncaption = '{caption}'\nframes = 1");
    project.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.write("s.toml", scene("a.obj", "first"));
    // With one thread, the one that draws has none to load for it.
    let mut pty = start_paused_viewer(&project, "ascii3d play s.toml --jobs 1");
    press_keys(&mut pty, "-");

    project.write("s.toml~", scene("a.obj", "renamed"));
    fs::rename(project.path("s.toml~"), project.path("s.toml")).unwrap();
    pty.wait_for_text("renamed");
    let before = get_picture(&pty);
    project.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nf 1 2 3\nf 2 3 4\n");
    pty.wait_until("new model", |pty| get_picture(pty) != before);

    let good = get_picture(&pty);
    project.write("s.toml", "shape = 'a.obj'\nzom = 2");
    pty.wait_for_text("did you mean `zoom`?");
    assert_eq!(get_picture(&pty), good);
    project.write("s.toml", "shape = \"\\u001b[31m日.obj\"");
    pty.wait_for_text(r"\u{1b}[31m");
    project.write("s.toml", scene("later.obj", "repaired"));
    pty.wait_for_text("later.obj");
    fs::copy(project.path("a.obj"), project.path("later.obj")).unwrap();
    pty.wait_for_text("repaired");
    pty.wait_for_text("zoom 0.91");
}

#[test]
fn a_missing_object_file_is_watched_until_it_exists() {
    let project = Project::new();
    project.write("s.toml", "shape = 'cube'\nframes = 1");
    let mut pty = start_paused_viewer(&project, "ascii3d play s.toml");
    let objects = "[[object]]\nshape = 'cube'\n[[object]]\nshape = 'later.obj'";
    project.write("s.toml", format!("caption = 'loaded'\nframes = 1\n{objects}"));
    pty.wait_for_text("later.obj");
    project.write("later.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    pty.wait_for_text("loaded");
}

#[test]
fn every_exit_path_restores_the_terminal() {
    let project = Project::new();
    for key in ["q", "\x1b", "\x03"] {
        let mut pty = start_viewer(&project, "ascii3d play donut");
        pty.send_keys(key);
        assert!(pty.finish().success());
    }
    for command in ["play donut", "record donut --live --frames 9999 -o a.cast"] {
        for signal in ["INT", "TERM", "HUP"] {
            let mut pty = Pty::start(&project, WINDOW, &format!("exec ascii3d {command}"));
            pty.wait_for_text("$$");
            pty.send_signal(signal);
            assert!(pty.finish().signal().is_some());
            assert_eq!(pty.get_lines_after_exit(), [""; 0]);
        }
    }
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 0);

    let mut pty = Pty::start(&project, WINDOW, "ascii3d play donut --zoom 0");
    assert_eq!(pty.finish().exit_code(), 2);
    assert!(pty.output.starts_with("error: zoom"));
}

#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_until_fg() {
    let project = Project::new();
    for shell_command in ["", "bg;"] {
        let script =
            format!("set -m; ascii3d play donut; {shell_command} echo prompt; read line; fg");
        let mut pty = Pty::start(&project, WINDOW, &script);
        pty.wait_for_text("? keys");
        press_keys(&mut pty, " ");
        let before = pty.get_screen_cells();
        pty.send_keys("\x1a");
        pty.wait_for_text("prompt");
        pty.assert_restored();
        pty.send_keys("\n");
        pty.wait_until("picture", |pty| pty.get_screen_cells() == before);
        assert_eq!(quit_viewer(pty).len(), 2);
    }

    // With no shell to come back from, it does not stop.
    let mut pty = start_viewer(&project, "ascii3d play donut");
    press_keys(&mut pty, "\x1a");
}

#[test]
fn the_viewer_exits_when_its_terminal_closes_without_a_signal() {
    let project = Project::new();
    let mut pty = Pty::start(&project, WINDOW, "trap '' HUP; ascii3d play donut; exit $?");
    pty.wait_for_text("? keys");
    press_keys(&mut pty, " ");
    assert_eq!(pty.hang_up("h").exit_code(), 2);
}

#[test]
fn without_a_terminal_play_prints_one_frame() {
    let project = Project::new();
    let frame = project.run("show cube", 0);
    assert_eq!(project.run("play cube -q", 0), frame);
    let mut pty = Pty::start(&project, WINDOW, "TERM=dumb ascii3d play cube");
    assert!(pty.finish().success());
    assert!(pty.output.contains("one frame") && !pty.output.contains('\x1b'));

    let frames = project.run("record cube --frames 3 -o -", 0);
    assert_eq!(project.run("record cube --frames 3 --live", 0), frames);
    project.assert_output_contains("record cube --frames 3 --live -o a.txt", 0, "no terminal");
    assert_eq!(project.read("a.txt"), frames);
}

#[test]
fn live_refuses_what_it_cannot_show() {
    let project = Project::new();
    project.assert_output_contains("record cube --live -o -", 2, "both need standard output");
    project.assert_output_contains("record cube --live -o a.gif --check", 2, "cannot be used with");
    project.assert_output_contains("record cube donut --live", 2, "shows one shape");
}

#[test]
fn live_shows_the_recordings_own_grid_and_changes_no_byte() {
    let project = Project::new();
    let scene = "sphere --size 40x20 --light 1,1,1 --frames 3000";
    let frame = project.run(&format!("show {scene}"), 0);
    let mut pty =
        Pty::start(&project, (20, 10), &format!("ascii3d record {scene} --live -o a.cast"));
    let middle: String =
        frame.lines().skip(5).take(10).flat_map(|line| [&line[10..30], "\n"]).collect();
    pty.wait_for_text(&middle);
    pty.resize(44, 22);
    pty.wait_for_text(&frame.lines().flat_map(|line| ["  ", line, "  \n"]).collect::<String>());
    pty.send_keys("q");
    assert!(pty.finish().success());
    assert!(pty.get_lines_after_exit().last().unwrap().contains("wrote a.cast"));
    project.run(&format!("record {scene} -o a.cast --check"), 0);

    for (flags, key, should_succeed) in [
        ("--frames 3", "", true),
        ("--frames 999999", "q", true),
        ("--frames 9999 -o b.txt", "\x03", false),
    ] {
        let mut pty =
            Pty::start(&project, WINDOW, &format!("exec ascii3d record donut --live {flags}"));
        pty.wait_until("picture", |pty| pty.count_frames() > 0);
        pty.send_keys(key);
        assert_eq!(pty.finish().success(), should_succeed);
    }
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn the_sink_skips_late_frames_except_the_last_and_restores_on_drop() {
    /// A terminal that takes ten frames' time for each write.
    struct SlowWriter<'a>(&'a mut Vec<u8>);
    impl std::io::Write for SlowWriter<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.0.write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let scene = Scene::open("donut", Options::new().with("fps", 1000).unwrap()).unwrap();
    let frames: Vec<_> = scene.frames().collect();
    let mut output = Vec::new();
    let mut sink = TerminalSink::new(scene.clip(), SlowWriter(&mut output));
    sink.resize(Size { cols: 80, rows: 24 });
    sink.frames(&frames).unwrap();
    drop(sink);

    let output = String::from_utf8(output).unwrap();
    assert!(output.matches("\x1b[?2026h").count() < 50);
    let mut emulator = avt::Terminal::new(80, 24).unwrap();
    emulator.feed(output.strip_suffix("\x1b[?25h\x1b[?1049l").unwrap());
    let shown: String = emulator.screen().visible_rows().map(|row| row.text() + "\n").collect();
    assert_eq!(shown, frames[99].to_string());
}

#[test]
fn a_splash_plays_in_place_and_leaves_its_last_frame() {
    let project = Project::new();
    for (options, last) in [("--once --frames 6 --caption {name}", 5), ("--loops 2 --frames 4", 3)]
    {
        let script =
            |command: &str| format!("echo before; ascii3d {command} {options}; printf after");
        let mut played = Pty::start(&project, WINDOW, &script("play donut"));
        let mut shown =
            Pty::start(&project, WINDOW, &script(&format!("show donut --frame {last}")));
        assert!(played.finish().success() && shown.finish().success());
        assert_eq!(played.get_screen_cells(), shown.get_screen_cells());
    }
    let mut pty = Pty::start(&project, WINDOW, "exec ascii3d play donut --loops 99 --size 200x90");
    pty.wait_until("two frames", |pty| pty.count_frames() > 1);
    pty.send_signal("TERM");
    assert!(!pty.finish().success());
}
