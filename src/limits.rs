//! Limits on input. Each is well above realistic use, and bounds time and memory.

use crate::{Error, Result};

/// The maximum of a counted quantity.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The quantity, such as "triangles".
    pub what: &'static str,
    /// The largest count that is accepted.
    pub max: u64,
}

impl Limit {
    /// Fails if `found` exceeds the limit.
    pub fn check(self, found: impl TryInto<u64>) -> Result<()> {
        let found = found.try_into().unwrap_or(u64::MAX);
        if found > self.max {
            return Err(Error::Limit { quantity: self.what, found, max: self.max, hint: None });
        }
        Ok(())
    }
}

macro_rules! limits {
    ($($name:ident = $max:expr, $quantity:literal;)*) => {
        $(
            #[doc = concat!("The maximum number of ", $quantity, ".")]
            pub const $name: Limit = Limit { what: $quantity, max: $max };
        )*
        /// Every limit.
        pub const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    COLUMNS = 1_000, "columns";
    ROWS = 500, "rows";
    FRAMES = 1_000_000, "frames";
    PIXELS = 40_000_000, "pixels in a frame";
    PICTURE_SIDE = 65_535, "pixels along a side of a frame";
    FPS = 1_000, "frames a second";
    FRAME_SECONDS = 600, "seconds for one frame";
    LOOPS = 65_535, "loops";
    THREADS = 1_024, "threads";
    OBJECTS = 30, "objects in a scene";
    SCENE_NESTING = 16, "scene files that name each other";
    FONT_SIZE = 256, "pixels of font size";
    RAMP_LENGTH = 256, "characters in a ramp";
    FILE_BYTES = 1 << 30, "bytes in an input file";
    TRIANGLES = 20_000_000, "triangles";
    VERTICES = 20_000_000, "vertices";
    LINES = 20_000_000, "line segments";
    FACE_CORNERS = 100_000, "corners of one face";
    INSTANCES = 1_000_000, "copies of meshes in a model";
    UNPACKED_BYTES = 1 << 30, "bytes unpacked from a compressed file";
    XML_NESTING = 256, "levels of nesting in a 3MF file";
    PART_BYTES = 1 << 27, "bytes in one image, tag or text of a 3MF file";
    PROPERTIES = 20_000_000, "colours and texture coordinates in a 3MF file";
    ANIMATION_NUMBERS = 100_000_000, "numbers in the animations, skins or morph targets of a model";
    TEXTURE_PIXELS = 1 << 28, "pixels in the textures of a model, once shrunk";
    TEXTURE_SIDE = 16_384, "pixels along a side of an image";
    IMAGE_PIXELS = 1 << 27, "pixels in an image";
    SVG_COORDINATE = 1_000_000_000_000, "units in an SVG coordinate";
    SVG_BYTES = 1 << 26, "bytes in an SVG";
    SVG_NESTING = 100, "levels of nesting in an SVG";
    SVG_PARTS = 300_000, "parts in an SVG, counting each use";
    SVG_STYLING = 50_000_000, "steps to apply the styles of an SVG";
    SVG_OVERDRAW = 3_000, "times that an SVG paints its page over";
    CSS_NESTING = 16, "levels of brackets in CSS";
    TEXT_LENGTH = 2_000, "characters of text";
    FORMULA_LENGTH = 10_000, "characters in a formula";
    FORMULA_NESTING = 100, "levels of nesting in a formula";
}
