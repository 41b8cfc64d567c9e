//! Lighting models. The light is fixed relative to the camera, so all vectors are in view space, and
//! the view direction is taken as +z.
//!
//! The *key light* is the scene's one directional light. *Brightness* is perceptual, from 0 to about
//! 1, whereas *radiance* is linear RGB.

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

use super::material::MaterialSample;
use crate::render::simd::{Vec3x8, clamp_to_positive, saturate};

/// The fractions of the light that other geometry blocks, each from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Shadowing<S: Simd> {
    pub ambient: f32x8<S>,
    pub key: f32x8<S>,
}

#[derive(Clone, Copy)]
pub(super) struct Light {
    direction: Vec3,
    /// The normal that reflects the light into the camera.
    pub half_vector: Vec3,
}

/// A soft light of the environment that glossy surfaces reflect.
struct AreaLight {
    direction: Vec3,
    /// Its angular size, as one minus the cosine of its radius.
    size: f32,
    intensity: f32,
}

/// With the key light, these make a photographer's studio.
const FILL_LIGHT: AreaLight =
    AreaLight { direction: Vec3::new(0.86, 0.28, 0.426), size: 0.015, intensity: 6.0 };
const STUDIO_LIGHTS: [AreaLight; 3] = [
    FILL_LIGHT,
    AreaLight { direction: Vec3::Z, size: 0.02, intensity: 7.0 },
    AreaLight { direction: Vec3::new(0.0, 0.96, -0.28), size: 0.015, intensity: 6.0 },
];

impl Light {
    pub fn new(direction: Vec3) -> Self {
        Self { direction, half_vector: (direction + Vec3::Z).normalize_or_zero() }
    }

    /// Wrapped diffuse light with a Blinn-Phong highlight.
    #[inline(always)]
    pub fn compute_classic_brightness<S: Simd>(&self, simd: S, normals: Vec3x8<S>) -> f32x8<S> {
        const AMBIENT: f32 = 0.03;
        const DIFFUSE: f32 = 0.88;
        const SPECULAR: f32 = 0.13;
        /// How far the light extends past the terminator, as a cosine.
        const WRAP: f32 = 0.65;
        /// The quadratic fraction of the diffuse term, which darkens the middle tones.
        const FALLOFF: f32 = 0.45;
        let diffuse =
            clamp_to_positive(simd, normals.dot(self.direction) + WRAP) * (1.0 / (1.0 + WRAP));
        let mut highlight = clamp_to_positive(simd, normals.dot(self.half_vector));
        for _ in 0..4 {
            highlight *= highlight;
        }
        diffuse * (diffuse * FALLOFF + (1.0 - FALLOFF)) * DIFFUSE + highlight * SPECULAR + AMBIENT
    }

    /// Half-Lambert light, under which any two faces that meet at an angle differ, in shadow too.
    #[inline(always)]
    pub fn compute_tonal_brightness<S: Simd>(
        &self,
        simd: S,
        normals: Vec3x8<S>,
        shadowing: Shadowing<S>,
    ) -> f32x8<S> {
        /// Above 1, so that the floor of a bore is darker than the face around it at any angle.
        const SHADOW_STRENGTH: f32 = 1.3;
        const OCCLUSION_STRENGTH: f32 = 1.7;
        const AMBIENT: f32 = 0.15;
        /// The quadratic fraction of the diffuse term.
        const FALLOFF: f32 = 0.2;
        let cosine = normals.dot(self.direction);
        let diffuse = (cosine - clamp_to_positive(simd, cosine) * shadowing.key * SHADOW_STRENGTH)
            * 0.5
            + 0.5;
        let visibility = clamp_to_positive(simd, shadowing.ambient * -OCCLUSION_STRENGTH + 1.0);
        (diffuse * (diffuse * FALLOFF + (1.0 - FALLOFF)) + AMBIENT) * visibility
    }

    /// The radiance of a physical material under the key light and the environment.
    #[inline(always)]
    pub fn compute_radiance<S: Simd>(
        &self,
        simd: S,
        material: &MaterialSample<S>,
        normals: Vec3x8<S>,
        shadowing: Shadowing<S>,
    ) -> Vec3x8<S> {
        /// Shadows are weaker than on a plain model, so that they do not hide the textures.
        const OCCLUSION_STRENGTH: f32 = 0.6;
        const SHADOW_STRENGTH: f32 = 0.35;
        // The diffuse irradiance from each source.
        const AMBIENT: f32 = 0.22;
        const SKY: f32 = 0.1;
        const FILL: f32 = 0.1;
        const KEY: f32 = 0.7;
        /// How far the key light extends past the terminator.
        const WRAP: f32 = 0.15;
        let ambient_visibility =
            saturate(simd, shadowing.ambient * -OCCLUSION_STRENGTH + 1.0) * material.occlusion;
        let key_visibility = shadowing.key * -SHADOW_STRENGTH + 1.0;
        let key = saturate(simd, normals.dot(self.direction) * (1.0 - WRAP) + WRAP)
            * key_visibility
            * KEY;
        let fill = saturate(simd, normals.dot(FILL_LIGHT.direction)) * FILL;
        let ambient = normals.y * SKY + AMBIENT + fill;
        let irradiance = ambient * ambient_visibility + key * (ambient_visibility * 0.5 + 0.5);

        // Schlick's approximation of Fresnel reflectance, attenuated by roughness.
        let grazing = saturate(simd, -normals.z + 1.0);
        let grazing_squared = grazing * grazing;
        let edge_gain = grazing_squared * grazing_squared * (-material.roughness + 1.0) * 0.5;
        let fresnel = material.specular * (-edge_gain + 1.0) + edge_gain;
        let reflection = self.sample_environment(simd, normals, material.roughness, key_visibility)
            * ambient_visibility;

        let sheen = material.sheen * (grazing * 0.6 + 0.06);
        (material.diffuse + sheen) * irradiance + fresnel * reflection + material.emission
    }

    /// The environment's radiance in the mirror direction, blurred by `roughness`.
    #[inline(always)]
    fn sample_environment<S: Simd>(
        &self,
        simd: S,
        normals: Vec3x8<S>,
        roughness: f32x8<S>,
        key_visibility: f32x8<S>,
    ) -> f32x8<S> {
        let mut direction = normals * (normals.z * 2.0);
        direction.z -= 1.0;
        let alpha = roughness * roughness;
        let blur = alpha * alpha * 2.0;
        // A dark floor and a bright ceiling, with a horizon that roughness softens.
        let sky = saturate(simd, direction.y / (alpha * 2.0 + 0.5) + 0.5);
        let front = saturate(simd, direction.z * 0.5 + 0.5);
        let key_light = AreaLight { direction: self.direction, size: 0.01, intensity: 5.0 };
        let mut radiance = sky * 0.2 + front * 0.1 + 0.1;
        radiance += key_light.sample(direction, blur) * key_visibility;
        for light in &STUDIO_LIGHTS {
            radiance += light.sample(direction, blur);
        }
        radiance
    }
}

impl AreaLight {
    /// A GGX-shaped lobe that `blur` widens, with its energy conserved.
    #[inline(always)]
    fn sample<S: Simd>(&self, direction: Vec3x8<S>, blur: f32x8<S>) -> f32x8<S> {
        let width = blur + self.size;
        let denominator = width + 1.0 - direction.dot(self.direction);
        width * (self.intensity * self.size) / (denominator * denominator)
    }
}
