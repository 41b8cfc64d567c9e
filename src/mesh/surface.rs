//! Triangle adjacency by position, independent of vertex indices and winding.
//!
//! A *fan* is the set of corners at one welded vertex. A *half-edge* is one face's use of an edge.

use glam::Vec3;

use super::{Mesh, weld};

/// The cosine of 38 degrees. Faces whose normals differ by more meet at a crease.
pub(super) const CREASE_COSINE: f32 = 0.788;

/// The squared angle between faces, in radians, that rounding alone can cause.
const COPLANAR_ANGLE_SQUARED: f32 = 1e-7;
/// The squared sine of a corner angle below which a face is degenerate and has no normal.
const DEGENERATE_SINE_SQUARED: f32 = 1e-12;

/// The triangles of a mesh, joined wherever their corners coincide.
///
/// Corner `3 * t + k` is the `k`th of triangle `t`.
pub(super) struct Surface<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the first one at its position.
    pub welded: Vec<u32>,
    /// Keeps products of lengths in range, whatever the model's unit.
    scale: f32,
}

/// One face's side of an edge, seen from one end of the edge.
#[derive(Clone, Copy)]
pub(super) struct HalfEdge {
    /// The welded vertex at the other end.
    pub end: u32,
    /// The face's third welded vertex.
    pub opposite: u32,
    /// The face's index in its fan.
    pub fan_index: usize,
    /// The unit normal that the face would have if it wound along the edge.
    normal: Vec3,
}

impl HalfEdge {
    pub fn is_smooth_with(&self, other: &Self) -> bool {
        -self.normal.dot(other.normal) > CREASE_COSINE
    }

    pub fn is_coplanar_with(&self, other: &Self) -> bool {
        (self.normal + other.normal).length_squared() < COPLANAR_ANGLE_SQUARED
    }
}

impl<'a> Surface<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let (min, max) = mesh.compute_bounds();
        let scale = (max - min).max_element().recip();
        Self { mesh, welded: weld::weld_positions(&mesh.positions), scale }
    }

    /// The two edges that leave a corner, in winding order.
    #[inline]
    pub fn get_edge_vectors(&self, corner: u32) -> [Vec3; 2] {
        let [a, b, c] =
            self.get_rotated_vertices(corner).map(|vertex| self.mesh.positions[vertex as usize]);
        [(b - a) * self.scale, (c - a) * self.scale]
    }

    /// A face's normal, with a length in proportion to its area; zero if it is degenerate.
    #[inline]
    pub fn compute_area_vector(&self, face: u32) -> Vec3 {
        let [u, v] = self.get_edge_vectors(face * 3);
        let cross = u.cross(v);
        let threshold = DEGENERATE_SINE_SQUARED * u.length_squared() * v.length_squared();
        if cross.length_squared() > threshold { cross } else { Vec3::ZERO }
    }

    /// The vertices of a corner's face, starting at that corner.
    #[inline]
    fn get_rotated_vertices(&self, corner: u32) -> [u32; 3] {
        let triangle = self.mesh.triangles[corner as usize / 3];
        let k = corner as usize % 3;
        [triangle[k], triangle[(k + 1) % 3], triangle[(k + 2) % 3]]
    }

    /// Builds the fan of each welded vertex for which `is_selected` holds, by a counting sort.
    pub fn build_fans(&self, is_selected: impl Fn(usize) -> bool) -> Fans {
        let vertices = self.mesh.triangles.as_flattened().iter();
        let welded = vertices.map(|&vertex| self.welded[vertex as usize] as usize);
        let corners = welded.enumerate().filter(|&(_, vertex)| is_selected(vertex));
        let mut starts = vec![0; self.welded.len() + 1];
        corners.clone().for_each(|(_, vertex)| starts[vertex] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut sorted = vec![0; total as usize];
        for (corner, vertex) in corners.rev() {
            starts[vertex] -= 1;
            sorted[starts[vertex] as usize] = corner as u32;
        }
        Fans { starts, corners: sorted }
    }

    /// The edges that leave a fan's centre for an endpoint that `is_selected`, each as its
    /// half-edges. `half_edges` is a scratch buffer.
    pub fn iter_edges<'s>(
        &self,
        fan: &[u32],
        is_selected: impl Fn(u32) -> bool,
        half_edges: &'s mut Vec<HalfEdge>,
    ) -> impl Iterator<Item = &'s [HalfEdge]> {
        half_edges.clear();
        for (fan_index, &corner) in fan.iter().enumerate() {
            let [_, b, c] =
                self.get_rotated_vertices(corner).map(|vertex| self.welded[vertex as usize]);
            if (is_selected(b) || is_selected(c))
                && let Some(normal) = self.compute_area_vector(corner / 3).try_normalize()
            {
                let pair = [
                    HalfEdge { end: b, opposite: c, fan_index, normal },
                    HalfEdge { end: c, opposite: b, fan_index, normal: -normal },
                ];
                half_edges.extend(pair.into_iter().filter(|half_edge| is_selected(half_edge.end)));
            }
        }
        half_edges.sort_by_key(|half_edge| (half_edge.end, half_edge.opposite));
        half_edges.chunk_by(|a, b| a.end == b.end)
    }
}

/// The corners at each welded vertex, in compressed sparse row form.
pub(super) struct Fans {
    starts: Vec<u32>,
    corners: Vec<u32>,
}

impl Fans {
    pub fn get_fan(&self, vertex: usize) -> &[u32] {
        &self.corners[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.starts.len() - 1).map(|vertex| self.get_fan(vertex)).filter(|fan| !fan.is_empty())
    }
}

/// The two faces that meet at an edge, unless it is a boundary or is non-manifold. A face that
/// is stored twice, once for each side, counts once.
pub(super) fn get_face_pair(edge: &[HalfEdge]) -> Option<[&HalfEdge; 2]> {
    let first = edge.first()?;
    let last = edge.last()?;
    let face_count = edge.chunk_by(|a, b| a.opposite == b.opposite).count();
    (face_count == 2).then_some([first, last])
}
