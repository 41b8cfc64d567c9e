//! Finding the shapes in a directory.
//!
//! A raster image can be a logo, which is a shape, or the texture or picture of a model, which is
//! not. It is taken to belong to a model if one is in the same directory, if one refers to it, or if
//! it is in an output directory of a tree that has models.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ascii3d::error::{InFile, escape_path};
use ascii3d::output::{FileSet, MANIFEST_NAME, resolve_path};
use ascii3d::spec::{BUILTINS, ShapeSource, Source, Spec, decode_path, encode_path};
use ascii3d::{Options, Result};

use crate::report::{self, invalid};

/// Whether a `SHAPE` argument names a directory. A built-in takes precedence over a directory of the
/// same name, which can be written as `donut/`.
pub fn is_shape_directory(shape: &str) -> bool {
    decode_path(shape).is_dir() && BUILTINS.iter().all(|(name, _)| *name != shape)
}

/// The shapes in `shape` if it is a directory, or else `shape` itself.
pub fn expand_shape(shape: &str) -> Result<Vec<String>> {
    if !is_shape_directory(shape) {
        return Ok(vec![shape.into()]);
    }
    let directory = ShapeDirectory::scan(&decode_path(shape), false, &[])?;
    directory.warn_about_skipped_entries();
    Ok(directory.shapes.iter().map(encode_path).collect())
}

