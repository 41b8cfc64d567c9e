//! The two-sided Hausdorff distance between two shapes, and its text report.

use std::fmt;

use glam::DVec3;

use super::bvh::Bvh;
use super::hausdorff::{DistanceSample, Tolerances, compute_hausdorff};
use crate::mesh::{Facet, estimate_rounding_error, format_point, round_to_significant_digits};
use crate::{Measures, Shape, Winding};

/// Two shapes in the same coordinates, compared. It displays as a report.
///
/// ```
/// use ascii3d::Shape;
/// use ascii3d::diff::Diff;
///
/// let [old, new] = ["x^2 + y^2 + z^2 = 1", "x^2 + y^2 + z^2 = 1.21"].map(Shape::open);
/// let diff = Diff::new(&old?, &new?, 0.05);
/// assert!(!diff.is_same() && (diff.distance() - 0.1).abs() < 0.01);
/// # Ok::<(), ascii3d::Error>(())
/// ```
pub struct Diff {
    pub(super) new_shape: Shape,
    /// The origin of the points and facets below.
    pub(super) center: DVec3,
    pub(super) farthest: DistanceSample,
    pub(super) changes: Vec<ChangedPoint>,
    /// The facets of the old shape that the new one lacks, wholly or in part.
    pub(super) removed_facets: Vec<Facet>,
    pub(super) tolerances: Tolerances,
    old_measures: Measures,
    new_measures: Measures,
}

#[derive(Clone, Copy)]
pub(super) struct ChangedPoint {
    pub point: DVec3,
    /// Whether material was added here, as opposed to removed.
    pub is_added: bool,
}

impl Diff {
    /// Compares the surfaces, lines and points of two shapes at rest. They agree if they are
    /// nowhere further apart than `within`, or than saving them with six digits could put them.
    pub fn new(old: &Shape, new: &Shape, within: f64) -> Self {
        let (old_measures, new_measures) = rayon::join(|| old.measure(), || new.measure());
        let min = old_measures.min.min(new_measures.min);
        let max = old_measures.max.max(new_measures.max);
        let center = min.midpoint(max);
        // Both shapes may have been rounded, along each of three axes.
        let rounding_error = 3.5 * estimate_rounding_error(min, max);
        let tolerances = Tolerances {
            diagonal: min.distance(max),
            rounding_error,
            change_threshold: within.max(rounding_error),
        };
        let (old_bvh, new_bvh) = rayon::join(|| build_bvh(old, center), || build_bvh(new, center));
        let (old_to_new, new_to_old) = rayon::join(
            || compute_hausdorff(&old_bvh.facets, &new_bvh, tolerances),
            || compute_hausdorff(&new_bvh.facets, &old_bvh, tolerances),
        );

        // Between solids, changes are classified by material: the wall of a new hole is a removal.
        let are_solid = is_solid(&old_measures) && is_solid(&new_measures);
        let mut changes = Vec::new();
        for (result, target, is_source_new) in
            [(&old_to_new, &new_measures, false), (&new_to_old, &old_measures, true)]
        {
            let is_front_outside = target.winding == Winding::Consistent;
            let samples = result.changed_samples.iter().chain([&result.farthest]);
            let changed = samples.filter(|sample| sample.distance > tolerances.change_threshold);
            changes.extend(changed.map(|sample| {
                let is_outside = !are_solid || sample.is_in_front == is_front_outside;
                ChangedPoint { point: sample.point, is_added: is_outside == is_source_new }
            }));
        }
        let farthest = if old_to_new.farthest.distance > new_to_old.farthest.distance {
            old_to_new.farthest
        } else {
            new_to_old.farthest
        };
        Self {
            new_shape: new.clone(),
            center,
            farthest,
            changes,
            removed_facets: old_to_new.changed_facets,
            tolerances,
            old_measures,
            new_measures,
        }
    }

    /// Whether the surfaces agree, and have the same winding.
    pub fn is_same(&self) -> bool {
        self.changes.is_empty() && self.old_measures.winding == self.new_measures.winding
    }

    /// The greatest distance from a point of either shape to the other shape, to half a percent.
    pub fn distance(&self) -> f64 {
        self.farthest.distance
    }

    /// The point at which [`distance`](Self::distance) is reached.
    pub fn place(&self) -> DVec3 {
        self.center + self.farthest.point
    }

    /// The result as one line.
    pub(super) fn format_summary(&self) -> String {
        let distance = round_to_significant_digits(self.distance(), 3);
        let old_winding = self.old_measures.winding;
        let new_winding = self.new_measures.winding;
        if !self.changes.is_empty() {
            format!("they differ by up to {distance}")
        } else if old_winding != new_winding {
            format!("the winding was {old_winding}, and is {new_winding}")
        } else if self.distance() > self.tolerances.rounding_error {
            let threshold = self.tolerances.change_threshold;
            format!("they agree within {threshold}, and are up to {distance} apart")
        } else {
            "they agree, to within rounding".into()
        }
    }
}

fn build_bvh(shape: &Shape, center: DVec3) -> Bvh {
    let points = shape.complete_mesh().get_relative_positions(center);
    let facets = shape.complete_mesh().iter_facet_vertices();
    Bvh::new(facets.map(|vertices| vertices.map(|vertex| points[vertex as usize])).collect())
}

fn is_solid(measures: &Measures) -> bool {
    measures.is_closed && measures.triangles > 0 && measures.winding != Winding::Mixed
}

/// One column of the report, as `(label, value)` pairs.
fn format_measures(measures: &Measures, diagonal: f64) -> [(&'static str, String); 9] {
    [
        ("triangles", measures.triangles.to_string()),
        ("bodies", measures.bodies.to_string()),
        ("closed", if measures.is_closed { "yes" } else { "no" }.into()),
        ("winding", measures.winding.to_string()),
        ("min", format_point(measures.min, diagonal)),
        ("max", format_point(measures.max, diagonal)),
        ("area", round_to_significant_digits(measures.area, 6).to_string()),
        ("volume", round_to_significant_digits(measures.volume, 6).to_string()),
        ("centroid", format_point(measures.centroid, diagonal)),
    ]
}

fn measure_column_width(column: &[(&str, String)]) -> usize {
    column.iter().map(|(_, value)| value.len()).fold("old".len(), usize::max)
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let diagonal = self.tolerances.diagonal;
        write!(f, "{}", self.format_summary())?;
        if self.distance() > self.tolerances.rounding_error {
            write!(f, ", at {}", format_point(self.place(), diagonal))?;
        }
        let old_column = format_measures(&self.old_measures, diagonal);
        let new_column = format_measures(&self.new_measures, diagonal);
        let old_width = measure_column_width(&old_column);
        let new_width = measure_column_width(&new_column);
        writeln!(f, "\n\n{:<9}   {:<old_width$}   new", "", "old")?;
        for ((label, old), (_, new)) in old_column.iter().zip(&new_column) {
            let status = if old == new { "" } else { "changed" };
            let line = format!("{label:<9}   {old:<old_width$}   {new:<new_width$}   {status}");
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
