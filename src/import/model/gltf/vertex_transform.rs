//! Transforms the vertices of a glTF scene to their rest pose, applying morph targets and skins,
//! and records them in a [`Rig`] for animation.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DMat4, DVec3};

use super::accessor::AccessorView;
use super::file::GltfFile;
use super::rig::{Influence, Joint, Rig};
use super::scene::MeshInstance;
use super::schema::{Primitive, get_item};
use crate::import::model::tokenizer::check_finite;
use crate::{Result, limits};

pub(super) struct VertexTransformer<'a> {
    file: &'a GltfFile<'a>,
    node_transforms: &'a [DMat4],
    /// Receives vertices only if the file has animations.
    pub rig: Rig,
    /// The rest matrix of each joint of `rig`.
    joint_matrices: Vec<DMat4>,
    /// For each skin in use, the index of its first joint.
    skin_starts: BTreeMap<usize, usize>,
    /// The number of skin and morph target values read, checked against
    /// `limits::ANIMATION_NUMBERS`.
    value_count: usize,
}

impl<'a> VertexTransformer<'a> {
    pub fn new(file: &'a GltfFile, node_transforms: &'a [DMat4]) -> Self {
        Self {
            file,
            node_transforms,
            rig: Rig::default(),
            joint_matrices: Vec::new(),
            skin_starts: BTreeMap::new(),
            value_count: 0,
        }
    }

    /// Adds `joint` to the rig and returns its index.
    pub fn add_joint(&mut self, joint: Joint) -> usize {
        self.rig.joints.push(joint);
        self.joint_matrices.push(joint.matrix(self.node_transforms));
        self.joint_matrices.len() - 1
    }

    pub fn is_mirrored(&self, joint: usize) -> bool {
        self.joint_matrices[joint].determinant() < 0.0
    }

    /// Appends the rest positions of `vertices` to `output`. Vertices without skin weights are
    /// bound to `default_joint`.
    pub fn transform_vertices(
        &mut self,
        primitive: &Primitive,
        instance: &MeshInstance,
        default_joint: usize,
        positions: &AccessorView<3>,
        vertices: &[u32],
        output: &mut Vec<DVec3>,
    ) -> Result<()> {
        let file = self.file;
        let skin = instance.node.and_then(|node| file.document.nodes[node].skin);
        let joints = skin.map_or(Ok(0..0), |skin| self.get_skin_joints(skin))?;
        let mut attribute_sets = Vec::new();
        let attribute = |name: &str, index| {
            file.open_attribute::<4>(&primitive.attributes, &format!("{name}_{index}"))
        };
        while skin.is_some()
            && let Some(attribute_set) = attribute("JOINTS", attribute_sets.len())?
                .zip(attribute("WEIGHTS", attribute_sets.len())?)
        {
            attribute_sets.push(attribute_set);
        }
        let targets = self.open_morph_targets(primitive, instance)?;
        self.count_values(
            vertices
                .len()
                .saturating_mul(4 * attribute_sets.len().saturating_sub(1) + 3 * targets.len()),
        )?;

        let is_animated = !file.document.animations.is_empty();
        let mut joint_weights = Vec::new();
        let mut influence_set = Vec::new();
        let mut offsets = Vec::new();
        for vertex in vertices.iter().map(|&vertex| vertex as usize) {
            let bind_position = DVec3::from(positions.get(vertex)?);
            let mut position = bind_position;
            for (target, view) in &targets {
                let offset = check_finite(view.get(vertex)?.into())?;
                position += offset * self.rig.weights[*target];
                if is_animated && offset != DVec3::ZERO {
                    offsets.push((*target as u32, offset.as_vec3()));
                }
            }
            joint_weights.clear();
            for (indices, weights) in &attribute_sets {
                for (index, weight) in indices.get(vertex)?.into_iter().zip(weights.get(vertex)?) {
                    if weight > 0.0 {
                        get_item(&self.joint_matrices[joints.clone()], "joint", index as usize)?;
                        joint_weights.push((joints.start + index as usize, weight));
                    }
                }
            }
            if joint_weights.is_empty() {
                joint_weights.push((default_joint, 1.0));
            }
            let total_weight: f64 = joint_weights.iter().map(|(_, weight)| weight).sum();
            let apply_joint = |&(joint, weight): &(usize, f64)| {
                self.joint_matrices[joint].transform_point3(position) * weight
            };
            output.push(check_finite(
                joint_weights.iter().map(apply_joint).sum::<DVec3>() / total_weight,
            )?);
            if is_animated {
                influence_set.clear();
                influence_set.extend(joint_weights.iter().map(|&(joint, weight)| {
                    Influence::new(joint as u32, (weight / total_weight) as f32)
                }));
                self.rig.push(bind_position, &influence_set, offsets.drain(..));
            }
        }
        Ok(())
    }

    fn count_values(&mut self, count: usize) -> Result<()> {
        self.value_count = self.value_count.saturating_add(count);
        limits::ANIMATION_NUMBERS.check(self.value_count)
    }

    /// Returns the range of rig joints for skin `index`, adding them on first use.
    fn get_skin_joints(&mut self, index: usize) -> Result<Range<usize>> {
        let file = self.file;
        let skin = get_item(&file.document.skins, "skin", index)?;
        if !self.skin_starts.contains_key(&index) {
            self.skin_starts.insert(index, self.joint_matrices.len());
            limits::INSTANCES.check(self.joint_matrices.len() + skin.joints.len())?;
            let inverse_bind_matrices =
                skin.inverse_bind_matrices.map(|index| file.open_accessor(index)).transpose()?;
            for (joint_index, &node) in skin.joints.iter().enumerate() {
                get_item(self.node_transforms, "node", node)?;
                let inverse = AccessorView::get_optional(
                    inverse_bind_matrices.as_ref().filter(|view| joint_index < view.len),
                    joint_index,
                )?;
                let offset = inverse.as_ref().map_or(DMat4::IDENTITY, DMat4::from_cols_array);
                self.add_joint(Joint { node: Some(node), offset });
            }
        }
        Ok(self.skin_starts[&index]..self.skin_starts[&index] + skin.joints.len())
    }

    /// Returns the index and position offsets of each morph target that can displace `primitive`.
    fn open_morph_targets(
        &mut self,
        primitive: &Primitive,
        instance: &MeshInstance,
    ) -> Result<Vec<(usize, AccessorView<'a, 3>)>> {
        if primitive.targets.is_empty() {
            return Ok(Vec::new());
        }
        let file = self.file;
        let Rig { weights, morph_ranges, .. } = &mut self.rig;
        let mesh = &file.document.meshes[instance.mesh];
        let range = morph_ranges
            .entry(instance.node)
            .or_insert_with(|| {
                let node_weights =
                    instance.node.and_then(|node| file.document.nodes[node].weights.as_ref());
                let range = weights.len()..weights.len() + primitive.targets.len();
                weights.extend(node_weights.unwrap_or(&mesh.weights).iter().take(range.len()));
                weights.resize(range.end, 0.0);
                range
            })
            .clone();
        if instance.node.is_none() {
            morph_ranges.clear();
        }
        let mut targets = Vec::new();
        for (index, target) in range.clone().zip(&primitive.targets) {
            if weights[index] != 0.0 || !file.document.animations.is_empty() {
                targets.extend(
                    file.open_attribute(target, "POSITION")?.map(|offsets| (index, offsets)),
                );
            }
        }
        self.count_values(range.len())?;
        Ok(targets)
    }
}
