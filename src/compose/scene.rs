//! The public handle of a world: a pure function from a frame's index to the frame.

use std::fmt;

use super::analysis::analyze_scene;
use super::hide::check_hidden_parts;
use super::part::Part;
use super::resolve::{Medium, resolve_options};
use super::size_limit::limit_file_size;
use super::world::build_world;
use crate::import::Inputs;
use crate::options::Spec;
use crate::scene::World;
use crate::{Clip, Frame, Lens, Options, Renderer, Result, Shape, Sink, Snapshot, pipeline};

/// A looping animation. Each frame depends on nothing but the scene and its index.
#[derive(Clone)]
#[cfg_attr(not(feature = "formats"), expect(dead_code, reason = "only outputs rebuild a scene"))]
pub struct Scene {
    world: World,
    /// The spec that it was opened from, unless a program or a pipe supplied the shape.
    pub(crate) spec: Option<Spec>,
    pub(crate) parts: Vec<Part>,
    pub(crate) inputs: Inputs,
    medium: Medium,
    /// The options of the user and of scene files, without any default.
    pub(crate) user_options: Options,
    options: Options,
}

impl Scene {
    /// The scene of a shape that is already loaded, or of one of your own.
    pub fn new(shape: Shape, options: Options) -> Result<Self> {
        Self::compose([Part { shape, options: Options::new() }], options)
    }

    /// The scene of several shapes, arranged by the option `layout`.
    ///
    /// ```
    /// use ascii3d::spec::{Layout, Part};
    /// use ascii3d::{Options, Scene, Shape};
    ///
    /// let shape = Shape::open("sphere")?;
    /// let planet = Part { shape: shape.clone(), options: Options::new() };
    /// let options = Options::new().scale(0.25).with("move", "2*cos(t),0,2*sin(t)")?;
    /// let moon = Part { shape, options };
    /// let scene = Scene::compose([planet, moon], Options::new().layout(Layout::Shared))?;
    /// # Ok::<(), ascii3d::Error>(())
    /// ```
    pub fn compose(parts: impl Into<Vec<Part>>, options: Options) -> Result<Self> {
        Self::from_parts(parts.into(), options, Inputs::default(), Medium::Text)
    }

    pub(super) fn from_parts(
        parts: Vec<Part>,
        user_options: Options,
        mut inputs: Inputs,
        medium: Medium,
    ) -> Result<Self> {
        check_hidden_parts(&parts, &user_options)?;
        let resolved = resolve_options(&parts, &user_options, medium)?;
        let font = resolved.scene.font.as_ref().map(|path| inputs.read(path)).transpose()?;
        let analysis = analyze_scene(&parts, &resolved)?;
        let chosen_view = Options { view: analysis.view.map(Into::into), ..Options::new() };
        let world = build_world(&resolved, analysis, font.map(Into::into));
        let (world, timing) = match medium {
            Medium::Image => limit_file_size(world, &resolved, &parts, &user_options)?,
            Medium::Text => (world, Options::new()),
        };
        let options = timing.with_defaults(resolved.options).with_defaults(chosen_view);
        Ok(Self { world, spec: None, parts, inputs, medium, user_options, options })
    }

    /// This scene with the defaults of image formats, or `None` if it has them or is a built-in.
    #[cfg(feature = "formats")]
    pub(crate) fn with_image_defaults(&self) -> Result<Option<Self>> {
        if self.medium == Medium::Image || self.inputs.is_builtin {
            return Ok(None);
        }
        Self::from_parts(
            self.parts.clone(),
            self.user_options.clone(),
            self.inputs.clone(),
            Medium::Image,
        )
        .map(Some)
    }

    /// The size, timing and colours of the frames.
    pub fn clip(&self) -> &Clip {
        &self.world.clip
    }

    /// The phase of the frame at `index`, from 0 to tau. The index wraps around after the last frame.
    pub fn phase(&self, index: usize) -> f64 {
        self.world.timeline.get_phase(index)
    }

    /// The scene at any phase, for a [`Renderer`] to draw at any size and from any camera.
    pub fn at(&self, phase: f64) -> Snapshot<'_> {
        self.world.take_snapshot(phase)
    }

    /// The frame at `index`, counted from 0. The index wraps around after the last frame.
    pub fn frame(&self, index: usize) -> Frame {
        Renderer::default().render_frame(&self.world, self.phase(index))
    }

    /// The frames of one loop, rendered one by one on the calling thread.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Frame> {
        let mut renderer = Renderer::default();
        (0..self.clip().frames)
            .map(move |index| renderer.render_frame(&self.world, self.phase(index)))
    }

    /// Passes every frame, in order, to each sink, and then finishes the sinks. It uses all the
    /// threads of the current [rayon](https://docs.rs/rayon) pool.
    pub fn record(&self, sinks: &mut [&mut dyn Sink]) -> Result<()> {
        pipeline::record_frames(&self.world, sinks)
    }

    /// Whether the motion is periodic, so that the last frame leads smoothly into the first.
    pub fn repeats(&self) -> bool {
        /// Phases at which no simple motion is stationary.
        const PROBE_PHASES: [f64; 2] = [0.9, 2.5];
        let mut renderer = Renderer::default();
        self.clip().once
            || PROBE_PHASES.into_iter().all(|phase| renderer.is_periodic(&self.world, phase))
    }

    #[cfg(feature = "formats")]
    pub(crate) fn objects(&self) -> &[crate::scene::Object] {
        &self.world.objects
    }

    /// The shape of the first object.
    pub(crate) fn shape(&self) -> &Shape {
        &self.world.objects[0].shape
    }

    /// The user's options, with the defaults for the shape.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The options that reproduce the framing: `size`, `center`, `radius`, and `extent` unless a
    /// lens was set.
    pub fn fit(&self) -> Options {
        let size = self.clip().size;
        let mut fit = Options::new().size(size);
        let part_options = &self.parts[0].options;
        if self.world.is_shared && part_options.center.is_none() && part_options.radius.is_none() {
            let normalization = self.world.objects[0].normalization;
            fit = fit.center(normalization.center).radius(normalization.radius);
        }
        let snapshot = self.at(0.0);
        if snapshot.camera.lens == Lens::Fit { fit.extent(snapshot.extent(size)) } else { fit }
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Scene").field(self.shape()).field(self.clip()).finish()
    }
}
