//! Outputs that remain after their shape was moved or deleted, and `build --prune`.

use std::fs;

use crate::common::project::Project;
use crate::common::solids::{create_plate, format_stl};
use crate::create_cube;

const MANIFEST: &str = "[[record]]\nshape = 'parts/'\nsize = 12\nframes = 1\n";

/// Builds a project whose parts are all in subdirectories.
fn build_project(outputs: &str) -> Project {
    let project = Project::new();
    project.write("ascii3d.toml", format!("{MANIFEST}output = {outputs}"));
    project.write("parts/lids/top.stl", format_stl(&create_cube()));
    project.write("parts/bases/foot.stl", format_stl(&create_cube()));
    project.run("build", 0);
    project
}

#[test]
fn a_moved_directory_fails_the_build_until_its_orphans_are_pruned() {
    for (pictures, goldens) in [("docs/", "tests/"), ("", "")] {
        let project =
            build_project(&format!("['{pictures}{{path}}.png', '{goldens}{{path}}.golden']"));
        fs::rename(project.path("parts/lids"), project.path("parts/covers")).unwrap();
        project.write("parts/covers/top.stl", format_stl(&create_plate(3.0)));
        let orphans = [format!("{pictures}lids/top.png"), format!("{goldens}lids/top.golden")];
        for command in ["build", "build --update", "build --check"] {
            let printed = project.run(command, 1);
            for orphan in &orphans {
                assert!(printed.contains(&format!("{orphan} is orphaned")), "{printed}");
            }
        }
        project.assert_output_contains("build --prune", 0, "4 up to date, 2 deleted");
        assert!(orphans.iter().all(|orphan| !project.path(orphan).exists()));
        project.run("build --check", 0);
    }
}

#[test]
fn pruning_deletes_only_unmodified_files_that_build_wrote() {
    let project = build_project(
        "['docs/{path}.png', 'docs/{path}.txt', 'docs/{path}.svg', 'docs/{path}.golden']",
    );
    fs::copy(project.path("docs/lids/top.png"), project.path("docs/lids/copy.png")).unwrap();
    project.write("docs/lids/other.golden", "another tool's file");
    project.write("docs/lids/top.txt", "edited");
    // This former output is now an input.
    let manifest = project.read("ascii3d.toml");
    let logo_entry = "[[record]]\nshape = 'docs/lids/top.svg'\nframes = 1\noutput = 'logo.txt'";
    project.write("ascii3d.toml", format!("{manifest}\n{logo_entry}"));
    fs::remove_dir_all(project.path("parts/lids")).unwrap();

    project.assert_output_contains("build --prune", 0, "top.txt, but it was modified");
    let entries = fs::read_dir(project.path("docs/lids")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["copy.png", "other.golden", "top.svg", "top.txt"]);
}

#[test]
fn without_checksums_a_picture_is_reported_and_kept() {
    let project = build_project("'docs/{path}.png'");
    fs::remove_file(project.path("ascii3d.toml.sum")).unwrap();
    fs::remove_dir_all(project.path("parts/lids")).unwrap();
    project.assert_output_contains("build --prune", 0, "top.png matches an output pattern");
    assert!(project.path("docs/lids/top.png").exists());
}

#[test]
fn pruning_keeps_a_golden_that_build_did_not_write() {
    let project = build_project("'tests/{path}.golden'");
    project.write("generated/gear.stl", format_stl(&create_cube()));
    project.run("record generated/gear.stl --size 12 --frames 1 -o tests/gear.golden", 0);
    fs::remove_dir_all(project.path("generated")).unwrap();
    project.assert_output_contains("build --prune", 1, "tests/gear.golden is orphaned");
    assert!(project.path("tests/gear.golden").exists());
}

#[test]
fn another_programs_checksum_file_is_not_overwritten() {
    let project = build_project("'docs/{path}.png'");
    let content = "d41d8cd98f00b204e9800998ecf8427e  ascii3d.toml\n";
    project.write("ascii3d.toml.sum", content);
    project.assert_output_contains("build", 2, "ascii3d.toml.sum");
    assert_eq!(project.read("ascii3d.toml.sum"), content);
}

#[test]
fn the_manifest_is_not_overwritten() {
    let project = Project::new();
    let manifest = "[[record]]\nshape = 'cube'\nframes = 1\noutput = 'list.txt'";
    project.write("list.txt", manifest);
    project.run("build list.txt", 2);
    assert_eq!(project.read("list.txt"), manifest);
}

#[cfg(unix)]
#[test]
fn pruning_does_not_follow_links_out_of_the_project() {
    let project = build_project("'docs/{path}.png'");
    let outside = Project::new();
    fs::remove_dir_all(project.path("parts/lids")).unwrap();
    fs::rename(project.path("docs/lids"), outside.path("lids")).unwrap();
    std::os::unix::fs::symlink(outside.path("lids"), project.path("docs/lids")).unwrap();
    project.run("build --prune", 0);
    assert!(outside.path("lids/top.png").exists());
}
