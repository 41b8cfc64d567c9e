//! Planar regions on an integer grid, so that Boolean operations are exact and reproducible.
//!
//! A *contour* is a closed polyline. A *polygon* is an outer contour and its holes.

use glam::Vec2;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay::Overlay;
use i_triangle::i_overlay::core::overlay_rule::OverlayRule;
use i_triangle::i_overlay::i_float::int::point::IntPoint;
use i_triangle::int::triangulatable::IntTriangulatable;

type Point = IntPoint<i32>;
type Contour = Vec<Point>;

/// The largest absolute coordinate. The overlay arithmetic overflows slightly above this.
const MAX_COORDINATE: f32 = (1 << 28) as f32;

fn snap_to_grid(point: Vec2) -> Point {
    let [x, y] =
        point.clamp(Vec2::splat(-MAX_COORDINATE), Vec2::splat(MAX_COORDINATE)).round().to_array();
    Point::new(x as i32, y as i32)
}

fn to_vec2(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}

/// Closed contours under construction, which may intersect. Curves are flattened as they are added.
#[derive(Default)]
pub(super) struct Path2d {
    contours: Vec<Contour>,
    /// The maximum distance between a curve and the segments that approximate it.
    tolerance: f32,
}

impl Path2d {
    pub fn new(tolerance: f32) -> Self {
        Self { contours: Vec::new(), tolerance }
    }

    pub fn add_polygon(&mut self, corners: impl IntoIterator<Item = Vec2>) {
        self.contours.push(corners.into_iter().map(snap_to_grid).collect());
    }

    pub fn move_to(&mut self, point: Vec2) {
        self.add_polygon([point]);
    }

    /// Appends a Bézier curve: a line for one of `points`, a quadratic for two, a cubic for three.
    pub fn curve_to(&mut self, points: &[Vec2]) {
        let Some(contour) = self.contours.last_mut() else { return };
        let Some(start) = contour.last().copied() else { return };
        let mut controls = [to_vec2(start); 4];
        let degree = points.len();
        for (control, &point) in controls[1..].iter_mut().zip(points) {
            *control = to_vec2(snap_to_grid(point));
        }
        // Wang's formula gives the segment count. A visibly curved span gets at least three, so
        // that it is shaded smoothly.
        let second_differences = controls[..=degree]
            .windows(3)
            .map(|points| (points[0] - 2.0 * points[1] + points[2]).length());
        let flatness_error = second_differences.fold(0.0, f32::max)
            * (degree * (degree - 1)) as f32
            / self.tolerance;
        let segment_count = if flatness_error < 2.0 {
            1.0
        } else {
            (flatness_error / 8.0).sqrt().ceil().clamp(3.0, 128.0)
        };
        contour.extend((1..=segment_count as u32).map(|step| {
            // De Casteljau's algorithm.
            let mut interpolated = controls;
            for i in (1..=degree).rev().flat_map(|remaining| 0..remaining) {
                interpolated[i] =
                    interpolated[i].lerp(interpolated[i + 1], step as f32 / segment_count);
            }
            snap_to_grid(interpolated[0])
        }));
    }

    pub fn fill(&self, rule: FillRule) -> Region {
        Region(Overlay::from_subj(&self.contours).overlay(OverlayRule::Subject, rule))
    }
}

/// Disjoint polygons. Each is its anticlockwise outer contour, followed by its holes.
#[derive(Clone, Default)]
pub(super) struct Region(Vec<Vec<Contour>>);

impl Region {
    pub fn union<'a>(regions: impl IntoIterator<Item = &'a Self>) -> Self {
        let polygons = regions.into_iter().flat_map(|region| region.0.iter().cloned());
        let path = Path2d { contours: polygons.flatten().collect(), tolerance: 0.0 };
        path.fill(FillRule::NonZero)
    }

    pub fn translate(&mut self, offset: Vec2) {
        let offset = snap_to_grid(offset);
        for point in self.0.iter_mut().flatten().flatten() {
            *point = Point::new(point.x + offset.x, point.y + offset.y);
        }
    }

    /// Returns the minimum and maximum corners of the bounding box.
    pub fn bounds(&self) -> Option<[Vec2; 2]> {
        let points = self.0.iter().flatten().flatten().map(|&point| [to_vec2(point); 2]);
        points.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
    }

    /// Returns each polygon as a region, with its mean stroke width: twice its area divided by its
    /// perimeter.
    pub fn split_polygons(&self) -> impl Iterator<Item = (Self, f32)> {
        self.0.iter().map(|polygon| {
            let edges = polygon
                .iter()
                .flat_map(|contour| contour.iter().zip(contour.iter().cycle().skip(1)));
            let edges = edges.map(|(&a, &b)| (to_vec2(a).as_dvec2(), to_vec2(b).as_dvec2()));
            let double_area: f64 = edges.clone().map(|(a, b)| a.perp_dot(b)).sum();
            let perimeter: f64 = edges.map(|(a, b)| a.distance(b)).sum();
            let width = double_area / perimeter;
            (Self(vec![polygon.clone()]), width.abs() as f32)
        })
    }

    /// Returns the vertices and anticlockwise triangles of a constrained Delaunay triangulation.
    pub fn triangulate(&self) -> (Vec<Vec2>, Vec<[u32; 3]>) {
        let triangulation = self.0.triangulate().into_delaunay().into_triangulation::<u32>();
        (
            triangulation.points.into_iter().map(to_vec2).collect(),
            triangulation.indices.as_chunks().0.to_vec(),
        )
    }
}
