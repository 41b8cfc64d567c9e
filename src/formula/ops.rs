//! The primitive operations of the formula language, each applied element-wise to slices.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UnaryOp {
    Neg,
    Abs,
    Sign,
    Floor,
    Round,
    Sqrt,
    Cbrt,
    Exp,
    Ln,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Sinc,
    /// Smoothstep: 0 at or below 0, 1 at or above 1, with zero slope at both.
    Ease,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Min,
    Max,
    /// The conjunction of two conditions: their minimum, or NaN if either is NaN.
    And,
    Atan2,
    /// The second operand where the first is zero, and zero elsewhere.
    IfZero,
}

impl UnaryOp {
    pub fn apply(self, output: &mut [f64], a: &[f64]) {
        match self {
            Self::Neg => apply_unary(output, a, |a| -a),
            Self::Abs => apply_unary(output, a, f64::abs),
            Self::Sign => apply_unary(output, a, |a| if a == 0.0 { 0.0 } else { a.signum() }),
            Self::Floor => apply_unary(output, a, libm::floor),
            Self::Round => apply_unary(output, a, libm::round),
            Self::Sqrt => apply_unary(output, a, f64::sqrt),
            Self::Cbrt => apply_unary(output, a, libm::cbrt),
            Self::Exp => apply_unary(output, a, libm::exp),
            Self::Ln => apply_unary(output, a, libm::log),
            Self::Log2 => apply_unary(output, a, libm::log2),
            Self::Log10 => apply_unary(output, a, libm::log10),
            Self::Sin => apply_unary(output, a, libm::sin),
            Self::Cos => apply_unary(output, a, libm::cos),
            Self::Tan => apply_unary(output, a, libm::tan),
            Self::Asin => apply_unary(output, a, libm::asin),
            Self::Acos => apply_unary(output, a, libm::acos),
            Self::Atan => apply_unary(output, a, libm::atan),
            Self::Sinh => apply_unary(output, a, libm::sinh),
            Self::Cosh => apply_unary(output, a, libm::cosh),
            Self::Tanh => apply_unary(output, a, libm::tanh),
            Self::Asinh => apply_unary(output, a, libm::asinh),
            Self::Acosh => apply_unary(output, a, libm::acosh),
            Self::Atanh => apply_unary(output, a, libm::atanh),
            Self::Ease => apply_unary(output, a, |a| {
                let a = a.clamp(0.0, 1.0);
                a * a * (3.0 - 2.0 * a)
            }),
            Self::Sinc => apply_unary(output, a, |a| if a == 0.0 { 1.0 } else { libm::sin(a) / a }),
        }
    }
}

impl BinaryOp {
    /// An operand of length 1 is broadcast to the length of `output`.
    pub fn apply(self, output: &mut [f64], a: &[f64], b: &[f64]) {
        match self {
            Self::Add => apply_binary(output, a, b, |a, b| a + b),
            Self::Sub => apply_binary(output, a, b, |a, b| a - b),
            Self::Mul => apply_binary(output, a, b, |a, b| a * b),
            Self::Div => apply_binary(output, a, b, |a, b| a / b),
            Self::Pow => apply_binary(output, a, b, libm::pow),
            // `f64::min` may return either signed zero, depending on the processor.
            Self::Min => apply_binary(output, a, b, |a, b| if a < b || b.is_nan() { a } else { b }),
            Self::Max => apply_binary(output, a, b, |a, b| if a > b || b.is_nan() { a } else { b }),
            Self::And => apply_binary(output, a, b, |a, b| if a < b || a.is_nan() { a } else { b }),
            Self::Atan2 => apply_binary(output, a, b, libm::atan2),
            Self::IfZero => apply_binary(output, a, b, |a, b| if a == 0.0 { b } else { 0.0 }),
        }
    }
}

fn apply_unary(output: &mut [f64], a: &[f64], f: impl Fn(f64) -> f64) {
    for (output, &a) in output.iter_mut().zip(a) {
        *output = f(a);
    }
}

fn apply_binary(output: &mut [f64], a: &[f64], b: &[f64], f: impl Fn(f64, f64) -> f64) {
    match (a, b) {
        (&[a], _) => apply_unary(output, b, |b| f(a, b)),
        (_, &[b]) => apply_unary(output, a, |a| f(a, b)),
        _ => {
            output.iter_mut().zip(a.iter().zip(b)).for_each(|(output, (&a, &b))| *output = f(a, b));
        }
    }
}
