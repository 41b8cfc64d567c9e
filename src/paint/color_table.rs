//! A 3D lookup table that memoises a slow function from a linear RGB colour to a byte.

use std::sync::atomic::{AtomicU8, Ordering};

use glam::Vec3;

/// The bits of each channel in the index. They encode its square root, which is nearly perceptual.
const CHANNEL_BITS: u32 = 6;
const MAX_LEVEL: u32 = (1 << CHANNEL_BITS) - 1;

pub(super) struct ColorTable {
    /// Each value plus one, or zero until it is first needed.
    entries: Box<[AtomicU8]>,
    /// The largest channel value. A brighter colour is scaled down to it, which keeps its hue.
    peak: f32,
    compute_value: Box<dyn Fn(Vec3) -> u8 + Send + Sync>,
}

impl ColorTable {
    /// `compute_value` must be pure, and its results below 255.
    pub fn new(peak: f32, compute_value: impl Fn(Vec3) -> u8 + Send + Sync + 'static) -> Self {
        let entries = (0..1 << (3 * CHANNEL_BITS)).map(|_| AtomicU8::new(0)).collect();
        Self { entries, peak, compute_value: Box::new(compute_value) }
    }

    #[inline(always)]
    pub fn look_up(&self, color: Vec3) -> u8 {
        let scaled = color * ((MAX_LEVEL * MAX_LEVEL) as f32 / color.max_element().max(self.peak));
        let levels = [encode_level(scaled.x), encode_level(scaled.y), encode_level(scaled.z)];
        let index = levels[0] << (2 * CHANNEL_BITS) | levels[1] << CHANNEL_BITS | levels[2];
        let entry = &self.entries[index as usize];
        match entry.load(Ordering::Relaxed) {
            0 => self.fill_entry(entry, levels),
            stored => stored - 1,
        }
    }

    /// Threads may race here, but they all store the same value.
    #[cold]
    fn fill_entry(&self, entry: &AtomicU8, levels: [u32; 3]) -> u8 {
        let roots = Vec3::from(levels.map(|level| level as f32 / MAX_LEVEL as f32));
        let value = (self.compute_value)(roots * roots * self.peak);
        entry.store(value + 1, Ordering::Relaxed);
        value
    }
}

#[inline(always)]
fn encode_level(squared_level: f32) -> u32 {
    ((squared_level.sqrt() + 0.5) as u32).min(MAX_LEVEL)
}
