//! Alpha cutout: subdivides triangles along the outline in an alpha mask, such as that of a leaf.
//!
//! The *outline* is the boundary between texels that pass the mask's cutoff and texels that fail
//! it. Edges are bisected until each is either clear of the outline or shorter than a minimum. The
//! decision depends only on the edge itself, so adjacent triangles agree and no cracks open.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::opacity::{AlphaMask, Opacity, OpacityClass};
use crate::{Mesh, Texture};

/// The minimum length of an edge to split, as a fraction of the model's size. It is much smaller
/// than a character cell.
const MIN_EDGE_FRACTION: f32 = 1.0 / 192.0;
/// A model that would need more added triangles than this is subdivided more coarsely.
const MAX_ADDED_TRIANGLES: usize = 200_000;
/// Cutoffs are quantised to this many levels, which bounds the binary masks for each texture.
const CUTOFF_LEVELS: f32 = 32.0;
/// A triangle is sampled at the centroids of a regular subdivision with this many rows.
const SAMPLES_PER_EDGE: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct ClassifiedTriangle {
    pub corners: [u32; 3],
    pub material: u32,
    pub class: OpacityClass,
}

/// An alpha texture thresholded at one cutoff.
struct BinaryMask<'a> {
    texture: &'a Texture,
    passes_cutoff: Vec<bool>,
    /// The distance from each texel to the outline, in texels. Empty if there is no outline.
    outline_distances: Vec<u16>,
}

impl<'a> BinaryMask<'a> {
    fn new(texture: &'a Texture, level: u8) -> Self {
        let min_alpha = f32::from(level) / CUTOFF_LEVELS * 255.0;
        let passes_cutoff: Vec<_> =
            texture.pixels().iter().map(|texel| f32::from(texel.0[0]) >= min_alpha).collect();
        let has_outline = passes_cutoff.contains(&!passes_cutoff[0]);
        let outline_distances = if has_outline {
            compute_outline_distances(&passes_cutoff, texture.size())
        } else {
            Vec::new()
        };
        Self { texture, passes_cutoff, outline_distances }
    }

    /// Returns the length in texels of the edge between two texture coordinates, or `None` if the
    /// edge is too short to reach the outline.
    fn measure_edge_near_outline(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let size = Vec2::from(self.texture.size().map(|side| side as f32));
        let length = ((to - from) * size).length();
        let distance = *self.outline_distances.get(self.texture.index(from.midpoint(to)))?;
        (length > f32::from(distance) + 1.0).then_some(length)
    }
}

/// Returns the indices of the 3×3 block around `texel`, wrapping at the borders as a texture may.
fn get_neighborhood(texel: usize, [width, height]: [usize; 2]) -> [[usize; 3]; 3] {
    let columns = get_adjacent_indices(texel % width, width);
    let rows = get_adjacent_indices(texel / width, height);
    rows.map(|y| columns.map(|x| y * width + x))
}

fn get_adjacent_indices(index: usize, len: usize) -> [usize; 3] {
    [index.checked_sub(1).unwrap_or(len - 1), index, (index + 1) % len]
}

/// Computes the Chebyshev distance transform of the outline by breadth-first search.
fn compute_outline_distances(passes_cutoff: &[bool], size: [usize; 2]) -> Vec<u16> {
    let mut distances = vec![u16::MAX; passes_cutoff.len()];
    let mut queue = Vec::new();
    for texel in 0..distances.len() {
        let neighborhood = get_neighborhood(texel, size);
        if neighborhood
            .as_flattened()
            .iter()
            .any(|&other| passes_cutoff[other] != passes_cutoff[texel])
        {
            distances[texel] = 0;
            queue.push(texel);
        }
    }
    let mut next = 0;
    while let Some(&texel) = queue.get(next) {
        for &other in get_neighborhood(texel, size).as_flattened() {
            if distances[other] == u16::MAX {
                distances[other] = distances[texel] + 1;
                queue.push(other);
            }
        }
        next += 1;
    }
    distances
}

/// Identifies a [`BinaryMask`] by its texture and its quantised cutoff.
fn get_mask_key(mask: &AlphaMask) -> (*const Texture, u8) {
    (Arc::as_ptr(&mask.texture), (mask.cutoff * CUTOFF_LEVELS).ceil() as u8)
}

/// A mesh subdivided so that each triangle has a single opacity class.
#[derive(Default)]
pub(super) struct Subdivision {
    pub triangles: Vec<ClassifiedTriangle>,
    /// For each new vertex, the endpoints of the edge that it bisects.
    pub midpoints: Vec<[u32; 2]>,
    /// The original vertices, followed by the new ones.
    pub positions: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    added_triangle_count: usize,
    midpoint_indices: FxHashMap<[u32; 2], u32>,
    /// The passing samples discarded so far, minus the failing samples kept. Diffusing this error
    /// preserves the density of leaves that are too small to subdivide.
    coverage_error: isize,
}

