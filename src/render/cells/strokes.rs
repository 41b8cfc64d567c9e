//! From the marks of lines and points to cells.

use super::mode::CellContext;
use super::{blocks, braille};
use crate::paint::Swatch;
use crate::render::shade::Shader;
use crate::render::strokes::{Mark, StrokeBuffer};
use crate::scene::{Glyphs, ShadingModel, Style};
use crate::{Cell, Palette};

/// The weight of the farthest line or point. The nearest has 1.
const FAR_WEIGHT: f32 = 0.3;
/// A cloud of at least this many points is lit as a surface.
const MIN_DENSE_POINTS: usize = 4000;

/// The marks of one cell.
pub(in crate::render) struct ResolvedStroke {
    nearest: Mark,
    /// The glyph that shows the marks, or `None` if the ramp provides it.
    pub glyph: Option<char>,
}

/// Writes each cell that has a mark, in the shade of its nearest one.
pub(in crate::render) fn draw_strokes(
    glyphs: Glyphs,
    strokes: &StrokeBuffer,
    shader: &Shader,
    context: &CellContext,
    cells: &mut [Cell],
) {
    let mesh = shader.mesh;
    let adjustments = context.color_map.adjustments;
    let is_grid = shader.object.style == Style::Grid;
    let is_dense_cloud = shader.object.shading == ShadingModel::Tonal
        && mesh.triangles.is_empty()
        && mesh.points.len() >= MIN_DENSE_POINTS;
    let cell_width =
        shader.projected.projection.sample_height * glyphs.samples_per_cell()[1] as f32 / 2.0;
    for (row, cells) in cells.chunks_exact_mut(strokes.grid().cols).enumerate() {
        for (col, cell) in cells.iter_mut().enumerate() {
            let Some(ResolvedStroke { nearest, glyph }) = resolve_stroke(glyphs, strokes, col, row)
            else {
                continue;
            };
            let shade = shader.shade_stroke(nearest.vertex as usize, nearest.view_z);
            let weight = if is_dense_cloud {
                let brightness =
                    strokes.compute_eye_dome_lighting(col, row, nearest.view_z, cell_width);
                context.color_map.apply_response(shade, adjustments.adjust_brightness(brightness))
            } else if is_grid {
                1.0
            } else {
                adjustments.adjust_brightness(FAR_WEIGHT + (1.0 - FAR_WEIGHT) * shade.brightness)
            };
            let Swatch { ink, paper } = context.color_map.get_swatch(shade, weight);
            let paper = if is_dense_cloud {
                paper
            } else if is_grid {
                cell.paper
            } else {
                Palette::BACKGROUND
            };
            *cell = Cell {
                paper,
                ..Cell::new(glyph.unwrap_or_else(|| context.ramp.get_glyph(weight)), ink)
            };
        }
    }
}

/// It is `None` for a cell with no mark.
#[inline(always)]
pub(in crate::render) fn resolve_stroke(
    glyphs: Glyphs,
    strokes: &StrokeBuffer,
    col: usize,
    row: usize,
) -> Option<ResolvedStroke> {
    let [width, height] = glyphs.marks_per_cell();
    let mut coverage = 0;
    let mut nearest = None::<Mark>;
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        if let Some(mark) = strokes.get_mark(col * width + x, row * height + y) {
            coverage |= 1 << (y * width + x);
            nearest = nearest.filter(|other| other.view_z >= mark.view_z).or(Some(mark));
        }
    }
    let nearest = nearest?;
    let glyph = match glyphs {
        Glyphs::Ramp => None,
        Glyphs::Shape => choose_line_glyph(&nearest),
        Glyphs::Braille => Some(braille::get_glyph(coverage)),
        Glyphs::Blocks => Some(blocks::get_glyph(coverage)),
    };
    Some(ResolvedStroke { nearest, glyph })
}

/// The glyph that follows a line through a cell. A point has none.
fn choose_line_glyph(mark: &Mark) -> Option<char> {
    let run = mark.direction.x.abs();
    let rise = mark.direction.y.abs();
    let descends = mark.direction.x * mark.direction.y > 0.0;
    Some(match mark.y_offset {
        _ if run + rise == 0.0 => return None,
        _ if rise > 2.5 * run => '|',
        _ if rise > 0.6 * run => ['/', '\\'][usize::from(descends)],
        0.25.. => '_',
        _ if rise < 0.08 * run => '-',
        0.08.. => '.',
        -0.22.. => '-',
        _ => ['\'', '`'][usize::from(descends)],
    })
}
