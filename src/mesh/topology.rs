//! Connectivity and orientation: finds the outward side of each face, whatever its winding.
//!
//! A *patch* is a set of faces that are connected by manifold edges, those with exactly two faces.
//! Each patch is oriented by an area-weighted majority of its faces. Patches that close each other's
//! non-manifold edges are merged into a *shell*, which is oriented by the sign of its volume and by
//! whether it is the wall of a cavity.

use glam::DVec3;

use super::disjoint_sets::DisjointSets;
use super::geometry::Mesh;
use super::nesting::find_cavities;
use super::weld::weld_with_tolerance;

/// How the faces of a surface are wound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Winding {
    /// Adjacent faces agree, and closed surfaces wind anticlockwise as seen from outside.
    #[default]
    Consistent,
    /// Adjacent faces agree, but closed surfaces wind clockwise.
    InsideOut,
    /// Some faces wind against the others.
    Mixed,
}

impl std::fmt::Display for Winding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Consistent => "consistent",
            Self::InsideOut => "inside out",
            Self::Mixed => "mixed",
        })
    }
}

pub(super) struct Topology {
    /// For each triangle, whether its winding makes it face inwards.
    pub is_flipped: Vec<bool>,
    pub is_closed: bool,
    pub winding: Winding,
    pub body_count: usize,
}

/// One face's side of an edge.
#[derive(Clone, Copy, Default)]
struct HalfEdge {
    ends: [u32; 2],
    face: u32,
    /// Whether the face traverses the edge from the lower vertex index to the higher.
    is_ascending: bool,
}

/// The totals of a patch or a shell, stored at the index of its root face.
#[derive(Clone, Copy, Default)]
struct Shell {
    is_open: bool,
    /// The area that is wound like the root face, minus the area that is wound against it.
    signed_area: f64,
    /// Six times the signed volume.
    volume: f64,
}

/// The triangles of a mesh on welded vertices, excluding degenerate and out-of-range ones.
struct WeldedFaces<'a> {
    mesh: &'a Mesh,
    center: DVec3,
    faces: Vec<[u32; 3]>,
    /// For each face, its index in the mesh's triangles.
    triangle_indices: Vec<usize>,
}

impl<'a> WeldedFaces<'a> {
    fn from_mesh(mesh: &'a Mesh) -> Self {
        let welded = weld_with_tolerance(mesh);
        let (triangle_indices, faces) = mesh
            .triangles
            .iter()
            .enumerate()
            .filter_map(|(index, triangle)| {
                let [a, b, c] = triangle.map(|vertex| welded.get(vertex as usize).copied());
                let face @ [a, b, c] = [a?, b?, c?];
                (a != b && b != c && c != a).then_some((index, face))
            })
            .unzip();
        let (min, max) = mesh.compute_bounds();
        let center = min.as_dvec3().midpoint(max.as_dvec3());
        Self { mesh, center, faces, triangle_indices }
    }

    /// The corners of a face, relative to the centre of the bounds.
    #[inline]
    fn get_corners(&self, face: usize) -> [DVec3; 3] {
        self.faces[face].map(|vertex| self.mesh.positions[vertex as usize].as_dvec3() - self.center)
    }
}

/// The normal of a triangle, with a length of twice its area.
fn compute_area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

fn get_sign(is_negative: bool) -> f64 {
    if is_negative { -1.0 } else { 1.0 }
}

impl Topology {
    pub fn from_mesh(mesh: &Mesh) -> Self {
        let welded = WeldedFaces::from_mesh(mesh);
        let face_count = welded.faces.len();
        let half_edges = sort_half_edges(&welded.faces, mesh.positions.len());
        let edges = half_edges.chunk_by(|a, b| a.ends == b.ends);

        // Orient each patch like the majority of its area.
        let (mut sets, mut opposes_patch) = find_patches(face_count, edges.clone());
        let mut shells = vec![Shell::default(); face_count];
        for (face, &is_opposed) in opposes_patch.iter().enumerate() {
            let area = compute_area_vector(welded.get_corners(face)).length();
            shells[sets.find_root(face as u32) as usize].signed_area += get_sign(is_opposed) * area;
        }
        for (face, is_opposed) in (0..).zip(&mut opposes_patch) {
            *is_opposed ^= shells[sets.find_root(face) as usize].signed_area < 0.0;
        }

        let EdgeSummary { is_closed, is_balanced } =
            join_patches(edges, &opposes_patch, &mut sets, &mut shells);
        let roots: Vec<_> = (0..face_count as u32).map(|face| sets.find_root(face)).collect();
        for (face, &root) in roots.iter().enumerate() {
            let corners = welded.get_corners(face);
            let volume = corners[0].dot(compute_area_vector(corners));
            shells[root as usize].is_open |= shells[face].is_open;
            shells[root as usize].volume += get_sign(opposes_patch[face]) * volume;
        }

        // Orient each closed shell by its volume, and all open shells together by theirs.
        let shell_roots = (0..face_count).filter(|&face| roots[face] as usize == face);
        let closed_roots: Vec<_> = shell_roots
            .clone()
            .filter(|&root| !shells[root].is_open && shells[root].volume != 0.0)
            .collect();
        let closed_triangles = (0..face_count).filter_map(|face| {
            let shell_index = closed_roots.binary_search(&(roots[face] as usize)).ok()?;
            Some((shell_index, welded.get_corners(face)))
        });
        // If the nesting test is too expensive, the stored winding decides what is a cavity.
        let is_cavity = find_cavities(closed_roots.len(), &closed_triangles).unwrap_or_else(|| {
            closed_roots.iter().map(|&root| shells[root].volume < 0.0).collect()
        });
        let open_shells =
            shell_roots.clone().map(|root| shells[root]).filter(|shell| shell.is_open);
        let open_volume: f64 = open_shells.map(|shell| shell.volume).sum();
        let mut is_inverted = vec![open_volume < 0.0; face_count];
        for (&root, &is_cavity) in closed_roots.iter().zip(&is_cavity) {
            is_inverted[root] = (shells[root].volume < 0.0) != is_cavity;
        }

        let inverted_count = closed_roots.iter().filter(|&&root| is_inverted[root]).count();
        let winding = match inverted_count {
            _ if opposes_patch.contains(&true) || !is_balanced => Winding::Mixed,
            0 => Winding::Consistent,
            _ if inverted_count == closed_roots.len() => Winding::InsideOut,
            _ => Winding::Mixed,
        };
        let mut is_flipped = vec![false; mesh.triangles.len()];
        for (face, &triangle) in welded.triangle_indices.iter().enumerate() {
            is_flipped[triangle] = opposes_patch[face] != is_inverted[roots[face] as usize];
        }
        let cavity_count = is_cavity.iter().filter(|&&is_cavity| is_cavity).count();
        let body_count = shell_roots.count() - cavity_count;
        Self { is_flipped, is_closed: is_closed && face_count > 0, winding, body_count }
    }
}

