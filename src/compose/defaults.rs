//! The default options for each kind of shape, and the expansion of named motions.

use crate::options::{Grid, Motion, Positive};
use crate::scene::ShapeKind;
use crate::{Glyphs, Options, PaintBy, Result, Shape, Style};

/// An animation longer than this would play too fast in the default loop, so it sets the duration.
const MIN_OWN_DURATION_SECONDS: f64 = 5.0;
const MAX_OWN_DURATION_SECONDS: f64 = 20.0;
/// The camera distance for tonal shading. A closer camera would enlarge the near end too much.
const TONAL_DISTANCE: u8 = 7;

/// When a kind of shape is shaded tonally, as opposed to classically.
#[derive(Clone, Copy, PartialEq)]
enum Tonal {
    Always,
    Never,
    /// Unless the user sets ramp glyphs or turns shadows off.
    ByDefault,
}

pub(super) struct KindDefaults {
    /// The glyphs for a solid surface, and for lines and points. `None` leaves the declared default.
    solid_glyphs: Option<Glyphs>,
    stroke_glyphs: Option<Glyphs>,
    /// For a shape with no colours of its own. Even lighting would show little of a gradient.
    paint_by: Option<PaintBy>,
    tonal: Tonal,
    /// `None` is a fixed orthographic view from the front.
    motion: Option<Motion>,
    /// The preferred camera elevation in degrees, if it does not depend on the up axis.
    pub elevation: Option<f64>,
}

const MODEL: KindDefaults = KindDefaults {
    solid_glyphs: Some(Glyphs::Shape),
    stroke_glyphs: Some(Glyphs::Shape),
    paint_by: None,
    tonal: Tonal::Always,
    motion: Some(Motion::Turntable),
    elevation: None,
};
const FORMULA: KindDefaults =
    KindDefaults { stroke_glyphs: None, tonal: Tonal::ByDefault, elevation: Some(25.0), ..MODEL };
const SWAYING: KindDefaults =
    KindDefaults { paint_by: Some(PaintBy::Height), motion: Some(Motion::Sway), ..MODEL };

pub(super) fn get_kind_defaults(kind: ShapeKind) -> KindDefaults {
    match kind {
        ShapeKind::Model => MODEL,
        ShapeKind::Logo | ShapeKind::Text => SWAYING,
        ShapeKind::Polyhedron => {
            KindDefaults { solid_glyphs: None, tonal: Tonal::Never, ..FORMULA }
        }
        ShapeKind::Formula => FORMULA,
        ShapeKind::HeightField => {
            KindDefaults { paint_by: SWAYING.paint_by, motion: SWAYING.motion, ..FORMULA }
        }
        ShapeKind::FunctionGraph => {
            KindDefaults { paint_by: SWAYING.paint_by, motion: None, ..FORMULA }
        }
        ShapeKind::PlanarCurve => KindDefaults { motion: None, ..FORMULA },
    }
}

/// `user_options` with the defaults for `shape`, and with a named motion expanded into pose options.
/// The view stays unset if choosing it needs the posed geometry.
pub(super) fn apply_defaults(user_options: Options, shape: &Shape) -> Result<Options> {
    let pose_defaults = get_pose_defaults(&user_options, shape.kind)?;
    let mut defaults =
        pose_defaults.with_defaults(get_style_defaults(&user_options, shape)?).up(shape.up);
    let animation_seconds = shape.get_animation_seconds(user_options.animation.as_deref());
    defaults.duration = animation_seconds
        .filter(|&seconds| seconds > MIN_OWN_DURATION_SECONDS)
        .map(|seconds| Positive(seconds.min(MAX_OWN_DURATION_SECONDS)));
    if user_options.width.is_some() && user_options.height.is_some() {
        defaults.size = Some(Grid::Auto);
    }
    if user_options.once.or(defaults.once) == Some(true) {
        defaults.loops = Some(1.into());
    }
    Ok(Options { motion: None, ..user_options }.with_defaults(defaults))
}

fn get_style_defaults(user_options: &Options, shape: &Shape) -> Result<Options> {
    let kind_defaults = get_kind_defaults(shape.kind);
    // A user who sets a ramp expects to see its characters and no others.
    let mut defaults = match user_options.ramp {
        Some(_) => Options::new(),
        None => get_glyph_defaults(user_options, shape)?,
    };
    defaults.paint_by = if shape.base_mesh().has_color() && user_options.paint.is_none() {
        Some(PaintBy::Material)
    } else if user_options.style.or(defaults.style) == Some(Style::Grid) {
        Some(PaintBy::Height)
    } else {
        kind_defaults.paint_by
    };
    let uses_ramp =
        user_options.glyphs.or(defaults.glyphs).is_none_or(|glyphs| glyphs == Glyphs::Ramp);
    let is_tonal = match kind_defaults.tonal {
        Tonal::Always => true,
        Tonal::Never => false,
        Tonal::ByDefault => !uses_ramp && user_options.shadows != Some(false),
    };
    if is_tonal {
        defaults = defaults.distance(TONAL_DISTANCE).shadows(!shape.kind.is_extruded());
    }
    Ok(defaults)
}

