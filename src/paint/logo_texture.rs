//! Analysis of a logo's texture: its amount of detail, and the parts that a background would hide.
//!
//! A *region* is a connected set of texels on the logo's face that are either all visible against
//! the background or all invisible.

use std::collections::BTreeMap;

use glam::Vec3;

use super::color_table::ColorTable;
use super::contrast::ensure_contrast;
use super::theme::Theme;
use crate::color::{compute_chroma, convert_linear_to_oklab};
use crate::mesh::DisjointSets;
use crate::{Mesh, Rgb, Texture};

/// The perceptual distance of a colour from a background.
#[derive(Clone, Copy)]
pub(super) struct BackgroundDistance {
    background: Vec3,
    axis_weights: Vec3,
}

impl BackgroundDistance {
    pub fn new(background: Rgb) -> Self {
        // A pale colour differs from white by its chroma, and hardly by its lightness.
        let chroma_weight = if background.is_light() { 2.6 } else { 1.2 };
        Self {
            background: background.to_oklab(),
            axis_weights: Vec3::new(1.0, chroma_weight, chroma_weight),
        }
    }

    pub fn measure(self, lab: Vec3) -> f32 {
        /// Black on a nearly black background is hardly visible, though Oklab sets them far apart.
        const DARKER_WEIGHT: f32 = 0.4;
        let mut difference = (lab - self.background) * self.axis_weights;
        if self.background.x < 0.5 && difference.x < 0.0 {
            difference.x *= DARKER_WEIGHT;
        }
        difference.length()
    }
}

/// The texture of a logo, and the texels of it that lie on the face.
pub(super) struct LogoTexture<'a> {
    texture: &'a Texture,
    coverage: &'a [Rgb],
}

impl<'a> LogoTexture<'a> {
    /// It is `None` for text, and for a logo in one colour.
    pub fn from_mesh(mesh: &'a Mesh) -> Option<Self> {
        let texture = mesh.materials.first()?.texture.as_ref()?;
        let coverage = mesh.get_material_properties(0).maps.coverage.as_ref()?;
        Some(Self { texture, coverage: coverage.pixels() })
    }

    fn is_covered(&self, index: usize) -> bool {
        self.coverage[index] != Rgb::BLACK
    }

    fn iter_covered(&self) -> impl Iterator<Item = usize> {
        (0..self.coverage.len()).filter(|&index| self.is_covered(index))
    }

    /// The texels to the right of and below the one at `index`, where they exist.
    fn get_next_neighbors(&self, index: usize) -> [Option<usize>; 2] {
        let [width, _] = self.texture.size();
        [
            Some(index + 1).filter(|right| !right.is_multiple_of(width)),
            Some(index + width).filter(|&below| below < self.coverage.len()),
        ]
    }

    /// About `count` colours from the face, and at least one.
    pub fn sample_face(&self, count: usize) -> Vec<Rgb> {
        let stride = (self.iter_covered().count() / count) | 1;
        let mut indices = self.iter_covered().step_by(stride);
        let first = indices.next().unwrap_or(0);
        std::iter::once(first).chain(indices).map(|index| self.texture.pixels()[index]).collect()
    }

    /// The total variation of the face's colour, relative to the side of a square of the texture's area.
    fn measure_color_edges(&self) -> f32 {
        let texels = self.texture.pixels();
        let mut total = 0_u64;
        for index in self.iter_covered() {
            for neighbor in self
                .get_next_neighbors(index)
                .into_iter()
                .flatten()
                .filter(|&neighbor| self.is_covered(neighbor))
            {
                let steps = (0..3)
                    .map(|channel| texels[index].0[channel].abs_diff(texels[neighbor].0[channel]));
                total += u64::from(steps.fold(0, u8::max));
            }
        }
        total as f32 / 255.0 / (texels.len() as f32).sqrt()
    }
}

/// The length of the edges in an extruded shape's face, relative to the side of a square with the
/// area of its bounding box. An edge between two colours is weighted by their difference.
pub(crate) fn measure_edge_length(mesh: &Mesh) -> f32 {
    /// Glyphs can follow an outline, so it needs fewer cells than a change of colour.
    const OUTLINE_WEIGHT: f32 = 0.43;
    let (min, max) = mesh.compute_bounds();
    // Inside the face, the two directions of each edge cancel.
    let mut edge_lengths = BTreeMap::new();
    let face = mesh.triangles.iter().filter(|triangle| {
        triangle.iter().all(|&vertex| mesh.positions[vertex as usize].z == max.z)
    });
    for [from, to] in face.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        if edge_lengths.remove(&[to, from]).is_none() {
            let edge = mesh.positions[to as usize] - mesh.positions[from as usize];
            edge_lengths.insert([from, to], edge.abs().element_sum());
        }
    }
    let side = (max - min).truncate().element_product().sqrt().max(f32::MIN_POSITIVE);
    let outline = OUTLINE_WEIGHT * edge_lengths.values().sum::<f32>() / side;
    outline + LogoTexture::from_mesh(mesh).map_or(0.0, |texture| texture.measure_color_edges())
}

