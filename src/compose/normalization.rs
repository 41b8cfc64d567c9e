//! The transform that brings shapes into the unit sphere.
//!
//! The *relief* of a function plot is its height as a fraction of its longer horizontal side.

use std::ops::RangeInclusive;

use glam::DVec3;

use crate::options::Settings;
use crate::scene::{BoundingBox, NormalizationTransform};
use crate::{Shape, Up};

/// A function plot with a relief in this range is drawn unscaled. Any other gets the default.
const READABLE_RELIEF: RangeInclusive<f64> = 0.3..=0.8;
const DEFAULT_RELIEF: f64 = 0.5;

/// The transform for all of `shapes`. It is measured wherever `settings` do not determine it.
pub(super) fn compute_normalization(
    shapes: &[Shape],
    settings: &Settings,
) -> NormalizationTransform {
    let aabb = BoundingBox::from_boxes(shapes.iter().map(|shape| shape.bounds().aabb));
    let mut stretch = DVec3::ONE;
    if shapes.iter().all(|shape| shape.kind.is_function_plot()) {
        let axis = if shapes[0].up == Up::Z { 2 } else { 1 };
        stretch[axis] = compute_height_scale(aabb, axis, settings.relief.map(|relief| relief.0));
    }
    let center = settings.center.map_or(aabb.center(), DVec3::from);
    let radius = match settings.radius {
        Some(radius) => radius.0,
        None => shapes
            .iter()
            .map(|shape| shape.bounds().compute_radius(center, stretch))
            .fold(0.0, f64::max),
    };
    NormalizationTransform { center, stretch, radius, up: settings.up }
}

/// The factor along `axis` that gives a function plot its relief. A `user_relief` of 0 keeps its own.
fn compute_height_scale(aabb: BoundingBox, axis: usize, user_relief: Option<f64>) -> f64 {
    let mut horizontal_size = aabb.size();
    let height = std::mem::take(&mut horizontal_size[axis]);
    let relief = height / horizontal_size.max_element();
    let target_relief =
        user_relief.unwrap_or(if READABLE_RELIEF.contains(&relief) { 0.0 } else { DEFAULT_RELIEF });
    // The height of a horizontal plane is rounding error, which must not be magnified.
    let is_plane = height <= 1e-5 * aabb.max[axis].abs();
    if target_relief > 0.0 && relief.is_normal() && !is_plane {
        target_relief / relief
    } else {
        1.0
    }
}
