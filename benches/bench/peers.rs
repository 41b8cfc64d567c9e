//! ascii3d compared with other programs that do the same work.

use ascii3d::Options;
use ascii3d::spec::{Source, Spec};

use crate::harness::{ASCII3D, Bench};

const SIZES: [(usize, usize); 2] = [(80, 24), (200, 60)];
const AGG_FLAGS: &str = "--line-height 1.25 --last-frame-duration 0.04";
const FONTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fonts");

pub fn compare_gif(bench: &Bench) {
    if !bench.has_program("agg") {
        return;
    }
    let models = [
        ("logo", "svg/python.svg"),
        ("part", "stl/featuretype.STL"),
        ("teapot", "obj/teapot.obj"),
        ("logo in colour", "svg/godot.svg"),
        ("scan", "stl/bunny.stl"),
        ("textured model", "glb/DamagedHelmet.glb"),
    ];
    let mut shapes = vec![("donut", "donut".into()), ("word", "text:Hello".into())];
    shapes.extend(models.iter().filter_map(|&(name, file)| Some((name, bench.find_model(file)?))));
    println!("| 200 frames | Time | Speed against agg | Size | Size against agg | With no tint |");
    println!("|---|---|---|---|---|---|");
    for (name, shape) in &shapes {
        let source = Source::load(&Spec::new(shape, Options::new())).unwrap();
        let scene = source
            .with_image_defaults()
            .unwrap_or(source)
            .scene(Options::new().frames(200))
            .unwrap();
        let size = scene.clip().size;
        let font_size = scene.clip().font_size;
        let grid = format!("{}x{}", size.cols, size.rows);
        bench.measure_record(1, shape, &format!("--frames 200 --size {grid} -o a.cast"));
        let ascii3d_result = bench.measure_record(7, shape, "--frames 200 -o a.gif").wall_seconds;
        let flags = format!("{AGG_FLAGS} --font-size {font_size}");
        let peer_result = bench
            .measure(1, "agg", &["a.cast", "agg.gif", "--font-dir", FONTS], &flags)
            .wall_seconds;
        let bytes = bench.get_file_size("a.gif");
        // A cast has no tint, so this is the picture that agg draws.
        bench.measure_record(1, shape, "--frames 200 --tint 0 -o untinted.gif");
        println!(
            "| {name}, {grid} | {:.0} ms | {:.0}x | {:.0} KB | {:.2} | {:.2} |",
            ascii3d_result * 1e3,
            peer_result / ascii3d_result,
            bytes / 1e3,
            bytes / bench.get_file_size("agg.gif"),
            bench.get_file_size("untinted.gif") / bench.get_file_size("agg.gif"),
        );
    }
}

/// Frames per CPU second, excluding the time for startup and loading.
fn compute_frame_rate(frames: usize, measure_cpu_seconds: impl Fn(usize) -> f64) -> f64 {
    frames as f64 / (measure_cpu_seconds(frames + 1) - measure_cpu_seconds(1))
}

pub fn measure_frame_rate(bench: &Bench, shape: &str, frames: usize, flags: &str) -> f64 {
    compute_frame_rate(frames, |frames| {
        bench
            .measure_record(3, shape, &format!("{flags} --frames {frames} --jobs 1 -o -"))
            .cpu_seconds
    })
}

fn print_row(label: &str, ascii3d_result: f64, peer: &str, peer_result: f64) {
    println!("| {label} | {ascii3d_result:.0} | {peer} | {:.1}x |", ascii3d_result / peer_result);
}

pub fn compare_text(bench: &Bench) {
    let has_donut = bench.has_program("point_donut");
    let has_sloth = bench.has_program("sloth");
    let torus = bench.create_torus(1_000_000);
    let mut models = vec![("1,000,000 triangles", torus.clone(), 40)];
    models.extend(bench.find_model("obj/teapot.obj").map(|teapot| ("teapot", teapot, 2000)));
    println!(
        "| Text, `--glyphs ramp` | Frames a CPU-second | Peer | Against it |\n|---|---|---|---|"
    );

    if has_donut {
        let peer_result = compute_frame_rate(2000, |frames| {
            bench.measure(3, "point_donut", &[&frames.to_string()], "").cpu_seconds
        });
        print_row(
            "donut, 80x24",
            measure_frame_rate(bench, "donut", 10_000, ""),
            "the classic C donut",
            peer_result,
        );
    }
    if !has_sloth {
        return;
    }
    let run_sloth = |model: &str, (cols, rows), frames| {
        bench.measure(2, "sloth", &["-b", model], &format!("image -w {cols} -h {rows} -j {frames}"))
    };
    for (name, model, frames) in &models {
        for (cols, rows) in SIZES {
            let ascii3d_result = measure_frame_rate(
                bench,
                model,
                frames * 5,
                &format!("--glyphs ramp --shadows=false --size {cols}x{rows}"),
            );
            let peer_result = compute_frame_rate(*frames, |frames| {
                run_sloth(model, (cols, rows), frames).cpu_seconds
            });
            print_row(&format!("{name}, {cols}x{rows}"), ascii3d_result, "sloth", peer_result);
        }
    }
    let ascii3d_result =
        bench.measure(5, ASCII3D, &["show", &torus], "--glyphs ramp --shadows=false");
    let peer_result = run_sloth(&torus, SIZES[0], 1);
    println!(
        "\nLoading 1,000,000 triangles of OBJ and drawing one frame: {:.0} ms and {:.0} MB, which is {:.1}x \
         sloth's speed in {:.2} of its memory.",
        ascii3d_result.wall_seconds * 1e3,
        ascii3d_result.peak_megabytes,
        peer_result.wall_seconds / ascii3d_result.wall_seconds,
        ascii3d_result.peak_megabytes / peer_result.peak_megabytes,
    );
}
