//! Shapes one line of text and converts its glyph outlines to a region.
//!
//! A *run* is a span with one script and one direction. A *cluster* is the glyphs of one character
//! and its marks.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShaperFont, Tag};
use i_triangle::i_overlay::core::fill_rule::FillRule;
use swash::scale::{ScaleContext, Scaler};
use swash::text::{Codepoint, Script};
use swash::zeno::{Command, PathData, Point};
use unicode_bidi::{Level, ParagraphBidiInfo};

use crate::error::invalid;
use crate::import::logo::region::{Path2d, Region};
use crate::pixels::parse_font;
use crate::{Error, Result};

/// The cap height, in steps of the region's integer grid.
pub(crate) const CAP_HEIGHT: f32 = 1024.0;

/// The gap between the bounds of adjacent glyphs. It stays visible at a few cells per glyph.
pub(super) const GLYPH_GAP: f32 = 0.17 * CAP_HEIGHT;
const SPACE_WIDTH: f32 = 0.45 * CAP_HEIGHT;

/// The letter spacing added to a proportional font, for the same reason.
const TRACKING: f32 = 0.06 * CAP_HEIGHT;

/// The weight selected in a variable font, whose default may be its thinnest.
const BOLD_VARIATION: (&str, f32) = ("wght", 700.0);

pub(crate) fn missing_glyph_error(c: char) -> Error {
    let escaped = c.escape_debug();
    let code = c as u32;
    invalid!("the font lacks `{escaped}` (U+{code:04X}): give one that has it with `text-font`")
}

pub(super) struct Typeface {
    bytes: Arc<Cow<'static, [u8]>>,
    shaping_font: harfrust::Font,
    context: ScaleContext,
}

impl Typeface {
    pub fn new(bytes: Cow<'static, [u8]>) -> Result<Self> {
        let bytes = Arc::new(bytes);
        let shared: Arc<dyn AsRef<[u8]> + Send + Sync> = bytes.clone();
        let font = harfrust::Font::new(shared, 0).ok_or_else(|| invalid!("the font is damaged"))?;
        let shaping_font = font.instance_builder().variations([BOLD_VARIATION]).build();
        Ok(Self { bytes, shaping_font, context: ScaleContext::new() })
    }

    /// Returns the filled glyphs of one line, in a paragraph with the base `direction`.
    pub fn layout_line(&mut self, text: &str, direction: Level) -> Result<Region> {
        let font = parse_font(&self.bytes)?;
        let metrics = font.metrics(&[]);
        let em = metrics.units_per_em as f32;
        let scale =
            CAP_HEIGHT / if metrics.cap_height > em / 4.0 { metrics.cap_height } else { 0.7 * em };
        let mut scaler = self.context.builder(font).variations([BOLD_VARIATION]).build();

        let mut clusters = Vec::new();
        let mut pen = 0.0;
        for (run, is_rtl) in split_runs(text, direction) {
            let run = &text[run];
            let is_joined = run.chars().any(|c| c.script().is_joined() || c.script().is_complex());
            let shaped = shape_run(&self.shaping_font, run, is_rtl, is_joined)?;
            let glyphs: Vec<_> =
                shaped.glyph_infos().iter().zip(shaped.glyph_positions()).collect();
            for cluster in glyphs.chunk_by(|a, b| a.0.cluster == b.0.cluster) {
                let mut chars = run[cluster[0].0.cluster as usize..].chars();
                let first_char = chars.clone().next().unwrap_or(' ');
                let mut path = Path2d::new(CAP_HEIGHT / 250.0);
                let mut advance = 0.0;
                for (glyph, position) in cluster {
                    let offset =
                        Vec2::new(advance + position.x_offset as f32, position.y_offset as f32);
                    let to_grid = |point: Point| (Vec2::new(point.x, point.y) + offset) * scale;
                    let has_outline = glyph.glyph_id != 0
                        && append_glyph_outline(
                            &mut path,
                            &mut scaler,
                            glyph.glyph_id as u16,
                            to_grid,
                        )
                        .is_some();
                    if !has_outline && first_char != ' ' {
                        return Err(missing_glyph_error(
                            chars.find(|&c| font.charmap().map(c) == 0).unwrap_or(first_char),
                        ));
                    }
                    advance += position.x_advance as f32;
                }
                let mut cluster_region = path.fill(FillRule::NonZero);
                // A monospaced font's advances leave uneven gaps, so glyphs are spaced by their
                // bounds.
                let (left, width) = match cluster_region.bounds() {
                    _ if is_joined => (0.0, advance * scale),
                    None if first_char != ' ' => (0.0, 0.0),
                    _ if !metrics.is_monospace => (0.0, advance * scale + TRACKING),
                    Some([min, max]) => (min.x, max.x - min.x + GLYPH_GAP),
                    None => (0.0, SPACE_WIDTH),
                };
                cluster_region.translate(Vec2::new(pen - left, 0.0));
                clusters.push(cluster_region);
                pen += width;
            }
        }
        Ok(Region::union(&clusters))
    }
}