impl Subdivision {
    pub fn from_mesh(mesh: &Mesh, opacities: &[Opacity]) -> Self {
        let mut binary_masks = BTreeMap::new();
        for mask in opacities.iter().filter_map(|opacity| opacity.mask.as_ref()) {
            binary_masks
                .entry(get_mask_key(mask))
                .or_insert_with_key(|&(_, level)| BinaryMask::new(&mask.texture, level));
        }
        let (min, max) = mesh.compute_bounds();
        let mut min_edge_length =
            ((max - min).max_element() * MIN_EDGE_FRACTION).max(f32::MIN_POSITIVE);
        loop {
            let mut subdivision = Self {
                positions: mesh.positions.clone(),
                uvs: mesh.uvs.clone(),
                ..Self::default()
            };
            let mut triangles = mesh.triangles.iter().zip(&mesh.triangle_materials);
            let is_within_limit = triangles.all(|(&corners, &material)| {
                let Opacity { class, mask } = &opacities[material as usize];
                let triangle = ClassifiedTriangle { corners, material, class: *class };
                match mask.as_ref().filter(|_| !mesh.uvs.is_empty()) {
                    Some(mask) => subdivision.subdivide_triangle(
                        triangle,
                        &binary_masks[&get_mask_key(mask)],
                        mask.class_below_cutoff,
                        min_edge_length,
                    ),
                    None => subdivision.triangles.push(triangle),
                }
                subdivision.added_triangle_count < MAX_ADDED_TRIANGLES
            });
            if is_within_limit {
                return subdivision;
            }
            min_edge_length *= 2.0;
        }
    }

    fn subdivide_triangle(
        &mut self,
        triangle: ClassifiedTriangle,
        binary_mask: &BinaryMask,
        class_below_cutoff: OpacityClass,
        min_edge_length: f32,
    ) {
        let mut stack = vec![triangle.corners];
        while let Some([a, b, c]) = stack.pop() {
            let edges = [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter_map(|corners| {
                let [from, to, _] = corners.map(|corner| corner as usize);
                let length = binary_mask.measure_edge_near_outline(self.uvs[from], self.uvs[to])?;
                let is_long = self.positions[from].distance(self.positions[to]) > min_edge_length;
                is_long.then_some((length, corners))
            });
            match edges.max_by(|(left, _), (right, _)| left.total_cmp(right)) {
                Some((_, [a, b, c])) if self.added_triangle_count < MAX_ADDED_TRIANGLES => {
                    self.added_triangle_count += 1;
                    let midpoint = self.split_edge(a, b);
                    stack.extend([[midpoint, b, c], [a, midpoint, c]]);
                }
                _ => {
                    let class = if self.passes_alpha_test([a, b, c], binary_mask) {
                        triangle.class
                    } else {
                        class_below_cutoff
                    };
                    self.triangles.push(ClassifiedTriangle {
                        corners: [a, b, c],
                        class,
                        ..triangle
                    });
                }
            }
        }
    }

    /// Returns the index of the midpoint of the edge from `a` to `b`, creating it on first use.
    fn split_edge(&mut self, a: u32, b: u32) -> u32 {
        *self.midpoint_indices.entry([a.min(b), a.max(b)]).or_insert_with(|| {
            self.midpoints.push([a, b]);
            self.positions.push(self.positions[a as usize].midpoint(self.positions[b as usize]));
            self.uvs.push(self.uvs[a as usize].midpoint(self.uvs[b as usize]));
            self.positions.len() as u32 - 1
        })
    }

    /// Whether most samples of a triangle pass the cutoff, after error diffusion.
    fn passes_alpha_test(&mut self, corners: [u32; 3], binary_mask: &BinaryMask) -> bool {
        let [a, b, c] = corners.map(|corner| self.uvs[corner as usize]);
        let sample_count = SAMPLES_PER_EDGE * SAMPLES_PER_EDGE;
        let passing_samples = (0..sample_count).filter(|sample| {
            let cell =
                Vec2::new((sample % SAMPLES_PER_EDGE) as f32, (sample / SAMPLES_PER_EDGE) as f32);
            let point = (cell + 1.0 / 3.0) / SAMPLES_PER_EDGE as f32;
            // Reflect the far half of the unit square into the triangle.
            let Vec2 { x, y } = if point.element_sum() > 1.0 { 1.0 - point } else { point };
            binary_mask.passes_cutoff[binary_mask.texture.index(a + (b - a) * x + (c - a) * y)]
        });
        self.coverage_error += passing_samples.count() as isize;
        let passes = 2 * self.coverage_error > sample_count as isize;
        if passes {
            self.coverage_error -= sample_count as isize;
        }
        passes
    }
}
