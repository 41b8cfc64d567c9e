//! The axes of a plot: a box around the objects, with ticks in their own units.
//!
//! A *wall* is one of the six faces of the box. It has a grid line at each tick.

use glam::DVec3;

use super::bounds::BoundingBox;
use super::object::Object;
use super::pose::Pose;
use super::shape::Shape;
use super::timeline::Track;
use crate::{Mesh, Palette, Result};

/// The maximum number of tick intervals on the longest axis.
const MAX_INTERVALS: f64 = 5.5;

#[derive(Clone)]
pub(crate) struct Tick {
    pub value: f64,
    pub label: String,
}

#[derive(Clone)]
pub(crate) struct Axes {
    /// The box, which moves with the objects. Its lines are grouped by wall.
    pub object: Object,
    pub bounds: BoundingBox,
    /// The ticks of x, y and z. An axis of zero length has none.
    pub ticks: [Vec<Tick>; 3],
    /// The palette index of the lines.
    pub ink: u8,
}

impl Axes {
    /// The axes around `objects`, which share one coordinate system.
    pub fn new(objects: &[Object]) -> Result<Self> {
        let bounds =
            BoundingBox::from_boxes(objects.iter().map(|object| object.shape.bounds().aabb));
        let stretch = objects[0].normalization.stretch;
        let size = bounds.size();
        let longest_side = (size * stretch).max_element();
        let ticks = std::array::from_fn(|axis| {
            // A short axis has space for fewer labels.
            let fraction = (1.8 * size[axis] * stretch[axis] / longest_side).min(1.0);
            compute_ticks(bounds.min[axis], bounds.max[axis], MAX_INTERVALS * fraction)
        });
        let object = Object {
            shape: Shape::still(build_wall_mesh(bounds, &ticks))?,
            local_pose: Track::Constant(Pose::IDENTITY),
            ..objects[0].clone()
        };
        Ok(Self { object, bounds, ticks, ink: Palette::FOREGROUND })
    }

    /// The lines of the wall at the minimum or the maximum of `axis`.
    pub fn get_wall_lines(&self, axis: usize, is_max: bool) -> &[[u32; 2]] {
        let earlier_axes: usize = (0..axis).map(|axis| 2 * self.count_wall_lines(axis)).sum();
        let line_count = self.count_wall_lines(axis);
        let start = earlier_axes + usize::from(is_max) * line_count;
        &self.object.shape.base_mesh().lines[start..][..line_count]
    }

    /// Four borders, and a line for each tick of the other two axes.
    fn count_wall_lines(&self, axis: usize) -> usize {
        4 + self.ticks[(axis + 1) % 3].len() + self.ticks[(axis + 2) % 3].len()
    }
}

fn build_wall_mesh(bounds: BoundingBox, ticks: &[Vec<Tick>; 3]) -> Mesh {
    let BoundingBox { min, max } = bounds;
    let mut mesh = Mesh { origin: bounds.center(), ..Mesh::default() };
    for (normal_axis, corner) in (0..3).flat_map(|axis| [(axis, min), (axis, max)]) {
        for tick_axis in [(normal_axis + 1) % 3, (normal_axis + 2) % 3] {
            let tick_values = ticks[tick_axis].iter().map(|tick| tick.value);
            for value in tick_values.chain([min[tick_axis], max[tick_axis]]) {
                let first_vertex = mesh.positions.len() as u32;
                for mut endpoint in [min, max] {
                    endpoint[normal_axis] = corner[normal_axis];
                    endpoint[tick_axis] = value;
                    mesh.positions.push(DVec3::as_vec3(endpoint - mesh.origin));
                }
                mesh.lines.push([first_vertex, first_vertex + 1]);
            }
        }
    }
    mesh
}

/// Ticks from `min` to `max`, at a step of 1, 2 or 5 times a power of ten.
fn compute_ticks(min: f64, max: f64, max_intervals: f64) -> Vec<Tick> {
    /// A mesh may end this fraction of a step short of a round number, and still get its tick.
    const TOLERANCE: f64 = 0.02;
    if max_intervals.is_nan() || max_intervals < 1e-3 || max - min <= 1e-6 * max.abs() {
        return Vec::new();
    }
    let min_step = (max - min) / max_intervals.max(1.5);
    let exponent = libm::log10(min_step).floor();
    let magnitude = libm::pow(10.0, exponent);
    let mantissa = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|mantissa| mantissa * magnitude >= min_step)
        .unwrap_or(10.0);
    let step = mantissa * magnitude;
    let first = (min / step - TOLERANCE).ceil() as i64;
    let last = (max / step + TOLERANCE).floor() as i64;
    (first..=last)
        .map(|index| {
            // Parsing a decimal gives the nearest float, where 3.0 * 0.1 would not.
            let value: f64 =
                format!("{}e{exponent}", index as f64 * mantissa).parse().unwrap_or_default();
            Tick { value: value.clamp(min, max), label: format_label(value) }
        })
        .collect()
}

fn format_label(value: f64) -> String {
    let decimal = value.to_string();
    let scientific = format!("{value:e}");
    if decimal.len() > scientific.len() + 3 { scientific } else { decimal }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ticks_are_round_numbers_in_the_range() {
        for (min, max, expected) in [
            (-3.0, 3.0, "-2 0 2"),
            (0.0, 0.9999, "0 0.2 0.4 0.6 0.8 1"),
            (1999.0, 2024.0, "2000 2005 2010 2015 2020"),
            (-1e-9, 3.1e-9, "-1e-9 0 1e-9 2e-9 3e-9"),
            (7.0, 7.0, ""),
        ] {
            let ticks = super::compute_ticks(min, max, 5.5);
            let labels: Vec<_> = ticks.into_iter().map(|tick| tick.label).collect();
            assert_eq!(labels.join(" "), expected);
        }
    }
}
