//! Finds the closed shells that are the walls of cavities, by ray casting with the even-odd rule.
//!
//! A *shell* is a connected set of faces. One shell is taken to be inside another if its six
//! extreme vertices, the least and the greatest along each axis, all are.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

/// The limit on work, in ray-triangle tests.
const MAX_COST: usize = 500_000_000;
/// The cost of recording a crossing, in the same unit.
const CROSSING_COST: usize = 100;
const RAYS_PER_SHELL: usize = 6;

/// The vertices of a shell with the least and the greatest coordinate, indexed by axis.
#[derive(Clone, Copy)]
struct ExtremeVertices {
    min: [DVec3; 3],
    max: [DVec3; 3],
}

impl ExtremeVertices {
    const EMPTY: Self = Self { min: [DVec3::MAX; 3], max: [DVec3::MIN; 3] };

    fn add_vertex(&mut self, vertex: DVec3) {
        for axis in 0..3 {
            if vertex[axis] < self.min[axis][axis] {
                self.min[axis] = vertex;
            }
            if vertex[axis] > self.max[axis][axis] {
                self.max[axis] = vertex;
            }
        }
    }

    /// Whether this shell's bounding box strictly contains that of `inner`.
    fn encloses_bounds(&self, inner: &Self) -> bool {
        (0..3).all(|axis| {
            self.min[axis][axis] < inner.min[axis][axis]
                && inner.max[axis][axis] < self.max[axis][axis]
        })
    }
}

/// A ray along +z from an extreme vertex of `shell`.
struct Ray {
    origin: DVec3,
    shell: usize,
}

/// For each shell, whether it lies wholly inside an odd number of others. `triangles` yields each
/// triangle with the index of its shell. Returns `None` if the work would exceed `MAX_COST`.
pub(super) fn find_cavities(
    shell_count: usize,
    triangles: &(impl Iterator<Item = (usize, [DVec3; 3])> + Clone),
) -> Option<Vec<bool>> {
    if shell_count < 2 {
        return Some(vec![false; shell_count]);
    }
    let mut extremes = vec![ExtremeVertices::EMPTY; shell_count];
    for (shell, corners) in triangles.clone() {
        for corner in corners {
            extremes[shell].add_vertex(corner);
        }
    }
    let mut rays = Vec::with_capacity(RAYS_PER_SHELL * shell_count);
    for (shell, ExtremeVertices { min, max }) in extremes.iter().enumerate() {
        rays.extend(min.iter().chain(max).map(|&origin| Ray { origin, shell }));
    }
    rays.sort_by(|left, right| left.origin.x.total_cmp(&right.origin.x));

    // A ray starts inside a shell if it crosses that shell an odd number of times.
    let mut odd_crossings = BTreeSet::new();
    let mut cost = 0;
    for (outer, corners @ [a, b, c]) in triangles.clone() {
        let min = a.min(b).min(c);
        let max = a.max(b).max(c);
        let first_ray = rays.partition_point(|ray| ray.origin.x < min.x);
        let candidates = rays[first_ray..].iter().take_while(|ray| ray.origin.x <= max.x);
        for (ray_index, ray) in (first_ray..).zip(candidates) {
            cost += 1;
            let is_crossed = (min.y..=max.y).contains(&ray.origin.y)
                && extremes[outer].encloses_bounds(&extremes[ray.shell])
                && is_above(corners, ray.origin);
            if is_crossed && !odd_crossings.remove(&(ray_index, outer)) {
                odd_crossings.insert((ray_index, outer));
                cost += CROSSING_COST;
            }
        }
        if cost > MAX_COST {
            return None;
        }
    }
    let mut enclosed_ray_counts = BTreeMap::new();
    for (ray_index, outer) in odd_crossings {
        *enclosed_ray_counts.entry((rays[ray_index].shell, outer)).or_insert(0) += 1;
    }
    let mut is_cavity = vec![false; shell_count];
    for ((inner, _), ray_count) in enclosed_ray_counts {
        is_cavity[inner] ^= ray_count == RAYS_PER_SHELL;
    }
    Some(is_cavity)
}

/// Whether a triangle is above `point`. A point under a shared edge is under exactly one of the two.
fn is_above([a, b, c]: [DVec3; 3], point: DVec3) -> bool {
    let edges = [[a, b], [b, c], [c, a]];
    let crossing_count = edges.iter().filter(|&&edge| crosses_x_ray(edge, point)).count();
    let normal = (b - a).cross(c - a);
    crossing_count == 1 && normal.dot(a - point) * normal.z > 0.0
}

/// Whether an edge, projected onto the xy plane, crosses the ray along +x from `point`.
fn crosses_x_ray([start, end]: [DVec3; 2], point: DVec3) -> bool {
    let [low, high] = if start.y < end.y { [start, end] } else { [end, start] };
    (low.y..high.y).contains(&point.y)
        && (high - low).truncate().perp_dot((point - low).truncate()) > 0.0
}
