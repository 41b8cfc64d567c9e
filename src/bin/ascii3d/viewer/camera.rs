//! Applying the user's [`CameraOffset`] to a scene.
//!
//! The turn, the pan, the zoom and the light become a [`CameraEdit`], which changes a [`Snapshot`]
//! for drawing and converts to options for printing. The distance and the lens are always options,
//! because a scene's formulas can depend on `distance`.

use ascii3d::glam::{DMat3, DQuat, DVec2, DVec3, EulerRot};
use ascii3d::spec::{Number, Viewpoint};
use ascii3d::{Lens, Options, Result, Scene, Snapshot};

use super::state::CameraOffset;

/// The factor for one step of the zoom, the distance or the lens.
const STEP_FACTOR: f64 = 1.1;
const EPSILON: f64 = 1e-9;

/// The camera's direction, in degrees.
#[derive(Clone, Copy)]
struct Orientation {
    azimuth: f64,
    elevation: f64,
    roll: f64,
}

/// Replacements for parts of a snapshot, rounded so that a printed command is short. `None` keeps the
/// scene's own value, which may be animated.
#[derive(Clone, Copy)]
pub struct CameraEdit {
    orientation: Option<Orientation>,
    pan: Option<DVec2>,
    light: Option<DVec3>,
    zoom_factor: Option<f64>,
}

impl CameraEdit {
    /// Adds `offset` to the camera and the light of `scene` at phase 0.
    pub fn new(offset: &CameraOffset, scene: &Scene) -> Self {
        let Snapshot { camera, light, .. } = scene.at(0.0);
        let orientation = is_rotation(offset.rotation).then(|| {
            let rotation = DMat3::from_quat(offset.rotation) * camera.rotation();
            let (roll, elevation, negated_azimuth) = rotation.to_euler(EulerRot::ZXY);
            Orientation {
                azimuth: round_to_decimals(-negated_azimuth.to_degrees(), 1),
                elevation: round_to_decimals(elevation.to_degrees(), 1),
                roll: round_to_decimals(roll.to_degrees(), 1),
            }
        });
        let pan = (camera.pan + offset.pan).map(|value| round_to_decimals(value, 3));
        let light =
            (offset.light_rotation * light.normalize()).map(|value| round_to_decimals(value, 2));
        Self {
            orientation,
            pan: (offset.pan.length() > EPSILON).then_some(pan),
            light: is_rotation(offset.light_rotation).then_some(light),
            zoom_factor: (offset.zoom_steps != 0).then(|| compute_factor(offset.zoom_steps)),
        }
    }

    /// Whether it leaves a snapshot unchanged.
    pub fn is_empty(&self) -> bool {
        self.orientation.is_none()
            && self.pan.is_none()
            && self.light.is_none()
            && self.zoom_factor.is_none()
    }

    pub fn edit_snapshot(&self, snapshot: &mut Snapshot) {
        let camera = &mut snapshot.camera;
        if let Some(orientation) = self.orientation {
            camera.azimuth = orientation.azimuth;
            camera.elevation = orientation.elevation;
            camera.roll = orientation.roll;
        }
        camera.pan = self.pan.unwrap_or(camera.pan);
        camera.zoom *= self.zoom_factor.unwrap_or(1.0);
        snapshot.light = self.light.unwrap_or(snapshot.light);
    }

    /// The options of `scene`, with this edit.
    pub fn derive_options(&self, scene: &Scene) -> Result<Options> {
        let mut options = scene.options().clone();
        if let Some(Orientation { azimuth, elevation, roll }) = self.orientation {
            options = options.view(Viewpoint::Angles([azimuth, elevation, roll].into()));
        }
        if let Some(pan) = self.pan {
            options = options.pan(pan.to_array());
        }
        if let Some(light) = self.light {
            options = options.light(light.to_array());
        }
        if let Some(factor) = self.zoom_factor {
            let zoom = options.zoom.take().unwrap_or(scene.at(0.0).camera.zoom.into());
            options.zoom = Some(zoom.multiply(factor)?);
        }
        Ok(options)
    }
}

