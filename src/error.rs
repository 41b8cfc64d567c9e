//! The crate's error type, and the escaping of untrusted text in messages.
//!
//! A *context* variant ([`Error::File`], [`Error::Option`], [`Error::At`]) wraps another error and
//! says where it occurred. The *root cause* is the innermost error, which callers match on.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

/// The result of any fallible operation in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error. Its message includes every nested cause and, where there is one, the remedy, so
/// [`source`](std::error::Error::source) does not return those causes again. Match on
/// [`root_cause`](Self::root_cause) to handle a particular error.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    Io(io::Error),

    /// An option, a shape or the content of a file is invalid.
    Invalid(String),

    /// A formula cannot be parsed.
    Formula {
        /// The source text of the formula.
        text: String,
        /// The position of the error in characters, counted from 1.
        column: usize,
        /// A description of the error.
        problem: String,
    },

    /// A count exceeds one of the [`limits`](crate::limits).
    Limit {
        /// The quantity that was counted, such as "triangles".
        quantity: &'static str,
        /// The actual count.
        found: u64,
        /// The maximum count.
        max: u64,
        /// A likely cause, or a remedy.
        hint: Option<String>,
    },

    /// A file uses a newer version of its format than this release supports.
    UnsupportedVersion {
        /// The kind of file, such as "golden".
        format: &'static str,
        /// The version of the file.
        found: usize,
        /// The newest supported version.
        max: usize,
    },

    /// An output is the same file as an input.
    OverwritesInput {
        /// The path of the output.
        output: PathBuf,
        /// The path of the input.
        input: PathBuf,
    },

    /// Two outputs are the same file.
    DuplicateOutput {
        /// The path of the earlier output.
        first: PathBuf,
        /// The path of the later output.
        second: PathBuf,
    },

    /// One output is a parent directory of another.
    NestedOutput {
        /// The output that would have to be a directory.
        parent: PathBuf,
        /// The output inside it.
        child: PathBuf,
    },

    /// The smallest possible file is larger than its size budget.
    BudgetExceeded {
        /// The size of the smallest file.
        min_bytes: u64,
        /// The budget.
        max_bytes: u64,
        /// The options that produce the smallest file, and the remedy.
        message: String,
    },

    /// An existing golden cannot be read. Recording it again repairs it.
    DamagedGolden(Box<Error>),

    /// An error from another library, such as a decoder.
    Foreign {
        /// What it means here, such as "the image is damaged".
        problem: String,
        /// The error that the library returned.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },

    /// Context: a location in a file.
    At {
        /// Such as "line 3" or "accessor 7".
        location: String,
        /// The error at that location.
        cause: Box<Error>,
    },

    /// Context: an option.
    Option {
        /// The option's name, as in a scene file.
        name: &'static str,
        /// The error in its value.
        cause: Box<Error>,
    },

    /// Context: a file.
    File {
        /// The path, as the caller gave it.
        path: PathBuf,
        /// The error in that file.
        cause: Box<Error>,
    },
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Invalid(message) | Self::BudgetExceeded { message, .. } => f.write_str(message),
            Self::Formula { text, column, problem } => {
                write!(f, "{problem} (column {column}):\n  {text}\n  {:>column$}", "^")
            }
            Self::Limit { quantity, found, max, hint } => {
                write!(f, "{found} {quantity} is past the limit of {max}")?;
                hint.iter().try_for_each(|hint| write!(f, ": {hint}"))
            }
            Self::UnsupportedVersion { format, found, max } => write!(
                f,
                "this is a version {found} {format}, and this ascii3d reads up to version {max}: \
                 upgrade ascii3d"
            ),
            Self::OverwritesInput { output, input } => write!(
                f,
                "{} would overwrite the input {}: name another output",
                escape_path(output),
                escape_path(input)
            ),
            Self::DuplicateOutput { first, second } => write!(
                f,
                "two outputs would be written to one file: {} and {}",
                escape_path(first),
                escape_path(second)
            ),
            Self::NestedOutput { parent, child } => write!(
                f,
                "{} would be both an output and a parent directory of {}",
                escape_path(parent),
                escape_path(child)
            ),
            Self::DamagedGolden(cause) => cause.fmt(f),
            Self::Foreign { problem, cause } => write!(f, "{problem}: {cause}"),
            Self::At { location, cause } => write!(f, "{}: {cause}", escape_line(location)),
            Self::Option { name, cause } => write!(f, "{name}: {cause}"),
            Self::File { path, cause } => write!(f, "{}: {cause}", escape_path(path)),
        }
    }
}

