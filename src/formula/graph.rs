//! Expressions as a directed acyclic graph, with constant folding and common subexpression
//! elimination.

use std::collections::BTreeMap;
use std::f64::consts::E;

use super::ops::{BinaryOp, UnaryOp};

/// The index of a node in its graph. Operands precede their users, so no traversal needs recursion.
pub(crate) type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node {
    /// The bits of an `f64`.
    Constant(u64),
    Variable(usize),
    Unary(UnaryOp, NodeId),
    Binary(BinaryOp, NodeId, NodeId),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = NodeId> {
        let (operands, count) = match self {
            Self::Constant(_) | Self::Variable(_) => ([0, 0], 0),
            Self::Unary(_, a) => ([a, 0], 1),
            Self::Binary(_, a, b) => ([a, b], 2),
        };
        operands.into_iter().take(count)
    }
}

#[derive(Debug, Default)]
pub(crate) struct ExpressionGraph {
    pub(super) nodes: Vec<Node>,
    ids: BTreeMap<Node, NodeId>,
}

impl ExpressionGraph {
    fn insert(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    pub fn variable(&mut self) -> NodeId {
        self.insert(Node::Variable(self.nodes.len()))
    }

    pub fn constant(&mut self, value: f64) -> NodeId {
        self.insert(Node::Constant(value.to_bits()))
    }

    /// Returns the value of node `id`, if it is a constant.
    pub fn constant_value(&self, id: NodeId) -> Option<f64> {
        match self.nodes[id] {
            Node::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: NodeId) -> NodeId {
        let Some(a) = self.constant_value(a) else { return self.insert(Node::Unary(op, a)) };
        let mut folded = [0.0];
        op.apply(&mut folded, &[a]);
        self.constant(folded[0])
    }

    pub fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        match (op, self.constant_value(a), self.constant_value(b)) {
            (BinaryOp::Pow, Some(E), _) => self.unary(UnaryOp::Exp, b),
            (BinaryOp::Pow, _, Some(n)) if n.abs() <= 64.0 && (n * 6.0).fract() == 0.0 => {
                self.rational_power(a, n)
            }
            (_, Some(a), Some(b)) => {
                let mut folded = [0.0];
                op.apply(&mut folded, &[a], &[b]);
                self.constant(folded[0])
            }
            (BinaryOp::Mul, Some(1.0), _) => b,
            (BinaryOp::Mul | BinaryOp::Div, _, Some(1.0)) => a,
            (BinaryOp::Add | BinaryOp::Mul, ..) => {
                self.insert(Node::Binary(op, a.min(b), a.max(b)))
            }
            _ => self.insert(Node::Binary(op, a, b)),
        }
    }

    /// Expands a power whose `exponent` is a multiple of 1/6 into roots and products. These are
    /// much faster than `pow`, and define `x^(2/3)` for negative x.
    fn rational_power(&mut self, mut base: NodeId, exponent: f64) -> NodeId {
        let mut count = (exponent.abs() * 6.0) as u32;
        for (degree, root) in [(2, UnaryOp::Sqrt), (3, UnaryOp::Cbrt)] {
            if count.is_multiple_of(degree) {
                count /= degree;
            } else {
                base = self.unary(root, base);
            }
        }
        let mut power = self.constant(1.0);
        while count > 0 {
            if count % 2 == 1 {
                power = self.binary(BinaryOp::Mul, power, base);
            }
            base = self.binary(BinaryOp::Mul, base, base);
            count /= 2;
        }
        if exponent < 0.0 { self.binary_with_constant(1.0, BinaryOp::Div, power) } else { power }
    }

    /// Adds the operation `number op b`.
    pub fn binary_with_constant(&mut self, number: f64, op: BinaryOp, b: NodeId) -> NodeId {
        let a = self.constant(number);
        self.binary(op, a, b)
    }

    pub fn hypot(&mut self, components: &[NodeId]) -> NodeId {
        let squares: Vec<_> =
            components.iter().map(|&a| self.binary(BinaryOp::Mul, a, a)).collect();
        let sum = self.fold(BinaryOp::Add, &squares);
        self.unary(UnaryOp::Sqrt, sum)
    }

    /// Left-folds one or more `operands` with `op`.
    pub fn fold(&mut self, op: BinaryOp, operands: &[NodeId]) -> NodeId {
        operands[1..].iter().fold(operands[0], |a, &b| self.binary(op, a, b))
    }

    /// The remainder with the sign of the divisor, so that periodic patterns continue through zero.
    pub(super) fn modulo(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let quotient = self.binary(BinaryOp::Div, a, b);
        let floored = self.unary(UnaryOp::Floor, quotient);
        let multiple = self.binary(BinaryOp::Mul, floored, b);
        self.binary(BinaryOp::Sub, a, multiple)
    }

    /// Returns, for each node, whether any of `roots` depends on it.
    pub fn find_dependencies(&self, roots: &[NodeId]) -> Vec<bool> {
        let mut is_used = vec![false; self.nodes.len()];
        for &root in roots {
            is_used[root] = true;
        }
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_used[id] {
                node.operands().for_each(|operand| is_used[operand] = true);
            }
        }
        is_used
    }

    fn any_dependency(&self, roots: &[NodeId], predicate: impl Fn(Node) -> bool) -> bool {
        self.nodes
            .iter()
            .zip(self.find_dependencies(roots))
            .any(|(&node, is_used)| is_used && predicate(node))
    }

    /// Whether any of `roots` might be infinite somewhere.
    pub fn may_have_poles(&self, roots: &[NodeId]) -> bool {
        self.any_dependency(roots, |node| match node {
            Node::Unary(op, _) => {
                matches!(
                    op,
                    UnaryOp::Tan | UnaryOp::Ln | UnaryOp::Log2 | UnaryOp::Log10 | UnaryOp::Atanh
                )
            }
            Node::Binary(BinaryOp::Div, _, divisor) => self.constant_value(divisor).is_none(),
            Node::Binary(op, ..) => op == BinaryOp::Pow,
            _ => false,
        })
    }

    /// Whether any of `roots` might have a discontinuous value or derivative.
    pub fn may_have_creases(&self, roots: &[NodeId]) -> bool {
        self.any_dependency(roots, |node| {
            matches!(
                node,
                Node::Unary(UnaryOp::Abs | UnaryOp::Sign | UnaryOp::Floor | UnaryOp::Round, _)
                    | Node::Binary(
                        BinaryOp::Min | BinaryOp::Max | BinaryOp::And | BinaryOp::Atan2,
                        ..
                    )
            )
        })
    }
}
