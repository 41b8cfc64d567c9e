use std::fmt::Write;
use std::fs;

use glam::Vec3;

use super::*;
use crate::error::InFile;
use crate::{Mesh, Rgb};

pub(super) const RED: Rgb = Rgb([255, 0, 0]);
pub(super) const BLUE: Rgb = Rgb([0, 0, 255]);
const TRIANGLE: &str = "v 0 0 0\nv 2 0 0\nv 0 1 0\n";

/// Writes `files` to a temporary directory, and returns the mesh and warnings of the first.
pub(super) fn load_files(files: &[(&str, &[u8])]) -> Result<(Mesh, Vec<String>)> {
    let directory = tempfile::tempdir()?;
    for (name, bytes) in files {
        fs::write(directory.path().join(name), bytes)?;
    }
    let mut inputs = Inputs::default();
    let path = directory.path().join(files[0].0);
    let (asset, _) = read_asset(inputs.read(&path)?, &path, &[], &mut inputs).in_file(&path)?;
    Ok((asset.mesh, inputs.warnings))
}

pub(super) fn load_mesh(name: &str, bytes: impl AsRef<[u8]>) -> Mesh {
    load_files(&[(name, bytes.as_ref())]).unwrap().0
}

#[track_caller]
pub(super) fn assert_rejected(name: &str, bytes: impl AsRef<[u8]>, expected_message: &str) {
    let message = load_files(&[(name, bytes.as_ref())]).unwrap_err().to_string();
    assert!(message.contains(name) && message.contains(expected_message), "{message}");
}

/// Returns a PNG whose top half is red and whose bottom half is blue.
pub(super) fn create_flag_png() -> Vec<u8> {
    let image =
        image::RgbImage::from_fn(1, 1024, |_, y| image::Rgb([RED, BLUE][y as usize / 512].0));
    encode_png(image)
}

pub(super) fn encode_png(image: impl Into<image::DynamicImage>) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Returns a PNG of an inscribed red disc on a transparent background.
pub(super) fn create_disc_png() -> Vec<u8> {
    let alpha = |x: u32, y: u32| {
        u8::from(glam::vec2(x as f32 - 63.5, y as f32 - 63.5).length() < 64.0) * 255
    };
    encode_png(image::RgbaImage::from_fn(128, 128, |x, y| image::Rgba([255, 0, 0, alpha(x, y)])))
}

/// Returns the colour at the first corner of each triangle.
pub(super) fn get_triangle_colors(mesh: &Mesh) -> Vec<Rgb> {
    (0..mesh.triangles.len()).map(|triangle| mesh.get_base_color(triangle, Vec3::X)).collect()
}

pub(super) fn sample_texture(mesh: &Mesh, triangle: usize) -> Rgb {
    let material = &mesh.materials[mesh.triangle_materials[triangle] as usize];
    material.texture.as_ref().unwrap().at(mesh.uvs[mesh.triangles[triangle][0] as usize])
}

#[test]
fn obj_accepts_any_encoding_and_line_ending() {
    let clean = format!("{TRIANGLE}f 1 2 3\n");
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    for bytes in [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace('\n', " # note\n\t").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        utf16.flat_map(u16::to_be_bytes).collect(),
        [b"g caf\xe9\n# C:\\models\\\n", clean.as_bytes()].concat(),
        format!("v 1e9 0 0 1\n{TRIANGLE}f -3/1/1 \\\r\n -2//1 -1/1").into_bytes(),
    ] {
        assert_eq!(load_mesh("a.OBJ", bytes).measure(), load_mesh("a.obj", &clean).measure());
    }
    assert_eq!(load_mesh("a.obj", clean).measure().area, 1.0);
}

#[test]
fn concave_faces_and_holes_keep_their_area() {
    let dart = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n";
    assert_eq!(load_mesh("a.obj", dart).measure().area, 4.0);
    let frame = "v 0 0 0\nv 0 3 0\nv 0 3 3\nv 0 0 3\nv 0 1 1\nv 0 1 2\nv 0 2 2\nv 0 2 1\n";
    assert_eq!(load_mesh("a.obj", format!("{frame}f 1 2 3 4 1 5 6 7 8 5\n")).measure().area, 8.0);
}

