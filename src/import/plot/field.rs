//! The scalar field whose zero set is an implicit surface.
//!
//! The *margin* at a point is the value of the `where` condition, which is positive where it holds.

use glam::DVec3;

use super::sampling::MAX_INSTRUCTIONS_PER_FRAME;
use crate::formula::{ExpressionGraph, NodeId, Tape};

/// The approximate number of evaluations for each cell of one face of a lattice. Most of the work
/// is on the surface, so it grows with the square of the resolution.
const POINTS_PER_CELL: f64 = 40.0;
/// Replaces an infinite margin, so that margins can be interpolated.
const MAX_MARGIN: f64 = 1e30;

/// The formulas of an implicit surface.
#[derive(Clone, Debug)]
pub(super) struct ScalarField {
    pub value: Tape<1>,
    /// The value, followed by its three partial derivatives.
    pub gradient: Tape<4>,
    /// The `where` condition.
    pub condition: Tape<1>,
}

impl ScalarField {
    pub fn new(
        graph: &mut ExpressionGraph,
        value: NodeId,
        condition: NodeId,
        axes: [NodeId; 3],
        time: NodeId,
    ) -> Self {
        let [[dx], [dy], [dz]] = axes.map(|axis| graph.differentiate([value], axis));
        let variables = [axes[0], axes[1], axes[2], time].map(Some);
        Self {
            value: Tape::new(graph, [value], &variables),
            gradient: Tape::new(graph, [value, dx, dy, dz], &variables),
            condition: Tape::new(graph, [condition], &variables),
        }
    }

    pub fn is_time_dependent(&self) -> bool {
        self.value.is_time_dependent() || self.condition.is_time_dependent()
    }

    /// Reduces `cells`, the resolution along one side, to fit [`MAX_INSTRUCTIONS_PER_FRAME`].
    pub fn limit_resolution(&self, cells: f64) -> f64 {
        let points = MAX_INSTRUCTIONS_PER_FRAME / (self.gradient.cost() + self.condition.cost());
        cells.min((points as f64 / POINTS_PER_CELL).sqrt())
    }

    /// Returns the margin at each of `points`. An undefined margin becomes negative.
    pub fn evaluate_condition(
        &self,
        points: impl Iterator<Item = DVec3>,
        t: f64,
    ) -> impl Iterator<Item = f64> {
        let points: Vec<_> = points.map(|point| point.to_array()).collect();
        let margins = self.condition.evaluate_points(&points, t).into_iter();
        margins.map(|[margin]| {
            if margin.is_nan() { -MAX_MARGIN } else { margin.clamp(-MAX_MARGIN, MAX_MARGIN) }
        })
    }

    /// Returns those of `points` at which the `where` condition holds.
    pub fn filter_by_condition(&self, points: Vec<DVec3>, t: f64) -> Vec<DVec3> {
        let margins: Vec<_> = self.evaluate_condition(points.iter().copied(), t).collect();
        points
            .into_iter()
            .zip(margins)
            .filter(|&(_, margin)| margin > 0.0)
            .map(|(point, _)| point)
            .collect()
    }
}
