//! Mass properties of a mesh: area, volume, centroid and second moments.
//!
//! The volume is the sum of the signed tetrahedra between each face and the centre of the bounds.

use glam::DVec3;

use super::Mesh;
use super::topology::{Topology, Winding};

/// An opening or a thickness below this fraction of the whole counts as zero.
const RELATIVE_EPSILON: f64 = 1e-5;

/// The counts and dimensions of a mesh, in its own units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Measures {
    /// The number of triangles.
    pub triangles: usize,
    /// The number of line segments.
    pub lines: usize,
    /// The number of points.
    pub points: usize,
    /// The area of the surface.
    pub area: f64,
    /// The volume inside the surface, however its faces are wound. It means little unless the
    /// surface is closed.
    pub volume: f64,
    /// Whether the surface has no boundary edge.
    pub is_closed: bool,
    /// How its faces are wound.
    pub winding: Winding,
    /// The number of connected components, excluding the walls of cavities.
    pub bodies: usize,
    /// The lowest corner of the bounding box.
    pub min: DVec3,
    /// The highest corner of the bounding box.
    pub max: DVec3,
    /// The centre of the volume of a closed surface, of the area of an open one, or else of the
    /// vertices.
    pub centroid: DVec3,
    /// The standard deviation about the centroid along each axis, with the same weighting.
    pub spread: DVec3,
}

/// The zeroth, first and second moments of a body, along each axis.
#[derive(Default)]
struct Moments {
    mass: f64,
    first: DVec3,
    second: DVec3,
}

impl Moments {
    /// Adds a point, a triangle or a tetrahedron.
    fn add_simplex<const N: usize>(&mut self, mass: f64, corners: [DVec3; N]) {
        let sum: DVec3 = corners.iter().sum();
        let sum_of_squares: DVec3 = corners.iter().map(|corner| corner * corner).sum();
        self.mass += mass;
        self.first += sum * (mass / N as f64);
        self.second += (sum_of_squares + sum * sum) * (mass / (N * (N + 1)) as f64);
    }

    fn compute_centroid_and_spread(&self) -> (DVec3, DVec3) {
        let mass = if self.mass == 0.0 { 1.0 } else { self.mass };
        let centroid = self.first / mass;
        (centroid, (self.second / mass - centroid * centroid).max(DVec3::ZERO).map(f64::sqrt))
    }
}

impl Mesh {
    /// Counts and measures the mesh. A triangle with an index out of range has no area.
    pub fn measure(&self) -> Measures {
        let (min, max) = self.compute_bounds();
        let min = min.as_dvec3();
        let max = max.as_dvec3();
        let center = min.midpoint(max);

        let mut solid = Moments::default();
        let mut surface = Moments::default();
        // The area vectors of a closed surface sum to zero.
        let mut area_vector_sum = DVec3::ZERO;
        let Topology { is_flipped, is_closed, winding, body_count } = Topology::from_mesh(self);
        for (triangle, is_flipped) in self.triangles.iter().zip(is_flipped) {
            let corners = triangle
                .map(|vertex| Some(self.positions.get(vertex as usize)?.as_dvec3() - center));
            let [Some(a), Some(b), Some(c)] = corners else { continue };
            let area_vector = (b - a).cross(c - a) / if is_flipped { -2.0 } else { 2.0 };
            // Three times the volume, because dividing each term by 3 would make exact volumes inexact.
            solid.add_simplex(a.dot(area_vector), [DVec3::ZERO, a, b, c]);
            surface.add_simplex(area_vector.length(), [a, b, c]);
            area_vector_sum += area_vector;
        }
        let area = surface.mass;
        let volume = solid.mass.abs() / 3.0;
        let is_solid = area_vector_sum.length() < RELATIVE_EPSILON * area
            && volume > RELATIVE_EPSILON * area * (max - min).max_element();
        let moments = if is_solid {
            solid
        } else if area > 0.0 {
            surface
        } else {
            let mut point_cloud = Moments::default();
            self.positions
                .iter()
                .for_each(|point| point_cloud.add_simplex(1.0, [point.as_dvec3() - center]));
            point_cloud
        };
        let (centroid, spread) = moments.compute_centroid_and_spread();
        Measures {
            triangles: self.triangles.len(),
            lines: self.lines.len(),
            points: self.points.len(),
            area,
            volume,
            is_closed,
            winding,
            bodies: body_count,
            min: self.origin + min,
            max: self.origin + max,
            centroid: self.origin + center + centroid,
            spread,
        }
    }
}

/// Rounds `value` to `digits` significant digits. Adding zero turns `-0` into `0`.
pub(crate) fn round_to_significant_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0
}

/// Formats `point` to about five significant digits of `model_size`.
pub(crate) fn format_point(point: DVec3, model_size: f64) -> String {
    let decimals = (4.0 - libm::log10(model_size).floor()).clamp(0.0, 30.0) as usize;
    let rounded = point.to_array().map(|x| format!("{x:.decimals$}").parse().unwrap_or(x) + 0.0);
    rounded.map(|coordinate| coordinate.to_string()).join(", ")
}
