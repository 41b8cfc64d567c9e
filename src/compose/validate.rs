//! The checks of options against the limits and against each other.

use glam::DVec3;

use super::part::{Part, locate_error};
use super::tracks::is_any_animated;
use crate::error::invalid;
use crate::options::{Grid, Number, Settings};
use crate::scene::Timeline;
use crate::{Options, Result, Size, limits};

/// Checks the inputs of scene construction.
pub(super) fn validate_parts(parts: &[Part], user_options: &Options) -> Result<()> {
    user_options.validate()?;
    if parts.is_empty() {
        return Err(invalid!("a scene needs at least one shape"));
    }
    limits::OBJECTS.check(parts.len())?;
    // The triangles of all objects share one range of ids in the visibility buffer.
    let triangle_count: usize =
        parts.iter().map(|part| part.shape.base_mesh().triangles.len()).sum();
    limits::TRIANGLES
        .check(triangle_count)
        .map_err(|error| error.with_hint("that is the sum over all objects"))?;
    for (index, part) in parts.iter().enumerate() {
        let result = part.options.validate().and_then(|()| part.options.check_object_scope());
        result.map_err(|error| locate_error(error, index, parts.len()))?;
    }
    Ok(())
}

/// Checks the options once their defaults are applied.
pub(super) fn validate_settings(
    scene: &Settings,
    objects: &[Settings],
    timeline: Timeline,
    caption: &[Vec<char>],
) -> Result<()> {
    scene.theme.check_single()?;
    limits::FPS.check(scene.fps.0.ceil() as u64)?;
    limits::FRAMES.check(timeline.frame_count)?;
    limits::FRAME_SECONDS.check((1.0 / scene.fps.0 + scene.hold.0).ceil() as u64)?;
    limits::LOOPS.check(scene.loops.0)?;
    limits::FONT_SIZE.check(scene.font_size.0)?;
    for (name, pixels) in [("width", scene.width), ("height", scene.height)] {
        limits::PICTURE_SIDE
            .check(pixels.map_or(0, |count| count.0))
            .map_err(|error| error.with_option(name))?;
    }
    if let Some(control) =
        scene.title.iter().flat_map(|title| title.chars()).find(|character| character.is_control())
    {
        return Err(
            invalid!("U+{:04X} is a control character", control as u32).with_option("title")
        );
    }
    check_caption_size(caption, scene.size).map_err(|error| error.with_option("caption"))?;
    check_animated_values(scene, timeline)?;
    for (index, object) in objects.iter().enumerate() {
        check_animated_values(object, timeline)
            .map_err(|error| locate_error(error, index, objects.len()))?;
    }
    Ok(())
}

fn check_caption_size(lines: &[Vec<char>], grid: Grid) -> Result<()> {
    let max_size = Size { cols: limits::COLUMNS.max as usize, rows: limits::ROWS.max as usize };
    let Size { cols, rows } = match grid {
        Grid::Auto => max_size,
        Grid::Columns(cols) => Size { cols, ..max_size },
        Grid::Fixed(size) => size,
    };
    let width = lines.iter().map(Vec::len).max().unwrap_or(0);
    if width > cols {
        return Err(invalid!("{width} characters do not fit in {cols} columns"));
    }
    if lines.len() >= rows {
        return Err(invalid!("it needs a grid of at least {} rows", lines.len() + 1));
    }
    Ok(())
}

/// A condition on the value of an option. A scalar is repeated in all three components.
struct Constraint {
    is_satisfied: fn(DVec3) -> bool,
    /// The completion of "must …" in the error.
    requirement: &'static str,
}

const BOUNDED: Constraint = Constraint {
    is_satisfied: |value| value.abs().cmplt(DVec3::splat(1e9)).all(),
    requirement: "be within a billion of zero",
};
const POSITIVE: Constraint = Constraint {
    is_satisfied: |value| (1e-9..1e9).contains(&value.x),
    requirement: "be above zero and under a billion",
};
const FIELD_OF_VIEW: Constraint = Constraint {
    is_satisfied: |value| value.x > 1e-9 && value.x < 180.0,
    requirement: "be between 0 and 180 degrees",
};
const DIRECTION: Constraint = Constraint {
    is_satisfied: |value| value.try_normalize().is_some(),
    requirement: "be a direction, not 0,0,0",
};

/// Checks each option that may be a formula, at the phase of every frame.
fn check_animated_values(settings: &Settings, timeline: Timeline) -> Result<()> {
    let view = settings.view.to_angles();
    let constrained: [(&str, &[Number], Constraint); _] = [
        ("distance", std::slice::from_ref(&settings.distance), POSITIVE),
        ("orient", &settings.orient.0, BOUNDED),
        ("scale", &settings.scale.0.0, BOUNDED),
        ("rotate", &settings.rotate.0, BOUNDED),
        ("move", &settings.shift.0, BOUNDED),
        ("view", &view.0, BOUNDED),
        ("extent", settings.extent.as_slice(), POSITIVE),
        ("fov", settings.fov.as_slice(), FIELD_OF_VIEW),
        ("zoom", std::slice::from_ref(&settings.zoom), POSITIVE),
        ("light", &settings.light.0, DIRECTION),
    ];
    for (name, numbers, constraint) in constrained {
        if numbers.is_empty() {
            continue;
        }
        let is_animated = is_any_animated(numbers);
        for frame_index in 0..if is_animated { timeline.frame_count } else { 1 } {
            let phase = timeline.get_phase(frame_index);
            let distance = settings.distance.evaluate(phase, f64::NAN);
            let value =
                std::array::from_fn(|axis| numbers[axis % numbers.len()].evaluate(phase, distance));
            if !(constraint.is_satisfied)(value.into()) {
                let location = if is_animated {
                    format!(", and is not at t = {phase:.3}")
                } else {
                    String::new()
                };
                return Err(invalid!("must {}{location}", constraint.requirement).with_option(name));
            }
        }
    }
    Ok(())
}
