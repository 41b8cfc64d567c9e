//! A small signature of a model, which any real change alters, and saving it again does not.
//!
//! Its [`spectrum`] sees a change anywhere. Its landmarks, which are points of the surface, say
//! where one is and how large.

use std::array::from_fn;
use std::fmt;

use glam::DVec3;
use rayon::prelude::*;
use serde::Deserialize;

use super::digest::{self, hash_to_signed_unit, mix_hash};
use super::dimensions::Dimensions;
use super::spectrum::{self, OCTAVES, Spectrum, distances};
use crate::mesh::{find_closest_point, weld_positions};
use crate::{Measures, Mesh, Options, Shape};

const LANDMARKS: usize = 24;
/// How many times its noise an octave must move by, to have changed.
const MARGIN: f64 = 2.5;
/// The same under a tolerance, for the effect of moving the whole surface by that much.
const TOLERANT_MARGIN: f64 = 2.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Signature {
    mesh: String,
    options: String,
    winding: String,
    colors: Option<[f64; 4]>,
    /// For each octave, how far rounding moves it.
    noise: [f64; OCTAVES],
    /// In units of that noise.
    spectrum: Spectrum,
    landmarks: Vec<[f64; 3]>,
}

/// How a model stands to a signature.
#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(super) struct Likeness {
    /// Its numbers are the very same, so rounding explains nothing.
    pub is_identical: bool,
    /// How far a point of the surface may have moved, and still be in its place.
    pub slack: f64,
    pub is_reshaped: bool,
    /// The landmark that is farthest from the surface, and how far, if that is past the slack.
    pub gap: Option<(DVec3, f64)>,
    pub windings: Option<[String; 2]>,
    pub is_recolored: bool,
    pub has_other_options: bool,
}

/// A mesh in the frame of a golden's bounds, where their radius is 1.
struct Framed<'a> {
    mesh: &'a Mesh,
    center: DVec3,
    radius: f64,
    rounding: f64,
    points: Vec<DVec3>,
    facets: Vec<[u32; 3]>,
}

impl Signature {
    pub fn of(shape: &Shape, options: &Options, measures: &Measures, model: &Dimensions) -> Self {
        let framed = Framed::new(shape.complete_mesh(), model);
        let exact = framed.spectrum(&framed.points);
        let noise = framed.noise(&exact).map(|it| format!("{it:.1e}").parse().unwrap_or(it));
        let stored = |point: DVec3| model.round_point(framed.center + point * framed.radius);
        Self {
            mesh: digest::hash_geometry(framed.mesh),
            options: digest::hash_options(options),
            winding: measures.winding.to_string(),
            colors: digest::compute_color_moments(framed.mesh, framed.center, framed.radius),
            spectrum: from_fn(|i| exact[i].map(|value| (value / noise[i]).round() + 0.0)),
            noise,
            landmarks: framed.landmarks().into_iter().map(stored).collect(),
        }
    }

    /// `model` is what was stored with the signature. The surface may move `within` a length.
    pub fn compare(
        &self,
        model: &Dimensions,
        (shape, measures): (&Shape, &Measures),
        options: &Options,
        within: f64,
    ) -> Likeness {
        let (mesh, (center, radius)) = (shape.complete_mesh(), model.compute_bounding_sphere());
        let is_recolored = match (self.colors, digest::compute_color_moments(mesh, center, radius))
        {
            (Some(old), Some(new)) => {
                let most = 1e-6 + (model.compute_rounding_error() + within) / radius;
                old.iter().zip(new).any(|(old, new)| (old - new).abs() > most)
            }
            (old, new) => old.is_some() != new.is_some(),
        };
        let likeness = Likeness {
            is_identical: self.mesh == digest::hash_geometry(mesh),
            is_recolored,
            has_other_options: self.options != digest::hash_options(options),
            ..Likeness::default()
        };
        if likeness.is_identical {
            return likeness;
        }

        let framed = Framed::new(mesh, model);
        let exact = framed.spectrum(&framed.points);
        let stored = from_fn(|i| self.spectrum[i].map(|value| value * self.noise[i]));
        let (moved, noise) = (distances(&stored, &exact), framed.noise(&exact));
        let swell = if within > 0.0 { framed.swell(&exact) } else { [0.0; OCTAVES] };
        let holds = |i: usize| {
            let tolerated = (noise[i] + swell[i]) * within / model.compute_rounding_error();
            moved[i] <= MARGIN * (self.noise[i] + noise[i]) + TOLERANT_MARGIN * tolerated
        };
        // Both models may have been rounded, along each of three axes.
        let slack = within + 3.5 * model.compute_rounding_error();
        let gaps = self.landmarks.par_iter().map(|&it| (it.into(), framed.distance(it.into())));
        let gap = gaps.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|gap| gap.1 > slack);
        let windings = [self.winding.clone(), measures.winding.to_string()];
        Likeness {
            slack,
            is_reshaped: gap.is_some() || !(0..OCTAVES).all(holds),
            gap,
            windings: Some(windings).filter(|[old, new]| old != new),
            ..likeness
        }
    }
}

