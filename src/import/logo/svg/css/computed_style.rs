//! The computed style of an element, with inheritance and `var()` substitution.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::syntax::{StepBudget, check_nesting, find_function, split_block};
use crate::Result;

/// A longer chain of variable references is treated as a cycle.
const MAX_VARIABLE_DEPTH: usize = 32;

/// An element's attributes and properties.
#[derive(Default)]
pub(crate) struct ComputedStyle<'a> {
    pub parent: Option<&'a ComputedStyle<'a>>,
    pub properties: BTreeMap<String, Cow<'a, str>>,
}

impl ComputedStyle<'_> {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(|value| value.trim())
    }

    /// Returns the value of `name` on the element or on its nearest ancestor that sets it.
    pub fn get_inherited(&self, name: &str) -> Option<&str> {
        self.find_defining_style(name)?.get(name)
    }

    fn find_defining_style(&self, name: &str) -> Option<&ComputedStyle<'_>> {
        let mut ancestors = std::iter::successors(Some(self), |style| style.parent);
        ancestors.find(|style| style.get(name).is_some_and(|value| value != "inherit"))
    }

    /// Replaces each `var()` in `value`. Returns `None` if one has neither a value nor a fallback.
    pub fn substitute_variables(&self, value: &str, budget: &StepBudget) -> Result<Option<String>> {
        check_nesting(value)?;
        let expanded = self.expand(value, MAX_VARIABLE_DEPTH, budget);
        budget.check()?;
        check_nesting(expanded.as_deref().unwrap_or_default())?;
        Ok(expanded)
    }

    fn expand(
        &self,
        mut value: &str,
        remaining_depth: usize,
        budget: &StepBudget,
    ) -> Option<String> {
        let mut expanded = String::new();
        while let Some(start) = find_function(value, "var") {
            let remaining_depth =
                remaining_depth.checked_sub(1).filter(|_| budget.consume(16 + value.len()))?;
            let (arguments, rest) = split_block(&value[start + "var".len()..]);
            let (name, fallback) =
                arguments.split_once(',').map_or((arguments, None), |(a, b)| (a, Some(b)));
            let variable_value = self.find_defining_style(name.trim()).and_then(|style| {
                style.expand(
                    style.get(name.trim()).filter(|&value| value != "initial")?,
                    remaining_depth,
                    budget,
                )
            });
            expanded += &value[..start];
            expanded +=
                variable_value.or_else(|| self.expand(fallback?, remaining_depth, budget))?.trim();
            value = rest;
        }
        budget.consume(value.len() / 4).then(|| expanded + value)
    }
}
