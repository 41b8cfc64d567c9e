//! Text styling and escaping, shared by the SVG and HTML sinks.

/// Locally installed monospace fonts, at the weight of the embedded one.
/// Most of these are 0.6 em wide.
pub(super) const FONT_CSS: &str = "font-family:'JetBrains Mono',ui-monospace,Menlo,'Cascadia Mono',\
    Consolas,'DejaVu Sans Mono',monospace;font-weight:800;font-variant-ligatures:none;\
    text-rendering:geometricPrecision;white-space:pre;unicode-bidi:bidi-override";

/// Escapes `text` for use as the content of an element.
pub(super) fn escape_text(text: impl IntoIterator<Item = char>) -> String {
    let mut markup = String::new();
    for character in text {
        match character {
            '&' => markup.push_str("&amp;"),
            '<' => markup.push_str("&lt;"),
            '>' => markup.push_str("&gt;"),
            '\n' => markup.push(character),
            // XML cannot represent these characters.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => markup.push(char::REPLACEMENT_CHARACTER),
            _ => markup.push(character),
        }
    }
    markup
}
