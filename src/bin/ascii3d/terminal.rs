//! The capabilities and the size of the terminal on standard output.

use std::env;
use std::io::{self, IsTerminal};

use ascii3d::spec::{Grid, Source};
use ascii3d::{Colors, Options, Result, Scene, Size, limits};

/// The size assumed for a terminal that reports none, such as a serial line.
const DEFAULT_WINDOW_SIZE: Size = Size { cols: 80, rows: 24 };

/// Returns `requested`, or else the colour depth that the environment indicates.
pub fn detect_colors(requested: Option<Colors>) -> Colors {
    let is_forced = !matches!(&*read_variable("CLICOLOR_FORCE"), "" | "0");
    requested.unwrap_or_else(|| {
        if !read_variable("NO_COLOR").is_empty() || !(is_forced || supports_escapes()) {
            Colors::None
        } else if supports_true_color(read_variable) || cfg!(windows) {
            Colors::True
        } else if read_variable("TERM").contains("256") {
            Colors::Indexed
        } else {
            Colors::Basic
        }
    })
}

fn read_variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// ssh and sudo usually drop `COLORTERM`, so terminals are also recognised by name.
fn supports_true_color(read_variable: impl Fn(&str) -> String) -> bool {
    const TERM_NAMES: [&str; 7] =
        ["kitty", "ghostty", "alacritty", "foot", "wezterm", "contour", "direct"];
    const PROGRAM_NAMES: [&str; 4] = ["iTerm.app", "vscode", "WezTerm", "ghostty"];
    let term = read_variable("TERM");
    // A multiplexer inherits these variables from the outer terminal, but changes `TERM`.
    let is_known_program = term.starts_with("xterm")
        && (PROGRAM_NAMES.contains(&&*read_variable("TERM_PROGRAM"))
            || !read_variable("WT_SESSION").is_empty());
    matches!(&*read_variable("COLORTERM"), "truecolor" | "24bit")
        || term.split('-').any(|part| TERM_NAMES.contains(&part))
        || is_known_program
}

/// Whether standard output is a terminal that interprets escape sequences.
pub fn supports_escapes() -> bool {
    // This call enables them on Windows.
    #[cfg(windows)]
    crossterm::ansi_support::supports_ansi();
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

pub fn get_window_size() -> Size {
    match crossterm::terminal::size() {
        Ok((cols @ 1.., rows @ 1..)) => Size { cols: cols.into(), rows: rows.into() },
        _ => DEFAULT_WINDOW_SIZE,
    }
}

/// Clamps `size` to the window, leaving one row for the prompt.
pub fn clamp_to_window(size: Size) -> Size {
    let window = get_window_size();
    Size { cols: size.cols.min(window.cols), rows: size.rows.min(window.rows - 1).max(1) }
}

/// Builds the scene for this terminal: in monochrome if it has no colours, and on a grid that fits
/// the window unless the user set a size.
pub fn build_fitted_scene(source: &Source) -> Result<Scene> {
    let user_options = &source.spec.options;
    let mut changes = Options::new();
    if detect_colors(user_options.colors) == Colors::None {
        changes = changes.colors(Colors::None);
    }
    let scene = source.scene(changes.clone())?;
    let viewport = clamp_to_window(scene.clip().size);
    if viewport != scene.clip().size && matches!(user_options.size, None | Some(Grid::Auto)) {
        return source.scene(changes.size(find_nearest_grid(viewport, user_options)));
    }
    Ok(scene)
}

/// The valid grid nearest to `viewport`. It is large enough for the caption, which is then cropped.
pub fn find_nearest_grid(viewport: Size, options: &Options) -> Grid {
    let caption_lines = options.get_caption_lines();
    let caption_width = caption_lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    let cols = viewport.cols.max(caption_width).min(limits::COLUMNS.max as usize);
    let rows = viewport.rows.max(1 + caption_lines.len()).min(limits::ROWS.max as usize);
    Grid::Fixed(Size { cols, rows })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn true_color_terminals_are_recognised_by_name() {
        for (term, program, expected) in [
            ("xterm-kitty", "", true),
            ("foot", "", true),
            ("tmux-direct", "", true),
            ("xterm-256color", "iTerm.app", true),
            ("screen-256color", "iTerm.app", false),
            ("xterm-256color", "Apple_Terminal", false),
        ] {
            let actual = supports_true_color(|name| match name {
                "TERM" => term.into(),
                "TERM_PROGRAM" => program.into(),
                _ => String::new(),
            });
            assert_eq!(actual, expected, "{term} in {program}");
        }
    }
}
