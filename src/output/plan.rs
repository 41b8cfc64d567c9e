//! Step 1 of the executor: checking every path, and deciding which outputs to render.
//!
//! An existing golden is compared here and not in step 3, because it is compared with the scene
//! under its stored fit and not with a newly rendered file.

use std::path::{Path, PathBuf};

use super::checks::{FileSet, check_inside_directory, check_unique_paths};
use super::group::{Content, RenderGroup};
use super::target::Output;
use crate::golden::{Difference, GoldenStatus};
use crate::{Error, Result, Scene};

/// How the executor treats existing files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy<'a> {
    /// When files are written.
    pub write_mode: WriteMode,
    /// When an existing golden is replaced.
    pub goldens: GoldenPolicy,
    /// The directory that must contain every output, if the paths are untrusted.
    pub root_directory: Option<&'a Path>,
}

/// When files are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WriteMode {
    /// Write every file.
    #[default]
    Always,
    /// Write only the files that are missing or stale.
    IfChanged,
    /// Write nothing, and report the files that are missing or stale.
    Never,
}

/// When an existing golden is replaced.
#[derive(Clone, Copy, Debug, Default)]
pub enum GoldenPolicy {
    /// Replace it without reading it.
    #[default]
    Overwrite,
    /// Compare it with the scene, and keep it if it matches.
    Compare {
        /// The distance that a model's surface may move, in the model's units.
        max_distance: f64,
        /// Whether to replace a golden that differs, is damaged or has an older format version.
        update: bool,
    },
}

/// The state of one output.
#[derive(Debug)]
pub enum OutputStatus {
    /// Its files are rendered, and written on commit.
    Write,
    /// Its files already have the right content.
    UpToDate,
    /// These files are missing or stale. Only [`WriteMode::Never`] reports this.
    Stale(Vec<PathBuf>),
    /// It is a golden that differs from the scene, and may not be replaced.
    GoldenDiffers(Box<Difference>),
}

/// An output, and what the executor does with it.
#[derive(Debug)]
pub struct OutputReport {
    /// The output.
    pub output: Output,
    /// Its state.
    pub status: OutputStatus,
    /// The number of frames that it stores.
    pub frame_count: usize,
    /// The number of bytes to write. It is `None` before rendering, and for a pipe or a device.
    pub byte_count: Option<u64>,
}

impl OutputReport {
    /// Iterates over the files of the output.
    pub fn iter_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.output.iter_paths(self.frame_count)
    }

    /// Whether its status is [`OutputStatus::Write`].
    pub fn is_write(&self) -> bool {
        matches!(self.status, OutputStatus::Write)
    }
}

/// Outputs whose paths have passed every check.
#[derive(Debug)]
pub struct Plan {
    pub(super) groups: Vec<PlannedGroup>,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) write_mode: WriteMode,
}

#[derive(Debug)]
pub(super) struct PlannedGroup {
    pub content: Content,
    pub reports: Vec<OutputReport>,
    /// Whether to render it, which is otherwise done only for outputs that need it.
    pub is_forced: bool,
}

impl Plan {
    /// Iterates over the outputs.
    pub fn iter_reports(&self) -> impl Iterator<Item = &OutputReport> {
        self.groups.iter().flat_map(|group| &group.reports)
    }

    /// Renders the first group even if none of its outputs needs it, so that it can be observed.
    pub fn force_first_group(&mut self) {
        if let Some(group) = self.groups.first_mut() {
            group.is_forced = true;
        }
    }
}

/// Checks that the outputs of `groups` are distinct, overwrite none of `inputs`, and obey `policy`.
pub fn plan_outputs(groups: Vec<RenderGroup>, inputs: &[PathBuf], policy: Policy) -> Result<Plan> {
    let mut paths = Vec::new();
    for group in &groups {
        let frame_count = group.content.clip().frames;
        paths.extend(group.outputs.iter().flat_map(|output| output.iter_paths(frame_count)));
    }
    if let Some(directory) = policy.root_directory {
        check_inside_directory(paths.iter().cloned(), directory)?;
    }
    check_unique_paths(paths.iter().cloned())?;
    FileSet::new(inputs).check_not_overwritten(paths)?;

    let mut planned_groups = Vec::new();
    for RenderGroup { content, outputs, .. } in groups {
        let reports = outputs.into_iter().map(|output| plan_output(output, &content, policy));
        let reports = reports.collect::<Result<_>>()?;
        planned_groups.push(PlannedGroup { content, reports, is_forced: false });
    }
    Ok(Plan { groups: planned_groups, inputs: inputs.into(), write_mode: policy.write_mode })
}

fn plan_output(output: Output, content: &Content, policy: Policy) -> Result<OutputReport> {
    let frame_count = output.count_stored_frames(content.clip());
    let status = if let Some(scene) = content.as_scene().filter(|_| output.is_golden()) {
        plan_golden(&output.path, scene, policy)?
    } else if policy.write_mode == WriteMode::Never && !output.format.is_comparable() {
        let missing_paths: Vec<_> =
            output.iter_paths(frame_count).filter(|path| !path.exists()).collect();
        if missing_paths.is_empty() {
            OutputStatus::UpToDate
        } else {
            OutputStatus::Stale(missing_paths)
        }
    } else {
        OutputStatus::Write
    };
    Ok(OutputReport { output, status, frame_count, byte_count: None })
}

fn plan_golden(path: &Path, scene: &Scene, policy: Policy) -> Result<OutputStatus> {
    let GoldenPolicy::Compare { max_distance, update } = policy.goldens else {
        return Ok(OutputStatus::Write);
    };
    Ok(match GoldenStatus::from_comparison(path, scene, max_distance)? {
        GoldenStatus::Matches { is_outdated } if !(update && is_outdated) => OutputStatus::UpToDate,
        GoldenStatus::Differs(difference) if !update => OutputStatus::GoldenDiffers(difference),
        GoldenStatus::Damaged(error) if !update => return Err(Error::DamagedGolden(error.into())),
        _ if policy.write_mode == WriteMode::Never => OutputStatus::Stale(vec![path.into()]),
        _ => OutputStatus::Write,
    })
}
