//! The stylesheet of an SVG. The parent module defines *strip*, *group* and *section*.

use std::fmt::Write;

use crate::pixels::{Tile, TileGrid};
use crate::sink::markup::FONT_CSS;
use crate::{Clip, Palette, Rgb};

pub(super) const FRAMES_PER_GROUP: usize = 4;
const MAX_SECTIONS: usize = 100;

pub(super) fn get_frames_per_section(clip: &Clip) -> usize {
    clip.frames.div_ceil(MAX_SECTIONS).max(1).next_multiple_of(FRAMES_PER_GROUP)
}

/// The rules for text and for the animation.
///
/// Lines are set ten times too large and scaled down, as browsers round the metrics of tiny
/// text. Their letter spacing makes up the difference between the font's width and a cell's.
pub(super) fn format_stylesheet(clip: &Clip) -> String {
    let ink = clip.palette[Palette::FOREGROUND];
    let animation = if clip.frames > 1 { format_animation(clip) } else { String::new() };
    format!(
        "text{{{FONT_CSS};font-size:1.66px;text-anchor:middle;transform:translate(.5px,1.6px)}}\
         .lines text{{fill:{ink};font-size:16.6px;letter-spacing:calc(10px - 1ch);\
         text-anchor:start;transform:translateY(1.6px) scale(.1)}}path{{fill:none}}{animation}"
    )
}

fn format_animation(clip: &Clip) -> String {
    let steps = clip.frames - 1;
    let last_frame_percent = get_start_percent(clip, steps as f64);
    let seconds = clip.duration();
    let scroll_distance = 2 * clip.size.rows * steps;
    let iteration_count = if clip.loops == 0 { "infinite".into() } else { clip.loops.to_string() };
    let initial_transform = if clip.once { ";transform:translateY(0)" } else { "" };
    let hidden_selector = if clip.once { ":not(:last-child)" } else { "*+*" };
    // The `z-index` keeps the animation off Chromium's compositor, which would blur a long strip
    // and run ahead of the displayed sections.
    format!(
        "@keyframes play{{0%{{z-index:0{initial_transform}}}{last_frame_percent}%,to{{transform:translateY(-{scroll_distance}px);z-index:1}}}}\
         @keyframes parts{{{}}}\
         #strip>*{{overflow:visible}}#strip{{animation:play {seconds}s steps({steps}) {iteration_count} forwards,\
         parts {seconds}s step-end {iteration_count} forwards}}\
         @media(prefers-reduced-motion:reduce){{#strip{{animation:none}}\
         #strip>{hidden_selector}{{display:none!important}}}}",
        format_section_keyframes(clip)
    )
}

/// Keyframes that display each section only while it is near the viewport. Laying out the whole
/// strip takes seconds. A browser that cannot animate variables still shows every frame.
fn format_section_keyframes(clip: &Clip) -> String {
    let frames_per_section = get_frames_per_section(clip);
    let section_count = clip.frames.div_ceil(frames_per_section);
    let mut css = format!(
        "0%{{{}}}to{{{}}}",
        format_display_variables(0, section_count),
        format_display_variables(section_count - 1, section_count)
    );
    for section in 1..section_count {
        // Adjacent sections overlap, so that no rounding leaves a gap.
        let first_frame = (section * frames_per_section) as f64;
        let show_percent = get_start_percent(clip, first_frame - 0.5) as f32;
        let hide_percent = get_start_percent(clip, first_frame + 0.5) as f32;
        _ = write!(
            css,
            "{show_percent}%{{--{section}:inline}}{hide_percent}%{{--{}:none}}",
            section - 1
        );
    }
    css
}

/// Sets the `display` variable of every section, so that only `visible_section` is displayed.
fn format_display_variables(visible_section: usize, section_count: usize) -> String {
    let declarations = (0..section_count).map(|section| {
        let display = if section == visible_section { "inline" } else { "none" };
        format!("--{section}:{display}")
    });
    declarations.collect::<Vec<_>>().join(";")
}

/// The start time of `frame`, as a percentage of one loop.
fn get_start_percent(clip: &Clip, frame: f64) -> f64 {
    100.0 * frame / clip.fps / clip.duration()
}

pub(super) fn format_glyph_style(ink: Rgb) -> String {
    format!("fill:{ink}")
}

/// A tile is one unit of a horizontal stroke, in a space where tiles are one unit square.
pub(super) fn format_tile_style(tile: Tile, ink: Rgb) -> String {
    let TileGrid { cols, rows } = tile.grid();
    let scale_x = 1.0 / cols as f32;
    let scale_y = 2.0 / rows as f32;
    let shape = if tile == Tile::Dot {
        let width = 2.0 * Tile::DOT_RADIUS;
        format!(
            "stroke-width:{width};stroke-linecap:round;stroke-dasharray:.01 .99;\
             stroke-dashoffset:.505"
        )
    } else {
        // Antialiasing would show the background between adjacent tiles.
        let opacity = f32::from(tile.opacity()) / 255.0;
        format!("shape-rendering:crispEdges;stroke-opacity:{opacity:.2}")
    };
    format!("stroke:{ink};transform:scale({scale_x},{scale_y}) translateY(.5px);{shape}")
}

/// The same for whole cells.
pub(super) fn format_paper_style(color: Rgb) -> String {
    format!("stroke:{color};transform:scale(1,2) translateY(.5px);shape-rendering:crispEdges")
}
