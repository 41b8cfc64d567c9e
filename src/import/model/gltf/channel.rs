//! Keyframe interpolation for one animated property of one node.

use std::sync::Arc;

use glam::{DQuat, DVec4};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    /// Spherical linear interpolation (slerp), for rotations.
    Spherical,
    /// A cubic Hermite spline. Each keyframe has an in-tangent, a value and an out-tangent.
    Cubic,
}

pub(super) struct Channel {
    /// The keyframe times in seconds. Never empty.
    pub times: Arc<[f64]>,
    pub values: Arc<[f64]>,
    pub interpolation: Interpolation,
}

impl Channel {
    /// Writes the value at `time` to `output`. `time` is clamped to the range of the keyframes.
    pub fn sample(&self, time: f64, output: &mut [f64]) {
        let last = self.times.len() - 1;
        let previous = self.times.partition_point(|&key| key <= time).saturating_sub(1);
        let next = (previous + 1).min(last);
        let interval = self.times[next] - self.times[previous];
        let s = if interval > 0.0 {
            ((time - self.times[previous]) / interval).clamp(0.0, 1.0)
        } else {
            0.0
        };
        let width = output.len();
        let get_row = |index: usize| &self.values[index * width..][..width];
        let mut write_weighted_sum = |terms: &[(usize, f64)]| {
            output.fill(0.0);
            for &(index, weight) in terms {
                output
                    .iter_mut()
                    .zip(get_row(index))
                    .for_each(|(output, value)| *output += weight * value);
            }
        };
        match self.interpolation {
            Interpolation::Step => write_weighted_sum(&[(previous, 1.0)]),
            Interpolation::Linear => write_weighted_sum(&[(previous, 1.0 - s), (next, s)]),
            Interpolation::Spherical => {
                let get_rotation =
                    |key| DQuat::from_vec4(DVec4::from_slice(get_row(key)).normalize_or(DVec4::W));
                get_rotation(previous).slerp(get_rotation(next), s).write_to_slice(output);
            }
            // The Hermite basis.
            Interpolation::Cubic => write_weighted_sum(&[
                (3 * previous + 1, (2.0 * s - 3.0) * s * s + 1.0),
                (3 * previous + 2, interval * s * (s - 1.0) * (s - 1.0)),
                (3 * next + 1, (3.0 - 2.0 * s) * s * s),
                (3 * next, interval * s * s * (s - 1.0)),
            ]),
        }
    }
}
