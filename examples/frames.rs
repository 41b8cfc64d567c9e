//! Frames as values, in a loop of your own: `cargo run --example frames`

use std::time::Duration;

use ascii3d::{Options, Result, Scene};

fn main() -> Result<()> {
    let scene = Scene::open("donut", Options::new().with("size", "60x20")?.with("frames", 75)?)?;
    let clip = scene.clip();
    for (index, frame) in scene.frames().enumerate() {
        if index > 0 {
            // Back up to the top of the last frame.
            print!("\x1b[{}A", clip.size.rows);
        }
        print!("{frame}");
        std::thread::sleep(Duration::from_secs_f64(1.0 / clip.fps));
    }
    Ok(())
}
