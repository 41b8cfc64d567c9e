//! Extrusion options: how a logo or text becomes a solid with thickness.

use std::path::Path;

/// The options that change the mesh generated for a logo or text.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "logos"), expect(dead_code, reason = "only logos and text read it"))]
pub(crate) struct Extrusion<'a> {
    /// The thickness, as a fraction of a logo's shorter side or of the font's cap height.
    pub depth: f32,
    /// The font file for text. `None` selects the embedded font.
    pub font: Option<&'a Path>,
    /// Whether the background is dark. Translucent parts are composited over the background, and an
    /// SVG can query it with `prefers-color-scheme`.
    pub is_dark: bool,
}
