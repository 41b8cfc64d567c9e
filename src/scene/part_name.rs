//! The names that a model file gives to its parts, and the patterns that select them.

use std::fmt;

/// What a model file attaches a name to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PartKind {
    /// A glTF node, with its subtree.
    Node,
    /// A glTF mesh.
    Mesh,
    /// An OBJ object, or a 3MF object with its components.
    Object,
    /// An OBJ group.
    Group,
    /// A glTF or OBJ material.
    Material,
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Node => "node",
            Self::Mesh => "mesh",
            Self::Object => "object",
            Self::Group => "group",
            Self::Material => "material",
        })
    }
}

/// A name that the option `hide` accepts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PartName {
    /// What has the name.
    pub kind: PartKind,
    /// The name, which is not empty and may contain control characters.
    pub name: String,
}

/// The named parts of a model.
#[derive(Default)]
pub(crate) struct PartSummary {
    /// The names that have geometry, including hidden ones, sorted.
    pub names: Vec<PartName>,
    /// The patterns of `hide` with which the model was loaded.
    pub hidden_patterns: Vec<String>,
    pub backdrop: Option<Backdrop>,
}

/// A part that keeps the rest of a model from being seen well.
pub(crate) struct Backdrop {
    pub name: String,
    pub kind: BackdropKind,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "models"), expect(dead_code, reason = "only model files create it"))]
pub(crate) enum BackdropKind {
    /// It surrounds the rest, as a sky dome does.
    Enclosure,
    /// The rest stands on it and is much smaller, as on a table or a ground plane.
    Support,
}

/// The items of `names` that `pattern` matches. Case is ignored only if none matches in the same
/// case.
pub(crate) fn select_names<'a>(
    pattern: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Vec<&'a str> {
    let exact: Vec<_> = names.clone().filter(|name| matches_pattern(pattern, name)).collect();
    if !exact.is_empty() {
        return exact;
    }
    let pattern = pattern.to_lowercase();
    names.filter(|name| matches_pattern(&pattern, &name.to_lowercase())).collect()
}

/// Whether `pattern`, in which `*` matches any run of characters, matches all of `name`.
fn matches_pattern(pattern: &str, name: &str) -> bool {
    let mut literals = pattern.split('*');
    let prefix = literals.next().unwrap_or_default();
    let Some(suffix) = literals.next_back() else { return pattern == name };
    let Some(middle) = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)) else {
        return false;
    };
    literals.try_fold(middle, |rest, literal| Some(rest.split_once(literal)?.1)).is_some()
}
