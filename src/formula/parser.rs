//! A recursive-descent parser. Its rules are listed from the lowest precedence to the highest.
//!
//! A condition compiles to a *margin*: a value that is positive where the condition holds.

use std::f64::consts::E;
use std::ops::Range;

use super::functions::Function;
use super::graph::NodeId;
use super::latex::IMPLICIT_OPEN;
use super::lexer::{Token, TokenKind};
use super::ops::{BinaryOp, UnaryOp};
use super::scope::{Binding, Scope};
use crate::{Error, Result, limits};

impl Scope<'_> {
    /// Parses a range of the source's tokens as one expression.
    pub fn parse_expression(&mut self, tokens: Range<usize>) -> Result<NodeId> {
        Parser::new(self, tokens).parse_to_end(Parser::parse_sum)
    }

    /// Parses an expression that may contain comparisons, and returns its margin.
    pub fn parse_condition(&mut self, tokens: Range<usize>) -> Result<NodeId> {
        Parser::new(self, tokens).parse_to_end(Parser::parse_condition)
    }

    /// Returns the value of `name`, parsing its definition on first use. `offset` locates an error.
    pub fn resolve_name(&mut self, name: &str, offset: usize) -> Result<NodeId> {
        match self.names.get_key_value(name).map(|(&name, binding)| (name, binding.clone())) {
            Some((_, Binding::Value(id))) => Ok(id),
            Some((name, Binding::Unparsed(body))) => {
                self.names.insert(name, Binding::InProgress);
                let id = self.parse_expression(body)?;
                self.bind(name, id);
                Ok(id)
            }
            Some(_) => Err(self.source.error_at(offset, format!("`{name}` is defined by itself"))),
            None => Err(self
                .source
                .error_at(offset, format!("`{name}` is unknown{}", self.suggest_fix(name)))),
        }
    }
}

struct Parser<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// The last is `TokenKind::End`, which is never consumed.
    tokens: Vec<Token>,
    next: usize,
    /// Whether a `|` after a value closes an absolute value, rather than opening one.
    in_absolute_value: bool,
}

type Rule<P> = fn(&mut P) -> Result<NodeId>;

impl<'s, 'a> Parser<'s, 'a> {
    fn new(scope: &'s mut Scope<'a>, range: Range<usize>) -> Self {
        let source_tokens = &scope.source.tokens;
        let mut tokens = Vec::new();
        for index in range.clone() {
            let Token { kind: TokenKind::Name(word), offset } = &source_tokens[index] else {
                tokens.push(source_tokens[index].clone());
                continue;
            };
            let before_power = source_tokens
                .get(index + 1)
                .is_some_and(|next| next.kind == TokenKind::Symbol('^'));
            let mut offset = *offset;
            for name in scope.split_word(word, before_power) {
                let kind = match name {
                    "and" => TokenKind::Symbol('&'),
                    "or" => TokenKind::Symbol('∨'),
                    _ => TokenKind::Name(name.into()),
                };
                tokens.push(Token { kind, offset });
                offset += name.chars().count();
            }
        }
        tokens.push(Token { kind: TokenKind::End, offset: scope.source.token_offset(range.end) });
        Self { scope, tokens, next: 0, in_absolute_value: false }
    }

    /// Applies `rule`, which must consume all the tokens.
    fn parse_to_end(mut self, rule: Rule<Self>) -> Result<NodeId> {
        let value = rule(&mut self)?;
        if *self.peek() == TokenKind::End { Ok(value) } else { Err(self.unexpected_token_error()) }
    }

    fn peek(&self) -> &TokenKind {
        &self.tokens[self.next].kind
    }

    /// Consumes the next token if it is one of `symbols`.
    fn consume_symbol(&mut self, symbols: &str) -> Option<char> {
        let &TokenKind::Symbol(symbol) = self.peek() else { return None };
        symbols.contains(symbol).then(|| {
            self.next += 1;
            symbol
        })
    }

