//! Deferred shading: from visible fragments to a [`Shade`] for each.

mod fragment;
mod lighting;
mod material;
mod occlusion;
mod shadow;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{DVec4, Mat3, Vec3, Vec4};

use super::project::ProjectedVertex;
use super::projected_mesh::ProjectedMesh;
use super::simd::{LANES, Vec3Lanes, Vec3x8, saturate};
use crate::color::SrgbDecoder;
use crate::paint::{PaintBy, Shade, encode_normal};
use crate::scene::{Object, ShadingModel};
use crate::{Mesh, Rgb};
pub(super) use fragment::Fragment;
use fragment::FragmentBatch;
use lighting::{Light, Shadowing};
use material::MaterialSampler;
pub(super) use occlusion::AmbientOcclusion;
pub(super) use shadow::ShadowMap;

/// Depth is normalised over at least this many units, so that a flat shape does not flicker.
const MIN_DEPTH_RANGE: f32 = 0.8;

/// A [`Shade`] for each lane.
#[derive(Clone, Copy, Default)]
pub(super) struct ShadeBatch {
    colors: Vec3Lanes,
    gradient_positions: [f32; LANES],
    brightness: [f32; LANES],
}

impl ShadeBatch {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Shade {
        Shade {
            color: self.colors.get(lane),
            gradient_position: self.gradient_positions[lane],
            brightness: self.brightness[lane],
        }
    }
}

/// Shades the fragments of one object.
pub(super) struct Shader<'a> {
    pub object: &'a Object,
    pub mesh: &'a Mesh,
    pub projected: &'a ProjectedMesh,
    pub shadows: Option<(AmbientOcclusion<'a>, &'a ShadowMap)>,
    materials: MaterialSampler<'a>,
    light: Light,
    normal_matrix: Mat3,
    /// The plane equation that maps the mesh's positions to 0 at its bottom and 1 at its top.
    height_plane: Vec4,
    /// The plane equation that is 0 along the middle of a logo's highlight, and ±1 at its edges.
    highlight_plane: Vec4,
    depth_range: DepthRange,
}

impl<'a> Shader<'a> {
    /// `fragment_area` is the number of visibility samples that one fragment stands for.
    pub fn new(
        object: &'a Object,
        mesh: &'a Mesh,
        projected: &'a ProjectedMesh,
        fragment_area: f32,
    ) -> Self {
        let light = Light::new(projected.view.light.as_vec3());
        let needs_depths = object.paint_by == PaintBy::Depth || object.has_strokes(mesh);
        Self {
            object,
            mesh,
            projected,
            shadows: None,
            materials: MaterialSampler::new(mesh, fragment_area),
            light,
            normal_matrix: projected.view.compute_normal_matrix(),
            height_plane: compute_height_plane(object, mesh),
            highlight_plane: compute_highlight_plane(object, projected, light),
            depth_range: DepthRange::from_vertices(if needs_depths {
                &projected.projection.vertices
            } else {
                &[]
            }),
        }
    }

    /// Whether the colour can vary sharply on a smooth surface of one material.
    pub fn is_textured(&self) -> bool {
        let uses_materials =
            self.object.paint_by == PaintBy::Material || self.object.shading == ShadingModel::Unlit;
        uses_materials && !(self.mesh.uvs.is_empty() && self.mesh.colors.is_empty())
    }

    /// Shades fragments of this object's triangles. Each shading model is dispatched separately,
    /// since one large function takes much longer to compile.
    #[inline(never)]
    pub fn shade_fragments(&self, fragments: &[[Fragment; LANES]], shades: &mut [ShadeBatch]) {
        let vectors = fragments.iter().zip(shades);
        match self.object.shading {
            ShadingModel::Classic | ShadingModel::Tonal => dispatch!(Level::new(), simd => {
                for (fragments, shades) in vectors {
                    self.shade_painted(&FragmentBatch::new(simd, fragments, self.mesh, self.projected), shades);
                }
            }),
            ShadingModel::Physical => dispatch!(Level::new(), simd => {
                for (fragments, shades) in vectors {
                    self.shade_physical(&FragmentBatch::new(simd, fragments, self.mesh, self.projected), shades);
                }
            }),
            ShadingModel::Unlit => dispatch!(Level::new(), simd => {
                for (fragments, shades) in vectors {
                    self.shade_logo(&FragmentBatch::new(simd, fragments, self.mesh, self.projected), shades);
                }
            }),
        }
    }

