//! Maps the vertices of a finished mesh back to those that the reader supplied, so that animation
//! data can follow them through splitting, removal and subdivision.

#[derive(Default)]
pub(super) struct VertexRemap {
    /// The number of vertices that the reader supplied.
    pub source_vertex_count: u32,
    /// The vertices added by subdivision, indexed from `source_vertex_count`. Each is the midpoint
    /// of two earlier vertices.
    pub midpoints: Vec<[u32; 2]>,
    /// For each vertex of the mesh, the index of the source vertex or midpoint that it copies.
    pub sources: Vec<u32>,
}
