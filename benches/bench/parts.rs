//! Regression checks of parts: `diff`, goldens and `build`.

use std::fs;

use crate::harness::{ASCII3D, Bench, ResourceUsage};

fn print_row(label: &str, usage: ResourceUsage, baseline: ResourceUsage) {
    let time = usage.wall_seconds * 1e3;
    let ratio = usage.wall_seconds / baseline.wall_seconds;
    println!("| {label} | {time:.0} ms | {ratio:.1}x | {:.0} MB |", usage.peak_megabytes);
}

pub fn run(bench: &Bench) {
    println!(
        "| `diff` of 100,000 triangles | Time | Against `info` on both | Memory |\n|---|---|---|---|"
    );
    let old = bench.create_torus(100_000);
    let finer = bench.create_torus(110_000);
    let dented = fs::read_to_string(&old).unwrap().replacen("v 3.000000", "v 2.900000", 1);
    fs::write(bench.get_scratch_path("dented.obj"), dented).unwrap();
    let info_usage = bench.measure(3, ASCII3D, &["info", &old, &finer], "");
    for (label, new) in [("The same", &*old), ("One dent", "dented.obj"), ("Meshed afresh", &finer)]
    {
        // As a diff driver, it succeeds even if the shapes differ.
        print_row(
            label,
            bench.measure(3, ASCII3D, &["diff", "--git", "a", &old, ".", ".", new, ".", "."], ""),
            info_usage,
        );
    }

    println!(
        "\n| 200 parts of 2,000 triangles, 8 frames each | Time | Against their text | Memory |\n|---|---|---|---|"
    );
    let part = fs::read_to_string(bench.create_torus(2_000)).unwrap();
    fs::create_dir_all(bench.get_scratch_path("many")).unwrap();
    let write_parts = |text: &str| {
        (0..200).for_each(|i| {
            fs::write(bench.get_scratch_path(&format!("many/{i}.obj")), text).unwrap();
        });
    };
    write_parts(&part);
    let manifest = "[[record]]\nshape = 'many'\nframes = 8\noutput = 'kept/{path}.golden'";
    fs::write(bench.get_scratch_path("ascii3d.toml"), manifest).unwrap();
    let text = bench.measure_record(3, "many", "--frames 8 -o text/{name}.txt");
    print_row("`build`, from nothing", bench.measure(1, ASCII3D, &[], "build"), text);
    print_row("`build`, with nothing to do", bench.measure(3, ASCII3D, &[], "build"), text);
    print_row("`check`", bench.measure(3, ASCII3D, &[], "check kept"), text);
    write_parts(&part.replacen("v 3.000000", "v 3.000001", 1));
    print_row(
        "`check`, with every part saved again",
        bench.measure(3, ASCII3D, &[], "check kept"),
        text,
    );
}
