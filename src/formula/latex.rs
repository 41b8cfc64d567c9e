//! Converts LaTeX to the plain formula syntax. Each character keeps its offset in the original
//! text, for error messages.

use crate::limits;

/// A character and its offset, in characters, in the original text.
#[derive(Clone, Copy)]
pub(super) struct PositionedChar {
    pub offset: usize,
    pub value: char,
}

/// Opens a group that the conversion inserted and the user did not write. `)` closes it.
pub(super) const IMPLICIT_OPEN: char = '⦅';

pub(super) struct LatexError {
    pub offset: usize,
    pub message: String,
}

impl LatexError {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }
}

/// Space-separated command names, and the plain text that replaces each of them.
const SYMBOLS: &[(&str, &str)] = &[
    ("cdot times ast", "*"),
    ("div", "/"),
    ("bmod", "%"),
    ("le leq leqslant lt", "<"),
    ("ge geq geqslant gt", ">"),
    ("in", "∈"),
    ("coloneqq equiv", "="),
    ("dots ldots", "…"),
    ("vert lvert rvert", "|"),
    ("lfloor", "⌊"),
    ("rfloor", "⌋"),
    ("lceil", "⌈"),
    ("rceil", "⌉"),
    ("langle", "("),
    ("rangle", ")"),
    ("lbrack", "["),
    ("rbrack", "]"),
    ("degree", "°"),
    ("varphi", " phi "),
    ("vartheta", " theta "),
    ("rho varrho", " ρ "),
    ("land wedge", " and "),
    ("lor vee", " or "),
    ("quad qquad", "\n"),
    ("( ) [ ] , : ; ! displaystyle textstyle limits nonumber notag rm", " "),
    ("left right big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr", ""),
];

/// Commands that only change the font of their argument.
const FONT_COMMANDS: &str =
    "operatorname mathrm mathbf mathit mathsf boldsymbol vec text textrm mbox mathop";

const GREEK_LETTERS: &str = "alpha beta gamma delta epsilon varepsilon zeta eta theta kappa lambda mu nu \
                       xi pi sigma tau phi chi psi omega ell Omega";

fn is_in_list(name: &str, names: &str) -> bool {
    names.split(' ').any(|candidate| candidate == name)
}

pub(super) fn collect_string(text: &[PositionedChar]) -> String {
    text.iter().map(|c| c.value).collect()
}

/// Converts `text` if it contains LaTeX markup, and otherwise returns it unchanged.
pub(super) fn convert_to_plain_text(
    text: Vec<PositionedChar>,
    is_function: fn(&str) -> bool,
) -> Result<Vec<PositionedChar>, LatexError> {
    let original = collect_string(&text);
    if !["\\", "$", "<math", "_{"].iter().any(|marker| original.contains(marker)) {
        return Ok(text);
    }
    // MediaWiki markup indents with colons.
    let indent = text.iter().take_while(|c| c.value == ':' || c.value.is_whitespace()).count();
    LatexConverter { rest: &text[indent..], is_function, depth: 0, row_separator: None }
        .convert_until(&[])
}

struct LatexConverter<'a> {
    rest: &'a [PositionedChar],
    is_function: fn(&str) -> bool,
    depth: u64,
    /// The replacement for `\\` inside an environment.
    row_separator: Option<&'static str>,
}

/// Appends `template`, with each `#` replaced by the next of `parts`. Its own characters get
/// `offset`.
fn expand_template(
    output: &mut Vec<PositionedChar>,
    offset: usize,
    template: &str,
    parts: &[&[PositionedChar]],
) {
    let mut parts = parts.iter();
    for c in template.chars() {
        match c {
            '#' => output.extend(parts.next().copied().unwrap_or_default()),
            _ => output.push(PositionedChar { offset, value: c }),
        }
    }
}

