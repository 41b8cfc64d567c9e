//! The SVG, as an `<img>`, and the HTML page in headless Chromium.
#![cfg(all(unix, feature = "cli"))]

mod common;

use ascii3d::{Cell, Scene};
use common::chromium::Chromium;
use common::export::{
    MARKUP, OPTION_SETS, composite_on_background, compute_mean_difference, create_donut,
    paint_frame, save_to_bytes,
};
use image::RgbImage;
use image::imageops::crop_imm;
use serde_json::json;

/// Forty by fourteen cells of 10x20 pixels, and their padding.
const VIEWPORT: (u32, u32) = (420, 300);
/// Replaces `requestAnimationFrame` with a clock that the test advances with `tick`.
const MOCK_CLOCK: &str = "
    let waiting;
    requestAnimationFrame = (callback) => ((waiting = callback), 1);
    cancelAnimationFrame = () => (waiting = null);
    function tick(seconds) { const due = waiting; waiting = null; due?.(seconds * 1000); }";
/// The height of the player's controls.
const CONTROLS_HEIGHT: u32 = 40;
const TEXT: &str = "document.querySelector('pre').textContent";
const BUTTON: &str = "document.querySelector('button')";

/// A browser whose screenshots show what a page leaves transparent.
fn start_browser(flags: &[&str]) -> Chromium {
    let mut browser = Chromium::start(flags);
    let clear = json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } });
    browser.call("Emulation.setDefaultBackgroundColorOverride", &clear);
    browser.call("Page.addScriptToEvaluateOnNewDocument", &json!({ "source": MOCK_CLOCK }));
    browser
}

fn inject_css(file: Vec<u8>, css: &str) -> String {
    String::from_utf8(file).unwrap().replacen("</style>", &format!("{css}</style>"), 1)
}

/// CSS that stops an SVG's own animation at a time.
fn format_pause_css(seconds: f64) -> String {
    format!("*{{animation-delay:-{seconds}s!important;animation-play-state:paused!important}}")
}

