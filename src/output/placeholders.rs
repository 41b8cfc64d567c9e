//! The placeholders `{name}`, `{path}` and `{theme}`, in output paths and captions.
//!
//! A *template* is text that may contain placeholders. `{{word}}` is the literal text `{word}`.

use unicode_normalization::UnicodeNormalization;

use crate::Result;
use crate::error::{format_suggestion, invalid};

/// The value of each placeholder.
#[derive(Clone, Debug, Default)]
pub struct Placeholders {
    /// The shape's name.
    pub name: String,
    /// The shape's name, prefixed with its subdirectories below the input directory.
    pub path: String,
    /// The theme's name.
    pub theme: String,
}

/// One piece of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Literal(String),
    Name,
    Path,
    Theme,
}

const PLACEHOLDER_NAMES: [&str; 3] = ["name", "path", "theme"];

impl Placeholders {
    /// Expands a path. An unknown word in braces is an error.
    pub fn expand_path(&self, template: &str) -> Result<String> {
        let tokens = parse_path_template(template)?;
        Ok(tokens.iter().map(|token| self.get_value(token)).collect())
    }

    /// Expands a caption. An unknown word in braces is literal text, unless it looks like a
    /// misspelt placeholder.
    pub fn expand_caption(&self, template: &str) -> Result<String> {
        let tokens =
            parse_template(template, |word| !format_suggestion(word, PLACEHOLDER_NAMES).is_empty())
                .map_err(|error| error.with_option("caption"))?;
        // macOS stores file names in NFD, and a combining mark cannot fill a cell of its own.
        let composed = Self {
            name: self.name.nfc().collect(),
            path: self.path.nfc().collect(),
            theme: self.theme.clone(),
        };
        Ok(tokens.iter().map(|token| composed.get_value(token)).collect())
    }

    fn get_value<'a>(&'a self, token: &'a Token) -> &'a str {
        match token {
            Token::Literal(text) => text,
            Token::Name => &self.name,
            Token::Path => &self.path,
            Token::Theme => &self.theme,
        }
    }
}

pub(super) fn parse_path_template(template: &str) -> Result<Vec<Token>> {
    parse_template(template, |_| true)
}

/// Splits `template` into tokens. Braces around a word that fails `is_placeholder` are literal.
fn parse_template(template: &str, is_placeholder: fn(&str) -> bool) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut literal = String::new();
    let mut remainder = template;
    while let Some(character) = remainder.chars().next() {
        let escaped = split_word(remainder, "{{", "}}").filter(|(word, _)| is_placeholder(word));
        let placeholder = split_word(remainder, "{", "}").filter(|(word, _)| is_placeholder(word));
        if let Some((word, suffix)) = escaped {
            literal.extend(["{", word, "}"]);
            remainder = suffix;
        } else if let Some((word, suffix)) = placeholder {
            tokens.push(Token::Literal(std::mem::take(&mut literal)));
            tokens.push(parse_placeholder(word)?);
            remainder = suffix;
        } else {
            literal.push(character);
            remainder = &remainder[character.len_utf8()..];
        }
    }
    tokens.push(Token::Literal(literal));
    Ok(tokens)
}

/// If `text` starts with a word between `open` and `close`, returns it and the text after `close`.
fn split_word<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str)> {
    let inner = text.strip_prefix(open)?;
    let word_length =
        inner.find(|character: char| !character.is_alphanumeric() && !"-_".contains(character))?;
    let (word, suffix) = inner.split_at(word_length);
    (!word.is_empty()).then_some((word, suffix.strip_prefix(close)?))
}

fn parse_placeholder(word: &str) -> Result<Token> {
    match word {
        "name" => Ok(Token::Name),
        "path" => Ok(Token::Path),
        "theme" => Ok(Token::Theme),
        _ => Err(invalid!(
            "{{{word}}} is not one of the placeholders {{name}}, {{path}} and {{theme}} (for the \
             text itself, write {{{{{word}}}}}){}",
            format_suggestion(word, PLACEHOLDER_NAMES)
        )),
    }
}