#[test]
fn obj_indices_and_materials_persist_across_chunks() {
    let mut text = String::from("mtllib lost.mtl a\\ b.mtl\nusemtl red\n");
    for z in 0..60_000 {
        writeln!(text, "v 0 0 {z}\nv 2 0 {z}\nv 0 1 {z}\nf -3 \\\n-2 \\\n-1").unwrap();
    }
    let files = [("a.obj", text.as_bytes()), ("a b.mtl", b"newmtl red\nKd 1 0 0")];
    let mesh = load_files(&files).unwrap().0;
    assert_eq!((mesh.measure().area, mesh.measure().max.z), (60_000.0, 59_999.0));
    assert!(
        mesh.triangle_materials
            .iter()
            .all(|&material| mesh.materials[material as usize].color == RED)
    );
    assert_rejected("a.obj", text + "f 1 2 180001\n", "line 360003: vertex 180001 is out of range");
}

#[test]
fn obj_has_textures_lines_points_and_colours() {
    let obj = format!(
        "mtllib my lib.mtl\n{TRIANGLE}vt 0 0.9\nvt 0 0.1\nf 1 2 3\nusemtl a flag\n\
         f 1/1 2/1 3/1\nf 1/2 2/2 3/2\nusemtl lost\nl 1 2 3\np 1\n"
    );
    let mtl = b"newmtl a flag\nmap_Kd -s 1 1 1 C:\\art\\FLAG 1.png\nnewmtl lost\nmap_Kd no.png";
    let files =
        [("a.obj", obj.as_bytes()), ("my lib.mtl", mtl), ("flag 1.png", &create_flag_png())];
    let (textured, warnings) = load_files(&files).unwrap();
    assert_eq!([sample_texture(&textured, 1), sample_texture(&textured, 2)], [RED, BLUE]);
    assert_eq!((textured.lines.len(), textured.points.len()), (2, 1));
    assert!(matches!(&warnings[..], [warning] if warning.contains("no.png")), "{warnings:?}");
    assert_eq!(load_mesh("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 0 1\n").colors, [RED, BLUE]);
}

#[test]
fn model_far_from_origin_keeps_precision() {
    let far =
        load_mesh("a.obj", "v 4500000.123 0 0\nv 4500000.125 0 0\nv 4500000.123 .001 0\nf 1 2 3");
    assert!((far.measure().area / 1e-6 - 1.0).abs() < 1e-5);
    assert!((far.measure().min.x - 4_500_000.123).abs() < 1e-8);
}

#[test]
fn invalid_obj_error_names_line() {
    assert_rejected("a.obj", "v 0 0 0\r\nv 1,5,2 0 0", "line 2: expected a number");
    assert_rejected("a.obj", "v 0 nan 0", "line 1: a position is not finite");
    assert_rejected("a.obj", format!("{TRIANGLE}f 0 1 2\n"), "line 4: vertex 0");
    assert_rejected("a.obj", format!("{TRIANGLE}f 1 2"), "cut short");
    assert_rejected("a.obj", "", "nothing to draw");
}

#[test]
fn stl_is_welded_and_its_encoding_is_detected() {
    let facet = "FACET normal nan 0 0\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex -0 1 0\n\
                 endloop\nendfacet\n";
    let text = format!("solid a vertex\n{facet}endsolid\nsolid\n{facet}endsolid b\n");
    let floats = [0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1, 0].map(|n: u8| f32::from(n).to_le_bytes());
    let record = [floats.as_flattened(), &[0; 2]].concat();
    let binary = [format!("{:80}", "solid").as_bytes(), &[2, 0, 0, 0], &record, &record].concat();
    for bytes in [text.as_bytes(), &binary] {
        let mesh = load_mesh("a.stl", bytes);
        assert_eq!((mesh.positions.len(), mesh.measure().area), (3, 2.0));
    }
    assert_rejected("a.stl", &binary[..150], "cut short after 1 of 2");
    assert_rejected("a.stl", format!("solid\n{facet}"), "expected `endsolid`");
}

#[test]
fn ply_is_read_in_every_format() {
    let header = |format: &str| {
        format!(
            "ply\r\nformat {format} 1.0\r\nelement vertex 3\r\nproperty short x\r\n\
             property short y\r\nproperty short z\r\nelement face 1\r\n\
             property list short short vertex_indices\r\nproperty short red\r\n\
             property short green\r\nproperty short blue\r\nend_header\r\n"
        )
    };
    let numbers: [i16; 16] = [0, 0, 0, -2, 0, 0, 0, 1, 0, 3, 0, 1, 2, 255, 0, 0];
    for (format, body) in [
        ("ascii", numbers.map(|n| n.to_string()).join(" ").into_bytes()),
        ("binary_little_endian", numbers.map(i16::to_le_bytes).concat()),
        ("binary_big_endian", numbers.map(i16::to_be_bytes).concat()),
    ] {
        let bytes = [header(format).into_bytes(), body].concat();
        let mesh = load_mesh("a.ply", &bytes);
        assert_eq!((mesh.measure().area, mesh.measure().min.x), (1.0, -2.0));
        assert_eq!(mesh.materials[0].color, RED);
        assert_rejected("a.ply", &bytes[..bytes.len() - 2], "face 1 of 1");
    }
}

