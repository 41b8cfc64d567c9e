//! The terminal modes that this process has changed, which any thread or signal handler can restore.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ascii3d::terminal::{ENTER, LEAVE};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::{ExecutableCommand, terminal};

/// Hides the cursor, and disables line wrapping.
const ENTER_INLINE: &str = "\x1b[?25l\x1b[?7l";
/// Ends synchronised output, resets the colours, and undoes [`ENTER_INLINE`].
const LEAVE_INLINE: &str = "\x1b[?2026l\x1b[0m\x1b[?7h\x1b[?25h";

/// `None` unless the terminal is acquired. Frames are written under this lock, so none can follow a
/// signal handler's restoration.
static STATE: Mutex<Option<TerminalState>> = Mutex::new(None);

pub fn lock_state() -> MutexGuard<'static, Option<TerminalState>> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct TerminalState {
    pub writer: Box<dyn Write + Send>,
    pub mode: ScreenMode,
    /// It is false while the process is suspended or in the background.
    pub is_active: bool,
}

pub enum ScreenMode {
    /// The alternate screen, in raw mode.
    Fullscreen { captures_mouse: bool },
    /// The rows above the cursor. Input is left for the shell.
    Inline {
        /// The text currently in those rows.
        displayed_text: String,
        /// Whether input echo was enabled before.
        had_echo: bool,
    },
}

impl TerminalState {
    /// Applies the mode to the terminal.
    pub fn enter_mode(&mut self) -> io::Result<()> {
        if let ScreenMode::Fullscreen { captures_mouse } = self.mode {
            terminal::enable_raw_mode()?;
            self.is_active = true;
            self.writer.write_all(ENTER.as_bytes())?;
            if captures_mouse {
                self.writer.execute(EnableMouseCapture)?;
            }
        } else {
            // An echoed key would move the cursor.
            let had_echo = set_echo(false);
            self.mode = ScreenMode::Inline { displayed_text: String::new(), had_echo };
            self.is_active = true;
            self.writer.write_all(ENTER_INLINE.as_bytes())?;
        }
        self.writer.flush()
    }

    /// Restores the terminal. Each step is attempted even if an earlier one fails.
    fn leave_mode(&mut self) {
        if !std::mem::take(&mut self.is_active) {
            return;
        }
        match self.mode {
            ScreenMode::Fullscreen { captures_mouse } => {
                if captures_mouse {
                    _ = self.writer.execute(DisableMouseCapture);
                }
                _ = self.write_and_flush(LEAVE.as_bytes());
                _ = terminal::disable_raw_mode();
            }
            ScreenMode::Inline { had_echo, .. } => {
                _ = self.write_and_flush(LEAVE_INLINE.as_bytes());
                set_echo(had_echo);
            }
        }
    }

    pub fn write_and_flush(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)?;
        self.writer.flush()
    }
}

/// Enables or disables input echo, and returns the previous setting.
#[cfg(unix)]
fn set_echo(is_enabled: bool) -> bool {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

    let Ok(mut settings) = tcgetattr(io::stdout()) else { return false };
    let was_enabled = settings.local_modes.contains(LocalModes::ECHO);
    settings.local_modes.set(LocalModes::ECHO, is_enabled);
    _ = tcsetattr(io::stdout(), OptionalActions::Now, &settings);
    was_enabled
}

/// Windows echoes input only while a program reads it.
#[cfg(not(unix))]
fn set_echo(_: bool) -> bool {
    false
}

/// Restores the terminal permanently, if it was acquired.
pub fn release_terminal() {
    let mut guard = lock_state();
    if let Some(mut state) = guard.take() {
        state.leave_mode();
    }
}

/// Restores the terminal until [`resume_terminal`] is called.
#[cfg(unix)]
pub fn suspend_terminal() {
    if let Some(state) = lock_state().as_mut() {
        state.leave_mode();
    }
}

#[cfg(unix)]
pub fn resume_terminal() {
    if let Some(state) = lock_state().as_mut().filter(|state| !state.is_active) {
        _ = state.enter_mode();
    }
}
