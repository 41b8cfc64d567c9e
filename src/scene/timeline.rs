//! Time, measured as the *phase*: an angle that runs from 0 to tau over one loop.

use std::f64::consts::TAU;
use std::sync::Arc;

/// The mapping from frame indices to phases.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeline {
    pub frame_count: usize,
    /// Whether the motion plays once, so that the last frame has the phase tau.
    pub plays_once: bool,
}

impl Timeline {
    /// The phase of the frame at `index`, which wraps around after the last frame.
    pub fn get_phase(self, index: usize) -> f64 {
        match self.frame_count - usize::from(self.plays_once) {
            0 => TAU,
            step_count => TAU * ((index % self.frame_count) as f64 / step_count as f64),
        }
    }

    /// The phase of the frame that represents the whole animation.
    pub fn get_still_phase(self) -> f64 {
        if self.plays_once { TAU } else { 0.0 }
    }
}

/// `count` evenly spaced phases at which to measure a loop, independent of its frame count.
///
/// Consecutive phases are far apart, so that a running maximum converges early. `count` should be
/// a multiple of a large prime, to avoid aliasing with periodic motion.
pub(crate) fn sample_phases(count: usize) -> impl Iterator<Item = f64> {
    /// Coprime with every `count`, so that the sequence is a permutation.
    const STRIDE: usize = 37;
    (0..count).map(move |index| TAU * (index * STRIDE % count) as f64 / count as f64)
}

/// A value as a function of the phase.
#[derive(Clone)]
pub(crate) enum Track<T> {
    Constant(T),
    Animated(Arc<dyn Fn(f64) -> T + Send + Sync>),
}

impl<T: Copy> Track<T> {
    pub fn new(is_animated: bool, evaluate: impl Fn(f64) -> T + Send + Sync + 'static) -> Self {
        if is_animated { Self::Animated(Arc::new(evaluate)) } else { Self::Constant(evaluate(0.0)) }
    }

    pub fn is_animated(&self) -> bool {
        matches!(self, Self::Animated(_))
    }

    pub fn value_at(&self, phase: f64) -> T {
        match self {
            Self::Constant(value) => *value,
            Self::Animated(evaluate) => evaluate(phase),
        }
    }
}