    #[inline(always)]
    fn shade_painted<S: Simd>(&self, batch: &FragmentBatch<S>, shades: &mut ShadeBatch) {
        let normals =
            self.to_view_normals(batch, batch.interpolate(|vertex| self.mesh.normals[vertex]));
        let brightness = if self.object.shading == ShadingModel::Classic {
            self.light.compute_classic_brightness(batch.simd, normals)
        } else {
            self.light.compute_tonal_brightness(
                batch.simd,
                normals,
                self.compute_shadowing(batch, normals),
            )
        };
        shades.brightness = brightness.to_array();
        self.compute_paint(batch, normals, shades);
    }

    #[inline(always)]
    fn shade_physical<S: Simd>(&self, batch: &FragmentBatch<S>, shades: &mut ShadeBatch) {
        let material = self.materials.sample_material(batch);
        let model_normals = batch.interpolate(|vertex| self.mesh.normals[vertex]);
        let shadowing = self.compute_shadowing(batch, self.to_view_normals(batch, model_normals));
        let normals = self.to_view_normals(
            batch,
            self.materials.apply_normal_map(batch, &material, model_normals),
        );
        shades.colors =
            self.light.compute_radiance(batch.simd, &material, normals, shadowing).to_lanes();
    }

    /// The brightness is 0 on a side wall, 1 on the face, and 2 in the highlight.
    #[inline(always)]
    fn shade_logo<S: Simd>(&self, batch: &FragmentBatch<S>, shades: &mut ShadeBatch) {
        let simd = batch.simd;
        // A slab's triangles are flat, so any corner has the normal.
        let model_normals =
            Vec3x8::gather(simd, |lane| self.mesh.normals[batch.vertices[lane][0] as usize]);
        let positions = batch.interpolate(|vertex| self.mesh.positions[vertex]);
        let is_highlight = positions.dot_plane(self.highlight_plane).abs().simd_lt(1.0);
        let face = is_highlight.select(f32x8::splat(simd, 2.0), f32x8::splat(simd, 1.0));
        shades.brightness =
            model_normals.z.abs().simd_gt(0.9).select(face, f32x8::splat(simd, 0.0)).to_array();
        shades.gradient_positions = positions.dot_plane(self.height_plane).to_array();
        shades.colors = self
            .materials
            .sample_base_color(batch, &self.materials.interpolate_uvs(batch))
            .to_lanes();
    }

    /// Writes the colour or the gradient position that the object's `paint_by` selects.
    #[inline(always)]
    fn compute_paint<S: Simd>(
        &self,
        batch: &FragmentBatch<S>,
        normals: Vec3x8<S>,
        shades: &mut ShadeBatch,
    ) {
        match self.object.paint_by {
            PaintBy::Light => {}
            PaintBy::Depth => {
                let vertices = &self.projected.projection.vertices;
                let z = batch.interpolate(|vertex| Vec3::splat(vertices[vertex].view_z())).z;
                let nearness = (z - self.depth_range.near) * self.depth_range.length.recip() + 1.0;
                shades.gradient_positions = saturate(batch.simd, nearness).to_array();
            }
            PaintBy::Height => {
                let positions = batch.interpolate(|vertex| self.mesh.positions[vertex]);
                shades.gradient_positions = positions.dot_plane(self.height_plane).to_array();
            }
            PaintBy::Normal => {
                let normals = normals.to_lanes();
                for lane in 0..LANES {
                    let shade = encode_normal(normals.get(lane));
                    shades.colors.set(lane, shade.color);
                    shades.gradient_positions[lane] = shade.gradient_position;
                }
            }
            PaintBy::Material => {
                shades.colors = self
                    .materials
                    .sample_base_color(batch, &self.materials.interpolate_uvs(batch))
                    .to_lanes();
            }
        }
    }

