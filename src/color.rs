//! Colours in sRGB, linear RGB and Oklab.
//!
//! Oklab is perceptually uniform, so colours are interpolated and compared there. Its x is the
//! *lightness*, from 0 to 1, and the length of its y and z is the *chroma*.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use glam::{Mat3, Vec3};

use crate::error::invalid;
use crate::{Error, Result};

/// An sRGB colour: red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rgb(pub [u8; 3]);

const LMS_FROM_LINEAR: Mat3 = Mat3::from_cols_array_2d(&[
    [0.412_221_46, 0.211_903_5, 0.088_302_46],
    [0.536_332_55, 0.680_699_5, 0.281_718_85],
    [0.051_445_995, 0.107_396_96, 0.629_978_7],
]);
const OKLAB_FROM_LMS: Mat3 = Mat3::from_cols_array_2d(&[
    [0.210_454_26, 1.977_998_5, 0.025_904_037],
    [0.793_617_8, -2.428_592_2, 0.782_771_77],
    [-0.004_072_047, 0.450_593_7, -0.808_675_77],
]);

impl Rgb {
    pub(crate) const BLACK: Self = Self([0; 3]);
    pub(crate) const WHITE: Self = Self([255; 3]);

    pub(crate) const fn from_hex(code: u32) -> Self {
        let [_, r, g, b] = code.to_be_bytes();
        Self([r, g, b])
    }

    /// From sRGB channels in the range from 0 to 1.
    pub(crate) fn from_unit(channels: Vec3) -> Self {
        Self(channels.to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
    }

    #[inline(always)]
    pub(crate) fn to_unit(self) -> Vec3 {
        let [r, g, b] = self.0;
        Vec3::new(r.into(), g.into(), b.into()) / 255.0
    }

    /// From linear channels in the range from 0 to 1.
    pub(crate) fn from_linear(linear: Vec3) -> Self {
        Self::from_unit(linear.map(|c| {
            if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * libm::powf(c, 1.0 / 2.4) - 0.055 }
        }))
    }

    pub(crate) fn to_linear(self) -> Vec3 {
        SrgbDecoder::get().decode(self)
    }

    pub(crate) fn to_oklab(self) -> Vec3 {
        convert_linear_to_oklab(self.to_linear())
    }

    /// Channels outside the gamut are clamped.
    pub(crate) fn from_oklab(lab: Vec3) -> Self {
        Self::from_linear(convert_oklab_to_linear(lab))
    }

    /// The colour a `fraction` of the way to `other`, interpolated in Oklab.
    pub fn mix(self, other: Self, fraction: f32) -> Self {
        Self::from_oklab(self.to_oklab().lerp(other.to_oklab(), fraction))
    }

    /// The same, interpolated in sRGB, as a browser blends a translucent colour.
    pub(crate) fn blend(self, other: Self, fraction: f32) -> Self {
        Self::from_unit(self.to_unit().lerp(other.to_unit(), fraction))
    }

    /// The WCAG contrast ratio, from 1 to 21.
    pub(crate) fn compute_contrast(self, other: Self) -> f32 {
        let [a, b] = [self, other]
            .map(|color| color.to_linear().dot(Vec3::new(0.2126, 0.7152, 0.0722)) + 0.05);
        a.max(b) / a.min(b)
    }

    pub(crate) fn is_light(self) -> bool {
        self.compute_contrast(Self::BLACK) > self.compute_contrast(Self::WHITE)
    }
}

/// The sRGB transfer function as a lookup table.
pub(crate) struct SrgbDecoder([f32; 256]);

impl SrgbDecoder {
    pub fn get() -> &'static Self {
        static DECODER: LazyLock<SrgbDecoder> = LazyLock::new(|| {
            SrgbDecoder(std::array::from_fn(|byte| {
                let c = byte as f32 / 255.0;
                if c <= 0.04045 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) }
            }))
        });
        &DECODER
    }

    #[inline(always)]
    pub fn decode(&self, Rgb([r, g, b]): Rgb) -> Vec3 {
        Vec3::new(self.0[usize::from(r)], self.0[usize::from(g)], self.0[usize::from(b)])
    }
}

pub(crate) fn convert_linear_to_oklab(linear: Vec3) -> Vec3 {
    OKLAB_FROM_LMS * (LMS_FROM_LINEAR * linear).map(libm::cbrtf)
}

pub(crate) fn convert_oklab_to_linear(lab: Vec3) -> Vec3 {
    let root = OKLAB_FROM_LMS.inverse() * lab;
    LMS_FROM_LINEAR.inverse() * (root * root * root)
}

pub(crate) fn compute_chroma(lab: Vec3) -> f32 {
    lab.with_x(0.0).length()
}

const NAMES: &[(&str, u32)] = &[
    ("black", 0x000000),
    ("white", 0xffffff),
    ("gray", 0x808080),
    ("grey", 0x808080),
    ("silver", 0xc0c0c0),
    ("brown", 0xa52a2a),
    ("maroon", 0x800000),
    ("olive", 0x808000),
    ("lime", 0x00ff00),
    ("teal", 0x008080),
    ("navy", 0x000080),
    ("violet", 0xee82ee),
    ("red", 0xff0000),
    ("orange", 0xffa500),
    ("yellow", 0xffff00),
    ("gold", 0xffd700),
    ("green", 0x008000),
    ("cyan", 0x00ffff),
    ("blue", 0x0000ff),
    ("purple", 0x800080),
    ("magenta", 0xff00ff),
    ("pink", 0xffc0cb),
];

impl FromStr for Rgb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some(&(_, code)) = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            return Ok(Self::from_hex(code));
        }
        let digits = text.strip_prefix('#').unwrap_or(text).chars();
        let digits: Option<Vec<u8>> = digits.map(|c| Some(c.to_digit(16)? as u8)).collect();
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r * 17, g * 17, b * 17])),
            Some(&[r, r2, g, g2, b, b2]) => Ok(Self([r * 16 + r2, g * 16 + g2, b * 16 + b2])),
            _ => Err(invalid!("`{text}` is not a colour: write one such as `ff8800` or `orange`")),
        }
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

/// The index of the first of the Oklab `choices` that is nearest to `color`.
pub(crate) fn find_nearest_color(color: Vec3, choices: impl IntoIterator<Item = Vec3>) -> usize {
    let distances = choices.into_iter().map(|choice| choice.distance_squared(color));
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}
