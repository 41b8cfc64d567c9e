//! `ascii3d list`

use std::fmt::Write;

use ascii3d::output::Format;
use ascii3d::spec::BUILTINS;
use ascii3d::{Gradient, Ramp, Result, Theme, limits};
use clap::ValueEnum;

use crate::report::write_stdout;

/// List the built-in shapes, themes, ramps, paints, formats and limits
#[derive(clap::Args)]
pub struct Args {
    /// Only one of the lists
    topic: Option<Topic>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Topic {
    Shapes,
    Themes,
    Ramps,
    Paints,
    Formats,
    Limits,
}

pub fn run(args: &Args) -> Result<()> {
    let topics = if args.topic.is_some() { args.topic.as_slice() } else { Topic::value_variants() };
    let mut lists = Vec::new();
    for &topic in topics {
        let mut list = format!("{topic:?}:\n");
        for (name, description) in list_rows(topic) {
            _ = writeln!(list, "  {name:<16} {description}");
        }
        lists.push(list);
    }
    write_stdout(lists.join("\n"))
}

/// Lists the `(name, description)` pairs of `topic`.
fn list_rows(topic: Topic) -> Vec<(String, String)> {
    match topic {
        Topic::Shapes => describe_items(BUILTINS, |scene_file| {
            scene_file.lines().next().unwrap_or_default().trim_start_matches("# ").into()
        }),
        Topic::Themes => describe_items(Theme::ALL, |theme| {
            format!("{} on {}", theme.foreground, theme.background)
        }),
        Topic::Ramps => describe_items(Ramp::NAMED, ToString::to_string),
        Topic::Paints => Gradient::names()
            .map(|name| (name.into(), name.parse().as_ref().map(format_stops).unwrap_or_default()))
            .collect(),
        Topic::Formats => Format::iter()
            .map(|format| (format.name().into(), format.description().into()))
            .collect(),
        Topic::Limits => {
            limits::ALL.iter().map(|limit| (limit.max.to_string(), limit.what.into())).collect()
        }
    }
}

fn describe_items<T>(
    items: &[(&str, T)],
    describe: impl Fn(&T) -> String,
) -> Vec<(String, String)> {
    items.iter().map(|(name, item)| (name.to_string(), describe(item))).collect()
}

fn format_stops(gradient: &Gradient) -> String {
    gradient.stops().iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
