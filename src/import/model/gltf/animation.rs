//! Reads glTF animations as functions from a time to a posed mesh.
//!
//! A node's *state* is its translation, rotation quaternion and scale as one array. A *track* is a
//! keyframe channel that sets a range of a node's state, or of the morph target weights.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::channel::{Channel, Interpolation};
use super::deformer::Deformer;
use super::file::GltfFile;
use super::front::NodePairs;
use super::scene::NodeHierarchy;
use super::schema::{self, Node, compose_transform, get_item};
use crate::error::invalid;
use crate::scene::{Animation, PoseSource};
use crate::{Mesh, Result, limits};

/// The offsets of the properties in a node's state.
const TRANSLATION_OFFSET: usize = 0;
const ROTATION_OFFSET: usize = 3;
const SCALE_OFFSET: usize = 7;
const STATE_LEN: usize = 10;

/// The data shared by all the animations of a file.
pub(super) struct AnimatedModel {
    pub hierarchy: NodeHierarchy,
    /// The rest transform of each node, relative to its parent.
    pub local_transforms: Vec<DMat4>,
    /// The rest weight of each morph target.
    pub weights: Vec<f64>,
    /// For each node with morph targets, their range in `weights`.
    pub morph_ranges: BTreeMap<Option<usize>, Range<usize>>,
    pub deformer: Deformer,
    pub node_pairs: NodePairs,
}

struct Track {
    /// The values that `channel` sets.
    range: Range<usize>,
    channel: Channel,
}

struct NodeTracks {
    rest_state: [f64; STATE_LEN],
    tracks: Vec<Track>,
}

struct AnimationTracks {
    model: Arc<AnimatedModel>,
    nodes: BTreeMap<usize, NodeTracks>,
    weights: Vec<Track>,
}

impl AnimationTracks {
    /// The world transform of each node at `time`, in seconds.
    fn compute_transforms(&self, time: f64) -> Vec<DMat4> {
        let mut transforms = self.model.local_transforms.clone();
        for (&node, NodeTracks { rest_state, tracks }) in &self.nodes {
            let mut state = *rest_state;
            sample_tracks(tracks, time, &mut state);
            let [x, y, z, i, j, k, w, sx, sy, sz] = state;
            transforms[node] = compose_transform([x, y, z], Some([i, j, k, w]), Some([sx, sy, sz]));
        }
        self.model.hierarchy.convert_to_world(&mut transforms);
        transforms
    }
}

impl PoseSource for AnimationTracks {
    fn apply_pose(&self, time: f64, mesh: &mut Mesh) {
        let mut weights = self.model.weights.clone();
        sample_tracks(&self.weights, time, &mut weights);
        self.model.deformer.apply_pose(&self.compute_transforms(time), &weights, mesh);
    }

    fn find_front(&self) -> Option<DVec3> {
        self.model.node_pairs.find_front(&self.compute_transforms(0.0))
    }
}

fn sample_tracks(tracks: &[Track], time: f64, values: &mut [f64]) {
    for Track { range, channel } in tracks {
        channel.sample(time, &mut values[range.clone()]);
    }
}

fn get_rest_state(node: &Node) -> [f64; STATE_LEN] {
    let ([x, y, z], [i, j, k, w], [sx, sy, sz]) = if node.matrix.is_some() {
        let (scale, rotation, translation) = node.transform().to_scale_rotation_translation();
        (translation.into(), rotation.into(), scale.into())
    } else {
        (
            node.translation,
            node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]),
            node.scale.unwrap_or([1.0; 3]),
        )
    };
    [x, y, z, i, j, k, w, sx, sy, sz]
}

pub(super) struct AnimationReader<'a> {
    file: &'a GltfFile<'a>,
    model: Arc<AnimatedModel>,
    /// Decoded values, keyed by accessor index and component count.
    accessor_cache: BTreeMap<[usize; 2], Arc<[f64]>>,
    /// The number of values read so far, checked against `limits::ANIMATION_NUMBERS`.
    value_count: usize,
}

