//! File input, with size and file-type checks, and conversions of paths.
//!
//! An *encoded path* is a path stored losslessly in a `String`, even if it is not UTF-8. A
//! *resolved path* is absolute, and contains no symbolic link, `.` or `..`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek, Take};
use std::path::{Path, PathBuf};

use crate::error::invalid;
use crate::{Result, limits};

/// The path that denotes standard input.
pub(crate) const STDIN: &str = "-";
/// The possible sizes of a Git LFS pointer file, in bytes.
const LFS_POINTER_SIZES: std::ops::Range<u64> = 1..1024;
/// An encoded path stores a non-UTF-8 byte as this private-use code point plus the byte's value.
const RAW_BYTE_BASE: u32 = 0x10_fe00;
/// The number of symbolic links after which a path is assumed to contain a cycle.
const MAX_SYMLINK_COUNT: usize = 40;

/// Reads a whole regular file. Pipes and devices are rejected, as they may never end.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut file = open(path)?;
    let mut bytes = Vec::with_capacity(file.limit() as usize);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opens a regular file for streaming. The reader stops at the size in the file's metadata, because
/// virtual files, such as those in `/proc`, report a size of 0 and may block or never end.
pub(crate) fn open(path: &Path) -> Result<Take<File>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(invalid!("not a regular file"));
    }
    limits::FILE_BYTES.check(metadata.len())?;
    let mut file = File::open(path)?;
    if LFS_POINTER_SIZES.contains(&metadata.len()) {
        let mut content = Vec::new();
        (&file).take(metadata.len()).read_to_end(&mut content)?;
        check_not_lfs_pointer(&content)?;
        file.rewind()?;
    }
    Ok(file.take(metadata.len()))
}

/// Reads a pipe, or standard input if `path` is `-`. Returns `None` for any other file.
pub(crate) fn read_stream(path: &Path) -> Result<Option<Vec<u8>>> {
    /// The buffer grows linearly, as doubling could allocate twice the size limit.
    const BLOCK_SIZE: u64 = 1 << 24;
    let stream: Box<dyn Read> = if path == STDIN {
        if io::stdin().is_terminal() {
            return Err(invalid!(
                "standard input is a terminal: pipe a file in, as with `< part.stl`"
            ));
        }
        Box::new(io::stdin())
    } else if fs::metadata(path).is_ok_and(|metadata| is_pipe(&metadata)) {
        Box::new(File::open(path)?)
    } else {
        return Ok(None);
    };
    let mut stream = stream.take(0);
    let mut bytes = Vec::new();
    while stream.limit() == 0 {
        stream.set_limit(BLOCK_SIZE);
        bytes.try_reserve_exact(BLOCK_SIZE as usize).map_err(io::Error::from)?;
        stream.read_to_end(&mut bytes)?;
        limits::FILE_BYTES.check(bytes.len())?;
    }
    Ok(Some(bytes))
}

fn is_pipe(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type());
    #[cfg(not(unix))]
    return !metadata.is_file() && !metadata.is_dir();
}

/// Fails if `content` is a Git LFS pointer, which Git checks out for a file that was not fetched.
pub(crate) fn check_not_lfs_pointer(content: &[u8]) -> Result<()> {
    if decode_text(&content[..content.len().min(64)]).starts_with("version https://git-lfs") {
        return Err(invalid!(
            "it is a Git LFS pointer, not the file itself: run `git lfs pull`, or in GitHub Actions \
             give the checkout `lfs: true`"
        ));
    }
    Ok(())
}

/// Encodes a path as a string. [`decode_path`] decodes it.
#[doc(hidden)]
pub fn encode_path(path: impl AsRef<OsStr>) -> String {
    let mut encoded = String::new();
    for chunk in path.as_ref().as_encoded_bytes().utf8_chunks() {
        encoded.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            encoded.extend(char::from_u32(RAW_BYTE_BASE + u32::from(byte)));
        }
    }
    encoded
}

/// Decodes a path that [`encode_path`] encoded.
#[doc(hidden)]
pub fn decode_path(encoded: &str) -> PathBuf {
    let mut bytes = Vec::new();
    for character in encoded.chars() {
        match u8::try_from(u32::from(character).wrapping_sub(RAW_BYTE_BASE)) {
            Ok(byte @ 0x80..) => bytes.push(byte),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    path_from_bytes(bytes)
}

/// Converts bytes to a path: exactly on Unix, and as lossy UTF-8 elsewhere.
pub(crate) fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

/// Fails if `path`, which was read from a file, is a URL or a network share. Windows would connect
/// to a share on opening it.
pub(crate) fn check_local_path(path: &str) -> Result<()> {
    let portable = path.replace('\\', "/");
    let is_network_share = portable.starts_with("//") || portable.starts_with("/??/");
    // A scheme of one letter is a Windows drive.
    let is_url = portable.find("://").is_some_and(|scheme_length| scheme_length > 1);
    if is_network_share || is_url || path.contains(char::is_control) {
        return Err(invalid!("`{}` is not a local file", path.escape_debug()));
    }
    Ok(())
}

/// Decodes UTF-8, or UTF-16 if `bytes` starts with its byte-order mark.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The streaming form of [`decode_text`].
#[cfg(any(feature = "formats", feature = "3mf"))]
pub(crate) fn create_text_reader(reader: impl Read) -> impl io::BufRead {
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(reader);
    io::BufReader::new(decoder)
}

/// Resolves `path` like [`fs::canonicalize`], but treats a missing component as an empty directory.
pub fn resolve_path(path: &Path) -> PathBuf {
    let absolute = std::env::current_dir().unwrap_or_default().join(path);
    resolve_absolute_path(&absolute, &mut 0)
}

fn resolve_absolute_path(path: &Path, symlink_count: &mut usize) -> PathBuf {
    if let Ok(canonical) = fs::canonicalize(path) {
        return canonical;
    }
    let Some(parent) = path.parent() else { return path.into() };
    let mut directory = resolve_absolute_path(parent, symlink_count);
    let Some(name) = path.file_name() else {
        // The last component is `..`.
        directory.pop();
        return directory;
    };
    // `path` does not exist but `child` may, as in `missing/../link`.
    let child = directory.join(name);
    match fs::read_link(&child) {
        Ok(target) if *symlink_count < MAX_SYMLINK_COUNT => {
            *symlink_count += 1;
            resolve_absolute_path(&directory.join(target), symlink_count)
        }
        _ => fs::canonicalize(&child).unwrap_or(child),
    }
}

#[cfg(target_os = "linux")]
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_at_the_size_in_the_metadata() {
        assert!(read(Path::new("/proc/self/status")).unwrap().is_empty());
    }
}
