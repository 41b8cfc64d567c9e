//! Real-time playback on a terminal.

use std::io::{self, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::frame::FrameFormat;
use crate::frame::ansi::{Screen, SgrEncoder};
use crate::{Cell, Clip, Frame, Result, Sink, Size};

/// Enters the alternate screen, hides the cursor, and disables line wrapping, which would garble
/// a window that has just shrunk.
pub const ENTER: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l";
/// Reverts [`ENTER`], even in the middle of a frame.
pub const LEAVE: &str = "\x1b[?2026l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
/// Synchronised output: the terminal displays everything between these two atomically.
const BEGIN_SYNC: &str = "\x1b[?2026h";
const END_SYNC: &str = "\x1b[?2026l";

/// A late frame is not dropped if none has been displayed for this long.
const MAX_FRAME_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
struct Playback {
    /// When the first frame arrived.
    start_time: Instant,
    last_display_time: Instant,
}

/// Plays frames on a terminal's alternate screen, each at its time, and drops those that
/// arrive late. The terminal is restored when the sink is finished or dropped.
///
/// ```no_run
/// use ascii3d::{Options, Scene, TerminalSink};
///
/// let scene = Scene::open("donut", Options::new())?;
/// scene.record(&mut [&mut TerminalSink::new(scene.clip(), std::io::stdout())])?;
/// # Ok::<(), ascii3d::Error>(())
/// ```
///
/// A signal skips destructors. A program that must restore the terminal after Ctrl-C catches it,
/// and drops the sink.
pub struct TerminalSink<W: Write> {
    out: W,
    clip: Clip,
    window: Window,
    /// Whether this sink enters and leaves the alternate screen.
    switches_screen: bool,
    /// `None` before the first frame, and after the terminal is restored.
    playback: Option<Playback>,
    next_index: usize,
}

impl<W: Write> TerminalSink<W> {
    /// A sink that writes to `out`, in the top left corner until [`resize`](Self::resize) is called.
    pub fn new(clip: &Clip, out: W) -> Self {
        let window = Window::new(clip, clip.size);
        Self {
            out,
            clip: clip.clone(),
            window,
            switches_screen: true,
            playback: None,
            next_index: 0,
        }
    }

    /// A sink for a terminal that the caller has prepared, and will restore.
    pub fn on_prepared(clip: &Clip, out: W) -> Self {
        let mut sink = Self::new(clip, out);
        sink.switches_screen = false;
        sink
    }

    /// From the next frame on, draws in the middle of a window of this size, cropped to it.
    pub fn resize(&mut self, window: Size) {
        self.window = Window::new(&self.clip, window);
    }

    fn get_frame_time(&self, start_time: Instant, frame_index: usize) -> Instant {
        start_time + Duration::try_from_secs_f64(self.clip.time(frame_index)).unwrap_or_default()
    }

    fn switch_screen(&mut self, escapes: &str) -> io::Result<()> {
        if self.switches_screen {
            self.out.write_all(escapes.as_bytes())?;
        }
        self.out.flush()
    }

    fn restore_terminal(&mut self) -> io::Result<()> {
        self.playback.take().map_or(Ok(()), |_| self.switch_screen(LEAVE))
    }
}

impl<W: Write> Sink for TerminalSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        FrameFormat::from_clip(&self.clip).check_frame(frame)?;

        let now = Instant::now();
        let is_first_frame = self.playback.is_none();
        let Playback { start_time, last_display_time } =
            *self.playback.get_or_insert(Playback { start_time: now, last_display_time: now });
        if is_first_frame {
            self.switch_screen(ENTER)?;
        }
        let frame_start = self.get_frame_time(start_time, self.next_index);
        self.next_index += 1;
        let is_late = now > self.get_frame_time(start_time, self.next_index);
        let is_last_frame = self.next_index == self.clip.frames;
        if is_late && now < last_display_time + MAX_FRAME_INTERVAL && !is_last_frame {
            return Ok(());
        }
        sleep_until(frame_start);
        self.window.center_frame(frame, 0);
        self.window.show(&mut self.out)?;
        self.playback = Some(Playback { start_time, last_display_time: Instant::now() });
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(playback) = self.playback {
            sleep_until(self.get_frame_time(playback.start_time, self.next_index));
        }
        Ok(self.restore_terminal()?)
    }
}

impl<W: Write> Drop for TerminalSink<W> {
    fn drop(&mut self) {
        _ = self.restore_terminal();
    }
}

fn sleep_until(time: Instant) {
    std::thread::sleep(time.saturating_duration_since(Instant::now()));
}

/// A frame as lines to print, on the clip's background unless that is transparent.
pub fn lines(clip: &Clip, frame: &Frame) -> String {
    let mut text = String::new();
    SgrEncoder::new(&clip.palette, clip.colors, !clip.transparent).write_lines(frame, &mut text);
    text
}

/// A buffer for a terminal's whole window. The first update writes every cell, and later ones only
/// the changes.
#[derive(Debug)]
pub struct Window {
    /// What [`show`](Self::show) will show.
    pub picture: Frame,
    screen: Screen,
    escapes: String,
}

impl Window {
    /// A window of some size, in the colours of a clip.
    pub fn new(clip: &Clip, size: Size) -> Self {
        let screen = Screen::new(SgrEncoder::new(&clip.palette, clip.colors, !clip.transparent));
        // A new encoder assumes the terminal's default colours, so the output starts with a reset.
        Self { picture: Frame::blank(size), screen, escapes: format!("{BEGIN_SYNC}\x1b[0m") }
    }

    /// Copies `frame` to the picture, centred above `reserved_rows` rows and cropped symmetrically.
    pub fn center_frame(&mut self, frame: &Frame, reserved_rows: usize) {
        let window_size = self.picture.size();
        let cols = CenteredOverlap::new(frame.size().cols, window_size.cols);
        let rows = CenteredOverlap::new(frame.size().rows, window_size.rows - reserved_rows);
        let cells = self.picture.cells_mut();
        cells.fill(Cell::BLANK);
        for (source, target_row) in frame.rows().skip(rows.source.start).zip(rows.target) {
            let target = &mut cells[target_row * window_size.cols..];
            target[cols.target.clone()].copy_from_slice(&source[cols.source.clone()]);
        }
    }

    /// Updates the terminal to match the picture, with at most one write.
    pub fn show(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.screen.draw_frame(&self.picture, &mut self.escapes);
        if self.escapes.len() > BEGIN_SYNC.len() {
            self.escapes.push_str(END_SYNC);
            out.write_all(self.escapes.as_bytes())?;
            self.escapes.truncate(BEGIN_SYNC.len());
        }
        out.flush()
    }
}

/// The ranges of a source and a target that coincide when their centres are aligned.
struct CenteredOverlap {
    source: Range<usize>,
    target: Range<usize>,
}

impl CenteredOverlap {
    fn new(source_length: usize, target_length: usize) -> Self {
        let length = source_length.min(target_length);
        let source_start = (source_length - length) / 2;
        let target_start = (target_length - length) / 2;
        Self {
            source: source_start..source_start + length,
            target: target_start..target_start + length,
        }
    }
}
