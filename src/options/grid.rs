//! The type of the option `size`.

use toml::{Table, Value as Toml, toml};

use super::scalar::Count;
use super::value::Value;
use crate::error::invalid;
use crate::{Result, Size, limits};

/// The size of the grid, or the rule that chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    /// The coarsest grid that shows the shape's detail, in the shape's aspect ratio.
    Auto,
    /// This many columns, and the rows that the shape's aspect ratio gives.
    Columns(usize),
    /// Exactly this size.
    Fixed(Size),
}

impl From<Size> for Grid {
    fn from(size: Size) -> Self {
        Self::Fixed(size)
    }
}

impl From<(usize, usize)> for Grid {
    fn from((cols, rows): (usize, usize)) -> Self {
        Size { cols, rows }.into()
    }
}

impl Value for Grid {
    fn parse(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        let counts: Result<Vec<Count>> =
            text.split(['x', 'X', '×', '*', ',']).map(Count::parse).collect();
        match counts.as_deref() {
            Ok(&[Count(cols)]) => Self::Columns(cols).into_validated(),
            Ok(&[Count(cols), Count(rows)]) => Self::from((cols, rows)).into_validated(),
            _ => Err(invalid!("`{text}` is not a size: write `80x24`, `80` alone, or `auto`")),
        }
    }

    fn validate(&self) -> Result<()> {
        let size = match *self {
            Self::Auto => return Ok(()),
            Self::Columns(cols) => Size { cols, rows: 1 },
            Self::Fixed(size) => size,
        };
        if size.cols == 0 || size.rows == 0 {
            return Err(invalid!("the grid needs at least one column and one row, got {size}"));
        }
        let within_limits = limits::COLUMNS.check(size.cols).and(limits::ROWS.check(size.rows));
        within_limits.map_err(|error| {
            error.with_hint("size is in cells, not pixels; `width` sets the pixels")
        })
    }

    fn to_toml(&self) -> Toml {
        match *self {
            Self::Auto => "auto".into(),
            Self::Columns(cols) => (cols as i64).into(),
            Self::Fixed(size) => size.to_string().into(),
        }
    }

    fn schema() -> Table {
        toml! { type = ["string", "integer", "array"] examples = ["80x24", "auto"] }
    }
}