    fn error(&self, index: usize, message: impl Into<String>) -> Error {
        self.scope.source.error_at(self.tokens[index].offset, message)
    }

    /// Returns the error for a token that cannot follow a complete value.
    fn unexpected_token_error(&self) -> Error {
        let message = match *self.peek() {
            TokenKind::Symbol(c @ (')' | ']' | '}')) => format!("this `{c}` closes nothing"),
            TokenKind::Symbol(',') => "a comma does not belong here; decimals take a point".into(),
            TokenKind::Symbol('<' | '>' | '&' | '∨') => {
                "a comparison belongs in `where`, outside brackets, as in `; where=x<1`".into()
            }
            TokenKind::Symbol('…' | '∈') => {
                "a range stands by itself, as in `; u=0..pi`".into()
            }
            TokenKind::Symbol('=') => "this `=` is one too many; put `;` between statements".into(),
            TokenKind::Symbol(c) => format!("`{c}` does not belong here"),
            _ => "an operator is missing before this number, such as `*` or `^`".into(),
        };
        self.error(self.next, message)
    }

    fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        self.scope.graph.binary(op, a, b)
    }

    fn parse_condition(&mut self) -> Result<NodeId> {
        self.parse_folded_list("∨", BinaryOp::Max, |parser| {
            parser.parse_folded_list("&", BinaryOp::And, Self::parse_comparison)
        })
    }

    fn parse_folded_list(
        &mut self,
        separator: &str,
        op: BinaryOp,
        rule: Rule<Self>,
    ) -> Result<NodeId> {
        let items = self.parse_separated(separator, rule)?;
        Ok(self.scope.graph.fold(op, &items))
    }

    fn parse_separated(&mut self, separator: &str, rule: Rule<Self>) -> Result<Vec<NodeId>> {
        let mut items = vec![rule(self)?];
        while self.consume_symbol(separator).is_some() {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    fn parse_comparison(&mut self) -> Result<NodeId> {
        let mut left = self.parse_sum()?;
        let mut margins = Vec::new();
        while let Some(symbol) = self.consume_symbol("<>") {
            let right = self.parse_sum()?;
            let operands = if symbol == '<' { [right, left] } else { [left, right] };
            margins.push(self.scope.graph.fold(BinaryOp::Sub, &operands));
            left = right;
        }
        Ok(if margins.is_empty() { left } else { self.scope.graph.fold(BinaryOp::And, &margins) })
    }

    fn parse_sum(&mut self) -> Result<NodeId> {
        let mut sum = self.parse_product()?;
        while let Some(symbol) = self.consume_symbol("+-") {
            let term = self.parse_product()?;
            sum = self.binary(if symbol == '+' { BinaryOp::Add } else { BinaryOp::Sub }, sum, term);
        }
        Ok(sum)
    }

    fn parse_product(&mut self) -> Result<NodeId> {
        let mut product = self.parse_signed(Self::parse_power)?;
        loop {
            let symbol = self.consume_symbol("*/%");
            if symbol.is_none() && !self.is_at_factor() {
                return Ok(product);
            }
            let factor = self.parse_signed(Self::parse_power)?;
            product = match symbol {
                Some(symbol @ ('/' | '%')) if self.is_at_factor() => {
                    let alternatives = format!("`(1{symbol}2)x` or `1{symbol}(2x)`");
                    return Err(self.ambiguity_error(&format!("1{symbol}2x"), &alternatives));
                }
                Some('/') => self.binary(BinaryOp::Div, product, factor),
                Some('%') => self.scope.graph.modulo(product, factor),
                _ => self.binary(BinaryOp::Mul, product, factor),
            };
        }
    }

    fn ambiguity_error(&self, form: &str, alternatives: &str) -> Error {
        self.error(self.next, format!("a form like `{form}` is ambiguous: write {alternatives}"))
    }

    /// Whether the next token starts an implicit multiplication, as in `2x`.
    fn is_at_factor(&self) -> bool {
        match *self.peek() {
            TokenKind::Name(_) | TokenKind::Symbol('(' | '[' | '{' | '√' | IMPLICIT_OPEN) => true,
            TokenKind::Symbol('|') => !self.in_absolute_value,
            _ => false,
        }
    }

    fn parse_signed(&mut self, rule: Rule<Self>) -> Result<NodeId> {
        let mut negative = false;
        while let Some(symbol) = self.consume_symbol("+-") {
            negative ^= symbol == '-';
        }
        let value = rule(self)?;
        Ok(if negative { self.scope.graph.unary(UnaryOp::Neg, value) } else { value })
    }

    /// All recursion passes through here, so this enforces the nesting limit.
    fn parse_power(&mut self) -> Result<NodeId> {
        let limit = limits::FORMULA_NESTING;
        if self.scope.depth as u64 > limit.max {
            let message = format!("this is past the limit of {} {}", limit.max, limit.what);
            return Err(self.error(self.next, message));
        }
        self.scope.depth += 1;
        let mut value = self.parse_atom()?;
        if self.consume_symbol("^").is_some() {
            let exponent = self.parse_signed(Self::parse_power)?;
            let is_followed_by_variable =
                matches!(self.peek(), TokenKind::Name(_)) && !self.is_at_function();
            let is_bare = !matches!(self.tokens[self.next - 1].kind, TokenKind::Symbol(_));
            if is_followed_by_variable
                && is_bare
                && self.scope.graph.constant_value(value) == Some(E)
            {
                return Err(self.ambiguity_error("e^2x", "`e^(2x)` or `e^2*x`"));
            }
            value = self.binary(BinaryOp::Pow, value, exponent);
        }
        self.scope.depth -= 1;
        Ok(value)
    }

    fn parse_atom(&mut self) -> Result<NodeId> {
        let start = self.next;
        match self.peek().clone() {
            TokenKind::Number(value) => {
                self.next += 1;
                Ok(self.scope.graph.constant(value))
            }
            TokenKind::Name(name) => {
                self.next += 1;
                match self.scope.get_function(&name) {
                    Some(function) => self.parse_call(&name, function),
                    None => self.parse_name_reference(&name),
                }
            }
            TokenKind::Symbol('(' | '[' | '{' | IMPLICIT_OPEN) => Ok(self.parse_enclosed("")?[0]),
            TokenKind::Symbol('|') => {
                let inner = self.parse_enclosed("")?[0];
                Ok(self.scope.graph.unary(UnaryOp::Abs, inner))
            }
            TokenKind::Symbol('√') => {
                self.next += 1;
                let is_bare = !matches!(self.peek(), TokenKind::Symbol(_));
                let inner = self.parse_power()?;
                if is_bare && self.is_at_factor() {
                    return Err(self.ambiguity_error("√2x", "`√(2x)` or `√2*x`"));
                }
                Ok(self.scope.graph.unary(UnaryOp::Sqrt, inner))
            }
            _ => Err(self.error(start, "a number, a name or a bracket is missing")),
        }
    }

    /// Parses the items between the next bracket or bar and its closing delimiter.
    fn parse_enclosed(&mut self, separator: &str) -> Result<Vec<NodeId>> {
        let start = self.next;
        let (open, close) = match self.consume_symbol("([{|⦅") {
            Some('(' | IMPLICIT_OPEN) => ('(', ")"),
            Some('[') => ('[', "]"),
            Some('{') => ('{', "}"),
            _ => ('|', "|"),
        };
        let outer = std::mem::replace(&mut self.in_absolute_value, open == '|');
        let items = self.parse_separated(separator, Self::parse_sum)?;
        self.in_absolute_value = outer;
        if self.consume_symbol(close).is_some() {
            Ok(items)
        } else if matches!(self.peek(), TokenKind::End | TokenKind::Symbol(')' | ']' | '}' | ';')) {
            Err(self.error(start, format!("this `{open}` has no `{close}` to close it")))
        } else {
            Err(self.unexpected_token_error())
        }
    }

    fn is_at_bracket(&self) -> bool {
        matches!(self.peek(), TokenKind::Symbol('(' | '[' | '{'))
    }

    /// Resolves the name just consumed. A name defined as `r(u) = ...` may be written as `r(u)`.
    fn parse_name_reference(&mut self, name: &str) -> Result<NodeId> {
        let offset = self.tokens[self.next - 1].offset;
        let parameters = self.scope.get_parameters(name);
        if self.is_at_bracket() {
            if !parameters.iter().zip(&self.tokens[self.next..]).all(|(a, b)| a.kind == b.kind) {
                let message = format!("`{name}` takes only the arguments that it was defined with");
                return Err(self.error(self.next, message));
            }
            self.next += parameters.len();
        }
        self.scope.resolve_name(name, offset)
    }

    fn parse_call(&mut self, name: &str, function: Function) -> Result<NodeId> {
        let start = self.next - 1;
        let exponent = self
            .consume_symbol("^")
            .map(|_| self.parse_signed(Self::parse_function_exponent))
            .transpose()?;
        if exponent.is_some_and(|id| self.scope.graph.constant_value(id) == Some(-1.0)) {
            self.next = start;
            return Err(self.ambiguity_error("sin^-1 x", "`asin(x)` or `1/sin(x)`"));
        }
        let mut arguments = if self.is_at_bracket() {
            self.parse_enclosed(",")?
        } else {
            vec![self.parse_bare_argument(name)?]
        };
        let (min_arguments, max_arguments) = function.arity();
        if !(min_arguments..=max_arguments).contains(&arguments.len()) {
            let count = match (min_arguments, max_arguments) {
                (1, _) => "1 argument".into(),
                (_, usize::MAX) => format!("{min_arguments} or more arguments"),
                _ => format!("{min_arguments} arguments"),
            };
            return Err(
                self.error(start, format!("`{name}` takes {count}, not {}", arguments.len()))
            );
        }
        if matches!(function, Function::Keys) {
            arguments.push(self.scope.resolve_name("t", self.tokens[start].offset)?);
        }
        let value = function.call(&mut self.scope.graph, &arguments);
        Ok(exponent.map_or(value, |exponent| self.binary(BinaryOp::Pow, value, exponent)))
    }

    /// Parses the `2` of `sin^2 u`.
    fn parse_function_exponent(&mut self) -> Result<NodeId> {
        if self.is_at_function() {
            return Err(self.error(self.next, "put this exponent in brackets"));
        }
        self.parse_atom()
    }

    fn is_at_function(&self) -> bool {
        matches!(self.peek(), TokenKind::Name(name) if self.scope.get_function(name).is_some())
    }

    /// Parses an argument without brackets, such as the `2u` of `cos 2u sin v`. It ends at a
    /// function, or at a bracket after a variable.
    fn parse_bare_argument(&mut self, name: &str) -> Result<NodeId> {
        if !self.is_at_factor()
            && !matches!(self.peek(), TokenKind::Number(_) | TokenKind::Symbol('-' | '|'))
        {
            return Err(self.error(self.next, format!("`{name}` needs an argument: `{name}(x)`")));
        }
        let mut argument = self.parse_signed(Self::parse_power)?;
        while self.is_at_factor()
            && !self.is_at_function()
            && (!self.is_at_bracket() || self.scope.graph.constant_value(argument).is_some())
        {
            let factor = self.parse_power()?;
            argument = self.binary(BinaryOp::Mul, argument, factor);
        }
        if *self.peek() == TokenKind::Symbol('/') {
            let alternatives = format!("`{name}(x/2)` or `{name}(x)/2`");
            return Err(self.ambiguity_error(&format!("{name} x/2"), &alternatives));
        }
        Ok(argument)
    }
}
