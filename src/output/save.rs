//! The library's entry points to the executor.

use std::path::Path;

use super::commit::commit_outputs;
use super::compare::compare_outputs;
use super::format::Format;
use super::group::RenderGroup;
use super::plan::{Policy, plan_outputs};
use super::render::render_outputs;
use super::target::Output;
use crate::{Result, Scene};

impl Scene {
    /// Records to files, each in the format of its extension. All files are replaced, or none.
    /// As in the command, image formats have their own defaults for `tint` and a model's `fps`.
    ///
    /// It fails with [`Error::OverwritesInput`](crate::Error::OverwritesInput) if the scene was read
    /// from one of `paths`, and with [`Error::DuplicateOutput`](crate::Error::DuplicateOutput) if
    /// two of them are the same file.
    pub fn save(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let outputs = paths.into_iter().map(|path| Output::new(path.as_ref(), None));
        self.save_outputs(outputs.collect::<Result<_>>()?)
    }

    /// Writes a golden to exactly `path`, whatever its extension.
    pub fn save_golden(&self, path: impl AsRef<Path>) -> Result<()> {
        let output = Output { path: path.as_ref().into(), format: Format::Golden, numbering: None };
        self.save_outputs(vec![output])
    }

    fn save_outputs(&self, outputs: Vec<Output>) -> Result<()> {
        let (images, mut others): (Vec<_>, Vec<_>) =
            outputs.into_iter().partition(|output| output.format.is_picture());
        let mut groups = Vec::new();
        if !images.is_empty()
            && let Some(image_scene) = self.with_image_defaults()?
        {
            groups.push(RenderGroup::from_scene(image_scene, images));
        } else {
            others.extend(images);
        }
        if !others.is_empty() {
            groups.push(RenderGroup::from_scene(self.clone(), others));
        }
        let plan = plan_outputs(groups, &self.inputs.files, Policy::default())?;
        let rendered = render_outputs(plan, |_| Ok(None))?;
        commit_outputs(vec![compare_outputs(rendered)?], &[])?;
        Ok(())
    }
}
