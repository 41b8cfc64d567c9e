//! The one-sided Hausdorff distance from a *source* surface to a *target*, by branch and bound.
//!
//! The distance to one facet is convex, so over a polygon it is greatest at a corner. That bounds
//! the distance to the whole target. A polygon is subdivided until its bound allows it to be pruned.
//! Splitting along the target's edges prunes faces that are only triangulated differently.

use glam::DVec3;
use rayon::prelude::*;

use super::bvh::Bvh;
use crate::mesh::{Facet, find_closest_point};

/// The maximum distance is found to within this factor.
const ACCURACY_FACTOR: f64 = 1.005;
/// The radius of a changed polygon that yields one sample, as a fraction of the diagonal.
const SAMPLE_RADIUS: f64 = 1.0 / 250.0;
/// The radius below which a polygon is not subdivided, as a fraction of the diagonal.
const MIN_RADIUS: f64 = 1e-5;
/// Several times the depth that bisection needs to reach `MIN_RADIUS`.
const MAX_DEPTH: u8 = 80;
/// The approximate number of facets that are sampled for the initial lower bound.
const SEED_FACET_COUNT: usize = 2000;
const MAX_CHUNK_COUNT: usize = 128;

/// The lengths that control a comparison, in model units.
#[derive(Clone, Copy)]
pub(super) struct Tolerances {
    /// The diagonal of the bounding box of both surfaces.
    pub diagonal: f64,
    /// Distances below this are rounding error.
    pub rounding_error: f64,
    /// Distances above this are changes.
    pub change_threshold: f64,
}

/// A point on the source, and its distance to the target.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DistanceSample {
    pub point: DVec3,
    pub distance: f64,
    /// Whether it is on the side from which the target's faces wind anticlockwise.
    pub is_in_front: bool,
}

#[derive(Default)]
pub(super) struct HausdorffResult {
    pub farthest: DistanceSample,
    /// Samples that cover the changed regions of the source.
    pub changed_samples: Vec<DistanceSample>,
    /// The source facets that contain those samples.
    pub changed_facets: Vec<Facet>,
}

pub(super) fn compute_hausdorff(
    source: &[Facet],
    target: &Bvh,
    tolerances: Tolerances,
) -> HausdorffResult {
    // A good initial lower bound prunes most polygons immediately.
    let mut seed_solver = HausdorffSolver::new(target, tolerances, DistanceSample::default());
    for &[a, b, c] in source.iter().step_by(1 + source.len() / SEED_FACET_COUNT) {
        seed_solver.sample_distance(a);
        seed_solver.sample_distance((a + b + c) / 3.0);
    }
    let seed = seed_solver.result.farthest;

    // Chunks of a fixed length give the same result on any number of threads.
    let chunks = source.par_chunks(1 + source.len() / MAX_CHUNK_COUNT);
    let chunk_results: Vec<_> =
        chunks.map(|chunk| HausdorffSolver::new(target, tolerances, seed).solve(chunk)).collect();
    let mut merged = HausdorffResult { farthest: seed, ..HausdorffResult::default() };
    for result in chunk_results {
        if result.farthest.distance > merged.farthest.distance {
            merged.farthest = result.farthest;
        }
        merged.changed_samples.extend(result.changed_samples);
        merged.changed_facets.extend(result.changed_facets);
    }
    merged
}

struct HausdorffSolver<'a> {
    target: &'a Bvh,
    tolerances: Tolerances,
    /// The index of the target facet that is nearest to the latest sample.
    nearest_facet: usize,
    result: HausdorffResult,
}

impl<'a> HausdorffSolver<'a> {
    fn new(target: &'a Bvh, tolerances: Tolerances, farthest: DistanceSample) -> Self {
        let result = HausdorffResult { farthest, ..HausdorffResult::default() };
        Self { target, tolerances, nearest_facet: 0, result }
    }

    fn solve(mut self, source: &[Facet]) -> HausdorffResult {
        for facet in source {
            let sample_count = self.result.changed_samples.len();
            self.search_polygon(facet, 0);
            if self.result.changed_samples.len() > sample_count {
                self.result.changed_facets.push(*facet);
            }
        }
        self.result
    }

    /// Measures the distance from `point` to the target, and updates the maximum.
    fn sample_distance(&mut self, point: DVec3) -> DistanceSample {
        self.nearest_facet = self.target.find_nearest(point, self.nearest_facet);
        let facet @ &[a, b, c] = &self.target.facets[self.nearest_facet];
        let offset = point - find_closest_point(facet, point);
        let is_in_front = offset.dot((b - a).cross(c - a)) > 0.0;
        let sample = DistanceSample { point, distance: offset.length(), is_in_front };
        if sample.distance > self.result.farthest.distance {
            self.result.farthest = sample;
        }
        sample
    }

