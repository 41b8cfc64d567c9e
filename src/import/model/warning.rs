//! Recoverable errors: a model still loads without a texture, a material library or an animation.

use crate::Result;
use crate::import::inputs::Inputs;

/// Converts a failure to load an optional resource into a warning that names `description`.
pub(super) fn warn_on_error<T>(
    description: &str,
    result: Result<T>,
    inputs: &mut Inputs,
) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            inputs.warnings.push(format!("going on without {description}: {error}"));
            None
        }
    }
}
