//! Triangulates concave polygons, by projecting them onto an integer grid in an axis plane.

use glam::{DVec2, DVec3, Vec3};
use i_triangle::i_overlay::core::overlay::IntOverlayOptions;
use i_triangle::i_overlay::i_float::int::point::IntPoint;
use i_triangle::int::custom::IntCustomTriangulatable;
use i_triangle::int::validation::Validation;
use rustc_hash::FxHashMap;

/// The largest coordinate on the triangulator's grid. Its arithmetic overflows slightly above this.
const GRID_EXTENT: f64 = (1 << 28) as f64;

/// Retriangulates a face if its triangle `fan` covers area outside it, as when the face is concave
/// or has holes bridged to its boundary. Surplus triangles become degenerate.
pub(super) fn retriangulate_face(fan: &mut [[u32; 3]], positions: &[Vec3]) {
    let area_vectors = fan.iter().map(|&triangle| compute_area_vector(triangle, positions));
    let normal: DVec3 = area_vectors.clone().sum();
    if !normal.is_finite() || area_vectors.into_iter().all(|vector| vector.dot(normal) >= 0.0) {
        return;
    }
    let [first, second, _] = fan[0];
    let boundary: Vec<u32> =
        [first, second].into_iter().chain(fan.iter().map(|triangle| triangle[2])).collect();
    let axis = normal.abs().max_position();
    let points = project_to_grid(&boundary, positions, axis);
    if has_excessive_crossings(&points) {
        return;
    }
    let contour: Vec<_> =
        points.iter().map(|point| IntPoint::new(point.x as i32, point.y as i32)).collect();
    let keep_all = Validation { options: IntOverlayOptions::keep_all_points(), ..<_>::default() };
    let triangulation = contour.custom_triangulate(keep_all).into_triangulation::<u32>();
    // A self-intersection has no vertex of its own, so it snaps to the nearest one.
    let point_indices: FxHashMap<_, _> =
        contour.iter().map(|point| (point.x, point.y)).zip(0..).collect();
    let vertices: Vec<_> = triangulation
        .points
        .iter()
        .map(|point| {
            let exact_index = point_indices.get(&(point.x, point.y)).copied();
            let index = exact_index.or_else(|| {
                find_nearest_point(&points, DVec2::new(point.x.into(), point.y.into()))
            });
            index.map_or(first, |index| boundary[index])
        })
        .collect();
    let (index_triples, _) = triangulation.indices.as_chunks();
    let triangles = index_triples.iter().map(|triangle| triangle.map(|i| vertices[i as usize]));
    fan.fill([first; 3]);
    for (slot, [a, b, c]) in fan.iter_mut().zip(triangles) {
        *slot = if normal[axis] < 0.0 { [c, b, a] } else { [a, b, c] };
    }
}

/// Returns the normal of `triangle`, scaled to twice its area.
fn compute_area_vector(triangle: [u32; 3], positions: &[Vec3]) -> DVec3 {
    let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3());
    (b - a).cross(c - a)
}

/// Projects `boundary` along `axis`, and scales it to integers up to [`GRID_EXTENT`]. Dropping an
/// axis is exact, so the two edges of a bridge stay collinear.
fn project_to_grid(boundary: &[u32], positions: &[Vec3], axis: usize) -> Vec<DVec2> {
    let origin = positions[boundary[0] as usize].as_dvec3();
    let projected = boundary.iter().map(|&vertex| {
        let offset = positions[vertex as usize].as_dvec3() - origin;
        DVec2::new(offset[(axis + 1) % 3], offset[(axis + 2) % 3])
    });
    let extent = projected.clone().map(|point| point.abs().max_element()).fold(0.0, f64::max);
    projected.map(|point| (point / extent * GRID_EXTENT).round()).collect()
}

fn find_nearest_point(points: &[DVec2], target: DVec2) -> Option<usize> {
    (0..points.len()).min_by_key(|&index| points[index].distance(target) as u64)
}

/// Whether `boundary` has more self-intersections than vertices. Such a face is meaningless, and
/// triangulating it would take quadratic memory.
fn has_excessive_crossings(boundary: &[DVec2]) -> bool {
    let ends = boundary.iter().zip(boundary.iter().cycle().skip(1));
    let mut edges: Vec<_> = ends.map(|(&a, &b)| if a.x < b.x { [a, b] } else { [b, a] }).collect();
    edges.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let mut crossings = edges.iter().enumerate().flat_map(|(i, &edge)| {
        let candidates = edges[i + 1..].iter().take_while(move |other| other[0].x <= edge[1].x);
        candidates.filter(move |&&other| {
            separates_endpoints(edge, other) && separates_endpoints(other, edge)
        })
    });
    crossings.nth(boundary.len()).is_some()
}

/// Whether `c` and `d` lie strictly on opposite sides of the line through `a` and `b`.
fn separates_endpoints([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
}
