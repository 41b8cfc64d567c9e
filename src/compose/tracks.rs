//! The pose, the camera and the light as functions of the phase.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::options::{Number, Settings, Viewpoint};
use crate::scene::{Camera, Lens, Pose, Track};

pub(super) fn is_any_animated<'a>(numbers: impl IntoIterator<Item = &'a Number>) -> bool {
    numbers.into_iter().any(|number| number.as_constant().is_none())
}

pub(super) fn create_pose_track(settings: &Settings) -> Track<Pose> {
    let revolutions = DVec3::from(settings.spin);
    let distance = settings.distance.clone();
    let vectors =
        [&settings.orient, &settings.scale.0, &settings.rotate, &settings.shift].map(Clone::clone);
    let is_animated =
        revolutions != DVec3::ZERO || is_any_animated(vectors.iter().flat_map(|vector| &vector.0));
    Track::new(is_animated, move |phase| {
        let distance = distance.evaluate(phase, f64::NAN);
        let [orient, scale, rotate, translation] =
            vectors.each_ref().map(|vector| vector.evaluate(phase, distance));
        Pose { orient, scale, spin: revolutions * (phase / TAU) * 360.0, rotate, translation }
    })
}

/// The camera of `settings`, looking from `view`.
pub(super) fn create_camera_track(settings: &Settings, view: &Viewpoint) -> Track<Camera> {
    let angles = view.to_angles();
    let ortho = settings.ortho;
    let pan = settings.pan.into();
    let distance = settings.distance.clone();
    let zoom = settings.zoom.clone();
    let extent = settings.extent.clone();
    let fov = settings.fov.clone();
    let is_animated =
        is_any_animated(angles.0.iter().chain([&distance, &zoom]).chain(&extent).chain(&fov));
    Track::new(is_animated, move |phase| {
        let distance = distance.evaluate(phase, f64::NAN);
        let [azimuth, elevation, roll] = angles.evaluate(phase, distance).to_array();
        let lens = match (&extent, &fov) {
            (Some(extent), _) => Lens::Extent(extent.evaluate(phase, distance)),
            (_, Some(fov)) => Lens::Fov(fov.evaluate(phase, distance)),
            _ => Lens::Fit,
        };
        let zoom = zoom.evaluate(phase, distance);
        Camera { azimuth, elevation, roll, distance, ortho, lens, zoom, pan }
    })
}

pub(super) fn create_light_track(settings: &Settings) -> Track<DVec3> {
    let direction = settings.light.clone();
    let distance = settings.distance.clone();
    Track::new(is_any_animated(&direction.0), move |phase| {
        direction.evaluate(phase, distance.evaluate(phase, f64::NAN))
    })
}
