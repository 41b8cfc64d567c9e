//! Reads the MTL material libraries that an OBJ file refers to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::{Affine2, Vec2, Vec3};

use super::material::{ImageKey, Images, MapDefinition, MaterialDefinition};
use super::statements::{parse_name, parse_statements, strip_comment};
use crate::error::InFile;
use crate::import::inputs::Inputs;
use crate::import::linked;
use crate::import::model::colors::normalize_colors;
use crate::import::model::opacity::{Opacity, OpacityClass, TRANSLUCENT_ALPHA_THRESHOLD};
use crate::import::model::texture_image::{EncodedImage, load_images};
use crate::import::model::tokenizer::{Tokenizer, add_line_number, decode_bom, format_excerpt};
use crate::import::model::warning::warn_on_error;
use crate::mesh::Wrap;
use crate::{Material, MaterialProperties, Result, Rgb};

/// The prefixes of the keywords whose statements name an image.
const IMAGE_KEYWORD_PREFIXES: [&[u8]; 6] = [b"map_", b"bump", b"disp", b"decal", b"refl", b"norm"];

/// The materials that a model uses. Index 0 is the default, for faces without a material.
#[derive(Default)]
pub(super) struct MaterialLibrary {
    pub materials: Vec<Material>,
    pub properties: Vec<MaterialProperties>,
    pub opacities: Vec<Opacity>,
    /// The texture coordinate transform of each material.
    pub uv_transforms: Vec<Affine2>,
    pub has_textures: bool,
    indices_by_name: BTreeMap<Vec<u8>, u32>,
}

type Definitions = BTreeMap<Vec<u8>, MaterialDefinition>;

impl MaterialLibrary {
    /// Loads the materials in `used_names` from the files listed in `mtllibs`.
    pub fn load(
        obj_path: &Path,
        mtllibs: &BTreeSet<&[u8]>,
        used_names: &BTreeSet<&[u8]>,
        inputs: &mut Inputs,
    ) -> Result<Self> {
        let mut definitions = Definitions::new();
        let mut is_complete = true;
        let files: Vec<_> =
            mtllibs.iter().flat_map(|list| split_file_names(obj_path, list, inputs)).collect();
        for file in files {
            let result = read_library(obj_path, &file, &mut definitions, inputs);
            is_complete &= warn_on_error("its materials", result, inputs).is_some();
        }
        let definitions_without_comments: BTreeMap<_, _> = definitions
            .iter()
            .rev()
            .map(|(name, definition)| (strip_comment(name), definition))
            .collect();
        let mut library = Self::default();
        let default_definition = MaterialDefinition::default();
        let mut used_definitions = vec![&default_definition];
        for &name in used_names {
            if let Some(definition) = definitions
                .get(name)
                .or_else(|| definitions_without_comments.get(strip_comment(name)).copied())
            {
                library.indices_by_name.insert(name.into(), used_definitions.len() as u32);
                used_definitions.push(definition);
            } else if is_complete && !mtllibs.is_empty() && !name.is_empty() {
                let obj_path = obj_path.display();
                let name = format_excerpt(name);
                inputs.warnings.push(format!("{obj_path}: the material `{name}` is not defined"));
            }
        }
        let maps = used_definitions.iter().flat_map(|definition| definition.iter_maps());
        let images =
            load_images(maps.map(|map| &map.image).cloned().collect(), inputs, |key, inputs| {
                EncodedImage::read(&key.library, &key.name, key.wrap, inputs)
            })?;
        library.has_textures = !images.is_empty();
        for definition in used_definitions {
            library.add_material(definition, &images);
        }
        Ok(library)
    }

    fn add_material(&mut self, definition: &MaterialDefinition, images: &Images) {
        self.materials.push(definition.convert_base_color(images));
        self.properties.push(definition.convert_properties(images));
        self.opacities.push(definition.convert_opacity(images));
        self.uv_transforms.push(definition.get_uv_transform());
    }

    pub fn get_material_index(&self, name: &[u8]) -> u32 {
        self.indices_by_name.get(name).copied().unwrap_or(0)
    }
}

fn file_exists(referrer: &Path, name: &[u8], inputs: &Inputs) -> bool {
    linked::resolve_path(referrer, name, inputs).is_ok_and(|path| inputs.has_file(&path))
}

/// Strips a trailing `#` comment from `name`, unless a file with the full name exists.
fn resolve_file_name<'a>(referrer: &Path, name: &'a [u8], inputs: &Inputs) -> &'a [u8] {
    if name.contains(&b'#') && !file_exists(referrer, name, inputs) {
        strip_comment(name)
    } else {
        name
    }
}

