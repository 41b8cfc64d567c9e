//! `ascii3d diff`

use ascii3d::Shape;
use ascii3d::diff::Diff;
use ascii3d::glam::DVec3;

use crate::common::project::{Project, run_and_capture_output};
use crate::common::solids::{
    Triangle, create_box, create_faceted_plate, create_plate, format_stl, round_coordinates,
    subdivide_triangles,
};
use crate::{create_cube, transform_part};

fn compare_parts(old: &[Triangle], new: &[Triangle]) -> Diff {
    let [old, new] = [old, new].map(|part| Shape::from_bytes("a.stl", format_stl(part)).unwrap());
    Diff::new(&old, &new, 0.0)
}

fn create_project(old: &[Triangle], new: &[Triangle]) -> Project {
    let project = Project::new();
    project.write("old.stl", format_stl(old));
    project.write("new.stl", format_stl(new));
    project
}

/// The column and row of each `mark` in the picture, above its legend.
fn find_markers(printed: &str, mark: char) -> Vec<(usize, usize)> {
    let rows = printed.lines().take_while(|line| !line.contains("+ added")).enumerate();
    rows.flat_map(|(y, row)| row.match_indices(mark).map(move |(x, _)| (x, y))).collect()
}

#[test]
fn the_distance_equals_the_analytic_value() {
    let sagitta = |facets: f64| 50.0 * (1.0 - libm::cos(std::f64::consts::PI / facets));
    let lid = |z: f64| create_box([0.0, 0.0, z], [10.0, 10.0, z + 0.001]);
    for (old, new, distance) in [
        (create_cube(), transform_part(&create_cube(), |p| p + 1.0), 3_f64.sqrt()),
        (create_plate(3.0), create_plate(3.2), 0.1),
        (create_faceted_plate(3.0, 12), create_faceted_plate(3.0, 24), sagitta(12.0)),
        // Its farthest points are in the middle of faces, where no vertex is.
        ([lid(0.0), lid(9.999)].concat(), create_cube(), 4.999),
    ] {
        for found in [compare_parts(&old, &new), compare_parts(&new, &old)] {
            assert!((found.distance() / distance - 1.0).abs() < 0.006, "{distance}: {found}");
        }
    }
    let spike = transform_part(&create_cube(), |p| if p.min_element() > 9.0 { p * 1.1 } else { p });
    assert!(compare_parts(&create_cube(), &spike).place().abs_diff_eq(DVec3::splat(11.0), 1e-4));
}

#[test]
fn another_triangulation_or_rounding_is_no_difference() {
    let mirrored: Vec<_> = transform_part(&create_plate(30.0), |p| p * DVec3::new(1.0, -1.0, 1.0));
    let retriangulated: Vec<_> = mirrored.iter().map(|&[a, b, c]| [a, c, b]).collect();
    for export in [retriangulated, round_coordinates(&subdivide_triangles(&create_plate(30.0)))] {
        create_project(&create_plate(30.0), &export).assert_output_contains(
            "diff old.stl new.stl",
            0,
            "to within rounding",
        );
    }
    create_project(&create_plate(30.0), &mirrored).assert_output_contains(
        "diff old.stl new.stl --within 1",
        1,
        "inside out",
    );
}

#[test]
fn the_exit_status_depends_on_within() {
    let project = create_project(&create_plate(3.0), &create_plate(3.2));
    project.assert_output_contains("diff old.stl new.stl", 1, "they differ by up to 0.1, at ");
    project.run("diff old.stl new.stl --within 0.09", 1);
    project.assert_output_contains(
        "diff old.stl new.stl --within 0.11",
        0,
        "they agree within 0.11",
    );
    project.assert_output_contains("diff old.stl gone.stl", 2, "gone.stl");
    project.assert_output_contains("diff old.stl", 2, "name two shapes");
    project.run("diff old.stl new.stl --within -1", 2);
}

