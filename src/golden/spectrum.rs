//! A few values of the Fourier transform of a surface.
//!
//! Each is an exact integral, so neither the order of the triangles nor how a face is cut up
//! changes it. The waves are oblique and of unrelated lengths, so no symmetry hides a change from
//! them, and they run from the size of the model down to a few thousandths of it.

use std::array::from_fn;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::mesh::Facet;

pub(super) const OCTAVES: usize = 10;
/// The longest waves, in radians for each radius of the model. Every octave halves their lengths.
const WAVES: [[f64; 3]; 6] = [
    [0.913, 0.347, 0.229],
    [-0.419, 1.031, 0.283],
    [0.311, -0.467, 1.129],
    [0.877, 0.991, -0.521],
    [-1.193, 0.613, 0.857],
    [0.541, -1.427, -0.937],
];
/// The area that a line of one radius counts as, and that a point does.
const LINE: f64 = 1e-2;
const POINT: f64 = 1e-4;

/// For each octave, the real and the imaginary part for each wave.
pub(super) type Spectrum = [[f64; 2 * WAVES.len()]; OCTAVES];

/// The spectrum of facets over points, which are in radii from the middle of the model.
pub(super) fn of(points: &[DVec3], facets: &[[u32; 3]]) -> Spectrum {
    // Chunks of a fixed length keep the sums the same on any number of threads.
    let chunks = facets.par_chunks(1 << 10).map(|chunk| {
        let mut sums = Spectrum::default();
        for facet in chunk {
            add(&facet.map(|vertex| points[vertex as usize]), *facet, &mut sums);
        }
        sums
    });
    let sum = |a: Spectrum, b: Spectrum| from_fn(|i| from_fn(|j| a[i][j] + b[i][j]));
    chunks.collect::<Vec<_>>().into_iter().fold(Spectrum::default(), sum)
}

/// For each octave, the root mean square of the differences.
pub(super) fn distances(a: &Spectrum, b: &Spectrum) -> [f64; OCTAVES] {
    from_fn(|i| {
        let squares = a[i].iter().zip(b[i]).map(|(a, b)| (a - b) * (a - b));
        (squares.sum::<f64>() / a[i].len() as f64).sqrt()
    })
}

fn add(corners @ &[a, b, c]: &Facet, vertices: [u32; 3], sums: &mut Spectrum) {
    let (area, is_triangle) = ((b - a).cross(c - a) / 2.0, vertices[1] != vertices[2]);
    let thin = if vertices[0] == vertices[1] { POINT } else { LINE * a.distance(b) };
    for (w, wave) in WAVES.into_iter().map(DVec3::from).enumerate() {
        // The second term tells the two sides of a face apart.
        let weight = area.length() + 0.5 * area.dot(wave);
        let mut phases = corners.map(|corner| wave.dot(corner));
        phases.sort_by(f64::total_cmp);
        let mut values = phases.map(|phase| {
            let (sin, cos) = libm::sincos(phase);
            DVec2::new(cos, sin)
        });
        for octave in &mut *sums {
            let part = if is_triangle {
                weight * over_triangle(phases, values)
            } else {
                thin * over_segment(phases[2] - phases[0], values[0], values[2])
            };
            octave[2 * w] += part.x;
            octave[2 * w + 1] += part.y;
            (phases, values) = (phases.map(|it| 2.0 * it), values.map(|it| it.rotate(it)));
        }
    }
}

/// The mean of a wave along a segment, from its values at the ends.
#[inline]
fn over_segment(span: f64, from: DVec2, to: DVec2) -> DVec2 {
    if span < 1e-4 { from.midpoint(to) } else { (from - to).perp() * span.recip() }
}

/// Its mean over a triangle, which is a divided difference (Hermite and Genocchi).
#[inline]
fn over_triangle([a, b, c]: [f64; 3], [at_a, at_b, at_c]: [DVec2; 3]) -> DVec2 {
    if c - a < 1e-3 {
        return (at_a + at_b + at_c) / 3.0;
    }
    (over_segment(b - a, at_a, at_b) - over_segment(c - b, at_b, at_c)).perp() * (2.0 / (c - a))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_has_the_transform_that_calculus_gives() {
        let points = [[-1., -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]].map(DVec3::from);
        let spectrum = of(&points, &[[0, 1, 2], [0, 2, 3]]);
        for (octave, values) in spectrum.iter().enumerate() {
            for (w, [x, y, z]) in WAVES.into_iter().enumerate() {
                let [x, y] = [x, y].map(|it| it * f64::from(1 << octave));
                let exact = (1.0 + 0.5 * z) * 4.0 * libm::sin(x) * libm::sin(y) / (x * y);
                assert!((values[2 * w] - exact).abs() < 1e-12 && values[2 * w + 1].abs() < 1e-12);
            }
        }
    }
}
