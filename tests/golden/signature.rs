//! Any real change fails, and saving the same part again does not.

use std::f64::consts::TAU;

use ascii3d::glam::{DMat3, DVec3};
use ascii3d::golden::GoldenStatus;
use ascii3d::{Options, Scene};
use proptest::prelude::*;

use crate::common::project::{Project, run_and_capture_output};
use crate::common::solids::{
    Triangle, create_box, create_faceted_plate, create_plate, format_stl, round_coordinates,
    subdivide_triangles,
};
use crate::{GOLDEN_PATH, RECORD_COMMAND, create_cube, record_part, transform_part};

/// A slab of 400 by 300, with small cavities on a circle.
fn create_slab(count: usize, turn: f64) -> Vec<Triangle> {
    let cavity = |i: usize| {
        let (sin, cos) = libm::sincos(TAU * (i as f64 + turn) / count as f64);
        let spin = DMat3::from_cols(DVec3::new(cos, sin, 0.), DVec3::new(-sin, cos, 0.), DVec3::Z);
        transform_part(&create_box([41.0, 1.0, 1.0], [39.0, -1.0, -1.0]), |p| spin * p)
    };
    (0..count).flat_map(cavity).chain(create_box([-200., -150., -2.], [200., 150., 2.])).collect()
}

#[test]
fn a_hidden_and_symmetric_change_fails_though_no_measure_moves() {
    for count in [4, 12] {
        let project = record_part(&create_slab(count, 0.0));
        project.write("part.stl", format_stl(&create_slab(count, 0.5)));
        let report = project.run("check tests", 1);
        assert!(report.contains("though none of its measures did"), "{report}");
        project.run("check tests --within 0.01", 1);
    }
}

#[test]
fn a_part_that_is_inside_out_fails() {
    let project = record_part(&create_cube());
    project.write("part.stl", format_stl(&create_box([10.0; 3], [0.0; 3])));
    project.assert_output_contains(
        "check tests --within 1",
        1,
        "was consistent, and is inside out",
    );
}

#[test]
fn the_report_says_what_changed() {
    let project = record_part(&create_cube());
    project.write("part.stl", format_stl(&transform_part(&create_cube(), |p| p + DVec3::Y * 0.5)));
    project.assert_output_contains("check tests", 1, "it moved by 0, 0.5, 0");
    project.write("part.stl", format_stl(&create_box([0.0; 3], [10.0, 10.0, 8.0])));
    for expected in ["10 x 10 x 10, and measures 10 x 10 x 8", "shrank by 20%", "now 2 from there"]
    {
        project.assert_output_contains("check tests", 1, expected);
    }
    std::fs::rename(project.path("part.stl"), project.path("other.stl")).unwrap();
    project.assert_output_contains("check tests", 2, "moved or renamed, correct `shape`");
}

#[test]
fn a_finer_tessellation_passes_only_within_a_length() {
    // With 48 facets, the rim is 0.107 short of its circle.
    let project = record_part(&create_faceted_plate(30.0, 48));
    project.write("part.stl", format_stl(&create_faceted_plate(30.0, 64)));
    project.run("check tests", 1);
    project.run("check tests --within 0.11", 0);
    project.assert_output_contains(&format!("{RECORD_COMMAND} --within 0.11"), 0, "kept");
    project.write("part.stl", format_stl(&create_faceted_plate(30.5, 64)));
    project.run("check tests --within 0.11", 1);
    project.assert_output_contains("record cube -o a.txt --within 1", 2, "no output is one");
}

#[test]
fn a_renderer_change_is_distinguished_from_rounding() {
    let project = record_part(&create_plate(30.0));
    let text = project.read(GOLDEN_PATH);
    let (header, frames) = text.split_once("frame 0\n| ").unwrap();
    project.write(GOLDEN_PATH, format!("{header}frame 0\n|#{frames}"));
    project.assert_output_contains("check tests", 1, "only the drawing differs");
    project.write("part.stl", format_stl(&round_coordinates(&create_plate(30.0))));
    project.run("check tests", 0);

    // Another release's own characters are more than rounding would change.
    let is_glyph = |c: char| c.is_ascii_punctuation() && !"|_-".contains(c);
    let redraw =
        |line: &str| if line.starts_with('|') { line.replace(is_glyph, "?") } else { line.into() };
    let redrawn: Vec<_> =
        text.replacen(env!("CARGO_PKG_VERSION"), "0.0.1", 1).lines().map(redraw).collect();
    project.write(GOLDEN_PATH, redrawn.join("\n"));
    project.assert_output_contains("check tests", 1, "only the drawing differs");
}

#[test]
fn a_change_of_colour_or_options_is_not_taken_for_rounding() {
    let project = Project::new();
    let model = |tip: &str, color: &str| {
        format!(
            "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 {tip} 0 1 0 0\nv 0 0 1 {color}\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
        )
    };
    project.write("a.obj", model("1", "1 0 0"));
    project.write("a.toml", "shape = 'a.obj'");
    project.run("record a.toml --size 30 --frames 2 -o a.golden", 0);
    project.write("a.obj", model("1.000001", "1 0 0"));
    project.run("check", 0);
    project.write("a.toml", "shape = 'a.obj'\ncaption = ''\nlight = [-0.3, 0.6, 0.7]");
    project.assert_output_contains("check", 1, "the options changed");
    project.write("a.toml", "shape = 'a.obj'");
    project.write("a.obj", model("1.000001", "1 0.1 0"));
    project.assert_output_contains("check", 1, "colours changed");
}

