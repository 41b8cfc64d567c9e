//! Drawing axes: the far walls of their box, and labels along its near edges.
//!
//! Screen positions here are in cell widths from the top left, so a row is two units tall.

use std::ops::Range;

use glam::{BVec3, DMat4, DVec2, DVec3};

use super::cells::resolve_stroke;
use super::projected_mesh::ProjectedMesh;
use super::strokes::StrokeBuffer;
use super::visibility::VisibilityBuffer;
use crate::scene::{Axes, BoundingBox, Glyphs};
use crate::{Cell, Palette, Size};

const MAX_LABELS: usize = 24;

/// Draws the walls in the cells that are still blank, and then the labels.
pub(super) fn draw_axes(
    axes: &Axes,
    glyphs: Glyphs,
    projected: &ProjectedMesh,
    strokes: &mut StrokeBuffer,
    buffer: &VisibilityBuffer,
    cells: &mut [Cell],
) {
    let grid = buffer.grid;
    let glyphs = if glyphs == Glyphs::Braille { glyphs } else { Glyphs::Shape };
    strokes.reset(glyphs.marks_per_cell(), &projected.projection, buffer);
    let towards_camera = projected.view.model_view.matrix3.row(2);
    for axis in 0..3 {
        for &line in axes.get_wall_lines(axis, towards_camera[axis] < 0.0) {
            strokes.draw_line(line, &projected.projection.vertices, buffer);
        }
    }
    for (index, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| **cell == Cell::BLANK) {
        let stroke = resolve_stroke(glyphs, strokes, index % grid.cols, index / grid.cols);
        if let Some(glyph) = stroke.and_then(|stroke| stroke.glyph) {
            *cell = Cell::new(glyph, axes.ink);
        }
    }

    let mut labeler = Labeler {
        axes,
        projection: projected.projection.matrix,
        samples_per_unit: DVec2::new(
            buffer.samples_per_cell[0] as f64,
            buffer.samples_per_cell[1] as f64 / 2.0,
        ),
        grid,
        cells,
        labels: Default::default(),
        label_count: 0,
    };
    for axis in (0..3).filter(|&axis| !axes.ticks[axis].is_empty()) {
        labeler.label_axis(axis);
    }
}

#[derive(Default)]
struct LabelSpan {
    row: usize,
    cols: Range<usize>,
}

struct Labeler<'a> {
    axes: &'a Axes,
    /// From the positions of the box's mesh to samples.
    projection: DMat4,
    samples_per_unit: DVec2,
    grid: Size,
    cells: &'a mut [Cell],
    /// The labels so far. It is an array, since rendering must not allocate.
    labels: [LabelSpan; MAX_LABELS],
    label_count: usize,
}

impl Labeler<'_> {
    /// The screen position of `point`, with its coordinate on `axis` replaced by `value`.
    fn project_on_axis(&self, mut point: DVec3, axis: usize, value: f64) -> DVec2 {
        point[axis] = value;
        let sample = self.projection.project_point3(point - self.axes.bounds.center());
        (sample.truncate() + 0.5) / self.samples_per_unit
    }

    fn label_axis(&mut self, axis: usize) {
        let axes = self.axes;
        let BoundingBox { min, max } = axes.bounds;
        let center = axes.bounds.center();
        let ticks = &axes.ticks[axis];
        let direction = self.project_on_axis(center, axis, max[axis])
            - self.project_on_axis(center, axis, min[axis]);
        // An axis that is seen end-on has no room for labels, so it changes sides while it has none.
        if direction.length() < 2.0 * ticks.len() as f64 {
            return;
        }
        // The labels of the up axis go to its left, and those of the others below.
        let preferred_side =
            if axes.object.normalization.up as usize == axis { DVec2::NEG_X } else { DVec2::Y };
        let normal = direction.perp().normalize_or_zero();
        let outward = if normal.dot(preferred_side) < 0.0 { -normal } else { normal };
        let corner = self.find_outermost_corner(axis, outward);

        for tick in ticks {
            let position = self.project_on_axis(corner, axis, tick.value)
                + compute_clearance(outward, tick.label.len());
            self.write_label(position, &tick.label, Palette::FOREGROUND);
        }
        let max_width = ticks.iter().map(|tick| tick.label.len()).max().unwrap_or(0);
        let position = self.project_on_axis(corner, axis, center[axis])
            + compute_clearance(outward, max_width) * 1.5
            + outward * 2.0;
        self.write_label(position, ["x", "y", "z"][axis], axes.ink);
    }

    /// A corner of the edge along `axis` that lies farthest in the screen direction `outward`.
    fn find_outermost_corner(&self, axis: usize, outward: DVec2) -> DVec3 {
        let bounds = self.axes.bounds;
        let corners = (0..8).map(|bits| {
            DVec3::select(
                BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
                bounds.max,
                bounds.min,
            )
        });
        let scored = corners.map(|corner| {
            (corner, self.project_on_axis(corner, axis, bounds.center()[axis]).dot(outward))
        });
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(bounds.min, |(corner, _)| corner)
    }

    /// Writes `text` around `center`, unless it would leave the grid or touch another label.
    fn write_label(&mut self, center: DVec2, text: &str, ink: u8) {
        let col = (center.x - text.len() as f64 / 2.0).round();
        let row = (center.y / 2.0).floor();
        let fits = col >= 0.0
            && row >= 0.0
            && col + text.len() as f64 <= self.grid.cols as f64
            && row < self.grid.rows as f64;
        if !fits || self.label_count == MAX_LABELS {
            return;
        }
        let span = LabelSpan { row: row as usize, cols: col as usize..col as usize + text.len() };
        let mut same_row =
            self.labels[..self.label_count].iter().filter(|other| other.row == span.row);
        if same_row
            .any(|other| other.cols.start <= span.cols.end && span.cols.start <= other.cols.end)
        {
            return;
        }
        for (cell, glyph) in
            self.cells[span.row * self.grid.cols..][span.cols.clone()].iter_mut().zip(text.chars())
        {
            *cell = Cell::new(glyph, ink);
        }
        self.labels[self.label_count] = span;
        self.label_count += 1;
    }
}

/// The offset from an edge to the centre of a label of `width` characters.
fn compute_clearance(outward: DVec2, width: usize) -> DVec2 {
    outward * (1.2 + (width as f64 / 2.0 + 0.5) * outward.x.abs() + outward.y.abs())
}
