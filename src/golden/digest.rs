//! Hashes and colour moments for the signature. They are stored in goldens, so they must be the same
//! on every machine and in every release.

use glam::{DVec3, DVec4, Vec3};

use crate::{Material, Mesh, Options, Rgb};

/// The increment of `SplitMix64`: 2^64 divided by the golden ratio.
const SPLITMIX_GAMMA: u64 = 0x9e3779b97f4a7c15;
/// Arbitrary weights that project a colour, or a texture coordinate, to a scalar.
const CHANNEL_WEIGHTS: Vec3 = Vec3::new(0.23, 0.47, 0.31);

/// Combines `state` and `word` with the finaliser of `SplitMix64`.
pub(super) fn mix_hash(state: u64, word: u64) -> u64 {
    let x = (state ^ word).wrapping_add(SPLITMIX_GAMMA);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58476d1ce4e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d049bb133111eb);
    x ^ x >> 31
}

/// Maps a hash to the range -1 to 1.
pub(super) fn hash_to_signed_unit(hash: u64) -> f64 {
    hash as i64 as f64 / i64::MAX as f64
}

fn hash_to_hex(words: impl Iterator<Item = u64>) -> String {
    format!("{:016x}", words.fold(0, mix_hash))
}

fn pack_triple([a, b, c]: [u32; 3]) -> u64 {
    (u64::from(a) << 32 | u64::from(b)) ^ u64::from(c).wrapping_mul(SPLITMIX_GAMMA)
}

/// Hashes the exact bits of the positions, normals, indices and origin, in order.
pub(super) fn hash_geometry(mesh: &Mesh) -> String {
    let vectors = mesh.positions.iter().chain(&mesh.normals);
    let vector_bits = vectors.map(|vector| vector.to_array().map(f32::to_bits));
    let origin_bits = mesh.origin.to_array().map(f64::to_bits);
    hash_to_hex(vector_bits.chain(mesh.iter_facet_vertices()).map(pack_triple).chain(origin_bits))
}

/// Hashes `options`, except for the font paths, which depend on the working directory.
pub(super) fn hash_options(options: &Options) -> String {
    let mut options = options.clone();
    options.font = None;
    options.text_font = None;
    let lines = options.iter_flags().map(|(option, value)| format!("{}={value}\n", option.name));
    hash_to_hex(lines.flat_map(String::into_bytes).map(u64::from))
}

/// Projects the surface colour to a scalar, and returns that scalar's three first moments about
/// `center`, in units of `radius`, followed by its mean. A texture contributes its pixels and its
/// coordinates. It returns `None` for a mesh without colours.
pub(super) fn compute_color_moments(mesh: &Mesh, center: DVec3, radius: f64) -> Option<[f64; 4]> {
    if !mesh.has_color() {
        return None;
    }
    let material_values: Vec<_> = mesh.materials.iter().map(hash_material).collect();
    let positions = mesh.get_relative_positions(center);
    let mut weighted_sums = DVec4::ZERO;
    let mut total_weight = 0.0;
    for (facet_index, vertices) in mesh.iter_facet_vertices().enumerate() {
        let material_index = mesh.triangle_materials.get(facet_index).map(|&index| index as usize);
        let material_value = material_index.map_or(0.0, |index| material_values[index]);
        let is_textured =
            material_index.is_some_and(|index| mesh.materials[index].texture.is_some());
        let values = vertices.map(|vertex| {
            material_value + project_vertex_color(mesh, vertex as usize, is_textured)
        });
        let [a, b, c] = vertices.map(|vertex| positions[vertex as usize] / radius);
        let is_triangle = facet_index < mesh.triangles.len();
        let weight = if is_triangle { (b - a).cross(c - a).length() } else { 1e-4 };
        // The mean over a triangle of the product of two linear functions.
        let value_sum: f64 = values.iter().sum();
        let moment =
            (a * values[0] + b * values[1] + c * values[2] + (a + b + c) * value_sum) / 12.0;
        weighted_sums += moment.extend(value_sum / 3.0) * weight;
        total_weight += weight;
    }
    let means = (weighted_sums / total_weight.max(f64::MIN_POSITIVE)).to_array();
    Some(means.map(|mean| (mean * 1e7).round() / 1e7 + 0.0))
}

/// Hashes the texture and the colour of `material` to the range -1 to 1.
fn hash_material(material: &Material) -> f64 {
    let pixels = material.texture.iter().flat_map(|texture| texture.pixels());
    let colors = pixels.chain([&material.color]);
    let words = colors.map(|&Rgb([r, g, b])| u32::from_be_bytes([0, r, g, b]).into());
    hash_to_signed_unit(words.fold(0, mix_hash))
}

fn project_vertex_color(mesh: &Mesh, vertex: usize, is_textured: bool) -> f64 {
    let color = mesh.colors.get(vertex).map_or(0.0, |color| color.to_unit().dot(CHANNEL_WEIGHTS));
    let uv = mesh.uvs.get(vertex).filter(|_| is_textured);
    f64::from(color + uv.map_or(0.0, |uv| uv.dot(CHANNEL_WEIGHTS.truncate())))
}
