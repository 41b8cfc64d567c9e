//! Animated SVG output, as a sprite sheet that a CSS `steps()` animation moves past a viewport.
//!
//! The *strip* is the column of all frames. A *group* is a few consecutive frames that share one
//! drawing of their common cells. A *section* is a run of groups that is displayed only while it is
//! near the viewport.

mod elements;
mod style;

use std::io::Write;

use super::markup::escape_text;
use crate::frame::FrameFormat;
use crate::pixels::Layout;
use crate::{Cell, Clip, Frame, Palette, Result, Sink, Size};
use elements::{ElementWriter, PlainLines};
use style::{FRAMES_PER_GROUP, get_frames_per_section};

/// Writes an SVG that needs no script and no external font, so that it plays in an `<img>`.
pub struct SvgSink<W> {
    out: W,
    clip: Clip,
    element_writer: ElementWriter,
    /// The buffered frames of the current group.
    group: Vec<Frame>,
    /// The index of the next frame to be written.
    next_index: usize,
}

impl<W: Write> SvgSink<W> {
    /// A sink that writes to `out`, starting with the header.
    pub fn new(clip: &Clip, mut out: W) -> Result<Self> {
        let clip = &clip.merge_static_frames();
        let Layout { cell_width, cell_height, left, top, width, height } = Layout::from_clip(clip)?;
        write!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" xml:space="preserve">"#
        )?;
        if let Some(title) = &clip.title {
            write!(out, "<title>{}</title>", escape_text(title.chars()))?;
        }
        if !clip.transparent {
            let background = clip.palette[Palette::BACKGROUND];
            write!(out, r#"<rect width="{width}" height="{height}" fill="{background}"/>"#)?;
        }
        // Inside the viewport, a cell is one unit wide and two tall.
        let Size { cols, rows } = clip.size;
        let width = cols * cell_width;
        let height = rows * cell_height;
        let frame_height = 2 * rows;
        // Each section is an `svg`, as Chromium lays out a `g` even when it is not displayed.
        let first_section =
            if clip.frames > 1 { r#"<svg style="display:var(--0)">"# } else { "<svg>" };
        // Without animation, the viewport shows the still frame.
        let still_transform = match clip.still() {
            0 => String::new(),
            still => format!(r#" transform="translate(0 -{})""#, frame_height * still),
        };
        writeln!(
            out,
            r#"<style>{}</style><svg x="{left}" y="{top}" width="{width}" height="{height}" viewBox="0 0 {cols} {frame_height}"><g id="strip"{still_transform}>{first_section}"#,
            style::format_stylesheet(clip)
        )?;
        let element_writer = ElementWriter::new(clip);
        Ok(Self { out, clip: clip.clone(), element_writer, group: Vec::new(), next_index: 0 })
    }

    fn write_group(&mut self) -> Result<()> {
        let frames_per_section = get_frames_per_section(&self.clip);
        if self.next_index > 0
            && self.next_index.is_multiple_of(frames_per_section)
            && !self.group.is_empty()
        {
            writeln!(
                self.out,
                r#"</svg><svg style="display:var(--{})">"#,
                self.next_index / frames_per_section
            )?;
        }
        let shared = self.extract_shared_cells();
        let group_id = self.next_index / FRAMES_PER_GROUP;
        if let Some(shared) = &shared {
            writeln!(
                self.out,
                r#"<defs><g id="g{group_id}">{}</g></defs>"#,
                self.element_writer.draw_frame(shared)
            )?;
        }
        for frame in self.group.drain(..) {
            let y = 2 * self.clip.size.rows * self.next_index;
            write!(self.out, r#"<svg y="{y}""#)?;
            if shared.is_some() {
                write!(
                    self.out,
                    r##"><use href="#g{group_id}"/>{}"##,
                    self.element_writer.draw_frame(&frame)
                )?;
            } else if self.clip.frames > 1 && elements::is_plain(&frame) {
                let PlainLines { left_margin, markup } = PlainLines::from_frame(&frame);
                write!(self.out, r#" x="{left_margin}" class="lines">{markup}"#)?;
            } else {
                write!(self.out, ">{}", self.element_writer.draw_frame(&frame))?;
            }
            writeln!(self.out, "</svg>")?;
            self.next_index += 1;
        }
        Ok(())
    }

    /// Moves the cells that are equal in all frames of the group to a separate frame.
    fn extract_shared_cells(&mut self) -> Option<Frame> {
        if self.group.len() < 2 || self.group.iter().all(elements::is_plain) {
            return None;
        }
        let mut shared = self.group[0].clone();
        for (cell_index, cell) in shared.cells_mut().iter_mut().enumerate() {
            if self.group.iter().all(|frame| frame.cells()[cell_index] == *cell) {
                self.group.iter_mut().for_each(|frame| frame.cells_mut()[cell_index] = Cell::BLANK);
            } else {
                *cell = Cell::BLANK;
            }
        }
        Some(shared)
    }
}

impl<W: Write> Sink for SvgSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        FrameFormat::from_clip(&self.clip).check_frame(frame)?;

        if self.clip.moves || self.group.is_empty() {
            self.group.push(frame.clone());
        }
        if self.group.len() == FRAMES_PER_GROUP { self.write_group() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.write_group()?;
        writeln!(
            self.out,
            "</svg></g></svg><style>{}</style></svg>",
            self.element_writer.format_class_rules(&self.clip)
        )?;
        Ok(self.out.flush()?)
    }
}
