//! The renderer: from a snapshot to cells.
//!
//! 1. `project` and `raster` write the nearest triangle of each *sample* to a visibility buffer.
//! 2. `shade` computes the colour of a few samples in each cell.
//! 3. `cells` resolves those to one colour and one coverage mask, and has the object's colour map
//!    tone-map and quantise them to a glyph, an ink and a paper.
//!
//! Lines, points and axes are drawn afterwards, by `strokes` and `axes`.

mod axes;
mod cells;
mod metrics;
mod project;
mod projected_mesh;
mod raster;
mod renderer;
mod shade;
mod simd;
mod strokes;
mod view;
mod visibility;

pub(crate) use metrics::ViewMetrics;
pub use renderer::Renderer;