/// Lists the entries of `directory` in sorted order, except hidden ones and caches such as Cargo's
/// `target`. If `is_recursive`, each subdirectory is replaced by its entries. Symbolic links are
/// listed and not followed.
pub fn list_entries(directory: &Path, is_recursive: bool) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.in_file(directory)?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut paths = Vec::new();
    for entry in entries {
        let path = entry.path();
        let is_directory = entry.file_type().in_file(&path)?.is_dir();
        if is_hidden(&path) || is_directory && path.join("CACHEDIR.TAG").exists() {
            continue;
        }
        if is_directory && is_recursive {
            paths.extend(list_entries(&path, true)?);
        } else {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// A directory that was named as a shape.
pub struct ShapeDirectory {
    /// The shapes in it. There is at least one.
    pub shapes: Vec<PathBuf>,
    path: PathBuf,
    is_recursive: bool,
    filter: ShapeFilter,
    /// Subdirectories that were not searched, and files that are not shapes.
    skipped: Vec<PathBuf>,
}

impl ShapeDirectory {
    /// Finds the shapes in `path`, for a run that writes to `output_directories`.
    pub fn scan(path: &Path, is_recursive: bool, output_directories: &[PathBuf]) -> Result<Self> {
        let entries = list_entries(path, is_recursive)?;
        let filter = ShapeFilter::new(path, &entries, output_directories);
        let textures = find_referenced_files(&entries, &filter);
        let (shapes, skipped) = entries.into_iter().partition(|entry| {
            let is_texture = is_raster_image(entry) && textures.find_file(entry).is_some();
            filter.is_shape(entry) && !is_texture && !entry.is_dir()
        });
        let directory = Self { shapes, path: path.into(), is_recursive, filter, skipped };
        if directory.shapes.is_empty() {
            directory.warn_about_skipped_entries();
            return Err(invalid!("the directory has no model, logo or scene file")).in_file(path);
        }
        Ok(directory)
    }

    /// Warns about each skipped subdirectory with shapes, and each model in an unsupported format.
    pub fn warn_about_skipped_entries(&self) {
        for path in &self.skipped {
            if let Some(reason) = self.explain_skipped_entry(path) {
                report::print_warning(format!("skipped {}: {reason}", path.display()));
            }
        }
    }

    fn explain_skipped_entry(&self, path: &Path) -> Option<&'static str> {
        if !path.is_dir() {
            // A CAD file beside its export needs no warning.
            let stem = path.with_extension("");
            let is_unexported = ShapeSource::is_unsupported_format(path)
                && self.shapes.iter().all(|shape| shape.with_extension("") != stem);
            return is_unexported
                .then_some("ascii3d does not read this format; export it as STL, 3MF or glTF");
        }
        let files = list_entries(path, true).unwrap_or_default();
        if !files
            .iter()
            .any(|file| self.filter.is_shape(file) || ShapeSource::is_unsupported_format(file))
        {
            None
        } else if path.is_symlink() {
            Some("it is a link to a directory; name it as a shape to include it")
        } else {
            Some("`record` includes subdirectories if its outputs contain {path}")
        }
    }

    /// Fails if the next run would read one of `outputs` as a shape. That run could not distinguish
    /// it from one of the user's logos, which it must not overwrite.
    pub fn check_outputs_are_not_shapes(
        &self,
        outputs: impl Iterator<Item = PathBuf>,
    ) -> Result<()> {
        let root = resolve_path(&self.path);
        for output in outputs {
            let is_searched = (resolve_path(&output).strip_prefix(&root))
                .is_ok_and(|relative| self.is_recursive || relative.iter().count() == 1);
            if is_searched && self.filter.is_shape(&output) {
                return Err(invalid!(
                    "{} would be taken for one of the shapes in {}: write to another directory, or \
                     name the shapes one by one",
                    escape_path(&output),
                    escape_path(&self.path)
                ));
            }
        }
        Ok(())
    }
}

/// Decides from its path whether a file is a shape. All directories are resolved.
struct ShapeFilter {
    /// The directories that directly contain a model.
    model_directories: BTreeSet<PathBuf>,
    /// The output directories below the root, if the tree has any model.
    picture_directories: Vec<PathBuf>,
}

impl ShapeFilter {
    fn new(root: &Path, entries: &[PathBuf], output_directories: &[PathBuf]) -> Self {
        let models = entries.iter().filter(|entry| is_model(entry));
        let model_directories: BTreeSet<_> = models.map(|model| resolve_parent(model)).collect();
        let root = resolve_path(root);
        let picture_directories = (output_directories.iter())
            .map(|directory| resolve_path(directory))
            .filter(|directory| directory.starts_with(&root) && *directory != root)
            .filter(|_| !model_directories.is_empty())
            .collect();
        Self { model_directories, picture_directories }
    }

    fn is_shape(&self, path: &Path) -> bool {
        if is_raster_image(path) && self.belongs_to_model(path) {
            return false;
        }
        let extension = get_lowercase_extension(path);
        let is_manifest = path.file_name().is_some_and(|name| name == MANIFEST_NAME);
        ShapeSource::extensions().any(|known| known == extension)
            && !is_manifest
            && !is_hidden(path)
    }

    fn belongs_to_model(&self, image: &Path) -> bool {
        let parent = resolve_parent(image);
        self.model_directories.contains(&parent)
            || self.picture_directories.iter().any(|directory| parent.starts_with(directory))
    }
}

/// Finds the files that the models among `entries` refer to. That loads every model, so it is done
/// only if some image would otherwise be a logo.
fn find_referenced_files(entries: &[PathBuf], filter: &ShapeFilter) -> FileSet {
    let mut files = Vec::new();
    if entries.iter().any(|entry| is_raster_image(entry) && filter.is_shape(entry)) {
        for model in entries.iter().filter(|entry| is_model(entry)) {
            // An unreadable model is reported later, by its own job.
            if let Ok(source) = Source::load(&Spec::new(model, Options::new())) {
                files.extend(source.inputs.files);
            }
        }
    }
    FileSet::new(&files)
}

/// Resolves `path`, and makes it relative to the working directory if it is inside it.
pub fn make_relative(path: &Path) -> PathBuf {
    let target = resolve_path(path);
    target.strip_prefix(resolve_path(Path::new("."))).unwrap_or(&target).into()
}

fn resolve_parent(path: &Path) -> PathBuf {
    resolve_path(path.parent().unwrap_or(path))
}

fn get_lowercase_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_model(path: &Path) -> bool {
    matches!(ShapeSource::from_argument(&path.to_string_lossy()), ShapeSource::Model(_))
}

fn is_raster_image(path: &Path) -> bool {
    matches!(ShapeSource::from_argument(&path.to_string_lossy()), ShapeSource::Logo(_))
        && !get_lowercase_extension(path).starts_with("svg")
}
