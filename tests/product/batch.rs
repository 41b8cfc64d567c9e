//! Recording several shapes, directories and themes in one command.

use crate::common::project::Project;
use crate::common::solids::{create_box, format_stl};

fn create_parts_project() -> Project {
    let project = Project::new();
    project.write("parts/a.stl", format_stl(&create_box([0.0; 3], [1.0; 3])));
    project.write("parts/b.STL", format_stl(&create_box([0.0; 3], [1.0, 1.0, 5.0])));
    project.write("parts/notes.md", "not a shape");
    project
}

#[test]
fn each_shape_gets_the_files_that_it_would_get_alone() {
    let project = create_parts_project();
    project.run("record parts cube --frames 2 -o out/{name}.txt -o out/{name}/%d.txt", 0);
    for (name, shape) in [("a", "parts/a.stl"), ("b", "parts/b.STL"), ("cube", "cube")] {
        assert_eq!(
            project.read(&format!("out/{name}.txt")),
            project.run(&format!("record {shape} --frames 2 -o -"), 0)
        );
        assert_eq!(
            project.read(&format!("out/{name}/0.txt")),
            project.run(&format!("show {shape}"), 0)
        );
    }
}

#[test]
fn a_bad_file_fails_the_run_and_stops_no_other() {
    let project = create_parts_project();
    project.write("parts/aa.obj", "v 0 0 0\nf 1 2 3\n");
    project.assert_output_contains("record parts --frames 2 -o {name}.txt", 2, "aa.obj");
    assert_eq!(
        ["a.txt", "aa.txt", "b.txt"].map(|name| project.path(name).exists()),
        [true, false, true]
    );
}

