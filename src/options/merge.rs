//! The first stage of scene construction: following built-ins and scene files down to the shape
//! that they name, and merging their options on the way. An outer option overrides an inner one.

use std::path::Path;

use super::builtin::{find_builtin, get_classic_options};
use super::choices::Layout;
use super::declarations::Options;
use super::descriptor::Scope;
use super::scene_file::Spec;
use crate::error::{InFile, invalid};
use crate::import::{Inputs, ShapeSource};
use crate::{Result, input, limits};

/// The spec that `spec` leads to, whose shape is neither a built-in nor a scene file.
pub(crate) fn merge_options(spec: &Spec, inputs: &mut Inputs) -> Result<Spec> {
    let mut merged = spec.clone();
    for depth in 1.. {
        let inner = match ShapeSource::from_argument(&merged.shape) {
            _ if !merged.objects.is_empty() => break,
            ShapeSource::Name(name) => {
                inputs.is_builtin = true;
                let builtin = Spec::parse(find_builtin(name)?)?;
                Spec { options: builtin.options.with_defaults(get_classic_options()), ..builtin }
            }
            ShapeSource::SceneFile(path) => {
                limits::SCENE_NESTING.check(depth).in_file(&path)?;
                let stored =
                    Spec::parse(&input::decode_text(&inputs.read(&path)?)).in_file(&path)?;
                stored.resolve_paths(path.parent().unwrap_or(Path::new("")))
            }
            _ => break,
        };
        merged = Spec { options: merged.options.with_preset(inner.options), ..inner };
    }
    Ok(merged)
}

/// [`merge_options`] for one object of a scene. It inherits from a built-in or a scene file only
/// the per-object options that neither it nor the scene sets, and no pose in a shared layout.
pub(crate) fn merge_object_options(
    object: &Spec,
    scene_options: &Options,
    inputs: &mut Inputs,
) -> Result<Spec> {
    let preset = merge_options(&Spec { options: Options::new(), ..object.clone() }, inputs)?;
    if !preset.objects.is_empty() {
        return Err(invalid!("{} has objects, and so cannot be one", object.shape));
    }
    let user_options = object.options.clone().with_defaults(scene_options.clone());
    let inherits_pose =
        scene_options.layout != Some(Layout::Shared) && !user_options.has_named_pose();
    let inherited = preset.options.filter(|option| match option.scope {
        _ if user_options.is_set(option.name) => false,
        Scope::Scene => false,
        Scope::Object => true,
        Scope::Pose => inherits_pose,
    });
    Ok(Spec { options: object.options.clone().with_defaults(inherited), ..preset })
}

impl Spec {
    /// Its options, merged with those of the built-ins and scene files that it names. No shape is
    /// loaded.
    #[doc(hidden)]
    pub fn get_merged_options(&self) -> Result<Options> {
        Ok(merge_options(self, &mut Inputs::default())?.options)
    }
}