#[test]
fn ply_without_faces_is_point_cloud() {
    let cloud = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
                 property float z\nend_header\n0 0 0\nnan nan nan\n1 2 3\n";
    assert_eq!(load_mesh("a.ply", cloud).points, [0, 1]);
    assert_rejected("a.ply", cloud.replace("vertex 3", "vertex 9999999"), "vertex 4 of 9999999");
}

#[test]
fn self_intersecting_face_is_triangulated_quickly() {
    let corners = 20_001;
    let mut star = String::new();
    for i in 0..corners {
        let (sin, cos) =
            libm::sincos(f64::from(i * (corners / 2)) / f64::from(corners) * std::f64::consts::TAU);
        writeln!(star, "v {cos} {sin} 0").unwrap();
    }
    let face: Vec<_> = (1..=corners).map(|i| i.to_string()).collect();
    assert_eq!(load_mesh("a.obj", format!("{star}f {}\n", face.join(" "))).triangles.len(), 19_999);
}

#[test]
fn obj_names_allow_hash_and_legacy_encodings() {
    let names: [[&[u8]; 4]; 3] = [
        [b"Material #25", b"Material #26", b"Material #25", b"Material #26"],
        [b"\xea\xf0", b"\xf1\xe8", b"\xea\xf0", b"\xf1\xe8"],
        [b"a # first", b"b", b"a", b"b # second"],
    ];
    for [red, blue, first, second] in names {
        let mtl =
            [b"newmtl ", red, b"\nKd 1 0 0\nnewmtl ", blue, b"\nKd 0 0 0\nKe 0 0 1,0"].concat();
        let statements = [
            b"mtllib \xea.mtl\nusemtl ",
            first,
            b"\nf 1 2 3\nusemtl ",
            second,
            b"\nf 1 2 3\nl 1 2\n",
        ];
        let obj = [TRIANGLE.as_bytes(), &statements.concat()].concat();
        let (mesh, warnings) = load_files(&[("a.obj", &obj), ("к.mtl", &mtl)]).unwrap();
        assert_eq!((get_triangle_colors(&mesh), warnings), (vec![RED, Rgb::BLACK], Vec::new()));
        assert_eq!(mesh.get_material_properties(mesh.get_material_index(1)).emission, Vec3::Z);
        assert_eq!(mesh.colors[mesh.lines[0][0] as usize], BLUE);
    }
}

#[test]
fn obj_textures_are_transformed_and_override_vertex_colors() {
    let obj = "mtllib a.mtl\nusemtl a\nv 0 0 0 .5 .2 .2\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nvt 0 .2\nf 1/1 2/1 3/1\n";
    for (options, color) in
        [("", BLUE), ("-o 0 .5", RED), ("-s 1 4", RED), ("-o 0 1", BLUE), ("-clamp on -o 0 1", RED)]
    {
        let mtl = format!("newmtl a\nmap_Kd {options} flag #1.png");
        let files = [
            ("a.obj", obj.as_bytes()),
            ("a.mtl", mtl.as_bytes()),
            ("flag #1.png", &create_flag_png()),
        ];
        assert_eq!(get_triangle_colors(&load_files(&files).unwrap().0), [color], "{options}");
    }
}

#[test]
fn alpha_cutout_preserves_area_at_any_scale() {
    for (leaves, gap) in [(1, 0), (400, 50)] {
        let mut obj = String::from("mtllib a.mtl\nusemtl a\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n");
        for z in (0..leaves).map(|leaf| leaf * gap) {
            writeln!(obj, "v 0 0 {z}\nv 1 0 {z}\nv 1 1 {z}\nv 0 1 {z}\nf -4/1 -3/2 -2/3 -1/4")
                .unwrap();
        }
        let files = [
            ("a.obj", obj.as_bytes()),
            ("a.mtl", b"newmtl a\nmap_Kd a.png"),
            ("a.png", &create_disc_png()),
        ];
        let measurements = load_files(&files).unwrap().0.measure();
        let error = measurements.area / f64::from(leaves) / std::f64::consts::FRAC_PI_4 - 1.0;
        assert!(error.abs() < if leaves == 1 { 0.01 } else { 0.15 }, "{error}");
    }
}

