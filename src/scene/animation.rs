//! The keyframe animations of a model file.
//!
//! A *cycle* is one run of an animation. A scene's loop holds a whole number of cycles. The *rest
//! mesh* is the model with no animation applied.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use rayon::prelude::*;

use super::bounds::MotionBounds;
use super::root_motion::RootMotion;
use crate::error::invalid;
use crate::mesh::{Edges, weld_positions};
use crate::{Error, Mesh, Result};

/// The total number of vertices to pose when bounding an animation, within the limits on poses.
const BOUNDS_VERTEX_BUDGET: usize = 100_000;
const MIN_BOUNDS_POSES: usize = 13;
const MAX_BOUNDS_POSES: usize = 240;
/// The number of candidates for the pose in which edges are extracted.
const EDGE_POSE_COUNT: usize = 7;
/// The number of poses that are searched for root motion.
const ROOT_MOTION_POSE_COUNT: usize = 13;

/// An animation as its file defines it.
pub(crate) trait PoseSource: Send + Sync {
    /// Overwrites the positions and normals of `mesh` with those at `time`, in seconds.
    fn apply_pose(&self, time: f64, mesh: &mut Mesh);

    /// The direction that the model faces in the first pose, if its node names tell.
    fn find_front(&self) -> Option<DVec3>;
}

/// One of the animations of a glTF model.
#[non_exhaustive]
pub struct Animation {
    /// Its name, which may be empty.
    pub name: String,
    /// The duration of one cycle.
    pub seconds: f64,
    /// In seconds, ascending.
    keyframe_times: Vec<f64>,
    /// `None` if the animation moves no vertex.
    pose_source: Option<Box<dyn PoseSource>>,
    root_motion: OnceLock<Option<RootMotion>>,
    bounds: OnceLock<Arc<MotionBounds>>,
    edges: OnceLock<Arc<Edges>>,
}

impl Animation {
    #[cfg_attr(not(feature = "models"), expect(dead_code, reason = "only model files create it"))]
    pub(crate) fn new(
        name: String,
        keyframe_times: Vec<f64>,
        pose_source: Option<Box<dyn PoseSource>>,
    ) -> Self {
        let seconds = keyframe_times.last().map_or(0.0, |last| last.max(0.0));
        Self {
            name,
            seconds,
            keyframe_times,
            pose_source,
            root_motion: OnceLock::new(),
            bounds: OnceLock::new(),
            edges: OnceLock::new(),
        }
    }

    /// The number of cycles in a loop whose playback speed is closest to real time.
    pub(super) fn count_cycles(&self, loop_seconds: f64) -> f64 {
        let cycles = if self.seconds > 0.0 { loop_seconds / self.seconds } else { 1.0 };
        cycles.round().max(1.0)
    }

    /// Overwrites `mesh` with `rest_mesh`, posed at `phase`. One cycle is tau.
    pub(super) fn pose_mesh(&self, phase: f64, rest_mesh: &Mesh, mesh: &mut Mesh) {
        mesh.origin = rest_mesh.origin;
        mesh.colors.clone_from(&rest_mesh.colors);
        mesh.uvs.clone_from(&rest_mesh.uvs);
        mesh.triangles.clone_from(&rest_mesh.triangles);
        mesh.lines.clone_from(&rest_mesh.lines);
        mesh.points.clone_from(&rest_mesh.points);
        mesh.wires.clone_from(&rest_mesh.wires);
        mesh.materials.clone_from(&rest_mesh.materials);
        mesh.material_properties.clone_from(&rest_mesh.material_properties);
        mesh.triangle_materials.clone_from(&rest_mesh.triangle_materials);
        // The epsilon keeps rounding from selecting the end of a cycle for the start of the next.
        let cycles = phase / TAU;
        let fraction = (cycles - (cycles + 1e-9).floor()).max(0.0);
        self.pose_vertices(fraction * self.seconds, mesh);
    }

    /// Sets the positions and normals of `mesh` to those at `time`, without root motion.
    fn pose_vertices(&self, time: f64, mesh: &mut Mesh) {
        let Some(pose_source) = &self.pose_source else { return };
        pose_source.apply_pose(time, mesh);
        if let Some(root_motion) = self.get_root_motion() {
            root_motion.subtract_travel(&mut mesh.positions);
        }
    }

    fn get_root_motion(&self) -> Option<&RootMotion> {
        let pose_source = self.pose_source.as_ref()?;
        let poses = self.sample_times(ROOT_MOTION_POSE_COUNT).map(|time| {
            let mut mesh = Mesh::default();
            pose_source.apply_pose(time, &mut mesh);
            mesh.positions
        });
        self.root_motion.get_or_init(|| RootMotion::detect(poses)).as_ref()
    }

    /// The direction that the model faces at the start: by its node names, or else by its travel.
    pub(super) fn find_front(&self) -> Option<DVec3> {
        let named_front = self.pose_source.as_ref()?.find_front();
        named_front.or_else(|| Some(self.get_root_motion()?.direction))
    }

    /// `count` evenly spaced times in a cycle, including both ends.
    fn sample_times(&self, count: usize) -> impl Iterator<Item = f64> {
        (0..count).map(move |index| self.seconds * index as f64 / (count - 1) as f64)
    }

