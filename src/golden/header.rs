//! The header of a golden: the TOML document before its frames.
//!
//! A *colour key* is the ASCII character that denotes a palette index in the colour grids.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value as Toml};

use super::dimensions::Dimensions;
use super::fit;
use super::signature::Signature;
use crate::error::invalid;
use crate::options::{Count, Grid, Spec, Value, format_flag_value};
use crate::{Measures, Options, Palette, Result, Rgb, Scene, Size, input, limits, staging};

/// The format version that this release writes, and the newest that it reads.
pub(super) const FORMAT_VERSION: usize = 2;
pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The colour key of each palette index: the background, the foreground, and the other inks.
pub(super) const COLOR_KEYS: &[u8; 1 + Palette::MAX_INKS] =
    b" _abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
/// The key of the background in `[palette]`, where a space would be hard to read.
const BACKGROUND_KEY: &str = "background";
/// The value of `source` for a shape that a program generated.
const CODE_SOURCE: &str = "code";

pub(super) struct Header {
    pub version: usize,
    /// The release of ascii3d that wrote it.
    pub release: String,
    /// The user's shape and options, with paths relative to the golden's directory. It is `None` if
    /// a program generated the shape.
    pub source: Option<Spec>,
    pub fit: Options,
    /// `None` unless the shape is a model.
    pub dimensions: Option<Dimensions>,
    /// `None` unless the shape is a model, and in version 1.
    pub signature: Option<Signature>,
    pub grid: Size,
    pub frame_count: usize,
    pub palette: Palette,
    /// The colour key of each index of `palette`.
    pub color_keys: Vec<u8>,
}

/// A header as it is stored, before validation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawHeader {
    version: Toml,
    ascii3d: String,
    source: Toml,
    fit: Table,
    model: Option<Dimensions>,
    signature: Option<Signature>,
    picture: RawPicture,
    palette: Table,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawPicture {
    size: Toml,
    frames: Toml,
}

