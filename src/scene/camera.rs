//! The orbit camera.
//!
//! In *view space*, x points right, y up, and z towards the camera.

use glam::{DMat3, DVec2};

/// A camera that orbits the centre of the scene. One unit is the shape's radius.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Degrees about the up axis, from the front towards the right.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
    /// Degrees by which the image is rotated anticlockwise.
    pub roll: f64,
    /// The distance from the centre of the scene.
    pub distance: f64,
    /// Whether the projection is orthographic.
    pub ortho: bool,
    /// The field of view.
    pub lens: Lens,
    /// Magnification.
    pub zoom: f64,
    /// The offset of the image, to the right and up.
    pub pan: DVec2,
}

/// A camera's field of view, before its zoom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// The smallest that contains the scene throughout its loop, on a grid of any size.
    Fit,
    /// Half the height of the view, at the centre of the scene.
    Extent(f64),
    /// The vertical angle of view, in degrees.
    Fov(f64),
}

impl Camera {
    /// The rotation from world space to view space, where x is right, y up, and z towards the camera.
    pub fn rotation(&self) -> DMat3 {
        compute_view_rotation(self.azimuth, self.elevation, self.roll)
    }

    /// The reciprocal of the distance, or zero for an orthographic camera.
    pub(crate) fn inverse_distance(&self) -> f64 {
        if self.ortho { 0.0 } else { 1.0 / self.distance }
    }
}

/// The direction of a camera with no roll, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ViewAngles {
    pub azimuth: f64,
    pub elevation: f64,
}

impl ViewAngles {
    pub const fn new(azimuth: f64, elevation: f64) -> Self {
        Self { azimuth, elevation }
    }

    /// The rotation from world space to view space.
    pub fn to_rotation(self) -> DMat3 {
        compute_view_rotation(self.azimuth, self.elevation, 0.0)
    }
}

fn compute_view_rotation(azimuth: f64, elevation: f64, roll: f64) -> DMat3 {
    DMat3::from_rotation_z(roll.to_radians())
        * DMat3::from_rotation_x(elevation.to_radians())
        * DMat3::from_rotation_y(-azimuth.to_radians())
}
