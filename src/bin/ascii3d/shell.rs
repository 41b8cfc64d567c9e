//! Commands that messages suggest, quoted for a shell.

use std::path::Path;

use ascii3d::error::escape_line;
use ascii3d::spec::quote_shell_arg;

/// The command that accepts the changes to one golden.
pub fn format_check_update_command(golden: &Path) -> String {
    let path = golden.to_string_lossy();
    let prefix = if path.starts_with('-') { "./" } else { "" };
    format_command(&["check".into(), "--update".into(), format!("{prefix}{path}")])
}

/// The running command without `--check`.
pub fn format_write_command() -> String {
    format_command(&list_write_arguments())
}

/// The running command with `--update` in place of `--check`.
pub fn format_update_command() -> String {
    let mut arguments = list_write_arguments();
    let flags_end = arguments.iter().position(|argument| argument == "--");
    arguments.insert(flags_end.unwrap_or(arguments.len()), "--update".into());
    format_command(&arguments)
}

fn list_write_arguments() -> Vec<String> {
    let arguments = std::env::args_os().skip(1).filter(|argument| argument != "--check");
    arguments.map(|argument| argument.to_string_lossy().into_owned()).collect()
}

fn format_command(arguments: &[String]) -> String {
    let words: Vec<_> = arguments.iter().map(|argument| quote_shell_arg(argument)).collect();
    escape_line(format!("ascii3d {}", words.join(" ")))
}
