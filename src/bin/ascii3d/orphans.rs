//! Finding *orphans*: files that ascii3d wrote and that no entry of the manifest produces any more.
//!
//! Without this, a moved part would get a new golden, which would accept any change to it. The search
//! starts at the fixed prefix of each output pattern. All paths are relative to the manifest's
//! directory, which is the working directory.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ascii3d::Result;
use ascii3d::error::{InFile, escape_path};
use ascii3d::golden::Golden;
use ascii3d::output::{
    FileSet, ManifestEntry, OutputPattern, OutputReport, check_inside_directory,
};

use crate::checksums::ChecksumFile;
use crate::directory::{self, make_relative};
use crate::{check, report};

pub struct Orphan {
    path: PathBuf,
    /// For a golden, the model that no longer exists.
    missing_model: Option<PathBuf>,
    /// Whether the checksum file lists it. `--prune` deletes no other file.
    pub is_tracked: bool,
}

impl Orphan {
    pub fn delete_file(&self) -> Result<()> {
        std::fs::remove_file(&self.path).in_file(&self.path)?;
        report::print_note(format!("deleted {}", self.path.display()));
        Ok(())
    }
}

impl fmt::Display for Orphan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is orphaned, as ", escape_path(&self.path))?;
        let deletion_advice = if self.is_tracked {
            "run `ascii3d build --prune`"
        } else {
            "delete the golden (`--prune` keeps it, as `build` has no record of writing it)"
        };
        match &self.missing_model {
            Some(model) => writeln!(
                f,
                "{} does not exist\n  if the model was moved or renamed, move the golden to match, \
                 and run `ascii3d build` to compare them; if it was deleted, {deletion_advice}",
                escape_path(&make_relative(model))
            ),
            None => writeln!(f, "no entry writes it\n  to delete it: ascii3d build --prune"),
        }
    }
}

pub struct OrphanSearch<'a> {
    patterns: Vec<OutputPattern>,
    reports: &'a [OutputReport],
    /// The current inputs and outputs, which are never orphans.
    used_files: FileSet,
}

impl<'a> OrphanSearch<'a> {
    pub fn new(
        entries: &[ManifestEntry],
        reports: &'a [OutputReport],
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let patterns = entries.iter().flat_map(|entry| &entry.outputs);
        let patterns = patterns.map(|path| OutputPattern::parse(path)).collect::<Result<_>>()?;
        let outputs: Vec<_> = reports.iter().flat_map(OutputReport::iter_paths).collect();
        Ok(Self { patterns, reports, used_files: FileSet::new(inputs.iter().chain(&outputs)) })
    }

    /// Iterates over the current outputs that a later search could find.
    pub fn iter_tracked_outputs(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.reports.iter().flat_map(OutputReport::iter_paths);
        paths.filter(|path| check::has_golden_extension(path) || self.matches_wildcard(path))
    }

    /// Finds the files that are certainly orphans, and warns about those that may be.
    pub fn find_orphans(&self, checksums: &ChecksumFile) -> Vec<Orphan> {
        let mut orphans = Vec::new();
        for found_path in self.list_unused_files() {
            let path = make_relative(&found_path);
            if check::has_golden_extension(&path) {
                if let Some(model) = find_missing_model(&path) {
                    // The checksum is not compared, because `check --update` also rewrites goldens.
                    let is_tracked = checksums.contains_path(&path);
                    orphans.push(Orphan { path, missing_model: Some(model), is_tracked });
                }
            } else if checksums.is_unmodified(&path) {
                orphans.push(Orphan { path, missing_model: None, is_tracked: true });
            } else if checksums.contains_path(&path) {
                report::print_warning(format!(
                    "no entry writes {}, but it was modified, so it is kept",
                    path.display()
                ));
            } else if checksums.is_empty() {
                report::print_warning(format!(
                    "{} matches an output pattern, but no entry writes it; if it is left from an \
                     earlier build, delete it",
                    path.display()
                ));
            }
        }
        orphans
    }

    fn matches_wildcard(&self, path: &Path) -> bool {
        // A pattern without a directory has the base directory `.`.
        let dotted_path = Path::new(".").join(path);
        (self.patterns.iter().filter(|pattern| pattern.has_wildcard()))
            .any(|pattern| pattern.is_match(path) || pattern.is_match(&dotted_path))
    }

    /// Lists the unused regular files that match a pattern, or are goldens under a golden's pattern.
    fn list_unused_files(&self) -> Vec<PathBuf> {
        let root = Path::new(".");
        let mut paths_by_target = BTreeMap::new();
        for pattern in
            self.patterns.iter().filter(|pattern| pattern.is_golden || pattern.has_wildcard())
        {
            // The subdirectories of the root may hold other projects' goldens.
            let is_recursive =
                pattern.is_recursive() || pattern.is_golden && pattern.base_directory != root;
            let entries = directory::list_entries(&pattern.base_directory, is_recursive);
            for path in entries.unwrap_or_default() {
                if pattern.is_match(&path)
                    || pattern.is_golden && check::has_golden_extension(&path)
                {
                    paths_by_target.insert(make_relative(&path), path);
                }
            }
        }
        let mut paths: Vec<_> = paths_by_target.into_values().collect();
        paths.retain(|path| {
            !path.is_symlink()
                && self.used_files.find_file(path).is_none()
                && check_inside_directory([path.clone()], root).is_ok()
        });
        paths
    }
}

fn find_missing_model(golden_path: &Path) -> Option<PathBuf> {
    check::find_missing_file(&Golden::open(golden_path).ok()?.to_spec()?)
}
