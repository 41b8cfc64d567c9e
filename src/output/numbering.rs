//! Paths with a `printf`-style frame index: `%d`, or `%04d` for at least four digits.

use std::path::{Path, PathBuf};

use crate::input::{decode_path, encode_path};

/// An encoded path, split at its frame index.
#[derive(Clone, Debug)]
pub(super) struct Numbering {
    pub prefix: String,
    min_digits: usize,
    pub suffix: String,
}

impl Numbering {
    /// Returns `None` if `path` has no frame index.
    pub fn from_path(path: &Path) -> Option<Self> {
        let path = encode_path(path);
        path.match_indices('%').find_map(|(offset, _)| {
            let (width, suffix) = path[offset + 1..].split_once('d')?;
            // Any other width, such as in `my%20donut.gif`, is part of the file name.
            let min_digits = match width.as_bytes() {
                [] => 0,
                [digit @ b'1'..=b'9'] | [b'0', digit @ b'1'..=b'9'] => usize::from(digit - b'0'),
                _ => return None,
            };
            Some(Self { prefix: path[..offset].into(), min_digits, suffix: suffix.into() })
        })
    }

    pub fn format_path(&self, frame_index: usize) -> PathBuf {
        let Self { prefix, min_digits, suffix } = self;
        decode_path(&format!("{prefix}{frame_index:0min_digits$}{suffix}"))
    }
}
