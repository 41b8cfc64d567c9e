//! Glyph matching: the character whose shape is closest, in least squares, to a target image of 4x6
//! samples. The target is a sum of *layers*, each a mask of samples with one weight.

use std::sync::LazyLock;

use fearless_simd::{f32x8, prelude::*};

/// A line for each character: itself, then the ink in each sample as a hexadecimal digit, row by
/// row. It is measured from the embedded font and stored, so that no library can change a frame.
const TABLE: &str = include_str!("glyph_shapes.txt");
/// A space, and then the whole table.
pub(super) const ALL_GLYPHS: usize = 32;
/// A space, and then the thin characters with which the table starts.
pub(super) const LINE_GLYPHS: usize = 16;
const WIDTH: usize = 4;
const HEIGHT: usize = 6;
/// How much of a sample the heaviest characters cover, which stands for a weight of 1.
const FULL_INK: f32 = 0.41;

type GlyphShape = [[f32; WIDTH]; HEIGHT];

/// The squared error of drawing samples of weight `w` as a glyph is, but for a constant,
/// `energy - w * overlap`, and the overlap is a sum over rows of samples.
struct FitTables {
    glyphs: [char; ALL_GLYPHS],
    energy: [f32; ALL_GLYPHS],
    overlap: [[[f32; ALL_GLYPHS]; 1 << WIDTH]; HEIGHT],
}

static FIT_TABLES: LazyLock<FitTables> = LazyLock::new(|| {
    let mut tables = FitTables {
        glyphs: [' '; ALL_GLYPHS],
        energy: [0.0; ALL_GLYPHS],
        overlap: [[[0.0; ALL_GLYPHS]; 1 << WIDTH]; HEIGHT],
    };
    // The first is left as a space.
    for (i, (glyph, shape)) in (1..ALL_GLYPHS).zip(parse_shapes()) {
        // Shapes are blurred before comparison, so that a small misalignment costs less than a large one.
        let blurred = blur_shape(&shape);
        tables.glyphs[i] = glyph;
        tables.energy[i] = blurred.as_flattened().iter().map(|ink| ink * ink).sum();
        for (row, overlaps) in blur_shape(&blurred).iter().zip(&mut tables.overlap) {
            for (mask, overlap) in overlaps.iter_mut().enumerate() {
                overlap[i] = (0..WIDTH).filter(|x| mask >> x & 1 == 1).map(|x| 2.0 * row[x]).sum();
            }
        }
    }
    tables
});

fn parse_shapes() -> impl Iterator<Item = (char, GlyphShape)> {
    TABLE.lines().filter_map(|line| {
        let mut chars = line.chars();
        let glyph = chars.next()?;
        let mut shape = GlyphShape::default();
        for (ink, digit) in
            shape.as_flattened_mut().iter_mut().zip(chars.filter_map(|c| c.to_digit(16)))
        {
            *ink = digit as f32 / 15.0 / FULL_INK;
        }
        Some((glyph, shape))
    })
}

fn blur_shape(shape: &GlyphShape) -> GlyphShape {
    let rows: GlyphShape =
        shape.map(|row| std::array::from_fn(|x| apply_blur_kernel(x, WIDTH, |x| row[x])));
    std::array::from_fn(|y| std::array::from_fn(|x| apply_blur_kernel(y, HEIGHT, |y| rows[y][x])))
}

/// A three-tap filter at `index`, clamped to `count` values.
fn apply_blur_kernel(index: usize, count: usize, get_value: impl Fn(usize) -> f32) -> f32 {
    get_value(index.saturating_sub(1)) * 0.3
        + get_value(index) * 0.4
        + get_value((index + 1).min(count - 1)) * 0.3
}

/// Of the first `CANDIDATES` characters, the nearest to layers of ink: a weight in each sample of a mask.
#[inline(always)]
pub(super) fn find_best_glyph<S: Simd, const CANDIDATES: usize>(
    simd: S,
    layers: [(u32, f32); 2],
) -> char {
    let tables = &*FIT_TABLES;
    let mut errors = [0.0; CANDIDATES];
    let mut min_error = f32x8::splat(simd, f32::MAX);
    for start in (0..CANDIDATES).step_by(8) {
        let mut error = f32x8::from_slice(simd, &tables.energy[start..][..8]);
        for (mask, weight) in layers {
            let mut overlap = f32x8::splat(simd, 0.0);
            for (y, overlaps) in tables.overlap.iter().enumerate() {
                let overlaps = &overlaps[(mask >> (y * WIDTH)) as usize % overlaps.len()];
                overlap += f32x8::from_slice(simd, &overlaps[start..][..8]);
            }
            error -= overlap * weight;
        }
        error.store_slice(&mut errors[start..][..8]);
        min_error = min_error.min(error);
    }
    let min_error = min_error.reduce_min();
    tables.glyphs[super::mode::collect_bits(&errors, |error| error == min_error).trailing_zeros()
        as usize
        % CANDIDATES]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::Font;

    /// To add a character, add it alone on a line, and paste the table that this test prints.
    #[test]
    fn the_table_holds_the_shapes_of_the_embedded_font() {
        const CELL_PIXELS: usize = 48;
        let mut font = Font::new(None, CELL_PIXELS).unwrap();
        let mut expected_table = String::new();
        let mut max_error = 0.0_f32;
        for (glyph, shape) in parse_shapes() {
            let pixels = font.rasterize_glyph(glyph).unwrap();
            let mut sums = GlyphShape::default();
            for (i, &coverage) in pixels.iter().enumerate() {
                let weight =
                    f32::from(coverage) / 255.0 * (WIDTH * HEIGHT) as f32 / pixels.len() as f32;
                sums[i / CELL_PIXELS * HEIGHT / (2 * CELL_PIXELS)]
                    [i % CELL_PIXELS * WIDTH / CELL_PIXELS] += weight;
            }
            expected_table.push(glyph);
            for (sums, stored) in sums.iter().zip(shape) {
                expected_table.push(' ');
                for (sum, stored) in sums.iter().zip(stored) {
                    expected_table.extend(char::from_digit((sum * 15.0).round() as u32, 16));
                    max_error = max_error.max((sum - stored * FULL_INK).abs());
                }
            }
            expected_table.push('\n');
        }
        assert!(
            max_error < 0.1 && parse_shapes().count() < ALL_GLYPHS,
            "the font gives:\n{expected_table}"
        );
    }
}
