//! Several objects in one scene, and plots with their axes.

use std::collections::BTreeSet;

use ascii3d::spec::Part;
use ascii3d::{Frame, Options, Palette, Scene, Shape};

use crate::common::project::Project;
use crate::common::solids::{create_box, format_stl};
use crate::{find_inked_cells, parse_options};

const PLANET_AND_MOON: &str = "layout = 'shared'\n[[object]]\nshape = 'sphere'\npaint = 'blue'\n[[object]]\n\
                    shape = 'sphere'\npaint = 'red'\nscale = 0.25\nmove = ['1.8*cos(t)', 0, '1.8*sin(t)']\n";

fn compose_scene(parts: &[(&str, &str)], flags: &str) -> Scene {
    let parts = parts.iter().map(|&(shape, part_flags)| Part {
        shape: Shape::open(shape).unwrap(),
        options: parse_options(part_flags),
    });
    Scene::compose(parts.collect::<Vec<_>>(), parse_options(flags)).unwrap()
}

/// The `(col, row)` of each inked cell, by whether its ink has more red than blue.
struct CellsByColor {
    red: Vec<(usize, usize)>,
    blue: Vec<(usize, usize)>,
}

fn partition_by_color(scene: &Scene, frame: &Frame) -> CellsByColor {
    let (red, blue) = find_inked_cells(frame).into_iter().partition(|&(col, row)| {
        let [r, _, b] = scene.clip().palette[frame.cells()[row * frame.size().cols + col].ink].0;
        r > b
    });
    CellsByColor { red, blue }
}

/// Inclusive bounds, in cells.
#[derive(Debug, PartialEq)]
struct CellBounds {
    left: usize,
    right: usize,
    top: usize,
    bottom: usize,
}

fn compute_bounds(cells: &[(usize, usize)]) -> CellBounds {
    let cols = cells.iter().map(|&(col, _)| col);
    let rows = cells.iter().map(|&(_, row)| row);
    CellBounds {
        left: cols.clone().min().unwrap(),
        right: cols.max().unwrap(),
        top: rows.clone().min().unwrap(),
        bottom: rows.max().unwrap(),
    }
}

/// The bounds of the red cells, and those of the blue cells.
fn compute_color_bounds(scene: &Scene, frame: &Frame) -> (CellBounds, CellBounds) {
    let CellsByColor { red, blue } = partition_by_color(scene, frame);
    (compute_bounds(&red), compute_bounds(&blue))
}

#[test]
fn orbiting_moon_is_depth_sorted_and_never_clipped() {
    let project = Project::new();
    project.write("a.toml", PLANET_AND_MOON);
    let scene = Scene::open(
        project.path("a.toml"),
        parse_options("view=0,0 frames=4 ortho=true size=90x30"),
    )
    .unwrap();
    let [right, front, left, behind] =
        [0, 1, 2, 3].map(|index| partition_by_color(&scene, &scene.frame(index)));
    assert!(compute_bounds(&right.red).left > compute_bounds(&right.blue).right);
    assert!(compute_bounds(&left.red).right < compute_bounds(&left.blue).left);
    assert!(front.red.len() > 30 && behind.red.is_empty());
    // Unclipped, the moon is twice as many cells wide as it is tall.
    let moon = compute_bounds(&right.red);
    assert!((moon.right - moon.left).abs_diff(2 * (moon.bottom - moon.top)) <= 2);
}

#[test]
fn objects_cast_shadows_in_shared_layout() {
    let flags = "layout=shared view=front size=81x41 light=-1,0,1 up=y colors=none";
    let wall = ("solid:cube", "scale=1,1,0.02");
    let [unshadowed, shadowed] = ["move=0,0,-0.3", "move=0,0,0.3"].map(|position| {
        compose_scene(&[wall, ("solid:cube", &format!("scale=0.15 {position}"))], flags).frame(0)
    });
    let glyph = |frame: &Frame, col: usize| frame.cells()[20 * 81 + col].glyph;
    assert_eq!(glyph(&unshadowed, 60), glyph(&unshadowed, 20));
    assert_ne!(glyph(&shadowed, 60), glyph(&shadowed, 20), "{shadowed}");
}

