//! The indexed mesh that every shape is converted to, and the analyses that run on it.
//!
//! A *face* is a triangle, and a *corner* is one face's use of a vertex. A *facet* is a triangle, a
//! line or a point. *Welding* identifies vertices that have the same position.

mod color;
mod disjoint_sets;
mod edges;
mod facet;
mod geometry;
mod material;
mod measure;
mod nesting;
mod normals;
mod surface;
#[cfg(test)]
mod tests;
mod texture;
mod topology;
mod validate;
mod weld;

pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use edges::Edges;
pub(crate) use facet::{Facet, estimate_rounding_error, find_closest_point};
pub use geometry::Mesh;
#[cfg(feature = "models")]
pub(crate) use material::MaterialMaps;
pub(crate) use material::TextureMap;
pub use material::{Material, MaterialProperties};
pub use measure::Measures;
pub(crate) use measure::{format_point, round_to_significant_digits};
pub use texture::Texture;
#[cfg(feature = "models")]
pub(crate) use texture::Wrap;
pub use topology::Winding;
#[cfg(feature = "models")]
pub(crate) use weld::Welder;
#[cfg(any(feature = "models", all(test, feature = "logos")))]
pub(crate) use weld::to_position_key;
pub(crate) use weld::weld_positions;
