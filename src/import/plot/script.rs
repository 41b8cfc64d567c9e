//! Splits a plot's tokens into statements: definitions, range declarations and equations.

use std::ops::Range;

use crate::Result;
use crate::formula::{FormulaSource, TokenKind, is_function};

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];

/// A range of indices into the source's tokens.
pub(super) type TokenRange = Range<usize>;

/// `name = body`, or `name(u, v) = body`.
pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub head: TokenRange,
    pub body: TokenRange,
}

/// `name = from..to`, `from < name < to`, or `name ∈ [from, to]`.
pub(super) struct RangeDeclaration<'a> {
    pub name: &'a str,
    /// The index of the name's token.
    pub name_token: usize,
    pub endpoints: [TokenRange; 2],
}

/// `left = right`, or an expression by itself.
pub(super) struct Equation {
    pub left: TokenRange,
    pub right: Option<TokenRange>,
}

#[derive(Default)]
pub(super) struct Script<'a> {
    pub definitions: Vec<Definition<'a>>,
    pub ranges: Vec<RangeDeclaration<'a>>,
    pub equations: Vec<Equation>,
}

impl<'a> Script<'a> {
    pub fn new(source: &'a FormulaSource) -> Result<Self> {
        let mut script = Self::default();
        let mut start = 0;
        for end in
            split_top_level(source, 0..source.tokens.len(), ";,").into_iter().map(|part| part.end)
        {
            // A decimal comma is not a separator, so that the parser can report it.
            if !is_decimal_comma(source, end) {
                for clause in split_clauses(source, start..end) {
                    script.add_statement(source, clause)?;
                }
                start = end + 1;
            }
        }
        Ok(script)
    }

    fn add_statement(&mut self, source: &'a FormulaSource, statement: TokenRange) -> Result<()> {
        let sides = split_top_level(source, statement.clone(), "=");
        let last = sides[sides.len() - 1].clone();
        let starts_with_symbol =
            |symbol| source.tokens[last.start].kind == TokenKind::Symbol(symbol);
        let triple = parse_tuple::<3>(source, last.clone());
        // A Wolfram Language range, `{u, 0, Pi}`, after the shape.
        if let Some([name, from, to]) =
            triple.clone().filter(|_| sides.len() == 1 && starts_with_symbol('{'))
            && (!self.equations.is_empty()
                || AXES.iter().any(|axis| self.find_definition(axis).is_some()))
            && let Some(word) = parse_definition_name(source, name.clone())
        {
            return self.add_range(source, word, name.start, [from, to]);
        }
        let pair = parse_tuple::<2>(source, last.clone()).filter(|_| !starts_with_symbol('['));
        if let Some(parts) = triple.map(Vec::from).or(pair.map(Vec::from)) {
            // A vector defines the coordinates, whatever its name: `r(t) = (cos t, sin t, t)`.
            let mut coordinates = AXES.into_iter().zip(parts);
            return coordinates.try_for_each(|(name, body)| {
                self.define(source, Definition { name, head: body.start - 1..body.start, body })
            });
        }
        match &sides[..] {
            [_] => return self.add_relation(source, statement),
            // The name in `F(x, y, z) = ... = 0` is only a label.
            [label, left, right]
                if label.len() > 1 && parse_definition_name(source, label.clone()).is_some() =>
            {
                self.equations.push(Equation { left: left.clone(), right: Some(right.clone()) });
                return Ok(());
            }
            _ => {}
        }
        let left = sides[0].clone();
        let body = left.end + 1..statement.end;
        let Some(name) = parse_definition_name(source, left.clone()) else {
            self.equations.push(Equation { left, right: Some(body) });
            return Ok(());
        };
        if let [from, to] = &split_top_level(source, body.clone(), "…")[..] {
            return self.add_range(source, name, left.start, [from.clone(), to.clone()]);
        }
        self.define(source, Definition { name, head: left, body })
    }

    /// Adds a statement without `=`: a range in mathematical notation, or else a bare expression.
    fn add_relation(&mut self, source: &'a FormulaSource, statement: TokenRange) -> Result<()> {
        let previous_operands = |script: &Self| {
            let last = script.equations.last().filter(|last| last.right.is_none());
            last.map_or(Vec::new(), |last| split_top_level(source, last.left.clone(), "<"))
        };
        let split_at_symbol = |symbol| split_top_level(source, statement.clone(), symbol);
        let (mut names, endpoints) = match (
            &split_at_symbol("<")[..],
            &split_at_symbol("∈")[..],
            &previous_operands(self)[..],
        ) {
            ([from, name, to], ..) => (vec![name.clone()], [from.clone(), to.clone()]),
            // The second half of `0 < u, v < 1`.
            ([second, to], _, [from, first])
                if source.tokens[statement.start - 1].kind == TokenKind::Symbol(',') =>
            {
                self.equations.pop();
                (vec![first.clone(), second.clone()], [from.clone(), to.clone()])
            }
            (_, [name, set], _) => {
                let message = "a range needs two ends, as in `u ∈ [0, 2π]`";
                let endpoints = parse_tuple(source, set.clone());
                (vec![name.clone()], endpoints.ok_or_else(|| source.error(set.start, message))?)
            }
            _ => {
                self.equations.push(Equation { left: statement, right: None });
                return Ok(());
            }
        };
        // The `u` of `u, v ∈ [0, 1]`.
        while let Some(bare) =
            self.equations.pop_if(|equation| equation.right.is_none() && equation.left.len() == 1)
        {
            names.insert(0, bare.left);
        }
        names.into_iter().try_for_each(|tokens| {
            let message = "only a name has a range; other conditions go as in `; where=x+y<1`";
            let name = parse_definition_name(source, tokens.clone());
            let name = name.ok_or_else(|| source.error(tokens.start, message))?;
            self.add_range(source, name, tokens.start, endpoints.clone())
        })
    }

