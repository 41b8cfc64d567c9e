//! Estimates the time and memory that an SVG would cost in usvg and resvg, and rejects it
//! beforehand if they exceed the limits.
//!
//! Parsing cost is counted in *parts*, each about the work of one shape, with references expanded.
//! Painting cost is counted in blended pixels.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use filtra_types::Primitive;
use resvg::tiny_skia::Point;
use resvg::usvg::roxmltree::{Document, Node};
use resvg::usvg::{self, Group, ImageKind, Paint, Rect, Transform};

use super::css::parse_length;
use crate::error::invalid;
use crate::{Result, limits};

pub(super) const EXPORT_HINT: &str = "export the logo as a PNG, and use that";

/// Runs a usvg or resvg `operation`, converting a panic to an error. The checks in this module
/// prevent only the known panics.
pub(super) fn catch_panic<T>(operation: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(operation))
        .map_err(|_| invalid!("resvg cannot draw it: {EXPORT_HINT}"))
}

/// Rejects XML entities whose expansion could exceed `limits::SVG_BYTES`.
pub(super) fn check_entities(text: &str) -> Result<()> {
    /// The number of further references that roxmltree expands for one reference.
    const MAX_NESTED_REFERENCES: u64 = 255;
    let entity_values = text.split("<!ENTITY").skip(1).filter_map(|entity| {
        let (_, value) = entity.split_at(entity.find(['"', '\''])?);
        value[1..].split(&value[..1]).next()
    });
    let longest = entity_values.clone().map(str::len).max().unwrap_or(0) as u64;
    let expansion_factor = if entity_values.clone().any(|value| value.contains('&')) {
        MAX_NESTED_REFERENCES
    } else {
        1
    };
    limits::SVG_BYTES.check(longest * expansion_factor * text.matches('&').count() as u64)
}

/// Rejects extreme coordinates and sizes. usvg would split a huge arc into billions of segments.
pub(super) fn check_numbers(xml: &Document) -> Result<()> {
    let names =
        ["d", "r", "rx", "ry", "viewBox", "points", "stroke-width", "x", "y", "width", "height"];
    for value in xml.descendants().flat_map(|node| names.map(|name| node.attribute(name))).flatten()
    {
        let mut rest = value.as_bytes();
        while !rest.is_empty() {
            let (number, len) = fast_float2::parse_partial(rest).unwrap_or((0.0_f64, 1));
            limits::SVG_COORDINATE.check(number.abs() as u64)?;
            rest = &rest[len..];
        }
    }
    // usvg panics on a region whose opposite edges round to the same coordinate.
    for node in xml
        .descendants()
        .filter(|node| ["pattern", "mask", "filter"].contains(&node.tag_name().name()))
    {
        let sides = ["width", "height"].map(|name| parse_length(node.attribute(name)?, 1.0));
        if sides.into_iter().flatten().any(|side| side > 0.0 && side < 1e-6) {
            return Err(invalid!("a `<{}>` has next to no size", node.tag_name().name()));
        }
    }
    Ok(())
}

/// Rejects extreme accumulated transforms, which can overflow when stroke bounds are computed.
pub(super) fn check_transforms(group: &Group) -> Result<()> {
    let Transform { sx, kx, ky, sy, tx, ty } = group.abs_transform();
    for entry in [sx, kx, ky, sy, tx, ty] {
        limits::SVG_COORDINATE.check(entry.abs() as u64)?;
    }
    group.children().iter().try_for_each(|child| match child {
        usvg::Node::Group(inner) => check_transforms(inner),
        _ => Ok(()),
    })
}

/// Counts the parts of a normalised document, with every reference expanded.
pub(super) fn count_parts(xml: &Document) -> Result<u64> {
    let by_id = xml.descendants().filter_map(|node| Some((node.attribute("id")?, node)));
    let mut counter = PartCounter { by_id: BTreeMap::new(), cache: BTreeMap::new() };
    for (id, node) in by_id {
        counter.by_id.entry(id).or_default().push(node);
    }
    Ok(counter.count_subtree(xml.root_element(), 0)?.parts as u64)
}

#[derive(Clone, Copy, Default)]
struct SubtreeCost {
    parts: f64,
    /// An inherited paint is instantiated for each shape, and a marker for each vertex.
    shapes: f64,
    vertices: f64,
}

struct PartCounter<'a> {
    by_id: BTreeMap<&'a str, Vec<Node<'a, 'a>>>,
    cache: BTreeMap<u32, SubtreeCost>,
}

