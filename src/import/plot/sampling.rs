//! Low-discrepancy sample sequences, and the tolerances and cost limits of plot sampling.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use crate::formula::Tape;

/// The maximum distance from a mesh to the true shape, as a fraction of the shape's radius.
pub(super) const CHORD_TOLERANCE: f64 = 0.0015;

/// The maximum tape instructions to evaluate for one frame. It bounds both time and memory.
pub(super) const MAX_INSTRUCTIONS_PER_FRAME: usize = 20_000_000;

const INVERSE_GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// Returns term `i` of the golden-ratio sequence in `0..1`, which does not alias with periodic
/// formulas.
pub(super) fn golden_sequence(i: usize) -> f64 {
    (i as f64 * INVERSE_GOLDEN_RATIO).fract()
}

/// Returns the phases at which a shape is initially sampled.
pub(super) fn sample_phases(is_time_dependent: bool) -> impl Iterator<Item = f64> + Clone {
    (0..if is_time_dependent { 8 } else { 1 }).map(|i| TAU * golden_sequence(i))
}

/// Returns the phases at which the first `output_count` outputs of `tape` reach their largest
/// extrema at `points`. A dense scan of the loop at a few points costs less than one mesh, and
/// catches brief pulses and high frequencies.
pub(super) fn find_extreme_phases<const N: usize>(
    tape: &Tape<N>,
    output_count: usize,
    points: &[[f64; 3]],
) -> Vec<f64> {
    if !tape.is_time_dependent() {
        return Vec::new();
    }
    let max_steps = MAX_INSTRUCTIONS_PER_FRAME / (4 * points.len() * tape.cost());
    let is_cost_limited = max_steps < 1009;
    let steps = if is_cost_limited { max_steps.max(31) } else { 1009 };
    let max_phases = if is_cost_limited { 4 } else { 12 };
    let scan: Vec<_> =
        (0..=steps).map(|step| tape.evaluate_points(points, step_to_phase(step, steps))).collect();
    // Each output at each point is a time series. The steps of its minimum and maximum each score
    // its amplitude.
    let mut scores = BTreeMap::new();
    for series in 0..points.len() * output_count {
        let values =
            scan.iter().map(|outputs| outputs[series / output_count][series % output_count]);
        let finite_values = values.enumerate().filter(|(_, value)| value.is_finite());
        let minimum = finite_values.clone().min_by(|(_, a), (_, b)| a.total_cmp(b));
        let maximum = finite_values.max_by(|(_, a), (_, b)| a.total_cmp(b));
        if let Some(((min_step, min_value), (max_step, max_value))) = minimum.zip(maximum) {
            for step in [min_step, max_step] {
                *scores.entry(step).or_insert(0.0) += max_value - min_value;
            }
        }
    }
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let mut selected: Vec<usize> = Vec::new();
    for (step, _) in ranked {
        if selected.len() < max_phases
            && selected.iter().all(|other| other.abs_diff(step) > steps / 200)
        {
            selected.push(step);
        }
    }
    selected.into_iter().map(|step| step_to_phase(step, steps)).collect()
}

fn step_to_phase(step: usize, step_count: usize) -> f64 {
    TAU * (step as f64 / step_count as f64)
}

/// Returns `count` points evenly distributed in the unit cube.
pub(super) fn sample_unit_cube(count: usize) -> impl Iterator<Item = [f64; 3]> {
    let steps = [0.819_172_513, 0.671_043_607, 0.549_700_478];
    (0..count).map(move |i| steps.map(|step| additive_sequence(i, step)))
}

/// Returns term `i` of an additive recurrence in `0..1`. With incommensurate values of `step` for
/// each dimension, it is a low-discrepancy sequence.
pub(super) fn additive_sequence(i: usize, step: f64) -> f64 {
    (0.5 + i as f64 * step).fract()
}

/// Returns the quantile of `values` at `fraction` (0 to 1), ignoring NaN. Returns zero if there are
/// none.
pub(super) fn quantile(mut values: Vec<f64>, fraction: f64) -> f64 {
    values.retain(|value| !value.is_nan());
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let rank = (last as f64 * fraction).round() as usize;
    let (_, value, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    *value
}
