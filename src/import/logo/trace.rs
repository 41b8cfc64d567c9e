//! Traces contours in a coverage image by marching squares, and fits polygons to them.
//!
//! Rasterisation cuts each sharp corner to a short edge, here called a *bevel*. Fitting restores
//! the corner by intersecting the edges on either side.

use glam::{IVec2, Vec2};

use super::channel::Channel;

const ISO_LEVEL: f32 = 127.5;

/// An edge of at most this many contour steps may be a bevel.
const MAX_BEVEL_STEPS: usize = 3;

/// Returns the closed isolines at 50% coverage, in pixel coordinates. The border of `coverage` must
/// be empty.
pub(super) fn trace_contours(coverage: &Channel) -> Vec<Vec<Vec2>> {
    let is_inside = |pixel: IVec2| coverage.get(pixel) >= 128;
    // Every contour crosses the left side of some pixel. Those crossings are marked as traced.
    let mut is_traced = vec![false; coverage.values.len()];
    let mut contours = Vec::new();
    for (left_index, &[left, right]) in coverage.values.array_windows().enumerate() {
        let index = left_index + 1;
        if left >= 128 || right < 128 || is_traced[index] {
            continue;
        }
        let first = IVec2::new((index % coverage.width) as i32, (index / coverage.width) as i32);
        let mut pixel = first;
        let mut outward = IVec2::NEG_X;
        let mut contour = Vec::new();
        while contour.is_empty() || (pixel, outward) != (first, IVec2::NEG_X) {
            if outward == IVec2::NEG_X {
                is_traced[pixel.y as usize * coverage.width + pixel.x as usize] = true;
            }
            let [inner, outer] =
                [pixel, pixel + outward].map(|position| coverage.get(position) as f32);
            let fraction = (inner - ISO_LEVEL) / (inner - outer);
            contour.push(pixel.as_vec2() + 0.5 + outward.as_vec2() * fraction);
            let tangent = outward.perp();
            if is_inside(pixel + tangent + outward) {
                pixel += tangent + outward;
                outward = -tangent;
            } else if is_inside(pixel + tangent) {
                pixel += tangent;
            } else {
                outward = tangent;
            }
        }
        contours.push(contour);
    }
    contours
}

pub(super) fn compute_area(contour: &[Vec2]) -> f32 {
    let fan = contour.windows(2).map(|edge| (edge[0] - contour[0]).perp_dot(edge[1] - contour[0]));
    fan.sum::<f32>().abs() / 2.0
}

/// Fits a polygon to within about `tolerance` pixels of `contour`. Each edge is a line fitted to
/// its run of points, which restores corners and keeps a curve from shrinking to its chords.
pub(super) fn fit_polygon(contour: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    // Start at the point farthest from an arbitrary one, which is a corner if there are any.
    let squared_distance = |index: usize| contour[index].distance_squared(contour[0]);
    let start = (0..contour.len())
        .max_by(|&a, &b| squared_distance(a).total_cmp(&squared_distance(b)))
        .unwrap_or(0);
    let closed = [&contour[start..], &contour[..=start]].concat();
    let edges = simplify(&closed, tolerance);

    let mut corners = Vec::new();
    let get_edge = |index: usize| edges[index % edges.len()];
    let mut is_bevel_removed = vec![false; edges.len()];
    for (index, &incoming) in edges.iter().enumerate() {
        let skips_bevel = !is_long_edge(get_edge(index + 1));
        let outgoing = get_edge(index + 1 + usize::from(skips_bevel));
        let end = incoming[incoming.len() - 1];
        let max_distance = if skips_bevel { 2.0 } else { 1.5 };
        let expected = end.midpoint(outgoing[0]);
        let corner = if is_long_edge(incoming) && is_long_edge(outgoing) {
            intersect_edges(incoming, outgoing, expected, max_distance, skips_bevel)
        } else {
            None
        };
        is_bevel_removed[(index + 1) % edges.len()] |= skips_bevel && corner.is_some();
        corners.push(corner.unwrap_or(end));
    }
    corners
        .into_iter()
        .zip(is_bevel_removed)
        .filter_map(|(corner, is_removed)| (!is_removed).then_some(corner))
        .collect()
}

fn is_long_edge(edge: &[Vec2]) -> bool {
    edge.len() > MAX_BEVEL_STEPS + 1
}

/// Intersects the lines fitted to two edges. Returns `None` unless the result is within
/// `max_distance` of `expected`.
fn intersect_edges(
    incoming: &[Vec2],
    outgoing: &[Vec2],
    expected: Vec2,
    max_distance: f32,
    skips_bevel: bool,
) -> Option<Vec2> {
    let [a, b] = [incoming, outgoing].map(fit_line);
    let crossing = a.point
        + a.direction * (b.point - a.point).perp_dot(b.direction)
            / a.direction.perp_dot(b.direction);
    if crossing.distance(expected) <= max_distance {
        return Some(crossing);
    }
    // Nearly collinear lines can intersect anywhere, so project `expected` onto both instead.
    let corner = a.project(expected).midpoint(b.project(expected));
    (!skips_bevel && corner.distance(expected) <= max_distance).then_some(corner)
}

struct Line {
    point: Vec2,
    direction: Vec2,
}

impl Line {
    fn project(&self, point: Vec2) -> Vec2 {
        self.point + (point - self.point).project_onto(self.direction)
    }
}

/// Fits a line to the points of `edge`, excluding its endpoints.
fn fit_line(edge: &[Vec2]) -> Line {
    let inner = &edge[1..edge.len() - 1];
    let half = inner.len() / 2;
    let direction =
        compute_centroid(&inner[inner.len() - half..]) - compute_centroid(&inner[..half]);
    Line { point: compute_centroid(inner), direction }
}

fn compute_centroid(points: &[Vec2]) -> Vec2 {
    points.iter().sum::<Vec2>() / points.len() as f32
}

/// Splits a polyline into runs that are each within `tolerance` of their chord, by the
/// Douglas-Peucker algorithm.
fn simplify(points: &[Vec2], tolerance: f32) -> Vec<&[Vec2]> {
    let mut runs = Vec::new();
    let mut stack = vec![points];
    while let Some(run) = stack.pop() {
        let chord = run[run.len() - 1] - run[0];
        let scale = 1.0 / chord.length_squared().max(1e-12);
        let distances = (1..run.len() - 1).map(|index| {
            let offset = run[index] - run[0];
            let nearest_on_chord = chord * (offset.dot(chord) * scale).clamp(0.0, 1.0);
            (offset.distance_squared(nearest_on_chord), index)
        });
        match distances.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
            Some((distance_squared, index)) if distance_squared > tolerance * tolerance => {
                stack.extend([&run[index..], &run[..=index]]);
            }
            _ => runs.push(run),
        }
    }
    runs
}
