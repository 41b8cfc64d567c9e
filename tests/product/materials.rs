//! Physical materials, tone mapping and tints.

use std::collections::BTreeSet;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use ascii3d::glam::{Vec2, Vec3};
use ascii3d::{
    Cell, Material, MaterialProperties, Mesh, Options, Palette, Rgb, Scene, Shape, Texture,
};

use crate::common::project::Project;
use crate::parse_options;

const NAVY: Rgb = Rgb([10, 24, 90]);
const RED: Rgb = Rgb([200, 10, 10]);
const GREY: Rgb = Rgb([150; 3]);

fn create_material(color: Rgb) -> Material {
    Material { color, texture: None }
}

fn create_sphere(color: Rgb, configure: impl Fn(&mut MaterialProperties)) -> Mesh {
    const STEPS: u32 = 48;
    let mut mesh = Mesh { materials: vec![create_material(color)], ..Mesh::default() };
    for (ring, step) in (0..=STEPS).flat_map(|ring| (0..=STEPS).map(move |step| (ring, step))) {
        let latitude = Vec2::from_angle(PI * ring as f32 / STEPS as f32);
        let longitude = Vec2::from_angle(TAU * step as f32 / STEPS as f32) * latitude.y;
        mesh.positions.push(Vec3::new(longitude.y, latitude.x, longitude.x));
        if ring < STEPS && step < STEPS {
            let above = ring * (STEPS + 1) + step;
            let below = above + STEPS + 1;
            mesh.triangles.extend([[above, below, below + 1], [above, below + 1, above + 1]]);
        }
    }
    mesh.normals.clone_from(&mesh.positions);
    mesh.triangle_materials = vec![0; mesh.triangles.len()];
    mesh.material_properties = vec![MaterialProperties::default()];
    configure(&mut mesh.material_properties[0]);
    mesh
}

/// A square that faces +z, with a material for each of its two triangles.
fn create_square(materials: [Material; 2]) -> Mesh {
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    Mesh {
        positions: uvs.iter().map(|uv| uv.extend(0.0)).collect(),
        uvs,
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        materials: materials.into(),
        triangle_materials: vec![0, 1],
        ..Mesh::default()
    }
}

fn create_scene(mesh: Mesh, flags: &str) -> Scene {
    let options = parse_options(flags).with_defaults(parse_options("view=front size=60x30"));
    Scene::new(Shape::still(mesh).unwrap(), options).unwrap()
}

/// The cells of frame 0 in the middle of the grid, away from the silhouette.
fn collect_inner_cells(scene: &Scene) -> Vec<Cell> {
    scene.frame(0).rows().skip(6).take(18).flat_map(|row| &row[12..48]).copied().collect()
}

fn count_distinct_cells(scene: &Scene) -> usize {
    let cells =
        collect_inner_cells(scene).into_iter().map(|cell| (cell.glyph, cell.ink, cell.paper));
    cells.collect::<BTreeSet<_>>().len()
}

fn collect_colors(scene: &Scene, get_index: impl Fn(Cell) -> u8) -> Vec<Vec3> {
    let colors =
        collect_inner_cells(scene).into_iter().map(|cell| scene.clip().palette[get_index(cell)]);
    colors.map(|color| Vec3::from(color.0.map(f32::from))).collect()
}

fn compute_mean_ink(scene: &Scene) -> Vec3 {
    let inks = collect_colors(scene, |cell| cell.ink);
    inks.iter().sum::<Vec3>() / inks.len() as f32
}

#[test]
fn a_dark_colour_keeps_its_hue_on_any_theme() {
    for flags in ["theme=dark", "theme=light", "theme=dark tint=0.5", "theme=light tint=0.5"] {
        let ink = compute_mean_ink(&create_scene(create_sphere(NAVY, |_| {}), flags));
        assert!(ink.z > 1.4 * ink.x && ink.z > 1.25 * ink.y && ink.z > 70.0, "{flags}: {ink}");
    }
}

