//! A spec as a shell command, as a file name, and as alternative text.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::scene_file::Spec;
use crate::import::ShapeSource;
use crate::input::encode_path;

/// The maximum number of words in a name that is derived from text or from a formula.
const MAX_NAME_WORDS: usize = 12;

#[doc(hidden)]
impl Spec {
    /// The command line that runs `subcommand` on this spec, with `extra_args` at the end.
    pub fn format_command(&self, subcommand: &str, extra_args: &[&str]) -> String {
        let flags = self.options.iter_flags().map(|(option, text)| match text.as_str() {
            "true" if option.is_switch => format!(" --{}", option.name),
            _ if option.is_switch => format!(" --{}={text}", option.name),
            _ => format!(" --{} {}", option.name, quote_shell_arg(&text)),
        });
        let extra_args = extra_args.iter().map(|arg| format!(" {}", quote_shell_arg(arg)));
        let args: String = flags.chain(extra_args).collect();
        let shapes = self.shapes().into_iter().map(quote_shell_arg).collect::<Vec<_>>().join(" ");
        if self.shapes().iter().any(|shape| shape.starts_with('-')) {
            format!("ascii3d {subcommand}{args} -- {shapes}")
        } else {
            format!("ascii3d {subcommand} {shapes}{args}")
        }
    }

    /// A file stem for its outputs. It never starts with `-`, which would be parsed as a flag.
    pub fn get_file_stem(&self) -> String {
        match derive_shape_name(self.shapes()[0]).trim_start_matches('-') {
            "" => "scene".into(),
            name => name.into(),
        }
    }

    /// The alternative text of its picture: the title, or else the caption, or else the name.
    pub fn get_alt_text(&self) -> String {
        let title = self.options.title.clone().unwrap_or_default();
        let caption = self.options.get_caption_lines().join(" ");
        let text = [title, caption].into_iter().find(|text| !text.is_empty());
        text.unwrap_or_else(|| derive_shape_name(self.shapes()[0]))
    }
}

/// The value of the placeholder `{name}`: a file's stem, or a slug of the text or the formula.
pub fn derive_shape_name(shape: &str) -> String {
    match ShapeSource::from_argument(shape) {
        ShapeSource::Name(name) => name.into(),
        ShapeSource::Text(text) | ShapeSource::Solid(text) | ShapeSource::Formula(text) => {
            create_slug(text)
        }
        _ if shape == "-" => "stdin".into(),
        source => encode_path(source.path().and_then(Path::file_stem).unwrap_or_default()),
    }
}

fn create_slug(text: &str) -> String {
    let text: String = text.nfc().collect();
    let words = text.split(|character: char| !character.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).take(MAX_NAME_WORDS).collect();
    words.join("-")
}

/// `arg` with the least quoting that makes a shell pass it on unchanged.
pub fn quote_shell_arg(arg: &str) -> String {
    /// The characters that are special inside double quotes.
    const SPECIAL: &[char] =
        if cfg!(windows) { &['$', '`', '"'] } else { &['$', '`', '"', '\\', '!'] };
    const ESCAPED_QUOTE: &str = if cfg!(windows) { "''" } else { r"'\''" };
    let is_plain = arg
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || "-_./".contains(character));
    if is_plain && !arg.is_empty() {
        arg.into()
    } else if arg.contains(SPECIAL) {
        format!("'{}'", arg.replace('\'', ESCAPED_QUOTE))
    } else {
        format!("\"{arg}\"")
    }
}
