//! Meshes the zero set of a scalar field by dual contouring.
//!
//! Each lattice cell that the surface intersects gets a vertex, and each crossed edge gets a quad
//! that joins the four cells around it. At a crease, the vertex minimises the quadratic error to
//! the tangent planes of the cell's crossings.

use glam::{DMat3, DVec3, Vec3};

use super::bounds::Bounds;
use super::bounds_search::{SurfaceBounds, find_surface_bounds};
use super::field::ScalarField;
use super::lattice::{Crossing, Lattice};
use super::mesh_builder::{PlotMeshBuilder, PositionQuantizer};
use super::sampling::{CHORD_TOLERANCE, quantile, sample_phases};
use crate::error::invalid;
use crate::{Mesh, Result};

#[derive(Debug)]
pub(super) struct ImplicitSurface {
    field: ScalarField,
    lattice: Lattice,
    clip_bounds: Bounds,
    quantizer: PositionQuantizer,
    /// The phases at which the surface may have its greatest extent.
    pub extreme_phases: Vec<f64>,
}

impl ImplicitSurface {
    /// Creates the surface within the `[min, max]` `ranges` of the axes. Also returns, for each
    /// axis whose range was assumed, half the length of that range.
    pub fn new(
        field: ScalarField,
        ranges: [Option<[f64; 2]>; 3],
    ) -> Result<(Self, [Option<f64>; 3])> {
        let trial_cells = field.limit_resolution(40.0) / 2.0;
        let (SurfaceBounds { bounds, clip_bounds, assumed_half_ranges, .. }, extreme_phases) =
            find_surface_bounds(&field, ranges);
        let quantizer = PositionQuantizer::new(bounds)?;
        let cell_range = if field.is_time_dependent() { 24.0..=36.0 } else { 32.0..=56.0 };
        // The clip bounds are widened, so that a surface tangent to them is not clipped.
        let epsilon = 1e-5 * bounds.size().max_element();
        let clip_bounds = Bounds { min: clip_bounds.min - epsilon, max: clip_bounds.max + epsilon };
        let lattice = Lattice::new(&field, bounds, trial_cells);
        let mut surface = Self { field, lattice, clip_bounds, quantizer, extreme_phases };
        let error = surface.estimate_chord_error(sample_phases(surface.is_time_dependent()));
        let tolerance = CHORD_TOLERANCE * bounds.size().max_element() / 2.0;
        let cells =
            error.map_or(*cell_range.end(), |error| trial_cells * (error / tolerance).sqrt());
        let cells =
            surface.field.limit_resolution(cells.clamp(*cell_range.start(), *cell_range.end()));
        surface.lattice = Lattice::new(&surface.field, bounds, cells);
        let all_phases = sample_phases(surface.is_time_dependent())
            .chain(surface.extreme_phases.iter().copied());
        if error.is_none() && surface.estimate_chord_error(all_phases).is_none() {
            return Err(invalid!(
                "nothing to draw: no point was found where the two sides of the equation \
                 cross; check its signs and `where`, or give ranges, as in `; x=-9..9`"
            ));
        }
        Ok((surface, assumed_half_ranges))
    }

    /// Estimates the 95th percentile of the distance from a mesh edge to the surface. Returns
    /// `None` if the mesh is empty at all `phases`.
    fn estimate_chord_error(&self, phases: impl Iterator<Item = f64>) -> Option<f64> {
        let mut mesh = Mesh::default();
        let mut errors = Vec::new();
        for t in phases {
            self.generate_mesh(t, &mut mesh);
            errors.extend(mesh.triangles.iter().map(|&[a, b, _]| {
                let edge_length =
                    |vectors: &[Vec3]| f64::from(vectors[a as usize].distance(vectors[b as usize]));
                edge_length(&mesh.positions) * edge_length(&mesh.normals) / 8.0
            }));
        }
        (!errors.is_empty()).then(|| quantile(errors, 0.95))
    }

    pub fn is_time_dependent(&self) -> bool {
        self.field.is_time_dependent()
    }

    pub fn generate_mesh(&self, t: f64, mesh: &mut Mesh) {
        let mut builder = PlotMeshBuilder::new(mesh, self.quantizer);
        let crossings = self.lattice.find_crossings(&self.field, t);
        let (cells, quads) = self.accumulate_cells(&crossings);
        let positions: Vec<_> =
            cells.iter().map(|cell| self.lattice.to_world(cell.solve_vertex())).collect();
        let margins = self.field.evaluate_condition(positions.iter().copied(), t);
        let corners: Vec<_> = cells
            .iter()
            .zip(&positions)
            .zip(margins)
            .map(|((cell, &position), margin)| {
                let normal = cell.normal_sum.normalize_or(DVec3::Z).as_vec3();
                let is_visible = margin > 0.0 && self.clip_bounds.contains(position);
                let vertex = is_visible.then(|| builder.add_vertex(position, normal));
                CellVertex { position, normal, margin, vertex }
            })
            .collect();
        for (quad, face_normal) in quads {
            match quad.map(|cell| corners[cell as usize].vertex) {
                [Some(a), Some(b), Some(c), Some(d)] => {
                    builder.add_polygon(&mut [a, b, c, d], Some(face_normal));
                }
                [None, None, None, None] => {}
                _ => {
                    let polygon = quad.map(|cell| corners[cell as usize]).to_vec();
                    self.add_clipped_polygon(polygon, face_normal, &mut builder);
                }
            }
        }
    }

