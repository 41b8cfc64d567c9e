//! Removes transparent surfaces from a mesh, so that the renderer handles only opaque ones.
//!
//! Invisible triangles are removed. A connected component of translucent triangles is removed if it
//! occludes opaque geometry, which is estimated by testing sample points against a bounding box. A
//! *pane* is a nearly planar component, such as a window.

use glam::Vec3;

use super::cutout::{ClassifiedTriangle, Subdivision};
use super::opacity::{Opacity, OpacityClass};
use super::vertex_remap::VertexRemap;
use crate::mesh::{DisjointSets, weld_positions};
use crate::{Mesh, Rgb};

/// The approximate number of opaque points that are tested for occlusion.
const TARGET_SAMPLE_COUNT: usize = 10_000;
/// Points within this fraction of a component's size from its bounds count as touching it, not as
/// inside it.
const CONTACT_MARGIN: f32 = 0.05;
/// A component is a pane if its projected area is more than this fraction of its surface area. The
/// fraction is 0.5 for a sphere.
const MIN_PANE_FLATNESS: f32 = 0.8;

pub(super) struct TransparencyRemoval {
    /// The geometry before removal, which measurements use.
    pub original_mesh: Mesh,
    /// Whether whole surfaces were removed, rather than only regions masked by a texture.
    pub has_removed_parts: bool,
}

/// Removes invisible and occluding translucent triangles, but not their vertices. Returns `None` if
/// `mesh` is unchanged.
pub(super) fn remove_transparent_surfaces(
    mesh: &mut Mesh,
    opacities: &[Opacity],
    vertex_remap: &mut VertexRemap,
) -> Option<TransparencyRemoval> {
    let mut used_opacities =
        mesh.triangle_materials.iter().filter_map(|&material| opacities.get(material as usize));
    if used_opacities.all(is_fully_opaque) {
        return None;
    }
    let Subdivision { mut triangles, midpoints, positions, uvs, .. } =
        Subdivision::from_mesh(mesh, opacities);
    let line_and_point_vertices = mesh.lines.as_flattened().iter().chain(&mesh.points);
    let stroke_positions = line_and_point_vertices.map(|&vertex| positions[vertex as usize]);
    let mut occlusion_flags =
        find_occluding_triangles(&triangles, &positions, stroke_positions).into_iter();
    let original_count = triangles.len();
    let mut has_removed_parts = false;
    triangles.retain(|triangle| {
        let is_occluding =
            triangle.class == OpacityClass::Translucent && occlusion_flags.next() == Some(true);
        let material_class = opacities[triangle.material as usize].class;
        has_removed_parts |= is_occluding || material_class == OpacityClass::Invisible;
        !is_occluding && triangle.class != OpacityClass::Invisible
    });
    if triangles.len() == original_count
        || triangles.len() + mesh.lines.len() + mesh.points.len() == 0
    {
        return None;
    }
    let original_mesh = Mesh {
        origin: mesh.origin,
        positions: std::mem::replace(&mut mesh.positions, positions),
        triangles: std::mem::take(&mut mesh.triangles),
        lines: mesh.lines.clone(),
        points: mesh.points.clone(),
        ..Mesh::default()
    };
    mesh.uvs = uvs;
    (mesh.triangles, mesh.triangle_materials) =
        triangles.iter().map(|triangle| (triangle.corners, triangle.material)).unzip();
    for endpoints in midpoints.iter().map(|endpoints| endpoints.map(|vertex| vertex as usize)) {
        if !mesh.colors.is_empty() {
            let [a, b] = endpoints.map(|vertex| mesh.colors[vertex].to_unit());
            mesh.colors.push(Rgb::from_unit(a.midpoint(b)));
        }
        if !vertex_remap.sources.is_empty() {
            let new_index = vertex_remap.source_vertex_count + vertex_remap.midpoints.len() as u32;
            vertex_remap.midpoints.push(endpoints.map(|vertex| vertex_remap.sources[vertex]));
            vertex_remap.sources.push(new_index);
        }
    }
    Some(TransparencyRemoval { original_mesh, has_removed_parts })
}

