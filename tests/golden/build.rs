//! `ascii3d build`

use std::fs;

use crate::common::project::Project;
use crate::common::solids::{create_plate, format_stl};
use crate::create_cube;

const MANIFEST: &str = r#"version = 1
frames = 2
size = 20

[[record]]
shape = "donut"
duration = 0.12
theme = ["dark", "light"]
max-size = "400KB"
output = ["docs/{theme}.gif", "docs/{theme}.txt"]

[[record]]
shape = "parts/"
caption = "{path}"
output = ["docs/{path}.png", "tests/{path}.golden"]
"#;

fn build_project() -> Project {
    let project = Project::new();
    project.write("ascii3d.toml", MANIFEST);
    project.write("parts/a.stl", format_stl(&create_cube()));
    project.write("parts/deep/a.stl", format_stl(&create_plate(3.0)));
    project.assert_output_contains("build --check", 1, "tests/deep/a.golden is missing");
    assert!(!project.path("docs").exists());
    project.assert_output_contains("build", 0, "8 outputs: 8 written");
    project
}

#[test]
fn build_writes_the_same_files_as_record_and_rewrites_only_stale_ones() {
    let project = build_project();
    project.run("record donut --size 20 --frames 3 --theme light -o docs/light.gif --check", 0);
    project.run("record parts --size 20 --frames 2 --caption {path} -o docs/{path}.png --check", 0);
    assert!(project.read("tests/deep/a.golden").contains(" deep/a "));
    project.assert_output_contains("check", 0, "2 passed");

    let old_time = std::time::UNIX_EPOCH;
    let names =
        ["docs/dark.gif", "docs/deep/a.png", "tests/a.golden"].map(|name| project.path(name));
    for name in &names {
        fs::File::options().append(true).open(name).unwrap().set_modified(old_time).unwrap();
    }
    project.write("docs/dark.txt", "edited");
    project.assert_output_contains("build --check", 1, "docs/dark.txt is stale");
    project.assert_output_contains("build --update", 0, "1 written, 7 up to date");
    assert!(names.iter().all(|name| name.metadata().unwrap().modified().unwrap() == old_time));
    let mut command = project.command("build .. --check");
    assert!(command.current_dir(project.path("docs")).output().unwrap().status.success());
}

#[test]
fn pictures_of_a_user_shape_use_an_automatic_grid() {
    let project = Project::new();
    project.write("a.stl", format_stl(&create_cube()));
    project.write("ascii3d.toml", "[[record]]\nshape='a.stl'\nframes=1\noutput=['a.png','a.txt']");
    project.run("build", 0);
    project.run("record a.stl --frames 1 -o a.png -o a.txt --check", 0);
}

#[test]
fn only_an_update_accepts_a_changed_part() {
    let project = build_project();
    let golden = project.read("tests/deep/a.golden");
    project.write("parts/deep/a.stl", format_stl(&create_plate(3.2)));
    for command in ["build --check", "build"] {
        project.assert_output_contains(command, 1, "to accept the change: ascii3d build --update");
        assert_eq!(project.read("tests/deep/a.golden"), golden);
    }
    project.write("ascii3d.toml", format!("{MANIFEST}within = 0.2"));
    project.run("build --check", 0);
    project.write("ascii3d.toml", MANIFEST);
    project.run("build --update", 0);
    project.run("build --check", 0);

    fs::rename(project.path("parts/deep/a.stl"), project.path("parts/b.stl")).unwrap();
    project.assert_output_contains("build --check", 1, "tests/b.golden is missing");
    project.assert_output_contains("build", 1, "tests/deep/a.golden is orphaned");
}

#[test]
fn a_golden_of_several_objects_is_orphaned_when_one_is_deleted() {
    let project = Project::new();
    project.write("a.stl", format_stl(&create_cube()));
    project.run("record cube a.stl --layout row --frames 1 -o tests/both.golden", 0);
    project.write("ascii3d.toml", "[[record]]\nshape = 'cube'\noutput = 'tests/cube.golden'");
    project.run("build", 0);
    fs::remove_file(project.path("a.stl")).unwrap();
    project.assert_output_contains(
        "build",
        1,
        "tests/both.golden is orphaned, as a.stl does not exist",
    );
    project.assert_output_contains("build", 1, "1 output: 1 up to date, 1 to look at");
}

