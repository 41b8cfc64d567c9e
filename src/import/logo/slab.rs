//! Extrudes a region to a *slab*: a closed solid with a front cap, a back cap and side walls.

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::region::Region;
use crate::{MaterialProperties, Mesh};

/// Extrudes `region` to a slab centred on `z = 0`, or to a single cap if `thickness` is zero.
///
/// `to_model` converts grid coordinates to model coordinates. `depth_fraction` maps a polygon's
/// stroke width to the fraction of `thickness` that it gets. All front caps are coplanar.
pub(super) fn extrude_region(
    region: &Region,
    to_model: impl Fn(Vec2) -> Vec2,
    thickness: f32,
    depth_fraction: impl Fn(f32) -> f32,
) -> Mesh {
    // A slab is closed, so its back faces never show. A single cap has no other side to hide them.
    let material = MaterialProperties {
        is_unlit: true,
        is_double_sided: thickness == 0.0,
        ..MaterialProperties::DEFAULT
    };
    let mut mesh = Mesh { material_properties: vec![material], ..Mesh::default() };
    for (polygon, stroke_width) in region.split_polygons() {
        let (points, cap) = polygon.triangulate();
        let positions_at =
            |z: f32| points.iter().map(|&point| to_model(point).extend(z)).collect::<Vec<_>>();
        let front = mesh.positions.len() as u32;
        let back = (mesh.positions.len() + points.len()) as u32;
        mesh.positions.extend(positions_at(thickness / 2.0));
        mesh.triangles.extend(cap.iter().map(|corners| corners.map(|corner| front + corner)));
        if thickness == 0.0 {
            continue;
        }
        mesh.positions.extend(positions_at(thickness * (0.5 - depth_fraction(stroke_width))));
        mesh.triangles.extend(cap.iter().map(|&[a, b, c]| [back + c, back + b, back + a]));
        let edges = cap.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let edge_set: FxHashSet<_> = edges.clone().collect();
        // An edge without an opposite half-edge is on the boundary, and gets a wall.
        for (a, b) in edges.filter(|&(a, b)| !edge_set.contains(&(b, a))) {
            mesh.triangles
                .extend([[back + a, back + b, front + b], [back + a, front + b, front + a]]);
        }
    }
    mesh
}
