//! Gradients: evenly spaced colour *stops*, interpolated in Oklab.

use std::fmt;
use std::str::FromStr;

use crate::error::{format_suggestion, invalid};
use crate::{Error, Result, Rgb};

const GRADIENTS: &[(&str, &[u32])] = &[
    ("amber", &[0x8a4b00, 0xffb000, 0xffe9b8]),
    ("candy", &[0x7a5cff, 0xff6ec7, 0xffe3f4]),
    ("fire", &[0x9c1a12, 0xf2571b, 0xffc233, 0xfffbe0]),
    ("forest", &[0x1d6b45, 0x5cb646, 0xe6f59a]),
    ("ice", &[0x3553c7, 0x4cc3f0, 0xf0fdff]),
    ("matrix", &[0x0a6b22, 0x00e04a, 0xd6ffd9]),
    ("mono", &[0x5c5c5c, 0xffffff]),
    ("neon", &[0xff2bd6, 0x8f6bff, 0x19f0ff]),
    ("ocean", &[0x2a4fd0, 0x12a5c9, 0x5fe8c0, 0xf2ffe6]),
    ("rainbow", &[0x8b5cf6, 0x3b82f6, 0x22c7c7, 0x4ade50, 0xfacc15, 0xfb8a2c, 0xf43f4e]),
    ("sunset", &[0x6a3fc8, 0xe0457b, 0xff9142, 0xffe98a]),
    ("viridis", &[0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725]),
];

/// One colour, or several at even steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gradient {
    name: Option<&'static str>,
    stops: Vec<Rgb>,
}

impl Gradient {
    /// The gradients that have names, which [`parse`](str::parse) takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        GRADIENTS.iter().map(|gradient| gradient.0)
    }

    /// Its colours, from dark to bright.
    pub fn stops(&self) -> &[Rgb] {
        &self.stops
    }

    /// A gradient through some colours, from dark to bright.
    pub fn new(stops: impl IntoIterator<Item = Rgb>) -> Self {
        Self { name: None, stops: stops.into_iter().collect() }
    }

    /// The colour, if there is only one.
    pub(crate) fn as_solid(&self) -> Option<Rgb> {
        (self.stops.len() == 1).then(|| self.stops[0])
    }

    /// `count` colours at even steps, from the first stop to the last. One alone is the middle.
    pub(crate) fn sample_evenly(&self, count: usize) -> Vec<Rgb> {
        if count == 1 {
            return vec![self.sample(0.5)];
        }
        (0..count).map(|index| self.sample(index as f32 / (count - 1) as f32)).collect()
    }

    fn sample(&self, fraction: f32) -> Rgb {
        let position = fraction * (self.stops.len() - 1) as f32;
        let [from, to] = [position.floor(), position.ceil()].map(|stop| self.stops[stop as usize]);
        from.mix(to, position.fract())
    }
}

impl From<Rgb> for Gradient {
    fn from(color: Rgb) -> Self {
        Self::new([color])
    }
}

impl FromStr for Gradient {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some((name, stops)) = GRADIENTS.iter().find(|g| g.0.eq_ignore_ascii_case(text)) {
            return Ok(Self {
                name: Some(name),
                ..Self::new(stops.iter().copied().map(Rgb::from_hex))
            });
        }
        let stops: Result<Vec<Rgb>> = text.split(',').map(str::parse).collect();
        stops.map(Self::new).map_err(|error| {
            invalid!("{error}, or name a gradient{}", format_suggestion(text, Self::names()))
        })
    }
}

impl fmt::Display for Gradient {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let stops: Vec<_> = self.stops.iter().map(Rgb::to_string).collect();
        f.write_str(self.name.unwrap_or(&stops.join(",")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_keep_the_stops_and_look_even_between() {
        let steps = "000,fff".parse::<Gradient>().unwrap().sample_evenly(5);
        assert_eq!([steps[0], steps[4]], [Rgb::BLACK, Rgb::WHITE]);
        // Half of Oklab's lightness is an eighth of the light, which sRGB writes as 99.
        assert_eq!(steps[2], Rgb([99; 3]));
        let steps = "ff8800, #0044CC".parse::<Gradient>().unwrap().sample_evenly(2);
        assert_eq!(steps, [Rgb([255, 136, 0]), Rgb([0, 68, 204])]);
    }
}
