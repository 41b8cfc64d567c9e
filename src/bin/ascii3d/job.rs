//! Expanding shapes, themes and output patterns into jobs.
//!
//! A *job* is one scene in one theme, and its outputs. An *output pattern* is an output path before
//! its placeholders are expanded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ascii3d::error::escape_path;
use ascii3d::output::{Format, Output, OutputPattern, Placeholders, check_unique_paths};
use ascii3d::spec::{Spec, decode_path, derive_shape_name, encode_path};
use ascii3d::{Error, Options, Result, Theme};

use crate::directory::{ShapeDirectory, is_shape_directory};
use crate::report::invalid;

const NAME_PLACEHOLDER: &str = "{name}";
const PATH_PLACEHOLDER: &str = "{path}";
const THEME_PLACEHOLDER: &str = "{theme}";

#[derive(clap::Args, Clone, Default)]
pub struct OutputArgs {
    /// A file to write, in the format of its extension, or - for standard output. It may be
    /// given several times, and hold {name} for the shape's name, {path} for that with its
    /// subdirectories, {theme} for the theme's name, or %04d for the frame's number
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub patterns: Vec<PathBuf>,

    /// The format of a single output, or of those among several whose extension names none
    #[arg(long)]
    pub format: Option<String>,
}

pub struct Job {
    /// The shape and options to load.
    pub spec: Spec,
    /// The options from flags and scene files, without defaults.
    pub user_options: Options,
    /// The job's theme, if the user listed several.
    pub theme: Option<Theme>,
    /// The theme and the caption of each job of the same scene, including this one.
    pub variants: Vec<Options>,
    pub outputs: Vec<Output>,
    /// Whether placeholders were expanded in the caption.
    has_expanded_caption: bool,
}

impl Job {
    /// The job for a command that has no output files.
    pub fn from_spec(spec: &Spec) -> Result<Self> {
        Ok(OutputArgs::default().expand_themes(spec, None)?.remove(0))
    }

    /// Iterates over the job's shapes, as paths.
    pub fn iter_shape_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.spec.shapes().into_iter().map(decode_path)
    }

    /// Iterates over the first file of each output.
    pub fn iter_first_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.outputs.iter().flat_map(|output| output.iter_paths(1))
    }

    /// Adds the job's shape to `error`, unless the error already names it.
    pub fn add_shape_context(&self, error: Error) -> Error {
        let shape = decode_path(self.spec.shapes()[0]);
        if error.iter_paths().any(|path| path == shape) { error } else { error.with_file(&shape) }
    }

    /// Adds the job's shape to `error` if the caption, which may be the cause, contains its name.
    pub fn add_caption_context(&self, error: Error) -> Error {
        if self.has_expanded_caption { self.add_shape_context(error) } else { error }
    }
}

impl OutputArgs {
    pub fn new(patterns: Vec<PathBuf>) -> Self {
        Self { patterns, format: None }
    }

    /// Creates the jobs for each of `specs`, and for each shape in those that are directories.
    pub fn create_jobs(&self, specs: &[Spec]) -> Result<Vec<Job>> {
        let mut jobs_by_shape = Vec::new();
        for spec in specs {
            if is_shape_directory(&spec.shape) {
                jobs_by_shape.extend(self.expand_directory(spec)?);
            } else {
                jobs_by_shape.push(self.expand_themes(spec, None)?);
            }
        }
        let shape_count = jobs_by_shape.len();
        if shape_count > 1
            && let Some(pattern) = self.find_pattern_without(&[NAME_PLACEHOLDER, PATH_PLACEHOLDER])
        {
            return Err(invalid!(
                "{shape_count} shapes would share {}: put {NAME_PLACEHOLDER} in it, for each one's \
                 name, or join them with `--layout`",
                escape_path(pattern)
            ));
        }
        check_distinct_names(&jobs_by_shape)?;
        let jobs: Vec<_> = jobs_by_shape.into_iter().flatten().collect();
        check_unique_paths(jobs.iter().flat_map(Job::iter_first_paths))?;
        Ok(jobs)
    }

