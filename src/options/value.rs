//! The trait of option types, and its implementations for general-purpose types.

use std::path::PathBuf;

use toml::{Table, Value as Toml, toml};
use unicode_normalization::UnicodeNormalization;

use crate::error::{format_suggestion, invalid};
use crate::paint::{Gradient, Ramp};
use crate::{Result, Rgb, input};

/// The type of an option. A TOML value is read by parsing its [`format_flag_value`].
pub(crate) trait Value: Clone {
    /// Whether the flag takes no value.
    const IS_SWITCH: bool = false;
    const IS_PATH: bool = false;

    /// Parses and validates the value of a flag.
    fn parse(text: &str) -> Result<Self>;

    /// Rejects a value that a program can construct, but that [`parse`](Self::parse) would reject.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn into_validated(self) -> Result<Self> {
        self.validate()?;
        Ok(self)
    }

    fn to_toml(&self) -> Toml;

    /// The JSON Schema of the TOML value.
    fn schema() -> Table {
        toml! { type = "string" }
    }

    /// The valid values, if they are a fixed set of names.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

/// A TOML value in the syntax of a flag.
pub(crate) fn format_flag_value(value: &Toml) -> String {
    match value {
        Toml::String(text) => text.clone(),
        Toml::Array(items) => items.iter().map(format_flag_value).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Splits at the commas outside brackets, so that `atan2(y,x)` is one item.
pub(super) fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    text.split(|character| {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    })
    .collect()
}

/// Looks up `text` in a table of names and values, ignoring case.
pub(super) fn parse_choice<T: Copy>(text: &str, table: &[(&'static str, T)]) -> Result<T> {
    if let Some((_, value)) = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()))
    {
        return Ok(*value);
    }
    let names: Vec<_> = table.iter().map(|(name, _)| *name).collect();
    Err(invalid!(
        "`{text}` is not one of {}{}",
        names.join(", "),
        format_suggestion(text, names.clone())
    ))
}

/// The schema of a set of names. A numeric name may also be written as a number.
pub(super) fn create_choice_schema(names: &[&str]) -> Table {
    let numbers = names.iter().filter_map(|name| name.parse::<u32>().ok()).map(Toml::from);
    let values: Vec<_> = names.iter().copied().map(Toml::from).chain(numbers).collect();
    toml! { enum = (values) }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn parse(text: &str) -> Result<Self> {
        let Ok(items) = <[&str; N]>::try_from(split_list(text)) else {
            let expected =
                if N == 2 { "two values: write `X,Y`" } else { "three values: write `X,Y,Z`" };
            return Err(invalid!("`{text}` is not {expected}"));
        };
        let values = items.into_iter().map(T::parse).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| values[index].clone()))
    }

    fn validate(&self) -> Result<()> {
        self.iter().try_for_each(T::validate)
    }

    fn to_toml(&self) -> Toml {
        Toml::Array(self.iter().map(T::to_toml).collect())
    }

    fn schema() -> Table {
        toml! { type = ["array", "string"] items = (T::schema()) minItems = (N as u8) maxItems = (N as u8) }
    }
}

impl Value for bool {
    const IS_SWITCH: bool = true;

    fn parse(text: &str) -> Result<Self> {
        text.trim().to_lowercase().parse().map_err(|_| invalid!("`{text}` is not true or false"))
    }

    fn to_toml(&self) -> Toml {
        (*self).into()
    }

    fn schema() -> Table {
        toml! { type = "boolean" }
    }
}

impl Value for PathBuf {
    const IS_PATH: bool = true;

    /// Backslashes are read as slashes, so that a scene file from Windows works everywhere.
    fn parse(text: &str) -> Result<Self> {
        Ok(input::decode_path(&text.replace('\\', "/")))
    }

    fn to_toml(&self) -> Toml {
        input::encode_path(self).replace('\\', "/").into()
    }
}

impl Value for Gradient {
    fn parse(text: &str) -> Result<Self> {
        text.parse()
    }

    fn validate(&self) -> Result<()> {
        if self.stops().is_empty() {
            return Err(invalid!("a gradient needs at least one colour"));
        }
        Ok(())
    }

    fn to_toml(&self) -> Toml {
        self.to_string().into()
    }

    fn schema() -> Table {
        toml! { type = ["string", "array"] examples = (Self::names().collect::<Vec<_>>()) }
    }
}

/// Implements `Value` from `FromStr` and `Display`, with a schema.
macro_rules! impl_text_value {
    ($($type:ty => { $($schema:tt)* },)*) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self> {
                // In NFC, a letter and its combining accent become one character, and take one cell.
                text.nfc().collect::<String>().parse().map_err(|error| invalid!("{error}"))
            }

            fn to_toml(&self) -> Toml {
                self.to_string().into()
            }

            fn schema() -> Table {
                toml! { $($schema)* }
            }
        }
    )*};
}

impl_text_value! {
    String => { type = "string" },
    Rgb => { type = "string" examples = ["#0d1117"] },
    Ramp => { type = "string" examples = (Ramp::NAMED.iter().map(|(name, _)| *name).collect::<Vec<_>>()) },
}
