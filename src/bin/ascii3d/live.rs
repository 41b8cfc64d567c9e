//! `ascii3d record --live`: a *preview* of the frames on the terminal while they are recorded.

use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use ascii3d::{Clip, Colors, Frame, Result, Sink, TerminalSink, TextSink, output};
use crossterm::event::{Event, KeyCode};

use crate::progress::Progress;
use crate::report::{self, invalid};
use crate::screen::FullscreenGuard;
use crate::{events, signals, terminal};

/// Fails unless there is one job, and standard output is free.
pub fn check_can_preview(job_count: usize, outputs: &[PathBuf]) -> Result<()> {
    if job_count > 1 {
        return Err(invalid!(
            "`--live` shows one shape in one theme: record these {job_count} separately"
        ));
    }
    if let Some(path) = outputs.iter().find(|path| output::is_stdout(path)) {
        let path = path.display();
        return Err(invalid!("`--live` and `-o {path}` both need standard output: name a file"));
    }
    Ok(())
}

/// Creates the sink that previews `clip`, and restores the terminal when dropped. Without a terminal,
/// it prints the frames as text if `is_only_output`, and otherwise shows a progress bar.
pub fn create_preview(
    clip: &Clip,
    colors: Option<Colors>,
    is_only_output: bool,
) -> Result<Box<dyn Sink>> {
    if terminal::supports_escapes() {
        let (sender, events) = mpsc::channel();
        let screen = FullscreenGuard::acquire(false, move |event| _ = sender.send(event))?;
        let mut clip = clip.clone();
        clip.colors = terminal::detect_colors(colors);
        let mut sink = TerminalSink::on_prepared(&clip, screen);
        sink.resize(terminal::get_window_size());
        let state = PreviewState::Visible(Box::new(sink));
        Ok(Box::new(PreviewSink { state, events, remaining_frames: clip.frames, is_only_output }))
    } else if is_only_output {
        Ok(Box::new(TextSink::new(BufWriter::new(io::stdout()))))
    } else {
        report::print_note("note: there is no terminal for `--live` to draw on");
        Ok(Box::new(Progress::new(clip.frames, "frames")))
    }
}

struct PreviewSink {
    state: PreviewState,
    events: Receiver<Result<Event>>,
    remaining_frames: usize,
    is_only_output: bool,
}

enum PreviewState {
    Visible(Box<TerminalSink<FullscreenGuard>>),
    /// The user has closed the preview, and the recording continues at full speed.
    Closed(Progress),
}

impl Sink for PreviewSink {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        while let PreviewState::Visible(sink) = &mut self.state
            && let Ok(event) = self.events.try_recv()
        {
            match event? {
                Event::Resize(..) => sink.resize(terminal::get_window_size()),
                Event::Key(key) if events::is_control_key(key, 'c') => {
                    signals::exit_as_interrupted()
                }
                Event::Key(key) if matches!(key.code, KeyCode::Char('q') | KeyCode::Esc) => {
                    if self.is_only_output {
                        // Like a closed pipe, this ends the command without an error.
                        return Err(io::Error::from(io::ErrorKind::BrokenPipe).into());
                    }
                    self.state =
                        PreviewState::Closed(Progress::new(self.remaining_frames, "frames"));
                }
                _ => {}
            }
        }
        self.remaining_frames -= 1;
        match &mut self.state {
            PreviewState::Visible(sink) => sink.frame(frame),
            PreviewState::Closed(progress) => progress.frame(frame),
        }
    }

    fn finish(&mut self) -> Result<()> {
        match &mut self.state {
            PreviewState::Visible(sink) => sink.finish(),
            PreviewState::Closed(_) => Ok(()),
        }
    }
}
