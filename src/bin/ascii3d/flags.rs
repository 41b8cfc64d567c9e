//! The scene options as command-line flags, and loading the shapes that arguments name.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use ascii3d::spec::{PipeCache, Positive, Source, Spec, encode_path};
use ascii3d::{Options, Result};
use clap::builder::{OsStringValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, ArgMatches, Command, ValueHint};

use crate::report::{self, invalid};

pub const SHAPE_HELP: &str =
    "A built-in, a model, a logo, text:WORDS, a formula, a scene file, or - for standard input";

/// The name and the unparsed text of each scene flag. The library parses the text, so that errors are
/// the same as for a scene file.
#[derive(Clone)]
pub struct SceneFlags(Vec<(&'static str, String)>);

impl SceneFlags {
    pub fn to_options(&self) -> Result<Options> {
        self.0.iter().try_fold(Options::new(), |options, (name, text)| options.with(name, text))
    }
}

impl clap::Args for SceneFlags {
    fn augment_args(command: Command) -> Command {
        let note =
            "Most shapes override these defaults. `ascii3d scene SHAPE` prints what a shape gets.";
        command.after_help(note).args(Options::ALL.iter().map(|option| {
            let arg = Arg::new(option.name).long(option.name).help_heading(option.group);
            if option.is_switch {
                // `--ortho=false` can override a scene file.
                let arg = arg.num_args(0..=1).require_equals(true).default_missing_value("true");
                return arg.value_name("BOOL").help(option.help);
            }
            let default = option.default.map(|value| format!(" [default: {value}]"));
            let hint =
                if option.placeholder == "FILE" { ValueHint::FilePath } else { ValueHint::Other };
            arg.value_name(option.placeholder)
                .help(format!("{}{}", option.help, default.unwrap_or_default()))
                .allow_hyphen_values(true)
                .value_hint(hint)
                .value_parser(SuggestingParser { suggestions: (option.choices)() })
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SceneFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let names = Options::ALL.iter().map(|option| option.name);
        Ok(Self(names.filter_map(|name| Some((name, matches.get_one(name).cloned()?))).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// Fails if a flag that needs a value is directly followed by another flag. Values may start with
/// `-`, so clap would take the second flag as the value.
pub fn check_missing_values(create_command: fn() -> Command) -> Result<()> {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    for [flag, next] in words.array_windows().take_while(|[flag, _]| flag != "--") {
        if !flag.starts_with("--") || !next.starts_with('-') {
            continue;
        }
        let command = create_command();
        let commands = command.get_subcommands().chain([&command]);
        let args: Vec<_> = commands.flat_map(Command::get_arguments).collect();
        let next_name = next.split('=').next().unwrap_or(next);
        if args.iter().any(|arg| has_spelling(arg, flag) && arg.is_allow_hyphen_values_set())
            && args.iter().any(|arg| has_spelling(arg, next_name))
        {
            return Err(invalid!(
                "{flag} needs a value before {next_name}; if that is its value, write {flag}={next}"
            ));
        }
    }
    Ok(())
}

fn has_spelling(arg: &Arg, word: &str) -> bool {
    arg.get_long().is_some_and(|long| word == format!("--{long}"))
        || arg.get_short().is_some_and(|short| word == format!("-{short}"))
}

/// Creates a parser for an argument that may be a path, and so need not be UTF-8.
pub fn create_path_parser() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(encode_path)
}

/// Parses the value of `--within`.
pub fn parse_distance(text: &str) -> Result<f64> {
    text.parse().map(|Positive::<true>(distance)| distance)
}

/// A parser that accepts any text, and lists `suggestions` in help and completions.
#[derive(Clone)]
struct SuggestingParser {
    suggestions: Vec<&'static str>,
}

impl TypedValueParser for SuggestingParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<String, clap::Error> {
        create_path_parser().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let values = self.suggestions.iter().map(PossibleValue::new);
        (!self.suggestions.is_empty()).then(|| Box::new(values) as _)
    }
}

/// The shapes of one scene, and its flags.
#[derive(clap::Args, Clone)]
pub struct SceneArgs {
    #[arg(required = true, value_name = "SHAPE", help = format!("{SHAPE_HELP}; or several, with --layout"), value_hint = ValueHint::AnyPath, value_parser = create_path_parser())]
    shapes: Vec<String>,

    #[command(flatten)]
    flags: SceneFlags,
}

impl SceneArgs {
    pub fn to_spec(&self) -> Result<Spec> {
        let options = self.flags.to_options()?;
        if self.shapes.len() > 1 && options.layout.is_none() {
            return Err(invalid!(
                "several shapes need `--layout row`, `column` or `shared`; a formula or a name with spaces needs quotes"
            ));
        }
        Ok(Spec::from_shapes(&self.shapes, options))
    }
}

/// Loads a shape from the command line, which may be a pipe, and prints its warnings and notes.
pub fn load_source(spec: &Spec) -> Result<Source> {
    static PIPES: PipeCache = PipeCache::new();
    let source = Source::load_named(spec, &PIPES)?;
    print_load_messages(spec, &source);
    Ok(source)
}

/// Prints the warnings and notes of `source` once, although a shape is loaded for each theme.
pub fn print_load_messages(spec: &Spec, source: &Source) {
    /// `(shape, message)` pairs.
    static PRINTED: Mutex<BTreeSet<(String, String)>> = Mutex::new(BTreeSet::new());
    let mut printed = PRINTED.lock().unwrap_or_else(PoisonError::into_inner);
    for warning in &source.inputs.warnings {
        if printed.insert((spec.shape.clone(), warning.clone())) {
            report::print_warning(warning);
        }
    }
    for note in &source.inputs.notes {
        if printed.insert((spec.shape.clone(), note.clone())) {
            report::print_note(format!("note: {note}"));
        }
    }
}
