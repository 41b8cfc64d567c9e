//! Step 3 of the executor: comparing rendered files with the existing ones.
//!
//! A file is *stale* if its decoded content differs from the rendered file's. A different encoding
//! of the same content is up to date.

use std::path::PathBuf;

use super::plan::{OutputReport, OutputStatus, WriteMode};
use super::render::{RenderedOutputs, StagedOutput};
use crate::Result;
use crate::error::InFile;
use crate::sink::has_same_bytes;
use crate::staging::StagedFile;

/// Outputs with their final status, and the files that remain to be committed.
#[derive(Debug)]
pub struct ComparedOutputs {
    /// One report for each output.
    pub reports: Vec<OutputReport>,
    /// The files that were read to render them.
    pub inputs: Vec<PathBuf>,
    pub(super) files: Vec<StagedFile>,
}

/// Discards each rendered file that the write mode does not allow or require to be written.
pub fn compare_outputs(rendered: RenderedOutputs) -> Result<ComparedOutputs> {
    let mut reports = Vec::new();
    let mut files = Vec::new();
    for mut output in rendered.outputs {
        if output.report.is_write() {
            compare_output(&mut output, rendered.write_mode)?;
        }
        reports.push(output.report);
        files.extend(output.files);
    }
    Ok(ComparedOutputs { reports, inputs: rendered.inputs, files })
}

fn compare_output(output: &mut StagedOutput, write_mode: WriteMode) -> Result<()> {
    let StagedOutput { report, files } = output;
    let codec = report.output.format.to_codec().ok();
    let is_equivalent = codec.and_then(|codec| codec.comparator).unwrap_or(has_same_bytes);
    let mut stale_paths = Vec::new();
    for (file, path) in std::mem::take(files).into_iter().zip(report.iter_paths()) {
        let is_up_to_date = match write_mode {
            WriteMode::Always => false,
            // An unreadable file, such as a Git LFS pointer, is replaced.
            WriteMode::IfChanged => file.matches_target(is_equivalent).unwrap_or(false),
            WriteMode::Never => file.matches_target(is_equivalent).in_file(&path)?,
        };
        if !is_up_to_date {
            stale_paths.push(path);
            files.push(file);
        }
    }
    if stale_paths.is_empty() {
        report.status = OutputStatus::UpToDate;
    } else if write_mode == WriteMode::Never {
        report.status = OutputStatus::Stale(stale_paths);
        files.clear();
    } else {
        report.byte_count = files.iter().map(StagedFile::byte_count).sum();
    }
    Ok(())
}
