//! Inspects a single SVG element, and serialises it for the normalised document.

use std::fmt::Write;

use glam::Vec2;
use resvg::usvg::roxmltree::Node;
use svgtypes::ViewBox;

use super::css::ComputedStyle;
use super::style::unsupported_error;
use crate::Result;

const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";

/// usvg reads these properties only from a `style` attribute.
const STYLE_ONLY_PROPERTIES: [&str; 4] =
    ["mix-blend-mode", "isolation", "font-kerning", "image-rendering"];

pub(super) fn get_href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let links = node.attributes().filter(|link| link.name() == "href");
    links.min_by_key(|link| link.namespace().is_some()).map(|link| link.value().trim())
}

pub(super) fn get_view_box_size(node: Node) -> Option<Vec2> {
    let ViewBox { w, h, .. } = node.attribute("viewBox")?.parse().ok()?;
    Some(Vec2::new(w as f32, h as f32))
}

/// Rejects elements that usvg would silently ignore.
pub(super) fn check_supported(node: Node) -> Result<()> {
    let tag = node.tag_name().name();
    match tag {
        "foreignObject" if node.first_element_child().is_none() || has_switch_fallback(node) => {
            Ok(())
        }
        "flowRoot" if !has_text_content(node) => Ok(()),
        "foreignObject" | "flowRoot" | "meshgradient" | "meshGradient" | "hatch" => {
            Err(unsupported_error(format!("<{tag}>")))
        }
        "use" if get_href(node).is_some_and(|href| !href.is_empty() && !href.starts_with('#')) => {
            Err(unsupported_error("<use>` with another file as its `href"))
        }
        _ => Ok(()),
    }
}

fn has_text_content(node: Node) -> bool {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|node| node.text())
        .any(|text| !text.trim().is_empty())
}

fn has_switch_fallback(node: Node) -> bool {
    node.parent_element().is_some_and(|parent| parent.tag_name().name() == "switch")
        && node.next_sibling_element().is_some()
}

/// Writes the start tag of `node`, with the properties of `style` as its attributes.
pub(super) fn write_start_tag(node: Node, style: &ComputedStyle, output: &mut String) {
    output.extend(["<", node.tag_name().name()]);
    let mut inline_style = String::new();
    let properties = style
        .properties
        .iter()
        .filter(|(name, _)| is_attribute_name(name))
        .map(|(name, value)| (&**name, &**value));
    let space = node.attribute((XML_NAMESPACE, "space")).map(|value| ("xml:space", value));
    for (name, value) in properties.chain(space) {
        if STYLE_ONLY_PROPERTIES.contains(&name) {
            _ = write!(inline_style, "{name}:{value};");
        } else {
            write_attribute(name, value, output);
        }
    }
    if !inline_style.is_empty() {
        write_attribute("style", &inline_style, output);
    }
    output.push('>');
}

fn is_attribute_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name != "style"
        && name != "xmlns"
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn write_attribute(name: &str, value: &str, output: &mut String) {
    output.extend([" ", name, "=\""]);
    write_escaped(value, output);
    output.push('"');
}

pub(super) fn write_escaped(mut text: &str, output: &mut String) {
    while let Some(offset) = memchr::memchr3(b'&', b'<', b'"', text.as_bytes()) {
        _ = write!(output, "{}&#{};", &text[..offset], text.as_bytes()[offset]);
        text = &text[offset + 1..];
    }
    *output += &text.replace("]]>", "]]&#62;");
}
