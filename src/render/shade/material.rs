//! Material evaluation: from textures and factors to the inputs of the lighting model.

use fearless_simd::{f32x8, prelude::*};
use glam::{Vec2, Vec3};

use super::fragment::FragmentBatch;
use crate::color::SrgbDecoder;
use crate::mesh::TextureMap;
use crate::render::simd::{LANES, Vec3Lanes, Vec3x8};
use crate::{MaterialProperties, Mesh};

/// The material at eight fragments. Colours are linear RGB.
pub(super) struct MaterialSample<S: Simd> {
    pub diffuse: Vec3x8<S>,
    /// The reflectance at normal incidence.
    pub specular: Vec3x8<S>,
    pub sheen: Vec3x8<S>,
    pub emission: Vec3x8<S>,
    pub roughness: f32x8<S>,
    /// The fraction of ambient light that reaches the surface, from the occlusion map.
    pub occlusion: f32x8<S>,
    /// In tangent space. It is +z where there is no normal map.
    pub normal: Vec3x8<S>,
}

/// A [`MaterialSample`] while it is filled one lane at a time.
#[derive(Default)]
struct MaterialLanes {
    diffuse: Vec3Lanes,
    specular: Vec3Lanes,
    sheen: Vec3Lanes,
    emission: Vec3Lanes,
    roughness: [f32; LANES],
    occlusion: [f32; LANES],
    normal: Vec3Lanes,
}

/// The texture coordinates of eight fragments, and their footprints for mipmapping.
#[derive(Default)]
pub(super) struct TextureCoordinates {
    uvs: Vec3Lanes,
    footprints: [f32; LANES],
}

impl TextureCoordinates {
    #[inline(always)]
    fn get(&self, lane: usize) -> (Vec2, f32) {
        (self.uvs.get(lane).truncate(), self.footprints[lane])
    }
}

pub(super) struct MaterialSampler<'a> {
    mesh: &'a Mesh,
    decoder: &'static SrgbDecoder,
    /// The number of visibility samples that one fragment stands for.
    fragment_area: f32,
    has_normal_maps: bool,
}

impl<'a> MaterialSampler<'a> {
    pub fn new(mesh: &'a Mesh, fragment_area: f32) -> Self {
        let has_normal_maps = !mesh.uvs.is_empty()
            && mesh.material_properties.iter().any(|material| material.maps.normal.is_some());
        Self { mesh, decoder: SrgbDecoder::get(), fragment_area, has_normal_maps }
    }

    #[inline(always)]
    pub fn interpolate_uvs<S: Simd>(&self, batch: &FragmentBatch<S>) -> TextureCoordinates {
        if self.mesh.uvs.is_empty() {
            return TextureCoordinates::default();
        }
        let [a, b, c] = batch.gather_corners(|vertex| self.mesh.uvs[vertex].extend(0.0));
        let footprints = (b - a).perp_dot(c - a).abs() * self.fragment_area / batch.screen_area;
        TextureCoordinates {
            uvs: batch.blend_corners([a, b, c]).to_lanes(),
            footprints: footprints.to_array(),
        }
    }

    /// The product of the vertex colour, the material's colour and its texture.
    #[inline(always)]
    pub fn sample_base_color<S: Simd>(
        &self,
        batch: &FragmentBatch<S>,
        coordinates: &TextureCoordinates,
    ) -> Vec3x8<S> {
        let colors = self.sample_material_colors(&batch.triangles, coordinates).load(batch.simd);
        if self.mesh.colors.is_empty() {
            return colors;
        }
        colors * batch.interpolate(|vertex| self.decoder.decode(self.mesh.colors[vertex]))
    }

    /// Scalar code is not inlined, since it would be compiled once for each instruction set.
    #[inline(never)]
    fn sample_material_colors(
        &self,
        triangles: &[usize],
        coordinates: &TextureCoordinates,
    ) -> Vec3Lanes {
        let mesh = self.mesh;
        let mut colors = Vec3Lanes::default();
        for (lane, &triangle) in triangles.iter().enumerate().take(LANES) {
            let mut color = Vec3::ONE;
            if let Some(&material_index) = mesh.triangle_materials.get(triangle) {
                let material = &mesh.materials[material_index as usize];
                color = self.decoder.decode(material.color);
                if let Some(texture) = material.texture.as_ref().filter(|_| !mesh.uvs.is_empty()) {
                    let (uv, footprint) = coordinates.get(lane);
                    color *= self.decoder.decode(texture.sample(uv, footprint));
                }
            }
            colors.set(lane, color);
        }
        colors
    }

