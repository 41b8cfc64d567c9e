//! Classifies a `SHAPE` argument by its text: a built-in, text, a solid, a formula or a file.

use std::path::{Path, PathBuf};

#[cfg(feature = "logos")]
use super::logo::EXTENSIONS as LOGO_EXTENSIONS;
#[cfg(feature = "models")]
use super::model::extensions as model_extensions;
use super::unsupported::UnsupportedFormat;
use crate::formula::{FormulaSource, is_function};
use crate::input;

#[cfg(not(feature = "logos"))]
const LOGO_EXTENSIONS: &[&str] = &[];
#[cfg(not(feature = "models"))]
fn model_extensions() -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}

/// The source of a shape, as named by a `SHAPE` argument.
#[derive(Clone, Debug)]
#[expect(missing_docs)]
pub enum ShapeSource<'a> {
    /// A bare word, which is expected to name a built-in.
    Name(&'a str),
    Text(&'a str),
    Solid(&'a str),
    Formula(&'a str),
    Model(PathBuf),
    Logo(PathBuf),
    SceneFile(PathBuf),
    /// A file whose format must be detected from its content.
    OtherFile(PathBuf),
}

impl<'a> ShapeSource<'a> {
    /// Classifies `shape` without accessing the file system, so that the meaning of a scene does
    /// not depend on which files exist.
    pub fn from_argument(shape: &'a str) -> Self {
        // A scene file from Windows may hold backslashes.
        let path = input::decode_path(&shape.replace('\\', "/"));
        let extension = get_lowercase_extension(&path);
        let is_explicit_path = shape == input::STDIN
            || ["/", "./", "../"].iter().any(|prefix| shape.starts_with(prefix))
            || UnsupportedFormat::from_extension(&extension).is_some();
        if let Some(text) = shape.strip_prefix("text:") {
            Self::Text(text)
        } else if let Some(name) = shape.strip_prefix("solid:") {
            Self::Solid(name)
        } else if model_extensions().any(|candidate| candidate == extension) {
            Self::Model(path)
        } else if LOGO_EXTENSIONS.contains(&&*extension) {
            Self::Logo(path)
        } else if extension == "toml" {
            Self::SceneFile(path)
        } else if is_explicit_path {
            Self::OtherFile(path)
        } else if shape.contains(['=', '(', '^', '*', '+', '²', '³', '√'])
            || is_latex_or_wolfram(shape)
        {
            Self::Formula(shape)
        } else if shape.contains(['.', '/', '\\']) {
            Self::OtherFile(path)
        } else {
            Self::Name(shape.trim())
        }
    }

    /// The path, if the source is a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Model(path)
            | Self::Logo(path)
            | Self::SceneFile(path)
            | Self::OtherFile(path) => Some(path),
            _ => None,
        }
    }

    /// Whether `path` has the extension of a recognised but unsupported format, such as STEP.
    pub fn is_unsupported_format(path: &Path) -> bool {
        UnsupportedFormat::from_extension(&get_lowercase_extension(path)).is_some()
    }

    /// The file extensions of all supported formats.
    pub fn extensions() -> impl Iterator<Item = &'static str> {
        model_extensions().chain(LOGO_EXTENSIONS.iter().copied()).chain(["toml"])
    }
}

fn get_lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether `text`, which has no operator, is LaTeX or a Wolfram Language call rather than a path.
fn is_latex_or_wolfram(text: &str) -> bool {
    let function_name = text.split('[').next().unwrap_or_default();
    let is_call = function_name.contains("Plot") || is_function(&function_name.to_lowercase());
    let has_math_markup = text.starts_with(['\\', '$']) || text.contains("<math");
    (has_math_markup || is_call && text.ends_with(']')) && FormulaSource::new(text).is_ok()
}
