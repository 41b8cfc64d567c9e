//! Every option, declared once. The flags, the keys of scene files, the JSON Schema and the
//! reference in the manual are all generated from this list.

use std::path::PathBuf;

use super::choices::{Layout, Motion};
use super::descriptor::{OptionDescriptor, Scope};
use super::grid::Grid;
use super::number::{Number, Scale, Vector};
use super::patterns::NamePatterns;
use super::scalar::{Bounded, Count, Positive};
use super::themes::Themes;
use super::value::Value;
use super::viewpoint::Viewpoint;
use crate::paint::{Gradient, PaintBy, Ramp};
use crate::scene::{Glyphs, Style, Up};
use crate::{CastVersion, Colors, Result, Rgb};

/// The type or the value of a field of `Settings`, which is an `Option` only if it has no default.
macro_rules! setting {
    (type $type:ty) => { Option<$type> };
    (type $type:ty, $default:literal) => { $type };
    ($value:expr) => { $value };
    ($value:expr, $default:literal) => { $value.unwrap_or_else(|| Value::parse($default).expect("defaults are valid")) };
}

/// Each row is the scope, the name, the placeholder in help, the field, the type and the default.
macro_rules! options {
    ($($group:literal {$(
        #[doc = $help:literal]
        $scope:ident $name:literal $placeholder:literal $field:ident: $type:ty $(= $default:literal)?,
    )*})*) => {
        /// The options of a scene. Each has a method that sets it, and [`with`](Self::with) sets
        /// any by the name and the syntax of its command-line flag.
        ///
        /// ```
        /// use ascii3d::{Glyphs, Options};
        ///
        /// let typed = Options::new().size((40, 20)).glyphs(Glyphs::Braille).view([30, 20]);
        /// let animated = typed.with("rotate", "0,30*sin(t),0")?;
        /// # Ok::<(), ascii3d::Error>(())
        /// ```
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct Options {
            $($(#[doc = $help] pub $field: Option<$type>,)*)*
        }

        /// Options in which each unset value is replaced by its declared default.
        #[allow(dead_code, reason = "some options are consumed before there are settings")]
        pub(crate) struct Settings {
            $($(pub $field: setting!(type $type $(, $default)?),)*)*
        }

        impl Options {
            /// Every option.
            #[doc(hidden)]
            pub const ALL: &[OptionDescriptor] = &[$($(OptionDescriptor {
                name: $name,
                group: $group,
                placeholder: $placeholder,
                help: $help.trim_ascii(),
                default: [$(Some($default),)? None][0],
                is_switch: <$type>::IS_SWITCH,
                is_path: <$type>::IS_PATH,
                schema: <$type>::schema,
                choices: <$type>::choices,
                scope: Scope::$scope,
            },)*)*];

            /// The accessors of each option's field, in the order of [`ALL`](Self::ALL).
            pub(super) const FIELDS: &[Field] = &[$($(Field {
                get: |options| options.$field.as_ref().map(Value::to_toml),
                set: |options, text| Value::parse(text).map(|value| options.$field = Some(value)),
                clear: |options| options.$field = None,
                validate: |options| options.$field.as_ref().map_or(Ok(()), Value::validate),
            },)*)*];

            $($(
                #[doc = $help]
                pub fn $field(mut self, value: impl Into<$type>) -> Self {
                    self.clear_alternatives($name);
                    Self { $field: Some(value.into()), ..self }
                }
            )*)*

            /// Takes each field that is unset from `defaults`.
            pub(super) fn fill_unset(self, defaults: Self) -> Self {
                Self { $($($field: self.$field.or(defaults.$field),)*)* }
            }

            /// The names of the options that are set.
            pub(super) fn iter_set_names(&self) -> impl Iterator<Item = &'static str> {
                [$($(self.$field.is_some().then_some($name),)*)*].into_iter().flatten()
            }

            pub(crate) fn to_settings(&self) -> Settings {
                Settings { $($($field: setting!(self.$field.clone() $(, $default)?),)*)* }
            }
        }
    };
}

options! {
    "Size and time" {
        /// Size in characters: COLSxROWS, COLS alone, or auto, which is the default for images of your own shapes
        Scene "size" "COLSxROWS" size: Grid = "80x24",
        /// Frames in one loop
        Scene "frames" "N" frames: Count = "100",
        /// The length of one loop, in place of frames
        Scene "duration" "SECONDS" duration: Positive,
        /// Frames a second
        Scene "fps" "N" fps: Positive = "25",
        /// The animation of a glTF model that plays, by name or index, or none; the first if not given
        Object "animation" "NAME" animation: String,
        /// Play once and stop on the final pose, instead of looping
        Scene "once" "" once: bool = "false",
    }
    "Fit" {
        /// The point of the shape that is placed at the centre
        Object "center" "X,Y,Z" center: [f64; 3],
        /// The shape's radius, in its own units, for framing; measured if not given
        Object "radius" "LENGTH" radius: Positive,
        /// The shape's axis that points up; z for STL, 3MF and formulas
        Object "up" "AXIS" up: Up = "y",
        /// How tall to draw a plot of z = f(x,y), as a fraction of its width; 0 keeps its true height
        Object "relief" "FRACTION" relief: Positive<true>,
    }
    "Pose" {
        /// A preset motion; by default models turn, and logos and text sway
        Pose "motion" "NAME" motion: Motion,
        /// Degrees to turn the shape before it spins
        Pose "orient" "X,Y,Z" orient: Vector = "0,0,0",
        /// One factor, or one for each axis
        Pose "scale" "FACTOR" scale: Scale = "1",
        /// Full turns about each axis in one loop
        Pose "spin" "X,Y,Z" spin: [f64; 3] = "0,0,0",
        /// Degrees to turn the spinning shape
        Pose "rotate" "X,Y,Z" rotate: Vector = "0,0,0",
        /// Move the shape right, up and forwards; one unit is the shape's radius
        Pose "move" "X,Y,Z" shift: Vector = "0,0,0",
    }
    "Layout" {
        /// Makes several shapes one scene: side by side, or in the same coordinates
        Scene "layout" "LAYOUT" layout: Layout = "row",
        /// A box behind the shape, with numbers in its own units
        Scene "axes" "" axes: bool = "false",
    }
    "Camera and light" {
        /// Where the camera stands: degrees, with a third for roll, or front, back, left, right, top, bottom or iso
        Scene "view" "AZIMUTH,ELEVATION" view: Viewpoint = "0,0",
        /// The distance from the camera to the centre
        Scene "distance" "UNITS" distance: Number = "5",
        /// No perspective
        Scene "ortho" "" ortho: bool = "false",
        /// Half the height that the camera sees at the shape's centre; fitted if not given
        Scene "extent" "UNITS" extent: Number,
        /// The vertical angle of view, in place of extent
        Scene "fov" "DEGREES" fov: Number,
        /// Magnification
        Scene "zoom" "FACTOR" zoom: Number = "1",
        /// Units to move the picture right and up
        Scene "pan" "X,Y" pan: [f64; 2] = "0,0",
        /// The direction towards the light
        Scene "light" "X,Y,Z" light: Vector = "-0.4,0.6,0.7",
        /// Darken holes and corners, and cast shadows; on by default for models and formulas
        Scene "shadows" "" shadows: bool = "false",
    }
    "Style" {
        /// What is drawn
        Object "style" "STYLE" style: Style = "solid",
        /// Parts of a model to leave out, by the names that `ascii3d info` lists; * matches any text
        Object "hide" "NAMES" hide: NamePatterns,
        /// Leave out the lines and points that the surface hides
        Object "hide-back" "" hide_back: bool = "false",
        /// The kind of characters to draw with; models, logos and text default to shape
        Scene "glyphs" "MODE" glyphs: Glyphs = "ramp",
        /// The characters for shading, from dark to bright, or a name from `ascii3d list ramps`
        Object "ramp" "RAMP" ramp: Ramp = "classic",
        /// Text under the shape, in one line or several
        Scene "caption" "TEXT" caption: String,
    }
    "Colour" {
        /// A colour, a list of colours, or a named gradient
        Object "paint" "COLOURS" paint: Gradient,
        /// What chooses the colour
        Object "paint-by" "SOURCE" paint_by: PaintBy = "light",
        /// The strength of the colour behind characters, from 0 to 1; 0.5 in images of your own shapes
        Object "tint" "FRACTION" tint: Bounded<0, 1> = "0",
        /// Lightens or darkens the automatic tone mapping
        Object "exposure" "STOPS" exposure: Bounded<-10, 10> = "0",
        /// Scales the differences between light and dark
        Object "contrast" "FACTOR" contrast: Bounded<0, 10> = "1",
        /// Scales the strength of colours; 0 is grey
        Object "saturation" "FACTOR" saturation: Bounded<0, 10> = "1",
        /// The colour scheme; give several, with {theme} in the output, for a file in each
        Scene "theme" "NAME" theme: Themes = "dark",
        /// The background, in place of the theme's
        Scene "bg" "COLOUR" bg: Rgb,
        /// The colour of captions and of one-colour output, in place of the theme's
        Scene "fg" "COLOUR" fg: Rgb,
        /// Leave the background out
        Scene "transparent" "" transparent: bool = "false",
        /// Colour depth of terminal output; none draws every format in one colour
        Scene "colors" "DEPTH" colors: Colors = "true",
        /// The most colours to draw the shape in, tints included, up to 63
        Scene "inks" "N" inks: Count = "63",
    }
    "Text and logos" {
        /// Thickness, as a fraction of a logo's shorter side or a capital's height
        Object "depth" "FRACTION" depth: Positive<true> = "0.15",
        /// A TrueType or OpenType font for text: shapes
        Object "text-font" "FILE" text_font: PathBuf,
    }
    "Presentation" {
        /// The font's size in pixel outputs
        Scene "font-size" "PIXELS" font_size: Count = "16",
        /// A TrueType or OpenType font for pixel outputs
        Scene "font" "FILE" font: PathBuf,
        /// The picture's width, in place of font-size
        Scene "width" "PIXELS" width: Count,
        /// The picture's height, in place of font-size
        Scene "height" "PIXELS" height: Count,
        /// Space around the grid; by default the width of a cell
        Scene "padding" "PIXELS" padding: Count<true>,
        /// How many times it plays; 0 is for ever
        Scene "loops" "N" loops: Count<true> = "0",
        /// Extra time on the last frame
        Scene "hold" "SECONDS" hold: Positive<true> = "0",
        /// A title, in formats that hold one
        Scene "title" "TEXT" title: String,
        /// The version of asciicast; asciinema 2 cannot play 3
        Scene "cast-version" "N" cast_version: CastVersion = "2",
    }
}

/// Access to one field of [`Options`], whatever its type.
pub(super) struct Field {
    pub get: fn(&Options) -> Option<toml::Value>,
    pub set: fn(&mut Options, &str) -> Result<()>,
    pub clear: fn(&mut Options),
    pub validate: fn(&Options) -> Result<()>,
}

/// Pairs of mutually exclusive options, which set one quantity in two ways.
pub(super) const ALTERNATIVES: [[&str; 2]; 4] =
    [["frames", "duration"], ["extent", "fov"], ["font-size", "width"], ["font-size", "height"]];

impl Options {
    pub(super) fn iter_fields() -> impl Iterator<Item = (&'static OptionDescriptor, &'static Field)>
    {
        Self::ALL.iter().zip(Self::FIELDS)
    }

    /// Unsets each option that is an alternative to the one called `name`.
    pub(super) fn clear_alternatives(&mut self, name: &str) {
        for pair in ALTERNATIVES.iter().filter(|pair| pair.contains(&name)) {
            for (option, field) in Self::iter_fields() {
                if option.name != name && pair.contains(&option.name) {
                    (field.clear)(self);
                }
            }
        }
    }
}
