//! Loads an SVG into a usvg tree, resolving its images and its font.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use percent_encoding::percent_decode_str;
use resvg::usvg::roxmltree::{Document, ParsingOptions};
use resvg::usvg::{
    Font, FontData, FontKey, FontResolver, Group, ImageHrefResolver, ImageKind, Node, Options,
    Resolvers, Tree,
};

use super::rewrite::{self, ElementLayout, ElementLayouts};
use super::{cost, element};
use crate::error::{InFile, invalid};
use crate::import::inputs::Inputs;
use crate::import::logo::text::missing_glyph_error;
use crate::import::{image_file, linked};
use crate::pixels::EMBEDDED_FONT;
use crate::{Error, Result, input, limits};

/// A group's bounding box depends on its children's transforms, so layout is iterated, at most this
/// many times.
const MAX_LAYOUT_PASSES: usize = 4;

/// The maximum depth of SVGs embedded in each other with `<image>`.
const MAX_IMAGE_NESTING: usize = 4;

pub(super) struct SvgLoader<'a> {
    path: &'a Path,
    is_dark: bool,
    font: Option<FontData>,
    /// In a mutex because usvg's callbacks take shared references.
    state: Mutex<LoaderState<'a>>,
}

struct LoaderState<'a> {
    inputs: &'a mut Inputs,
    /// The first error in a callback. usvg itself would continue silently.
    error: Option<Error>,
    part_count: u64,
    pixel_count: u64,
}

impl<'a> SvgLoader<'a> {
    pub fn new(
        path: &'a Path,
        font: Option<Vec<u8>>,
        is_dark: bool,
        inputs: &'a mut Inputs,
    ) -> Self {
        let state = Mutex::new(LoaderState { inputs, error: None, part_count: 0, pixel_count: 0 });
        Self { path, is_dark, font: font.map(|bytes| FontData::new(bytes, 0)), state }
    }

    fn lock_state(&self) -> MutexGuard<'_, LoaderState<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Appends `message` to the list that `select_list` returns, unless it is already there.
    fn report_once(&self, select_list: fn(&mut Inputs) -> &mut Vec<String>, message: &str) {
        let message = format!("{}: {message}", self.path.display());
        let mut state = self.lock_state();
        let list = select_list(state.inputs);
        if !list.contains(&message) {
            list.push(message);
        }
    }

    /// Returns the normalised SVG text and its tree. `depth` is the number of enclosing SVGs.
    pub fn load(&self, bytes: &[u8], depth: usize) -> Result<(String, Tree)> {
        let bytes = decompress(bytes)?;
        let text = decode_text(&bytes);
        cost::check_entities(&text)?;
        let xml = parse_xml(text.trim_start())?;
        if xml.root_element().tag_name().name() != "svg" {
            return Err(invalid!(
                "not an SVG, but `<{}>`: download the raw file",
                xml.root_element().tag_name().name()
            ));
        }
        for image in xml.descendants().filter(|node| node.tag_name().name() == "image") {
            linked::protect_uri(
                self.path,
                element::get_href(image).unwrap_or("data:"),
                self.lock_state().inputs,
            );
        }
        let mut normalized = rewrite::normalize(&xml, None, self.is_dark)?;
        let mut tree = self.build_tree(&normalized.text, None, depth)?;
        for _ in 0..if normalized.needs_layout { MAX_LAYOUT_PASSES } else { 0 } {
            let mut layouts = ElementLayouts::new();
            collect_layouts(tree.root(), &mut layouts);
            let next = rewrite::normalize(&xml, Some(&layouts), self.is_dark)?;
            if next.text == normalized.text {
                break;
            }
            tree = self.build_tree(&next.text, None, depth)?;
            normalized = next;
        }
        if normalized.is_animated {
            self.report_once(
                |inputs| &mut inputs.notes,
                "an animation is shown as it ends, or as it starts if it has no end",
            );
        }
        if let Some(value) = normalized.undefined_variable {
            let warning = format!(
                "`{value}` names a variable that the file does not set: give it a fallback"
            );
            self.report_once(|inputs| &mut inputs.warnings, &warning);
        }
        Ok((normalized.text, tree))
    }

