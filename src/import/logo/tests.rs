use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::Vec2;
use image::{ImageFormat, Rgba, RgbaImage};

use super::*;
use crate::Rgb;
use crate::mesh::to_position_key;

const RED: Rgb = Rgb([255, 0, 0]);
const BLUE: Rgb = Rgb([0, 0, 255]);
const SQUARE: &str = "<rect x='10' y='10' width='40' height='40'";

const EXTRUSION: Extrusion = Extrusion { depth: 0.0, font: None, is_dark: true };

fn load_logo(name: &str, bytes: &[u8], extrusion: Extrusion, inputs: &mut Inputs) -> Result<Mesh> {
    let mesh = read(bytes, Path::new(name), &extrusion, inputs)?;
    Ok(crate::Shape::still(mesh)?.base_mesh().clone())
}

pub(super) fn create_svg(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'>{body}</svg>")
}

fn load_svg(body: &str, depth: f32) -> Mesh {
    let extrusion = Extrusion { depth, ..EXTRUSION };
    load_logo("logo.SVG", create_svg(body).as_bytes(), extrusion, &mut Inputs::default()).unwrap()
}

pub(super) fn encode_image(
    side: u32,
    format: ImageFormat,
    pixel: impl Fn(Vec2) -> [u8; 4],
) -> Vec<u8> {
    let get_pixel = |x, y| Rgba(pixel(Vec2::new(x as f32, y as f32) + 0.5));
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::DynamicImage::from(RgbaImage::from_fn(side, side, get_pixel));
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn load_png(side: u32, pixel: impl Fn(Vec2) -> [u8; 4]) -> Result<Mesh> {
    load_logo(
        "logo.png",
        &encode_image(side, ImageFormat::Png, pixel),
        EXTRUSION,
        &mut Inputs::default(),
    )
}

/// Returns the colour of the slab at `(x, y)`, or `None` if the point is outside it.
fn sample_color(mesh: &Mesh, x: f32, y: f32) -> Option<Rgb> {
    mesh.triangles.iter().enumerate().find_map(|(index, triangle)| {
        let [a, b, c] =
            triangle.map(|vertex| mesh.positions[vertex as usize].truncate() - Vec2::new(x, y));
        let areas = glam::Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let is_inside = areas.min_element() >= 0.0 && areas.element_sum() > 0.0;
        is_inside.then(|| mesh.get_base_color(index, areas / areas.element_sum()))
    })
}

#[track_caller]
fn assert_color(actual: Option<Rgb>, expected: [u8; 3]) {
    assert!(
        actual.is_some_and(|color| bitmap::max_channel_difference(color, Rgb(expected)) <= 4),
        "{actual:?}"
    );
}

fn load_text(letters: &str) -> Result<Mesh> {
    let mesh =
        extrude_text(letters, &Extrusion { depth: 0.25, ..EXTRUSION }, &mut Inputs::default())?;
    Ok(crate::Shape::still(mesh)?.base_mesh().clone())
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 0.01, "{actual} is not {expected}");
}

/// Asserts that every edge is traversed equally often in each direction.
#[track_caller]
fn assert_closed(mesh: &Mesh) {
    let mut edge_balance = BTreeMap::new();
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| to_position_key(mesh.positions[vertex as usize]));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edge_balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    assert!(edge_balance.values().all(|&edge_balance| edge_balance == 0));
}

#[test]
fn frame_is_closed_with_outward_normals() {
    let mesh =
        load_svg("<path fill-rule='evenodd' d='M10 10h40v40h-40z M20 20h20v20h-20z'/>", 0.25);
    assert_closed(&mesh);
    assert_near(mesh.measure().volume, 1200.0 * 10.0);
    assert_near(mesh.measure().area, 2400.0 + 240.0 * 10.0);
    assert_eq!((mesh.extract_edges().sharp.len(), mesh.materials.len()), (24, 0));
    assert!(
        mesh.positions.iter().zip(&mesh.normals).all(|(point, normal)| point.z * normal.z >= 0.0)
    );
}

#[test]
fn disc_has_smooth_wall_and_few_triangles() {
    let mesh = load_svg("<circle cx='50' cy='50' r='40'/>", 0.1);
    assert_near(mesh.measure().volume, PI * 1600.0 * 8.0);
    let edges = mesh.extract_edges();
    assert_eq!(edges.sharp.len(), 2 * edges.smooth.len());
    assert!(mesh.triangles.len() < 300);
}

