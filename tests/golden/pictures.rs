//! The project's own goldens. `ASCII3D_UPDATE=1 cargo test --test golden pictures` writes them again.

use std::collections::BTreeSet;

use ascii3d::{Cell, Options, Scene};
use serde_json::Value;

use crate::common::project::Project;

const GOLDEN_DIRECTORY: &str = "tests/goldens";

/// The names that the schema lists for an option, so that a new one is never left out.
fn list_schema_values(option: &str, list: &str) -> Vec<String> {
    let mut schema: Value = serde_json::from_str(&Project::new().run("schema", 0)).unwrap();
    serde_json::from_value(schema["properties"][option][list].take()).unwrap()
}

fn open_scene(shape: &str, options: &[(&str, &str)]) -> Scene {
    let options =
        options.iter().try_fold(Options::new(), |options, (name, value)| options.with(name, value));
    Scene::open(shape, options.unwrap()).unwrap()
}

#[test]
fn every_builtin_style_and_glyph_mode_has_its_golden() {
    let mut expected = BTreeSet::new();
    let mut check_golden = |name: String, shape: &str, options: &[(&str, &str)]| {
        let options = [&[("size", "32x12"), ("frames", "3")], options].concat();
        open_scene(shape, &options).assert_golden(format!("{GOLDEN_DIRECTORY}/{name}.golden"));
        expected.insert(name + ".golden");
    };
    for shape in list_schema_values("shape", "examples") {
        check_golden(shape.clone(), &shape, &[]);
    }
    for style in list_schema_values("style", "enum") {
        for glyphs in list_schema_values("glyphs", "enum") {
            check_golden(
                format!("{style}-{glyphs}"),
                "donut",
                &[("style", &style), ("glyphs", &glyphs)],
            );
        }
    }
    check_golden("text".into(), "text:Hi", &[("caption", "A caption"), ("theme", "light")]);

    let files = std::fs::read_dir(GOLDEN_DIRECTORY).unwrap();
    let found: BTreeSet<_> =
        files.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(found, expected);
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_ascii3d"));
    command.args(["check", GOLDEN_DIRECTORY]).assert().success();
}

/// Goldens are rendered under their stored fit, so they cannot show that a new fit is good.
#[test]
fn the_fit_fills_the_grid_and_cuts_nothing_off() {
    // The camera of the ride is on the strip.
    for shape in
        list_schema_values("shape", "examples").iter().filter(|shape| *shape != "mobius-ride")
    {
        // At half the zoom on twice the grid, the fitted grid is the middle half.
        let scene = open_scene(shape, &[("size", "120x48"), ("zoom", "0.5"), ("frames", "12")]);
        let mut max_extent: f64 = 0.0;
        for frame in scene.frames() {
            for (index, _) in
                frame.cells().iter().enumerate().filter(|(_, cell)| **cell != Cell::BLANK)
            {
                let x = (index % 120) as f64 - 59.5;
                let y = (index / 120) as f64 - 23.5;
                max_extent = max_extent.max(x.abs() / 30.0).max(y.abs() / 12.0);
            }
        }
        assert!(
            (0.75..1.0).contains(&max_extent),
            "{shape} reaches {max_extent} of the way to the edge"
        );
    }
}
