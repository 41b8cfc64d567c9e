//! Rows and columns of objects, at matching sizes.
//!
//! The unit of length is the height of a logo. In a row, the objects stand on one baseline.

use glam::{DVec2, DVec3};

use super::resolve::ResolvedOptions;
use crate::options::Layout;
use crate::scene::{Camera, Object, Pose, ShapeKind, Track, compute_screen_extent};

/// The cap height of text beside a logo, and under one.
const ROW_CAP_HEIGHT: f64 = 0.52;
const COLUMN_CAP_HEIGHT: f64 = 0.3;
const GAP: f64 = 0.22;
const MAX_OBJECT_WIDTH: f64 = 4.0;

pub(super) struct Arrangement {
    /// The objects, each with its viewport.
    pub objects: Vec<Object>,
    /// The greatest distance of any object from the centre of the view, along x and y.
    pub screen_extent: DVec2,
}

/// The size of an object that matches the others.
struct MatchedSize {
    zoom: f64,
    /// The height of its centre above the baseline.
    center_height: f64,
}

pub(super) fn arrange_objects(
    mut objects: Vec<Object>,
    resolved: &ResolvedOptions,
    camera: &Track<Camera>,
) -> Arrangement {
    let is_column = resolved.scene.layout == Layout::Column;
    let cap_height = if is_column { COLUMN_CAP_HEIGHT } else { ROW_CAP_HEIGHT };
    let is_all_text = objects.iter().all(|object| object.shape.kind == ShapeKind::Text);
    let mut half_sizes = Vec::new();
    let mut cursor = 0.0;
    for (object, settings) in objects.iter_mut().zip(&resolved.objects) {
        let screen_extent = compute_screen_extent(object, camera);
        let size = match object.shape.kind {
            ShapeKind::Text => match_text_size(object, cap_height, is_all_text),
            _ => match_image_size(object, screen_extent),
        };
        // A constant scale moves from the pose to the viewport, so that the layout allows for it.
        let scale = settings.scale.as_uniform_constant().unwrap_or(1.0);
        if scale != 1.0 {
            object.pose = remove_scale(object.pose.clone());
        }
        let half_size = screen_extent * size.zoom * scale;
        object.viewport.zoom = size.zoom * scale;
        object.viewport.center = if is_column {
            DVec2::new(0.0, -cursor - half_size.y)
        } else {
            DVec2::new(cursor + half_size.x, size.center_height * scale)
        };
        cursor += 2.0 * if is_column { half_size.y } else { half_size.x } + GAP;
        half_sizes.push(screen_extent * object.viewport.zoom);
    }
    center_viewports(objects, &half_sizes)
}

fn remove_scale(pose: Track<Pose>) -> Track<Pose> {
    Track::new(pose.is_animated(), move |phase| Pose { scale: DVec3::ONE, ..pose.value_at(phase) })
}

/// Translates the viewports so that their bounding rectangle is centred in the view.
fn center_viewports(mut objects: Vec<Object>, half_sizes: &[DVec2]) -> Arrangement {
    let mut min = DVec2::MAX;
    let mut max = DVec2::MIN;
    for (object, half_size) in objects.iter().zip(half_sizes) {
        min = min.min(object.viewport.center - half_size);
        max = max.max(object.viewport.center + half_size);
    }
    let mut screen_extent = DVec2::ZERO;
    for (object, half_size) in objects.iter_mut().zip(half_sizes) {
        object.viewport.center -= min.midpoint(max);
        screen_extent = screen_extent.max(object.viewport.center.abs() + half_size);
    }
    Arrangement { objects, screen_extent }
}

/// Beside a logo, a block of several lines is no taller than the logo.
fn match_text_size(object: &Object, cap_height: f64, is_all_text: bool) -> MatchedSize {
    let aabb = object.shape.bounds().aabb;
    let cap_height = if is_all_text { cap_height } else { cap_height.min(1.0 / aabb.size().y) };
    // A single line stands on its own baseline, with its descenders below it.
    let baseline = if aabb.min.y > -0.5 { 0.0 } else { aabb.min.y };
    MatchedSize {
        zoom: cap_height * object.normalization.radius,
        center_height: cap_height * (object.normalization.center.y - baseline),
    }
}

fn match_image_size(object: &Object, screen_extent: DVec2) -> MatchedSize {
    let half_size = if object.shape.kind.is_extruded() {
        object.shape.bounds().aabb.size().truncate() / 2.0 / object.normalization.radius
    } else {
        screen_extent
    };
    let zoom = 0.5 / half_size.y.max(half_size.x / MAX_OBJECT_WIDTH);
    MatchedSize { zoom, center_height: half_size.y * zoom }
}
