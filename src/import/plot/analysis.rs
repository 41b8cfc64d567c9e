//! Analyses a parametric function to choose its bounds, its clipping at poles and its mesh
//! resolution.
//!
//! A *pole* is a point where the function tends to infinity. The resolution along each parameter
//! comes from a high quantile of the curvature, so that chords stay within [`CHORD_TOLERANCE`].

use std::array;

use glam::{BVec3, DVec2, DVec3};

use super::bounds::Bounds;
use super::sampling::{
    CHORD_TOLERANCE, MAX_INSTRUCTIONS_PER_FRAME, find_extreme_phases, golden_sequence, quantile,
    sample_phases, sample_unit_cube,
};
use crate::Result;
use crate::error::invalid;
use crate::formula::{ExpressionGraph, GridEvaluator, NodeId, Tape};

/// The outputs of a [`ParametricFunction`] at one point: the position, the tangents along u and v,
/// and the value of the `where` condition. It is an array because a tape writes it directly.
pub(super) type Sample = [f64; SAMPLE_LEN];

pub(super) const SAMPLE_LEN: usize = 10;
const TANGENTS_OFFSET: usize = 3;
const CONDITION_OFFSET: usize = 9;

pub(super) fn position(sample: &Sample) -> DVec3 {
    DVec3::from_slice(sample)
}

pub(super) fn tangent(sample: &Sample, axis: usize) -> DVec3 {
    DVec3::from_slice(&sample[TANGENTS_OFFSET + 3 * axis..])
}

/// Whether `sample` is defined, satisfies `where`, and is inside `clip_bounds`.
pub(super) fn is_visible(sample: &Sample, clip_bounds: Bounds) -> bool {
    sample[CONDITION_OFFSET] > 0.0 && clip_bounds.contains(position(sample))
}

/// The compiled formulas of a surface or a curve, with parameters from 0 to 1.
pub(super) struct ParametricFunction {
    pub tape: Tape<SAMPLE_LEN>,
    condition: Tape<1>,
    /// The phases at which the function is sampled.
    pub phases: Vec<f64>,
    pub is_curve: bool,
    pub may_have_poles: bool,
    pub may_have_creases: bool,
}

impl ParametricFunction {
    pub fn new(
        graph: &mut ExpressionGraph,
        position: [NodeId; 3],
        condition: NodeId,
        variables: [Option<NodeId>; 4],
    ) -> Self {
        let zero = graph.constant(0.0);
        let [du, dv] = [variables[0], variables[1]].map(|variable| {
            variable.map_or([zero; 3], |variable| graph.differentiate(position, variable))
        });
        let outputs = array::from_fn(|i| [position, du, dv, [condition; 3]][i / 3][i % 3]);
        let tape = Tape::new(graph, outputs, &variables);
        Self {
            phases: sample_phases(tape.is_time_dependent()).collect(),
            tape,
            condition: Tape::new(graph, [condition], &variables),
            is_curve: variables[1].is_none(),
            may_have_poles: graph.may_have_poles(&position),
            may_have_creases: graph.may_have_creases(&position),
        }
    }

    /// Returns jittered parameter values, about `count` squared points in all, so that periodic
    /// detail does not alias.
    fn create_jittered_axes(&self, count: usize) -> [Vec<f64>; 3] {
        if self.is_curve {
            [create_jittered_values(count * count, 1), vec![0.0], vec![0.0]]
        } else {
            [create_jittered_values(count, 1), create_jittered_values(count, 4), vec![0.0]]
        }
    }

    /// Samples the grid `axes` at each phase in turn.
    fn sample_grid(&self, axes: [Vec<f64>; 3]) -> Vec<Sample> {
        let grid = GridEvaluator::new(self.tape.clone(), axes);
        self.phases.iter().flat_map(|&t| grid.evaluate(t)).collect()
    }

