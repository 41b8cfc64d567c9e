//! A single-channel 8-bit image, with morphological dilation and erosion.

use glam::IVec2;

#[derive(Clone)]
pub(super) struct Channel {
    pub width: usize,
    pub values: Vec<u8>,
}

impl Channel {
    pub fn get(&self, pixel: IVec2) -> u8 {
        self.values[pixel.y as usize * self.width + pixel.x as usize]
    }

    pub fn map(&self, function: impl Fn(u8) -> u8) -> Self {
        Self {
            width: self.width,
            values: self.values.iter().map(|&value| function(value)).collect(),
        }
    }

    /// Returns the maximum over each pixel's 3×3 neighbourhood.
    pub fn dilate(&self) -> Self {
        self.filter_1d(1, u8::max).filter_1d(self.width, u8::max)
    }

    /// Returns the minimum over each pixel's 3×3 neighbourhood.
    pub fn erode(&self) -> Self {
        self.filter_1d(1, u8::min).filter_1d(self.width, u8::min)
    }

    /// Combines each value with those `stride` before and after it. Rows wrap into each other,
    /// which is harmless because the image has an empty margin.
    fn filter_1d(&self, stride: usize, combine: impl Fn(u8, u8) -> u8) -> Self {
        let mut filtered = self.clone();
        let neighbours = self.values.iter().zip(&self.values[2 * stride..]);
        for (value, (&before, &after)) in filtered.values[stride..].iter_mut().zip(neighbours) {
            *value = combine(*value, combine(before, after));
        }
        filtered
    }

    /// Returns the minimum and exclusive maximum corners of the pixels that are at least
    /// `threshold`.
    pub fn bounds(&self, threshold: u8) -> Option<[IVec2; 2]> {
        let row_bounds = self.values.chunks(self.width).zip(0..).filter_map(|(row, y)| {
            let first = row.iter().position(|&value| value >= threshold)? as i32;
            let last = row.iter().rposition(|&value| value >= threshold)? as i32;
            Some([IVec2::new(first, y), IVec2::new(last + 1, y + 1)])
        });
        row_bounds.reduce(|[min, max], [row_min, row_max]| [min.min(row_min), max.max(row_max)])
    }
}
