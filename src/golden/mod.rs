//! Snapshot tests.
//!
//! A *golden* is a readable text file with the expected frames of a scene. Its *header* stores the
//! *source* (the shape and options), the *fit* (the framing that was chosen automatically) and, for
//! a model, its *dimensions* and a *signature* of its geometry.

mod compare;
mod digest;
mod dimensions;
mod fit;
mod header;
mod read;
mod report;
mod signature;
mod spectrum;
mod status;
#[cfg(test)]
mod tests;
mod write;

pub use compare::Difference;
pub use read::Golden;
pub use status::GoldenStatus;
pub(crate) use write::GoldenSink;

/// The file extension of goldens, and the name of their format.
pub const EXTENSION: &str = "golden";
