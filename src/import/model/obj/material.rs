//! An MTL material, and its conversion to the material of a mesh.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{Affine2, Vec3};

use crate::import::model::colors::DEFAULT_MATERIAL;
use crate::import::model::opacity::{AlphaMask, Opacity, OpacityClass};
use crate::import::model::texture_image::{TextureImage, compute_relative_transform};
use crate::mesh::{TextureMap, Wrap};
use crate::{Material, MaterialProperties, Rgb};

/// The reflectance at normal incidence for a `Ks` of 1. Blender writes 0.5 for the usual 0.04.
const MAX_SPECULAR_REFLECTANCE: f32 = 0.08;
const ALPHA_CUTOFF: f32 = 0.5;

#[derive(Default)]
pub(super) struct MaterialDefinition {
    /// `Kd`.
    pub color: Option<Rgb>,
    /// `Ke`.
    pub emission: Rgb,
    /// `Ks`.
    pub specular: Option<Rgb>,
    /// `Ns`, the Phong exponent.
    pub shininess: Option<f32>,
    /// `Pr`, which overrides `Ns`.
    pub roughness: Option<f32>,
    /// `Pm`.
    pub metallic: Option<f32>,
    pub class: OpacityClass,
    pub color_map: Option<MapDefinition>,
    pub emission_map: Option<MapDefinition>,
    pub alpha_map: Option<MapDefinition>,
}

pub(super) struct MapDefinition {
    pub image: ImageKey,
    /// From `vt` to the image's coordinates, which start at its top left.
    pub uv_transform: Affine2,
}

/// An image with its addressing mode. Maps with equal keys are decoded once.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ImageKey {
    /// The MTL file that refers to it.
    pub library: PathBuf,
    pub name: Vec<u8>,
    pub wrap: Wrap,
}

pub(super) type Images = BTreeMap<ImageKey, TextureImage>;

impl MaterialDefinition {
    /// The maps in use. The first supplies the transform of the mesh's `uvs`.
    pub fn iter_maps(&self) -> impl Iterator<Item = &MapDefinition> {
        self.color_map.iter().chain(self.get_alpha_map()).chain(&self.emission_map)
    }

    /// If one image is both the colour map and the alpha map, only its alpha channel is a mask.
    fn get_alpha_map(&self) -> Option<&MapDefinition> {
        let color_name = self.color_map.as_ref().map(|map| &map.image.name);
        self.alpha_map.as_ref().filter(|map| Some(&map.image.name) != color_name)
    }

    fn get_color_image<'a>(&self, images: &'a Images) -> Option<&'a TextureImage> {
        images.get(&self.color_map.as_ref()?.image)
    }

    pub fn get_uv_transform(&self) -> Affine2 {
        self.iter_maps().next().map(|map| map.uv_transform).unwrap_or_default()
    }

    pub fn convert_base_color(&self, images: &Images) -> Material {
        match self.get_color_image(images) {
            // Exporters intend a texture to replace the colour, which they often leave black.
            Some(image) => Material { color: Rgb::WHITE, texture: Some(image.color.clone()) },
            None => Material { color: self.color.unwrap_or(DEFAULT_MATERIAL.color), texture: None },
        }
    }

    pub fn convert_properties(&self, images: &Images) -> MaterialProperties {
        let defaults = MaterialProperties::DEFAULT;
        let roughness = self.roughness.or(self.shininess.map(convert_shininess_to_roughness));
        let specular = self.specular.map(|color| color.to_unit() * MAX_SPECULAR_REFLECTANCE);
        let emission_map = self.create_emission_map(images);
        let emission = match (&self.emission_map, &emission_map) {
            (Some(_), None) => Vec3::ZERO,
            (_, Some(_)) if self.emission == Rgb::BLACK => Vec3::ONE,
            _ => self.emission.to_linear(),
        };
        let mut properties = MaterialProperties {
            metallic: self.metallic.unwrap_or(defaults.metallic).clamp(0.0, 1.0),
            roughness: roughness.unwrap_or(defaults.roughness).clamp(0.0, 1.0),
            specular: specular.unwrap_or(defaults.specular),
            emission,
            ..defaults
        };
        properties.maps.emission = emission_map;
        properties
    }

    fn create_emission_map(&self, images: &Images) -> Option<TextureMap> {
        let map = self.emission_map.as_ref()?;
        Some(TextureMap {
            texture: images.get(&map.image)?.color.clone(),
            transform: compute_relative_transform(self.get_uv_transform(), map.uv_transform)?,
            strength: 1.0,
        })
    }

    pub fn convert_opacity(&self, images: &Images) -> Opacity {
        let texture = match self.get_alpha_map().and_then(|map| images.get(&map.image)) {
            Some(image) => Some(image.alpha.as_ref().unwrap_or(&image.color)),
            None => self.get_color_image(images).and_then(|image| image.alpha.as_ref()),
        };
        let mask = texture.map(|texture| AlphaMask {
            texture: texture.clone(),
            cutoff: ALPHA_CUTOFF,
            class_below_cutoff: OpacityClass::Invisible,
        });
        Opacity { class: self.class, mask }
    }
}

/// A Phong exponent matches the microfacet slope `sqrt(2 / (exponent + 2))`, the square of roughness.
fn convert_shininess_to_roughness(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt()
}

#[cfg(test)]
mod tests {
    use crate::import::model::tests::{BLUE, create_flag_png, load_files};
    use crate::{MaterialProperties, Mesh};

    fn load_triangle(statements: &str) -> Mesh {
        let obj = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 .2\nf 1/1 2/1 3/1\n";
        let mtl = format!("newmtl a\nKd 1 0 0\n{statements}");
        let files = [("a.obj", &obj[..]), ("a.mtl", mtl.as_bytes()), ("a.png", &create_flag_png())];
        load_files(&files).unwrap().0
    }

    #[test]
    fn statements_set_specular_roughness_and_metallic() {
        for (statements, expected) in [
            ("", [0.04, 0.8, 0.0]),
            ("Ks 1\nNs 30", [0.08, 0.5, 0.0]),
            ("Pr 0.25\nNs 30\nPm 1", [0.04, 0.25, 1.0]),
            ("Ks -1\nNs -2\nPm 7", [0.0, 1.0, 1.0]),
            ("Ns nan\nPr inf\nPm x", [0.04, 0.8, 0.0]),
        ] {
            let MaterialProperties { specular, roughness, metallic, .. } =
                load_triangle(statements).material_properties[1];
            assert_eq!([specular.x, roughness, metallic], expected, "{statements}");
        }
    }

    #[test]
    fn an_emission_map_has_its_own_transform() {
        let mesh = load_triangle("map_Kd -o 0 .5 a.png\nmap_Ke a.png");
        let properties = &mesh.material_properties[1];
        assert_eq!(properties.emission.to_array(), [1.0; 3]);
        assert_eq!(properties.maps.emission.as_ref().unwrap().sample(mesh.uvs[0], 0.0), BLUE);
    }
}
