//! Rendering a project's files to memory, with the render step of the library's executor.

use std::path::Path;

use ascii3d::output::{Output, format_byte_count, group_outputs, render_to_memory};
use ascii3d::{Frame, Options, Result, Sink};
use serde_json::{Value, json};

use crate::project::{Project, Variant};

/// Appends the file of each variant to `bytes`, and returns their names and lengths.
/// `report_progress` receives the completed fraction.
pub fn export_project(
    project: &Project,
    bytes: &mut Vec<u8>,
    report_progress: &dyn Fn(f64),
) -> Result<Value> {
    let mut files = Vec::new();
    let mut budget_changes = Options::new();
    let overrides: Vec<_> = project.variants.iter().map(Variant::get_overrides).collect();
    for (index, variant) in project.variants.iter().enumerate() {
        let output = Output::new(Path::new(&variant.file_name), Some(project.format))?;
        let group =
            group_outputs(&variant.source, &[output], project.budget, &overrides)?.remove(0);
        let frame_count = group.content.clip().frames;
        let mut progress = ProgressSink {
            completed_frames: index * frame_count,
            total_frames: project.variants.len() * frame_count,
            report_progress,
        };
        let file = render_to_memory(&group.content, &group.outputs[0], &mut progress)?;

        let mut notes = vec![format_byte_count(file.len() as u64)];
        notes.extend(group.budget_note);
        files.push(
            json!({ "name": variant.file_name, "length": file.len(), "note": notes.join("; ") }),
        );
        bytes.extend(file);
        budget_changes = group.budget_changes;
    }
    Ok(json!({ "files": files, "recipes": project.format_recipes(budget_changes) }))
}

struct ProgressSink<'a> {
    completed_frames: usize,
    total_frames: usize,
    report_progress: &'a dyn Fn(f64),
}

impl Sink for ProgressSink<'_> {
    fn frame(&mut self, _: &Frame) -> Result<()> {
        self.completed_frames += 1;
        (self.report_progress)(self.completed_frames as f64 / self.total_frames as f64);
        Ok(())
    }
}
