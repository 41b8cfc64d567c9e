//! Options and scene files. Text is parsed here, and later stages see only typed values.
//!
//! An *option* is both a command-line flag and a key of a scene file. A *spec* is the name of a
//! shape with its options, which is what a scene file holds.

mod access;
mod builtin;
mod choices;
mod command;
mod declarations;
mod descriptor;
mod grid;
mod merge;
mod number;
mod patterns;
mod scalar;
mod scene_file;
#[cfg(feature = "formats")]
mod schema;
mod themes;
mod value;
mod viewpoint;

pub use builtin::BUILTINS;
pub(crate) use builtin::find_builtin;
pub use choices::{Layout, Motion};
pub use command::{derive_shape_name, quote_shell_arg};
pub use declarations::Options;
pub(crate) use declarations::Settings;
pub use descriptor::OptionDescriptor;
pub(crate) use descriptor::Scope;
pub use grid::Grid;
pub(crate) use merge::{merge_object_options, merge_options};
pub use number::{Number, Scale, Vector};
pub use patterns::NamePatterns;
pub use scalar::{Bounded, Count, Positive};
pub use scene_file::Spec;
#[cfg(feature = "formats")]
pub(crate) use scene_file::describe_syntax_error;
#[cfg(feature = "formats")]
pub use schema::generate_scene_schema;
pub use themes::Themes;
#[cfg(feature = "formats")]
pub(crate) use value::{Value, format_flag_value};
pub use viewpoint::{Side, Viewpoint};