/// Splits the argument of `mtllib` at unescaped whitespace, unless all of it is one file name.
fn split_file_names(obj_path: &Path, list: &[u8], inputs: &Inputs) -> Vec<Vec<u8>> {
    let list = resolve_file_name(obj_path, list, inputs);
    let mut names: Vec<Vec<u8>> = Vec::new();
    for token in list.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()) {
        match names.pop_if(|name| name.ends_with(b"\\")) {
            Some(prefix) => names.push([&prefix[..prefix.len() - 1], b" ", token].concat()),
            None => names.push(token.into()),
        }
    }
    let is_list = !file_exists(obj_path, list, inputs)
        && names.iter().any(|name| file_exists(obj_path, name, inputs));
    if is_list { names } else { vec![list.into()] }
}

fn read_library(
    obj_path: &Path,
    file: &[u8],
    definitions: &mut Definitions,
    inputs: &mut Inputs,
) -> Result<()> {
    let path = linked::resolve_path(obj_path, file, inputs)?;
    let bytes = inputs.read(&path)?;
    let text = decode_bom(&bytes);
    let mut current = &mut MaterialDefinition::default();
    for (keyword, mut arguments) in parse_statements(&text) {
        let lowercase = keyword.to_ascii_lowercase();
        let is_image = IMAGE_KEYWORD_PREFIXES.iter().any(|prefix| lowercase.starts_with(prefix));
        let map = is_image.then(|| MapDefinition::parse(&path, arguments, inputs));
        if let Some(map) = &map {
            linked::protect_file(&path, &map.image.name, inputs);
        }
        match lowercase.as_slice() {
            b"newmtl" => current = definitions.entry(parse_name(arguments).into()).or_default(),
            b"kd" => {
                let color =
                    parse_color(arguments).map_err(|error| add_line_number(&text, keyword, error));
                current.color = warn_on_error("a colour", color.in_file(&path), inputs);
            }
            b"ke" => current.emission = parse_color(arguments).unwrap_or_default(),
            b"ks" => current.specular = parse_color(arguments).ok(),
            b"ns" => current.shininess = parse_factor(arguments),
            b"pr" => current.roughness = parse_factor(arguments),
            b"pm" => current.metallic = parse_factor(arguments),
            // Exporters disagree on whether `Tr` is opacity or transparency, so only `d` is used.
            b"d" if arguments
                .read_number()
                .is_ok_and(|alpha| alpha < TRANSLUCENT_ALPHA_THRESHOLD.into()) =>
            {
                current.class = OpacityClass::Translucent;
            }
            b"map_kd" => current.color_map = map,
            b"map_ke" => current.emission_map = map,
            b"map_d" => current.alpha_map = map,
            _ => {}
        }
    }
    Ok(())
}

/// Parses three channels, or a single grey level.
fn parse_color(mut tokens: Tokenizer) -> Result<Rgb> {
    let red = tokens.read_number()?;
    let rgb = if tokens.is_at_end() {
        [red; 3]
    } else {
        [red, tokens.read_number()?, tokens.read_number()?]
    };
    Ok(normalize_colors(&[Vec3::from_array(rgb.map(|channel| channel as f32))])[0])
}

/// Parses a finite number.
fn parse_factor(mut tokens: Tokenizer) -> Option<f32> {
    Some(tokens.read_number().ok()? as f32).filter(|factor| factor.is_finite())
}

impl MapDefinition {
    /// Parses options such as `-s 2 2 2` and `-clamp on`, followed by a file name.
    fn parse(library: &Path, mut tokens: Tokenizer, inputs: &Inputs) -> Self {
        let mut offset = [0.0; 2];
        let mut scale = [1.0; 2];
        let mut wrap = Wrap::Repeat;
        while tokens.0.trim_ascii_start().starts_with(b"-") {
            let option = tokens.next().unwrap_or_default();
            let values: Vec<_> = std::iter::from_fn(|| tokens.read_number().ok()).collect();
            let token = if values.is_empty() { tokens.next() } else { None };
            match option {
                b"-o" => copy_components(&values, &mut offset),
                b"-s" => copy_components(&values, &mut scale),
                b"-clamp" if token == Some(b"on") => wrap = Wrap::Clamp,
                _ => {}
            }
        }
        let flip_v = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        let uv_transform =
            flip_v * Affine2::from_translation(offset.into()) * Affine2::from_scale(scale.into());
        let name = resolve_file_name(library, parse_name(tokens), inputs).into();
        Self { image: ImageKey { library: library.into(), name, wrap }, uv_transform }
    }
}

/// Overwrites as many leading components of `target` as there are `values`.
fn copy_components(values: &[f64], target: &mut [f32; 2]) {
    for (component, &value) in target.iter_mut().zip(values) {
        *component = value as f32;
    }
}
