use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use base64::Engine;

use super::*;
use crate::import::logo::tests::{create_svg, encode_image};

const RECT: &str = "<rect x='10' y='10' width='40' height='20'";

fn render_file(file: &[u8], is_dark: bool, inputs: &mut Inputs) -> Result<Vec<[u8; 4]>> {
    let drawing = SvgArtwork::read(file, Path::new("logo.svg"), None, is_dark, inputs)?;
    Ok(drawing.rasterize(PageRect { min: Vec2::ZERO, max: Vec2::splat(100.0) })?.pixels)
}

fn render_body(body: &str) -> Vec<[u8; 4]> {
    render_file(create_svg(body).as_bytes(), true, &mut Inputs::default())
        .unwrap_or_else(|error| panic!("{body}: {error}"))
}

#[track_caller]
fn assert_same_pixels(body: &str, expected: &str) {
    let is_different = |(a, b): &([u8; 4], [u8; 4])| (0..4).any(|i| a[i].abs_diff(b[i]) > 1);
    let difference_count =
        render_body(body).into_iter().zip(render_body(expected)).filter(is_different).count();
    assert!(difference_count < 50, "{difference_count} pixels differ: {body}");
}

#[test]
fn cascade_matches_browser() {
    let shapes = format!(
        "<g id='g' class='a b'><path/>{RECT} class='c' data-k='one two-2' fill='red'/><line/></g>"
    );
    for sheet in [
        ":root rect{fill:blue}",
        "rect:not(.off,path){fill:blue}",
        "g>:nth-child(2){fill:blue} :nth-child(odd):not(svg){fill:red}",
        "rect:nth-last-child(-n+2):only-of-type{fill:blue} rect:last-child{fill:red}",
        "path+rect{fill:blue} line~rect,svg>rect{fill:red}",
        "g:has(>line) rect{fill:blue} g:has(circle) rect{fill:red}",
        "[data-k~=one][data-k^='ONE' i][data-k$='-2']{fill:blue} [data-k|=one]{fill:red}",
        "#g rect{fill:blue} .a.b .c{fill:red}",
        "rect{fill:blue !important} #g .c{fill:red}",
        "rect{fill:blue} :where(#g .c){fill:red} rect:hover{fill:red}",
        "rect{fill:blue;fill:nonsense} /* rect{fill:red} */",
        ".a{& .c{fill:blue} .d{fill:red}}",
        "rect{fill:blue} @layer base{#g .c{fill:red}}",
        r".\63 {FILL:BLUE}",
        "@import url('a;b.css'); @media screen and (min-width:50px){rect{fill:blue}} @media print{.c{fill:red}}",
        "@media (50px<width<=100px){rect{fill:blue}} @media not all,(max-width:99px){.c{fill:red}}",
        ":root{--a:var(--b);--b:blue} g{--b:red} rect{fill:var(--a)}",
        "g{--a:var(--a)} rect{fill:var(--a,var(--none,rgb(0 0 255/100%)))}",
        "g{color:blue} rect{fill:currentcolor}",
        "rect{fill:color-mix(in srgb,currentcolor 100%,red);color:hwb(240 0% 0%)}",
        "rect{fill:OKLCH(45.2% 0.3132 264.05)}",
        "rect{color-scheme:light;fill:light-dark(blue,red)}",
        "rect{animation:1s a forwards} @keyframes a{from{fill:red} to{fill:blue}}",
        "rect{animation:reverse-in 1s forwards} @keyframes reverse-in{from{fill:red} to{fill:blue}}",
        "rect{animation:a 1s alternate-reverse 2 both} @keyframes a{from{fill:red} to{fill:blue}}",
        "rect{animation:a 1s infinite} @keyframes a{0%{fill:blue} 100%{fill:red}}",
    ] {
        assert_same_pixels(
            &format!("<style><![CDATA[{sheet}]]></style>{shapes}"),
            &format!("{RECT} fill='blue'/>"),
        );
    }
}

#[test]
fn property_values_are_parsed_as_in_browser() {
    let stroked = format!("{RECT} stroke='red' stroke-width='8'");
    for (style, expected) in [
        ("stroke-width:.25rem;stroke-width:wide", "stroke-width:4"),
        ("stroke-linejoin:ROUND", "stroke-linejoin:round"),
        ("scale:.5;transform-box:stroke-box", "transform:matrix(.5,0,0,.5,3,3)"),
    ] {
        assert_same_pixels(
            &format!("{stroked} style='{style}'/>"),
            &format!("{stroked} style='{expected}'/>"),
        );
    }
    let inner =
        |shift| format!("<svg viewBox='0 0 50 50'>{RECT} style='translate:0 {shift}'/></svg>");
    assert_same_pixels(&inner("10%"), &inner("5px"));
}

