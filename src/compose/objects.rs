//! The objects of a scene before analysis: each is normalised and posed, at the centre of the view.

use glam::DVec3;

use super::appearance::{choose_paint_source, choose_shading, get_theme};
use super::normalization::compute_normalization;
use super::part::{Part, locate_error};
use super::resolve::ResolvedOptions;
use super::tracks::create_pose_track;
use crate::options::Settings;
use crate::paint::recolor_low_contrast;
use crate::scene::{NormalizationTransform, Object, Pose, Track, Viewport};
use crate::{Result, Shape, Style};

pub(super) fn create_objects(parts: &[Part], resolved: &ResolvedOptions) -> Result<Vec<Object>> {
    let scene = &resolved.scene;
    let loop_seconds = resolved.timeline.frame_count as f64 / scene.fps.0;
    let mut shapes = Vec::new();
    for (index, (part, settings)) in parts.iter().zip(&resolved.objects).enumerate() {
        let shape = prepare_shape(&part.shape, settings, loop_seconds);
        shapes.push(shape.map_err(|error| locate_error(error, index, parts.len()))?);
    }
    let shared_normalization = resolved.is_shared.then(|| compute_normalization(&shapes, scene));

    let mut objects = Vec::new();
    for (shape, settings) in shapes.into_iter().zip(&resolved.objects) {
        let normalization = match shared_normalization {
            Some(shared) => NormalizationTransform {
                up: settings.up,
                center: settings.center.map_or(shared.center, DVec3::from),
                radius: settings.radius.map_or(shared.radius, |radius| radius.0),
                ..shared
            },
            None => compute_normalization(std::slice::from_ref(&shape), settings),
        };
        let local_pose = if resolved.is_shared {
            create_pose_track(settings)
        } else {
            Track::Constant(Pose::IDENTITY)
        };
        objects.push(Object {
            shading: choose_shading(settings, &shape),
            paint_by: choose_paint_source(settings, &shape),
            shape,
            normalization,
            local_pose,
            pose: create_pose_track(if resolved.is_shared { scene } else { settings }),
            viewport: Viewport::FULL,
            revolutions: count_revolutions(settings) + count_revolutions(scene),
            style: settings.style,
            hide_back: settings.hide_back,
            ramp: settings.ramp.clone(),
        });
    }
    Ok(objects)
}

/// Applies the selected animation, extracts the edges that the style draws, and recolours the parts
/// of a logo that the background would hide.
fn prepare_shape(shape: &Shape, settings: &Settings, loop_seconds: f64) -> Result<Shape> {
    let needs_edges = matches!(settings.style, Style::Wireframe | Style::Grid);
    let shape =
        shape.clone().with_animation(settings.animation.as_deref(), loop_seconds, needs_edges);
    let shape = shape.map_err(|error| error.with_option("animation"))?;
    // Otherwise every render thread would block on the first that needs them.
    if needs_edges && let Some(mesh) = shape.get_static_mesh() {
        mesh.edges();
    }
    match recolor_low_contrast(shape.base_mesh(), get_theme(settings)) {
        Some(texture) => Ok(shape.with_texture(texture)),
        None => Ok(shape),
    }
}

fn count_revolutions(settings: &Settings) -> f64 {
    DVec3::from(settings.spin).abs().element_sum()
}
