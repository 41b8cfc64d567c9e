//! `ascii3d info`

use std::fmt::Write;

use ascii3d::error::{escape_line, escape_path};
use ascii3d::glam::DVec3;
use ascii3d::spec::{Spec, decode_path};
use ascii3d::{Options, Result, Shape};
use clap::ValueHint;
use serde_json::{Value, json};

use crate::directory;
use crate::flags::{self, SHAPE_HELP, SceneFlags};
use crate::report::{self, invalid, write_stdout};

/// Print the size, area and volume of shapes, in their own units, and the names of their parts
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON: an object for one shape, and a list of them for several or a directory
    #[arg(long)]
    json: bool,

    #[arg(required = true, value_name = "SHAPE", help = SHAPE_HELP, value_hint = ValueHint::AnyPath, value_parser = flags::create_path_parser())]
    shapes: Vec<String>,

    #[command(flatten)]
    flags: SceneFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let options = args.flags.to_options()?;
    let mut names = Vec::new();
    for shape in &args.shapes {
        names.extend(directory::expand_shape(shape)?);
    }
    if let [name] = &names[..]
        && names == args.shapes
    {
        let shape = load_shape(name, &options)?;
        let text =
            if args.json { format_json(&to_json(name, &shape)) } else { format_table(&shape) };
        return write_stdout(text);
    }

    let mut json_items = Vec::new();
    let mut loaded_count = 0;
    for name in &names {
        let shape = match load_shape(name, &options) {
            Ok(shape) => shape,
            Err(error) => {
                report::print_error(&error);
                continue;
            }
        };
        if args.json {
            json_items.push(to_json(name, &shape));
        } else {
            let separator = if loaded_count == 0 { "" } else { "\n" };
            let title = escape_path(&decode_path(name));
            write_stdout(format!("{separator}{title}\n{}", format_table(&shape)))?;
        }
        loaded_count += 1;
    }
    if args.json {
        write_stdout(format_json(&json_items.into()))?;
    }
    match names.len() - loaded_count {
        0 => Ok(()),
        error_count => Err(invalid!("{error_count} of {} shapes could not be read", names.len())),
    }
}

fn load_shape(name: &str, options: &Options) -> Result<Shape> {
    flags::load_source(&Spec::from_shapes(&[name.into()], options.clone()))?.into_shape()
}

fn to_json(name: &str, shape: &Shape) -> Value {
    let measures = shape.measure();
    let animations = (shape.animations().iter())
        .map(|animation| json!({ "name": animation.name, "seconds": animation.seconds }));
    let part_names = (shape.part_names().iter())
        .map(|part| json!({ "kind": part.kind.to_string(), "name": part.name }));
    json!({
        "shape": decode_path(name).to_string_lossy(),
        "triangles": measures.triangles,
        "lines": measures.lines,
        "points": measures.points,
        "area": measures.area,
        "volume": measures.volume,
        "closed": measures.is_closed,
        "winding": measures.winding.to_string(),
        "bodies": measures.bodies,
        "bounds": { "min": measures.min.to_array(), "max": measures.max.to_array() },
        "centroid": measures.centroid.to_array(),
        "spread": measures.spread.to_array(),
        "animations": animations.collect::<Value>(),
        "names": part_names.collect::<Value>(),
    })
}

/// Pretty-prints `value`. DEL and the C1 controls, which `serde_json` leaves in strings, are escaped.
fn format_json(value: &Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        if character.is_control() && character != '\n' {
            _ = write!(text, "\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}

fn format_table(shape: &Shape) -> String {
    let measures = shape.measure();
    let size = measures.max - measures.min;
    let scale = size.max_element();
    let mut rows = vec![
        ("triangles", measures.triangles.to_string()),
        ("lines", measures.lines.to_string()),
        ("points", measures.points.to_string()),
        ("area", format_number(measures.area, measures.area)),
        ("volume", format_number(measures.volume, measures.volume)),
        ("closed", if measures.is_closed { "yes" } else { "no" }.into()),
        ("winding", measures.winding.to_string()),
        ("bodies", measures.bodies.to_string()),
        ("size", format_vector(size, scale)),
        ("min", format_vector(measures.min, scale)),
        ("max", format_vector(measures.max, scale)),
        ("centroid", format_vector(measures.centroid, scale)),
        ("spread", format_vector(measures.spread, scale)),
    ];
    for (index, animation) in shape.animations().iter().enumerate() {
        let label = format!("{index} {}", animation.name.escape_debug());
        rows.push(("animation", format!("{}, {:.2} s", label.trim_end(), animation.seconds)));
    }
    let mut table = String::new();
    for (name, value) in rows {
        _ = writeln!(table, "{name:<10} {value}");
    }
    for part in shape.part_names() {
        _ = writeln!(table, "{:<10} {}", part.kind, escape_line(&part.name));
    }
    table
}

/// Formats `value` to the sixth significant digit of `scale`, the precision of an `f32` position.
fn format_number(value: f64, scale: f64) -> String {
    let decimals = (5.0 - libm::log10(scale).floor()).clamp(0.0, 30.0) as usize;
    let text = format!("{value:.decimals$}");
    let trimmed =
        if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if trimmed == "-0" { "0" } else { trimmed }.into()
}

fn format_vector(vector: DVec3, scale: f64) -> String {
    vector.to_array().map(|value| format_number(value, scale)).join(", ")
}