    /// Maximises `objective` near `start` by a pattern search with a shrinking step. Returns `None`
    /// if it diverges, which is when the second half of the search gains more than a tenth of
    /// `spread`.
    fn find_local_maximum(
        &self,
        start: DVec2,
        t: f64,
        spread: f64,
        objective: impl Fn(&Sample) -> f64,
    ) -> Option<f64> {
        let mut best_by_iteration = [f64::MIN; 20];
        let mut best = f64::MIN;
        let mut center = start;
        let mut step = 0.02;
        for recorded_best in &mut best_by_iteration {
            let points: Vec<_> = (0..25_u8)
                .map(|i| {
                    let offset = DVec2::new(f64::from(i % 5), f64::from(i / 5)) - 2.0;
                    let point = (center + offset * step).clamp(DVec2::ZERO, DVec2::ONE);
                    [point.x, point.y, 0.0]
                })
                .collect();
            for (point, sample) in points.iter().zip(self.tape.evaluate_points(&points, t)) {
                if is_visible(&sample, Bounds::UNBOUNDED) && objective(&sample) > best {
                    best = objective(&sample);
                    center = DVec2::from_slice(point);
                }
            }
            *recorded_best = best;
            step /= 2.0;
        }
        (best - best_by_iteration[10] <= 0.1 * spread).then_some(best)
    }

    /// Estimates the cells along `axis` that resolve the boundaries of the `where` condition.
    fn estimate_cells_for_condition(&self, axis: usize) -> f64 {
        const SCAN_STEPS: usize = 2039;
        if !self.condition.depends_on(axis) {
            return 0.0;
        }
        let mut frequencies = Vec::new();
        for (line, t) in
            sample_phases(self.condition.is_time_dependent()).cycle().take(8).enumerate()
        {
            let mut points = vec![[golden_sequence(3 * line + 1); 3]; SCAN_STEPS];
            for (i, point) in points.iter_mut().enumerate() {
                point[axis] = (i as f64 + 0.5) / SCAN_STEPS as f64;
            }
            let values = self.condition.evaluate_points(&points, t);
            let lengths: Vec<_> =
                values.chunk_by(|a, b| (a[0] > 0.0) == (b[0] > 0.0)).map(<[_]>::len).collect();
            // The first and last runs are truncated by the edge of the domain.
            frequencies.extend(
                lengths.iter().skip(1).rev().skip(1).map(|&len| SCAN_STEPS as f64 / len as f64),
            );
        }
        (3.0 * quantile(frequencies, 0.8)).max(MIN_DETAIL_CELLS)
    }
}

/// The parameter step of the finite differences that estimate curvature.
const DIFFERENCE_STEP: f64 = 1e-5;

/// The minimum cells across a shape with boundaries or creases, which curvature does not detect.
const MIN_DETAIL_CELLS: f64 = 48.0;

pub(super) struct SurfaceAnalysis {
    pub function: ParametricFunction,
    axes: [Vec<f64>; 3],
    samples: Vec<Sample>,
    /// The box at which poles are clipped.
    pub clip_bounds: Bounds,
    pub bounds: Bounds,
    /// The phases at which the shape may have its greatest extent.
    pub extreme_phases: Vec<f64>,
    /// Whether every sample is visible and some have nonzero area, so that the mesh cannot be
    /// empty.
    pub is_fully_visible: bool,
}

/// The mesh resolution along each parameter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resolution {
    pub cells: [usize; 2],
    /// The number of cells between adjacent wireframe lines.
    pub wire_spacing: [usize; 2],
}

/// Returns one jittered value in each of `count` equal intervals of `0..1`, and both ends.
fn create_jittered_values(count: usize, seed: usize) -> Vec<f64> {
    let inner = (0..count).map(|i| (i as f64 + golden_sequence(i * i + seed)) / count as f64);
    inner.chain([0.0, 1.0 - DIFFERENCE_STEP]).collect()
}

/// Returns the cross product of the tangents, which is the unnormalised normal.
fn compute_area_vector(sample: &Sample) -> DVec3 {
    tangent(sample, 0).cross(tangent(sample, 1))
}

/// Differentiates the tangent along `axis`, given a sample that is [`DIFFERENCE_STEP`] further on.
fn differentiate_tangent(sample: &Sample, offset_sample: &Sample, axis: usize) -> DVec3 {
    (tangent(offset_sample, axis) - tangent(sample, axis)) / DIFFERENCE_STEP
}

fn collect_visible(samples: &[Sample], clip_bounds: Bounds) -> Vec<DVec3> {
    samples.iter().filter(|sample| is_visible(sample, clip_bounds)).map(position).collect()
}

