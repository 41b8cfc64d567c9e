//! Reads glTF 2.0, as JSON or GLB.
//!
//! The scene is flattened into one mesh in its rest pose. If the file has animations, a [`Rig`]
//! also records how joints and morph targets move each vertex.

mod accessor;
mod animation;
mod channel;
mod deformer;
#[cfg(feature = "draco")]
mod draco;
mod file;
mod front;
mod materials;
#[cfg(feature = "meshopt")]
mod meshopt;
mod primitive;
mod rig;
mod scene;
mod schema;
#[cfg(test)]
mod tests;
mod vertex_transform;

use std::path::Path;

use super::asset::ModelAsset;
use super::mesh_builder::MeshBuilder;
use super::parts::{ElementCounts, PartTable, hide_parts};
use super::tokenizer::format_excerpt;
use super::vertex_remap::VertexRemap;
use super::warning::warn_on_error;
use crate::error::{InFile, invalid};
use crate::import::inputs::Inputs;
use crate::import::unsupported::COMPRESSED_SPLATS;
use crate::scene::{Animation, PartKind, Up};
use crate::{Result, limits};
use animation::{AnimatedModel, AnimationReader};
use deformer::Deformer;
use file::GltfFile;
use front::{DEFAULT_FRONT, NodePairs};
use materials::MaterialTable;
use primitive::PrimitiveAssembler;
use rig::{Joint, Rig};
use scene::SceneLayout;
use schema::{Document, Node};
use vertex_transform::VertexTransformer;

/// Substrings of the names of extensions that are supported or do not affect rendering.
const ACCEPTED_EXTENSION_PATTERNS: [&str; 10] = [
    "KHR_draco_mesh_compression",
    "_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_animation_pointer",
    "KHR_xmp",
    "_materials_",
    "_texture_",
    "_lights_",
];

#[expect(clippy::needless_pass_by_value, reason = "every reader has this signature")]
pub(super) fn read(
    bytes: Vec<u8>,
    path: &Path,
    hidden_patterns: &[String],
    inputs: &mut Inputs,
) -> Result<ModelAsset> {
    let file = open_and_decompress(&bytes, path, inputs)?;
    let layout = SceneLayout::new(&file)?;
    let transformer = VertexTransformer::new(&file, &layout.transforms);
    let mut assembler = PrimitiveAssembler {
        file: &file,
        transformer,
        builder: MeshBuilder::default(),
        materials: MaterialTable::default(),
    };
    let table = assemble_scene(&layout, &mut assembler)?;
    let mut builder = assembler.builder;
    let rig = assembler.transformer.rig;
    assembler.materials.load_materials(&file, path, inputs, &mut builder)?;
    let parts = hide_parts(&mut builder, &table, hidden_patterns, Up::Y)?;
    let source_vertex_count = rig.vertices.len() as u32;
    builder.vertex_remap = VertexRemap {
        source_vertex_count,
        sources: (0..source_vertex_count).collect(),
        midpoints: Vec::new(),
    };
    let node_pairs = NodePairs::from_nodes(&file.document.nodes);
    let front = node_pairs.find_front(&layout.transforms).unwrap_or(DEFAULT_FRONT);
    let mut asset = ModelAsset { parts, front: Some(front), ..builder.finish()? };
    if source_vertex_count > 0 {
        let model = build_animated_model(&mut asset, rig, layout, node_pairs, &file.document)?;
        let mut reader = AnimationReader::new(&file, model);
        for (index, animation) in file.document.animations.iter().enumerate() {
            let result = reader.read(animation).in_file(path);
            let loaded = warn_on_error(&format!("animation {index}"), result, inputs);
            asset.animations.push(
                loaded.unwrap_or_else(|| Animation::new(animation.name.clone(), Vec::new(), None)),
            );
        }
    }
    Ok(asset)
}

