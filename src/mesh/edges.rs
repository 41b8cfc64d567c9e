//! Extracts the edges of a wireframe: creases, boundaries and silhouette candidates.

use rayon::prelude::*;

use super::Mesh;
use super::surface::{HalfEdge, Surface, get_face_pair};

/// The edges of a surface, each once. Edges between coplanar faces are omitted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edges {
    /// Creases and boundary edges.
    pub sharp: Vec<[u32; 2]>,
    /// Silhouette candidates: the two endpoints, then the third corner of each face.
    pub smooth: Vec<[u32; 4]>,
}

impl Edges {
    /// Classifies the edge from `vertex` that `half_edges` share.
    fn add_edge(&mut self, vertex: u32, half_edges: &[HalfEdge]) {
        match get_face_pair(half_edges) {
            Some([a, b]) if a.is_coplanar_with(b) => {}
            Some([a, b]) if a.is_smooth_with(b) => {
                self.smooth.push([vertex, a.end, a.opposite, b.opposite]);
            }
            _ => self.sharp.push([vertex, half_edges[0].end]),
        }
    }
}

impl Mesh {
    pub(crate) fn extract_edges(&self) -> Edges {
        const MIN_VERTICES_PER_TASK: usize = 1 << 14;
        let surface = Surface::new(self);
        let fans = surface.build_fans(|_| true);
        let vertices = (0..self.positions.len() as u32).into_par_iter();
        let task_results: Vec<_> = vertices
            .with_min_len(MIN_VERTICES_PER_TASK)
            .fold(<(Edges, Vec<_>)>::default, |(mut edges, mut scratch), vertex| {
                let fan = fans.get_fan(vertex as usize);
                for half_edges in surface.iter_edges(fan, |end| end > vertex, &mut scratch) {
                    edges.add_edge(vertex, half_edges);
                }
                (edges, scratch)
            })
            .collect();
        let mut merged = Edges::default();
        for (edges, _) in task_results {
            merged.sharp.extend(edges.sharp);
            merged.smooth.extend(edges.smooth);
        }
        merged
    }
}
