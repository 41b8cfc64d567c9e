//! The page, in headless Chromium, against the command.
#![cfg(all(unix, feature = "cli"))]

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use ascii3d::Options;
use common::project::{Project, run_and_capture_output};
use common::site::Site;
use serde_json::json;

const LOGO: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 12">
    <circle cx="6" cy="6" r="5" fill="teal"/><path d="M12 1h7v10z" fill="orange"/></svg>"#;
const CANVAS_DATA_URL: &str = "document.querySelector('canvas').toDataURL()";

fn read_recipe(site: &mut Site, kind: &str) -> String {
    site.wait_until_idle();
    site.click(&format!("[name=recipe][value={kind}]"));
    site.get_text("#recipe")
}

/// Asserts that the downloads equal the files that the page's command writes when run in a shell.
#[track_caller]
fn assert_same_as_command(site: &mut Site, project: &Project, names: &[&str]) {
    let command = read_recipe(site, "command");
    site.click("#download");
    let directory = Path::new(env!("CARGO_BIN_EXE_ascii3d")).parent().unwrap();
    let mut shell = Command::new("/bin/sh");
    run_and_capture_output(
        shell.args(["-c", &command]).env("PATH", directory).current_dir(&project.0),
        0,
    );
    for name in names {
        assert!(site.wait_for_download(name) == fs::read(project.path(name)).unwrap(), "{command}");
    }
}

#[test]
#[ignore = "needs chromium and web/build"]
fn dropped_and_rotated_logo_matches_command_output() {
    let mut site = Site::open("");
    let project = Project::new();
    project.write("my logo.svg", LOGO);
    site.drop_files(&[project.path("my logo.svg")]);
    site.wait_for_text("#recipe", "my logo.svg");
    site.drag("canvas", [60.0, 30.0]);
    site.wait_for_text("#recipe", "--view \"-");
    assert_same_as_command(&mut site, &project, &["my logo.gif"]);

    site.fill("#option-caption", "it's $HOME & `more`");
    for (format, name) in
        [("svg", "my logo-3d.svg"), ("png", "my logo.png"), ("cast", "my logo.cast")]
    {
        site.click(&format!("[name=format][value={format}]"));
        assert_same_as_command(&mut site, &project, &[name]);
    }
}

#[test]
#[ignore = "needs chromium and web/build"]
fn budget_applies_to_command_and_scene_file() {
    let mut site = Site::open("#shape=Hi&duration=1.2&max-size=20KB");
    let project = Project::new();
    assert_same_as_command(&mut site, &project, &["Hi.gif"]);
    site.wait_for_text("#saved", "to fit in 20.0 KB, chose");
    project.write("scene.toml", read_recipe(&mut site, "scene"));
    project.run("record scene.toml -o Hi.gif --check", 0);
}

#[test]
#[ignore = "needs chromium and web/build"]
fn two_themes_produce_two_files_and_picture_element() {
    let mut site =
        Site::open("#shape=cube&frames=4&caption={name}+{theme}&theme=github-dark,github-light");
    let project = Project::new();
    assert_same_as_command(&mut site, &project, &["cube-github-dark.gif", "cube-github-light.gif"]);
    let command = read_recipe(&mut site, "command");
    let element = read_recipe(&mut site, "readme");
    assert!(element.starts_with("<picture>"));
    project.assert_output_contains(command.strip_prefix("ascii3d ").unwrap(), 0, &element);
}

#[test]
#[ignore = "needs chromium and web/build"]
fn dropped_directory_provides_materials_and_textures() {
    let mut site = Site::open("");
    let project = Project::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";
    project.write("sail/mesh/a.obj", format!("mtllib a.mtl\n{corners}usemtl m\nf 1/1 2/2 3/3\n"));
    project.write("sail/mesh/a.mtl", "newmtl m\nKd 1 1 1\nmap_Kd ../cloth.png\n");
    let cloth = image::RgbImage::from_fn(8, 8, |x, y| [32 * x as u8, 32 * y as u8, 200].into());
    cloth.save(project.path("sail/cloth.png")).unwrap();
    site.drop_files(&[project.path("sail")]);
    site.wait_for_text("#recipe", "sail/mesh/a.obj");
    assert_eq!(site.get_text("#remarks"), "");
    site.click("[name=glyphs][value=blocks]");
    site.click("[name=motion][value=still]");
    assert_same_as_command(&mut site, &project, &["a.gif"]);
}

