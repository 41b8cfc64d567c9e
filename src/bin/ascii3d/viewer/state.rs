//! The viewer's state, and how input changes it. Nothing here uses a terminal, a clock or a scene.
//!
//! A *step* is one key press or one notch of the mouse wheel.

use ascii3d::Size;
use ascii3d::glam::{DQuat, DVec2, DVec3};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

/// The `(keys, action)` pairs that the help lists.
pub const KEY_BINDINGS: &[(&str, &str)] = &[
    ("arrows, drag", "turn"),
    ("[ ]", "roll"),
    ("+ -, wheel", "zoom"),
    ("w a s d", "move (or right-drag)"),
    ("c C", "camera closer, farther"),
    ("v V", "wider, narrower lens"),
    ("i j k l", "move the light"),
    ("f", "fit"),
    ("r", "reset"),
    ("space", "pause"),
    (", .", "step by one frame"),
    ("m g", "style, glyphs"),
    ("p t", "paint, theme"),
    ("o", "save as a scene file"),
    ("h", "hide the status line"),
    ("q", "quit"),
];

const ROTATION_STEP_DEGREES: f64 = 5.0;
const LIGHT_STEP_DEGREES: f64 = 15.0;
/// The limits apply in each direction.
const MAX_ZOOM_STEPS: i32 = 60;
const MAX_PERSPECTIVE_STEPS: i32 = 25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewerState {
    pub adjustments: Adjustments,
    pub frame_index: usize,
    pub is_paused: bool,
    pub shows_help: bool,
    pub hides_status: bool,
    /// The last pointer position while a button is held.
    drag_position: Option<DVec2>,
}

/// The user's changes to the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Adjustments {
    pub camera: CameraOffset,
    /// The offset at which the shape is fitted to the grid. Its scale is fixed until this changes.
    pub fit_camera: CameraOffset,
    pub appearance: AppearanceSteps,
}

/// The camera and the light, relative to the scene's own. Rotations are about the screen axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraOffset {
    pub rotation: DQuat,
    pub light_rotation: DQuat,
    /// To the right and up, in scene units.
    pub pan: DVec2,
    pub zoom_steps: i32,
    /// Steps away from the shape, at a constant field of view.
    pub distance_steps: i32,
    /// Steps towards a wider field of view, at a constant apparent size.
    pub lens_steps: i32,
}

impl CameraOffset {
    pub fn has_same_perspective(&self, other: &Self) -> bool {
        self.distance_steps == other.distance_steps && self.lens_steps == other.lens_steps
    }
}

/// Steps through the values of each option, from the scene's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AppearanceSteps {
    pub style: i32,
    pub glyphs: i32,
    pub paint: i32,
    pub theme: i32,
}

/// The properties of the displayed scene that input handling depends on.
#[derive(Clone, Copy)]
pub struct ViewMetrics {
    pub frame_count: usize,
    pub grid: Size,
    /// In scene units.
    pub row_height: f64,
}

/// The effect of a key beyond changing the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Save,
    Quit,
}

impl ViewerState {
    pub fn is_dragging(&self) -> bool {
        self.drag_position.is_some()
    }

    pub fn handle_key(&mut self, key: KeyEvent, metrics: ViewMetrics) -> Option<Action> {
        use KeyCode::{Char, Down, Esc, Left, Right, Up};
        // AltGr, which some keyboards need for brackets, is reported as Ctrl and Alt together.
        if key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL {
            return (key.code == Char('c')).then_some(Action::Quit);
        }
        let direction = match key.code {
            Left | Char('a' | 'j') => DVec2::NEG_X,
            Right | Char('d' | 'l') => DVec2::X,
            Up | Char('w' | 'i') => DVec2::Y,
            _ => DVec2::NEG_Y,
        };
        let step = match key.code {
            Char('-' | '_' | ',' | '<' | ']' | 'c' | 'V' | 'M' | 'G' | 'P' | 'T') => -1,
            _ => 1,
        };
        let Adjustments { camera, appearance, .. } = &mut self.adjustments;
        match key.code {
            Left | Right | Up | Down => {
                rotate_trackball(&mut camera.rotation, direction * ROTATION_STEP_DEGREES);
            }
            Char('[' | ']') => {
                let angle = (f64::from(step) * ROTATION_STEP_DEGREES).to_radians();
                camera.rotation = DQuat::from_rotation_z(angle) * camera.rotation;
            }
            Char('w' | 'a' | 's' | 'd') => camera.pan += direction * metrics.row_height,
            Char('i' | 'j' | 'k' | 'l') => {
                rotate_trackball(&mut camera.light_rotation, direction * LIGHT_STEP_DEGREES);
            }
            Char('+' | '=' | '-' | '_') => {
                add_clamped(&mut camera.zoom_steps, step, MAX_ZOOM_STEPS);
            }
            Char('c' | 'C') => add_clamped(&mut camera.distance_steps, step, MAX_PERSPECTIVE_STEPS),
            Char('v' | 'V') => add_clamped(&mut camera.lens_steps, step, MAX_PERSPECTIVE_STEPS),
            Char('m' | 'M') => appearance.style += step,
            Char('g' | 'G') => appearance.glyphs += step,
            Char('p' | 'P') => appearance.paint += step,
            Char('t' | 'T') => appearance.theme += step,
            Char('f') => {
                let light_rotation = camera.light_rotation;
                self.refit_shape();
                self.adjustments.camera =
                    CameraOffset { light_rotation, ..self.adjustments.fit_camera };
            }
            Char('r') => self.adjustments = Adjustments::default(),
            Char(' ') => self.is_paused = !self.is_paused,
            Char('.' | '>' | ',' | '<') => {
                let index = (self.frame_index as i32 + step).rem_euclid(metrics.frame_count as i32);
                self.frame_index = index as usize;
                self.is_paused = true;
            }
            Char('?') => self.shows_help = !self.shows_help,
            Esc if self.shows_help => self.shows_help = false,
            Char('h') => self.hides_status = !self.hides_status,
            Char('o') => return Some(Action::Save),
            Char('q' | 'Q') | Esc => return Some(Action::Quit),
            _ => {}
        }
        None
    }

