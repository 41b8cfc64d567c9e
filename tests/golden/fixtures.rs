//! The manifest that release 0.3.0 built. `src/golden/tests.rs` opens the other fixtures.

use std::fs;
use std::path::Path;

use ascii3d::output::{Budget, read_manifest};

use crate::common::project::Project;

const FIXTURE_DIRECTORY: &str = "tests/fixtures/v2";

#[test]
fn a_manifest_from_release_0_3_loses_no_key() {
    let entries = read_manifest(&Path::new(FIXTURE_DIRECTORY).join("ascii3d.toml")).unwrap();
    let [part, scene_file, objects] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!(part.max_distance, 0.01);
    assert_eq!(
        part.spec.format_command("record", &[]),
        r#"ascii3d record part.obj --size 24x10 --frames 2 --glyphs blocks --caption "{name}""#
    );
    assert_eq!(scene_file.spec.shapes(), ["objects.toml"]);
    assert_eq!(objects.spec.shapes(), ["part.obj", "cube"]);
    assert_eq!(objects.max_size, Some(Budget(400_000)));
    assert_eq!(objects.outputs, ["out/{theme}.gif", "out/{theme}-%02d.txt"].map(Path::new));
}

#[test]
fn a_project_from_release_0_3_builds() {
    let project = Project::new();
    for entry in fs::read_dir(FIXTURE_DIRECTORY).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        project.write(name.trim_end_matches(".frozen"), fs::read(&path).unwrap());
    }
    // `--update` accepts frames that a later renderer draws differently.
    project.assert_output_contains("build --update", 0, "6 outputs");
    project.assert_output_contains("build --check", 0, "6 up to date");
}
