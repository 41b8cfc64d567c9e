//! The scene that the viewer displays.
//!
//! The *base scene* has the user's appearance and perspective. Moving the camera or the light only
//! edits its snapshots. The *exact scene* is built from the equivalent options, as a printed command
//! builds it. The two can differ slightly, because a scene's exposure is measured through its camera.

use ascii3d::spec::{Grid, Source};
use ascii3d::{Colors, Options, Result, Scene, Size, Snapshot};

use super::appearance::select_appearance;
use super::camera::{CameraEdit, apply_perspective};
use super::state::{Adjustments, ViewMetrics};
use crate::terminal;

pub struct ViewerScene {
    pub source: Source,
    pub colors: Colors,
    /// The adjustments that it currently shows.
    pub adjustments: Adjustments,
    viewport: Size,
    /// The scene without the camera offset, with its fit and its defaults set explicitly. Otherwise
    /// they would follow the camera, and the picture would jump.
    pinned: Scene,
    base: Scene,
    edit: CameraEdit,
    /// `None` until it is needed.
    exact: Option<Scene>,
}

impl ViewerScene {
    /// The shape fills `viewport`, unless its options set a size.
    pub fn new(source: Source, adjustments: Adjustments, viewport: Size) -> Result<Self> {
        let colors = terminal::detect_colors(source.spec.options.colors);
        let pinned = build_pinned_scene(&source, &adjustments, viewport, colors)?;
        let base = build_base_scene(&source, &adjustments, &pinned)?;
        let edit = CameraEdit::new(&adjustments.camera, &base);
        Ok(Self { source, colors, adjustments, viewport, pinned, base, edit, exact: None })
    }

    /// Shows `adjustments` in `viewport`, rebuilding only what they affect. On error, nothing changes.
    pub fn apply_adjustments(&mut self, adjustments: Adjustments, viewport: Size) -> Result<()> {
        let previous = self.adjustments;
        if adjustments.appearance != previous.appearance
            || adjustments.fit_camera != previous.fit_camera
            || viewport != self.viewport
        {
            *self = Self::new(self.source.clone(), adjustments, viewport)?;
        } else if adjustments.camera != previous.camera {
            if !adjustments.camera.has_same_perspective(&previous.camera) {
                self.base = build_base_scene(&self.source, &adjustments, &self.pinned)?;
            }
            self.edit = CameraEdit::new(&adjustments.camera, &self.base);
            self.exact = None;
            self.adjustments = adjustments;
        }
        Ok(())
    }

    /// Builds the exact scene, which is then displayed until the next adjustment.
    pub fn build_exact_scene(&mut self) -> Result<()> {
        if self.exact.is_none() && !self.edit.is_empty() {
            self.exact = Some(self.source.scene(self.edit.derive_options(&self.base)?)?);
        }
        Ok(())
    }

    /// The exact scene if it has been built, and otherwise the base scene.
    pub fn as_scene(&self) -> &Scene {
        self.exact.as_ref().unwrap_or(&self.base)
    }

    pub fn take_snapshot(&self, frame_index: usize) -> Snapshot<'_> {
        let scene = self.as_scene();
        let mut snapshot = scene.at(scene.phase(frame_index));
        if self.exact.is_none() {
            self.edit.edit_snapshot(&mut snapshot);
        }
        snapshot
    }

    pub fn compute_metrics(&self, frame_index: usize) -> ViewMetrics {
        let clip = self.as_scene().clip();
        let snapshot = self.take_snapshot(frame_index);
        let height = 2.0 * snapshot.extent(clip.size) / snapshot.camera.zoom;
        let row_height = height / clip.size.rows as f64;
        ViewMetrics { frame_count: clip.frames, grid: clip.size, row_height }
    }
}

fn build_pinned_scene(
    source: &Source,
    adjustments: &Adjustments,
    viewport: Size,
    colors: Colors,
) -> Result<Scene> {
    let user_options = &source.spec.options;
    let user_grid = user_options.size.filter(|&grid| grid != Grid::Auto);
    let grid = user_grid.unwrap_or_else(|| terminal::find_nearest_grid(viewport, user_options));
    let mut terminal_options = Options::new().size(grid);
    // A monochrome terminal needs glyphs that work without colour.
    terminal_options.colors = (colors == Colors::None).then_some(colors);

    let default_scene = source.scene(terminal_options.clone())?;
    let appearance = select_appearance(adjustments.appearance, default_scene.options());
    // The defaults do follow the appearance, as each glyph mode has its own ramp and light.
    let scene = source.scene(appearance.with_defaults(terminal_options))?;
    let rotated = CameraEdit::new(&adjustments.fit_camera, &scene).derive_options(&scene)?;
    let fit = source.scene(apply_perspective(&adjustments.fit_camera, &scene, rotated)?)?.fit();
    source.scene(fit.with_defaults(scene.options().clone()))
}

fn build_base_scene(source: &Source, adjustments: &Adjustments, pinned: &Scene) -> Result<Scene> {
    source.scene(apply_perspective(&adjustments.camera, pinned, pinned.options().clone())?)
}