#[test]
fn colors_follow_color_scheme() {
    let sheet = "<style>@media(prefers-color-scheme:dark){rect{fill:blue}}</style>";
    for body in
        [format!("{sheet}{RECT} fill='red'/>"), format!("{RECT} fill='light-dark(red,blue)'/>")]
    {
        for (is_dark, color) in [(false, [255, 0, 0, 255]), (true, [0, 0, 255, 255])] {
            assert!(
                render_file(create_svg(&body).as_bytes(), is_dark, &mut Inputs::default())
                    .unwrap()
                    .contains(&color)
            );
        }
    }
}

#[test]
fn each_use_has_its_own_variables() {
    let uses = "<use href='#a' style='--c:red'/><use href='#a' y='40' style='--c:blue'/>";
    assert_same_pixels(
        &format!("<symbol id='a'>{RECT} fill='var(--c,lime)'/></symbol>{uses}"),
        &format!("{RECT} fill='red'/>{RECT} fill='blue' transform='translate(0 40)'/>"),
    );
}

#[test]
fn css_transforms_support_units_and_reference_boxes() {
    for (style, expected) in [
        ("transform:translate(10%,.25in) scaleX(150%)", "translate(10 24) scale(1.5 1)"),
        ("transform:rotate(.25turn);transform-origin:center", "rotate(90 50 50)"),
        ("rotate:90deg;transform-origin:50% 50%;transform-box:fill-box", "rotate(90 30 20)"),
        ("transform:translateY(100%);transform-box:fill-box", "translate(0 20)"),
        ("scale:2;translate:5px 0", "translate(5) scale(2)"),
        ("transform:rotate(45)", "scale(1)"),
    ] {
        let expected = format!("{RECT} transform='{expected}'/>");
        assert_same_pixels(&format!("{RECT} style='{style}'/>"), &expected);
        assert_same_pixels(&format!("<g style='{style}'>{RECT}/></g>"), &expected);
    }
    assert_same_pixels(
        &format!("{RECT} transform='scale(2)' style='transform:none'/>"),
        &format!("{RECT}/>"),
    );
}

#[test]
fn non_scaling_stroke_and_final_animation_state_are_applied() {
    let line = "<path d='M1 5h8' transform='scale(10)' vector-effect='non-scaling-stroke'/>";
    assert_same_pixels(
        &format!("<g stroke='red' stroke-width='4'>{line}</g>"),
        "<path d='M10 50h80' stroke='red' stroke-width='4'/>",
    );
    let fade = "<animate attributeName='opacity' values='0;.5;1' dur='1s' fill='freeze'/>";
    let unclicked = "<set attributeName='fill' to='red' begin='click'/>";
    assert_same_pixels(
        &format!("{RECT} opacity='0'>{fade}{unclicked}</rect>"),
        &format!("{RECT}/>"),
    );
}

#[test]
fn text_is_not_clipped_and_font_substitution_is_noted() {
    let mut inputs = Inputs::default();
    let file =
        create_svg("<text y='50' font-size='40'>Wide <tspan fill='red'>words</tspan></text>");
    let drawing =
        SvgArtwork::read(file.as_bytes(), Path::new("a.svg"), None, true, &mut inputs).unwrap();
    assert!(drawing.bounds.max.x > 230.0);
    assert!(drawing.rasterize(drawing.bounds).unwrap().pixels.contains(&[255, 0, 0, 255]));
    assert!(matches!(&inputs.notes[..], [note] if note.contains("`text-font`")));
}

#[test]
fn images_load_from_data_uris_and_files() {
    let png = encode_image(4, image::ImageFormat::Png, |_| [0, 0, 255, 255]);
    let inner = create_svg("<style>:root{fill:blue}</style><circle r='99'/>");
    let data =
        |bytes: &[u8]| format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    for link in [data(&png), data(inner.as_bytes()), "a%20b.png".into()] {
        let mut inputs = Inputs::new(BTreeMap::from([(PathBuf::from("a b.png"), png.clone())]));
        let file = create_svg(&format!("<image href='{link}' width='50' height='50'/>"));
        assert!(
            render_file(file.as_bytes(), true, &mut inputs).unwrap().contains(&[0, 0, 255, 255])
        );
    }
}

