//! A shape with its transforms and its style.
//!
//! *Model space* is the shape's own coordinates. A vertex is normalised into the unit sphere, posed,
//! rotated into view space, projected, and placed in the object's viewport.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::bounds::BoundingSphere;
use super::pose::{Pose, Up};
use super::shape::Shape;
use super::timeline::Track;
use crate::Mesh;
use crate::paint::{PaintBy, Ramp};

/// What is drawn of a mesh's triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// The lit surface.
    Solid,
    /// A faint surface under the lines of its wireframe, as in a plot.
    Grid,
    /// Its creases, borders and silhouette, or a formula's grid.
    Wireframe,
    /// Its vertices.
    Points,
}

/// The transform from model space into the unit sphere, with y up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NormalizationTransform {
    pub center: DVec3,
    /// A scale factor for each axis, which gives a plot a readable height.
    pub stretch: DVec3,
    pub radius: f64,
    pub up: Up,
}

/// The placement of an object's image in a row or a column, applied after projection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewport {
    /// The offset from the centre of the view, in view-space units.
    pub center: DVec2,
    pub zoom: f64,
    /// A rotation before the camera's, which gives the object a view direction of its own.
    pub rotation: DMat3,
}

impl Viewport {
    pub const FULL: Self = Self { center: DVec2::ZERO, zoom: 1.0, rotation: DMat3::IDENTITY };
}

#[derive(Clone)]
pub(crate) struct Object {
    pub shape: Shape,
    pub normalization: NormalizationTransform,
    /// The pose relative to the other objects in a shared coordinate system.
    pub local_pose: Track<Pose>,
    /// The pose of the whole group. Framing ignores its scale and its translation.
    pub pose: Track<Pose>,
    pub viewport: Viewport,
    /// The revolutions in one loop, summed over all axes.
    pub revolutions: f64,
    pub style: Style,
    /// Whether the surface occludes lines and points.
    pub hide_back: bool,
    pub ramp: Ramp,
    pub paint_by: PaintBy,
    pub shading: ShadingModel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadingModel {
    /// Diffuse light and a highlight, as on the classic ASCII donut.
    Classic,
    /// Half-Lambert light with occlusion, whose range is stretched over the whole ramp.
    Tonal,
    /// The mesh's own materials, lit by the key light and an environment.
    Physical,
    /// The colours of an extruded shape's face, with fainter side walls.
    Unlit,
}

impl Object {
    /// The transform from model space, relative to the normalisation centre, to view space.
    pub fn compute_model_view(&self, phase: f64, view_rotation: DMat3) -> DAffine3 {
        self.compose_transforms(phase, &self.pose.value_at(phase), view_rotation)
    }

    /// The model-view transform that framing uses: without the pose's scale and translation.
    pub fn compute_framing_transform(&self, phase: f64, view_rotation: DMat3) -> DAffine3 {
        let pose =
            Pose { scale: DVec3::ONE, translation: DVec3::ZERO, ..self.pose.value_at(phase) };
        self.compose_transforms(phase, &pose, view_rotation)
    }

    fn compose_transforms(&self, phase: f64, pose: &Pose, view_rotation: DMat3) -> DAffine3 {
        let NormalizationTransform { stretch, radius, up, .. } = self.normalization;
        let local_pose = self.local_pose.value_at(phase);
        let view_rotation = view_rotation * self.viewport.rotation;
        let upright = up.to_rotation() * DMat3::from_diagonal(stretch);
        let mut matrix =
            view_rotation * (pose.to_matrix() * (local_pose.to_matrix() * upright)) / radius;
        // Seen from behind, an extruded shape is given a half turn, so that text is never mirrored.
        if self.shape.kind.is_extruded() && matrix.z_axis.z < 0.0 {
            matrix.x_axis = -matrix.x_axis;
            matrix.z_axis = -matrix.z_axis;
        }
        let translation = pose.to_matrix() * local_pose.translation + pose.translation;
        DAffine3::from_mat3_translation(matrix, view_rotation * translation)
    }

    /// A sphere in view space that contains the object.
    pub fn compute_bounding_sphere(&self, model_view: &DAffine3) -> BoundingSphere {
        let bounds = self.shape.bounds();
        let stretch = self.normalization.stretch;
        let center = bounds.aabb.center();
        let max_scale = (0..3)
            .map(|axis| model_view.matrix3.col(axis).length() / stretch[axis])
            .fold(0.0, f64::max);
        let radius = if stretch == DVec3::ONE {
            bounds.radius
        } else {
            ((bounds.aabb.max - center) * stretch).length()
        };
        BoundingSphere {
            center: model_view.transform_point3(center - self.normalization.center),
            radius: max_scale * radius,
        }
    }

    /// Whether its triangles are drawn, as opposed to lines or points alone.
    pub fn is_opaque(&self) -> bool {
        matches!(self.style, Style::Solid | Style::Grid)
    }

    /// Whether it draws lines or points when its current mesh is `mesh`.
    pub fn has_strokes(&self, mesh: &Mesh) -> bool {
        self.style != Style::Solid || !mesh.lines.is_empty() || !mesh.points.is_empty()
    }

    pub fn is_animated(&self) -> bool {
        self.shape.is_animated() || self.pose.is_animated() || self.local_pose.is_animated()
    }
}
