//! SVG logos, rasterised by resvg.
//!
//! The document is first *normalised*: rewritten, with its CSS and animations resolved, to the
//! subset of SVG that usvg supports in full. A *backdrop* is a white rectangle behind all other
//! content, which is hidden so that it is not extruded.

mod animation;
mod cost;
mod css;
mod element;
mod load;
mod rewrite;
mod style;
#[cfg(test)]
mod tests;

use std::path::Path;

use glam::Vec2;
use resvg::tiny_skia::Pixmap;
use resvg::usvg::{self, Group, Node, Paint, Rect, Transform, Tree};

use super::bitmap::{self, Artwork, Bitmap, PageRect};
use crate::error::invalid;
use crate::import::inputs::Inputs;
use crate::{Error, Result, Rgb};
use load::SvgLoader;

pub(super) struct SvgArtwork {
    tree: Tree,
    bounds: PageRect,
}

impl SvgArtwork {
    /// Loads an SVG. Its text uses `font`, or else the embedded font.
    pub fn read(
        bytes: &[u8],
        path: &Path,
        font: Option<Vec<u8>>,
        is_dark: bool,
        inputs: &mut Inputs,
    ) -> Result<Self> {
        let loader = SvgLoader::new(path, font, is_dark, inputs);
        let (normalized, tree) = loader.load(bytes, 0)?;
        let artwork = Self::new(tree).ok_or_else(blank_error)?;
        let Some(style_sheet) = artwork.create_backdrop_style_sheet() else { return Ok(artwork) };
        Ok(Self::new(loader.build_tree(&normalized, Some(style_sheet), 0)?).unwrap_or(artwork))
    }

    fn new(tree: Tree) -> Option<Self> {
        let mut page =
            PageRect { min: Vec2::ZERO, max: Vec2::new(tree.size().width(), tree.size().height()) };
        // The substituted font may be wider than the original, so the page grows to fit its text.
        let declared_page = page;
        for node in collect_leaves(tree.root()) {
            if matches!(node, Node::Text(_))
                && let Some(text_bounds) = node.abs_stroke_bounding_box().map(to_page_rect)
                && text_bounds.intersection(declared_page).is_some()
            {
                page = page.union(text_bounds);
            }
        }
        let content = to_page_rect(tree.root().abs_layer_bounding_box()?.to_rect());
        Some(Self { bounds: content.intersection(page)?, tree })
    }

    /// Returns a style sheet that hides the backdrops, if there are any and there is other content.
    fn create_backdrop_style_sheet(&self) -> Option<String> {
        let leaves = collect_leaves(self.tree.root());
        let backdrops: Vec<_> =
            leaves.iter().copied().take_while(|node| self.is_backdrop(node)).take(8).collect();
        if backdrops.is_empty() || backdrops.len() == leaves.len() {
            return None;
        }
        let rules = backdrops.iter().map(|node| match node.id() {
            "" => "svg{background-color:none}".into(),
            id => format!("[id='{id}']{{display:none}}"),
        });
        Some(rules.collect())
    }

    fn is_backdrop(&self, node: &Node) -> bool {
        let Node::Path(path) = node else { return false };
        let covered =
            path.abs_bounding_box().and_then(|rect| to_page_rect(rect).intersection(self.bounds));
        is_white_rectangle(path)
            && covered.is_some_and(|rect| rect.area() > 0.99 * self.bounds.area())
    }
}

impl Artwork for SvgArtwork {
    fn content_bounds(&self) -> PageRect {
        self.bounds
    }

    fn rasterize(&self, viewport: PageRect) -> Result<Bitmap> {
        let size = bitmap::choose_resolution(viewport);
        let scale = size.as_vec2() / viewport.size();
        let transform =
            Transform::from_scale(scale.x, scale.y).pre_translate(-viewport.min.x, -viewport.min.y);
        cost::check_paint_cost(self.tree.root(), transform, size.as_vec2().element_product())?;
        let mut pixmap = Pixmap::new(size.x as u32, size.y as u32).ok_or_else(blank_error)?;
        cost::catch_panic(|| resvg::render(&self.tree, transform, &mut pixmap.as_mut()))?;
        Ok(Bitmap::new(viewport, size, pixmap.data()))
    }

    /// An embedded image may have its own white background.
    fn is_background_color(&self, color: Rgb) -> bool {
        bitmap::is_white(color)
            && collect_leaves(self.tree.root())
                .iter()
                .any(|node| matches!(node, Node::Image(_)) || has_pattern_fill(node))
    }

    fn blank_error(&self) -> Error {
        blank_error()
    }
}

fn blank_error() -> Error {
    invalid!("nothing visible is drawn on its page")
}

fn to_page_rect(rect: Rect) -> PageRect {
    PageRect {
        min: Vec2::new(rect.left(), rect.top()),
        max: Vec2::new(rect.right(), rect.bottom()),
    }
}

/// Returns the visible leaf nodes in painting order.
fn collect_leaves(group: &Group) -> Vec<&Node> {
    let leaves = group.children().iter().flat_map(|node| match node {
        Node::Group(inner) => collect_leaves(inner),
        Node::Path(path) if !path.is_visible() => Vec::new(),
        leaf => vec![leaf],
    });
    leaves.collect()
}

/// Figma exports an image fill as a pattern.
fn has_pattern_fill(node: &Node) -> bool {
    let Node::Path(path) = node else { return false };
    matches!(path.fill().map(usvg::Fill::paint), Some(Paint::Pattern(_)))
}

fn is_white_paint(paint: &Paint) -> bool {
    let Paint::Color(color) = paint else { return false };
    bitmap::is_white(Rgb([color.red, color.green, color.blue]))
}

fn is_white_rectangle(path: &usvg::Path) -> bool {
    let bounds = path.data().bounds();
    let transform = path.abs_transform();
    let is_corner = |point: &resvg::tiny_skia::Point| {
        [bounds.left(), bounds.right()].contains(&point.x)
            && [bounds.top(), bounds.bottom()].contains(&point.y)
    };
    path.fill().is_some_and(|fill| is_white_paint(fill.paint()))
        && path.stroke().is_none_or(|stroke| is_white_paint(stroke.paint()))
        && path.data().points().len() >= 4
        && path.data().points().iter().all(is_corner)
        && (transform.kx * transform.sx).abs() < 1e-6
}
