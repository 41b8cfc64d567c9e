//! Finds a *backdrop*: a named part that encloses or dwarfs the rest of the model, its *subject*.
//!
//! The largest part of an ordinary model is also much bigger than the others, as a head is beside its
//! eyes. A backdrop differs in that the subject is wholly above it, or inside it and clear of it.

use glam::{DMat3, DVec3};

use super::table::{PartTable, Segment};
use crate::import::model::mesh_builder::MeshBuilder;
use crate::import::model::opacity::OpacityClass;
use crate::scene::{Backdrop, BackdropKind, BoundingBox, Up};

/// The number of names of the largest segment that are tested.
const MAX_CANDIDATES: usize = 12;
/// The minimum ratio of the longest sides of a backdrop and its subject.
const MIN_SIZE_RATIO: f64 = 2.0;
/// The depth to which a subject may sink into its backdrop, as a fraction of its height.
const CONTACT_TOLERANCE: f64 = 0.1;
/// The space around a subject that an enclosure leaves free, as a fraction of its longest side.
const MIN_CLEARANCE: f64 = 0.4;
/// The maximum height of a ground plane, as a fraction of its subject's.
const MAX_GROUND_HEIGHT: f64 = 0.25;

/// Tests the names of the largest of `segments`, and returns the outermost that is a backdrop.
pub(super) fn find_backdrop(
    builder: &MeshBuilder,
    table: &PartTable,
    segments: &[&Segment],
    up: Up,
) -> Option<Backdrop> {
    let geometry = UprightGeometry { builder, rotation: up.to_rotation() };
    // A transparent part that covers others is removed without `hide`.
    let segments: Vec<_> =
        segments.iter().copied().filter(|segment| is_opaque(builder, segment)).collect();
    if segments.len() < 2 {
        return None;
    }
    let sizes = segments
        .iter()
        .map(|&segment| (geometry.compute_bounds(&[segment]).size().length(), segment));
    let (_, largest) = sizes.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    let mut backdrop = None;
    for candidate in table.iter_names(largest).take(MAX_CANDIDATES) {
        let (part, subject) =
            table.partition_segments(segments.iter().copied(), |name| name == candidate);
        if !subject.is_empty()
            && let Some(kind) = geometry.classify_backdrop(&part, &subject)
        {
            backdrop = Some(Backdrop { name: candidate.into(), kind });
        }
    }
    backdrop
}

fn is_opaque(builder: &MeshBuilder, segment: &Segment) -> bool {
    let material = builder.mesh.triangle_materials.get(segment.triangles.start);
    let opacity = material.and_then(|&index| builder.opacities.get(index as usize));
    segment.triangles.is_empty()
        || opacity.is_none_or(|opacity| opacity.class == OpacityClass::Opaque)
}

/// The geometry of a model, rotated so that y is up.
struct UprightGeometry<'a> {
    builder: &'a MeshBuilder,
    rotation: DMat3,
}

impl UprightGeometry<'_> {
    /// The position of each corner in `segments`.
    fn iter_positions(&self, segments: &[&Segment]) -> impl Iterator<Item = DVec3> {
        let MeshBuilder { mesh, positions, .. } = self.builder;
        let corner_lists = segments.iter().flat_map(|segment| {
            [
                mesh.triangles[segment.triangles.clone()].as_flattened(),
                mesh.lines[segment.lines.clone()].as_flattened(),
                &mesh.points[segment.points.clone()],
            ]
        });
        corner_lists.flatten().map(|&vertex| self.rotation * positions[vertex as usize])
    }

    fn compute_bounds(&self, segments: &[&Segment]) -> BoundingBox {
        let positions = self.iter_positions(segments);
        BoundingBox::from_boxes(
            positions.map(|position| BoundingBox { min: position, max: position }),
        )
    }

    fn classify_backdrop(&self, part: &[&Segment], subject: &[&Segment]) -> Option<BackdropKind> {
        let outer = self.compute_bounds(part);
        let inner = self.compute_bounds(subject);
        let subject_size = inner.size().max_element();
        let is_larger = outer.size().max_element() > MIN_SIZE_RATIO * subject_size;
        let is_within_footprint =
            [inner.min, inner.max].iter().all(|corner| outer.contains(corner.with_y(outer.min.y)));
        let contact_height = inner.min.y + CONTACT_TOLERANCE * inner.size().y;
        if !is_larger || !is_within_footprint || outer.min.y > contact_height {
            return None;
        }
        if outer.max.y <= contact_height {
            // A body with a small detail on top, such as a knob, is neither flat nor the simpler part.
            let is_flat = outer.size().y < MAX_GROUND_HEIGHT * inner.size().y;
            let is_simpler = count_triangles(part) <= count_triangles(subject);
            return (is_flat || is_simpler).then_some(BackdropKind::Support);
        }
        // An enclosure may have a floor, so there is no clearance below the subject.
        let clearance = MIN_CLEARANCE * subject_size;
        let free_min = (inner.min - clearance).with_y(contact_height);
        let free_max = inner.max + clearance;
        let is_inside = outer.contains(free_min) && outer.contains(free_max);
        let free_space = BoundingBox { min: free_min, max: free_max };
        let is_clear = !self.iter_positions(part).any(|position| free_space.contains(position));
        (is_inside && is_clear).then_some(BackdropKind::Enclosure)
    }
}

fn count_triangles(segments: &[&Segment]) -> usize {
    segments.iter().map(|segment| segment.triangles.len()).sum()
}
