//! The built-in functions of the formula language, each expanded to primitive operations.

use std::f64::consts::TAU;

use super::graph::{ExpressionGraph, NodeId};
use super::ops::{BinaryOp, UnaryOp};

#[derive(Clone, Copy)]
pub(super) enum Function {
    Primitive(UnaryOp),
    Reciprocal(UnaryOp),
    /// The minimum and maximum argument counts, and a function that builds the expression.
    Composite(usize, usize, fn(&mut ExpressionGraph, &[NodeId]) -> NodeId),
    /// `keys`, which takes the time as an implicit last argument.
    Keys,
}

use Function::{Composite, Keys, Primitive, Reciprocal};

/// The functions with reserved names, each with all its aliases.
pub(super) const FUNCTIONS: &[(&[&str], Function)] = &[
    (&["sin"], Primitive(UnaryOp::Sin)),
    (&["cos"], Primitive(UnaryOp::Cos)),
    (&["tan"], Primitive(UnaryOp::Tan)),
    (&["sec"], Reciprocal(UnaryOp::Cos)),
    (&["csc"], Reciprocal(UnaryOp::Sin)),
    (&["cot"], Reciprocal(UnaryOp::Tan)),
    (&["asin", "arcsin"], Primitive(UnaryOp::Asin)),
    (&["acos", "arccos"], Primitive(UnaryOp::Acos)),
    (&["atan", "arctan"], Primitive(UnaryOp::Atan)),
    (&["sinh"], Primitive(UnaryOp::Sinh)),
    (&["cosh"], Primitive(UnaryOp::Cosh)),
    (&["tanh"], Primitive(UnaryOp::Tanh)),
    (&["sech"], Reciprocal(UnaryOp::Cosh)),
    (&["csch"], Reciprocal(UnaryOp::Sinh)),
    (&["coth"], Reciprocal(UnaryOp::Tanh)),
    (&["asinh", "arsinh", "arcsinh"], Primitive(UnaryOp::Asinh)),
    (&["acosh", "arcosh", "arccosh"], Primitive(UnaryOp::Acosh)),
    (&["atanh", "artanh", "arctanh"], Primitive(UnaryOp::Atanh)),
    (&["sinc"], Primitive(UnaryOp::Sinc)),
    (&["exp"], Primitive(UnaryOp::Exp)),
    (&["ln", "log"], Primitive(UnaryOp::Ln)),
    (&["log2"], Primitive(UnaryOp::Log2)),
    (&["log10"], Primitive(UnaryOp::Log10)),
    (&["sqrt"], Primitive(UnaryOp::Sqrt)),
    (&["cbrt"], Primitive(UnaryOp::Cbrt)),
    (&["abs"], Primitive(UnaryOp::Abs)),
    (&["sign", "sgn"], Primitive(UnaryOp::Sign)),
    (&["floor"], Primitive(UnaryOp::Floor)),
    (&["round"], Primitive(UnaryOp::Round)),
    (&["ceil"], Composite(1, 1, ceil)),
    (&["fract"], Composite(1, 1, fract)),
    (&["min"], Composite(2, usize::MAX, |graph, arguments| graph.fold(BinaryOp::Min, arguments))),
    (&["max"], Composite(2, usize::MAX, |graph, arguments| graph.fold(BinaryOp::Max, arguments))),
    (&["hypot"], Composite(2, usize::MAX, ExpressionGraph::hypot)),
    (&["mod"], Composite(2, 2, |graph, arguments| graph.modulo(arguments[0], arguments[1]))),
    (&["pow"], Composite(2, 2, |graph, arguments| graph.fold(BinaryOp::Pow, arguments))),
    (&["atan2"], Composite(2, 2, |graph, arguments| graph.fold(BinaryOp::Atan2, arguments))),
    (&["clamp"], Composite(3, 3, clamp)),
];

/// Functions whose names a formula may redefine.
pub(super) const OVERRIDABLE_FUNCTIONS: &[(&[&str], Function)] = &[
    (&["ease"], Primitive(UnaryOp::Ease)),
    (&["smoothstep"], Composite(3, 3, smoothstep)),
    (&["mix"], Composite(3, 3, mix)),
    (&["keys"], Keys),
];

fn smoothstep(graph: &mut ExpressionGraph, arguments: &[NodeId]) -> NodeId {
    let offset = graph.binary(BinaryOp::Sub, arguments[2], arguments[0]);
    let length = graph.binary(BinaryOp::Sub, arguments[1], arguments[0]);
    let fraction = graph.binary(BinaryOp::Div, offset, length);
    graph.unary(UnaryOp::Ease, fraction)
}

/// Linear interpolation as `a * (1 - s) + b * s`, which is exact at both ends.
fn mix(graph: &mut ExpressionGraph, arguments: &[NodeId]) -> NodeId {
    let complement = graph.binary_with_constant(1.0, BinaryOp::Sub, arguments[2]);
    let terms = [[arguments[0], complement], [arguments[1], arguments[2]]];
    let terms = terms.map(|factors| graph.fold(BinaryOp::Mul, &factors));
    graph.fold(BinaryOp::Add, &terms)
}

/// Interpolates with easing between `values`, which are evenly spaced over one loop of `time`.
fn keys(graph: &mut ExpressionGraph, values: &[NodeId], time: NodeId) -> NodeId {
    let period = graph.constant(TAU);
    let fraction = graph.binary(BinaryOp::Div, time, period);
    let key_position =
        graph.binary_with_constant((values.len() - 1) as f64, BinaryOp::Mul, fraction);
    values[1..].iter().enumerate().fold(values[0], |value, (i, &next)| {
        let progress = graph.binary_with_constant(-(i as f64), BinaryOp::Add, key_position);
        let weight = graph.unary(UnaryOp::Ease, progress);
        mix(graph, &[value, next, weight])
    })
}

fn ceil(graph: &mut ExpressionGraph, arguments: &[NodeId]) -> NodeId {
    let operations = [UnaryOp::Neg, UnaryOp::Floor, UnaryOp::Neg];
    operations.into_iter().fold(arguments[0], |a, op| graph.unary(op, a))
}

fn fract(graph: &mut ExpressionGraph, arguments: &[NodeId]) -> NodeId {
    let one = graph.constant(1.0);
    graph.modulo(arguments[0], one)
}

fn clamp(graph: &mut ExpressionGraph, arguments: &[NodeId]) -> NodeId {
    let at_least_min = graph.binary(BinaryOp::Max, arguments[0], arguments[1]);
    graph.binary(BinaryOp::Min, at_least_min, arguments[2])
}

pub(crate) fn is_function(name: &str) -> bool {
    FUNCTIONS.iter().any(|(names, _)| names.contains(&name))
}

impl Function {
    /// Returns the minimum and maximum number of arguments.
    pub fn arity(self) -> (usize, usize) {
        match self {
            Composite(min_arguments, max_arguments, _) => (min_arguments, max_arguments),
            Keys => (2, usize::MAX),
            _ => (1, 1),
        }
    }

    pub fn call(self, graph: &mut ExpressionGraph, arguments: &[NodeId]) -> NodeId {
        match self {
            Primitive(op) => graph.unary(op, arguments[0]),
            Reciprocal(op) => {
                let value = graph.unary(op, arguments[0]);
                graph.binary_with_constant(1.0, BinaryOp::Div, value)
            }
            Keys => keys(graph, &arguments[..arguments.len() - 1], arguments[arguments.len() - 1]),
            Composite(_, _, build) => build(graph, arguments),
        }
    }
}
