//! Lighting, shadows and default views of models.

use ascii3d::glam::Vec3;
use ascii3d::{Cell, Frame, Mesh, Options, Painter, Scene, Shape, Size};

use crate::common::project::Project;
use crate::{find_inked_cells, parse_options};

/// A mesh of axis-aligned boxes, each given by its minimum and maximum corners.
fn create_boxes(corners: &[([f32; 3], [f32; 3])]) -> Mesh {
    const FACES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mut mesh = Mesh::default();
    for (min, max) in corners {
        let first_vertex = mesh.positions.len() as u32;
        let corner = |i: usize| Vec3::from([0, 1, 2].map(|axis| [min, max][i >> axis & 1][axis]));
        mesh.positions.extend((0..8).map(corner));
        mesh.triangles.extend(
            FACES
                .iter()
                .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]])
                .map(|triangle| triangle.map(|i| first_vertex + i)),
        );
    }
    mesh
}

fn create_scene(mesh: Mesh, flags: &str) -> Scene {
    Scene::new(Shape::still(mesh).unwrap(), parse_options(flags)).unwrap()
}

fn get_ramp_index(frame: &Frame, col: usize, row: usize) -> usize {
    ".:;+*x%$@".find(frame.cells()[row * frame.size().cols + col].glyph).unwrap()
}

#[test]
fn box_faces_have_distinct_tones_at_every_angle() {
    for theme in ["dark", "light"] {
        let cube = create_scene(
            create_boxes(&[([-1.0; 3], [1.0; 3])]),
            &format!("up=y view=30,35 frames=36 size=80x40 theme={theme}"),
        );
        // The frames in which both sides are wide.
        for index in (0..36).filter(|index| matches!(index % 9, 0 | 6..)) {
            let frame = cube.frame(index);
            let [top, left, right] =
                [(40, 10), (20, 22), (60, 22)].map(|(col, row)| get_ramp_index(&frame, col, row));
            assert!(
                top != left && left.abs_diff(right) >= 2 && top.abs_diff(right) >= 3,
                "{frame}"
            );
        }
    }
}

#[test]
fn groove_floor_is_darker_than_adjacent_top() {
    let grooved = create_boxes(&[
        ([-5., -5., -1.], [5., 5., 0.]),
        ([-5., -5., 0.], [-0.3, 5., 0.4]),
        ([0.3, -5., 0.], [5., 5., 0.4]),
    ]);
    let tones = |flags| {
        let frame =
            create_scene(grooved.clone(), &format!("view=front size=81x41 {flags}")).frame(0);
        [get_ramp_index(&frame, 20, 20), get_ramp_index(&frame, 40, 20)]
    };
    let [top, floor] = tones("");
    let [unshadowed_top, unshadowed_floor] = tones("shadows=false");
    assert!(floor + 3 <= top && unshadowed_floor == unshadowed_top, "{top} {floor}");
}

#[test]
fn block_casts_shadow_away_from_light() {
    let floating =
        create_boxes(&[([-5., -5., -0.2], [5., 5., 0.]), ([-1., -1., 2.], [1., 1., 2.5])]);
    for (light, shaded, lit) in [("-1,0,1", 60, 20), ("1,0,1", 20, 60)] {
        let frame = create_scene(floating.clone(), &format!("view=front size=81x41 light={light}"))
            .frame(0);
        assert!(get_ramp_index(&frame, shaded, 20) < get_ramp_index(&frame, lit, 20), "{frame}");
    }
}

#[test]
fn wide_tunnel_is_darker_than_surrounding_wall() {
    let arch = create_boxes(&[
        ([-4., -4., -4.], [4., -1.5, 4.]),
        ([-4., 1.5, -4.], [4., 4., 4.]),
        ([-4., -1.5, -4.], [-1.5, 1.5, 4.]),
        ([1.5, -1.5, -4.], [4., 1.5, 4.]),
    ]);
    let frame = create_scene(arch, "up=y view=0,40 ortho=true motion=still size=80x41").frame(0);
    assert!(get_ramp_index(&frame, 40, 28) < get_ramp_index(&frame, 18, 28), "{frame}");
}

#[test]
fn painted_contrast_increases_along_ramp() {
    for flags in ["theme=dark", "theme=light", "theme=light paint=navy"] {
        let flags =
            format!("size=120x60 padding=0 tint=0.5 glyphs=ramp ramp=calm shadows=true {flags}");
        let sphere = Scene::open(
            "x^2 + y^2 + z^2 = 1",
            parse_options(&format!("{flags} contrast=1.5 light=-1,0,0.3")),
        )
        .unwrap();
        let frame = sphere.frame(0);
        let mut clip = sphere.clip().clone();
        clip.size = Size { cols: 1, rows: 1 };
        let mut painter = Painter::new(&clip).unwrap();
        let contrasts: Vec<_> = ":;+*x%$@"
            .chars()
            .map(|glyph| frame.cells().iter().find(|cell| cell.glyph == glyph).unwrap())
            .map(|&cell| measure_painted_contrast(&mut painter, cell))
            .collect();
        assert!(contrasts.is_sorted(), "{flags}: {contrasts:?}");
        assert!(contrasts[7] - contrasts[0] > 0.35, "{flags}: {contrasts:?}");
    }
}

