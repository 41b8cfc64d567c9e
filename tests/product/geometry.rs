//! Rendered frames compared with analytic geometry.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};

use ascii3d::glam::{DMat3, DVec2, DVec3, Vec3};
use ascii3d::{Frame, Mesh, Rgb, Scene, Shape};

use crate::{find_inked_cells, list_names, parse_options, scene};

/// A cube of side 2 in its own units, at rest.
const AT_REST: &str = "size=161x81 radius=1 spin=0,0,0 rotate=0,0,0";

/// The centre of a cell in view space at z = 0, where half the height is `extent`.
fn cell_to_view_space(frame: &Frame, (col, row): (usize, usize), extent: f64) -> DVec2 {
    let cols = frame.size().cols as f64;
    let rows = frame.size().rows as f64;
    DVec2::new(col as f64 + 0.5 - cols / 2.0, rows - 2.0 * (row as f64 + 0.5)) * extent / rows
}

fn iter_cell_coverage(frame: &Frame) -> impl Iterator<Item = ((usize, usize), bool)> {
    let cols = frame.size().cols;
    frame
        .cells()
        .iter()
        .enumerate()
        .map(move |(index, cell)| ((index % cols, index / cols), cell.glyph != ' '))
}

/// The cell of a 161x81 grid in which a pinhole camera sees a point.
fn project_to_cell(point: DVec3, distance: f64, extent: f64) -> (usize, usize) {
    let offset = point.truncate() * distance / (distance - point.z) / extent * 81.0;
    ((80.5 + offset.x) as usize, (40.5 - offset.y / 2.0) as usize)
}

fn iter_cube_corners() -> impl Iterator<Item = DVec3> {
    (0..8).map(|i| [1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }).into())
}

fn euler_degrees_to_matrix(degrees: DVec3) -> DMat3 {
    let DVec3 { x, y, z } = degrees * PI / 180.0;
    DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
}

#[test]
fn sphere_silhouette_has_perspective_radius() {
    for shape in ["sphere", "x^2 + y^2 + z^2 = 1"] {
        let frame = scene(shape, "size=161x81 radius=1 distance=3 extent=1.2 glyphs=ramp").frame(0);
        let radius = 3.0 / 8_f64.sqrt();
        for (cell, has_ink) in iter_cell_coverage(&frame) {
            let signed_distance = cell_to_view_space(&frame, cell, 1.2).length() - radius;
            assert!(
                signed_distance.abs() < 0.008 || has_ink == (signed_distance < 0.0),
                "{shape} at {cell:?}"
            );
        }
    }
}

#[test]
fn circle_is_a_closed_ring_of_asterisks() {
    let frame = scene("circle", "extent=1.1").frame(0);
    let ring = find_inked_cells(&frame);
    assert!(frame.to_string().chars().all(|c| " *\n".contains(c)));
    for &cell in &ring {
        assert!(
            (cell_to_view_space(&frame, cell, 1.1).length() - 1.0).abs() < 1.1 / 24.0 * 1.2,
            "{cell:?}"
        );
        let is_neighbour =
            |other: &&(usize, usize)| cell.0.abs_diff(other.0) < 2 && cell.1.abs_diff(other.1) < 2;
        assert!(ring.iter().filter(is_neighbour).count() >= 3, "a gap at {cell:?}\n{frame}");
    }
}

#[test]
fn donut_silhouette_is_an_annulus() {
    let frame =
        scene("donut", "size=161x81 orient=0,0,0 rotate=0,0,0 radius=1 extent=3.2 ortho=true")
            .frame(0);
    for (cell, has_ink) in iter_cell_coverage(&frame) {
        let signed_distance = (cell_to_view_space(&frame, cell, 3.2).length() - 2.0).abs() - 1.0;
        assert!(signed_distance.abs() < 0.02 || has_ink == (signed_distance < 0.0), "{cell:?}");
    }
}

#[test]
fn cube_is_twice_as_many_cells_wide_as_tall() {
    let frame =
        scene("cube", "size=80x40 radius=1 spin=0,0,0 rotate=0,0,0 ortho=true extent=2").frame(0);
    let square: Vec<_> = (10..30).flat_map(|row| (20..60).map(move |col| (col, row))).collect();
    assert_eq!(find_inked_cells(&frame), square);
}

