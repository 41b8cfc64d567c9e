//! The labels and the segments that a reader records.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Range};
use std::sync::Arc;

use crate::Mesh;
use crate::scene::{PartKind, PartName};

/// A longer name is truncated, which bounds the work for each instance.
const MAX_NAME_BYTES: usize = 256;

/// The numbers of triangles, lines and points.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ElementCounts {
    triangles: usize,
    lines: usize,
    points: usize,
}

impl ElementCounts {
    pub fn from_mesh(mesh: &Mesh) -> Self {
        Self { triangles: mesh.triangles.len(), lines: mesh.lines.len(), points: mesh.points.len() }
    }
}

impl Add for ElementCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            triangles: self.triangles + other.triangles,
            lines: self.lines + other.lines,
            points: self.points + other.points,
        }
    }
}

#[derive(Clone, Copy)]
pub struct LabelId(usize);

struct Label {
    name: Arc<PartName>,
    /// It precedes this label in the table.
    parent: Option<LabelId>,
}

pub(super) struct Segment {
    label: Option<LabelId>,
    pub triangles: Range<usize>,
    pub lines: Range<usize>,
    pub points: Range<usize>,
}

#[derive(Default)]
pub struct PartTable {
    /// The interned names.
    names: BTreeSet<Arc<PartName>>,
    labels: Vec<Label>,
    segments: Vec<Segment>,
    /// The end of the last segment.
    end: ElementCounts,
}

impl PartTable {
    /// Returns a label for `name` under `parent`, or `parent` itself if `name` is blank.
    pub fn add_label(
        &mut self,
        kind: PartKind,
        name: impl AsRef<[u8]>,
        parent: Option<LabelId>,
    ) -> Option<LabelId> {
        let bytes = name.as_ref();
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_BYTES)]);
        let name = PartName { kind, name: text.trim().into() };
        if name.name.is_empty() {
            return parent;
        }
        let name = self.names.get(&name).cloned().unwrap_or_else(|| Arc::new(name));
        self.names.insert(name.clone());
        self.labels.push(Label { name, parent });
        Some(LabelId(self.labels.len() - 1))
    }

    /// Assigns `label` to the elements from the end of the last segment up to `end`.
    pub fn end_segment(&mut self, label: Option<LabelId>, end: ElementCounts) {
        let start = std::mem::replace(&mut self.end, end);
        if start != end {
            self.segments.push(Segment {
                label,
                triangles: start.triangles..end.triangles,
                lines: start.lines..end.lines,
                points: start.points..end.points,
            });
        }
    }

    pub(super) fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// The names of `segment`, from the innermost to the outermost.
    pub(super) fn iter_names(&self, segment: &Segment) -> impl Iterator<Item = &str> {
        let ids = std::iter::successors(segment.label, |id| self.labels[id.0].parent);
        ids.map(|id| self.labels[id.0].name.name.as_str())
    }

    /// The distinct names of all the segments, sorted.
    pub(super) fn collect_used_names(&self) -> Vec<PartName> {
        let mut used_names = BTreeMap::new();
        for segment in &self.segments {
            for LabelId(index) in
                std::iter::successors(segment.label, |id| self.labels[id.0].parent)
            {
                if used_names.insert(index, &*self.labels[index].name).is_some() {
                    break;
                }
            }
        }
        let distinct_names: BTreeSet<_> = used_names.into_values().collect();
        distinct_names.into_iter().cloned().collect()
    }

    /// Splits `segments` into those with a name that satisfies `is_selected`, and the others.
    pub(super) fn partition_segments<'a>(
        &self,
        segments: impl IntoIterator<Item = &'a Segment>,
        is_selected: impl Fn(&str) -> bool,
    ) -> (Vec<&'a Segment>, Vec<&'a Segment>) {
        let mut is_label_selected: Vec<bool> = Vec::with_capacity(self.labels.len());
        for Label { name, parent } in &self.labels {
            let is_parent_selected = parent.is_some_and(|id| is_label_selected[id.0]);
            is_label_selected.push(is_parent_selected || is_selected(&name.name));
        }
        segments
            .into_iter()
            .partition(|segment| segment.label.is_some_and(|id| is_label_selected[id.0]))
    }
}
