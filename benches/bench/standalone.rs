//! Benchmarks that need no other program: absolute times, and ratios between modes.

use std::time::Instant;

use ascii3d::{Options, Renderer, Scene};

use crate::harness::{ASCII3D, Bench};
use crate::peers::measure_frame_rate;

pub fn measure_glyphs(bench: &Bench) {
    let models = ["obj/teapot.obj", "stl/featuretype.STL", "svg/python.svg"];
    let mut shapes = vec![("donut", "donut".into()), ("text:Hello", "text:Hello".into())];
    shapes.extend(models.iter().filter_map(|&name| Some((name, bench.find_model(name)?))));
    println!("| Cost against `ramp` | GIF | Cast | Text | Each further frame of text |");
    println!("|---|---|---|---|---|");
    for (name, shape) in shapes {
        let costs = |glyphs: &str| {
            let flags = format!("--glyphs {glyphs}");
            let [gif, cast, text] = ["gif", "cast", "txt"].map(|format| {
                bench.measure_record(9, &shape, &format!("{flags} -o a.{format}")).cpu_seconds
            });
            [gif, cast, text, 1.0 / measure_frame_rate(bench, &shape, 4000, &flags)]
        };
        let ramp = costs("ramp");
        for glyphs in ["shape", "braille", "blocks"] {
            let ratios = costs(glyphs).into_iter().zip(ramp);
            let ratios: Vec<_> =
                ratios.map(|(cost, ramp)| format!("{:.1}x", cost / ramp)).collect();
            println!("| {name}, `{glyphs}` | {} |", ratios.join(" | "));
        }
    }

    let shapes = [bench.list_builtins(), bench.list_models()].concat();
    let rates = |shape: &String| {
        ["ramp", "shape", "braille"]
            .map(|glyphs| measure_frame_rate(bench, shape, 1000, &format!("--glyphs {glyphs}")))
    };
    let rates: Vec<_> = shapes.iter().map(rates).collect();
    println!("\n| Each further frame, of {} shapes | Median | At most 3x | Worst |", shapes.len());
    println!("|---|---|---|---|");
    for (i, glyphs) in [(1, "shape"), (2, "braille")] {
        let mut costs: Vec<_> =
            rates.iter().map(|rates| rates[0] / rates[i]).zip(&shapes).collect();
        costs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let median = costs[costs.len() / 2].0;
        let within_limit_count = costs.iter().filter(|&&(cost, _)| cost <= 3.0).count();
        let worst: Vec<_> = costs[..3]
            .iter()
            .map(|(cost, shape)| format!("{cost:.1}x for {}", shape.rsplit('/').next().unwrap()))
            .collect();
        println!("| `{glyphs}` | {median:.1}x | {within_limit_count} | {} |", worst.join(", "));
    }
}

