//! Morphing and linear blend skinning of a finished mesh. Its topology and creases do not change.

use glam::{Affine3A, DMat4, DVec3, Mat3A, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use super::rig::RigVertex;
use super::rig::{Influence, JaggedArray, Joint, Rig};
use crate::Mesh;

/// A vertex in its bind pose, before skinning.
struct BindVertex {
    position: Vec3,
    normal: Vec3,
    influence_set: u32,
}

pub(super) struct Deformer {
    origin: DVec3,
    joints: Vec<Joint>,
    influence_sets: JaggedArray<Influence>,
    vertices: Vec<BindVertex>,
    /// For each morph target, the vertices that it displaces and their offsets.
    morph_targets: Vec<Vec<(u32, Vec3)>>,
    /// The vertices whose normals are recomputed from their faces, because those faces are morphed
    /// or the rest transform is singular.
    recomputed_normals: Vec<RecomputedNormal>,
    /// The faces adjacent to those vertices.
    adjacent_faces: Vec<AdjacentFace>,
}

struct RecomputedNormal {
    vertex: u32,
    /// The vertex at which face normals are summed. Duplicates along a UV seam share the first of
    /// them.
    accumulator: u32,
}

struct AdjacentFace {
    corners: [u32; 3],
    /// The accumulator vertex of each corner whose normal is recomputed.
    accumulators: [Option<u32>; 3],
}

impl Deformer {
    /// `sources` maps each vertex of `mesh` to a vertex of `rig`. `node_transforms` are the world
    /// transforms at rest.
    pub fn new(rig: Rig, mesh: &Mesh, sources: &[u32], node_transforms: &[DMat4]) -> Self {
        let Rig { joints, influence_sets, vertices, offsets, weights, .. } = rig;
        let mut deformer = Self {
            origin: mesh.origin,
            joints,
            influence_sets,
            vertices: Vec::new(),
            morph_targets: vec![Vec::new(); weights.len()],
            recomputed_normals: Vec::new(),
            adjacent_faces: Vec::new(),
        };
        let joint_matrices = deformer.compute_joint_matrices(node_transforms);
        let rest_transforms: Vec<_> = deformer
            .influence_sets
            .iter()
            .map(|influences| blend_joint_matrices(influences, &joint_matrices))
            .collect();

        let mut is_on_morphed_face = vec![false; sources.len()];
        for corners in &mesh.triangles {
            if corners
                .iter()
                .any(|&vertex| !offsets.get(sources[vertex as usize] as usize).is_empty())
            {
                for &vertex in corners {
                    is_on_morphed_face[vertex as usize] = true;
                }
            }
        }

        let mut accumulators_by_key = FxHashMap::default();
        let mut vertex_accumulators = Vec::new();
        for ((vertex, &source), &normal) in (0..).zip(sources).zip(&mesh.normals) {
            let RigVertex { position, influence_set } = vertices[source as usize];
            for &(target, offset) in offsets.get(source as usize) {
                deformer.morph_targets[target as usize].push((vertex, offset));
            }
            let matrix = rest_transforms[influence_set as usize].matrix3;
            let bind_normal =
                (matrix.transpose() * normal * matrix.determinant().signum()).normalize_or(Vec3::Z);
            deformer.vertices.push(BindVertex { position, normal: bind_normal, influence_set });
            if is_on_morphed_face[vertex as usize] || !matrix.determinant().is_normal() {
                let bits = [position, normal].map(|vector| vector.to_array().map(f32::to_bits));
                let accumulator =
                    *accumulators_by_key.entry((bits, influence_set)).or_insert(vertex);
                deformer.recomputed_normals.push(RecomputedNormal { vertex, accumulator });
                vertex_accumulators.push(Some(accumulator));
            } else {
                vertex_accumulators.push(None);
            }
        }

        for &corners in &mesh.triangles {
            let accumulators = corners.map(|vertex| vertex_accumulators[vertex as usize]);
            if accumulators != [None; 3] {
                deformer.adjacent_faces.push(AdjacentFace { corners, accumulators });
            }
        }
        deformer
    }

    /// Returns each joint's affine matrix, relative to the mesh origin, in column-major order.
    fn compute_joint_matrices(&self, node_transforms: &[DMat4]) -> Vec<[f32; 12]> {
        let to_columns = |joint: &Joint| {
            let matrix = DMat4::from_translation(-self.origin) * joint.matrix(node_transforms);
            Affine3A::from_mat4(matrix.as_mat4()).to_cols_array()
        };
        self.joints.iter().map(to_columns).collect()
    }

    /// Overwrites the positions and normals of a mesh for the given world transforms and morph
    /// `weights`.
    pub fn apply_pose(
        &self,
        node_transforms: &[DMat4],
        weights: &[f64],
        Mesh { positions, normals, .. }: &mut Mesh,
    ) {
        positions.clear();
        positions.extend(self.vertices.iter().map(|vertex| vertex.position));
        for (target, &weight) in
            self.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            for &(vertex, offset) in target {
                positions[vertex as usize] += offset * weight as f32;
            }
        }
        let joints = self.compute_joint_matrices(node_transforms);
        // Consecutive vertices usually share an influence set, and all those of a rigid part do.
        let mut cached_set = None;
        let mut matrix = Affine3A::IDENTITY;
        let mut normal_matrix = Mat3A::IDENTITY;
        normals.clear();
        normals.extend(self.vertices.iter().zip(&mut *positions).map(|(vertex, position)| {
            if cached_set.replace(vertex.influence_set) != Some(vertex.influence_set) {
                matrix = blend_joint_matrices(
                    self.influence_sets.get(vertex.influence_set as usize),
                    &joints,
                );
                normal_matrix = compute_cofactor_matrix(matrix.matrix3);
            }
            let skinned = matrix.transform_point3(*position);
            *position = if skinned.is_finite() { skinned } else { Vec3::ZERO };
            (normal_matrix * vertex.normal).normalize_or(Vec3::Z)
        }));

        for recomputed in &self.recomputed_normals {
            normals[recomputed.vertex as usize] = Vec3::ZERO;
        }
        for face in &self.adjacent_faces {
            let [a, b, c] = face.corners.map(|corner| positions[corner as usize]);
            let area_vector = (b - a).cross(c - a);
            for &accumulator in face.accumulators.iter().flatten() {
                normals[accumulator as usize] += area_vector;
            }
        }
        for &RecomputedNormal { vertex, accumulator } in &self.recomputed_normals {
            normals[vertex as usize] = normals[accumulator as usize].normalize_or(Vec3::Z);
        }
    }
}

#[inline]
fn blend_joint_matrices(influence_set: &[Influence], joints: &[[f32; 12]]) -> Affine3A {
    let mut sum = [0.0; 12];
    for influence in influence_set {
        let matrix = &joints[influence.joint as usize];
        let weight = influence.weight();
        sum = std::array::from_fn(|i| sum[i] + weight * matrix[i]);
    }
    Affine3A::from_cols_array(&sum)
}

/// Returns the matrix that transforms normals. Unlike the inverse transpose, it stays consistent
/// with the winding under a reflection.
fn compute_cofactor_matrix(Mat3A { x_axis: x, y_axis: y, z_axis: z }: Mat3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::cross(y, z), z.cross(x), x.cross(y))
}
