//! SGR (Select Graphic Rendition) escape sequences, `ESC [ parameters m`, which set the colours.
//!
//! With 16 or 256 colours, each palette entry maps to the nearest terminal colour in Oklab.

use crate::color::find_nearest_color;
use crate::{Cell, Colors, Frame, Palette, Rgb};

/// Typical values of the 16 basic terminal colours.
pub(crate) const BASIC_COLORS: [Rgb; 16] = {
    const HEX_CODES: [u32; 16] = [
        0x000000, 0xcd3131, 0x0dbc79, 0xd7ba1d, 0x2472c8, 0xbc3fbc, 0x11a8cd, 0xd0d0d0, //
        0x707070, 0xf14c4c, 0x23d18b, 0xf5f543, 0x3b8eea, 0xd670d6, 0x29b8db, 0xffffff,
    ];
    let mut colors = [Rgb::BLACK; 16];
    let mut index = 0;
    while index < 16 {
        colors[index] = Rgb::from_hex(HEX_CODES[index]);
        index += 1;
    }
    colors
};

/// The SGR parameter that selects the terminal's default background.
const DEFAULT_BACKGROUND: &str = "49";

/// An entry of the 256-colour table: a 6x6x6 cube starts at 16, and a grey ramp at 232.
fn get_indexed_color(index: u8) -> Rgb {
    match index {
        ..16 => BASIC_COLORS[usize::from(index)],
        16..232 => Rgb([36, 6, 1].map(|stride| {
            let step = (index - 16) / stride % 6;
            if step == 0 { 0 } else { 55 + 40 * step }
        })),
        _ => Rgb([8 + 10 * (index - 232); 3]),
    }
}

/// The SGR parameters that select one colour. They are empty if colour is disabled.
#[derive(Clone, Debug, Default, PartialEq)]
struct SgrParameters {
    ink: String,
    paper: String,
}

impl SgrParameters {
    fn from_rgb(Rgb([r, g, b]): Rgb) -> Self {
        Self { ink: format!("38;2;{r};{g};{b}"), paper: format!("48;2;{r};{g};{b}") }
    }

    fn from_terminal_index(index: u8) -> Self {
        match index {
            ..8 => Self { ink: format!("3{index}"), paper: format!("4{index}") },
            8..16 => Self { ink: format!("9{}", index - 8), paper: format!("10{}", index - 8) },
            _ => Self { ink: format!("38;5;{index}"), paper: format!("48;5;{index}") },
        }
    }
}

/// The parameters for each entry of `palette`.
fn build_parameter_table(palette: &Palette, colors: Colors) -> Vec<SgrParameters> {
    let terminal_indices = match colors {
        Colors::None => return vec![SgrParameters::default(); palette.colors().len()],
        Colors::True => {
            return palette.colors().iter().copied().map(SgrParameters::from_rgb).collect();
        }
        Colors::Basic => 0..=15,
        // Terminal themes redefine the first 16 colours, so only the others are predictable.
        Colors::Indexed => 16..=255,
    };
    let mut candidates: Vec<_> =
        terminal_indices.map(|index| (index, get_indexed_color(index).to_oklab())).collect();
    let mut table = Vec::new();
    for color in palette.colors() {
        let best = find_nearest_color(color.to_oklab(), candidates.iter().map(|&(_, oklab)| oklab));
        let (terminal_index, _) = candidates[best];
        if table.is_empty() {
            // The first entry is the background, and no ink may map to the same colour.
            candidates.remove(best);
        }
        table.push(SgrParameters::from_terminal_index(terminal_index));
    }
    table
}

/// The palette indices of a cell, equal wherever their escape sequences are. Sorts by paper first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellColors {
    paper: u8,
    ink: u8,
}

/// The colours that must be set before a cell is written. `None` needs no change.
struct ColorChange {
    ink: Option<u8>,
    paper: Option<u8>,
}

