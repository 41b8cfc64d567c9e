//! The renderer's input: a world, and a snapshot of it at one phase.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use super::axes::Axes;
use super::camera::{Camera, Lens};
use super::fit::Fit;
use super::object::Object;
use super::timeline::{Timeline, Track};
use crate::paint::ColorMap;
use crate::{Clip, Size};

/// The ways to choose a cell's character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyphs {
    /// By the brightness at its centre.
    Ramp,
    /// By the shape of the edge that crosses it.
    Shape,
    /// As eight dots.
    Braille,
    /// As four quadrants in two colours.
    Blocks,
}

#[derive(Clone)]
pub(crate) struct World {
    pub objects: Vec<Object>,
    /// Whether the objects share one space, in which they occlude and shadow each other.
    pub is_shared: bool,
    pub axes: Option<Axes>,
    pub camera: Track<Camera>,
    /// The direction towards the light, in view space.
    pub light: Track<DVec3>,
    pub timeline: Timeline,
    pub fit: Fit,
    pub glyphs: Glyphs,
    pub shadows: bool,
    /// The lines of text under the objects.
    pub caption: Vec<Vec<char>>,
    pub clip: Clip,
    /// The colour map of each object.
    pub color_maps: Vec<Arc<ColorMap>>,
}

impl World {
    pub fn take_snapshot(&self, phase: f64) -> Snapshot<'_> {
        Snapshot {
            world: self,
            phase,
            camera: self.camera.value_at(phase),
            light: self.light.value_at(phase),
        }
    }

    /// The part of `grid` above the caption.
    pub fn get_image_size(&self, grid: Size) -> Size {
        Size { rows: grid.rows.saturating_sub(self.caption.len()), ..grid }
    }
}

/// A scene at one phase, for a [`Renderer`](crate::Renderer). Its camera and light may be changed.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub(crate) world: &'a World,
    pub(crate) phase: f64,
    /// The camera.
    pub camera: Camera,
    /// The direction towards the light, in view space: x right, y up, and z towards the camera.
    pub light: DVec3,
}

impl Snapshot<'_> {
    /// Half the height of the view on `grid`, at the centre of the scene and before the zoom.
    pub fn extent(&self, grid: Size) -> f64 {
        match self.camera.lens {
            Lens::Fit => self.world.fit.compute_view_extent(self.world.get_image_size(grid)),
            Lens::Extent(extent) => extent,
            Lens::Fov(degrees) => self.camera.distance * libm::tan(degrees.to_radians() / 2.0),
        }
    }
}

impl fmt::Debug for Snapshot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot at {} from {:?}", self.phase, self.camera)
    }
}
