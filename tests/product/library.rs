//! Loading once, and drawing from any camera.

use std::collections::BTreeMap;
use std::error::Error as _;

use ascii3d::spec::{Source, Spec};
use ascii3d::{
    Error, Frame, Glyphs, Mesh, Options, Renderer, Rgb, Scene, Shape, Size, Style, glam,
};

use crate::{parse_options, scene};

const WEDGE: &str = "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn load_wedge() -> Shape {
    Shape::from_bytes("wedge.obj", WEDGE).unwrap()
}

#[test]
fn snapshot_with_changed_camera_matches_equivalent_scene() {
    let fixed_view = Options::new().view([0, 0]).extent(1.2);
    let scene = Scene::new(load_wedge(), fixed_view.clone()).unwrap();
    let mut snapshot = scene.at(scene.phase(7));
    snapshot.camera.azimuth = 40.0;
    snapshot.camera.elevation = 25.0;
    snapshot.camera.zoom = 0.8;
    let mut frame = Frame::blank(Size { cols: 51, rows: 19 });
    Renderer::default().render(&snapshot, &mut frame);
    let equivalent_scene =
        Scene::new(load_wedge(), fixed_view.view([40, 25]).zoom(0.8).size((51, 19))).unwrap();
    assert_eq!(frame, equivalent_scene.frame(7));
}

#[test]
fn fitted_shape_fills_frame_of_any_size() {
    let donut = scene("donut", "caption=hello");
    let mut renderer = Renderer::default();
    for (cols, rows) in [(200, 20), (20, 50), (5, 2)] {
        let mut frame = Frame::blank(Size { cols, rows });
        renderer.render(&donut.at(0.0), &mut frame);
        assert_eq!(frame, scene("donut", &format!("caption=hello size={cols}x{rows}")).frame(0));
    }
    let mut tiny = Frame::blank(Size { cols: 2, rows: 1 });
    renderer.render(&donut.at(0.0), &mut tiny);
    assert_eq!(tiny.to_string(), "he\n");
    renderer.render(&donut.at(0.0), &mut Frame::default());
}

#[test]
fn orbiting_camera_equals_inverse_rotation() {
    let frame = |pose: &str| {
        Scene::new(load_wedge(), parse_options(&format!("spin=0,0,0 {pose}"))).unwrap().frame(0)
    };
    for (view, rotate) in [("35,0", "0,-35,0"), ("0,50", "50,0,0"), ("0,0,20", "0,0,20")] {
        assert_eq!(frame(&format!("view={view}")), frame(&format!("rotate={rotate}")));
    }
}

#[test]
fn reused_renderer_does_not_allocate() {
    for glyphs in [Glyphs::Ramp, Glyphs::Shape, Glyphs::Braille, Glyphs::Blocks] {
        for style in [Style::Solid, Style::Wireframe, Style::Points] {
            let moving = parse_options("rotate=0,30*sin(t),0").glyphs(glyphs).style(style);
            let scene = Scene::new(load_wedge(), moving).unwrap();
            let mut renderer = Renderer::default();
            let mut frame = scene.frame(0);
            let mut orbit = || {
                for step in 0..12 {
                    let mut snapshot = scene.at(step.into());
                    snapshot.camera.azimuth = f64::from(step) * 30.0;
                    renderer.render(&snapshot, &mut frame);
                }
            };
            orbit();
            assert_eq!(allocation_counter::measure(orbit).count_total, 0, "{glyphs:?} {style:?}");
        }
    }
}

#[test]
fn custom_mesh_matches_loaded_model() {
    let positions =
        [[0., 0., 0.], [2., 0., 0.], [0., 1., 0.], [0., 0., 3.]].map(glam::Vec3::from).into();
    let triangles = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [2, 3, 1]];
    let custom = Shape::still(Mesh { positions, triangles, ..Mesh::default() }).unwrap();
    let [custom, loaded] =
        [custom, load_wedge()].map(|shape| Scene::new(shape, Options::new()).unwrap());
    assert_eq!(custom.frame(3), loaded.frame(3));
}

#[test]
fn resolver_provides_material_files() {
    let model = format!("mtllib C:\\art\\Wedge.MTL\nusemtl red\n{WEDGE}");
    let files = [("wedge.obj", &*model), ("wedge.mtl", "newmtl red\nKd 1 0 0")];
    let files = BTreeMap::from(files.map(|(name, text)| (name.into(), text.into())));
    let source = Source::load_from(&Spec::new("wedge.obj", Options::new()), files).unwrap();
    assert_eq!(source.inputs.warnings, [""; 0]);
    let scene = source.scene(Options::new()).unwrap();
    let inks = &scene.clip().palette.colors()[2..];
    assert!(
        inks.iter().any(|&Rgb([red, green, blue])| red > 240 && green.max(blue) < 80),
        "{inks:?}"
    );
}

#[test]
fn typed_options_are_validated_like_flags() {
    let error = |options| Scene::new(load_wedge(), options).unwrap_err();
    assert_eq!(error(Options::new().frames(0)).to_string(), "frames: `0` must be above zero");
    assert!(error(Options::new().spin([f64::NAN; 3])).to_string().starts_with("spin: "));
    let oversized = error(Options::new().size((1920, 1080)));
    assert!(oversized.source().is_none());
    let Error::Option { cause, .. } = oversized else { panic!("{oversized}") };
    assert!(matches!(*cause, Error::Limit { found: 1920, hint: Some(_), .. }));
}

#[cfg(feature = "ratatui")]
#[test]
fn widget_draws_frame_in_its_area() {
    use ratatui::prelude::{Buffer, Color, Rect, StatefulWidget};

    let donut = scene("donut", "size=30x10");
    let mut buffer = Buffer::empty(Rect::new(0, 0, 40, 12));
    donut.at(0.0).render(
        Rect::new(4, 1, 30, 10),
        &mut buffer,
        &mut ascii3d::widget::Canvas::default(),
    );
    for (index, cell) in (0..).zip(donut.frame(0).cells()) {
        let drawn = &buffer[(4 + index % 30, 1 + index / 30)];
        let Rgb([r, g, b]) = donut.clip().palette[cell.ink];
        assert_eq!((drawn.symbol(), drawn.fg), (&*cell.glyph.to_string(), Color::Rgb(r, g, b)));
    }
    assert_eq!(buffer[(0, 0)].bg, Color::Reset);
}
