//! Compares two shapes: the Hausdorff distance between their surfaces, and a picture of the changes.

mod bvh;
mod comparison;
mod hausdorff;
mod picture;

pub use comparison::Diff;
