//! Rasterisation of *strokes*, which are lines and points, into a grid of *marks*. A mark records
//! the nearest stroke at one position. A cell has as many positions as its glyphs can show.

use glam::{Vec2, Vec3};

use super::project::{ProjectedVertex, Projection};
use super::visibility::VisibilityBuffer;
use crate::Size;
use crate::scene::{CachedMesh, Style};

/// A stroke shows through a surface that is less than this many sample heights in front of it.
const DEPTH_BIAS: f32 = 1.5;
/// A line that is shorter than this many marks is seen end-on, and is not drawn.
const MIN_LINE_LENGTH: f32 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub view_z: f32,
    /// The closer end of the line.
    pub vertex: u32,
    /// The line's direction, in marks. It is zero for a point.
    pub direction: Vec2,
    /// How far below the centre of the mark the line passes.
    pub y_offset: f32,
}

#[derive(Default)]
pub(super) struct StrokeBuffer {
    marks: Vec<Option<Mark>>,
    grid: Size,
    marks_per_cell: [usize; 2],
    /// The width and the height in marks.
    size: [usize; 2],
    marks_per_sample: Vec2,
    /// In view-space units.
    depth_bias: f32,
}

impl StrokeBuffer {
    pub fn grid(&self) -> Size {
        self.grid
    }

    pub fn get_mark(&self, x: usize, y: usize) -> Option<Mark> {
        self.marks[y * self.size[0] + x]
    }

    /// Clears the buffer, and resizes it for the grid of `buffer`.
    pub fn reset(
        &mut self,
        marks_per_cell: [usize; 2],
        projection: &Projection,
        buffer: &VisibilityBuffer,
    ) {
        self.grid = buffer.grid;
        self.marks_per_cell = marks_per_cell;
        self.size = [buffer.grid.cols * marks_per_cell[0], buffer.grid.rows * marks_per_cell[1]];
        self.marks_per_sample = [0, 1]
            .map(|axis| marks_per_cell[axis] as f32 / buffer.samples_per_cell[axis] as f32)
            .into();
        self.depth_bias = DEPTH_BIAS * projection.sample_height;
        self.marks.clear();
        self.marks.resize(self.size[0] * self.size[1], None);
    }

    /// Draws the strokes that `style` shows of a mesh, except where `buffer` hides them.
    pub fn draw_mesh(
        &mut self,
        cached: &CachedMesh,
        style: Style,
        vertices: &[ProjectedVertex],
        buffer: &VisibilityBuffer,
    ) {
        let points =
            if style == Style::Points { cached.point_vertices() } else { &cached.mesh.points };
        for &point in points {
            self.draw_line([point; 2], vertices, buffer);
        }
        if style == Style::Points {
            return;
        }
        for &line in &cached.mesh.lines {
            self.draw_line(line, vertices, buffer);
        }
        if style == Style::Solid {
            return;
        }
        let edges = cached.edges();
        for &edge in &edges.sharp {
            self.draw_line(edge, vertices, buffer);
        }
        for &hinge @ [start, end, ..] in &edges.smooth {
            if is_silhouette(hinge, vertices) {
                self.draw_line([start, end], vertices, buffer);
            }
        }
    }

