//! A tokenizer for the text model formats.
//!
//! A *token* is a run of bytes between *separators*: spaces, control characters and backslashes. A
//! `#` at the start of a token begins a comment.

use std::borrow::Cow;

use glam::DVec3;

use crate::error::invalid;
use crate::{Error, Result, input};

/// An iterator over tokens. The field is the unread input.
#[derive(Clone, Copy)]
pub(super) struct Tokenizer<'a>(pub &'a [u8]);

/// A backslash is a separator because it is OBJ's line continuation.
#[inline]
pub(super) fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == b'\\'
}

#[expect(clippy::copy_iterator, reason = "parsers copy the tokenizer for lookahead")]
impl<'a> Iterator for Tokenizer<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        self.skip_separators();
        let token_len = self.0.iter().take_while(|&&byte| !is_separator(byte)).count();
        let (token, rest) = self.0.split_at(token_len);
        self.0 = rest;
        (!token.is_empty()).then_some(token)
    }
}

impl Tokenizer<'_> {
    #[inline]
    pub fn skip_separators(&mut self) {
        while let [first, rest @ ..] = self.0
            && is_separator(*first)
        {
            self.0 = rest;
        }
    }

    /// Skips separators, and returns whether the input has ended or a comment follows.
    #[inline]
    pub fn is_at_end(&mut self) -> bool {
        self.skip_separators();
        matches!(self.0, [] | [b'#', ..])
    }

    #[inline]
    pub fn read_number(&mut self) -> Result<f64> {
        self.skip_separators();
        match fast_float2::parse_partial(self.0) {
            Ok((number, len))
                if self.0.get(len).is_none_or(|&byte| is_separator(byte) || byte == b'#') =>
            {
                self.0 = &self.0[len..];
                Ok(number)
            }
            _ => self.read_number_with_decimal_comma(),
        }
    }

    /// Reads a number such as `1,5`, as written by locale-dependent exporters.
    fn read_number_with_decimal_comma(&mut self) -> Result<f64> {
        let mut lookahead = *self;
        let token = lookahead.next().unwrap_or_default();
        let normalized: Vec<_> =
            token.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        let number = fast_float2::parse(normalized)
            .map_err(|_| self.unexpected_token_error("a number such as 1.5"))?;
        *self = lookahead;
        Ok(number)
    }

    pub fn skip_line(&mut self) {
        self.0 = &self.0[memchr::memchr2(b'\n', b'\r', self.0).unwrap_or(self.0.len())..];
    }

    /// Whether only separators remain on the current line.
    pub fn is_at_line_end(self) -> bool {
        let is_line_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        self.0
            .iter()
            .find(|byte| is_line_break(byte) || !is_separator(**byte))
            .is_none_or(is_line_break)
    }

    #[inline]
    pub fn read_position(&mut self) -> Result<DVec3> {
        check_finite(DVec3::new(self.read_number()?, self.read_number()?, self.read_number()?))
    }

    /// Returns an error that names `expected` and the next token.
    #[cold]
    pub fn unexpected_token_error(mut self, expected: &str) -> Error {
        match self.next() {
            Some(token) => invalid!("expected {expected}, but found `{}`", format_excerpt(token)),
            None => invalid!("expected {expected}, but found nothing: is the file cut short?"),
        }
    }
}

#[inline]
pub(super) fn check_finite(position: DVec3) -> Result<DVec3> {
    if position.is_finite() { Ok(position) } else { Err(invalid!("a position is not finite")) }
}

/// Strips a byte-order mark and transcodes to UTF-8. Input without one is unchanged, so that names
/// in a legacy encoding stay distinct.
pub(super) fn decode_bom(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, len)) if encoding == encoding_rs::UTF_8 => bytes[len..].into(),
        Some(_) => input::decode_text(bytes).into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

/// Returns the first 40 characters of `bytes`, escaped for use in a message.
pub(super) fn format_excerpt(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).chars().take(40).flat_map(char::escape_debug).collect()
}

/// Prefixes `error` with the line number of `slice`, which must be a subslice of `text`.
#[cold]
pub(super) fn add_line_number(text: &[u8], slice: &[u8], error: Error) -> Error {
    let before = &text[..slice.as_ptr().addr() - text.as_ptr().addr()];
    let [line_feeds, carriage_returns] =
        [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, before).count());
    error.with_location(format!("line {}", line_feeds.max(carriage_returns) + 1))
}
