//! A mesh with the derived data that the wireframe and point styles draw, computed on first use.

use std::sync::{Arc, OnceLock};

use crate::Mesh;
use crate::mesh::Edges;

#[derive(Default)]
pub(crate) struct CachedMesh {
    pub mesh: Mesh,
    edges: OnceLock<Arc<Edges>>,
    point_vertices: OnceLock<Vec<u32>>,
}

impl CachedMesh {
    pub fn new(mesh: Mesh) -> Self {
        Self { mesh, ..Self::default() }
    }

    /// Reuses edges that were extracted from another pose of the same triangles.
    pub fn set_edges(&mut self, edges: Arc<Edges>) {
        self.edges = edges.into();
    }

    pub fn edges(&self) -> &Edges {
        self.edges.get_or_init(|| match &self.mesh.wires[..] {
            [] => self.mesh.extract_edges().into(),
            wires => Edges { sharp: wires.to_vec(), smooth: Vec::new() }.into(),
        })
    }

    /// The vertices at which three or more wires meet or, if there are none, every vertex.
    pub fn point_vertices(&self) -> &[u32] {
        self.point_vertices.get_or_init(|| {
            let mut valences = vec![0_u32; self.mesh.positions.len()];
            for &vertex in self.mesh.wires.as_flattened() {
                valences[vertex as usize] += 1;
            }
            let has_junctions = valences.iter().any(|&valence| valence >= 3);
            let min_valence = if has_junctions { 3 } else { 0 };
            (0..)
                .zip(valences)
                .filter_map(|(vertex, valence)| (valence >= min_valence).then_some(vertex))
                .collect()
        })
    }
}