    /// Creates a job for each theme of `spec`. `directory` is where its shape was found, if any.
    pub fn expand_themes(&self, spec: &Spec, directory: Option<&Path>) -> Result<Vec<Job>> {
        // An unreadable scene file is reported later, when its job is loaded.
        let user_options = spec.get_merged_options().unwrap_or_else(|_| spec.options.clone());
        let themes = user_options.get_themes();
        // Without outputs there is one scene, which rejects a list of themes.
        let theme_count = if self.patterns.is_empty() { 1 } else { themes.iter_named().len() };
        if theme_count > 1
            && let Some(pattern) = self.find_pattern_without(&[THEME_PLACEHOLDER])
        {
            return Err(invalid!(
                "{theme_count} themes would share {}: put {THEME_PLACEHOLDER} in it, for each one's name",
                escape_path(pattern)
            ));
        }

        let mut jobs = Vec::new();
        let mut variants = Vec::new();
        for (theme_name, theme) in themes.iter_named().take(theme_count) {
            let placeholders = create_placeholders(spec.shapes()[0], directory, theme_name);
            let mut job = Job {
                spec: spec.clone(),
                user_options: user_options.clone(),
                theme: (theme_count > 1).then_some(theme),
                variants: Vec::new(),
                outputs: self.expand_patterns(&placeholders)?,
                has_expanded_caption: false,
            };
            if let Some(theme) = job.theme {
                job.spec.options.theme = Some(theme.into());
            }
            if let Some(template) = &user_options.caption {
                let caption = placeholders.expand_caption(template)?;
                if caption != *template {
                    job.has_expanded_caption = true;
                    job.spec.options.caption = Some(caption.clone());
                    job.user_options.caption = Some(caption);
                }
            }
            let mut variant = Options::new().theme(theme);
            variant.caption.clone_from(&job.user_options.caption);
            variants.push(variant);
            jobs.push(job);
        }
        for job in &mut jobs {
            job.variants.clone_from(&variants);
        }
        Ok(jobs)
    }

    /// Returns the jobs of each scene in the directory that `spec` names.
    fn expand_directory(&self, spec: &Spec) -> Result<Vec<Vec<Job>>> {
        let path = decode_path(&spec.shape);
        let is_recursive =
            self.patterns.iter().any(|pattern| encode_path(pattern).contains(PATH_PLACEHOLDER));
        let mut output_directories = Vec::new();
        for pattern in &self.patterns {
            output_directories.push(OutputPattern::parse(pattern)?.base_directory);
        }
        let directory = ShapeDirectory::scan(&path, is_recursive, &output_directories)?;

        let shapes: Vec<_> = directory.shapes.iter().map(encode_path).collect();
        let shapes_per_scene = if spec.options.layout.is_some() { shapes.len() } else { 1 };
        let mut jobs_by_shape = Vec::new();
        for scene_shapes in shapes.chunks(shapes_per_scene) {
            let scene_spec = Spec::from_shapes(scene_shapes, spec.options.clone());
            jobs_by_shape.push(self.expand_themes(&scene_spec, Some(&path))?);
        }
        let outputs = jobs_by_shape.iter().flatten().flat_map(Job::iter_first_paths);
        directory.check_outputs_are_not_shapes(outputs)?;
        directory.warn_about_skipped_entries();
        Ok(jobs_by_shape)
    }

    /// Finds a pattern that contains none of `placeholders`.
    fn find_pattern_without(&self, placeholders: &[&str]) -> Option<&PathBuf> {
        self.patterns.iter().find(|pattern| {
            let text = encode_path(pattern);
            !placeholders.iter().any(|placeholder| text.contains(placeholder))
        })
    }

    fn expand_patterns(&self, placeholders: &Placeholders) -> Result<Vec<Output>> {
        let format = self.format.as_deref().map(Format::from_name).transpose()?;
        let mut outputs = Vec::new();
        for pattern in &self.patterns {
            // Among several outputs, a known extension takes precedence over `--format`.
            outputs.push(match Output::from_pattern(pattern, placeholders, None) {
                Ok(output) if self.patterns.len() > 1 && output.path.extension().is_some() => {
                    output
                }
                _ => Output::from_pattern(pattern, placeholders, format)?,
            });
        }
        if let Some(format) = format
            && outputs.iter().all(|output| output.format != format)
        {
            return Err(invalid!(
                "`--format {}` applies to no output, as each has an extension that names its own",
                format.name()
            ));
        }
        Ok(outputs)
    }
}

fn create_placeholders(shape: &str, directory: Option<&Path>, theme: String) -> Placeholders {
    let name = derive_shape_name(shape);
    let file = decode_path(shape);
    let subdirectory = directory.and_then(|directory| file.strip_prefix(directory).ok()?.parent());
    let mut components: Vec<_> = subdirectory.into_iter().flatten().map(encode_path).collect();
    components.push(name.clone());
    Placeholders { name, path: components.join("/"), theme }
}

/// Fails if two shapes have an output path in common. Case is ignored, as on some file systems.
fn check_distinct_names(jobs_by_shape: &[Vec<Job>]) -> Result<()> {
    let mut shape_indices = BTreeMap::new();
    for (index, jobs) in jobs_by_shape.iter().enumerate() {
        for output in &jobs[0].outputs {
            let earlier_index =
                shape_indices.insert(encode_path(&output.path).to_lowercase(), index);
            if let Some(earlier_index) = earlier_index.filter(|&earlier| earlier != index) {
                return Err(invalid!(
                    "{} and {} would share the output {}: record them separately",
                    escape_path(&decode_path(jobs_by_shape[earlier_index][0].spec.shapes()[0])),
                    escape_path(&decode_path(jobs[0].spec.shapes()[0])),
                    escape_path(&output.path)
                ));
            }
        }
    }
    Ok(())
}