#[test]
fn version_1_is_still_checked_and_an_update_migrates_it() {
    let project = record_part(&create_plate(3.0));
    let new = project.read(GOLDEN_PATH);
    let [from, to] = ["[signature]", "[picture]"].map(|section| new.find(section).unwrap());
    let old = [&new[..from], &new[to..]].concat().replace("version = 2", "version = 1");
    for update in ["check tests --update", &format!("{RECORD_COMMAND} --update")] {
        project.write(GOLDEN_PATH, &old);
        project.assert_output_contains("check tests", 0, "1 passed");
        project.assert_output_contains(RECORD_COMMAND, 0, "kept");
        assert_eq!(project.read(GOLDEN_PATH), old);
        project.run(update, 0);
        assert_eq!(project.read(GOLDEN_PATH), new);
    }
    project.write(GOLDEN_PATH, &old);
    project.write("part.stl", format_stl(&create_plate(3.2)));
    project.assert_output_contains("check tests --within 1", 1, "needs a golden in the new format");
}

#[test]
fn a_failure_goes_to_the_summary_of_a_job_as_text() {
    let project = record_part(&create_cube());
    project.write("summary.md", "earlier\n");
    let check = |status| {
        run_and_capture_output(
            project.command("check tests").env("GITHUB_STEP_SUMMARY", "summary.md"),
            status,
        )
    };
    check(0);
    assert_eq!(project.read("summary.md"), "earlier\n");
    project.write("part.stl", format_stl(&create_plate(3.0)));
    check(1);
    let summary = project.read("summary.md");
    let report = summary.strip_prefix("earlier\n\n**ascii3d**\n\n").unwrap();
    assert!(
        report.contains("part.golden differs")
            && report.lines().all(|line| line.starts_with("    "))
    );
}

/// A round plate with blocks around it, at any scale, rotation and position.
fn arbitrary_part() -> impl Strategy<Value = (Vec<Triangle>, f64)> {
    let arbitrary_vector =
        |range: std::ops::Range<f64>| [range.clone(), range.clone(), range].prop_map(DVec3::from);
    let blocks =
        prop::collection::vec((arbitrary_vector(-40.0..40.0), arbitrary_vector(2.0..30.0)), 0..5);
    let rotation_axis = prop_oneof![Just(DVec3::ZERO), arbitrary_vector(-3.0..3.0)];
    (blocks, 3.0..60.0, 5..40_usize, rotation_axis, arbitrary_vector(-100.0..100.0), -1.5..2.0)
        .prop_map(|(blocks, hole, facets, rotation_axis, shift, exponent)| {
            let create_block = |(index, (position, size)): (usize, (DVec3, DVec3))| {
                let position = position.with_z(10.0 + 31.0 * index as f64);
                create_box(position.into(), (position + size).into())
            };
            let part: Vec<_> = blocks
                .into_iter()
                .enumerate()
                .flat_map(create_block)
                .chain(create_faceted_plate(hole, facets))
                .collect();
            let rotation = ascii3d::glam::DQuat::from_scaled_axis(rotation_axis);
            let scale = libm::exp10(exponent);
            (transform_part(&part, |p| (rotation * p + shift) * scale), scale)
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn small_changes_fail_and_exports_pass(
        (part, scale) in arbitrary_part(),
        pick in any::<prop::sample::Index>(),
    ) {
        let project = Project::new();
        let scene = |part: &[Triangle]| {
            project.write("part.stl", format_stl(part));
            Scene::open(project.path("part.stl"), Options::new().with("size", 32).unwrap().frames(2)).unwrap()
        };
        let compare_part = |part: &[Triangle]| GoldenStatus::from_comparison(&project.path(GOLDEN_PATH), &scene(part), 0.0).unwrap();
        let reordered: Vec<_> = part.iter().rev().map(|&[a, b, c]| [b, c, a]).collect();
        let exports = [round_coordinates(&part), reordered, subdivide_triangles(&part), round_coordinates(&subdivide_triangles(&part))];

        // A thousandth of the part, which is about 200 across.
        let index = pick.index(part.len());
        let step = 0.2 * scale;
        let [a, b, c] = part[index];
        let normal = (b - a).cross(c - a).normalize();
        let displaced = transform_part(&part, |p| if p == a { p + normal * step } else { p });
        let middle = (a + b + c) / 3.0 - normal * scale;
        let with_cavity = [part.clone(), create_box((middle + 4.0 * step).into(), middle.into())].concat();

        for stored in [&part, &exports[3]] {
            scene(stored).save_golden(project.path(GOLDEN_PATH)).unwrap();
            for (i, export) in exports.iter().chain([&part]).enumerate() {
                let status = compare_part(export);
                assert!(matches!(status, GoldenStatus::Matches { .. }), "export {i}: {status:?}");
            }
            for (i, changed) in [&displaced, &with_cavity].into_iter().enumerate() {
                let GoldenStatus::Differs(report) = compare_part(changed) else { panic!("change {i} passed") };
                assert!(!report.to_string().contains("are the same"), "{report}");
            }
        }
    }
}
