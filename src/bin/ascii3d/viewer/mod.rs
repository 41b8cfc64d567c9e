//! The interactive viewer of `ascii3d play`.
//!
//! Input changes a [`ViewerState`], which edits the camera of each snapshot that is drawn. Options are
//! derived from it only to print or save them, and for a paused frame, which must equal the output of
//! the printed command. The *viewport* is the part of the window above the status line.

mod appearance;
mod camera;
mod clock;
mod export;
mod overlay;
mod scene;
mod state;
mod watch;

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use ascii3d::error::{escape_line, escape_path};
use ascii3d::spec::{Source, Spec};
use ascii3d::terminal::Window;
use ascii3d::{Clip, Colors, Frame, Palette, Renderer, Result, Size};
use crossterm::event::Event;

use crate::screen::FullscreenGuard;
use crate::terminal;
use clock::PlaybackClock;
use scene::ViewerScene;
use state::{Action, Adjustments, AppearanceSteps, CameraOffset, ViewerState};

/// Input that arrives this soon after a redraw is batched into the next one.
const MIN_REDRAW_INTERVAL: Duration = Duration::from_millis(12);
/// A window with fewer rows has no status line.
const MIN_ROWS_FOR_STATUS: usize = 4;

enum Message {
    Input(Result<Event>),
    Reloaded(Box<Result<Source>>),
}

/// Plays `source`, which was loaded from `user_spec` after `load_time`, until the user quits. It
/// returns the commands that reproduce the view, if that was changed or paused.
pub fn run(user_spec: Spec, source: Source, load_time: SystemTime) -> Result<String> {
    // An invalid scene fails before the terminal is changed.
    let mut viewer = Viewer::new(user_spec, source, terminal::get_window_size())?;
    let (input_sender, messages) = mpsc::channel();
    let reload_sender = input_sender.clone();
    let files = &viewer.scene.source.inputs.files;
    watch::spawn_watcher(viewer.user_spec.clone(), files, load_time, move |result| {
        _ = reload_sender.send(Message::Reloaded(Box::new(result)));
    })?;
    let mut screen =
        FullscreenGuard::acquire(true, move |event| _ = input_sender.send(Message::Input(event)))?;
    viewer.handle_resize();
    viewer.run_event_loop(&messages, &mut screen)?;
    drop(screen);

    let Viewer { user_spec, mut scene, state, .. } = viewer;
    let Adjustments { camera, appearance, .. } = state.adjustments;
    let is_unchanged =
        camera == CameraOffset::default() && appearance == AppearanceSteps::default();
    if is_unchanged && !state.is_paused {
        return Ok(String::new());
    }
    export::format_commands(&mut scene, &user_spec, state.is_paused.then_some(state.frame_index))
}

struct Viewer {
    user_spec: Spec,
    state: ViewerState,
    scene: ViewerScene,
    window_size: Size,
    /// `None` while paused.
    clock: Option<PlaybackClock>,
    /// The error of the last reload, which is shown until a reload succeeds.
    load_error: Option<String>,
    /// A message that is shown until the next key press.
    notification: Option<String>,
    status_fields: Vec<String>,
    renderer: Renderer,
    frame: Frame,
    /// `None` if the whole window must be repainted.
    back_buffer: Option<BackBuffer>,
}

/// The window's cells, and the colour settings that they were created for.
struct BackBuffer {
    window: Window,
    dim_ink: u8,
    palette: Palette,
    colors: Colors,
    is_transparent: bool,
}

impl BackBuffer {
    fn new(clip: &Clip, colors: Colors, size: Size) -> Self {
        let mut window_clip = clip.clone();
        window_clip.colors = colors;
        let dim_ink = overlay::add_dim_ink(&mut window_clip.palette);
        Self {
            window: Window::new(&window_clip, size),
            dim_ink,
            palette: clip.palette.clone(),
            colors,
            is_transparent: clip.transparent,
        }
    }

    fn is_compatible(&self, clip: &Clip, colors: Colors) -> bool {
        self.palette == clip.palette
            && self.colors == colors
            && self.is_transparent == clip.transparent
    }
}

impl Viewer {
    fn new(user_spec: Spec, source: Source, window_size: Size) -> Result<Self> {
        let state = ViewerState::default();
        Ok(Self {
            notification: format_first_warning(&source),
            scene: ViewerScene::new(
                source,
                state.adjustments,
                compute_viewport(window_size, &state),
            )?,
            user_spec,
            state,
            window_size,
            clock: None,
            load_error: None,
            status_fields: Vec::new(),
            renderer: Renderer::default(),
            frame: Frame::blank(window_size),
            back_buffer: None,
        })
    }

    fn run_event_loop(
        &mut self,
        messages: &Receiver<Message>,
        screen: &mut FullscreenGuard,
    ) -> Result<()> {
        self.update_scene();
        loop {
            let now = Instant::now();
            let deadline = self.advance_clock(now);
            self.draw_window(screen)?;
            let first_message = match deadline {
                Some(deadline) => messages.recv_timeout(deadline - Instant::now()).ok(),
                None => messages.recv().ok(),
            };
            let Some(first_message) = first_message else { continue };
            thread::sleep(MIN_REDRAW_INTERVAL.saturating_sub(now.elapsed()));
            // All queued messages share one redraw.
            let batch: Vec<_> = [first_message].into_iter().chain(messages.try_iter()).collect();
            let flow = batch.into_iter().try_for_each(|message| self.handle_message(message));
            self.update_scene();
            if let ControlFlow::Break(result) = flow {
                return result;
            }
        }
    }