#[test]
fn a_dark_model_uses_most_of_the_ramp_in_plain_text() {
    let text = create_scene(create_sphere(NAVY, |_| {}), "colors=none").frame(0).to_string();
    assert!(
        ";+*x%$@".chars().filter(|&glyph| text.matches(glyph).count() > 20).count() >= 5,
        "{text}"
    );
}

#[test]
fn red_is_not_pink_on_a_light_page() {
    let ink = compute_mean_ink(&create_scene(create_sphere(RED, |_| {}), "theme=light tint=0.5"));
    assert!(ink.x > 3.0 * ink.y.max(ink.z), "{ink}");
}

#[test]
fn an_unlit_material_is_one_colour_whatever_it_emits() {
    let sphere = create_sphere(RED, |material| {
        material.is_unlit = true;
        material.emission = Vec3::Y;
    });
    let scene = create_scene(sphere, "");
    let ink = compute_mean_ink(&scene);
    assert!(count_distinct_cells(&scene) == 1 && ink.x > 2.0 * ink.y, "{ink}");
}

#[test]
fn emission_and_sheen_colour_a_black_surface() {
    let emissive = create_sphere(Rgb([0; 3]), |material| material.emission = Vec3::Y);
    let velvet = create_sphere(Rgb([0; 3]), |material| material.sheen = Vec3::Y);
    for mesh in [emissive, velvet] {
        let ink = compute_mean_ink(&create_scene(mesh, ""));
        assert!(ink.y > 1.5 * ink.x.max(ink.z), "{ink}");
    }
}

#[test]
fn a_mirror_reflects_the_light_at_the_half_vector() {
    let mirror = create_sphere(GREY, |material| {
        material.metallic = 1.0;
        material.roughness = 0.1;
    });
    // For a light at 90 degrees to the left, the half vector is at x = -sin(45 degrees).
    let col = 30 - (29.0 * std::f32::consts::FRAC_1_SQRT_2) as usize;
    let [left_lit, right_lit] = ["light=-1,0,0", "light=1,0,0"]
        .map(|flags| create_scene(mirror.clone(), flags).frame(0).cells()[15 * 60 + col].glyph);
    assert!(left_lit == '@' && ".:;+*x".contains(right_lit), "{left_lit} {right_lit}");
}

#[test]
fn a_one_sided_material_shows_only_its_front_even_when_mirrored() {
    let mut square = create_square([RED, NAVY].map(create_material));
    let mut one_sided = MaterialProperties::default();
    one_sided.is_double_sided = false;
    square.material_properties = vec![one_sided; 2];
    for (flags, is_visible) in
        [("", true), ("view=back", false), ("scale=-1,1,1", true), ("scale=1,1,-1", false)]
    {
        let cells = collect_inner_cells(&create_scene(square.clone(), flags));
        assert!(cells.iter().all(|&cell| (cell != Cell::BLANK) == is_visible), "{flags}");
    }
}

#[test]
fn a_texture_finer_than_a_cell_is_filtered_to_one_tone() {
    let checkerboard = Texture::from_fn(512, 512, |x, y| Rgb([255 * ((x + y) % 2) as u8; 3]));
    let material = Material { color: Rgb([255; 3]), texture: Some(Arc::new(checkerboard)) };
    assert_eq!(
        count_distinct_cells(&create_scene(create_square([material.clone(), material]), "")),
        1
    );
}

#[test]
fn an_edge_between_materials_has_no_blended_ink() {
    let scene = create_scene(
        create_square([Rgb([255, 230, 0]), NAVY].map(create_material)),
        "rotate=0,0,12 zoom=2",
    );
    let cells = collect_inner_cells(&scene);
    assert_eq!(cells.iter().map(|cell| cell.ink).collect::<BTreeSet<_>>().len(), 2);
    // Glyphs follow the diagonal.
    assert!(cells.iter().any(|cell| !".:;+*x%$@".contains(cell.glyph)), "{}", scene.frame(0));
}

