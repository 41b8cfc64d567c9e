//! The diagnostics of the option `hide`, which the importer applies.

use std::collections::BTreeSet;

use super::part::{Part, locate_error};
use crate::error::{escape_line, format_suggestion, invalid};
use crate::options::{NamePatterns, quote_shell_arg};
use crate::scene::{Backdrop, BackdropKind, select_names};
use crate::{Error, Options, Result, Shape};

/// The most names that an error lists.
const MAX_LISTED_NAMES: usize = 12;

/// Checks that each shape was loaded with its value of `hide`, and that each pattern matches a name.
/// A pattern of the whole scene may match in any object.
pub(super) fn check_hidden_parts(parts: &[Part], scene_options: &Options) -> Result<()> {
    let scene_patterns = scene_options.hide.as_ref();
    for (index, Part { shape, options }) in parts.iter().enumerate() {
        let object_patterns = options.hide.as_ref();
        check_patterns_applied(object_patterns.or(scene_patterns), shape)
            .and_then(|()| check_patterns_match(object_patterns, [shape]))
            .map_err(|error| locate_error(error.with_option("hide"), index, parts.len()))?;
    }
    check_patterns_match(scene_patterns, parts.iter().map(|part| &part.shape))
        .map_err(|error| error.with_option("hide"))
}

fn check_patterns_applied(patterns: Option<&NamePatterns>, shape: &Shape) -> Result<()> {
    match patterns.zip(shape.get_part_summary()) {
        Some((patterns, summary)) if patterns.as_slice() != summary.hidden_patterns => {
            Err(invalid!(
                "it applies when a model is loaded: pass it to `Scene::open` or `Source::load`"
            ))
        }
        _ => Ok(()),
    }
}

fn check_patterns_match<'a>(
    patterns: Option<&NamePatterns>,
    shapes: impl IntoIterator<Item = &'a Shape>,
) -> Result<()> {
    let Some(patterns) = patterns else { return Ok(()) };
    let part_names = shapes.into_iter().flat_map(Shape::part_names);
    let names: BTreeSet<&str> = part_names.map(|part| part.name.as_str()).collect();
    for pattern in patterns.as_slice() {
        if select_names(pattern, names.iter().copied()).is_empty() {
            return Err(create_unmatched_pattern_error(pattern, &names));
        }
    }
    Ok(())
}

fn create_unmatched_pattern_error(pattern: &str, names: &BTreeSet<&str>) -> Error {
    let listed: Vec<_> = names.iter().take(MAX_LISTED_NAMES).copied().collect();
    let list = listed.join("`, `");
    let choices = match names.len() {
        0 => "the shape has no named parts".into(),
        count if count == listed.len() => format!("the names are `{list}`"),
        count => format!("`ascii3d info` lists the {count} names, which start with `{list}`"),
    };
    let hint = format_suggestion(pattern, names.iter().copied());
    invalid!("{}", escape_line(format!("`{pattern}` matches nothing: {choices}{hint}")))
}

/// The note that suggests hiding the backdrop of `shape`, if it has one.
pub(super) fn suggest_hiding_backdrop(shape: &Shape) -> Option<String> {
    let summary = shape.get_part_summary()?;
    let Backdrop { name, kind } = summary.backdrop.as_ref()?;
    let verb = match kind {
        BackdropKind::Enclosure => "encloses",
        BackdropKind::Support => "dwarfs",
    };
    let mut patterns = summary.hidden_patterns.clone();
    patterns.push(name.replace(|character: char| character == ',' || character.is_control(), "*"));
    let argument = quote_shell_arg(&patterns.join(","));
    Some(escape_line(format!(
        "`{name}` {verb} the rest of the model: `--hide {argument}` leaves it out"
    )))
}