#[test]
fn assembly_parts_keep_positions_and_get_distinct_colours() {
    let project = Project::new();
    project.write("big.stl", format_stl(&create_box([0.0; 3], [4.0, 1.0, 4.0])));
    project.write("small.stl", format_stl(&create_box([6.0, 0.0, 0.0], [8.0, 1.0, 1.0])));
    let [big, small] =
        ["big.stl", "small.stl"].map(|name| project.path(name).to_str().unwrap().to_owned());
    let scene = compose_scene(&[(&big, ""), (&small, "")], "layout=shared view=front size=81x21");
    let (red, blue) = compute_color_bounds(&scene, &scene.frame(0));
    assert_eq!(blue, CellBounds { left: 0, right: 40, top: 0, bottom: 20 });
    assert_eq!(red, CellBounds { left: 60, right: 80, top: 15, bottom: 20 });
}

#[test]
fn row_shares_baseline_and_column_shares_centre() {
    let still = "rotate=0,0,0 ortho=true size=120x40";
    let words = compose_scene(
        &[("text:Hx", "paint=blue"), ("text:xH", "paint=red")],
        &format!("layout=row {still}"),
    );
    let (second, first) = compute_color_bounds(&words, &words.frame(0));
    assert!(first.right < second.left, "{first:?} {second:?}");
    assert!(first.top == second.top && first.bottom == second.bottom, "{first:?} {second:?}");

    let column = compose_scene(
        &[("text:HHH", "paint=blue"), ("text:H", "paint=red")],
        &format!("layout=column {still}"),
    );
    let (lower, upper) = compute_color_bounds(&column, &column.frame(0));
    assert!(
        upper.bottom < lower.top
            && (upper.left + upper.right).abs_diff(lower.left + lower.right) <= 1
    );
}

#[test]
fn rotating_objects_in_a_row_never_overlap() {
    let scene = compose_scene(
        &[("solid:cube", "paint=blue motion=tumble"), ("text:Ab", "paint=red motion=spin")],
        "frames=23 size=120",
    );
    for frame in scene.frames() {
        let (word, cube) = compute_color_bounds(&scene, &frame);
        assert!(cube.right < word.left, "{frame}");
    }
}

#[test]
fn multi_object_scene_round_trips_through_scene_file_and_golden() {
    let project = Project::new();
    project.write("parts/a.stl", format_stl(&create_box([0.0; 3], [1.0; 3])));
    let shapes = "parts/a.stl text:Hi donut --layout row --size 70";
    project.run(&format!("scene {shapes} -o saved/row.toml"), 0);
    assert_eq!(project.run("show saved/row.toml", 0), project.run(&format!("show {shapes}"), 0));
    project.run(&format!("record {shapes} --frames 2 -o goldens/row.golden"), 0);
    project.run("check goldens", 0);
    project.write("parts/a.stl", format_stl(&create_box([0.0; 3], [1.0, 1.0, 1.5])));
    project.run("check goldens", 1);
    project.assert_output_contains("show cube donut", 2, "several shapes need `--layout");
    project.assert_output_contains("show cube donut --layout row --axes", 2, "no units in common");
}

#[test]
fn object_errors_name_the_object_number() {
    let project = Project::new();
    for (text, words) in [
        (
            format!("{PLANET_AND_MOON}scael = 2"),
            "object 2: unknown option `scael`; did you mean `scale`",
        ),
        (format!("{PLANET_AND_MOON}fps = 2"), "object 2: `fps` is for the whole scene"),
        (format!("{PLANET_AND_MOON}[[object]]\nshape = 'lost.stl'"), "object 3: lost.stl"),
        (format!("{PLANET_AND_MOON}[[object]]\nshape = 'a.toml'"), "object 3: a.toml has objects"),
        (format!("shape = 'cube'\n{PLANET_AND_MOON}"), "not both"),
        ("[object]\nshape = 'cube'".into(), "[[object]]"),
        ("[[object]]\nshape = 'cube'\n".repeat(31), "31 objects in a scene is past the limit"),
    ] {
        project.write("a.toml", text);
        project.assert_output_contains("show a.toml", 2, words);
    }
    project.write("a.toml", "[[object]]\nshape = 'text:A'\n".repeat(30));
    project.run("show a.toml", 0);
}

