//! `ascii3d show`

use std::io::{self, IsTerminal};

use ascii3d::output::{ComparedOutputs, Content, Policy};
use ascii3d::{Frame, Options, Result, Scene};

use crate::flags::{self, SceneArgs};
use crate::job::{Job, OutputArgs};
use crate::report::{invalid, write_stdout};
use crate::{execute, terminal};

/// Print one frame, or write it to a file
#[derive(clap::Args)]
pub struct Args {
    /// Which frame, counted from 0 [default: the first, or with --once the last]
    #[arg(long, value_name = "N")]
    frame: Option<usize>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    scene: SceneArgs,
}

impl Args {
    /// The arguments that print the default frame of `scene`.
    pub fn from_scene(scene: SceneArgs) -> Self {
        Self { frame: None, output: OutputArgs::default(), scene }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let spec = args.scene.to_spec()?;
    let mut output = args.output.clone();
    if output.patterns.is_empty() && output.format.is_some() {
        output.patterns.push("-".into());
    }
    let jobs = output.expand_themes(&spec, None)?;
    let mut batch = Vec::new();
    for job in &jobs {
        if job.outputs.is_empty() {
            return print_frame(args, job).map_err(|error| job.add_caption_context(error));
        }
        batch.push(stage_job(args, job).map_err(|error| job.add_caption_context(error))?);
    }
    execute::commit_outputs(batch, &jobs)?;
    execute::print_picture_elements(&jobs)
}

fn render_frame(args: &Args, scene: &Scene) -> Result<Frame> {
    let index = args.frame.unwrap_or(scene.clip().still());
    let last_index = scene.clip().frames - 1;
    if index > last_index {
        return Err(invalid!("there is no frame {index}: the loop has frames 0 to {last_index}"));
    }
    Ok(scene.frame(index))
}

fn print_frame(args: &Args, job: &Job) -> Result<()> {
    let source = flags::load_source(&job.spec)?;
    // A pipe gets the same frame as a text file.
    let scene = if io::stdout().is_terminal() {
        terminal::build_fitted_scene(&source)?
    } else {
        source.scene(Options::new())?
    };
    let mut clip = scene.clip().clone();
    clip.colors = terminal::detect_colors(source.spec.options.colors);
    write_stdout(ascii3d::terminal::lines(&clip, &render_frame(args, &scene)?))
}

fn stage_job(args: &Args, job: &Job) -> Result<ComparedOutputs> {
    let source = flags::load_source(&job.spec)?;
    let mut groups = execute::group_job_outputs(job, &source, None)?;
    for group in &mut groups {
        if let Some(scene) = group.content.as_scene() {
            group.content = Content::from_frame(scene.clip(), render_frame(args, scene)?);
        }
    }
    let plan = execute::plan_outputs(groups, &source.inputs.files, Policy::default())?;
    execute::stage_outputs(plan, |_| Ok(None))
}
