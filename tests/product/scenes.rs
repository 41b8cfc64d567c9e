//! Flags, scene files, and the commands that describe a shape.

use crate::common::project::Project;
use crate::common::solids::{create_box, format_stl};
use crate::{list_names, scene};

#[test]
fn text_output_has_documented_layout() {
    let project = Project::new();
    project.run("record donut --size 30x9 --frames 3 -o a.txt -o frames/%04d.txt", 0);
    let frames = [0, 1, 2].map(|i| project.read(&format!("frames/000{i}.txt")));
    assert!(frames.iter().all(|frame| frame.split_inclusive('\n').map(str::len).eq([31; 9])));
    assert_eq!(project.read("a.txt"), frames.join("\x0c\n"));
    assert_eq!(
        project.run("record donut --size 30x9 --frames 3 -o - --format txt", 0),
        frames.join("\x0c\n")
    );
    assert_eq!(project.run("show donut --size 30x9 --frames 3 --frame 2", 0), frames[2]);
}

#[test]
fn flags_override_scene_file_which_overrides_shape_defaults() {
    let project = Project::new();
    project.write("a.toml", "shape = 'circle'\nramp = 'o'\nsize = '20x10'\nduration = 1\nfov = 50");
    let expected = scene("circle", "ramp=o size=30x10 frames=7 extent=2").frame(1).to_string();
    assert_eq!(
        project.run("show a.toml --size 30x10 --frames 7 --extent 2 --frame 1", 0),
        expected
    );
    assert!(
        project.run("show a.toml", 0).contains('o') && project.run("show circle", 0).contains('*')
    );
    assert_eq!(project.run("record a.toml --fps 10 -o -", 0).matches('\x0c').count(), 9);
}

