//! Render groups: sets of outputs that show the same frames, and so are rendered in one pass.

use super::budget::Budget;
use super::target::Output;
use crate::compose::Source;
use crate::error::{InFile, invalid};
use crate::{Clip, Frame, Options, Result, Scene};

/// The frames of a render group.
#[derive(Clone, Debug)]
pub enum Content {
    /// Every frame of a scene.
    Animation(Box<Scene>),
    /// A single frame, and a clip of length 1.
    Still(Box<Clip>, Frame),
}

impl Content {
    /// A single `frame`, with the palette and presentation of `clip`.
    pub fn from_frame(clip: &Clip, frame: Frame) -> Self {
        Self::Still(Box::new(Clip { frames: 1, ..clip.clone() }), frame)
    }

    /// The size, timing and colours of the frames.
    pub fn clip(&self) -> &Clip {
        match self {
            Self::Animation(scene) => scene.clip(),
            Self::Still(clip, _) => clip,
        }
    }

    /// The scene, unless this is a single frame.
    pub fn as_scene(&self) -> Option<&Scene> {
        match self {
            Self::Animation(scene) => Some(scene),
            Self::Still(..) => None,
        }
    }
}

/// Outputs, and the frames that they all show.
#[derive(Clone, Debug)]
pub struct RenderGroup {
    /// The frames.
    pub content: Content,
    /// The outputs.
    pub outputs: Vec<Output>,
    /// The options that were changed to fit a budget.
    pub budget_changes: Options,
    /// A description of `budget_changes`, unless it is empty.
    pub budget_note: Option<String>,
}

impl RenderGroup {
    /// A group without a budget.
    pub fn new(content: Content, outputs: Vec<Output>) -> Self {
        Self { content, outputs, budget_changes: Options::new(), budget_note: None }
    }

    pub(super) fn from_scene(scene: Scene, outputs: Vec<Output>) -> Self {
        Self::new(Content::Animation(Box::new(scene)), outputs)
    }
}

/// Builds the scene for each of `outputs`. Pictures may use another grid than text formats, and each
/// output to which `budget` applies gets a scene of its own. The result is never empty.
///
/// `variants` are the option overrides for every theme that the user listed, including that of
/// `source`. A budget makes the same changes to all of them.
pub fn group_outputs(
    source: &Source,
    outputs: &[Output],
    budget: Option<Budget>,
    variants: &[Options],
) -> Result<Vec<RenderGroup>> {
    let picture_source = source.with_image_defaults();
    let mut budgeted_groups = Vec::new();
    let mut default_outputs = Vec::new();
    let mut picture_outputs = Vec::new();
    for output in outputs {
        if let Some(budget) = budget.filter(|_| output.format.supports_budget()) {
            let source = picture_source.as_ref().unwrap_or(source);
            let group = fit_budget(source, output, budget, variants).in_file(&output.path)?;
            budgeted_groups.push(group);
        } else if output.format.is_picture() && picture_source.is_some() {
            picture_outputs.push(output.clone());
        } else {
            default_outputs.push(output.clone());
        }
    }

    let mut groups = budgeted_groups;
    if !default_outputs.is_empty() || outputs.is_empty() {
        let scene = source.scene(Options::new())?;
        if let Some(golden) = default_outputs.iter().find(|output| output.is_golden()) {
            check_reloadable(source, &scene).in_file(&golden.path)?;
        }
        groups.push(RenderGroup::from_scene(scene, default_outputs));
    }
    if let Some(source) = picture_source.filter(|_| !picture_outputs.is_empty()) {
        groups.push(RenderGroup::from_scene(source.scene(Options::new())?, picture_outputs));
    }
    Ok(groups)
}

fn fit_budget(
    source: &Source,
    output: &Output,
    budget: Budget,
    variants: &[Options],
) -> Result<RenderGroup> {
    if output.is_numbered() {
        return Err(invalid!("`--max-size` needs a single file, not one for each frame"));
    }
    let trial = match variants {
        [] | [_] => budget.fit_format(source, output.format)?,
        _ => budget.fit_variants(source, output.format, variants)?,
    };
    budget.check_trial(&trial)?;
    let scene =
        if variants.len() > 1 { source.scene(trial.changes.clone())? } else { trial.scene.clone() };
    Ok(RenderGroup {
        budget_note: budget.describe_changes(&trial),
        budget_changes: trial.changes,
        ..RenderGroup::from_scene(scene, vec![output.clone()])
    })
}

/// Fails if `check` could not load the source of `scene` again.
fn check_reloadable(source: &Source, scene: &Scene) -> Result<()> {
    let reads_descriptor = (source.inputs.files.iter())
        .any(|path| path.starts_with("/dev/stdin") || path.starts_with("/dev/fd"));
    if scene.spec.is_none() || reads_descriptor {
        return Err(invalid!(
            "a golden cannot be recorded from a pipe or standard input, because `check` must read \
             the shape again: save the shape to a file"
        ));
    }
    Ok(())
}
