//! Option types whose value may be a formula of the phase `t` and the camera's `distance`.

use std::str::FromStr;

use glam::DVec3;
use toml::{Table, Value as Toml, toml};

use super::scalar::VARIABLES;
use super::value::{Value, format_flag_value, split_list};
use crate::error::invalid;
use crate::formula::Formula;
use crate::{Error, Result};

/// A number, or a formula of the phase `t` and the camera's `distance`, as in `"2*sin(t)".parse()`.
#[derive(Clone, Debug)]
pub struct Number {
    text: String,
    expression: Expression,
}

#[derive(Clone, Debug)]
enum Expression {
    Constant(f64),
    Formula(Formula),
}

impl Number {
    pub(crate) fn evaluate(&self, phase: f64, distance: f64) -> f64 {
        match &self.expression {
            Expression::Constant(value) => *value,
            Expression::Formula(formula) => formula.evaluate(&[phase, distance]),
        }
    }

    /// The value, if it depends on no variable.
    pub fn as_constant(&self) -> Option<f64> {
        match self.expression {
            Expression::Constant(value) => Some(value),
            Expression::Formula(_) => None,
        }
    }

    /// The product with `factor`, to three significant digits.
    #[doc(hidden)]
    pub fn multiply(&self, factor: f64) -> Result<Self> {
        match self.as_constant() {
            Some(value) => Ok(round_to_three_digits(value * factor).into()),
            None => format!("{}*({})", round_to_three_digits(factor), self.text).parse(),
        }
    }
}

fn round_to_three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

impl<T: Into<f64>> From<T> for Number {
    fn from(value: T) -> Self {
        let value = value.into();
        Self { text: value.to_string(), expression: Expression::Constant(value) }
    }
}

impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let expression = match <f64 as Value>::parse(text) {
            Ok(value) => Expression::Constant(value),
            Err(error) => match Formula::parse(text, &VARIABLES)? {
                formula if formula.is_constant() => return Err(error),
                formula => Expression::Formula(formula),
            },
        };
        Ok(Self { text: text.into(), expression })
    }
}

impl Value for Number {
    fn parse(text: &str) -> Result<Self> {
        text.parse()
    }

    fn validate(&self) -> Result<()> {
        self.as_constant().as_ref().map_or(Ok(()), f64::validate)
    }

    fn to_toml(&self) -> Toml {
        match self.text.parse::<f64>() {
            Ok(literal) => literal.to_toml(),
            Err(_) => self.text.as_str().into(),
        }
    }

    fn schema() -> Table {
        f64::schema()
    }
}

/// A [`Number`] for each axis.
#[derive(Clone, Debug)]
pub struct Vector(pub [Number; 3]);

impl Vector {
    pub(crate) fn evaluate(&self, phase: f64, distance: f64) -> DVec3 {
        self.0.each_ref().map(|number| number.evaluate(phase, distance)).into()
    }
}

impl<T: Into<Number>> From<[T; 3]> for Vector {
    fn from(numbers: [T; 3]) -> Self {
        Self(numbers.map(Into::into))
    }
}

impl Value for Vector {
    fn parse(text: &str) -> Result<Self> {
        Value::parse(text).map(Self)
    }

    fn validate(&self) -> Result<()> {
        self.0.validate()
    }

    fn to_toml(&self) -> Toml {
        self.0.to_toml()
    }

    fn schema() -> Table {
        <[Number; 3]>::schema()
    }
}

/// One scale factor, or one for each axis. A negative factor mirrors its axis.
#[derive(Clone, Debug)]
pub struct Scale(pub Vector);

impl Scale {
    /// The factor, if it is constant, positive and the same on every axis.
    pub(crate) fn as_uniform_constant(&self) -> Option<f64> {
        let [x, y, z] = self.0.0.each_ref().map(Number::as_constant);
        x.filter(|&factor| factor > 0.0 && x == y && y == z)
    }
}

impl From<f64> for Scale {
    fn from(factor: f64) -> Self {
        Self([factor; 3].into())
    }
}

fn create_scale_error(text: &str) -> Error {
    invalid!("`{text}` must be above zero, or mirror an axis as in `-1,1,1`")
}

impl Value for Scale {
    fn parse(text: &str) -> Result<Self> {
        if split_list(text).len() > 1 {
            return Self(Value::parse(text)?).into_validated();
        }
        let factor: Number = text.parse()?;
        if factor.as_constant().is_some_and(|factor| factor <= 0.0) {
            return Err(create_scale_error(text));
        }
        Ok(Self(Vector(std::array::repeat(factor))))
    }

    fn validate(&self) -> Result<()> {
        if self.0.0.iter().any(|factor| factor.as_constant() == Some(0.0)) {
            return Err(create_scale_error(&format_flag_value(&self.to_toml())));
        }
        self.0.validate()
    }

    fn to_toml(&self) -> Toml {
        let [x, y, z] = &self.0.0;
        let is_uniform = x.text == y.text && y.text == z.text;
        let is_mirrored = x.as_constant().is_some_and(|factor| factor <= 0.0);
        if is_uniform && !is_mirrored { x.to_toml() } else { self.0.to_toml() }
    }

    fn schema() -> Table {
        toml! { anyOf = [(Number::schema()), (Vector::schema())] }
    }
}
