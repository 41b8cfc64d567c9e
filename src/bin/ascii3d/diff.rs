//! `ascii3d diff`

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use ascii3d::diff::Diff;
use ascii3d::error::escape_line;
use ascii3d::output::{Content, Output, Placeholders, Policy, RenderGroup, is_stdout};
use ascii3d::spec::{Grid, Source, Spec, decode_path, derive_shape_name};
use ascii3d::{Options, Result, Size};

use crate::report::{self, ExitStatus, invalid};
use crate::{execute, flags, terminal};

/// The paths that git passes for a file that one side does not have.
const NULL_PATHS: [&str; 2] = ["/dev/null", "nul"];
/// The default grid of a picture in a text format.
const TEXT_GRID: Size = Size { cols: 80, rows: 28 };
/// A weak tint, so that the shapes stay behind the markers.
const IMAGE_TINT: f64 = 0.15;

/// Show what differs between two models, and measure it
#[derive(clap::Args)]
#[command(long_about = None, override_usage = "ascii3d diff [OPTIONS] <OLD> <NEW>", before_help = "Examples:
  ascii3d diff old.stl new.stl
  ascii3d diff old.stl new.stl --within 0.05 -o change.png")]
pub struct Args {
    /// The old shape and the new one, in the same coordinates
    #[arg(required = true, value_name = "SHAPE", value_parser = flags::create_path_parser())]
    shapes: Vec<String>,

    /// How far apart the surfaces may be, in their own units [default: only rounding error]
    #[arg(long, value_name = "LENGTH", value_parser = flags::parse_distance, allow_hyphen_values = true)]
    within: Option<f64>,

    /// Write the picture to a file, in the format of its extension
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,

    /// Take the arguments that git gives a diff driver, and exit with 0 on a difference
    #[arg(long)]
    git: bool,

    /// The grid, in cells
    #[arg(long, value_name = "COLSxROWS", help_heading = "Picture")]
    size: Option<String>,
    /// The camera's direction [default: where the change shows best]
    #[arg(
        long,
        value_name = "AZIMUTH,ELEVATION",
        allow_hyphen_values = true,
        help_heading = "Picture"
    )]
    view: Option<String>,
    /// The axis that points up
    #[arg(long, value_name = "AXIS", help_heading = "Picture")]
    up: Option<String>,
    /// The colour scheme
    #[arg(long, value_name = "NAME", help_heading = "Picture")]
    theme: Option<String>,
    /// Colour depth of terminal output; none draws every format in one colour
    #[arg(long, value_name = "DEPTH", help_heading = "Picture")]
    colors: Option<String>,
    /// The width of a picture file
    #[arg(long, value_name = "PIXELS", help_heading = "Picture", requires = "outputs")]
    width: Option<String>,
}

impl Args {
    fn to_options(&self) -> Result<Options> {
        let mut options = Options::new();
        for (name, text) in [
            ("size", &self.size),
            ("view", &self.view),
            ("up", &self.up),
            ("theme", &self.theme),
            ("colors", &self.colors),
            ("width", &self.width),
        ] {
            if let Some(text) = text {
                options = options.with(name, text)?;
            }
        }
        Ok(options)
    }
}

/// The shapes to compare.
struct ShapePair<'a> {
    old: &'a str,
    new: &'a str,
    /// The shape that `{name}` refers to. Under git, the others are temporary files.
    label: &'a str,
}

