//! `ascii3d play`

use std::time::SystemTime;

use ascii3d::Result;
use ascii3d::spec::Spec;

use crate::flags::{self, SceneArgs};
use crate::job::Job;
use crate::report::{self, write_stdout};
use crate::{show, splash, terminal, viewer};

/// Watch a shape, turn it by hand, and get the command that records that view
#[derive(clap::Args)]
#[command(long_about = None, before_help = r#"Press ? for the keys. The shape fills the window, unless --size is given.

Examples:
  ascii3d play donut
  ascii3d play "z = sin(x*y + t)"
  ascii3d play scene.toml"#)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    if !terminal::supports_escapes() {
        show::run(&show::Args::from_scene(args.scene.clone()))?;
        report::print_note(
            "note: with no terminal to play on, this is one frame; `record` writes all",
        );
        return Ok(());
    }
    let user_spec = args.scene.to_spec()?;
    let job = Job::from_spec(&user_spec)?;
    play_job(&job, user_spec).map_err(|error| job.add_caption_context(error))
}

/// `user_spec` is the spec of `job` before its caption was expanded.
fn play_job(job: &Job, user_spec: Spec) -> Result<()> {
    let load_time = SystemTime::now();
    let source = flags::load_source(&job.spec)?;
    if let Some(scene) = splash::build_scene(&source)? {
        return splash::play_scene(&scene, terminal::detect_colors(source.spec.options.colors));
    }
    write_stdout(viewer::run(user_spec, source, load_time)?)
}