#[test]
fn shapes_that_would_share_an_output_are_refused() {
    let project = create_parts_project();
    project.assert_output_contains("record parts -o all.txt", 2, "put {name} in it");
    project.write("parts/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.assert_output_contains("record parts -o {name}.txt", 2, "would share the output");
    assert!(!project.path("b.txt").exists());
}

#[test]
fn numbered_outputs_of_different_shapes_may_not_collide() {
    let project = Project::new();
    for name in ["part1.stl", "part11.stl"] {
        project.write(name, format_stl(&create_box([0.0; 3], [1.0; 3])));
    }
    let record = "record part1.stl part11.stl --size 8 --frames 11 -o {name}%d.txt";
    for command in [record, &format!("{record} --check")] {
        project.assert_output_contains(command, 2, "one file: part110.txt and part110.txt");
        assert_eq!(project.path("").read_dir().unwrap().count(), 2);
    }
}

#[test]
fn an_image_is_a_logo_unless_it_belongs_to_a_model() {
    let project = create_parts_project();
    for path in ["beside.png", "logos/logo.png", "ship/textures/hull.png"] {
        project.run(&format!("show cube --size 8 -o parts/{path}"), 0);
    }
    project.write("parts/ship/ship.mtl", "newmtl a\nmap_Kd textures/hull.png\n");
    project.write(
        "parts/ship/ship.obj",
        "mtllib ship.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    );
    // The second run must not read the pictures of the first as logos.
    for _ in 0..2 {
        let printed = project.run("record parts --size 8 --frames 1 -o parts/out/{path}.png", 0);
        let written = printed
            .lines()
            .filter_map(|line| line.strip_prefix("wrote parts/out/")?.split('.').next());
        assert_eq!(written.collect::<Vec<_>>(), ["a", "b", "logos/logo", "ship/ship"]);
    }
}

#[test]
fn a_caption_composes_an_nfd_file_name_and_its_error_names_the_file() {
    let project = Project::new();
    for name in ["cafe\u{301}.stl", "x\u{301}.stl"] {
        project.write(name, format_stl(&create_box([0.0; 3], [1.0; 3])));
    }
    project.assert_output_contains("show cafe\u{301}.stl --caption {name}", 0, "caf\u{e9}");
    // This combination has no precomposed character.
    for command in ["show", "record -o a.txt"] {
        project.assert_output_contains(
            &format!("{command} x\u{301}.stl --caption {{name}}"),
            2,
            "x\u{301}.stl: caption",
        );
    }
}

#[test]
fn outputs_never_become_the_next_runs_shapes() {
    let project = create_parts_project();
    for _ in 0..2 {
        project.run("record parts --frames 1 -o parts/{name}.png -o parts/out/{name}.svg", 0);
    }
    project.assert_output_contains(
        "record parts -o parts/{name}-ascii.svg",
        2,
        "taken for one of the shapes",
    );
    project.write("logos/a.svg", "<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/></svg>");
    project.assert_output_contains(
        "record logos -o ./logos/{name}.png",
        2,
        "taken for one of the shapes",
    );
    project.run("record logos/a.svg --frames 1 -o logos/{name}.png", 0);
}

#[test]
fn a_list_of_themes_writes_each_and_prints_their_picture() {
    let project = Project::new();
    let read = |name: &str| std::fs::read(project.path(name)).unwrap();
    let scene = "shape = 'cube'\nframes = 2\ntitle = '<a> & \"b\"'\ntheme = ['nord', 'light']";
    project.write("a.toml", scene);
    let record = r#"record a.toml -o "x,y {theme}.gif" -o {theme}.golden"#;
    let printed = project.run(record, 0);
    assert_eq!(printed.matches("<picture>").count(), 1);
    assert!(printed.contains(r#"dark)" srcset="x%2Cy%20nord.gif">"#), "{printed}");
    assert!(printed.contains(r#"alt="&lt;a&gt; &amp; &quot;b&quot;" src="x%2Cy%20light.gif">"#));
    for theme in ["nord", "light"] {
        project.run(&format!("record a.toml --theme {theme} -o one.gif"), 0);
        assert!(read("one.gif") == read(&format!("x,y {theme}.gif")));
    }
    project.assert_output_contains("check", 0, "2 passed");
    project.run(&format!("{record} --check"), 0);
    std::fs::remove_file(project.path("x,y light.gif")).unwrap();
    project.assert_output_contains(&format!("{record} --check"), 1, "light.gif is missing");
    project.assert_output_contains(
        "show cube --theme dark,light -o {name}-{theme}.png",
        0,
        "cube-light.png\">",
    );

    project.assert_output_contains(
        "record a.toml -o {theme}.gif -o b.gif",
        2,
        "2 themes would share b.gif",
    );
    project.assert_output_contains("show a.toml", 2, "give one, as in `--theme nord`");
    project.assert_output_contains("show cube --theme dark,dark", 2, "given twice");
}

#[test]
fn the_path_placeholder_includes_subdirectories_and_skipped_entries_are_reported() {
    let project = create_parts_project();
    project.write("parts/sub/a.stl", format_stl(&create_box([0.0; 3], [2.0; 3])));
    for name in ["parts/lid.step", "parts/a.step", "parts/notes/a.md"] {
        project.write(name, "");
    }
    let flat = project.run("record parts --frames 1 -o flat/{name}.txt", 0);
    let warnings: Vec<_> = flat.lines().filter(|line| line.contains("skipped")).collect();
    assert!(
        matches!(warnings[..], [a, b] if a.contains("lid.step") && b.contains("sub")),
        "{flat}"
    );

    let deep = project.run("record parts --frames 1 --caption {name}:{path}:{x} -o {path}.txt", 0);
    assert_eq!(deep.matches("skipped").count(), 1);
    assert!(project.read("sub/a.txt").contains("a:sub/a:{x}") && project.path("a.txt").exists());
    project.assert_output_contains(
        "record parts -o parts/sub/{path}.svg",
        2,
        "taken for one of the shapes",
    );
}

#[test]
fn placeholder_values_are_literal_and_an_unknown_placeholder_is_an_error() {
    let project = Project::new();
    project.write("20%dense{theme}.stl", format_stl(&create_box([0.0; 3], [1.0; 3])));
    project.run("record . --frames 2 -o {name}.gif -o {name}-%d.txt -o {{name}}{name}.txt", 0);
    for name in ["20%dense{theme}.gif", "20%dense{theme}-1.txt", "{name}20%dense{theme}.txt"] {
        assert!(project.path(name).exists(), "{name}");
    }
    project.assert_output_contains("record cube -o {nmae}.gif", 2, "did you mean `name`?");
    project.assert_output_contains("show cube --caption {nmae}", 2, "did you mean `name`?");
}

#[test]
fn a_format_is_honoured_or_refused() {
    let project = Project::new();
    assert!(project.run("show cube --format json", 0).starts_with('{'));
    project.assert_output_contains("record cube --live --format json", 2, "-o");
    project.assert_output_contains(
        "show cube --format json -o a.txt -o b.gif",
        2,
        "applies to no output",
    );
}
