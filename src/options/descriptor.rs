//! The metadata of an option.

/// The name, the documentation and the type of one option.
#[derive(Debug)]
pub struct OptionDescriptor {
    /// The name of the flag and of the key.
    pub name: &'static str,
    /// The heading in help and in the reference.
    pub group: &'static str,
    /// The name of the value in help, such as `X,Y,Z`.
    pub placeholder: &'static str,
    /// The description.
    pub help: &'static str,
    /// The value that applies if neither the user nor the kind of shape sets one.
    pub default: Option<&'static str>,
    /// Whether the flag takes no value.
    pub is_switch: bool,
    /// Whether the value is the path of a file.
    pub is_path: bool,
    /// The valid values, if they are a fixed set of names.
    pub choices: fn() -> Vec<&'static str>,
    #[cfg_attr(not(feature = "formats"), expect(dead_code, reason = "only schemas read it"))]
    pub(crate) schema: fn() -> toml::Table,
    pub(crate) scope: Scope,
}

/// What an option applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The whole scene.
    Scene,
    /// One object. A value for the scene is the default for each object.
    Object,
    /// Like `Object`, except that in a shared layout, a value for the scene moves the whole group.
    Pose,
}

impl OptionDescriptor {
    /// Whether each object of a scene may have a value of its own.
    pub fn is_per_object(&self) -> bool {
        self.scope != Scope::Scene
    }
}