impl<'a> Framed<'a> {
    fn new(mesh: &'a Mesh, model: &Dimensions) -> Self {
        let (center, radius) = model.compute_bounding_sphere();
        let points =
            mesh.get_relative_positions(center).into_iter().map(|it| it / radius).collect();
        // A triangle that repeats a vertex has no area, and must not pass for a line.
        let is_real = |(i, [_, b, c]): &(usize, [u32; 3])| b != c || *i >= mesh.triangles.len();
        let facets =
            mesh.iter_facet_vertices().enumerate().filter(is_real).map(|it| it.1).collect();
        Self {
            mesh,
            center,
            radius,
            rounding: model.compute_rounding_error() / radius,
            points,
            facets,
        }
    }

    fn spectrum(&self, points: &[DVec3]) -> Spectrum {
        spectrum::of(points, &self.facets)
    }

    /// How far each octave moves when the coordinates are disturbed as rounding would disturb
    /// them: at random, but equal ones alike.
    fn noise(&self, exact: &Spectrum) -> [f64; OCTAVES] {
        // With few vertices, one trial may happen to move them all one way.
        let trials = (20_000 / self.facets.len().max(1)).clamp(1, 4) as u64;
        let mut squares = [0.0; OCTAVES];
        for trial in 0..trials {
            let jitter = |axis: u64, x: f64| {
                let step = (x / (2.0 * self.rounding)).round() as i64 as u64;
                x + 2.0
                    * self.rounding
                    * hash_to_signed_unit(mix_hash(mix_hash(trial, axis << 32), step))
            };
            let moved = |it: &DVec3| DVec3::new(jitter(0, it.x), jitter(1, it.y), jitter(2, it.z));
            let points: Vec<_> = self.points.iter().map(moved).collect();
            let moved = distances(exact, &self.spectrum(&points));
            squares = from_fn(|i| squares[i] + moved[i] * moved[i]);
        }
        squares.map(|sum| (sum / trials as f64).sqrt().max(1e-13))
    }

    /// How far each moves when the whole surface grows by the rounding, as a finer one does.
    fn swell(&self, exact: &Spectrum) -> [f64; OCTAVES] {
        let welded = weld_positions(&self.mesh.positions);
        let mut normals = vec![DVec3::ZERO; self.points.len()];
        for facet in &self.facets {
            let [a, b, c] = facet.map(|vertex| self.points[vertex as usize]);
            for &vertex in facet {
                normals[welded[vertex as usize] as usize] +=
                    (b - a).cross(c - a).normalize_or_zero();
            }
        }
        let grown = |(point, &first): (&DVec3, &u32)| {
            point + normals[first as usize].normalize_or_zero() * self.rounding
        };
        let points: Vec<_> = self.points.iter().zip(&welded).map(grown).collect();
        distances(exact, &self.spectrum(&points))
    }

    /// Vertices, each the farthest from those before it. A part has its vertices at its features.
    fn landmarks(&self) -> Vec<DVec3> {
        let mut distances = vec![0.0; self.points.len()];
        for &vertex in self.facets.as_flattened() {
            distances[vertex as usize] = f64::MAX;
        }
        let next = || {
            let all = distances.iter().zip(&self.points).filter(|it| *it.0 > 0.0);
            let key = |(distance, point): (&f64, &DVec3)| (*distance, point.to_array());
            let farthest = all.map(key).reduce(|a, b| if b > a { b } else { a })?.1.into();
            for (distance, point) in distances.iter_mut().zip(&self.points) {
                *distance = distance.min(point.distance_squared(farthest));
            }
            Some(farthest)
        };
        std::iter::from_fn(next).take(LANDMARKS).collect()
    }

    /// From a point to the surface, both in the model's own units.
    fn distance(&self, point: DVec3) -> f64 {
        let point = (point - self.center) / self.radius;
        let facets = self.facets.iter().map(|it| it.map(|vertex| self.points[vertex as usize]));
        let squares = facets.map(|facet| find_closest_point(&facet, point).distance_squared(point));
        squares.fold(f64::MAX, f64::min).sqrt() * self.radius
    }
}

/// The keys of its section.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { mesh, options, winding, colors, noise, spectrum, landmarks } = self;
        writeln!(f, "mesh = {mesh:?}\noptions = {options:?}\nwinding = {winding:?}")?;
        colors.iter().try_for_each(|colors| writeln!(f, "colors = {colors:?}"))?;
        let noise = noise.map(|it| format!("{it:e}")).join(", ");
        writeln!(f, "noise = [{noise}]\nspectrum = [")?;
        spectrum.iter().try_for_each(|row| writeln!(f, "  {:?},", row.map(|it| it as i64)))?;
        writeln!(f, "]\nlandmarks = [")?;
        for row in landmarks.chunks(3) {
            let row: Vec<_> = row.iter().map(|point| format!("{point:?},")).collect();
            writeln!(f, "  {}", row.join(" "))?;
        }
        writeln!(f, "]")
    }
}
