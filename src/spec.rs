//! The types of [`Options`], and scenes described by name: the API for loading a shape once and
//! making scenes from it.

pub use crate::compose::{Part, Scene, Source};
pub use crate::import::Resolver;
pub use crate::options::{
    Bounded, Count, Grid, Layout, Motion, NamePatterns, Number, Options, Positive, Scale, Side,
    Spec, Themes, Vector, Viewpoint,
};

// These are public only for the command and the web page.
#[doc(hidden)]
pub use crate::import::{Inputs, PipeCache, ShapeSource};
#[doc(hidden)]
pub use crate::input::{decode_path, encode_path};
#[cfg(feature = "formats")]
#[doc(hidden)]
pub use crate::options::generate_scene_schema;
#[doc(hidden)]
pub use crate::options::{BUILTINS, OptionDescriptor, derive_shape_name, quote_shell_arg};
