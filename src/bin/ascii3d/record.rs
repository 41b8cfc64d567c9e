//! `ascii3d record`

use ascii3d::Result;
use ascii3d::output::{
    Budget, ComparedOutputs, GoldenPolicy, Output, OutputStatus, Plan, Policy, WriteMode,
};
use ascii3d::spec::Spec;

use crate::execute::{self, AcceptCommand};
use crate::flags::{self, SHAPE_HELP, SceneFlags};
use crate::job::{Job, OutputArgs};
use crate::live;
use crate::progress::{self, Progress};
use crate::report::{self, ExitStatus, invalid};

/// Write an animation to one or more files, such as a GIF
#[derive(clap::Args)]
#[command(long_about = None, before_help = r#"Examples:
  ascii3d record donut --frames 200 -o donut.cast -o donut.gif
  ascii3d record part.stl -o "frames/%04d.txt"
  ascii3d record parts/ -o "docs/{path}.gif""#)]
pub struct Args {
    #[arg(required = true, value_name = "SHAPE", help = format!("{SHAPE_HELP}; or several, or a directory"), value_parser = flags::create_path_parser())]
    shapes: Vec<String>,

    #[command(flatten)]
    output: OutputArgs,

    /// The maximum size of a GIF, PNG or SVG, as in 1MB; only options that you did not set are lowered
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    max_size: Option<Budget>,

    /// Watch the recording in the terminal, in real time; then -o may be left out
    #[arg(long, conflicts_with = "check")]
    live: bool,

    /// Write nothing, and exit with 1 if an output is stale or missing
    #[arg(long, conflicts_with = "update")]
    check: bool,

    /// Replace goldens that differ
    #[arg(long)]
    update: bool,

    /// How far a model's surface may be from that of its golden, in its own units
    #[arg(long, value_name = "LENGTH", value_parser = flags::parse_distance, allow_hyphen_values = true)]
    within: Option<f64>,

    #[command(flatten)]
    flags: SceneFlags,
}

pub fn run(args: &Args) -> Result<ExitStatus> {
    if args.output.patterns.is_empty() && (!args.live || args.output.format.is_some()) {
        return Err(invalid!("name a file to write, as in `-o out.gif`"));
    }
    let options = args.flags.to_options()?;
    let shapes_per_scene = if options.layout.is_some() { args.shapes.len() } else { 1 };
    let specs = args
        .shapes
        .chunks(shapes_per_scene)
        .map(|shapes| Spec::from_shapes(shapes, options.clone()));
    let jobs = args.output.create_jobs(&specs.collect::<Vec<_>>())?;
    check_flags_apply(args, &jobs)?;

    let mut status = ExitStatus::Success;
    let mut batch = Vec::new();
    if let [job] = &jobs[..] {
        batch.push(stage_job(args, job, false).map_err(|error| job.add_caption_context(error))?);
    } else {
        let results = progress::map_parallel(&jobs, "recordings", |job| {
            stage_job(args, job, true).map_err(|error| job.add_shape_context(error))
        });
        for result in results {
            match result {
                Ok(outputs) => batch.push(outputs),
                Err(error) => status = report::print_error(&error),
            }
        }
    }

    for report in execute::commit_outputs(batch, &jobs)? {
        if let Some(failure) = execute::format_failure(&report, AcceptCommand::PreferCheck) {
            status = status.max(report::print_failure(failure));
        }
    }
    if status == ExitStatus::Success && args.check {
        report::print_note("every output is up to date");
    } else if status == ExitStatus::Success {
        execute::print_picture_elements(&jobs)?;
    }
    Ok(status)
}

/// Fails if a flag cannot be applied to the outputs of `jobs`.
fn check_flags_apply(args: &Args, jobs: &[Job]) -> Result<()> {
    let outputs: Vec<&Output> = jobs.iter().flat_map(|job| &job.outputs).collect();
    if args.within.is_some() && !outputs.iter().any(|output| output.is_golden()) {
        return Err(invalid!("`--within` is for goldens, and no output is one"));
    }
    let supports_budget =
        !outputs.is_empty() && outputs.iter().all(|output| output.format.supports_budget());
    if args.max_size.is_some() && !supports_budget {
        return Err(invalid!("`--max-size` needs every output to be a GIF, a PNG or an SVG"));
    }
    if args.live {
        live::check_can_preview(jobs.len(), &args.output.patterns)?;
    }
    if args.check {
        outputs.into_iter().try_for_each(Output::check_comparable)?;
    }
    Ok(())
}

/// Loads and renders one job. `is_batch` says whether other jobs run in parallel.
fn stage_job(args: &Args, job: &Job, is_batch: bool) -> Result<ComparedOutputs> {
    let source = flags::load_source(&job.spec)?;
    let groups = execute::group_job_outputs(job, &source, args.max_size)?;
    let is_discontinuous = !args.check && execute::has_discontinuous_loop(&groups[0]);
    let policy = Policy {
        write_mode: if args.check { WriteMode::Never } else { WriteMode::Always },
        goldens: GoldenPolicy::Compare {
            max_distance: args.within.unwrap_or(0.0),
            update: args.update,
        },
        root_directory: None,
    };
    let mut plan = execute::plan_outputs(groups, &source.inputs.files, policy)?;
    if !args.check {
        report_existing_goldens(&plan)?;
    }
    if is_discontinuous {
        execute::warn_about_discontinuous_loop(is_batch.then_some(&job.spec));
    }

    // Only the first group is previewed.
    let mut needs_preview = args.live;
    if needs_preview {
        plan.force_first_group();
    }
    execute::stage_outputs(plan, |clip| {
        if std::mem::take(&mut needs_preview) {
            live::create_preview(clip, source.spec.options.colors, job.outputs.is_empty()).map(Some)
        } else if is_batch {
            Ok(None)
        } else {
            Ok(Some(Box::new(Progress::new(clip.frames, "frames"))))
        }
    })
}

/// Notes each golden that is kept, and fails if one differs, before anything is rendered.
fn report_existing_goldens(plan: &Plan) -> Result<()> {
    for report in plan.iter_reports() {
        if let Some(failure) = execute::format_failure(report, AcceptCommand::PreferCheck) {
            return Err(invalid!("a golden is replaced only with `--update`\n{failure}"));
        }
        if matches!(report.status, OutputStatus::UpToDate) {
            report::print_note(format!("kept {}: it is up to date", report.output.path.display()));
        }
    }
    Ok(())
}
