//! Reads 3MF, with its materials and production extensions, as CAD programs and slicers write it.
//!
//! A 3MF file is a zip *package* of *parts*. A model part defines *objects*, each a mesh or a list
//! of *components* that reference other objects. The *build* of the root part lists the objects to
//! print. A *property* is a colour or a texture coordinate that a triangle corner refers to.

mod assembly;
mod package;
mod part;
mod properties;
mod slicer;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;

use super::asset::ModelAsset;
use super::colors::{DEFAULT_MATERIAL, set_triangle_colors};
use super::mesh_builder::MeshBuilder;
use super::parts::{ElementCounts, PartTable, hide_parts};
use super::texture_image::TextureImage;
use super::tokenizer::check_finite;
use super::warning::warn_on_error;
use crate::error::{InFile, invalid};
use crate::import::inputs::Inputs;
use crate::scene::Up;
use crate::{Material, Result, Rgb, limits};
use assembly::{Assembly, ObjectInstance};
use package::{Package, normalize_part_name};
use part::PackageState;
use properties::{PropertyTable, TextureResource};
use slicer::{SlicerSettings, VolumeRole};

#[expect(clippy::needless_pass_by_value, reason = "every reader has this signature")]
pub(super) fn read(
    bytes: Vec<u8>,
    path: &Path,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<ModelAsset> {
    let mut package = Package::open(&bytes)?;
    let mut state = PackageState::default();
    let root = find_root_part(&mut package)?;
    let assembly = Assembly::read(&mut package, root, &mut state)?;
    let settings = SlicerSettings::read(&mut package).in_file(path);
    let settings = warn_on_error("the slicer's settings", settings, inputs).unwrap_or_default();
    let mut table = PartTable::default();
    let instances = assembly.collect_instances(&settings, &mut table)?;
    if instances.is_empty() {
        return Err(invalid!(
            "its build is empty: if it is a sliced file, save the project instead"
        ));
    }
    let mut merger = InstanceMerger::default();
    for instance in &instances {
        merger.add_instance(instance, &settings)?;
        table.end_segment(instance.label, ElementCounts::from_mesh(&merger.builder.mesh));
    }
    drop(assembly);

    let location = path.display();
    if state.has_undefined_colors {
        inputs.warnings.push(format!("{location}: some referenced colours are not defined"));
    }
    if merger.skipped_roles.contains(&VolumeRole::Negative) {
        inputs.warnings.push(format!(
            "{location}: its negative volumes are not cut out: export an STL from the slicer"
        ));
    }
    if merger.skipped_roles.contains(&VolumeRole::Modifier) {
        inputs.notes.push(format!("{location}: its modifiers and support markers are left out"));
    }
    if !merger.builder.mesh.lines.is_empty() {
        inputs.notes.push(format!("{location}: its beams are drawn as lines"));
    }
    let load_material = |image: &TextureResource, base_color| {
        let material = load_textured_material(&mut package, image, base_color).in_file(path);
        warn_on_error("a texture", material, inputs).unwrap_or(DEFAULT_MATERIAL)
    };
    let mut builder = merger.apply_colors(&state.properties, &settings, load_material)?;
    let parts = hide_parts(&mut builder, &table, hidden_patterns, Up::Z)?;
    Ok(ModelAsset { parts, ..builder.finish()? })
}

/// Returns the name of the part that contains the build.
fn find_root_part(package: &mut Package) -> Result<String> {
    let mut names = Vec::new();
    if package.has_part("_rels/.rels") {
        package.visit_tags("_rels/.rels", |tag| {
            if names.is_empty()
                && tag.get_text("Type").is_some_and(|kind| kind.ends_with("/3dmodel"))
            {
                names.extend(tag.get_text("Target").map(|target| normalize_part_name(&target)));
            }
            Ok(())
        })?;
    }
    names.push("3d/3dmodel.model".into());
    let found = names.into_iter().find(|name| package.has_part(name));
    found.ok_or_else(|| {
        invalid!("the zip archive has no 3MF model: unpack it, and name a file inside")
    })
}

/// Loads `image` and composites it over `base_color`.
fn load_textured_material(
    package: &mut Package,
    image: &TextureResource,
    base_color: Rgb,
) -> Result<Material> {
    let TextureImage { color, alpha } =
        TextureImage::decode(&package.read(&image.part)?)?.with_wrap(image.wrap);
    let texture = alpha.map_or(color.clone(), |alpha| {
        Arc::new(color.map(|texel, uv| {
            Rgb::from_unit(base_color.to_unit().lerp(texel.to_unit(), alpha.at(uv).to_unit().x))
        }))
    });
    Ok(Material { color: Rgb::WHITE, texture: Some(texture) })
}

/// Merges object instances into one mesh.
#[derive(Default)]
struct InstanceMerger {
    builder: MeshBuilder,
    /// The property indices of each triangle's corners. The list ends at the last triangle that has
    /// any.
    properties: Vec<Option<[u32; 3]>>,
    /// The filament number of each triangle. Empty unless the file defines filament colours.
    filaments: Vec<u8>,
    skipped_roles: Vec<VolumeRole>,
}

impl InstanceMerger {
    fn add_instance(&mut self, instance: &ObjectInstance, settings: &SlicerSettings) -> Result<()> {
        let ObjectInstance { object, root_id, transform, volume, property, .. } = *instance;
        let MeshBuilder { positions, mesh, .. } = &mut self.builder;
        let first_vertex = positions.len() as u32;
        for &position in &object.positions {
            positions.push(check_finite(transform.transform_point3(position))?);
        }
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let fix_winding = |[a, b, c]: [u32; 3]| if is_mirrored { [c, b, a] } else { [a, b, c] };
        for (index, &corners) in object.triangles.iter().enumerate() {
            let volume = root_id.map_or(volume, |id| {
                settings.get_triangle_volume(id, index as u32).inherit_from(volume)
            });
            if volume.role != VolumeRole::Printed {
                if !self.skipped_roles.contains(&volume.role) {
                    self.skipped_roles.push(volume.role);
                }
                continue;
            }
            let triangle_properties = object.properties.get(index).copied().flatten();
            if let Some(properties) = triangle_properties.or(property.map(|index| [index; 3])) {
                self.properties.resize(mesh.triangles.len(), None);
                self.properties.push(Some(fix_winding(properties)));
            }
            if !settings.filaments.is_empty() {
                let painted = object.filaments.get(index).filter(|&&filament| filament != 0);
                self.filaments.push(*painted.unwrap_or(&volume.filament.max(1)));
            }
            mesh.triangles.push(fix_winding(corners).map(|corner| first_vertex + corner));
        }
        mesh.lines.extend(object.beams.iter().map(|ends| ends.map(|end| first_vertex + end)));
        Ok(())
    }

    /// Colours the mesh by filament if it uses more than one, and otherwise by its properties.
    fn apply_colors(
        self,
        PropertyTable { entries, images, .. }: &PropertyTable,
        settings: &SlicerSettings,
        mut load_material: impl FnMut(&TextureResource, Rgb) -> Material,
    ) -> Result<MeshBuilder> {
        let Self { mut builder, mut properties, filaments, .. } = self;
        let mesh = &mut builder.mesh;
        if filaments.iter().any(|&filament| filament != filaments[0]) {
            let colors: Vec<_> = filaments
                .iter()
                .map(|&filament| {
                    let color = settings.filaments.get(usize::from(filament) - 1);
                    color.copied().flatten().unwrap_or(DEFAULT_MATERIAL.color)
                })
                .collect();
            set_triangle_colors(mesh, &colors);
        } else if !properties.is_empty() {
            properties.resize(mesh.triangles.len(), None);
            mesh.materials.push(Material { color: Rgb::WHITE, texture: None });
            let mut material_indices = BTreeMap::new();
            let mut texel_count = 0;
            for indices in &properties {
                let corners = indices.map(|indices| indices.map(|index| entries[index as usize]));
                let image =
                    corners.and_then(|[first, ..]| Some((first.texture?.image, first.rgb())));
                if let Some((image, base_color)) =
                    image.filter(|(image, _)| !material_indices.contains_key(image))
                {
                    material_indices.insert(image, mesh.materials.len() as u32);
                    let material = load_material(&images[image as usize], base_color);
                    texel_count +=
                        material.texture.as_ref().map_or(0, |texture| texture.pixels().len());
                    limits::TEXTURE_PIXELS.check(texel_count)?;
                    mesh.materials.push(material);
                }
                mesh.triangle_materials
                    .push(image.map_or(0, |(image, _)| material_indices[&image]));
                builder.corner_colors.push(match corners {
                    None => [DEFAULT_MATERIAL.color; 3],
                    Some(_) if image.is_some() => [Rgb::WHITE; 3],
                    Some(corners) => corners.map(|property| property.rgb()),
                });
                if !images.is_empty() {
                    builder.corner_uvs.push(
                        corners.map_or([Vec2::ZERO; 3], |corners| {
                            corners.map(|property| property.uv())
                        }),
                    );
                }
            }
        }
        Ok(builder)
    }
}
