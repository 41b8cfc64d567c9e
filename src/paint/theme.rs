//! Themes: named backgrounds, each with colours that contrast with it.

use super::gradient::Gradient;
use crate::Rgb;

/// A background, a foreground, and the gradient for shapes that have no colour of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    /// The colour of the page.
    pub background: Rgb,
    /// The ink of captions and of plain output.
    pub foreground: Rgb,
    /// From shadow to highlight.
    stops: [u32; 4],
    name: &'static str,
}

macro_rules! themes {
    ($($constant:ident $name:literal $background:literal, $foreground:literal, $stops:expr;)*) => {
        impl Theme {
            $(
                #[doc = concat!("The theme `", $name, "`.")]
                pub const $constant: Self =
                    Self { background: Rgb::from_hex($background), foreground: Rgb::from_hex($foreground), stops: $stops, name: $name };
            )*
            /// Every theme, by name.
            pub const ALL: &[(&str, Self)] = &[$(($name, Self::$constant)),*];
        }
    };
}

themes! {
    DARK "dark" 0x101218, 0xe8eaf0, [0x6a5cf0, 0xe457b4, 0xffa052, 0xfff4c8];
    LIGHT "light" 0xffffff, 0x1c1e26, [0x1d1560, 0x6a1b9a, 0xc2185b, 0xe2600a];
    GITHUB_DARK "github-dark" 0x0d1117, 0xf0f6fc, [0x1f6feb, 0x58a6ff, 0xa5d6ff, 0xffffff];
    GITHUB_LIGHT "github-light" 0xffffff, 0x1f2328, [0x002155, 0x033d8b, 0x0969da, 0x218bff];
    CATPPUCCIN "catppuccin" 0x1e1e2e, 0xcdd6f4, [0x6c7fd8, 0xcba6f7, 0xf5c2e7, 0xf5e0dc];
    DRACULA "dracula" 0x282a36, 0xf8f8f2, [0x6272a4, 0xbd93f9, 0xff79c6, 0xf8f8f2];
    GRUVBOX "gruvbox" 0x282828, 0xebdbb2, [0xcc241d, 0xfe8019, 0xfabd2f, 0xfbf1c7];
    NORD "nord" 0x2e3440, 0xd8dee9, [0x5e81ac, 0x81a1c1, 0x88c0d0, 0xeceff4];
    SOLARIZED_DARK "solarized-dark" 0x002b36, 0x93a1a1, [0x268bd2, 0x2aa198, 0xb5b53c, 0xfdf6e3];
    SOLARIZED_LIGHT "solarized-light" 0xfdf6e3, 0x586e75, [0x002b36, 0x14587f, 0x268bd2, 0x2aa198];
    TOKYO_NIGHT "tokyo-night" 0x1a1b26, 0xc0caf5, [0x3d59a1, 0x7aa2f7, 0xbb9af7, 0xe6ebff];
}

impl Theme {
    /// The name of this theme, or of the one that it was modified from.
    pub(crate) fn name(self) -> &'static str {
        self.name
    }

    /// This theme without any modification of its colours.
    pub(crate) fn to_named(self) -> Self {
        Self::ALL.iter().find(|(name, _)| *name == self.name).map_or(self, |(_, theme)| *theme)
    }

    /// This theme on another background. If one is light and the other dark, its colours would lack
    /// contrast, so those of the theme `light` or `dark` replace them.
    pub(crate) fn with_background(self, background: Rgb) -> Self {
        let base = match (self.background.is_light(), background.is_light()) {
            (false, true) => Self::LIGHT,
            (true, false) => Self::DARK,
            _ => self,
        };
        Self { background, ..base }
    }

    pub(crate) fn to_gradient(self) -> Gradient {
        Gradient::new(self.stops.map(Rgb::from_hex))
    }
}
