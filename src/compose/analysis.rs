//! The third stage of scene construction: the choices that need the posed geometry. They are the
//! view, the placement of the objects, the framing and the grid.

use glam::DVec2;

use super::grid::{GridChoice, choose_grid, estimate_cell_count};
use super::layout::arrange_objects;
use super::objects::create_objects;
use super::part::Part;
use super::resolve::{ResolvedOptions, ViewSelection};
use super::tracks;
use super::view_search::find_object_view;
use crate::error::invalid;
use crate::options::Grid;
use crate::scene::{
    Axes, Camera, Fit, Lens, Object, ShadingModel, Track, ViewAngles, compute_screen_extent,
    estimate_screen_extent,
};
use crate::{Result, Size};

/// The cells that the labels of axes take.
const AXIS_LABEL_MARGIN: Size = Size { cols: 15, rows: 5 };

pub(super) struct SceneAnalysis {
    pub objects: Vec<Object>,
    pub axes: Option<Axes>,
    /// The direction of the camera, if the search chose it.
    pub view: Option<ViewAngles>,
    pub camera: Track<Camera>,
    pub fit: Fit,
    pub grid: GridChoice,
}

pub(super) fn analyze_scene(parts: &[Part], resolved: &ResolvedOptions) -> Result<SceneAnalysis> {
    let scene = &resolved.scene;
    let still_phase = resolved.timeline.get_still_phase();
    let mut objects = create_objects(parts, resolved)?;

    let view = (resolved.view_selection == ViewSelection::Camera).then(|| {
        let searched = if resolved.is_shared { &objects } else { &objects[..1] };
        find_object_view(searched, still_phase)
    });
    let camera =
        tracks::create_camera_track(scene, &view.map_or_else(|| scene.view.clone(), Into::into));
    if resolved.view_selection == ViewSelection::PerObject {
        objects = orient_models(objects, still_phase);
    }
    let has_model = objects.iter().any(|object| !object.shape.kind.is_extruded());
    if resolved.has_free_center && has_model && !scene.axes {
        objects = center_vertically(objects, &camera);
    }
    let axes = scene.axes.then(|| create_axes(&objects, resolved)).transpose()?;

    let has_user_framing =
        camera.value_at(0.0).lens != Lens::Fit && matches!(scene.size, Grid::Fixed(_));
    let margin = compute_margin(&objects, scene.axes);
    let fit = if !resolved.is_shared {
        let arrangement = arrange_objects(objects, resolved, &camera);
        objects = arrangement.objects;
        Fit { screen_extent: arrangement.screen_extent, margin }
    } else if has_user_framing {
        Fit::UNIT
    } else {
        let framed = objects.iter().chain(axes.iter().map(|axes| &axes.object));
        let extents = framed.map(|object| compute_screen_extent(object, &camera));
        Fit { screen_extent: extents.fold(DVec2::ZERO, DVec2::max), margin }
    };
    let grid = choose_grid(resolved, &objects, fit, || {
        let camera = camera.value_at(still_phase);
        let counts = objects.iter().map(|object| estimate_cell_count(object, still_phase, &camera));
        if resolved.is_shared { counts.fold(0.0, f64::max) } else { counts.sum() }
    });
    Ok(SceneAnalysis { objects, axes, view, camera, fit, grid })
}

/// Rotates each object that is not extruded so that its best view faces a level camera.
fn orient_models(mut objects: Vec<Object>, phase: f64) -> Vec<Object> {
    for object in objects.iter_mut().filter(|object| !object.shape.kind.is_extruded()) {
        object.viewport.rotation =
            find_object_view(std::slice::from_ref(object), phase).to_rotation();
    }
    objects
}

/// Moves the objects' common centre along the up axis, until they extend as far above the centre of
/// the view as below it. Otherwise a flat part that is seen from above leaves the top empty.
fn center_vertically(objects: Vec<Object>, camera: &Track<Camera>) -> Vec<Object> {
    /// An offset in radii that is large enough for one end of the shape to determine the extent.
    const PROBE_OFFSET: f64 = 0.4;
    /// The fraction of the height that must be saved to justify leaving the true centre.
    const MIN_GAIN: f64 = 0.03;
    let below = estimate_half_height(&offset_center(&objects, -PROBE_OFFSET), camera);
    let above = estimate_half_height(&offset_center(&objects, PROBE_OFFSET), camera);
    let foreshortening = camera.value_at(0.0).rotation().y_axis.y.max(0.3);
    let centered = offset_center(&objects, (below - above) / (2.0 * foreshortening));
    let max_half_height = estimate_half_height(&objects, camera) * (1.0 - MIN_GAIN);
    if estimate_half_height(&centered, camera) > max_half_height { objects } else { centered }
}

/// The objects with their common centre moved up by `offset` radii.
fn offset_center(objects: &[Object], offset: f64) -> Vec<Object> {
    let normalization = objects[0].normalization;
    let up = normalization.up.to_rotation().row(1) * normalization.radius / normalization.stretch;
    let mut objects = objects.to_vec();
    for object in &mut objects {
        object.normalization.center = normalization.center + up * offset;
    }
    objects
}

fn estimate_half_height(objects: &[Object], camera: &Track<Camera>) -> f64 {
    /// Few poses are enough, since the exact framing is computed afterwards.
    const POSE_COUNT: usize = 13;
    objects
        .iter()
        .map(|object| estimate_screen_extent(object, camera, POSE_COUNT).y)
        .fold(0.0, f64::max)
}

fn create_axes(objects: &[Object], resolved: &ResolvedOptions) -> Result<Axes> {
    if !resolved.is_shared {
        let error =
            invalid!("shapes in a row or a column have no units in common; use `layout = shared`");
        return Err(error.with_option("axes"));
    }
    Axes::new(objects)
}

/// A silhouette is drawn through the centres of cells, but a logo fills them to their edges.
fn compute_margin(objects: &[Object], has_axes: bool) -> Size {
    if has_axes {
        AXIS_LABEL_MARGIN
    } else if objects.iter().all(|object| object.shading == ShadingModel::Unlit) {
        Size::default()
    } else {
        Size { cols: 1, rows: 1 }
    }
}
