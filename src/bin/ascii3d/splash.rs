//! A *splash*: a clip with a finite loop count, played at the cursor and left in the scrollback.

use std::thread;
use std::time::{Duration, Instant};

use ascii3d::spec::Source;
use ascii3d::terminal::{Window, lines};
use ascii3d::{Clip, Colors, Frame, Result, Scene};

use crate::screen::InlineGuard;
use crate::terminal;

/// Builds the scene of `source` if it is a splash.
pub fn build_scene(source: &Source) -> Result<Option<Scene>> {
    let options = &source.spec.options;
    // Only these options can end a loop. Without them, skip building a scene that is not used.
    if options.loops.is_none() && options.once.is_none() && options.motion.is_none() {
        return Ok(None);
    }
    let scene = terminal::build_fitted_scene(source)?;
    Ok((scene.clip().loops > 0).then_some(scene))
}

/// Plays every loop. A slow terminal gets fewer frames, but always the last one.
pub fn play_scene(scene: &Scene, colors: Colors) -> Result<()> {
    let mut clip = scene.clip().clone();
    clip.colors = colors;
    let screen = InlineGuard::acquire()?;
    let start = Instant::now();
    let step_count = clip.frames * usize::from(clip.loops);
    for step in 0..step_count {
        let is_late = start.elapsed() >= compute_start_time(&clip, step + 1);
        if !is_late || step + 1 == step_count {
            let frame = scene.frame(step % clip.frames);
            thread::sleep(compute_start_time(&clip, step).saturating_sub(start.elapsed()));
            screen.replace_lines(&format_cropped(&clip, &frame))?;
        }
    }
    thread::sleep(compute_start_time(&clip, step_count).saturating_sub(start.elapsed()));
    Ok(())
}

/// The time at which a frame is due. `step` counts frames across all loops.
fn compute_start_time(clip: &Clip, step: usize) -> Duration {
    let seconds = (step / clip.frames) as f64 * clip.duration() + clip.time(step % clip.frames);
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

fn format_cropped(clip: &Clip, frame: &Frame) -> String {
    let mut window = Window::new(clip, terminal::clamp_to_window(frame.size()));
    window.center_frame(frame, 0);
    lines(clip, &window.picture)
}