#[test]
fn cube_corners_match_pose_and_camera_transforms() {
    let pose = "orient=10,20,30 scale=1,0.5,0.8 spin=1,0,2 rotate=-25,40,5 move=0.3,-0.2,0.5";
    let cube = scene(
        "cube",
        &format!("{AT_REST} {pose} style=points frames=10 distance=7 fov=40 zoom=1.25"),
    );
    let extent = 7.0 * libm::tan(20_f64.to_radians()) / 1.25;
    for (index, frame) in cube.frames().enumerate() {
        let spin = euler_degrees_to_matrix(DVec3::new(36.0, 0.0, 72.0) * index as f64);
        let apply_pose = |corner| {
            let scaled = euler_degrees_to_matrix(DVec3::new(10.0, 20.0, 30.0))
                * corner
                * DVec3::new(1.0, 0.5, 0.8);
            euler_degrees_to_matrix(DVec3::new(-25.0, 40.0, 5.0)) * spin * scaled
                + DVec3::new(0.3, -0.2, 0.5)
        };
        let expected: BTreeSet<_> = iter_cube_corners()
            .map(|corner| project_to_cell(apply_pose(corner), 7.0, extent))
            .collect();
        assert_eq!(BTreeSet::from_iter(find_inked_cells(&frame)), expected, "frame {index}");
    }
}

fn is_adjacent(a: (usize, usize), b: (usize, usize)) -> bool {
    a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 1
}

#[test]
fn wireframe_cube_has_twelve_edges_and_three_hidden() {
    let pose = euler_degrees_to_matrix(DVec3::new(25.0, -35.0, -12.0));
    for (hide, expected_count) in [(false, 12), (true, 9)] {
        let flags = format!(
            "{AT_REST} rotate=25,-35,-12 style=wireframe extent=2 distance=6 hide-back={hide}"
        );
        let inked_cells = find_inked_cells(&scene("cube", &flags).frame(0));
        let sample_edge = |(a, b): (DVec3, DVec3)| {
            (0..=200)
                .map(move |i| project_to_cell(pose * a.lerp(b, f64::from(i) / 200.0), 6.0, 2.0))
        };
        let pairs = iter_cube_corners()
            .enumerate()
            .flat_map(|(i, a)| iter_cube_corners().skip(i).map(move |b| (a, b)));
        let edges: Vec<_> = pairs.filter(|(a, b)| a.distance(*b) == 2.0).collect();

        let drawn = edges.iter().filter(|&&edge| {
            sample_edge(edge)
                .all(|cell| inked_cells.iter().any(|&inked_cell| is_adjacent(inked_cell, cell)))
        });
        assert_eq!(drawn.count(), expected_count);
        let on_an_edge = |&cell| {
            edges.iter().flat_map(|&edge| sample_edge(edge)).any(|edge_cell| edge_cell == cell)
        };
        assert!(inked_cells.iter().all(on_an_edge), "there is ink off the edges");
    }
}

#[test]
fn depth_test_is_independent_of_triangle_order() {
    let sheet = |z: f32, slope: f32| {
        [(-9.0, -9.0), (9.0, -9.0), (0.0, 9.0)].map(|(x, y)| Vec3::new(x, y, z + slope * y))
    };
    let render_frame = |sheets: &[[Vec3; 3]]| {
        let triangles =
            (0..sheets.len() as u32).map(|i| [0, 1, 2].map(|corner| 3 * i + corner)).collect();
        let mesh = Mesh { positions: sheets.concat(), triangles, ..Mesh::default() };
        let flags = "size=8x4 center=0,0,0 radius=1 extent=1 ortho=true spin=0,0,0 rotate=0,0,0";
        let options = parse_options(flags).shadows(false).paint_by(ascii3d::PaintBy::Normal);
        Scene::new(Shape::still(mesh).unwrap(), options).unwrap().frame(0)
    };
    let near = sheet(2.0, 0.0);
    let far = sheet(-2.0, 1.0);
    assert_ne!(render_frame(&[near]), render_frame(&[far]));
    assert_eq!(render_frame(&[near, far]), render_frame(&[near]));
    assert_eq!(render_frame(&[far, near]), render_frame(&[near]));
}

