//! Vertex normals that are smooth across gentle edges and split at creases.
//!
//! At most vertices of a large mesh the face normals nearly agree, and their area-weighted mean is
//! used. Only the other, *rough* vertices need adjacency. The fan of a rough vertex is divided at
//! creases into *sectors*, and each sector gets a mean weighted by corner angle and by the area of
//! each face's *planar region*, the connected set of faces that are coplanar with it.

use glam::Vec3;
use rayon::prelude::*;

use super::Mesh;
use super::disjoint_sets::DisjointSets;
use super::surface::{CREASE_COSINE, Fans, Surface, get_face_pair};

/// The squared cosine of 3 degrees: a vertex is rough if a face deviates more from its mean.
const ROUGH_COSINE_SQUARED: f32 = 0.997_26;

/// A planar region ignores neighbours that are this many times smaller, such as a fillet's strips.
const DOMINANT_AREA_RATIO: f32 = 4.0;

impl Mesh {
    /// Fills `normals` if it is empty, and splits the vertices that lie on a crease. Returns the
    /// vertex that each new one copies.
    pub(crate) fn derive_normals(&mut self) -> Vec<u32> {
        if !self.normals.is_empty() {
            return Vec::new();
        }
        let surface = Surface::new(self);
        let mut normals = self.compute_mean_normals(&surface);
        let is_rough = self.find_rough_vertices(&surface, &normals);
        let splits = if is_rough.contains(&true) {
            self.refine_normals(
                &surface,
                &surface.build_fans(|vertex| is_rough[vertex]),
                &mut normals,
            )
        } else {
            VertexSplits::default()
        };
        self.normals = normals;
        append_copies(&mut self.positions, &splits.sources);
        append_copies(&mut self.colors, &splits.sources);
        append_copies(&mut self.uvs, &splits.sources);
        for (corner, vertex) in splits.remapped_corners {
            self.triangles.as_flattened_mut()[corner as usize] = vertex;
        }
        splits.sources
    }

    fn compute_mean_normals(&self, surface: &Surface) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; self.positions.len()];
        for (triangle, face) in self.triangles.iter().zip(0..) {
            let area = surface.compute_area_vector(face);
            for &vertex in triangle {
                normals[surface.welded[vertex as usize] as usize] += area;
            }
        }
        // In reverse, because a vertex is welded to an earlier one.
        for (vertex, &representative) in surface.welded.iter().enumerate().rev() {
            normals[vertex] = normals[representative as usize].normalize_or(Vec3::Z);
        }
        normals
    }

    /// Marks the welded vertices at which some face normal deviates from the mean.
    fn find_rough_vertices(&self, surface: &Surface, means: &[Vec3]) -> Vec<bool> {
        let faces = self.triangles.par_iter().enumerate().with_min_len(1 << 14);
        let deviates: Vec<[bool; 3]> = faces
            .map(|(face, triangle)| {
                let area = surface.compute_area_vector(face as u32);
                triangle.map(|vertex| {
                    let projection = area.dot(means[vertex as usize]);
                    projection * projection.abs() < ROUGH_COSINE_SQUARED * area.length_squared()
                })
            })
            .collect();
        let mut is_rough = vec![false; means.len()];
        for (&vertex, &deviates) in
            self.triangles.as_flattened().iter().zip(deviates.as_flattened())
        {
            if deviates {
                is_rough[surface.welded[vertex as usize] as usize] = true;
            }
        }
        is_rough
    }

    /// Computes a normal for each corner in `fans`, and splits vertices whose corners disagree.
    fn refine_normals(
        &self,
        surface: &Surface,
        fans: &Fans,
        normals: &mut Vec<Vec3>,
    ) -> VertexSplits {
        let Regions { region_areas, sectors } = self.find_regions(surface, fans);
        let mut splits = VertexSplits::default();
        let mut sectors = sectors.as_slice();
        let mut corners = Vec::new();
        for fan in fans.iter() {
            let (fan_sectors, remaining) = sectors.split_at(fan.len());
            sectors = remaining;
            corners.clear();
            corners.extend(fan.iter().zip(fan_sectors).filter_map(|(&index, &sector)| {
                let [u, v] = surface.get_edge_vectors(index);
                Some(Corner {
                    normal: surface.compute_area_vector(index / 3).try_normalize()?,
                    index,
                    sector,
                    vertex: self.triangles.as_flattened()[index as usize],
                    angle: libm::atan2f(u.cross(v).length(), u.dot(v)),
                    region_area: region_areas[index as usize / 3],
                })
            }));
            corners.sort_by_key(|corner| corner.sector);
            corners.chunk_by_mut(|a, b| a.sector == b.sector).for_each(smooth_sector);
            splits.assign_normals(&mut corners, normals);
        }
        splits
    }

    fn find_regions(&self, surface: &Surface, fans: &Fans) -> Regions {
        let mut planar_regions = DisjointSets::new(self.triangles.len());
        let mut sectors = Vec::new();
        let mut sector_sets = DisjointSets::default();
        let mut half_edges = Vec::new();
        for fan in fans.iter() {
            sector_sets.reset(fan.len());
            for edge in surface.iter_edges(fan, |_| true, &mut half_edges) {
                let Some([a, b]) = get_face_pair(edge).filter(|[a, b]| a.is_smooth_with(b)) else {
                    continue;
                };
                for half_edge in &edge[1..] {
                    sector_sets.union(a.fan_index as u32, half_edge.fan_index as u32);
                    if a.is_coplanar_with(b) {
                        planar_regions.union(fan[a.fan_index] / 3, fan[half_edge.fan_index] / 3);
                    }
                }
            }
            sectors.extend((0..fan.len() as u32).map(|fan_index| sector_sets.find_root(fan_index)));
        }
        let faces = 0..self.triangles.len() as u32;
        let mut areas = vec![0.0; faces.len()];
        for face in faces.clone() {
            areas[planar_regions.find_root(face) as usize] +=
                surface.compute_area_vector(face).length();
        }
        let region_areas =
            faces.map(|face| areas[planar_regions.find_root(face) as usize]).collect();
        Regions { region_areas, sectors }
    }
}

