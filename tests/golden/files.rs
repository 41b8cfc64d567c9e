//! Reading goldens that git, an editor or a merge has changed.

use ascii3d::Error;
use ascii3d::golden::Golden;

use crate::common::project::{Project, run_and_capture_output};
use crate::common::solids::format_stl;
use crate::{GOLDEN_PATH, RECORD_COMMAND, create_cube, record_part};

#[test]
fn whitespace_and_encoding_changes_are_ignored() {
    let project = record_part(&create_cube());
    let text = project.read(GOLDEN_PATH);
    assert!(text.lines().all(|line| line == line.trim_end()));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "  \n"),
        text.replace("\n\n", "\n").trim_end().into(),
        text.replace("../part.stl", r"..\\part.stl"),
        format!("# A comment\n{text}\n\n"),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        project.write(GOLDEN_PATH, variant);
        project.run("check tests", 0);
        project.assert_output_contains(RECORD_COMMAND, 0, "kept");
    }
    let other_project = Project::new();
    other_project.write("é b/tests/PART.GOLDEN", text);
    other_project.write("é b/part.stl", format_stl(&create_cube()));
    other_project.assert_output_contains("check", 0, "1 passed");
}

#[test]
fn colours_are_compared_by_value() {
    let project = Project::new();
    project.run("record donut --size 20 --frames 1 -o a.golden", 0);
    let text = project.read("a.golden");
    let mut lines: Vec<_> = text.lines().collect();
    let start = lines.iter().position(|&line| line == "[palette]").unwrap() + 1;
    let end = lines.iter().position(|&line| line == "frame 0").unwrap();
    lines[start..end].reverse();
    project.write("a.golden", lines.join("\n"));
    project.run("check", 0);
}

#[test]
fn any_ramp_and_text_round_trip() {
    let project = Project::new();
    for (index, ramp) in ["=", "<", ">", "|", " #", "'\\ |", "\u{a0}é"].iter().enumerate() {
        project.run(
            &format!(
                r#"record cube --size 12x3 --zoom 9 --frames 2 --ramp "{ramp}" -o {index}.golden"#
            ),
            0,
        );
    }
    assert!(project.read("0.golden").contains("\n|============|\n"));
    project.run("record \"text:a \n=======\nframe 0\" --size 20 --frames 1 -o text.golden", 0);
    project.assert_output_contains("check", 0, "8 passed");
}

#[test]
fn a_damaged_golden_is_an_error() {
    let project = record_part(&create_cube());
    let text = project.read(GOLDEN_PATH);
    let without_last = format!("{}end\n", text.split("frame 3").next().unwrap());
    for (damaged, cause) in [
        (String::new(), "empty"),
        ("hello\n".into(), "not a golden"),
        (text[..text.len() / 2].into(), "truncated"),
        (text.replace("\nend\n", ""), "truncated"),
        (without_last, "expected `frame 3`"),
        (text.repeat(2), "content after `end`"),
        (text.replace("frame 2", "<<<<<<< HEAD\nframe 2"), "merge conflict"),
        (text.replace("[fit]", "=======\n[fit]"), "merge conflict"),
        (text.replace("[fit]", "[fit]\nzoom = 2"), "not a key of `[fit]`"),
        (text.replace("ink\n| ", "ink\n|?"), "not in the palette"),
        (text.replace("frame 1\n| ", "frame 1\n|\x1b"), "control character"),
        (text.replace("frames = 4", "frames = 4000000000"), "past the limit"),
    ] {
        project.write(GOLDEN_PATH, &damaged);
        project.assert_output_contains("check tests --update", 2, cause);
        project.assert_output_contains(RECORD_COMMAND, 2, cause);
        assert_eq!(project.read(GOLDEN_PATH), damaged);
        project.run(&format!("{RECORD_COMMAND} --update"), 0);
        assert_eq!(project.read(GOLDEN_PATH), text);
    }
}

