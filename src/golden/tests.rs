//! The golden format: round trips, and compatibility with the files of earlier releases.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use toml::Table;

use super::{Golden, GoldenSink};
use crate::compose::Source;
use crate::options::Spec;
use crate::{Cell, Frame, Options, PaintBy, Result, Scene, Sink};

// Fixtures are never rewritten: every release must open them. The extension `.frozen` hides a golden
// from `ascii3d check tests --update`.
const V1_GOLDEN: &str = "tests/fixtures/v1/part.golden.frozen";
const V1_SCENE: &str = "tests/fixtures/v1/scene.toml";
const V2_GOLDEN: &str = "tests/fixtures/v2/part.golden.frozen";
const V2_OBJECTS_GOLDEN: &str = "tests/fixtures/v2/objects.golden.frozen";
const V2_SCENE: &str = "tests/fixtures/v2/objects.toml";

fn parse_toml(text: &str) -> Table {
    text.parse().unwrap()
}

/// Asserts that parsing the scene file at `path` loses no key, and loads it.
fn load_scene_fixture(path: &str) -> Source {
    let text = fs::read_to_string(path).unwrap();
    let mut expected = parse_toml(&text);
    assert_eq!(expected.remove("version"), Some(1.into()));
    assert_eq!(Spec::parse(&text).unwrap().to_table(), expected);
    Source::load(&Spec::new(path, Options::new())).unwrap()
}

#[test]
fn a_version_1_scene_file_loses_no_key() {
    let mut source = load_scene_fixture(V1_SCENE);
    // The fonts that it names are not among the fixtures.
    source.spec.options.font = None;
    let scene = source.scene(Options::new()).unwrap();
    assert_eq!(scene.clip().size.to_string(), "24x10");
    assert_eq!(scene.frames().count(), 3);
}

#[test]
fn a_scene_file_with_objects_from_release_0_3_loses_no_key() {
    let source = load_scene_fixture(V2_SCENE);
    assert_eq!(source.parts.len(), 2);
    let scene = source.scene(Options::new()).unwrap();
    assert_eq!(scene.clip().size.to_string(), "32x10");
    assert_eq!(scene.frames().count(), 2);
}

/// The rows of the glyph, ink and paper grids of `frame`, each concatenated.
fn format_grids(frame: &Frame, color_keys: &[u8]) -> [(&'static str, String); 3] {
    let cells = frame.cells().iter();
    let to_key = |index: u8| char::from(color_keys[usize::from(index)]);
    [
        ("frame", cells.clone().map(|cell| cell.glyph).collect()),
        ("ink", cells.clone().map(|cell| to_key(cell.ink)).collect()),
        ("paper", cells.map(|cell| to_key(cell.paper)).collect()),
    ]
}

#[test]
fn goldens_from_earlier_releases_lose_no_key_or_cell() {
    for path in [V1_GOLDEN, V2_GOLDEN, V2_OBJECTS_GOLDEN] {
        let text = fs::read_to_string(path).unwrap();
        let mut sections = text.split("\nframe ");
        let mut golden = Golden::open(path).unwrap();
        assert_eq!(parse_toml(&golden.header.to_string()), parse_toml(sections.next().unwrap()));

        let frames: Vec<_> = golden.by_ref().collect::<Result<_>>().unwrap();
        assert_eq!(frames.len(), sections.clone().count());
        for (frame, section) in frames.iter().zip(sections) {
            let rows = section.lines().filter_map(|line| line.strip_prefix('|')?.strip_suffix('|'));
            let stored_grids =
                format_grids(frame, &golden.header.color_keys).into_iter().filter(|(title, _)| {
                    *title == "frame" || section.lines().any(|line| line == *title)
                });
            let actual: String = stored_grids.map(|(_, cells)| cells).collect();
            assert_eq!(actual, rows.collect::<String>(), "{path}");
        }

        // The renderer may have changed, so every cell may differ. The geometry and grid may not.
        let source = Source::load(&golden.to_spec().unwrap()).unwrap();
        let golden = Golden::open(path).unwrap();
        let difference = golden.compare(&source.parts, &source.spec.options).unwrap();
        assert!(difference.is_within(1.0), "{path}\n{difference}");
    }
}

/// Encodes two frames of 4x2 cells as a golden. Colour indices wrap around its palette.
fn encode_golden(cells: &[Cell]) -> (Vec<Frame>, Vec<u8>) {
    let options = Options::new().size((4, 2)).frames(2).paint_by(PaintBy::Normal);
    let scene = Scene::open("cube", options).unwrap();
    let color_count = scene.clip().palette.colors().len() as u8;
    let mut frames = vec![Frame::blank(scene.clip().size); 2];
    for (target, &cell) in frames.iter_mut().flat_map(Frame::cells_mut).zip(cells) {
        *target = Cell { ink: cell.ink % color_count, paper: cell.paper % color_count, ..cell };
    }
    let mut bytes = Vec::new();
    let mut sink = GoldenSink::new(&scene, Path::new("a.golden"), &mut bytes).unwrap();
    sink.frames(&frames).unwrap();
    sink.finish().unwrap();
    (frames, bytes)
}

fn decode_golden(bytes: &[u8]) -> Result<Vec<Frame>> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, bytes)?;
    Golden::open(file.path())?.collect()
}

#[test]
fn a_golden_truncated_at_any_byte_is_an_error() {
    let (_, bytes) = encode_golden(&[Cell { glyph: '█', ink: 2, paper: 3 }; 16]);
    for length in 0..bytes.len() - 1 {
        assert!(decode_golden(&bytes[..length]).is_err(), "{length}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_frames_round_trip(
        glyphs in "[ -~|= \u{a0}é▀-▟⠁-⣿]{0,16}",
        colors in prop::collection::vec((any::<u8>(), prop_oneof![Just(0), any::<u8>()]), 16),
    ) {
        let cells = glyphs.chars().zip(colors).map(|(glyph, (ink, paper))| Cell { glyph, ink, paper });
        let (frames, bytes) = encode_golden(&cells.collect::<Vec<_>>());
        prop_assert_eq!(decode_golden(&bytes).unwrap(), frames);
    }
}
