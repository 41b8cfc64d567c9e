//! A mesh of your own, saved as `pyramid.gif`: `cargo run --example custom_shape`

use ascii3d::glam::vec3;
use ascii3d::{Mesh, Options, Result, Scene, Shape};

fn pyramid(height: f32) -> Mesh {
    let base = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)].map(|(x, z)| vec3(x, 0.0, z));
    Mesh {
        positions: base.into_iter().chain([vec3(0.0, height, 0.0)]).collect(),
        triangles: vec![[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4], [0, 3, 2], [0, 2, 1]],
        ..Mesh::default()
    }
}

fn main() -> Result<()> {
    // `Shape::still` takes one mesh. This one breathes as the phase goes from 0 to tau.
    let shape = Shape::moving(|t| pyramid(1.4 + 0.4 * libm::cos(t) as f32))?;
    let scene = Scene::new(shape, Options::new().with("glyphs", "shape")?.with("paint", "amber")?)?;
    print!("{}", scene.frame(0));
    scene.save(["pyramid.gif"])
}
