//! The second stage of scene construction: applying defaults, and dividing the options between the
//! scene and its objects. Nothing here depends on rendering.

use super::defaults::apply_defaults;
use super::part::Part;
use super::{appearance, tracks, validate};
use crate::options::{Grid, Layout, Motion, OptionDescriptor, Scope, Settings};
use crate::paint::DEFAULT_TINT;
use crate::scene::{ShadingModel, ShapeKind, Timeline};
use crate::{Glyphs, Gradient, Options, Result};

/// Gradients that are easy to distinguish, for the uncoloured objects of a shared layout.
const OBJECT_PAINTS: [&str; 7] = ["ice", "amber", "forest", "candy", "fire", "mono", "neon"];

/// Validated options with every default applied, except those that need the posed geometry.
pub(super) struct ResolvedOptions {
    /// The scene's options. Those that have only their declared default are unset.
    pub options: Options,
    pub scene: Settings,
    pub objects: Vec<Settings>,
    /// Whether the objects share one coordinate system. A single object does.
    pub is_shared: bool,
    pub view_selection: ViewSelection,
    /// Whether the objects move as one body whose centre the user has not set.
    pub has_free_center: bool,
    pub timeline: Timeline,
    /// The characters of each line.
    pub caption: Vec<Vec<char>>,
}

/// What the best-view search chooses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ViewSelection {
    /// Nothing: the options determine the view.
    Fixed,
    /// The direction of the camera.
    Camera,
    /// A rotation for each model, since the camera stays level for the logos beside them.
    PerObject,
}

/// The kind of output that a scene is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Medium {
    Text,
    /// Pixels or vector graphics, where the default is a tint behind the glyphs.
    Image,
}

pub(super) fn resolve_options(
    parts: &[Part],
    user_options: &Options,
    medium: Medium,
) -> Result<ResolvedOptions> {
    validate::validate_parts(parts, user_options)?;
    let user_options = &user_options.clone().with_named_theme();
    let is_shared = parts.len() == 1 || user_options.layout == Some(Layout::Shared);
    let (options, object_options) = match parts {
        [part] => resolve_single_object(part, user_options)?,
        _ => resolve_group(parts, user_options, is_shared)?,
    };
    let scene = options.to_settings();
    let objects: Vec<_> = object_options
        .iter()
        .zip(parts)
        .map(|(options, part)| resolve_tint(options, part, medium))
        .collect();
    let timeline = Timeline { frame_count: count_frames(&scene), plays_once: scene.once };
    let caption =
        appearance::split_caption(&options).map_err(|error| error.with_option("caption"))?;
    validate::validate_settings(&scene, &objects, timeline, &caption)?;

    let has_local_poses =
        parts.len() > 1 && parts.iter().any(|part| part.options.iter_set().any(is_pose));
    let has_user_center = objects.iter().any(|object| object.center.is_some());
    Ok(ResolvedOptions {
        view_selection: choose_view_selection(parts, user_options, &options, is_shared),
        has_free_center: is_shared
            && !has_user_center
            && !has_local_poses
            && scene.size == Grid::Auto,
        options,
        scene,
        objects,
        is_shared,
        timeline,
        caption,
    })
}

/// The settings of an object, with the default tint of `medium`. A tint makes a shaded surface look
/// solid, and is no part of the classic look.
fn resolve_tint(options: &Options, part: &Part, medium: Medium) -> Settings {
    let mut settings = options.to_settings();
    let is_classic = appearance::choose_shading(&settings, &part.shape) == ShadingModel::Classic;
    let suits_tint = settings.glyphs == Glyphs::Shape && !settings.transparent && !is_classic;
    if medium == Medium::Image && suits_tint && options.tint.is_none() {
        settings.tint = f64::from(DEFAULT_TINT).into();
    }
    settings
}

fn is_pose(option: &OptionDescriptor) -> bool {
    option.scope == Scope::Pose
}

/// The options of the scene, which take the pose, and of its only object.
fn resolve_single_object(part: &Part, user_options: &Options) -> Result<(Options, Vec<Options>)> {
    let scene =
        apply_defaults(part.options.clone().with_defaults(user_options.clone()), &part.shape)?;
    let object = scene.filter(|option| !is_pose(option));
    Ok((scene, vec![object]))
}

