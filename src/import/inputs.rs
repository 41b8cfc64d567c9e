//! File access for importers, and the record of the files, warnings and notes of an import.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::InFile;
use crate::{Result, input};

/// Supplies the files that a shape is loaded from, such as a model and its textures.
pub trait Resolver: Debug + Send + Sync {
    /// Returns the contents of the file at `path`.
    fn read(&self, path: &Path) -> Result<Vec<u8>>;

    /// Returns `path` if it exists, or else an existing path that differs only in letter case.
    fn find(&self, path: &Path) -> Option<PathBuf>;
}

/// Resolves paths to regular files in the local file system.
#[derive(Debug)]
struct DiskResolver;

impl Resolver for DiskResolver {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        input::read(path)
    }

    fn find(&self, path: &Path) -> Option<PathBuf> {
        if path.exists() {
            return Some(path.into());
        }
        let entries = Path::new(".").join(path.parent()?).read_dir().ok()?.flatten();
        let names = entries.map(|entry| entry.file_name());
        let file_name = path.file_name()?;
        Some(path.with_file_name(names.filter(|name| name.eq_ignore_ascii_case(file_name)).min()?))
    }
}

/// A cache of the bytes read from standard input and other pipes, which cannot be read twice.
#[derive(Debug, Default)]
pub struct PipeCache(Mutex<BTreeMap<PathBuf, Arc<Vec<u8>>>>);

impl PipeCache {
    /// Creates an empty cache.
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// Reads the pipe at `path`, unless it is cached. Returns `None` if `path` is not a pipe.
    pub(crate) fn read(&self, path: &Path) -> Result<Option<PipeResolver>> {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.contains_key(path) {
            cache.extend(input::read_stream(path)?.map(|bytes| (path.into(), bytes.into())));
        }
        Ok(cache.get(path).map(|bytes| PipeResolver { path: path.into(), bytes: bytes.clone() }))
    }
}

/// Resolves one path to the cached bytes of a pipe, and all others to regular files.
#[derive(Debug)]
pub(crate) struct PipeResolver {
    path: PathBuf,
    bytes: Arc<Vec<u8>>,
}

impl Resolver for PipeResolver {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        if path == self.path { Ok(self.bytes.to_vec()) } else { DiskResolver.read(path) }
    }

    fn find(&self, path: &Path) -> Option<PathBuf> {
        if path == self.path { Some(path.into()) } else { DiskResolver.find(path) }
    }
}

/// An in-memory file system, keyed by path.
impl Resolver for BTreeMap<PathBuf, Vec<u8>> {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        Ok(self.get(path).ok_or(io::Error::from(io::ErrorKind::NotFound))?.clone())
    }

    fn find(&self, path: &Path) -> Option<PathBuf> {
        let matches =
            self.keys().filter(|candidate| candidate.as_os_str().eq_ignore_ascii_case(path));
        matches.min_by_key(|&candidate| candidate != path).cloned()
    }
}

/// The files read while loading a scene, and the diagnostics to show to the user.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(crate) resolver: Arc<dyn Resolver>,
    /// Every file that was read or named. Outputs may not overwrite these.
    pub files: Vec<PathBuf>,
    /// Recoverable errors, such as a missing texture.
    pub warnings: Vec<String>,
    /// Assumptions made for the user, such as a default range.
    pub notes: Vec<String>,
    /// Whether the shape is a built-in rather than supplied by the user.
    pub is_builtin: bool,
}

impl Default for Inputs {
    fn default() -> Self {
        Self::new(DiskResolver)
    }
}

impl Inputs {
    pub(crate) fn new(resolver: impl Resolver + 'static) -> Self {
        Self {
            resolver: Arc::new(resolver),
            files: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
            is_builtin: false,
        }
    }

    pub(crate) fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.files.push(path.into());
        let bytes = self.resolver.read(path).in_file(path)?;
        input::check_not_lfs_pointer(&bytes).in_file(path)?;
        Ok(bytes)
    }

    pub(crate) fn has_file(&self, path: &Path) -> bool {
        self.resolver.find(path).is_some()
    }
}
