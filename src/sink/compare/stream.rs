//! Comparing sequences of bytes, lines or decoded items, without holding them in memory.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};

use crate::input;

pub fn has_same_bytes(existing: &File, rendered: &File) -> bool {
    let [existing, rendered] = [existing, rendered].map(|file| BufReader::new(file).split(0));
    are_sequences_equal(existing, rendered, Vec::eq)
}

/// Compares text, ignoring the style of line endings.
pub fn has_same_lines(existing: &File, rendered: &File) -> bool {
    let [existing, rendered] =
        [existing, rendered].map(|file| input::create_text_reader(file).lines());
    are_sequences_equal(existing, rendered, String::eq)
}

/// Calls `compare_decoded` only if the bytes differ. Usually the same encoder wrote both files.
pub(super) fn compare_bytes_or_decoded(
    files: [&File; 2],
    compare_decoded: impl Fn([&File; 2]) -> bool,
) -> bool {
    if has_same_bytes(files[0], files[1]) {
        return true;
    }
    let is_rewound = files.iter().all(|&(mut file)| file.rewind().is_ok());
    is_rewound && compare_decoded(files)
}

/// Whether both sequences have the same length, no error, and items that are pairwise equal.
pub(super) fn are_sequences_equal<T, E>(
    mut existing: impl Iterator<Item = Result<T, E>>,
    rendered: impl Iterator<Item = Result<T, E>>,
    is_equal: impl Fn(&T, &T) -> bool,
) -> bool {
    for rendered_item in rendered {
        match (existing.next(), rendered_item) {
            (Some(Ok(old)), Ok(new)) if is_equal(&old, &new) => {}
            _ => return false,
        }
    }
    existing.next().is_none()
}
