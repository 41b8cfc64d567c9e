//! Rendering of logos and text.

use ascii3d::{Frame, Painter, Palette, Rgb, Scene, Size};

use crate::common::project::Project;
use crate::{find_inked_cells, scene};

const FACE_ON: &str = "ortho=true rotate=0,0,0";

fn open_logo(body: &str, flags: &str) -> Scene {
    let project = Project::new();
    project.write("a.svg", format!("<svg xmlns='http://www.w3.org/2000/svg'>{body}</svg>"));
    scene(project.path("a.svg").to_str().unwrap(), flags)
}

/// Three concentric discs, as SVG elements.
fn format_discs([outer, middle, inner]: [&str; 3]) -> String {
    let disc = |(r, fill)| format!("<circle cx='30' cy='30' r='{r}' fill='{fill}'/>");
    [(30, outer), (20, middle), (9, inner)].map(disc).concat()
}

/// The ramp index, from 0 for a blank, and the ink of a cell in the middle row.
fn sample_middle_row(scene: &Scene, col: usize) -> (usize, Rgb) {
    let frame = scene.frame(0);
    let Size { cols, rows } = scene.clip().size;
    let cell = frame.cells()[rows / 2 * cols + col];
    (" .:;+*x%$@".find(cell.glyph).unwrap(), scene.clip().palette[cell.ink])
}

#[test]
fn glyph_density_follows_background_contrast() {
    for colors in ["true", "none"] {
        let get_ramp_indices = |theme: &str| {
            let flags = format!("size=62x31 {FACE_ON} theme={theme} colors={colors}");
            let scene = open_logo(&format_discs(["#1877f2", "white", "black"]), &flags);
            [5, 16, 31].map(|col| sample_middle_row(&scene, col).0)
        };
        let [blue, white, black] = get_ramp_indices("dark");
        let [blue_on_white, white_on_white, black_on_white] = get_ramp_indices("light");
        assert!(white == 9 && (4..=7).contains(&blue) && black <= 2, "{blue} {white} {black}");
        assert!(black_on_white == 9 && blue_on_white >= 4 && white_on_white == 0);
    }
}

#[test]
fn yellow_and_gradients_keep_their_hue() {
    for theme in ["dark", "light"] {
        let flags = format!("size=62x31 {FACE_ON} theme={theme}");
        let (ramp_index, Rgb([r, g, b])) = sample_middle_row(
            &open_logo(&format_discs(["#ffd43b", "#306998", "#306998"]), &flags),
            5,
        );
        assert!(ramp_index >= 6 && r > 220 && g > 180 && b < 100, "{ramp_index} {r} {g} {b}");

        let gradient = "<linearGradient id='g'><stop stop-color='red'/><stop offset='1' stop-color='blue'/>\
                        </linearGradient><circle cx='30' cy='30' r='30' fill='url(#g)'/>";
        let scene = open_logo(gradient, &flags);
        let redness = [4, 17, 31, 45, 57]
            .map(|col| sample_middle_row(&scene, col).1.0)
            .map(|[r, _, b]| i32::from(r) - i32::from(b));
        assert!(redness.is_sorted_by(|a, b| a > b), "{redness:?}");
    }
}

#[test]
fn isolated_low_contrast_region_uses_foreground() {
    for (theme, fill) in
        [("github-dark", "black"), ("github-dark", "#1d1c1d"), ("github-light", "white")]
    {
        let body = format!(
            "<circle cx='10' cy='10' r='10' fill='#e33'/><circle cx='40' cy='10' r='10' fill='{fill}'/>"
        );
        let scene = open_logo(&body, &format!("size=50x10 {FACE_ON} theme={theme}"));
        let (ramp_index, ink) = sample_middle_row(&scene, 40);
        let foreground = scene.clip().palette[Palette::FOREGROUND];
        assert!(
            ramp_index == 9 && (0..3).all(|i| ink.0[i].abs_diff(foreground.0[i]) < 20),
            "{ramp_index} {ink}"
        );
    }
}