impl<'a> PartCounter<'a> {
    fn count_subtree(&mut self, node: Node<'a, 'a>, depth: usize) -> Result<SubtreeCost> {
        /// The bytes of path or image data that cost as much as one shape.
        const BYTES_PER_PART: f64 = 256.0;
        /// Text is weighted heavily, because usvg's layout time is quadratic in its length.
        const PARTS_PER_TEXT_BYTE: f64 = 50.0;
        if let Some(&cached) = self.cache.get(&node.id().get()) {
            return Ok(cached);
        }
        limits::SVG_NESTING.check(depth)?;
        // usvg drops cyclic references, so they cost nothing.
        self.cache.insert(node.id().get(), SubtreeCost::default());
        let attribute_len = |name| node.attribute(name).map_or(0, str::len) as f64;
        let bytes =
            node.attributes().map(|attribute| attribute.value().len()).sum::<usize>() as f64;
        let text_bytes = node.text().filter(|_| node.is_text()).map_or(0, |text| text.trim().len());
        let mut count = SubtreeCost {
            parts: f64::from(u8::from(node.is_element()))
                + bytes / BYTES_PER_PART
                + text_bytes as f64 * PARTS_PER_TEXT_BYTE,
            shapes: f64::from(u8::from(node.is_element())),
            vertices: 4.0 + 0.5 * attribute_len("d").max(attribute_len("points")),
        };
        let referenced = self.resolve_link(node.attribute("href").unwrap_or_default());
        for inner in node.children().chain(referenced) {
            let SubtreeCost { parts, shapes, vertices } = self.count_subtree(inner, depth + 1)?;
            count = SubtreeCost {
                parts: count.parts + parts,
                shapes: count.shapes + shapes,
                vertices: count.vertices + vertices,
            };
        }
        for attribute in node.attributes().filter(|attribute| attribute.name() != "href") {
            let multiplicity = match attribute.name() {
                "fill" | "stroke" | "marker-start" | "marker-end" => count.shapes,
                "marker-mid" => count.vertices,
                _ => 1.0,
            };
            for link in
                attribute.value().split("url(").skip(1).filter_map(|rest| rest.split(')').next())
            {
                for target in self.resolve_link(link.trim_matches([' ', '"', '\''])) {
                    count.parts += multiplicity * self.count_subtree(target, depth + 1)?.parts;
                }
            }
        }
        limits::SVG_PARTS
            .check(count.parts as u64)
            .map_err(|error| error.with_hint(EXPORT_HINT))?;
        self.cache.insert(node.id().get(), count);
        Ok(count)
    }

    /// Returns the first and last elements with the id in `link`. For a duplicate id, usvg takes
    /// the first for a `<use>` and the last otherwise.
    fn resolve_link(&self, link: &str) -> Vec<Node<'a, 'a>> {
        let nodes = link.strip_prefix('#').and_then(|id| self.by_id.get(id));
        let mut first_and_last: Vec<_> =
            nodes.into_iter().flat_map(|nodes| [nodes[0], nodes[nodes.len() - 1]]).collect();
        first_and_last.dedup();
        first_and_last
    }
}

/// Rejects a tree that would take seconds or gigabytes to paint on a canvas of `canvas_pixels`.
pub(super) fn check_paint_cost(
    root: &Group,
    transform: Transform,
    canvas_pixels: f32,
) -> Result<()> {
    /// The pixel count of a typical canvas.
    const REFERENCE_CANVAS_PIXELS: f32 = 512.0 * 512.0;
    let overdraw = estimate_group_cost(root, transform, canvas_pixels) / REFERENCE_CANVAS_PIXELS;
    if !overdraw.is_finite() {
        return Err(invalid!("a shape is vastly larger than the visible area: {EXPORT_HINT}"));
    }
    limits::SVG_OVERDRAW.check(overdraw as u64).map_err(|error| error.with_hint(EXPORT_HINT))
}

// Costs per pixel, relative to blending one pixel.
const SOLID_FILL_COST: f32 = 0.05;
const EDGE_COST: f32 = 8.0;
const LAYER_COST: f32 = 3.0;
/// The cost per pixel of a filter primitive or a pattern tile. It also bounds their memory.
const BUFFER_COST: f32 = 12.0;
const DASH_COST: f32 = 500.0;

/// In pixels. tiny-skia fails to clip an edge not far beyond this.
const MAX_DEVICE_COORDINATE: f32 = 1e8;

