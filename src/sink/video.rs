//! MP4, WebM and WebP output, encoded by an ffmpeg subprocess.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use crate::error::invalid;
use crate::staging::TemporaryPath;
use crate::{Clip, Error, Frame, Painter, Palette, Result, Sink};

/// The name of the file that ffmpeg writes.
const OUTPUT_FILE_NAME: &str = "video";

/// A format that ffmpeg writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Video {
    /// H.264, which has no transparency.
    Mp4,
    /// VP9.
    WebM,
    /// Lossless animated WebP.
    WebP,
}

impl Video {
    /// The extension, which is also ffmpeg's name for the container.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::WebM => "webm",
            Self::WebP => "webp",
        }
    }

    fn encoder(self) -> &'static str {
        match self {
            Self::Mp4 => "libx264",
            Self::WebM => "libvpx-vp9",
            Self::WebP => "libwebp_anim",
        }
    }

    /// ffmpeg's output options, separated by spaces.
    fn format_output_options(self, clip: &Clip) -> String {
        match self {
            Self::Mp4 => format_yuv_options(clip, "yuv420p") + " -crf 20 -movflags +faststart",
            Self::WebM => {
                let pixel_format = if clip.transparent { "yuva420p" } else { "yuv420p" };
                format_yuv_options(clip, pixel_format) + " -crf 30 -b:v 0 -cpu-used 4 -row-mt 1"
            }
            Self::WebP => format!("-lossless 1 -pix_fmt bgra -loop {}", clip.loops),
        }
    }
}

/// Browsers play only 4:2:0, which needs even dimensions, and guess the colour space if it is not
/// tagged. Newer versions of ffmpeg take the tags from the frames, and not from their options.
fn format_yuv_options(clip: &Clip, pixel_format: &str) -> String {
    let background = clip.palette[Palette::BACKGROUND];
    let opacity = u8::from(!clip.transparent);
    format!(
        "-vf format=rgba,pad=ceil(iw/2)*2:ceil(ih/2)*2:color={background}@{opacity}.0,\
         scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format={pixel_format},\
         setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
         -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
    )
}

/// A palette entry in ffmpeg's `pal8` format: ARGB as a native-endian integer.
fn encode_palette_entry([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    u32::from_be_bytes([a, r, g, b]).to_ne_bytes()
}

/// Pipes what [`Painter`] paints to the `ffmpeg` on the `PATH`.
pub struct VideoSink<W> {
    out: W,
    painter: Painter,
    /// The 256 colours that follow the pixels of each frame.
    palette: Vec<u8>,
    /// The pixels and the palette of the latest frame.
    frame_data: Vec<u8>,
    /// How many times the last frame is repeated at the end.
    hold_frame_count: usize,
    ffmpeg: Child,
    /// ffmpeg's standard error. It is a file, because a full pipe would block ffmpeg.
    stderr_file: File,
    /// Holds the encoded file: finalising these containers needs seeking, which `out` cannot do.
    /// Once this directory is removed, ffmpeg cannot create the file again.
    output_directory: TemporaryPath,
}

/// Fails if there is no ffmpeg to run, or it cannot write `video`.
pub(super) fn find_ffmpeg(video: Video) -> Result<()> {
    static ENCODERS: OnceLock<String> = OnceLock::new();
    if ENCODERS.get().is_none() {
        let output = Command::new("ffmpeg").arg("-encoders").output();
        let listing = output.map_err(|error| describe_spawn_error(&error))?.stdout;
        _ = ENCODERS.set(String::from_utf8_lossy(&listing).into());
    }
    // If ffmpeg prints no list, the check is skipped, and encoding reports its error.
    let encoder = video.encoder();
    let list = ENCODERS.get().filter(|list| list.contains("Encoders:"));
    if list.is_some_and(|list| !list.split_whitespace().any(|word| word == encoder)) {
        return Err(invalid!(
            "this format needs the encoder {encoder}, which your ffmpeg lacks: install a full \
             build, such as Homebrew's `ffmpeg-full`, or write a .gif or .png"
        ));
    }
    Ok(())
}

fn describe_spawn_error(error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "is not on the PATH".into(),
        _ => format!("did not start ({error})"),
    };
    invalid!("this format needs ffmpeg, which {cause}: install it, or write a .gif or .png")
}

