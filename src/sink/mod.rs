//! Output encoders. A *sink* consumes frames, and does not depend on geometry.

mod ansi;
#[cfg(feature = "formats")]
mod cast;
#[cfg(feature = "formats")]
mod codec;
#[cfg(feature = "formats")]
mod compare;
#[cfg(feature = "formats")]
mod gif;
#[cfg(feature = "formats")]
mod html;
mod interface;
#[cfg(feature = "formats")]
mod json;
#[cfg(feature = "formats")]
mod markup;
#[cfg(feature = "formats")]
mod png;
#[cfg(feature = "formats")]
mod svg;
pub mod terminal;
#[cfg(all(test, feature = "formats"))]
mod tests;
mod text;
#[cfg(feature = "formats")]
mod video;

pub use ansi::AnsiSink;
pub use interface::Sink;
pub use terminal::TerminalSink;
pub use text::TextSink;

#[cfg(feature = "formats")]
pub use self::{
    cast::CastSink,
    codec::Codec,
    gif::GifSink,
    html::HtmlSink,
    json::JsonSink,
    png::PngSink,
    svg::SvgSink,
    video::{Video, VideoSink},
};
#[cfg(feature = "formats")]
pub(crate) use {
    codec::{CODECS, Capability},
    compare::has_same_bytes,
};

/// Implements `Debug` to print only the type's name, so that the writer need not be `Debug`.
macro_rules! impl_opaque_debug {
    ($($sink:ident)*) => {$(
        impl<W: std::io::Write> std::fmt::Debug for $sink<W> {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.debug_struct(stringify!($sink)).finish_non_exhaustive()
            }
        }
    )*};
}

impl_opaque_debug! { AnsiSink TerminalSink TextSink }
#[cfg(feature = "formats")]
impl_opaque_debug! { CastSink GifSink HtmlSink JsonSink PngSink SvgSink VideoSink }