/// The mean difference of a cell's pixels from the background, from 0 to 1.
fn measure_painted_contrast(painter: &mut Painter, cell: Cell) -> f32 {
    let mut frame = Frame::blank(Size { cols: 1, rows: 1 });
    frame.cells_mut()[0] = cell;
    let pixels = painter.paint(&frame).unwrap();
    let sums: Vec<i32> =
        painter.colors().iter().map(|color| color.0.map(i32::from).iter().sum()).collect();
    let total: i32 = pixels.iter().map(|&pixel| (sums[usize::from(pixel)] - sums[0]).abs()).sum();
    total as f32 / (3 * 255 * pixels.len()) as f32
}

#[test]
fn default_view_depends_on_model_proportions() {
    let elevation = |size: [f32; 3]| {
        create_scene(create_boxes(&[([0.0; 3], size)]), "").at(0.0).camera.elevation
    };
    assert!(elevation([9.0, 0.3, 7.0]) >= 30.0 && elevation([9.0, 7.0, 0.3]) <= 20.0);
    // A wall that runs away from the front is seen from its side.
    assert!(
        create_scene(create_boxes(&[([0.0; 3], [0.3, 7.0, 9.0])]), "").at(0.0).camera.azimuth.abs()
            > 45.0
    );
}

#[test]
fn named_view_is_static_orthographic_and_fills_grid() {
    let slab = create_boxes(&[([0.0; 3], [4.0, 2.0, 1.0])]);
    for (view, cols) in [("front", 80), ("back", 80), ("left", 20), ("top", 160)] {
        let scene = create_scene(slab.clone(), &format!("view={view} size=200x21"));
        let inked_col_count =
            find_inked_cells(&scene.frame(0)).iter().filter(|cell| cell.1 == 10).count();
        assert!(
            inked_col_count.abs_diff(cols) <= 2 && !scene.clip().moves,
            "{view}: {inked_col_count}"
        );
    }
    assert!(create_scene(slab, "view=iso motion=turntable").clip().moves);
}

#[test]
fn static_clip_is_stored_as_one_frame() {
    let project = Project::new();
    project.assert_output_contains(
        "record cube --view iso -o a.gif -o a.png -o a.svg",
        0,
        "a.gif: 1 frame,",
    );
    project.run("record cube --view iso --frames 1 -o b.gif -o b.png -o b.svg", 0);
    for format in ["gif", "png", "svg"] {
        let [a, b] = ["a", "b"]
            .map(|name| std::fs::read(project.path(&format!("{name}.{format}"))).unwrap());
        assert!(a == b, "{format}");
    }
}

#[test]
fn fit_excludes_small_outliers_but_not_large_parts() {
    let cubes = [([0.0; 3], [1.0; 3]), ([1.0; 3], [1.5; 3])];
    let render_with =
        |far| create_scene(create_boxes(&[cubes[0], cubes[1], far]), "view=front").frame(0);
    assert_eq!(
        render_with(([1e6; 3], [1e6 + 1.0; 3])),
        create_scene(create_boxes(&cubes), "view=front").frame(0)
    );
    assert!(
        find_inked_cells(&render_with(([-500.0, -500.0, -2.0], [500.0, 500.0, -1.0]))).len() < 1300
    );

    let project = Project::new();
    project.write(
        "a.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 9e6 0 0\nf 1 2 3\nf 2 4 3\nf 1 2 5\n",
    );
    project.assert_output_contains("show a.obj", 0, "1 vertex lies far from the rest");
}

#[test]
fn dense_point_cloud_is_shaded() {
    let height = |x: f32| 0.4 - (x.abs() - 0.1).clamp(0.0, 0.4);
    let grid = (0..200 * 200).map(|i| [i % 200, i / 200].map(|step| step as f32 / 100.0 - 1.0));
    let positions: Vec<_> = grid.map(|[x, y]| Vec3::new(x, y, height(x))).collect();
    let cloud =
        Mesh { points: (0..positions.len() as u32).collect(), positions, ..Mesh::default() };
    let frame = create_scene(cloud, "view=front size=61x31").frame(0);
    let [lit, level, shaded] = [21, 5, 39].map(|col| get_ramp_index(&frame, col, 15));
    assert!(lit > level && level > shaded, "{frame}");
}

#[test]
fn entrance_motion_ends_on_still_pose() {
    for shape in ["text:Hi", "solid:cube"] {
        let framed = Options::new().extent(1.2).frames(9).shadows(false);
        let open =
            |motion| Scene::open(shape, framed.clone().with("motion", motion).unwrap()).unwrap();
        for entrance in ["fly-in", "reveal"].map(open) {
            assert_eq!((entrance.clip().loops, entrance.clip().still()), (1, 8));
            assert_eq!(
                find_inked_cells(&entrance.frame(8)),
                find_inked_cells(&open("still").frame(0)),
                "{shape}"
            );
            assert!(find_inked_cells(&entrance.frame(0)).len() < 10);
        }
    }
}
