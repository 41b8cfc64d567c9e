//! What the commands add to the library's executor: signal handling, and reports of its results.
//!
//! A *failure* is a message about an output that is stale, missing or different. It makes the command
//! exit with status 1.

use std::path::{Path, PathBuf};

use ascii3d::error::escape_path;
use ascii3d::golden::Difference;
use ascii3d::output::{
    self, Budget, ComparedOutputs, Output, OutputReport, OutputStatus, Plan, Policy, RenderGroup,
    format_byte_count, format_picture_element,
};
use ascii3d::spec::{Source, Spec, Themes};
use ascii3d::{Clip, Error, Result, Sink};

use crate::job::Job;
use crate::report::{self, format_count, invalid};
use crate::{shell, signals};

/// Builds the render groups of `job`, and reports the options that a budget changed.
pub fn group_job_outputs(
    job: &Job,
    source: &Source,
    budget: Option<Budget>,
) -> Result<Vec<RenderGroup>> {
    let groups = output::group_outputs(source, &job.outputs, budget, &job.variants)?;
    for group in &groups {
        if let Some(note) = &group.budget_note {
            report::print_note(format!("{}: {note}", group.outputs[0].path.display()));
        }
    }
    Ok(groups)
}

/// Plans `groups`. If a golden is damaged, the error names the command that replaces it.
pub fn plan_outputs(groups: Vec<RenderGroup>, inputs: &[PathBuf], policy: Policy) -> Result<Plan> {
    output::plan_outputs(groups, inputs, policy).map_err(|error| match error {
        Error::DamagedGolden(cause) => {
            invalid!("{cause}\n  to replace it: {}", shell::format_update_command())
        }
        error => error,
    })
}

/// Renders and compares the outputs of `plan`. See [`output::render_outputs`] for `create_observer`.
pub fn stage_outputs(
    plan: Plan,
    create_observer: impl FnMut(&Clip) -> Result<Option<Box<dyn Sink>>>,
) -> Result<ComparedOutputs> {
    signals::install_exit_handler()?;
    output::compare_outputs(output::render_outputs(plan, create_observer)?)
}

/// Commits `batch`, and reports each written output. No shape of `jobs` is overwritten, even if its
/// own job failed.
pub fn commit_outputs<'a>(
    batch: Vec<ComparedOutputs>,
    jobs: impl IntoIterator<Item = &'a Job>,
) -> Result<Vec<OutputReport>> {
    let shapes: Vec<_> = jobs.into_iter().flat_map(Job::iter_shape_paths).collect();
    let reports = output::commit_outputs(batch, &shapes)?;
    for report in &reports {
        if let Some(byte_count) = report.byte_count {
            report::print_note(format!(
                "wrote {}: {}, {}",
                report.output.path.display(),
                format_count(report.frame_count, "frame"),
                format_byte_count(byte_count)
            ));
        }
        warn_about_excess_frames(&report.output, report.frame_count);
    }
    Ok(reports)
}

fn warn_about_excess_frames(output: &Output, frame_count: usize) {
    let paths = output.find_excess_frames(frame_count);
    if let Some(first) = paths.first() {
        report::print_warning(format!(
            "{} more from a longer recording are still there, from {} on",
            paths.len(),
            first.display()
        ));
    }
}

/// The loop of a scene whose last frame does not lead into its first jumps visibly.
pub fn has_discontinuous_loop(group: &RenderGroup) -> bool {
    let clip = group.content.clip();
    clip.frames > 1
        && clip.loops != 1
        && group.content.as_scene().is_some_and(|scene| !scene.repeats())
}

/// Warns about a discontinuous loop. In a batch, `spec` says which.
pub fn warn_about_discontinuous_loop(spec: Option<&Spec>) {
    let prefix = spec.map(|spec| spec.shapes().join(", ") + ": ").unwrap_or_default();
    report::print_warning(format!(
        "{prefix}the loop will jump, as the motion does not repeat when t reaches tau; use whole \
         turns, and whole multiples of t"
    ));
}

/// The command that a failure suggests for accepting a changed golden.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AcceptCommand {
    /// `check --update` for that golden alone, if its stored source is still the right one.
    PreferCheck,
    /// The running command, with `--update`.
    Rerun,
}

/// Formats the failure of one output, or returns `None` if it has none.
pub fn format_failure(report: &OutputReport, accept_command: AcceptCommand) -> Option<String> {
    let path = &report.output.path;
    match &report.status {
        OutputStatus::Write | OutputStatus::UpToDate => None,
        OutputStatus::GoldenDiffers(difference) => {
            let command = match accept_command {
                AcceptCommand::PreferCheck if difference.has_same_source() => {
                    shell::format_check_update_command(path)
                }
                _ => shell::format_update_command(),
            };
            Some(format_golden_failure(path, difference, &command))
        }
        OutputStatus::Stale(paths) => {
            let (first, others) = paths.split_first()?;
            let state = if first.exists() { "stale" } else { "missing" };
            let suffix = match others.len() {
                0 => String::new(),
                count => format!(", and {count} more stale or missing"),
            };
            let command = shell::format_write_command();
            Some(format!("{} is {state}{suffix}\n  to write it: {command}\n", escape_path(first)))
        }
    }
}

pub fn format_golden_failure(path: &Path, difference: &Difference, accept_command: &str) -> String {
    format!(
        "{} differs\n{difference}\n  to accept the change: {accept_command}\n",
        escape_path(path)
    )
}

/// Prints a `<picture>` element for each image that was written in both a light and a dark theme.
pub fn print_picture_elements(jobs: &[Job]) -> Result<()> {
    if report::is_quiet() {
        return Ok(());
    }
    for shape_jobs in jobs.chunk_by(|a, b| a.spec.shapes() == b.spec.shapes()) {
        let options = &shape_jobs[0].user_options;
        let Some(themes) = options.theme.as_ref().and_then(Themes::find_light_and_dark) else {
            continue;
        };
        let [Some(light_job), Some(dark_job)] =
            themes.map(|theme| shape_jobs.iter().find(|job| job.theme == Some(theme)))
        else {
            continue;
        };
        let alt_text = Spec::new(light_job.spec.shapes()[0], options.clone()).get_alt_text();
        for (light, dark) in light_job.outputs.iter().zip(&dark_job.outputs) {
            if light.format.is_html_image() && !light.is_numbered() {
                report::write_stdout(format_picture_element(&light.path, &dark.path, &alt_text))?;
            }
        }
    }
    Ok(())
}