    pub fn handle_mouse(&mut self, mouse: MouseEvent, metrics: ViewMetrics) {
        // In row heights, with y up. A cell is half as wide as it is high.
        let position = DVec2::new(f64::from(mouse.column) / 2.0, -f64::from(mouse.row));
        let camera = &mut self.adjustments.camera;
        match mouse.kind {
            MouseEventKind::Down(_) => self.drag_position = Some(position),
            MouseEventKind::Up(_) => self.drag_position = None,
            MouseEventKind::Drag(button) => {
                let delta = position - self.drag_position.replace(position).unwrap_or(position);
                if button == MouseButton::Left {
                    // A drag across a sphere that fills the grid is half a turn.
                    let diameter =
                        f64::min(metrics.grid.rows as f64, metrics.grid.cols as f64 / 2.0);
                    rotate_trackball(&mut camera.rotation, delta * 180.0 / diameter);
                } else {
                    camera.pan += delta * metrics.row_height;
                }
            }
            MouseEventKind::ScrollUp => add_clamped(&mut camera.zoom_steps, 1, MAX_ZOOM_STEPS),
            MouseEventKind::ScrollDown => add_clamped(&mut camera.zoom_steps, -1, MAX_ZOOM_STEPS),
            _ => {}
        }
    }

    /// Fits the shape to the grid at its current rotation. Zoom and pan apply after the fit.
    pub fn refit_shape(&mut self) {
        let CameraOffset { rotation, lens_steps, .. } = self.adjustments.camera;
        self.adjustments.fit_camera =
            CameraOffset { rotation, lens_steps, ..CameraOffset::default() };
    }
}

/// Rotates like a trackball whose front moves across the screen by `degrees`.
fn rotate_trackball(rotation: &mut DQuat, degrees: DVec2) {
    let axis = DVec3::Z.cross(degrees.map(f64::to_radians).extend(0.0));
    *rotation = (DQuat::from_scaled_axis(axis) * *rotation).normalize();
}

fn add_clamped(steps: &mut i32, delta: i32, max_steps: i32) {
    *steps = (*steps + delta).clamp(-max_steps, max_steps);
}

#[cfg(test)]
mod tests {
    use super::*;

    const METRICS: ViewMetrics =
        ViewMetrics { frame_count: 10, grid: Size { cols: 80, rows: 20 }, row_height: 0.1 };

    fn press_keys(mut state: ViewerState, keys: &str) -> ViewerState {
        for key in keys.chars() {
            state.handle_key(KeyCode::Char(key).into(), METRICS);
        }
        state
    }

    /// Drags from the top left cell to the given one.
    fn drag_mouse(
        mut state: ViewerState,
        button: MouseButton,
        column: u16,
        row: u16,
    ) -> ViewerState {
        let modifiers = KeyModifiers::NONE;
        let press = MouseEvent { kind: MouseEventKind::Down(button), column: 0, row: 0, modifiers };
        let drag = MouseEvent { kind: MouseEventKind::Drag(button), column, row, modifiers };
        state.handle_mouse(press, METRICS);
        state.handle_mouse(drag, METRICS);
        state
    }

    #[test]
    fn the_front_follows_a_drag_at_any_rotation() {
        let start = drag_mouse(press_keys(ViewerState::default(), "[[["), MouseButton::Left, 7, 3);
        let front = start.adjustments.camera.rotation.inverse() * DVec3::Z;
        for (column, row, expected) in [(20, 0, DVec3::X), (0, 10, DVec3::NEG_Y)] {
            let camera = drag_mouse(start, MouseButton::Left, column, row).adjustments.camera;
            assert!((camera.rotation * front).abs_diff_eq(expected, 1e-12), "{column}, {row}");
        }
        let camera = drag_mouse(start, MouseButton::Right, 20, 5).adjustments.camera;
        assert_eq!(camera.pan, DVec2::new(1.0, -0.5));
    }

    #[test]
    fn stepping_pauses_and_wraps_around() {
        let state = press_keys(ViewerState::default(), ",,");
        assert!(state.is_paused);
        assert_eq!(state.frame_index, 8);
        assert_eq!(press_keys(state, "...").frame_index, 1);
    }

    #[test]
    fn a_reset_keeps_only_the_playback_position() {
        let paused = press_keys(ViewerState::default(), "..");
        assert_eq!(press_keys(paused, "[+wdcvijmgptfr"), paused);
    }

    #[test]
    fn steps_saturate_at_their_limit() {
        let state = press_keys(ViewerState::default(), &("+".repeat(500) + "-"));
        assert_eq!(state.adjustments.camera.zoom_steps, MAX_ZOOM_STEPS - 1);
    }

    #[test]
    fn escape_closes_the_help_before_it_quits() {
        let mut state = press_keys(ViewerState::default(), "?");
        assert_eq!(state.handle_key(KeyCode::Esc.into(), METRICS), None);
        assert!(!state.shows_help);
        assert_eq!(state.handle_key(KeyCode::Esc.into(), METRICS), Some(Action::Quit));
    }
}
