//! Light, paints and themes.

use std::collections::BTreeSet;

use ascii3d::glam::Vec3;
use ascii3d::{Cell, Frame, Material, Mesh, Rgb, Scene, Shape};

use crate::{find_inked_cells, list_names, parse_options, scene};

const RAMP: &str = ".,-~:;=!*#$@";

/// Relative luminance, as the web's accessibility guidelines define it.
fn compute_luminance(color: Rgb) -> f64 {
    let [r, g, b] = color.0.map(|c| match f64::from(c) / 255.0 {
        c @ ..=0.04045 => c / 12.92,
        c => libm::pow((c + 0.055) / 1.055, 2.4),
    });
    0.2126 * r + 0.7152 * g + 0.0722 * b
}

fn get_cell(frame: &Frame, col: usize, row: usize) -> Cell {
    frame.cells()[row * frame.size().cols + col]
}

fn collect_glyphs(frames: impl IntoIterator<Item = Frame>) -> BTreeSet<char> {
    frames
        .into_iter()
        .flat_map(|frame| frame.to_string().chars().collect::<Vec<_>>())
        .filter(|c| !c.is_whitespace())
        .collect()
}

#[test]
fn every_ink_contrasts_with_background() {
    let backgrounds = ["bg=777", "bg=ff0000", "bg=fff"].map(String::from);
    for theme in list_names("themes").iter().map(|name| format!("theme={name}")).chain(backgrounds)
    {
        for paint in [
            "",
            "paint=000",
            "paint=fff,777,000",
            "paint=viridis paint-by=depth",
            "paint-by=normal glyphs=blocks",
        ] {
            let cube = scene("cube", &format!("{theme} {paint}"));
            let [background, inks @ ..] = cube.clip().palette.colors() else { panic!() };
            for &ink in inks {
                let [a, b] = [ink, *background].map(|color| compute_luminance(color) + 0.05);
                assert!(a.max(b) / a.min(b) > 1.99, "{theme} {paint}: {ink}");
            }
        }
    }
}

#[test]
fn lit_side_is_lighter_in_every_theme() {
    for (theme, more_ink_is_lighter) in
        [("theme=dark", true), ("theme=light", false), ("bg=eee", false)]
    {
        let sphere = scene("sphere", &format!("light=1,0,0.5 {theme}"));
        let [shadow, lit] = [22, 55].map(|col| get_cell(&sphere.frame(0), col, 12));
        assert_eq!(RAMP.find(lit.glyph) > RAMP.find(shadow.glyph), more_ink_is_lighter, "{theme}");
        let palette = &sphere.clip().palette;
        assert!(
            compute_luminance(palette[lit.ink]) > compute_luminance(palette[shadow.ink]),
            "{theme}"
        );
    }
}

#[test]
fn default_light_spans_ramp_and_distinguishes_cube_faces() {
    assert_eq!(collect_glyphs(scene("donut", "").frames()), RAMP.chars().collect());
    assert_eq!(
        collect_glyphs([scene("x^2+y^2+z^2=1", "size=200x100").frame(0)]),
        RAMP.chars().collect()
    );
    for theme in ["dark", "light"] {
        assert_eq!(
            collect_glyphs([scene("cube", &format!("theme={theme}")).frame(0)]).len(),
            3,
            "{theme}"
        );
    }
}

#[test]
fn single_paint_is_exact_and_no_colour_uses_foreground() {
    for (flags, color) in
        [("paint=f80", [255, 136, 0]), ("paint=f80 colors=none fg=0f0", [0, 255, 0])]
    {
        let donut = scene("donut", flags);
        let frame = donut.frame(0);
        let inks = find_inked_cells(&frame)
            .into_iter()
            .map(|(col, row)| donut.clip().palette[get_cell(&frame, col, row).ink]);
        assert_eq!(inks.collect::<BTreeSet<_>>(), [Rgb(color)].into());
    }
}

#[test]
fn paint_by_gradients_have_documented_direction() {
    let redness = |paint_by: &str, (col, row)| {
        let sphere = scene("sphere", &format!("rotate=0,0,0 paint=44f,f44 paint-by={paint_by}"));
        let [r, _, b] = sphere.clip().palette[get_cell(&sphere.frame(0), col, row).ink].0;
        i32::from(r) - i32::from(b)
    };
    let top = (40, 2);
    let middle = (40, 12);
    let bottom = (40, 21);
    let left = (21, 12);
    let right = (58, 12);
    assert!(redness("height", top) > 50 && redness("height", bottom) < -50);
    assert!(redness("depth", middle) > redness("depth", left) + 20);
    assert!(redness("normal", right) > 50 && redness("normal", left) < -50);
}

#[test]
fn materials_keep_their_colours() {
    let colors = [Rgb([230, 40, 40]), Rgb([60, 200, 90])];
    let mesh = Mesh {
        positions: vec![Vec3::NEG_X, Vec3::NEG_Y, Vec3::Y, Vec3::X],
        triangles: vec![[0, 1, 2], [3, 2, 1]],
        materials: colors.map(|color| Material { color, texture: None }).into(),
        triangle_materials: vec![0, 1],
        ..Mesh::default()
    };
    let sheet = Scene::new(
        Shape::still(mesh).unwrap(),
        parse_options("spin=0,0,0 rotate=0,0,0 light=0,0,1"),
    )
    .unwrap();
    // An ink is brighter than its material, in the same hue.
    for (col, color) in [30, 50].into_iter().zip(colors) {
        let ink = sheet.clip().palette[get_cell(&sheet.frame(0), col, 12).ink];
        let [actual, expected] =
            [ink, color].map(|rgb| Vec3::from(rgb.0.map(f32::from)).normalize());
        assert!(actual.dot(expected) > 0.97, "{ink} for {color}");
    }
}

#[test]
fn palette_weights_face_colours_by_area() {
    let small_face = "f 1 2 3\n";
    let obj = format!(
        "v 0 0 1 1 0 0\nv .01 0 1 1 0 0\nv 0 .01 1 1 0 0\nv 0 0 0 0 0 1\nv 9 0 0 0 0 1\nv 0 9 0 0 0 1\n\
         {small_face}f 4 5 6\n{}",
        small_face.repeat(20_000)
    );
    let shape = ascii3d::Shape::from_bytes("a.obj", obj).unwrap();
    let scene = ascii3d::Scene::new(shape, crate::parse_options("view=front")).unwrap();
    let frame = scene.frame(0);
    let palette = &scene.clip().palette;
    let inks =
        frame.cells().iter().filter(|cell| cell.glyph != ' ').map(|cell| palette[cell.ink].0);
    let (blue, other): (Vec<_>, Vec<_>) = inks.partition(|[r, _, b]| b > r);
    assert!(blue.len() > 50 * other.len(), "{} against {}", blue.len(), other.len());
}