impl std::error::Error for Error {
    /// The first cause that the message does not already include.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.root_cause() {
            Self::Io(error) => error.source(),
            Self::Foreign { cause, .. } => cause.source(),
            Self::DamagedGolden(cause) => cause.source(),
            _ => None,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Error {
    /// The error without its context: the file, the option and the location.
    pub fn root_cause(&self) -> &Self {
        self.iter_chain().last().unwrap_or(self)
    }

    /// The files that the error's context names, outermost first.
    pub fn iter_paths(&self) -> impl Iterator<Item = &Path> {
        self.iter_chain().filter_map(|error| match error {
            Self::File { path, .. } => Some(path.as_path()),
            _ => None,
        })
    }

    /// This error, followed by each error that a context variant wraps.
    fn iter_chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |error| match error {
            Self::At { cause, .. } | Self::Option { cause, .. } | Self::File { cause, .. } => {
                Some(&**cause)
            }
            _ => None,
        })
    }

    /// Whether a write failed because the reader of a pipe has closed it.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self.root_cause(), Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    #[cfg(any(feature = "logos", feature = "models"))]
    pub(crate) fn from_library_error(
        problem: impl Display,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::Foreign { problem: problem.to_string(), cause: Box::new(cause) }
    }

    /// Adds a location in a file as context.
    #[doc(hidden)]
    pub fn with_location(self, location: impl Display) -> Self {
        Self::At { location: location.to_string(), cause: Box::new(self) }
    }

    /// Sets the hint of an [`Error::Limit`]. Other errors are returned unchanged.
    pub(crate) fn with_hint(mut self, text: impl Display) -> Self {
        if let Self::Limit { hint, .. } = &mut self {
            *hint = Some(text.to_string());
        }
        self
    }

    /// Adds a file as context.
    pub fn with_file(self, path: &Path) -> Self {
        Self::File { path: path.into(), cause: Box::new(self) }
    }

    /// Adds an option as context.
    pub(crate) fn with_option(self, name: &'static str) -> Self {
        Self::Option { name, cause: Box::new(self) }
    }
}

/// Builds an [`Error::Invalid`] from a format string.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;

/// Adds a file as context to the error of a `Result`.
#[doc(hidden)]
pub trait InFile<T> {
    /// Wraps the error, if any, in an [`Error::File`] for `path`.
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| cause.into().with_file(path))
    }
}

/// A "did you mean" suffix for a message about the unknown name `input`. It is empty if no
/// candidate is within a small edit distance.
pub(crate) fn format_suggestion<'a>(
    input: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    let input = input.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&input, name), name))
        .filter(|&(distance, name)| distance <= name.len().min(input.len()).div_ceil(3))
        .min()
        .map(|(_, name)| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

/// Escapes the control characters in a whole message, except line feeds and tabs.
#[doc(hidden)]
pub fn escape_message(message: impl Display) -> String {
    escape_controls(&message.to_string().replace("\r\n", "\n"), &['\n', '\t'])
}

/// Escapes every control character, so that an untrusted name cannot start a line of its own in a
/// terminal or a CI log.
#[doc(hidden)]
pub fn escape_line(text: impl Display) -> String {
    escape_controls(&text.to_string(), &[])
}

/// Formats a path for a message, with [`escape_line`].
#[doc(hidden)]
pub fn escape_path(path: &Path) -> String {
    escape_line(path.display())
}

fn escape_controls(text: &str, allowed: &[char]) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_control() && !allowed.contains(&character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn a_cause_in_the_message_is_not_also_the_source() {
        let decoder_error = "x".parse::<u8>().unwrap_err();
        let expected = format!("a.glb: line 3: damaged: {decoder_error}");
        let error = Error::Foreign { problem: "damaged".into(), cause: decoder_error.into() };
        let error = error.with_location("line 3").with_file(Path::new("a.glb"));
        assert_eq!(error.to_string(), expected);
        assert!(error.source().is_none());
        assert!(matches!(error.root_cause(), Error::Foreign { .. }));
    }

    #[test]
    fn paths_are_found_inside_any_context() {
        let error = invalid!("missing").with_file(Path::new("a.obj")).with_location("object 2");
        let error = error.with_option("shape").with_file(Path::new("scene.toml"));
        assert_eq!(error.iter_paths().collect::<Vec<_>>(), ["scene.toml", "a.obj"].map(Path::new));
    }
}
