//! Scene construction. Each stage is a function from one immutable value to the next:
//!
//! 1. `merge_options`, in `options/`, follows built-ins and scene files.
//! 2. [`resolve_options`](resolve::resolve_options) applies the defaults for each kind of shape.
//! 3. [`analyze_scene`](analysis::analyze_scene) chooses the view, the framing and the grid.
//! 4. [`build_world`](world::build_world) assembles the renderer's input and calibrates its colours.
//! 5. [`limit_file_size`](size_limit::limit_file_size) lowers the defaults of a moving model's image.

mod analysis;
mod appearance;
mod colors;
mod defaults;
mod grid;
mod hide;
mod layout;
mod normalization;
mod objects;
mod part;
mod resolve;
mod scene;
mod size_limit;
mod source;
mod tracks;
mod validate;
mod view_search;
mod world;

pub use part::Part;
pub use scene::Scene;
#[cfg(feature = "formats")]
pub(crate) use size_limit::{CELL_WIDTH_EXPONENT, FRAME_EXPONENT};
pub use source::Source;
pub(crate) use view_search::{ViewCandidate, find_best_view};