#[test]
fn height_fields_are_normalised_to_the_same_height() {
    let rows = |shape: &str, flags| {
        let CellBounds { top, bottom, .. } = compute_bounds(&find_inked_cells(
            &Scene::open(shape, parse_options(&format!("view=front {flags}"))).unwrap().frame(0),
        ));
        bottom - top
    };
    let [low, tall] = ["z=exp(-x^2-y^2)/1000", "z=1e6*exp(-x^2-y^2)"].map(|shape| rows(shape, ""));
    assert!(low == tall && (18..=21).contains(&low), "{low} {tall}");
    assert!(rows("z=exp(-x^2-y^2)/1000", "relief=0") <= 1);
}

#[test]
fn surface_plot_draws_grid_over_occluding_fill() {
    let open = |flags| Scene::open("z=sin(x*y)", parse_options(flags)).unwrap().frame(0);
    let grid = open("");
    let hidden = open("style=wireframe glyphs=braille hide-back=true distance=7");
    assert_eq!(grid.to_string(), hidden.to_string());
    assert!(grid.cells().iter().filter(|cell| cell.paper != Palette::BACKGROUND).count() > 300);
    assert!(open("colors=none").cells().iter().all(|cell| cell.paper == Palette::BACKGROUND));
}

#[test]
fn axis_labels_use_plot_units_and_are_separate_and_stable() {
    let scene =
        Scene::open("z = x y/1000; x = 0..1; y = 2..6", Options::new().axes(true).size((100, 36)))
            .unwrap();
    let mut label_positions = Vec::new();
    for frame in scene.frames() {
        let text = frame.to_string();
        let words: BTreeSet<_> =
            text.split(|c: char| !c.is_ascii_graphic()).filter(|word| !word.is_empty()).collect();
        let expected = "0 0.5 1 2 3 4 5 6 0.002 0.004 0.006 x y z".split(' ').collect();
        assert!(words.is_subset(&expected) && words.len() + 2 >= expected.len(), "{frame}");
        let offset = text[..text.find("0.004").unwrap()].chars().count();
        label_positions.push((offset % 101, offset / 101));
    }
    assert!(
        label_positions
            .array_windows()
            .all(|[a, b]| a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 1)
    );
}

#[test]
fn elevated_view_fills_grid_vertically() {
    let project = Project::new();
    project.write("base.stl", format_stl(&create_box([-4.0, -4.0, 0.0], [4.0, 4.0, 0.5])));
    project.write("pin.stl", format_stl(&create_box([-0.5, -0.5, 0.5], [0.5, 0.5, 4.0])));
    let [base, pin] =
        ["base.stl", "pin.stl"].map(|name| project.path(name).to_str().unwrap().to_owned());
    let scene =
        compose_scene(&[(&base, ""), (&pin, "")], "layout=shared size=auto view=0,45 frames=24");
    let cells: Vec<_> = scene.frames().flat_map(|frame| find_inked_cells(&frame)).collect();
    let CellBounds { top, bottom, .. } = compute_bounds(&cells);
    assert!(top <= 3 && bottom + 4 >= scene.clip().size.rows, "{top} {bottom}");
}

#[test]
fn graph_size_is_independent_of_slope() {
    let [steep, gentle] = ["y = 1000x", "y = x/1000"].map(|formula| {
        compute_bounds(&find_inked_cells(&Scene::open(formula, Options::new()).unwrap().frame(0)))
    });
    assert_eq!(steep, gentle);
    assert!(steep.right - steep.left > 70 && steep.bottom - steep.top > 15, "{steep:?}");
}

#[test]
fn ramp_and_named_view_apply_to_every_object() {
    let parts = [("text:A", ""), ("cube", "")];
    let frame = compose_scene(&parts, "layout=row view=front ramp=ab").frame(0);
    assert!(frame.cells().iter().all(|cell| " ab".contains(cell.glyph)), "{frame}");
    // From the front, the cube is a square, so its right edge is straight.
    let cells = find_inked_cells(&frame);
    let right = compute_bounds(&cells).right;
    let rows = |col| cells.iter().filter(|cell| cell.0 == col).count();
    assert_eq!(rows(right), rows(right - 8), "{frame}");
}