    /// Returns the cells that the surface intersects and, for each crossing, its normal and the
    /// indices of the four cells around it, anticlockwise about that normal.
    fn accumulate_cells(
        &self,
        crossings: &[Crossing],
    ) -> (Vec<CellAccumulator>, Vec<([u32; 4], Vec3)>) {
        let point_counts = self.lattice.point_counts;
        let strides = self.lattice.strides();
        // For each lattice cell, its index in `cells` plus one, or zero if it has none.
        let mut cell_numbers = vec![0_u32; point_counts.iter().product()];
        let mut cells: Vec<CellAccumulator> = Vec::with_capacity(crossings.len() * 9 / 8);
        let mut quads = Vec::with_capacity(crossings.len());
        for crossing in crossings {
            let [b, c] = [1, 2].map(|step| (crossing.axis + step) % 3);
            if [b, c]
                .iter()
                .any(|&a| crossing.corner[a] == 0 || crossing.corner[a] + 1 == point_counts[a])
            {
                continue;
            }
            let first: usize = (0..3).map(|a| crossing.corner[a] * strides[a]).sum();
            let contribution = CellAccumulator::from_crossing(crossing);
            let mut quad = [strides[b] + strides[c], strides[c], 0, strides[b]].map(|stride| {
                let number = &mut cell_numbers[first - stride];
                if *number == 0 {
                    cells.push(contribution);
                    *number = cells.len() as u32;
                } else {
                    cells[*number as usize - 1].add(&contribution);
                }
                *number - 1
            });
            if !crossing.is_increasing {
                quad.reverse();
            }
            quads.push((quad, crossing.normal.as_vec3()));
        }
        (cells, quads)
    }

    /// Adds the part of `polygon` that is inside the clip bounds and satisfies `where`.
    fn add_clipped_polygon(
        &self,
        mut polygon: Vec<CellVertex>,
        face_normal: Vec3,
        builder: &mut PlotMeshBuilder,
    ) {
        for axis in 0..3 {
            clip_polygon(&mut polygon, |corner| corner.position[axis] - self.clip_bounds.min[axis]);
            clip_polygon(&mut polygon, |corner| self.clip_bounds.max[axis] - corner.position[axis]);
        }
        clip_polygon(&mut polygon, |corner| corner.margin);
        if polygon.len() >= 3 {
            let vertex = |corner: &CellVertex| {
                corner.vertex.unwrap_or_else(|| builder.add_vertex(corner.position, corner.normal))
            };
            let mut vertices: Vec<_> = polygon.iter().map(vertex).collect();
            builder.add_polygon(&mut vertices, Some(face_normal));
        }
    }
}

/// Sums over the crossings on a cell's edges, in lattice coordinates.
#[derive(Clone, Copy)]
struct CellAccumulator {
    count: f64,
    position_sum: DVec3,
    normal_sum: DVec3,
    /// The sum of the tangent planes' distances from the origin.
    offset_sum: f64,
    /// With `right_hand_side`, the normal equations of the least-squares intersection of the
    /// tangent planes.
    matrix: DMat3,
    right_hand_side: DVec3,
}

impl CellAccumulator {
    fn from_crossing(crossing: &Crossing) -> Self {
        let position = crossing.lattice_position();
        let n = crossing.normal;
        let offset = n.dot(position);
        let matrix = DMat3::from_cols(n * n.x, n * n.y, n * n.z);
        Self {
            count: 1.0,
            position_sum: position,
            normal_sum: n,
            offset_sum: offset,
            matrix,
            right_hand_side: n * offset,
        }
    }

    fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.position_sum += other.position_sum;
        self.normal_sum += other.normal_sum;
        self.offset_sum += other.offset_sum;
        self.matrix += other.matrix;
        self.right_hand_side += other.right_hand_side;
    }

    fn solve_vertex(&self) -> DVec3 {
        let inverse_count = self.count.recip();
        let centroid = self.position_sum * inverse_count;
        let normal = self.normal_sum * inverse_count;
        if normal.length_squared() > 0.9 {
            // A smooth surface lies halfway between its chords and its tangent planes.
            return centroid
                + normal * ((self.offset_sum * inverse_count - normal.dot(centroid)) / 2.0);
        }
        // At a crease or a corner, the tangent planes intersect on the feature.
        let regularized = self.matrix + DMat3::IDENTITY * 0.01;
        centroid
            + (regularized.inverse() * (self.right_hand_side - self.matrix * centroid))
                .clamp_length_max(1.2)
    }
}

#[derive(Clone, Copy)]
struct CellVertex {
    position: DVec3,
    normal: Vec3,
    /// The value of the `where` condition.
    margin: f64,
    /// The index in the mesh, if the vertex has been added.
    vertex: Option<u32>,
}

/// Clips `polygon` to where `signed_distance` is positive, by the Sutherland-Hodgman algorithm.
fn clip_polygon(polygon: &mut Vec<CellVertex>, signed_distance: impl Fn(&CellVertex) -> f64) {
    let is_inside = |corner: &CellVertex| signed_distance(corner) > 0.0;
    if polygon.iter().all(is_inside) {
        return;
    }
    let unclipped = std::mem::take(polygon);
    for (a, b) in unclipped.iter().zip(unclipped.iter().cycle().skip(1)) {
        polygon.extend(is_inside(a).then_some(*a));
        if is_inside(a) != is_inside(b) {
            // Interpolate from the inside vertex, so that adjacent polygons compute the same point.
            let (from, to) = if is_inside(a) { (a, b) } else { (b, a) };
            let fraction = signed_distance(from) / (signed_distance(from) - signed_distance(to));
            polygon.push(CellVertex {
                position: from.position.lerp(to.position, fraction),
                normal: from.normal.lerp(to.normal, fraction as f32).normalize_or(from.normal),
                margin: from.margin + (to.margin - from.margin) * fraction,
                vertex: None,
            });
        }
    }
}
