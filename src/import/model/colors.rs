//! Colour operations shared by the model readers.

use glam::{Vec2, Vec3};

use crate::mesh::MaterialMaps;
use crate::{Material, MaterialProperties, Mesh, Rgb};

/// The material for parts of a coloured model that specify none.
pub(super) const DEFAULT_MATERIAL: Material =
    Material { color: Rgb::from_hex(0xcc_cc_cc), texture: None };

pub(super) fn multiply_colors(a: Rgb, b: Rgb) -> Rgb {
    Rgb::from_unit(a.to_unit() * b.to_unit())
}

/// Assigns `colors[i]` to triangle `i`, creating one material for each distinct colour.
pub(super) fn set_triangle_colors(mesh: &mut Mesh, colors: &[Rgb]) {
    let mut distinct = colors.to_vec();
    distinct.dedup();
    distinct.sort_unstable();
    distinct.dedup();
    mesh.triangle_materials =
        colors.iter().map(|color| distinct.partition_point(|other| other < color) as u32).collect();
    mesh.materials =
        distinct.into_iter().map(|color| Material { color, ..DEFAULT_MATERIAL }).collect();
}

fn is_uniform_grey(mut colors: impl Iterator<Item = Rgb>) -> bool {
    let Some(first @ Rgb([r, g, b])) = colors.next() else { return true };
    r == g && g == b && colors.all(|color| color == first)
}

/// The base colour plus the emission of a material at `uv`, for lines and points, which are not
/// shaded. A sum that is too bright is scaled down, so that it keeps its hue.
pub(super) fn compute_stroke_color(mesh: &Mesh, material_index: usize, uv: Option<Vec2>) -> Rgb {
    let Material { color, texture } = &mesh.materials[material_index];
    let texel = texture.as_ref().zip(uv).map_or(Rgb::WHITE, |(texture, uv)| texture.at(uv));
    let base_color = multiply_colors(*color, texel);
    let MaterialProperties { emission, maps, .. } = mesh.get_material_properties(material_index);
    if *emission == Vec3::ZERO {
        return base_color;
    }
    let map_and_uv = maps.emission.as_ref().zip(uv);
    let emission_texel = map_and_uv.map_or(Rgb::WHITE, |(map, uv)| map.sample(uv, 0.0));
    let sum = base_color.to_linear() + *emission * emission_texel.to_linear();
    Rgb::from_linear(sum / sum.max_element().max(1.0))
}

/// The distinct values of `material_indices`, ascending.
pub(super) fn collect_used_materials<'a>(
    mesh: &Mesh,
    material_indices: impl IntoIterator<Item = &'a u32>,
) -> Vec<usize> {
    let mut is_used = vec![false; mesh.materials.len()];
    for &index in material_indices {
        is_used[index as usize] = true;
    }
    (0..is_used.len()).filter(|&index| is_used[index]).collect()
}

fn has_textures(mesh: &Mesh, material_indices: &[usize]) -> bool {
    material_indices.iter().any(|&index| {
        let MaterialMaps { metallic_roughness, specular, emission, occlusion, normal, .. } =
            &mesh.get_material_properties(index).maps;
        let maps = [metallic_roughness, specular, emission, occlusion, normal];
        mesh.materials[index].texture.is_some() || maps.into_iter().any(Option::is_some)
    })
}

/// Whether the materials are all the same untextured grey, and neither emit nor reflect a hue.
pub(super) fn are_materials_plain(mesh: &Mesh, material_indices: &[usize]) -> bool {
    let Some(&first_index) = material_indices.first() else { return true };
    let first_emission = mesh.get_material_properties(first_index).emission;
    let is_achromatic = material_indices.iter().all(|&index| {
        let &MaterialProperties { emission, specular, sheen, .. } =
            mesh.get_material_properties(index);
        let mut colors = [emission, specular, sheen].into_iter();
        emission == first_emission && colors.all(|color| color == Vec3::splat(color.x))
    });
    let base_colors = material_indices.iter().map(|&index| mesh.materials[index].color);
    is_achromatic && is_uniform_grey(base_colors) && !has_textures(mesh, material_indices)
}

/// Removes unused texture data, and colours that are one uniform grey. A uniform grey is an
/// exporter's default, so the vertex colours or else the theme colour the model instead.
pub(super) fn remove_default_colors(mesh: &mut Mesh) {
    let used_materials = collect_used_materials(mesh, &mesh.triangle_materials);
    if mesh.uvs.is_empty() || !has_textures(mesh, &used_materials) {
        remove_textures(mesh);
    }
    if is_uniform_grey(mesh.colors.iter().copied()) {
        mesh.colors = Vec::new();
    }
    if !are_materials_plain(mesh, &used_materials) {
        return;
    }
    let has_properties = !mesh.material_properties.is_empty() && !used_materials.is_empty();
    if has_properties && !mesh.colors.is_empty() {
        // The properties still determine how the vertex colours are shaded.
        mesh.materials.iter_mut().for_each(|material| material.color = Rgb::WHITE);
        return;
    }
    let is_double_sided =
        used_materials.iter().any(|&index| mesh.get_material_properties(index).is_double_sided);
    let properties = MaterialProperties { is_double_sided, ..MaterialProperties::DEFAULT };
    mesh.material_properties = Vec::from_iter(has_properties.then_some(properties));
    mesh.materials = Vec::new();
    mesh.triangle_materials = Vec::new();
}

fn remove_textures(mesh: &mut Mesh) {
    mesh.uvs = Vec::new();
    mesh.materials.iter_mut().for_each(|material| material.texture = None);
    for properties in &mut mesh.material_properties {
        if properties.maps.emission.is_some() {
            properties.emission = Vec3::ZERO;
        }
        properties.maps = MaterialMaps::default();
    }
}

/// Converts colours with channels in 0 to 1 or, if any channel is at least 2, in 0 to 255.
pub(super) fn normalize_colors(channels: &[Vec3]) -> Vec<Rgb> {
    let full_scale =
        if channels.iter().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
    channels.iter().map(|&color| Rgb::from_unit(color / full_scale)).collect()
}