pub fn measure_budgets(bench: &Bench) {
    println!("| Work | Result |\n|---|---|");
    println!(
        "| `show donut`, start to exit | {:.1} ms |",
        bench.measure(200, ASCII3D, &[], "show donut").wall_seconds * 1e3
    );

    let large_gif_flags = "--size 200x60 -o - --format gif --frames";
    let [one_thread, two_threads] = [1, 2].map(|jobs| {
        bench
            .measure_record(7, "donut", &format!("{large_gif_flags} 1000 --jobs {jobs}"))
            .wall_seconds
    });
    println!("| GIF at 200x60, two threads against one | {:.2}x |", one_thread / two_threads);
    let measure_single_thread = || {
        bench.measure_record(7, "donut", &format!("{large_gif_flags} 1000 --jobs 1")).wall_seconds
    };
    let two_processes = std::thread::scope(|scope| {
        let other = scope.spawn(measure_single_thread);
        measure_single_thread().midpoint(other.join().unwrap())
    });
    println!(
        "| The most that this machine gives: two separate processes against one | {:.2}x |",
        2.0 * one_thread / two_processes
    );
    let [short, long] = [200, 10_000].map(|frames| {
        bench.measure_record(1, "donut", &format!("{large_gif_flags} {frames}")).peak_megabytes
    });
    println!("| Its peak memory for 200 frames, and for 10,000 | {short:.0} MB, {long:.0} MB |");

    bench.measure_record(1, "donut", "--frames 200 --colors none -o a.cast");
    // A repaint is a move to the corner, then each row and a line break, all escaped for JSON.
    let repaint = 200 * (r#"[0.04,"o","\u001b[H"] "#.len() + 24 * (80 + r"\r\n".len()));
    println!(
        "| `.cast` with no colour, against repainting each frame | {:.2} |",
        bench.get_file_size("a.cast") / repaint as f64
    );

    for format in ["svg", "html", "png", "json", "ans", "cast"] {
        let time =
            bench.measure_record(3, "donut", &format!("--frames 200 -o a.{format}")).wall_seconds;
        println!("| 200 frames of the donut as `.{format}` | {:.0} ms |", time * 1e3);
    }

    let part = bench.create_torus(2_000);
    std::fs::create_dir(bench.get_scratch_path("parts")).unwrap();
    for i in 0..200 {
        std::fs::copy(&part, bench.get_scratch_path(&format!("parts/{i}.obj"))).unwrap();
    }
    bench.measure_record(1, "parts", "--frames 8 -o goldens/{name}.golden");
    let time = bench.measure(3, ASCII3D, &[], "check goldens").wall_seconds;
    println!(
        "| `check` on 200 goldens of 8 frames, of 2,000 triangles each | {:.0} ms |",
        time * 1e3
    );

    let shapes: Vec<_> = bench.list_builtins().into_iter().chain(bench.list_models()).collect();
    let times = shapes
        .iter()
        .map(|shape| (bench.measure_record(2, shape, "--frames 100 -o a.gif").wall_seconds, shape));
    let (time, slowest) = times.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let count = shapes.len();
    let name = slowest.rsplit('/').next().unwrap();
    println!(
        "| The slowest 100-frame GIF of {count} built-ins and models | {:.0} ms, for {name} |",
        time * 1e3
    );
}

/// Every kind of shape, style and sink, small and large, through the command and the library.
pub fn measure_scaling(bench: &Bench) {
    let small = bench.create_torus(100_000);
    let large = bench.create_torus(1_000_000);
    let mut cases = vec![
        ("donut", "donut".into(), ""),
        ("large font", "donut".into(), "font-size=48"),
        ("transparent", "donut".into(), "transparent=true"),
        ("braille", "donut".into(), "glyphs=braille"),
        ("blocks", "donut".into(), "glyphs=blocks"),
        ("clipped", "mobius-ride".into(), ""),
        ("moving height field", "wave".into(), ""),
        ("moving implicit surface", "blobs".into(), ""),
        ("the same, as a wireframe", "blobs".into(), "style=wireframe"),
        ("text", "text:Hello".into(), ""),
        ("100,000 triangles", small, ""),
        ("1,000,000 triangles", large.clone(), ""),
        ("the same, as a wireframe", large.clone(), "style=wireframe"),
        ("the same, as points", large, "style=points"),
    ];
    cases.extend(bench.find_model("glb/Duck.glb").map(|duck| ("textured", duck, "")));
    cases.extend(
        bench.find_model("stl/plate_holes.STL").map(|plate| ("long thin triangles", plate, "")),
    );
    println!(
        "| 100 frames | GIF | 10x the frames | 10x the cells | Frames alone, by the library |"
    );
    println!("|---|---|---|---|---|");
    for (name, shape, option) in cases {
        let flag = if option.is_empty() { String::new() } else { format!("--{option}") };
        let time = |runs, extra_flags| {
            bench
                .measure_record(runs, &shape, &format!("{flag} -o - --format gif {extra_flags}"))
                .wall_seconds
        };
        let base = time(3, "--frames 100 --size 80x24");
        let growth = [time(1, "--frames 1000 --size 80x24"), time(2, "--frames 100 --size 253x76")]
            .map(|time| time / base);

        let options = Options::new().with("frames", 100).unwrap();
        let options = option
            .split_once('=')
            .into_iter()
            .fold(options, |options, (name, value)| options.with(name, value).unwrap());
        let start = Instant::now();
        Scene::open(&shape, options).unwrap().record(&mut []).unwrap();
        let library = start.elapsed().as_secs_f64();
        println!(
            "| {name} | {:.0} ms | {:.1}x | {:.1}x | {:.0} ms |",
            base * 1e3,
            growth[0],
            growth[1],
            library * 1e3
        );
    }
}

/// One scene of ten objects, against ten separate scenes at the same size each.
pub fn measure_objects(bench: &Bench) {
    let shapes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(|step| bench.create_torus(step * 2000));
    let shapes = shapes.each_ref().map(String::as_str);
    let separate_seconds =
        shapes.map(|shape| bench.measure_record(3, shape, "--size 40x20 -o a.gif").cpu_seconds);
    let args = [&["record"], &shapes[..]].concat();
    let row = bench.measure(3, ASCII3D, &args, "--layout row --size 400x20 -o a.gif").cpu_seconds;
    println!(
        "Ten objects in a row take {:.2} of their time apart.",
        row / separate_seconds.iter().sum::<f64>()
    );
}

/// A frame from a camera that the caller moves, against a frame of a recording.
pub fn measure_camera(bench: &Bench) {
    println!("| Shape | A recording's frame | A camera move |\n|---|---|---|");
    for (name, shape) in
        [("donut", "donut".into()), ("100,000 triangles", bench.create_torus(100_000))]
    {
        let scene = Scene::open(shape, Options::new().frames(500)).unwrap();
        let mut renderer = Renderer::default();
        let mut frame = scene.frame(0);
        let start = Instant::now();
        scene.frames().for_each(|frame| drop(std::hint::black_box(frame)));
        let recording = start.elapsed();
        let start = Instant::now();
        for index in 0..500 {
            let mut snapshot = scene.at(0.0);
            snapshot.camera.azimuth = scene.phase(index).to_degrees();
            renderer.render(&snapshot, &mut frame);
        }
        let ratio = start.elapsed().div_duration_f64(recording);
        println!("| {name} | {} µs | {ratio:.2}x |", recording.as_micros() / 500);
    }
}
