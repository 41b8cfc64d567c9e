//! File sizes: `--max-size`, and the defaults that limit the size of a moving model.

use std::fmt::Write;
use std::fs;

use ascii3d::output::{Budget, Format};
use ascii3d::spec::{Source, Spec};
use ascii3d::{Options, Scene};

use crate::common::project::Project;
use crate::parse_options;

const LOGO: &str = include_str!("../../docs/shapes/logo.svg");
const FLANGE: &[u8] = include_bytes!("../../docs/shapes/flange.stl");

fn read_bytes(project: &Project, name: &str) -> Vec<u8> {
    fs::read(project.path(name)).unwrap()
}

/// The width and height in pixels, and the delay of each frame in centiseconds.
fn read_gif_layout(project: &Project, name: &str) -> ([u16; 2], Vec<u16>) {
    let decoder = gif::Decoder::new(fs::File::open(project.path(name)).unwrap()).unwrap();
    let size = [decoder.width(), decoder.height()];
    (size, decoder.into_iter().map(|frame| frame.unwrap().delay).collect())
}

fn parse_chosen_flags(message: &str) -> &str {
    message.lines().find_map(|line| line.split_once("chose ")).expect(message).1
}

/// A PLY of a sphere whose vertices have pseudorandom colours, so that most cells change in each frame.
fn create_speckled_sphere() -> String {
    const SIDE: u32 = 48;
    let mut ply = format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\n\
         property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        (SIDE + 1) * (SIDE + 1),
        SIDE * SIDE
    );
    for index in 0..(SIDE + 1) * (SIDE + 1) {
        let angle_step = std::f64::consts::PI / f64::from(SIDE);
        let polar = f64::from(index / (SIDE + 1)) * angle_step;
        let azimuth = f64::from(index % (SIDE + 1)) * 2.0 * angle_step;
        let x = libm::sin(polar) * libm::cos(azimuth);
        let y = libm::cos(polar);
        let z = libm::sin(polar) * libm::sin(azimuth);
        let [red, green, blue, _] = (index * index).wrapping_mul(0x9e37_79b1).to_be_bytes();
        writeln!(ply, "{x:.4} {y:.4} {z:.4} {red} {green} {blue}").unwrap();
    }
    for index in 0..SIDE * SIDE {
        let top = index + index / SIDE;
        let bottom = top + SIDE + 1;
        writeln!(ply, "4 {top} {} {} {bottom}", top + 1, bottom + 1).unwrap();
    }
    ply
}

fn load_speckled_sphere(options: &str) -> Source {
    let project = Project::new();
    project.write("sphere.ply", create_speckled_sphere());
    Source::load(&Spec::new(project.path("sphere.ply"), parse_options(options))).unwrap()
}

fn build_image_scene(source: &Source, options: &str) -> Scene {
    source.with_image_defaults().unwrap().scene(parse_options(options)).unwrap()
}

#[test]
fn budget_reports_flags_that_reproduce_the_file() {
    let project = Project::new();
    for (options, format) in [("", "gif"), ("--width 400", "gif"), ("", "png"), ("", "svg")] {
        let command = format!("record donut --duration 1 {options} --format {format}");
        project.run(&format!("{command} -o whole"), 0);
        let whole = read_bytes(&project, "whole");
        let message = project.run(&format!("{command} -o fit --max-size {}", whole.len()), 0);
        assert!(read_bytes(&project, "fit") == whole && !message.contains("chose"), "{message}");

        let max_size = whole.len() * 2 / 5;
        let message = project.run(&format!("{command} -o fit --max-size {max_size}"), 0);
        let fitted = read_bytes(&project, "fit");
        assert!((max_size * 17 / 20..=max_size).contains(&fitted.len()), "{message}");
        project.run(&format!("{command} {} -o again", parse_chosen_flags(&message)), 0);
        assert!(read_bytes(&project, "again") == fitted, "{message}");
    }
}

#[test]
fn budget_preserves_duration_and_aspect_ratio() {
    let source = Source::load(&Spec::new("donut", Options::new())).unwrap();
    let whole = Budget(u64::MAX).fit(&source).unwrap();
    let small = Budget(whole.bytes / 8).fit(&source).unwrap();
    assert!((whole.bytes / 9..=whole.bytes / 8).contains(&small.bytes));
    let clip = small.scene.clip();
    assert!((clip.duration() - whole.scene.clip().duration()).abs() < 1e-4);
    assert!(clip.size.rows < 24 && clip.font_size >= 9, "{:?}", small.changes);
    assert!((clip.size.cols as f64 / clip.size.rows as f64 - 80.0 / 24.0).abs() < 0.15);
    assert!(Budget(1).fit_format(&source, Format::from_name("html").unwrap()).is_err());
}

#[test]
fn budget_never_changes_an_option_of_a_flag_or_a_scene_file() {
    let project = Project::new();
    for (name, value) in [
        ("size", "40"),
        ("frames", "10"),
        ("fps", "10"),
        ("inks", "12"),
        ("font-size", "12"),
        ("width", "300"),
        ("height", "200"),
        ("padding", "20"),
    ] {
        project.write("scene.toml", format!("shape = \"donut\"\n{name} = {value}\n"));
        for spec in [
            Spec::new("donut", Options::new().with(name, value).unwrap()),
            Spec::new(project.path("scene.toml"), Options::new()),
        ] {
            let smallest = Budget(1).fit(&Source::load(&spec).unwrap()).unwrap();
            assert!(smallest.changes.iter_flags().all(|(option, _)| option.name != name), "{name}");
            assert!(smallest.changes.iter_flags().count() > 0, "{name}");
            assert_eq!(smallest.scene.options().format_value(name).unwrap(), value);
        }
    }
}

