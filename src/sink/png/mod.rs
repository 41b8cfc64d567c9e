//! PNG and APNG output. Each frame stores only the cells that changed, and the frames of a batch
//! are compressed in parallel.
//!
//! The *default image* is what a decoder without APNG support displays.

mod patch;

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use png::chunk::{self, ChunkType};

use crate::error::invalid;
use crate::frame::FrameFormat;
use crate::pixels::PixelRect;
use crate::{Clip, Frame, Painter, Result, Sink, parallel};
use patch::Patch;

/// Writes what [`Painter`] paints as a PNG, which is animated if the clip has several frames. In
/// a transparent clip, the antialiased edges of glyphs are translucent.
pub struct PngSink<W: Write> {
    writer: Option<png::Writer<W>>,
    clip: Clip,
    workers: Vec<Worker>,
    previous_frame: Option<Frame>,
    next_index: usize,
    /// Buffers the frames if the last one is the default image, which must be written first.
    deferred_images: Option<Vec<EncodedImage>>,
}

struct Worker {
    painter: Painter,
    patch: Patch,
}

impl Worker {
    fn encode_frame(
        &mut self,
        clip: &Clip,
        previous: Option<&Frame>,
        frame: &Frame,
    ) -> Result<EncodedImage> {
        let rect = self.patch.update(&mut self.painter, clip, previous, frame)?;
        let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
        zlib.write_all(self.patch.scanlines())?;
        Ok(EncodedImage { rect, data: zlib.finish()? })
    }
}

#[derive(Default)]
struct EncodedImage {
    rect: PixelRect,
    /// The zlib-compressed scanlines.
    data: Vec<u8>,
}

impl<W: Write> PngSink<W> {
    /// A sink that writes to `out`, starting with the header.
    pub fn new(clip: &Clip, out: W) -> Result<Self> {
        let clip = &clip.merge_static_frames();
        clip.check_browser_frame_rate("an APNG")?;
        let workers = parallel::create_workers(|| {
            let painter = Painter::new(clip)?;
            Ok(Worker { painter, patch: Patch::default() })
        });
        let workers = workers.into_iter().collect::<Result<Vec<_>>>()?;

        let (width, height) = workers[0].painter.size();
        let mut encoder = png::Encoder::new(out, width as u32, height as u32);
        let colors = patch::build_palette(&workers[0].painter, clip);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(colors.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
        if let Some(last_translucent) = colors.iter().rposition(|color| color[3] < u8::MAX) {
            encoder.set_trns(
                colors[..=last_translucent].iter().map(|color| color[3]).collect::<Vec<_>>(),
            );
        }
        if let Some(title) = &clip.title {
            encoder
                .add_itxt_chunk("Title".into(), title.clone())
                .map_err(convert_encoding_error)?;
        }
        let writer = Some(encoder.write_header().map_err(convert_encoding_error)?);
        let deferred_images = (clip.still() > 0).then(Vec::new);
        let mut sink = Self {
            writer,
            clip: clip.clone(),
            workers,
            previous_frame: None,
            next_index: 0,
            deferred_images,
        };
        if clip.frames > 1 {
            sink.write_chunk(chunk::acTL, &[clip.frames, clip.loops.into()], &[])?;
        }
        Ok(sink)
    }

    /// Writes a chunk of `integers`, each as a big-endian `u32`, followed by `trailing_bytes`.
    fn write_chunk(
        &mut self,
        chunk_type: ChunkType,
        integers: &[usize],
        trailing_bytes: &[u8],
    ) -> Result<()> {
        let mut data: Vec<_> =
            integers.iter().flat_map(|&integer| (integer as u32).to_be_bytes()).collect();
        data.extend(trailing_bytes);
        let writer = self.writer.as_mut().ok_or_else(|| invalid!("the PNG is already finished"))?;
        writer.write_chunk(chunk_type, &data).map_err(convert_encoding_error)
    }

    /// Every chunk of the animation has a sequence number, except for the default image's pixels.
    fn write_image(&mut self, image: &EncodedImage) -> Result<()> {
        let index = self.next_index;
        self.next_index += 1;
        let sequence_number = 2 * index + usize::from(self.clip.still() > 0);
        if self.clip.frames > 1 {
            let PixelRect { left, top, width, height } = image.rect;
            let integers = [sequence_number.saturating_sub(1), width, height, left, top];
            let blend = if patch::is_overlay(&self.clip, index) {
                png::BlendOp::Over
            } else {
                png::BlendOp::Source
            };
            let delay = compute_delay(&self.clip, index);
            let trailing_bytes = [
                delay.numerator.to_be_bytes(),
                delay.denominator.to_be_bytes(),
                [png::DisposeOp::None as u8, blend as u8],
            ];
            self.write_chunk(chunk::fcTL, &integers, trailing_bytes.as_flattened())?;
        }
        match sequence_number {
            0 => self.write_chunk(chunk::IDAT, &[], &image.data),
            _ => self.write_chunk(chunk::fdAT, &[sequence_number], &image.data),
        }
    }
}

/// The duration of a frame in seconds, as a fraction.
struct FrameDelay {
    numerator: u16,
    denominator: u16,
}

/// Browsers truncate delays to whole milliseconds, so rounding to those must not accumulate.
fn compute_delay(clip: &Clip, index: usize) -> FrameDelay {
    for denominator in [1000_u16, 100, 1] {
        if let Ok(numerator) = clip.get_duration_ticks(index, denominator.into()).try_into() {
            return FrameDelay { numerator, denominator };
        }
    }
    FrameDelay { numerator: u16::MAX, denominator: 1 }
}

impl<W: Write> Sink for PngSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.frames(std::slice::from_ref(frame))
    }

    fn frames(&mut self, frames: &[Frame]) -> Result<()> {
        let frame_format = FrameFormat::from_clip(&self.clip);
        frames.iter().try_for_each(|frame| frame_format.check_frame(frame))?;
        // A clip without motion is stored as its first frame.
        let frames =
            if self.clip.moves { frames } else { &frames[..frames.len().min(1 - self.next_index)] };
        let mut images: Vec<_> = frames.iter().map(|_| Ok(EncodedImage::default())).collect();
        let clip = &self.clip;
        let previous_frame = self.previous_frame.as_ref();
        parallel::for_each_with_worker(
            &mut self.workers,
            images.iter_mut().enumerate(),
            |worker, (offset, image)| {
                *image = worker.encode_frame(
                    clip,
                    frames[..offset].last().or(previous_frame),
                    &frames[offset],
                );
            },
        );
        for image in images {
            match &mut self.deferred_images {
                Some(deferred_images) => deferred_images.push(image?),
                None => self.write_image(&image?)?,
            }
        }
        self.previous_frame = frames.last().cloned().or(self.previous_frame.take());
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let (Some(deferred_images), Some(previous_frame)) =
            (self.deferred_images.take(), &self.previous_frame)
        {
            let default_image = self.workers[0].encode_frame(&self.clip, None, previous_frame)?;
            self.write_chunk(chunk::IDAT, &[], &default_image.data)?;
            deferred_images.iter().try_for_each(|image| self.write_image(image))?;
        }
        self.writer.take().map_or(Ok(()), |writer| writer.finish().map_err(convert_encoding_error))
    }
}

fn convert_encoding_error(error: png::EncodingError) -> crate::Error {
    match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
