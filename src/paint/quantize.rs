//! Colour statistics: histograms, quantiles, and clustering by k-means.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::color::find_nearest_color;
use crate::{Mesh, Rgb};

/// The approximate number of points at which a mesh's colour is sampled.
const SAMPLE_COUNT: usize = 4096;

/// Colours, each with its weight.
pub(super) type Histogram = BTreeMap<Rgb, f32>;

/// The base colours of a mesh, each weighted by its fraction of the area or of the vertices.
pub(super) fn collect_base_colors(mesh: &Mesh) -> Histogram {
    let mut histogram = collect_surface_colors(mesh);
    let stroke_count = mesh.lines.len() + mesh.points.len();
    let vertices = mesh.lines.iter().map(|line| &line[0]).chain(&mesh.points);
    for &vertex in vertices.step_by((stroke_count / SAMPLE_COUNT) | 1) {
        let color = mesh.colors.get(vertex as usize).copied().unwrap_or(Rgb::WHITE);
        *histogram.entry(color).or_default() += 1.0 / stroke_count.min(SAMPLE_COUNT) as f32;
    }
    histogram
}

fn collect_surface_colors(mesh: &Mesh) -> Histogram {
    let mut histogram = Histogram::new();
    let triangles = 0..mesh.triangles.len();
    let stride = (triangles.len() / SAMPLE_COUNT) | 1;
    let total_area: f64 = triangles.clone().map(|triangle| compute_area(mesh, triangle)).sum();
    for triangle in triangles.filter(|_| total_area > 0.0) {
        // A small triangle represents those that are skipped, and a large one is never skipped.
        let fraction = match (compute_area(mesh, triangle) / total_area) as f32 {
            large if large * SAMPLE_COUNT as f32 > 1.0 => large,
            small if triangle % stride == 0 => small * stride as f32,
            _ => continue,
        };
        let point_count = (fraction * SAMPLE_COUNT as f32).ceil();
        for point in 0..point_count as usize {
            // A golden-ratio lattice, mapped onto the triangle.
            let u = ((point as f32 + 0.5) / point_count).sqrt();
            let v = (point as f32 * 0.618_034 + 0.3).fract();
            let color = mesh.get_base_color(triangle, Vec3::new(1.0 - u, u * (1.0 - v), u * v));
            *histogram.entry(color).or_default() += fraction / point_count;
        }
    }
    histogram
}

fn compute_area(mesh: &Mesh, triangle: usize) -> f64 {
    let [a, b, c] =
        mesh.triangles[triangle].map(|vertex| mesh.positions[vertex as usize].as_dvec3());
    (b - a).cross(c - a).length() / 2.0
}

/// At most `max_count` colours that represent `histogram`.
pub(super) fn cluster_histogram(histogram: &Histogram, max_count: usize) -> Vec<Rgb> {
    const MIN_DISTANCE: f32 = 0.05;
    let points: Vec<_> =
        histogram.iter().map(|(color, &weight)| (color.to_oklab(), weight)).collect();
    cluster_points(&points, max_count, MIN_DISTANCE).into_iter().map(Rgb::from_oklab).collect()
}

/// The centres of at most `max_count` clusters of weighted `points`, by k-means.
pub(super) fn cluster_points(
    points: &[(Vec3, f32)],
    max_count: usize,
    min_distance: f32,
) -> Vec<Vec3> {
    const ITERATIONS: usize = 4;
    let mut centers = choose_seeds(points, max_count, min_distance);
    for _ in 0..ITERATIONS {
        let mut sums = vec![glam::Vec4::ZERO; centers.len()];
        for &(point, weight) in points {
            sums[find_nearest_color(point, centers.iter().copied())] += point.extend(1.0) * weight;
        }
        centers = sums.iter().filter(|sum| sum.w > 0.0).map(|sum| sum.truncate() / sum.w).collect();
    }
    centers
}

/// Seeds that are at least `min_distance` apart. Distance counts for more than weight, so that a
/// small feature of a distinct colour, such as an eye, gets a cluster.
fn choose_seeds(points: &[(Vec3, f32)], max_count: usize, min_distance: f32) -> Vec<Vec3> {
    let mut seeds = Vec::new();
    let mut distances = vec![1.0_f32; points.len()];
    while seeds.len() < max_count {
        let candidates =
            points.iter().zip(&distances).filter(|(_, distance)| **distance > min_distance);
        let scored = candidates
            .map(|(&(point, weight), distance)| (point, distance * distance * weight.sqrt()));
        let Some((seed, _)) = scored.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        seeds.push(seed);
        for (distance, (point, _)) in distances.iter_mut().zip(points) {
            *distance = distance.min(point.distance(seed));
        }
    }
    seeds
}

/// The quantiles of `values` at `fractions`, or zeros if there are none. They are rounded, so that a
/// small change to a shape leaves its colours unchanged.
pub(super) fn compute_quantiles<const N: usize>(
    values: impl Iterator<Item = f32>,
    fractions: [f32; N],
) -> [f32; N] {
    const ROUNDING_STEPS: f32 = 32.0;
    let mut values: Vec<_> = values.collect();
    let Some(last_index) = values.len().checked_sub(1) else { return [0.0; N] };
    fractions.map(|fraction| {
        let (_, value, _) =
            values.select_nth_unstable_by((last_index as f32 * fraction) as usize, f32::total_cmp);
        (*value * ROUNDING_STEPS).round() / ROUNDING_STEPS
    })
}
