//! `ascii3d build`

use std::path::{Path, PathBuf};

use ascii3d::error::InFile;
use ascii3d::output::{
    ComparedOutputs, FileSet, GoldenPolicy, MANIFEST_NAME, ManifestEntry, OutputReport,
    OutputStatus, Policy, WriteMode, check_inside_directory, check_unique_paths, read_manifest,
};
use ascii3d::spec::Source;
use ascii3d::{Error, Result};

use crate::checksums::ChecksumFile;
use crate::execute::{self, AcceptCommand};
use crate::job::{Job, OutputArgs};
use crate::orphans::OrphanSearch;
use crate::report::{self, ExitStatus, format_count, invalid};
use crate::{flags, progress};

/// Write every picture and golden that an ascii3d.toml lists
#[derive(clap::Args)]
#[command(long_about = None, before_help = r#"An ascii3d.toml:
  [[record]]
  shape = "parts/"
  view = "iso"
  output = ["docs/{path}.png", "tests/{path}.golden"]"#)]
pub struct Args {
    /// The list of recordings, or the directory that contains it
    #[arg(value_name = "FILE", default_value = MANIFEST_NAME)]
    file: PathBuf,

    /// Write nothing, and exit with 1 if an output is stale, missing or orphaned
    #[arg(long, conflicts_with_all = ["update", "prune"])]
    check: bool,

    /// Replace goldens that differ
    #[arg(long)]
    update: bool,

    /// Delete the goldens and pictures of shapes that were moved or removed
    #[arg(long)]
    prune: bool,
}

/// A job, and the entry that it comes from.
struct EntryJob<'a> {
    entry: &'a ManifestEntry,
    job: Job,
}

pub fn run(args: &Args) -> Result<ExitStatus> {
    let manifest_path =
        if args.file.is_dir() { args.file.join(MANIFEST_NAME) } else { args.file.clone() };
    if !manifest_path.exists() {
        return Err(invalid!("there is no such file; `ascii3d build --help` shows an example"))
            .in_file(&manifest_path);
    }
    let entries = read_manifest(&manifest_path)?;
    // From here on, paths are relative to the manifest's directory.
    let directory = Path::new(".").join(&manifest_path).with_file_name(".");
    std::env::set_current_dir(directory).in_file(&manifest_path)?;
    let manifest_name = Path::new(manifest_path.file_name().unwrap_or_default());
    let mut checksums = ChecksumFile::read(manifest_name)?;

    let jobs = create_jobs(&entries).in_file(&manifest_path)?;
    let results = progress::map_parallel(&jobs, "recordings", |EntryJob { entry, job }| {
        stage_job(args, entry, job)
            .map_err(|error| add_line_context(entry, job.add_shape_context(error)))
            .in_file(&manifest_path)
    });
    let mut batch = Vec::new();
    for result in results {
        match result {
            Ok(outputs) => batch.push(outputs),
            Err(error) => _ = report::print_error(&error),
        }
    }
    let mut failure_count = (batch.iter().flat_map(|outputs| &outputs.reports))
        .filter_map(|report| execute::format_failure(report, AcceptCommand::Rerun))
        .map(report::print_failure)
        .count();
    if batch.len() < jobs.len() {
        report::print_note("nothing was written");
        return Ok(ExitStatus::Error);
    }

    let mut inputs: Vec<_> = batch.iter().flat_map(|outputs| outputs.inputs.clone()).collect();
    inputs.push(manifest_name.into());
    let output_paths =
        batch.iter().flat_map(|outputs| &outputs.reports).flat_map(OutputReport::iter_paths);
    FileSet::new([&manifest_name.to_path_buf()])
        .check_not_overwritten(output_paths)
        .in_file(&manifest_path)?;
    let reports = execute::commit_outputs(batch, jobs.iter().map(|entry_job| &entry_job.job))
        .in_file(&manifest_path)?;
    let search = OrphanSearch::new(&entries, &reports, &inputs)?;
    let mut deleted_count = 0;
    for orphan in search.find_orphans(&checksums) {
        if args.prune && orphan.is_tracked {
            orphan.delete_file()?;
            deleted_count += 1;
        } else {
            report::print_failure(orphan);
            failure_count += 1;
        }
    }
    if !args.check {
        checksums.update(search.iter_tracked_outputs(), &inputs)?;
    }
    report::print_note(format_summary(&reports, deleted_count, failure_count));
    Ok(if failure_count == 0 { ExitStatus::Success } else { ExitStatus::Different })
}

fn add_line_context(entry: &ManifestEntry, error: Error) -> Error {
    error.with_location(format!("line {}", entry.line_number))
}

/// Expands the entries, and checks the paths that are known before any shape is loaded.
fn create_jobs(entries: &[ManifestEntry]) -> Result<Vec<EntryJob<'_>>> {
    let mut entry_jobs = Vec::new();
    for entry in entries {
        let jobs = OutputArgs::new(entry.outputs.clone())
            .create_jobs(std::slice::from_ref(&entry.spec))
            .map_err(|error| add_line_context(entry, error))?;
        check_inside_directory(jobs.iter().flat_map(Job::iter_first_paths), Path::new("."))
            .map_err(|error| add_line_context(entry, error))?;
        entry_jobs.extend(jobs.into_iter().map(|job| EntryJob { entry, job }));
    }
    check_unique_paths(entry_jobs.iter().flat_map(|entry_job| entry_job.job.iter_first_paths()))?;
    Ok(entry_jobs)
}

fn stage_job(args: &Args, entry: &ManifestEntry, job: &Job) -> Result<ComparedOutputs> {
    // Unlike a command line, a manifest may not name standard input or a pipe.
    let source = Source::load(&job.spec)?;
    flags::print_load_messages(&job.spec, &source);
    let groups = execute::group_job_outputs(job, &source, entry.max_size)?;
    let is_discontinuous = !args.check && execute::has_discontinuous_loop(&groups[0]);
    let policy = Policy {
        write_mode: if args.check { WriteMode::Never } else { WriteMode::IfChanged },
        goldens: GoldenPolicy::Compare { max_distance: entry.max_distance, update: args.update },
        root_directory: Some(Path::new(".")),
    };
    let plan = execute::plan_outputs(groups, &source.inputs.files, policy)?;
    if is_discontinuous && plan.iter_reports().any(OutputReport::is_write) {
        execute::warn_about_discontinuous_loop(Some(&job.spec));
    }
    for output in job.outputs.iter().filter(|output| args.check && !output.format.is_comparable()) {
        report::print_warning(format!(
            "{}: a video is checked only for existence",
            output.path.display()
        ));
    }
    execute::stage_outputs(plan, |_| Ok(None))
}

fn format_summary(reports: &[OutputReport], deleted_count: usize, failure_count: usize) -> String {
    let written = reports.iter().filter(|report| report.is_write());
    let up_to_date =
        reports.iter().filter(|report| matches!(report.status, OutputStatus::UpToDate));
    let counts = report::format_nonzero_counts([
        (written.count(), "written"),
        (up_to_date.count(), "up to date"),
        (deleted_count, "deleted"),
        (failure_count, "to look at"),
    ]);
    format!("{}: {counts}", format_count(reports.len(), "output"))
}
