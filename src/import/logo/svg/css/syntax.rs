//! CSS tokenisation that respects brackets, strings and escapes. *Top level* means outside all
//! brackets.

use std::cell::Cell;

use svgtypes::{Length, LengthUnit};

use crate::{Result, limits};

/// Counts steps of work that a small file could make excessive, such as selector matching.
#[derive(Default)]
pub(crate) struct StepBudget(Cell<u64>);

impl StepBudget {
    /// Adds `steps`, and returns whether the total is still within `limits::SVG_STYLING`.
    pub fn consume(&self, steps: usize) -> bool {
        self.0.set(self.0.get() + steps as u64);
        self.0.get() <= limits::SVG_STYLING.max
    }

    pub fn check(&self) -> Result<()> {
        limits::SVG_STYLING.check(self.0.get())
    }
}

/// Yields the byte offset, character and bracket depth of each character outside strings and
/// escapes. A bracket's depth excludes itself.
fn scan(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut depth = 0_usize;
    let mut quote = None;
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(offset, c)| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            _ if quote.is_some() => quote = quote.filter(|&quote| c != quote && c != '\n'),
            '"' | '\'' => quote = Some(c),
            '(' | '[' | '{' => {
                depth += 1;
                return Some((offset, c, depth - 1));
            }
            _ => {
                depth = depth.saturating_sub(matches!(c, ')' | ']' | '}').into());
                return Some((offset, c, depth));
            }
        }
        None
    })
}

/// Rejects brackets nested deeply enough to overflow the stack.
pub(super) fn check_nesting(text: &str) -> Result<()> {
    limits::CSS_NESTING.check(scan(text).map(|(.., depth)| depth).max().unwrap_or(0))
}

pub(super) fn strip_comments(mut text: &str) -> String {
    let mut output = String::new();
    while let Some((offset, ..)) =
        scan(text).find(|&(offset, c, _)| c == '/' && text[offset..].starts_with("/*"))
    {
        output += &text[..offset];
        text = text[offset + 2..].split_once("*/").map_or("", |(_, rest)| rest);
    }
    output + text
}

/// Returns the offset of the first top-level character that satisfies `predicate`.
pub(super) fn find_top_level(text: &str, predicate: impl Fn(char) -> bool) -> Option<usize> {
    scan(text).find(|&(_, c, depth)| depth == 0 && predicate(c)).map(|(offset, ..)| offset)
}

/// Returns the offset of the first call of the function `name`, at any depth.
pub(super) fn find_function(text: &str, name: &str) -> Option<usize> {
    let starts = scan(text)
        .filter(|&(_, c, _)| c == '(')
        .filter_map(|(offset, ..)| offset.checked_sub(name.len()));
    starts.into_iter().find(|&offset| {
        text.get(offset..offset + name.len())
            .is_some_and(|candidate| candidate.eq_ignore_ascii_case(name))
    })
}

/// Splits `text` at each top-level `separator`, and trims the parts.
pub(crate) fn split_top_level(text: &str, separator: char) -> Vec<&str> {
    let ends =
        scan(text).filter(|&(_, c, depth)| depth == 0 && c == separator).map(|(offset, ..)| offset);
    let mut start = 0;
    let part = |end: usize| text[std::mem::replace(&mut start, end + 1)..end].trim();
    ends.chain([text.len()]).map(part).collect()
}

/// Splits `text` into component values, at top-level whitespace and after closing parentheses.
pub(crate) fn split_components(mut text: &str) -> Vec<&str> {
    let mut components = Vec::new();
    while !text.is_empty() {
        let end = find_top_level(text, |c| c.is_ascii_whitespace() || c == ')');
        let (component, rest) = text.split_at(end.map_or(text.len(), |end| end + 1));
        components.extend(Some(component.trim()).filter(|component| !component.is_empty()));
        text = rest;
    }
    components
}

/// Returns the contents of the bracket that `text` starts with, and the text after it.
pub(super) fn split_block(text: &str) -> (&str, &str) {
    let end = find_top_level(text, |c| matches!(c, ')' | ']' | '}'));
    end.map_or((&text[1..], ""), |end| (&text[1..end], &text[end + 1..]))
}

/// Returns the lowercase name and the arguments of a function call.
pub(crate) fn parse_function(component: &str) -> Option<(String, &str)> {
    let (name, arguments) = component.strip_suffix(')')?.split_once('(')?;
    Some((name.to_ascii_lowercase(), arguments))
}

/// Returns the unescaped identifier that `text` starts with, and the text after it.
pub(super) fn parse_identifier(mut text: &str) -> (String, &str) {
    let mut name = String::new();
    loop {
        let mut chars = text.chars();
        match chars.next() {
            Some('\\') => {
                let rest = chars.as_str();
                let digits = rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
                if let Ok(code) = u32::from_str_radix(&rest[..digits], 16) {
                    name.extend(char::from_u32(code));
                    chars = rest[digits..].strip_prefix(' ').unwrap_or(&rest[digits..]).chars();
                } else {
                    name.extend(chars.next());
                }
            }
            Some(c) if c.is_alphanumeric() || c == '-' || c == '_' || !c.is_ascii() => name.push(c),
            _ => return (name, text),
        }
        text = chars.as_str();
    }
}

/// Parses a length to pixels. A percentage is relative to `percentage_basis`.
pub(crate) fn parse_length(text: &str, percentage_basis: f32) -> Option<f32> {
    let Length { number, unit } = text.trim().replace("rem", "em").parse().ok()?;
    let unit = match unit {
        LengthUnit::None | LengthUnit::Px => 1.0,
        LengthUnit::Em | LengthUnit::Pc => 16.0,
        LengthUnit::Ex => 8.0,
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Percent => percentage_basis / 100.0,
    };
    Some(number as f32 * unit).filter(|pixels| pixels.is_finite())
}
