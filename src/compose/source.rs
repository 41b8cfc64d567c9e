//! A *source* is a spec whose shapes are loaded. Any number of scenes can be made from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::appearance::get_theme;
use super::hide::{check_hidden_parts, suggest_hiding_backdrop};
use super::part::{Part, locate_error};
use super::resolve::Medium;
use super::scene::Scene;
use crate::error::{InFile, invalid};
use crate::import::{self, Extrusion, Inputs, PipeCache, Resolver, ShapeSource};
use crate::input::{self, STDIN};
use crate::options::{Grid, Spec, find_builtin, merge_object_options, merge_options};
use crate::scene::ShapeKind;
use crate::{Options, Result, Shape, limits};

/// A loaded `SHAPE` argument.
#[derive(Clone, Debug)]
pub struct Source {
    /// The spec after built-ins and scene files are followed, with their options merged.
    pub spec: Spec,
    /// The spec as the user wrote it.
    user_spec: Spec,
    /// Whether the shape was read from a pipe, and so cannot be loaded again.
    is_piped: bool,
    medium: Medium,
    /// The geometry: one part for each object.
    pub parts: Vec<Part>,
    /// The parts for a light background if `parts` are for a dark one, and the reverse.
    opposite_parts: Arc<OnceLock<Vec<Part>>>,
    /// The files that were read, and the warnings about them.
    pub inputs: Inputs,
}

impl Scene {
    /// The scene of anything that the command line takes as a `SHAPE`: a built-in, a model, a
    /// logo, `text:…`, a formula or a scene file.
    pub fn open(shape: impl AsRef<Path>, options: Options) -> Result<Self> {
        Source::load(&Spec::new(shape, options))?.scene(Options::new())
    }
}

impl Shape {
    /// The geometry of anything that [`Scene::open`] takes, to make any number of scenes from.
    pub fn open(shape: impl AsRef<Path>) -> Result<Self> {
        Source::load(&Spec::new(shape, Options::new()))?.into_shape()
    }

    /// The geometry of a file in memory, whose format is detected from `bytes` or `name`. No other
    /// file is read.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let files = BTreeMap::from([(name.as_ref().into(), bytes.into())]);
        Source::load_from(&Spec::new(name, Options::new()), files)?.into_shape()
    }
}

impl Source {
    /// Loads a spec from the file system.
    pub fn load(spec: &Spec) -> Result<Self> {
        Self::load_with_inputs(spec, Inputs::default())
    }

    /// Loads a spec from the files that `resolver` supplies, and no others.
    pub fn load_from(spec: &Spec, resolver: impl Resolver + 'static) -> Result<Self> {
        Self::load_with_inputs(spec, Inputs::new(resolver))
    }

    /// Loads a command-line argument. Unlike a shape that a file names, it may also be `-` for
    /// standard input, a pipe, or a file with no extension whose name is not a built-in's.
    #[doc(hidden)]
    pub fn load_named(spec: &Spec, pipes: &PipeCache) -> Result<Self> {
        let mut spec = spec.clone();
        let is_unknown_name = matches!(ShapeSource::from_argument(&spec.shape), ShapeSource::Name(name) if find_builtin(name).is_err());
        if is_unknown_name && spec.objects.is_empty() && input::decode_path(&spec.shape).exists() {
            spec.shape.insert_str(0, "./");
        }
        let Some(path) = ShapeSource::from_argument(&spec.shape).path().map(Path::to_owned) else {
            return Self::load(&spec);
        };
        spec.options.validate()?;
        let Some(piped_file) = pipes.read(&path).in_file(&path)? else {
            return Self::load(&spec);
        };
        let mut source = Self::load_from(&spec, piped_file)?;
        source.inputs.files.retain(|file| *file != path);
        // Standard input may be redirected from a file, which no output may overwrite.
        let stdin_path = PathBuf::from("/dev/stdin");
        if spec.shape == STDIN && stdin_path.is_file() {
            source.inputs.files.push(stdin_path);
        }
        Ok(Self { is_piped: true, ..source })
    }

    fn load_with_inputs(user_spec: &Spec, mut inputs: Inputs) -> Result<Self> {
        user_spec.options.validate()?;
        let spec = merge_options(user_spec, &mut inputs)?;
        let parts = import_parts(&spec, has_dark_background(&spec.options), &mut inputs)?;
        check_hidden_parts(&parts, &spec.options)?;
        inputs.is_builtin &= spec.objects.is_empty();
        inputs.files.extend(spec.options.font.clone());
        Ok(Self {
            spec,
            user_spec: user_spec.clone(),
            is_piped: false,
            medium: Medium::Text,
            parts,
            opposite_parts: Arc::default(),
            inputs,
        })
    }

