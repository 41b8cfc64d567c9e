//! The lexer. It normalises Unicode, LaTeX and other languages' spellings of each symbol to one
//! token.

use super::functions::is_function;
use super::latex::{self, PositionedChar};
use crate::{Error, Result, limits};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TokenKind {
    Number(f64),
    Name(String),
    /// One of `+ - * / % ^ √ | , ; = < > & ∈`, a bracket, or `…` for a range.
    Symbol(char),
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// The offset in the original text, in characters.
    pub offset: usize,
}

impl Token {
    /// The token's text, if it is a name.
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            TokenKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

/// A formula's text, and its tokens.
#[derive(Debug)]
pub(crate) struct FormulaSource {
    text: Vec<char>,
    pub tokens: Vec<Token>,
}

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

impl FormulaSource {
    pub fn new(text: &str) -> Result<Self> {
        limits::FORMULA_LENGTH.check(text.chars().count())?;
        let mut source = Self { text: text.chars().collect(), tokens: Vec::new() };
        let normalized = text
            .chars()
            .enumerate()
            .filter_map(|(offset, c)| Some(PositionedChar { offset, value: normalize_char(c)? }));
        let plain =
            latex::convert_to_plain_text(strip_plot_command(normalized.collect()), is_function)
                .map_err(|error| source.error_at(error.offset, error.message))?;
        let (offsets, chars): (Vec<_>, Vec<_>) =
            plain.into_iter().map(|c| (c.offset, c.value)).unzip();
        let mut i = 0;
        let mut depth = 0;
        while i < chars.len() {
            let offset = offsets[i];
            let (kinds, len) =
                scan_tokens(&chars[i..]).map_err(|message| source.error_at(offset, message))?;
            depth += i32::from("([{⦅".contains(chars[i])) - i32::from(")]}".contains(chars[i]));
            if chars[i] == '\n' && depth == 0 && source.is_statement_complete(&chars[i..]) {
                source.tokens.push(Token { kind: TokenKind::Symbol(';'), offset });
            }
            source.tokens.extend(kinds.into_iter().map(|kind| Token { kind, offset }));
            i += len;
        }
        source.lowercase_axis_names();
        Ok(source)
    }

    /// Treats `X`, `Y` and `Z`, the usual names of grids in Python and MATLAB, as the axes, unless
    /// the formula uses the lowercase names or `r`.
    fn lowercase_axis_names(&mut self) {
        let mut names = self.tokens.iter().filter_map(Token::name);
        if names.any(|name| name == "r" || name.contains(['x', 'y', 'z']) && !is_function(name)) {
            return;
        }
        for token in &mut self.tokens {
            if let TokenKind::Name(name) = &mut token.kind
                && matches!(&**name, "X" | "Y" | "Z")
            {
                name.make_ascii_lowercase();
            }
        }
    }

    /// Whether the line break at the start of `rest` ends a statement. It does not next to an
    /// operator, or at the start or end of the text.
    fn is_statement_complete(&self, rest: &[char]) -> bool {
        let next = rest.iter().find(|c| !c.is_whitespace());
        let next_line = rest.iter().skip_while(|c| c.is_whitespace()).take_while(|&&c| c != '\n');
        let is_continued = match next {
            Some('-') => !next_line.into_iter().any(|c| "=<≤".contains(*c)),
            Some(&c) => "+*/^=".contains(c),
            None => true,
        };
        let expects_operand =
            |last: &Token| matches!(last.kind, TokenKind::Symbol(c) if !")]}|".contains(c));
        !is_continued && !self.tokens.last().is_none_or(expects_operand)
    }

    /// Returns the offset of token `index`, or the length of the text if there is no such token.
    pub(super) fn token_offset(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(self.text.len(), |token| token.offset)
    }

    /// Returns an error that points at token `index`.
    pub fn error(&self, index: usize, message: impl Into<String>) -> Error {
        self.error_at(self.token_offset(index), message)
    }

