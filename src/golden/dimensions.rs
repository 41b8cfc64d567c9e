//! The stored measurements of a model, which reveal changes that are too small or too deeply hidden
//! to change a cell. A *measure* is one of them, such as the area.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Measures;
use crate::mesh::estimate_rounding_error;

/// The relative change that a measure tolerates: ten times the rounding error of an `f32`.
const RELATIVE_TOLERANCE: f64 = 1e-6;
/// The number of digits stored. The order of the triangles affects only later digits.
const SIGNIFICANT_DIGITS: f64 = 9.0;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Dimensions {
    min: [f64; 3],
    max: [f64; 3],
    area: f64,
    volume: f64,
    centroid: [f64; 3],
    spread: [f64; 3],
}

/// A field of [`Dimensions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Min,
    Max,
    Area,
    Volume,
    Centroid,
    Spread,
}

impl Measure {
    pub const ALL: [Self; 6] =
        [Self::Min, Self::Max, Self::Area, Self::Volume, Self::Centroid, Self::Spread];

    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::Area => "area",
            Self::Volume => "volume",
            Self::Centroid => "centroid",
            Self::Spread => "spread",
        }
    }
}

impl Dimensions {
    pub fn from_measures(measures: &Measures) -> Self {
        let exact = Self {
            min: measures.min.into(),
            max: measures.max.into(),
            area: measures.area,
            volume: measures.volume,
            centroid: measures.centroid.into(),
            spread: measures.spread.into(),
        };
        let length = exact.size().max_element();
        Self {
            min: exact.min.map(|value| round_to_scale(value, length)),
            max: exact.max.map(|value| round_to_scale(value, length)),
            area: round_to_scale(exact.area, exact.compute_scale(Measure::Area)),
            volume: round_to_scale(exact.volume, exact.compute_scale(Measure::Volume)),
            centroid: exact.centroid.map(|value| round_to_scale(value, length)),
            spread: exact.spread.map(|value| round_to_scale(value, length)),
        }
    }

    /// The minimum corner of the bounding box.
    pub fn min(&self) -> DVec3 {
        self.min.into()
    }

    /// The size of the bounding box.
    pub fn size(&self) -> DVec3 {
        DVec3::from(self.max) - self.min()
    }

    pub fn volume(&self) -> f64 {
        self.volume
    }

    /// The centre and the radius of the sphere around the bounding box.
    pub fn compute_bounding_sphere(&self) -> (DVec3, f64) {
        let max = DVec3::from(self.max);
        let radius = if self.min() == max { 1.0 } else { self.min().distance(max) / 2.0 };
        (self.min().midpoint(max), radius)
    }

    /// The distance by which re-exporting the model may move a coordinate.
    pub fn compute_rounding_error(&self) -> f64 {
        estimate_rounding_error(self.min.into(), self.max.into())
    }

    /// Rounds `point` to one or two digits more than a re-export preserves.
    pub fn round_point(&self, point: DVec3) -> [f64; 3] {
        point.to_array().map(|value| round_to_scale(value, self.compute_rounding_error() * 1e7))
    }

    /// The components of `measure`.
    pub fn get_values(&self, measure: Measure) -> &[f64] {
        match measure {
            Measure::Min => &self.min,
            Measure::Max => &self.max,
            Measure::Area => std::slice::from_ref(&self.area),
            Measure::Volume => std::slice::from_ref(&self.volume),
            Measure::Centroid => &self.centroid,
            Measure::Spread => &self.spread,
        }
    }

    /// Finds the measures that differ from `expected` by more than they could if the surface had
    /// moved by `max_distance`.
    pub fn find_changed_measures(&self, expected: &Self, max_distance: f64) -> Vec<Measure> {
        let mut measures = Measure::ALL.to_vec();
        measures.retain(|&measure| {
            let tolerance = self.compute_tolerance(measure, max_distance);
            let mut pairs = self.get_values(measure).iter().zip(expected.get_values(measure));
            // The negation makes NaN count as a change.
            !pairs.all(|(actual, expected)| (actual - expected).abs() <= tolerance)
        });
        measures
    }

    /// The magnitude relative to which `measure` is rounded and compared.
    fn compute_scale(&self, measure: Measure) -> f64 {
        let length = self.size().max_element();
        match measure {
            Measure::Area => self.area,
            // The volume of an open, flat surface is only rounding error.
            Measure::Volume => self.volume.max(self.area * length / 1e3),
            Measure::Min | Measure::Max | Measure::Centroid | Measure::Spread => length,
        }
    }

    fn compute_tolerance(&self, measure: Measure, max_distance: f64) -> f64 {
        let length = self.size().max_element();
        let swept_volume = max_distance * self.area;
        let relative_change = swept_volume / self.volume.max(f64::MIN_POSITIVE)
            + max_distance / length.max(max_distance).max(1e-30);
        let max_change = match measure {
            Measure::Min | Measure::Max => max_distance,
            Measure::Area => 2.0 * relative_change * self.area,
            Measure::Volume => swept_volume,
            Measure::Centroid | Measure::Spread => relative_change * length,
        };
        RELATIVE_TOLERANCE * self.compute_scale(measure) + max_change
    }
}

/// Rounds `value` to the decimal position of the last significant digit of `scale`.
fn round_to_scale(value: f64, scale: f64) -> f64 {
    let decimals = SIGNIFICANT_DIGITS - 1.0 - libm::log10(scale).floor();
    let decimals = decimals.clamp(0.0, 150.0) as usize;
    // Formatting rounds exactly at any magnitude. Adding zero turns -0 into 0.
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}