pub fn run(args: &Args) -> Result<ExitStatus> {
    let mut options = args.to_options()?;
    let shapes = match (&args.shapes[..], args.git) {
        (arguments, true) => match process_git_arguments(arguments)? {
            Some(shapes) => shapes,
            None => return Ok(ExitStatus::Success),
        },
        ([old, new], false) => ShapePair { old, new, label: new },
        _ => return Err(invalid!("name two shapes, as in `ascii3d diff old.stl new.stl`")),
    };
    let (old_result, new_result) =
        rayon::join(|| load_shape(shapes.old), || load_shape(shapes.new));
    let old_source = old_result?;
    let new_source = new_result?;
    let inputs = [&old_source.inputs.files[..], &new_source.inputs.files[..]].concat();
    options.up = options.up.or(new_source.spec.options.up);
    let max_distance = args.within.unwrap_or(0.0);
    let diff = Diff::new(&old_source.into_shape()?, &new_source.into_shape()?, max_distance);

    let status =
        if diff.is_same() || args.git { ExitStatus::Success } else { ExitStatus::Different };
    let outputs = expand_outputs(&args.outputs, shapes.label, &options)?;
    match write_pictures(&diff, &options, &outputs, &inputs) {
        // A closed pipe must not turn a difference into a success.
        Err(error) if error.is_closed_pipe() => return Ok(status),
        result => result?,
    }
    if outputs.iter().any(|output| is_stdout(&output.path)) {
        report::print_multiline_note(diff.to_string().trim_end());
    } else if outputs.is_empty() && !diff.is_same() {
        _ = report::write_stdout(format!("{}\n{diff}", format_picture(&diff, &options)?));
    } else {
        _ = report::write_stdout(diff.to_string());
    }
    if status == ExitStatus::Different && report::find_job_summary().is_some() {
        options.size.get_or_insert(TEXT_GRID.into());
        let (_, frame) = diff.picture(&options)?;
        let title = escape_line(format!("{} and {}", shapes.old, shapes.new));
        report::append_job_summary(format!("{title}\n{frame}\n{diff}"));
    }
    Ok(status)
}

/// Prints the heading for a git diff driver's arguments. Returns `None` if there is nothing to compare.
fn process_git_arguments(arguments: &[String]) -> Result<Option<ShapePair<'_>>> {
    let (suffix, shapes) = match arguments {
        [_path] => (" is not merged", None),
        [path, old, _old_hash, _old_mode, new, _new_hash, _new_mode, ..] => {
            if NULL_PATHS.contains(&old.as_str()) {
                (" is new", None)
            } else if NULL_PATHS.contains(&new.as_str()) {
                (" is deleted", None)
            } else {
                ("", Some(ShapePair { old, new, label: path }))
            }
        }
        _ => {
            return Err(invalid!("`--git` takes the seven arguments that git gives a diff driver"));
        }
    };
    report::write_stdout(format!("{}{suffix}\n", escape_line(&arguments[0])))?;
    Ok(shapes)
}

fn load_shape(shape: &str) -> Result<Source> {
    flags::load_source(&Spec::new(decode_path(shape), Options::new()))
}

/// Formats the picture for standard output.
fn format_picture(diff: &Diff, user_options: &Options) -> Result<String> {
    let window = if io::stdout().is_terminal() { terminal::get_window_size() } else { TEXT_GRID };
    let grid = Size { cols: window.cols.min(TEXT_GRID.cols), ..TEXT_GRID };
    let mut options = user_options.clone();
    options.size.get_or_insert(Grid::Fixed(grid));
    let (mut clip, frame) = diff.picture(&options)?;
    clip.colors = terminal::detect_colors(user_options.colors);
    Ok(ascii3d::terminal::lines(&clip, &frame))
}

fn expand_outputs(patterns: &[PathBuf], shape: &str, options: &Options) -> Result<Vec<Output>> {
    let theme = options.get_themes().iter_named().map(|(name, _)| name).next().unwrap_or_default();
    let placeholders =
        Placeholders { name: derive_shape_name(shape), path: derive_shape_name(shape), theme };
    patterns.iter().map(|pattern| Output::from_pattern(pattern, &placeholders, None)).collect()
}

fn write_pictures(
    diff: &Diff,
    user_options: &Options,
    outputs: &[Output],
    inputs: &[PathBuf],
) -> Result<()> {
    let mut groups = Vec::new();
    for output in outputs {
        let mut options = user_options.clone();
        if output.format.is_picture() {
            options.tint.get_or_insert(IMAGE_TINT.into());
        } else {
            options.size.get_or_insert(TEXT_GRID.into());
        }
        let (clip, frame) = diff.picture(&options)?;
        groups.push(RenderGroup::new(Content::from_frame(&clip, frame), vec![output.clone()]));
    }
    let plan = execute::plan_outputs(groups, inputs, Policy::default())?;
    execute::commit_outputs(vec![execute::stage_outputs(plan, |_| Ok(None))?], [])?;
    Ok(())
}
