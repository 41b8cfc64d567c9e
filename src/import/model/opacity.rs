//! The opacity of a material, reduced to three classes and an optional alpha mask.

use std::sync::Arc;

use crate::Texture;

/// A surface with an alpha below this is classed as translucent.
pub(super) const TRANSLUCENT_ALPHA_THRESHOLD: f32 = 0.75;

/// How a surface is treated. A character cell shows one surface, so there is no alpha blending.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum OpacityClass {
    #[default]
    Opaque,
    /// Drawn as opaque, unless it would occlude an opaque surface.
    Translucent,
    /// Drawn only if the model has no other geometry.
    Invisible,
}

#[derive(Clone, Default)]
pub(super) struct Opacity {
    pub class: OpacityClass,
    pub mask: Option<AlphaMask>,
}

/// Overrides the opacity class where the red channel of `texture` is below `cutoff` (0 to 1).
#[derive(Clone)]
pub(super) struct AlphaMask {
    pub texture: Arc<Texture>,
    pub cutoff: f32,
    pub class_below_cutoff: OpacityClass,
}
