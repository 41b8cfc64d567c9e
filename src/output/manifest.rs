//! The *manifest*, `ascii3d.toml`, which lists a repository's recordings.
//!
//! An *entry* is one `[[record]]` table. It has the keys of a scene file, and the *output keys*
//! `output`, `max-size` and `within`. Keys in the root table are defaults for every entry.

use std::path::{Path, PathBuf};

use serde_json::json;
use toml::de::DeTable;
use toml::{Table, Value as Toml};

use super::budget::Budget;
use super::format::Format;
use crate::error::{InFile, format_suggestion, invalid};
use crate::options::{
    Count, Positive, Spec, Value, describe_syntax_error, format_flag_value, generate_scene_schema,
};
use crate::{Error, Options, Result, input};

/// The default file name of a manifest.
pub const MANIFEST_NAME: &str = "ascii3d.toml";
/// The newest format version that this release reads.
const FORMAT_VERSION: usize = 1;
/// The keys that a scene file does not have.
const MANIFEST_KEYS: [&str; 4] = ["output", "max-size", "within", "record"];
/// Any valid shape, for validating options that have none.
const DUMMY_SHAPE: &str = "donut";

/// One entry, merged with the defaults. Its paths are relative to the manifest's directory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ManifestEntry {
    /// The line on which it starts, counted from 1.
    pub line_number: usize,
    /// Its shape, which may be a directory, and its options.
    pub spec: Spec,
    /// Its output paths, before placeholder expansion.
    pub outputs: Vec<PathBuf>,
    /// The size budget of each of its GIF, PNG and SVG files.
    pub max_size: Option<Budget>,
    /// The distance that a model's surface may move before its golden fails.
    pub max_distance: f64,
}

/// Reads the entries of a manifest. An error names its line.
pub fn read_manifest(path: &Path) -> Result<Vec<ManifestEntry>> {
    let bytes = input::read(path).in_file(path)?;
    parse_manifest(&input::decode_text(&bytes)).in_file(path)
}

fn parse_manifest(text: &str) -> Result<Vec<ManifestEntry>> {
    let table = text.parse().map_err(|error| describe_syntax_error(text, &error))?;
    let spans =
        DeTable::parse(text).map_err(|error| describe_syntax_error(text, &error))?.into_inner();
    let line_index = LineIndex::new(text);

    let mut root = Section::new(table, &spans, 0, &line_index);
    root.take_key("version", check_version)?;
    let records = root.take_key("record", parse_records)?.unwrap_or_default();
    root.take_key("object", |_| {
        Err::<(), _>(invalid!("objects belong to an entry: write `[[record.object]]`"))
    })?;
    let output_keys = root.take_output_keys(OutputKeys::default())?;
    let shape = root.table.get("shape").cloned();
    root.table.entry("shape").or_insert(DUMMY_SHAPE.into());
    let defaults = EntryDefaults { shape, options: root.to_spec()?.options, output_keys };
    if records.is_empty() {
        return Err(invalid!(
            "it lists nothing: add a `[[record]]`, with a `shape` and an `output`"
        ));
    }

    let record_spans = spans.get("record").and_then(|value| value.get_ref().as_array());
    let record_spans = record_spans.into_iter().flat_map(|array| array.iter());
    let mut entries = Vec::new();
    for (table, spanned) in records.into_iter().zip(record_spans) {
        let key_spans = spanned.get_ref().as_table().cloned().unwrap_or_default();
        let section = Section::new(table, &key_spans, spanned.span().start, &line_index);
        entries.push(section.into_entry(&defaults)?);
    }
    Ok(entries)
}

fn check_version(value: &Toml) -> Result<()> {
    match Value::parse(&format_flag_value(value))? {
        Count::<false>(..=FORMAT_VERSION) => Ok(()),
        Count(found) => {
            Err(Error::UnsupportedVersion { format: "manifest", found, max: FORMAT_VERSION })
        }
    }
}

fn parse_records(value: &Toml) -> Result<Vec<Table>> {
    let tables = (value.as_array())
        .and_then(|items| items.iter().map(|item| item.as_table().cloned()).collect());
    tables.ok_or_else(|| invalid!("start each entry with `[[record]]`, in two brackets"))
}

fn parse_output_paths(value: &Toml) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
        let path = item.as_str().ok_or_else(|| invalid!("write a path in quotes, or a list"))?;
        input::check_local_path(path)?;
        // A manifest written on Windows may contain backslashes.
        paths.push(path.replace('\\', "/").into());
    }
    Ok(paths)
}

/// Converts byte offsets to line numbers.
struct LineIndex {
    newline_offsets: Vec<usize>,
}

