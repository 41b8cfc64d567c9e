//! The glyph modes.

use ascii3d::{Frame, Painter};

use crate::common::project::Project;
use crate::{find_inked_cells, scene};

/// A square of side 2, face on, as wide as 40 cells.
const SQUARE: &str = "size=80x40 radius=1 extent=2 ortho=true spin=0,0,0";

fn count_glyph(frame: &Frame, glyph: char) -> usize {
    frame.cells().iter().filter(|cell| cell.glyph == glyph).count()
}

#[test]
fn outline_glyphs_follow_edges_around_uniform_face() {
    let square =
        |flags| scene("cube", &format!("{SQUARE} glyphs=shape light=1,0,1 {flags}")).frame(0);
    // Its sides run down the middles of two columns.
    let upright = square("rotate=0,0,0 move=0.025,0,0");
    assert_eq!(count_glyph(&upright, '|'), 40, "{upright}");
    assert_eq!(count_glyph(&upright, upright.cells()[20 * 80 + 40].glyph), 39 * 20);

    let slanted = square("rotate=0,0,-26.565");
    assert!(count_glyph(&slanted, '/') > 15 && count_glyph(&slanted, '\\') < 5, "{slanted}");
    let mirrored = square("rotate=0,0,26.565");
    assert!(count_glyph(&mirrored, '\\') > 15 && count_glyph(&mirrored, '/') < 5, "{mirrored}");
}

#[test]
fn crease_is_drawn_between_similarly_lit_faces() {
    // The cube turns an edge to the camera, and slides it across the cells in the middle.
    for (flags, line_glyphs) in [
        ("rotate=45,0,0 light=0,0.1,1 move=0,0.05+0.025*sin(t),0", "_,.-=^\"'`"),
        ("rotate=0,45,0 light=0.1,0,1 move=0.025+0.005*sin(t),0,0", "|"),
    ] {
        for frame in scene("cube", &format!("{SQUARE} glyphs=shape frames=12 {flags}")).frames() {
            let middle = frame.rows().skip(15).take(10).flat_map(|row| &row[35..45]);
            let lines: String =
                middle.map(|cell| cell.glyph).filter(|&glyph| !"x%".contains(glyph)).collect();
            assert!(lines.chars().all(|glyph| line_glyphs.contains(glyph)), "{frame}");
            assert!(!lines.is_empty(), "{frame}");
        }
    }
}

#[test]
fn smooth_surface_has_no_interior_lines() {
    for frame in scene("sphere", "glyphs=shape frames=20").frames() {
        let glyph = |col: usize, row: usize| frame.cells()[row * 80 + col].glyph;
        let inked = find_inked_cells(&frame);
        let is_inside = |&&(col, row): &&(usize, usize)| {
            let neighbours =
                (0..15).map(|i| ((col + i % 5).wrapping_sub(2), (row + i / 5).wrapping_sub(1)));
            neighbours.into_iter().all(|position| inked.contains(&position))
        };
        let inside: String =
            inked.iter().filter(is_inside).map(|&(col, row)| glyph(col, row)).collect();
        assert!(
            inside.len() > 500 && inside.chars().all(|glyph| ".:;+*x%$@".contains(glyph)),
            "{frame}"
        );
    }
}

#[test]
fn every_builtin_renders_in_every_glyph_mode() {
    for (shape, glyphs) in crate::list_names("shapes")
        .iter()
        .flat_map(|shape| ["shape", "braille", "blocks"].map(|glyphs| (shape, glyphs)))
    {
        let scene = scene(shape, &format!("glyphs={glyphs} frames=13"));
        assert!(
            scene.frames().all(|frame| find_inked_cells(&frame).len() > 20),
            "{shape} {glyphs}"
        );
    }
}

#[test]
fn subcell_strip_is_visible_except_in_ramp_mode() {
    let strip = |glyphs| {
        let flags = format!("{SQUARE} up=y rotate=0,0,0 center=0,0,0 glyphs={glyphs}");
        find_inked_cells(&scene("x=u; y=v; z=0; u=0..0.022; v=-1..1", &flags).frame(0)).len()
    };
    assert_eq!([strip("ramp"), strip("shape"), strip("braille")], [0, 20, 20]);
}

#[test]
fn line_glyphs_follow_slope_only_in_shape_mode() {
    for (line, glyph) in
        [("x=0.01; y=u", '|'), ("x=u/2; y=u", '/'), ("x=-u/2; y=u", '\\'), ("x=u; y=0.05", '-')]
    {
        let flags = format!("{SQUARE} up=y rotate=0,0,0 center=0,0,0");
        let draw = |glyphs| {
            scene(&format!("{line}; z=0; u=-1..1"), &format!("{flags} glyphs={glyphs}")).frame(0)
        };
        let frame = draw("shape");
        assert!(
            count_glyph(&frame, glyph) >= 20
                && count_glyph(&frame, glyph) == find_inked_cells(&frame).len(),
            "{frame}"
        );
        assert_eq!(count_glyph(&draw("ramp"), '@'), find_inked_cells(&frame).len());
    }
}

#[test]
fn dither_pattern_is_fixed_in_screen_space() {
    let slide = scene(
        "cube",
        &format!("{SQUARE} rotate=0,0,0 glyphs=braille light=1,0,0.3 move=0.3*sin(t),0.2*cos(t),0"),
    );
    let middle = |frame: Frame| {
        frame.rows().skip(15).take(10).flat_map(|row| row[30..50].to_vec()).collect::<Vec<_>>()
    };
    let first = middle(slide.frame(0));
    assert!(first.iter().all(|cell| ('\u{2801}'..'\u{28ff}').contains(&cell.glyph)));
    assert!(slide.frames().all(|frame| middle(frame) == first));
}

#[test]
fn blocks_have_quadrant_resolution_and_no_seams() {
    for font_size in [16, 13] {
        let flags = format!(
            "{SQUARE} rotate=0,0,0 move=0.025,0.05,0 glyphs=blocks padding=0 font-size={font_size}"
        );
        let square = scene("cube", &flags);
        let mut painter = Painter::new(square.clip()).unwrap();
        let width = painter.size().0;
        let cell = painter.size().0 / 80;
        let pixels = painter.paint(&square.frame(0)).unwrap();
        let ink = pixels[pixels.len() / 2 + width / 2];
        let x_range = cell * 41 / 2..cell * 121 / 2;
        let y_range = cell * 19..cell * 59;
        let expected = |i: usize| {
            if x_range.contains(&(i % width)) && y_range.contains(&(i / width)) { ink } else { 0 }
        };
        assert!(ink != 0 && (0..pixels.len()).map(expected).eq(pixels.iter().copied()));
    }
}

#[test]
fn ramp_rejects_undrawable_characters() {
    let project = Project::new();
    project.assert_output_contains("show cube --ramp .\u{1b}#", 2, "U+001B is a control character");
    project.assert_output_contains("show cube --ramp .中", 2, "two cells wide");
    project.assert_output_contains("show cube --ramp .\u{200b}", 2, "has no width");
    project.assert_output_contains("show cube --ramp \"\"", 2, "at least one visible character");
    project.assert_output_contains("show cube --ramp ᚠ -o a.gif", 2, "the font has no `ᚠ`");
    for ramp in crate::list_names("ramps") {
        project.run(&format!("show sphere --ramp {ramp} -o a.gif"), 0);
    }
}
