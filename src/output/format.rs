//! Output formats: the codecs, which store frames, and the golden, which also stores the scene.

use std::io::Write;
use std::path::Path;

use crate::error::{format_suggestion, invalid};
use crate::sink::{CODECS, Capability, Codec};
use crate::{Clip, Result, Sink, golden};

/// The format of an output.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// A format that stores only frames.
    Frames(&'static Codec),
    /// A [golden](crate::golden), which also describes the scene.
    Golden,
}

impl Format {
    /// Plain text, the default for standard output.
    pub(super) const TEXT: Self = Self::Frames(&CODECS[0]);

    /// Iterates over every format.
    pub fn iter() -> impl Iterator<Item = Self> {
        CODECS.iter().map(Self::Frames).chain([Self::Golden])
    }

    /// The format with this name, ignoring case.
    pub fn from_name(name: &str) -> Result<Self> {
        Self::iter().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::iter().map(Self::name).collect();
            let suggestion = format_suggestion(name, names.iter().copied());
            let name = name.escape_debug();
            invalid!("`{name}` is not one of the formats {}{suggestion}", names.join(", "))
        })
    }

    /// The format that the extension of `path` names, or `None` if it has no extension.
    pub(super) fn from_extension(path: &Path) -> Result<Option<Self>> {
        path.extension().map(|extension| Self::from_name(&extension.to_string_lossy())).transpose()
    }

    /// The name, which is also the file extension.
    pub fn name(self) -> &'static str {
        match self {
            Self::Frames(codec) => codec.name,
            Self::Golden => golden::EXTENSION,
        }
    }

    /// A one-line description.
    pub fn description(self) -> &'static str {
        match self {
            Self::Frames(codec) => codec.description,
            Self::Golden => "Frames, colours and geometry for `ascii3d check`",
        }
    }

    /// Creates a sink that encodes `clip` in this format to `writer`.
    pub fn create_sink(
        self,
        clip: &Clip,
        writer: impl Write + Send + 'static,
    ) -> Result<Box<dyn Sink + Send>> {
        (self.to_codec()?.create_sink)(clip, Box::new(writer))
    }

    /// Whether it is viewed as a picture, so that no terminal size limits its grid.
    pub fn is_picture(self) -> bool {
        self.has_capability(Capability::Picture)
    }

    /// Whether a browser displays it in an `<img>` element.
    pub fn is_html_image(self) -> bool {
        self.has_capability(Capability::HtmlImage)
    }

    /// Whether a [`Budget`](super::Budget) applies to it.
    pub fn supports_budget(self) -> bool {
        self.has_capability(Capability::SizeBudget)
    }

    /// Whether two files of this format can be compared by content. Videos cannot.
    pub fn is_comparable(self) -> bool {
        match self {
            Self::Frames(codec) => codec.comparator.is_some(),
            Self::Golden => true,
        }
    }

    pub(super) fn has_capability(self, capability: Capability) -> bool {
        matches!(self, Self::Frames(codec) if codec.capabilities.contains(&capability))
    }

    pub(super) fn to_codec(self) -> Result<&'static Codec> {
        match self {
            Self::Frames(codec) => Ok(codec),
            Self::Golden => Err(invalid!("a golden holds a whole loop: `record` it, to one file")),
        }
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}
