//! Converts an element's CSS properties to the presentation attributes that usvg supports.

use std::borrow::Cow;

use glam::Vec2;
use svgtypes::FontShorthand;

use super::cost::EXPORT_HINT;
use super::css::{
    self, COLOR_PROPERTIES, ComputedStyle, StepBudget, parse_function, split_components,
};
use crate::error::invalid;
use crate::{Error, Result};

/// Properties that affect rendering but are not supported.
const UNSUPPORTED_PROPERTIES: [&str; 5] =
    ["mask-image", "-webkit-mask-image", "offset-path", "perspective", "text-shadow"];

const FILTER_FUNCTIONS: [&str; 11] = [
    "url",
    "blur",
    "brightness",
    "contrast",
    "drop-shadow",
    "grayscale",
    "hue-rotate",
    "invert",
    "opacity",
    "saturate",
    "sepia",
];

/// Properties whose value is one number or length.
const NUMERIC_PROPERTIES: [&str; 17] = [
    "opacity",
    "fill-opacity",
    "stroke-opacity",
    "stop-opacity",
    "flood-opacity",
    "stroke-width",
    "stroke-dashoffset",
    "stroke-miterlimit",
    "font-size",
    "letter-spacing",
    "r",
    "rx",
    "ry",
    "cx",
    "cy",
    "width",
    "height",
];

/// Properties whose values are keywords, which usvg recognises only in lowercase.
const KEYWORD_PROPERTIES: [&str; 12] = [
    "display",
    "visibility",
    "overflow",
    "fill-rule",
    "clip-rule",
    "stroke-linecap",
    "stroke-linejoin",
    "paint-order",
    "mix-blend-mode",
    "text-anchor",
    "transform-box",
    "vector-effect",
];

/// Properties that are not inherited, and whose initial value is the same as omitting them.
const UNINHERITED_PROPERTIES: [&str; 6] =
    ["opacity", "transform", "filter", "mask", "clip-path", "display"];

/// The CSS transform properties in order of application, prefixed to distinguish them from the SVG
/// `transform` attribute.
const CSS_TRANSFORM_PROPERTIES: [&str; 4] =
    ["css-translate", "css-rotate", "css-scale", "css-transform"];

pub(super) fn unsupported_error(feature: impl std::fmt::Display) -> Error {
    invalid!("`{feature}` cannot be drawn: {EXPORT_HINT}")
}

pub(super) struct PropertyResolver<'a> {
    pub is_dark: bool,
    pub budget: &'a StepBudget,
    /// The first property value that referenced an undefined variable.
    pub undefined_variable: Option<String>,
}

