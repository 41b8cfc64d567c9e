//! Forward-mode symbolic differentiation. Derivatives are added to the same graph, so that they
//! share its subexpressions.

use std::f64::consts::{LOG2_E, LOG10_E};

use super::graph::{ExpressionGraph, Node, NodeId};
use super::ops::BinaryOp::{self, Add, Div, IfZero, Mul, Pow, Sub};
use super::ops::UnaryOp;

/// The node of a derivative, or `None` if it is identically zero.
type Derivative = Option<NodeId>;

impl ExpressionGraph {
    /// Returns the derivative of each of `roots` with respect to `variable`.
    pub fn differentiate<const N: usize>(
        &mut self,
        roots: [NodeId; N],
        variable: NodeId,
    ) -> [NodeId; N] {
        let mut derivatives: Vec<Derivative> = Vec::new();
        for (id, is_used) in self.find_dependencies(&roots).into_iter().enumerate() {
            let derivative = match self.nodes[id] {
                _ if id == variable => Some(self.constant(1.0)),
                Node::Unary(op, a) if is_used => derivatives[a].and_then(|inner| {
                    let outer = self.differentiate_unary(op, a, id)?;
                    Some(self.binary(Mul, outer, inner))
                }),
                Node::Binary(op, a, b)
                    if is_used && derivatives[a].or(derivatives[b]).is_some() =>
                {
                    self.differentiate_binary(op, [a, b], [derivatives[a], derivatives[b]], id)
                }
                _ => None,
            };
            derivatives.push(derivative);
        }
        roots.map(|root| derivatives[root].unwrap_or_else(|| self.constant(0.0)))
    }

    /// The derivative of `y = op(a)` with respect to `a`.
    fn differentiate_unary(&mut self, op: UnaryOp, a: NodeId, y: NodeId) -> Derivative {
        // `(constant + sign * x^2)^exponent` covers the tangents and every inverse function.
        let mut quadratic = |constant, sign, x, exponent| {
            let square = self.binary(Mul, x, x);
            let base = self.binary_with_constant(constant, sign, square);
            let exponent = self.constant(exponent);
            self.binary(Pow, base, exponent)
        };
        Some(match op {
            UnaryOp::Sign | UnaryOp::Floor | UnaryOp::Round => return None,
            UnaryOp::Tan => quadratic(1.0, Add, y, 1.0),
            UnaryOp::Tanh => quadratic(1.0, Sub, y, 1.0),
            UnaryOp::Atan => quadratic(1.0, Add, a, -1.0),
            UnaryOp::Atanh => quadratic(1.0, Sub, a, -1.0),
            UnaryOp::Asin => quadratic(1.0, Sub, a, -0.5),
            UnaryOp::Asinh => quadratic(1.0, Add, a, -0.5),
            UnaryOp::Acosh => quadratic(-1.0, Add, a, -0.5),
            UnaryOp::Acos => {
                let asin_derivative = quadratic(1.0, Sub, a, -0.5);
                self.unary(UnaryOp::Neg, asin_derivative)
            }
            UnaryOp::Neg => self.constant(-1.0),
            UnaryOp::Abs => self.unary(UnaryOp::Sign, a),
            UnaryOp::Sqrt => self.binary_with_constant(0.5, Div, y),
            UnaryOp::Cbrt => {
                let square = self.binary(Mul, y, y);
                self.binary_with_constant(1.0 / 3.0, Div, square)
            }
            UnaryOp::Exp => y,
            UnaryOp::Ln => self.binary_with_constant(1.0, Div, a),
            UnaryOp::Log2 => self.binary_with_constant(LOG2_E, Div, a),
            UnaryOp::Log10 => self.binary_with_constant(LOG10_E, Div, a),
            UnaryOp::Sin => self.unary(UnaryOp::Cos, a),
            UnaryOp::Cos => {
                let sine = self.unary(UnaryOp::Sin, a);
                self.unary(UnaryOp::Neg, sine)
            }
            UnaryOp::Sinh => self.unary(UnaryOp::Cosh, a),
            UnaryOp::Cosh => self.unary(UnaryOp::Sinh, a),
            UnaryOp::Ease => {
                let complement = self.binary_with_constant(1.0, Sub, a);
                let parabola = self.binary(Mul, a, complement);
                let parabola = self.binary_with_constant(0.0, BinaryOp::Max, parabola);
                self.binary_with_constant(6.0, Mul, parabola)
            }
            UnaryOp::Sinc => {
                let cosine = self.unary(UnaryOp::Cos, a);
                let difference = self.binary(Sub, cosine, y);
                self.binary(Div, difference, a)
            }
        })
    }

    /// The derivative of `y = op(a, b)`, given those of `a` and `b`.
    fn differentiate_binary(
        &mut self,
        op: BinaryOp,
        [a, b]: [NodeId; 2],
        [da, db]: [Derivative; 2],
        y: NodeId,
    ) -> Derivative {
        match op {
            Add | Sub => self.add_or_subtract(op, da, db),
            Mul => self.weighted_sum(Add, (da, b), (db, a)),
            Div => {
                let one = self.constant(1.0);
                let numerator = self.weighted_sum(Sub, (da, one), (db, y))?;
                Some(self.binary(Div, numerator, b))
            }
            Pow => {
                let reduced_exponent = self.binary_with_constant(-1.0, Add, b);
                let reduced_power = self.binary(Pow, a, reduced_exponent);
                let log = self.unary(UnaryOp::Ln, a);
                let partial_a = self.binary(Mul, b, reduced_power);
                let partial_b = self.binary(Mul, y, log);
                self.weighted_sum(Add, (da, partial_a), (db, partial_b))
            }
            BinaryOp::Atan2 => {
                let numerator = self.weighted_sum(Sub, (da, b), (db, a))?;
                let squares = [a, b].map(|side| self.binary(Mul, side, side));
                let denominator = self.fold(Add, &squares);
                Some(self.binary(Div, numerator, denominator))
            }
            BinaryOp::Min | BinaryOp::Max | BinaryOp::And => {
                // A tie selects the first operand, so that a point on a crease belongs to one face.
                let zero_if_a = self.binary(Sub, y, a);
                let one = self.constant(1.0);
                let zero_if_b = self.binary(IfZero, zero_if_a, one);
                let [da, db] = [(zero_if_a, da), (zero_if_b, db)]
                    .map(|(test, derivative)| Some(self.binary(IfZero, test, derivative?)));
                self.add_or_subtract(Add, da, db)
            }
            IfZero => Some(self.binary(IfZero, a, db?)),
        }
    }

    /// Returns the sum or difference of two derivatives, each multiplied by its weight.
    fn weighted_sum(
        &mut self,
        op: BinaryOp,
        a: (Derivative, NodeId),
        b: (Derivative, NodeId),
    ) -> Derivative {
        let [a, b] = [a, b].map(|(derivative, weight)| Some(self.binary(Mul, derivative?, weight)));
        self.add_or_subtract(op, a, b)
    }

    fn add_or_subtract(&mut self, op: BinaryOp, a: Derivative, b: Derivative) -> Derivative {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.binary(op, a, b)),
            (None, Some(b)) if op == Sub => Some(self.unary(UnaryOp::Neg, b)),
            _ => a.or(b),
        }
    }
}
