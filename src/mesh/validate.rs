//! Mesh validation: limits, attribute lengths, index ranges and finite coordinates.

use super::Mesh;
use crate::error::invalid;
use crate::{Result, limits};

impl Mesh {
    /// Must succeed before any code indexes into the mesh.
    pub(crate) fn validate(&self) -> Result<()> {
        let vertex_count = self.positions.len();
        let triangle_count = self.triangles.len();
        limits::VERTICES.check(vertex_count)?;
        limits::TRIANGLES.check(triangle_count)?;
        limits::LINES.check(self.lines.len().max(self.wires.len()))?;
        limits::VERTICES.check(self.points.len())?;
        if triangle_count + self.lines.len() + self.points.len() == 0 {
            return Err(invalid!("there is nothing to draw: no triangles, lines or points"));
        }
        for (field, len, parent_field, parent_count) in [
            ("normals", self.normals.len(), "positions", vertex_count),
            ("colors", self.colors.len(), "positions", vertex_count),
            ("uvs", self.uvs.len(), "positions", vertex_count),
            ("triangle_materials", self.triangle_materials.len(), "triangles", triangle_count),
        ] {
            if len != 0 && len != parent_count {
                return Err(invalid!(
                    "the mesh has {len} `{field}` for {parent_count} `{parent_field}`: give one for each, or none"
                ));
            }
        }
        for (field, indices, parent_field, parent_count) in [
            ("triangles", self.triangles.as_flattened(), "positions", vertex_count),
            ("lines", self.lines.as_flattened(), "positions", vertex_count),
            ("wires", self.wires.as_flattened(), "positions", vertex_count),
            ("points", &self.points, "positions", vertex_count),
            ("triangle_materials", &self.triangle_materials, "materials", self.materials.len()),
        ] {
            if let Some(index) =
                indices.iter().max().filter(|&&index| index as usize >= parent_count)
            {
                return Err(invalid!(
                    "the mesh's `{field}` hold the index {index}, but it has {parent_count} `{parent_field}`"
                ));
            }
        }
        for (attribute, vectors) in [("position", &self.positions), ("normal", &self.normals)] {
            if let Some(vertex) = vectors.iter().position(|vector| !vector.is_finite()) {
                return Err(invalid!("the {attribute} of vertex {vertex} is not finite"));
            }
        }
        if !self.origin.is_finite() {
            return Err(invalid!("the mesh's `origin` is not finite"));
        }
        Ok(())
    }
}
