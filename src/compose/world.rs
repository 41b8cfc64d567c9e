//! The fourth stage of scene construction: assembling the inputs of the renderer and of the sinks.

use std::sync::Arc;

use super::analysis::SceneAnalysis;
use super::appearance::create_base_palette;
use super::colors::calibrate_colors;
use super::resolve::ResolvedOptions;
use super::tracks::create_light_track;
use crate::Clip;
use crate::frame::CELL_WIDTH_PER_EM;
use crate::scene::{Object, World};

/// `font` is the content of the file that the option `font` names.
pub(super) fn build_world(
    resolved: &ResolvedOptions,
    analysis: SceneAnalysis,
    font: Option<Arc<[u8]>>,
) -> World {
    let scene = &resolved.scene;
    let SceneAnalysis { objects, axes, camera, fit, grid, .. } = analysis;
    let light = create_light_track(scene);
    let palette = create_base_palette(scene);
    let fitted_font_size =
        grid.cell_width.map(|width| (width as f32 / CELL_WIDTH_PER_EM).round() as usize);
    let clip = Clip {
        hold: scene.hold.0,
        loops: scene.loops.0 as u16,
        colors: scene.colors,
        transparent: scene.transparent,
        title: scene.title.clone(),
        cast_version: scene.cast_version,
        font,
        font_size: fitted_font_size.unwrap_or(scene.font_size.0),
        padding: scene.padding.map(|padding| padding.0),
        width: scene.width.map(|width| width.0),
        height: scene.height.map(|height| height.0),
        moves: camera.is_animated()
            || light.is_animated()
            || objects.iter().any(Object::is_animated),
        once: scene.once,
        ..Clip::new(grid.size, resolved.timeline.frame_count, scene.fps.0, palette)
    };
    let world = World {
        objects,
        is_shared: resolved.is_shared,
        axes,
        camera,
        light,
        timeline: resolved.timeline,
        fit,
        glyphs: scene.glyphs,
        shadows: scene.shadows,
        caption: resolved.caption.clone(),
        clip,
        color_maps: Vec::new(),
    };
    calibrate_colors(world, resolved)
}