impl<W: Write> VideoSink<W> {
    /// Starts ffmpeg. Nothing is written to `out` until the sink finishes.
    pub fn new(clip: &Clip, video: Video, out: W) -> Result<Self> {
        let clip = &Clip { transparent: clip.transparent && video != Video::Mp4, ..clip.clone() };
        if video == Video::WebP {
            clip.check_browser_frame_rate("a WebP")?;
        }
        let painter = Painter::new(clip)?;

        let mut palette: Vec<u8> =
            painter.rgba(clip).into_iter().flat_map(encode_palette_entry).collect();
        palette.resize(256 * 4, 0);

        let (width, height) = painter.size();
        let options = format!(
            "-v error -y -f rawvideo -pix_fmt pal8 -s {width}x{height} -framerate {} -i pipe:0 \
             -c:v {} {} -fflags +bitexact -f {}",
            clip.fps,
            video.encoder(),
            video.format_output_options(clip),
            video.name()
        );
        let output_directory = TemporaryPath::create_directory_in(&std::env::temp_dir())?;
        let stderr_file = tempfile::tempfile()?;
        let ffmpeg = Command::new("ffmpeg")
            .args(options.split(' '))
            .args(
                clip.title.iter().flat_map(|title| ["-metadata".into(), format!("title={title}")]),
            )
            .arg(output_directory.path().join(OUTPUT_FILE_NAME))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(stderr_file.try_clone()?)
            .spawn()
            .map_err(|error| describe_spawn_error(&error))?;
        let is_still = video == Video::WebP && clip.frames == 1;
        let hold_frame_count = if is_still { 0 } else { (clip.hold * clip.fps).round() as usize };
        Ok(Self {
            out,
            painter,
            palette,
            frame_data: Vec::new(),
            hold_frame_count,
            ffmpeg,
            stderr_file,
            output_directory,
        })
    }

    fn send_frame(&mut self) -> Result<()> {
        let pipe = self.ffmpeg.stdin.as_mut();
        let pipe = pipe.ok_or_else(|| invalid!("the video is already finished"))?;
        if pipe.write_all(&self.frame_data).is_err() {
            self.wait_for_exit()?;
            return Err(invalid!("ffmpeg ended before the last frame"));
        }
        Ok(())
    }

    /// Closes ffmpeg's input, and waits for it to exit. Fails with its standard error if it failed.
    fn wait_for_exit(&mut self) -> Result<()> {
        let status = self.ffmpeg.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut stderr = Vec::new();
        self.stderr_file.rewind()?;
        self.stderr_file.read_to_end(&mut stderr)?;
        Err(invalid!("ffmpeg failed ({status}):\n{}", String::from_utf8_lossy(&stderr).trim()))
    }
}

impl<W: Write> Sink for VideoSink<W> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.frame_data = self.painter.paint(frame)?;
        self.frame_data.extend(&self.palette);
        self.send_frame()
    }

    fn finish(&mut self) -> Result<()> {
        (0..self.hold_frame_count).try_for_each(|_| self.send_frame())?;
        self.wait_for_exit()?;
        let output_path = self.output_directory.path().join(OUTPUT_FILE_NAME);
        if !output_path.exists() || io::copy(&mut File::open(output_path)?, &mut self.out)? == 0 {
            return Err(invalid!("ffmpeg wrote nothing"));
        }
        Ok(self.out.flush()?)
    }
}

impl<W> Drop for VideoSink<W> {
    /// Kills ffmpeg, which could otherwise write its file again after it was removed.
    fn drop(&mut self) {
        _ = self.ffmpeg.kill();
        _ = self.ffmpeg.wait();
    }
}
