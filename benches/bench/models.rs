//! Loading a 3MF against unzipping and parsing it, and an animation against its rest pose.

#[path = "../../tests/common/zip.rs"]
mod zip;

use std::fmt::Write;
use std::fs;
use std::hint::black_box;
use std::time::Instant;

use ascii3d::Shape;
use quick_xml::events::Event;

use crate::harness::Bench;

pub fn run(bench: &Bench) {
    let mut files =
        vec![("1,000,000 triangles", convert_obj_to_3mf(&bench.create_torus(1_000_000)))];
    let public = ["3mf/cube_gears.3mf", "3mf/featuretype.3MF", "3mf/sphere_logo.3mf"];
    files.extend(
        public.iter().filter_map(|&name| Some((name, fs::read(bench.find_model(name)?).unwrap()))),
    );
    println!("| 3MF | Loading | Against unzipping it and parsing its XML |\n|---|---|---|");
    for (name, bytes) in files {
        let load_seconds =
            measure_min_seconds(|| drop(Shape::from_bytes("a.3mf", &*bytes).unwrap()));
        println!(
            "| {name} | {:.1} ms | {:.2}x |",
            load_seconds * 1e3,
            load_seconds / measure_min_seconds(|| parse_package_xml(&bytes))
        );
    }

    println!("\n| Animated, against the rest pose | GIF | 2,000 frames of text |\n|---|---|---|");
    for name in ["glb/Fox.glb", "glb/CesiumMilkTruck.glb", "gltf/AnimatedMorphCube.gltf"] {
        let Some(model) = bench.find_model(name) else { continue };
        let [gif, text] = ["-o a.gif", "--frames 2000 -o a.txt"].map(|flags| {
            let cost = |animation| {
                bench
                    .measure_record(5, &model, &format!("{flags} --animation {animation}"))
                    .cpu_seconds
            };
            cost("0") / cost("none")
        });
        println!("| {name} | {gif:.2}x | {text:.2}x |");
    }
}

/// The minimum duration of five runs, in seconds.
fn measure_min_seconds(operation: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        operation();
        start.elapsed().as_secs_f64()
    };
    (0..5).map(time).fold(f64::MAX, f64::min)
}

/// Visits every tag and attribute of a package's models, and does nothing with them.
fn parse_package_xml(bytes: &[u8]) {
    for (_, xml) in zip::unzip(bytes).iter().filter(|(name, _)| name.contains(".model")) {
        let mut reader = quick_xml::Reader::from_reader(&xml[..]);
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => {
                    tag.attributes().for_each(|attribute| drop(black_box(attribute)));
                }
                Event::Eof => break,
                _ => {}
            }
        }
    }
}

/// A 3MF of the triangles in an OBJ file.
fn convert_obj_to_3mf(obj: &str) -> Vec<u8> {
    let mut vertices = String::new();
    let mut triangles = String::new();
    for line in fs::read_to_string(obj).unwrap().lines() {
        let fields: Vec<_> = line.split(' ').collect();
        if let ["v", x, y, z] = fields[..] {
            writeln!(vertices, r#"     <vertex x="{x}" y="{y}" z="{z}"/>"#).unwrap();
        } else {
            let [a, b, c] = [1, 2, 3].map(|index| fields[index].parse::<u32>().unwrap() - 1);
            writeln!(triangles, r#"     <triangle v1="{a}" v2="{b}" v3="{c}"/>"#).unwrap();
        }
    }
    let mesh =
        format!("<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>");
    let build = r#"<build><item objectid="1"/></build>"#;
    let model =
        format!(r#"<model><resources><object id="1">{mesh}</object></resources>{build}</model>"#);
    zip::zip([("3D/3dmodel.model", model.as_bytes())])
}