/// Splits a line into runs in visual order, each with whether it is right-to-left.
fn split_runs(text: &str, direction: Level) -> Vec<(Range<usize>, bool)> {
    if text.is_empty() {
        return Vec::new();
    }
    let (levels, runs) = ParagraphBidiInfo::new(text, Some(direction)).visual_runs(0..text.len());
    runs.into_iter()
        .flat_map(|run| {
            let is_rtl = levels[run.start].is_rtl();
            split_by_script(text, run, is_rtl)
        })
        .collect()
}

/// Splits the range `run` of `text`, which has one direction, wherever the script changes.
fn split_by_script(text: &str, run: Range<usize>, is_rtl: bool) -> Vec<(Range<usize>, bool)> {
    let mut parts = Vec::new();
    let mut start = run.start;
    let mut current = None;
    for (offset, c) in text[run.clone()].char_indices() {
        let script = c.script();
        let is_script_neutral =
            matches!(script, Script::Common | Script::Inherited | Script::Unknown);
        if !is_script_neutral && current.replace(script).is_some_and(|previous| previous != script)
        {
            parts.push((start..run.start + offset, is_rtl));
            start = run.start + offset;
        }
    }
    parts.push((start..run.end, is_rtl));
    if is_rtl {
        parts.reverse();
    }
    parts
}

fn shape_run(font: &harfrust::Font, run: &str, is_rtl: bool, is_joined: bool) -> Result<Buffer> {
    let mut buffer = Buffer::new();
    buffer.push_str(run);
    buffer.set_direction(if is_rtl { Direction::RightToLeft } else { Direction::LeftToRight });
    buffer.guess_segment_properties();
    // Optional ligatures are disabled where letter spacing is added.
    let optional_ligatures = [b"liga", b"clig", b"calt"];
    let features =
        optional_ligatures.map(|name| Feature::new(Tag::new(name), is_joined.into(), ..));
    harfrust::shape(&ShaperFont::new(font), &mut buffer, ShapeOptions::new().features(&features))
        .map_err(|error| invalid!("the font cannot set this text: {error:?}"))?;
    Ok(buffer)
}

/// Appends the outline of `glyph` to `path`. Returns `None` if it has none, as for a bitmap glyph.
fn append_glyph_outline(
    path: &mut Path2d,
    scaler: &mut Scaler,
    glyph: u16,
    to_grid: impl Fn(Point) -> Vec2,
) -> Option<()> {
    for command in scaler.scale_outline(glyph)?.path().commands() {
        match command {
            Command::MoveTo(a) => path.move_to(to_grid(a)),
            Command::LineTo(a) => path.curve_to(&[to_grid(a)]),
            Command::QuadTo(a, b) => path.curve_to(&[a, b].map(&to_grid)),
            Command::CurveTo(a, b, c) => path.curve_to(&[a, b, c].map(&to_grid)),
            Command::Close => {}
        }
    }
    Some(())
}
