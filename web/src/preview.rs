//! The live preview of a scene, which the user can orbit by dragging.

use std::f64::consts::TAU;

use ascii3d::spec::{Source, Viewpoint};
use ascii3d::{Frame, Options, Painter, Palette, Renderer, Result, Scene};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// Degrees to add to the camera's angles. The page sends it as an array.
#[derive(Clone, Copy, Deserialize)]
pub struct OrbitOffset {
    azimuth: f64,
    elevation: f64,
}

pub struct Preview {
    source: Source,
    scene: Scene,
    renderer: Renderer,
    frame: Frame,
    painter: Painter,
}

impl Preview {
    pub fn new(source: Source) -> Result<Self> {
        let scene = source.scene(Options::new())?;
        let frame = scene.frame(0);
        let mut painter = Painter::new(scene.clip())?;
        // A font that lacks a glyph fails here, and not during playback.
        painter.paint(&frame)?;
        Ok(Self { source, scene, renderer: Renderer::default(), frame, painter })
    }

    pub fn describe_clip(&self) -> Value {
        let clip = self.scene.clip();
        let inputs = &self.source.inputs;
        let values: Map<_, _> = (Options::ALL.iter())
            .filter_map(|option| {
                Some((option.name.into(), self.scene.options().format_value(option.name)?.into()))
            })
            .collect();
        json!({
            "grid": [clip.size.cols, clip.size.rows],
            "pixels": self.painter.size(),
            "frames": clip.frames,
            "seconds": clip.frames as f64 / clip.fps,
            "moves": clip.moves,
            "once": clip.once,
            "background": (!clip.transparent).then(|| clip.palette[Palette::BACKGROUND].to_string()),
            "values": values,
            "remarks": inputs.warnings.iter().chain(&inputs.notes).collect::<Vec<_>>(),
        })
    }

    /// Renders the scene at `loop_fraction`, from 0 to 1, into `rgba`, and returns its size in pixels.
    pub fn render_rgba(
        &mut self,
        loop_fraction: f64,
        offset: OrbitOffset,
        rgba: &mut Vec<u8>,
    ) -> Result<Value> {
        let mut snapshot = self.scene.at(loop_fraction * TAU);
        snapshot.camera.azimuth += offset.azimuth;
        snapshot.camera.elevation += offset.elevation;
        self.renderer.render(&snapshot, &mut self.frame);
        let color_indices = self.painter.paint(&self.frame)?;
        let colors = self.painter.rgba(self.scene.clip());
        rgba.resize(4 * color_indices.len(), 0);
        let (pixels, _) = rgba.as_chunks_mut();
        for (pixel, &index) in pixels.iter_mut().zip(&color_indices) {
            *pixel = colors[usize::from(index)];
        }
        Ok(json!(self.painter.size()))
    }

    /// The options that make `offset` permanent: the view, and each default that it would change.
    pub fn derive_options(&self, offset: OrbitOffset) -> Result<Value> {
        let camera = self.scene.at(0.0).camera;
        let angles =
            [camera.azimuth + offset.azimuth, camera.elevation + offset.elevation, camera.roll];
        let view = Options::new().view(Viewpoint::Angles(angles.map(normalize_angle).into()));
        let rotated_scene = self.source.scene(view.clone())?;
        let expected = view.with_defaults(self.scene.options().clone());
        let values = Options::ALL.iter().filter_map(|option| {
            let text = expected.format_value(option.name)?;
            let would_change =
                rotated_scene.options().format_value(option.name).as_ref() != Some(&text);
            (would_change || option.name == "view").then(|| (option.name.into(), text.into()))
        });
        Ok(Value::Object(values.collect()))
    }
}

/// Rounds to whole degrees, from -180 to 179.
fn normalize_angle(degrees: f64) -> f64 {
    (degrees.round() + 180.0).rem_euclid(360.0) - 180.0
}
