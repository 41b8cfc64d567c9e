//! Resolves modern CSS colour syntax, which usvg would treat as black or as `none`.

use color::{ColorSpaceTag, DynamicColor, HueDirection, Srgb};

use super::syntax::{parse_function, split_components, split_top_level};

pub(crate) const COLOR_PROPERTIES: [&str; 7] =
    ["fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color"];

/// Converts a colour or paint `value` to syntax that usvg supports, or returns `None` if it is
/// invalid. `current_color` is the value of `currentcolor`.
pub(crate) fn resolve_paint(value: &str, current_color: &str, is_dark: bool) -> Option<String> {
    let lowercase = value.to_ascii_lowercase();
    match (&*lowercase, &split_components(value)[..]) {
        ("currentcolor", _) => Some("currentColor".into()),
        ("none" | "context-fill" | "context-stroke", _) => Some(lowercase),
        (_, [url]) if lowercase.starts_with("url(") => Some(format!("url{}", &url[3..])),
        (_, [url, fallback, ..]) if lowercase.starts_with("url(") => Some(format!(
            "url{} {}",
            &url[3..],
            resolve_paint(fallback, current_color, is_dark).unwrap_or_default()
        )),
        // Anything after the colour is for print: `icc-color()` or `device-cmyk()`.
        (_, [first, ..]) => {
            let color = resolve_color(&first.to_ascii_lowercase(), current_color, is_dark)?;
            let bytes = color.to_alpha_color::<Srgb>().to_rgba8().to_u8_array();
            Some(format!("#{:08x}", u32::from_be_bytes(bytes)))
        }
        _ => None,
    }
}

fn resolve_color(value: &str, current_color: &str, is_dark: bool) -> Option<DynamicColor> {
    let (name, arguments) = parse_function(value).unwrap_or((value.into(), ""));
    match (&*name, &split_top_level(arguments, ',')[..]) {
        ("light-dark", [light, dark]) => {
            resolve_color(if is_dark { dark } else { light }, current_color, is_dark)
        }
        ("color-mix", [space, a, b]) => {
            mix_colors(space, [a, b], |operand| resolve_color(operand, current_color, is_dark))
        }
        ("color-mix", [a, b]) => {
            mix_colors("in oklab", [a, b], |operand| resolve_color(operand, current_color, is_dark))
        }
        ("currentcolor", _) => color::parse_color(current_color).ok(),
        ("canvastext", _) => color::parse_color(if is_dark { "white" } else { "black" }).ok(),
        ("canvas", _) => color::parse_color(if is_dark { "#121212" } else { "white" }).ok(),
        _ => color::parse_color(value).ok(),
    }
}

fn mix_colors(
    space: &str,
    operands: [&str; 2],
    resolve_color: impl Fn(&str) -> Option<DynamicColor>,
) -> Option<DynamicColor> {
    let parse_operand = |text| {
        let (percentages, colors): (Vec<_>, Vec<_>) =
            split_components(text).into_iter().partition(|component| component.ends_with('%'));
        let percentage = percentages
            .first()
            .and_then(|component| component.trim_end_matches('%').parse::<f32>().ok());
        Some((resolve_color(colors.first()?)?, percentage))
    };
    let [(a, weight_a), (b, weight_b)] = [parse_operand(operands[0])?, parse_operand(operands[1])?];
    let weight_a = weight_a.unwrap_or(100.0 - weight_b.unwrap_or(50.0));
    let weight_b = weight_b.unwrap_or(100.0 - weight_a);
    let space = split_components(space);
    let direction = match space.get(2).copied() {
        Some("longer") => HueDirection::Longer,
        Some("increasing") => HueDirection::Increasing,
        Some("decreasing") => HueDirection::Decreasing,
        _ => HueDirection::Shorter,
    };
    let space: ColorSpaceTag = space.get(1)?.parse().ok()?;
    let mixed = || a.interpolate(b, space, direction).eval(weight_b / (weight_a + weight_b));
    (weight_a + weight_b > 0.0)
        .then(|| mixed().multiply_alpha((weight_a + weight_b).min(100.0) / 100.0))
}