#[test]
fn later_coplanar_face_wins_without_z_fighting() {
    let corners =
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x, y, 0.0));
    let square = |coplanar_triangles: [[u32; 3]; 2], flags: &str| {
        let mesh = Mesh {
            positions: corners.repeat(2),
            colors: [[Rgb([0, 0, 255]); 4], [Rgb([255, 0, 0]); 4]].concat(),
            triangles: [[[0, 1, 2], [0, 2, 3]], coplanar_triangles].concat(),
            ..Mesh::default()
        };
        Scene::new(Shape::still(mesh).unwrap(), parse_options(&format!("{flags} frames=23")))
            .unwrap()
    };
    for coplanar_triangles in
        [[[4, 5, 6], [4, 6, 7]], [[6, 5, 4], [7, 6, 4]], [[4, 5, 7], [5, 6, 7]]]
    {
        for flags in ["glyphs=ramp", "glyphs=shape", "rotate=0,0,0 ortho=true"] {
            let square = square(coplanar_triangles, flags);
            let is_red = |Rgb([red, _, blue]): Rgb| red > blue;
            for frame in square.frames() {
                let mut inks = frame.cells().iter().filter(|cell| cell.glyph != ' ');
                assert!(
                    inks.all(|cell| is_red(square.clip().palette[cell.ink])),
                    "{coplanar_triangles:?}\n{frame}"
                );
            }
        }
    }
}

#[test]
fn closed_surface_matches_render_without_culling() {
    // A tube around a ring. With `figure_eight`, it passes through itself, and its smaller lobe faces inwards.
    let ring = |figure_eight: f64, inside_out: bool, closed: bool| {
        let get_vertex = |i: u32| {
            let [(sin_u, cos_u), (sin, cos)] =
                [i / 30, i % 30].map(|step| libm::sincos(TAU * (f64::from(step) + 0.3) / 30.0));
            let radial_distance = 2.0 + sin * (1.0 + figure_eight * (cos - 0.8));
            DVec3::new(radial_distance * cos_u, radial_distance * sin_u, cos).as_vec3()
        };
        let index = |u: u32, v: u32| u % 30 * 30 + v % 30;
        let quads = (0..900)
            .map(|i| (i / 30, i % 30))
            .map(|(u, v)| [index(u, v), index(u, v + 1), index(u + 1, v + 1), index(u + 1, v)]);
        let quad_triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let triangles =
            quad_triangles.map(|[a, b, c]| if inside_out { [a, c, b] } else { [a, b, c] });
        let (mut positions, mut triangles): (Vec<_>, Vec<_>) =
            ((0..900).map(get_vertex).collect(), triangles.collect());
        if !closed {
            positions.extend(Vec3::AXES.map(|axis| axis * 1e-6));
            triangles.push([900, 901, 902]);
        }
        Shape::still(Mesh { positions, triangles, ..Mesh::default() }).unwrap()
    };
    let from_inside = "center=2,0,0 radius=1 distance=0.3 fov=90";
    let cases = [(0.0, ""), (0.0, "scale=-1,1,1"), (0.0, from_inside), (1.0, "")];
    for ((figure_eight, flags), inside_out) in
        cases.into_iter().flat_map(|case| [(case, false), (case, true)])
    {
        let [one, other] = [true, false].map(|closed| {
            let options = parse_options(&format!("glyphs=shape frames=5 {flags}"));
            Scene::new(ring(figure_eight, inside_out, closed), options).unwrap()
        });
        for (one, other) in one.frames().zip(other.frames()) {
            assert!(
                find_inked_cells(&one).len() > 100 && one == other,
                "{figure_eight} {flags}\n{one}\n{other}"
            );
        }
    }
}

#[test]
fn floor_clipped_by_near_plane_fills_view_below_horizon() {
    let flags =
        "size=60x20 center=0,0,0 radius=1 spin=0,0,0 rotate=0,0,0 move=0,-0.5,0 distance=1 fov=90";
    let frame = scene("x=u; y=v; z=0; u=-500..500; v=-500..500", flags).frame(0);
    for ((col, row), has_ink) in iter_cell_coverage(&frame) {
        assert_eq!(has_ink, row >= 10, "{col}, {row}\n{frame}");
    }
}

