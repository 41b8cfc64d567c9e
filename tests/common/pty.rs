//! A shell command on a pseudo-terminal, whose output goes to a terminal emulator.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use avt::{Color, ScreenKind};
use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

use super::project::Project;

/// Only a failing test reaches this.
const TIMEOUT: Duration = Duration::from_mins(1);
/// These enclose each frame, as a synchronised update.
const BEGIN_SYNC: &str = "\x1b[?2026h";
const END_SYNC: &str = "\x1b[?2026l";

/// A glyph, its ink unless it is a space, and its paper.
pub type Cell = (char, Option<Color>, Option<Color>);

pub struct Pty {
    pub emulator: avt::Terminal,
    /// All output that has been passed to the emulator.
    pub output: String,
    undecoded: Vec<u8>,
    /// An unbuffered channel, so the child blocks on output while the test does not read.
    chunks: Receiver<Vec<u8>>,
    keyboard: Box<dyn Write + Send>,
    master: Box<dyn MasterPty>,
    initial_termios: String,
    child: ChildGuard,
}

struct ChildGuard(Box<dyn Child + Send + Sync>);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            _ = self.0.kill();
        }
    }
}

fn convert_cell(cell: &avt::Cell) -> Cell {
    let ink = cell.pen().foreground().filter(|_| cell.char() != ' ');
    (cell.char(), ink, cell.pen().background())
}

impl Pty {
    /// Runs a script in which `ascii3d` is the command under test.
    pub fn start(project: &Project, (cols, rows): (u16, u16), script: &str) -> Self {
        let pty =
            native_pty_system().openpty(PtySize { cols, rows, ..PtySize::default() }).unwrap();
        let initial_termios = format!("{:?}", pty.master.get_termios());
        let directory = Path::new(env!("CARGO_BIN_EXE_ascii3d")).parent().unwrap();
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", script]);
        command.cwd(project.path(""));
        command.env_clear();
        command.env("PATH", format!("{}:/usr/bin:/bin", directory.display()));
        command.env("TERM", "xterm-256color");
        command.env("COLORTERM", "truecolor");
        let child = ChildGuard(pty.slave.spawn_command(command).unwrap());

        let (sender, chunks) = mpsc::sync_channel(0);
        let mut reader = pty.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Self {
            emulator: avt::Terminal::new(cols.into(), rows.into()).unwrap(),
            output: String::new(),
            undecoded: Vec::new(),
            chunks,
            keyboard: pty.master.take_writer().unwrap(),
            master: pty.master,
            initial_termios,
            child,
        }
    }

    pub fn send_keys(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.emulator.resize(cols.into(), rows.into());
        self.master.resize(PtySize { cols, rows, ..PtySize::default() }).unwrap();
    }

    pub fn send_signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.0.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Passes one chunk of output to the emulator. Returns `false` at the end of the output.
    #[track_caller]
    fn read_chunk(&mut self, deadline: Instant, description: &str) -> bool {
        assert!(
            Instant::now() < deadline,
            "timed out waiting for {description}:\n{}",
            self.get_screen_text()
        );
        match self.chunks.recv_timeout(deadline - Instant::now()) {
            Ok(chunk) => self.undecoded.extend(chunk),
            Err(error) => return error == RecvTimeoutError::Timeout,
        }
        let text = self.undecoded.utf8_chunks().next().unwrap().valid().to_owned();
        self.undecoded.drain(..text.len());
        self.emulator.feed(&text);
        self.output += &text;
        true
    }

    /// Waits until `predicate` is true outside a synchronised update.
    #[track_caller]
    pub fn wait_until(&mut self, description: &str, predicate: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + TIMEOUT;
        while self.output.rfind(BEGIN_SYNC) > self.output.rfind(END_SYNC) || !predicate(self) {
            assert!(
                self.read_chunk(deadline, description),
                "the output ended before {description}:\n{}",
                self.get_screen_text()
            );
        }
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        self.wait_until(&format!("`{text}`"), |pty| pty.get_screen_text().contains(text));
    }

    #[track_caller]
    pub fn wait_for_text_absent(&mut self, text: &str) {
        self.wait_until(&format!("end of `{text}`"), |pty| !pty.get_screen_text().contains(text));
    }

    /// Waits for the script to exit, and asserts that the terminal is restored.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        let deadline = Instant::now() + TIMEOUT;
        while self.read_chunk(deadline, "end") {}
        self.assert_restored();
        self.child.0.wait().unwrap()
    }

    #[track_caller]
    pub fn assert_restored(&self) {
        assert_eq!(self.emulator.active_screen_kind(), ScreenKind::Primary);
        assert!(self.emulator.cursor().visible);
        assert_eq!(format!("{:?}", self.master.get_termios()), self.initial_termios);

        for mode in [1000, 1002, 1003, 1006, 2026] {
            assert!(
                self.find_last_mode_change(mode, 'h') <= self.find_last_mode_change(mode, 'l'),
                "mode {mode} is still on"
            );
        }
        assert!(
            self.find_last_mode_change(7, 'l') <= self.find_last_mode_change(7, 'h'),
            "lines do not wrap"
        );
    }

    /// The offset in the output at which a DEC private mode was last set (`h`) or reset (`l`).
    fn find_last_mode_change(&self, mode: u16, state: char) -> Option<usize> {
        self.output.rfind(&format!("\x1b[?{mode}{state}"))
    }

    /// Closes the terminal, and waits for the script. `keys` must make it write.
    pub fn hang_up(self, keys: &str) -> ExitStatus {
        let Self { chunks, mut keyboard, master, mut child, .. } = self;
        // The reader has the terminal open too, until it next tries to send a chunk.
        drop(chunks);
        keyboard.write_all(keys.as_bytes()).unwrap();
        drop((keyboard, master));
        let deadline = Instant::now() + TIMEOUT;
        loop {
            match child.0.try_wait().unwrap() {
                Some(status) => return status,
                None => {
                    assert!(Instant::now() < deadline, "the script did not exit after the hangup");
                }
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn get_screen_text(&self) -> String {
        self.emulator.screen().visible_rows().map(|row| row.text() + "\n").collect()
    }

    pub fn get_screen_cells(&self) -> Vec<Vec<Cell>> {
        let rows = self.emulator.screen().visible_rows();
        rows.map(|row| row.cells().iter().map(convert_cell).collect()).collect()
    }

    /// The number of frames that have been drawn.
    pub fn count_frames(&self) -> usize {
        self.output.matches(BEGIN_SYNC).count()
    }

    /// The lines that were printed after the alternate screen was left.
    pub fn get_lines_after_exit(&self) -> Vec<&str> {
        self.output.rsplit("\x1b[?1049l").next().unwrap().lines().collect()
    }
}
