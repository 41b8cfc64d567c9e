//! The destination and format of a recording.
//!
//! A *numbered* output has `%d` in its path, and is written as one file for each frame.

use std::path::{Path, PathBuf};

use super::format::Format;
use super::numbering::Numbering;
use super::placeholders::Placeholders;
use crate::error::{InFile, invalid};
use crate::input::{decode_path, encode_path};
use crate::sink::Capability;
use crate::staging::{STDOUT, is_stdout};
use crate::{Clip, Result};

/// A file, or a file for each frame, and its format.
#[derive(Clone, Debug)]
pub struct Output {
    /// The path, which may contain `%04d` for the frame index.
    pub path: PathBuf,
    /// The format.
    pub format: Format,
    pub(super) numbering: Option<Numbering>,
}

impl Output {
    /// If `format` is `None`, the extension of `path` selects it.
    pub fn new(path: &Path, format: Option<Format>) -> Result<Self> {
        let format = format.map_or_else(|| infer_format(path), Ok).in_file(path)?;
        if let Format::Frames(codec) = format {
            codec.check_available().in_file(path)?;
        }
        Ok(Self { path: path.into(), format, numbering: Numbering::from_path(path) })
    }

    /// Expands the placeholders in `pattern`. Their values are literal text, even a `%d`.
    #[doc(hidden)]
    pub fn from_pattern(
        pattern: &Path,
        placeholders: &Placeholders,
        format: Option<Format>,
    ) -> Result<Self> {
        let path = decode_path(&placeholders.expand_path(&encode_path(pattern)).in_file(pattern)?);
        let mut numbering = Numbering::from_path(pattern);
        if let Some(Numbering { prefix, suffix, .. }) = &mut numbering {
            *prefix = placeholders.expand_path(prefix)?;
            *suffix = placeholders.expand_path(suffix)?;
        }
        Ok(Self { numbering, ..Self::new(&path, format)? })
    }

    /// Whether it is written as one file for each frame.
    pub fn is_numbered(&self) -> bool {
        self.numbering.is_some()
    }

    /// Whether it is a single golden file.
    pub fn is_golden(&self) -> bool {
        matches!(self.format, Format::Golden) && !self.is_numbered()
    }

    /// Iterates over the files that a recording of `frame_count` frames writes.
    pub fn iter_paths(&self, frame_count: usize) -> impl Iterator<Item = PathBuf> {
        let file_count = if self.is_numbered() { frame_count } else { 1 };
        (0..file_count).map(|index| match &self.numbering {
            Some(numbering) => numbering.format_path(index),
            None => self.path.clone(),
        })
    }

    /// The number of frames that it stores of `clip`.
    pub(super) fn count_stored_frames(&self, clip: &Clip) -> usize {
        if self.format.has_capability(Capability::MergesStaticFrames) && !self.is_numbered() {
            clip.merge_static_frames().frames
        } else {
            clip.frames
        }
    }

    /// Finds the consecutive numbered files from index `frame_count` on, left by a longer recording.
    #[doc(hidden)]
    pub fn find_excess_frames(&self, frame_count: usize) -> Vec<PathBuf> {
        let Some(numbering) = &self.numbering else { return Vec::new() };
        let paths = (frame_count..usize::MAX).map(|index| numbering.format_path(index));
        paths.take_while(|path| path.exists()).collect()
    }

    /// Fails unless the output can be read back and compared by content.
    #[doc(hidden)]
    pub fn check_comparable(&self) -> Result<()> {
        let error = if is_stdout(&self.path) {
            invalid!("standard output cannot be checked: name a file")
        } else if !self.format.is_comparable() {
            invalid!("video cannot be checked, as it depends on ffmpeg: check a GIF instead")
        } else {
            return Ok(());
        };
        Err(error.with_file(&self.path))
    }
}

fn infer_format(path: &Path) -> Result<Format> {
    match Format::from_extension(path)? {
        Some(format) => Ok(format),
        None if path == Path::new(STDOUT) || path.starts_with("/dev") => Ok(Format::TEXT),
        None => Err(invalid!("it needs an extension, such as .gif, or `--format`")),
    }
}