impl PropertyResolver<'_> {
    /// Sets a property, ignoring an invalid `value` as a browser does. A value that may be valid
    /// but is unsupported is kept, so that [`check_supported`] reports it unless it is overridden.
    pub fn set_attribute<'a>(
        &mut self,
        style: &mut ComputedStyle<'a>,
        name: &str,
        mut value: Cow<'a, str>,
    ) -> Result<()> {
        let is_color = COLOR_PROPERTIES.contains(&name);
        if name != "href" && (is_color || value.contains('(')) {
            let Some(resolved) = style.substitute_variables(value.trim(), self.budget)? else {
                self.undefined_variable.get_or_insert(value.into());
                style.properties.remove(name);
                return Ok(());
            };
            value = resolved.into();
        }
        let scheme = style.get_inherited("color-scheme").unwrap_or_default();
        let is_dark = match [scheme.contains("light"), scheme.contains("dark")] {
            [light, dark] if light != dark => dark,
            _ => self.is_dark,
        };
        let current_color = if name == "color" { style.parent } else { Some(&*style) };
        let current_color =
            current_color.and_then(|style| style.get_inherited("color")).unwrap_or("black");
        let paint = |value: &str| css::resolve_paint(value, current_color, is_dark);
        let value = match (name, &*value) {
            (_, "unset" | "revert") => None,
            (_, "initial") if UNINHERITED_PROPERTIES.contains(&name) => None,
            ("stroke" | "background-color", "initial") => Some("none".into()),
            (_, "initial") if is_color => Some("black".into()),
            (_, "inherit") => Some(value),
            ("color", color) if color.eq_ignore_ascii_case("currentcolor") => None,
            (_, color) if is_color => match paint(color) {
                Some(paint) => Some(paint.into()),
                None if color.contains('(') => Some(value),
                None => return Ok(()),
            },
            ("filter", filters) => Some(resolve_filter_colors(filters, paint).into()),
            (_, keyword) if KEYWORD_PROPERTIES.contains(&name) => {
                Some(keyword.trim().to_ascii_lowercase().into())
            }
            (_, length) if NUMERIC_PROPERTIES.contains(&name) => {
                match css::parse_length(length, 0.0) {
                    Some(pixels) if length.contains("rem") => Some(pixels.to_string().into()),
                    None if name != "font-size" && !length.contains(char::is_numeric) => {
                        return Ok(());
                    }
                    _ => Some(value),
                }
            }
            _ => Some(value),
        };
        match value {
            Some(value) => style.properties.insert(name.into(), value),
            None => style.properties.remove(name),
        };
        Ok(())
    }

    /// Applies a style sheet declaration, expanding shorthands and converting CSS-only syntax.
    pub fn apply_declaration(
        &mut self,
        style: &mut ComputedStyle,
        name: &str,
        value: &str,
    ) -> Result<()> {
        let Some(resolved) = style.substitute_variables(value, self.budget)? else {
            return self.set_attribute(style, name, value.to_owned().into());
        };
        let mut set =
            |name: &str, value: &str| self.set_attribute(style, name, value.to_owned().into());
        match name {
            "transform" | "-webkit-transform" => {
                let is_unsupported = ["3d(", "perspective(", "calc("]
                    .iter()
                    .any(|function| resolved.contains(function));
                let is_valid = css::convert_transform(&resolved, Vec2::ONE).is_some();
                if is_valid || is_unsupported {
                    set("transform", "").and(set("css-transform", &resolved))
                } else {
                    Ok(())
                }
            }
            "translate" | "rotate" | "scale" if resolved != "none" => set(
                &format!("css-{name}"),
                &format!("{name}({})", split_components(&resolved).join(",")),
            ),
            "d" => set(
                name,
                parse_function(&resolved)
                    .map_or("", |(_, path)| path.trim().trim_matches(['"', '\''])),
            ),
            "background" => set("background-color", &resolved),
            "marker" => ["start", "mid", "end"]
                .iter()
                .try_for_each(|position| set(&format!("marker-{position}"), &resolved)),
            "font" => FontShorthand::from_str(&resolved).map_or(Ok(()), |font| {
                set("font-size", font.font_size)
                    .and(set("font-weight", font.font_weight.unwrap_or("normal")))
            }),
            // These are attributes only, and cannot be set from CSS.
            "id" | "href" | "points" | "offset" | "x1" | "x2" | "y1" | "y2" | "dx" | "dy" => Ok(()),
            _ => set(name, &resolved),
        }
    }
}

/// Resolves the colours in the `drop-shadow()` functions of `filters`.
fn resolve_filter_colors(filters: &str, paint: impl Fn(&str) -> Option<String>) -> String {
    let resolve_filter = |filter: &str| match parse_function(filter) {
        Some((name, arguments)) if name == "drop-shadow" => {
            let parts = split_components(arguments)
                .into_iter()
                .map(|argument| paint(argument).unwrap_or(argument.into()));
            format!("{name}({})", parts.collect::<Vec<_>>().join(" "))
        }
        _ => filter.into(),
    };
    split_components(filters).into_iter().map(resolve_filter).collect::<Vec<_>>().join(" ")
}

