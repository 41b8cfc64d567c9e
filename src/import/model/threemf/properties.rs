//! The property resources of 3MF: the colours and texture coordinates that triangles refer to by
//! group id and index.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Vec2, Vec4};

use super::package::{Tag, normalize_part_name, parse_index};
use crate::error::invalid;
use crate::import::model::tokenizer::{Tokenizer, format_excerpt};
use crate::mesh::Wrap;
use crate::{Result, Rgb, limits};

/// The appearance of a triangle corner.
#[derive(Clone, Copy)]
pub(super) struct Property {
    /// RGBA. If there is a texture, it is composited over this colour.
    pub color: Vec4,
    pub texture: Option<TextureCoordinate>,
}

#[derive(Clone, Copy)]
pub(super) struct TextureCoordinate {
    /// An index into [`PropertyTable::images`].
    pub image: u32,
    pub uv: Vec2,
}

pub(super) struct TextureResource {
    pub part: String,
    pub wrap: [Wrap; 2],
}

/// The properties of all the parts of a package.
#[derive(Default)]
pub(super) struct PropertyTable {
    pub entries: Vec<Property>,
    pub images: Vec<TextureResource>,
    /// The range in `entries` of each group of the current part, by resource id.
    groups: BTreeMap<u32, Range<u32>>,
    image_ids: BTreeMap<u32, u32>,
    /// The id of the group being read.
    current_group: u32,
    /// The groups, properties or image that the current group references.
    sources: Vec<u32>,
    is_multiply_layer: Vec<bool>,
}

fn parse_list<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    text.split_ascii_whitespace().map(parse).collect()
}

fn parse_number(text: &str) -> Result<f32> {
    Ok(Tokenizer(text.as_bytes()).read_number()? as f32)
}

/// Parses `#RRGGBB` or `#RRGGBBAA`.
fn parse_color(text: &str) -> Result<Vec4> {
    let digits = text.trim().trim_start_matches('#');
    let rgba = match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(rgb), 6) => rgb << 8 | 0xff,
        (Ok(rgba), 8) => rgba,
        _ => {
            return Err(invalid!(
                "expected a colour, but found `{}`",
                format_excerpt(text.as_bytes())
            ));
        }
    };
    Ok(Vec4::from(rgba.to_be_bytes().map(f32::from)) / 255.0)
}

impl Property {
    pub fn from_color(color: Vec4) -> Self {
        Self { color, texture: None }
    }

    pub fn rgb(&self) -> Rgb {
        Rgb::from_unit(self.color.truncate())
    }

    pub fn uv(&self) -> Vec2 {
        self.texture.map_or(Vec2::ZERO, |texture| texture.uv)
    }

    /// Blends the layer `top` over this one, by multiplication or by its alpha.
    fn blend_layer(self, top: Self, is_multiply: bool) -> Self {
        if top.texture.is_some() {
            return Self { texture: top.texture, ..self };
        }
        let color = if is_multiply {
            self.color * top.color
        } else {
            self.color.lerp(top.color, top.color.w)
        };
        Self { color, texture: self.texture.filter(|_| is_multiply || top.color.w < 0.5) }
    }
}

impl PropertyTable {
    pub fn start_part(&mut self) {
        self.groups.clear();
        self.image_ids.clear();
    }

    /// Returns the index in `entries` of property `index` of `group`.
    pub fn find_entry(&self, group: u32, index: u32) -> Option<u32> {
        let range = self.groups.get(&group)?;
        (index < range.end - range.start).then(|| range.start + index)
    }

    /// Reads a tag in `<resources>` that is outside any object.
    pub fn read(&mut self, tag: &Tag) -> Result<()> {
        let property = match tag.name() {
            "basematerials" | "colorgroup" | "texture2dgroup" | "compositematerials"
            | "multiproperties" => {
                return self.start_group(tag);
            }
            "texture2d" => {
                let wrap =
                    ["tilestyleu", "tilestylev"].map(|name| match tag.get_text(name).as_deref() {
                        Some("mirror") => Wrap::Mirror,
                        Some("clamp" | "none") => Wrap::Clamp,
                        _ => Wrap::Repeat,
                    });
                self.image_ids
                    .insert(tag.parse_required("id", parse_index)?, self.images.len() as u32);
                self.images.push(TextureResource {
                    part: tag.parse_required("path", |path| Ok(normalize_part_name(path)))?,
                    wrap,
                });
                return limits::INSTANCES.check(self.images.len());
            }
            "base" => Property::from_color(
                tag.parse_optional("displaycolor", parse_color)?.unwrap_or(Vec4::ONE),
            ),
            "color" => Property::from_color(tag.parse_required("color", parse_color)?),
            "tex2coord" => {
                let uv = Vec2::new(
                    tag.parse_required("u", parse_number)?,
                    1.0 - tag.parse_required("v", parse_number)?,
                );
                Property {
                    color: Vec4::ONE,
                    texture: self.sources.first().map(|&image| TextureCoordinate { image, uv }),
                }
            }
            "composite" => {
                let fractions =
                    tag.parse_required("values", |text| parse_list(text, parse_number))?;
                let constituents = self
                    .sources
                    .iter()
                    .filter_map(|&source| self.entries.get(source as usize))
                    .zip(fractions);
                let sum: Vec4 = constituents
                    .map(|(property, fraction)| property.color.with_w(1.0) * fraction)
                    .sum();
                Property::from_color(if sum.w > 0.0 { sum / sum.w } else { Vec4::ONE })
            }
            "multi" => {
                let indices =
                    tag.parse_required("pindices", |text| parse_list(text, parse_index))?;
                let indices = indices.into_iter().chain(std::iter::repeat(0));
                let layers = self
                    .sources
                    .iter()
                    .zip(indices)
                    .filter_map(|(&group, index)| self.find_entry(group, index));
                let mut layers = layers.map(|index| self.entries[index as usize]);
                let bottom = layers.next().unwrap_or(Property::from_color(Vec4::ONE));
                let methods =
                    self.is_multiply_layer.iter().copied().chain(std::iter::repeat(false));
                layers
                    .zip(methods)
                    .fold(bottom, |base, (top, is_multiply)| base.blend_layer(top, is_multiply))
            }
            _ => return Ok(()),
        };
        self.entries.push(property);
        self.groups.entry(self.current_group).and_modify(|range| range.end += 1);
        limits::PROPERTIES.check(self.entries.len())
    }

    fn start_group(&mut self, tag: &Tag) -> Result<()> {
        /// Layers or constituents beyond this many have no visible effect, and are ignored.
        const MAX_SOURCES: usize = 64;
        let indices = |name| tag.parse_required(name, |text| parse_list(text, parse_index));
        self.sources = match tag.name() {
            "texture2dgroup" => self
                .image_ids
                .get(&tag.parse_required("texid", parse_index)?)
                .copied()
                .into_iter()
                .collect(),
            "compositematerials" => {
                let group = tag.parse_required("matid", parse_index)?;
                indices("matindices")?
                    .into_iter()
                    .filter_map(|index| self.find_entry(group, index))
                    .collect()
            }
            "multiproperties" => indices("pids")?,
            _ => Vec::new(),
        };
        self.sources.truncate(MAX_SOURCES);
        let methods = tag.get_text("blendmethods").unwrap_or_default();
        self.is_multiply_layer =
            methods.split_ascii_whitespace().map(|method| method == "multiply").collect();
        self.current_group = tag.parse_required("id", parse_index)?;
        let start = self.entries.len() as u32;
        self.groups.insert(self.current_group, start..start);
        limits::INSTANCES.check(self.groups.len())
    }
}
