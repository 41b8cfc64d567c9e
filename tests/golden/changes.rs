//! What fails a check, what does not, and how a change is accepted.

use ascii3d::glam::DVec3;

use crate::common::project::Project;
use crate::common::solids::{Triangle, create_box, create_plate, format_stl};
use crate::{GOLDEN_PATH, create_cube, record_part, transform_part};

fn check_changed_part(before: &[Triangle], after: &[Triangle]) -> String {
    let project = record_part(before);
    project.write("part.stl", format_stl(after));
    project.run("check tests", 1)
}

/// The values in the row `name` of the table of measures.
fn find_measure_row<'a>(report: &'a str, name: &str) -> Vec<&'a str> {
    let line = report.lines().find(|line| line.trim_start().starts_with(name));
    line.unwrap().split_whitespace().skip(1).collect()
}

#[test]
fn the_report_shows_a_moved_corner() {
    let report = check_changed_part(
        &create_cube(),
        &transform_part(&create_cube(), |p| if p.min_element() > 9.0 { p * 0.8 } else { p }),
    );
    for expected in ["of 4 frames", "differs most", "expected", "actual", "difference"] {
        assert!(report.contains(expected), "{report}");
    }
    assert!(
        report.contains("ascii3d check --update tests/part.golden") && !report.contains('\x1b')
    );
}

#[test]
fn a_scaled_or_translated_part_keeps_the_stored_fit() {
    let doubled = check_changed_part(&create_cube(), &transform_part(&create_cube(), |p| p * 2.0));
    assert!(doubled.contains("4 of 4 frames"), "{doubled}");
    assert_eq!(find_measure_row(&doubled, "volume"), ["1000", "8000", "changed"]);
    let shifted =
        check_changed_part(&create_cube(), &transform_part(&create_cube(), |p| p + DVec3::Z * 3.0));
    assert!(shifted.contains("4 of 4 frames"), "{shifted}");
    assert_eq!(find_measure_row(&shifted, "volume"), ["1000", "1000"]);
}

#[test]
fn a_hidden_cavity_shows_in_the_measures() {
    let hollow = |offset: f64| [create_cube(), create_box([offset + 1.0; 3], [offset; 3])].concat();
    let report = check_changed_part(&create_cube(), &hollow(4.0));
    assert!(report.contains("no cell differs"), "{report}");
    assert_eq!(find_measure_row(&report, "volume"), ["1000", "999", "changed"]);
    assert_eq!(find_measure_row(&report, "area"), ["600", "606", "changed"]);
    assert_eq!(
        find_measure_row(&check_changed_part(&hollow(4.0), &hollow(4.5)), "centroid").last(),
        Some(&"changed")
    );
}

#[test]
fn cavities_that_move_apart_show_in_the_spread() {
    let cavity = |x: f64| create_box([x + 0.5, 6.0, 6.0], [x - 0.5, 4.0, 4.0]);
    let part = |apart: f64| [create_cube(), cavity(5.0 - apart), cavity(5.0 + apart)].concat();
    let report = check_changed_part(&part(2.0), &part(2.125));
    assert_ne!(find_measure_row(&report, "centroid").last(), Some(&"changed"));
    assert_eq!(find_measure_row(&report, "spread").last(), Some(&"changed"));
}

#[test]
fn a_slightly_wider_hole_fails_at_any_tolerance() {
    let project = record_part(&create_plate(3.0));
    project.write("part.stl", format_stl(&create_plate(3.2)));
    assert_eq!(
        find_measure_row(&project.run("check tests --tolerance 50%", 1), "volume")[2],
        "changed"
    );
}

#[test]
fn reordered_triangles_pass() {
    let ring = transform_part(&create_plate(80.0), |p| DVec3::new(p.x, p.z * 12.0, p.y));
    for part in [create_cube(), ring, transform_part(&create_plate(3.0), |p| p + 1e6)] {
        let project = record_part(&part);
        let shuffled = (0..part.len()).map(|i| part[i * 7 % part.len()]).map(|[a, b, c]| [b, c, a]);
        project.write("part.stl", format_stl(&shuffled.rev().collect::<Vec<_>>()));
        project.run("check tests", 0);
    }
}

#[test]
fn the_view_is_kept_when_a_part_would_get_another() {
    let [tall, flat] = [30.0, 1.0].map(|height| create_box([0.0; 3], [10.0, 10.0, height]));
    let view = |project: &Project| {
        project.read(GOLDEN_PATH).lines().find(|line| line.starts_with("view")).map(String::from)
    };
    let project = record_part(&tall);
    assert_ne!(view(&project), view(&record_part(&flat)));
    // If the view were chosen again, the stored one would have no effect.
    project.write(
        GOLDEN_PATH,
        project.read(GOLDEN_PATH).replace(&view(&project).unwrap(), "view = [10, 5]"),
    );
    project.assert_output_contains("check tests", 1, "cells differ");
}
