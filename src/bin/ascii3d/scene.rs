//! `ascii3d scene`

use std::path::{Path, PathBuf};

use ascii3d::error::escape_path;
use ascii3d::output::{self, FileSet};
use ascii3d::spec::Spec;
use ascii3d::{Options, Result};

use crate::flags::{self, SceneArgs};
use crate::report::{self, invalid, write_stdout};
use crate::signals;

/// Print a shape and its options as a scene file to edit
#[derive(clap::Args)]
pub struct Args {
    /// Write it to a new file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,

    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let source = flags::load_source(&args.scene.to_spec()?)?;
    let mut options = source.scene(Options::new())?.options().clone();
    if source.inputs.is_builtin {
        // Unlike a built-in, a scene file without a size gets an automatic grid in pictures.
        options.size.get_or_insert((80, 24).into());
    }
    let spec = Spec { options, ..source.spec };
    let Some(path) = args.output.as_deref().filter(|path| *path != Path::new("-")) else {
        return write_stdout(format!("{spec:#}"));
    };
    FileSet::new(&source.inputs.files).check_not_overwritten([path.into()])?;
    let text = format!("{:#}", spec.relativize_paths(path.parent().unwrap_or(Path::new(""))));
    // Unlike a recording, a scene file may contain manual edits, and cannot be regenerated.
    let target = output::resolve_path(path);
    if target.is_file()
        && !args.force
        && !output::is_stdout(path)
        && std::fs::read(&target)? != text.as_bytes()
    {
        return Err(invalid!(
            "{} exists and may hold your edits; `--force` replaces it",
            escape_path(path)
        ));
    }
    signals::install_exit_handler()?;
    output::write_atomically(path, text.as_bytes())?;
    report::print_note(format!("wrote {}", path.display()));
    Ok(())
}
