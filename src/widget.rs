//! A [ratatui](https://ratatui.rs) widget that draws a scene.

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::Color;
use ratatui_core::widgets::StatefulWidget;

use crate::{Frame, Palette, Renderer, Rgb, Size, Snapshot, limits};

/// The buffers that a [`Snapshot`] is drawn with. Reuse it between frames.
#[derive(Debug, Default)]
pub struct Canvas {
    renderer: Renderer,
    frame: Frame,
}

/// Fills the area. The background is painted unless the scene is `transparent`.
impl StatefulWidget for Snapshot<'_> {
    type State = Canvas;

    fn render(self, area: Rect, buffer: &mut Buffer, Canvas { renderer, frame }: &mut Canvas) {
        let area = area.intersection(buffer.area);
        let clip = &self.world.clip;
        let cols = usize::from(area.width).min(limits::COLUMNS.max as usize);
        let rows = usize::from(area.height).min(limits::ROWS.max as usize);
        frame.resize(Size { cols, rows });
        renderer.render(&self, frame);
        for (y, row) in (area.y..).zip(frame.rows()) {
            for (x, cell) in (area.x..).zip(row) {
                let target = &mut buffer[(x, y)];
                target.set_char(cell.glyph).set_fg(to_ratatui_color(clip.palette[cell.ink]));
                if !clip.transparent || cell.paper != Palette::BACKGROUND {
                    target.set_bg(to_ratatui_color(clip.palette[cell.paper]));
                }
            }
        }
    }
}

fn to_ratatui_color(Rgb([r, g, b]): Rgb) -> Color {
    Color::Rgb(r, g, b)
}
