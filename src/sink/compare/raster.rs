//! Comparing GIF and PNG files by their pixels, frame delays, play count and title.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::time::Duration;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageResult, Limits, RgbaImage};

use super::stream::{are_sequences_equal, compare_bytes_or_decoded};

/// Encoders round frame delays to different fractions of a second.
const DELAY_TOLERANCE: Duration = Duration::from_micros(500);

pub fn is_same_gif(existing: &File, rendered: &File) -> bool {
    compare_animations([existing, rendered], |mut file| {
        // `image` does not distinguish a single play from an infinite loop.
        let header = gif::Decoder::new(BufReader::new(file)).map_err(io::Error::other)?;
        let play_count = match header.repeat() {
            gif::Repeat::Infinite => 0,
            gif::Repeat::Finite(repeats) => u32::from(repeats) + 1,
        };
        file.rewind()?;
        let title = read_gif_comment(BufReader::new(file))?;
        file.rewind()?;
        let mut decoder = GifDecoder::new(BufReader::new(file))?;
        decoder.set_limits(Limits::default())?;
        Ok(DecodedAnimation {
            size: decoder.dimensions(),
            play_count,
            title,
            frames: decoder.into_frames(),
        })
    })
}

/// Reads the comment extensions before the first frame, which hold the title. The `gif` crate skips
/// them.
fn read_gif_comment(mut reader: impl Read) -> io::Result<Vec<u8>> {
    const EXTENSION_INTRODUCER: u8 = 0x21;
    const COMMENT_LABEL: u8 = 0xfe;
    const HEADER_SIZE: usize = 13;
    const FLAGS_OFFSET: usize = 10;

    let flags = read_bytes(&mut reader, HEADER_SIZE)?[FLAGS_OFFSET];
    let has_color_table = flags & 0x80 != 0;
    if has_color_table {
        let color_count = 2 << (flags & 0x07);
        read_bytes(&mut reader, 3 * color_count)?;
    }
    let mut comment = Vec::new();
    while read_byte(&mut reader)? == EXTENSION_INTRODUCER {
        let label = read_byte(&mut reader)?;
        while let block_size @ 1.. = read_byte(&mut reader)? {
            let block = read_bytes(&mut reader, block_size.into())?;
            if label == COMMENT_LABEL {
                comment.extend(block);
            }
        }
    }
    Ok(comment)
}

fn read_byte(reader: &mut impl Read) -> io::Result<u8> {
    Ok(read_bytes(reader, 1)?[0])
}

fn read_bytes(reader: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Compares still or animated PNG files.
pub fn is_same_png(existing: &File, rendered: &File) -> bool {
    compare_animations([existing, rendered], |mut file| {
        let header =
            png::Decoder::new(BufReader::new(file)).read_info().map_err(io::Error::other)?;
        let play_count = header.info().animation_control.map(|animation| animation.num_plays);
        let title_chunk = header.info().utf8_text.iter().find(|chunk| chunk.keyword == "Title");
        let title = title_chunk.and_then(|chunk| chunk.get_text().ok()).unwrap_or_default();
        file.rewind()?;
        let decoder = PngDecoder::with_limits(BufReader::new(file), Limits::default())?;
        let size = decoder.dimensions();
        let frames = if play_count.is_some() {
            decoder.apng()?.into_frames()
        } else {
            let decode_still =
                || Ok(image::Frame::new(DynamicImage::from_decoder(decoder)?.into()));
            Frames::new(Box::new(std::iter::once_with(decode_still)))
        };
        Ok(DecodedAnimation {
            size,
            play_count: play_count.unwrap_or(1),
            title: title.into(),
            frames,
        })
    })
}

struct DecodedAnimation<'a> {
    size: (u32, u32),
    /// 0 means an infinite loop.
    play_count: u32,
    /// Empty if it has none.
    title: Vec<u8>,
    frames: Frames<'a>,
}

struct TimedFrame {
    image: RgbaImage,
    delay: Duration,
}

impl TimedFrame {
    /// Clears the colour of fully transparent pixels, which is not visible.
    fn from_frame(frame: image::Frame) -> Self {
        let delay = frame.delay().into();
        let mut image = frame.into_buffer();
        for pixel in image.pixels_mut().filter(|pixel| pixel[3] == 0) {
            pixel.0 = [0; 4];
        }
        Self { image, delay }
    }

    fn is_equivalent(&self, other: &Self) -> bool {
        self.image == other.image && self.delay.abs_diff(other.delay) < DELAY_TOLERANCE
    }
}

fn compare_animations(
    files: [&File; 2],
    decode: fn(&File) -> ImageResult<DecodedAnimation>,
) -> bool {
    compare_bytes_or_decoded(files, |files| {
        let [Ok(existing), Ok(rendered)] = files.map(decode) else { return false };
        existing.size == rendered.size
            && existing.play_count == rendered.play_count
            && existing.title == rendered.title
            && are_sequences_equal(
                merge_repeated_frames(existing.frames),
                merge_repeated_frames(rendered.frames),
                TimedFrame::is_equivalent,
            )
    })
}

/// Merges each run of identical frames into one, with the sum of their delays.
fn merge_repeated_frames(frames: Frames) -> impl Iterator<Item = ImageResult<TimedFrame>> {
    let mut frames = frames.map(|frame| frame.map(TimedFrame::from_frame)).peekable();
    std::iter::from_fn(move || {
        Some(frames.next()?.map(|mut merged| {
            while let Some(Ok(repeated)) =
                frames.next_if(|next| next.as_ref().is_ok_and(|frame| frame.image == merged.image))
            {
                merged.delay += repeated.delay;
            }
            merged
        }))
    })
}
