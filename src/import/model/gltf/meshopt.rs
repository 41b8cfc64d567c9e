//! Decompresses buffer views that use `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use draco_gltf::{GltfError, MeshoptFilter, MeshoptMode, meshopt};
use rayon::prelude::*;

use super::file::GltfFile;
use super::schema::{BufferView, Meshopt, get_item};
use crate::error::invalid;
use crate::{Error, Result, limits};

/// Replaces each meshopt-compressed buffer view by an uncompressed one.
pub(super) fn decompress(file: &mut GltfFile) -> Result<()> {
    let views = file.document.buffer_views.iter().enumerate();
    let compressed: Vec<_> =
        views.filter_map(|(index, view)| Some((index, view.extensions.meshopt.clone()?))).collect();
    let sizes = compressed.iter().map(|(_, view)| view.count.saturating_mul(view.byte_stride));
    limits::UNPACKED_BYTES.check(sizes.fold(0, usize::saturating_add))?;
    let decoded: Vec<_> = compressed.par_iter().map(|(_, view)| decode_view(file, view)).collect();
    for ((index, _), bytes) in compressed.into_iter().zip(decoded) {
        let decoded_view = file.add_buffer(
            bytes.map_err(|error| error.with_location(format!("buffer view {index}")))?,
        );
        let view = &mut file.document.buffer_views[index];
        *view = BufferView { byte_stride: view.byte_stride, ..decoded_view };
    }
    Ok(())
}

fn decode_view(file: &GltfFile, view: &Meshopt) -> Result<Vec<u8>> {
    let buffer = get_item(&file.buffers, "buffer", view.buffer)?;
    let source = buffer.get(view.byte_offset..view.byte_offset.saturating_add(view.byte_length));
    let source = source.ok_or_else(|| invalid!("buffer {} is cut short", view.buffer))?;
    let decode = || -> Result<_, GltfError> {
        let mode = MeshoptMode::from_name(&view.mode)?;
        let filter = MeshoptFilter::from_name(view.filter.as_deref().unwrap_or("NONE"))?;
        let mut bytes = vec![0; view.count * view.byte_stride];
        meshopt::decode_buffer_view(
            &mut bytes,
            source,
            mode,
            filter,
            view.count,
            view.byte_stride,
        )?;
        Ok(bytes)
    };
    let message = "its meshopt data is damaged";
    let decoded = std::panic::catch_unwind(decode).map_err(|_| invalid!("{message}"))?;
    decoded.map_err(|error| Error::from_library_error(message, error))
}
