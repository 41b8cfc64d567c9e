//! Materials, in glTF's metallic-roughness model.
//!
//! A [`Material`] is the base colour, which every format has. [`MaterialProperties`] holds the rest.
//! A *map* is a texture whose value multiplies the property of the same name.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use super::texture::Texture;
use crate::Rgb;

/// A base colour, and a texture that multiplies it.
#[derive(Clone, Debug)]
pub struct Material {
    /// The base colour.
    pub color: Rgb,
    /// An image, mapped by the mesh's `uvs`.
    pub texture: Option<Arc<Texture>>,
}

/// How a material reflects and emits light. The default is a matte, double-sided dielectric.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MaterialProperties {
    /// From 0 for a dielectric to 1 for a metal, which reflects in its base colour.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The reflectance of a dielectric at normal incidence, in linear RGB.
    pub specular: Vec3,
    /// The emitted light, in linear RGB.
    pub emission: Vec3,
    /// The reflectance of cloth at grazing angles, in linear RGB.
    pub sheen: Vec3,
    /// Whether it shows its base colour, and ignores lighting and emission.
    pub is_unlit: bool,
    /// Whether triangles are drawn from behind, where they wind clockwise.
    pub is_double_sided: bool,
    pub(crate) maps: MaterialMaps,
}

impl MaterialProperties {
    pub(crate) const DEFAULT: Self = Self {
        metallic: 0.0,
        roughness: 0.8,
        specular: Vec3::splat(0.04),
        emission: Vec3::ZERO,
        sheen: Vec3::ZERO,
        is_unlit: false,
        is_double_sided: true,
        maps: MaterialMaps {
            metallic_roughness: None,
            specular: None,
            emission: None,
            occlusion: None,
            normal: None,
            coverage: None,
        },
    };
}

impl Default for MaterialProperties {
    fn default() -> Self {
        Self::DEFAULT
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct MaterialMaps {
    /// Linear, with roughness in green and metallic in blue.
    pub metallic_roughness: Option<TextureMap>,
    /// In sRGB.
    pub specular: Option<TextureMap>,
    /// In sRGB.
    pub emission: Option<TextureMap>,
    /// Linear, in red: the fraction of ambient light that reaches the surface.
    pub occlusion: Option<TextureMap>,
    /// In tangent space, with green pointing up in the image.
    pub normal: Option<TextureMap>,
    /// For a logo: white at the texels of the base colour texture that its front face covers.
    pub coverage: Option<Arc<Texture>>,
}

/// A texture with its own mapping.
#[derive(Clone, Debug)]
pub(crate) struct TextureMap {
    pub texture: Arc<Texture>,
    /// From the mesh's `uvs` to the texture's coordinates.
    pub transform: Affine2,
    /// The scale of a normal map, or the strength of an occlusion map. It is 1 for other maps.
    pub strength: f32,
}

impl TextureMap {
    /// See [`Texture::sample`].
    #[inline(always)]
    pub fn sample(&self, uv: Vec2, footprint: f32) -> Rgb {
        let area_scale = self.transform.matrix2.determinant().abs();
        self.texture.sample(self.transform.transform_point2(uv), footprint * area_scale)
    }
}
