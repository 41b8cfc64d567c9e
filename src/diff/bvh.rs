//! A bounding volume hierarchy (BVH) with median splits, for nearest-facet queries.

use std::ops::Range;

use glam::DVec3;

use crate::mesh::{Facet, find_closest_point};

const MAX_LEAF_FACETS: usize = 4;
/// The approximate number of centroids that are sampled to choose a split axis.
const SPLIT_SAMPLE_COUNT: usize = 64;
/// Among facets that share the nearest edge, the one that faces the point most directly wins by
/// this fraction of the squared distance. Its normal then distinguishes inside from outside.
const FACING_BIAS: f64 = 1e-7;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Default)]
struct Aabb {
    min: DVec3,
    max: DVec3,
}

impl Aabb {
    fn from_points(points: impl Iterator<Item = DVec3>) -> Self {
        let empty = Self { min: DVec3::MAX, max: DVec3::MIN };
        points.fold(empty, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn distance_squared(self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length_squared()
    }
}

/// The best facet that a search has found so far.
struct Candidate {
    score: f64,
    facet_index: usize,
}

/// A balanced, implicit tree. Node `n` has the children `2n` and `2n + 1`, which halve its facets.
pub(super) struct Bvh {
    pub facets: Vec<Facet>,
    node_bounds: Vec<Aabb>,
}

impl Bvh {
    const ROOT: usize = 1;

    pub fn new(mut facets: Vec<Facet>) -> Self {
        let leaf_count = facets.len().div_ceil(MAX_LEAF_FACETS).next_power_of_two();
        let mut node_bounds = vec![Aabb::default(); 2 * leaf_count];
        build_node(&mut facets, Self::ROOT, &mut node_bounds);
        Self { facets, node_bounds }
    }

    /// The index of the facet nearest to `point`. The search is fast if facet `hint` is near it.
    pub fn find_nearest(&self, point: DVec3, hint: usize) -> usize {
        let mut best =
            Candidate { score: compute_score(&self.facets[hint], point), facet_index: hint };
        self.search_node(Self::ROOT, 0..self.facets.len(), point, &mut best);
        best.facet_index
    }

    fn search_node(&self, node: usize, facets: Range<usize>, point: DVec3, best: &mut Candidate) {
        if facets.len() <= MAX_LEAF_FACETS {
            for facet_index in facets {
                let score = compute_score(&self.facets[facet_index], point);
                if score < best.score {
                    *best = Candidate { score, facet_index };
                }
            }
            return;
        }
        let middle = facets.start + facets.len() / 2;
        let left_distance = self.node_bounds[2 * node].distance_squared(point);
        let right_distance = self.node_bounds[2 * node + 1].distance_squared(point);
        let left = (left_distance, 2 * node, facets.start..middle);
        let right = (right_distance, 2 * node + 1, middle..facets.end);
        let nearest_first =
            if right_distance < left_distance { [right, left] } else { [left, right] };
        for (distance_squared, child, child_facets) in nearest_first {
            if distance_squared * (1.0 - FACING_BIAS) < best.score {
                self.search_node(child, child_facets, point, best);
            }
        }
    }
}

/// The squared distance from `point` to `facet`, reduced by up to `FACING_BIAS` of itself.
fn compute_score(facet @ &[a, b, c]: &Facet, point: DVec3) -> f64 {
    let offset = point - find_closest_point(facet, point);
    let normal = (b - a).cross(c - a);
    let height = offset.dot(normal);
    offset.length_squared()
        - FACING_BIAS * height * height / normal.length_squared().max(f64::MIN_POSITIVE)
}

fn build_node(facets: &mut [Facet], node: usize, node_bounds: &mut [Aabb]) {
    if facets.len() <= MAX_LEAF_FACETS {
        node_bounds[node] = Aabb::from_points(facets.as_flattened().iter().copied());
        return;
    }
    // The sum of a facet's corners sorts like its centroid.
    let samples = facets.iter().step_by(1 + facets.len() / SPLIT_SAMPLE_COUNT);
    let sample_bounds = Aabb::from_points(samples.map(|[a, b, c]| a + b + c));
    let axis = (sample_bounds.max - sample_bounds.min).max_position();
    let median = facets.len() / 2;
    facets.select_nth_unstable_by(median, |left, right| {
        sum_coordinates(left, axis).total_cmp(&sum_coordinates(right, axis))
    });
    let (left, right) = facets.split_at_mut(median);
    build_node(left, 2 * node, node_bounds);
    build_node(right, 2 * node + 1, node_bounds);
    node_bounds[node] = node_bounds[2 * node].union(node_bounds[2 * node + 1]);
}

fn sum_coordinates([a, b, c]: &Facet, axis: usize) -> f64 {
    a[axis] + b[axis] + c[axis]
}
