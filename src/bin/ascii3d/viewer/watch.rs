//! Reloading a scene when one of its files changes.
//!
//! Paths are polled a few times a second. That is cheap, detects a save that renames a new file over
//! the old one, and works on every file system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use ascii3d::spec::{Source, Spec};
use ascii3d::{Options, Result};

use crate::job::Job;
use crate::report::invalid;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// A file that is unchanged for this long is assumed to be completely written.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, PartialEq, Eq)]
struct FileVersion {
    modified: SystemTime,
    size: u64,
}

/// The version of each watched file, or `None` if it is missing.
type FileVersions = BTreeMap<PathBuf, Option<FileVersion>>;

/// Spawns a thread that reloads `user_spec` whenever its files change, and passes each result to
/// `listener`. `files` were last read after `load_time`.
pub fn spawn_watcher(
    user_spec: Spec,
    files: &[PathBuf],
    load_time: SystemTime,
    listener: impl Fn(Result<Source>) + Send + 'static,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let mut versions = infer_loaded_versions(files, &FileVersions::new(), load_time);
    let thread_count = rayon::current_num_threads();
    thread::Builder::new().spawn(move || {
        loop {
            wait_for_change(&mut versions);
            let load_time = SystemTime::now();
            let result = reload_source(&user_spec, thread_count);
            let files: Vec<_> = match &result {
                Ok(source) => source.inputs.files.clone(),
                // Creating or repairing a file that the error names may be all that is needed.
                Err(error) => {
                    versions.keys().cloned().chain(error.iter_paths().map(Path::to_owned)).collect()
                }
            };
            versions = infer_loaded_versions(&files, &versions, load_time);
            listener(result);
        }
    })?;
    Ok(())
}

/// Loads on a separate thread pool, because the global pool includes the thread that draws.
fn reload_source(user_spec: &Spec, thread_count: usize) -> Result<Source> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build();
    pool.map_err(|error| invalid!("cannot start threads: {error}"))?.install(|| {
        let source = Source::load(&Job::from_spec(user_spec)?.spec)?;
        // Building a scene fills the shape's caches, off the drawing thread.
        source.scene(Options::new())?;
        Ok(source)
    })
}

/// Blocks until a file has changed and then stopped changing, and updates `versions`.
fn wait_for_change(versions: &mut FileVersions) {
    while !poll_files(versions, POLL_INTERVAL) {}
    while poll_files(versions, DEBOUNCE_INTERVAL) {}
}

/// Sleeps for `delay`, updates `versions`, and returns whether any changed.
fn poll_files(versions: &mut FileVersions, delay: Duration) -> bool {
    thread::sleep(delay);
    let mut has_changed = false;
    for (path, version) in versions {
        let current = read_version(path);
        has_changed |= *version != current;
        *version = current;
    }
    has_changed
}

/// The versions of `files` that a load starting at `load_time` has read. A file that is not in `known`
/// and was modified since then may have been read too early, so the next poll reports it as changed.
fn infer_loaded_versions(
    files: &[PathBuf],
    known: &FileVersions,
    load_time: SystemTime,
) -> FileVersions {
    let mut versions = FileVersions::new();
    for path in files {
        let version = match known.get(path) {
            Some(&version) => version,
            None => read_version(path).filter(|version| version.modified < load_time),
        };
        versions.insert(path.clone(), version);
    }
    versions
}

fn read_version(path: &Path) -> Option<FileVersion> {
    let metadata = fs::metadata(path).ok()?;
    Some(FileVersion { modified: metadata.modified().ok()?, size: metadata.len() })
}
