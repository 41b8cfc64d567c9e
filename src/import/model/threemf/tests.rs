#[path = "../../../../tests/common/zip.rs"]
mod zip;

use std::fmt::Write;

use glam::DVec3;

use super::slicer::decode_painted_filament;
use crate::import::inputs::Inputs;
use crate::import::model::read_asset;
use crate::import::model::tests::{
    BLUE, RED, assert_rejected, create_flag_png, get_triangle_colors, load_files, load_mesh,
};
use crate::{Rgb, Winding};

const ROOT: &str = "3D/3dmodel.model";
const ITEM: &str = r#"<item objectid="1"/>"#;

/// Returns a tetrahedron of volume 1, with extra attributes on the object and on each triangle.
fn create_tetrahedron(object_attributes: &str, [a, b, c, d]: [&str; 4]) -> String {
    format!(
        r#"<object {object_attributes}><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>
        <vertex z="0" y="2" x="0"></vertex><vertex x='0' y='0' z='3e0'/></vertices><triangles>
        <triangle v1="0" v2="2" v3="1" {a}/><triangle v1="0" v2="1" v3="3" {b}/>
        <triangle v1="0" v2="3" v3="2" {c}/><triangle v1="1" v2="2" v3="3" {d}/></triangles></mesh></object>"#
    )
}

fn create_model(resources: &str, build: &str) -> String {
    format!("<model><resources>{resources}</resources><build>{build}</build></model>")
}

fn create_package(parts: &[(&str, &str)]) -> Vec<u8> {
    zip::zip(parts.iter().map(|(name, text)| (*name, text.as_bytes())))
}

