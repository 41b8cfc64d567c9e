//! HTML output: one page that holds the frames and their player.
//!
//! Each distinct cell has an id. The frames are stored as those ids, encoded as LEB128, deflated,
//! and then encoded as Base64. `player.js` decodes them.

use std::io::Write;

use base64::engine::GeneralPurpose;
use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::markup::{FONT_CSS, escape_text};
use crate::error::invalid;
use crate::frame::FrameFormat;
use crate::pixels::{Layout, Tile, TilePattern};
use crate::{Cell, Clip, Frame, Palette, Result, Sink, Size};

/// Writes a self-contained page whose frames are real text, with a player that can pause and seek.
pub struct HtmlSink<W: Write> {
    encoder: Option<ZlibEncoder<EncoderWriter<'static, GeneralPurpose, W>>>,
    clip: Clip,
    /// The distinct cells, in the order of their ids.
    cells: Vec<Cell>,
    cell_ids: FxHashMap<Cell, usize>,
    /// The still frame as text, which is displayed if scripts are disabled.
    poster: String,

    next_index: usize,
}

impl<W: Write> HtmlSink<W> {
    /// A sink that writes to `out`, starting with the head of the page.
    pub fn new(clip: &Clip, mut out: W) -> Result<Self> {
        let Layout { cell_width, left, top, width, height, .. } = Layout::from_clip(clip)?;
        let title = escape_text(clip.title.as_deref().unwrap_or("ASCII animation").chars());
        let Size { cols, rows } = clip.size;
        let ink = clip.palette[Palette::FOREGROUND];
        let background = clip.palette[Palette::BACKGROUND].to_string();
        let background = if clip.transparent { "none" } else { &background };
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
:root{{--width:{width};--height:{height};--left:{left};--top:{top};--cell-width:{cell_width};--cols:{cols};--rows:{rows};color:{ink};background:{background}}}
pre{{{FONT_CSS}}}
{}</style>
<script type="text/plain" id="frames">"#,
            include_str!("page.css")
        )?;
        let encoder =
            ZlibEncoder::new(EncoderWriter::new(out, &BASE64_STANDARD), Compression::new(7));
        Ok(Self {
            encoder: Some(encoder),
            clip: clip.clone(),
            cells: Vec::new(),
            cell_ids: FxHashMap::default(),
            poster: String::new(),
            next_index: 0,
        })
    }

    /// The `Clip` object of `player.js`, as JSON with `<` escaped so that it cannot close its element.
    fn format_clip_json(&self) -> String {
        let cells: Value =
            self.cells.iter().map(|cell| json!([cell.glyph, cell.ink, cell.paper])).collect();
        let clip = &self.clip;
        let description = json!({
            "cells": cells,
            "cols": clip.size.cols,
            "duration": clip.duration(),
            "figures": self.cells.iter().filter_map(|cell| describe_tiles(cell.glyph)).collect::<Value>(),
            "fps": clip.fps,
            "frames": clip.frames,
            "loops": clip.loops,
            "palette": clip.palette.colors().iter().map(ToString::to_string).collect::<Value>(),
            "rows": clip.size.rows,
            "still": clip.still(),
        });
        description.to_string().replace('<', "\\u003c")
    }
}

/// The entry of `player.js`'s `figures` for a glyph that is made of tiles.
fn describe_tiles(glyph: char) -> Option<(char, Value)> {
    let TilePattern { tile, mask } = TilePattern::from_glyph(glyph)?;
    let grid = tile.grid();
    let radius_percent =
        if tile == Tile::Dot { (Tile::DOT_RADIUS * 100.0).round() as u8 } else { 0 };
    Some((glyph, json!([grid.cols, grid.rows, mask, tile.opacity(), radius_percent])))
}

impl<W: Write> Sink for HtmlSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        FrameFormat::from_clip(&self.clip).check_frame(frame)?;

        if self.next_index == self.clip.still() {
            self.poster = escape_text(frame.to_string().chars());
        }
        self.next_index += 1;
        let mut bytes = Vec::with_capacity(frame.cells().len());
        for &cell in frame.cells() {
            let mut id = *self.cell_ids.entry(cell).or_insert_with(|| {
                self.cells.push(cell);
                self.cells.len() - 1
            });
            while id >= 0x80 {
                bytes.push(id as u8 | 0x80);
                id >>= 7;
            }
            bytes.push(id as u8);
        }
        let encoder =
            self.encoder.as_mut().ok_or_else(|| invalid!("the page is already finished"))?;
        Ok(encoder.write_all(&bytes)?)
    }

    fn finish(&mut self) -> Result<()> {
        let Some(encoder) = self.encoder.take() else { return Ok(()) };
        let mut out = encoder.finish()?.finish()?;
        write!(
            out,
            r#"</script>
<script type="application/json" id="clip">{}</script>
<main><canvas></canvas><pre>
{}</pre></main>
<nav hidden><button type="button"></button><input type="range" value="0" aria-label="Frame"></nav>
<script type="module">
{}</script>
</html>
"#,
            self.format_clip_json(),
            self.poster,
            include_str!("player.js")
        )?;
        Ok(out.flush()?)
    }
}
