//! Option types that are constant numbers. Each may be written as a constant formula, such as `pi/2`.

use std::str::FromStr;

use toml::{Table, Value as Toml, toml};

use super::value::Value;
use crate::error::invalid;
use crate::formula::Formula;
use crate::{Error, Result};

/// The variables of a formula in an option.
pub(super) const VARIABLES: [&str; 2] = ["t", "distance"];

impl Value for f64 {
    fn parse(text: &str) -> Result<Self> {
        if let Ok(number) = text.trim().parse()
            && f64::is_finite(number)
        {
            return Ok(number);
        }
        let formula = Formula::parse(text.trim(), &VARIABLES).map_err(|error| {
            match find_unit_suffix(text) {
                Some(unit) => invalid!("`{text}` must be a plain number, with no `{unit}`"),
                None => error,
            }
        })?;
        if !formula.is_constant() {
            return Err(invalid!("`{text}` must be a fixed number"));
        }
        let number = formula.evaluate(&[0.0; VARIABLES.len()]);
        if !number.is_finite() {
            return Err(invalid!("`{text}` is not a finite number"));
        }
        Ok(number)
    }

    fn validate(&self) -> Result<()> {
        if self.is_finite() { Ok(()) } else { Err(invalid!("`{self}` is not a finite number")) }
    }

    fn to_toml(&self) -> Toml {
        let integer = *self as i64;
        if integer as f64 == *self { integer.into() } else { (*self).into() }
    }

    fn schema() -> Table {
        toml! { type = ["number", "string"] }
    }
}

/// The unit after a number, such as `px` in `12px`.
fn find_unit_suffix(text: &str) -> Option<&str> {
    let suffix = text.trim().strip_prefix(|first: char| first.is_ascii_digit() || first == '.')?;
    let suffix =
        suffix.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.').trim();
    let is_unit = suffix.chars().all(|character| character.is_alphabetic() || character == '%');
    (is_unit && !suffix.is_empty()).then_some(suffix)
}

/// A constant number above zero or, with `OR_ZERO`, at least zero.
#[derive(Clone, Copy, Debug)]
pub struct Positive<const OR_ZERO: bool = false>(pub f64);

impl<const OR_ZERO: bool> Value for Positive<OR_ZERO> {
    fn parse(text: &str) -> Result<Self> {
        Self(Value::parse(text)?).into_validated()
    }

    fn validate(&self) -> Result<()> {
        match self.0.into_validated()? {
            number if number > 0.0 || OR_ZERO && number == 0.0 => Ok(()),
            number if OR_ZERO => Err(invalid!("`{number}` must not be negative")),
            number => Err(invalid!("`{number}` must be above zero")),
        }
    }

    fn to_toml(&self) -> Toml {
        self.0.to_toml()
    }

    fn schema() -> Table {
        f64::schema()
    }
}

/// A constant number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug)]
pub struct Bounded<const MIN: i8, const MAX: i8>(pub f64);

impl<const MIN: i8, const MAX: i8> From<f64> for Bounded<MIN, MAX> {
    fn from(number: f64) -> Self {
        Self(number)
    }
}

impl<const MIN: i8, const MAX: i8> Value for Bounded<MIN, MAX> {
    fn parse(text: &str) -> Result<Self> {
        Self(Value::parse(text)?).into_validated()
    }

    fn validate(&self) -> Result<()> {
        if !(f64::from(MIN)..=f64::from(MAX)).contains(&self.0) {
            return Err(invalid!("`{}` must be between {MIN} and {MAX}", self.0));
        }
        Ok(())
    }

    fn to_toml(&self) -> Toml {
        self.0.to_toml()
    }

    fn schema() -> Table {
        toml! { type = ["number", "string"] minimum = (MIN) maximum = (MAX) }
    }
}

/// An integer of at least one or, with `OR_ZERO`, at least zero.
#[derive(Clone, Copy, Debug)]
pub struct Count<const OR_ZERO: bool = false>(pub usize);

impl<const OR_ZERO: bool> Value for Count<OR_ZERO> {
    fn parse(text: &str) -> Result<Self> {
        let Positive::<OR_ZERO>(number) = Value::parse(text)?;
        if number.fract() != 0.0 {
            return Err(invalid!("`{text}` must be a whole number"));
        }
        Ok(Self(number as usize))
    }

    fn validate(&self) -> Result<()> {
        Positive::<OR_ZERO>(self.0 as f64).validate()
    }

    fn to_toml(&self) -> Toml {
        (self.0 as f64).to_toml()
    }

    fn schema() -> Table {
        toml! { type = "integer" minimum = (u8::from(!OR_ZERO)) }
    }
}

/// Implements `From` the wrapped primitive, and `FromStr` in the syntax of a flag.
macro_rules! impl_conversions {
    ($($type:ident($primitive:ty))*) => {$(
        impl<const OR_ZERO: bool> From<$primitive> for $type<OR_ZERO> {
            fn from(number: $primitive) -> Self {
                Self(number)
            }
        }

        impl<const OR_ZERO: bool> FromStr for $type<OR_ZERO> {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Value::parse(text)
            }
        }
    )*};
}

impl_conversions! { Positive(f64) Count(usize) }
