//! Opens a glTF or GLB file: parses the JSON document and loads its buffers.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::schema::{Document, get_item};
use crate::error::invalid;
use crate::import::inputs::Inputs;
use crate::import::linked;
use crate::input;
use crate::{Error, Result};

pub(super) struct GltfFile<'a> {
    pub document: Document,
    pub buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> GltfFile<'a> {
    pub fn open(bytes: &'a [u8], path: &Path, inputs: &mut Inputs) -> Result<Self> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { split_glb_chunks(bytes)? } else { (bytes, &[][..]) };
        let document = parse_document(input::decode_text(json).trim_end_matches('\0'))?;
        let mut buffers = Vec::new();
        let mut total_bytes = 0;
        for (index, buffer) in document.buffers.iter().enumerate() {
            // A meshopt fallback buffer is only for readers that cannot decompress, and is often
            // missing.
            let is_unused_fallback = cfg!(feature = "meshopt")
                && buffer.extensions.meshopt.as_ref().is_some_and(|meshopt| meshopt.fallback);
            match &buffer.uri {
                Some(uri) if is_unused_fallback => {
                    linked::protect_uri(path, uri, inputs);
                    buffers.push(Cow::Borrowed(binary));
                }
                Some(uri) => {
                    let data = read_uri(uri, path, inputs)
                        .map_err(|error| error.with_location(format!("buffer {index}")))?;
                    total_bytes += data.len();
                    crate::limits::FILE_BYTES.check(total_bytes)?;
                    buffers.push(Cow::Owned(data));
                }
                None => buffers.push(Cow::Borrowed(binary)),
            }
        }
        Ok(Self { document, buffers })
    }

    /// Appends decompressed `bytes` as a new buffer, and returns a buffer view that covers it.
    #[cfg(any(feature = "draco", feature = "meshopt"))]
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> super::schema::BufferView {
        let buffer = self.buffers.len();
        let byte_length = bytes.len();
        self.buffers.push(bytes.into());
        super::schema::BufferView { buffer, byte_length, ..Default::default() }
    }

    /// Returns the bytes and the stride of buffer view `index`.
    pub fn get_buffer_view(&self, index: usize) -> Result<(&[u8], usize)> {
        let view = get_item(&self.document.buffer_views, "buffer view", index)?;
        let buffer = get_item(&self.buffers, "buffer", view.buffer)?;
        match buffer.get(view.byte_offset..view.byte_offset.saturating_add(view.byte_length)) {
            Some(bytes) => Ok((bytes, view.byte_stride)),
            None => Err(invalid!("buffer {} is cut short in buffer view {index}", view.buffer)),
        }
    }
}

fn parse_document(json: &str) -> Result<Document> {
    serde_json::from_str(json).map_err(|error| {
        let value: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
        if value["asset"]["version"].to_string().trim_matches('"').starts_with('1') {
            return unsupported_version_error(1);
        }
        Error::from_library_error("not valid glTF 2.0", error)
    })
}

fn unsupported_version_error(version: usize) -> Error {
    invalid!("glTF version {version} is not supported: export the file as glTF 2.0")
}

/// Returns the JSON chunk and the binary chunk of a GLB file.
fn split_glb_chunks(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let truncation_error = || invalid!("the file is cut short after {} bytes", bytes.len());
    let version = read_u32(bytes, 4).ok_or_else(truncation_error)?;
    if version != 2 {
        return Err(unsupported_version_error(version));
    }
    let json = read_chunk(bytes, 12).ok_or_else(truncation_error)?;
    let json_end = 20 + json.len();
    let declared_length = read_u32(bytes, 8);
    let binary = if declared_length > Some(json_end) {
        read_chunk(bytes, json_end).ok_or_else(truncation_error)?
    } else {
        &[]
    };
    Ok((json, binary))
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// Returns the data of the GLB chunk at `offset`, which follows its length and its type.
fn read_chunk(bytes: &[u8], offset: usize) -> Option<&[u8]> {
    bytes.get(offset + 8..)?.get(..read_u32(bytes, offset)?)
}

/// Returns the bytes of a data URI, or of a local file relative to `gltf_path`.
pub(super) fn read_uri(uri: &str, gltf_path: &Path, inputs: &mut Inputs) -> Result<Vec<u8>> {
    match uri.strip_prefix("data:").and_then(|data| data.split_once(',')) {
        Some((media_type, data)) if media_type.ends_with(";base64") => STANDARD_NO_PAD
            .decode(data.trim_end_matches('='))
            .map_err(|error| Error::from_library_error("its data URI is damaged", error)),
        Some((_, data)) => Ok(percent_decode_str(data).collect()),
        None => {
            let name: Vec<_> = percent_decode_str(uri).collect();
            let path = linked::resolve_path(gltf_path, name, inputs)?;
            inputs.read(&path)
        }
    }
}
