//! The formula language.
//!
//! The lexer converts text to tokens. The parser resolves names in a [`Scope`] and builds an
//! [`ExpressionGraph`]. The graph is compiled to a [`Tape`], a flat list of instructions that is
//! evaluated over slices of points.

mod derivative;
mod functions;
mod graph;
mod latex;
mod lexer;
mod ops;
mod parser;
mod scope;
mod tape;
#[cfg(test)]
mod tests;

use crate::Result;
pub(crate) use functions::is_function;
pub(crate) use graph::{ExpressionGraph, NodeId};
pub(crate) use lexer::{FormulaSource, TokenKind};
pub(crate) use ops::{BinaryOp, UnaryOp};
pub(crate) use scope::Scope;
pub(crate) use tape::{GridEvaluator, Tape};

/// A single compiled expression, evaluated at one point at a time.
#[derive(Clone, Debug)]
pub(crate) struct Formula(Tape<1>);

impl Formula {
    pub fn parse(text: &str, variables: &[&str]) -> Result<Self> {
        let source = FormulaSource::new(text)?;
        let mut scope = Scope::new(&source);
        let inputs: Vec<_> =
            variables.iter().map(|name| Some(scope.declare_variable(name))).collect();
        let value = scope.parse_expression(0..source.tokens.len())?;
        Ok(Self(Tape::new(&scope.graph, [value], &inputs)))
    }

    /// Evaluates the formula with one of `values` for each variable. The result is NaN or infinite
    /// where the formula is undefined.
    pub fn evaluate(&self, values: &[f64]) -> f64 {
        self.0.evaluate(values)[0]
    }

    pub fn is_constant(&self) -> bool {
        self.0.is_constant()
    }
}
