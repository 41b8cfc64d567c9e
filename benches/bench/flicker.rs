//! Flicker: the number of cells that change between frames, compared with chafa for the same views.

use std::fs::File;
use std::process::Command;

use ascii3d::{Cell, Options, Painter, Rgb, Scene, Size};

use crate::harness::Bench;

const GRID: Size = Size { cols: 80, rows: 24 };
const WIDTH: usize = GRID.cols * 10;
const HEIGHT: usize = GRID.rows * 20;
/// Frames of a loop of 100. Each is compared with the next.
const SAMPLED_FRAMES: [usize; 6] = [0, 17, 33, 50, 67, 83];

/// Each cell's character, and its ink.
type Cells = Vec<(char, Rgb)>;

pub fn run(bench: &Bench) {
    if !bench.has_program("chafa") {
        return;
    }
    let models = ["svg/rust.svg", "svg/python.svg", "obj/teapot.obj", "stl/featuretype.STL"];
    let mut shapes: Vec<_> =
        models.iter().filter_map(|&name| Some((name, bench.find_model(name)?))).collect();
    shapes.push(("text:Hello", "text:Hello".into()));
    println!(
        "| Cells changed | In one ink | chafa's | In greys | chafa's |\n|---|--:|--:|--:|--:|"
    );
    for (name, shape) in &shapes {
        let [[mono, chafa_mono], [grey, chafa_grey]] =
            [["none"; 2], ["true", "256"]].map(|colors| count_changed_cells(bench, shape, colors));
        println!("| {name} | {mono} | {chafa_mono} | {grey} | {chafa_grey} |");
    }
}

/// The mean number of changed cells for ascii3d, then for chafa. `colors` is in the same order.
fn count_changed_cells(bench: &Bench, shape: &str, colors: [&str; 2]) -> [usize; 2] {
    let open = |base: Options, overrides: &[(&str, &str)]| {
        let grey = [("bg", "000"), ("fg", "fff"), ("paint", "000,fff")];
        let options = grey
            .iter()
            .chain(overrides)
            .try_fold(base, |options, (name, value)| options.with(name, value));
        Scene::open(shape, options.unwrap()).unwrap()
    };
    let scene = open(Options::new(), &[("colors", colors[0])]);
    // Quarter blocks of one by two pixels, under the same fit, fill the same picture.
    let high_resolution = open(
        scene.fit(),
        &[("glyphs", "blocks"), ("size", "400x120"), ("font-size", "3"), ("padding", "0")],
    );

    let mut changed = [0; 2];
    let mut painter = Painter::new(high_resolution.clip()).unwrap();
    for index in SAMPLED_FRAMES {
        let [current, next] = [index, index + 1].map(|index| {
            let pixels = painter.paint(&high_resolution.frame(index)).unwrap();
            let pixels: Vec<_> =
                pixels.iter().map(|&pixel| painter.colors()[usize::from(pixel)]).collect();
            [render_cells(&scene, index), render_chafa_cells(bench, &pixels, colors[1])]
        });
        for i in 0..2 {
            let differs =
                |(a, b): &(&(char, Rgb), &(char, Rgb))| a != b && (a.0, b.0) != (' ', ' ');
            changed[i] += current[i].iter().zip(&next[i]).filter(differs).count();
        }
    }
    changed.map(|sum| sum / SAMPLED_FRAMES.len())
}

fn render_cells(scene: &Scene, index: usize) -> Cells {
    let cell = |cell: &Cell| (cell.glyph, scene.clip().palette[cell.ink]);
    scene.frame(index).cells().iter().map(cell).collect()
}

/// Like ours, chafa's cells are characters in any ink on one background.
fn render_chafa_cells(bench: &Bench, pixels: &[Rgb], colors: &str) -> Cells {
    let path = bench.get_scratch_path("fine.png");
    let mut png = png::Encoder::new(File::create(&path).unwrap(), WIDTH as u32, HEIGHT as u32);
    png.set_color(png::ColorType::Rgb);
    png.set_compression(png::Compression::Fastest);
    let bytes: Vec<u8> = pixels.iter().flat_map(|pixel| pixel.0).collect();
    png.write_header().unwrap().write_image_data(&bytes).unwrap();

    let flags = "--symbols ascii --fg-only --work 9 --format symbols --stretch --bg black";
    let output = Command::new("chafa")
        .args(flags.split(' '))
        .args(["--colors", colors, "--size", "80x24", &path])
        .output()
        .unwrap()
        .stdout;
    let mut terminal = avt::Terminal::new(GRID.cols, GRID.rows + 1).unwrap();
    terminal.feed([String::from_utf8(output).unwrap().replace('\n', "\r\n").as_str()]);
    let cell = |cell: &avt::Cell| match cell.pen().foreground() {
        // Black on black is a space.
        Some(avt::Color::Indexed(0 | 16)) => (' ', Rgb::default()),
        Some(avt::Color::Indexed(ink)) => (cell.char(), Rgb([ink; 3])),
        _ => (cell.char(), Rgb::default()),
    };
    terminal
        .screen()
        .visible_rows()
        .take(GRID.rows)
        .flat_map(|line| line.cells().iter().map(cell))
        .collect()
}
