//! Converts CSS transforms, which have units, to SVG transforms, which do not.

use glam::Vec2;
use svgtypes::{Angle, LengthUnit, TransformOrigin};

use super::syntax::{parse_function, parse_length, split_components, split_top_level};

/// Converts a transform list, or returns `None` if it is invalid or not 2D. Percentages are
/// relative to `size`.
pub(crate) fn convert_transform(value: &str, size: Vec2) -> Option<String> {
    let value = value.to_ascii_lowercase();
    split_components(&value)
        .into_iter()
        .filter(|&component| component != "none")
        .map(|component| convert_function(component, size))
        .collect()
}

fn convert_function(component: &str, size: Vec2) -> Option<String> {
    let (name, arguments) = parse_function(component)?;
    // Only zero may omit its unit.
    let has_required_unit =
        |text: &str| text.parse::<f32>().ok().is_none_or(|number| number == 0.0);
    let length = |text: &str, percentage_basis| {
        parse_length(text, percentage_basis).filter(|_| has_required_unit(text))
    };
    let angle = |text: &str| {
        Some(text.parse::<Angle>().ok().filter(|_| has_required_unit(text))?.to_degrees())
    };
    let factor = |text: &str| parse_length(text, 1.0);
    let cosine = |text: &str| Some(libm::cos(angle(text)?.to_radians()));
    let tangent = |text: &str| Some(libm::tan(angle(text)?.to_radians()));
    Some(match (&*name, &split_top_level(arguments, ',')[..]) {
        ("matrix", [_, _, _, _, _, _]) => component.into(),
        ("translate" | "translatex", [x]) => format!("translate({})", length(x, size.x)?),
        ("translatey", [y]) => format!("translate(0 {})", length(y, size.y)?),
        ("translate" | "translate3d", [x, y, ..]) => {
            format!("translate({} {})", length(x, size.x)?, length(y, size.y)?)
        }
        ("translatez" | "scalez", [_]) => String::new(),
        ("scale", [uniform]) => format!("scale({})", factor(uniform)?),
        ("scalex", [x]) => format!("scale({} 1)", factor(x)?),
        ("scaley", [y]) => format!("scale(1 {})", factor(y)?),
        ("scale" | "scale3d", [x, y, ..]) => format!("scale({} {})", factor(x)?, factor(y)?),
        ("rotate" | "rotatez", [a]) | ("rotate3d", ["0", "0", "1", a]) => {
            format!("rotate({})", angle(a)?)
        }
        ("rotatex", [a]) => format!("scale(1 {})", cosine(a)?),
        ("rotatey", [a]) => format!("scale({} 1)", cosine(a)?),
        ("skew" | "skewx", [x]) => format!("skewX({})", angle(x)?),
        ("skewy", [y]) => format!("skewY({})", angle(y)?),
        ("skew", [x, y]) => format!("matrix(1 {} {} 1 0 0)", tangent(y)?, tangent(x)?),
        _ => return None,
    })
}

/// Parses a `transform-origin` to an offset from the corner of a box of `size`.
pub(crate) fn parse_origin(value: &str, size: Vec2) -> Option<Vec2> {
    let TransformOrigin { x_offset, y_offset, .. } = value.to_ascii_lowercase().parse().ok()?;
    let offset = |length: svgtypes::Length, percentage_basis: f32| {
        length.number as f32
            * if length.unit == LengthUnit::Percent { percentage_basis / 100.0 } else { 1.0 }
    };
    Some(Vec2::new(offset(x_offset, size.x), offset(y_offset, size.y)))
}
