//! The textures of a glTF material, and their images.
//!
//! A mesh has one set of texture coordinates. They come from the material's *primary* texture, which
//! is the first that affects rendering, and have its transform applied.

use std::borrow::Cow;
use std::path::Path;

use glam::{Affine2, Vec2, Vec3};

use super::factors::MIN_TRANSLUCENT_TRANSMISSION;
use crate::Result;
use crate::error::{InFile, invalid};
use crate::import::inputs::Inputs;
use crate::import::model::gltf::file::{GltfFile, read_uri};
use crate::import::model::gltf::schema::{Document, Material, Texture, TextureInfo, get_item};
use crate::import::model::texture_image::EncodedImage;
use crate::mesh::Wrap;

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// What a texture supplies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TextureSlot {
    BaseColor,
    Emission,
    Transmission,
    MetallicRoughness,
    SpecularGlossiness,
    Specular,
    Sheen,
    Normal,
    Occlusion,
}

impl TextureSlot {
    /// In order of priority for the primary texture.
    const ALL: [Self; 9] = [
        Self::BaseColor,
        Self::Emission,
        Self::Transmission,
        Self::MetallicRoughness,
        Self::SpecularGlossiness,
        Self::Specular,
        Self::Sheen,
        Self::Normal,
        Self::Occlusion,
    ];
}

impl Material {
    /// The texture in `slot`, if it affects rendering.
    pub(super) fn get_texture(&self, slot: TextureSlot) -> Option<&TextureInfo> {
        let extensions = &self.extensions;
        let pbr = &self.pbr_metallic_roughness;
        let glossy = extensions.specular_glossiness.as_ref();
        let factors = self.get_factors();
        let is_lit = !factors.is_unlit;
        let (texture, has_effect) = match slot {
            TextureSlot::BaseColor => (
                glossy.map_or(&pbr.base_color_texture, |glossy| &glossy.diffuse_texture),
                self.get_base_color().truncate() != Vec3::ZERO
                    || self.get_texture_cutoff().is_some(),
            ),
            TextureSlot::Emission => (&self.emissive_texture, factors.emission != Vec3::ZERO),
            TextureSlot::Transmission => (
                &extensions.transmission.transmission_texture,
                self.get_transmission() >= MIN_TRANSLUCENT_TRANSMISSION,
            ),
            TextureSlot::MetallicRoughness => {
                (&pbr.metallic_roughness_texture, is_lit && glossy.is_none())
            }
            TextureSlot::SpecularGlossiness => (&glossy?.specular_glossiness_texture, is_lit),
            TextureSlot::Specular => {
                (&extensions.specular.specular_color_texture, is_lit && glossy.is_none())
            }
            TextureSlot::Sheen => {
                (&extensions.sheen.sheen_color_texture, factors.sheen != Vec3::ZERO)
            }
            TextureSlot::Normal => (&self.normal_texture, is_lit),
            TextureSlot::Occlusion => (&self.occlusion_texture, is_lit),
        };
        texture.as_ref().filter(|_| has_effect)
    }

    /// The textures that affect rendering, starting with the primary one.
    pub(super) fn iter_textures(&self) -> impl Iterator<Item = (TextureSlot, &TextureInfo)> {
        TextureSlot::ALL.into_iter().filter_map(|slot| Some((slot, self.get_texture(slot)?)))
    }

    pub fn get_primary_texture(&self) -> Option<&TextureInfo> {
        self.iter_textures().next().map(|(_, texture)| texture)
    }
}

impl TextureInfo {
    /// The `n` of the `TEXCOORD_n` attribute that maps the texture.
    pub fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }

    pub fn transform(&self) -> Affine2 {
        let transform = &self.extensions.transform;
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into())
    }
}

/// An image with its addressing modes. Textures with equal keys are decoded once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ImageKey {
    image: Option<usize>,
    wrap: [Wrap; 2],
}

impl ImageKey {
    pub fn from_texture(document: &Document, info: &TextureInfo) -> Result<Self> {
        let Texture { source, sampler, extensions } =
            get_item(&document.textures, "texture", info.index)?;
        let image =
            source.or(extensions.webp.source).or(extensions.ktx.source).or(extensions.avif.source);
        let sampler = sampler.and_then(|index| document.samplers.get(index));
        let modes = sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]);
        let wrap = modes.map(|mode| match mode {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        Ok(Self { image, wrap })
    }

    pub fn read_image<'a>(
        self,
        file: &'a GltfFile,
        path: &Path,
        inputs: &mut Inputs,
    ) -> Result<EncodedImage<'a>> {
        let bytes = self.read_bytes(file, path, inputs).in_file(path)?;
        Ok(EncodedImage { bytes, path: path.into(), wrap: self.wrap })
    }

    fn read_bytes<'a>(
        self,
        file: &'a GltfFile,
        path: &Path,
        inputs: &mut Inputs,
    ) -> Result<Cow<'a, [u8]>> {
        let index =
            self.image.ok_or_else(|| invalid!("the texture is not a PNG, JPEG or WebP image"))?;
        let image = get_item(&file.document.images, "image", index)?;
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Ok(file.get_buffer_view(view)?.0.into()),
            (Some(uri), _) => Ok(read_uri(uri, path, inputs)?.into()),
            _ => Err(invalid!("image {index} has no data")),
        }
    }
}
