//! The table of output formats.

use super::compare::{self, Comparator};
use super::video::{Video, VideoSink};
use super::{
    cast::CastSink, gif::GifSink, html::HtmlSink, json::JsonSink, png::PngSink, svg::SvgSink,
};
use crate::staging::Writer;
use crate::{AnsiSink, Clip, Result, Sink, TextSink};
use Capability::{Ffmpeg, HtmlImage, MergesStaticFrames, Picture, SizeBudget, Vector};

/// A property of a format that affects how its outputs are planned or reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Capability {
    /// It is viewed as a picture, so no terminal size limits its grid.
    Picture,
    /// A browser displays it in an `<img>` element.
    HtmlImage,
    /// It stores a clip without motion as a single frame.
    MergesStaticFrames,
    /// Its size can be limited by a budget.
    SizeBudget,
    /// Its size does not depend on its dimensions in pixels.
    Vector,
    /// ffmpeg encodes it.
    Ffmpeg(Video),
}

/// An output format that encodes frames.
#[derive(Debug)]
pub struct Codec {
    /// Its name, which is also its extension.
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) capabilities: &'static [Capability],
    pub(crate) create_sink: fn(&Clip, Writer) -> Result<Box<dyn Sink + Send>>,
    /// How `--check` compares two files. It is `None` for video.
    pub(crate) comparator: Option<Comparator>,
}

macro_rules! codecs {
    (|$clip:ident, $out:ident| $($name:literal $description:literal $capabilities:tt $sink:expr, $comparator:expr;)*) => {
        pub(crate) const CODECS: &[Codec] = &[$(Codec {
            name: $name,
            description: $description,
            capabilities: &$capabilities,
            #[allow(unused_variables)]
            create_sink: |$clip, $out| Ok(Box::new($sink)),
            // A browser has no files to check, and need not download the decoders.
            comparator: if cfg!(target_family = "wasm") { None } else { $comparator },
        }),*];
    };
}

codecs! { |clip, out|
    "txt" "Plain text, with a form feed between frames" [] TextSink::new(out), Some(compare::has_same_lines);
    "cast" "An asciinema recording" [] CastSink::new(clip, out)?, Some(compare::is_same_cast);
    "gif" "An animated GIF" [Picture, HtmlImage, MergesStaticFrames, SizeBudget]
        GifSink::new(clip, out)?, Some(compare::is_same_gif);
    "png" "A PNG, animated if there are several frames" [Picture, HtmlImage, MergesStaticFrames, SizeBudget]
        PngSink::new(clip, out)?, Some(compare::is_same_png);
    "apng" "The same, under its other extension" [Picture, HtmlImage, MergesStaticFrames, SizeBudget]
        PngSink::new(clip, out)?, Some(compare::is_same_png);
    "svg" "An SVG, animated with CSS" [Picture, HtmlImage, MergesStaticFrames, SizeBudget, Vector]
        SvgSink::new(clip, out)?, Some(compare::is_same_svg);
    "html" "A page with selectable text and a player" [Picture]
        HtmlSink::new(clip, out)?, Some(compare::is_same_html);
    "ans" "Text with colour escapes, laid out like txt" []
        AnsiSink::new(clip, out), Some(compare::has_same_lines);
    "json" "Frames, colours and timing, for your own player" []
        JsonSink::new(clip, out)?, Some(compare::has_same_lines);
    "mp4" "H.264 video, through ffmpeg" [Picture, Ffmpeg(Video::Mp4)]
        VideoSink::new(clip, Video::Mp4, out)?, None;
    "webm" "VP9 video, through ffmpeg" [Picture, Ffmpeg(Video::WebM)]
        VideoSink::new(clip, Video::WebM, out)?, None;
    "webp" "A lossless animated WebP, through ffmpeg" [Picture, HtmlImage, Ffmpeg(Video::WebP)]
        VideoSink::new(clip, Video::WebP, out)?, None;
}

impl Codec {
    /// Fails if the format needs a program that is not installed.
    pub(crate) fn check_available(&self) -> Result<()> {
        self.capabilities.iter().try_for_each(|capability| match capability {
            Ffmpeg(video) => super::video::find_ffmpeg(*video),
            _ => Ok(()),
        })
    }
}
