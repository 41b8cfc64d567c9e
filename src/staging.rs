//! Atomic file replacement.
//!
//! A *staged file* is a temporary file that holds the new content of its *target*. *Committing*
//! renames it over the target. A pipe or a device cannot be staged, and is written directly.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::error::{InFile, invalid};
use crate::{Result, input};

/// The path that denotes standard output.
pub(crate) const STDOUT: &str = "-";

/// The buffered destination of a sink's bytes.
pub(crate) type Writer = Box<dyn Write + Send>;

const BUFFER_SIZE: usize = 1 << 16;

/// Every existing temporary path. A signal skips destructors, so its handler removes these.
static TEMPORARY_PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn lock_temporary_paths() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every temporary file, and blocks the creation of more. The process must then exit.
pub fn remove_temporary_files() {
    let paths = lock_temporary_paths();
    for path in paths.iter() {
        remove_path(path);
    }
    std::mem::forget(paths);
}

fn remove_path(path: &Path) {
    // The retry covers a child process that creates its file while the directory is being emptied.
    _ = fs::remove_file(path)
        .or_else(|_| fs::remove_dir_all(path))
        .or_else(|_| fs::remove_dir_all(path));
}

fn create_name_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".ascii3d-");
    builder
}

/// A file or directory that is removed on drop, or when a signal terminates the process.
#[derive(Debug)]
pub(crate) struct TemporaryPath(PathBuf);

impl TemporaryPath {
    /// Creates a temporary file in `directory`.
    pub fn create_file_in(directory: &Path) -> io::Result<(Self, File)> {
        let mut paths = lock_temporary_paths();
        // `File::create_new` applies the default permissions, where `tempfile` would use 0600.
        let named_file = create_name_builder().make_in(directory, |path| File::create_new(path))?;
        let (file, path) = named_file.keep()?;
        paths.insert(path.clone());
        Ok((Self(path), file))
    }

    /// Creates a temporary directory in `parent`.
    pub fn create_directory_in(parent: &Path) -> io::Result<Self> {
        let mut paths = lock_temporary_paths();
        let path = create_name_builder().tempdir_in(parent)?.keep();
        paths.insert(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        if lock_temporary_paths().remove(&self.0) {
            remove_path(&self.0);
        }
    }
}

/// The new content of one file.
#[derive(Debug)]
pub(crate) struct StagedFile {
    target: PathBuf,
    /// `None` for a pipe or a device.
    temporary: Option<TemporaryPath>,
}

impl StagedFile {
    /// Stages a file on the file system of `path`, so that it can be committed.
    pub fn create(path: &Path) -> Result<(Self, Writer)> {
        if is_stdout(path) {
            return Ok((Self { target: path.into(), temporary: None }, add_buffer(io::stdout())));
        }
        let target = input::resolve_path(path);
        let existing = fs::metadata(path).or_else(|_| fs::metadata(&target)).ok();
        if let Some(metadata) = &existing {
            if metadata.is_dir() {
                return Err(invalid!("it is a directory, not a file"));
            }
            if !metadata.is_file() {
                let stream = File::options().write(true).open(path)?;
                return Ok((Self { target: path.into(), temporary: None }, add_buffer(stream)));
            }
            if metadata.permissions().readonly() {
                return Err(invalid!("it is read-only"));
            }
        }
        // Missing directories are created only on commit, so use the nearest existing ancestor.
        let directory = target.ancestors().skip(1).find(|ancestor| ancestor.exists());
        let directory = directory.unwrap_or(Path::new("."));
        check_name_lengths(&target, directory)?;
        let (temporary, file) = TemporaryPath::create_file_in(directory)?;
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok((Self { target, temporary: Some(temporary) }, add_buffer(file)))
    }

    /// Stages a file in the system's temporary directory, only to compare it with `path`.
    pub fn create_for_comparison(path: &Path) -> Result<(Self, Writer)> {
        let (temporary, file) = TemporaryPath::create_file_in(&std::env::temp_dir())?;
        Ok((
            Self { target: input::resolve_path(path), temporary: Some(temporary) },
            add_buffer(file),
        ))
    }

    /// The number of bytes written so far, or `None` for a pipe or a device.
    pub fn byte_count(&self) -> Option<u64> {
        Some(fs::metadata(self.temporary.as_ref()?.path()).ok()?.len())
    }

