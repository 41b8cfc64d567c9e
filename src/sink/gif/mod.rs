//! Animated GIF output. Each frame stores only the cells that changed, and the frames of a batch
//! are compressed in parallel.

mod bit_writer;
mod dictionary;
mod lzw;
mod patch;

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Repeat};

use crate::error::invalid;
use crate::frame::FrameFormat;
use crate::{Clip, Error, Frame, Painter, Result, Sink, parallel};
use lzw::LzwEncoder;
use patch::Patch;

const CENTISECONDS_PER_SECOND: u32 = 100;
/// Browsers play a delay under two centiseconds as ten.
const MAX_FPS: f64 = 50.0;

/// Writes a GIF whose every frame decodes to exactly what [`Painter`] paints.
pub struct GifSink<W: Write> {
    encoder: Option<Encoder<W>>,
    clip: Clip,
    workers: Vec<Worker>,
    encoded_frames: Vec<Result<gif::Frame<'static>>>,
    /// The previous frame. It is blank at the start, and throughout a transparent clip.
    previous_frame: Frame,
    next_index: usize,
}

struct Worker {
    painter: Painter,
    patch: Patch,
    lzw: LzwEncoder,
}

impl<W: Write> GifSink<W> {
    /// A sink that writes to `out`, starting with the header.
    pub fn new(clip: &Clip, out: W) -> Result<Self> {
        let clip = &clip.merge_static_frames();
        if clip.fps > MAX_FPS && clip.frames > 1 {
            return Err(invalid!(
                "a GIF plays at most {MAX_FPS} frames a second, but `fps` is {}",
                clip.fps
            ));
        }
        let workers = parallel::create_workers(|| {
            let painter = Painter::new(clip)?;
            let lzw = LzwEncoder::new(painter.colors().len() + 1);
            Ok(Worker { painter, patch: Patch::default(), lzw })
        });
        let workers = workers.into_iter().collect::<Result<Vec<_>>>()?;

        // An extra entry is the transparent index, which keeps the previous frame's pixel.
        let painter = &workers[0].painter;
        let colors = painter.colors().iter().chain(&painter.colors()[..1]);
        let color_table: Vec<u8> = colors.flat_map(|color| color.0).collect();
        let (width, height) = painter.size();
        let mut encoder = Encoder::new(out, width as u16, height as u16, &color_table)
            .map_err(convert_encoding_error)?;
        // GIF stores the number of repetitions after the first loop.
        match clip.loops {
            0 => encoder.set_repeat(Repeat::Infinite).map_err(convert_encoding_error)?,
            1 => {}
            loop_count => encoder
                .set_repeat(Repeat::Finite(loop_count - 1))
                .map_err(convert_encoding_error)?,
        }
        if let Some(title) = &clip.title {
            let comment = gif::Extension::Comment.into();
            encoder
                .write_raw_extension(comment, &[title.as_bytes()])
                .map_err(convert_encoding_error)?;
        }
        let previous_frame = Frame::blank(clip.size);
        Ok(Self {
            encoder: Some(encoder),
            clip: clip.clone(),
            workers,
            encoded_frames: Vec::new(),
            previous_frame,
            next_index: 0,
        })
    }
}

impl Worker {
    fn encode_frame(
        &mut self,
        clip: &Clip,
        index: usize,
        previous: &Frame,
        frame: &Frame,
    ) -> Result<gif::Frame<'static>> {
        // The first frame, and each transparent one, is painted on the background, which is index 0.
        let transparent_index =
            if index == 0 || clip.transparent { 0 } else { self.painter.colors().len() as u8 };
        self.patch.update(&mut self.painter, previous, frame, index == 0)?;
        let rect = self.patch.rect;
        Ok(gif::Frame {
            delay: clip.get_duration_ticks(index, CENTISECONDS_PER_SECOND) as u16,
            dispose: if clip.transparent {
                DisposalMethod::Background
            } else {
                DisposalMethod::Keep
            },
            transparent: (index > 0 || clip.transparent).then_some(transparent_index),
            left: rect.left as u16,
            top: rect.top as u16,
            width: rect.width as u16,
            height: rect.height as u16,
            buffer: self.lzw.compress(self.patch.iter_segments(), transparent_index).into(),
            ..gif::Frame::default()
        })
    }
}

impl<W: Write> Sink for GifSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.frames(std::slice::from_ref(frame))
    }

    fn frames(&mut self, frames: &[Frame]) -> Result<()> {
        let frame_format = FrameFormat::from_clip(&self.clip);
        frames.iter().try_for_each(|frame| frame_format.check_frame(frame))?;
        // A clip without motion is stored as its first frame.
        let frames =
            if self.clip.moves { frames } else { &frames[..frames.len().min(1 - self.next_index)] };
        let clip = &self.clip;
        let previous_frame = &self.previous_frame;
        let first_index = self.next_index;
        self.encoded_frames.resize_with(frames.len(), || Ok(gif::Frame::default()));
        parallel::for_each_with_worker(
            &mut self.workers,
            self.encoded_frames.iter_mut().enumerate(),
            |worker, (offset, image)| {
                let previous = if offset == 0 || clip.transparent {
                    previous_frame
                } else {
                    &frames[offset - 1]
                };
                *image = worker.encode_frame(clip, first_index + offset, previous, &frames[offset]);
            },
        );
        let encoder =
            self.encoder.as_mut().ok_or_else(|| invalid!("the GIF is already finished"))?;
        for image in self.encoded_frames.drain(..) {
            encoder.write_lzw_pre_encoded_frame(&image?).map_err(convert_encoding_error)?;
        }
        if let Some(frame) = frames.last().filter(|_| !self.clip.transparent) {
            self.previous_frame.clone_from(frame);
        }
        self.next_index += frames.len();
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(encoder) = self.encoder.take() {
            encoder.into_inner().map_err(convert_encoding_error)?.flush()?;
        }
        Ok(())
    }
}

fn convert_encoding_error(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
