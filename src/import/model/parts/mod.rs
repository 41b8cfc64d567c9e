//! The named parts of a model, and the removal of those that the option `hide` selects.
//!
//! A *segment* is a run of triangles, lines and points that have the same names. A *label* is a name
//! and a link to a parent label. A segment's names are those on the chain from its label: for glTF,
//! its material, its mesh, its node and that node's ancestors.

mod backdrop;
mod table;

use std::collections::BTreeSet;

use super::mesh_builder::MeshBuilder;
use crate::Result;
use crate::error::invalid;
use crate::scene::{PartSummary, Up, select_names};
use table::Segment;
pub(super) use table::{ElementCounts, LabelId, PartTable};

/// Removes from `builder` the parts of `table` that `hidden_patterns` match. `up` is the format's up
/// axis.
pub(super) fn hide_parts(
    builder: &mut MeshBuilder,
    table: &PartTable,
    hidden_patterns: &[String],
    up: Up,
) -> Result<PartSummary> {
    let names = table.collect_used_names();
    let candidates = names.iter().map(|part| part.name.as_str());
    let hidden_names: BTreeSet<_> = hidden_patterns
        .iter()
        .flat_map(|pattern| select_names(pattern, candidates.clone()))
        .collect();
    let (hidden, visible) =
        table.partition_segments(table.segments(), |name| hidden_names.contains(name));
    if visible.is_empty() && !hidden.is_empty() {
        let patterns = hidden_patterns.join(",");
        return Err(invalid!("`{patterns}` hides all of the model").with_option("hide"));
    }
    let backdrop = backdrop::find_backdrop(builder, table, &visible, up);
    if !hidden.is_empty() {
        keep_segments(builder, &visible);
    }
    Ok(PartSummary { names, backdrop, ..PartSummary::default() })
}

/// Removes the elements outside `segments`. Their vertices are removed when `builder` finishes.
fn keep_segments(builder: &mut MeshBuilder, segments: &[&Segment]) {
    let triangles = segments.iter().flat_map(|segment| segment.triangles.clone());
    keep_items(&mut builder.mesh.triangles, triangles.clone());
    keep_items(&mut builder.mesh.triangle_materials, triangles.clone());
    keep_items(&mut builder.continues_face, triangles.clone());
    keep_items(&mut builder.corner_uvs, triangles.clone());
    keep_items(&mut builder.corner_colors, triangles);
    let lines = segments.iter().flat_map(|segment| segment.lines.clone());
    keep_items(&mut builder.mesh.lines, lines.clone());
    keep_items(&mut builder.line_materials, lines);
    let points = segments.iter().flat_map(|segment| segment.points.clone());
    keep_items(&mut builder.mesh.points, points.clone());
    keep_items(&mut builder.point_materials, points);
}

/// Keeps the items at the ascending `indices`. An optional attribute has no items.
fn keep_items<T: Copy>(items: &mut Vec<T>, indices: impl Iterator<Item = usize>) {
    *items = indices.map_while(|index| items.get(index).copied()).collect();
}
