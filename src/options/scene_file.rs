//! A *spec*, which is the name of a shape with its options, and its TOML form, the scene file.

use std::fmt;
use std::path::{Path, PathBuf};

use super::declarations::Options;
use super::scalar::Count;
use super::value::{Value, format_flag_value};
use crate::error::invalid;
use crate::import::ShapeSource;
use crate::{Error, Result, input, limits};

/// The scene file format that this release writes, and the newest that it reads.
pub(super) const FORMAT_VERSION: usize = 1;

/// A shape, in any form of the command line's `SHAPE`, and its options. It displays as a scene file.
#[derive(Clone, Debug)]
pub struct Spec {
    /// A built-in, a file, `text:…` or a formula.
    pub shape: String,
    /// The options of the shape or, if there are `objects`, of the whole scene.
    pub options: Options,
    /// Several shapes, each with its own options. If there are any, `shape` is empty.
    pub objects: Vec<Self>,
}

impl Spec {
    /// A shape and its options.
    pub fn new(shape: impl AsRef<Path>, options: Options) -> Self {
        Self { shape: input::encode_path(shape.as_ref()), options, objects: Vec::new() }
    }

    /// One scene of one or more shapes.
    #[doc(hidden)]
    pub fn from_shapes(shapes: &[String], options: Options) -> Self {
        if let [shape] = shapes {
            return Self { shape: shape.clone(), options, objects: Vec::new() };
        }
        let objects =
            shapes.chunks(1).map(|shape| Self::from_shapes(shape, Options::new())).collect();
        Self { shape: String::new(), options, objects }
    }

    /// Its shape, or those of its objects.
    pub fn shapes(&self) -> Vec<&str> {
        if self.objects.is_empty() {
            vec![&self.shape]
        } else {
            self.objects.iter().map(|object| object.shape.as_str()).collect()
        }
    }

    /// Parses the text of a scene file.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_table(text.parse().map_err(|error| describe_syntax_error(text, &error))?)
    }

    pub(crate) fn from_table(mut table: toml::Table) -> Result<Self> {
        if let Some(version) = table.remove("version") {
            check_version(&version)?;
        }
        table.remove("$schema");
        let shape = table.remove("shape");
        let objects = table.remove("object").as_ref().map_or(Ok(Vec::new()), parse_objects)?;
        let mut options = parse_options(&table)?;
        let shape = match (shape, objects.is_empty()) {
            (Some(toml::Value::String(shape)), true) => shape,
            (None, false) => String::new(),
            (Some(_), false) => return Err(invalid!("give `shape` or `[[object]]`, not both")),
            _ => return Err(invalid!("a scene needs a shape, such as `shape = \"donut\"`")),
        };
        for path in
            options.paths_mut().map(|path| &**path).chain(ShapeSource::from_argument(&shape).path())
        {
            input::check_local_path(&path.to_string_lossy())?;
        }
        Ok(Self { shape, options, objects })
    }

    /// Converts paths that are relative to `directory` into paths from the working directory.
    pub(crate) fn resolve_paths(self, directory: &Path) -> Self {
        self.map_paths(&|path| directory.join(path))
    }

    /// Converts paths from the working directory into paths that are relative to `directory`.
    #[doc(hidden)]
    pub fn relativize_paths(self, directory: &Path) -> Self {
        let directory = input::resolve_path(directory);
        self.map_paths(&|path| {
            // Only the parent is canonicalised, so a symbolic link keeps its own name.
            let parent = input::resolve_path(path.parent().unwrap_or(Path::new("")));
            let path = parent.join(path.file_name().unwrap_or_default());
            pathdiff::diff_paths(&path, &directory).unwrap_or(path)
        })
    }

    fn map_paths(mut self, map_path: &dyn Fn(&Path) -> PathBuf) -> Self {
        self.objects = self.objects.into_iter().map(|object| object.map_paths(map_path)).collect();
        if let Some(path) = ShapeSource::from_argument(&self.shape).path() {
            self.shape = format_flag_value(&map_path(path).to_toml());
            // A name with no extension would be read as a built-in.
            if ShapeSource::from_argument(&self.shape).path().is_none() {
                self.shape.insert_str(0, "./");
            }
        }
        for path in self.options.paths_mut() {
            *path = map_path(path);
        }
        self
    }

    /// The keys of its scene file.
    pub(crate) fn to_table(&self) -> toml::Table {
        let mut table = toml::Table::new();
        if self.objects.is_empty() {
            table.insert("shape".into(), self.shape.as_str().into());
        } else {
            let objects: Vec<_> = self.objects.iter().map(Self::to_table).collect();
            table.insert("object".into(), objects.into());
        }
        table
            .extend(self.options.iter_entries().map(|(option, value)| (option.name.into(), value)));
        table
    }
}

