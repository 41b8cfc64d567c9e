//! Writing scenes to files.
//!
//! An [`Output`] is a path and a [`Format`]. A *render group* is a set of outputs that show the same
//! frames. Every command, and [`Scene::save`](crate::Scene::save), runs the same four steps:
//!
//! 1. `plan_outputs` checks every path, and decides which outputs to render.
//! 2. `render_outputs` renders them to temporary files.
//! 3. `compare_outputs` compares those with the existing files.
//! 4. `commit_outputs` renames them over their targets: all of them, or none.

mod assertion;
mod budget;
mod checks;
mod commit;
mod compare;
mod element;
mod format;
mod group;
mod manifest;
mod numbering;
mod pattern;
mod placeholders;
mod plan;
mod quality;
mod render;
mod save;
mod target;

pub use budget::{Budget, Trial};
pub use format::Format;
pub use target::Output;

// These are public only for the command and the web page.
#[doc(hidden)]
pub use {
    crate::input::resolve_path,
    crate::staging::{is_stdout, remove_temporary_files, write_atomically},
    budget::format_byte_count,
    checks::{FileSet, check_inside_directory, check_unique_paths},
    commit::commit_outputs,
    compare::{ComparedOutputs, compare_outputs},
    element::{format_image_element, format_picture_element},
    group::{Content, RenderGroup, group_outputs},
    manifest::{MANIFEST_NAME, ManifestEntry, generate_manifest_schema, read_manifest},
    pattern::OutputPattern,
    placeholders::Placeholders,
    plan::{GoldenPolicy, OutputReport, OutputStatus, Plan, Policy, WriteMode, plan_outputs},
    render::{RenderedOutputs, render_outputs, render_to_memory},
};