#[test]
fn scene_file_tolerates_encodings_case_and_path_separators() {
    let project = Project::new();
    project.write("parts/Cubé 1.STL", format_stl(&create_box([0.0; 3], [1.0, 2.0, 3.0])));
    let expected = project.run(
        "show \"parts/Cubé 1.STL\" --size 40x12 --rotate -30,0,0 --paint-by depth --colors 256",
        0,
    );
    let typed = "shape = '..\\parts\\Cubé 1.STL'\r\nsize = '40X12'\r\nrotate = [-30.0, '0', 0]\r\n\
                 paint_by = 'Depth'\r\ncolors = 256\r\nframes = 100.0\r\n";
    project.write("scenes/utf8.TOML", format!("\u{feff}{typed}"));
    project.write(
        "scenes/utf16.toml",
        format!("\u{feff}{typed}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(project.run("show scenes/utf8.TOML", 0), expected);
    assert_eq!(project.run("show scenes/utf16.toml", 0), expected);
}

#[test]
fn scene_command_output_renders_identically() {
    let project = Project::new();
    project.write("parts/a.stl", format_stl(&create_box([0.0; 3], [1.0, 2.0, 3.0])));
    for shape in list_names("shapes").into_iter().chain(["parts/a.stl".into(), "text:Hi".into()]) {
        project.run(&format!("scene {shape} --frames 5 -o out/mine.toml --force"), 0);
        let [typed, stored] = [&*shape, "out/mine.toml"].map(|argument| {
            project.run(&format!("show -q {argument} --frames 5 --frame 2 --colors true"), 0)
        });
        assert_eq!(typed, stored, "{shape}");
    }
    project.assert_output_contains("scene donut -o out/mine.toml", 2, "may hold your edits");
}

#[test]
fn builtins_render_without_warnings() {
    for shape in list_names("shapes") {
        assert_eq!(
            Project::new().run(&format!("show {shape}"), 0),
            scene(&shape, "").frame(0).to_string()
        );
    }
}

#[test]
fn info_reports_measures_in_file_units() {
    let project = Project::new();
    project.write("a.stl", format_stl(&create_box([10.0; 3], [11.0, 12.0, 13.0])));
    let info: serde_json::Value =
        serde_json::from_str(&project.run("info a.stl --json", 0)).unwrap();
    assert_eq!([&info["triangles"], &info["area"], &info["volume"]], [12.0, 22.0, 6.0]);
    assert_eq!(
        info["bounds"],
        serde_json::json!({ "min": [10.0, 10.0, 10.0], "max": [11.0, 12.0, 13.0] })
    );
    project.assert_output_contains("info a.stl", 0, "size       1, 2, 3\n");
}

#[test]
fn invalid_input_reports_one_error_and_writes_nothing() {
    let project = Project::new();
    project.write("a.gif", "earlier");
    project.write("typo.toml", "shape = 'cube'\nrotat = [1, 2, 3]");
    project.write("newer.toml", "version = 2\nshape = 'cube'");
    project.write("itself.toml", "shape = 'itself.toml'");
    for (line, expected_message) in [
        ("donutt", "did you mean `donut`?"),
        ("Hello", "`text:Hello` draws the word"),
        ("cube --duration 2s", "duration: `2s` must be a plain number, with no `s`"),
        ("cube --width 600px", "with no `px`"),
        ("gone.obj", "gone.obj: "),
        ("part.xyz", "not a kind of file"),
        ("typo.toml", "typo.toml: unknown option `rotat`; did you mean `rotate`?"),
        ("newer.toml", "upgrade ascii3d"),
        ("itself.toml", "scene files that name each other"),
        ("z=sin(x))", "column 9"),
        ("cube --size 800x600", "size is in cells"),
        ("cube --size 0x5", "not a size"),
        ("cube --frames 0", "frames: `0` must be above zero"),
        ("cube --frames 1.5", "whole number"),
        ("cube --frames 1e9", "past the limit"),
        ("cube --frames 9 --duration 2", "not both"),
        ("cube --fps -1", "fps: `-1` must be above zero"),
        ("cube --fps 1/0", "not a finite number"),
        ("cube --zoom NaN", "zoom: "),
        ("cube --distance inf", "distance: "),
        ("cube --distance 0", "distance: must be above zero"),
        ("cube --zoom sin(t)", "is not at t = 0"),
        ("cube --fov 180", "between 0 and 180"),
        ("cube --scale 0", "scale: "),
        ("cube --light 0,0,0", "light: must be a direction"),
        ("cube --spin t,0,0", "fixed number"),
        ("cube --rotate 1,2", "not three values"),
        ("cube --theme drak", "did you mean `dark`?"),
        ("cube --paint fier", "did you mean `fire`?"),
        ("cube --font-size 256 --size 400x200", "pixels in a frame"),
        ("cube --font typo.toml", "not a TrueType or OpenType font"),
        ("cube --size 3x3 --caption long", "do not fit"),
        ("cube -o b.giff", "did you mean `gif`?"),
    ] {
        let message = project.run(&format!("record {line} -o a.gif"), 2);
        assert!(
            message.contains(expected_message) && message.matches("error:").count() == 1,
            "{line}: {message}"
        );
        assert_eq!(project.read("a.gif"), "earlier");
    }
    project.assert_output_contains("show cube --frame 100", 2, "frames 0 to 99");
    project.assert_output_contains(
        "record cube --rotate 0,20t,0 --frames 2 -o b.txt",
        0,
        "the loop will jump",
    );
}

#[test]
fn output_is_independent_of_threads_and_environment() {
    let project = Project::new();
    let record_files = |flags: &str, environment: &[(&str, &str)]| {
        let line = format!(
            "record blobs -q --size 30x12 --frames 150 -o a.txt -o a.cast -o a.gif {flags}"
        );
        assert!(
            project
                .command(&line)
                .env_clear()
                .envs(environment.iter().copied())
                .status()
                .unwrap()
                .success()
        );
        ["a.txt", "a.cast", "a.gif"].map(|name| std::fs::read(project.path(name)).unwrap())
    };
    let environment = [
        ("NO_COLOR", "1"),
        ("TERM", "dumb"),
        ("LC_ALL", "de_DE"),
        ("TZ", "Asia/Tokyo"),
        ("COLUMNS", "9"),
    ];
    assert!(record_files("--jobs 1", &[]) == record_files("--jobs 5", &environment));
}

#[test]
fn terminal_colour_follows_flag_then_environment() {
    let project = Project::new();
    let run_show = |flags: &str, environment: &[(&str, &str)]| {
        let mut command = project.command(&format!("show cube{flags}"));
        String::from_utf8(
            command.env_clear().envs(environment.iter().copied()).output().unwrap().stdout,
        )
        .unwrap()
    };
    let forced = [("CLICOLOR_FORCE", "1"), ("COLORTERM", "truecolor"), ("NO_COLOR", "1")];
    assert!(!run_show("", &forced[1..2]).contains('\x1b'));
    assert!(run_show("", &forced[..2]).contains("[38;2;"));
    assert!(!run_show("", &forced).contains('\x1b'));
    assert!(run_show(" --colors 256", &forced).contains("[38;5;"));
}

#[test]
fn missing_flag_value_does_not_consume_next_flag() {
    let project = Project::new();
    project.assert_output_contains(
        "record donut --frames -o x.gif",
        2,
        "--frames needs a value before -o",
    );
    project.assert_output_contains(
        "show donut --caption --size=40",
        2,
        "--caption needs a value before --size",
    );
    project.assert_output_contains("check --tolerance --update", 2, "--tolerance needs a value");
    project.assert_output_contains(
        "show donut --ortho --rotate -30,0,0 --caption=--size",
        0,
        "--size",
    );
}

#[test]
fn scene_file_rejects_remote_inputs_and_outputs() {
    let project = Project::new();
    for (scene, expected_message) in [
        (r"shape = '\\server\share\a.stl'", "not a local file"),
        ("shape = 'cube'\nfont = '//server/share/a.ttf'", "not a local file"),
        ("shape = 'cube'\noutput = 'a.gif'", "output"),
    ] {
        project.write("a.toml", scene);
        project.assert_output_contains("show a.toml", 2, expected_message);
    }
}

#[test]
fn golden_with_bare_carriage_returns_is_diagnosed() {
    let project = Project::new();
    project.run("record cube --frames 1 -o a.golden", 0);
    project.write("a.golden", project.read("a.golden").replace('\n', "\r"));
    project.assert_output_contains("check a.golden", 2, "carriage return");
}

#[test]
fn alternative_size_and_formula_notations_are_equivalent() {
    let project = Project::new();
    assert_eq!(
        project.run("show -q x²−y² --size 40*10", 0),
        project.run("show -q z=x^2-y^2 --size 40x10", 0)
    );
}

#[test]
fn caption_supports_multiple_lines() {
    let project = Project::new();
    let typed = project.run(r"show cube --size 9x6 --caption one\n\nthree", 0);
    let lines: Vec<_> = typed.lines().map(str::trim_end).collect();
    assert_eq!(lines[3..], ["   one", "", "  three"]);
    project.write("a.toml", "shape = 'cube'\nsize = '9x6'\ncaption = '''\none\n\nthree\n'''");
    assert_eq!(project.run("show a.toml", 0), typed);
    project.assert_output_contains("show a.toml --size 9x3", 2, "at least 4 rows");
}