#[test]
fn logo_is_upright_and_unmirrored() {
    let drawn = load_svg("<path d='M0 0h60L0 60z'/>", 0.0);
    let traced =
        load_png(64, |point| [0, 0, 0, if point.x + point.y < 60.0 { 255 } else { 0 }]).unwrap();
    for actual in [drawn.measure(), traced.measure()] {
        let centroid_offset = actual.centroid - actual.min.midpoint(actual.max);
        assert!(centroid_offset.x < -9.0 && centroid_offset.y > 9.0, "{centroid_offset}");
    }
}

#[test]
fn svg_features_cover_the_area_that_they_paint() {
    let line = "<path d='M10 50h80' stroke='red' stroke-width='10'";
    let corner = "<rect width='30' height='30'";
    for (body, area) in [
        ("<path d='M10 10h40v40h-40z M20 20h20v20h-20z'/>".into(), 1600.0),
        ("<path d='M10 50a40 40 0 0 1 80 0z'/>".into(), PI * 800.0),
        (format!("{line}/>"), 800.0),
        (format!("{line} stroke-linecap='round'/>"), 800.0 + PI * 25.0),
        (format!("{line} stroke-dasharray='10'/>"), 400.0),
        (format!("{line} transform='scale(1 .5)'/>"), 400.0),
        (format!("{SQUARE} id='a'/><use href='#a' x='20'/>"), 2400.0),
        (format!("{SQUARE} transform='translate(70)'/>"), 800.0),
        (format!("{SQUARE}/>{corner} opacity='0'/>{corner} visibility='hidden'/>"), 1600.0),
        (format!("<clipPath id='c'>{corner}/></clipPath>{SQUARE} clip-path='url(#c)'/>"), 400.0),
        (
            format!(
                "<mask id='m'>{SQUARE} fill='#fff'/>{corner}/></mask>{SQUARE} mask='url(#m)'/>"
            ),
            1200.0,
        ),
        (format!("{SQUARE} fill='red'/>{corner} fill='blue'/>"), 2100.0),
    ] {
        assert_near(load_svg(&body, 0.0).measure().area, area);
        assert_closed(&load_svg(&body, 0.2));
    }
}

#[test]
fn white_backdrop_is_removed_and_colored_backdrop_is_kept() {
    let mark = format!("{SQUARE} fill='red'/><path d='M20 20h9v9h-9z' fill='#fff'/>");
    for backdrop in [
        "<rect width='100%' height='100%' fill='white'/>",
        "<path id='page' d='M5 5h60v60H5z' fill='#fafafa'/>",
        "<style>svg{background:#fff}</style>",
    ] {
        let mesh = load_svg(&format!("{backdrop}{mark}"), 0.0);
        assert_near(mesh.measure().area, 1600.0);
        assert_color(sample_color(&mesh, 25.0, 25.0), [255; 3]);
    }
    for fill in ["blue", "black"] {
        let mesh = load_svg(&format!("<rect width='100' height='100' fill='{fill}'/>{mark}"), 0.0);
        assert_near(mesh.measure().area, 10_000.0);
    }
    assert_near(load_svg(&format!("{SQUARE} fill='white'/>"), 0.0).measure().area, 1600.0);
}

#[test]
fn texture_keeps_gradients_and_has_no_fringe() {
    let stops = "<stop stop-color='#c80000'/><stop offset='1' stop-color='#0000c8'/>";
    let body = format!("<linearGradient id='g'>{stops}</linearGradient>{SQUARE} fill='url(#g)'/>");
    let mesh = load_svg(&body, 0.5);
    assert_eq!((mesh.materials.len(), mesh.triangles.len()), (1, 12));
    assert!(mesh.positions.iter().all(|position| (position.z.abs() - 10.0).abs() < 0.05));
    assert_color(sample_color(&mesh, 10.1, 20.0), [200, 0, 0]);
    assert_color(sample_color(&mesh, 40.0, 20.0), [50, 0, 150]);

    let disc = load_svg("<circle cx='50' cy='50' r='40' fill='blue'/>", 0.1);
    let texture = disc.materials[0].texture.as_ref().unwrap();
    let grid = (0..10_000).map(|i| Vec2::new((i % 100) as f32, (i / 100) as f32) / 99.01);
    grid.for_each(|uv| assert_color(Some(texture.at(uv)), BLUE.0));
}

