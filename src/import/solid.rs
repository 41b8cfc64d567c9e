//! The five Platonic solids, each built as the convex hull of its vertices.

use glam::Vec3;

use crate::error::{format_suggestion, invalid};
use crate::{Mesh, Result};

const PHI: f32 = 1.618_034;
const COPLANAR_TOLERANCE: f32 = 1e-4;

/// The name and generator points of each solid. Its vertices are the generators under every cyclic
/// permutation and sign change of their coordinates.
const SOLIDS: [(&str, &[[f32; 3]]); 5] = [
    ("tetrahedron", &[[1.0, 1.0, 1.0]]),
    ("cube", &[[1.0, 1.0, 1.0]]),
    ("octahedron", &[[1.0, 0.0, 0.0]]),
    ("dodecahedron", &[[1.0, 1.0, 1.0], [0.0, 1.0 / PHI, PHI]]),
    ("icosahedron", &[[0.0, 1.0, PHI]]),
];

pub(super) fn build_platonic_solid(name: &str) -> Result<Mesh> {
    let Some((_, generators)) = SOLIDS.iter().find(|(solid_name, _)| *solid_name == name) else {
        let hint = format_suggestion(name, SOLIDS.map(|(solid_name, _)| solid_name));
        return Err(invalid!("`{name}` is not one of the five Platonic solids{hint}"));
    };
    let mut vertices = Vec::new();
    for &[x, y, z] in *generators {
        for rotated in [[x, y, z], [y, z, x], [z, x, y]] {
            // A tetrahedron has alternate vertices of a cube.
            for signs in
                (0..8_u8).filter(|signs| name != "tetrahedron" || signs.count_ones() % 2 == 0)
            {
                let signs = [1, 2, 4].map(|bit| if signs & bit == 0 { 1.0 } else { -1.0 });
                let vertex = Vec3::from(rotated) * Vec3::from(signs);
                if !vertices.contains(&vertex) {
                    vertices.push(vertex);
                }
            }
        }
    }
    Ok(Mesh { triangles: compute_convex_hull(&vertices), positions: vertices, ..Mesh::default() })
}

/// Computes the convex hull of a few `points` by brute force. Each face is triangulated as a fan
/// from its lowest-numbered vertex.
fn compute_convex_hull(points: &[Vec3]) -> Vec<[u32; 3]> {
    let count = points.len();
    let mut triangles = Vec::new();
    for a in 0..count {
        for b in a + 1..count {
            for c in a + 1..count {
                if b != c && is_hull_fan_triangle(points, [a, b, c]) {
                    triangles.push([a as u32, b as u32, c as u32]);
                }
            }
        }
    }
    triangles
}

/// Whether `a` is the lowest-numbered vertex of a hull face, and `b` to `c` is an anticlockwise
/// edge of that face.
fn is_hull_fan_triangle(points: &[Vec3], [a, b, c]: [usize; 3]) -> bool {
    let normal = (points[b] - points[a]).cross(points[c] - points[a]);
    let inward = normal.cross(points[c] - points[b]);
    points.iter().enumerate().all(|(i, &point)| {
        let plane_distance = normal.dot(point - points[a]);
        let is_in_fan_order = i >= a && inward.dot(point - points[b]) > -COPLANAR_TOLERANCE;
        plane_distance < -COPLANAR_TOLERANCE
            || plane_distance < COPLANAR_TOLERANCE && is_in_fan_order
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_have_expected_vertex_count_edge_count_and_volume() {
        let root5 = 5_f64.sqrt();
        for (name, vertices, edges, volume) in [
            ("tetrahedron", 4, 6, 8.0 / 3.0),
            ("cube", 8, 12, 8.0),
            ("octahedron", 6, 12, 4.0 / 3.0),
            ("dodecahedron", 20, 30, 10.0 + 2.0 * root5),
            ("icosahedron", 12, 30, 10.0 * (3.0 + root5) / 3.0),
        ] {
            let mesh = build_platonic_solid(name).unwrap();
            assert_eq!(
                (mesh.positions.len(), mesh.extract_edges().sharp.len()),
                (vertices, edges),
                "{name}"
            );
            assert!((mesh.measure().volume - volume).abs() < 1e-5, "{name}");
        }
    }
}