    /// This source with the defaults of image formats, which are an automatic grid, a tint and a
    /// limit on the size of a moving model. It is `None` for a built-in, which looks the same in every
    /// format.
    #[doc(hidden)]
    pub fn with_image_defaults(&self) -> Option<Self> {
        if self.inputs.is_builtin {
            return None;
        }
        let mut source = Self { medium: Medium::Image, ..self.clone() };
        source.spec.options.size.get_or_insert(Grid::Auto);
        Some(source)
    }

    /// The scene, with `overrides` replacing the spec's options. The shape is not imported again, so
    /// `depth` and `text-font` keep the values that they had when it was loaded, and a
    /// different `hide` is an error.
    pub fn scene(&self, overrides: Options) -> Result<Scene> {
        let options = overrides.clone().with_defaults(self.spec.options.clone());
        let parts = self.get_parts(has_dark_background(&options))?;
        let mut scene = Scene::from_parts(parts, options, self.inputs.clone(), self.medium)?;
        if !self.is_piped {
            let options = overrides.with_defaults(self.user_spec.options.clone());
            scene.spec = Some(Spec { options, ..self.user_spec.clone() });
        }
        Ok(scene)
    }

    /// The options of flags and scene files, without those of a built-in that the user named.
    #[cfg(feature = "formats")]
    pub(crate) fn get_user_options(&self) -> &Options {
        let shape = ShapeSource::from_argument(&self.user_spec.shape);
        if matches!(shape, ShapeSource::Name(_)) {
            &self.user_spec.options
        } else {
            &self.spec.options
        }
    }

    /// Its only shape. It fails if there are several objects.
    pub fn into_shape(mut self) -> Result<Shape> {
        match self.parts.len() {
            1 => Ok(self.parts.remove(0).shape),
            count => Err(invalid!("this is a scene of {count} objects, and not one shape")),
        }
    }

    /// An SVG may have media queries on the colour scheme, so a logo is imported once for each.
    fn get_parts(&self, is_dark: bool) -> Result<Vec<Part>> {
        let has_logo = self.parts.iter().any(|part| part.shape.kind == ShapeKind::Logo);
        if !has_logo || is_dark == has_dark_background(&self.spec.options) {
            return Ok(self.parts.clone());
        }
        if let Some(parts) = self.opposite_parts.get() {
            return Ok(parts.clone());
        }
        let parts = import_parts(&self.spec, is_dark, &mut self.inputs.clone())?;
        Ok(self.opposite_parts.get_or_init(|| parts).clone())
    }
}

fn import_parts(spec: &Spec, is_dark: bool, inputs: &mut Inputs) -> Result<Vec<Part>> {
    if spec.objects.is_empty() {
        let object = Spec { options: Options::new(), ..spec.clone() };
        return Ok(vec![import_part(object, &spec.options, is_dark, inputs)?]);
    }
    limits::OBJECTS.check(spec.objects.len())?;
    let mut parts = Vec::new();
    for (index, object) in spec.objects.iter().enumerate() {
        let part = merge_object_options(object, &spec.options, inputs)
            .and_then(|object| import_part(object, &spec.options, is_dark, inputs));
        parts.push(part.map_err(|error| locate_error(error, index, spec.objects.len()))?);
    }
    Ok(parts)
}

fn import_part(
    object: Spec,
    scene_options: &Options,
    is_dark: bool,
    inputs: &mut Inputs,
) -> Result<Part> {
    let settings = object.options.clone().with_defaults(scene_options.clone()).to_settings();
    let extrusion =
        Extrusion { depth: settings.depth.0 as f32, font: settings.text_font.as_deref(), is_dark };
    let hidden_patterns = settings.hide.unwrap_or_default();
    let name = &object.shape;
    let shape = import::import_shape(name, &extrusion, hidden_patterns.as_slice(), inputs)?;
    inputs.notes.extend(suggest_hiding_backdrop(&shape).map(|note| format!("{name}: {note}")));
    let outlier_count = shape.bounds().outlier_count;
    if outlier_count > 0 {
        let subject = if outlier_count == 1 { "vertex lies" } else { "vertices lie" };
        inputs.notes.push(format!(
            "{name}: {outlier_count} {subject} far from the rest, outside the picture"
        ));
    }
    Ok(Part { shape, options: object.options })
}

fn has_dark_background(options: &Options) -> bool {
    !get_theme(&options.to_settings()).background.is_light()
}
