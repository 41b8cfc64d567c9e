//! Reduces CSS and SMIL animations to a *static pose*: the final state of a finite animation, or
//! the initial state of an infinite one.

use resvg::usvg::roxmltree::Node;

use super::css::{ComputedStyle, Declaration, StyleSheet, split_components, split_top_level};
use crate::Result;
use crate::error::invalid;

pub(super) const ANIMATION_ELEMENTS: [&str; 5] =
    ["animate", "set", "animateColor", "animateTransform", "animateMotion"];

/// Returns the declarations that an element's CSS animations apply in the static pose.
pub(super) fn get_keyframe_declarations<'a>(
    style: &ComputedStyle,
    sheet: &'a StyleSheet,
) -> Vec<&'a Declaration> {
    let lists = ["", "-name", "-fill-mode", "-iteration-count", "-direction"].map(|suffix| {
        split_top_level(style.get(&format!("animation{suffix}")).unwrap_or_default(), ',')
    });
    let [shorthands, names, ..] = &lists;
    let mut declarations = Vec::new();
    for index in 0..shorthands.len().max(names.len()) {
        let components: Vec<_> =
            lists.iter().flat_map(|list| split_components(list[index % list.len()])).collect();
        let Some(keyframes) =
            components.iter().rev().find_map(|&component| sheet.keyframes.get(component))
        else {
            continue;
        };
        let has_direction = |direction: &str| {
            components
                .iter()
                .any(|&component| component == direction || component == "alternate-reverse")
        };
        let iteration_count = components
            .iter()
            .rev()
            .find_map(|component| component.parse::<u32>().ok())
            .unwrap_or(1);
        if components.contains(&"infinite") {
            let starts_on_last = has_direction("reverse");
            declarations.extend(if starts_on_last { &keyframes.last } else { &keyframes.first });
        } else if components.contains(&"forwards") || components.contains(&"both") {
            let ends_at_start = has_direction("alternate") && iteration_count % 2 == 0;
            let ends_on_last = has_direction("reverse") == ends_at_start;
            declarations.extend(if ends_on_last { &keyframes.last } else { &keyframes.first });
        }
    }
    declarations
}

/// Whether a SMIL `begin` value waits for user interaction or a script.
fn is_event_triggered(begin: &str) -> bool {
    ["click", "mouse", "focus", "key", "indefinite"].iter().any(|event| begin.contains(event))
}

/// Returns the name and value of the attribute that a SMIL element sets in the static pose.
pub(super) fn get_animated_attribute(
    animation: Node,
    style: &ComputedStyle,
) -> Result<Option<(String, String)>> {
    let attribute = |name| animation.attribute(name).map(str::trim);
    let tag = animation.tag_name().name();
    let is_infinite =
        [attribute("repeatCount"), attribute("repeatDur")].contains(&Some("indefinite"));
    let is_frozen =
        attribute("fill") == Some("freeze") || tag == "set" && attribute("dur").is_none();
    if attribute("begin").is_some_and(|value| value.split(';').all(is_event_triggered))
        || !is_infinite && !is_frozen
    {
        return Ok(None);
    }
    let Some(name) =
        attribute("attributeName").filter(|_| is_infinite || attribute("by").is_none())
    else {
        return Err(invalid!(
            "this `<{tag}>` animation is not supported: save a still copy of the logo"
        ));
    };
    let mut values = attribute("values")
        .unwrap_or_default()
        .split(';')
        .map(str::trim)
        .filter(|value| !value.is_empty());
    let value = if is_infinite {
        values.next().or(attribute("from"))
    } else {
        values.next_back().or(attribute("to"))
    };
    Ok(value.map(|value| {
        if tag != "animateTransform" {
            return (name.into(), value.into());
        }
        let base =
            style.get(name).filter(|_| attribute("additive") == Some("sum")).unwrap_or_default();
        (name.into(), format!("{base} {}({value})", attribute("type").unwrap_or("translate")))
    }))
}
