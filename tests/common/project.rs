//! A temporary project directory, in which tests run the command.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub struct Project(pub tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Splits a command line into arguments at whitespace outside double quotes.
    pub fn split_arguments(line: &str) -> impl Iterator<Item = &str> {
        line.split('"').enumerate().flat_map(|(index, part)| match index % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        })
    }

    /// The command with the arguments in `line`, for a test that configures it further.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ascii3d"));
        command
            .current_dir(&self.0)
            .args(Self::split_arguments(line))
            .env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    /// Runs the command, asserts its exit `status`, and returns its stdout and stderr.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> String {
        run_and_capture_output(&mut self.command(line), status)
    }

    /// Asserts that the command exits with `status` and that its output contains `expected`.
    #[track_caller]
    pub fn assert_output_contains(&self, line: &str, status: i32, expected: &str) {
        let printed = self.run(line, status);
        assert!(printed.contains(expected), "`{line}` should print `{expected}`:\n{printed}");
    }
}

/// Runs `command`, asserts its exit `status`, and returns its stdout followed by its stderr.
#[track_caller]
pub fn run_and_capture_output(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{printed}");
    printed
}