fn is_fully_opaque(opacity: &Opacity) -> bool {
    opacity.class == OpacityClass::Opaque && opacity.mask.is_none()
}

/// A translucent triangle, ordered by its connected component.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ComponentTriangle {
    component: u32,
    /// The index among the translucent triangles.
    index: usize,
    corners: [u32; 3],
}

/// Returns, for each translucent triangle, whether its component has opaque geometry inside it or,
/// for a pane, close behind it.
fn find_occluding_triangles(
    triangles: &[ClassifiedTriangle],
    positions: &[Vec3],
    stroke_positions: impl Iterator<Item = Vec3>,
) -> Vec<bool> {
    let triangles_in_class = |class| {
        triangles
            .iter()
            .filter(move |triangle| triangle.class == class)
            .map(|triangle| triangle.corners)
    };
    let get_positions = |corners: [u32; 3]| corners.map(|corner| positions[corner as usize]);
    if triangles_in_class(OpacityClass::Translucent).next().is_none() {
        return Vec::new();
    }
    let centroids = triangles_in_class(OpacityClass::Opaque)
        .map(|corners| get_positions(corners).iter().sum::<Vec3>() / 3.0);
    let opaque_points: Vec<_> = centroids.chain(stroke_positions).collect();
    let mut samples: Vec<_> =
        opaque_points.iter().step_by((opaque_points.len() / TARGET_SAMPLE_COUNT) | 1).collect();
    samples.sort_by(|a, b| a.x.total_cmp(&b.x));

    let welded = weld_positions(positions);
    let mut sets = DisjointSets::new(welded.len());
    for [a, b, c] in triangles_in_class(OpacityClass::Translucent)
        .map(|corners| corners.map(|vertex| welded[vertex as usize]))
    {
        sets.union(a, b);
        sets.union(a, c);
    }
    let mut translucent: Vec<_> = triangles_in_class(OpacityClass::Translucent)
        .enumerate()
        .map(|(index, corners)| {
            let component = sets.find_root(welded[corners[0] as usize]);
            ComponentTriangle { component, index, corners }
        })
        .collect();
    translucent.sort_unstable();
    let mut is_occluding = vec![false; translucent.len()];
    for component in translucent.chunk_by(|a, b| a.component == b.component) {
        let [min, max] = compute_occlusion_bounds(
            component.iter().map(|triangle| get_positions(triangle.corners)),
        );
        let start = samples.partition_point(|sample| sample.x < min.x);
        let mut candidates = samples[start..].iter().take_while(|sample| sample.x <= max.x);
        if candidates.any(|sample| sample.cmpge(min).all() && sample.cmple(max).all()) {
            for triangle in component {
                is_occluding[triangle.index] = true;
            }
        }
    }
    is_occluding
}

/// Returns the minimum and maximum corners of the box in which a component occludes geometry.
fn compute_occlusion_bounds(triangles: impl Iterator<Item = [Vec3; 3]> + Clone) -> [Vec3; 2] {
    let [min, max] = triangles
        .clone()
        .flatten()
        .fold([Vec3::MAX, Vec3::MIN], |[min, max], corner| [min.min(corner), max.max(corner)]);
    let area_vectors = triangles.map(|[a, b, c]| (b - a).cross(c - a));
    let projected_area =
        area_vectors.clone().fold(Vec3::ZERO, |sum, area| sum + area * sum.dot(area).signum());
    let is_pane =
        projected_area.length() > MIN_PANE_FLATNESS * area_vectors.map(Vec3::length).sum::<f32>();
    let size = max - min;
    let margin = if is_pane {
        projected_area.normalize_or_zero().abs() * size.max_element()
    } else {
        Vec3::ZERO
    };
    let margin = margin - size * CONTACT_MARGIN;
    [min - margin, max + margin]
}
