//! Bounding volumes, and the bounds of a shape over its whole loop.
//!
//! A *cluster* is a run of consecutive vertices. An *outlier* is a vertex so far from the rest that
//! framing it would make the shape invisible.

use glam::{DVec3, Vec3};

use crate::Mesh;

/// Consecutive vertices are usually close in space, so a short run has a tight bounding sphere.
const CLUSTER_SIZE: usize = 32;
/// The safety factor for an animated shape, which may extend further between the sampled phases.
const ANIMATION_MARGIN: f64 = 1.04;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingBox {
    pub min: DVec3,
    pub max: DVec3,
}

impl BoundingBox {
    /// The union of `boxes`.
    pub fn from_boxes(boxes: impl IntoIterator<Item = Self>) -> Self {
        let empty = Self { min: DVec3::MAX, max: DVec3::MIN };
        boxes.into_iter().fold(empty, |a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    pub(super) fn from_points(points: &[Vec3]) -> Self {
        let mut min = points.first().copied().unwrap_or_default();
        let mut max = min;
        for &point in points {
            min = min.min(point);
            max = max.max(point);
        }
        Self { min: min.as_dvec3(), max: max.as_dvec3() }
    }

    pub fn contains(self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingSphere {
    pub center: DVec3,
    pub radius: f64,
}

impl BoundingSphere {
    /// A sphere that contains all of `spheres`, centred in their bounding box.
    pub fn from_spheres(spheres: impl Iterator<Item = Self> + Clone) -> Self {
        let boxes = spheres.clone().map(|Self { center, radius }| BoundingBox {
            min: center - radius,
            max: center + radius,
        });
        let center = BoundingBox::from_boxes(boxes).center();
        let radii = spheres.map(|sphere| sphere.center.distance(center) + sphere.radius);
        Self { center, radius: radii.fold(1e-9, f64::max) }
    }
}

/// The positions that a shape's vertices take during the loop, without outliers.
pub(crate) struct MotionBounds {
    /// The origin of the points and of the clusters' spheres.
    pub origin: DVec3,
    /// In model space.
    pub aabb: BoundingBox,
    /// The factor by which the shape may exceed the points.
    pub margin_factor: f64,
    /// The distance from the centre of `aabb` to the farthest point.
    pub radius: f64,
    pub outlier_count: usize,
    points: Vec<Vec3>,
    cluster_spheres: Vec<BoundingSphere>,
}

impl MotionBounds {
    /// The bounds of one static mesh, or of the meshes at several phases.
    pub(super) fn from_meshes(meshes: &[Mesh]) -> Self {
        let origin = meshes[0].origin;
        let is_animated = meshes.len() > 1;
        let mut points = collect_points(meshes);
        let point_count = points.len();
        if !is_animated && let Some((center, radius)) = find_inlier_sphere(&meshes[0]) {
            points.retain(|point| point.distance(center) <= radius);
        }
        let cluster_spheres = points
            .chunks(CLUSTER_SIZE)
            .map(BoundingBox::from_points)
            .map(|aabb| BoundingSphere {
                center: aabb.center(),
                radius: aabb.size().length() / 2.0,
            })
            .collect();
        let BoundingBox { min, max } = BoundingBox::from_points(&points);
        let mut bounds = Self {
            origin,
            aabb: BoundingBox { min: origin + min, max: origin + max },
            margin_factor: if is_animated { ANIMATION_MARGIN } else { 1.0 },
            radius: 0.0,
            outlier_count: point_count - points.len(),
            points,
            cluster_spheres,
        };
        bounds.radius = bounds.compute_radius(bounds.aabb.center(), DVec3::ONE);
        bounds
    }

    /// The bounding sphere and the points of each cluster.
    pub fn iter_clusters(&self) -> impl Iterator<Item = (&BoundingSphere, &[Vec3])> {
        self.cluster_spheres.iter().zip(self.points.chunks(CLUSTER_SIZE))
    }

    /// The distance from `center` to the farthest point after `stretch`, or 1 if that is zero.
    pub fn compute_radius(&self, center: DVec3, stretch: DVec3) -> f64 {
        let center = center - self.origin;
        let offsets = self.points.iter().map(|point| (point.as_dvec3() - center) * stretch);
        let radius = offsets.map(DVec3::length_squared).fold(0.0, f64::max).sqrt();
        if radius > 0.0 { radius } else { 1.0 }
    }
}

/// The positions of the first mesh and those of the others that differ, relative to its origin.
fn collect_points(meshes: &[Mesh]) -> Vec<Vec3> {
    let first = &meshes[0];
    let mut points = first.positions.clone();
    for mesh in &meshes[1..] {
        let offset = (mesh.origin - first.origin).as_vec3();
        let positions = mesh.positions.iter().map(|&position| position + offset).enumerate();
        let moved = positions.filter(|(vertex, point)| first.positions.get(*vertex) != Some(point));
        points.extend(moved.map(|(_, point)| point));
    }
    points
}

/// The centre and the radius of the sphere that contains all but the outliers, if there are any.
fn find_inlier_sphere(mesh: &Mesh) -> Option<(Vec3, f32)> {
    /// An outlier is at least this many times as far from the centre as every inlier.
    const MIN_DISTANCE_RATIO: f32 = 50.0;
    /// Outliers are kept if the surface area is at least this fraction of their squared distance.
    const MIN_VISIBLE_AREA: f32 = 0.02;
    let samples = mesh.positions.iter().step_by(mesh.positions.len() / 255 + 1);
    let center = Vec3::new(
        compute_median(samples.clone().map(|point| point.x))?,
        compute_median(samples.clone().map(|point| point.y))?,
        compute_median(samples.clone().map(|point| point.z))?,
    );
    let median_distance = compute_median(samples.map(|point| point.distance(center)));
    let mut radius = median_distance.filter(|&distance| distance > 0.0)?;
    let distances = mesh.positions.iter().map(|point| point.distance(center));
    let max_distance = distances.clone().fold(0.0, f32::max);
    while radius * MIN_DISTANCE_RATIO < max_distance {
        let inliers = distances.clone().filter(|&distance| distance <= radius * MIN_DISTANCE_RATIO);
        let next_radius = inliers.fold(0.0, f32::max);
        if next_radius == radius {
            let min_area =
                f64::from(MIN_VISIBLE_AREA) * f64::from(max_distance) * f64::from(max_distance);
            return (mesh.measure().area < min_area).then_some((center, radius));
        }
        radius = next_radius;
    }
    None
}

fn compute_median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