    /// Leaves one mark at each step along the line's major axis.
    pub fn draw_line(
        &mut self,
        ends: [u32; 2],
        vertices: &[ProjectedVertex],
        buffer: &VisibilityBuffer,
    ) {
        let [start, end] = ends.map(|vertex| vertices[vertex as usize]);
        let clipped = match (start.is_in_front(), end.is_in_front()) {
            (true, true) => [start, end],
            (true, false) => [start, start.clip_edge(end)],
            (false, true) => [end.clip_edge(start), end],
            (false, false) => return,
        };
        let [start, end] =
            clipped.map(|vertex| (vertex.position() + 0.5) * self.marks_per_sample - 0.5);
        let [start_attributes, end_attributes] =
            clipped.map(|vertex| Vec2::new(vertex.depth, vertex.w.recip()));
        let direction = end - start;
        let axis = usize::from(direction.y.abs() > direction.x.abs());
        let length = direction[axis].abs();
        if length < MIN_LINE_LENGTH && ends[0] != ends[1] {
            return;
        }

        let first_step = round_to_mark(start[axis].min(end[axis])).max(0);
        let last_step = round_to_mark(start[axis].max(end[axis])).min(self.size[axis] as i32 - 1);
        for step in first_step..=last_step {
            let fraction =
                if length > 0.0 { (step as f32 - start[axis]) / direction[axis] } else { 0.0 };
            let clamped_fraction = fraction.clamp(0.0, 1.0);
            let on_line = start + direction * clamped_fraction;
            // The short segments of a curve are extended to the centre of the step, so that they
            // agree on one mark. A long line stops at its end.
            let mut position = if length < 1.5 { start + direction * fraction } else { on_line };
            position[axis] = step as f32;
            let Vec2 { x: depth, y: inverse_w } =
                start_attributes.lerp(end_attributes, clamped_fraction);
            if buffer.dirty_rect.is_empty()
                || self.is_visible(on_line.extend(depth), inverse_w, buffer)
            {
                let vertex = ends[usize::from(clamped_fraction > 0.5)];
                let y_offset = position.y - round_to_mark(position.y) as f32;
                self.set_mark(
                    position,
                    Mark { view_z: depth / inverse_w, vertex, direction, y_offset },
                );
            }
        }
    }

    /// Whether `point`, a position in marks and a depth, is in front of any of the four samples around it.
    fn is_visible(&self, point: Vec3, inverse_w: f32, buffer: &VisibilityBuffer) -> bool {
        let position = (point.truncate() + 0.5) / self.marks_per_sample - 0.5;
        let [xs, ys] = [0, 1].map(|axis| {
            [0.0, 1.0]
                .map(|offset| ((position[axis] + offset) as usize).min(buffer.size()[axis] - 1))
        });
        let depth = point.z + self.depth_bias * inverse_w;
        ys.into_iter().any(|y| xs.into_iter().any(|x| depth >= buffer.get_depth(x, y)))
    }

    fn set_mark(&mut self, position: Vec2, mark: Mark) {
        let [x, y] = position.to_array().map(|coordinate| round_to_mark(coordinate) as usize);
        if x < self.size[0] && y < self.size[1] {
            let entry = &mut self.marks[y * self.size[0] + x];
            if entry.is_none_or(|old| mark.view_z > old.view_z) {
                *entry = Some(mark);
            }
        }
    }

    /// The brightness of a dense point cloud in a cell, by eye-dome lighting: it is darker where the
    /// neighbouring points are nearer, especially those towards the light.
    pub fn compute_eye_dome_lighting(
        &self,
        col: usize,
        row: usize,
        view_z: f32,
        cell_width: f32,
    ) -> f32 {
        const FLAT_BRIGHTNESS: f32 = 0.72;
        /// The brightness that a rise of one cell's width removes.
        const STRENGTH: f32 = 0.09;
        /// `(column_offset, row_offset, weight)` for each neighbour.
        const NEIGHBORS: [(isize, isize, f32); 6] =
            [(-1, 0, 1.6), (-2, 0, 0.8), (0, -1, 1.2), (1, 0, 0.4), (2, 0, 0.2), (0, 1, 0.2)];
        let rises = NEIGHBORS.iter().filter_map(|&(col_offset, row_offset, weight)| {
            let col = col.checked_add_signed(col_offset).filter(|&col| col < self.grid.cols)?;
            let row = row.checked_add_signed(row_offset).filter(|&row| row < self.grid.rows)?;
            let mark = self.get_mark(col * self.marks_per_cell[0], row * self.marks_per_cell[1])?;
            Some(weight * ((mark.view_z - view_z) / cell_width).clamp(-1.0, 3.0))
        });
        FLAT_BRIGHTNESS - STRENGTH * rises.sum::<f32>()
    }
}

/// An edge is on the silhouette if both of its faces lie on the same side of it on the screen.
fn is_silhouette(hinge: [u32; 4], vertices: &[ProjectedVertex]) -> bool {
    let [start, end, left, right] = hinge.map(|vertex| vertices[vertex as usize].position());
    (end - start).perp_dot(left - start) * (end - start).perp_dot(right - start) > 0.0
}

/// The nearest integer, or -1 for any coordinate left of or above the grid.
fn round_to_mark(coordinate: f32) -> i32 {
    ((coordinate + 1.5) as i32).max(0) - 1
}
