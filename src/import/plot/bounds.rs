//! An axis-aligned bounding box in double precision.

use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const UNBOUNDED: Self = Self { min: DVec3::MIN, max: DVec3::MAX };

    pub fn from_points(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        boxes.reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    pub fn center(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn contains(self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Expands the box on every side by `fraction` of its longest side.
    pub fn padded(self, fraction: f64) -> Self {
        let margin = self.size().max_element() * fraction;
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }
}
