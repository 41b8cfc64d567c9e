//! Renders any 3D shape as a looping animation of characters.
//!
//! ```
//! use ascii3d::{GifSink, Options, Scene};
//!
//! let options = Options::new().size((40, 16)).frames(50);
//! let scene = Scene::open("donut", options)?;
//! print!("{}", scene.frame(0));
//!
//! let mut gif = Vec::new();
//! scene.record(&mut [&mut GifSink::new(scene.clip(), &mut gif)?])?;
//! assert!(gif.starts_with(b"GIF89a"));
//! # Ok::<(), ascii3d::Error>(())
//! ```
//!
//! Data flows one way:
//!
//! 1. A [`Shape`] is named as on the command line, or made from a [`Mesh`] of your own.
//! 2. With its [`Options`] it becomes a [`Scene`], a pure function from an index to a [`Frame`].
//! 3. [`Scene::record`] gives the frames to any number of [`Sink`]s, and [`Scene::save`] writes
//!    files in the formats of their extensions.
//! 4. In a test, [`Scene::assert_golden`] compares the frames with those in a file.
//!
//! To draw in a loop of your own, at any size and from any camera, give a [`Renderer`] the
//! [`Snapshot`] that [`Scene::at`] takes.
//!
//! | Feature | What it adds |
//! |---|---|
//! | None | Meshes, formulas and built-ins, as text and on a terminal |
//! | `models` | OBJ, STL, PLY and glTF files |
//! | `3mf` | `models`, and 3MF files |
//! | `draco`, `meshopt` | `models`, and glTF that is compressed in that way |
//! | `logos` | Logos and text |
//! | `formats` | The other sinks, [`Scene::save`], and goldens |
//! | `full` | All of those |
//! | `cli`, the default | `full`, and the `ascii3d` command |
//! | `ratatui` | A widget |

mod color;
mod compose;
pub mod diff;
pub mod error;
mod formula;
mod frame;
#[cfg(feature = "formats")]
pub mod golden;
mod import;
mod input;
pub mod limits;
mod mesh;
mod options;
#[cfg(feature = "formats")]
pub mod output;
mod paint;
mod parallel;
mod pipeline;
#[cfg(any(feature = "formats", feature = "logos"))]
mod pixels;
mod render;
mod scene;
mod sink;
pub mod spec;
#[cfg(feature = "formats")]
mod staging;
#[cfg(feature = "ratatui")]
pub mod widget;

pub use color::Rgb;
pub use compose::Scene;
pub use error::{Error, Result};
pub use frame::{CastVersion, Cell, Clip, Colors, Frame, Palette, Size};
pub use glam;
pub use mesh::{Material, MaterialProperties, Measures, Mesh, Texture, Winding};
pub use options::Options;
pub use paint::{Gradient, PaintBy, Ramp, Theme};
#[cfg(feature = "formats")]
pub use pixels::Painter;
pub use render::Renderer;
pub use scene::{Animation, Camera, Glyphs, Lens, PartKind, PartName, Shape, Snapshot, Style, Up};
pub use sink::{AnsiSink, Sink, TerminalSink, TextSink, terminal};
#[cfg(feature = "formats")]
pub use sink::{CastSink, Codec, GifSink, HtmlSink, JsonSink, PngSink, SvgSink, Video, VideoSink};

/// Compiles the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
