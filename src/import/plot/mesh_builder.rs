//! Builds the mesh of a plot, quantising positions to close seams and splitting vertices at
//! creases.

use glam::{DVec3, Vec3};

use super::bounds::Bounds;
use crate::error::invalid;
use crate::{Mesh, Result};

/// The cosine of 30 degrees. A vertex normal further than this from a face's normal is across a
/// crease.
const MIN_SMOOTH_COSINE: f32 = 0.866;

/// Converts plot coordinates to quantised mesh coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct PositionQuantizer {
    origin: DVec3,
    /// Adding and then subtracting this rounds away the low bits that separate `sin(tau)` from
    /// `sin(0)`, so that seams and poles close exactly.
    rounding_bias: f64,
}

impl PositionQuantizer {
    pub fn new(bounds: Bounds) -> Result<Self> {
        let size = bounds.size().max_element();
        if size == 0.0 {
            return Err(invalid!("nothing to draw: the formula gives a single point"));
        }
        if !(1e-15..1e15).contains(&size) {
            return Err(invalid!("the shape is {size:.0e} across: scale it, or narrow its ranges"));
        }
        let is_far = bounds.center().abs().max_element() > 16.0 * size;
        let origin = if is_far { bounds.center() } else { DVec3::ZERO };
        Ok(Self { origin, rounding_bias: libm::scalbn(1.5, libm::ilogb(size) + 28) })
    }
}

pub(super) struct PlotMeshBuilder<'a> {
    pub mesh: &'a mut Mesh,
    quantizer: PositionQuantizer,
}

impl<'a> PlotMeshBuilder<'a> {
    /// Clears `mesh`, reusing the allocations of the buffers that a plot fills.
    pub fn new(mesh: &'a mut Mesh, quantizer: PositionQuantizer) -> Self {
        fn clear_buffer<T>(mut buffer: Vec<T>) -> Vec<T> {
            buffer.clear();
            buffer
        }
        let Mesh { positions, normals, triangles, lines, wires, .. } = std::mem::take(mesh);
        *mesh = Mesh {
            origin: quantizer.origin,
            positions: clear_buffer(positions),
            normals: clear_buffer(normals),
            triangles: clear_buffer(triangles),
            lines: clear_buffer(lines),
            wires: clear_buffer(wires),
            ..Mesh::default()
        };
        Self { mesh, quantizer }
    }

    #[inline]
    pub fn add_vertex(&mut self, position: DVec3, normal: Vec3) -> u32 {
        let PositionQuantizer { origin, rounding_bias } = self.quantizer;
        self.push_vertex((position - origin + rounding_bias - rounding_bias).as_vec3(), normal)
    }

    fn push_vertex(&mut self, position: Vec3, normal: Vec3) -> u32 {
        self.mesh.positions.push(position);
        self.mesh.normals.push(normal);
        self.mesh.positions.len() as u32 - 1
    }

    /// Adds a convex polygon as a triangle fan. If its vertex normals disagree, it is at a crease
    /// or fold, and each vertex that deviates from the face normal is duplicated with that normal.
    /// `face_normal` is computed from the positions if it is `None`.
    #[inline]
    pub fn add_polygon(&mut self, corners: &mut [u32], face_normal: Option<Vec3>) {
        let reference_normal = face_normal.unwrap_or(self.mesh.normals[corners[0] as usize]);
        if corners.iter().any(|&corner| self.deviates_from(corner, reference_normal)) {
            self.split_crease_vertices(corners, face_normal);
        }
        for pair in corners[1..].windows(2) {
            let triangle = [corners[0], pair[0], pair[1]];
            let [a, b, c] = triangle.map(|corner| self.mesh.positions[corner as usize]);
            if a != b && b != c && c != a {
                self.mesh.triangles.push(triangle);
            }
        }
    }

    fn deviates_from(&self, corner: u32, direction: Vec3) -> bool {
        self.mesh.normals[corner as usize].dot(direction) < MIN_SMOOTH_COSINE
    }

    fn split_crease_vertices(&mut self, corners: &mut [u32], face_normal: Option<Vec3>) {
        let get_position = |corner: u32| self.mesh.positions[corner as usize].as_dvec3();
        let offset_from_first = |corner| get_position(corner) - get_position(corners[0]);
        let area_vector: DVec3 = corners
            .windows(2)
            .map(|pair| offset_from_first(pair[0]).cross(offset_from_first(pair[1])))
            .sum();
        let Some(face_normal) = face_normal.or(area_vector.try_normalize().map(DVec3::as_vec3))
        else {
            return;
        };
        for corner in corners {
            if self.deviates_from(*corner, face_normal) {
                *corner = self.push_vertex(self.mesh.positions[*corner as usize], face_normal);
            }
        }
    }
}
