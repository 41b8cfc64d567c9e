//! Converts a logo to a textured slab: rasterises it, traces its outline and extrudes the result.

use std::sync::Arc;

use glam::Vec2;
use i_triangle::i_overlay::core::fill_rule::FillRule;

use super::bitmap::{self, Artwork, Bitmap, PageRect};
use super::matte::Matte;
use super::region::{Path2d, Region};
use super::{slab, texture, trace};
use crate::{Material, Mesh, Result, Rgb};

/// The resolution of the integer grid on which the outline is stored.
const GRID_STEPS_PER_PIXEL: f32 = 16.0;

/// The maximum number of times that the viewport is cropped to the content. Each pass can magnify
/// by a factor of several hundred.
const MAX_ZOOM_PASSES: usize = 3;

/// Strokes at least this fraction of the logo's shorter side are extruded to the full depth.
const FULL_DEPTH_STROKE_FRACTION: f32 = 0.18;

/// Extrudes `artwork` by `depth` times its shorter side. The mesh is in page units, with y up.
pub(super) fn extrude_artwork(artwork: &impl Artwork, depth: f32, is_dark: bool) -> Result<Mesh> {
    let (bitmap, matte) = rasterize_cropped(artwork)?;
    let region = trace_region(&matte);
    let [min, max] = region.bounds().ok_or_else(|| artwork.blank_error())?;

    let bottom = artwork.content_bounds().max.y;
    let grid_to_model = |point: Vec2| {
        let pixel = Vec2::new(point.x, -point.y) / GRID_STEPS_PER_PIXEL;
        let page_point = bitmap.pixel_to_page(pixel);
        Vec2::new(page_point.x, bottom - page_point.y)
    };
    let thickness = depth * (grid_to_model(max) - grid_to_model(min)).min_element();
    // Thin strokes are extruded less, because their side walls would hide the gaps between them.
    let full_depth_width = FULL_DEPTH_STROKE_FRACTION * (max - min).min_element();
    let mut mesh = slab::extrude_region(&region, grid_to_model, thickness, |stroke_width| {
        (stroke_width / full_depth_width).clamp(0.1, 1.0)
    });
    if let Some(texture) = texture::build_texture(&bitmap, &matte, is_dark) {
        mesh.materials.push(Material { color: Rgb::WHITE, texture: Some(Arc::new(texture)) });
        mesh.material_properties[0].maps.coverage =
            Some(Arc::new(texture::build_coverage_texture(&matte)));
        mesh.triangle_materials = vec![0; mesh.triangles.len()];
        let uv_origin = bitmap.pixel_to_page(Vec2::ZERO);
        let uv_extent = bitmap.pixel_to_page(bitmap.size.as_vec2()) - uv_origin;
        mesh.uvs = mesh
            .positions
            .iter()
            .map(|position| (Vec2::new(position.x, bottom - position.y) - uv_origin) / uv_extent)
            .collect();
    }
    Ok(mesh)
}

/// Rasterises `artwork` with the viewport cropped to its visible content, so that a small mark on a
/// large page gets the full resolution.
fn rasterize_cropped(artwork: &impl Artwork) -> Result<(Bitmap, Matte)> {
    let mut viewport = artwork.content_bounds();
    let mut bitmap = artwork.rasterize(viewport)?;
    let background = bitmap.find_border_color().filter(|&color| artwork.is_background_color(color));
    let mut matte = Matte::new(&bitmap, background);
    for _ in 0..MAX_ZOOM_PASSES {
        let Some([min, max]) = matte.coverage.bounds(32) else { break };
        let [min, max] = [min - 2, max + 2].map(|corner| bitmap.pixel_to_page(corner.as_vec2()));
        let Some(cropped) = PageRect { min, max }.intersection(viewport) else { break };
        if compute_pixel_density(cropped) < 1.25 * compute_pixel_density(viewport) {
            break;
        }
        viewport = cropped;
        bitmap = artwork.rasterize(viewport)?;
        matte = Matte::new(&bitmap, matte.background);
    }
    Ok((bitmap, matte))
}

/// Returns the pixels per page unit at which `viewport` would be rasterised.
fn compute_pixel_density(viewport: PageRect) -> f32 {
    bitmap::choose_resolution(viewport).max_element() as f32 / viewport.size().max_element()
}

/// Traces the coverage of `matte`, dropping tiny contours. The region's y axis points up.
fn trace_region(matte: &Matte) -> Region {
    let contours = trace::trace_contours(&matte.coverage);
    let areas: Vec<f32> = contours.iter().map(|contour| trace::compute_area(contour)).collect();
    let logo_size = areas.iter().sum::<f32>().sqrt();
    let min_area = (logo_size / 100.0) * (logo_size / 100.0);
    let tolerance = (logo_size / 300.0).clamp(0.1, 0.6);
    let mut path = Path2d::default();
    for (contour, _) in contours.iter().zip(areas).filter(|&(_, area)| area > min_area) {
        let corners = trace::fit_polygon(contour, tolerance).into_iter();
        path.add_polygon(corners.map(|point| Vec2::new(point.x, -point.y) * GRID_STEPS_PER_PIXEL));
    }
    path.fill(FillRule::EvenOdd)
}
