//! The material and the base colour at a point of a mesh.

use glam::Vec3;

use super::{MaterialProperties, Mesh};
use crate::Rgb;

static DEFAULT_PROPERTIES: MaterialProperties = MaterialProperties::DEFAULT;

impl Mesh {
    pub(crate) fn has_color(&self) -> bool {
        !self.colors.is_empty() || !self.triangle_materials.is_empty()
    }

    /// Without `triangle_materials`, every triangle has the index 0.
    #[inline(always)]
    pub(crate) fn get_material_index(&self, triangle: usize) -> usize {
        self.triangle_materials.get(triangle).map_or(0, |&index| index as usize)
    }

    #[inline(always)]
    pub(crate) fn get_material_properties(&self, material_index: usize) -> &MaterialProperties {
        self.material_properties.get(material_index).unwrap_or(&DEFAULT_PROPERTIES)
    }

    /// The unfiltered base colour in `triangle`, at the given barycentric coordinates.
    pub(crate) fn get_base_color(&self, triangle: usize, barycentric: Vec3) -> Rgb {
        let corners = self.triangles[triangle].map(|vertex| vertex as usize);
        let mut color = Vec3::ONE;
        if !self.colors.is_empty() {
            let [a, b, c] = corners.map(|vertex| self.colors[vertex].to_unit());
            color = a * barycentric.x + b * barycentric.y + c * barycentric.z;
        }
        if let Some(&material_index) = self.triangle_materials.get(triangle) {
            let material = &self.materials[material_index as usize];
            color *= material.color.to_unit();
            if let Some(texture) = material.texture.as_ref().filter(|_| !self.uvs.is_empty()) {
                let [a, b, c] = corners.map(|vertex| self.uvs[vertex]);
                color *=
                    texture.at(a * barycentric.x + b * barycentric.y + c * barycentric.z).to_unit();
            }
        }
        Rgb::from_unit(color)
    }
}
