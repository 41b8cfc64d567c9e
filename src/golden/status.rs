//! The result of comparing a golden file with a scene.

use std::path::Path;

use super::compare::Difference;
use super::read::{self, Golden};
use crate::{Error, Result, Scene, input, staging};

/// How the golden at a path compares with a scene that would be recorded there.
#[derive(Debug)]
pub enum GoldenStatus {
    /// The file does not exist.
    Missing,
    /// It matches the scene.
    Matches {
        /// Whether it uses an older format version.
        is_outdated: bool,
    },
    /// It differs from the scene.
    Differs(Box<Difference>),
    /// It cannot be read. Recording it again repairs it.
    Damaged(Error),
}

impl GoldenStatus {
    /// Compares the golden at `path` with `scene`, allowing a model's surface to move by
    /// `max_distance` in its own units. It fails with [`Error::UnsupportedVersion`] for a golden from
    /// a later release, which must not be replaced.
    pub fn from_comparison(path: &Path, scene: &Scene, max_distance: f64) -> Result<Self> {
        // Writing to `missing/../a.golden` replaces `a.golden`, so that is the file to compare.
        let target = input::resolve_path(path);
        if !target.is_file() || staging::is_stdout(path) {
            return Ok(Self::Missing);
        }
        let path = if path.exists() { path } else { &target };
        read::check_file_version(path)?;
        Ok(Self::compare_file(path, scene, max_distance).unwrap_or_else(Self::Damaged))
    }

    fn compare_file(path: &Path, scene: &Scene, max_distance: f64) -> Result<Self> {
        let golden = Golden::open(path)?.within(max_distance);
        let is_outdated = golden.is_outdated();
        let difference = golden.compare_scene(scene)?;
        if difference.is_within(0.0) {
            Ok(Self::Matches { is_outdated })
        } else {
            Ok(Self::Differs(difference.into()))
        }
    }
}