#[test]
fn emoji_keeps_its_pixel_size() {
    let project = Project::new();
    project.write("logo.svg", LOGO);
    let command = "record logo.svg --width 128 --height 128 --transparent -o emoji.gif";
    project.run(command, 0);
    let max_size = read_bytes(&project, "emoji.gif").len() / 2;
    project.run(&format!("{command} --max-size {max_size}"), 0);
    let (size, delays) = read_gif_layout(&project, "emoji.gif");
    assert_eq!(size, [128, 128]);
    assert_eq!(delays.iter().sum::<u16>(), 400);
    assert!(read_bytes(&project, "emoji.gif").len() <= max_size);
}

#[test]
fn budget_gives_all_themes_the_same_grid_and_timing() {
    let project = Project::new();
    let command = "record donut --duration 1 --theme dark,light --caption {theme}";
    let message = project.run(&format!("{command} --max-size 25KB -o {{theme}}.gif"), 0);
    assert_eq!(message.matches(parse_chosen_flags(&message)).count(), 2, "{message}");
    assert_eq!(read_gif_layout(&project, "dark.gif"), read_gif_layout(&project, "light.gif"));
    assert!(read_bytes(&project, "dark.gif") != read_bytes(&project, "light.gif"));
    for name in ["dark.gif", "light.gif"] {
        assert!(read_bytes(&project, name).len() <= 25_000, "{name}");
    }
}

#[test]
fn budget_lowers_inks_before_the_grid() {
    let source = load_speckled_sphere("frames=4").with_image_defaults().unwrap();
    let mut smallest_full_grid = Options::new().inks(32).font_size(10);
    smallest_full_grid.size = Some(source.scene(Options::new()).unwrap().clip().size.into());
    let mut reference = source.clone();
    reference.spec.options = smallest_full_grid.with_defaults(reference.spec.options);
    let expected = Budget(u64::MAX).fit(&reference).unwrap();

    let trial = Budget(expected.bytes * 103 / 100).fit(&source).unwrap();
    assert_eq!(trial.changes.format_value("inks").unwrap(), "32");
    assert_eq!(trial.scene.clip().size, expected.scene.clip().size);
}

#[test]
fn budget_keeps_the_center_of_an_automatic_grid() {
    let project = Project::new();
    project.write("flange.stl", FLANGE);
    let spec = Spec::new(project.path("flange.stl"), parse_options("frames=2"));
    let source = Source::load(&spec).unwrap().with_image_defaults().unwrap();
    let expected = source.scene(Options::new()).unwrap().fit();
    let actual = Budget(1).fit(&source).unwrap().scene.fit();
    assert_ne!(actual.size, expected.size);
    let offset =
        glam::DVec3::from(actual.center.unwrap()) - glam::DVec3::from(expected.center.unwrap());
    assert!(offset.length() < expected.radius.unwrap().0 / 500.0, "{offset}");
}

#[test]
fn unsatisfiable_budget_names_the_option_to_relax_and_writes_nothing() {
    let project = Project::new();
    for (arguments, expected) in [
        ("--motion still -o a.png --max-size 100B", "set a smaller `size`"),
        ("--frames 5 -o a.gif --max-size 100B", "does not fit in 100 B"),
        ("--frames 5 --width 300 -o a.gif --max-size 100B", "remove `frames` or `width`"),
        ("-o a.gif --max-size -1MB", "above zero"),
        ("-o a.gif -o a.html --max-size 1MB", "a GIF, a PNG or an SVG"),
        ("-o %d.gif --max-size 1MB", "a single file"),
    ] {
        let message = project.run(&format!("record donut {arguments}"), 2);
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(fs::read_dir(&project.0).unwrap().count(), 0);
}

#[test]
fn default_gif_of_a_detailed_model_is_under_four_megabytes() {
    let project = Project::new();
    project.write("sphere.ply", create_speckled_sphere());
    project.run("record sphere.ply -o a.gif", 0);
    assert!(read_bytes(&project, "a.gif").len() <= 4_000_000);
    assert_eq!(read_gif_layout(&project, "a.gif").1, [8; 50]);
}

#[test]
fn reduced_defaults_depend_on_neither_theme_nor_timing() {
    let source = load_speckled_sphere("");
    let expected = build_image_scene(&source, "");
    assert!(expected.clip().size.rows < build_image_scene(&source, "frames=1").clip().size.rows);
    let light = build_image_scene(&source, "theme=light");
    assert_eq!(light.clip().size, expected.clip().size);
    assert_eq!(light.clip().frames, expected.clip().frames);
    for (options, frame_count) in [("frames=10", 10), ("fps=25", 100), ("duration=8", 100)] {
        let scene = build_image_scene(&source, options);
        assert_eq!(scene.clip().frames, frame_count, "{options}");
        assert_eq!(scene.frame(0), expected.frame(0), "{options}");
    }
}

#[test]
fn reduced_defaults_leave_user_sizes_stills_and_text_unchanged() {
    let source = load_speckled_sphere("");
    let full_grid = build_image_scene(&source, "frames=1").clip().size;
    assert_eq!(build_image_scene(&source, "font-size=10").clip().size, full_grid);
    assert_eq!(build_image_scene(&source, "size=200x100").clip().size.to_string(), "200x100");
    assert_eq!(build_image_scene(&source, "motion=still").clip().frames, 100);
    let text_scene = source.scene(parse_options("size=auto")).unwrap();
    assert_eq!(text_scene.clip().size, full_grid);
    assert_eq!(text_scene.clip().frames, 100);
}