/// The options of a scene of several objects, and of each object.
fn resolve_group(
    parts: &[Part],
    user_options: &Options,
    is_shared: bool,
) -> Result<(Options, Vec<Options>)> {
    let primary = parts.iter().find(|part| !part.shape.kind.is_extruded()).unwrap_or(&parts[0]);
    let objects = resolve_group_objects(parts, primary, user_options, is_shared)?;
    let scene = resolve_group_scene(&objects, primary, user_options, is_shared)?;

    let ramp = if scene.glyphs == Some(Glyphs::Shape) { "calm" } else { "classic" };
    let inherited = scene.filter(|option| !option.is_per_object()).with("ramp", ramp)?;
    let objects = objects.iter().map(|object| {
        object.filter(OptionDescriptor::is_per_object).with_defaults(inherited.clone())
    });
    Ok((scene, objects.collect()))
}

/// The options of each object as if it were alone. `primary` sets the up axis of a shared layout.
fn resolve_group_objects(
    parts: &[Part],
    primary: &Part,
    user_options: &Options,
    is_shared: bool,
) -> Result<Vec<Options>> {
    let inherited = user_options.filter(|option| !(is_shared && is_pose(option)));
    let mut paints = OBJECT_PAINTS.into_iter().cycle();
    let mut objects = Vec::new();
    for part in parts {
        let mut options = part.options.clone().with_defaults(inherited.clone());
        if options.paint.is_none() && !is_colored(part) {
            if is_shared {
                options.paint = paints.next().map(str::parse).transpose()?;
            } else if part.shape.kind == ShapeKind::Text && parts.iter().any(is_colored) {
                // Text beside a coloured logo is neutral.
                let foreground = appearance::get_theme(&user_options.to_settings()).foreground;
                options.paint = Some(Gradient::from(foreground));
            }
        }
        if is_shared {
            options.up.get_or_insert(primary.shape.up);
            if options.motion.is_none() {
                options = options.with_defaults(Options::new().spin([0.0; 3]).rotate([0; 3]));
            }
        }
        objects.push(apply_defaults(options, &part.shape)?);
    }
    Ok(objects)
}

fn is_colored(part: &Part) -> bool {
    part.shape.base_mesh().has_color() || part.options.paint.is_some()
}

/// The scene-wide options, whose defaults come from `primary` and from the resolved `objects`.
fn resolve_group_scene(
    objects: &[Options],
    primary: &Part,
    user_options: &Options,
    is_shared: bool,
) -> Result<Options> {
    let has_user_pose = user_options.motion.is_some()
        || user_options.spin.is_some()
        || user_options.rotate.is_some();
    let has_local_motion =
        objects.iter().any(|object| tracks::create_pose_track(&object.to_settings()).is_animated());
    let mut group_options = user_options.clone();
    if is_shared && has_local_motion && !has_user_pose {
        group_options.motion = Some(Motion::Still);
    }
    let glyphs = match user_options.ramp {
        Some(_) => Glyphs::Ramp,
        None if objects.iter().all(|object| object.glyphs == Some(Glyphs::Braille)) => {
            Glyphs::Braille
        }
        None => Glyphs::Shape,
    };
    let mut defaults = apply_defaults(group_options, &primary.shape)?
        .filter(|option| !option.is_per_object() || is_shared && is_pose(option))
        .glyphs(glyphs)
        .shadows(true);
    defaults.once = defaults.once.or(objects.iter().find_map(|object| object.once));
    defaults.loops = defaults.loops.or(objects.iter().find_map(|object| object.loops));
    let durations = objects.iter().filter_map(|object| object.duration);
    defaults.duration = durations.max_by(|a, b| a.0.total_cmp(&b.0));

    let mut scene = user_options.clone().with_defaults(defaults);
    if is_shared {
        scene.motion = None;
    }
    Ok(scene)
}

fn count_frames(scene: &Settings) -> usize {
    let from_duration = scene.duration.map(|seconds| (seconds.0 * scene.fps.0).round() as usize);
    from_duration.unwrap_or(scene.frames.0).max(1)
}

fn choose_view_selection(
    parts: &[Part],
    user_options: &Options,
    options: &Options,
    is_shared: bool,
) -> ViewSelection {
    let extruded_count = parts.iter().filter(|part| part.shape.kind.is_extruded()).count();
    if !is_shared && extruded_count > 0 && !user_options.has_named_view() {
        ViewSelection::PerObject
    } else if options.view.is_none()
        && user_options.rotate.is_none()
        && extruded_count < parts.len()
    {
        ViewSelection::Camera
    } else {
        ViewSelection::Fixed
    }
}