    pub(super) fn error_at(&self, offset: usize, message: impl Into<String>) -> Error {
        // Control characters become spaces, so that the caret lines up under a single line.
        let text = self.text.iter().map(|&c| if c.is_control() { ' ' } else { c }).collect();
        Error::Formula { text, column: offset + 1, problem: message.into() }
    }
}

/// Returns only the arguments, if `text` is a Wolfram Language plot command.
fn strip_plot_command(text: Vec<PositionedChar>) -> Vec<PositionedChar> {
    let open = text.iter().position(|c| c.value == '[').unwrap_or(0);
    let close =
        text.iter().rposition(|c| !c.value.is_whitespace()).filter(|&i| text[i].value == ']');
    let command = latex::collect_string(&text[..open]);
    let plots = ["Plot3D", "ParametricPlot", "ParametricPlot3D", "ContourPlot3D"];
    match close {
        Some(close) if plots.contains(&command.trim()) => text[open + 1..close].to_vec(),
        _ => text,
    }
}

/// Returns the canonical form of `c`, or `None` for an invisible formatting character.
fn normalize_char(c: char) -> Option<char> {
    Some(match c {
        '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{feff}'
        | '\u{2060}'
        | '\u{2066}'..='\u{2069}' => return None,
        '\u{2061}' | '\u{2062}' => ' ',
        '\r' | '\u{2028}' | '\u{2029}' => '\n',
        '−' | '‐'..='—' => '-',
        '×' | '·' | '⋅' | '∙' | '∗' | '•' => '*',
        '÷' | '∕' | '⁄' => '/',
        '∣' => '|',
        'ϕ' | '𝜑' | '𝜙' => 'φ',
        'ϑ' | '𝜃' => 'θ',
        '𝜋' => 'π',
        'ℎ' => 'h',
        '𝐴'..='𝑍' => char::from(b'A' + (c as u32 - '𝐴' as u32) as u8),
        '𝑎'..='𝑧' => char::from(b'a' + (c as u32 - '𝑎' as u32) as u8),
        '！'..='～' => char::from(b'!' + (c as u32 - '！' as u32) as u8),
        _ => c,
    })
}

/// Returns the tokens at the start of `rest`, and the number of characters that they span.
fn scan_tokens(rest: &[char]) -> Result<(Vec<TokenKind>, usize), String> {
    let symbol = |symbol, len| Ok((vec![TokenKind::Symbol(symbol)], len));
    let name = |name: &str| Ok((vec![TokenKind::Name(name.into())], 1));
    let function_call =
        |name: &str| Ok((vec![TokenKind::Name(name.into()), TokenKind::Symbol('(')], 1));
    let fraction = |value| Ok((vec![TokenKind::Number(value)], 1));
    match *rest {
        ['.', '.', '.', ..] => symbol('…', 3),
        ['.', '.', ..] => symbol('…', 2),
        ['0'..='9', ..] | ['.', '0'..='9', ..] => scan_number(rest),
        // A full stop that ends the sentence around the formula.
        ['.'] | ['.', '\n' | ' ' | ';', ..] => Ok((vec![], 1)),
        ['*', '*', ..] => symbol('^', 2),
        // A leading dot marks MATLAB's element-wise operators.
        ['.', c @ ('*' | '/' | '^'), ..]
        | [c @ ('<' | '>' | '='), '=', ..]
        | [c @ '&', '&', ..] => symbol(c, 2),
        [':', '=', ..] => symbol('=', 2),
        ['≤' | '⩽', ..] => symbol('<', 1),
        ['≥' | '⩾', ..] => symbol('>', 1),
        ['π', ..] => name("pi"),
        ['τ', ..] => name("tau"),
        ['θ', ..] => name("theta"),
        ['φ', ..] => name("phi"),
        ['∛', ..] => name("cbrt"),
        ['⌊', ..] => function_call("floor"),
        ['⌈', ..] => function_call("ceil"),
        ['⌋' | '⌉', ..] => symbol(')', 1),
        ['½', ..] => fraction(0.5),
        ['⅓', ..] => fraction(1.0 / 3.0),
        ['⅔', ..] => fraction(2.0 / 3.0),
        ['¼', ..] => fraction(0.25),
        ['¾', ..] => fraction(0.75),
        [c, ..] if "+-*/%^√|,;=<>&∈()[]{}⦅…".contains(c) => symbol(c, 1),
        [c, ..] if c == '⁻' || SUPERSCRIPTS.contains(c) => scan_superscript(rest),
        [c, ..] if c.is_whitespace() => Ok((vec![], 1)),
        [c, ..] if c.is_alphabetic() => scan_name(rest),
        _ => Err(format!("`{}` has no meaning in a formula", rest[0].escape_debug())),
    }
}

/// Returns the index after the name that begins at `start`.
fn find_name_end(text: &[char], start: usize) -> usize {
    let tail = text[start + 1..]
        .iter()
        .take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '₀'..='₉'));
    start + 1 + tail.count()
}

