use std::f64::consts::{FRAC_PI_4, TAU};

use base64::Engine;
use glam::{DVec3, Vec2, Vec3};
use serde_json::{Value, json};

use crate::import::model::tests::{
    BLUE, RED, assert_rejected, create_disc_png, create_flag_png, get_triangle_colors, load_files,
    load_mesh, sample_texture,
};
use crate::scene::CachedMesh;
use crate::{Mesh, Shape};

/// Returns a document with one unit square as a triangle strip, and top-level `overrides`.
pub(super) fn create_gltf(overrides: Value) -> String {
    let floats = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0].map(|n: u8| f32::from(n).to_le_bytes());
    let data = base64::engine::general_purpose::STANDARD.encode(floats.as_flattened());
    let mut document = json!({
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"uri": format!("data:application/octet-stream;base64,{data}")}],
    });
    let Value::Object(overrides) = overrides else { panic!("not an object") };
    document.as_object_mut().unwrap().extend(overrides);
    document.to_string()
}

#[test]
fn nodes_translate_mirror_and_instance_meshes() {
    let nodes = json!([
        {"children": [1, 2], "translation": [0, 0, 5]}, {"mesh": 0}, {"mesh": 0, "scale": [-2, 1, 1]}
    ]);
    let mut mesh = load_mesh("a.gltf", create_gltf(json!({"nodes": nodes})));
    assert_eq!((mesh.measure().area, mesh.measure().min), (3.0, DVec3::new(-2.0, 0.0, 5.0)));
    mesh.derive_normals();
    assert!(mesh.normals.iter().all(|normal| normal.z > 0.99) && mesh.materials.is_empty());
}

#[test]
fn gltf_modes_make_points_lines_and_triangles() {
    let counts = [[4, 0, 0], [0, 2, 0], [0, 4, 0], [0, 3, 0], [0, 0, 1], [0, 0, 2], [0, 0, 2]];
    for (mode, expected) in counts.into_iter().enumerate() {
        let meshes = json!([{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode}]}]);
        let measurements = load_mesh("a.gltf", create_gltf(json!({"meshes": meshes}))).measure();
        assert_eq!([measurements.points, measurements.lines, measurements.triangles], expected);
    }
}

#[test]
fn invisible_primitives_are_removed_unless_nothing_else_remains() {
    let count_triangles = |materials: &[(&str, f32)]| {
        let create_part = |i| json!({"attributes": {"POSITION": 0}, "material": i});
        let material = |(mode, alpha): &(&str, f32)| {
            let base = json!({"baseColorFactor": [1, 1, 1, alpha]});
            json!({"alphaMode": mode, "pbrMetallicRoughness": base})
        };
        let document = create_gltf(json!({
            "meshes": [{"primitives": (0..materials.len()).map(create_part).collect::<Value>()}],
            "materials": materials.iter().map(material).collect::<Value>(),
        }));
        load_mesh("a.gltf", document).triangles.len()
    };
    assert_eq!(
        count_triangles(&[("OPAQUE", 0.0), ("BLEND", 0.8), ("BLEND", 0.1), ("MASK", 0.4)]),
        2
    );
    assert_eq!(count_triangles(&[("BLEND", 0.1)]), 1);
}

#[test]
fn gltf_has_sparse_data_and_transformed_textures() {
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": 0, "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 36},
    });
    let document = create_gltf(json!({
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse},
            {"componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {
            "index": 0, "extensions": {"KHR_texture_transform": {"offset": [0, 0.75]}},
        }}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "a%20flag.png"}],
    }));
    let mesh = load_files(&[("a.gltf", document.as_bytes()), ("a flag.png", &create_flag_png())])
        .unwrap()
        .0;
    assert_eq!((mesh.positions[0].truncate(), sample_texture(&mesh, 0)), (Vec2::ONE, BLUE));
}

#[test]
fn invalid_gltf_error_names_cause() {
    let accessor = |count| json!({"componentType": 5126, "count": count, "type": "VEC3"});
    for (overrides, expected_message) in [
        (json!({"nodes": [{"children": [1]}, {"children": [0]}]}), "cycle"),
        (json!({"asset": {"version": "1.0"}, "nodes": {"a": {}}}), "glTF version 1"),
        (json!({"nodes": [{"mesh": 7}]}), "mesh 7 is out of range"),
        (
            json!({"nodes": vec![json!({"mesh": 0}); 99], "accessors": [accessor(3_000_000)]}),
            "limit",
        ),
        (json!({"bufferViews": [{"buffer": 0, "byteLength": 40}]}), "accessor 0"),
        (json!({"bufferViews": [{"buffer": 0, "byteLength": 52}]}), "cut short"),
        (json!({"buffers": [{"uri": "scheme://a.bin"}]}), "not a local file"),
        (json!({"buffers": [{"uri": "."}]}), "not a regular file"),
    ] {
        assert_rejected("a.gltf", create_gltf(overrides), expected_message);
    }
}

