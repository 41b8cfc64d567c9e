//! The type of the option `view`.

use toml::{Table, Value as Toml, toml};

use super::number::{Number, Vector};
use super::value::{Value, split_list};
use crate::Result;
use crate::error::{format_suggestion, invalid};
use crate::scene::ViewAngles;

/// The direction of the camera.
#[derive(Clone, Debug)]
pub enum Viewpoint {
    /// Its azimuth, elevation and roll, in degrees.
    Angles(Vector),
    /// A view of a technical drawing. It is still and orthographic, unless a motion is set.
    Named(Side),
}

/// The named views.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
    Iso,
}

struct NamedView {
    name: &'static str,
    side: Side,
    angles: ViewAngles,
}

/// Indexed by [`Side`].
const NAMED_VIEWS: [NamedView; 7] = [
    NamedView { name: "front", side: Side::Front, angles: ViewAngles::new(0.0, 0.0) },
    NamedView { name: "back", side: Side::Back, angles: ViewAngles::new(180.0, 0.0) },
    NamedView { name: "left", side: Side::Left, angles: ViewAngles::new(-90.0, 0.0) },
    NamedView { name: "right", side: Side::Right, angles: ViewAngles::new(90.0, 0.0) },
    NamedView { name: "top", side: Side::Top, angles: ViewAngles::new(0.0, 90.0) },
    NamedView { name: "bottom", side: Side::Bottom, angles: ViewAngles::new(0.0, -90.0) },
    NamedView { name: "iso", side: Side::Iso, angles: ViewAngles::new(45.0, 35.264) },
];

impl Viewpoint {
    /// The azimuth, the elevation and the roll.
    pub(crate) fn to_angles(&self) -> Vector {
        match self {
            Self::Angles(angles) => angles.clone(),
            Self::Named(side) => Self::from(NAMED_VIEWS[*side as usize].angles).to_angles(),
        }
    }
}

impl<T: Into<Number>> From<[T; 2]> for Viewpoint {
    fn from([azimuth, elevation]: [T; 2]) -> Self {
        Self::Angles(Vector([azimuth.into(), elevation.into(), 0.into()]))
    }
}

impl From<ViewAngles> for Viewpoint {
    fn from(angles: ViewAngles) -> Self {
        [angles.azimuth, angles.elevation].into()
    }
}

impl From<Side> for Viewpoint {
    fn from(side: Side) -> Self {
        Self::Named(side)
    }
}

impl Value for Viewpoint {
    fn parse(text: &str) -> Result<Self> {
        if let Some(view) =
            NAMED_VIEWS.iter().find(|view| view.name.eq_ignore_ascii_case(text.trim()))
        {
            return Ok(view.side.into());
        }
        match split_list(text).len() {
            2 => <[Number; 2]>::parse(text).map(Self::from),
            3 => Vector::parse(text).map(Self::Angles),
            _ => {
                let names = NAMED_VIEWS.map(|view| view.name);
                Err(invalid!(
                    "`{text}` is not a view: write `AZIMUTH,ELEVATION`, or one of {}{}",
                    names.join(", "),
                    format_suggestion(text, names)
                ))
            }
        }
    }

    fn validate(&self) -> Result<()> {
        self.to_angles().validate()
    }

    fn to_toml(&self) -> Toml {
        match self {
            Self::Named(side) => NAMED_VIEWS[*side as usize].name.into(),
            Self::Angles(Vector([azimuth, elevation, roll])) if roll.as_constant() == Some(0.0) => {
                vec![azimuth.to_toml(), elevation.to_toml()].into()
            }
            Self::Angles(angles) => angles.to_toml(),
        }
    }

    fn schema() -> Table {
        let names = NAMED_VIEWS.map(|view| view.name).to_vec();
        toml! { type = ["array", "string"] items = (Number::schema()) minItems = 2 maxItems = 3 examples = (names) }
    }
}