impl SurfaceAnalysis {
    pub fn new(mut function: ParametricFunction) -> Result<Self> {
        let mut axes = function.create_jittered_axes(24);
        let mut samples = function.sample_grid(axes.clone());
        let mut points = collect_visible(&samples, Bounds::UNBOUNDED);
        let scan_points: Vec<_> = sample_unit_cube(32).collect();
        let extreme_phases = [
            find_extreme_phases(&function.tape, 3, &scan_points),
            find_extreme_phases(&function.condition, 1, &scan_points),
        ]
        .concat();
        let initial_bounds =
            Bounds::from_points(points.iter().copied()).map(|bounds| bounds.padded(0.1));
        let exceeds_initial_bounds = |&t: &f64| {
            let points =
                collect_visible(&function.tape.evaluate_points(&scan_points, t), Bounds::UNBOUNDED);
            points.into_iter().any(|point| {
                !initial_bounds.is_some_and(|initial_bounds| initial_bounds.contains(point))
            })
        };
        let extra_phases: Vec<_> =
            extreme_phases.iter().copied().filter(exceeds_initial_bounds).collect();
        if !extra_phases.is_empty() {
            function.phases.extend(extra_phases);
            samples = function.sample_grid(axes.clone());
            points = collect_visible(&samples, Bounds::UNBOUNDED);
        }
        if points.len() < samples.len() / 4 {
            let max_count = (MAX_INSTRUCTIONS_PER_FRAME / 8 / function.tape.cost()).isqrt();
            axes = function.create_jittered_axes(max_count.clamp(24, 96));
            samples = function.sample_grid(axes.clone());
            points = collect_visible(&samples, Bounds::UNBOUNDED);
        }
        let Some(bounds) = Bounds::from_points(points.iter().copied()) else {
            return Err(if samples.iter().any(|sample| position(sample).is_finite()) {
                invalid!("nothing to draw: `where` and the ranges leave out the whole shape")
            } else {
                invalid!("nothing to draw: the formula is undefined all over its ranges")
            });
        };
        let is_fully_visible = points.len() == samples.len()
            && samples.iter().any(|sample| compute_area_vector(sample) != DVec3::ZERO);
        let mut analysis = Self {
            function,
            axes,
            samples,
            clip_bounds: bounds.padded(1e3),
            bounds,
            extreme_phases,
            is_fully_visible,
        };
        if analysis.function.may_have_poles {
            analysis.clamp_bounds_at_poles(&points);
        }
        Ok(analysis)
    }

    /// Tightens the clip bounds on each side where the shape diverges to infinity.
    fn clamp_bounds_at_poles(&mut self, points: &[DVec3]) {
        let [low, high] = [0.04, 0.96].map(|fraction| {
            DVec3::from_array(array::from_fn(|i| {
                quantile(points.iter().map(|point| point[i]).collect(), fraction)
            }))
        });
        // An axis that is flat except for its pole still gets a range that shows part of the pole.
        let spread = (high - low).max(DVec3::splat((high - low).min_element().max(1e-9)));
        let (min, diverges_below) = self.find_side_limits(-1.0, low, spread);
        let (max, diverges_above) = self.find_side_limits(1.0, high, spread);
        self.bounds = Bounds { min, max };
        let loose = self.bounds.padded(1.0);
        self.clip_bounds = Bounds {
            min: DVec3::select(diverges_below, min, loose.min),
            max: DVec3::select(diverges_above, max, loose.max),
        };
    }

    /// Returns the extreme coordinate on each axis in the direction `sign`, and whether the shape
    /// diverges there. A diverging side is limited to half of `spread` beyond `inlier_limit`.
    fn find_side_limits(&self, sign: f64, inlier_limit: DVec3, spread: DVec3) -> (DVec3, BVec3) {
        let mut limits = DVec3::ZERO;
        let mut diverges = BVec3::FALSE;
        for axis in 0..3 {
            let maximum = self.find_local_maximum(spread[axis], |sample| sign * sample[axis]);
            diverges.set(axis, maximum.is_none());
            limits[axis] = maximum
                .map_or(inlier_limit[axis] + sign * spread[axis] / 2.0, |value| sign * value);
        }
        (limits, diverges)
    }

    /// Maximises `objective`, starting from the best visible sample.
    fn find_local_maximum(&self, spread: f64, objective: impl Fn(&Sample) -> f64) -> Option<f64> {
        let visible = self
            .samples
            .iter()
            .enumerate()
            .filter(|(_, sample)| is_visible(sample, Bounds::UNBOUNDED));
        let (index, _) = visible.max_by(|a, b| objective(a.1).total_cmp(&objective(b.1)))?;
        let [us, vs, _] = &self.axes;
        let start = DVec2::new(us[index % us.len()], vs[index / us.len() % vs.len()]);
        let t = self.function.phases[index / (us.len() * vs.len())];
        self.function.find_local_maximum(start, t, spread, objective)
    }

