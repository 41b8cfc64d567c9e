//! The kinds of shape. Default options and layout follow from the kind.

/// What a shape was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShapeKind {
    /// A mesh from a model file or from a program.
    Model,
    /// A built-in regular polyhedron.
    Polyhedron,
    /// An extruded image, whose front face has the normal +z.
    Logo,
    /// Extruded text. Capitals are one unit tall, and the first baseline is y = 0.
    Text,
    /// A parametric or implicit surface, or a curve in space.
    Formula,
    /// The plot of a function of two variables.
    HeightField,
    /// The plot of a function of one variable, in the xy plane.
    FunctionGraph,
    /// Any other curve in the xy plane.
    PlanarCurve,
}

impl ShapeKind {
    /// Whether it is an extruded 2D drawing.
    pub fn is_extruded(self) -> bool {
        matches!(self, Self::Logo | Self::Text)
    }

    /// Whether it is defined by mathematics, and so has no materials.
    pub fn is_mathematical(self) -> bool {
        !matches!(self, Self::Model | Self::Logo | Self::Text)
    }

    /// Whether its height is a function's value, which may be scaled for legibility.
    pub fn is_function_plot(self) -> bool {
        matches!(self, Self::HeightField | Self::FunctionGraph)
    }

    /// Whether its triangles define it, as opposed to a tessellation that a release may improve.
    #[cfg(feature = "formats")]
    pub fn has_exact_mesh(self) -> bool {
        matches!(self, Self::Model | Self::Polyhedron)
    }
}
