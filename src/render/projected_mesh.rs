//! The state of one mesh from projection to shading.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::project::Projection;
use super::raster::{DrawCall, Rasterizer};
use super::view::ObjectView;
use super::visibility::VisibilityBuffer;
use crate::Mesh;

#[derive(Default)]
pub(super) struct ProjectedMesh {
    pub view: ObjectView,
    pub projection: Projection,
    /// The indices of its triangles among those of all objects.
    pub triangle_range: Range<usize>,
}

impl ProjectedMesh {
    pub fn project(&mut self, mesh: &Mesh, view: ObjectView, buffer: &VisibilityBuffer) {
        self.view = view;
        dispatch!(Level::new(), simd => self.projection.project_mesh(simd, mesh, &self.view, buffer));
    }

    /// Draws `mesh`, which must be the one that was last projected.
    pub fn rasterize(
        &mut self,
        mesh: &Mesh,
        rasterizer: &mut Rasterizer,
        buffer: &mut VisibilityBuffer,
    ) {
        let draw_call = DrawCall {
            mesh,
            first_triangle: self.triangle_range.start,
            is_mirrored: self.view.model_view.matrix3.determinant() < 0.0,
        };
        dispatch!(Level::new(), simd => rasterizer.draw(simd, &draw_call, &mut self.projection, buffer));
    }
}
