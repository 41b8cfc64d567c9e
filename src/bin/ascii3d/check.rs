//! `ascii3d check`

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ascii3d::error::{InFile, escape_path};
use ascii3d::golden::{EXTENSION, Golden};
use ascii3d::output::resolve_path;
use ascii3d::spec::{Positive, ShapeSource, Source, Spec};
use ascii3d::{Options, Result};

use crate::report::{self, ExitStatus, format_count, invalid};
use crate::{directory, execute, flags, progress, shell, signals};

const GENERATED_SHAPE_MESSAGE: &str =
    "a program made its shape, so only that program's test can check it";

/// Run snapshot tests (.golden files), and show what changed
#[derive(clap::Args)]
#[command(long_about = None, before_help = "Examples:
  ascii3d record part.stl --frames 4 -o tests/part.golden
  ascii3d check tests/
  ascii3d check tests/ --update")]
pub struct Args {
    /// Goldens, and directories to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Accept the changes: record again each golden that differs
    #[arg(long)]
    update: bool,

    /// The fraction of a frame's cells that may differ, such as 0.01 or 1%
    #[arg(long, value_name = "FRACTION", default_value = "0", value_parser = parse_tolerance, allow_hyphen_values = true)]
    tolerance: f64,

    /// How far a model's surface may move, in its own units [default: only rounding error]
    #[arg(long, value_name = "LENGTH", value_parser = flags::parse_distance, allow_hyphen_values = true)]
    within: Option<f64>,
}

/// The result of checking one golden.
enum Outcome {
    Passed,
    /// With the report of the failure.
    Changed(String),
    /// With a description of the accepted change.
    Updated(String),
    /// A program generated its shape, so the command cannot render it.
    Skipped,
}

#[derive(Default)]
struct OutcomeCounts {
    passed: usize,
    changed: usize,
    updated: usize,
    skipped: usize,
    errors: usize,
}

pub fn run(args: &Args) -> Result<ExitStatus> {
    let paths = find_goldens(&args.paths)?;
    if args.update {
        signals::install_exit_handler()?;
    }
    let results = progress::map_parallel(&paths, "goldens", |path| {
        let mut warnings = Vec::new();
        let outcome = check_golden(path, args, &mut warnings);
        (outcome, warnings)
    });

    let mut status = ExitStatus::Success;
    let mut counts = OutcomeCounts::default();
    for (path, (outcome, warnings)) in paths.iter().zip(results) {
        let path = escape_path(path);
        for warning in warnings {
            report::print_warning(format!("{path}: {warning}"));
        }
        match outcome {
            Ok(Outcome::Passed) => counts.passed += 1,
            Ok(Outcome::Changed(failure)) => {
                counts.changed += 1;
                status = status.max(report::print_failure(failure));
            }
            Ok(Outcome::Updated(change)) => {
                counts.updated += 1;
                report::print_multiline_note(format!("updated {path}\n{change}"));
            }
            Ok(Outcome::Skipped) => {
                counts.skipped += 1;
                report::print_note(format!("skipped {path}: {GENERATED_SHAPE_MESSAGE}"));
            }
            Err(error) => {
                counts.errors += 1;
                status = report::print_error(&error);
            }
        }
    }
    if counts.skipped == paths.len() {
        return Err(invalid!("no golden could be checked"));
    }
    let summary = report::format_nonzero_counts([
        (counts.passed, "passed"),
        (counts.changed, "changed"),
        (counts.updated, "updated"),
        (counts.skipped, "skipped"),
        (counts.errors, "in error"),
    ]);
    report::print_note(format!("{}: {summary}", format_count(paths.len(), "golden")));
    Ok(status)
}

fn check_golden(path: &Path, args: &Args, warnings: &mut Vec<String>) -> Result<Outcome> {
    let mut golden = Golden::open(path)?.within(args.within.unwrap_or(0.0));
    let Some(spec) = golden.to_spec() else {
        golden.validate_frames()?;
        if args.paths.iter().any(|argument| argument == path) {
            return Err(invalid!("{GENERATED_SHAPE_MESSAGE}")).in_file(path);
        }
        return Ok(Outcome::Skipped);
    };
    if let Some(model) = find_missing_file(&spec) {
        return Err(invalid!(
            "its shape {} does not exist\n  if that was moved or renamed, correct `shape` under \
             `[source]` in the golden, as a path from the golden's directory; if it was deleted, \
             delete the golden",
            escape_path(&model)
        ))
        .in_file(path);
    }
    let source = Source::load(&spec).in_file(path)?;
    warnings.clone_from(&source.inputs.warnings);
    let is_outdated = golden.is_outdated();
    if is_outdated && args.within.is_some() && !args.update {
        warnings
            .push("`--within` needs a golden in the new format, which `--update` writes".into());
    }

    let difference = golden.compare(&source.parts, &source.spec.options)?;
    let is_match = difference.is_within(args.tolerance);
    if is_match && !(args.update && is_outdated) {
        return Ok(Outcome::Passed);
    }
    if !args.update {
        let command = shell::format_check_update_command(path);
        return Ok(Outcome::Changed(execute::format_golden_failure(path, &difference, &command)));
    }
    source.scene(Options::new()).in_file(path)?.save_golden(path)?;
    Ok(Outcome::Updated(if is_match {
        "  it matched, and is now in the new format".into()
    } else {
        difference.to_string()
    }))
}

/// Parses a fraction or a percentage.
fn parse_tolerance(text: &str) -> Result<f64> {
    let percentage = text.trim().strip_suffix('%');
    let Positive::<true>(number) = percentage.unwrap_or(text).parse()?;
    let fraction = if percentage.is_some() { number / 100.0 } else { number };
    if fraction >= 1.0 {
        return Err(invalid!("`--tolerance` must be below 1 or 100%, got {text}; 0.01 is 1%"));
    }
    Ok(fraction)
}

/// Lists each file in `paths`, and each golden below a directory in `paths`, without duplicates.
fn find_goldens(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut goldens = Vec::new();
    for path in paths {
        if !fs::metadata(path).in_file(path)?.is_dir() {
            goldens.push(path.clone());
            continue;
        }
        let mut files = directory::list_entries(path, true)?;
        files.retain(|file| has_golden_extension(file));
        if files.is_empty() {
            return Err(invalid!(
                "no golden is in this directory; `ascii3d record SHAPE -o NAME.golden` writes one"
            ))
            .in_file(path);
        }
        goldens.extend(files);
    }
    let mut targets = BTreeSet::new();
    goldens.retain(|path| targets.insert(resolve_path(path)));
    Ok(goldens)
}

pub fn has_golden_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Finds the first shape of `spec` that is a file and does not exist.
pub fn find_missing_file(spec: &Spec) -> Option<PathBuf> {
    let mut paths = spec
        .shapes()
        .into_iter()
        .filter_map(|shape| Some(ShapeSource::from_argument(shape).path()?.to_owned()));
    paths.find(|path| !path.exists())
}
