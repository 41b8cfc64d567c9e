//! `Scene::assert_golden`. It reads the environment, so each case runs in a process of its own.

use std::env;
use std::process::Command;

use ascii3d::{Mesh, Options, Scene, Shape};

use crate::common::project::Project;
use crate::create_cube;

const SCALE_VARIABLE: &str = "CUBE_SCALE";

/// Runs `assert_cube_golden` in a child process with `variables` set, and returns its output.
#[track_caller]
fn run_test_process(
    project: &Project,
    scale: &str,
    variables: &[&str],
    should_pass: bool,
) -> String {
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--exact", "library::assert_golden_checks_and_updates"]).current_dir(&project.0);
    for name in ["ASCII3D_UPDATE", "CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"] {
        test.env(name, if variables.contains(&name) { "1" } else { "" });
    }
    let output = test.env(SCALE_VARIABLE, scale).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.success(), should_pass, "{printed}");
    printed
}

fn assert_cube_golden(scale: f32) {
    let positions = create_cube().as_flattened().iter().map(|p| p.as_vec3() * scale).collect();
    let triangles = (0..12).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let shape = Shape::still(Mesh { positions, triangles, ..Mesh::default() }).unwrap();
    let options = Options::new().with("size", 20).unwrap().with("frames", 2).unwrap();
    Scene::new(shape, options).unwrap().assert_golden("tests/own.golden");
}

#[test]
fn assert_golden_checks_and_updates() {
    if let Ok(scale) = env::var(SCALE_VARIABLE) {
        return assert_cube_golden(scale.parse().unwrap());
    }
    let project = Project::new();
    assert!(run_test_process(&project, "1", &[], false).contains("is missing"));
    assert!(run_test_process(&project, "1", &["ASCII3D_UPDATE", "CI"], false).contains("under CI"));
    assert!(!project.path("tests").exists());
    run_test_process(&project, "1", &["ASCII3D_UPDATE"], true);
    run_test_process(&project, "1", &["CI"], true);

    let before = project.read("tests/own.golden");
    let report = run_test_process(&project, "2", &[], false);
    assert!(report.contains("2 of 2 frames") && report.contains("ASCII3D_UPDATE=1"), "{report}");
    run_test_process(&project, "2", &["ASCII3D_UPDATE", "CI"], false);
    assert_eq!(project.read("tests/own.golden"), before);
    run_test_process(&project, "2", &["ASCII3D_UPDATE"], true);
    run_test_process(&project, "2", &[], true);

    // The command cannot make that shape, and never claims to have checked it.
    project.assert_output_contains("check tests", 2, "no golden could be checked");
    project.run("record cube --frames 1 -o tests/cube.golden", 0);
    project.assert_output_contains("check tests", 0, "1 passed, 1 skipped");
    project.assert_output_contains(
        "check tests/cube.golden tests/own.golden",
        2,
        "a program made its shape",
    );
}