#[test]
fn glb_is_read_and_truncation_is_detected() {
    let json = create_gltf(json!({}));
    let [total, len] = [json.len() + 20, json.len()].map(|n| (n as u32).to_le_bytes());
    let glb = [b"glTF\x02\0\0\0", &total[..], &len, b"JSON", json.as_bytes()].concat();
    assert_eq!(load_mesh("a.glb", &glb).measure().area, 1.0);
    assert_rejected("a.glb", &glb[..99], "cut short");
}

fn encode_data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// Returns the unit square with extra `accessors`, indexed from 1. Each is a component count and
/// its values.
fn create_gltf_with_accessors(accessors: &[(usize, &[f32])], overrides: Value) -> String {
    let mut document: Value = serde_json::from_str(&create_gltf(overrides)).unwrap();
    for (index, (width, values)) in (1..).zip(accessors) {
        let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let count = values.len() / width;
        let kind = format!("VEC{width}").replace("VEC1", "SCALAR");
        for (list, entry) in [
            ("buffers", json!({"uri": encode_data_uri(&bytes)})),
            ("bufferViews", json!({"buffer": index, "byteLength": bytes.len()})),
            (
                "accessors",
                json!({"bufferView": index, "componentType": 5126, "count": count, "type": kind}),
            ),
        ] {
            document[list].as_array_mut().unwrap().push(entry);
        }
    }
    document.to_string()
}

/// Returns the unit square with `material`. Texture 0 is `image`, with `uvs` and `sampler`.
pub(super) fn create_textured_gltf(
    material: &Value,
    image: &[u8],
    uvs: &[f32],
    sampler: &Value,
) -> String {
    let primitive =
        json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0});
    let overrides = json!({
        "meshes": [{"primitives": [primitive]}],
        "materials": [material],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler],
        "images": [{"uri": encode_data_uri(image)}],
    });
    create_gltf_with_accessors(&[(2, uvs)], overrides)
}

#[test]
fn textures_wrap() {
    let base = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let repeat = 10497;
    let clamp = 33071;
    let mirror = 33648;
    for (v, mode, color) in [
        (1.2, repeat, RED),
        (1.2, clamp, BLUE),
        (1.8, clamp, BLUE),
        (1.8, mirror, RED),
        (-0.8, mirror, BLUE),
    ] {
        let document =
            create_textured_gltf(&base, &create_flag_png(), &[v; 8], &json!({"wrapT": mode}));
        assert_eq!(get_triangle_colors(&load_mesh("a.gltf", document)), [color; 2], "{v} {mode}");
    }
    let ktx = create_textured_gltf(&base, b"\xabKTX 20\xbb", &[0.0; 8], &json!({}));
    assert!(load_files(&[("a.gltf", ktx.as_bytes())]).unwrap().1[0].contains("KTX2"));
}

#[test]
fn alpha_cutout_affects_rendering_but_not_measurements() {
    for (mode, area) in [("OPAQUE", 1.0), ("MASK", FRAC_PI_4), ("BLEND", FRAC_PI_4)] {
        let material =
            json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
        let document = create_textured_gltf(
            &material,
            &create_disc_png(),
            &[0.0, 0.0, 3.0, 0.0, 0.0, 2.0, 3.0, 2.0],
            &json!({}),
        );
        let shape = Shape::from_bytes("a.gltf", document).unwrap();
        assert!((shape.base_mesh().measure().area - area).abs() < 0.01, "{mode}");
        assert_eq!(shape.measure().area, 1.0);
    }
}

#[test]
fn translucent_surface_is_removed_only_if_occluding() {
    for (translation, triangles) in [([0.0, 0.0, -0.3], 2), ([2.0, 0.0, 0.0], 4)] {
        let create_part = |material| json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": material}]});
        let document = create_gltf(json!({
            "nodes": [{"mesh": 0}, {"mesh": 1, "translation": translation}],
            "meshes": [create_part(0), create_part(1)],
            "materials": [{"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}, {}],
        }));
        assert_eq!(load_mesh("a.gltf", document).triangles.len(), triangles);
    }
}

#[test]
#[cfg(all(feature = "draco", feature = "meshopt"))]
fn compressed_meshes_are_read_and_corruption_is_rejected() {
    let draco = include_bytes!("../../../../fuzz/seeds/draco.glb").as_slice();
    for bytes in [draco, include_bytes!("../../../../fuzz/seeds/meshopt.glb")] {
        let octahedron = load_mesh("a.glb", bytes);
        assert!((octahedron.measure().volume - 8.0).abs() < 0.01);
        // The colour filter of meshopt is lossy.
        assert!(
            get_triangle_colors(&octahedron)
                .iter()
                .all(|value| value.to_linear().abs_diff_eq(Vec3::X, 0.02))
        );
        let data = memchr::memmem::find(bytes, b"BIN\0").unwrap() + 4;
        let mut damaged = bytes.to_vec();
        damaged[data..].fill(0xff);
        assert_rejected("a.glb", &damaged, "data is damaged");
    }
}

/// Returns the mesh of `document` at `fraction` (0 to 1) of its first animation.
fn pose_mesh(document: &str, fraction: f64) -> Mesh {
    let shape =
        Shape::from_bytes("a.gltf", document).unwrap().with_animation(None, 1.0, false).unwrap();
    let mut model = CachedMesh::default();
    shape.update_mesh(TAU * fraction, &mut model);
    model.mesh
}

/// Returns one animation, with its times in accessor 1 and its values in accessor 2.
fn create_animations(node: usize, path: &str, interpolation: &str) -> Value {
    let sampler = json!({"input": 1, "output": 2, "interpolation": interpolation});
    json!([{"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": node, "path": path}}]}])
}