/// The statistics of a region. Lengths are in texel sides.
#[derive(Clone, Copy, Default)]
struct Region {
    area: u32,
    /// The length of its border with the outside of the face, and with other regions.
    outer_border: u32,
    inner_border: u32,
    /// The area of the largest neighbour that has no outer border.
    enclosed_area: u32,
}

impl Region {
    /// Whether it is a free-standing shape, such as a letter, even if it touches another. An outline
    /// or a badge is not: it is defined by the visible colours inside it.
    fn is_free_standing(self) -> bool {
        self.outer_border >= 4 * self.inner_border && self.enclosed_area * 25 < self.area
    }
}

/// The logo's texture with each invisible, free-standing region recoloured, if it has any.
pub(crate) fn recolor_low_contrast(mesh: &Mesh, theme: Theme) -> Option<Texture> {
    let logo = LogoTexture::from_mesh(mesh)?;
    let metric = BackgroundDistance::new(theme.background);
    let min_distance = if theme.background.is_light() { 0.13 } else { 0.3 };
    let table = ColorTable::new(1.0, move |color| {
        u8::from(metric.measure(convert_linear_to_oklab(color)) < min_distance)
    });
    let mut texels = logo.texture.pixels().to_vec();
    let is_invisible: Vec<_> =
        texels.iter().map(|texel| table.look_up(texel.to_linear()) == 1).collect();
    logo.iter_covered().find(|&index| is_invisible[index])?;

    let (labels, regions) = find_regions(&logo, &is_invisible);
    let mut replacements = BTreeMap::new();
    for (index, texel) in texels.iter_mut().enumerate() {
        if is_invisible[index] && regions[labels[index]].is_free_standing() {
            // The search for contrast is slow, so similar colours share one result.
            let key = Rgb(texel.0.map(|channel| channel & !3));
            *texel = *replacements.entry(key).or_insert_with(|| choose_visible_color(key, theme));
        }
    }
    let is_covered: Vec<_> = (0..texels.len()).map(|index| logo.is_covered(index)).collect();
    Some(Texture::from_partial_rows(logo.texture.size()[0], texels, &is_covered))
}

/// The index of each texel's region, and the regions.
fn find_regions(logo: &LogoTexture, is_invisible: &[bool]) -> (Vec<usize>, Vec<Region>) {
    let texel_count = is_invisible.len();
    let mut sets = DisjointSets::new(texel_count);
    let mut borders = Vec::new();
    for index in 0..texel_count {
        for neighbor in logo.get_next_neighbors(index).into_iter().flatten() {
            let is_covered = [index, neighbor].map(|texel| logo.is_covered(texel));
            if is_invisible[index] == is_invisible[neighbor] && is_covered[0] == is_covered[1] {
                sets.union(index as u32, neighbor as u32);
            } else if is_covered == [true; 2] {
                borders.push([index, neighbor]);
            }
        }
    }
    let labels: Vec<_> =
        (0..texel_count as u32).map(|index| sets.find_root(index) as usize).collect();
    let mut regions = vec![Region::default(); texel_count];
    for index in logo.iter_covered() {
        // The borders to the left and above are as long as those to the right and below.
        let neighbors = logo.get_next_neighbors(index);
        let open_sides = neighbors
            .iter()
            .filter(|neighbor| neighbor.is_none_or(|neighbor| !logo.is_covered(neighbor)));
        regions[labels[index]].outer_border += 2 * open_sides.count() as u32;
        regions[labels[index]].area += 1;
    }
    for [a, b] in borders.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
        let neighbor = regions[labels[b]];
        let region = &mut regions[labels[a]];
        region.inner_border += 1;
        if neighbor.outer_border == 0 {
            region.enclosed_area = region.enclosed_area.max(neighbor.area);
        }
    }
    (labels, regions)
}

/// Black or white becomes the theme's foreground, and any other colour keeps its hue.
fn choose_visible_color(color: Rgb, theme: Theme) -> Rgb {
    const MAX_GREY_CHROMA: f32 = 0.05;
    const MIDDLE_GREYS: std::ops::Range<f32> = 0.45..0.93;
    let lab = color.to_oklab();
    if compute_chroma(lab) < MAX_GREY_CHROMA && !MIDDLE_GREYS.contains(&lab.x) {
        return theme.foreground;
    }
    ensure_contrast(color, theme.background, if theme.background.is_light() { 2.0 } else { 5.0 })
}
