//! The *stored fit*: the framing options that were chosen automatically when a golden was recorded.
//!
//! Comparing under the same framing makes a shape that grew or moved look different. The user's
//! options override the stored fit, so an edit to a scene file always takes effect.

use crate::options::Grid;
use crate::{Options, Scene};

/// The options that a stored fit may contain.
pub(super) const FIT_KEYS: [&str; 6] = ["size", "center", "radius", "rotate", "view", "extent"];

/// The framing options of `scene` that the user did not set.
pub(super) fn extract_fit(scene: &Scene) -> Options {
    let fit = scene.fit();
    let user_options = &scene.user_options;
    let has_fixed_grid = matches!(scene.options().to_settings().size, Grid::Fixed(_));
    Options {
        size: fit.size.filter(|_| !has_fixed_grid),
        center: fit.center.filter(|_| user_options.center.is_none()),
        radius: fit.radius.filter(|_| user_options.radius.is_none()),
        view: scene.options().view.clone().filter(|_| user_options.view.is_none()),
        ..fit
    }
}

/// Fills the unset options of `user_options` from `stored_fit`.
pub(super) fn apply_fit(user_options: &Options, stored_fit: &Options) -> Options {
    let mut fit = stored_fit.clone();
    if user_options.view.is_some() || user_options.rotate.is_some() {
        fit.view = None;
        fit.rotate = None;
    }
    // The stored grid completes a size that the user left partly or wholly automatic.
    let stored_size = fit.size.filter(|stored| match (user_options.size, stored) {
        (Some(Grid::Columns(cols)), Grid::Fixed(size)) => cols == size.cols,
        (requested, _) => requested == Some(Grid::Auto),
    });
    Options { size: stored_size.or(user_options.size), ..user_options.clone().with_defaults(fit) }
}
