//! Facets, which represent lines and points as degenerate triangles, and closest-point queries.

use glam::DVec3;

use super::geometry::Mesh;

/// The corners of a triangle. A line repeats its second, and a point its only one.
pub(crate) type Facet = [DVec3; 3];

impl Mesh {
    /// The vertices of each triangle, then of each line, then of each point.
    pub(crate) fn iter_facet_vertices(&self) -> impl Iterator<Item = [u32; 3]> {
        let lines = self.lines.iter().map(|&[a, b]| [a, b, b]);
        self.triangles.iter().copied().chain(lines).chain(self.points.iter().map(|&a| [a; 3]))
    }

    /// The position of each vertex relative to `center`.
    pub(crate) fn get_relative_positions(&self, center: DVec3) -> Vec<DVec3> {
        self.positions.iter().map(|position| position.as_dvec3() + (self.origin - center)).collect()
    }
}

/// The maximum error of a coordinate between `min` and `max` that is saved with six significant
/// digits or six decimals. It is capped at a fraction of the diagonal, because an error that
/// distorts the model, such as a small one far from the origin, does not count as rounding.
pub(crate) fn estimate_rounding_error(min: DVec3, max: DVec3) -> f64 {
    const MAX_RELATIVE_ERROR: f64 = 1e-4;
    let max_magnitude = min.abs().max(max.abs()).max_element().max(0.1);
    let half_last_digit = 0.5 * libm::exp10(libm::log10(max_magnitude).floor() - 5.0);
    half_last_digit.min(MAX_RELATIVE_ERROR * min.distance(max)).max(1e-30)
}

/// The point of a facet that is nearest to `point`.
#[inline]
pub(crate) fn find_closest_point(&[a, b, c]: &Facet, point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let mut nearest_on_edge = None;
    let mut min_distance_squared = f64::INFINITY;
    for (start, end) in [(a, b), (b, c), (c, a)] {
        let edge = end - start;
        let offset = point - start;
        if edge.cross(offset).dot(normal) <= 0.0 {
            let fraction = edge.dot(offset) / edge.length_squared().max(f64::MIN_POSITIVE);
            let on_edge = start + edge * fraction.clamp(0.0, 1.0);
            let distance_squared = on_edge.distance_squared(point);
            if distance_squared < min_distance_squared {
                nearest_on_edge = Some(on_edge);
                min_distance_squared = distance_squared;
            }
        }
    }
    // A point that is inside all three edges projects onto the plane.
    nearest_on_edge
        .unwrap_or_else(|| point - normal * (normal.dot(point - a) / normal.length_squared()))
}