/// Scans a name, dropping a module prefix such as `np.`.
fn scan_name(rest: &[char]) -> Result<(Vec<TokenKind>, usize), String> {
    let mut len = find_name_end(rest, 0);
    let mut name: String = rest[..len].iter().collect();
    let is_module = ["np", "numpy", "math", "Math"].contains(&&*name);
    if is_module && matches!(rest[len..], ['.', c, ..] if c.is_alphabetic()) {
        name =
            rest[len + 1..find_name_end(rest, len + 1)].iter().collect::<String>().to_lowercase();
        len = find_name_end(rest, len + 1);
        if name == "sinc" {
            return Err("NumPy's `sinc(x)` is `sinc(pi*x)` here: write that".into());
        }
    } else if rest.get(len) != Some(&'[') {
        return Ok((vec![TokenKind::Name(name)], len));
    }
    // Wolfram Language functions are capitalised, and some of those and of NumPy's have other
    // names.
    let canonical_name = match &*name.to_lowercase() {
        "power" => "pow".into(),
        "absolute" | "fabs" => "abs".into(),
        "maximum" => "max".into(),
        "minimum" => "min".into(),
        "arctan2" => "atan2".into(),
        "clip" => "clamp".into(),
        "ceiling" => "ceil".into(),
        "cuberoot" => "cbrt".into(),
        lower if is_function(lower) => lower.into(),
        _ => name,
    };
    Ok((vec![TokenKind::Name(canonical_name)], len))
}

fn scan_number(rest: &[char]) -> Result<(Vec<TokenKind>, usize), String> {
    let skip_digits =
        |from: usize| from + rest[from..].iter().take_while(|c| c.is_ascii_digit()).count();
    let mut len = skip_digits(0);
    if rest[len..].starts_with(&['.']) && !rest[len..].starts_with(&['.', '.']) {
        len = skip_digits(len + 1);
    }
    match rest[len..] {
        ['e' | 'E', '0'..='9', ..] | ['e' | 'E', '+' | '-', '0'..='9', ..] => {
            len = skip_digits(len + 2);
        }
        ['½' | '⅓' | '⅔' | '¼' | '¾', ..] => {
            return Err("write a mixed number as a decimal".into());
        }
        _ => {}
    }
    let text: String = rest[..len].iter().collect();
    let value = text.parse().ok().filter(|value: &f64| value.is_finite());
    let value = value.ok_or("this number is too large")?;
    Ok(match rest[len..] {
        ['°', ..] => (vec![TokenKind::Number(value.to_radians())], len + 1),
        _ => (vec![TokenKind::Number(value)], len),
    })
}

fn scan_superscript(rest: &[char]) -> Result<(Vec<TokenKind>, usize), String> {
    let sign_len = usize::from(rest[0] == '⁻');
    let digits: Vec<_> = rest[sign_len..]
        .iter()
        .map_while(|&c| SUPERSCRIPTS.chars().position(|digit| digit == c))
        .collect();
    if digits.is_empty() {
        return Err("write this power with `^`, as in `e^(-x)`".into());
    }
    let magnitude = digits.iter().fold(0.0, |magnitude, &digit| magnitude * 10.0 + digit as f64);
    let exponent = if sign_len == 1 { -magnitude } else { magnitude };
    Ok((vec![TokenKind::Symbol('^'), TokenKind::Number(exponent)], sign_len + digits.len()))
}