#[test]
fn moebius_strip_has_no_seam() {
    // From straight above, its flat side is at the seam: a strip across y = 0, right of the middle.
    let flags = "size=240x120 orient=0,0,0 up=y rotate=0,0,0 ortho=true center=0,0,0 radius=1 extent=4.2 light=0,0.6,1";
    let strip = scene("mobius", flags);
    let frame = strip.frame(0);
    for col in 181..231 {
        let inks: Vec<_> = (56..64).map(|row| frame.cells()[row * 240 + col].ink).collect();
        assert!(
            inks.windows(2).all(|pair| pair[0] != 0 && pair[0].abs_diff(pair[1]) <= 1),
            "{col}: {inks:?}"
        );
    }
}

#[test]
fn moebius_ride_matches_analytic_camera_path() {
    let ride = scene("mobius-ride", "size=161x81 frames=16 fov=90 distance=1");
    let mut checked_count = 0;
    for (index, frame) in ride.frames().enumerate() {
        let a = 2.0 * TAU * index as f64 / 16.0;
        // The middles of the slats ahead.
        for slat in 1..4 {
            let u = TAU * ((a / TAU * 24.0).round() + f64::from(slat) + 0.25) / 24.0;
            let m = DVec3::new(3.0 * libm::cos(u), 3.0 * libm::sin(u), 0.0);
            let turned = DMat3::from_rotation_y(-a) * DMat3::from_rotation_x(PI / 2.0) * m;
            let p = DMat3::from_rotation_z(a / 2.0) * (turned - 3.0 * DVec3::X)
                + DVec3::new(0.0, -0.4, 1.0);
            let p = if p.z < 0.8 { p } else { continue };
            let (col, row) = project_to_cell(p, 1.0, 1.0);
            if (1..161).contains(&col) && (1..81).contains(&row) {
                assert_ne!(frame.cells()[row * 161 + col].glyph, ' ', "frame {index}\n{frame}");
                checked_count += 1;
            }
        }
    }
    assert!(checked_count >= 12, "{checked_count}");
    assert_ne!(
        ride.frame(0).to_string(),
        ride.frame(8).to_string(),
        "the second lap is the other side"
    );
}

#[test]
fn seamless_loops_are_detected() {
    for name in list_names("shapes") {
        assert!(scene(&name, "").repeats(), "{name}");
    }
    assert!(scene("cube", "spin=0,0.25,0").repeats(), "a quarter turn of a cube changes nothing");
    assert!(!scene("cube", "spin=0,0.1,0").repeats());
    assert!(!scene("donut", "move=sin(t/2),0,0").repeats());
    assert!(!scene("z = sin(x + t/2)", "").repeats());
}

#[test]
fn frame_depends_only_on_phase() {
    for name in ["donut", "wave", "text:Hi"] {
        let short = scene(name, "frames=4");
        let long = scene(name, "frames=12 fps=7");
        let every_third: Vec<_> = long.frames().step_by(3).collect();
        assert_eq!(short.frames().collect::<Vec<_>>(), every_third);
        assert_ne!(every_third[0], every_third[1]);
    }
}

#[test]
fn render_is_invariant_to_model_scale_and_origin() {
    let render_frame = |scale: f32, origin: f64| {
        let positions = [Vec3::ZERO, Vec3::X, Vec3::Y * 2.0, Vec3::Z].map(|p| p * scale).to_vec();
        let triangles = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
        let mesh = Mesh { origin: DVec3::splat(origin), positions, triangles, ..Mesh::default() };
        Scene::new(Shape::still(mesh).unwrap(), parse_options("")).unwrap().frame(7)
    };
    assert!(find_inked_cells(&render_frame(1.0, 0.0)).len() > 50);
    assert_eq!(render_frame(1.0 / 4096.0, 0.0), render_frame(1.0, 0.0));
    assert_eq!(render_frame(131_072.0, 0.0), render_frame(1.0, 0.0));
    assert_eq!(render_frame(1.0, 4_500_000.0), render_frame(1.0, 0.0));
}

#[test]
fn row_count_is_derived_from_column_count() {
    assert!((31..=32).contains(&scene("sphere", "size=61").clip().size.rows));
    let word = scene("text:Hello", "size=80 caption=hi");
    assert!(word.clip().size.rows < 18);
    assert_eq!(word.frame(0).to_string().lines().last().unwrap(), format!("{:^80}", "hi"));
}