#[test]
fn an_error_names_its_line_and_writes_nothing() {
    let project = Project::new();
    project.write("parts/a.stl", format_stl(&create_cube()));
    for (from, to, expected) in [
        ("version = 1", "version = 2", "line 1: version: this is a version 2 manifest"),
        ("size = 20", "sise = 20", "line 3: unknown option `sise`"),
        ("duration = 0.12", "duration = -1", "line 7: duration"),
        ("duration = 0.12", "duration = ", "line 7"),
        ("size = 20", "size\u{a0}= 20", "U+00A0 only looks like a space"),
        ("version = 1", "```toml\nversion = 1", "this line is Markdown's"),
        ("size = 20", "object = []", "line 3: object: objects belong to an entry"),
        ("400KB", "lots", "line 9: max-size"),
        ("{theme}.gif", "{theme}.html", "line 9: `max-size` is for a .gif"),
        ("output = [\"docs/{path}", "outputs = [\"docs/{path}", "line 15: unknown key `outputs`"),
        ("{path}.png", "{pth}.png", "line 12: docs/{pth}.png: {pth} is not one of"),
        ("parts/", "gone.stl", "line 12: gone.stl"),
        ("{path}.png", "dark.txt", "two outputs would be written to one file"),
    ] {
        project.write("ascii3d.toml", MANIFEST.replace(from, to));
        project.assert_output_contains("build", 2, expected);
        assert!(!project.path("docs").exists());
    }
    project.write("ascii3d.toml", "[record]\nshape = 'cube'");
    project.assert_output_contains(
        "build",
        2,
        "line 1: record: start each entry with `[[record]]`",
    );
}

#[test]
fn outputs_stay_inside_the_directory_and_never_overwrite_an_input() {
    let project = Project::new();
    let logo = "<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/></svg>";
    project.write("repo/logo.svg", logo);
    project.write("repo/run.sh", "mine");
    project.write("outside/kept.txt", "mine");
    let absolute = project.path("outside/a.txt").display().to_string();
    let mut cases = vec![
        ("../outside/a.txt", "outside the directory"),
        ("new/../../outside/a.txt", "outside the directory"),
        (&absolute, "outside the directory"),
        (".git/a.txt", "inside `.git`"),
        ("-", "not a regular file"),
        ("logo.svg", "would overwrite the input"),
    ];
    #[cfg(unix)]
    for (link, target, output, expected) in [
        ("out", "../outside", "out/a.txt", "outside the directory"),
        ("out2", "../outside", "missing/../out2/kept.txt", "outside the directory"),
        ("git", ".git", "missing/../git/a.txt", "inside `.git`"),
        ("hop", "missing/../out", "hop/kept.txt", "outside the directory"),
        ("dangling.txt", "../outside/a.txt", "dangling.txt", "outside the directory"),
        ("1.txt", "../outside/kept.txt", "%d.txt", "outside the directory"),
        ("run.txt", "run.sh", "run.txt", "another extension"),
    ] {
        std::os::unix::fs::symlink(target, project.path("repo").join(link)).unwrap();
        cases.push((output, expected));
    }
    for (output, expected) in cases.drain(..) {
        let first = "frames = 2\n[[record]]\nshape = 'logo.svg'\noutput = 'first.txt'";
        let manifest = format!("{first}\n[[record]]\nshape = 'cube'\noutput = '{output}'");
        project.write("repo/ascii3d.toml", manifest);
        project.assert_output_contains("build repo", 2, expected);
        assert!(
            !project.path("outside/a.txt").exists() && !project.path("repo/first.txt").exists()
        );
    }
    let kept = ["repo/logo.svg", "repo/run.sh", "outside/kept.txt"].map(|name| project.read(name));
    assert_eq!(kept, [logo, "mine", "mine"]);
}

#[test]
fn the_motion_of_an_entry_replaces_the_default_pose() {
    let project = Project::new();
    let entry = "[[record]]\nshape = 'cube'\nmotion = 'still'\noutput = 'a.txt'";
    project.write("ascii3d.toml", format!("spin = [0, 1, 0]\nframes = 3\n{entry}"));
    project.run("build", 0);
    project.run("record cube --frames 3 --motion still -o a.txt --check", 0);
}
