//! Slicer metadata in a 3MF package: which volumes are printed, and with which filament.
//!
//! A *volume* is a part of an object with its own settings. `PrusaSlicer` identifies volumes by
//! triangle ranges. Bambu Studio and `OrcaSlicer` identify them by component ids.

use std::collections::BTreeMap;

use super::package::{Package, Tag, parse_index};
use crate::{Result, Rgb, input, limits};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum VolumeRole {
    #[default]
    Printed,
    /// Subtracted from the printed volumes.
    Negative,
    /// Marks a region for different settings or for supports, and is not printed.
    Modifier,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Volume {
    pub role: VolumeRole,
    /// The filament number, from 1. Zero inherits the parent's filament.
    pub filament: u8,
}

/// The part of an object that a setting applies to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Object,
    Component(u32),
    /// The triangles from this index up to the next `TrianglesFrom` scope.
    TrianglesFrom(u32),
}

#[derive(Default)]
pub(super) struct SlicerSettings {
    /// Keyed by the id of an object in the root part, and a scope within that object.
    volumes: BTreeMap<(u32, Scope), Volume>,
    pub filaments: Vec<Option<Rgb>>,
}

impl Volume {
    /// Fills the default fields of this volume from `parent`.
    pub fn inherit_from(self, parent: Self) -> Self {
        Self {
            role: if self.role == VolumeRole::Printed { parent.role } else { self.role },
            filament: if self.filament == 0 { parent.filament } else { self.filament },
        }
    }
}

impl SlicerSettings {
    pub fn read(package: &mut Package) -> Result<Self> {
        let mut settings = Self::default();
        for name in ["metadata/slic3r_pe_model.config", "metadata/model_settings.config"] {
            let mut current = None;
            if package.has_part(name) {
                package.visit_tags(name, |tag| settings.read_tag(tag, &mut current))?;
            }
        }
        for name in ["metadata/slic3r_pe.config", "metadata/project_settings.config"] {
            if package.has_part(name) {
                settings.filaments =
                    parse_filament_colors(&input::decode_text(&package.read(name)?));
            }
        }
        Ok(settings)
    }

    fn read_tag(&mut self, tag: &Tag, current: &mut Option<(u32, Scope)>) -> Result<()> {
        let get_integer = |name| parse_index(&tag.get_text(name)?).ok();
        let object = current.map(|(object, _)| object);
        *current = match tag.name() {
            "object" => get_integer("id").map(|id| (id, Scope::Object)),
            "part" => object.zip(get_integer("id").map(Scope::Component)),
            "volume" => object.zip(get_integer("firstid").map(Scope::TrianglesFrom)),
            _ if tag.depth <= 1 => None,
            // A sibling tag after a volume applies to the object again.
            _ if tag.depth == 2 => object.map(|id| (id, Scope::Object)),
            _ => *current,
        };
        let Some(key) = *current else { return Ok(()) };
        let volume = self.volumes.entry(key).or_default();
        let role = match tag.get_text("key").as_deref() {
            Some("volume_type") => tag.get_text("value"),
            Some("extruder") => {
                volume.filament =
                    get_integer("value").and_then(|value| value.try_into().ok()).unwrap_or(0);
                None
            }
            _ => tag.get_text("subtype"),
        };
        match role.unwrap_or_default().to_lowercase() {
            role if role.contains("negative") => volume.role = VolumeRole::Negative,
            role if role.contains("modifier") || role.contains("support") => {
                volume.role = VolumeRole::Modifier;
            }
            _ => {}
        }
        limits::INSTANCES.check(self.volumes.len())
    }

    fn get_volume(&self, object: u32, scope: Scope) -> Volume {
        self.volumes.get(&(object, scope)).copied().unwrap_or_default()
    }

    pub fn get_object_volume(&self, object: u32) -> Volume {
        self.get_volume(object, Scope::Object)
    }

    pub fn get_component_volume(&self, object: u32, component: u32) -> Volume {
        self.get_volume(object, Scope::Component(component))
    }

    /// Returns the volume that contains triangle index `triangle` of `object`.
    pub fn get_triangle_volume(&self, object: u32, triangle: u32) -> Volume {
        let mut preceding = self
            .volumes
            .range((object, Scope::TrianglesFrom(0))..=(object, Scope::TrianglesFrom(triangle)));
        preceding.next_back().map(|(_, &volume)| volume).unwrap_or_default()
    }
}

/// Parses filament colours from JSON, or from lines such as `; extruder_colour = #FF8000;""`. An
/// extruder colour overrides the filament colour.
fn parse_filament_colors(text: &str) -> Vec<Option<Rgb>> {
    #[derive(serde::Deserialize)]
    struct Project {
        filament_colour: Vec<String>,
    }
    if let Ok(Project { filament_colour }) = serde_json::from_str(text) {
        return filament_colour.iter().map(|color| parse_color(color)).collect();
    }
    let extruders = parse_color_setting(text, "; extruder_colour =").chain(std::iter::repeat(None));
    let filaments = parse_color_setting(text, "; filament_colour =");
    filaments.zip(extruders).map(|(filament, extruder)| extruder.or(filament)).collect()
}

/// Parses the semicolon-separated colours on the first line of `text` that starts with `prefix`.
fn parse_color_setting(text: &str, prefix: &str) -> impl Iterator<Item = Option<Rgb>> {
    let colors = text.lines().find_map(|line| line.strip_prefix(prefix)).unwrap_or_default();
    colors.split(';').map(parse_color)
}

/// Parses `#RRGGBB`, ignoring quotes and alpha.
fn parse_color(color: &str) -> Option<Rgb> {
    color.trim().trim_matches('"').get(..7)?.parse().ok()
}

/// Returns the filament that covers the largest area of a painted triangle, or 0.
///
/// `code` is a subdivision tree in hex digits, read from last to first. The low two bits of a digit
/// are the number of split edges. A leaf stores its filament in the high two bits; if those are 3,
/// the filament is 3 plus the next digit.
pub(super) fn decode_painted_filament(code: &str) -> u8 {
    let mut digits = code.chars().rev().filter_map(|digit| digit.to_digit(16));
    // The area fraction of each node that is still to be read.
    let mut stack = vec![1.0_f32];
    let mut coverage = [0.0; 3 + 16];
    while let Some((fraction, digit)) = stack.pop().zip(digits.next()) {
        match (digit & 3, digit >> 2) {
            (0, 3) => coverage[3 + digits.next().unwrap_or(0) as usize] += fraction,
            (0, filament) => coverage[filament as usize] += fraction,
            (split_edges, _) => {
                stack.extend((0..=split_edges).map(|_| fraction / (split_edges + 1) as f32));
            }
        }
    }
    let mut best_filament = 0;
    for (filament, &fraction) in coverage.iter().enumerate() {
        if fraction > coverage[best_filament] {
            best_filament = filament;
        }
    }
    best_filament as u8
}