fn check_version(value: &toml::Value) -> Result<()> {
    let Count::<false>(version) =
        Value::parse(&format_flag_value(value)).map_err(|error| error.with_option("version"))?;
    if version > FORMAT_VERSION {
        return Err(invalid!(
            "this is a version {version} scene, and this ascii3d reads up to version \
             {FORMAT_VERSION}: upgrade ascii3d"
        ));
    }
    Ok(())
}

fn parse_options(table: &toml::Table) -> Result<Options> {
    let mut options = Options::new();
    for (key, value) in table {
        let name = key.replace('_', "-");
        if options.is_set(&name) {
            return Err(invalid!("`{name}` is given twice"));
        }
        if value.is_table() {
            return Err(invalid!(
                "`[{key}]` starts a section, and a scene file has none but `[[object]]`"
            ));
        }
        options = options.with(&name, format_flag_value(value))?;
    }
    Ok(options)
}

fn parse_objects(value: &toml::Value) -> Result<Vec<Spec>> {
    let items = value.as_array().filter(|items| !items.is_empty());
    let items = items.ok_or_else(create_object_list_error)?;
    limits::OBJECTS.check(items.len())?;
    (1..)
        .zip(items)
        .map(|(number, item)| {
            parse_object(item).map_err(|error| error.with_location(format!("object {number}")))
        })
        .collect()
}

fn parse_object(value: &toml::Value) -> Result<Spec> {
    let table = value.as_table().filter(|table| !table.contains_key("object"));
    let object = Spec::from_table(table.ok_or_else(create_object_list_error)?.clone())?;
    object.options.check_object_scope()?;
    Ok(object)
}

fn create_object_list_error() -> Error {
    invalid!("`object` is a list of tables: start each with `[[object]]`")
}

/// The TOML parser's error, with a hint if the line appears to be pasted from a web page or a chat.
pub(crate) fn describe_syntax_error(text: &str, error: &toml::de::Error) -> Error {
    let offset = error.span().map_or(0, |span| span.start);
    let line_index = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let line = text.lines().nth(line_index).unwrap_or_default();
    let unicode_space =
        line.chars().find(|character| character.is_whitespace() && !character.is_ascii());
    let hint = match unicode_space {
        Some(space) => {
            format!("\nU+{:04X} only looks like a space: type a plain one", space as u32)
        }
        None if line.starts_with("```") => "\nthis line is Markdown's, not TOML: delete it".into(),
        None => String::new(),
    };
    invalid!("{}{hint}", error.to_string().trim_end())
}

/// With `{:#}`, the default of each unset option follows as a comment.
impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let table = self.to_table();
        write!(f, "version = {FORMAT_VERSION}\n{table}")?;
        // After `[[object]]`, an uncommented key would belong to the last object.
        if !f.alternate() || !self.objects.is_empty() {
            return Ok(());
        }
        writeln!(f)?;
        let unset = Options::ALL.iter().filter(|option| !table.contains_key(option.name));
        for defaults in
            unset.filter_map(|option| Options::new().with(option.name, option.default?).ok())
        {
            for (option, value) in defaults.iter_entries() {
                let assignment = format!("{} = {value}", option.name);
                writeln!(f, "# {assignment:<26} # {}", option.help)?;
            }
        }
        Ok(())
    }
}
