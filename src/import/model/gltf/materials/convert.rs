//! Converts a glTF material, with its decoded textures, to the material of a mesh.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use super::factors::{DEFAULT_ALPHA_CUTOFF, resolve_factor};
use super::textures::TextureSlot;
use crate::import::model::gltf::schema;
use crate::import::model::opacity::{AlphaMask, Opacity, OpacityClass};
use crate::import::model::texture_image::TextureImage;
use crate::mesh::{MaterialMaps, TextureMap};
use crate::{Material, MaterialProperties, Rgb, Texture};

/// The specification sets no maximum for the magnitude of a normal map's scale.
const MAX_NORMAL_SCALE: f32 = 100.0;

pub(super) struct MappedImage<'a> {
    pub image: &'a TextureImage,
    /// From the mesh's `uvs` to the image's coordinates.
    pub transform: Affine2,
}

pub(super) struct MaterialConverter<'a> {
    pub material: &'a schema::Material,
    /// The textures that can be mapped and were decoded.
    pub images: BTreeMap<TextureSlot, MappedImage<'a>>,
}

impl MaterialConverter<'_> {
    pub fn convert_base_color(&self) -> Material {
        let base = self.images.get(&TextureSlot::BaseColor);
        Material {
            color: Rgb::from_linear(self.material.get_base_color().truncate()),
            texture: base.map(|base| base.image.color.clone()),
        }
    }

    pub fn convert_properties(&self) -> MaterialProperties {
        let material = self.material;
        let mut properties = material.get_factors();
        let normal_scale = material.normal_texture.as_ref().and_then(|info| info.scale);
        let normal_scale = normal_scale.unwrap_or(1.0).clamp(-MAX_NORMAL_SCALE, MAX_NORMAL_SCALE);
        let occlusion_strength = material.occlusion_texture.as_ref().and_then(|info| info.strength);
        properties.maps = MaterialMaps {
            metallic_roughness: self.create_map(TextureSlot::MetallicRoughness, 1.0),
            specular: self.create_map(TextureSlot::Specular, 1.0),
            emission: self.create_map(TextureSlot::Emission, 1.0),
            occlusion: self.create_map(TextureSlot::Occlusion, resolve_factor(occlusion_strength)),
            normal: self.create_map(TextureSlot::Normal, normal_scale),
            ..MaterialMaps::default()
        };
        self.apply_specular_glossiness_texture(&mut properties);
        // Sheen has no map, so it takes the mean of its texture.
        if let Some(sheen) = self.images.get(&TextureSlot::Sheen) {
            properties.sheen *= sheen.image.color.sample(Vec2::ZERO, 1.0).to_linear();
        }
        self.reset_factors_of_missing_maps(&mut properties);
        properties
    }

    fn create_map(&self, slot: TextureSlot, strength: f32) -> Option<TextureMap> {
        let MappedImage { image, transform } = self.images.get(&slot)?;
        Some(TextureMap { texture: image.color.clone(), transform: *transform, strength })
    }

    /// The texture's colour is the specular map. Its alpha is glossiness, which is 1 - roughness.
    fn apply_specular_glossiness_texture(&self, properties: &mut MaterialProperties) {
        let slot = TextureSlot::SpecularGlossiness;
        let Some(specular_map) = self.create_map(slot, 1.0) else { return };
        if let Some(glossiness) = &self.images[&slot].image.alpha {
            let texture = invert_texture(glossiness, 1.0 - properties.roughness);
            properties.maps.metallic_roughness = Some(TextureMap { texture, ..specular_map });
            properties.roughness = 1.0;
        }
        properties.maps.specular = Some(specular_map);
    }

    /// A factor that scales a map is usually 1. Without the map it would make the whole surface
    /// emissive, metallic or a mirror, so it is replaced by that of a matte dielectric.
    fn reset_factors_of_missing_maps(&self, properties: &mut MaterialProperties) {
        let defaults = MaterialProperties::DEFAULT;
        let slots = self.material.iter_textures().map(|(slot, _)| slot);
        for slot in slots.filter(|slot| !self.images.contains_key(slot)) {
            match slot {
                TextureSlot::Emission => properties.emission = defaults.emission,
                TextureSlot::Sheen => properties.sheen = defaults.sheen,
                TextureSlot::MetallicRoughness => properties.metallic = defaults.metallic,
                TextureSlot::SpecularGlossiness => {
                    properties.specular = defaults.specular;
                    properties.roughness = defaults.roughness;
                }
                _ => {}
            }
        }
    }

    pub fn convert_opacity(&self) -> Opacity {
        // A mask is sampled at the mesh's `uvs`, without a transform.
        let transmission = self.images.get(&TextureSlot::Transmission);
        let transmission = transmission.filter(|mapped| mapped.transform == Affine2::IDENTITY);
        let class = self.material.classify_opacity(transmission.is_some());
        let mask = self.create_cutout_mask().or_else(|| {
            let image = transmission.filter(|_| class == OpacityClass::Opaque)?.image;
            Some(AlphaMask {
                texture: invert_texture(&image.color, self.material.get_transmission()),
                cutoff: DEFAULT_ALPHA_CUTOFF,
                class_below_cutoff: OpacityClass::Translucent,
            })
        });
        Opacity { class, mask }
    }

    fn create_cutout_mask(&self) -> Option<AlphaMask> {
        Some(AlphaMask {
            texture: self.images.get(&TextureSlot::BaseColor)?.image.alpha.clone()?,
            cutoff: self.material.get_texture_cutoff()?,
            class_below_cutoff: OpacityClass::Invisible,
        })
    }

    /// An upper bound on the texels of the textures that conversion creates.
    pub fn count_derived_texels(&self) -> usize {
        let slots = [TextureSlot::Transmission, TextureSlot::SpecularGlossiness];
        let sources = slots.iter().filter_map(|slot| self.images.get(slot));
        sources.map(|source| source.image.color.pixels().len()).sum()
    }
}

/// A greyscale texture of 1 - `factor` * red.
fn invert_texture(texture: &Texture, factor: f32) -> Arc<Texture> {
    Arc::new(texture.map(|texel, _| Rgb::from_unit(Vec3::splat(1.0 - factor * texel.to_unit().x))))
}
