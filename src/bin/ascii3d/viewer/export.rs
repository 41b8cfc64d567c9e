//! Exporting the current view as commands, or as a scene file.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use ascii3d::error::{InFile, escape_line};
use ascii3d::spec::{Source, Spec};
use ascii3d::{Options, Result, Scene, output};

use super::scene::ViewerScene;

/// Formats the command that records the view and, if it is paused, the one that prints its frame.
pub fn format_commands(
    scene: &mut ViewerScene,
    user_spec: &Spec,
    paused_frame: Option<usize>,
) -> Result<String> {
    let mut spec = user_spec.clone();
    spec.options = derive_minimal_options(scene)?.with_defaults(spec.options);
    let mut commands =
        vec![spec.format_command("record", &["-o", &format!("{}.gif", spec.get_file_stem())])];
    if let Some(frame_index) = paused_frame {
        commands.push(spec.format_command("show", &["--frame", &frame_index.to_string()]));
    }
    Ok(commands.iter().map(|command| escape_line(command) + "\n").collect())
}

/// Writes the view as a new scene file in the working directory, and returns its path.
pub fn save_scene_file(scene: &mut ViewerScene, user_spec: &Spec) -> Result<PathBuf> {
    let mut spec = scene.source.spec.clone();
    spec.options = derive_minimal_options(scene)?.with_defaults(spec.options);
    let text = spec.relativize_paths(Path::new("")).to_string();
    let path = create_unused_file(&user_spec.get_file_stem())?;
    output::write_atomically(&path, text.as_bytes()).inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(path)
}

/// Creates the first of `STEM.toml`, `STEM-2.toml` and so on that does not exist.
fn create_unused_file(stem: &str) -> Result<PathBuf> {
    let mut path = PathBuf::from(format!("{stem}.toml"));
    let mut number = 1_usize;
    loop {
        match File::create_new(&path) {
            Ok(_) => return Ok(path),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(error).in_file(&path);
            }
            Err(_) => number += 1,
        }
        path = format!("{stem}-{number}.toml").into();
    }
}

fn derive_minimal_options(scene: &mut ViewerScene) -> Result<Options> {
    scene.build_exact_scene()?;
    Ok(minimize_options(&scene.source, scene.as_scene()))
}

/// A minimal set of options that builds `scene` from `source`. Defaults depend on each other, so an
/// option is known to be redundant only if the scene is the same without it.
fn minimize_options(source: &Source, scene: &Scene) -> Options {
    let expected = canonicalize_flags(scene);
    let mut options = scene.options().clone();
    loop {
        let candidates: Vec<_> = options.iter_flags().map(|(option, _)| option).collect();
        for option in candidates.iter().rev() {
            let reduced = options.filter(|other| other.name != option.name);
            if source
                .scene(reduced.clone())
                .is_ok_and(|scene| canonicalize_flags(&scene) == expected)
            {
                options = reduced;
            }
        }
        if options.iter_flags().count() == candidates.len() {
            return options;
        }
    }
}

/// The `(name, value)` pairs that determine the frames of `scene`, whether set or defaulted.
fn canonicalize_flags(scene: &Scene) -> Vec<(&'static str, String)> {
    let options = scene.fit().with_defaults(scene.options().clone());
    let non_default = options.iter_flags().filter(|(option, text)| option.default != Some(text));
    non_default.map(|(option, text)| (option.name, text)).collect()
}