    /// Estimates the cells along each parameter that keep chords within the tolerance.
    fn estimate_cells_for_curvature(&self, visible_indices: &[usize]) -> [f64; 2] {
        let center = self.bounds.center();
        let distances =
            visible_indices.iter().map(|&i| position(&self.samples[i]).distance_squared(center));
        let tolerance = CHORD_TOLERANCE * distances.fold(0.0, f64::max).sqrt();
        let mut twists = Vec::new();
        let mut cells = [0.0; 2];
        for axis in 0..if self.function.is_curve { 1 } else { 2 } {
            let mut axes = self.axes.clone();
            for parameter in &mut axes[axis] {
                *parameter = (*parameter + DIFFERENCE_STEP).min(1.0);
            }
            let offset_samples = self.function.sample_grid(axes);
            let sample_pairs =
                visible_indices.iter().map(|&i| (&self.samples[i], &offset_samples[i]));
            let squared_curvatures = sample_pairs.clone().map(|(sample, offset_sample)| {
                let second_derivative = differentiate_tangent(sample, offset_sample, axis);
                second_derivative.reject_from(tangent(sample, axis)).length_squared()
            });
            let curvature = quantile(squared_curvatures.collect(), 0.99).sqrt();
            cells[axis] = (curvature / (8.0 * tolerance)).sqrt();
            if axis == 1 {
                twists.extend(sample_pairs.map(|(sample, offset_sample)| {
                    let mixed_derivative = differentiate_tangent(sample, offset_sample, 0);
                    mixed_derivative.dot(compute_area_vector(sample).normalize()).abs()
                }));
            }
        }
        // A twisted cell deviates from its two triangles even if its edges are straight.
        let min_cell_product = quantile(twists, 0.99) / (4.0 * tolerance);
        let coarser_axis = usize::from(cells[1] < cells[0]);
        cells[1 - coarser_axis] = cells[1 - coarser_axis].max(min_cell_product.sqrt());
        cells[coarser_axis] = cells[coarser_axis].max(min_cell_product / cells[1 - coarser_axis]);
        cells
    }

    pub fn choose_resolution(&self) -> Resolution {
        let function = &self.function;
        let visible_indices: Vec<_> = (0..self.samples.len())
            .filter(|&i| is_visible(&self.samples[i], self.clip_bounds))
            .collect();
        let has_gaps =
            self.samples.iter().any(|sample| !self.clip_bounds.contains(position(sample)));
        let min_cells = if has_gaps || function.may_have_creases { MIN_DETAIL_CELLS } else { 1.0 };
        let curvature_cells = self.estimate_cells_for_curvature(&visible_indices);
        let cells = [0, 1].map(|axis| {
            curvature_cells[axis]
                .max(function.estimate_cells_for_condition(axis))
                .max(min_cells)
                .min(4096.0)
        });
        let cell_limit = if function.tape.is_time_dependent() { 8_000 } else { 20_000 };
        let max_cells = (MAX_INSTRUCTIONS_PER_FRAME / function.tape.cost()).min(cell_limit) as f64;
        if function.is_curve {
            let cells = (2.0 * cells[0]).max(4.0 * min_cells).min(max_cells) as usize;
            return Resolution {
                cells: [cells.max(1).next_multiple_of(8), 0],
                wire_spacing: [1; 2],
            };
        }
        let reduction_factor = (cells[0] * cells[1] / max_cells).sqrt().max(1.0);
        // The wireframe has about a hundred cells, roughly square.
        let lengths = [0, 1].map(|axis| {
            let speeds =
                visible_indices.iter().map(|&i| tangent(&self.samples[i], axis).length_squared());
            quantile(speeds.collect(), 0.5).sqrt().max(f64::MIN_POSITIVE)
        });
        let wire_counts = [0, 1].map(|axis| {
            let pairs = (5.1 * libm::pow(lengths[axis] / lengths[1 - axis], 0.45)).round();
            2 * (pairs as usize).clamp(2, 16)
        });
        let wire_spacing = [0, 1].map(|axis| {
            ((cells[axis] / reduction_factor / wire_counts[axis] as f64 + 0.7) as usize).max(1)
        });
        Resolution {
            cells: [0, 1].map(|axis| wire_counts[axis] * wire_spacing[axis]),
            wire_spacing,
        }
    }
}
