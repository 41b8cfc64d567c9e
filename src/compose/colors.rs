//! Colour calibration: the palette, and the colour map of each object, from trial renders.

use std::sync::Arc;

use rayon::prelude::*;

use super::appearance::get_theme;
use super::resolve::ResolvedOptions;
use crate::options::Settings;
use crate::paint::{
    Adjustments, PaintSettings, Shade, build_gradient_map, build_logo_map, build_physical_map,
};
use crate::scene::{Object, ShadingModel, World, sample_phases};
use crate::{Colors, Glyphs, Palette, Renderer, Style};

/// The number of trial renders of an animated scene.
const PHASE_COUNT: usize = 5;

/// `world`, whose colour maps are empty, with its colour maps and its complete palette.
pub(super) fn calibrate_colors(mut world: World, resolved: &ResolvedOptions) -> World {
    let trial_shades = collect_trial_shades(&world);
    let budgets = divide_palette(&world.objects, &resolved.scene);
    let palette = &mut world.clip.palette;
    for (index, object) in world.objects.iter().enumerate() {
        let settings = create_paint_settings(&resolved.objects[index], object, budgets[index]);
        let mesh = object.shape.base_mesh();
        let color_map = match object.shading {
            ShadingModel::Classic => build_gradient_map(&settings, mesh, None, palette),
            ShadingModel::Tonal => {
                build_gradient_map(&settings, mesh, Some(&trial_shades[index]), palette)
            }
            ShadingModel::Physical => {
                build_physical_map(&settings, mesh, &trial_shades[index], palette)
            }
            ShadingModel::Unlit => build_logo_map(&settings, mesh, palette),
        };
        world.color_maps.push(Arc::new(color_map));
    }
    if let Some(axes) = &mut world.axes
        && resolved.scene.colors != Colors::None
    {
        /// The colour of the lines, as a fraction of the way from the background to the foreground.
        const LINE_STRENGTH: f32 = 0.42;
        axes.ink = palette.append([
            palette[Palette::BACKGROUND].mix(palette[Palette::FOREGROUND], LINE_STRENGTH)
        ]);
    }
    world
}

/// For each object, samples of its surface over the whole loop, if any object needs them.
fn collect_trial_shades(world: &World) -> Vec<Vec<Shade>> {
    if !world
        .objects
        .iter()
        .any(|object| matches!(object.shading, ShadingModel::Tonal | ShadingModel::Physical))
    {
        return Vec::new();
    }
    let phases: Vec<_> = sample_phases(if world.clip.moves { PHASE_COUNT } else { 1 }).collect();
    let trials: Vec<_> = phases
        .par_iter()
        .map_init(Renderer::default, |renderer, &phase| renderer.sample_shades(world, phase))
        .collect();
    (0..world.objects.len())
        .map(|index| trials.iter().flat_map(|trial| &trial[index]).copied().collect())
        .collect()
}

/// The maximum number of colours for each object. One with its own needs more than a painted one.
fn divide_palette(objects: &[Object], scene: &Settings) -> Vec<usize> {
    let weights: Vec<usize> = objects
        .iter()
        .map(|object| if object.shape.base_mesh().has_color() { 2 } else { 1 })
        .collect();
    let total_weight: usize = weights.iter().sum();
    let color_count = scene.inks.0.min(Palette::MAX_INKS - 1 - usize::from(scene.axes));
    let spare_count = color_count.saturating_sub(objects.len());
    weights.iter().map(|weight| 1 + spare_count * weight / total_weight).collect()
}

fn create_paint_settings<'a>(
    settings: &'a Settings,
    object: &Object,
    max_colors: usize,
) -> PaintSettings<'a> {
    let is_monochrome = settings.colors == Colors::None;
    let ramp_length = settings.ramp.glyph_count();
    PaintSettings {
        theme: get_theme(settings),
        paint: settings.paint.as_ref(),
        paint_by: object.paint_by,
        shade_count: match settings.glyphs {
            // With one ink for each glyph, fewer cells change and files are smaller.
            Glyphs::Ramp | Glyphs::Shape if (6..=32).contains(&ramp_length) => ramp_length,
            Glyphs::Blocks => 24,
            _ => 12,
        },
        has_block_glyphs: settings.glyphs == Glyphs::Blocks && !is_monochrome,
        is_grid: settings.style == Style::Grid,
        is_monochrome,
        max_colors,
        tint: if settings.style == Style::Solid { settings.tint.0 as f32 } else { 0.0 },
        adjustments: Adjustments::new(
            settings.exposure.0 as f32,
            settings.contrast.0 as f32,
            settings.saturation.0 as f32,
        ),
    }
}
