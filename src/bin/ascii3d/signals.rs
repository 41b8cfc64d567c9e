//! Signal handlers, which remove temporary files and restore the terminal.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ascii3d::{Result, output};
use signal_hook::consts::SIGINT;
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH, SIGXFSZ};
use signal_hook::low_level::emulate_default_handler;

use crate::terminal_state;

/// The longest wait for a blocked terminal to be restored.
const RESTORE_TIMEOUT: Duration = Duration::from_secs(1);
/// The interval for polling state whose changes raise no signal.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Makes terminating signals first remove the temporary files and restore the terminal.
/// Repeated calls have no effect.
pub fn install_exit_handler() -> Result<()> {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if IS_INSTALLED.swap(true, Ordering::Relaxed) { Ok(()) } else { spawn_exit_handler() }
}

#[cfg(unix)]
fn spawn_exit_handler() -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGXFSZ])?;
    if !is_sighup_ignored() {
        signals.add_signal(SIGHUP)?;
    }
    thread::Builder::new().spawn(move || {
        // SIGXFSZ is caught only so that exceeding the file size limit is an ordinary write error.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            exit_with_signal(signal);
        }
    })?;
    Ok(())
}

/// Whether SIGHUP is ignored, as under `nohup`. Only Linux exposes that without unsafe code.
/// Elsewhere, a child process inherits the disposition, so it survives sending itself SIGHUP.
#[cfg(unix)]
fn is_sighup_ignored() -> bool {
    let Ok(status) = std::fs::read_to_string("/proc/self/status") else {
        let child = std::process::Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).output();
        return child.is_ok_and(|child| child.status.success());
    };
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = ignored.and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}

#[cfg(not(unix))]
fn spawn_exit_handler() -> Result<()> {
    let interrupted = std::sync::Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, interrupted.clone())?;
    thread::Builder::new().spawn(move || {
        while !interrupted.load(Ordering::Relaxed) {
            thread::sleep(POLL_INTERVAL);
        }
        exit_as_interrupted();
    })?;
    Ok(())
}

/// Exits as Ctrl-C does outside raw mode.
pub fn exit_as_interrupted() -> ! {
    exit_with_signal(SIGINT)
}

fn exit_with_signal(signal: c_int) -> ! {
    output::remove_temporary_files();
    let (sender, receiver) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || {
        terminal_state::release_terminal();
        sender.send(())
    });
    _ = receiver.recv_timeout(RESTORE_TIMEOUT);
    _ = crossterm::terminal::disable_raw_mode();
    if cfg!(unix) {
        _ = emulate_default_handler(signal);
    }
    std::process::exit(128 + signal)
}

/// Makes SIGTSTP restore the terminal until the process is in the foreground again.
#[cfg(unix)]
pub fn install_suspend_handler() -> Result<()> {
    use rustix::{process::getpgrp, termios::tcgetpgrp};

    let mut signals = signal_hook::iterator::Signals::new([SIGTSTP])?;
    thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            terminal_state::suspend_terminal();
            _ = emulate_default_handler(signal);
            while tcgetpgrp(std::io::stdout()).is_ok_and(|foreground| foreground != getpgrp()) {
                thread::sleep(POLL_INTERVAL);
            }
            terminal_state::resume_terminal();
            // This triggers a repaint, and the window may have been resized.
            _ = signal_hook::low_level::raise(SIGWINCH);
        }
    })?;
    Ok(())
}

/// Suspends the job as Ctrl-Z does outside raw mode.
#[cfg(unix)]
pub fn suspend_job() {
    use rustix::process::{Signal, getpgrp, getsid, kill_current_process_group};

    // A session leader has no shell to resume it.
    if getsid(None) != Ok(getpgrp()) {
        // A parent script stops immediately, so the terminal must be restored first.
        terminal_state::suspend_terminal();
        _ = kill_current_process_group(Signal::TSTP);
    }
}