struct Regions {
    /// For each face, the area of its planar region.
    region_areas: Vec<f32>,
    /// For each corner of each fan, in order, the id of its sector within that fan.
    sectors: Vec<u32>,
}

struct Corner {
    index: u32,
    vertex: u32,
    sector: u32,
    normal: Vec3,
    angle: f32,
    region_area: f32,
}

/// Replaces the face normals of a sector by their mean, with the sign that matches each face.
fn smooth_sector(sector: &mut [Corner]) {
    let max_area = sector.iter().map(|corner| corner.region_area).fold(0.0, f32::max);
    let dominant_corners =
        sector.iter().filter(|corner| corner.region_area * DOMINANT_AREA_RATIO >= max_area);
    let sum = dominant_corners.fold(Vec3::ZERO, |sum, corner| {
        let weight = corner.angle * corner.region_area / max_area;
        sum + corner.normal * weight.copysign(sum.dot(corner.normal))
    });
    let mean = sum.normalize_or_zero();
    for corner in sector {
        // At the tip of a cone no edge is a crease, but the mean is far from every face normal.
        let projection = mean.dot(corner.normal);
        if projection.abs() > CREASE_COSINE * CREASE_COSINE {
            corner.normal = mean * projection.signum();
        }
    }
}

/// The vertices that are duplicated at creases.
#[derive(Default)]
struct VertexSplits {
    /// The vertex that each new one copies.
    sources: Vec<u32>,
    /// `(corner, new_vertex)` pairs.
    remapped_corners: Vec<(u32, u32)>,
}

impl VertexSplits {
    /// Each vertex keeps one of its corners' normals, and is copied for every other.
    fn assign_normals(&mut self, corners: &mut [Corner], normals: &mut Vec<Vec3>) {
        corners.sort_by_key(|corner| (corner.vertex, corner.normal.to_array().map(f32::to_bits)));
        for vertex_corners in corners.chunk_by(|a, b| a.vertex == b.vertex) {
            let Corner { vertex, normal, .. } = vertex_corners[0];
            normals[vertex as usize] = normal;
            for split_corners in vertex_corners.chunk_by(|a, b| a.normal == b.normal).skip(1) {
                self.remapped_corners.extend(
                    split_corners.iter().map(|corner| (corner.index, normals.len() as u32)),
                );
                self.sources.push(vertex);
                normals.push(split_corners[0].normal);
            }
        }
    }
}

fn append_copies<T: Copy>(attribute: &mut Vec<T>, sources: &[u32]) {
    if !attribute.is_empty() {
        attribute.reserve_exact(sources.len());
        for &source in sources {
            attribute.push(attribute[source as usize]);
        }
    }
}