    fn define(&mut self, source: &FormulaSource, definition: Definition<'a>) -> Result<()> {
        let name = definition.name;
        if name != "where" && self.find_definition(name).is_some() {
            return Err(source.error(definition.head.start, format!("`{name}` is defined twice")));
        }
        self.definitions.push(definition);
        Ok(())
    }

    fn add_range(
        &mut self,
        source: &FormulaSource,
        name: &'a str,
        name_token: usize,
        endpoints: [TokenRange; 2],
    ) -> Result<()> {
        if self.find_range(name).is_some() {
            return Err(source.error(name_token, format!("`{name}` has two ranges")));
        }
        self.ranges.push(RangeDeclaration { name, name_token, endpoints });
        Ok(())
    }

    pub fn find_definition(&self, name: &str) -> Option<&Definition<'a>> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    pub fn find_range(&self, name: &str) -> Option<&RangeDeclaration<'a>> {
        self.ranges.iter().find(|range| range.name == name)
    }

    pub fn take_definition(&mut self, name: &str) -> Option<Definition<'a>> {
        let index = self.definitions.iter().position(|definition| definition.name == name)?;
        Some(self.definitions.remove(index))
    }
}

/// Whether token `index` is a comma directly between two numbers, as in `1,5`.
fn is_decimal_comma(source: &FormulaSource, index: usize) -> bool {
    let Some([before, comma, after]) = source.tokens.get(index.wrapping_sub(1)..index + 2) else {
        return false;
    };
    matches!(before.kind, TokenKind::Number(_))
        && matches!(after.kind, TokenKind::Number(_))
        && comma.kind == TokenKind::Symbol(',')
        && after.offset == comma.offset + 1
}

/// Splits at the conjunctions that join statements in prose. The body of `where=` is not split,
/// because `and` is an operator there.
fn split_clauses(source: &FormulaSource, tokens: TokenRange) -> Vec<TokenRange> {
    let mut parts = Vec::new();
    let mut start = tokens.start;
    for index in tokens.clone() {
        let TokenKind::Name(word) = &source.tokens[index].kind else { continue };
        if ["and", "for", "where", "with"].contains(&word.as_str()) {
            let is_defined = source
                .tokens
                .get(index + 1)
                .is_some_and(|token| token.kind == TokenKind::Symbol('='));
            parts.push(start..index);
            start = index + usize::from(!is_defined);
            if is_defined {
                break;
            }
        }
    }
    parts.push(start..tokens.end);
    parts.retain(|part| !part.is_empty());
    parts
}

/// Returns the items, if `tokens` are exactly `N` comma-separated items in brackets of any kind.
fn parse_tuple<const N: usize>(
    source: &FormulaSource,
    tokens: TokenRange,
) -> Option<[TokenRange; N]> {
    let depths = source.tokens[tokens.clone()].iter().scan(0, |depth, token| {
        *depth += get_depth_change(&token.kind);
        Some(*depth)
    });
    let inside = depths.take_while(|&depth| depth > 0).count();
    if inside == 0 || inside + 1 != tokens.len() {
        return None;
    }
    split_top_level(source, tokens.start + 1..tokens.end - 1, ",").try_into().ok()
}

/// Returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
fn get_depth_change(kind: &TokenKind) -> i32 {
    match kind {
        TokenKind::Symbol('(' | '[' | '{' | '⦅') => 1,
        TokenKind::Symbol(')' | ']' | '}') => -1,
        _ => 0,
    }
}

/// Splits at each of `separators` that is outside brackets. A `;` splits at any depth.
fn split_top_level(
    source: &FormulaSource,
    tokens: TokenRange,
    separators: &str,
) -> Vec<TokenRange> {
    let mut parts = Vec::new();
    let mut start = tokens.start;
    let mut depth = 0;
    for index in tokens.clone() {
        match source.tokens[index].kind {
            TokenKind::Symbol(symbol)
                if separators.contains(symbol) && (depth <= 0 || symbol == ';') =>
            {
                parts.push(start..index);
                start = index + 1;
                depth = 0;
            }
            ref other => depth += get_depth_change(other),
        }
    }
    parts.push(start..tokens.end);
    parts
}

/// Returns the name, if `tokens` are exactly `name` or `name(u, v)`.
fn parse_definition_name(source: &FormulaSource, tokens: TokenRange) -> Option<&str> {
    let kinds: Vec<_> = source.tokens[tokens].iter().map(|token| &token.kind).collect();
    let (name, parameters) = match &kinds[..] {
        [TokenKind::Name(name)] => (name, &[][..]),
        [TokenKind::Name(name), TokenKind::Symbol('('), inner @ .., TokenKind::Symbol(')')] => {
            (name, inner)
        }
        _ => return None,
    };
    let is_parameter = |pair: &[&TokenKind]| {
        matches!(pair, [TokenKind::Name(_)] | [TokenKind::Name(_), TokenKind::Symbol(',')])
    };
    (!is_function(name) && parameters.chunks(2).all(is_parameter)).then_some(name)
}