/// Returns a binary STL that declares `count` triangles and has one of area 1 for each attribute.
fn create_binary_stl(header: &[u8], count: u32, attributes: &[u16]) -> Vec<u8> {
    let floats = [0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1, 0].map(|n: u8| f32::from(n).to_le_bytes());
    let records = attributes
        .iter()
        .flat_map(|attribute| [floats.as_flattened(), &attribute.to_le_bytes()].concat());
    [header, &vec![b' '; 80 - header.len()], &count.to_le_bytes(), &records.collect::<Vec<_>>()]
        .concat()
}

#[test]
fn stl_file_length_overrides_declared_count() {
    for count in [1, 7, 0x2020_2020, u32::MAX] {
        let (mesh, warnings) =
            load_files(&[("a.stl", &create_binary_stl(b"solid", count, &[0; 3]))]).unwrap();
        assert!(mesh.triangles.len() == 3 && warnings[0].contains("holds 3"), "{warnings:?}");
    }
    let (padded, warnings) =
        load_files(&[("a.stl", &[create_binary_stl(b"", 1, &[0]), vec![0; 100]].concat())])
            .unwrap();
    assert_eq!((padded.triangles.len(), warnings.len()), (1, 0));
}

#[test]
fn stl_supports_materialise_and_viscam_colors() {
    assert_eq!(
        get_triangle_colors(&load_mesh(
            "a.stl",
            create_binary_stl(b"COLOR=\0\0\xff\xff", 2, &[31, 0x8000])
        )),
        [RED, BLUE]
    );
    assert_eq!(
        get_triangle_colors(&load_mesh("a.stl", create_binary_stl(b"", 2, &[0xfc00, 0x801f]))),
        [RED, BLUE]
    );
    assert!(!load_mesh("a.stl", create_binary_stl(b"", 2, &[0x2020, 31])).has_color());
}

#[test]
fn ascii_stl_allows_split_keywords_and_decimal_commas() {
    let text = "solid\nfacet\nouterloop\nvertex 0 0 0\nvertex 2,5e0 0 0\nvertex 0 ,8e1 0\nend loop\nEnd Facet\nend solid";
    assert_eq!(load_mesh("a.stl", text).measure().area, 10.0);
}

#[test]
fn undeclared_ply_data_is_read_or_rejected() {
    let header = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    let (cloud, warnings) =
        load_files(&[("a.ply", format!("{header}0 0 0\n1 1 1\n2 2 2\n").as_bytes())]).unwrap();
    assert!(cloud.points.len() == 3 && warnings[0].contains("1 more"), "{warnings:?}");
    let (cloud, warnings) =
        load_files(&[("a.ply", format!("{header}0 0 0 9 9\n1 1 1 9 9\n").as_bytes())]).unwrap();
    assert!(cloud.positions == [Vec3::ZERO, Vec3::ONE] && warnings[0].contains("does not declare"));
    assert_rejected("a.ply", format!("{header}0 0 0\n1 1 1\n3 0 1 1\n"), "left over");
}

#[test]
fn half_float_splats_load_as_colored_points() {
    let mesh = load_mesh("a.ply", include_bytes!("../../../fuzz/seeds/splat.ply"));
    assert_eq!((mesh.colors.as_slice(), mesh.positions[3].y), (&[RED; 5][..], -2.0));
}

#[test]
fn exif_orientation_is_applied() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 4).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let exif_rotate_90 =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (start, rest) = jpeg.get_ref().split_at(2);
    let image =
        crate::import::image_file::decode_image(&[start, exif_rotate_90, rest].concat()).unwrap();
    assert_eq!((image.width(), image.height()), (4, 8));
}

#[test]
fn image_shared_by_color_and_alpha_maps_masks_by_alpha_only() {
    let obj = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n\
               vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    for (image, area) in
        [(create_flag_png(), 1.0), (create_disc_png(), std::f64::consts::FRAC_PI_4)]
    {
        let mtl = b"newmtl a\nmap_Kd a.png\nmap_d a.png";
        let files = [("a.obj", obj.as_bytes()), ("a.mtl", mtl), ("a.png", &image)];
        assert!((load_files(&files).unwrap().0.measure().area - area).abs() < 0.01);
    }
}

#[test]
fn ply_without_uvs_keeps_vertex_colors() {
    let ply = "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 3\n\
               property float x\nproperty float y\nproperty float z\n\
               property uchar red\nproperty uchar green\nproperty uchar blue\n\
               element face 1\nproperty list uchar int vertex_indices\nend_header\n\
               0 0 0 0 255 0\n1 0 0 0 255 0\n0 1 0 0 255 0\n3 0 1 2\n";
    let mesh = load_files(&[("a.ply", ply.as_bytes()), ("a.png", &create_flag_png())]).unwrap().0;
    assert_eq!(get_triangle_colors(&mesh), [Rgb([0, 255, 0])]);
}