    /// Builds the tree of `normalized` SVG text. `style_sheet` must be CSS that usvg supports.
    pub fn build_tree(
        &self,
        normalized: &str,
        style_sheet: Option<String>,
        depth: usize,
    ) -> Result<Tree> {
        let xml = parse_xml(normalized)?;
        cost::check_numbers(&xml)?;
        let part_count = cost::count_parts(&xml)?;
        let mut state = self.lock_state();
        if depth == 0 {
            state.part_count = 0;
            state.pixel_count = 0;
        }
        state.part_count += part_count;
        limits::SVG_PARTS.check(state.part_count)?;
        drop(state);

        let image_href = ImageHrefResolver {
            resolve_data: Box::new(|_, data, _, _| {
                self.capture_error(|| self.load_image(data, depth))
            }),
            resolve_string: Box::new(|link, _, _| {
                self.capture_error(|| self.load_linked_image(link, depth))
            }),
        };
        let options = Options { font_size: 16.0, style_sheet, ..Options::default() };
        let tree = cost::catch_panic(|| {
            Tree::from_xmltree(&xml, &options, &Resolvers { image_href, font: self })
        })?;
        if let Some(error) = self.lock_state().error.take() {
            return Err(error);
        }
        let tree = tree.map_err(|error| invalid!("not valid SVG: {error}"))?;
        cost::check_transforms(tree.root())?;
        Ok(tree)
    }

    /// Runs `operation` in a usvg callback and stores its error. It is skipped after an earlier
    /// error.
    fn capture_error<T>(&self, operation: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.lock_state().error.is_some() {
            return None;
        }
        operation()
            .map_err(|error| self.lock_state().error = Some(error.with_location("`<image>`")))
            .ok()
    }

    fn load_linked_image(&self, link: &str, depth: usize) -> Result<ImageKind> {
        let name = percent_decode_str(link).decode_utf8_lossy();
        let path = linked::resolve_path(self.path, &*name, self.lock_state().inputs)?;
        let bytes = self.lock_state().inputs.read(&path)?;
        self.load_image(bytes.into(), depth).in_file(&path)
    }

    fn load_image(&self, data: Arc<Vec<u8>>, depth: usize) -> Result<ImageKind> {
        let kind = match image::guess_format(&data) {
            Ok(image::ImageFormat::Png) => ImageKind::PNG,
            Ok(image::ImageFormat::Jpeg) => ImageKind::JPEG,
            Ok(image::ImageFormat::Gif) => ImageKind::GIF,
            Ok(image::ImageFormat::WebP) => ImageKind::WEBP,
            Ok(_) => return Err(invalid!("not a PNG, JPEG, GIF, WebP or SVG: convert it to one")),
            Err(_) if depth == MAX_IMAGE_NESTING => {
                return Err(invalid!(
                    "`<image>` nesting exceeds the maximum depth of {MAX_IMAGE_NESTING}"
                ));
            }
            Err(_) => return Ok(ImageKind::SVG(self.load(&data, depth + 1)?.1)),
        };
        // resvg silently omits a corrupt image, and does not limit the size of a valid one.
        let decoded = image_file::decode_image(&data)?;
        let mut state = self.lock_state();
        state.pixel_count += u64::from(decoded.width() * decoded.height());
        limits::IMAGE_PIXELS.check(state.pixel_count)?;
        Ok(kind(data))
    }
}

/// All text uses one font, because system fonts differ between machines.
impl FontResolver for SvgLoader<'_> {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        if self.font.is_none() {
            self.report_once(
                |inputs| &mut inputs.notes,
                "its `<text>` is set in JetBrains Mono: `text-font` can name its own font",
            );
        }
        Some(FontKey(0))
    }

    fn select_fallback(&self, c: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        self.lock_state().error.get_or_insert(missing_glyph_error(c).with_location("`<text>`"));
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(self.font.clone().unwrap_or_else(|| FontData::new(EMBEDDED_FONT, 0)))
    }
}

fn decompress(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let mut data = Cow::from(bytes);
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let mut inflated = Vec::new();
        let mut decoder = flate2::read::GzDecoder::new(bytes).take(limits::SVG_BYTES.max + 1);
        decoder
            .read_to_end(&mut inflated)
            .map_err(|error| Error::from_library_error("the file is damaged", error))?;
        data = inflated.into();
    }
    limits::SVG_BYTES.check(data.len())?;
    Ok(data)
}

/// Decodes `bytes` as UTF-8 if they are valid, and otherwise in the declared encoding.
fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let prefix = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]);
    let label = prefix.split_once("encoding=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    match label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes())) {
        Some(encoding) if str::from_utf8(bytes).is_err() => encoding.decode(bytes).0,
        _ => input::decode_text(bytes),
    }
}

fn parse_xml(text: &str) -> Result<Document<'_>> {
    let nodes_limit = 4 * limits::SVG_PARTS.max as u32;
    let options = ParsingOptions { allow_dtd: true, nodes_limit, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| invalid!("not valid SVG: {error}"))
}

fn collect_layouts(group: &Group, layouts: &mut ElementLayouts) {
    for child in group.children() {
        let layout = ElementLayout {
            fill: child.bounding_box(),
            stroke: child.stroke_bounding_box(),
            to_page: child.abs_transform(),
        };
        layouts.insert(child.id().into(), layout);
        if let Node::Group(inner) = child {
            collect_layouts(inner, layouts);
        }
    }
}
