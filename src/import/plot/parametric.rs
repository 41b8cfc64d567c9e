//! Meshes a function on the unit square: a parametric surface, a height field or a curve.
//!
//! The square is sampled on a regular grid. A *boundary* is where the shape ends within a grid
//! edge: at the border of `where`, at the limit of the function's domain, at a pole or at a
//! discontinuity. Each is located by bisection. A *wire* is a grid line that is drawn in wireframe.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};

use super::analysis::{
    Resolution, SAMPLE_LEN, Sample, SurfaceAnalysis, is_visible, position, tangent,
};
use super::bounds::Bounds;
use super::mesh_builder::{PlotMeshBuilder, PositionQuantizer};
use crate::error::invalid;
use crate::formula::GridEvaluator;
use crate::{Mesh, Result};

/// The sentinel for an absent vertex index.
const NO_VERTEX: u32 = u32::MAX;

const BISECTION_STEPS: usize = 16;

#[derive(Debug)]
pub(super) struct ParametricSurface {
    grid: GridEvaluator<SAMPLE_LEN>,
    resolution: Resolution,
    clip_bounds: Bounds,
    quantizer: PositionQuantizer,
    /// Whether there may be a discontinuity between two visible points.
    may_be_discontinuous: bool,
    /// The phases at which the shape may have its greatest extent.
    pub extreme_phases: Vec<f64>,
}

/// The mesh vertices that belong to one point of the grid.
#[derive(Clone, Copy)]
struct GridPoint {
    vertex: u32,
    /// The boundary vertex on the edge in each direction: +u, +v, -u and -v.
    boundary_vertices: [u32; 4],
}

/// A bisection along an edge, from a visible grid point to the last point connected to it.
struct BoundarySearch {
    point: usize,
    /// An index into [`GridPoint::boundary_vertices`].
    direction: usize,
    /// The bracket of the boundary.
    inside: EdgeSample,
    outside: EdgeSample,
    /// The length of the whole edge's chord.
    chord: f64,
}

struct EdgeSample {
    parameters: DVec3,
    sample: Sample,
}

impl ParametricSurface {
    pub fn new(analysis: SurfaceAnalysis) -> Result<Self> {
        let quantizer = PositionQuantizer::new(analysis.bounds)?;
        let resolution = analysis.choose_resolution();
        let SurfaceAnalysis { function, clip_bounds, extreme_phases, .. } = analysis;
        let [us, vs] =
            resolution.cells.map(|n| (0..=n).map(|i| i as f64 / n.max(1) as f64).collect());
        let may_be_discontinuous = function.may_have_poles || function.may_have_creases;
        let grid = GridEvaluator::new(function.tape, [us, vs, vec![0.0]]);
        let surface =
            Self { grid, resolution, clip_bounds, quantizer, may_be_discontinuous, extreme_phases };
        if analysis.is_fully_visible {
            return Ok(surface);
        }
        let mut mesh = Mesh::default();
        let has_geometry = function.phases.iter().any(|&t| {
            surface.generate_mesh(t, &mut mesh);
            !mesh.triangles.is_empty() || !mesh.lines.is_empty()
        });
        if has_geometry {
            Ok(surface)
        } else {
            Err(invalid!("nothing to draw: the surface has no area in these ranges"))
        }
    }

    pub fn is_time_dependent(&self) -> bool {
        self.grid.tape.is_time_dependent()
    }

    pub fn is_curve(&self) -> bool {
        self.resolution.cells[1] == 0
    }

    /// The index distance between adjacent grid points along each axis.
    fn strides(&self) -> [usize; 2] {
        [1, self.resolution.cells[0] + 1]
    }

    fn get_parameters(&self, point: usize) -> DVec3 {
        let [us, vs, _] = &self.grid.axes;
        DVec3::new(us[point % us.len()], vs[point / us.len()], 0.0)
    }

    /// Yields the start point of each edge along `axis`, on every `spacing`th grid line.
    fn iter_edges(&self, axis: usize, spacing: usize) -> impl Iterator<Item = usize> {
        let cells = self.resolution.cells;
        let strides = self.strides();
        (0..=cells[1 - axis]).step_by(spacing).flat_map(move |line| {
            (0..cells[axis]).map(move |i| line * strides[1 - axis] + i * strides[axis])
        })
    }

