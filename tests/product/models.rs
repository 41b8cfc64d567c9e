//! Model input: pipes, format detection, multiple files, and animations.

use std::fs::{self, File};

use ascii3d::spec::{Layout, Part};
use ascii3d::{Scene, Shape};
use base64::prelude::*;
use serde_json::{Value, json};

use crate::common::project::{Project, run_and_capture_output};
use crate::{find_inked_cells, parse_options};

const SEEDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds");

fn read_seed(name: &str) -> Vec<u8> {
    fs::read(format!("{SEEDS}/{name}")).unwrap()
}

#[test]
fn format_is_detected_from_content() {
    let project = Project::new();
    project.write("a.obj", "# A remark\n\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let names = "binary.stl text.stl binary.ply text.ply animated.gltf draco.glb model.3mf logo.png logo.svg";
    names.split(' ').for_each(|name| project.write(name, read_seed(name)));
    for name in names.split(' ').chain(["a.obj"]) {
        let expected = project.run(&format!("show -q {name}"), 0).replace(name, "-");
        let piped = run_and_capture_output(
            project.command("show -q -").stdin(File::open(project.path(name)).unwrap()),
            0,
        );
        assert_eq!(piped, expected, "{name}");
        for other in ["bare", "./part (1)", "part.bak"] {
            fs::copy(project.path(name), project.path(other)).unwrap();
            assert!(project.run(&format!("show -q \"{other}\""), 0).starts_with(&expected[..1000]));
        }
    }
    project.run("record bare --frames 2 -o a.golden", 0);
    project.run("check a.golden", 0);
    project.write("misnamed.stl", read_seed("draco.glb"));
    project.assert_output_contains("info misnamed.stl", 0, "triangles  8");
    project.assert_output_contains("show -", 2, "it is empty");
}

#[test]
#[cfg(target_os = "linux")]
fn reads_pipes_and_non_utf8_names() {
    let project = Project::new();
    project.write("a.stl", read_seed("text.stl"));
    project.write("logo.png", read_seed("logo.png"));
    let script = r#"set -e; odd=$(printf 'caf\351'); mkdir "$odd"; cp a.stl "$odd/$odd.stl"
        "$0" show a.stl > expected
        "$0" show "$odd/$odd.stl" | cmp - expected
        "$0" record "$odd" --frames 2 -o "{name}.golden"; "$0" check "$odd.golden"
        mkfifo pipe.stl; cat a.stl > pipe.stl & "$0" show pipe.stl | cmp - expected
        cat a.stl | "$0" show /dev/stdin | cmp - expected
        "$0" show - -o logo.png < logo.png || true"#;
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(&project.0).args(["-c", script, env!("CARGO_BIN_EXE_ascii3d")]);
    assert!(run_and_capture_output(&mut shell, 0).contains("would overwrite the input"));
    // Only the user may name a pipe: one that a scene file names could block indefinitely.
    project.write("a.toml", "shape = 'pipe.stl'");
    project.assert_output_contains("show a.toml", 2, "not a regular file");
}

#[test]
fn unsupported_format_error_suggests_conversion() {
    let project = Project::new();
    for name in "a.stl a.obj a.ply a.glb a.3mf a.svg a.png a.toml a.golden a".split(' ') {
        project.write(name, "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n");
        let command = if name == "a.golden" { "check" } else { "show" };
        project.assert_output_contains(&format!("{command} {name}"), 2, "git lfs pull");
    }
    let splat =
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty uint packed_position\nend_header\n0";
    for (name, content, expected_hint) in [
        ("part (2).STEP", "", "FreeCAD"),
        ("step.stl", "ISO-10303-21;\nHEADER;", "FreeCAD"),
        ("a.fbx", "", "assimp export"),
        ("collada", "<?xml version='1.0'?>\n<COLLADA>", "assimp export"),
        ("a.blend", "", "File > Export"),
        ("a.scad", "", "openscad"),
        ("a.spz", "", "plain PLY"),
        ("a.ply", splat, "plain PLY"),
        ("a.obj", "<!DOCTYPE html>\n<html>", "raw file"),
    ] {
        project.write(name, content);
        project.assert_output_contains(&format!("show \"{name}\""), 2, expected_hint);
    }
}

#[test]
fn info_accepts_multiple_files_and_continues_after_error() {
    let project = Project::new();
    project.write("parts/a.3mf", read_seed("model.3mf"));
    project.write("parts/b.gltf", read_seed("animated.gltf"));
    let list: Value = serde_json::from_str(&project.run("info -q --json parts", 0)).unwrap();
    assert_eq!((&list[0]["bodies"], &list[0]["closed"]), (&2.into(), &true.into()));
    assert_eq!(list[1]["animations"][0]["name"], "Bend");
    project.assert_output_contains("info lost.stl parts/b.gltf", 2, "animation  0 Bend, 1.00 s");
}

#[test]
fn animation_plays_whole_cycles_within_fit() {
    let shape = Shape::from_bytes("a.gltf", read_seed("animated.gltf")).unwrap();
    let create_scene = |extra_flags: &str| {
        Scene::new(shape.clone(), parse_options(&format!("spin=0,0,0 fps=10 {extra_flags}")))
    };
    for style in ["solid", "wireframe"] {
        // Three cycles of a second are the nearest to 2.7 seconds.
        let frames: Vec<_> =
            create_scene(&format!("frames=27 style={style}")).unwrap().frames().collect();
        assert!(frames[0] == frames[9] && frames[4] == frames[22] && frames[0] != frames[4]);
        let zoomed = create_scene(&format!("frames=27 style={style} zoom=0.5")).unwrap();
        let rows = zoomed.frames().flat_map(|frame| find_inked_cells(&frame)).map(|(_, row)| row);
        assert!(rows.into_iter().all(|row| (5..19).contains(&row)));
    }
    let [first, named, still] =
        ["", "animation=bend", "animation=none"].map(|flags| create_scene(flags).unwrap());
    assert!(
        first.frame(3) == named.frame(3) && still.frame(0) == still.frame(3) && first.repeats()
    );
    assert!(create_scene("animation=1").unwrap_err().to_string().contains("0 Bend"));
}

/// A triangle with a translation animation that lasts `seconds`.
fn create_animated_triangle(seconds: f32) -> Shape {
    let numbers = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, seconds];
    let data = BASE64_STANDARD.encode(numbers.map(f32::to_le_bytes).as_flattened());
    let create_accessor = |offset, count, kind| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 44, "uri": format!("data:;base64,{data}")}],
        "bufferViews": [{"buffer": 0, "byteLength": 44}],
        "accessors": [create_accessor(0, 3, "VEC3"), create_accessor(0, 2, "VEC3"), create_accessor(36, 2, "SCALAR")],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
        "animations": [{
            "samplers": [{"input": 2, "output": 1}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        }],
    });
    Shape::from_bytes("a.gltf", file.to_string()).unwrap()
}

#[test]
fn long_animation_extends_loop() {
    for (seconds, flags, frames) in [
        (4.5, "", 100),
        (10.0, "", 250),
        (10.0, "fps=10", 100),
        (600.0, "", 500),
        (10.0, "frames=7", 7),
        (10.0, "duration=2", 50),
        (10.0, "animation=none", 100),
    ] {
        let single = Scene::new(create_animated_triangle(seconds), parse_options(flags)).unwrap();
        let parts = [1.0, seconds].map(|duration| Part {
            shape: create_animated_triangle(duration),
            options: parse_options(""),
        });
        let row = Scene::compose(parts, parse_options(flags).layout(Layout::Row)).unwrap();
        assert_eq!([single.clip().frames, row.clip().frames], [frames; 2], "{seconds} s, {flags}");
    }
}
