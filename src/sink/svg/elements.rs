//! The SVG elements that draw one frame.
//!
//! A *layer* is all glyphs, or all tiles of one kind, that have the same colour, and has a CSS
//! class. Writing to a `String` cannot fail, so those results are ignored.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::style;
use crate::pixels::{Tile, TileGrid, TilePattern};
use crate::sink::markup::escape_text;
use crate::{Cell, Clip, Frame, Palette};

/// Layers are drawn in sorted order. Glyphs come last, so that they are on top of their paper.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Paper(u8),
    Tiles(Tile, u8),
    Glyphs(u8),
}

/// A glyph in the grid of cells, or a tile in the grid of tiles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GridItem {
    y: usize,
    x: usize,
    glyph: char,
}

pub(super) struct ElementWriter {
    /// Each layer that has been drawn, and the name of its class.
    classes: BTreeMap<Layer, String>,
    /// Whether each glyph has its own element, which is more portable than coordinate lists.
    has_element_per_glyph: bool,
}

impl ElementWriter {
    pub fn new(clip: &Clip) -> Self {
        Self { classes: BTreeMap::new(), has_element_per_glyph: clip.frames == 1 }
    }

    pub fn draw_frame(&mut self, frame: &Frame) -> String {
        let mut svg = String::new();
        for (layer, items) in split_into_layers(frame) {
            let class_count = self.classes.len();
            let class = self.classes.entry(layer).or_insert_with(|| format_class_name(class_count));
            if let Layer::Paper(_) | Layer::Tiles(..) = layer {
                _ = write!(svg, r#"<path class="{class}" d="{}"/>"#, format_path_data(items));
                continue;
            }
            // Browsers disagree on how many entries of a coordinate list a surrogate pair takes.
            let batches = items.chunk_by(|left, right| {
                !self.has_element_per_glyph
                    && left.glyph.len_utf16() == 1
                    && right.glyph.len_utf16() == 1
            });
            for items in batches {
                write_glyphs(class, items, &mut svg);
            }
        }
        svg
    }

    /// The CSS rules for every layer that has been drawn.
    pub fn format_class_rules(&self, clip: &Clip) -> String {
        self.classes.iter().fold(String::new(), |css, (&layer, class)| {
            let rule = match layer {
                Layer::Paper(paper) => style::format_paper_style(clip.palette[paper]),
                Layer::Tiles(tile, ink) => style::format_tile_style(tile, clip.palette[ink]),
                Layer::Glyphs(ink) => style::format_glyph_style(clip.palette[ink]),
            };
            css + "." + class + "{" + &rule + "}"
        })
    }
}

/// `a` to `z`, then `a1` to `z1`, and so on.
fn format_class_name(index: usize) -> String {
    let letter = char::from(b'a' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{letter}{}", index / 26) }
}

fn split_into_layers(frame: &Frame) -> BTreeMap<Layer, Vec<GridItem>> {
    let mut layers = BTreeMap::<_, Vec<_>>::new();
    for (y, row) in frame.rows().enumerate() {
        for (x, &cell) in row.iter().enumerate().filter(|(_, cell)| **cell != Cell::BLANK) {
            let Cell { glyph, ink, paper } = cell;
            let pattern = TilePattern::from_glyph(glyph);
            let item = GridItem { y, x, glyph };
            if paper != Palette::BACKGROUND {
                if let Some(TilePattern { tile: Tile::Quarter, mask }) = pattern {
                    add_tiles(
                        &mut layers,
                        item,
                        TilePattern { tile: Tile::Quarter, mask: !mask },
                        paper,
                    );
                } else {
                    layers.entry(Layer::Paper(paper)).or_default().push(item);
                }
            }
            match pattern {
                Some(pattern) => add_tiles(&mut layers, item, pattern, ink),
                None => layers.entry(Layer::Glyphs(ink)).or_default().push(item),
            }
        }
    }
    layers
}

/// Adds each tile that `pattern` fills in the cell at `cell`.
fn add_tiles(
    layers: &mut BTreeMap<Layer, Vec<GridItem>>,
    cell: GridItem,
    pattern: TilePattern,
    color: u8,
) {
    let TileGrid { cols, rows } = pattern.tile.grid();
    for bit in (0..cols * rows).filter(|bit| pattern.mask >> bit & 1 == 1) {
        let item =
            GridItem { y: cell.y * rows + bit / cols, x: cell.x * cols + bit % cols, ..cell };
        layers.entry(Layer::Tiles(pattern.tile, color)).or_default().push(item);
    }
}

/// Path data with a stroke through each run of tiles.
fn format_path_data(mut items: Vec<GridItem>) -> String {
    items.sort_unstable();
    let mut data = String::new();
    let mut x = 0;
    let mut y = 0;
    for run in items.chunk_by(|left, right| left.x + 1 == right.x && left.y == right.y) {
        _ = write!(data, "m{} {}h{}", run[0].x as isize - x as isize, run[0].y - y, run.len());
        x = run[0].x + run.len();
        y = run[0].y;
    }
    data
}

/// Positions each glyph explicitly, so that the grid does not depend on the font.
fn write_glyphs(class: &str, items: &[GridItem], svg: &mut String) {
    _ = write!(svg, r#"<text class="{class}" y="{}" x="{}"#, 2 * items[0].y, items[0].x);
    for item in &items[1..] {
        _ = write!(svg, " {}", item.x);
    }
    if let Some(last_row_change) = items.windows(2).rposition(|pair| pair[0].y != pair[1].y) {
        svg.push_str(r#"" dy="0"#);
        for pair in items.windows(2).take(last_row_change + 1) {
            _ = write!(svg, " {}", 2 * (pair[1].y - pair[0].y));
        }
    }
    _ = write!(svg, r#"">{}</text>"#, escape_text(items.iter().map(|item| item.glyph)));
}

/// A plain frame as one `<text>` element per line, which is much smaller than positioned glyphs.
pub(super) struct PlainLines {
    /// The indent that all lines share, in cells.
    pub left_margin: usize,
    pub markup: String,
}

impl PlainLines {
    pub fn from_frame(frame: &Frame) -> Self {
        /// A longer indent is shorter as an attribute.
        const MAX_LEADING_SPACES: usize = r#" x="100""#.len();
        let text = frame.to_string();
        let lines =
            text.lines().map(str::trim_end).enumerate().filter(|(_, line)| !line.is_empty());
        let left_margin = lines.clone().map(|(_, line)| measure_indent(line)).min().unwrap_or(0);
        let mut markup = String::new();
        for (row, line) in lines {
            let mut line = &line[left_margin..];
            _ = write!(markup, r#"<text y="{}""#, 20 * row);
            let indent = measure_indent(line);
            if indent > MAX_LEADING_SPACES {
                _ = write!(markup, r#" x="{}""#, 10 * indent);
                line = line.trim_start();
            }
            _ = write!(markup, ">{}</text>", escape_text(line.chars()));
        }
        Self { left_margin, markup }
    }
}

fn measure_indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a frame is all in the foreground, and in characters that every monospace font has.
pub(super) fn is_plain(frame: &Frame) -> bool {
    frame
        .cells()
        .iter()
        .all(|cell| cell.glyph.is_ascii() && *cell == Cell::new(cell.glyph, Palette::FOREGROUND))
}
