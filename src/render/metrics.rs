//! Measurements of a view from a small trial render, for choosing the camera and the grid.

use glam::{DAffine3, DMat3, DVec3};

use super::projected_mesh::ProjectedMesh;
use super::raster::Rasterizer;
use super::view::ObjectView;
use super::visibility::VisibilityBuffer;
use crate::Size;
use crate::scene::{BoundingSphere, Object};

/// The width and the height of the trial render, in samples.
const RESOLUTION: usize = 96;

/// The unit of length is the diameter of the objects' bounding sphere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewMetrics {
    /// The area of the silhouette.
    pub area: f64,
    /// The total length of the creases and depth discontinuities inside it.
    pub edge_length: f64,
}

impl ViewMetrics {
    /// Measures `objects`, which share one space, in an orthographic view at `phase`.
    pub fn measure(objects: &[Object], phase: f64, view_rotation: DMat3) -> Self {
        let buffer = render_depth(objects, phase, view_rotation);
        let mut covered_count = 0;
        let mut edge_count = 0;
        for y in 1..RESOLUTION - 1 {
            for x in 1..RESOLUTION - 1 {
                covered_count += u32::from(buffer.get_id(x, y) != 0);
                edge_count += u32::from(is_on_edge(&buffer, x, y));
            }
        }
        // An edge is detected at the samples on both of its sides.
        Self {
            area: f64::from(covered_count) / (RESOLUTION * RESOLUTION) as f64,
            edge_length: f64::from(edge_count) / (2 * RESOLUTION) as f64,
        }
    }
}

fn render_depth(objects: &[Object], phase: f64, view_rotation: DMat3) -> VisibilityBuffer {
    let transforms = objects
        .iter()
        .map(|object| (object, object.compute_framing_transform(phase, view_rotation)));
    let spheres =
        transforms.clone().map(|(object, transform)| object.compute_bounding_sphere(&transform));
    let sphere = BoundingSphere::from_spheres(spheres);
    let to_unit_sphere = DAffine3::from_scale(DVec3::splat(sphere.radius.recip()))
        * DAffine3::from_translation(-sphere.center);

    let mut buffer = VisibilityBuffer::default();
    buffer.reset(Size { cols: RESOLUTION, rows: RESOLUTION / 2 }, [1, 2]);
    let mut projected = ProjectedMesh::default();
    let mut rasterizer = Rasterizer::default();
    for (object, transform) in transforms {
        let view = ObjectView {
            model_view: to_unit_sphere * transform,
            center: object.normalization.center,
            extent: 1.0,
            ..ObjectView::default()
        };
        projected.project(object.shape.base_mesh(), view, &buffer);
        projected.rasterize(object.shape.base_mesh(), &mut rasterizer, &mut buffer);
    }
    buffer
}

/// Whether the second difference of depth, along x or y, exceeds half the width of a sample.
fn is_on_edge(buffer: &VisibilityBuffer, x: usize, y: usize) -> bool {
    let neighbor_sums = [
        buffer.get_depth(x - 1, y) + buffer.get_depth(x + 1, y),
        buffer.get_depth(x, y - 1) + buffer.get_depth(x, y + 1),
    ];
    let differences = neighbor_sums.map(|sum| (sum - 2.0 * buffer.get_depth(x, y)).abs());
    differences
        .iter()
        .any(|difference| difference.is_finite() && *difference > 1.0 / RESOLUTION as f32)
}
