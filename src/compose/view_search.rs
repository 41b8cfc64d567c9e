//! The search for the camera direction that shows the most.

use rayon::prelude::*;

use super::defaults::get_kind_defaults;
use crate::Up;
use crate::render::ViewMetrics;
use crate::scene::{Object, ViewAngles};

/// Candidate `(azimuth_degrees, score_weight)` pairs, relative to the front of the shape.
const FRONT_AZIMUTHS: [(f64, f64); 4] = [(30.0, 1.0), (-30.0, 0.96), (55.0, 0.94), (-55.0, 0.92)];
/// Further candidates for a shape whose front is not known.
const BACK_AZIMUTHS: [(f64, f64); 4] = [(150.0, 0.8), (-150.0, 0.8), (125.0, 0.8), (-125.0, 0.8)];
/// The azimuth of the front is rounded to a multiple of this, so that a small change of pose does not
/// move the camera.
const FRONT_STEP_DEGREES: f64 = 15.0;
/// Candidate elevations in degrees.
const ELEVATIONS: [f64; 5] = [12.0, 20.0, 30.0, 40.0, 50.0];
/// The score of an edge that crosses the whole view, in units of the view's area.
const EDGE_WEIGHT: f64 = 0.03;

#[derive(Clone, Copy)]
pub(crate) struct ViewCandidate {
    pub angles: ViewAngles,
    /// The prior preference, by which the score is multiplied.
    pub weight: f64,
}

/// The candidate with the highest weighted score. A later candidate replaces an earlier one only if
/// its score is more than `min_ratio` times as high.
pub(crate) fn find_best_view(
    candidates: &[ViewCandidate],
    min_ratio: f64,
    compute_score: impl Fn(ViewAngles) -> f64 + Sync,
) -> ViewAngles {
    let scores: Vec<_> = candidates
        .par_iter()
        .map(|candidate| compute_score(candidate.angles) * candidate.weight)
        .collect();
    let mut best_index = 0;
    for (index, &score) in scores.iter().enumerate() {
        if score > scores[best_index] * min_ratio {
            best_index = index;
        }
    }
    candidates[best_index].angles
}

/// The direction from which `objects` show the most area and edges at `phase`. It searches the
/// elevation first, and then the azimuth, which is near the front if that is known.
pub(super) fn find_object_view(objects: &[Object], phase: f64) -> ViewAngles {
    let known_front = objects.iter().find_map(compute_front_azimuth);
    let front = known_front.unwrap_or(0.0);
    let candidates = ELEVATIONS.map(|elevation| ViewCandidate {
        angles: ViewAngles::new(front + 30.0, elevation),
        weight: compute_elevation_weight(&objects[0], elevation),
    });
    let ViewAngles { elevation, .. } = find_best_view(&candidates, 1.0, |angles| {
        let second_view = ViewAngles { azimuth: front - 55.0, ..angles };
        compute_view_score(objects, phase, angles) + compute_view_score(objects, phase, second_view)
    });
    let back_azimuths = BACK_AZIMUTHS.into_iter().filter(|_| known_front.is_none());
    let candidates: Vec<_> = FRONT_AZIMUTHS
        .into_iter()
        .chain(back_azimuths)
        .map(|(azimuth, weight)| ViewCandidate {
            angles: ViewAngles::new(front + azimuth, elevation),
            weight,
        })
        .collect();
    find_best_view(&candidates, 1.0, |angles| compute_view_score(objects, phase, angles))
}

/// The azimuth in degrees from which the camera sees the front of `object`, before it is posed. A
/// front is defined only for the up axis of the shape's file.
fn compute_front_azimuth(object: &Object) -> Option<f64> {
    let up = object.normalization.up;
    let front = up.to_rotation() * object.shape.front.filter(|_| up == object.shape.up)?;
    let azimuth = libm::atan2(front.x, front.z).to_degrees();
    Some((azimuth / FRONT_STEP_DEGREES).round() * FRONT_STEP_DEGREES)
}

/// Falls off quadratically from the preferred elevation. A model with z up is usually a machined
/// part, which is seen from above, and any other model is seen from near eye level.
fn compute_elevation_weight(object: &Object, elevation: f64) -> f64 {
    let (preferred, falloff) = match get_kind_defaults(object.shape.kind).elevation {
        Some(preferred) => (preferred, 15e-4),
        None if object.normalization.up == Up::Z => (40.0, 4e-4),
        None => (12.0, 4e-4),
    };
    1.0 - falloff * (elevation - preferred) * (elevation - preferred)
}

fn compute_view_score(objects: &[Object], phase: f64, angles: ViewAngles) -> f64 {
    let metrics = ViewMetrics::measure(objects, phase, angles.to_rotation());
    metrics.area + EDGE_WEIGHT * metrics.edge_length
}
