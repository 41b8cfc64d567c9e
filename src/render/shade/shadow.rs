//! Cast shadows, from a *shadow map*: a depth buffer rendered from the direction of the light.

use fearless_simd::{f32x8, prelude::*};
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, Mat4};

use crate::render::projected_mesh::ProjectedMesh;
use crate::render::raster::Rasterizer;
use crate::render::simd::{Vec3x8, saturate};
use crate::render::view::ObjectView;
use crate::render::visibility::VisibilityBuffer;
use crate::scene::BoundingSphere;
use crate::{Mesh, Size};

/// The width and the height of the map, in texels.
const RESOLUTION: usize = 128;
/// The offset of a point along its normal, in texels, which prevents self-shadowing.
const NORMAL_BIAS: f32 = 1.8;
/// The offsets of the filter's taps, in texels.
const TAPS: [(f32, f32); 4] = [(-0.9, -0.3), (0.3, -0.9), (0.9, 0.3), (-0.3, 0.9)];

#[derive(Default)]
pub(in crate::render) struct ShadowMap {
    buffer: VisibilityBuffer,
    caster: ProjectedMesh,
    /// From view space to light space, where the light is on +z and the scene in the unit sphere.
    view_to_light: DAffine3,
    /// From view space to texel coordinates and depth.
    view_to_map: Mat4,
    /// In view-space units.
    texel_size: f32,
}

impl ShadowMap {
    /// Clears the map, and fits it to `bounds`. Both arguments are in view space.
    pub fn reset(&mut self, light: DVec3, bounds: BoundingSphere) {
        let right = light.any_orthonormal_vector();
        let axes = DMat3::from_cols(right, light.cross(right), light).transpose() / bounds.radius;
        self.view_to_light = DAffine3::from_mat3_translation(axes, axes * -bounds.center);
        let half_size = RESOLUTION as f64 / 2.0;
        let light_to_map = DMat4::from_translation(DVec3::new(half_size, half_size, 0.0))
            * DMat4::from_scale(DVec3::new(half_size, -half_size, 1.0));
        self.view_to_map = (light_to_map * self.view_to_light).as_mat4();
        self.texel_size = (bounds.radius / half_size) as f32;
        self.buffer.reset(Size { cols: RESOLUTION, rows: RESOLUTION / 2 }, [1, 2]);
    }

    pub fn add_caster(&mut self, mesh: &Mesh, view: &ObjectView, rasterizer: &mut Rasterizer) {
        let light_view = ObjectView {
            model_view: self.view_to_light * view.model_view,
            inverse_distance: 0.0,
            extent: 1.0,
            offset: DVec2::ZERO,
            ..*view
        };
        self.caster.project(mesh, light_view, &self.buffer);
        self.caster.rasterize(mesh, rasterizer, &mut self.buffer);
    }

    /// The fraction of the light that is blocked at `points`, by percentage-closer filtering.
    #[inline(always)]
    pub fn compute_shadow<S: Simd>(
        &self,
        simd: S,
        points: Vec3x8<S>,
        normals: Vec3x8<S>,
    ) -> f32x8<S> {
        let biased = points + normals * f32x8::splat(simd, NORMAL_BIAS * self.texel_size);
        let position = biased.project(&self.view_to_map);
        let mut shadow = f32x8::splat(simd, 0.0);
        for (dx, dy) in TAPS {
            let caster_depth = self.buffer.gather_depths(simd, position.x + dx, position.y + dy);
            shadow += saturate(simd, (caster_depth - position.z) * (RESOLUTION as f32 / 4.0));
        }
        shadow * (1.0 / TAPS.len() as f32)
    }
}
