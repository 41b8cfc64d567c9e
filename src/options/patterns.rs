//! The type of the option `hide`.

use toml::{Table, Value as Toml, toml};

use super::value::Value;
use crate::Result;

/// A list of names, in which `*` matches any run of characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamePatterns(Vec<String>);

impl NamePatterns {
    pub(crate) fn as_slice(&self) -> &[String] {
        &self.0
    }
}

/// Splits at commas, as the flag does.
impl From<&str> for NamePatterns {
    fn from(text: &str) -> Self {
        let patterns = text.split(',').map(str::trim).filter(|pattern| !pattern.is_empty());
        Self(patterns.map(Into::into).collect())
    }
}

impl<const N: usize> From<[&str; N]> for NamePatterns {
    fn from(patterns: [&str; N]) -> Self {
        patterns.join(",").as_str().into()
    }
}

impl Value for NamePatterns {
    fn parse(text: &str) -> Result<Self> {
        Ok(text.into())
    }

    fn to_toml(&self) -> Toml {
        self.0.clone().into()
    }

    fn schema() -> Table {
        toml! { type = ["string", "array"] items = (String::schema()) }
    }
}
