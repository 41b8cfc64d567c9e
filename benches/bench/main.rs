//! Every benchmark, as Markdown tables. `cargo bench -- gif` runs one suite.
//!
//! Peers are taken from the path, and public models from the directory that `ASCII3D_MODELS` names.

#[cfg(unix)]
#[expect(dead_code)]
#[path = "../../tests/common/chromium.rs"]
mod chromium;
mod flicker;
mod harness;
mod models;
#[cfg(unix)]
mod page;
mod parts;
mod peers;
#[cfg(unix)]
#[expect(dead_code)]
#[path = "../../tests/common/site.rs"]
mod site;
mod standalone;
mod viewer;

use std::process::Command;

use harness::Bench;

type Suite = (&'static str, fn(&Bench));

const SUITES: &[Suite] = &[
    ("gif", peers::compare_gif),
    ("text", peers::compare_text),
    ("glyphs", standalone::measure_glyphs),
    ("budgets", standalone::measure_budgets),
    ("models", models::run),
    ("parts", parts::run),
    ("picture", flicker::run),
    ("camera", standalone::measure_camera),
    ("objects", standalone::measure_objects),
    ("viewer", viewer::run),
    ("wide", standalone::measure_scaling),
    #[cfg(unix)]
    ("page", page::run),
];

fn main() {
    let requested: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let suites = SUITES.iter().filter(|(name, _)| {
        requested.is_empty() || requested.iter().any(|argument| argument == name)
    });
    for (name, run) in suites {
        if requested.len() == 1 {
            println!("\n## {name}\n");
            run(&Bench::new());
        } else {
            // A child's peak memory includes this process's at the fork, so each suite runs in a
            // new process.
            let status = Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap();
            assert!(status.success(), "`{name}` failed");
        }
    }
}
