//! The manual's commands work, and its pictures and reference are current.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::common::project::{Project, run_and_capture_output};
use crate::common::solids::{create_plate, format_stl};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const LOGO: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="5" fill="teal"/></svg>"#;

fn is_update_requested() -> bool {
    std::env::var_os("ASCII3D_UPDATE").is_some() && std::env::var_os("CI").is_none()
}

fn read_pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.chain([Path::new(ROOT).join("README.md")]).map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        (path, text)
    })
}

/// Outside double quotes, a command has nothing that sh, cmd or PowerShell would act on.
#[track_caller]
fn assert_portable(line: &str) {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " -./:=_".contains(c);
    assert!(line.split('"').step_by(2).all(|unquoted| unquoted.chars().all(is_plain)), "{line}");
    assert!(!line.contains(['$', '`', '!']), "{line}");
}

#[test]
fn documented_commands_run_in_order() {
    let mut command_count = 0;
    // The guide to goldens edits a file between its commands, and has a separate test.
    for (_, page) in read_pages().filter(|(path, _)| !path.ends_with("goldens.md")) {
        let project = Project::new();
        project.write("logo.svg", LOGO);
        project.write("scene.toml", "shape = 'logo.svg'");
        for part in ["part.stl", "parts/plate.stl"] {
            project.write(part, format_stl(&create_plate(3.0)));
        }
        project.write("old.stl", format_stl(&create_plate(3.0)));
        project.write("new.stl", format_stl(&create_plate(3.2)));
        let mut files =
            page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        project.write(
            "ascii3d.toml",
            files.find(|file| file.contains("[[record]]")).unwrap_or_default(),
        );
        let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        for line in blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("ascii3d ")) {
            let (line, comment) = line.split_once("  #").unwrap_or((line, ""));
            assert_portable(line);
            project.run(line, comment.contains("exits with 1").into());
            command_count += 1;
        }
    }
    assert!(command_count > 20);
}

#[test]
fn gallery_images_are_up_to_date() {
    let gallery = fs::read_to_string(Path::new(ROOT).join("docs/gallery.md")).unwrap();
    let lines: Vec<_> =
        gallery.split('`').filter_map(|code| code.strip_prefix("ascii3d record ")).collect();
    let run =
        |line: &str| run_and_capture_output(Project::new().command(line).current_dir(ROOT), 0);
    let build_output = run(if is_update_requested() { "build" } else { "build --check" });
    // The page agrees with ascii3d.toml if its commands, too, give the files that are there.
    for line in &lines {
        assert_portable(line);
        run(&format!("record --check {line}"));
    }
    let media = fs::read_dir(Path::new(ROOT).join("docs/media")).unwrap();
    let sizes: Vec<_> = media.map(|entry| entry.unwrap().metadata().unwrap().len()).collect();
    assert_eq!(sizes.len(), lines.len());
    assert!(build_output.contains(&format!("{} outputs:", sizes.len())), "{build_output}");
    assert!(sizes.iter().sum::<u64>() < 5_000_000);
}

#[test]
fn relative_links_resolve() {
    for (path, page) in read_pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for link in links.filter(|link| !link.is_empty() && !link.contains("://")) {
            assert!(path.with_file_name(link).exists(), "{} links to {link}", path.display());
        }
    }
}

/// Checks what follows a page's marker, or the whole file if it has none.
#[track_caller]
fn assert_generated(name: &str, generated: &str) {
    const MARKER: &str = "<!-- generated -->\n";
    let path = Path::new(ROOT).join("docs").join(name);
    let stored = fs::read_to_string(&path).unwrap_or_default();
    let generated =
        [&stored[..stored.find(MARKER).map_or(0, |offset| offset + MARKER.len())], generated]
            .concat();
    if is_update_requested() {
        fs::write(path, generated).unwrap();
    } else {
        assert!(stored == generated, "{name} is out of date: run the tests with ASCII3D_UPDATE=1");
    }
}

#[test]
fn generated_reference_is_up_to_date() {
    let project = Project::new();
    assert_generated("build.schema.json", &project.run("schema --build", 0));
    assert_generated("scene.schema.json", &project.run("schema", 0));

    let mut limits = String::from("\n| Most | Of what |\n|--:|---|\n");
    for line in project.run("list limits", 0).lines().skip(1) {
        let (maximum, quantity) = line.trim().split_once(' ').unwrap();
        writeln!(limits, "| {maximum} | {} |", quantity.trim()).unwrap();
    }
    assert_generated("files.md", &limits);

    // After the options of `info`, `info --help` has a paragraph for each group of the scene's.
    let help = project.run("info --help", 0);
    let mut options = String::new();
    let paragraphs = help.split_once("\nOptions:\n").unwrap().1.split("\n\n").skip(1);
    for (heading, flags) in paragraphs.filter_map(|paragraph| paragraph.split_once(":\n")) {
        write!(options, "\n## {heading}\n\n| Option | Meaning | Default |\n|---|---|---|\n")
            .unwrap();
        for entry in format!("\n{flags}").split("\n      --").skip(1) {
            let (flag, text) = entry.split_once("  ").unwrap();
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let find_tag_value =
                |tag| text.split_once(tag).map(|(_, rest)| rest.split(']').next().unwrap());
            let meaning = text.split(" [").next().unwrap();
            let choices = find_tag_value("[possible values: ")
                .map(|values| format!(": `{}`", values.replace(", ", "`, `")));
            let default =
                find_tag_value("[default: ").map(|value| format!("`{value}`")).unwrap_or_default();
            let flag = flag.replace("[=<BOOL>]", "").replace(['<', '>'], "");
            writeln!(
                options,
                "| `--{flag}` | {meaning}{} | {default} |",
                choices.unwrap_or_default()
            )
            .unwrap();
        }
    }
    assert_generated("options.md", &options);
}

#[test]
fn completions_and_man_page_list_options() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project.assert_output_contains(&format!("completions {shell}"), 0, "paint-by");
    }
    project.assert_output_contains("man", 0, r"paint\-by");
}
