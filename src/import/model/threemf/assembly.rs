//! Flattens the build items and nested components of a 3MF package into object instances.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use super::package::Package;
use super::part::{ModelPart, Object, ObjectReference, PackageState};
use super::slicer::{SlicerSettings, Volume};
use crate::error::invalid;
use crate::import::model::parts::{LabelId, PartTable};
use crate::import::model::tokenizer::format_excerpt;
use crate::scene::PartKind;
use crate::{Result, limits};

/// The root part, at index 0, and the parts that it references.
pub(super) struct Assembly {
    parts: Vec<ModelPart>,
    part_indices: BTreeMap<String, usize>,
}

/// One occurrence of an object in the build.
pub(super) struct ObjectInstance<'a> {
    pub object: &'a Object,
    /// The object's id if it is in the root part. Slicer settings refer only to those ids.
    pub root_id: Option<u32>,
    pub transform: DAffine3,
    pub volume: Volume,
    /// The default property of the nearest ancestor object that has one.
    pub property: Option<u32>,
    pub label: Option<LabelId>,
}

impl Assembly {
    pub fn read(package: &mut Package, root: String, state: &mut PackageState) -> Result<Self> {
        let mut assembly = Self { parts: Vec::new(), part_indices: BTreeMap::new() };
        let mut pending_parts = vec![root];
        while let Some(name) = pending_parts.pop() {
            if !assembly.part_indices.contains_key(&name) {
                let part = ModelPart::read(package, &name, state)?;
                let components = part.objects.values().flat_map(|object| &object.components);
                pending_parts.extend(
                    components.chain(&part.build).filter_map(|reference| reference.part.clone()),
                );
                assembly.part_indices.insert(name, assembly.parts.len());
                assembly.parts.push(part);
            }
        }
        Ok(assembly)
    }

    /// Lists every object instance, and adds its label to `table`. Limits are checked before any
    /// geometry is copied, because a small file can declare billions of instances.
    pub fn collect_instances(
        &self,
        settings: &SlicerSettings,
        table: &mut PartTable,
    ) -> Result<Vec<ObjectInstance<'_>>> {
        struct Visit<'a> {
            reference: &'a ObjectReference,
            parent_part: usize,
            transform: DAffine3,
            volume: Volume,
            property: Option<u32>,
            parent_label: Option<LabelId>,
            depth: usize,
        }
        let visit_build_item = |reference| Visit {
            reference,
            parent_part: 0,
            transform: DAffine3::IDENTITY,
            volume: Volume::default(),
            property: None,
            parent_label: None,
            depth: 0,
        };
        let mut stack: Vec<_> = self.parts[0].build.iter().rev().map(visit_build_item).collect();
        let mut instances = Vec::new();
        let mut vertex_count = 0;
        let mut triangle_count = 0;
        let mut beam_count = 0;
        while let Some(visit) = stack.pop() {
            let Visit { reference, parent_part, transform, volume, property, parent_label, depth } =
                visit;
            let id = reference.object;
            let part = reference.part.as_ref().map_or(parent_part, |name| self.part_indices[name]);
            let Some(object) = self.parts[part].objects.get(&id) else {
                let name = reference
                    .part
                    .as_ref()
                    .map(|name| format!(" in {}", format_excerpt(name.as_bytes())));
                return Err(invalid!("there is no object {id}{}", name.unwrap_or_default()));
            };
            if depth as u64 > limits::XML_NESTING.max {
                return Err(invalid!(
                    "object {id} is a component of itself, or is nested more than {} levels deep",
                    limits::XML_NESTING.max
                ));
            }
            let unit_conversion = DAffine3::from_scale(DVec3::splat(
                self.parts[part].unit_millimeters / self.parts[parent_part].unit_millimeters,
            ));
            let transform = transform * reference.transform * unit_conversion;
            let root_id = (part == 0).then_some(id);
            let volume =
                root_id.map_or(volume, |id| settings.get_object_volume(id).inherit_from(volume));
            let label = table.add_label(PartKind::Object, &object.name, parent_label);
            stack.extend(object.components.iter().rev().map(|reference| {
                let component_volume = root_id
                    .map(|id| settings.get_component_volume(id, reference.object))
                    .unwrap_or_default();
                Visit {
                    reference,
                    parent_part: part,
                    transform,
                    volume: component_volume.inherit_from(volume),
                    property: object.components_property.or(property),
                    parent_label: label,
                    depth: depth + 1,
                }
            }));
            instances.push(ObjectInstance { object, root_id, transform, volume, property, label });
            vertex_count += object.positions.len();
            triangle_count += object.triangles.len();
            beam_count += object.beams.len();
            limits::INSTANCES.check(instances.len() + stack.len())?;
            limits::TRIANGLES.check(triangle_count)?;
            limits::VERTICES.check(vertex_count)?;
            limits::LINES.check(beam_count)?;
        }
        Ok(instances)
    }
}
