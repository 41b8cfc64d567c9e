//! The rig of a glTF scene: the joints and morph targets that move its vertices.
//!
//! An *influence* is a joint and its weight, and each vertex has an *influence set*. A mesh without
//! a skin is bound to one joint, which is its node. Every vertex is therefore deformed in the same
//! way: it is morphed, then transformed by a weighted sum of joint matrices.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DMat4, DVec3, Vec3};
use rustc_hash::FxHashMap;

/// A transform that follows a node.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub node: Option<usize>,
    /// An inverse bind matrix, or the transform of an instance.
    pub offset: DMat4,
}

impl Joint {
    pub fn matrix(&self, node_transforms: &[DMat4]) -> DMat4 {
        self.node.map_or(self.offset, |node| node_transforms[node] * self.offset)
    }
}

/// Variable-length lists stored contiguously.
#[derive(Default)]
pub(super) struct JaggedArray<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T> JaggedArray<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(self.items.len() as u32);
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[T] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.items[start as usize..self.ends[index] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    /// The total number of items in all the lists.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct Influence {
    pub joint: u32,
    /// The weight as `f32` bits, so that influence sets can be hashed and deduplicated.
    weight_bits: u32,
}

impl Influence {
    pub fn new(joint: u32, weight: f32) -> Self {
        Self { joint, weight_bits: weight.to_bits() }
    }

    pub fn weight(self) -> f32 {
        f32::from_bits(self.weight_bits)
    }
}

#[derive(Clone, Copy)]
pub(super) struct RigVertex {
    /// The position in the coordinates of its glTF mesh.
    pub position: Vec3,
    /// An index into [`Rig::influence_sets`].
    pub influence_set: u32,
}

#[derive(Default)]
pub(super) struct Rig {
    pub joints: Vec<Joint>,
    /// The distinct influence sets.
    pub influence_sets: JaggedArray<Influence>,
    influence_set_indices: FxHashMap<Vec<Influence>, u32>,
    pub vertices: Vec<RigVertex>,
    /// For each vertex, the morph targets that displace it and their offsets.
    pub offsets: JaggedArray<(u32, Vec3)>,
    /// The weight of each morph target at rest.
    pub weights: Vec<f64>,
    /// For each node with morph targets, their range in `weights`.
    pub morph_ranges: BTreeMap<Option<usize>, Range<usize>>,
}

impl Rig {
    pub fn push(
        &mut self,
        position: DVec3,
        influence_set: &[Influence],
        offsets: impl IntoIterator<Item = (u32, Vec3)>,
    ) {
        let set_index =
            self.influence_set_indices.get(influence_set).copied().unwrap_or_else(|| {
                let set_index = self.influence_set_indices.len() as u32;
                self.influence_set_indices.insert(influence_set.into(), set_index);
                self.influence_sets.push(influence_set.iter().copied());
                set_index
            });
        self.vertices.push(RigVertex { position: position.as_vec3(), influence_set: set_index });
        self.offsets.push(offsets);
    }

    /// Adds the midpoint of two vertices, averaging their joint weights and morph offsets.
    pub fn push_midpoint(&mut self, endpoints: [u32; 2]) {
        let mut position = DVec3::ZERO;
        let mut weights = BTreeMap::new();
        let mut offsets = BTreeMap::new();
        for index in endpoints.map(|index| index as usize) {
            let vertex = self.vertices[index];
            position += vertex.position.as_dvec3() / 2.0;
            for influence in self.influence_sets.get(vertex.influence_set as usize) {
                *weights.entry(influence.joint).or_insert(0.0) += influence.weight() / 2.0;
            }
            for &(target, offset) in self.offsets.get(index) {
                *offsets.entry(target).or_insert(Vec3::ZERO) += offset / 2.0;
            }
        }
        let influence_set: Vec<_> =
            weights.into_iter().map(|(joint, weight)| Influence::new(joint, weight)).collect();
        self.push(position, &influence_set, offsets);
    }
}
