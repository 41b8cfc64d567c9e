//! The subject of a model fills the picture and faces the camera: `hide`, the front and root motion.

use std::fmt::Write;

use ascii3d::{Options, Scene, Shape};
use base64::prelude::*;
use serde_json::{Value, json};

use crate::common::project::Project;
use crate::parse_options;

/// The triangles of a cube whose corner `i` has the coordinates of the bits of `i`.
const CUBE_INDICES: [u8; 36] = [
    0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3,
    5, 3, 7, 5,
];

/// The corners of a unit cube that stands on the origin.
fn list_cube_corners() -> [[f32; 3]; 8] {
    std::array::from_fn(|corner| {
        let [x, y, z] = [0, 1, 2].map(|bit| ((corner >> bit) & 1) as f32);
        [x - 0.5, y, z - 0.5]
    })
}

/// A glTF file of `nodes`. Meshes 0 and 1 are unit cubes, with the materials `paint` and `wood`.
/// If there is a `travel`, an animation translates node 0 by it.
fn create_gltf(nodes: &Value, travel: Option<[f32; 3]>) -> String {
    let corners = list_cube_corners();
    let floats = [corners.as_flattened(), &[0.0, 1.0], &[0.0; 3], &travel.unwrap_or_default()];
    let bytes = floats.concat().into_iter().flat_map(f32::to_le_bytes).chain(CUBE_INDICES);
    let bytes: Vec<u8> = bytes.collect();
    let create_accessor = |offset: u32, component_type: u32, count: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": component_type, "count": count, "type": kind});
    let create_mesh = |name: &str, material: u32| json!({"name": name, "primitives": [{"attributes": {"POSITION": 0}, "indices": 3, "material": material}]});
    let animation = json!({
        "samplers": [{"input": 1, "output": 2}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
    });
    let document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": format!("data:;base64,{}", BASE64_STANDARD.encode(&bytes))}],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "accessors": [
            create_accessor(0, 5126, 8, "VEC3"),
            create_accessor(96, 5126, 2, "SCALAR"),
            create_accessor(104, 5126, 2, "VEC3"),
            create_accessor(128, 5121, 36, "SCALAR"),
        ],
        "materials": [{"name": "paint"}, {"name": "wood"}],
        "meshes": [create_mesh("block", 0), create_mesh("board", 1)],
        "nodes": nodes,
        "animations": Vec::from_iter(travel.map(|_| animation)),
    });
    document.to_string()
}

/// A project with a mug on a table in `mug.gltf`, and the mug alone in `alone.gltf`.
fn create_mug_project() -> Project {
    let mug = json!({"name": "Mug", "mesh": 0});
    let table = json!({"name": "Table", "children": [2], "translation": [0, -1, 0]});
    let top = json!({"name": "top", "mesh": 1, "scale": [9, 1, 9]});
    let project = Project::new();
    project.write("mug.gltf", create_gltf(&json!([mug, table, top]), None));
    project.write("alone.gltf", create_gltf(&json!([mug]), None));
    project
}

fn read_info(project: &Project, arguments: &str) -> Value {
    serde_json::from_str(&project.run(&format!("info -q --json {arguments}"), 0)).unwrap()
}

#[test]
fn hidden_parts_are_neither_drawn_nor_framed() {
    let project = create_mug_project();
    let expected = project.run("show -q alone.gltf", 0);
    assert_ne!(project.run("show -q mug.gltf", 0), expected);
    for patterns in ["Table", "top", "board", "wood", "table*", "*oa*d", "top,wood"] {
        let picture = project.run(&format!("show -q mug.gltf --hide {patterns}"), 0);
        assert_eq!(picture, expected, "{patterns}");
    }
    project.write("scene.toml", "shape = 'mug.gltf'\nhide = ['top', 'wood']");
    assert_eq!(project.run("show -q scene.toml", 0), expected);
}

#[test]
fn hide_selects_obj_objects_groups_and_materials() {
    let project = Project::new();
    let statements = "v 0 0 0\nv 1 0 0\nv 0 1 0\no car\ng body\nusemtl red\nf 1 2 3\ng wheel\n\
                      f 1 2 3\nusemtl black\nf 1 2 3\no road\nf 1 2 3\nl 1 2\n";
    project.write("a.obj", statements);
    for (pattern, triangle_count, line_count) in
        [("car", 1, 1), ("wheel", 2, 1), ("road", 3, 0), ("black", 2, 0)]
    {
        let info = read_info(&project, &format!("a.obj --hide {pattern}"));
        assert_eq!([&info["triangles"], &info["lines"]], [triangle_count, line_count], "{pattern}");
    }
}

#[test]
fn invalid_hide_is_an_error_that_names_the_cause() {
    let project = create_mug_project();
    project.assert_output_contains("show mug.gltf --hide wod", 2, "did you mean `wood`?");
    project.assert_output_contains(
        "info mug.gltf --hide Table,sky",
        2,
        "`sky` matches nothing: the names are `Mug`",
    );
    project.assert_output_contains("show mug.gltf --hide *", 2, "hides all of the model");
    project.assert_output_contains("show donut --hide top", 2, "no named parts");

    let loaded = Shape::open(project.path("mug.gltf")).unwrap();
    let error = Scene::new(loaded, Options::new().hide("Table")).unwrap_err();
    assert!(error.to_string().contains("`Scene::open`"), "{error}");
}

