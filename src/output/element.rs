//! HTML elements that embed an output in a README.

use std::path::{MAIN_SEPARATOR, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::escape_line;

/// A space or a comma would end a URL in `srcset`, and a colon would start a scheme.
const PERCENT_ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Formats an `<img>` element for the file at `path`.
pub fn format_image_element(path: &Path, alt_text: &str) -> String {
    format!("<img alt=\"{}\" src=\"{}\">\n", escape_attribute(alt_text), encode_url(path))
}

/// Formats a `<picture>` element that selects a file by the page's colour scheme.
pub fn format_picture_element(light_path: &Path, dark_path: &Path, alt_text: &str) -> String {
    let image = format_image_element(light_path, alt_text);
    let dark_url = encode_url(dark_path);
    format!(
        "<picture>\n  <source media=\"(prefers-color-scheme: dark)\" srcset=\"{dark_url}\">\n  \
         {image}</picture>\n"
    )
}

fn escape_attribute(text: &str) -> String {
    let line = escape_line(text);
    line.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;")
}

fn encode_url(path: &Path) -> String {
    let portable = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    utf8_percent_encode(&portable, PERCENT_ENCODED).to_string()
}
