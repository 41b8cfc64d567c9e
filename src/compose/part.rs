//! The input of scene construction.

use crate::{Error, Options, Shape};

/// One shape of a scene, with its per-object options.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its geometry.
    pub shape: Shape,
    /// Its pose, motion, paint and style.
    pub options: Options,
}

/// Adds the object's number to `error`, if the scene has several objects.
pub(super) fn locate_error(error: Error, object_index: usize, object_count: usize) -> Error {
    if object_count > 1 {
        error.with_location(format!("object {}", object_index + 1))
    } else {
        error
    }
}
