//! The factors of a glTF material, with the specification's defaults, clamped to their ranges.

use glam::{Vec3, Vec4};

use crate::MaterialProperties;
use crate::import::model::gltf::schema::Material;
use crate::import::model::opacity::{OpacityClass, TRANSLUCENT_ALPHA_THRESHOLD};

/// glTF's default `alphaCutoff`, also used to threshold blended and transmission textures.
pub(super) const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;
/// A surface with at least this transmission factor is classed as translucent.
pub(super) const MIN_TRANSLUCENT_TRANSMISSION: f32 = 0.5;
/// A blended surface with an alpha below this is classed as invisible.
const INVISIBLE_ALPHA_THRESHOLD: f32 = 0.25;
/// The specification sets no maximum. This one keeps sums of radiance finite.
const MAX_EMISSIVE_STRENGTH: f32 = 1000.0;

impl Material {
    /// In linear RGB, with alpha.
    pub(super) fn get_base_color(&self) -> Vec4 {
        let factor = match &self.extensions.specular_glossiness {
            Some(extension) => extension.diffuse_factor,
            None => self.pbr_metallic_roughness.base_color_factor,
        };
        factor.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE)
    }

    /// The properties without their maps. An unlit material has only its sidedness.
    pub(super) fn get_factors(&self) -> MaterialProperties {
        let extensions = &self.extensions;
        let unshaded = MaterialProperties {
            is_unlit: extensions.unlit.is_some(),
            is_double_sided: self.double_sided,
            ..MaterialProperties::DEFAULT
        };
        if unshaded.is_unlit {
            return unshaded;
        }
        let strength = extensions.emission.emissive_strength.unwrap_or(1.0);
        let emissive_color = clamp_color(self.emissive_factor.into());
        let shared = MaterialProperties {
            emission: emissive_color * strength.clamp(0.0, MAX_EMISSIVE_STRENGTH),
            sheen: clamp_color(extensions.sheen.sheen_color_factor.into()),
            ..unshaded
        };
        if let Some(extension) = &extensions.specular_glossiness {
            return MaterialProperties {
                roughness: 1.0 - resolve_factor(extension.glossiness_factor),
                specular: clamp_color(extension.specular_factor.map_or(Vec3::ONE, Vec3::from)),
                ..shared
            };
        }
        let specular_color = extensions.specular.specular_color_factor;
        let reflectance = shared.specular * specular_color.map_or(Vec3::ONE, Vec3::from);
        MaterialProperties {
            metallic: resolve_factor(self.pbr_metallic_roughness.metallic_factor),
            roughness: resolve_factor(self.pbr_metallic_roughness.roughness_factor),
            specular: clamp_color(reflectance)
                * resolve_factor(extensions.specular.specular_factor),
            ..shared
        }
    }

    pub(super) fn get_transmission(&self) -> f32 {
        self.extensions.transmission.transmission_factor.clamp(0.0, 1.0)
    }

    /// Whether the material is invisible where the vertex colour has the given `alpha`.
    pub fn is_invisible(&self, alpha: f32) -> bool {
        let cutoff = match &*self.alpha_mode {
            "BLEND" => INVISIBLE_ALPHA_THRESHOLD,
            "MASK" => self.alpha_cutoff.unwrap_or(DEFAULT_ALPHA_CUTOFF),
            _ => return false,
        };
        self.get_base_color().w * alpha < cutoff
    }

    /// The class of the whole surface. A transmission texture is applied as a mask instead.
    pub(super) fn classify_opacity(&self, has_transmission_texture: bool) -> OpacityClass {
        let is_blended =
            self.alpha_mode == "BLEND" && self.get_base_color().w < TRANSLUCENT_ALPHA_THRESHOLD;
        let is_transmissive =
            self.get_transmission() >= MIN_TRANSLUCENT_TRANSMISSION && !has_transmission_texture;
        if self.is_invisible(1.0) {
            OpacityClass::Invisible
        } else if is_blended || is_transmissive {
            OpacityClass::Translucent
        } else {
            OpacityClass::Opaque
        }
    }

    /// The alpha of the base colour texture below which the surface is cut out, unless it is opaque.
    pub(super) fn get_texture_cutoff(&self) -> Option<f32> {
        let cutoff = self.alpha_cutoff.unwrap_or(DEFAULT_ALPHA_CUTOFF);
        match &*self.alpha_mode {
            "MASK" => Some(cutoff / self.get_base_color().w),
            "BLEND" => Some(DEFAULT_ALPHA_CUTOFF),
            _ => None,
        }
    }
}

/// Clamps a factor whose default is 1 to the range from 0 to 1.
pub(super) fn resolve_factor(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn clamp_color(color: Vec3) -> Vec3 {
    color.clamp(Vec3::ZERO, Vec3::ONE)
}
