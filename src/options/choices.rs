//! Option types whose value is one of a fixed set of names.

use toml::{Table, Value as Toml};

use super::value::{Value, create_choice_schema, parse_choice};
use crate::paint::PaintBy;
use crate::scene::{Glyphs, Style, Up};
use crate::{CastVersion, Colors, Result};

/// A preset for the pose and camera options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motion {
    /// A full revolution, seen from above.
    Turntable,
    /// An oscillation from side to side.
    Sway,
    /// A full revolution, seen from the front.
    Spin,
    /// A full revolution about each of two axes.
    Tumble,
    /// No motion.
    Still,
    /// From far away to the final pose, played once.
    FlyIn,
    /// From edge-on to the final pose, played once.
    Reveal,
}

/// The arrangement of several shapes in one scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Side by side, each framed separately and rotating about its own centre.
    Row,
    /// The same, from the top down.
    Column,
    /// In one coordinate system.
    Shared,
}

/// Implements `Value` from a table of names and values.
macro_rules! impl_choice {
    ($($type:ty => $table:expr,)*) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self> {
                parse_choice(text, $table)
            }

            fn to_toml(&self) -> Toml {
                let row = $table.iter().find(|(_, value)| value == self);
                row.expect("the table should list every variant").0.into()
            }

            fn schema() -> Table {
                create_choice_schema(&Self::choices())
            }

            fn choices() -> Vec<&'static str> {
                $table.iter().map(|(name, _)| *name).collect()
            }
        }
    )*};
}

impl_choice! {
    Up => &[("x", Up::X), ("y", Up::Y), ("z", Up::Z)],
    Layout => &[("row", Layout::Row), ("column", Layout::Column), ("shared", Layout::Shared)],
    Motion => &[
        ("turntable", Motion::Turntable),
        ("sway", Motion::Sway),
        ("spin", Motion::Spin),
        ("tumble", Motion::Tumble),
        ("still", Motion::Still),
        ("fly-in", Motion::FlyIn),
        ("reveal", Motion::Reveal),
    ],
    Style => &[
        ("solid", Style::Solid),
        ("wireframe", Style::Wireframe),
        ("points", Style::Points),
        ("grid", Style::Grid),
    ],
    Glyphs => &[
        ("ramp", Glyphs::Ramp),
        ("shape", Glyphs::Shape),
        ("braille", Glyphs::Braille),
        ("blocks", Glyphs::Blocks),
    ],
    PaintBy => &[
        ("light", PaintBy::Light),
        ("depth", PaintBy::Depth),
        ("height", PaintBy::Height),
        ("normal", PaintBy::Normal),
        ("material", PaintBy::Material),
    ],
    Colors => &[
        ("none", Colors::None),
        ("16", Colors::Basic),
        ("256", Colors::Indexed),
        ("true", Colors::True),
    ],
    CastVersion => &[("2", CastVersion::V2), ("3", CastVersion::V3)],
}
