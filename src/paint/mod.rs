//! Colour and glyph choices: themes, gradients, ramps, and the colour map of each object.
//!
//! The *ink* of a cell is the colour of its glyph, and its *paper* is the colour behind the glyph.
//! A *tint* is a paper in the colour of the surface.

mod adjustments;
mod color_map;
mod color_table;
mod contrast;
mod gradient;
mod gradient_map;
mod logo_map;
mod logo_texture;
mod physical_map;
mod quantize;
mod ramp;
mod settings;
mod theme;

pub(crate) use adjustments::Adjustments;
pub(crate) use color_map::{ColorMap, Shade, Swatch, encode_normal};
pub(crate) use contrast::get_visible_foreground;
pub use gradient::Gradient;
pub(crate) use gradient_map::build_gradient_map;
pub(crate) use logo_map::build_logo_map;
pub(crate) use logo_texture::{measure_edge_length, recolor_low_contrast};
pub(crate) use physical_map::build_physical_map;
pub use ramp::Ramp;
pub(crate) use ramp::split_into_cells;
pub use settings::PaintBy;
pub(crate) use settings::{DEFAULT_TINT, PaintSettings};
pub use theme::Theme;
