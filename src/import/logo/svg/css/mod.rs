//! The CSS features that browsers apply to an SVG but usvg does not.

mod color;
mod computed_style;
mod media;
mod selector;
mod sheet;
mod syntax;
mod transform;

pub(super) use color::{COLOR_PROPERTIES, resolve_paint};
pub(super) use computed_style::ComputedStyle;
pub(super) use media::MediaEnvironment;
pub(super) use sheet::{Declaration, StyleSheet};
pub(super) use syntax::{
    StepBudget, parse_function, parse_length, split_components, split_top_level,
};
pub(super) use transform::{convert_transform, parse_origin};
