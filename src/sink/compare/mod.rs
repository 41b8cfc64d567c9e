//! Comparing two files of one format by their decoded content.
//!
//! A *comparator* takes the existing file and the newly rendered one, and returns whether they show
//! the same thing, however each was encoded. A file that cannot be decoded matches nothing.

mod cast;
mod markup;
mod raster;
mod stream;

use std::fs::File;

pub(super) use cast::is_same_cast;
pub(super) use markup::{is_same_html, is_same_svg};
pub(super) use raster::{is_same_gif, is_same_png};
pub(crate) use stream::has_same_bytes;
pub(super) use stream::has_same_lines;

pub(crate) type Comparator = fn(&File, &File) -> bool;
