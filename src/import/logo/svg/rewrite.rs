//! Normalises an SVG: rewrites it so that usvg draws it as a browser would.
//!
//! The CSS cascade, variables and the static pose of animations are resolved to presentation
//! attributes. A *definition* is an element that is drawn only where it is referenced.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
use resvg::usvg::roxmltree::{Document, Node};
use resvg::usvg::{Rect, Transform};

use super::animation;
use super::css::{self, ComputedStyle, MediaEnvironment, StepBudget, StyleSheet};
use super::element::{self, get_href, get_view_box_size, write_escaped, write_start_tag};
use super::style::{self, PropertyResolver, unsupported_error};
use crate::{Result, limits};

const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";

/// The elements whose contents are definitions.
const DEFINITION_TAGS: [&str; 6] = ["defs", "symbol", "clipPath", "mask", "pattern", "marker"];

/// The layout of each element, by id.
pub(super) type ElementLayouts = BTreeMap<String, ElementLayout>;

#[derive(Clone, Copy)]
pub(super) struct ElementLayout {
    /// The fill and stroke bounding boxes, in the element's user space.
    pub fill: Option<Rect>,
    pub stroke: Option<Rect>,
    pub to_page: Transform,
}

#[derive(Default)]
pub(super) struct NormalizedSvg {
    pub text: String,
    /// Whether the text depends on element layouts, which only usvg can compute.
    pub needs_layout: bool,
    pub is_animated: bool,
    /// A property value that references an undefined variable.
    pub undefined_variable: Option<String>,
}

pub(super) fn normalize(
    xml: &Document,
    layouts: Option<&ElementLayouts>,
    is_dark: bool,
) -> Result<NormalizedSvg> {
    let root = xml.root_element();
    let view_box_size = get_view_box_size(root);
    let default_size = view_box_size.unwrap_or(Vec2::new(300.0, 150.0));
    let size = Vec2::new(
        get_length(root, "width", default_size.x),
        get_length(root, "height", default_size.y),
    );

    let budget = StepBudget::default();
    let sheet = StyleSheet::from_document(xml, MediaEnvironment { is_dark, size }, &budget)?;
    let mut rewriter = Rewriter {
        sheet: &sheet,
        resolver: PropertyResolver { is_dark, budget: &budget, undefined_variable: None },
        layouts,
        has_variables: xml.input_text().contains("var("),
        by_id: BTreeMap::new(),
        animations: BTreeMap::new(),
        ancestor_ids: BTreeSet::new(),
        copies: String::new(),
        element_count: 0,
        normalized: NormalizedSvg::default(),
    };
    for node in xml.descendants().rev() {
        rewriter.by_id.extend(node.attribute("id").map(|id| (id, node)));
    }
    for node in xml
        .descendants()
        .filter(|node| animation::ANIMATION_ELEMENTS.contains(&node.tag_name().name()))
    {
        if let Some(target) = rewriter.find_href_target(node).or(node.parent_element()) {
            rewriter.animations.entry(target.id().get()).or_default().push(node);
        }
    }
    let mut text = String::new();
    let context = TraversalContext {
        viewport_size: view_box_size.unwrap_or(size),
        ..TraversalContext::default()
    };
    rewriter.write_element(root, &ComputedStyle::default(), context, &mut text)?;
    Ok(NormalizedSvg {
        text,
        undefined_variable: rewriter.resolver.undefined_variable,
        ..rewriter.normalized
    })
}

/// Parses a length attribute. `default` is also the basis of a percentage.
fn get_length(node: Node, name: &str, default: f32) -> f32 {
    node.attribute(name).and_then(|value| css::parse_length(value, default)).unwrap_or(default)
}

struct Rewriter<'a> {
    sheet: &'a StyleSheet,
    resolver: PropertyResolver<'a>,
    layouts: Option<&'a ElementLayouts>,
    has_variables: bool,
    by_id: BTreeMap<&'a str, Node<'a, 'a>>,
    animations: BTreeMap<u32, Vec<Node<'a, 'a>>>,
    /// The elements currently being written. A `<use>` of one of them would recurse forever.
    ancestor_ids: BTreeSet<u32>,
    /// A serialised copy of each `<use>` target, resolved with the variables of that `<use>`.
    copies: String,
    element_count: usize,
    normalized: NormalizedSvg,
}

#[derive(Clone, Copy, Default)]
struct TraversalContext {
    /// The basis of percentages.
    viewport_size: Vec2,
    is_hidden: bool,
    is_definition: bool,
    is_copy: bool,
}

