//! Guards that acquire the terminal for drawing, and restore it on drop, on a panic or on a signal.

use std::io::{self, Write};
use std::time::Duration;
use std::{panic, thread};

use ascii3d::Result;
use crossterm::event::{self, Event};

use crate::report::invalid;
use crate::terminal_state::{ScreenMode, TerminalState, lock_state, release_terminal};
use crate::{events, signals};

const BEGIN_SYNCHRONIZED_UPDATE: &str = "\x1b[?2026h";
const END_SYNCHRONIZED_UPDATE: &str = "\x1b[?2026l";
const ERASE_BELOW: &str = "\x1b[J";

/// Access to the rows above the cursor.
pub struct InlineGuard(());

impl InlineGuard {
    pub fn acquire() -> Result<Self> {
        install_restore_handlers()?;
        let guard = Self(());
        enter_mode(ScreenMode::Inline { displayed_text: String::new(), had_echo: true })?;
        Ok(guard)
    }

    /// Replaces the previously drawn lines with `text`, and leaves the cursor below them.
    #[expect(clippy::unused_self, reason = "the guard proves that the terminal is acquired")]
    pub fn replace_lines(&self, text: &str) -> io::Result<()> {
        let mut guard = lock_state();
        let Some(state) = guard.as_mut().filter(|state| state.is_active) else { return Ok(()) };
        let ScreenMode::Inline { displayed_text, .. } = &mut state.mode else { return Ok(()) };
        let row_count = displayed_text.lines().count();
        let cursor_up = if row_count > 0 { format!("\x1b[{row_count}A") } else { String::new() };
        let mut update = format!("{BEGIN_SYNCHRONIZED_UPDATE}\r{cursor_up}");
        if row_count != text.lines().count() {
            displayed_text.clear();
            update.push_str(ERASE_BELOW);
        }
        let mut previous_lines = displayed_text.lines();
        for line in text.lines() {
            if previous_lines.next() != Some(line) {
                update.push_str(line);
            }
            update.push_str("\r\n");
        }
        update.push_str(END_SYNCHRONIZED_UPDATE);
        text.clone_into(displayed_text);
        state.write_and_flush(update.as_bytes())
    }
}

impl Drop for InlineGuard {
    fn drop(&mut self) {
        release_terminal();
    }
}

/// A writer for the alternate screen.
pub struct FullscreenGuard(());

impl FullscreenGuard {
    /// Acquires the terminal, and calls `listener` with each input event from another thread. An
    /// error is the last call.
    pub fn acquire(
        captures_mouse: bool,
        listener: impl Fn(Result<Event>) + Send + 'static,
    ) -> Result<Self> {
        install_restore_handlers()?;
        let guard = Self(());
        // The first poll installs crossterm's resize handler.
        enter_mode(ScreenMode::Fullscreen { captures_mouse })
            .and_then(|()| event::poll(Duration::ZERO))
            .map_err(|error| invalid!("cannot read keys from the terminal: {error}"))?;
        thread::Builder::new().spawn(move || {
            _ = events::forward_events(&listener);
            listener(Err(invalid!("the terminal was closed")));
        })?;
        Ok(guard)
    }
}

impl Write for FullscreenGuard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(state) = lock_state().as_mut().filter(|state| state.is_active) {
            state.write_and_flush(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for FullscreenGuard {
    fn drop(&mut self) {
        release_terminal();
    }
}

fn enter_mode(mode: ScreenMode) -> io::Result<()> {
    let writer = open_unbuffered_stdout()?;
    lock_state().insert(TerminalState { writer, mode, is_active: false }).enter_mode()
}

fn install_restore_handlers() -> Result<()> {
    signals::install_exit_handler()?;
    #[cfg(unix)]
    signals::install_suspend_handler()?;
    let default_hook = panic::take_hook();
    // A panic message on the alternate screen would be lost.
    panic::set_hook(Box::new(move |panic_info| {
        release_terminal();
        default_hook(panic_info);
    }));
    Ok(())
}

/// `io::Stdout` is line-buffered, and would split a frame at its last line feed.
#[cfg(unix)]
fn open_unbuffered_stdout() -> io::Result<Box<dyn Write + Send>> {
    use std::os::fd::AsFd;
    Ok(Box::new(std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?)))
}

#[cfg(not(unix))]
#[expect(clippy::unnecessary_wraps)]
fn open_unbuffered_stdout() -> io::Result<Box<dyn Write + Send>> {
    Ok(Box::new(io::stdout()))
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::env;

    use ascii3d::terminal::{ENTER, LEAVE};
    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// No input makes the command panic, so this test runs itself on a terminal and panics there.
    #[test]
    fn a_panic_on_any_thread_restores_the_terminal_before_its_message() {
        const CHILD_VARIABLE: &str = "ASCII3D_TEST_ON_TERMINAL";
        if env::var_os(CHILD_VARIABLE).is_some() {
            std::mem::forget(FullscreenGuard::acquire(true, drop).unwrap());
            thread::spawn(|| panic!("on purpose")).join().unwrap_err();
            return;
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes = pty.master.get_termios();
        let mut command = CommandBuilder::new(env::current_exe().unwrap());
        command.args(["--nocapture", "a_panic_on_any_thread"]);
        command.env(CHILD_VARIABLE, "1");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let output = io::read_to_string(pty.master.try_clone_reader().unwrap()).unwrap();
        assert!(child.wait().unwrap().success());
        assert!([ENTER, LEAVE, "on purpose"].map(|text| output.find(text).unwrap()).is_sorted());
        assert_eq!(pty.master.get_termios(), modes);
    }
}
