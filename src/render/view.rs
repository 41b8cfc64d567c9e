//! The transforms of one object for one snapshot.
//!
//! In *view space*, the centre of the scene is the origin, y is up, and the camera is on +z.

use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, Mat3};

use crate::Size;
use crate::scene::{Object, Snapshot};

#[derive(Clone, Copy, Default)]
pub(super) struct ObjectView {
    /// From model space, relative to `center`, to view space.
    pub model_view: DAffine3,
    pub center: DVec3,
    /// The reciprocal of the camera's distance, or zero for an orthographic camera.
    pub inverse_distance: f64,
    /// Half the height of the view at z = 0.
    pub extent: f64,
    /// The translation of the image, after the perspective divide.
    pub offset: DVec2,
    /// The unit vector towards the light.
    pub light: DVec3,
}

impl ObjectView {
    pub fn new(snapshot: &Snapshot, object: &Object, extent: f64) -> Self {
        let camera = snapshot.camera;
        let viewport = object.viewport;
        Self {
            model_view: object.compute_model_view(snapshot.phase, camera.rotation()),
            center: object.normalization.center,
            inverse_distance: camera.inverse_distance(),
            extent: extent / camera.zoom / viewport.zoom,
            offset: (viewport.center + camera.pan) / viewport.zoom,
            light: snapshot.light.normalize_or(DVec3::Z),
        }
    }

    /// The projection from positions relative to `origin`, to samples relative to the centre of
    /// `grid` with y down, and depth.
    pub fn compute_projection(
        &self,
        origin: DVec3,
        grid: Size,
        samples_per_cell: [usize; 2],
    ) -> DMat4 {
        let model_view =
            DMat4::from(self.model_view) * DMat4::from_translation(origin - self.center);
        // A cell is twice as tall as it is wide.
        let cols_per_unit = grid.rows as f64 / self.extent;
        let [x_scale, y_scale] = samples_per_cell.map(|count| count as f64 * cols_per_unit);
        let w = glam::DVec4::W - model_view.row(2) * self.inverse_distance;
        let [x, y] = [0, 1].map(|axis| model_view.row(axis) + w * self.offset[axis]);
        DMat4::from_cols(x * x_scale, y * (y_scale / -2.0), model_view.row(2), w).transpose()
    }

    /// The transform of normals to view space, up to a scale factor. It is the cofactor matrix,
    /// which stays consistent with the winding even if the transform mirrors or flattens.
    pub fn compute_normal_matrix(&self) -> Mat3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.model_view.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let magnitudes = cofactors.to_cols_array().map(f64::abs);
        (cofactors / magnitudes.into_iter().fold(f64::MIN_POSITIVE, f64::max)).as_mat3()
    }

    /// Whether the two views differ only by rounding error.
    pub fn is_close_to(&self, other: &Self) -> bool {
        const TOLERANCE: f64 = 1e-9;
        let [lens, other_lens] =
            [self, other].map(|view| view.light.extend(view.inverse_distance) / view.extent);
        let scale = self.model_view.matrix3.x_axis.length().min(1.0);
        self.model_view.abs_diff_eq(other.model_view, TOLERANCE * scale)
            && lens.abs_diff_eq(other_lens, TOLERANCE)
    }
}

impl Snapshot<'_> {
    /// The projection from the first object's model space to `grid`: a column, a row, and a depth
    /// that increases towards the camera.
    pub(crate) fn compute_grid_projection(&self, grid: Size) -> DMat4 {
        let view = ObjectView::new(self, &self.world.objects[0], self.extent(grid));
        let image = self.world.get_image_size(grid);
        let center = DVec3::new(image.cols as f64, image.rows as f64, 0.0) / 2.0;
        DMat4::from_translation(center) * view.compute_projection(DVec3::ZERO, image, [1, 1])
    }
}
