//! End-to-end tests, through the library and the command.

#[path = "../common/mod.rs"]
mod common;

mod batch;
mod budget;
mod cast;
mod colour;
mod compose;
mod geometry;
mod gif;
mod glyphs;
mod library;
mod light;
mod logos;
mod manual;
mod materials;
mod models;
mod options;
mod properties;
#[cfg(unix)]
mod safety;
mod scenes;
mod subject;

use ascii3d::{Frame, Options, Scene};

/// Parses space-separated `name=value` pairs.
fn parse_options(text: &str) -> Options {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.fold(Options::new(), |options, (name, value)| options.with(name, value).unwrap())
}

fn scene(shape: &str, text: &str) -> Scene {
    // Most tests draw a formula to have exact geometry, and count the characters of a plain ramp.
    let formula_defaults =
        if shape.contains('=') { "glyphs=ramp style=solid shadows=false relief=0" } else { "" };
    Scene::open(shape, parse_options(text).with_defaults(parse_options(formula_defaults))).unwrap()
}

/// The column and row of each cell that is not blank.
fn find_inked_cells(frame: &Frame) -> Vec<(usize, usize)> {
    let cols = frame.size().cols;
    let cells = frame.cells().iter().enumerate().filter(|(_, cell)| cell.glyph != ' ');
    cells.map(|(index, _)| (index % cols, index / cols)).collect()
}

/// The names in one of the lists that the command prints.
fn list_names(topic: &str) -> Vec<String> {
    let list = common::project::Project::new().run(&format!("list {topic}"), 0);
    let names: Vec<_> =
        list.lines().skip(1).map(|line| line.split_whitespace().next().unwrap().into()).collect();
    assert!(!names.is_empty());
    names
}
