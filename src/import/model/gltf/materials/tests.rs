use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::import::inputs::Inputs;
use crate::import::model::gltf::tests::{create_gltf, create_textured_gltf};
use crate::import::model::read_asset;
use crate::import::model::tests::{BLUE, RED, create_flag_png, encode_png, load_files, load_mesh};
use crate::{MaterialProperties, Mesh};

/// Returns a square with `material`. Texture 0 is `image`, and every texture coordinate is 0.2.
fn create_document(material: &Value, image: &[u8]) -> String {
    create_textured_gltf(material, image, &[0.2; 8], &json!({}))
}

fn load_square(material: &Value) -> Mesh {
    load_mesh("a.gltf", create_document(material, &create_flag_png()))
}

fn load_properties(material: &Value) -> MaterialProperties {
    load_square(material).material_properties.remove(0)
}

#[test]
fn factors_have_the_defaults_and_ranges_of_the_specification() {
    let defaults = load_properties(&json!({"emissiveFactor": [1, 0, 0]}));
    assert_eq!([defaults.metallic, defaults.roughness, defaults.specular.x], [1.0, 1.0, 0.04]);
    assert!(!defaults.is_double_sided && !defaults.is_unlit);

    let clamped = load_properties(&json!({
        "pbrMetallicRoughness": {"metallicFactor": -3, "roughnessFactor": 1e99},
        "emissiveFactor": [7, 0.5, -1],
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 2, 0]},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [99, 1, 0]},
        },
    }));
    assert_eq!([clamped.metallic, clamped.roughness], [0.0, 1.0]);
    assert_eq!(clamped.emission, Vec3::new(4.0, 2.0, 0.0));
    assert_eq!([clamped.sheen, clamped.specular], [Vec3::Y, Vec3::new(0.5, 0.02, 0.0)]);
}

#[test]
fn a_grey_material_keeps_only_its_sidedness() {
    for is_double_sided in [false, true] {
        let mesh = load_square(&json!({"doubleSided": is_double_sided}));
        assert!(!mesh.has_color() && mesh.uvs.is_empty());
        let [properties] = &mesh.material_properties[..] else { panic!("{mesh:?}") };
        assert_eq!((properties.is_double_sided, properties.metallic), (is_double_sided, 0.0));
    }
}

#[test]
fn a_map_keeps_the_uvs_and_has_its_own_transform() {
    let create_info = |offset: f32| json!({"index": 0, "scale": 2, "extensions": {"KHR_texture_transform": {"offset": [0, offset]}}});
    let mesh = load_square(&json!({
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": create_info(0.5),
        "normalTexture": create_info(0.1),
    }));
    let maps = &mesh.material_properties[0].maps;
    let [emission, normal] = [&maps.emission, &maps.normal].map(|map| map.as_ref().unwrap());
    assert!(mesh.materials[0].texture.is_none());
    assert_eq!([emission, normal].map(|map| map.sample(mesh.uvs[0], 0.0)), [BLUE, RED]);
    assert_eq!([emission.strength, normal.strength], [1.0, 2.0]);
}

#[test]
fn a_map_on_another_uv_set_is_dropped() {
    for (slot, note_count) in [("occlusionTexture", 0), ("emissiveTexture", 1)] {
        let mut material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "emissiveFactor": [1, 1, 1]});
        material[slot] = json!({"index": 0, "texCoord": 1});
        let bytes = create_document(&material, &create_flag_png()).into_bytes();
        let mut inputs = Inputs::default();
        let (asset, _) = read_asset(bytes, "a.gltf".as_ref(), &[], &mut inputs).unwrap();
        let MaterialProperties { maps, emission, .. } = &asset.mesh.material_properties[0];
        assert!(maps.occlusion.is_none() && maps.emission.is_none());
        assert_eq!(*emission == Vec3::ZERO, slot == "emissiveTexture");
        assert_eq!(inputs.notes.len(), note_count, "{slot}");
    }
}

#[test]
fn a_primitive_without_uvs_has_no_maps() {
    let material = json!({"normalTexture": {"index": 0}});
    let mut document: Value =
        serde_json::from_str(&create_document(&material, &create_flag_png())).unwrap();
    let primitives = document["meshes"][0]["primitives"].as_array_mut().unwrap();
    primitives.push(json!({"attributes": {"POSITION": 0}, "material": 0}));
    let mesh = load_mesh("a.gltf", document.to_string());
    let properties =
        mesh.triangle_materials.iter().map(|&index| mesh.get_material_properties(index as usize));
    let has_map: Vec<_> = properties.map(|properties| properties.maps.normal.is_some()).collect();
    assert_eq!(has_map, [true, true, false]);
}

#[test]
fn glossiness_becomes_a_roughness_map() {
    let extension = json!({"glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}});
    let material = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": extension}});
    let image = encode_png(image::RgbaImage::from_pixel(1, 1, image::Rgba([255, 0, 0, 102])));
    let mesh = load_mesh("a.gltf", create_document(&material, &image));
    let MaterialProperties { metallic, roughness, specular, maps, .. } =
        &mesh.material_properties[0];
    assert_eq!([*metallic, *roughness, specular.x], [0.0, 1.0, 1.0]);
    assert_eq!(maps.specular.as_ref().unwrap().sample(Vec2::ZERO, 0.0), RED);
    assert_eq!(maps.metallic_roughness.as_ref().unwrap().sample(Vec2::ZERO, 0.0).0[1], 204);
}

#[test]
fn an_unlit_material_ignores_emission_and_decodes_no_maps() {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
        "emissiveFactor": [1, 1, 1],
        "normalTexture": {"index": 0},
        "extensions": {"KHR_materials_unlit": {}},
    });
    let document = create_document(&material, b"not an image");
    let (mesh, warnings) = load_files(&[("a.gltf", document.as_bytes())]).unwrap();
    let properties = &mesh.material_properties[0];
    assert!(properties.is_unlit && properties.emission == Vec3::ZERO && warnings.is_empty());
}

#[test]
fn lines_show_their_emission() {
    let document = create_gltf(json!({
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [0, 0, 1]}],
    }));
    assert_eq!(load_mesh("a.gltf", document).colors, [BLUE; 4]);
}