#[test]
fn a_newer_format_is_neither_read_nor_replaced() {
    let project = record_part(&create_cube());
    project.write(GOLDEN_PATH, "version = 3\n{ anything }");
    project.assert_output_contains("check tests", 2, "upgrade ascii3d");
    project.assert_output_contains(&format!("{RECORD_COMMAND} --update"), 2, "upgrade ascii3d");
    let error = Golden::open(project.path(GOLDEN_PATH)).unwrap_err();
    assert!(matches!(error.root_cause(), Error::UnsupportedVersion { found: 3, max: 2, .. }));
}

#[test]
fn control_characters_in_a_golden_are_escaped_in_reports() {
    let project = record_part(&create_cube());
    let text = project.read(GOLDEN_PATH).replacen(env!("CARGO_PKG_VERSION"), r"0.0.1\u001b[2J", 1);
    project.write(GOLDEN_PATH, &text);
    project.run("check tests", 0);
    project.write(GOLDEN_PATH, text.replace("volume = 1000.0", "volume = nan"));
    project.assert_output_contains("check tests", 1, r"ascii3d 0.0.1\u{1b}[2J wrote it");
    project.write(GOLDEN_PATH, text.replace("../part", r"\u001b[2J"));
    assert!(!project.run("check tests", 2).contains('\x1b'));
}

#[test]
fn finding_no_golden_is_an_error() {
    let project = record_part(&create_cube());
    for name in [
        "empty/notes.txt",
        "empty/.git/a.golden",
        "empty/target/CACHEDIR.TAG",
        "empty/target/a.golden",
    ] {
        project.write(name, "");
    }
    project.assert_output_contains("check tests empty", 2, "no golden");
    project.assert_output_contains("check tests nowhere", 2, "nowhere");
    project.assert_output_contains("check tests ./tests/part.golden", 0, "1 golden:");
}

#[test]
fn a_golden_is_a_whole_loop_in_one_file() {
    let project = Project::new();
    project.assert_output_contains("show cube -o a.golden", 2, "whole loop");
    project.assert_output_contains("record cube --frames 2 -o %d.golden", 2, "whole loop");
    assert_eq!(project.path("").read_dir().unwrap().count(), 0);
    project.run("record cube --frames 2 --format golden -o a.snap", 0);
    assert_eq!(
        project.run("record cube --frames 2 --format golden -o -", 0),
        project.read("a.snap")
    );
    project.run("check a.snap", 0);
    project.assert_output_contains("list formats", 0, "golden");
}

#[test]
fn a_golden_cannot_be_recorded_from_standard_input() {
    let project = Project::new();
    project.write("part.stl", format_stl(&create_cube()));
    for shape in ["-", "/dev/stdin"].into_iter().take(if cfg!(unix) { 2 } else { 1 }) {
        let mut command =
            project.command(&format!("record {shape} --frames 1 -o a.golden -o a.txt"));
        command.stdin(std::fs::File::open(project.path("part.stl")).unwrap());
        assert!(run_and_capture_output(&mut command, 2).contains("cannot be recorded from a pipe"));
        assert_eq!(project.path("").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_path_through_a_missing_directory_does_not_bypass_the_comparison() {
    let project = record_part(&create_cube());
    let expected = project.read(GOLDEN_PATH);
    project.assert_output_contains(
        "record cube --frames 1 -o missing/../tests/part.golden",
        2,
        "only with `--update`",
    );
    assert_eq!(project.read(GOLDEN_PATH), expected);
}

#[cfg(unix)]
#[test]
fn the_accept_command_works_in_a_shell() {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_ascii3d"));
    for name in ["a b.golden", "it's $HOME `x` \"!\".golden", "-a;b.golden"] {
        let project = record_part(&create_cube());
        let text = project.read(GOLDEN_PATH).replace("../", "").replace("area = 6", "area = 7");
        project.write(name, text);
        let report = project.run("check", 1);
        let command =
            report.lines().find_map(|line| line.split_once("accept the change: ")).unwrap().1;
        let mut shell = assert_cmd::Command::new("/bin/sh");
        shell.env("PATH", binary.parent().unwrap()).current_dir(&project.0);
        shell.args(["-c", command]).assert().success();
        project.assert_output_contains("check", 0, "2 passed");
    }
}
