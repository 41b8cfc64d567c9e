//! SIMD helpers. A *lane* is one of the eight elements of a vector.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x8, i32x8, mask32x4, mask32x8, prelude::*};
use glam::{Mat3, Mat4, Vec3, Vec4};

pub(super) const LANES: usize = 8;

/// Eight 3D vectors or colours, as a structure of arrays.
#[derive(Clone, Copy)]
pub(super) struct Vec3x8<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

/// The same layout in memory, for code that fills one lane at a time.
#[derive(Clone, Copy, Default)]
pub(super) struct Vec3Lanes([[f32; LANES]; 3]);

impl Vec3Lanes {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = value.to_array();
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vec3x8<S> {
        let [x, y, z] = self.0;
        Vec3x8 { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }
    }
}

impl<S: Simd> Vec3x8<S> {
    #[inline(always)]
    pub fn gather(simd: S, get_value: impl Fn(usize) -> Vec3) -> Self {
        let mut lanes = Vec3Lanes::default();
        for lane in 0..LANES {
            lanes.set(lane, get_value(lane));
        }
        lanes.load(simd)
    }

    /// `a` in the lanes where `mask` is set, and `b` in the others.
    #[inline(always)]
    pub fn select(mask: mask32x8<S>, a: Self, b: Self) -> Self {
        Self { x: mask.select(a.x, b.x), y: mask.select(a.y, b.y), z: mask.select(a.z, b.z) }
    }

    #[inline(always)]
    pub fn to_lanes(self) -> Vec3Lanes {
        Vec3Lanes([self.x.to_array(), self.y.to_array(), self.z.to_array()])
    }

    #[inline(always)]
    pub fn dot(self, other: Vec3) -> f32x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The dot product of `(x, y, z, 1)` with `plane`.
    #[inline(always)]
    pub fn dot_plane(self, plane: Vec4) -> f32x8<S> {
        self.dot(plane.truncate()) + plane.w
    }

    /// The 2D cross product of x and y.
    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x8<S> {
        self.x * other.y - self.y * other.x
    }

    /// A zero vector stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (self.x * self.x + self.y * self.y + self.z * self.z + 1e-30).sqrt().recip()
    }

    #[inline(always)]
    pub fn transform(self, matrix: &Mat3) -> Self {
        Self { x: self.dot(matrix.row(0)), y: self.dot(matrix.row(1)), z: self.dot(matrix.row(2)) }
    }

    /// Applies a projective transform, with the division by w.
    #[inline(always)]
    pub fn project(self, matrix: &Mat4) -> Self {
        let undivided = Self {
            x: self.dot_plane(matrix.row(0)),
            y: self.dot_plane(matrix.row(1)),
            z: self.dot_plane(matrix.row(2)),
        };
        undivided * self.dot_plane(matrix.row(3)).recip()
    }

    /// Subtracts `x` and `y`, and keeps z.
    #[inline(always)]
    pub fn relative_to(self, x: f32x8<S>, y: f32x8<S>) -> Self {
        Self { x: self.x - x, y: self.y - y, z: self.z }
    }
}

macro_rules! impl_componentwise {
    ($($trait:ident $method:ident)*) => {$(
        impl<S: Simd> $trait for Vec3x8<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }

        impl<S: Simd> $trait<f32x8<S>> for Vec3x8<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, scalar: f32x8<S>) -> Self {
                self.$method(Self { x: scalar, y: scalar, z: scalar })
            }
        }
    )*};
}

impl_componentwise! { Add add Sub sub Mul mul }

/// Unlike `max`, this gives zero for NaN on every processor.
#[inline(always)]
pub(super) fn clamp_to_positive<S: Simd>(simd: S, values: f32x8<S>) -> f32x8<S> {
    values.simd_gt(0.0).select(values, f32x8::splat(simd, 0.0))
}

/// Truncates each value to an index below `count`.
#[inline(always)]
pub(super) fn clamp_to_index<S: Simd>(simd: S, values: f32x8<S>, count: usize) -> i32x8<S> {
    clamp_to_positive(simd, values).min((count - 1) as f32).to_int()
}

/// Clamps each value to the range from 0 to 1.
#[inline(always)]
pub(super) fn saturate<S: Simd>(simd: S, values: f32x8<S>) -> f32x8<S> {
    clamp_to_positive(simd, values).min(1.0)
}

/// Reorders the elements of `N` vectors, so that vector `i` gets every `N`th element from the `i`th.
#[inline(always)]
pub(super) fn deinterleave<S: Simd, V: SimdBase<S>, const N: usize>(mut vectors: [V; N]) -> [V; N] {
    for _ in 0..N.ilog2() {
        let interleaved = vectors;
        for i in 0..N / 2 {
            (vectors[i], vectors[N / 2 + i]) =
                interleaved[2 * i].deinterleave(interleaved[2 * i + 1]);
        }
    }
    vectors
}

/// Stores the lanes selected by `mask` at the start of `output`, and unspecified values after them.
#[inline(always)]
pub(super) fn compress_store<S: Simd, V>(values: V, mask: mask32x8<S>, output: &mut [V::Element])
where
    V: SimdBase<S, Mask = mask32x8<S>>
        + SimdSplit<S, Split: SimdBase<S, Element = V::Element, Mask = mask32x4<S>>>,
{
    if S::f32s::LEN >= LANES {
        // A plain `compress` has a false dependency on its destination on some processors.
        return values.compress_merge(mask, values).store_slice(output);
    }
    // With 128-bit registers, compressing all eight lanes would go byte by byte.
    let (low, high) = values.split();
    let (low_mask, high_mask) = mask.to_vector().split();
    let low_mask = mask32x4::from_vector(low_mask);
    let low_count = low_mask.to_bitmask().count_ones() as usize;
    low.compress(low_mask).store_slice(&mut output[..LANES / 2]);
    high.compress(mask32x4::from_vector(high_mask))
        .store_slice(&mut output[low_count..][..LANES / 2]);
}
