//! Checks that reject output paths which would destroy data. All compare resolved paths.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use same_file::is_same_file;

use crate::error::invalid;
use crate::staging::{STDOUT, is_stdout};
use crate::{Error, Result, input};

/// Fails if two of `paths` are the same file, or if one is a parent directory of another.
pub fn check_unique_paths(paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let mut paths_by_target = BTreeMap::new();
    for path in paths {
        let target = if is_stdout(&path) { STDOUT.into() } else { input::resolve_path(&path) };
        if let Some(first) = paths_by_target.insert(target, path.clone()) {
            return Err(Error::DuplicateOutput { first, second: path });
        }
    }
    // In sorted order, a path is directly followed by its descendants.
    let successors = paths_by_target.iter().skip(1);
    for ((target, path), (next_target, next_path)) in paths_by_target.iter().zip(successors) {
        if next_target.starts_with(target) {
            return Err(Error::NestedOutput { parent: path.clone(), child: next_path.clone() });
        }
    }
    Ok(())
}

/// Fails unless each of `paths`, which come from an untrusted file, resolves to a regular file with
/// the same extension that is inside `directory` and outside `.git`. The file need not exist.
pub fn check_inside_directory(
    paths: impl IntoIterator<Item = PathBuf>,
    directory: &Path,
) -> Result<()> {
    let directory = input::resolve_path(directory);
    for path in paths {
        let target = input::resolve_path(&path);
        let is_special_file =
            is_stdout(&path) || target.symlink_metadata().is_ok_and(|metadata| !metadata.is_file());
        let problem = match target.strip_prefix(&directory) {
            Err(_) => "it is outside the directory of the file that names it",
            Ok(relative) if relative.iter().any(|name| name.eq_ignore_ascii_case(".git")) => {
                "it is inside `.git`"
            }
            Ok(_) if target.extension() != path.extension() => {
                "it is a link to a file with another extension"
            }
            Ok(_) if is_special_file => "it is not a regular file",
            Ok(_) => continue,
        };
        return Err(invalid!("{problem}: name another output").with_file(&path));
    }
    Ok(())
}

/// A set of existing regular files, compared by identity, so that links and other aliases match.
#[derive(Debug)]
pub struct FileSet {
    /// Each path, by file size and then by resolved path.
    paths_by_size: BTreeMap<u64, BTreeMap<PathBuf, PathBuf>>,
}

impl FileSet {
    /// Paths that are not regular files are ignored.
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut paths_by_size = BTreeMap::<_, BTreeMap<_, _>>::new();
        for path in paths {
            if let Some(size) = get_file_size(path) {
                paths_by_size
                    .entry(size)
                    .or_default()
                    .insert(input::resolve_path(path), path.clone());
            }
        }
        Self { paths_by_size }
    }

    /// Finds the member that is the same file as `path`.
    pub fn find_file(&self, path: &Path) -> Option<&PathBuf> {
        let target = input::resolve_path(path);
        let candidates = self.paths_by_size.get(&get_file_size(&target)?)?;
        // Only a hard link requires opening the files of the same size.
        candidates.get(&target).or_else(|| {
            candidates.values().find(|candidate| is_same_file(candidate, &target).unwrap_or(false))
        })
    }

    /// Fails if one of `outputs` is a member of this set of inputs.
    pub fn check_not_overwritten(&self, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        for output in outputs {
            if let Some(input) = self.find_file(&output) {
                return Err(Error::OverwritesInput { output, input: input.clone() });
            }
        }
        Ok(())
    }
}

fn get_file_size(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}