#[test]
fn exposure_contrast_and_saturation_adjust_the_tones() {
    let sphere = create_sphere(Rgb([150, 90, 60]), |_| {});
    let [base, brighter, flat, grey] = ["", "exposure=1", "contrast=0", "saturation=0"]
        .map(|flags| create_scene(sphere.clone(), flags));
    assert!(
        compute_mean_ink(&brighter).element_sum() > compute_mean_ink(&base).element_sum() + 10.0
    );
    let glyphs =
        |scene| collect_inner_cells(scene).iter().map(|cell| cell.glyph).collect::<BTreeSet<_>>();
    assert!(glyphs(&base).len() >= 5 && glyphs(&flat).len() <= 2, "{}", flat.frame(0));
    assert!(
        collect_colors(&grey, |cell| cell.ink)
            .iter()
            .all(|ink| ink.max_element() - ink.min_element() <= 1.0)
    );
}

#[test]
fn the_paper_strengthens_with_the_tint() {
    let reds = ["", "tint=0.25", "tint=0.5", "tint=1"].map(|flags| {
        let scene = create_scene(create_sphere(RED, |_| {}), flags);
        collect_colors(&scene, |cell| cell.paper).iter().map(|paper| paper.x).sum::<f32>()
    });
    assert!(reds.is_sorted_by(|a, b| a < b), "{reds:?}");
    let untinted = create_scene(create_sphere(RED, |_| {}), "").frame(0);
    assert!(untinted.cells().iter().all(|cell| cell.paper == Palette::BACKGROUND));
}

#[test]
fn images_have_a_tint_by_default_and_terminal_formats_when_it_is_set() {
    let project = Project::new();
    for (name, flags) in [("default", ""), ("none", "--tint 0"), ("half", "--tint 0.5")] {
        project.run(
            &format!("record text:Hi --frames 2 --size 40x10 {flags} -o {name}.gif -o {name}.cast"),
            0,
        );
    }
    let read = |name: &str| std::fs::read(project.path(name)).unwrap();
    assert!(read("default.gif") == read("half.gif") && read("default.gif") != read("none.gif"));
    assert!(read("default.cast") == read("none.cast") && read("default.cast") != read("half.cast"));

    let scene = Scene::open("text:Hi", Options::new().frames(2).size((40, 10))).unwrap();
    scene.save([project.path("saved.gif"), project.path("saved.cast")]).unwrap();
    assert!(read("saved.gif") == read("default.gif") && read("saved.cast") == read("default.cast"));
}

#[test]
fn a_black_letter_that_touches_a_coloured_part_shows_on_a_dark_page() {
    let svg = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
        <path d="M0 0H20V100H0Z"/><path d="M20 45H100V60H20Z" fill="#29f"/></svg>"##;
    let scene = Scene::new(
        Shape::from_bytes("a.svg", svg).unwrap(),
        parse_options("view=front size=60x30"),
    )
    .unwrap();
    let cell = scene.frame(0).cells()[5 * 60 + 6];
    assert!(cell.glyph == '@' && scene.clip().palette[cell.ink].0[0] > 200, "{}", scene.frame(0));
}

#[test]
fn glyphs_show_the_form_when_there_is_one_ink() {
    let [one_ink, full] =
        ["inks=1", ""].map(|flags| create_scene(create_sphere(RED, |_| {}), flags));
    assert_eq!(one_ink.clip().palette.colors().len(), 3);
    assert_eq!(one_ink.frame(0).to_string(), full.frame(0).to_string());
}

#[test]
fn exposure_changes_the_weight_of_lines() {
    let [base, darker] = ["", "exposure=-3"].map(|flags| {
        crate::scene("cube", &format!("style=wireframe {flags}")).frame(0).to_string()
    });
    assert!(base.contains('@') && !darker.contains('@'), "{base}{darker}");
}

#[test]
fn the_markers_of_a_tinted_diff_have_a_tint() {
    let [old, new] = ["solid:cube", "solid:octahedron"].map(|name| Shape::open(name).unwrap());
    let (clip, frame) =
        ascii3d::diff::Diff::new(&old, &new, 0.0).picture(&Options::new().tint(0.15)).unwrap();
    let marker = frame.cells().iter().find(|cell| cell.glyph == '-').unwrap();
    let Rgb([red, green, _]) = clip.palette[marker.paper];
    assert!(red > green + 30, "{red} {green}");
}