    #[inline(always)]
    pub fn sample_material<S: Simd>(&self, batch: &FragmentBatch<S>) -> MaterialSample<S> {
        let coordinates = self.interpolate_uvs(batch);
        let base_colors = self.sample_base_color(batch, &coordinates).to_lanes();
        let lanes = self.sample_lanes(&batch.triangles, &base_colors, &coordinates);
        let simd = batch.simd;
        MaterialSample {
            diffuse: lanes.diffuse.load(simd),
            specular: lanes.specular.load(simd),
            sheen: lanes.sheen.load(simd),
            emission: lanes.emission.load(simd),
            roughness: lanes.roughness.simd_into(simd),
            occlusion: lanes.occlusion.simd_into(simd),
            normal: lanes.normal.load(simd),
        }
    }

    #[inline(never)]
    fn sample_lanes(
        &self,
        triangles: &[usize],
        base_colors: &Vec3Lanes,
        coordinates: &TextureCoordinates,
    ) -> MaterialLanes {
        let mut lanes = MaterialLanes::default();
        for (lane, &triangle) in triangles.iter().enumerate().take(LANES) {
            let properties =
                self.mesh.get_material_properties(self.mesh.get_material_index(triangle));
            if properties.is_unlit {
                lanes.emission.set(lane, base_colors.get(lane));
                lanes.roughness[lane] = 1.0;
            } else {
                self.sample_properties(
                    properties,
                    base_colors.get(lane),
                    coordinates,
                    lane,
                    &mut lanes,
                );
            }
        }
        lanes
    }

    #[inline(always)]
    fn sample_properties(
        &self,
        properties: &MaterialProperties,
        base_color: Vec3,
        coordinates: &TextureCoordinates,
        lane: usize,
        lanes: &mut MaterialLanes,
    ) {
        let (uv, footprint) = coordinates.get(lane);
        let maps = &properties.maps;
        let MaterialProperties { mut metallic, mut roughness, mut specular, mut emission, .. } =
            *properties;
        if let Some(map) = &maps.metallic_roughness {
            let texel = map.sample(uv, footprint).to_unit();
            roughness *= texel.y;
            metallic *= texel.z;
        }
        if let Some(map) = &maps.specular {
            specular *= self.decoder.decode(map.sample(uv, footprint));
        }
        if let Some(map) = &maps.emission {
            emission *= self.decoder.decode(map.sample(uv, footprint));
        }
        lanes.diffuse.set(lane, base_color * (1.0 - metallic) * (1.0 - specular.max_element()));
        lanes.specular.set(lane, specular + (base_color - specular) * metallic);
        lanes.sheen.set(lane, properties.sheen);
        lanes.emission.set(lane, emission);
        lanes.roughness[lane] = roughness;
        lanes.occlusion[lane] = maps
            .occlusion
            .as_ref()
            .map_or(1.0, |map| 1.0 + map.strength * (map.sample(uv, footprint).to_unit().x - 1.0));
        lanes.normal.set(
            lane,
            maps.normal.as_ref().map_or(Vec3::Z, |map| sample_normal(map, uv, footprint)),
        );
    }

    /// Perturbs the model-space `normals` by `material`'s normal map. The tangent frame is derived
    /// from each triangle's positions and texture coordinates.
    #[inline(always)]
    pub fn apply_normal_map<S: Simd>(
        &self,
        batch: &FragmentBatch<S>,
        material: &MaterialSample<S>,
        normals: Vec3x8<S>,
    ) -> Vec3x8<S> {
        if !self.has_normal_maps {
            return normals;
        }
        let [p0, p1, p2] = batch.gather_corners(|vertex| self.mesh.positions[vertex]);
        let [uv0, uv1, uv2] = batch.gather_corners(|vertex| self.mesh.uvs[vertex].extend(0.0));
        let edges = [p1 - p0, p2 - p0];
        let uv_edges = [uv1 - uv0, uv2 - uv0];
        let one = f32x8::splat(batch.simd, 1.0);
        let handedness = uv_edges[0].perp_dot(uv_edges[1]).simd_lt(0.0).select(-one, one);
        let tangent = (edges[0] * uv_edges[1].y - edges[1] * uv_edges[0].y).normalize();
        // v points down in the image, and the map's green points up.
        let bitangent = (edges[0] * uv_edges[1].x - edges[1] * uv_edges[0].x).normalize();
        let perturbation =
            (tangent * material.normal.x + bitangent * material.normal.y) * handedness;
        normals * material.normal.z + perturbation
    }
}

#[inline(always)]
fn sample_normal(map: &TextureMap, uv: Vec2, footprint: f32) -> Vec3 {
    (map.sample(uv, footprint).to_unit() * 2.0 - 1.0) * Vec3::new(map.strength, map.strength, 1.0)
}
