//! Name resolution: functions, constants, variables and the user's definitions.

use std::collections::BTreeMap;
use std::f64::consts::{E, PI, TAU};
use std::ops::Range;

use super::functions::{FUNCTIONS, Function, OVERRIDABLE_FUNCTIONS};
use super::graph::{ExpressionGraph, NodeId};
use super::lexer::{FormulaSource, Token, TokenKind};
use crate::error::format_suggestion;

#[derive(Clone)]
pub(super) enum Binding {
    Function(Function),
    Value(NodeId),
    /// The tokens of a definition, which is parsed on first use.
    Unparsed(Range<usize>),
    /// A definition that is being parsed. A reference to it is circular.
    InProgress,
}

/// The name bindings of one formula, and the graph of the expressions parsed so far.
pub(crate) struct Scope<'a> {
    pub graph: ExpressionGraph,
    pub source: &'a FormulaSource,
    pub(super) names: BTreeMap<&'a str, Binding>,
    /// The tokens of `(u, v)` in a definition such as `r(u, v) = ...`.
    parameters: BTreeMap<&'a str, Range<usize>>,
    pub(super) depth: usize,
}

impl<'a> Scope<'a> {
    pub fn new(source: &'a FormulaSource) -> Self {
        let mut graph = ExpressionGraph::default();
        let mut names = BTreeMap::new();
        for &(aliases, function) in FUNCTIONS.iter().chain(OVERRIDABLE_FUNCTIONS) {
            names.extend(aliases.iter().map(|&name| (name, Binding::Function(function))));
        }
        for (name, value) in [("pi", PI), ("tau", TAU), ("e", E), ("Pi", PI), ("E", E)] {
            names.insert(name, Binding::Value(graph.constant(value)));
        }
        Self { graph, source, names, parameters: BTreeMap::new(), depth: 0 }
    }

    pub fn declare_variable(&mut self, name: &'a str) -> NodeId {
        let id = self.graph.variable();
        self.bind(name, id);
        id
    }

    pub fn bind(&mut self, name: &'a str, value: NodeId) {
        self.names.insert(name, Binding::Value(value));
    }

    pub fn define(&mut self, name: &'a str, parameters: Range<usize>, body: Range<usize>) {
        self.names.insert(name, Binding::Unparsed(body));
        self.parameters.insert(name, parameters);
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// Whether `name` has a definition that nothing has used.
    pub fn is_unused(&self, name: &str) -> bool {
        matches!(self.names.get(name), Some(Binding::Unparsed(_)))
    }

    pub(super) fn get_function(&self, name: &str) -> Option<Function> {
        if let Some(&Binding::Function(function)) = self.names.get(name) {
            Some(function)
        } else {
            None
        }
    }

    pub(super) fn get_parameters(&self, name: &str) -> &'a [Token] {
        self.parameters.get(name).map_or(&[], |tokens| &self.source.tokens[tokens.clone()])
    }

    /// Returns a suffix for the error message about the unknown `name`, or the empty string.
    pub(super) fn suggest_fix(&self, name: &str) -> String {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &name[stem.len()..];
        if self.get_function(stem).is_some() {
            format!("; write `{stem}({digits}x)` or `{stem}(x)^{digits}`")
        } else if self.is_defined(stem) {
            format!("; write `{stem}^{digits}` or `{stem}*{digits}`")
        } else if name.chars().count() > 1 || self.is_defined(&name.to_lowercase()) {
            format_suggestion(name, self.names.keys().copied())
        } else if self.source.tokens.iter().any(|token| token.kind == TokenKind::Symbol('=')) {
            format!("; give it a value, as in `; {name}=1`")
        } else {
            let variables = self.names.iter().filter(|(_, binding)| match binding {
                Binding::Value(id) => self.graph.constant_value(*id).is_none(),
                _ => false,
            });
            let variables: Vec<_> = variables.map(|(name, _)| format!("`{name}`")).collect();
            if variables.is_empty() {
                String::new()
            } else {
                format!("; use {}", variables.join(", "))
            }
        }
    }

    /// Splits a `word` such as `xy` or `Rcosu` into defined names, longest first. Returns it whole
    /// if that fails.
    pub(super) fn split_word<'w>(&self, word: &'w str, before_power: bool) -> Vec<&'w str> {
        let mut parts = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            // `e` is split off only before a power, as in `xe^x`: `sine` is a typo, not `sin(e)`.
            let is_prefix = |name: &&&str| {
                rest.starts_with(**name) && (**name != "e" || before_power && rest == "e")
            };
            let Some(name) = self.names.keys().rfind(is_prefix) else { return vec![word] };
            parts.push(&rest[..name.len()]);
            rest = &rest[name.len()..];
        }
        parts
    }
}
