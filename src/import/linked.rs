//! Linked files: the buffers, material libraries and images that another file refers to by name.
//!
//! The *referrer* is the file that contains the reference.

use std::path::{Path, PathBuf};

use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use percent_encoding::percent_decode_str;

use crate::import::inputs::Inputs;
use crate::{Result, input};

/// Resolves the file name `name` relative to the directory of `referrer`.
///
/// Names are often paths on another machine. If the exact path does not exist, a case-insensitive
/// match is accepted, either in the named directory or in that of `referrer`.
pub(super) fn resolve_path(
    referrer: &Path,
    name: impl AsRef<[u8]>,
    inputs: &Inputs,
) -> Result<PathBuf> {
    let name = name.as_ref();
    let lossy_name = normalize_name(&String::from_utf8_lossy(name));
    input::check_local_path(&lossy_name)?;
    let directory = referrer.parent().unwrap_or(referrer);
    let path = if str::from_utf8(name).is_ok() {
        find_file(directory, lossy_name.as_ref(), inputs)
    } else {
        find_file_in_legacy_encoding(directory, name, inputs)
    };
    Ok(path.unwrap_or_else(|| directory.join(lossy_name)))
}

/// Removes enclosing quotes and converts Windows path separators.
fn normalize_name(name: &str) -> String {
    name.trim_matches('"').replace('\\', "/")
}

/// Looks in `directory` for the path `name`, and then for its last component.
fn find_file(directory: &Path, name: &Path, inputs: &Inputs) -> Option<PathBuf> {
    let resolver = &inputs.resolver;
    resolver
        .find(&directory.join(name))
        .or_else(|| resolver.find(&directory.join(name.file_name()?)))
}

/// Looks for a `name` that is not UTF-8. The name on disk may have the same bytes, or may have been
/// transcoded when the file was copied.
fn find_file_in_legacy_encoding(directory: &Path, name: &[u8], inputs: &Inputs) -> Option<PathBuf> {
    let raw_name = name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    find_file(directory, &input::path_from_bytes(raw_name), inputs).or_else(|| {
        let encodings = [WINDOWS_1252, WINDOWS_1251, WINDOWS_1250, SHIFT_JIS, GBK, BIG5, EUC_KR];
        encodings.iter().find_map(|encoding| {
            let (decoded_name, ..) = encoding.decode(name);
            find_file(directory, normalize_name(&decoded_name).as_ref(), inputs)
        })
    })
}

/// Records the file `name` as an input, whether or not it is read, so that no output overwrites it.
pub(super) fn protect_file(referrer: &Path, name: impl AsRef<[u8]>, inputs: &mut Inputs) {
    let name = name.as_ref();
    let file_name = name.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or(name);
    let path =
        resolve_path(referrer, name, inputs).or_else(|_| resolve_path(referrer, file_name, inputs));
    inputs.files.extend(path);
}

/// Calls [`protect_file`] for `uri`, unless it is a data URI.
pub(super) fn protect_uri(referrer: &Path, uri: &str, inputs: &mut Inputs) {
    if !uri.starts_with("data:") {
        protect_file(referrer, percent_decode_str(uri).collect::<Vec<_>>(), inputs);
    }
}