impl<'a> AnimationReader<'a> {
    pub fn new(file: &'a GltfFile, model: AnimatedModel) -> Self {
        Self { file, model: Arc::new(model), accessor_cache: BTreeMap::new(), value_count: 0 }
    }

    pub fn read(&mut self, animation: &schema::Animation) -> Result<Animation> {
        let mut tracks = AnimationTracks {
            model: self.model.clone(),
            nodes: BTreeMap::new(),
            weights: Vec::new(),
        };
        let mut times_by_accessor = BTreeMap::new();
        for schema::Channel { sampler, target } in &animation.channels {
            let sampler = get_item(&animation.samplers, "sampler", *sampler)?;
            let times = self.read_accessor::<1>(sampler.input)?;
            if times.is_empty() {
                return Err(invalid!("an animation sampler has no keyframes"));
            }
            times_by_accessor.insert(sampler.input, times.clone());
            let Some(index) = target.node else { continue };
            let node = get_item(&self.file.document.nodes, "node", index)?;
            let morph_range = self.model.morph_ranges.get(&Some(index)).cloned();
            let (range, values) = match (&*target.path, morph_range) {
                ("translation", _) => {
                    (TRANSLATION_OFFSET..ROTATION_OFFSET, self.read_accessor::<3>(sampler.output)?)
                }
                ("rotation", _) => {
                    (ROTATION_OFFSET..SCALE_OFFSET, self.read_accessor::<4>(sampler.output)?)
                }
                ("scale", _) => (SCALE_OFFSET..STATE_LEN, self.read_accessor::<3>(sampler.output)?),
                ("weights", Some(range)) => (range, self.read_accessor::<1>(sampler.output)?),
                _ => continue,
            };
            let (interpolation, values_per_key) = match &*sampler.interpolation {
                "STEP" => (Interpolation::Step, 1),
                "CUBICSPLINE" => (Interpolation::Cubic, 3),
                _ if target.path == "rotation" => (Interpolation::Spherical, 1),
                _ => (Interpolation::Linear, 1),
            };
            if values.len() < (times.len() * values_per_key).saturating_mul(range.len()) {
                return Err(invalid!(
                    "accessor {} has too few values for {} keyframes",
                    sampler.output,
                    times.len()
                ));
            }
            let target_tracks = if target.path == "weights" {
                &mut tracks.weights
            } else {
                let node_tracks = tracks.nodes.entry(index).or_insert_with(|| NodeTracks {
                    rest_state: get_rest_state(node),
                    tracks: Vec::new(),
                });
                &mut node_tracks.tracks
            };
            target_tracks.retain(|track| track.range != range);
            target_tracks.push(Track { range, channel: Channel { times, values, interpolation } });
        }
        let has_tracks = !tracks.nodes.is_empty() || !tracks.weights.is_empty();
        self.value_count = times_by_accessor
            .values()
            .fold(self.value_count, |sum, times| sum.saturating_add(times.len()));
        limits::ANIMATION_NUMBERS.check(self.value_count)?;
        let mut key_times = times_by_accessor.into_values().collect::<Vec<_>>().concat();
        key_times.sort_by(f64::total_cmp);
        key_times.dedup();
        Ok(Animation::new(
            animation.name.clone(),
            key_times,
            has_tracks.then(|| Box::new(tracks) as _),
        ))
    }

    fn read_accessor<const N: usize>(&mut self, accessor: usize) -> Result<Arc<[f64]>> {
        if !self.accessor_cache.contains_key(&[accessor, N]) {
            let view = self.file.open_accessor::<N>(accessor)?;
            self.value_count = self.value_count.saturating_add(view.len * N);
            limits::ANIMATION_NUMBERS.check(self.value_count)?;
            let values = view.to_vec()?;
            if !values.iter().all(|value| value.is_finite()) {
                return Err(invalid!("accessor {accessor} holds a number that is not finite"));
            }
            self.accessor_cache.insert([accessor, N], values.into());
        }
        Ok(self.accessor_cache[&[accessor, N]].clone())
    }
}