/// The half-edges of all faces, grouped by edge with a counting sort on the lower vertex index.
fn sort_half_edges(faces: &[[u32; 3]], vertex_count: usize) -> Vec<HalfEdge> {
    let mut offsets = vec![0; vertex_count + 1];
    for &[a, b, c] in faces {
        for lower in [a.min(b), b.min(c), c.min(a)] {
            offsets[lower as usize + 1] += 1;
        }
    }
    (0..vertex_count).for_each(|vertex| offsets[vertex + 1] += offsets[vertex]);
    let mut sorted = vec![HalfEdge::default(); 3 * faces.len()];
    for (face, &[a, b, c]) in (0..).zip(faces) {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let ends = [from.min(to), from.max(to)];
            sorted[offsets[ends[0] as usize]] = HalfEdge { ends, face, is_ascending: from < to };
            offsets[ends[0] as usize] += 1;
        }
    }
    for fan in sorted.chunk_by_mut(|a, b| a.ends[0] == b.ends[0]) {
        fan.sort_by_key(|half_edge| half_edge.ends[1]);
    }
    sorted
}

/// Joins faces across manifold edges. Also returns, for each face, whether it is wound against the
/// first face of its patch.
fn find_patches<'a>(
    face_count: usize,
    edges: impl Iterator<Item = &'a [HalfEdge]>,
) -> (DisjointSets, Vec<bool>) {
    let mut patches = DisjointSets::new(face_count);
    // Each face has two members: its front and its back.
    let mut sides = DisjointSets::new(2 * face_count);
    for edge in edges {
        if let [a, b] = edge {
            let parity = u32::from(a.is_ascending == b.is_ascending);
            if patches.find_root(a.face) != patches.find_root(b.face) {
                patches.union(a.face, b.face);
                sides.union(2 * a.face, 2 * b.face + parity);
                sides.union(2 * a.face + 1, 2 * b.face + 1 - parity);
            }
        }
    }
    (patches, (0..face_count as u32).map(|face| sides.find_root(2 * face) % 2 == 1).collect())
}

struct EdgeSummary {
    /// No edge is a boundary, that is, has an odd number of faces.
    is_closed: bool,
    /// Once the patches are oriented, every other edge is traversed equally often in each direction.
    is_balanced: bool,
}

/// Merges the patches that close an edge together, and marks those on a boundary as open.
fn join_patches<'a>(
    edges: impl Iterator<Item = &'a [HalfEdge]>,
    opposes_patch: &[bool],
    sets: &mut DisjointSets,
    shells: &mut [Shell],
) -> EdgeSummary {
    let mut is_closed = true;
    let mut is_balanced = true;
    let mut patch_roots = Vec::new();
    for edge in edges {
        let directions = edge.iter().map(|half_edge| {
            if half_edge.is_ascending == opposes_patch[half_edge.face as usize] { -1 } else { 1 }
        });
        let is_boundary = edge.len() % 2 == 1;
        is_closed &= !is_boundary;
        is_balanced &= is_boundary || directions.sum::<i32>() == 0;
        if edge.len() != 2 {
            patch_roots.clear();
            patch_roots.extend(edge.iter().map(|half_edge| sets.find_root(half_edge.face)));
            patch_roots.sort_unstable();
            let mut unpaired =
                patch_roots.chunk_by(|a, b| a == b).filter(|patch| patch.len() % 2 == 1);
            if let Some(first) = unpaired.next() {
                unpaired.for_each(|other| sets.union(first[0], other[0]));
                shells[first[0] as usize].is_open |= is_boundary;
            }
        }
    }
    EdgeSummary { is_closed, is_balanced }
}
