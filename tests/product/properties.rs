//! Property tests with a fixed seed, over random frames and extreme scene options.

use ascii3d::{CastSink, Cell, Clip, Frame, GifSink, Options, Palette, Rgb, Scene, Sink, Size};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::common::project::Project;

fn create_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

/// Frames in which each changes a few cells of the one before, or many.
fn arbitrary_clip() -> impl Strategy<Value = (Clip, Vec<Frame>)> {
    let glyphs = select(" .@#\"\\/é▘▟█⣿⡇░".chars().collect::<Vec<_>>());
    let edit = (any::<prop::sample::Index>(), glyphs, any::<u8>(), any::<u8>());
    let edits = prop::collection::vec(prop::collection::vec(edit, 0..150), 1..6);
    let inks = prop::collection::vec(any::<[u8; 3]>().prop_map(Rgb), 0..64);
    (1..30_usize, 1..9_usize, inks, 1..24_usize, any::<bool>(), edits).prop_map(
        |(cols, rows, inks, font_size, transparent, edits)| {
            let ink_count = inks.len() as u8 + 1;
            let palette = Palette::new(Rgb([1, 2, 3]), Rgb([250; 3]), inks);
            let mut clip = Clip::new(Size { cols, rows }, edits.len(), 25.0, palette);
            clip.font_size = font_size;
            clip.transparent = transparent;
            let mut frame = Frame::blank(clip.size);
            let frames = edits.into_iter().map(|edits| {
                for (index, glyph, ink, paper) in edits {
                    let paper = if "▘▟".contains(glyph) { paper % (ink_count + 1) } else { 0 };
                    *index.get_mut(frame.cells_mut()) =
                        Cell { paper, ..Cell::new(glyph, 1 + ink % ink_count) };
                }
                frame.clone()
            });
            let frames = frames.collect();
            (clip, frames)
        },
    )
}

fn write_frames(mut sink: impl Sink, frames: &[Frame]) {
    sink.frame(&frames[0]).unwrap();
    sink.frames(&frames[1..]).unwrap();
    sink.finish().unwrap();
}

const SHAPES: &[&str] =
    &["cube", "donut", "circle", "mobius-ride", "text:i", "z=1/x", "z=0", "x=0*u;y=0;z=u"];
const OPTIONS: &[(&str, &[&str])] = &[
    ("size", &["1x1", "2x1", "1x9", "33x7", "3", "1000x1"]),
    ("style", &["solid", "wireframe", "points"]),
    ("hide-back", &["true"]),
    ("glyphs", &["ramp", "shape", "braille", "blocks"]),
    ("ramp", &["*", " =#", "detailed", "shades"]),
    ("paint", &["000", "fff,000", "rainbow"]),
    ("paint-by", &["light", "depth", "height", "normal", "material"]),
    ("inks", &["1", "2", "7", "1000"]),
    ("bg", &["777", "fff"]),
    ("colors", &["none", "16"]),
    ("center", &["1e30,0,0", "0,0,1"]),
    ("radius", &["1e-300", "1e-20", "0.1", "1e300"]),
    ("scale", &["1e8", "1e-20", "sin(t)", "-1,1,1"]),
    ("spin", &["1e300,0,0", "0.3,7,-2"]),
    ("move", &["0,0,distance", "1e8,0,0", "0,0,-1e8", "0,0,3.96"]),
    ("distance", &["1e-8", "0.5", "1", "1e8"]),
    ("fov", &["1e-6", "179.9999"]),
    ("zoom", &["1e-8", "1e8"]),
    ("light", &["0,0,-1", "1e-100,0,0"]),
    ("ortho", &["true"]),
];

fn arbitrary_scene() -> impl Strategy<Value = (&'static str, Vec<(&'static str, &'static str)>)> {
    let select_values = |chosen: Vec<(&'static str, &'static [&'static str])>| {
        chosen.into_iter().map(|(name, values)| (Just(name), select(values))).collect::<Vec<_>>()
    };
    (select(SHAPES), subsequence(OPTIONS, 0..9).prop_flat_map(select_values))
}

proptest! {
    #![proptest_config(create_config(200))]

    #[test]
    fn frames_round_trip_through_cast((clip, frames) in arbitrary_clip()) {
        let mut file = Vec::new();
        write_frames(CastSink::new(&clip, &mut file).unwrap(), &frames);
        crate::cast::assert_replays(&file, &clip, &frames);
    }

    #[test]
    fn frames_round_trip_through_gif((clip, frames) in arbitrary_clip()) {
        let mut file = Vec::new();
        write_frames(GifSink::new(&clip, &mut file).unwrap(), &frames);
        crate::gif::assert_decodes(&file, &clip, &frames);
    }
}

proptest! {
    #![proptest_config(create_config(600))]

    #[test]
    fn single_frames_match_recording((shape, options) in arbitrary_scene()) {
        let options = [("frames", "3")].iter().chain(&options).try_fold(Options::new(), |options, (name, value)| options.with(name, value));
        let scene = Scene::open(shape, options.unwrap()).unwrap();
        let mut recorded = Vec::new();
        scene.record(&mut [&mut recorded]).unwrap();
        prop_assert_eq!(&recorded, &[0, 1, 2].map(|index| scene.frame(index)));
        let inks = scene.clip().palette.colors().len();
        prop_assert!(recorded.iter().flat_map(Frame::cells).all(|cell| usize::from(cell.ink.max(cell.paper)) < inks));
    }
}

proptest! {
    #![proptest_config(create_config(60))]

    #[test]
    fn scene_round_trips_through_scene_file_and_golden((shape, options) in arbitrary_scene()) {
        let project = Project::new();
        let flags: Vec<_> = options.iter().map(|(name, value)| format!("\"--{name}={value}\"")).collect();
        let arguments = format!("{shape} --frames 2 {}", flags.join(" "));
        project.run(&format!("scene {arguments} -o a.toml"), 0);
        project.run(&format!("record {arguments} -o a.golden -o a.json"), 0);
        project.run("record a.toml -o a.json --check", 0);
        project.run("check a.golden", 0);
    }
}
