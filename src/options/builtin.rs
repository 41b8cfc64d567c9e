//! The built-in shapes, which are ordinary scene files.

use super::declarations::Options;
use crate::error::{format_suggestion, invalid};
use crate::{Glyphs, Result, Style};

macro_rules! builtins {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("builtin/", $name, ".toml")))),*] };
}

/// The name and the scene file of each built-in. A file's first line is a comment that describes it.
pub const BUILTINS: &[(&str, &str)] = builtins! {
    "donut" "cube" "sphere" "circle" "mobius" "mobius-ride"
    "trefoil" "klein" "gyroid" "wave" "heart" "shell" "spring" "blobs" "tangle"
    "tetrahedron" "octahedron" "dodecahedron" "icosahedron"
};

/// The text of the scene file of the built-in called `name`.
pub(crate) fn find_builtin(name: &str) -> Result<&'static str> {
    if let Some((_, text)) = BUILTINS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        return Ok(text);
    }
    let hint = format_suggestion(name, BUILTINS.iter().map(|(known, _)| *known));
    Err(invalid!(
        "there is no built-in shape `{name}`{hint}\n  `ascii3d list` shows them, `text:{name}` \
         draws the word, and a formula has an `=`"
    ))
}

/// The defaults of every built-in, which replace those of a formula.
pub(super) fn get_classic_options() -> Options {
    Options::new().shadows(false).glyphs(Glyphs::Ramp).style(Style::Solid).relief(0.0)
}