#[test]
fn components_from_other_parts_are_transformed_and_unit_converted() {
    let rels = r#"<Relationships><Relationship Type="a/3dmodel" Target="/My%20Root.model"/></Relationships>"#;
    let root = create_model(
        r#"<object id="1"><components><component q:path="/A&amp;B.MODEL" objectid="1"/>
        <component q:path="/a&amp;b.model" objectid="1" transform="-1 0 0 0 1 0 0 0 1 -5 0 0"/></components></object>"#,
        r#"<item objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 7"/>"#,
    );
    let part = create_model(&create_tetrahedron(r#"id="1""#, [""; 4]), ITEM)
        .replace("<model", "\u{feff}<model unit='centimeter'");
    let measurements = load_mesh(
        "a.3mf",
        create_package(&[("_rels/.rels", rels), ("my root.model", &root), ("a&b.model", &part)]),
    )
    .measure();
    assert_eq!(
        (measurements.volume, measurements.bodies, measurements.winding),
        (2000.0, 2, Winding::Consistent)
    );
    assert_eq!(
        [measurements.min, measurements.max],
        [DVec3::new(-20.0, -15.0, 7.0), DVec3::new(0.0, 10.0, 37.0)]
    );
}

#[test]
fn colours_come_from_objects_triangles_corners_and_textures() {
    let groups = r##"<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#0000FFFF"/></basematerials>
        <m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#000000"/></m:colorgroup>
        <m:texture2d id="4" path="/a.png" tilestylev="clamp"/>
        <m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="1.2"/></m:texture2dgroup>"##;
    let faces = ["", r#"p1="0""#, r#"pid="3" p1="0" p2="1" p3="1""#, r#"pid="5" p1="0""#];
    let root = create_model(
        &(groups.to_owned() + &create_tetrahedron(r#"id="1" pid="2" pindex="1""#, faces)),
        ITEM,
    );
    let mesh =
        load_mesh("a.3mf", zip::zip([(ROOT, root.as_bytes()), ("a.png", &create_flag_png())]));
    assert_eq!(get_triangle_colors(&mesh), [BLUE, RED, Rgb([0, 255, 0]), RED]);
    assert_eq!(mesh.get_base_color(2, glam::Vec3::Y), Rgb::BLACK);
}

#[test]
fn uncolored_triangles_inherit_from_nearest_ancestor() {
    let group = r##"<m:colorgroup id="9"><m:color color="#FF0000"/><m:color color="#0000FF"/><m:color color="#000000"/></m:colorgroup>"##;
    let body = create_tetrahedron(r#"id="1""#, ["", r#"pid="9" p1="2""#, "", ""]);
    let parents = r#"<object id="2" pid="9" pindex="1"><components><component objectid="1"/></components></object>
        <object id="3"><components><component objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></components></object>
        <object id="4" pid="9" pindex="0"><components><component objectid="2"/><component objectid="3"/></components></object>"#;
    let root = create_model(&[group, &body, parents].concat(), r#"<item objectid="4"/>"#);
    let mesh = load_mesh("a.3mf", create_package(&[(ROOT, &root)]));
    assert_eq!(
        get_triangle_colors(&mesh),
        [BLUE, Rgb::BLACK, BLUE, BLUE, RED, Rgb::BLACK, RED, RED]
    );

    let with_undefined_color =
        create_package(&[(ROOT, &root.replace(r#"pindex="1""#, r#"pindex="3""#))]);
    assert!(load_files(&[("a.3mf", &with_undefined_color)]).unwrap().1[0].contains("not defined"));
}

#[test]
fn slicer_settings_select_filaments_and_printed_volumes() {
    let root = create_model(
        &create_tetrahedron(r#"id="1""#, ["", r#"slic3rpe:mmu_segmentation="4""#, "", ""]),
        ITEM,
    );
    let config = r#"<config><object id="1"><metadata key="extruder" value="2"/><volume firstid="0" lastid="2"/>
        <volume firstid="3" lastid="3"><metadata key="volume_type" value="NegativeVolume"/></volume></object></config>"#;
    let color_config = "; extruder_colour = #FF0000;\"\"\n; filament_colour = #00FF00;#0000FF\n";
    let parts = [
        (ROOT, &*root),
        ("Metadata/Slic3r_PE_model.config", config),
        ("Metadata/Slic3r_PE.config", color_config),
    ];
    let (mesh, warnings) = load_files(&[("a.3mf", &create_package(&parts))]).unwrap();
    assert!(get_triangle_colors(&mesh) == [BLUE, RED, BLUE] && warnings[0].contains("negative"));

    let parent = r#"<object id="3"><components><component objectid="1"/><component objectid="2"/></components></object>"#;
    let objects =
        [r#"id="1""#, r#"id="2""#].map(|id| create_tetrahedron(id, [""; 4])).concat() + parent;
    let config = r#"<config><object id="3"><part id="1" subtype="normal_part"/><part id="2" subtype="modifier_part"/></object></config>"#;
    let parts = [
        (ROOT, &*create_model(&objects, r#"<item objectid="3"/>"#)),
        ("Metadata/model_settings.config", config),
    ];
    assert_eq!(load_files(&[("a.3mf", &create_package(&parts))]).unwrap().0.triangles.len(), 4);
    assert_eq!(["8", "1C", "48883", "x"].map(decode_painted_filament), [2, 4, 2, 0]);
}

#[test]
fn invalid_package_error_names_cause() {
    let object = create_tetrahedron(r#"id="1""#, [""; 4]);
    let mut doubling = object.clone();
    for id in 1..60 {
        let component = format!(r#"<component objectid="{id}"/>"#).repeat(2);
        write!(
            doubling,
            r#"<object id="{}"><components>{component}</components></object>"#,
            id + 1
        )
        .unwrap();
    }
    let valid = create_model(&object, ITEM);
    for (root, expected_message) in [
        (create_model(&doubling, r#"<item objectid="60"/>"#), "past the limit"),
        (
            create_model(
                r#"<object id="1"><components><component objectid="1"/></components></object>"#,
                ITEM,
            ),
            "of itself",
        ),
        (create_model("", ITEM), "no object 1"),
        (create_model(&object, ""), "build is empty"),
        (valid.replace(r#"v3="3""#, r#"v3="4""#), "vertex 4 is out of range"),
        (valid.replace("3e0", "three"), "`z` of <vertex>"),
        (valid.replace("</model>", ""), "cut short"),
        (
            valid
                .replace("<model", "<model xmlns:b='a/booleanoperations/1' requiredextensions='b'"),
            "boolean",
        ),
        ("<a>".repeat(300), "levels of nesting"),
    ] {
        assert_rejected("a.3mf", create_package(&[(ROOT, &root)]), expected_message);
    }
    let archive = create_package(&[(ROOT, &valid)]);
    assert_rejected("a.3mf", &archive[..archive.len() - 30], "not a whole zip");
    assert_rejected("a.3mf", create_package(&[("a.stl", "")]), "no 3MF model");
    // Corrupt the size and the checksum of a part in the zip's central directory.
    let entry = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
    for (offset, expected_message) in [(27, "bytes unpacked"), (16, "damaged")] {
        let mut corrupted = archive.clone();
        corrupted[entry + offset] ^= 0x7f;
        assert_rejected("a.3mf", corrupted, expected_message);
    }
}

#[test]
fn a_hidden_object_takes_its_components_with_it() {
    let resources = [
        create_tetrahedron(r#"id="1" name="peg""#, [""; 4]),
        create_tetrahedron(r#"id="2" name="base""#, [""; 4]),
        r#"<object id="3" name="kit"><components><component objectid="1"/></components></object>"#
            .into(),
    ];
    let model = create_model(
        &resources.concat(),
        &format!(r#"{ITEM}<item objectid="2"/><item objectid="3"/>"#),
    );
    for (pattern, triangle_count) in [("kit", 8), ("peg", 4)] {
        let bytes = create_package(&[(ROOT, &model)]);
        let (asset, _) =
            read_asset(bytes, "a.3mf".as_ref(), &[pattern.into()], &mut Inputs::default()).unwrap();
        assert_eq!(asset.mesh.triangles.len(), triangle_count, "{pattern}");
    }
}