impl LatexConverter<'_> {
    /// Consumes `prefix` if the remaining text starts with it.
    fn consume(&mut self, prefix: &str) -> bool {
        let len = prefix.chars().count();
        let found = self.rest.iter().take(len).map(|c| c.value).eq(prefix.chars());
        self.rest = &self.rest[if found { len } else { 0 }..];
        found
    }

    fn consume_while(&mut self, predicate: impl Fn(char) -> bool) -> String {
        let len = self.rest.iter().take_while(|c| predicate(c.value)).count();
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        collect_string(taken)
    }

    /// Converts the text up to one of `terminators`, and consumes that. With no terminators,
    /// converts all the remaining text.
    fn convert_until(&mut self, terminators: &[&str]) -> Result<Vec<PositionedChar>, LatexError> {
        let mut output = Vec::new();
        let start = self.rest.first().map_or(0, |c| c.offset.saturating_sub(1));
        while !terminators.iter().any(|terminator| self.consume(terminator)) {
            if self.rest.is_empty() {
                let Some(terminator) = terminators.first() else { break };
                return Err(LatexError::new(
                    start,
                    format!("this has no `{terminator}` to close it"),
                ));
            }
            self.convert_item(&mut output)?;
        }
        Ok(output)
    }

    /// Converts a command's argument: a group without its braces, or one character or command.
    fn convert_argument(&mut self, offset: usize) -> Result<Vec<PositionedChar>, LatexError> {
        self.consume_while(char::is_whitespace);
        if self.consume("{") {
            return self.convert_until(&["}"]);
        }
        if self.rest.is_empty() {
            return Err(LatexError::new(offset, "this needs an argument in braces"));
        }
        let mut output = Vec::new();
        self.convert_item(&mut output).map(|()| output)
    }

    /// Converts one character, group or command. All recursion passes through here, so this
    /// enforces the nesting limit.
    fn convert_item(&mut self, output: &mut Vec<PositionedChar>) -> Result<(), LatexError> {
        let PositionedChar { offset, value: c } = self.rest[0];
        let limit = limits::FORMULA_NESTING;
        if self.depth > limit.max {
            let message = format!("this is past the limit of {} {}", limit.max, limit.what);
            return Err(LatexError::new(offset, message));
        }
        if self.consume("<math") || self.consume("</math") {
            self.consume_while(|c| c != '>');
            self.consume(">");
            output.push(PositionedChar { offset, value: '\n' });
            return Ok(());
        }
        self.rest = &self.rest[1..];
        self.depth += 1;
        match c {
            '\\' => self.convert_command(offset, output)?,
            '{' => {
                let inner = self.convert_until(&["}"])?;
                let text = collect_string(&inner);
                let template = match text.trim() {
                    text if text.is_empty() || text.contains(['=', '<', '>']) => "#",
                    text if text.starts_with(IMPLICIT_OPEN) => "⦅#)",
                    _ => "{#}",
                };
                expand_template(output, offset, template, &[&inner]);
            }
            '_' => {
                let mut subscript = self.convert_argument(offset)?;
                subscript.retain(|c| c.value != ' ');
                while output.pop_if(|c| c.value == ' ').is_some() {}
                expand_template(output, offset, "_# ", &[&subscript]);
            }
            '^' if self.consume("\\circ") || self.consume("{\\circ}") => {
                output.push(PositionedChar { offset, value: '°' });
            }
            '^' if self.rest.get(..2).is_some_and(is_integer) => {
                let message = "in LaTeX `x^23` is ambiguous: write `x^{23}` or `3x^2`";
                return Err(LatexError::new(offset, message));
            }
            '&' if self.row_separator.is_some() => {}
            '$' | '~' => output.push(PositionedChar { offset, value: ' ' }),
            _ => output.push(PositionedChar { offset, value: c }),
        }
        self.depth -= 1;
        Ok(())
    }

    /// Consumes the name after a backslash: a run of letters, or one other character.
    fn consume_command_name(&mut self) -> String {
        let mut name = self.consume_while(|c| c.is_ascii_alphabetic());
        if name.is_empty()
            && let [symbol, rest @ ..] = self.rest
        {
            name = symbol.value.to_string();
            self.rest = rest;
        }
        // The Wolfram Language writes `\[Theta]`.
        let len = self.rest.iter().take_while(|c| c.value.is_ascii_alphabetic()).count();
        if name == "[" && self.rest.get(len).is_some_and(|c| c.value == ']') {
            name = collect_string(&self.rest[..len]).to_lowercase();
            self.rest = &self.rest[len + 1..];
        }
        name
    }

    fn convert_command(
        &mut self,
        offset: usize,
        output: &mut Vec<PositionedChar>,
    ) -> Result<(), LatexError> {
        let name = self.consume_command_name();
        match &*name {
            "frac" | "dfrac" | "tfrac" | "cfrac" => {
                let numerator = self.convert_argument(offset)?;
                let denominator = self.convert_argument(offset)?;
                let before = output.iter().rev().map(|c| c.value).skip_while(|&c| c == ' ');
                let mut before = before.peekable();
                let follows_number = before.next_if(char::is_ascii_digit).is_some()
                    && !matches!(before.next(), Some('^' | '_'));
                if follows_number && is_integer(&numerator) && is_integer(&denominator) {
                    return Err(LatexError::new(offset, "write a mixed number as a decimal"));
                }
                expand_template(output, offset, "⦅(#)/(#))", &[&numerator, &denominator]);
            }
            "sqrt" if self.consume("[") => {
                let degree = self.convert_until(&["]"])?;
                expand_template(
                    output,
                    offset,
                    "⦅(#)^(1/(#)))",
                    &[&self.convert_argument(offset)?, &degree],
                );
            }
            "sqrt" => {
                expand_template(output, offset, " sqrt(#)", &[&self.convert_argument(offset)?]);
            }
            "log" if self.consume("_") => {
                let base = collect_string(&self.convert_argument(offset)?);
                match base.trim() {
                    "2" => expand_template(output, offset, " log2 ", &[]),
                    "10" => expand_template(output, offset, " log10 ", &[]),
                    "e" => expand_template(output, offset, " ln ", &[]),
                    _ => {
                        let message = "for another base, write `\\ln(x)/\\ln(b)`";
                        return Err(LatexError::new(offset, message));
                    }
                }
            }
            // `\log` is base 10 in Desmos, and base e in most articles.
            "log" => {
                let message = "`\\log` is ambiguous: write `\\ln` or `\\log_{10}`";
                return Err(LatexError::new(offset, message));
            }
            "begin" | "end" => self.convert_environment(offset, name == "begin", output)?,
            "\\" => {
                if self.consume("[") {
                    self.convert_until(&["]"])?;
                }
                expand_template(output, offset, self.row_separator.unwrap_or("\n"), &[]);
            }
            "{" => {
                let inner = self.convert_until(&["\\}", "\\right."])?;
                convert_escaped_braces(output, offset, &inner);
            }
            "left" | "right" if self.consume(".") => {}
            name if name.trim().is_empty() => output.push(PositionedChar { offset, value: ' ' }),
            name if is_in_list(name, FONT_COMMANDS) => {
                expand_template(output, offset, " # ", &[&self.convert_argument(offset)?]);
            }
            name if is_in_list(name, GREEK_LETTERS) || (self.is_function)(name) => {
                expand_template(output, offset, &format!(" {name} "), &[]);
            }
            name => {
                let symbol = SYMBOLS.iter().find(|(names, _)| is_in_list(name, names));
                let Some((_, replacement)) = symbol else {
                    let message = format!("LaTeX's `\\{name}` has no meaning in a formula");
                    return Err(LatexError::new(offset, message));
                };
                expand_template(output, offset, replacement, &[]);
            }
        }
        Ok(())
    }

    /// Converts `\begin` or `\end`. The rows of a column vector become tuple items, and those of
    /// any other environment become statements.
    fn convert_environment(
        &mut self,
        offset: usize,
        is_begin: bool,
        output: &mut Vec<PositionedChar>,
    ) -> Result<(), LatexError> {
        let name = collect_string(&self.convert_argument(offset)?);
        if is_begin && (name == "array" || name.starts_with("alignat") || name == "alignedat") {
            self.convert_argument(offset)?;
        }
        let is_vector = name == "pmatrix" || name == "bmatrix";
        self.row_separator = Some(if is_vector && is_begin { "," } else { "\n" });
        let replacement = match (is_vector, is_begin) {
            (false, _) => "\n",
            (true, true) => "(",
            (true, false) => ")",
        };
        expand_template(output, offset, replacement, &[]);
        Ok(())
    }
}

