//! Splits OBJ and MTL text into statements.
//!
//! A *statement* is a keyword and its arguments, on one line or on several joined by a trailing
//! backslash.

use crate::import::model::tokenizer::Tokenizer;

/// Iterates over the statements of `text`, yielding the keyword and the arguments of each.
pub(super) fn parse_statements(mut text: &[u8]) -> impl Iterator<Item = (&[u8], Tokenizer<'_>)> {
    std::iter::from_fn(move || {
        while !text.is_empty() {
            let (statement, rest) = text.split_at(measure_statement(text));
            text = rest;
            let mut tokens = Tokenizer(statement);
            if let Some(keyword) = tokens.next() {
                return Some((keyword, tokens));
            }
        }
        None
    })
}

/// Returns the length in bytes of the first statement, including its line break.
#[inline]
fn measure_statement(text: &[u8]) -> usize {
    let mut len = 0;
    while let Some(line_len) = memchr::memchr2(b'\n', b'\r', &text[len..]) {
        let line = &text[len..len + line_len];
        len += line_len + 1;
        len += usize::from(text[len - 1..].starts_with(b"\r\n"));
        if !is_continued(line) || matches!(text.trim_ascii_start(), [b'#', ..]) {
            return len;
        }
    }
    text.len()
}

#[inline]
fn is_continued(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"\\")
}

/// Splits `text` at statement boundaries into chunks of slightly more than `min_bytes`.
pub(super) fn split_into_chunks(mut text: &[u8], min_bytes: usize) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while !text.is_empty() {
        let mut line_breaks = memchr::memchr_iter(b'\n', text.get(min_bytes..).unwrap_or_default());
        let end = line_breaks.find(|&offset| {
            let before =
                text[..min_bytes + offset].iter().rev().find(|byte| !b" \t\r".contains(byte));
            before != Some(&b'\\')
        });
        let (chunk, rest) = text.split_at(end.map_or(text.len(), |offset| min_bytes + offset + 1));
        text = rest;
        chunks.push(chunk);
    }
    chunks
}

/// Returns all of `arguments` as one name, which may contain spaces and be in any encoding.
pub(super) fn parse_name(arguments: Tokenizer<'_>) -> &[u8] {
    arguments.0.trim_ascii()
}

/// Removes a trailing `#` comment. The `#` may instead be part of the name, as in `Material #25`.
pub(super) fn strip_comment(name: &[u8]) -> &[u8] {
    let comment = name.windows(2).position(|pair| matches!(pair, [b' ' | b'\t', b'#']));
    name[..comment.unwrap_or(name.len())].trim_ascii()
}
