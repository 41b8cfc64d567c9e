//! Screen-space ambient occlusion: a point is darkened where the surface around it rises above its
//! tangent plane. A *tap* is one depth lookup at a fixed offset from the point.

use fearless_simd::{f32x8, prelude::*};
use glam::Vec2;

use crate::render::simd::{Vec3x8, saturate};
use crate::render::view::ObjectView;
use crate::render::visibility::VisibilityBuffer;

/// The distance of each tap, in view-space units. The near ones find engraving and small holes, and
/// the far ones the inside of a wide bore.
const TAP_RADII: [f32; 12] =
    [0.018, 0.021, 0.026, 0.032, 0.04, 0.05, 0.063, 0.08, 0.11, 0.15, 0.2, 0.26];
const NEAR_TAP_COUNT: usize = 8;
/// The occlusion if all the near taps, or all the far ones, are blocked.
const NEAR_STRENGTH: f32 = 0.9;
const FAR_STRENGTH: f32 = 0.45;
/// The slope below which a tap does not occlude. The facets of a smooth surface stay under it.
const SLOPE_BIAS: f32 = 0.15;
/// The additional slope and height at which a tap occludes fully.
const FULL_SLOPE: f32 = 0.2;
const FULL_HEIGHT: f32 = 0.008;

#[derive(Clone, Copy)]
struct Tap {
    /// In samples.
    sample_offset: Vec2,
    /// In view-space units.
    view_offset: Vec2,
    distance_squared: f32,
    /// The rate at which an occluder fades as it is further in front. It is lower for the near
    /// taps, which therefore leave a dark gap behind a step in depth.
    depth_falloff: f32,
}

pub(in crate::render) struct AmbientOcclusion<'a> {
    buffer: &'a VisibilityBuffer,
    taps: [Tap; TAP_RADII.len()],
    /// The sample coordinates of the view-space origin, and the size of a sample at z = 0.
    origin: Vec2,
    sample_size: Vec2,
    inverse_distance: f32,
}

impl<'a> AmbientOcclusion<'a> {
    pub fn new(buffer: &'a VisibilityBuffer, view: &ObjectView) -> Self {
        /// A rotation by the golden angle, which distributes the taps evenly.
        const GOLDEN_ROTATION: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);
        /// The depth falloff rises with distance for near taps, and falls with it for far ones.
        const NEAR_FALLOFF: f32 = 55.0;
        const FAR_FALLOFF: f32 = 0.5;
        let cell_width = view.extent as f32 / buffer.grid.rows as f32;
        let sample_size = Vec2::new(cell_width, -2.0 * cell_width)
            / Vec2::from(buffer.samples_per_cell.map(|count| count as f32));
        let mut direction = Vec2::Y;
        let taps = TAP_RADII.map(|radius| {
            let offset = direction * radius / sample_size;
            direction = direction.rotate(GOLDEN_ROTATION);
            // A tap is at least one sample away.
            let sample_offset = (offset / offset.abs().max_element().min(1.0)).round();
            let view_offset = sample_offset * sample_size;
            let distance = view_offset.length();
            let depth_falloff = (NEAR_FALLOFF * distance).min(FAR_FALLOFF / distance);
            Tap { sample_offset, view_offset, distance_squared: distance * distance, depth_falloff }
        });
        let center = Vec2::from(buffer.size().map(|count| (count as f32 - 1.0) / 2.0));
        let origin = center + view.offset.as_vec2() / sample_size;
        Self { buffer, taps, origin, sample_size, inverse_distance: view.inverse_distance as f32 }
    }

    /// The view-space position of each sample, and the fraction of ambient light that it lacks.
    #[inline(always)]
    pub fn compute_occlusion<S: Simd>(
        &self,
        simd: S,
        x: f32x8<S>,
        y: f32x8<S>,
        normals: Vec3x8<S>,
    ) -> (Vec3x8<S>, f32x8<S>) {
        let depths = self.buffer.gather_depths(simd, x, y);
        let projected = Vec3x8 {
            x: (x - self.origin.x) * self.sample_size.x,
            y: (y - self.origin.y) * self.sample_size.y,
            z: depths,
        };
        let positions = projected * (depths * self.inverse_distance + 1.0).recip();
        // Perspective maps a plane to a plane, but changes the z of its normal.
        let plane_offset =
            positions.x * normals.x + positions.y * normals.y + positions.z * normals.z;
        let normal_z = normals.z - plane_offset * self.inverse_distance;

        let mut sums = [f32x8::splat(simd, 0.0); 2];
        for (index, tap) in self.taps.iter().enumerate() {
            let tap_depths =
                self.buffer.gather_depths(simd, x + tap.sample_offset.x, y + tap.sample_offset.y);
            let rise = (tap_depths - depths).max(-1e3);
            let height =
                normals.x * tap.view_offset.x + normals.y * tap.view_offset.y + normal_z * rise;
            let distance = (rise * rise + tap.distance_squared).sqrt();
            let strength = saturate(
                simd,
                (height - distance * SLOPE_BIAS) / (distance * FULL_SLOPE + FULL_HEIGHT),
            );
            sums[usize::from(index >= NEAR_TAP_COUNT)] +=
                strength * saturate(simd, rise.abs() * -tap.depth_falloff + 1.3);
        }
        let near = sums[0] * (1.0 / NEAR_TAP_COUNT as f32);
        // Squaring ignores a thin object that one far tap hits, which would leave a ghost of it.
        let far = sums[1] * (1.0 / (TAP_RADII.len() - NEAR_TAP_COUNT) as f32);
        (positions, near * NEAR_STRENGTH + far * far * FAR_STRENGTH)
    }
}
