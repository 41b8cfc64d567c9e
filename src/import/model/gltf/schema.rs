//! The subset of the glTF JSON schema that determines geometry, colour and animation.

use std::collections::BTreeMap;

use glam::{DMat4, DQuat, DVec3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Result;
use crate::error::invalid;

/// The values of an accessor's `componentType`.
pub(super) const BYTE: u32 = 5120;
pub(super) const UNSIGNED_BYTE: u32 = 5121;
pub(super) const SHORT: u32 = 5122;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;

/// Declares deserialisable structs in which every property is optional.
macro_rules! declare_objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[allow(clippy::struct_field_names, reason = "glTF names the fields")]
        #[derive(Clone, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type),* }
    )*};
}

declare_objects! {
    Document {
        extensions_required: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        samplers: Vec<Sampler>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
    }
    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f64>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: BTreeMap<String, usize> }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }
    Animation { name: String, channels: Vec<Channel>, samplers: Vec<AnimationSampler> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String }
    AnimationSampler { input: usize, output: usize, interpolation: String }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: Accessor, values: Accessor }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: BufferExtensions,
    }
    Buffer { uri: Option<String>, extensions: BufferExtensions }
    BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
        fallback: bool,
    }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        double_sided: bool,
        emissive_factor: [f32; 3],
        emissive_texture: Option<TextureInfo>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo> }
    Emission { emissive_strength: Option<f32> }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    Specular {
        specular_factor: Option<f32>,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Option<TextureInfo>,
    }
    Sheen { sheen_color_factor: [f32; 3], sheen_color_texture: Option<TextureInfo> }
    TextureInfo {
        index: usize,
        tex_coord: usize,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureExtensions,
    }
    TextureExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform }
    UvTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureSourceExtensions }
    TextureSourceExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")] ktx: TextureSource,
        #[serde(rename = "EXT_texture_avif")] avif: TextureSource,
    }
    TextureSource { source: Option<usize> }
    Sampler { wrap_s: u32, wrap_t: u32 }
}

impl Node {
    pub fn transform(&self) -> DMat4 {
        match &self.matrix {
            Some(columns) => DMat4::from_cols_array(columns),
            None => compose_transform(self.translation, self.rotation, self.scale),
        }
    }
}

pub(super) fn compose_transform(
    translation: [f64; 3],
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DMat4 {
    let rotation = rotation.and_then(|xyzw| glam::DVec4::from(xyzw).try_normalize());
    DMat4::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.into(),
    )
}

/// Returns `list[index]`, or an out-of-range error that names the `kind` of item.
pub(super) fn get_item<'a, T>(list: &'a [T], kind: &str, index: usize) -> Result<&'a T> {
    let count = list.len();
    list.get(index).ok_or_else(|| invalid!("{kind} {index} is out of range: there are {count}"))
}