#[test]
fn a_scene_wide_pattern_must_match_in_one_object() {
    let project = create_mug_project();
    let expected = project.run("show -q alone.gltf cube --layout row", 0);
    assert_eq!(project.run("show -q mug.gltf cube --layout row --hide Table", 0), expected);
    project.assert_output_contains(
        "show alone.gltf cube --layout row --hide Table",
        2,
        "matches nothing",
    );
    let objects = "[[object]]\nshape = 'mug.gltf'\n[[object]]\nshape = 'alone.gltf'\nhide = 'top'";
    project.write("scene.toml", objects);
    project.assert_output_contains("show scene.toml", 2, "object 2");
}

#[test]
fn info_lists_and_escapes_the_names_that_have_geometry() {
    let project = Project::new();
    let nodes = json!([{"name": "a\n::b", "mesh": 0}, {"name": "camera"}]);
    project.write("a.gltf", create_gltf(&nodes, None));
    project.assert_output_contains(
        "info a.gltf",
        0,
        "node       a\\n::b\nmesh       block\nmaterial   paint\n",
    );
    let expected = json!([
        {"kind": "node", "name": "a\n::b"},
        {"kind": "mesh", "name": "block"},
        {"kind": "material", "name": "paint"},
    ]);
    assert_eq!(read_info(&project, "a.gltf")["names"], expected);
}

#[test]
fn a_note_suggests_hiding_only_a_backdrop() {
    let project = Project::new();
    for (scale, height, expected_verb) in [
        ([9.0, 1.0, 9.0], -1.0, Some("dwarfs")),
        ([9.0, 0.0, 9.0], 0.0, Some("dwarfs")),
        ([9.0, 9.0, 9.0], -4.0, Some("encloses")),
        // A plinth, a casing, and a body from which the small part protrudes.
        ([1.5, 1.0, 1.5], -1.0, None),
        ([1.2, 1.2, 1.2], -0.1, None),
        ([9.0, 9.0, 9.0], -8.5, None),
    ] {
        let large =
            json!({"name": "my set", "mesh": 1, "scale": scale, "translation": [0, height, 0]});
        project.write("a.gltf", create_gltf(&json!([{"mesh": 0}, large]), None));
        let output = project.run("info a.gltf", 0);
        let verb = ["dwarfs", "encloses"].into_iter().find(|verb| output.contains(verb));
        assert_eq!(verb, expected_verb, "{scale:?}");
        assert_eq!(output.contains("--hide \"my set\""), verb.is_some(), "{output}");
    }
}

#[test]
fn a_large_obj_file_keeps_its_names_across_chunks() {
    let mut text = String::new();
    for (name, triangle_count) in [("first", 50_000), ("second", 30_000), ("third", 7)] {
        writeln!(text, "o {name}").unwrap();
        text += &"v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n".repeat(triangle_count);
    }
    let project = Project::new();
    project.write("a.obj", text);
    assert_eq!(read_info(&project, "a.obj --hide first,second")["triangles"], 7);
}

fn create_scene(nodes: &Value, travel: Option<[f32; 3]>, settings: &str) -> Scene {
    let shape = Shape::from_bytes("a.gltf", create_gltf(nodes, travel)).unwrap();
    Scene::new(shape, parse_options(settings)).unwrap()
}

#[track_caller]
fn assert_camera_faces(scene: &Scene, front_degrees: f64) {
    let azimuth = scene.at(0.0).camera.azimuth;
    let offset = (azimuth - front_degrees + 180.0).rem_euclid(360.0) - 180.0;
    assert!(offset.abs() < 60.0, "the azimuth is {azimuth}, and the front is {front_degrees}");
}

#[test]
fn paired_node_names_give_the_front() {
    // The first node of a pair is at -x, and the second at +x.
    for (first, second, front_degrees) in [
        ("rig:LeftArm_09", "rig:RightArm_33", 180.0),
        ("hand.R", "hand.L", 0.0),
        ("LFoot", "RFoot", 180.0),
        ("wheel_fl", "wheel_rl", -90.0),
        ("rear axle", "front axle", 90.0),
        ("Leftover", "Rightover", 0.0),
    ] {
        let nodes = json!([
            {"mesh": 0},
            {"name": first, "translation": [-1, 0, 0]},
            {"name": second, "translation": [1, 0, 0]},
            {"name": format!("{first}.001"), "translation": [-1, 1, 0]},
            {"name": format!("{second}.001"), "translation": [1, 1, 0]},
        ]);
        assert_camera_faces(&create_scene(&nodes, None, ""), front_degrees);
    }
}

#[test]
fn a_lone_left_and_right_pair_leaves_the_default_front() {
    let nodes = json!([
        {"mesh": 0},
        {"name": "eyeLeft", "translation": [-1, 0, 0]},
        {"name": "eyeRight", "translation": [1, 0, 0]},
    ]);
    assert_camera_faces(&create_scene(&nodes, None, ""), 0.0);
}

#[test]
fn a_traveling_model_is_followed_from_its_front() {
    let nodes = json!([{"mesh": 0}]);
    let traveling = create_scene(&nodes, Some([0.0, 0.0, -8.0]), "spin=0,0,0");
    assert_camera_faces(&traveling, 180.0);
    assert_eq!(traveling.frame(0), traveling.frame(10));
    assert_eq!(traveling.fit().radius.map(|radius| radius.0 < 1.0), Some(true));
}

#[test]
fn other_motion_stays_in_the_picture() {
    for (nodes, travel) in [
        (json!([{"mesh": 0}]), [0.0, 8.0, 0.0]),
        (json!([{"mesh": 0}]), [0.5, 0.0, 0.0]),
        (json!([{"mesh": 0}, {"mesh": 1}]), [8.0, 0.0, 0.0]),
    ] {
        let scene = create_scene(&nodes, Some(travel), "spin=0,0,0");
        assert_ne!(scene.frame(0), scene.frame(10), "{travel:?}");
    }
}