fn open_image(browser: &mut Chromium, scene: &Scene, css: &str, viewport: (u32, u32)) {
    let url = browser.write_file("svg", inject_css(save_to_bytes(scene, "svg"), css));
    browser
        .open_page(format!(r#"<body style="margin:0"><img src="{url}" width="100%">"#), viewport);
}

/// The window has room for the player's controls under a picture of the given size.
fn open_page(browser: &mut Chromium, scene: &Scene, css: &str, (width, height): (u32, u32)) {
    browser.open_page(
        inject_css(save_to_bytes(scene, "html"), css),
        (width, height + CONTROLS_HEIGHT),
    );
    browser.wait_until(&format!("{BUTTON}.textContent != ''"));
    browser.evaluate("tick(0)");
}

fn get_text_at_time(browser: &mut Chromium, seconds: f64) -> String {
    browser.evaluate(&format!("tick({seconds}); {TEXT}")).as_str().unwrap().into()
}

/// Whether each cell has ink in it, excluding its border, which an adjacent glyph may overlap.
fn compute_ink_mask(scene: &Scene, picture: &RgbImage) -> Vec<bool> {
    let size = scene.clip().size;
    let background = scene.clip().palette[0].0;
    let has_ink = |index: usize| {
        let left = 10 + index % size.cols * 10;
        let top = 10 + index / size.cols * 20;
        let mut pixels = (1..9).flat_map(|x| (1..19).map(move |y| (left + x, top + y)));
        pixels.any(|(x, y)| {
            let pixel = picture[(x as u32, y as u32)].0;
            pixel.iter().zip(background).any(|(a, b)| a.abs_diff(b) > 12)
        })
    };
    (0..size.cols * size.rows).map(has_ink).collect()
}

/// The frame that has ink in just the cells where the browser shows some, and looks most like it.
fn identify_displayed_frame(browser: &mut Chromium, scene: &Scene) -> Option<usize> {
    let screenshot = browser.take_screenshot();
    assert_eq!(screenshot[(2, 2)][3] == 0, scene.clip().transparent);
    let height = 20 + 20 * scene.clip().size.rows as u32;
    let screenshot = composite_on_background(
        scene,
        &crop_imm(&screenshot, 0, 0, screenshot.width(), height).to_image(),
    );
    let ink_mask = compute_ink_mask(scene, &screenshot);
    let matching = scene.frames().enumerate().filter(|(_, frame)| {
        frame.cells().iter().map(|&cell| cell != Cell::BLANK).eq(ink_mask.iter().copied())
    });
    let differences = matching.map(|(index, frame)| {
        (index, compute_mean_difference(&screenshot, &paint_frame(scene, &frame)))
    });
    let (index, difference) = differences.min_by(|a, b| a.1.total_cmp(&b.1))?;
    // Letters differ from font to font, and the painter quantises antialiased edges.
    let is_solid = |c| matches!(c, ' ' | '\n' | '▀'..='▐' | '▖'..='▟');
    let is_exact = scene.frame(index).to_string().chars().all(is_solid);
    assert!(
        difference < if is_exact { 1.5 } else { 12.0 },
        "off by {difference}:\n{}",
        scene.frame(index)
    );
    Some(index)
}

#[test]
#[ignore = "needs Chromium"]
fn every_option_set_displays_the_scheduled_frame() {
    let mut browser = start_browser(&[]);
    for option_set in OPTION_SETS {
        let scene = create_donut(option_set);
        for (seconds, index) in [(0.15, 1), (0.45, 4)] {
            open_image(&mut browser, &scene, &format_pause_css(seconds), VIEWPORT);
            assert_eq!(
                identify_displayed_frame(&mut browser, &scene),
                Some(index),
                "SVG {option_set:?}"
            );
            open_page(&mut browser, &scene, "", VIEWPORT);
            assert_eq!(get_text_at_time(&mut browser, seconds), scene.frame(index).to_string());
            assert_eq!(
                identify_displayed_frame(&mut browser, &scene),
                Some(index),
                "HTML {option_set:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn svg_and_html_hold_loop_and_end_on_last_frame() {
    let mut browser = start_browser(&[]);
    let scene = create_donut(&[("hold", "1"), ("loops", "2")]);
    let schedule = [
        (0.09, 0),
        (0.11, 1),
        (0.39, 3),
        (0.41, 4),
        (0.51, 5),
        (1.59, 5),
        (1.61, 0),
        (1.85, 2),
        (3.25, 5),
        (99.0, 5),
    ];
    open_page(&mut browser, &scene, "", VIEWPORT);
    for (seconds, index) in schedule {
        assert_eq!(
            get_text_at_time(&mut browser, seconds),
            scene.frame(index).to_string(),
            "{seconds}"
        );
    }
    for (seconds, index) in schedule {
        open_image(&mut browser, &scene, &format_pause_css(seconds), VIEWPORT);
        assert_eq!(identify_displayed_frame(&mut browser, &scene), Some(index), "{seconds}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn svg_and_html_loop_in_real_time() {
    let mut browser = Chromium::start(&[]);
    let scene = create_donut(&[("frames", "3"), ("fps", "4")]);
    for is_image in [true, false] {
        if is_image {
            open_image(&mut browser, &scene, "", VIEWPORT);
        } else {
            browser.open_page(
                save_to_bytes(&scene, "html"),
                (VIEWPORT.0, VIEWPORT.1 + CONTROLS_HEIGHT),
            );
        }
        for index in [1, 2, 0, 1, 2, 0] {
            assert!(
                (0..500).any(|_| identify_displayed_frame(&mut browser, &scene) == Some(index))
            );
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn grid_is_independent_of_font_width() {
    let mut browser = start_browser(&[]);
    // This makes any monospace font as narrow as the narrowest.
    let narrow = "text,pre{font-size-adjust:ch-width .5}";
    for option_set in [&[][..], &[("colors", "none")], &[("ramp", "dots")]] {
        let scene = create_donut(&[option_set, &[("size", "150x14"), ("scale", "5,1,1")]].concat());
        open_image(&mut browser, &scene, &(format_pause_css(0.05) + narrow), (1520, 300));
        assert_eq!(identify_displayed_frame(&mut browser, &scene), Some(0), "SVG {option_set:?}");
        open_page(&mut browser, &scene, narrow, (1520, 300));
        assert_eq!(identify_displayed_frame(&mut browser, &scene), Some(0), "HTML {option_set:?}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn blocks_have_no_seams_at_fractional_scale() {
    let mut browser = start_browser(&[]);
    let scene = create_donut(&[("glyphs", "blocks"), ("transparent", "true"), ("spin", "0,0,0")]);
    let frame = scene.frame(0);
    let is_full = |cell: &Cell| cell.glyph == '█' || cell.paper != 0;
    let scale = 317.0 / 420.0;
    for open in [open_image, open_page] {
        open(&mut browser, &scene, "", (317, 226));
        let screenshot = browser.take_screenshot();
        let mut corners = 0;
        for (row, col) in (0..13).flat_map(|row| (0..39).map(move |col| (row, col))) {
            if [0, 1, 40, 41].iter().all(|next| is_full(&frame.cells()[row * 40 + col + next])) {
                let [x, y] = [20 + 10 * col, 30 + 20 * row]
                    .map(|coordinate| (coordinate as f64 * scale) as u32);
                assert!(
                    (0..25).all(|i| screenshot[(x - 2 + i % 5, y - 2 + i / 5)][3] == 255),
                    "{x} {y}"
                );
                corners += 1;
            }
        }
        assert!(corners > 20);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn page_and_controls_fit_a_short_viewport() {
    let mut browser = start_browser(&[]);
    open_page(&mut browser, &create_donut(&[]), "", (800, 150));
    let bottom = browser.evaluate("document.querySelector('nav').getBoundingClientRect().bottom");
    assert!((185.0..=190.5).contains(&bottom.as_f64().unwrap()), "{bottom}");
}

#[test]
#[ignore = "needs Chromium"]
fn reduced_motion_shows_the_first_frame() {
    let mut browser = start_browser(&["--force-prefers-reduced-motion"]);
    let scene = create_donut(&[]);
    open_image(&mut browser, &scene, &format_pause_css(0.25), VIEWPORT);
    assert_eq!(identify_displayed_frame(&mut browser, &scene), Some(0));

    open_page(&mut browser, &scene, "", VIEWPORT);
    assert_eq!(get_text_at_time(&mut browser, 0.25), scene.frame(0).to_string());
    browser.evaluate(&format!("{BUTTON}.click(); tick(1)"));
    assert_eq!(get_text_at_time(&mut browser, 1.25), scene.frame(2).to_string());
}

#[test]
#[ignore = "needs Chromium"]
fn page_pauses_resumes_and_seeks() {
    let mut browser = start_browser(&[]);
    let scene = create_donut(&[]);
    open_page(&mut browser, &scene, "", VIEWPORT);
    browser.evaluate(&format!("tick(0.25); {BUTTON}.click()"));
    assert_eq!(get_text_at_time(&mut browser, 0.45), scene.frame(2).to_string());
    browser.evaluate(&format!("{BUTTON}.click(); tick(7)"));
    assert_eq!(get_text_at_time(&mut browser, 7.1), scene.frame(3).to_string());
    browser.evaluate(
        "{ const element = document.querySelector('input'); element.value = 1; element.dispatchEvent(new Event('input')) }",
    );
    assert_eq!(get_text_at_time(&mut browser, 7.3), scene.frame(1).to_string());
}

#[test]
#[ignore = "needs Chromium"]
fn markup_is_escaped_and_selectable() {
    let mut browser = start_browser(&[]);
    let scene = create_donut(&[("title", MARKUP), ("caption", MARKUP), ("ramp", MARKUP)]);
    open_page(&mut browser, &scene, "", VIEWPORT);
    assert_eq!(browser.evaluate("document.title"), MARKUP);
    let select =
        "getSelection().selectAllChildren(document.querySelector('pre')); `${getSelection()}`";
    let selected = browser.evaluate(select);
    assert_eq!(selected.as_str().unwrap().trim_end(), scene.frame(0).to_string().trim_end());
}
