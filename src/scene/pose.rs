//! The orientation, scale and position of an object.

use glam::{DMat3, DVec3};

/// The axis that points up in a shape's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Up {
    X,
    Y,
    Z,
}

impl Up {
    /// The rotation that maps this axis to y.
    pub(crate) fn to_rotation(self) -> DMat3 {
        match self {
            Self::X => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}

/// Transforms that are applied in the order of the fields. Rotations are Euler angles in degrees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub orient: DVec3,
    pub scale: DVec3,
    pub spin: DVec3,
    pub rotate: DVec3,
    pub translation: DVec3,
}

impl Pose {
    pub const IDENTITY: Self = Self {
        orient: DVec3::ZERO,
        scale: DVec3::ONE,
        spin: DVec3::ZERO,
        rotate: DVec3::ZERO,
        translation: DVec3::ZERO,
    };

    /// The linear part, without the translation.
    pub fn to_matrix(self) -> DMat3 {
        compute_rotation(self.rotate)
            * compute_rotation(self.spin)
            * DMat3::from_diagonal(self.scale)
            * compute_rotation(self.orient)
    }
}

/// Right-handed extrinsic rotations about x, then y, then z.
fn compute_rotation(degrees: DVec3) -> DMat3 {
    let DVec3 { x, y, z } = degrees.map(|angle| (angle % 360.0).to_radians());
    DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
}
