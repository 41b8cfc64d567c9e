//! The type of the option `theme`, which may be a list.

use toml::{Table, Value as Toml, toml};

use super::value::{Value, create_choice_schema, parse_choice};
use crate::error::invalid;
use crate::{Result, Theme};

/// One theme, or several for an output in each. A scene has exactly one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Themes(Vec<Theme>);

impl Themes {
    /// Each theme, with its name.
    #[doc(hidden)]
    pub fn iter_named(&self) -> impl ExactSizeIterator<Item = (String, Theme)> {
        self.0.iter().map(|theme| (theme.name().into(), *theme))
    }

    /// The first light theme and the first dark one, if there are both.
    #[doc(hidden)]
    pub fn find_light_and_dark(&self) -> Option<[Theme; 2]> {
        let light = self.0.iter().find(|theme| theme.background.is_light())?;
        let dark = self.0.iter().find(|theme| !theme.background.is_light())?;
        Some([*light, *dark])
    }

    pub(crate) fn first(&self) -> Theme {
        self.0[0]
    }

    pub(super) fn as_single(&self) -> Option<Theme> {
        (self.0.len() == 1).then(|| self.first())
    }

    pub(crate) fn check_single(&self) -> Result<()> {
        if self.0.len() == 1 {
            return Ok(());
        }
        Err(invalid!(
            "theme: a list is for `record` or `show`, with {{theme}} in each output; here, give \
             one, as in `--theme {}`",
            self.first().name()
        ))
    }
}

impl From<Theme> for Themes {
    fn from(theme: Theme) -> Self {
        Self(vec![theme])
    }
}

impl Value for Themes {
    fn parse(text: &str) -> Result<Self> {
        let mut themes = Vec::new();
        for name in text.split(',') {
            let theme = parse_choice(name, Theme::ALL)?;
            if themes.contains(&theme) {
                return Err(invalid!("`{}` is given twice", name.trim()));
            }
            themes.push(theme);
        }
        Ok(Self(themes))
    }

    fn to_toml(&self) -> Toml {
        match self.as_single() {
            Some(theme) => theme.name().into(),
            None => self.0.iter().map(|theme| theme.name()).collect::<Vec<_>>().into(),
        }
    }

    fn schema() -> Table {
        let single = create_choice_schema(&Self::choices());
        let array =
            toml! { type = "array" items = (single.clone()) minItems = 1 uniqueItems = true };
        let comma_separated = toml! { type = "string" pattern = "," };
        toml! { anyOf = (vec![single, array, comma_separated]) }
    }

    fn choices() -> Vec<&'static str> {
        Theme::ALL.iter().map(|(name, _)| *name).collect()
    }
}