    pub fn generate_mesh(&self, t: f64, mesh: &mut Mesh) {
        let mut builder = PlotMeshBuilder::new(mesh, self.quantizer);
        let mut samples = self.grid.evaluate(t);
        let mut points = self.add_grid_vertices(&mut samples, t, &mut builder);
        for search in self.find_boundaries(&samples, &points, t) {
            let fallback_normal = builder.mesh.normals[points[search.point].vertex as usize];
            let end = &search.inside.sample;
            points[search.point].boundary_vertices[search.direction] =
                builder.add_vertex(position(end), compute_normal(end).unwrap_or(fallback_normal));
        }
        if self.is_curve() {
            mesh.normals.clear();
            self.add_wire_segments(&points, 0, &mut mesh.lines);
            return;
        }
        let [across, up] = self.strides();
        for row in 0..self.resolution.cells[1] {
            for first in row * up..row * up + self.resolution.cells[0] {
                triangulate_cell(
                    [0, across, across + up, up].map(|step| &points[first + step]),
                    &mut builder,
                );
            }
        }
        for axis in 0..2 {
            self.add_wire_segments(&points, axis, &mut mesh.wires);
        }
    }

    /// Adds a vertex for each visible sample. A sample without a normal, such as the pole of a
    /// sphere, or without a value, such as the centre of `sin(r)/r`, takes it from a nearby point.
    fn add_grid_vertices(
        &self,
        samples: &mut [Sample],
        t: f64,
        builder: &mut PlotMeshBuilder,
    ) -> Vec<GridPoint> {
        let mut normals: Vec<_> = samples.iter().map(compute_normal).collect();
        let is_defined =
            |point: usize| samples.get(point).is_some_and(|sample| position(sample).is_finite());
        let is_singular = |&point: &usize| {
            let neighbors = self.strides().map(|step| [point + step, point.wrapping_sub(step)]);
            if is_defined(point) {
                !self.is_curve()
            } else {
                neighbors.into_iter().flatten().any(is_defined)
            }
        };
        let singular: Vec<_> = (0..samples.len())
            .filter(|&point| normals[point].is_none())
            .filter(is_singular)
            .collect();
        // The target is off centre, so that a singularity at the centre is also displaced.
        let target = DVec3::new(0.44, 0.47, 0.0);
        let nearby: Vec<_> = singular
            .iter()
            .map(|&point| self.get_parameters(point).lerp(target, 1e-5).to_array())
            .collect();
        for (point, sample) in singular.into_iter().zip(self.grid.tape.evaluate_points(&nearby, t))
        {
            normals[point] = compute_normal(&sample);
            if !position(&samples[point]).is_finite() {
                samples[point] = sample;
            }
        }
        let points = samples.iter().zip(normals).map(|(sample, normal)| {
            let vertex = if is_visible(sample, self.clip_bounds) {
                builder.add_vertex(position(sample), normal.unwrap_or(Vec3::Z))
            } else {
                NO_VERTEX
            };
            GridPoint { vertex, boundary_vertices: [NO_VERTEX; 4] }
        });
        points.collect()
    }

    /// Locates every boundary between two grid points.
    fn find_boundaries(
        &self,
        samples: &[Sample],
        points: &[GridPoint],
        t: f64,
    ) -> Vec<BoundarySearch> {
        let mut searches = self.create_searches(samples, points);
        for _ in 0..if searches.is_empty() { 0 } else { BISECTION_STEPS } {
            let midpoints: Vec<_> = searches
                .iter()
                .map(|search| {
                    search.inside.parameters.midpoint(search.outside.parameters).to_array()
                })
                .collect();
            let midpoint_samples = self.grid.tape.evaluate_points(&midpoints, t);
            for ((search, midpoint), sample) in
                searches.iter_mut().zip(midpoints).zip(midpoint_samples)
            {
                // A discontinuity between two visible points is in the half with the longer chord.
                let inside = &search.inside.sample;
                let outside = &search.outside.sample;
                let is_connected = is_visible(&sample, self.clip_bounds)
                    && (!is_visible(outside, self.clip_bounds)
                        || measure_chord(inside, &sample) < measure_chord(&sample, outside));
                let end = if is_connected { &mut search.inside } else { &mut search.outside };
                *end = EdgeSample { parameters: midpoint.into(), sample };
            }
        }
        searches.retain(|BoundarySearch { inside, outside, chord, .. }| {
            !is_visible(&outside.sample, self.clip_bounds)
                || measure_chord(&inside.sample, &outside.sample) > 0.1 * chord
        });
        // A discontinuity must be found from both ends of its edge, or it is ignored.
        let found: BTreeSet<_> =
            searches.iter().map(|search| (search.point, search.direction)).collect();
        searches.retain(|search| {
            let step = self.strides()[search.direction % 2];
            let other =
                if search.direction < 2 { search.point + step } else { search.point - step };
            points[other].vertex == NO_VERTEX || found.contains(&(other, search.direction ^ 2))
        });
        searches
    }