/// The defaults of `style`, `glyphs` and `ramp`.
fn get_glyph_defaults(user_options: &Options, shape: &Shape) -> Result<Options> {
    let kind_defaults = get_kind_defaults(shape.kind);
    let mesh = shape.base_mesh();
    let is_curve = shape.kind.is_mathematical() && mesh.triangles.is_empty();
    let has_grid_lines = shape.kind.is_mathematical() && !is_curve && !mesh.wires.is_empty();
    let allows_braille = user_options.glyphs.is_none_or(|glyphs| glyphs == Glyphs::Braille);

    let mut defaults = Options::new();
    if has_grid_lines && allows_braille && user_options.style.is_none() {
        defaults.style = Some(Style::Grid);
    }
    defaults.glyphs = match user_options.style.or(defaults.style).unwrap_or(Style::Solid) {
        Style::Grid => Some(Glyphs::Braille),
        Style::Solid if is_curve => Some(Glyphs::Braille),
        Style::Solid => kind_defaults.solid_glyphs,
        Style::Wireframe | Style::Points => kind_defaults.stroke_glyphs,
    };
    if user_options.glyphs.or(defaults.glyphs) == Some(Glyphs::Shape) {
        defaults.ramp = Some("calm".parse()?);
    }
    Ok(defaults)
}

/// The pose and camera options of the user's motion, or else of the default one for `kind`.
fn get_pose_defaults(user_options: &Options, kind: ShapeKind) -> Result<Options> {
    let no_spin = Options::new().spin([0.0; 3]);
    let has_user_pose = user_options.spin.is_some() || user_options.rotate.is_some();
    let motion = match (user_options.motion, get_kind_defaults(kind).motion) {
        (Some(motion), _) => motion,
        _ if user_options.has_named_view() && user_options.spin.is_none() => {
            return Ok(no_spin.ortho(true));
        }
        _ if has_user_pose && kind.is_extruded() => return Ok(no_spin.rotate([0; 3])),
        _ if has_user_pose => Motion::Turntable,
        (None, None) => return Ok(no_spin.view([0, 0]).ortho(true)),
        // Labelled axes are easier to read when they do not revolve.
        _ if user_options.axes == Some(true) => Motion::Sway,
        (None, Some(motion)) => motion,
    };
    expand_motion(motion, kind.is_extruded(), user_options.view.is_some())
}

/// An extruded shape is rotated before a level camera, so that its sides show. A model is not, and
/// the camera is placed around it.
fn expand_motion(motion: Motion, is_extruded: bool, has_user_view: bool) -> Result<Options> {
    const REST_YAW_DEGREES: u8 = 22;
    let has_rest_yaw = is_extruded && !has_user_view;
    let mut options = Options::new().spin([0.0; 3]);
    if is_extruded {
        options = options.rotate([0, if has_rest_yaw { REST_YAW_DEGREES } else { 0 }, 0]);
    }
    // In the formulas, `(1-t/tau)^3` is a cubic ease-out from 1 to 0.
    match motion {
        Motion::Turntable if is_extruded => Ok(options.spin([0.0, 1.0, 0.0]).view([0, 15])),
        Motion::Spin if !is_extruded => Ok(options.spin([0.0, 1.0, 0.0]).view([30, 0])),
        Motion::Turntable | Motion::Spin => Ok(options.spin([0.0, 1.0, 0.0])),
        Motion::Tumble => Ok(options.spin([1.0, 1.0, 0.0])),
        Motion::Still => Ok(options),
        // A larger amplitude moves more edges, and so costs bytes. The light sweeps from left to
        // right once in a loop, which moves a highlight across the face.
        Motion::Sway if is_extruded => {
            options.with("rotate", "3,12+10*cos(t),0")?.with("light", "4*fract(t/tau)-1,0.5,1")
        }
        Motion::Sway => options.with("rotate", "0,-15*sin(t),0"),
        Motion::FlyIn => {
            let rotate =
                if has_rest_yaw { "0,22-200*(1-t/tau)^3,0" } else { "0,0-200*(1-t/tau)^3,0" };
            let options = options.once(true).with("move", "0,0,-30*(1-t/tau)^3")?;
            options.with("scale", "min(1,0.001+t)")?.with("rotate", rotate)
        }
        Motion::Reveal => {
            let rotate =
                if has_rest_yaw { "0,22+67*(1-t/tau)^3,0" } else { "0,0+89*(1-t/tau)^3,0" };
            options.once(true).with("scale", "1-0.999*(1-min(1,t/2))^3")?.with("rotate", rotate)
        }
    }
}