#[test]
fn keyframes_support_step_linear_and_cubic_interpolation() {
    // The spline is y = t^3, whose slope at t = 2 is 12.
    for (interpolation, ys, expected) in [
        ("STEP", &[3.0, 8.0][..], 3.0),
        ("LINEAR", &[0.0, 8.0], 2.0),
        ("CUBICSPLINE", &[9.0, 0.0, 0.0, 12.0, 8.0, 9.0], 0.125),
    ] {
        let values: Vec<_> = ys.iter().flat_map(|&y| [0.0, y, 0.0]).collect();
        let overrides = json!({"animations": create_animations(0, "translation", interpolation)});
        let document = create_gltf_with_accessors(&[(1, &[0.0, 2.0]), (3, &values)], overrides);
        assert_eq!(pose_mesh(&document, 0.25).positions[0], Vec3::Y * expected, "{interpolation}");
    }
}

#[test]
fn skin_uses_shortest_rotation_and_ignores_node_transform() {
    let half = 0.5_f32.sqrt();
    let attributes = json!({"POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4});
    let accessors: [(_, &[f32]); 4] = [
        (1, &[0.0, 1.0]),
        (4, &[0.0, 0.0, 0.0, 1.0, -half, 0.0, 0.0, -half]),
        (4, &[0.0, 1.0, 0.0, 0.0].repeat(4)),
        (4, &[[0.0, 1.0, 0.0, 0.0].repeat(3), vec![0.5, 0.5, 0.0, 0.0]].concat()),
    ];
    let overrides = json!({
        "nodes": [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {}],
        "meshes": [{"primitives": [{"attributes": attributes, "mode": 5}]}],
        "skins": [{"joints": [1, 2]}],
        "animations": create_animations(2, "rotation", "LINEAR"),
    });
    let mesh = pose_mesh(&create_gltf_with_accessors(&accessors, overrides), 1.0 / 3.0);
    let sin = 0.5;
    let cos = 0.75_f32.sqrt();
    assert!(mesh.positions[2].abs_diff_eq(Vec3::new(0.0, cos, sin), 1e-6), "{mesh:?}");
    assert!(mesh.positions[3].abs_diff_eq(Vec3::new(1.0, cos.midpoint(1.0), sin / 2.0), 1e-6));
    assert!(mesh.normals[2].abs_diff_eq(Vec3::new(0.0, -sin, cos), 1e-6));
}

#[test]
fn morph_targets_deform_positions_and_normals_and_use_default_weights() {
    let morph_offsets = [0.0, 0.0, 0.0, 0.0, 0.0, 2.0].repeat(2);
    let primitive = json!({"attributes": {"POSITION": 0}, "mode": 5, "targets": [{"POSITION": 3}]});
    let overrides = json!({
        "meshes": [{"primitives": [primitive], "weights": [3]}],
        "animations": create_animations(0, "weights", "LINEAR"),
    });
    let document = create_gltf_with_accessors(
        &[(1, &[0.0, 1.0]), (1, &[0.0, 1.0]), (3, &morph_offsets)],
        overrides,
    );
    assert_eq!(load_mesh("a.gltf", &document).measure().max.z, 6.0);
    let mesh = pose_mesh(&document, 0.5);
    assert_eq!(mesh.positions[3], Vec3::ONE);
    assert!(
        mesh.normals
            .iter()
            .all(|value| value.abs_diff_eq(Vec3::new(-1.0, 0.0, 1.0).normalize(), 1e-6))
    );
}

#[test]
fn invalid_animation_produces_warning() {
    let overrides = json!({"animations": create_animations(0, "scale", "CUBICSPLINE")});
    let document = create_gltf_with_accessors(&[(1, &[0.0, 1.0]), (3, &[1.0; 6])], overrides);
    assert!(
        load_files(&[("a.gltf", document.as_bytes())]).unwrap().1[0].contains("too few values")
    );
}