    /// Creates a search for each edge that leaves the visible region, or whose chord disagrees with
    /// the tangents at its ends.
    fn create_searches(&self, samples: &[Sample], points: &[GridPoint]) -> Vec<BoundarySearch> {
        let mut searches = Vec::new();
        if !self.may_be_discontinuous && points.iter().all(|point| point.vertex != NO_VERTEX) {
            return searches;
        }
        for (axis, step) in self.strides().into_iter().enumerate() {
            let width = 1.0 / self.resolution.cells[axis] as f64;
            self.iter_edges(axis, 1).for_each(|a| {
                let b = a + step;
                let is_end_visible = [a, b].map(|point| points[point].vertex != NO_VERTEX);
                let chord = position(&samples[b]) - position(&samples[a]);
                let matches_tangent = |point: usize| {
                    let error = (tangent(&samples[point], axis) * width).distance_squared(chord);
                    error <= 0.25 * chord.length_squared() + 1e-28
                };
                if is_end_visible == [true; 2]
                    && (!self.may_be_discontinuous || matches_tangent(a) && matches_tangent(b))
                {
                    return;
                }
                for (from, to, direction) in [(a, b, axis), (b, a, axis + 2)] {
                    if is_end_visible[direction / 2] {
                        let [inside, outside] = [from, to].map(|point| EdgeSample {
                            parameters: self.get_parameters(point),
                            sample: samples[point],
                        });
                        searches.push(BoundarySearch {
                            point: from,
                            direction,
                            inside,
                            outside,
                            chord: chord.length(),
                        });
                    }
                }
            });
        }
        searches
    }

    /// Adds the segments of the wires that run along `axis`.
    fn add_wire_segments(&self, points: &[GridPoint], axis: usize, segments: &mut Vec<[u32; 2]>) {
        for first in self.iter_edges(axis, self.resolution.wire_spacing[1 - axis]) {
            let a = points[first];
            let b = points[first + self.strides()[axis]];
            let partial_segments =
                [[a.vertex, a.boundary_vertices[axis]], [b.boundary_vertices[axis + 2], b.vertex]];
            let full_segment =
                (a.boundary_vertices[axis] == NO_VERTEX).then_some([a.vertex, b.vertex]);
            segments.extend(
                partial_segments
                    .into_iter()
                    .chain(full_segment)
                    .filter(|segment| !segment.contains(&NO_VERTEX)),
            );
        }
    }
}

fn measure_chord(a: &Sample, b: &Sample) -> f64 {
    position(a).distance(position(b))
}

/// Returns the unit normal, or `None` if the tangents are nearly parallel or too short.
#[inline]
fn compute_normal(sample: &Sample) -> Option<Vec3> {
    let du = tangent(sample, 0);
    let dv = tangent(sample, 1);
    let normal = du.cross(dv);
    let length = normal.length();
    let is_well_conditioned = length > 1e-10 * (du.length_squared() + dv.length_squared());
    (is_well_conditioned && length.is_finite() && position(sample).is_finite())
        .then(|| (normal * length.recip()).as_vec3())
}

/// Triangulates the visible part of a cell. `corners` are in anticlockwise order.
#[inline]
fn triangulate_cell(corners: [&GridPoint; 4], builder: &mut PlotMeshBuilder) {
    let mut is_unclipped = true;
    for first in 0..4 {
        // Each polygon starts at a boundary vertex, and follows the corners to the next one.
        let entry = corners[first].boundary_vertices[(first + 1) % 4];
        is_unclipped &= entry == NO_VERTEX && corners[first].vertex != NO_VERTEX;
        if entry == NO_VERTEX {
            continue;
        }
        let mut polygon = [entry; 6];
        for (count, side) in (first..first + 4).map(|side| side % 4).enumerate() {
            polygon[count + 1] = corners[side].vertex;
            if corners[side].boundary_vertices[side] != NO_VERTEX {
                polygon[count + 2] = corners[side].boundary_vertices[side];
                builder.add_polygon(&mut polygon[..count + 3], None);
                break;
            }
        }
    }
    if is_unclipped {
        builder.add_polygon(&mut corners.map(|corner| corner.vertex), None);
    }
}
