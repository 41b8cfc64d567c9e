//! Evaluates CSS media queries.

use glam::Vec2;

use super::syntax::{parse_function, parse_length, split_components, split_top_level};

/// The environment that media queries are evaluated against.
#[derive(Clone, Copy)]
pub(crate) struct MediaEnvironment {
    pub is_dark: bool,
    /// The size that the SVG declares, in pixels.
    pub size: Vec2,
}

impl MediaEnvironment {
    pub fn matches(self, queries: &str) -> bool {
        split_top_level(&queries.to_ascii_lowercase(), ',')
            .iter()
            .any(|query| self.matches_query(&split_components(query)))
    }

    fn matches_query(self, query: &[&str]) -> bool {
        let term = |term: &&str| match parse_function(term) {
            Some((name, condition)) => (name == "not") != self.matches_feature(condition.trim()),
            None => matches!(*term, "only" | "and" | "all" | "screen"),
        };
        match query {
            ["not", rest @ ..] => !self.matches_query(rest),
            _ => query.split(|&word| word == "or").any(|terms| terms.iter().all(term)),
        }
    }

    fn matches_feature(self, feature: &str) -> bool {
        if feature.contains('(') {
            return self.matches_query(&split_components(feature));
        }
        let (name, value) = feature.split_once(':').unwrap_or((feature, ""));
        match (name.trim(), value.trim()) {
            ("prefers-color-scheme", "dark") => self.is_dark,
            ("prefers-color-scheme", "light") => !self.is_dark,
            ("orientation", orientation) => {
                (orientation == "landscape") == (self.size.x > self.size.y)
            }
            ("prefers-color-scheme" | "color", "")
            | ("color-gamut", "srgb")
            | ("forced-colors" | "inverted-colors", "none")
            | (_, "no-preference") => true,
            (range, "") => self.matches_range(range),
            (name, value) => match name.split_once('-') {
                Some(("min", dimension)) => self.matches_range(&format!("{dimension}>={value}")),
                Some(("max", dimension)) => self.matches_range(&format!("{dimension}<={value}")),
                _ => self.matches_range(&format!("{name}={value}")),
            },
        }
    }

    /// Evaluates a range expression such as `10px < width <= 90px`.
    fn matches_range(self, range: &str) -> bool {
        let is_operator = |c| matches!(c, '<' | '=' | '>');
        let value = |term: &str| match term.trim() {
            "width" => Some(self.size.x),
            "height" => Some(self.size.y),
            length => parse_length(length, 0.0),
        };
        let values: Vec<_> =
            range.split(is_operator).filter(|text| !text.is_empty()).map(value).collect();
        let operators = range.split(|c| !is_operator(c)).filter(|text| !text.is_empty());
        let is_satisfied = |(pair, operator): (&[Option<f32>], &str)| {
            let order = pair[0].zip(pair[1]).map(|(a, b)| a.total_cmp(&b));
            order
                .is_some_and(|order| operator.contains(['<', '=', '>'][(order as i8 + 1) as usize]))
        };
        values.len() > 1 && values.windows(2).zip(operators).all(is_satisfied)
    }
}