/// Estimates the cost of painting `group` on a layer of `layer_pixels`.
fn estimate_group_cost(group: &Group, transform: Transform, mut layer_pixels: f32) -> f32 {
    /// resvg clips a filter region to 25 times the canvas.
    const MAX_FILTER_PIXELS: f32 = 25.0 * 512.0 * 512.0;
    let transform = transform.pre_concat(group.transform());
    let mut cost = 0.0;
    if group.should_isolate() {
        let bounds_pixels = group
            .layer_bounding_box()
            .map_or(0.0, |bounds| compute_device_area(bounds.to_rect(), transform));
        let max_pixels = if group.filters().is_empty() { layer_pixels } else { MAX_FILTER_PIXELS };
        layer_pixels = bounds_pixels.min(max_pixels);
        cost += layer_pixels * LAYER_COST;
    }
    for filter_node in group.filters().iter().flat_map(|filter| filter.nodes()) {
        cost += layer_pixels * BUFFER_COST;
        cost += match &filter_node.primitive {
            Primitive::ConvolveMatrix(matrix) => layer_pixels * matrix.kernel.len() as f32 / 4.0,
            Primitive::Turbulence(noise) => layer_pixels * 4.0 * noise.num_octaves.max(0) as f32,
            Primitive::Image(image) => estimate_group_cost(image, transform, layer_pixels),
            _ => 0.0,
        };
    }
    for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
        let clip_transform = transform.pre_concat(clip.transform());
        cost += layer_pixels + estimate_group_cost(clip.root(), clip_transform, layer_pixels);
    }
    for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
        cost +=
            layer_pixels * LAYER_COST + estimate_group_cost(mask.root(), transform, layer_pixels);
    }
    let child_costs =
        group.children().iter().map(|child| estimate_node_cost(child, transform, layer_pixels));
    cost + child_costs.sum::<f32>()
}

fn estimate_node_cost(node: &usvg::Node, transform: Transform, layer_pixels: f32) -> f32 {
    match node {
        usvg::Node::Group(group) => estimate_group_cost(group, transform, layer_pixels),
        usvg::Node::Text(text) => estimate_group_cost(text.flattened(), transform, layer_pixels),
        usvg::Node::Path(path) => estimate_path_cost(path, transform, layer_pixels),
        usvg::Node::Image(image) => match image.kind() {
            ImageKind::SVG(tree) => {
                layer_pixels * LAYER_COST
                    + estimate_group_cost(tree.root(), transform, layer_pixels)
            }
            _ => layer_pixels * LAYER_COST + image.size().width() * image.size().height(),
        },
    }
}

fn estimate_path_cost(path: &usvg::Path, transform: Transform, layer_pixels: f32) -> f32 {
    let covered_pixels = path
        .bounding_box()
        .map_or(0.0, |bounds| compute_device_area(bounds, transform))
        .min(layer_pixels);
    let scale = transform.get_scale().0.max(transform.get_scale().1);
    let bounds = path.data().bounds();
    let corners = [bounds.left(), bounds.top(), bounds.right(), bounds.bottom()];
    let extent = corners.into_iter().map(f32::abs).fold(0.0, f32::max)
        + path.stroke().map_or(0.0, |stroke| stroke.width().get());
    if extent * scale > MAX_DEVICE_COORDINATE {
        return f32::INFINITY;
    }
    let segment_lengths =
        path.data().points().windows(2).map(|pair: &[Point]| pair[0].distance(pair[1]));
    let layer_side = layer_pixels.sqrt().max(1.0);
    let length: f32 = segment_lengths.clone().map(|length| (length * scale).min(layer_side)).sum();
    // Active edges on a scanline are kept sorted, at a quadratic cost.
    let edge_cost = length * EDGE_COST + (length / layer_side) * (length / layer_side);
    let paint_cost = |paint: &Paint| match paint {
        Paint::Color(_) => edge_cost + covered_pixels * SOLID_FILL_COST,
        Paint::Pattern(pattern) => {
            let transform = transform.pre_concat(pattern.transform());
            let tile = compute_device_area(pattern.rect().to_rect(), transform);
            edge_cost
                + covered_pixels * LAYER_COST
                + tile * BUFFER_COST
                + estimate_group_cost(pattern.root(), transform, tile)
        }
        _ => edge_cost + covered_pixels,
    };
    let stroke_cost = |stroke: &usvg::Stroke| {
        let dashes = stroke.dasharray().map_or(0.0, |pattern| {
            let mean_dash_length = pattern.iter().sum::<f32>() / pattern.len() as f32;
            segment_lengths.clone().sum::<f32>() / mean_dash_length
        });
        let width = (stroke.width().get() * scale).min(layer_side);
        2.0 * paint_cost(stroke.paint()) + dashes * (DASH_COST + width * EDGE_COST)
    };
    path.fill().map_or(0.0, |fill| paint_cost(fill.paint()))
        + path.stroke().map_or(0.0, stroke_cost)
}

fn compute_device_area(rect: Rect, transform: Transform) -> f32 {
    rect.transform(transform).map_or(0.0, |rect| (rect.width() + 1.0) * (rect.height() + 1.0))
}