impl Header {
    /// The header for a golden of `scene` that is stored in `directory`.
    pub fn from_scene(scene: &Scene, directory: &Path) -> Self {
        let clip = scene.clip();
        let (dimensions, signature) = measure_model(scene)
            .map(|measures| {
                let dimensions = Dimensions::from_measures(&measures);
                let signature =
                    Signature::of(scene.shape(), &scene.user_options, &measures, &dimensions);
                (dimensions, signature)
            })
            .unzip();
        Self {
            version: FORMAT_VERSION,
            release: RELEASE.into(),
            source: scene.spec.clone().map(|spec| spec.relativize_paths(directory)),
            fit: fit::extract_fit(scene),
            dimensions,
            signature,
            grid: clip.size,
            frame_count: clip.frames,
            palette: clip.palette.clone(),
            color_keys: COLOR_KEYS[..clip.palette.colors().len()].into(),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let raw: RawHeader =
            toml::from_str(text).map_err(|error| invalid!("{}", error.to_string().trim_end()))?;
        let source = match raw.source {
            Toml::Table(table) => Some(Spec::from_table(table)?),
            Toml::String(word) if word == CODE_SOURCE => None,
            _ => return Err(invalid!("`source` must be a section, or \"{CODE_SOURCE}\"")),
        };
        let fit = parse_fit(&raw.fit)?;
        let Grid::Fixed(grid) = parse_value("size", &raw.picture.size)? else {
            return Err(invalid!("`size` in `[picture]` must be COLSxROWS"));
        };
        let Count::<false>(frame_count) = parse_value("frames", &raw.picture.frames)?;
        limits::FRAMES.check(frame_count)?;
        let (palette, color_keys) =
            parse_palette(raw.palette).map_err(|error| error.with_option("palette"))?;
        let Count::<false>(version) = parse_value("version", &raw.version)?;
        if raw.signature.is_some() != (raw.model.is_some() && version > 1) {
            return Err(invalid!("from version 2, `[model]` and `[signature]` require each other"));
        }
        Ok(Self {
            version,
            release: raw.ascii3d,
            source,
            fit,
            dimensions: raw.model,
            signature: raw.signature,
            grid,
            frame_count,
            palette,
            color_keys,
        })
    }
}

/// Measures the scene's model. It returns `None` for formulas, logos and text, whose generated
/// meshes may change between releases, and for several objects, where an unchanged one must not
/// excuse the changed cells of another.
pub(super) fn measure_model(scene: &Scene) -> Option<Measures> {
    (scene.parts.len() == 1 && scene.shape().kind.has_exact_mesh()).then(|| scene.shape().measure())
}

fn parse_value<T: Value>(name: &'static str, value: &Toml) -> Result<T> {
    T::parse(&format_flag_value(value)).map_err(|error| error.with_option(name))
}

fn parse_fit(table: &Table) -> Result<Options> {
    let mut options = Options::new();
    for (key, value) in table {
        if !fit::FIT_KEYS.contains(&key.as_str()) {
            return Err(invalid!("`{}` is not a key of `[fit]`", key.escape_debug()));
        }
        options = options.with(key, format_flag_value(value))?;
    }
    Ok(options)
}

/// Returns the palette, and the colour key of each of its indices.
fn parse_palette(mut table: Table) -> Result<(Palette, Vec<u8>)> {
    let background = take_color(&mut table, BACKGROUND_KEY)?;
    let foreground = take_color(&mut table, "_")?;
    let (reserved_keys, ink_keys) = COLOR_KEYS.split_at(2);
    let mut color_keys = reserved_keys.to_vec();
    let mut inks = Vec::<Rgb>::new();
    for (key, value) in &table {
        match key.as_bytes() {
            [key] if ink_keys.contains(key) => color_keys.push(*key),
            _ => return Err(invalid!("`{}` is not one letter or digit", key.escape_debug())),
        }
        inks.push(format_flag_value(value).parse()?);
    }
    Ok((Palette::new(background, foreground, inks), color_keys))
}

fn take_color(table: &mut Table, key: &str) -> Result<Rgb> {
    let value = table.remove(key).ok_or_else(|| invalid!("`{key}` is missing"))?;
    format_flag_value(&value).parse()
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "version = {}\nascii3d = \"{}\"", self.version, self.release)?;
        match &self.source {
            Some(spec) => write_section(f, "source", spec.to_table())?,
            None => writeln!(f, "source = \"{CODE_SOURCE}\"")?,
        }
        write_section(
            f,
            "fit",
            self.fit.iter_entries().map(|(option, value)| (option.name, value)),
        )?;
        if let Some(dimensions) = &self.dimensions {
            write_section(f, "model", Table::try_from(dimensions).map_err(|_| fmt::Error)?)?;
        }
        if let Some(signature) = &self.signature {
            write!(f, "\n[signature]\n{signature}")?;
        }
        writeln!(f, "\n[picture]\nsize = \"{}\"\nframes = {}", self.grid, self.frame_count)?;
        let ink_keys = self.color_keys[1..].iter().map(|&key| char::from(key).to_string());
        let keys = std::iter::once(BACKGROUND_KEY.into()).chain(ink_keys);
        write_section(f, "palette", keys.zip(self.palette.colors().iter().map(Value::to_toml)))
    }
}

fn write_section(
    f: &mut fmt::Formatter,
    name: &str,
    entries: impl IntoIterator<Item = (impl fmt::Display, Toml)>,
) -> fmt::Result {
    writeln!(f, "\n[{name}]")?;
    for (key, value) in entries {
        writeln!(f, "{key} = {}", format_inline(&value))?;
    }
    Ok(())
}

/// Formats `value` on one line. The `toml` crate may emit multi-line strings, whose line endings and
/// trailing spaces an editor would change.
pub(super) fn format_inline(value: &Toml) -> String {
    match value {
        Toml::String(text) => {
            serde_json::Value::from(text.as_str()).to_string().replace('\x7f', "\\u007f")
        }
        Toml::Array(items) => {
            format!("[{}]", items.iter().map(format_inline).collect::<Vec<_>>().join(", "))
        }
        Toml::Table(table) => {
            let entries =
                table.iter().map(|(key, value)| format!("{key} = {}", format_inline(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// The directory to which the paths in the golden at `path` are relative.
pub(super) fn get_base_directory(path: &Path) -> PathBuf {
    if staging::is_stdout(path) {
        PathBuf::new()
    } else if path.is_symlink() {
        input::resolve_path(path).with_file_name("")
    } else {
        path.parent().unwrap_or(path).into()
    }
}
