//! Loads the glTF materials that the primitives of a scene use.

mod convert;
mod factors;
#[cfg(test)]
mod tests;
mod textures;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::Affine2;

use super::file::GltfFile;
use super::schema::Document;
use crate::import::inputs::Inputs;
use crate::import::linked;
use crate::import::model::colors::DEFAULT_MATERIAL;
use crate::import::model::mesh_builder::MeshBuilder;
use crate::import::model::opacity::{Opacity, OpacityClass};
use crate::import::model::texture_image::{compute_relative_transform, load_images};
use crate::{MaterialProperties, Result, limits};
use convert::{MappedImage, MaterialConverter};
use textures::{ImageKey, TextureSlot};

/// Identifies a material of the mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MaterialKey {
    /// A matte dielectric, for a primitive without a material.
    Default,
    /// For triangles whose vertex alpha hides them.
    Invisible,
    /// A material of the document. On a primitive without texture coordinates, it has no maps.
    Declared { index: usize, has_uvs: bool },
}

/// The materials in use, numbered in order of first use.
#[derive(Default)]
pub(super) struct MaterialTable {
    keys: Vec<MaterialKey>,
    indices: BTreeMap<MaterialKey, u32>,
}

impl MaterialTable {
    /// Returns the index of `key` in the mesh's materials, adding it on first use.
    pub fn register_material(&mut self, key: MaterialKey) -> u32 {
        *self.indices.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }

    /// Decodes the images that the materials use, and adds the materials to `builder`.
    pub fn load_materials(
        &self,
        file: &GltfFile,
        path: &Path,
        inputs: &mut Inputs,
        builder: &mut MeshBuilder,
    ) -> Result<()> {
        let document = &file.document;
        for uri in document.images.iter().filter_map(|image| image.uri.as_ref()) {
            linked::protect_uri(path, uri, inputs);
        }
        let selections = self.keys.iter().map(|&key| TextureSelection::new(document, key));
        let selections = selections.collect::<Result<Vec<_>>>()?;
        note_dropped_textures(&selections, path, inputs);
        let textures = selections.iter().flat_map(|selection| &selection.textures);
        let image_keys: BTreeSet<_> = textures.map(|texture| texture.image).collect();
        let images =
            load_images(image_keys, inputs, |key, inputs| key.read_image(file, path, inputs))?;

        let mut texel_count: usize = images.values().map(|image| image.color.pixels().len()).sum();
        for (&key, selection) in self.keys.iter().zip(selections) {
            let MaterialKey::Declared { index, .. } = key else {
                let is_visible = key == MaterialKey::Default;
                let class = if is_visible { OpacityClass::Opaque } else { OpacityClass::Invisible };
                builder.mesh.materials.push(DEFAULT_MATERIAL);
                builder.mesh.material_properties.push(MaterialProperties::DEFAULT);
                builder.opacities.push(Opacity { class, mask: None });
                continue;
            };
            let decoded = selection.textures.iter().filter_map(|texture| {
                let image = images.get(&texture.image)?;
                Some((texture.slot, MappedImage { image, transform: texture.transform }))
            });
            let material = &document.materials[index];
            let converter = MaterialConverter { material, images: decoded.collect() };
            texel_count += converter.count_derived_texels();
            limits::TEXTURE_PIXELS.check(texel_count)?;
            builder.mesh.materials.push(converter.convert_base_color());
            builder.mesh.material_properties.push(converter.convert_properties());
            builder.opacities.push(converter.convert_opacity());
        }
        Ok(())
    }
}

struct SelectedTexture {
    slot: TextureSlot,
    image: ImageKey,
    /// From the mesh's `uvs` to the image's coordinates.
    transform: Affine2,
}

/// The textures of one material that the mesh's `uvs` can map.
#[derive(Default)]
struct TextureSelection {
    textures: Vec<SelectedTexture>,
    /// The number of others, not counting normal and occlusion maps, which only add detail.
    dropped_count: usize,
}

impl TextureSelection {
    fn new(document: &Document, key: MaterialKey) -> Result<Self> {
        let mut selection = Self::default();
        let MaterialKey::Declared { index, has_uvs } = key else { return Ok(selection) };
        let material = &document.materials[index];
        let Some(primary) = material.get_primary_texture() else { return Ok(selection) };
        // Without texture coordinates, viewers show the base colour texture's texel at (0, 0).
        let textures = material.iter_textures();
        for (slot, info) in textures.filter(|&(slot, _)| has_uvs || slot == TextureSlot::BaseColor)
        {
            let transform = compute_relative_transform(primary.transform(), info.transform());
            if let Some(transform) = transform.filter(|_| info.uv_set() == primary.uv_set()) {
                let image = ImageKey::from_texture(document, info)?;
                selection.textures.push(SelectedTexture { slot, image, transform });
            } else if !matches!(slot, TextureSlot::Normal | TextureSlot::Occlusion) {
                selection.dropped_count += 1;
            }
        }
        Ok(selection)
    }
}

fn note_dropped_textures(selections: &[TextureSelection], path: &Path, inputs: &mut Inputs) {
    let subject = match selections.iter().map(|selection| selection.dropped_count).sum::<usize>() {
        0 => return,
        1 => "1 texture is".to_owned(),
        count => format!("{count} textures are"),
    };
    let path = path.display();
    inputs.notes.push(format!("{path}: {subject} left out, as a material can use only one UV set"));
}
