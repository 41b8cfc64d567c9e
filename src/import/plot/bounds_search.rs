//! Finds the box in which to mesh an implicit surface.
//!
//! Newton's method, started from seed points at every scale, converges to the surface whatever its
//! position and size. Coarse lattices then grow the box around those roots until it contains the
//! whole surface.

use std::f64::consts::TAU;

use glam::DVec3;
use rayon::prelude::*;

use super::bounds::Bounds;
use super::field::ScalarField;
use super::lattice::Lattice;
use super::sampling::{
    MAX_INSTRUCTIONS_PER_FRAME, additive_sequence, find_extreme_phases, golden_sequence,
    sample_phases, sample_unit_cube,
};

/// A surface with a root this far from the origin is treated as unbounded.
const UNBOUNDED_THRESHOLD: f64 = 1e5;

/// Half the side of the box that an unbounded surface is clipped to, unless it lies further out.
const DEFAULT_HALF_RANGE: f64 = 4.0;

/// Enough steps to converge from the farthest seed, given that a step is limited to half the
/// distance to the origin.
const NEWTON_STEPS: usize = 100;

pub(super) struct SurfaceBounds {
    /// Contains the visible surface at all the sampled phases, with padding.
    pub bounds: Bounds,
    /// `bounds` without the padding.
    tight_bounds: Bounds,
    /// The declared or assumed axis ranges, at which the surface is clipped.
    pub clip_bounds: Bounds,
    /// For each axis whose range was assumed, half the length of that range.
    pub assumed_half_ranges: [Option<f64>; 3],
}

/// Returns the bounds of the surface over its whole motion, and the phases at which it may have its
/// greatest extent.
pub(super) fn find_surface_bounds(
    field: &ScalarField,
    ranges: [Option<[f64; 2]>; 3],
) -> (SurfaceBounds, Vec<f64>) {
    let default_phases: Vec<_> = sample_phases(field.is_time_dependent()).collect();
    let surface_bounds = find_bounds_at_phases(field, ranges, &default_phases);
    let bounds = surface_bounds.bounds;
    let points: Vec<_> = sample_unit_cube(32)
        .map(|fraction| (bounds.min + DVec3::from(fraction) * bounds.size()).to_array())
        .collect();
    let extreme_phases =
        [&field.value, &field.condition].map(|tape| find_extreme_phases(tape, 1, &points)).concat();
    if !extreme_phases.is_empty() {
        let tight_bounds = find_bounds_at_phases(field, ranges, &extreme_phases).tight_bounds;
        if !(bounds.contains(tight_bounds.min) && bounds.contains(tight_bounds.max)) {
            let all_phases = [&default_phases[..], &extreme_phases].concat();
            return (find_bounds_at_phases(field, ranges, &all_phases), extreme_phases);
        }
    }
    (surface_bounds, extreme_phases)
}

fn find_bounds_at_phases(
    field: &ScalarField,
    ranges: [Option<[f64; 2]>; 3],
    phases: &[f64],
) -> SurfaceBounds {
    let seed_count = (MAX_INSTRUCTIONS_PER_FRAME / 100 / field.gradient.cost()).clamp(16, 768);
    let seeds_per_phase = (seed_count / phases.len()).max(2);
    let roots: Vec<_> = phases
        .par_iter()
        .enumerate()
        .flat_map_iter(|(phase, &t)| {
            let seed_indices = phase * seeds_per_phase..(phase + 1) * seeds_per_phase;
            find_roots(field, seed_indices.map(generate_seed).collect(), t)
        })
        .collect();
    let nearest = roots.iter().map(|point| point.length()).reduce(f64::min).unwrap_or(0.0);
    let declared_half_range =
        ranges.iter().flatten().map(|[from, to]| (to - from) / 2.0).reduce(f64::max);
    let half_range = declared_half_range.unwrap_or(DEFAULT_HALF_RANGE.max((2.0 * nearest).round()));
    let mut is_unbounded =
        [0, 1, 2].map(|axis| roots.iter().any(|point| point[axis].abs() > UNBOUNDED_THRESHOLD));
    loop {
        let mut clip_bounds = Bounds::UNBOUNDED;
        let mut assumed_half_ranges = [None; 3];
        for axis in 0..3 {
            assumed_half_ranges[axis] =
                (ranges[axis].is_none() && is_unbounded[axis]).then_some(half_range);
            if let Some(range) = ranges[axis]
                .or(assumed_half_ranges[axis].map(|half_range| [-half_range, half_range]))
            {
                [clip_bounds.min[axis], clip_bounds.max[axis]] = range;
            }
        }
        let inside = roots.iter().copied().filter(|&point| clip_bounds.contains(point));
        let mut start = Bounds::from_points(inside)
            .filter(|bounds| bounds.size().max_element() > 1e-9)
            .unwrap_or(Bounds { min: DVec3::splat(-half_range), max: DVec3::splat(half_range) });
        for axis in (0..3).filter(|&axis| clip_bounds.max[axis] < f64::MAX) {
            start.min[axis] = clip_bounds.min[axis];
            start.max[axis] = clip_bounds.max[axis];
        }
        match grow_bounds(field, start, clip_bounds, phases) {
            Ok(tight_bounds) => {
                let padding = if field.is_time_dependent() { 0.06 } else { 0.02 };
                let bounds = tight_bounds.padded(padding).intersection(clip_bounds);
                return SurfaceBounds { bounds, tight_bounds, clip_bounds, assumed_half_ranges };
            }
            Err(axis) => is_unbounded[axis] = true,
        }
    }
}