    /// Whether no distance up to `upper_bound` could be a new maximum or the first change.
    fn can_prune(&self, upper_bound: f64) -> bool {
        let max_distance = self.result.farthest.distance;
        let Tolerances { rounding_error, change_threshold, .. } = self.tolerances;
        upper_bound <= (max_distance * ACCURACY_FACTOR).max(rounding_error)
            && (upper_bound <= change_threshold || max_distance > change_threshold)
    }

    /// Searches a convex polygon, which may degenerate to a segment or a point.
    fn search_polygon(&mut self, corners: &[DVec3], depth: u8) {
        let Tolerances { diagonal, rounding_error, change_threshold } = self.tolerances;
        let center = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let sample = self.sample_distance(center);
        let facet = self.target.facets[self.nearest_facet];
        let (bounding_corner, upper_bound) = find_farthest_corner(corners, |corner| {
            find_closest_point(&facet, corner).distance_squared(corner)
        });
        let (outermost_corner, radius) =
            find_farthest_corner(corners, |corner| corner.distance_squared(center));
        if upper_bound > self.result.farthest.distance.max(rounding_error) {
            self.sample_distance(bounding_corner);
        }
        let is_resolved = self.can_prune(upper_bound)
            && (upper_bound <= change_threshold || radius < SAMPLE_RADIUS * diagonal);
        if is_resolved || radius < MIN_RADIUS * diagonal || depth == MAX_DEPTH {
            if sample.distance > change_threshold {
                self.result.changed_samples.push(sample);
            }
            return;
        }

        // If the nearest facet is close, split off what lies outside each of its edges.
        let mut remainder = corners.to_vec();
        let normal = (facet[1] - facet[0]).cross(facet[2] - facet[0]);
        let mut is_split = false;
        for edge in (0..3).filter(|_| sample.distance < radius) {
            let outward = (facet[(edge + 1) % 3] - facet[edge]).cross(normal).normalize_or_zero();
            if let Some(split) =
                split_polygon(&remainder, facet[edge], outward, rounding_error / 8.0)
            {
                self.search_polygon(&split.front, depth + 1);
                remainder = split.back;
                is_split = true;
            }
        }
        if is_split {
            self.search_polygon(&remainder, depth + 1);
        } else if let Some(split) =
            split_polygon(corners, center, (outermost_corner - center) / radius, 0.0)
        {
            self.search_polygon(&split.back, depth + 1);
            self.search_polygon(&split.front, depth + 1);
        }
    }
}

/// The corner that maximises `distance_squared`, and its distance.
fn find_farthest_corner(
    corners: &[DVec3],
    distance_squared: impl Fn(DVec3) -> f64,
) -> (DVec3, f64) {
    let mut farthest = corners[0];
    let mut max_squared = 0.0_f64;
    for &corner in corners {
        let squared = distance_squared(corner);
        if squared > max_squared {
            farthest = corner;
            max_squared = squared;
        }
    }
    (farthest, max_squared.sqrt())
}

/// The parts of a polygon on each side of a plane. The plane's normal points to the front.
struct SplitPolygon {
    back: Vec<DVec3>,
    front: Vec<DVec3>,
}

/// Splits a polygon by the plane through `origin`, if it extends more than `margin` on both sides.
fn split_polygon(
    corners: &[DVec3],
    origin: DVec3,
    normal: DVec3,
    margin: f64,
) -> Option<SplitPolygon> {
    let mut heights = corners.iter().map(|&corner| normal.dot(corner - origin));
    if !(heights.clone().any(|height| height < -margin) && heights.any(|height| height > margin)) {
        return None;
    }
    let mut back = Vec::with_capacity(corners.len() + 1);
    let mut front = Vec::with_capacity(corners.len() + 1);
    for (&start, &end) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let start_height = normal.dot(start - origin);
        let end_height = normal.dot(end - origin);
        if start_height > 0.0 {
            front.push(start);
        } else {
            back.push(start);
        }
        if (start_height > 0.0) != (end_height > 0.0) {
            let intersection = start.lerp(end, start_height / (start_height - end_height));
            back.push(intersection);
            front.push(intersection);
        }
    }
    Some(SplitPolygon { back, front })
}