#[test]
fn translucent_shape_is_solid_and_composited_over_background() {
    let body = create_svg(&format!(
        "{SQUARE} fill='red'/><circle cx='70' cy='30' r='20' fill='blue' opacity='.25'/>"
    ));
    for (is_dark, expected) in [(true, [0, 0, 64]), (false, [191, 191, 255])] {
        let extrusion = Extrusion { is_dark, ..EXTRUSION };
        let mesh = load_logo("a.svg", body.as_bytes(), extrusion, &mut Inputs::default()).unwrap();
        assert_near(mesh.measure().area, 1600.0 + PI * 400.0);
        assert_color(sample_color(&mesh, 70.0, 20.0), expected);
    }
}

#[test]
fn soft_shadow_is_excluded_from_outline() {
    let mesh = load_svg(
        &format!("{SQUARE} fill='red' style='filter:drop-shadow(2px 2px 3px #0008)'/>"),
        0.0,
    );
    assert_near(mesh.measure().area, 1600.0);
}

#[test]
fn small_mark_on_large_page_is_traced_accurately() {
    let invisible = "<rect width='100' height='100' fill='#0000'/>";
    let mesh = load_svg(&format!("{invisible}<circle cx='50' cy='50' r='.3'/>"), 0.0);
    assert_near(mesh.measure().area, PI * 0.09);
}

#[test]
fn near_black_is_untextured_but_navy_is_textured() {
    for (fill, count) in [("#333", 0), ("#24292f", 0), ("#fefefe", 0), ("#001f3f", 1), ("#777", 1)]
    {
        assert_eq!(
            load_svg(&format!("{SQUARE} fill='{fill}'/>"), 0.1).materials.len(),
            count,
            "{fill}"
        );
    }
}

#[test]
fn border_of_opaque_image_is_background_unless_it_has_hue() {
    for (border, area) in
        [([255; 3], 4096.0), ([0; 3], 4096.0), ([128; 3], 4096.0), ([0, 0, 255], 16_384.0)]
    {
        let [r, g, b] = border;
        let is_mark = |point: Vec2| (point - 64.0).abs().max_element() < 32.0;
        let pixel = |point| if is_mark(point) { [255, 0, 0, 255] } else { [r, g, b, 255] };
        let file = encode_image(128, ImageFormat::Jpeg, pixel);
        let mesh = load_logo("a.jpg", &file, EXTRUSION, &mut Inputs::default()).unwrap();
        assert_near(mesh.measure().area, area);
        assert_color(sample_color(&mesh, 64.0, 64.0), RED.0);
    }
}

#[test]
fn noise_is_traced_into_a_closed_solid() {
    let noise = |point: Vec2| {
        ((point.x * 131.0 + point.y * point.x * 17.0) as u32).wrapping_mul(2_654_435_761) >> 24
    };
    let file = encode_image(96, ImageFormat::Png, |point| [255, 0, 0, noise(point) as u8]);
    let extrusion = Extrusion { depth: 0.1, ..EXTRUSION };
    assert_closed(&load_logo("a.png", &file, extrusion, &mut Inputs::default()).unwrap());
}

#[test]
fn png_ring_is_traced_by_alpha_or_contrast_without_fringe() {
    let coverage = |point: Vec2| {
        let ring = (10.5 - (point.distance(Vec2::splat(64.0)) - 50.0).abs()).clamp(0.0, 1.0);
        (ring * 255.0) as u8
    };
    let by_alpha = load_png(128, |point| [255, 0, 0, coverage(point)]);
    let on_white = load_png(128, |point| [255, 255 - coverage(point), 255 - coverage(point), 255]);
    for mesh in [by_alpha.unwrap(), on_white.unwrap()] {
        assert_near(mesh.measure().area, PI * (3600.0 - 1600.0));
        let texture = mesh.materials[0].texture.as_ref().unwrap();
        assert!(mesh.uvs.iter().all(|&uv| texture.at(uv) == RED));
    }
    assert!(load_png(128, |point| [0, 0, 0, coverage(point)]).unwrap().materials.is_empty());
    let blurred = |point: Vec2| ((point.distance(Vec2::splat(64.0)) - 50.0) * 128.0) as u8;
    assert!(
        load_png(128, |point| [blurred(point), blurred(point), blurred(point), 255])
            .unwrap()
            .materials
            .is_empty()
    );
    assert!(
        load_png(8, |_| [9, 9, 9, 255]).unwrap_err().to_string().contains("nothing stands out")
    );
}

