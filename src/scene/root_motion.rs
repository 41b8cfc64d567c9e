//! Root motion: the horizontal travel of a whole model during an animation. Only glTF has
//! animations, so y is up.

use glam::{DVec3, Vec3};

use super::bounds::BoundingBox;

/// Every vertex must travel at least this far, as a fraction of the model's longest side.
const MIN_TRAVEL: f64 = 0.8;

pub(super) struct RootMotion {
    /// The horizontal centroid in the first pose.
    start: DVec3,
    /// The horizontal unit vector along which the model leaves `start`.
    pub direction: DVec3,
}

impl RootMotion {
    /// Compares the vertex positions of the first pose with those of later ones. Returns `None` if
    /// some vertex stays behind in each.
    pub fn detect(mut poses: impl Iterator<Item = Vec<Vec3>>) -> Option<Self> {
        let first_pose = poses.next()?;
        let start = compute_horizontal_centroid(&first_pose);
        let first_size = measure_longest_side(&first_pose);
        poses.find_map(|pose| {
            let direction = (compute_horizontal_centroid(&pose) - start).try_normalize()?;
            let min_distance = MIN_TRAVEL * first_size.max(measure_longest_side(&pose));
            let mut offsets = pose.iter().zip(&first_pose).map(|(&to, &from)| to - from);
            let has_traveled =
                offsets.all(|offset| offset.as_dvec3().dot(direction) > min_distance);
            has_traveled.then_some(Self { start, direction })
        })
    }

    /// Translates a pose horizontally, so that its centroid is that of the first pose.
    pub fn subtract_travel(&self, positions: &mut [Vec3]) {
        let travel = compute_horizontal_centroid(positions) - self.start;
        for position in positions {
            *position = (position.as_dvec3() - travel).as_vec3().clamp(Vec3::MIN, Vec3::MAX);
        }
    }
}

fn compute_horizontal_centroid(positions: &[Vec3]) -> DVec3 {
    let sum: DVec3 = positions.iter().copied().map(Vec3::as_dvec3).sum();
    sum.with_y(0.0) / positions.len() as f64
}

fn measure_longest_side(positions: &[Vec3]) -> f64 {
    BoundingBox::from_points(positions).size().max_element()
}