    /// Selects the frame that is due at `now`, and returns when the next one is, unless paused.
    fn advance_clock(&mut self, now: Instant) -> Option<Instant> {
        if self.state.is_paused {
            return None;
        }
        let clip = self.scene.as_scene().clip();
        let clock = self.clock.get_or_insert(PlaybackClock::new(clip, self.state.frame_index, now));
        let position = clock.get_position(clip, now);
        self.state.frame_index = position.frame_index;
        Some(position.next_frame_time)
    }

    fn handle_message(&mut self, message: Message) -> ControlFlow<Result<()>> {
        let metrics = self.scene.compute_metrics(self.state.frame_index);
        match message {
            Message::Input(Err(error)) => return ControlFlow::Break(Err(error)),
            Message::Input(Ok(Event::Key(key))) => {
                let action = self.state.handle_key(key, metrics);
                self.notification = None;
                if self.state.is_paused {
                    self.clock = None;
                }
                match action {
                    Some(Action::Quit) => return ControlFlow::Break(Ok(())),
                    Some(Action::Save) => self.save_view(),
                    None => {}
                }
            }
            Message::Input(Ok(Event::Mouse(mouse))) => self.state.handle_mouse(mouse, metrics),
            Message::Input(Ok(Event::Resize(..))) => self.handle_resize(),
            Message::Input(Ok(_)) => {}
            Message::Reloaded(result) => self.handle_reload(*result),
        }
        ControlFlow::Continue(())
    }

    fn handle_resize(&mut self) {
        let window_size = terminal::get_window_size();
        if window_size != self.window_size && self.scene.source.spec.options.size.is_none() {
            self.state.refit_shape();
        }
        self.window_size = window_size;
        self.back_buffer = None;
    }

    fn handle_reload(&mut self, result: Result<Source>) {
        let viewport = compute_viewport(self.window_size, &self.state);
        match result.and_then(|source| ViewerScene::new(source, self.state.adjustments, viewport)) {
            Ok(scene) => {
                self.notification = format_first_warning(&scene.source);
                self.load_error = None;
                self.clock = None;
                self.state.frame_index %= scene.as_scene().clip().frames;
                self.scene = scene;
            }
            Err(error) => {
                self.notification = None;
                self.load_error = Some(format!("error: {error}"));
            }
        }
    }

    fn save_view(&mut self) {
        self.update_scene();
        self.notification = Some(match export::save_scene_file(&mut self.scene, &self.user_spec) {
            Ok(path) => format!("saved {}", escape_path(&path)),
            Err(error) => format!("error: {error}"),
        });
    }

    /// Updates the scene and the status line from the state. Invalid adjustments are reverted.
    fn update_scene(&mut self) {
        let viewport = compute_viewport(self.window_size, &self.state);
        let mut result = self.scene.apply_adjustments(self.state.adjustments, viewport);
        if self.state.is_paused && !self.state.is_dragging() {
            result = result.and_then(|()| self.scene.build_exact_scene());
        }
        if let Err(error) = result {
            self.state.adjustments = self.scene.adjustments;
            self.notification = Some(format!("error: {error}"));
        }
        self.status_fields =
            overlay::format_status(self.user_spec.shapes()[0], &self.scene, &self.state);
    }

    fn draw_window(&mut self, screen: &mut FullscreenGuard) -> Result<()> {
        let clip = self.scene.as_scene().clip();
        let colors = self.scene.colors;
        self.frame.resize(clip.size);
        self.renderer.render(&self.scene.take_snapshot(self.state.frame_index), &mut self.frame);

        self.back_buffer.take_if(|buffer| !buffer.is_compatible(clip, colors));
        let BackBuffer { window, dim_ink, .. } =
            self.back_buffer.get_or_insert_with(|| BackBuffer::new(clip, colors, self.window_size));
        let status_rows =
            self.window_size.rows - compute_viewport(self.window_size, &self.state).rows;
        window.center_frame(&self.frame, status_rows);
        if let Some(message) = self.notification.as_ref().or(self.load_error.as_ref()) {
            overlay::draw_message(&mut window.picture, message);
        } else if status_rows > 0 {
            overlay::draw_status(&mut window.picture, &self.status_fields, *dim_ink);
        }
        if self.state.shows_help {
            overlay::draw_help(&mut window.picture, *dim_ink);
        }
        Ok(window.show(screen)?)
    }
}

fn compute_viewport(window_size: Size, state: &ViewerState) -> Size {
    let has_status = !state.hides_status && window_size.rows >= MIN_ROWS_FOR_STATUS;
    Size { rows: window_size.rows - usize::from(has_status), ..window_size }
}

fn format_first_warning(source: &Source) -> Option<String> {
    source.inputs.warnings.first().map(|warning| format!("warning: {}", escape_line(warning)))
}