    pub(super) fn get_bounds(&self, rest_mesh: &Mesh) -> Arc<MotionBounds> {
        get_or_compute(&self.bounds, || self.compute_bounds(rest_mesh))
    }

    fn compute_bounds(&self, rest_mesh: &Mesh) -> MotionBounds {
        let pose_count = BOUNDS_VERTEX_BUDGET / rest_mesh.positions.len();
        let pose_count = pose_count.clamp(MIN_BOUNDS_POSES, MAX_BOUNDS_POSES);
        let mut times: Vec<_> = self.sample_times(pose_count).collect();
        // Extremes of motion lie at keyframes, which even sampling can miss.
        if self.keyframe_times.len() <= 2 * pose_count {
            times.extend(&self.keyframe_times);
        }
        let poses: Vec<_> = times
            .into_par_iter()
            .map(|time| {
                let mut mesh = Mesh::default();
                self.pose_vertices(time, &mut mesh);
                Mesh { origin: rest_mesh.origin, positions: mesh.positions, ..Mesh::default() }
            })
            .collect();
        MotionBounds::from_meshes(&poses)
    }

    pub(super) fn get_edges(&self, rest_mesh: &Mesh) -> Arc<Edges> {
        get_or_compute(&self.edges, || self.compute_edges(rest_mesh))
    }

    /// Edge extraction welds coincident vertices, so it uses the pose in which the fewest coincide.
    fn compute_edges(&self, rest_mesh: &Mesh) -> Edges {
        let mut mesh = rest_mesh.clone();
        let best_time = self.sample_times(EDGE_POSE_COUNT).max_by_key(|&time| {
            self.pose_vertices(time, &mut mesh);
            count_distinct_positions(&mesh)
        });
        self.pose_vertices(best_time.unwrap_or(0.0), &mut mesh);
        mesh.extract_edges()
    }
}

/// The index of the animation that `selector` names, by index or by name. The default is the first.
/// It is `None` for the selector `none`, and for an animation that moves no vertex.
pub(super) fn select_animation(
    animations: &[Animation],
    selector: Option<&str>,
) -> Result<Option<usize>> {
    let index = match selector {
        None => 0,
        Some("none") => return Ok(None),
        Some(_) if animations.is_empty() => return Err(invalid!("the shape has no animations")),
        Some(selector) => find_animation(animations, selector)
            .ok_or_else(|| create_unknown_animation_error(animations, selector))?,
    };
    let moves_vertices =
        animations.get(index).is_some_and(|animation| animation.pose_source.is_some());
    Ok(moves_vertices.then_some(index))
}

fn find_animation(animations: &[Animation], selector: &str) -> Option<usize> {
    let mut names = animations.iter().map(|animation| &animation.name);
    let by_index = selector.parse().ok().filter(|&index| index < animations.len());
    by_index
        .or_else(|| names.clone().position(|name| name == selector))
        .or_else(|| names.position(|name| name.eq_ignore_ascii_case(selector)))
}

fn create_unknown_animation_error(animations: &[Animation], selector: &str) -> Error {
    let has_names = animations.iter().any(|animation| !animation.name.is_empty());
    let choices = match animations.len() {
        _ if has_names => {
            let entries: Vec<_> = animations
                .iter()
                .enumerate()
                .map(|(index, animation)| {
                    format!("{index} {}", animation.name.escape_debug()).trim_end().to_owned()
                })
                .collect();
            format!("one of {}", entries.join(", "))
        }
        1 => "0 for its one animation, which has no name".into(),
        count => format!("a number from 0 to {}, as its animations have no names", count - 1),
    };
    invalid!("there is no `{selector}`: give `none`, or {choices}")
}

fn count_distinct_positions(mesh: &Mesh) -> usize {
    let representatives = weld_positions(&mesh.positions);
    (0..).zip(representatives).filter(|(vertex, representative)| vertex == representative).count()
}

/// Unlike `OnceLock::get_or_init`, this holds no lock during `compute`, which runs on a thread pool
/// whose other tasks may request the same value.
fn get_or_compute<T>(cell: &OnceLock<Arc<T>>, compute: impl FnOnce() -> T) -> Arc<T> {
    let value = cell.get().cloned().unwrap_or_else(|| Arc::new(compute()));
    cell.get_or_init(|| value).clone()
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Animation {:?} of {} s", self.name, self.seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_selector_lists_the_animations() {
        for (names, expected) in [
            (&["Run", "", "Sit"][..], "or one of 0 Run, 1, 2 Sit"),
            (&["Run\n::error::"], r"or one of 0 Run\n::error::"),
            (&[""], "or 0 for its one animation, which has no name"),
            (&["", "", ""], "or a number from 0 to 2, as its animations have no names"),
        ] {
            let animations: Vec<_> =
                names.iter().map(|&name| Animation::new(name.into(), Vec::new(), None)).collect();
            let message = select_animation(&animations, Some("Walk")).unwrap_err().to_string();
            assert!(message.ends_with(expected), "{message}");
        }
    }
}
