//! Decompresses primitives that use `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use rayon::prelude::*;

use super::file::GltfFile;
use super::schema::{Accessor, Draco, FLOAT, Primitive, UNSIGNED_INT, get_item};
use crate::error::invalid;
use crate::{Error, Result, limits};

/// The name prefixes of the attributes that are rendered.
const USED_ATTRIBUTE_PREFIXES: [&str; 5] =
    ["POSITION", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_"];
/// An upper bound on the decoded size of a vertex in real files.
const MAX_VERTEX_BYTES: u64 = 256;

/// A decoded attribute or index list.
struct DecodedAccessor {
    /// The attribute name, or `None` for the indices.
    name: Option<String>,
    accessor: Accessor,
    bytes: Vec<u8>,
}

struct CompressedPrimitive<'a> {
    mesh_index: usize,
    primitive_index: usize,
    primitive: &'a Primitive,
    draco: &'a Draco,
}

/// Replaces the accessors of each Draco-compressed primitive by uncompressed ones.
pub(super) fn decompress(file: &mut GltfFile) -> Result<()> {
    let mut compressed = Vec::new();
    for (mesh_index, mesh) in file.document.meshes.iter().enumerate() {
        for (primitive_index, primitive) in mesh.primitives.iter().enumerate() {
            if let Some(draco) = &primitive.extensions.draco {
                compressed.push(CompressedPrimitive {
                    mesh_index,
                    primitive_index,
                    primitive,
                    draco,
                });
            }
        }
    }
    let face_counts =
        compressed.iter().map(|entry| get_max_corner_count(file, entry.primitive) / 3);
    limits::TRIANGLES.check(face_counts.fold(0, u64::saturating_add))?;
    let decoded: Vec<_> = compressed
        .par_iter()
        .map(|entry| {
            let accessors = decode_primitive(file, entry.primitive, entry.draco);
            (entry.mesh_index, entry.primitive_index, accessors)
        })
        .collect();
    for (mesh_index, primitive_index, accessors) in decoded {
        let accessors = accessors.map_err(|error| {
            error.with_location(format!("mesh {mesh_index}, primitive {primitive_index}"))
        })?;
        for DecodedAccessor { name, accessor, bytes } in accessors {
            let view = file.add_buffer(bytes);
            let document = &mut file.document;
            let primitive = &mut document.meshes[mesh_index].primitives[primitive_index];
            let accessor_index = document.accessors.len();
            document
                .accessors
                .push(Accessor { buffer_view: Some(document.buffer_views.len()), ..accessor });
            document.buffer_views.push(view);
            if let Some(name) = name {
                primitive.attributes.insert(name, accessor_index);
            } else {
                // Draco decodes a triangle strip to a triangle list.
                primitive.indices = Some(accessor_index);
                primitive.mode = None;
            }
        }
    }
    Ok(())
}

/// Returns an upper bound on the corners of `primitive`, from the counts in the document. A few
/// bytes of Draco data can declare millions, so the decoder is limited to this.
fn get_max_corner_count(file: &GltfFile, primitive: &Primitive) -> u64 {
    let is_triangle_list =
        primitive.indices.is_some() && primitive.mode.is_none_or(|mode| mode == 4);
    (file.get_index_count(primitive) as u64).saturating_mul(if is_triangle_list { 1 } else { 6 })
}

fn decode_primitive(
    file: &GltfFile,
    primitive: &Primitive,
    draco: &Draco,
) -> Result<Vec<DecodedAccessor>> {
    let (bytes, _) = file.get_buffer_view(draco.buffer_view)?;
    let max_corners = get_max_corner_count(file, primitive);
    let limits = DecodeLimits::default()
        .with_max_faces(max_corners / 3)
        .with_max_points(max_corners)
        .with_max_decoded_bytes((max_corners * MAX_VERTEX_BYTES).min(limits::UNPACKED_BYTES.max));
    let decode = || {
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map(|()| mesh)
    };
    let message = "its Draco data is damaged";
    let decoded = std::panic::catch_unwind(decode).map_err(|_| invalid!("{message}"))?;
    let mesh = decoded.map_err(|error| Error::from_library_error(message, error))?;

    let mut accessors = Vec::new();
    let mut total_bytes = 0;
    for (name, &id) in &draco.attributes {
        if !USED_ATTRIBUTE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            continue;
        }
        let Some(&index) = primitive.attributes.get(name) else { continue };
        let declared = get_item(&file.document.accessors, "accessor", index)?;
        let attribute = mesh
            .attribute_by_unique_id(id)
            .ok_or_else(|| invalid!("{message}: attribute {id} is missing"))?;
        let normalization_divisor = match attribute.data_type() {
            _ if !declared.normalized => 1.0,
            DataType::Int8 => i8::MAX.into(),
            DataType::Uint8 => u8::MAX.into(),
            DataType::Int16 => i16::MAX.into(),
            DataType::Uint16 => u16::MAX.into(),
            _ => 1.0_f32,
        };
        let count = mesh.num_points();
        let component_count = usize::from(attribute.num_components()).clamp(1, 4);
        total_bytes += (count * component_count * size_of::<f32>()) as u64;
        if total_bytes > limits.max_decoded_bytes {
            return Err(invalid!(
                "{message}: the attributes exceed {} bytes",
                limits.max_decoded_bytes
            ));
        }
        accessors.push(DecodedAccessor {
            name: Some(name.clone()),
            accessor: Accessor {
                component_type: FLOAT,
                count,
                r#type: format!("VEC{component_count}"),
                ..Accessor::default()
            },
            bytes: attribute
                .read_f32s(count, component_count)
                .iter()
                .flat_map(|value| (value / normalization_divisor).to_le_bytes())
                .collect(),
        });
    }
    if mesh.num_faces() > 0 {
        accessors.push(DecodedAccessor {
            name: None,
            accessor: Accessor {
                component_type: UNSIGNED_INT,
                count: 3 * mesh.num_faces(),
                ..Accessor::default()
            },
            bytes: mesh
                .faces()
                .as_flattened()
                .iter()
                .flat_map(|corner| corner.0.to_le_bytes())
                .collect(),
        });
    }
    Ok(accessors)
}