impl<'a> Rewriter<'a> {
    fn find_href_target(&self, node: Node) -> Option<Node<'a, 'a>> {
        self.by_id.get(get_href(node)?.strip_prefix('#')?).copied()
    }

    fn write_element(
        &mut self,
        node: Node<'a, 'a>,
        parent: &ComputedStyle,
        mut context: TraversalContext,
        output: &mut String,
    ) -> Result<()> {
        let tag = node.tag_name().name();
        let is_non_rendering = ["style", "script", "metadata", "title", "desc"].contains(&tag)
            || animation::ANIMATION_ELEMENTS.contains(&tag);
        if is_non_rendering
            || node.tag_name().namespace().is_some_and(|namespace| namespace != SVG_NAMESPACE)
        {
            return Ok(());
        }
        self.element_count += 1;
        limits::SVG_PARTS.check(self.element_count)?;
        limits::SVG_BYTES.check(output.len() + self.copies.len())?;
        limits::SVG_NESTING.check(self.ancestor_ids.len())?;
        let mut style = ComputedStyle { parent: Some(parent), ..ComputedStyle::default() };
        self.compute_style(node, &mut style, &mut context).map_err(|error| {
            error.with_location(format!(
                "line {}",
                node.document().text_pos_at(node.range().start).row
            ))
        })?;
        if tag == "foreignObject" {
            return Ok(());
        }
        self.ancestor_ids.insert(node.id().get());
        context.viewport_size = get_view_box_size(node).unwrap_or(context.viewport_size);
        if tag == "use" {
            self.instantiate_use(node, &mut style, context)?;
        }
        write_start_tag(node, &style, output);
        for child in node.children() {
            match child.text() {
                _ if child.is_element() => self.write_element(child, &style, context, output)?,
                Some(text) if child.is_text() => write_escaped(text, output),
                _ => {}
            }
        }
        if node.parent_element().is_none() {
            output.extend(["<defs>", &self.copies, "</defs>"]);
        }
        output.extend(["</", tag, ">"]);
        self.ancestor_ids.remove(&node.id().get());
        Ok(())
    }

    /// Points a `<use>` at a private copy of its target, if the copy could inherit variables.
    fn instantiate_use(
        &mut self,
        node: Node,
        style: &mut ComputedStyle,
        context: TraversalContext,
    ) -> Result<()> {
        let target = self
            .find_href_target(node)
            .filter(|target| self.has_variables && !self.ancestor_ids.contains(&target.id().get()));
        if let Some(target) = target {
            let id = generate_id(self.element_count + 1);
            let mut copy = String::new();
            self.write_element(
                target,
                style,
                TraversalContext { is_copy: true, is_definition: true, ..context },
                &mut copy,
            )?;
            self.copies += &copy;
            style.properties.insert("href".into(), format!("#{id}").into());
        }
        Ok(())
    }