#[test]
fn added_and_removed_material_is_marked_even_inside_a_part() {
    let with_cavity =
        |x: f64| [create_cube(), create_box([x + 0.02, 5.02, 8.02], [x, 5.0, 8.0])].concat();
    let project = create_project(&with_cavity(1.0), &with_cavity(9.0));
    let printed = project.run("diff old.stl new.stl --view front --size 60x28", 1);
    let [added, removed] = ['+', '-'].map(|mark| find_markers(&printed, mark));
    assert!(!added.is_empty() && added.iter().all(|&(x, y)| x < 15 && y < 8), "{printed}");
    assert!(!removed.is_empty() && removed.iter().all(|&(x, y)| x > 45 && y < 8), "{printed}");
    assert!(find_markers(&printed, 'O').len() > 8 && !printed.contains('\x1b'));

    let wider =
        create_project(&create_plate(3.0), &create_plate(3.2)).run("diff old.stl new.stl", 1);
    assert!(
        find_markers(&wider, '+').is_empty() && !find_markers(&wider, '-').is_empty(),
        "{wider}"
    );
}

#[test]
fn the_picture_is_in_colour_and_never_replaces_an_input() {
    let project = create_project(&create_cube(), &transform_part(&create_cube(), |p| p + DVec3::X));
    project.run("diff old.stl new.stl -o a.png --theme github-light --width 500", 1);
    let picture = image::open(project.path("a.png")).unwrap().to_rgb8();
    let count_pixels = |channel: usize| {
        picture
            .pixels()
            .filter(|pixel| u32::from(pixel[channel]) > 2 * u32::from(pixel[1 - channel]) + 40)
            .count()
    };
    assert!(picture.width() == 500 && count_pixels(0) > 100 && count_pixels(1) > 100);
    project.write("a.svg", "<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/></svg>");
    project.assert_output_contains("diff a.svg new.stl -o a.svg", 2, "would overwrite the input");
}

#[test]
fn git_diff_driver_arguments_are_accepted() {
    let project = create_project(&create_plate(3.0), &create_plate(3.2));
    project.assert_output_contains(
        "diff --git -- a.stl old.stl 1f 100644 new.stl 2f 100644",
        0,
        "they differ",
    );
    project.assert_output_contains(
        "diff --git -- a.stl /dev/null . . new.stl 2f 100644",
        0,
        "a.stl is new",
    );
}

#[test]
#[ignore = "needs git"]
fn the_documented_git_configuration_works() {
    let project = Project::new();
    let page = include_str!("../../docs/recipes.md");
    let binary_directory = std::path::Path::new(env!("CARGO_BIN_EXE_ascii3d")).parent().unwrap();
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(
        [binary_directory.into()].into_iter().chain(std::env::split_paths(&inherited)),
    );
    let git = |line: &str| {
        let mut git = std::process::Command::new("git");
        run_and_capture_output(
            git.args(Project::split_arguments(line))
                .env("PATH", path.as_ref().unwrap())
                .current_dir(&project.0),
            0,
        )
    };
    git("init");
    git(page
        .lines()
        .find_map(|line| {
            line.strip_prefix("git ").filter(|arguments| arguments.starts_with("config"))
        })
        .unwrap());
    project.write(".gitattributes", page.lines().find(|line| line.starts_with("*.stl")).unwrap());
    project.write("a part.stl", format_stl(&create_plate(3.0)));
    git("add .");
    assert!(git("diff --cached").contains("a part.stl is new"));
    project.write("a part.stl", format_stl(&create_plate(3.2)));
    assert!(git("diff").contains("they differ by up to 0.1"));
}

#[test]
fn a_closed_pipe_does_not_hide_a_difference() {
    let project = create_project(&create_plate(3.0), &create_plate(4.0));
    for line in ["diff old.stl new.stl", "diff old.stl new.stl -o -"] {
        let closed = std::io::pipe().unwrap().1;
        assert_eq!(project.command(line).stdout(closed).output().unwrap().status.code(), Some(1));
    }
}
