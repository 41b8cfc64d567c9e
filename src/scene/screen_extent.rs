//! The *screen extent* of an object: the greatest distance along x and y, after projection, that it
//! reaches from the centre of its viewport during the loop.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Affine3, DVec2, Vec2, Vec3};

use super::bounds::MotionBounds;
use super::camera::Camera;
use super::object::Object;
use super::timeline::{Track, sample_phases};

const POSES_PER_REVOLUTION: f64 = 61.0;
const MAX_REVOLUTIONS: f64 = 16.0;
/// The lower limit on w, as a fraction of the camera's distance. No lens can frame a nearer point.
const MIN_W: f32 = 0.2;
const LANES: usize = 8;

/// The screen extent, from enough poses for framing.
pub(crate) fn compute_screen_extent(object: &Object, camera: &Track<Camera>) -> DVec2 {
    let revolutions = object.revolutions.ceil().clamp(2.0, MAX_REVOLUTIONS);
    estimate_screen_extent(object, camera, (POSES_PER_REVOLUTION * revolutions) as usize)
}

/// The screen extent at `pose_count` evenly spaced phases.
pub(crate) fn estimate_screen_extent(
    object: &Object,
    camera: &Track<Camera>,
    pose_count: usize,
) -> DVec2 {
    let mut projections: Vec<_> = sample_phases(pose_count)
        .map(|phase| Projection::new(object, &camera.value_at(phase), phase))
        .collect();
    projections.dedup();
    let bounds = object.shape.bounds();
    let offset = (bounds.origin - object.normalization.center).as_vec3();
    let mut extent = Vec2::splat(1e-3);
    for projections in projections.chunks(LANES) {
        extent = dispatch!(Level::new(), simd => {
            ProjectionBatch::new(simd, projections).expand_extent(simd, extent, bounds, offset)
        });
    }
    extent.as_dvec2() * bounds.margin_factor
}

#[derive(PartialEq)]
struct Projection {
    model_view: Affine3,
    inverse_distance: f32,
    /// The largest factor by which `model_view` scales a length.
    max_scale: f32,
}

impl Projection {
    fn new(object: &Object, camera: &Camera, phase: f64) -> Self {
        let transform = object.compute_framing_transform(phase, camera.rotation());
        let matrix = transform.matrix3.as_mat3();
        Self {
            model_view: Affine3::from_mat3_translation(matrix, transform.translation.as_vec3()),
            inverse_distance: camera.inverse_distance() as f32,
            max_scale: (0..3).map(|axis| matrix.col(axis).length()).fold(0.0, f32::max),
        }
    }
}

/// One [`Projection`] in each SIMD lane.
struct ProjectionBatch<S: Simd> {
    model_view_columns: [[f32x8<S>; 3]; 4],
    inverse_distance: f32x8<S>,
    max_scale: f32x8<S>,
}

impl<S: Simd> ProjectionBatch<S> {
    /// Spare lanes repeat the first projections.
    #[inline(always)]
    fn new(simd: S, projections: &[Projection]) -> Self {
        let lanes: [_; LANES] = std::array::from_fn(|lane| &projections[lane % projections.len()]);
        let matrices = lanes.map(|projection| projection.model_view.to_cols_array_2d());
        Self {
            model_view_columns: std::array::from_fn(|column| {
                std::array::from_fn(|row| f32x8::from_fn(simd, |lane| matrices[lane][column][row]))
            }),
            inverse_distance: f32x8::from_fn(simd, |lane| lanes[lane].inverse_distance),
            max_scale: f32x8::from_fn(simd, |lane| lanes[lane].max_scale),
        }
    }

    /// The maximum of `extent` and the extent in each projection. A cluster is skipped if its
    /// bounding sphere lies inside the extent so far.
    #[inline(always)]
    fn expand_extent(
        &self,
        simd: S,
        mut extent: Vec2,
        bounds: &MotionBounds,
        offset: Vec3,
    ) -> Vec2 {
        for (sphere, points) in bounds.iter_clusters() {
            let [x, y] =
                self.project_sphere(simd, sphere.center.as_vec3() + offset, sphere.radius as f32);
            if !(x.simd_gt(extent.x) | y.simd_gt(extent.y)).any_true() {
                continue;
            }
            let mut max_x = f32x8::splat(simd, extent.x);
            let mut max_y = f32x8::splat(simd, extent.y);
            for &point in points {
                let [x, y] = self.project_sphere(simd, point + offset, 0.0);
                let is_finite = x.is_finite() & y.is_finite();
                max_x = is_finite.select(max_x.max(x), max_x);
                max_y = is_finite.select(max_y.max(y), max_y);
            }
            extent = Vec2::new(max_x.reduce_max(), max_y.reduce_max());
        }
        extent
    }

    /// An upper bound on the absolute projected x and y of a sphere.
    #[inline(always)]
    fn project_sphere(&self, simd: S, center: Vec3, radius: f32) -> [f32x8<S>; 2] {
        let [x_axis, y_axis, z_axis, mut position] = self.model_view_columns;
        for row in 0..3 {
            position[row] +=
                x_axis[row] * center.x + y_axis[row] * center.y + z_axis[row] * center.z;
        }
        let [x, y, z] = position;
        let radius = self.max_scale * radius;
        let w = (f32x8::splat(simd, 1.0) - (z + radius) * self.inverse_distance).max(MIN_W);
        [(x.abs() + radius) / w, (y.abs() + radius) / w]
    }
}
