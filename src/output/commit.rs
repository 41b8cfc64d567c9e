//! Step 4 of the executor: replacing the targets of a batch of plans.

use std::path::PathBuf;

use super::checks::{FileSet, check_unique_paths};
use super::compare::ComparedOutputs;
use super::plan::OutputReport;
use crate::{Result, staging};

/// Replaces every file of `batch`, or none. The path checks are repeated across the whole batch,
/// because a plan's frame count and inputs are known only once its shape has been loaded.
/// `other_inputs` are protected as well.
pub fn commit_outputs(
    batch: Vec<ComparedOutputs>,
    other_inputs: &[PathBuf],
) -> Result<Vec<OutputReport>> {
    let inputs = FileSet::new(batch.iter().flat_map(|outputs| &outputs.inputs).chain(other_inputs));
    let mut reports = Vec::new();
    let mut files = Vec::new();
    for outputs in batch {
        reports.extend(outputs.reports);
        files.extend(outputs.files);
    }
    check_unique_paths(reports.iter().flat_map(OutputReport::iter_paths))?;
    inputs.check_not_overwritten(reports.iter().flat_map(OutputReport::iter_paths))?;
    staging::commit_files(&files)?;
    Ok(reports)
}
