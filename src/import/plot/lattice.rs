//! Finds where a scalar field crosses zero along the edges of a cubic lattice.
//!
//! A *crossing* is a lattice edge whose endpoints have opposite signs. It is refined by Newton's
//! method, safeguarded by bisection.

use std::array;

use glam::DVec3;

use super::bounds::Bounds;
use super::field::ScalarField;
use crate::formula::GridEvaluator;

/// More steps than bisection alone needs to converge.
const MAX_REFINEMENT_STEPS: usize = 40;

/// A function sampled at the corners of cubic cells.
#[derive(Debug)]
pub(super) struct Lattice {
    grid: GridEvaluator<1>,
    /// The position of the first lattice point.
    pub origin: DVec3,
    pub cell_size: f64,
    /// The number of lattice points along each axis.
    pub point_counts: [usize; 3],
}

/// A lattice edge that the surface intersects.
pub(super) struct Crossing {
    /// The indices of the lattice point at the start of the edge.
    pub corner: [usize; 3],
    pub axis: usize,
    /// Whether the field increases along the edge.
    pub is_increasing: bool,
    /// The position of the intersection along the edge, from 0 to 1.
    pub fraction: f64,
    pub normal: DVec3,
    /// The bracket of the root: a sample before it and a sample after it.
    lower: EdgeSample,
    upper: EdgeSample,
    /// The larger magnitude of the field at the edge's endpoints.
    scale: f64,
}

#[derive(Clone, Copy)]
struct EdgeSample {
    fraction: f64,
    value: f64,
}

impl Crossing {
    /// The position of the intersection, in cells from the lattice's origin.
    pub fn lattice_position(&self) -> DVec3 {
        DVec3::from_array(self.corner.map(|i| i as f64)) + DVec3::AXES[self.axis] * self.fraction
    }

    /// Takes one Newton step within the bracket. Returns `Some` when the search ends, with whether
    /// there is a root: the sign also changes at a pole or a discontinuity.
    fn refine(&mut self, [value, x, y, z]: [f64; 4], cell_size: f64) -> Option<bool> {
        let gradient = DVec3::new(x, y, z);
        let slope = gradient[self.axis] * cell_size;
        let EdgeSample { fraction: from, value: first } = self.lower;
        let EdgeSample { fraction: to, value: last } = self.upper;
        let step = value / slope;
        // If the slope is close to that of the secant, the field is nearly linear.
        let is_linear = (slope * (to - from) / (last - first) - 1.0).abs() < 0.2;
        let has_converged = step.abs() < if is_linear { 0.03 } else { 1e-4 };
        let is_zero = value.abs() < 0.2 * self.scale;
        if has_converged && is_zero || to - from < 1e-6 || value == 0.0 || value.is_nan() {
            if has_converged {
                self.fraction = (self.fraction - step).clamp(from, to);
            }
            let edge_direction =
                DVec3::AXES[self.axis] * if self.is_increasing { 1.0 } else { -1.0 };
            self.normal = gradient
                .try_normalize()
                .filter(|normal| normal.dot(edge_direction) >= 0.0)
                .unwrap_or(edge_direction);
            return Some(is_zero);
        }
        let sample = EdgeSample { fraction: self.fraction, value };
        if (value < 0.0) == self.is_increasing {
            self.lower = sample;
        } else {
            self.upper = sample;
        }
        let from = self.lower.fraction;
        let to = self.upper.fraction;
        let next = self.fraction - step;
        self.fraction = if from < next && next < to { next } else { from.midpoint(to) };
        None
    }
}

impl Lattice {
    /// Creates a lattice of about `cells` cubed cells that extends slightly past `bounds`. The
    /// centre of `bounds` is the centre of a cell, because formulas are often singular there.
    pub fn new(field: &ScalarField, bounds: Bounds, cells: f64) -> Self {
        let size = bounds.size().max(DVec3::splat(bounds.size().max_element() / 8.0));
        let cell_size = libm::cbrt(size.element_product()) / cells;
        let point_counts =
            bounds.size().to_array().map(|side| 2 * (side / cell_size / 2.0).ceil() as usize + 4);
        let half_extent =
            DVec3::from_array(point_counts.map(|count| (count - 1) as f64)) * cell_size / 2.0;
        let origin = bounds.center() - half_extent;
        let axes = array::from_fn(|a| {
            (0..point_counts[a]).map(|i| origin[a] + i as f64 * cell_size).collect()
        });
        Self {
            grid: GridEvaluator::new(field.value.clone(), axes),
            origin,
            cell_size,
            point_counts,
        }
    }

    pub fn strides(&self) -> [usize; 3] {
        [1, self.point_counts[0], self.point_counts[0] * self.point_counts[1]]
    }

    /// Converts a position in cells from the origin to plot coordinates.
    pub fn to_world(&self, position: DVec3) -> DVec3 {
        self.origin + position * self.cell_size
    }

    /// Returns the refined crossings at phase `t`, excluding poles and discontinuities.
    pub fn find_crossings(&self, field: &ScalarField, t: f64) -> Vec<Crossing> {
        let mut crossings = self.find_sign_changes(t);
        let mut is_root = vec![false; crossings.len()];
        let mut pending: Vec<_> = (0..crossings.len()).collect();
        for _ in 0..MAX_REFINEMENT_STEPS {
            let points: Vec<_> = pending
                .iter()
                .map(|&i| self.to_world(crossings[i].lattice_position()).to_array())
                .collect();
            let mut samples = field.gradient.evaluate_points(&points, t).into_iter();
            pending.retain(|&i| {
                let outcome =
                    samples.next().and_then(|sample| crossings[i].refine(sample, self.cell_size));
                is_root[i] = outcome == Some(true);
                outcome.is_none()
            });
        }
        let mut is_root = is_root.into_iter();
        crossings.retain(|_| is_root.next() == Some(true));
        crossings
    }

    /// Returns crossings placed by linear interpolation, which may be poles or discontinuities.
    pub fn find_sign_changes(&self, t: f64) -> Vec<Crossing> {
        let values = self.grid.evaluate(t).into_flattened();
        let signs: Vec<_> = values.iter().map(|&value| value < 0.0).collect();
        let [width, height, _] = self.point_counts;
        let mut crossings = Vec::new();
        for (row, start) in (0..values.len()).step_by(width).enumerate() {
            for (axis, stride) in self.strides().into_iter().enumerate() {
                let mut corner = [0, row % height, row / height];
                let len = width - usize::from(axis == 0);
                if corner[axis] + 1 == self.point_counts[axis] {
                    continue;
                }
                let start_signs = &signs[start..][..len];
                let end_signs = &signs[start + stride..][..len];
                if start_signs == end_signs {
                    continue;
                }
                for (i, _) in
                    start_signs.iter().zip(end_signs).enumerate().filter(|(_, (a, b))| a != b)
                {
                    let first = values[start + i];
                    let last = values[start + i + stride];
                    corner[0] = i;
                    if (first - last).is_finite() {
                        crossings.push(Crossing {
                            corner,
                            axis,
                            is_increasing: first < 0.0,
                            fraction: first / (first - last),
                            normal: DVec3::ZERO,
                            lower: EdgeSample { fraction: 0.0, value: first },
                            upper: EdgeSample { fraction: 1.0, value: last },
                            scale: first.abs().max(last.abs()),
                        });
                    }
                }
            }
        }
        crossings
    }
}