/// Rejects property values that usvg would silently ignore.
pub(super) fn check_supported(style: &ComputedStyle) -> Result<()> {
    for (name, value) in
        style.properties.iter().filter(|(name, _)| !name.starts_with("--") && *name != "href")
    {
        let is_supported = match &**name {
            "filter" => calls_only(value, &FILTER_FUNCTIONS),
            "vector-effect" => matches!(value.trim(), "none" | "non-scaling-stroke" | "inherit"),
            name if NUMERIC_PROPERTIES.contains(&name) => !["vw", "vh", "vmin", "vmax", "ch", ")"]
                .iter()
                .any(|suffix| value.trim().ends_with(suffix)),
            name if UNSUPPORTED_PROPERTIES.contains(&name) => value.trim() == "none",
            name if COLOR_PROPERTIES.contains(&name) || name == "clip-path" || name == "mask" => {
                calls_only(value, &["url"])
            }
            _ => !["calc(", "clamp("].iter().any(|function| value.contains(function)),
        };
        let is_link = ["fill", "stroke", "filter", "mask", "clip-path"].contains(&&**name);
        if !is_supported || is_link && split_components(value).into_iter().any(is_external_url) {
            let value: String = value.chars().take(60).collect();
            return Err(unsupported_error(format!("{}: {value}", name.trim_start_matches("css-"))));
        }
    }
    Ok(())
}

/// Whether every function in `value` is one of `functions`.
fn calls_only(value: &str, functions: &[&str]) -> bool {
    split_components(value)
        .into_iter()
        .filter_map(parse_function)
        .all(|(name, _)| functions.contains(&&*name))
}

fn is_external_url(component: &str) -> bool {
    parse_function(component).is_some_and(|(name, target)| {
        name == "url" && !target.trim_start_matches([' ', '"', '\'']).starts_with('#')
    })
}

/// Whether the element's transform is relative to its own bounding box rather than the view box.
pub(super) fn needs_bounding_box(style: &ComputedStyle) -> bool {
    style.get("transform-box").is_some_and(|value| value != "view-box")
        && CSS_TRANSFORM_PROPERTIES
            .iter()
            .chain(&["transform"])
            .any(|name| style.get(name).is_some())
}

/// Combines the element's transforms into one `transform` attribute. `corner` and `size` give the
/// reference box.
pub(super) fn resolve_transforms(
    style: &mut ComputedStyle,
    corner: Vec2,
    size: Vec2,
) -> Result<()> {
    let mut list = String::new();
    for value in CSS_TRANSFORM_PROPERTIES.iter().filter_map(|name| style.get(name)) {
        list += &css::convert_transform(value, size)
            .ok_or_else(|| unsupported_error(format!("transform: {value}")))?;
    }
    if !list.is_empty() {
        list += style.get("transform").unwrap_or_default();
        style.properties.insert("transform".into(), list.into());
    }
    if needs_bounding_box(style) {
        let origin = style.get("transform-origin").and_then(|value| css::parse_origin(value, size));
        let Vec2 { x, y } = corner + origin.unwrap_or_default();
        style.properties.insert("transform-origin".into(), format!("{x} {y}").into());
    }
    Ok(())
}

/// Divides the stroke lengths by `scale`, to implement `non-scaling-stroke`.
pub(super) fn unscale_stroke(style: &mut ComputedStyle, scale: f32) {
    for (name, initial) in
        [("stroke-width", "1"), ("stroke-dasharray", ""), ("stroke-dashoffset", "")]
    {
        let lengths = style.get_inherited(name).unwrap_or(initial).split([' ', ',']);
        let lengths = lengths
            .filter_map(|length| Some((css::parse_length(length, 100.0)? / scale).to_string()));
        let value = lengths.collect::<Vec<_>>().join(" ");
        if !value.is_empty() {
            style.properties.insert(name.into(), value.into());
        }
    }
}
