//! A sink of your own, beside one of ours: `cargo run --example custom_sink`

use ascii3d::{Cell, Frame, GifSink, Options, Result, Scene, Sink};

/// Charts how much of the grid the shape covers in each frame.
struct Chart;

impl Sink for Chart {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        let inked = frame.cells().iter().filter(|&&cell| cell != Cell::BLANK).count();
        println!("{inked:>4} {}", "#".repeat(inked / 12));
        Ok(())
    }
}

fn main() -> Result<()> {
    let scene = Scene::open("donut", Options::new().with("frames", 24)?)?;
    let mut gif = Vec::new();
    scene.record(&mut [&mut Chart, &mut GifSink::new(scene.clip(), &mut gif)?])?;
    println!("The same pass made a GIF of {} bytes.", gif.len());
    Ok(())
}