/// Writes cells, with an SGR sequence wherever their colours change.
#[derive(Clone, Debug)]
pub(crate) struct SgrEncoder {
    /// Indexed like the palette.
    parameters: Vec<SgrParameters>,
    /// For each palette index, the first one that has the same parameters.
    canonical_indices: Vec<u8>,
    /// The terminal's current ink and paper, if they are known.
    current_ink: Option<u8>,
    current_paper: Option<u8>,
    /// The paper after an SGR reset, if the terminal's default background is the clip's.
    default_paper: Option<u8>,
}

impl SgrEncoder {
    /// Unless `paints_background` is set, blank cells show the terminal's default background.
    pub fn new(palette: &Palette, colors: Colors, paints_background: bool) -> Self {
        let mut parameters = build_parameter_table(palette, colors);
        let uses_default_background = !paints_background && colors != Colors::None;
        if uses_default_background {
            parameters[usize::from(Palette::BACKGROUND)].paper = DEFAULT_BACKGROUND.into();
        }
        let canonical_indices = parameters
            .iter()
            .map(|entry| parameters.iter().position(|other| other == entry).unwrap_or(0) as u8)
            .collect();
        let default_paper = uses_default_background.then_some(Palette::BACKGROUND);
        Self {
            parameters,
            canonical_indices,
            current_ink: None,
            current_paper: default_paper,
            default_paper,
        }
    }

    pub(super) fn get_cell_colors(&self, cell: Cell) -> CellColors {
        // In many fonts a full block is smaller than its cell, which would leave seams.
        let paper = if cell.glyph == '█' { cell.ink } else { cell.paper };
        CellColors {
            ink: self.canonical_indices[usize::from(cell.ink)],
            paper: self.canonical_indices[usize::from(paper)],
        }
    }

    /// Whether blank cells have a colour other than the terminal's default background.
    pub fn paints_background(&self) -> bool {
        self.default_paper.is_none() && self.is_color_enabled()
    }

    /// Whether `cell` can be written with no escape sequence.
    pub fn has_colors_set(&self, cell: Cell) -> bool {
        matches!(self.find_color_change(cell), ColorChange { ink: None, paper: None })
    }

    fn is_color_enabled(&self) -> bool {
        !self.parameters[0].ink.is_empty()
    }

    fn find_color_change(&self, cell: Cell) -> ColorChange {
        if !self.is_color_enabled() {
            return ColorChange { ink: None, paper: None };
        }
        let CellColors { ink, paper } = self.get_cell_colors(cell);
        ColorChange {
            ink: (self.current_ink != Some(ink) && cell.glyph != ' ').then_some(ink),
            paper: (self.current_paper != Some(paper)).then_some(paper),
        }
    }

    /// Appends the sequence, if one is needed, that sets the colours of `cell`.
    pub fn set_colors(&mut self, cell: Cell, out: &mut String) {
        let change = self.find_color_change(cell);
        let ink = change.ink.map(|index| self.parameters[usize::from(index)].ink.as_str());
        let paper = change.paper.map(|index| self.parameters[usize::from(index)].paper.as_str());
        match (ink, paper) {
            (None, None) => return,
            (Some(color), None) | (None, Some(color)) => out.extend(["\x1b[", color, "m"]),
            (Some(ink), Some(paper)) => out.extend(["\x1b[", ink, ";", paper, "m"]),
        }
        self.current_ink = change.ink.or(self.current_ink);
        self.current_paper = change.paper.or(self.current_paper);
    }

    /// Restores the terminal's default colours.
    pub fn reset_colors(&mut self, out: &mut String) {
        if self.current_ink.is_some() || self.current_paper != self.default_paper {
            out.push_str("\x1b[0m");
        }
        self.current_ink = None;
        self.current_paper = self.default_paper;
    }

    /// Appends `frame` as lines that each end with a reset, with no cursor movement.
    pub fn write_lines(&mut self, frame: &Frame, out: &mut String) {
        for row in frame.rows() {
            for &cell in row {
                self.set_colors(cell, out);
                out.push(cell.glyph);
            }
            self.reset_colors(out);
            out.push('\n');
        }
    }
}