fn is_integer(text: &[PositionedChar]) -> bool {
    text.iter().all(|c| c.value.is_ascii_digit())
}

/// Converts the contents of `\{ \}`: a system of equations, a Desmos restriction, or a group.
fn convert_escaped_braces(
    output: &mut Vec<PositionedChar>,
    offset: usize,
    inner: &[PositionedChar],
) {
    let text = collect_string(inner).replace("<=", "<").replace(">=", ">");
    let sides: Vec<_> = text.split('<').map(str::trim).collect();
    let is_range = matches!(sides[..], [from, name, to] if !text.contains(',')
        && (name.len() == 1 || is_in_list(name, GREEK_LETTERS))
        && ![from, to].iter().any(|endpoint| endpoint.contains(['x', 'y', 'z'])));
    if text.contains('=') || is_range {
        expand_template(output, offset, ";#;", &[inner]);
    } else if text.contains(['<', '>']) {
        expand_template(output, offset, ";where=", &[]);
        let mut depth = 0;
        for &c in inner {
            depth += i32::from("([{⦅".contains(c.value)) - i32::from(")]}".contains(c.value));
            if c.value == ',' && depth == 0 {
                expand_template(output, c.offset, " or ", &[]);
            } else {
                output.push(c);
            }
        }
        output.push(PositionedChar { offset, value: ';' });
    } else {
        expand_template(output, offset, "(#)", &[inner]);
    }
}