#[test]
fn large_png_keeps_its_size_and_drops_speckles() {
    let is_foreground =
        |point: Vec2| point.min_element() > 500.0 || point.distance(Vec2::splat(20.0)) < 2.0;
    let actual = load_png(1000, |point| [0, 0, 0, if is_foreground(point) { 255 } else { 0 }])
        .unwrap()
        .measure();
    assert_near(actual.area, 250_000.0);
    assert_near(actual.min.x, 500.0);
}

#[test]
fn glyphs_are_closed_with_unit_cap_height() {
    let actual = load_text("L").unwrap().measure();
    assert_near(actual.max.y - actual.min.y, 1.0);
    assert_near(actual.max.z - actual.min.z, 0.25);
    assert!(actual.centroid.x < 0.0 && actual.centroid.y < 0.5);
    assert_closed(&load_text("Hello, wörld & 8@").unwrap());
    assert_eq!(load_text("e\u{301}").unwrap().positions, load_text("é").unwrap().positions);
}

#[test]
fn lines_are_centered_and_spaced_by_glyph_bounds() {
    let [one, two] = ["H", "HH\\nH"].map(|letters| load_text(letters).unwrap().measure());
    assert_near(two.volume, 3.0 * one.volume);
    assert_near(two.max.x - two.min.x, 2.0 * (one.max.x - one.min.x) + 0.17);
    assert!(two.centroid.x.abs() < 0.01 && two.min.y < -1.0);
    assert_eq!(load_text("HH\r\nH\n").unwrap().measure(), two);
}

#[test]
fn invalid_text_is_rejected() {
    assert!(load_text(" \\n ").unwrap_err().to_string().contains("blank"));
    assert!(load_text("a漢").unwrap_err().to_string().contains("`漢` (U+6F22)"));
    assert!(text::layout_text("a", b"not a font".into()).is_err());
}

#[test]
fn combining_accent_is_positioned_on_its_base() {
    assert_eq!(load_text("e\u{301}").unwrap().positions, load_text("é").unwrap().positions);
    let size = |text| {
        let positions = load_text(text).unwrap().positions.into_iter();
        positions.clone().reduce(glam::Vec3::max).unwrap()
            - positions.reduce(glam::Vec3::min).unwrap()
    };
    let bare = size("x");
    let accented = size("x\u{301}");
    assert!(accented.y > 1.2 * bare.y && accented.x < 1.2 * bare.x, "{bare} {accented}");
}

#[test]
fn long_text_wraps_into_even_lines() {
    for (input, lines) in [
        ("Home Assistant", "Home|Assistant"),
        ("Stable Diffusion WebUI", "Stable|Diffusion|WebUI"),
        ("one two three four five", "one two|three|four five"),
        ("a b c d e f g h i j", "a b c d e|f g h i j"),
        ("typescript-eslint", "typescript-|eslint"),
        ("create-react", "create-react"),
        ("eslint-plugin-import-resolver", "eslint-|plugin-|import-|resolver"),
        ("Stable\u{a0}Diffusion\u{a0}WebUI", "Stable Diffusion WebUI"),
    ] {
        assert_eq!(text::wrap::wrap_paragraph(input).join("|"), lines);
    }
    let [wrapped, broken] =
        ["a b c d e f g h i j", "a b c d e\nf g h i j"].map(|text| load_text(text).unwrap());
    assert_eq!(wrapped.positions, broken.positions);
}

#[test]
fn text_follows_bidi_order_and_skips_invisible_characters() {
    let get_positions = |text| load_text(text).unwrap().positions;
    assert_eq!(get_positions("\u{202e}ab(c"), get_positions("c)ba"));
    assert_eq!(get_positions("a\u{fe0f}b\u{200b}c"), get_positions("abc"));
    // A ligature would make one arrow of these.
    let volume = |text| load_text(text).unwrap().measure().volume;
    assert_near(volume("->"), volume("-") + volume(">"));
}