/// Applies the distance and lens steps of `offset` to `options`, which are based on those of `scene`.
pub fn apply_perspective(
    offset: &CameraOffset,
    scene: &Scene,
    mut options: Options,
) -> Result<Options> {
    let camera = scene.at(0.0).camera;
    // A wider lens moves the camera closer, so that the shape keeps its size.
    let distance_steps = offset.distance_steps - offset.lens_steps;
    if distance_steps != 0 {
        let distance = options.distance.take().unwrap_or(Number::from(camera.distance));
        options.distance = Some(distance.multiply(compute_factor(distance_steps))?);
    }
    if let Some(extent) = options.extent.as_mut().filter(|_| offset.distance_steps != 0) {
        *extent = extent.multiply(compute_factor(offset.distance_steps))?;
    }
    if let Lens::Fov(degrees) = camera.lens
        && offset.lens_steps != 0
    {
        let tangent = compute_factor(offset.lens_steps) * libm::tan(degrees.to_radians() / 2.0);
        options = options.fov(round_to_decimals(2.0 * libm::atan(tangent).to_degrees(), 1));
    }
    Ok(options)
}

fn is_rotation(rotation: DQuat) -> bool {
    !rotation.abs_diff_eq(DQuat::IDENTITY, EPSILON)
}

fn compute_factor(steps: i32) -> f64 {
    libm::pow(STEP_FACTOR, steps.into())
}

fn round_to_decimals(value: f64, decimals: u32) -> f64 {
    let scale = f64::from(10_u32.pow(decimals));
    // Adding zero turns -0 into 0.
    (value * scale).round() / scale + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open_cube(options: Options) -> Scene {
        Scene::open("cube", options).unwrap()
    }

    fn compute_half_height(scene: &Scene) -> f64 {
        scene.at(1.0).extent(scene.clip().size)
    }

    #[test]
    fn an_edit_rotates_about_the_screen_axes_and_equals_its_options() {
        let axes = [DVec3::X * std::f64::consts::FRAC_PI_2, DVec3::Y, DVec3::new(-2.0, 0.4, 1.0)];
        for view in [[0, 0], [40, -70]] {
            let scene = open_cube(Options::new().view(view));
            for rotation in axes.map(DQuat::from_scaled_axis) {
                let offset = CameraOffset {
                    rotation,
                    light_rotation: rotation,
                    pan: DVec2::new(0.1, -0.2),
                    ..CameraOffset::default()
                };
                let edit = CameraEdit::new(&offset, &scene);
                let mut snapshot = scene.at(0.0);
                let expected = DMat3::from_quat(rotation) * snapshot.camera.rotation();
                edit.edit_snapshot(&mut snapshot);
                assert!(snapshot.camera.rotation().abs_diff_eq(expected, 0.005), "{snapshot:?}");

                let rebuilt = open_cube(edit.derive_options(&scene).unwrap());
                assert_eq!(rebuilt.at(0.0).camera, snapshot.camera);
                assert_eq!(rebuilt.at(0.0).light, snapshot.light);
            }
        }
    }

    #[test]
    fn distance_steps_keep_the_field_of_view_and_lens_steps_keep_the_size() {
        for (name, value) in [("extent", "1.2"), ("fov", "40"), ("extent", "2+sin(t)")] {
            let scene = open_cube(Options::new().distance(4).with(name, value).unwrap());
            for (distance_steps, lens_steps, expected_growth) in [(2, 0, 1.21), (0, -2, 1.0)] {
                let offset = CameraOffset { distance_steps, lens_steps, ..CameraOffset::default() };
                let moved =
                    open_cube(apply_perspective(&offset, &scene, scene.options().clone()).unwrap());
                let growth = compute_half_height(&moved) / compute_half_height(&scene);
                assert!((growth - expected_growth).abs() < 0.01);
                assert_eq!(moved.at(1.0).camera.distance, 4.0 * 1.21);
            }
        }
    }
}