    /// Whether the target exists and `is_equivalent(target, staged)` is true.
    pub fn matches_target(&self, is_equivalent: fn(&File, &File) -> bool) -> Result<bool> {
        let Some(temporary) = self.temporary.as_ref().filter(|_| self.target.exists()) else {
            return Ok(false);
        };
        let target = input::open(&self.target)?;
        Ok(is_equivalent(target.get_ref(), &File::open(temporary.path())?))
    }
}

fn add_buffer(writer: impl Write + Send + 'static) -> Writer {
    Box::new(BufWriter::with_capacity(BUFFER_SIZE, writer))
}

/// Fails if `target`, or one of its components below `directory`, is too long. The operating system
/// reports that on lookup, so nothing needs to be created.
fn check_name_lengths(target: &Path, directory: &Path) -> io::Result<()> {
    let components = target.strip_prefix(directory).into_iter().flatten();
    for path in components.map(|name| directory.join(name)).chain([target.into()]) {
        match path.symlink_metadata() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Whether `path` is standard output, under any name.
pub fn is_stdout(path: &Path) -> bool {
    if path == Path::new(STDOUT) || path == Path::new("/dev/stdout") {
        return true;
    }
    // Opening a named pipe to compare it would block, so only aliases of regular files are tested.
    let is_alias = (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_file();
    is_alias && Handle::from_path(path).is_ok_and(|handle| Handle::stdout().ok() == Some(handle))
}

/// The state of a target before a commit, for rollback.
enum Backup {
    /// The target did not exist.
    Missing,
    /// A hard link to the previous content.
    Link(NamedTempFile<()>),
    /// The file system has no hard links.
    Unavailable,
}

impl Backup {
    fn create(target: &Path, directory: &Path) -> Self {
        if !target.exists() {
            return Self::Missing;
        }
        let link = create_name_builder().make_in(directory, |path| fs::hard_link(target, path));
        link.map_or(Self::Unavailable, Self::Link)
    }

    fn restore(self, target: &Path) {
        match self {
            Self::Missing => _ = fs::remove_file(target),
            Self::Link(link) => _ = link.persist(target),
            Self::Unavailable => {}
        }
    }
}

/// Renames each staged file over its target. A signal cannot interrupt this, and if one rename
/// fails, the earlier ones are rolled back.
pub(crate) fn commit_files(files: &[StagedFile]) -> Result<()> {
    let renames: Vec<(&Path, &Path)> = files
        .iter()
        .filter_map(|file| Some((file.temporary.as_ref()?.path(), file.target.as_path())))
        .collect();
    let directories: BTreeSet<_> =
        renames.iter().filter_map(|(_, target)| target.parent()).collect();
    for directory in directories {
        fs::create_dir_all(directory).in_file(directory)?;
    }

    let mut temporary_paths = lock_temporary_paths();
    let mut backups: Vec<(Backup, &Path)> = Vec::new();
    for (temporary, target) in renames {
        let backup = Backup::create(target, temporary.parent().unwrap_or(temporary));
        if let Err(error) = fs::rename(temporary, target) {
            for (backup, target) in backups {
                backup.restore(target);
            }
            return Err(error).in_file(target);
        }
        temporary_paths.remove(temporary);
        backups.push((backup, target));
    }
    Ok(())
}

/// Replaces the file at `path` with `bytes`, atomically.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let (file, mut writer) = StagedFile::create(path).in_file(path)?;
    writer.write_all(bytes).in_file(path)?;
    writer.flush().in_file(path)?;
    drop(writer);
    commit_files(&[file])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_rename_rolls_back_the_earlier_ones() {
        let directory = tempfile::tempdir().unwrap();
        let paths = ["old", "new", "blocked"].map(|name| directory.path().join(name));
        let [old_path, _, blocked_path] = &paths;
        fs::write(old_path, "earlier").unwrap();
        let files = paths.each_ref().map(|path| StagedFile::create(path).unwrap().0);
        fs::create_dir(blocked_path).unwrap();
        assert!(commit_files(&files).is_err());
        drop(files);
        assert_eq!(fs::read_to_string(old_path).unwrap(), "earlier");
        assert_eq!(directory.path().read_dir().unwrap().count(), 2);
    }
}