#[test]
fn first_frame_shows_side_wall_fainter_than_face() {
    for theme in ["dark", "light"] {
        let frame = scene("text:|", &format!("depth=0.5 size=160x48 theme={theme}")).frame(0);
        let row = frame.rows().nth(24).unwrap();
        let count = |glyphs: &str| row.iter().filter(|cell| glyphs.contains(cell.glyph)).count();
        assert!(count("@") > 5 && count(".:;") > 5, "{theme}\n{frame}");
    }
}

#[test]
fn highlight_crosses_face_but_is_absent_from_still() {
    let disc = open_logo(&format_discs(["#e33"; 3]), "");
    let inks = |frame: Frame| {
        let mut inks: Vec<_> =
            frame.cells().iter().filter(|cell| cell.glyph == '@').map(|cell| cell.ink).collect();
        inks.sort_unstable();
        inks.dedup();
        inks.len()
    };
    let has_highlight: Vec<_> = disc.frames().map(|frame| inks(frame) > 1).collect();
    assert!(!has_highlight[0] && !has_highlight[99]);
    assert_eq!(has_highlight.chunk_by(bool::eq).count(), 3);
}

#[test]
fn text_is_not_mirrored_from_behind() {
    let word = |degrees| scene("text:Rf", &format!("ortho=true rotate=0,{degrees},0")).frame(0);
    assert_eq!(find_inked_cells(&word(180)), find_inked_cells(&word(0)));
}

#[test]
fn auto_grid_adapts_to_shape() {
    let rings = (1..15).map(|i| {
        format!("<circle cx='30' cy='30' r='{}' fill='{}'/>", 30 - 2 * i, ["red", "white"][i % 2])
    });
    let [plain, intricate] =
        [format_discs(["red"; 3]), rings.collect()].map(|body| open_logo(&body, "size=auto"));
    let word = scene("text:Wordmark", "size=auto");
    assert!(plain.clip().size.rows + 10 < intricate.clip().size.rows);
    assert!(plain.clip().font_size > intricate.clip().font_size);
    assert!(word.clip().size.cols > 6 * word.clip().size.rows);
    let letter = scene("text:I", "size=auto");
    let cube = scene("solid:cube", "size=auto");
    for scene in [&plain, &intricate, &word, &letter, &cube] {
        let (width, height) = Painter::new(scene.clip()).unwrap().size();
        assert!(
            width <= 900 && height <= 640 && width / (scene.clip().size.cols + 2) >= 6,
            "{scene:?}"
        );
    }
}

#[test]
fn width_and_height_set_exact_image_size() {
    for (width, height) in [(1280, 640), (128, 128), (301, 977)] {
        let scene = open_logo(&format_discs(["red"; 3]), &format!("width={width} height={height}"));
        assert_eq!(Painter::new(scene.clip()).unwrap().size(), (width, height));
        let Size { cols, rows } = scene.clip().size;
        let grid_aspect = (cols + 2) as f64 / (2 * rows + 2) as f64;
        let image_aspect = width as f64 / height as f64;
        assert!((grid_aspect / image_aspect - 1.0).abs() < 0.1, "{cols}x{rows}");
    }
    let tall = scene("donut", "height=300");
    assert_eq!(Painter::new(tall.clip()).unwrap().size(), (82 * 6, 300));
}

#[test]
fn auto_grid_applies_only_to_images_of_user_shapes() {
    let project = Project::new();
    let width = |name: &str| {
        gif::Decoder::new(std::fs::File::open(project.path(name)).unwrap()).unwrap().width()
    };
    project.run("record text:Hi --frames 2 -o both.gif -o both.txt", 0);
    project.run("record text:Hi --frames 2 -o alone.gif", 0);
    project.run("record donut --frames 2 -o donut.gif", 0);
    assert_eq!(project.read("both.txt").lines().next().unwrap().len(), 80);
    assert!(width("both.gif") == width("alone.gif") && width("alone.gif") != 820);
    assert_eq!(width("donut.gif"), 820);
}