    #[inline(always)]
    fn compute_shadowing<S: Simd>(
        &self,
        batch: &FragmentBatch<S>,
        normals: Vec3x8<S>,
    ) -> Shadowing<S> {
        let Some((occlusion, shadow_map)) = &self.shadows else {
            let zero = f32x8::splat(batch.simd, 0.0);
            return Shadowing { ambient: zero, key: zero };
        };
        let (positions, ambient) =
            occlusion.compute_occlusion(batch.simd, batch.x, batch.y, normals);
        Shadowing { ambient, key: shadow_map.compute_shadow(batch.simd, positions, normals) }
    }

    /// Unit normals in view space, on the side that faces the camera.
    #[inline(always)]
    fn to_view_normals<S: Simd>(
        &self,
        batch: &FragmentBatch<S>,
        model_normals: Vec3x8<S>,
    ) -> Vec3x8<S> {
        let one = f32x8::splat(batch.simd, 1.0);
        model_normals.transform(&self.normal_matrix).normalize()
            * batch.is_back_face.select(-one, one)
    }

    /// The shade of a line or a point near `vertex`, at `view_z`. Its brightness is its nearness.
    pub fn shade_stroke(&self, vertex: usize, view_z: f32) -> Shade {
        let nearness =
            (1.0 - (self.depth_range.near - view_z) / self.depth_range.length).clamp(0.0, 1.0);
        let mut shade = Shade::default();
        match self.object.paint_by {
            PaintBy::Light => {}
            PaintBy::Depth => shade.gradient_position = nearness,
            PaintBy::Height => {
                shade.gradient_position =
                    self.height_plane.dot(self.mesh.positions[vertex].extend(1.0));
            }
            PaintBy::Normal => {
                let normal =
                    self.normal_matrix * self.mesh.normals.get(vertex).copied().unwrap_or(Vec3::Z);
                shade = encode_normal(normal.normalize_or_zero() * normal.z.signum());
            }
            PaintBy::Material => {
                shade.color = SrgbDecoder::get()
                    .decode(self.mesh.colors.get(vertex).copied().unwrap_or(Rgb::WHITE));
            }
        }
        Shade { brightness: nearness, ..shade }
    }
}

/// A range of view-space z.
struct DepthRange {
    near: f32,
    length: f32,
}

impl DepthRange {
    fn from_vertices(vertices: &[ProjectedVertex]) -> Self {
        let mut far = f32::MAX;
        let mut near = f32::MIN;
        for vertex in vertices.iter().filter(|vertex| vertex.is_in_front()) {
            far = far.min(vertex.view_z());
            near = near.max(vertex.view_z());
        }
        Self { near, length: (near - far).max(MIN_DEPTH_RANGE) }
    }
}

fn compute_height_plane(object: &Object, mesh: &Mesh) -> Vec4 {
    let up = object.normalization.up.to_rotation().row(1);
    let aabb = object.shape.bounds().aabb;
    let bottom = up.dot(aabb.min);
    let height = up.dot(aabb.max) - bottom;
    // A horizontal plane takes the middle of the gradient.
    let plane = if height > 0.0 {
        up.extend(up.dot(mesh.origin) - bottom) / height
    } else {
        DVec4::W / 2.0
    };
    plane.as_vec4()
}

/// The highlight is a slanted band where the face would reflect the light if it were slightly convex.
fn compute_highlight_plane(object: &Object, projected: &ProjectedMesh, light: Light) -> Vec4 {
    /// The widths of the face that the band crosses while the face rotates by one radian.
    const SPEED: f32 = 5.0;
    /// As a fraction of the width of the face.
    const HALF_WIDTH: f32 = 0.06;
    const SLANT: Vec3 = Vec3::new(1.0, -0.5, 0.0);
    let bounds = object.shape.bounds();
    let center = (bounds.aabb.center() - bounds.origin).as_vec3();
    let gradient = SLANT / bounds.aabb.size().as_vec3().dot(SLANT.abs());
    let face_right = projected.view.model_view.matrix3.x_axis.as_vec3().normalize_or_zero();
    gradient.extend(-gradient.dot(center) - SPEED * light.half_vector.dot(face_right)) / HALF_WIDTH
}