    /// Computes the attributes of `node` into `style`, and rejects unsupported ones.
    fn compute_style<'s>(
        &mut self,
        node: Node<'a, 'a>,
        style: &mut ComputedStyle<'s>,
        context: &mut TraversalContext,
    ) -> Result<()>
    where
        'a: 's,
    {
        let undefined_variable = self.resolver.undefined_variable.clone();
        self.cascade(node, style)?;
        if context.is_copy || style.get("id").is_none() {
            style.properties.insert("id".into(), generate_id(self.element_count).into());
        }
        let tag = node.tag_name().name();
        context.is_definition |= DEFINITION_TAGS.contains(&tag);
        // A gradient or a symbol can be referenced even inside an element that is not displayed.
        context.is_hidden = style.get("display") == Some("none")
            || context.is_hidden && !DEFINITION_TAGS.contains(&tag);
        // A definition takes its variables from each `<use>`, so an undefined one is not an error
        // here.
        if context.is_hidden || context.is_definition && !context.is_copy && tag != "stop" {
            self.resolver.undefined_variable = undefined_variable;
        }
        if context.is_hidden {
            return Ok(());
        }
        element::check_supported(node)?;
        style::check_supported(style)?;

        let is_stroked = style.get_inherited("stroke").is_some_and(|stroke| stroke != "none");
        let has_non_scaling_stroke = is_stroked
            && tag != "g"
            && tag != "svg"
            && style.get("vector-effect") == Some("non-scaling-stroke");
        let needs_bounding_box = style::needs_bounding_box(style);
        if context.is_definition && (has_non_scaling_stroke || needs_bounding_box) {
            let name = if has_non_scaling_stroke { "vector-effect" } else { "transform-box" };
            return Err(unsupported_error(format!("{name}` in a definition or a `<use>")));
        }
        self.normalized.needs_layout |= has_non_scaling_stroke || needs_bounding_box;
        let layout = self.layouts.and_then(|layouts| layouts.get(style.get("id")?)).copied();
        let uses_stroke_box =
            matches!(style.get("transform-box"), Some("stroke-box" | "border-box"));
        let bounding_box =
            layout.and_then(|layout| if uses_stroke_box { layout.stroke } else { layout.fill });
        match bounding_box {
            Some(rect) if needs_bounding_box => {
                let corner = Vec2::new(rect.x(), rect.y());
                style::resolve_transforms(style, corner, Vec2::new(rect.width(), rect.height()))?;
            }
            _ => style::resolve_transforms(style, Vec2::ZERO, context.viewport_size)?,
        }
        if has_non_scaling_stroke && let Some(layout) = layout {
            let Transform { sx, kx, ky, sy, .. } = layout.to_page;
            let x_axis = Vec2::new(sx, ky);
            let y_axis = Vec2::new(kx, sy);
            let area_scale = x_axis.perp_dot(y_axis).abs();
            // The two sides are equal, with a factor of 2, only for a similarity transform.
            if x_axis.length_squared() + y_axis.length_squared() > 2.02 * area_scale {
                return Err(unsupported_error(
                    "vector-effect` on a shape that is stretched by a `transform",
                ));
            }
            style::unscale_stroke(style, area_scale.sqrt());
        }
        Ok(())
    }

    /// Applies the cascade. In increasing priority: attributes, style sheets, animations and
    /// `!important` declarations.
    fn cascade<'s>(&mut self, node: Node<'a, 'a>, style: &mut ComputedStyle<'s>) -> Result<()>
    where
        'a: 's,
    {
        let (variables, declarations): (Vec<_>, Vec<_>) = self
            .sheet
            .cascade(node, self.resolver.budget)?
            .into_iter()
            .partition(|declaration| declaration.name.starts_with("--"));
        style.properties.extend(
            variables.into_iter().map(|declaration| (declaration.name, declaration.value.into())),
        );
        let attributes = node.attributes().filter(|attribute| {
            attribute.namespace().is_none_or(|namespace| namespace == SVG_NAMESPACE)
                && !["style", "class"].contains(&attribute.name())
                && !attribute.name().starts_with("data-")
        });
        for pass in 0..3 {
            for attribute in
                attributes.clone().filter(|attribute| get_cascade_pass(attribute.name()) == pass)
            {
                self.resolver.set_attribute(style, attribute.name(), attribute.value().into())?;
            }
            for declaration in declarations
                .iter()
                .filter(|declaration| get_cascade_pass(&declaration.name) == pass)
            {
                self.resolver.apply_declaration(style, &declaration.name, &declaration.value)?;
            }
        }
        style.properties.extend(get_href(node).map(|link| ("href".into(), link.into())));

        let is_animatable = |name: &str| {
            !declarations
                .iter()
                .any(|declaration| declaration.is_important && declaration.name == name)
        };
        for &animation in self.animations.get(&node.id().get()).into_iter().flatten() {
            self.normalized.is_animated = true;
            if let Some((name, value)) = animation::get_animated_attribute(animation, style)?
                .filter(|(name, _)| is_animatable(name))
            {
                self.resolver.set_attribute(
                    style,
                    name.trim_start_matches("xlink:"),
                    value.into(),
                )?;
            }
        }
        if !self.sheet.keyframes.is_empty() {
            self.normalized.is_animated = true;
            for declaration in animation::get_keyframe_declarations(style, self.sheet)
                .iter()
                .filter(|declaration| is_animatable(&declaration.name))
            {
                self.resolver.apply_declaration(style, &declaration.name, &declaration.value)?;
            }
        }
        Ok(())
    }
}

/// Returns the pass, from 0 to 2, in which a property is applied. Other colours depend on
/// `color-scheme` and `color`, so those come first.
fn get_cascade_pass(name: &str) -> usize {
    match name {
        "color-scheme" => 0,
        "color" => 1,
        _ => 2,
    }
}

fn generate_id(index: usize) -> String {
    format!("ascii3d-{index}")
}
