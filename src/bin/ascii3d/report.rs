//! Messages and exit statuses.
//!
//! Data and the failures that a check finds go to standard output. Notes, warnings and errors go to
//! standard error. Notes and warnings are one line each, so every control character in them is
//! escaped. Errors and failures may span lines, so the names in them must already be escaped.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use ascii3d::error::{escape_line, escape_message};
use ascii3d::{Error, Result};

/// Builds an [`Error::Invalid`] from a format string.
macro_rules! invalid {
    ($($message:tt)*) => { ascii3d::Error::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;

/// GitHub drops a job summary of more than a mebibyte.
const MAX_SUMMARY_SIZE: u64 = 1_000_000;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// The exit status, in order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Success = 0,
    /// A check found a difference.
    Different = 1,
    /// An error has been reported.
    Error = 2,
}

pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Writes data to standard output. Unlike `print!`, it does not panic if the pipe is closed.
pub fn write_stdout(data: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(data.as_ref())?;
    Ok(stdout.flush()?)
}

fn write_stderr(message: impl Display) {
    // If standard error is closed, there is nowhere to report that.
    _ = io::stderr().write_all((escape_message(message) + "\n").as_bytes());
}

/// Prints a line, unless `--quiet` is set.
pub fn print_note(message: impl Display) {
    print_multiline_note(escape_line(message));
}

pub fn print_multiline_note(message: impl Display) {
    if !is_quiet() {
        write_stderr(message);
    }
}

pub fn print_warning(message: impl Display) {
    write_stderr(format!("warning: {}", escape_line(message)));
}

pub fn print_error(error: &Error) -> ExitStatus {
    let message = format!("error: {error}");
    write_stderr(&message);
    append_job_summary(message);
    ExitStatus::Error
}

/// Prints a difference that a check found.
pub fn print_failure(failure: impl Display) -> ExitStatus {
    // A closed pipe must not turn a failed check into a success.
    _ = write_stdout(escape_message(&failure) + "\n");
    append_job_summary(failure);
    ExitStatus::Different
}

/// The path of the file that GitHub Actions shows as the job's summary, if it is set.
pub fn find_job_summary() -> Option<OsString> {
    std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
}

/// Appends `message` to the job summary, if there is one and it has room.
pub fn append_job_summary(message: impl Display) {
    let Some(path) = find_job_summary() else { return };
    // Unlike a fenced code block, an indented one cannot be closed by its content.
    let block = escape_message(message).trim_end().replace('\n', "\n    ");
    let text = format!("\n**ascii3d**\n\n    {block}\n");
    let result = File::options().create(true).append(true).open(path).and_then(|mut file| {
        let has_room = file.metadata()?.len() + text.len() as u64 <= MAX_SUMMARY_SIZE;
        if has_room { file.write_all(text.as_bytes()) } else { Ok(()) }
    });
    if let Err(error) = result {
        print_warning(format!("cannot write the job summary: {error}"));
    }
}

/// Formats a count with its noun, such as "1 frame" or "2 frames".
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats `(count, label)` pairs as in "2 passed, 1 changed", omitting zeros.
pub fn format_nonzero_counts(counts: impl IntoIterator<Item = (usize, &'static str)>) -> String {
    let nonzero = counts.into_iter().filter(|&(count, _)| count > 0);
    nonzero.map(|(count, label)| format!("{count} {label}")).collect::<Vec<_>>().join(", ")
}
