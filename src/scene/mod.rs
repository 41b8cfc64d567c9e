//! The typed description of what is drawn.
//!
//! A *shape* is geometry, static or animated. An *object* is a shape with its pose and its style.
//! A *world* is a list of objects with a camera, a light and a timeline, and a *snapshot* is a
//! world at one *phase*, which is the loop's time as an angle from 0 to tau.

mod animation;
mod axes;
mod bounds;
mod cached_mesh;
mod camera;
mod fit;
mod kind;
mod object;
mod part_name;
mod pose;
mod root_motion;
mod screen_extent;
mod shape;
mod timeline;
mod world;

pub use animation::Animation;
#[cfg(feature = "models")]
pub(crate) use animation::PoseSource;
pub(crate) use axes::Axes;
pub(crate) use bounds::{BoundingBox, BoundingSphere};
pub(crate) use cached_mesh::CachedMesh;
pub(crate) use camera::ViewAngles;
pub use camera::{Camera, Lens};
pub(crate) use fit::Fit;
pub(crate) use kind::ShapeKind;
pub use object::Style;
pub(crate) use object::{NormalizationTransform, Object, ShadingModel, Viewport};
#[cfg(feature = "models")]
pub(crate) use part_name::PartSummary;
pub(crate) use part_name::{Backdrop, BackdropKind, select_names};
pub use part_name::{PartKind, PartName};
pub(crate) use pose::Pose;
pub use pose::Up;
pub(crate) use screen_extent::{compute_screen_extent, estimate_screen_extent};
pub use shape::Shape;
pub(crate) use timeline::{Timeline, Track, sample_phases};
pub(crate) use world::World;
pub use world::{Glyphs, Snapshot};