#[test]
#[ignore = "needs chromium and web/build"]
fn page_recovers_from_invalid_file_and_cancellation() {
    let mut site = Site::open("");
    let project = Project::new();
    project.write("part.ply", "ply\nformat ascii 1.0\nelement vertex 3\n");
    site.drop_files(&[project.path("part.ply")]);
    site.wait_for_text("#error", "part.ply");
    assert_eq!(site.get_text("#error"), project.run("record part.ply -o part.gif", 2).trim_end());

    site.navigate("#shape=gyroid&frames=9000&size=200x60");
    site.click("#download");
    site.browser.wait_until("document.querySelector('progress').value > 0");
    site.browser.wait_until(
        "document.getElementById('cancel').checkVisibility({ visibilityProperty: true })",
    );
    site.click("#cancel");
    site.wait_until_idle();
    assert_eq!(site.get_text("#saved") + &site.get_text("#error"), "");
    let picture = site.browser.evaluate(CANVAS_DATA_URL);
    site.browser.wait_until(&format!("{CANVAS_DATA_URL} != {picture}"));
    site.click("#reset");
    site.fill("#shape", "cube");
    assert_same_as_command(&mut site, &project, &["cube.gif"]);
}

#[test]
#[ignore = "needs chromium and web/build"]
fn link_restores_scene_and_escapes_markup() {
    const MARKUP: &str = "<img id=injected src=x>";
    let mut site = Site::open("");
    site.fill("#shape", "z = x*y + 1");
    site.fill("#option-caption", MARKUP);
    site.evaluate_on_element("canvas", "element.focus()");
    for kind in ["keyDown", "keyUp"] {
        site.browser.call("Input.dispatchKeyEvent", &json!({ "type": kind, "key": "ArrowLeft" }));
    }
    site.wait_for_text("#recipe", "--view");
    let command = read_recipe(&mut site, "command");
    let link = read_recipe(&mut site, "link");
    assert!(command.contains("z = x*y + 1") && command.contains(MARKUP), "{command}");
    site.navigate(&link[link.find('#').unwrap()..]);
    assert_eq!(read_recipe(&mut site, "command"), command);

    for (hash, selector) in [("#shape=cube&theme=", "#error"), ("#shape=cube&", "#remarks")] {
        site.navigate(&format!("{hash}{}", MARKUP.replace('=', "%3D")));
        site.wait_for_text(selector, MARKUP);
        assert!(site.evaluate_on_element("#injected", "element").is_null());
    }
}

#[test]
#[ignore = "needs chromium and web/build"]
fn every_example_plays_and_every_control_has_a_label() {
    let mut site = Site::open("");
    let examples =
        site.evaluate_on_element("#examples", "[...element.children].map((link) => link.hash)");
    for hash in examples.as_array().unwrap() {
        site.navigate(hash.as_str().unwrap());
        assert_eq!(site.get_text("#error"), "", "{hash}");
        let picture = site.browser.evaluate(CANVAS_DATA_URL);
        site.browser.wait_until(&format!("{CANVAS_DATA_URL} != {picture}"));
    }
    for name in Options::ALL.iter().map(|option| option.name) {
        assert_eq!(
            site.evaluate_on_element(&format!("#option-{name}, [name={name}]"), "!!element"),
            true,
            "{name}"
        );
    }
    let unlabelled = "[...element.querySelectorAll('input:not([hidden]), select')]
        .filter((element) => !element.labels.length && !element.ariaLabel).map((element) => element.outerHTML)";
    assert_eq!(site.evaluate_on_element("body", unlabelled), json!([]));

    let phone = json!({ "width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": true });
    site.browser.call("Emulation.setDeviceMetricsOverride", &phone);
    assert_eq!(site.evaluate_on_element("html", "element.scrollWidth"), 320);
}
