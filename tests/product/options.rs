//! Validation of options, and scenes that are built from unusual ones.

use ascii3d::glam::Vec3;
use ascii3d::spec::{Layout, Part};
use ascii3d::{Cell, Error, Frame, Gradient, Mesh, Options, Palette, Rgb, Scene, Shape, Theme};

/// The name of the option that `options` are rejected for.
fn get_rejected_option(options: Options) -> &'static str {
    match Scene::open("donut", options) {
        Err(Error::Option { name, .. }) => name,
        other => panic!("expected an error about an option, got {other:?}"),
    }
}

fn count_inked_cells(frame: &Frame) -> usize {
    frame.cells().iter().filter(|&&cell| cell != Cell::BLANK).count()
}

#[test]
fn an_image_side_above_the_limit_is_rejected() {
    assert_eq!(get_rejected_option(Options::new().with("width", "1e12").unwrap()), "width");
    assert_eq!(get_rejected_option(Options::new().width(900).height(usize::MAX)), "height");
}

#[test]
fn typed_values_are_validated_as_flags_are() {
    assert_eq!(get_rejected_option(Options::new().frames(0)), "frames");
    assert_eq!(get_rejected_option(Options::new().fps(f64::NAN)), "fps");
    assert_eq!(get_rejected_option(Options::new().size((0, 10))), "size");
    assert_eq!(get_rejected_option(Options::new().view([f64::INFINITY, 0.0])), "view");
    assert_eq!(get_rejected_option(Options::new().scale(0.0)), "scale");
    assert_eq!(get_rejected_option(Options::new().paint(Gradient::new([]))), "paint");
}

#[test]
fn a_modified_theme_is_drawn_and_stored() {
    let background = Rgb([20, 0, 40]);
    let mut theme = Theme::NORD;
    theme.background = background;
    let modified = Scene::open("donut", Options::new().theme(theme)).unwrap();
    let expected = Scene::open("donut", Options::new().theme(Theme::NORD).bg(background)).unwrap();
    assert_eq!(modified.clip().palette[Palette::BACKGROUND], background);
    assert_eq!(modified.clip().palette, expected.clip().palette);

    let stored = ascii3d::spec::Spec::new("donut", Options::new().theme(theme)).to_string();
    assert!(stored.contains("theme = \"nord\"\nbg = \"#140028\""), "{stored}");
}

#[test]
fn a_scale_that_starts_constant_is_still_animated_in_a_row() {
    let shape = Shape::open("sphere").unwrap();
    let options = Options::new().with("scale", "0.5+0.5*smoothstep(3,4,t)").unwrap();
    let parts = [0, 1].map(|_| Part { shape: shape.clone(), options: options.clone() });
    let scene = Scene::compose(parts, Options::new().layout(Layout::Row).frames(4)).unwrap();
    // Twice the radius is four times the area.
    let ratio =
        count_inked_cells(&scene.frame(3)) as f64 / count_inked_cells(&scene.frame(0)) as f64;
    assert!((3.0..5.0).contains(&ratio), "{ratio}");
}

#[test]
fn the_triangle_limit_counts_all_objects() {
    let mesh = Mesh {
        positions: vec![Vec3::X, Vec3::Y, Vec3::Z],
        normals: vec![Vec3::Z; 3],
        triangles: vec![[0, 1, 2]; 1_200_000],
        ..Mesh::default()
    };
    let part = Part { shape: Shape::still(mesh).unwrap(), options: Options::new() };
    let result = Scene::compose(vec![part; 30], Options::new());
    assert!(matches!(result, Err(Error::Limit { found: 36_000_000, .. })), "{result:?}");
}

#[test]
fn a_diff_picture_has_room_for_its_markers_in_a_full_palette() {
    let [old, new] = ["solid:cube", "solid:octahedron"].map(|name| Shape::open(name).unwrap());
    let options = Options::new().inks(63).with("paint", "rainbow").unwrap();
    let options = options.with("paint-by", "height").unwrap().with("glyphs", "blocks").unwrap();
    let (_, frame) = ascii3d::diff::Diff::new(&old, &new, 0.0).picture(&options).unwrap();
    assert!(frame.to_string().contains("---"), "{frame}");
}