#[test]
fn gzip_and_non_utf8_files_are_read() {
    let body = format!("<title>\u{e9}</title>{RECT}/>");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(create_svg(&body).as_bytes()).unwrap();
    let latin = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{}", create_svg(&body));
    let utf16 = format!("\u{feff}{}", create_svg(&body))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for file in [encoder.finish().unwrap(), latin.chars().map(|c| c as u8).collect(), utf16] {
        assert!(render_file(&file, true, &mut Inputs::default()).unwrap() == render_body(&body));
    }
}

#[test]
fn unsupported_content_is_reported_unless_hidden() {
    let foreign = "<foreignObject><p>A</p></foreignObject>";
    assert_same_pixels(
        &format!("<g display='none'>{foreign}</g><switch>{foreign}{RECT}/></switch>"),
        &format!("{RECT}/>"),
    );
    let stretched = "stroke='red' transform='scale(2 1)' vector-effect='non-scaling-stroke'";
    for (body, expected_message) in [
        (format!("\n{foreign}"), "line 2: `<foreignObject>` cannot be drawn: export"),
        (format!("{RECT} {stretched}/>"), "`vector-effect`"),
        (format!("{RECT} style='clip-path:circle(40%)'/>"), "`clip-path: circle(40%)`"),
        (format!("{RECT} style='stroke-width:calc(1px + 1px)'/>"), "calc("),
        (format!("{RECT} fill='url(other.svg#a)'/>"), "other.svg"),
        (format!("{RECT}><animateMotion fill='freeze' path='M0 0h9'/></rect>"), "animation"),
        ("<use href='other.svg#a'/>".into(), "another file"),
        ("<image href='missing.png'/>".into(), "missing.png"),
        ("<text y='20'>漢</text>".into(), "U+6F22"),
        (String::new(), "nothing visible"),
        ("<g>".into(), "not valid SVG"),
    ] {
        let mut inputs = Inputs::new(BTreeMap::new());
        let message =
            render_file(create_svg(&body).as_bytes(), true, &mut inputs).unwrap_err().to_string();
        assert!(message.contains(expected_message), "{message}");
    }
    let mut inputs = Inputs::default();
    render_file(create_svg(&format!("{RECT} fill='var(--brand)'/>")).as_bytes(), true, &mut inputs)
        .unwrap();
    assert!(inputs.warnings[0].contains("`var(--brand)`"));
}

#[test]
fn small_file_with_excessive_cost_is_rejected() {
    let repeat_levels =
        |create_level: fn(usize) -> String| (0..26).map(create_level).collect::<String>();
    let uses =
        repeat_levels(|i| format!("<g id='a{}'><use href='#a{i}'/><use href='#a{i}'/></g>", i + 1));
    let variables = repeat_levels(|i| format!("--a{}:var(--a{i})var(--a{i});", i + 1));
    let mask = format!("<mask id='m'>{}</mask>", "<circle r='1'/>".repeat(1000));
    let tile = "<pattern id='p' width='1e5' height='1e5' patternUnits='userSpaceOnUse'><circle r='9'/></pattern>";
    for (body, expected_message) in [
        (format!("{RECT} id='a0'/>{uses}"), "parts in an SVG"),
        (mask + &format!("{RECT} mask='url(#m)'/>").repeat(1000), "parts in an SVG"),
        (format!("{RECT} style='--a0:{};{variables}fill:var(--a26)'/>", "x".repeat(999)), "steps"),
        (format!("{tile}{RECT} fill='url(#p)'/>"), "paints its page over"),
        (format!("{RECT} stroke='red' stroke-dasharray='.00001'/>"), "paints its page over"),
        (format!("{RECT} stroke='red' stroke-width='4e9'/>"), "vastly larger"),
        (tile.replace("1e5", "1e-20"), "no size"),
        ("<circle r='200' opacity='.5'/>".repeat(2000), "paints its page over"),
        ("<g>".repeat(50_000) + &"</g>".repeat(50_000), "nesting"),
        (format!("<style>{}</style>", ":not(".repeat(50_000)), "brackets"),
        ("<path d='M0 0A1e13 1 0 1 1 9 9'/>".into(), "10000000000000 units"),
        ("<g transform='scale(1e10)'><path transform='scale(1e9)' d='M2 2q9 30 24 0' stroke='red'/></g>".into(), "units in an SVG"),
    ] {
        let message = render_file(create_svg(&body).as_bytes(), true, &mut Inputs::default()).unwrap_err().to_string();
        assert!(message.contains(expected_message), "{message}");
    }
    let dots = "<circle r='2' cx='9' cy='9' clip-path='url(#c)'/>".repeat(700);
    assert!(
        render_body(&format!("<clipPath id='c'><circle r='49'/></clipPath>{dots}"))
            .contains(&[0, 0, 0, 255])
    );
}