/// Adds every primitive of the scene to `assembler`, and returns their names.
fn assemble_scene(layout: &SceneLayout, assembler: &mut PrimitiveAssembler) -> Result<PartTable> {
    let document = &assembler.file.document;
    let mut table = PartTable::default();
    let node_labels = layout.label_nodes(&mut table);
    for instance in layout.collect_instances()? {
        let joint = assembler
            .transformer
            .add_joint(Joint { node: instance.node, offset: instance.local_transform });
        let mesh = &document.meshes[instance.mesh];
        let node_label = instance.node.and_then(|node| node_labels[node]);
        let mesh_label =
            table.add_label(PartKind::Mesh, mesh.name.as_deref().unwrap_or_default(), node_label);
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            assembler.add_primitive(primitive, &instance, joint).map_err(|error| {
                error.with_location(format!("mesh {}, primitive {index}", instance.mesh))
            })?;
            let material_name =
                primitive.material.and_then(|index| document.materials.get(index)?.name.as_deref());
            let label =
                table.add_label(PartKind::Material, material_name.unwrap_or_default(), mesh_label);
            table.end_segment(label, ElementCounts::from_mesh(&assembler.builder.mesh));
        }
    }
    Ok(table)
}

/// Opens the file, checks its required extensions, and decompresses meshopt and Draco data.
fn open_and_decompress<'a>(
    bytes: &'a [u8],
    path: &Path,
    inputs: &mut Inputs,
) -> Result<GltfFile<'a>> {
    #[cfg_attr(not(any(feature = "draco", feature = "meshopt")), expect(unused_mut))]
    let mut file = GltfFile::open(bytes, path, inputs)?;
    for name in &file.document.extensions_required {
        let features = [("draco", cfg!(feature = "draco")), ("meshopt", cfg!(feature = "meshopt"))];
        if let Some((feature, _)) =
            features.iter().find(|(feature, is_enabled)| !is_enabled && name.contains(feature))
        {
            return Err(invalid!(
                "reading its compressed data needs ascii3d's `{feature}` feature"
            ));
        }
        if name.contains("splatting_compression") {
            return Err(COMPRESSED_SPLATS.to_error());
        }
        if !ACCEPTED_EXTENSION_PATTERNS.iter().any(|pattern| name.contains(pattern)) {
            let path = path.display();
            let name = format_excerpt(name.as_bytes());
            inputs
                .warnings
                .push(format!("{path}: going on without the extension {name}, which it requires"));
        }
    }
    let mut channels = file.document.animations.iter().flat_map(|animation| &animation.channels);
    if channels.any(|channel| channel.target.path == "pointer") {
        inputs.warnings.push(format!(
            "{}: channels that use KHR_animation_pointer are not animated",
            path.display()
        ));
    }
    #[cfg(feature = "meshopt")]
    meshopt::decompress(&mut file)?;
    #[cfg(feature = "draco")]
    draco::decompress(&mut file)?;
    Ok(file)
}

/// Computes the normals of `asset`, and binds each of its vertices to `rig`.
fn build_animated_model(
    asset: &mut ModelAsset,
    mut rig: Rig,
    layout: SceneLayout,
    node_pairs: NodePairs,
    document: &Document,
) -> Result<AnimatedModel> {
    let VertexRemap { midpoints, mut sources, .. } = std::mem::take(&mut asset.vertex_remap);
    for endpoints in midpoints {
        rig.push_midpoint(endpoints);
        limits::ANIMATION_NUMBERS
            .check(3 * rig.offsets.item_count() + rig.influence_sets.item_count())?;
    }
    for original in asset.mesh.derive_normals() {
        sources.push(sources[original as usize]);
    }
    Ok(AnimatedModel {
        local_transforms: document.nodes.iter().map(Node::transform).collect(),
        weights: rig.weights.clone(),
        morph_ranges: std::mem::take(&mut rig.morph_ranges),
        deformer: Deformer::new(rig, &asset.mesh, &sources, &layout.transforms),
        hierarchy: layout.hierarchy,
        node_pairs,
    })
}
