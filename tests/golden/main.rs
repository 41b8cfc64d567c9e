//! Goldens, `check`, `record --check`, `diff` and `build`, tested through the command.
#![cfg(feature = "cli")]

mod build;
mod changes;
#[path = "../common/mod.rs"]
mod common;
mod diff;
mod files;
mod fixtures;
mod library;
mod orphans;
mod outputs;
mod pictures;
mod signature;

use ascii3d::glam::DVec3;
use common::project::Project;
use common::solids::{Triangle, create_box, format_stl};

const GOLDEN_PATH: &str = "tests/part.golden";
const RECORD_COMMAND: &str = "record part.stl --size 32 --frames 4 -o tests/part.golden";

fn create_cube() -> Vec<Triangle> {
    create_box([0.0; 3], [10.0; 3])
}

fn transform_part(part: &[Triangle], transform: impl Fn(DVec3) -> DVec3) -> Vec<Triangle> {
    part.iter().map(|triangle| triangle.map(&transform)).collect()
}

/// Creates a project with a part and its golden.
fn record_part(part: &[Triangle]) -> Project {
    let project = Project::new();
    project.write("part.stl", format_stl(part));
    project.run(RECORD_COMMAND, 0);
    project.assert_output_contains("check tests", 0, "1 golden: 1 passed");
    project
}