/// Returns seed point `i`, in a quasi-random direction at a distance from 1e-3 to about 3e6.
fn generate_seed(i: usize) -> DVec3 {
    let z = 2.0 * additive_sequence(i, 0.754_877_666) - 1.0;
    let (sin, cos) = libm::sincos(TAU * additive_sequence(i, 0.414_213_562));
    let radius = (1.0 - z * z).sqrt();
    DVec3::new(radius * cos, radius * sin, z) * libm::exp10(9.5 * golden_sequence(i) - 3.0)
}

/// Returns the roots that Newton's method reaches from `points`, and that satisfy `where`.
fn find_roots(field: &ScalarField, mut points: Vec<DVec3>, t: f64) -> Vec<DVec3> {
    let mut roots = Vec::new();
    for _ in 0..NEWTON_STEPS {
        let arrays: Vec<_> = points.iter().map(DVec3::to_array).collect();
        let samples = field.gradient.evaluate_points(&arrays, t);
        points.clear();
        for (point, [value, x, y, z]) in arrays.into_iter().map(DVec3::from).zip(samples) {
            let gradient = DVec3::new(x, y, z);
            let step = gradient * (value / gradient.length_squared());
            if step.length() < 1e-9 * point.length() + 1e-12
                && gradient.length_squared().is_finite()
            {
                roots.push(point);
            } else if step.is_finite() && point.length() < 1e3 * UNBOUNDED_THRESHOLD {
                points.push(point - step.clamp_length_max(point.length() / 2.0 + 1e-3));
            }
        }
    }
    field.filter_by_condition(roots, t)
}

/// Grows `bounds` until it contains the surface. The error is an axis on which it keeps growing.
fn grow_bounds(
    field: &ScalarField,
    mut bounds: Bounds,
    clip_bounds: Bounds,
    phases: &[f64],
) -> Result<Bounds, usize> {
    let cells = field.limit_resolution(48.0) / 3.0;
    let mut growing_axis = 0;
    for _ in 0..6 {
        let searched = bounds.padded(0.2).intersection(clip_bounds);
        let lattice = Lattice::new(field, searched, cells);
        let points = phases.par_iter().flat_map_iter(|&t| {
            // A formula costly enough to get so few cells is also too costly to refine.
            let crossings = if cells < 8.0 {
                lattice.find_sign_changes(t)
            } else {
                lattice.find_crossings(field, t)
            };
            let points =
                crossings.iter().map(|crossing| lattice.to_world(crossing.lattice_position()));
            field.filter_by_condition(points.collect(), t)
        });
        let points: Vec<_> = points.collect();
        bounds = Bounds::from_points(points.into_iter().chain([bounds.min, bounds.max]))
            .unwrap_or(bounds)
            .intersection(clip_bounds);
        let exceeded_axis = (0..3).find(|&axis| {
            bounds.min[axis] < searched.min[axis] || bounds.max[axis] > searched.max[axis]
        });
        match exceeded_axis {
            Some(axis) => growing_axis = axis,
            None => return Ok(bounds),
        }
    }
    Err(growing_axis)
}
