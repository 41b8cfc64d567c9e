//! An in-memory file system of the files that were dropped on the page.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use ascii3d::Result;
use ascii3d::spec::{Resolver, ShapeSource};

/// The content of each file, by path. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct DroppedFiles(Arc<BTreeMap<PathBuf, Vec<u8>>>);

impl DroppedFiles {
    /// `bytes` is the concatenation of the files, whose paths and sizes are in `entries`.
    pub fn new(entries: Vec<(PathBuf, usize)>, mut bytes: Vec<u8>) -> Self {
        let files = (entries.into_iter().rev())
            .map(|(path, size)| (path, bytes.split_off(bytes.len().saturating_sub(size))));
        Self(Arc::new(files.collect()))
    }

    /// Finds the file that refers to the others: a scene file before a model, and a model before an
    /// image. It is returned as a `SHAPE` argument.
    pub fn find_main_shape(&self) -> Option<String> {
        let names = self.0.keys().map(|path| path.to_string_lossy().into_owned());
        let name = names.min_by_key(|name| match ShapeSource::from_argument(name) {
            ShapeSource::SceneFile(_) => 0,
            ShapeSource::Model(_) => 1,
            ShapeSource::Logo(_) => 2,
            _ => 3,
        })?;
        Some(if ShapeSource::from_argument(&name).path().is_some() {
            name
        } else {
            format!("./{name}")
        })
    }
}

impl Resolver for DroppedFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.0.read(&normalize_path(path))
    }

    fn find(&self, path: &Path) -> Option<PathBuf> {
        self.0.find(&normalize_path(path))
    }
}

/// Removes `.` and `..` components lexically.
fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() => _ = normalized.pop(),
            _ => normalized.push(component),
        }
    }
    normalized
}