impl LineIndex {
    fn new(text: &str) -> Self {
        Self { newline_offsets: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    fn get_line_number(&self, offset: usize) -> usize {
        1 + self.newline_offsets.partition_point(|&newline| newline < offset)
    }
}

#[derive(Clone, Default)]
struct OutputKeys {
    outputs: Vec<PathBuf>,
    max_size: Option<Budget>,
    max_distance: f64,
}

/// The values in the root table.
struct EntryDefaults {
    shape: Option<Toml>,
    options: Options,
    output_keys: OutputKeys,
}

/// A table of the manifest, with line numbers for error messages.
struct Section {
    table: Table,
    line_number: usize,
    /// Each key, with `_` replaced by `-`, and its line number.
    key_lines: Vec<(String, usize)>,
}

impl Section {
    fn new(table: Table, spans: &DeTable, offset: usize, line_index: &LineIndex) -> Self {
        let key_lines = spans.keys().map(|key| {
            (key.get_ref().replace('_', "-"), line_index.get_line_number(key.span().start))
        });
        let line_number = line_index.get_line_number(offset);
        Self { table, line_number, key_lines: key_lines.collect() }
    }

    fn into_entry(mut self, defaults: &EntryDefaults) -> Result<ManifestEntry> {
        if let Some(shape) = defaults.shape.clone().filter(|_| !self.table.contains_key("object")) {
            self.table.entry("shape").or_insert(shape);
        }
        let OutputKeys { outputs, max_size, max_distance } =
            self.take_output_keys(defaults.output_keys.clone())?;
        let mut spec = self.to_spec()?;
        spec.options = spec.options.with_preset(defaults.options.clone());
        if outputs.is_empty() {
            let error = invalid!("an entry needs an `output`, such as \"a.gif\"");
            return Err(self.locate_error("output", error));
        }

        let formats: Vec<_> =
            outputs.iter().filter_map(|path| Format::from_extension(path).ok()?).collect();
        for (key, extensions, is_used) in [
            (
                "max-size",
                ".gif, .png or .svg",
                formats.iter().any(|format| format.supports_budget()),
            ),
            ("within", ".golden", formats.contains(&Format::Golden)),
        ] {
            if self.find_key_line(key).is_some() && !is_used {
                let error =
                    invalid!("`{key}` is for a {extensions} output, and this entry has none");
                return Err(self.locate_error(key, error));
            }
        }
        Ok(ManifestEntry { line_number: self.line_number, spec, outputs, max_size, max_distance })
    }

    fn find_key_line(&self, key: &str) -> Option<usize> {
        let key = key.replace('_', "-");
        self.key_lines.iter().find(|(name, _)| *name == key).map(|&(_, line_number)| line_number)
    }

    /// Adds the line of `key` to `error`, or the section's first line if it has no such key.
    fn locate_error(&self, key: &str, error: Error) -> Error {
        error.with_location(format!("line {}", self.find_key_line(key).unwrap_or(self.line_number)))
    }

    /// Removes `key` from the table, and parses its value.
    fn take_key<T>(
        &mut self,
        key: &'static str,
        parse_value: impl Fn(&Toml) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.table.remove(key).or_else(|| self.table.remove(&key.replace('-', "_")));
        let parsed = value.as_ref().map(parse_value).transpose();
        parsed.map_err(|error| self.locate_error(key, error.with_option(key)))
    }

    fn take_output_keys(&mut self, defaults: OutputKeys) -> Result<OutputKeys> {
        let outputs = self.take_key("output", parse_output_paths)?;
        let max_size = self.take_key("max-size", |value| format_flag_value(value).parse())?;
        let within =
            self.take_key("within", |value| Positive::<true>::parse(&format_flag_value(value)))?;
        Ok(OutputKeys {
            outputs: outputs.unwrap_or(defaults.outputs),
            max_size: max_size.or(defaults.max_size),
            max_distance: within.map_or(defaults.max_distance, |distance| distance.0),
        })
    }

    /// Parses the remaining keys as a scene.
    fn to_spec(&self) -> Result<Spec> {
        Spec::from_table(self.table.clone()).map_err(|error| {
            let key = self.find_failing_key(&error).unwrap_or_default();
            let suggestion = format_suggestion(key, MANIFEST_KEYS);
            let is_option = Options::ALL.iter().any(|option| option.name == key);
            if suggestion.is_empty() || is_option {
                self.locate_error(key, error)
            } else {
                self.locate_error(key, invalid!("unknown key `{key}`{suggestion}"))
            }
        })
    }

    /// Adds the keys to an empty scene one by one, and returns the first that reproduces `error`.
    fn find_failing_key(&self, error: &Error) -> Option<&str> {
        let message = error.to_string();
        let mut partial = Table::from_iter([("shape".into(), DUMMY_SHAPE.into())]);
        for (key, value) in &self.table {
            partial.insert(key.clone(), value.clone());
            if Spec::from_table(partial.clone()).is_err_and(|error| error.to_string() == message) {
                return Some(key);
            }
        }
        None
    }
}

/// Generates the JSON Schema of `ascii3d.toml`.
#[expect(clippy::missing_panics_doc, reason = "the schema of scenes is JSON")]
pub fn generate_manifest_schema() -> String {
    let mut scene_schema: serde_json::Value =
        serde_json::from_str(&generate_scene_schema()).expect("it is JSON");
    let keys = &mut scene_schema["properties"];
    keys["version"]["maximum"] = FORMAT_VERSION.into();
    keys["output"] = json!({
        "description": "The files to write, perhaps with {name}, {path} and {theme}",
        "type": ["string", "array"],
        "items": { "type": "string" },
        "minItems": 1,
    });
    keys["max-size"] = json!({
        "description": "The most that each GIF, PNG or SVG may take, such as 400KB",
        "type": ["string", "integer"],
    });
    keys["within"] = json!({
        "description": "How far a model's surface may move before its golden fails, in its own units",
        "type": "number",
        "minimum": 0,
    });
    let names = keys.as_object().into_iter().flat_map(|keys| keys.keys());
    let to_reference =
        |name: &String| (name.clone(), json!({ "$ref": format!("#/properties/{name}") }));
    let properties: serde_json::Map<_, _> = names.map(to_reference).collect();
    keys["record"] = json!({
        "description": "The recordings. The keys at the top are defaults for all of them",
        "type": "array",
        "minItems": 1,
        "items": { "type": "object", "additionalProperties": false, "properties": properties },
    });
    let properties = keys.take();
    let schema = json!({
        "$schema": scene_schema["$schema"],
        "title": MANIFEST_NAME,
        "type": "object",
        "required": ["record"],
        "additionalProperties": false,
        "properties": properties,
    });
    format!("{schema:#}")
}
