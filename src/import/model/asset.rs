//! The result of reading a model file, in any format.

use glam::DVec3;
use rayon::prelude::*;

use super::colors::remove_default_colors;
use super::transparency::TransparencyRemoval;
use super::vertex_remap::VertexRemap;
use crate::mesh::to_position_key;
use crate::scene::{Animation, PartSummary};
use crate::{Mesh, Result};

#[derive(Default)]
pub(crate) struct ModelAsset {
    /// The rendered mesh, in its rest pose.
    pub(super) mesh: Mesh,
    pub(super) removal: Option<TransparencyRemoval>,
    pub(super) vertex_remap: VertexRemap,
    pub(super) animations: Vec<Animation>,
    pub(super) parts: PartSummary,
    /// The horizontal direction that the model faces at rest, if the file tells.
    pub(super) front: Option<DVec3>,
}

impl ModelAsset {
    pub fn new(mut mesh: Mesh) -> Result<Self> {
        remove_default_colors(&mut mesh);
        mesh.validate()?;
        canonicalize_corner_order(&mut mesh);
        Ok(Self { mesh, ..Self::default() })
    }
}

/// Rotates each triangle's indices so that the corner with the smallest position comes first.
/// Exporters choose the first corner arbitrarily, and that must not affect a golden.
fn canonicalize_corner_order(Mesh { positions, triangles, .. }: &mut Mesh) {
    triangles.par_iter_mut().with_min_len(1 << 14).for_each(|triangle| {
        let [a, b, c] = *triangle;
        let [key_a, key_b, key_c] =
            triangle.map(|corner| to_position_key(positions[corner as usize]));
        if key_b < key_a && key_b <= key_c {
            *triangle = [b, c, a];
        } else if key_c < key_a {
            *triangle = [c, a, b];
        }
    });
}
