//! The *checksum file*, `ascii3d.toml.sum`, which records the files that `build` has written.
//!
//! This is how `build --prune` distinguishes an orphan from a picture or a golden that the user
//! created, and that happens to match an output pattern.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use ascii3d::Result;
use ascii3d::error::InFile;
use ascii3d::output::{FileSet, check_inside_directory, resolve_path, write_atomically};
use ascii3d::spec::{decode_path, encode_path};

use crate::directory::make_relative;
use crate::report::invalid;

/// The start of [`HEADER`], which identifies a checksum file.
const SIGNATURE: &str = "# Written by `ascii3d build`";
const HEADER: &str =
    "# Written by `ascii3d build`. Commit it: `build --prune` deletes only files listed here.\n";

pub struct ChecksumFile {
    path: PathBuf,
    /// The checksum of each file, by its encoded path relative to the working directory.
    checksums: BTreeMap<String, String>,
}

impl ChecksumFile {
    /// Reads the checksum file of the manifest in the working directory. A missing file is empty, and
    /// malformed lines, such as merge conflict markers, are ignored. It fails if another program
    /// wrote the file, as [`Self::update`] would overwrite it.
    pub fn read(manifest_name: &Path) -> Result<Self> {
        let path = manifest_name.with_added_extension("sum");
        check_inside_directory([path.clone()], Path::new("."))?;
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            result => result.in_file(&path)?,
        };
        let text = String::from_utf8_lossy(&bytes);
        if !text.trim().is_empty() && !text.contains(SIGNATURE) {
            return Err(invalid!(
                "`build` stores its checksums under this name, but did not write this file: rename it"
            ))
            .in_file(&path);
        }
        Ok(Self { path, checksums: text.lines().filter_map(parse_line).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.checksums.is_empty()
    }

    /// Whether `build` has written a file at `path`.
    pub fn contains_path(&self, path: &Path) -> bool {
        self.checksums.contains_key(&to_key(path))
    }

    /// Whether the file at `path` still has the content that `build` left there.
    pub fn is_unmodified(&self, path: &Path) -> bool {
        let expected = self.checksums.get(&to_key(path));
        expected
            .is_some_and(|expected| compute_checksum(path).is_ok_and(|actual| actual == *expected))
    }

    /// Records `outputs`, drops the files that no longer exist, and saves the result if it changed.
    pub fn update(
        &mut self,
        outputs: impl Iterator<Item = PathBuf>,
        inputs: &[PathBuf],
    ) -> Result<()> {
        let previous = self.checksums.clone();
        self.checksums.retain(|key, _| decode_path(key).exists());
        for path in outputs {
            self.checksums
                .insert(to_key(&path), compute_checksum(&resolve_path(&path)).in_file(&path)?);
        }
        if self.checksums == previous {
            return Ok(());
        }
        let mut text = String::from(HEADER);
        for (key, checksum) in &self.checksums {
            _ = writeln!(text, "{checksum} {}", serde_json::Value::from(key.as_str()));
        }
        FileSet::new(inputs).check_not_overwritten([self.path.clone()])?;
        write_atomically(&self.path, text.as_bytes())
    }
}

/// Parses `CHECKSUM "PATH"`, where the path is a JSON string, into the path and the checksum.
fn parse_line(line: &str) -> Option<(String, String)> {
    let (checksum, quoted_path) = line.split_once(' ')?;
    Some((serde_json::from_str(quoted_path).ok()?, checksum.into()))
}

fn to_key(path: &Path) -> String {
    encode_path(make_relative(path)).replace(MAIN_SEPARATOR, "/")
}

/// The CRC-32 and the size of a file.
fn compute_checksum(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut reader = flate2::CrcReader::new(file.take(size));
    io::copy(&mut reader, &mut io::sink())?;
    Ok(format!("{:08x}-{size}", reader.crc().sum()))
}
