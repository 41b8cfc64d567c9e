//! Cycling through the styles, glyph modes, paints and themes, starting from the scene's own.

use ascii3d::{Glyphs, Gradient, Options, Style, Theme};

use super::state::AppearanceSteps;

/// In both lists, the first value is the option's default.
const STYLES: [Style; 4] = [Style::Solid, Style::Wireframe, Style::Points, Style::Grid];
const GLYPH_MODES: [Glyphs; 4] = [Glyphs::Ramp, Glyphs::Shape, Glyphs::Braille, Glyphs::Blocks];

/// The options that `steps` changes in a scene with the options `current`.
pub fn select_appearance(steps: AppearanceSteps, current: &Options) -> Options {
    let gradients = Gradient::names().filter_map(|name| name.parse().ok());
    let themes = Theme::ALL.iter().map(|&(_, theme)| theme);
    let current_theme = current.get_themes().iter_named().map(|(_, theme)| theme).next();

    let mut options = Options::new();
    options.style = cycle_value(STYLES, Some(&current.style.unwrap_or(STYLES[0])), steps.style);
    options.glyphs =
        cycle_value(GLYPH_MODES, Some(&current.glyphs.unwrap_or(GLYPH_MODES[0])), steps.glyphs);
    options.paint = cycle_value(gradients, current.paint.as_ref(), steps.paint);
    options.theme = cycle_value(themes, current_theme.as_ref(), steps.theme).map(Into::into);
    options
}

/// The value `steps` positions after `current`, or `None` if that is `current` again. If `current` is
/// not among `values`, it is taken to precede them.
fn cycle_value<T: PartialEq>(
    values: impl IntoIterator<Item = T>,
    current: Option<&T>,
    steps: i32,
) -> Option<T> {
    let mut others: Vec<T> = values.into_iter().collect();
    if let Some(index) = others.iter().position(|value| Some(value) == current) {
        others.rotate_left(index);
        others.remove(0);
    }
    let position = steps.rem_euclid(others.len() as i32 + 1) as usize;
    others.into_iter().nth(position.checked_sub(1)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_cycle_from_the_current_one() {
        let current = Options::new().glyphs(Glyphs::Braille);
        let actual = [-1, 0, 1, 2, 4].map(|glyphs| {
            select_appearance(AppearanceSteps { glyphs, ..AppearanceSteps::default() }, &current)
                .glyphs
        });
        assert_eq!(
            actual,
            [Some(Glyphs::Shape), None, Some(Glyphs::Blocks), Some(Glyphs::Ramp), None]
        );
    }

    #[test]
    fn the_lists_have_every_value_of_their_options() {
        for (name, count) in [("style", STYLES.len()), ("glyphs", GLYPH_MODES.len())] {
            let option = Options::ALL.iter().find(|option| option.name == name).unwrap();
            assert_eq!((option.choices)().len(), count, "{name}");
        }
    }
}
