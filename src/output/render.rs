//! Step 2 of the executor: rendering each group once, and encoding it for all its outputs.
//!
//! A *storage* receives the encoded bytes: temporary files, or memory on the web page.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

use rayon::prelude::*;

use super::group::Content;
use super::numbering::Numbering;
use super::plan::{OutputReport, Plan, PlannedGroup, WriteMode};
use super::target::Output;
use crate::error::InFile;
use crate::golden::GoldenSink;
use crate::staging::{StagedFile, Writer};
use crate::{Clip, Frame, Result, Sink};

/// Outputs whose temporary files are complete. Dropping this removes those files.
#[derive(Debug)]
pub struct RenderedOutputs {
    pub(super) outputs: Vec<StagedOutput>,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) write_mode: WriteMode,
}

/// An output and its staged files, in frame order.
#[derive(Debug)]
pub(super) struct StagedOutput {
    pub report: OutputReport,
    pub files: Vec<StagedFile>,
}

/// Renders the outputs of `plan` to temporary files. `create_observer` is called for each group that
/// is rendered, and may return a sink that also receives its frames, such as a progress bar.
pub fn render_outputs(
    plan: Plan,
    mut create_observer: impl FnMut(&Clip) -> Result<Option<Box<dyn Sink>>>,
) -> Result<RenderedOutputs> {
    let create_file = match plan.write_mode {
        WriteMode::Never => StagedFile::create_for_comparison,
        WriteMode::Always | WriteMode::IfChanged => StagedFile::create,
    };
    // Every file is opened first, so that an unwritable path fails before any rendering.
    let mut encoders = Vec::new();
    for PlannedGroup { content, reports, .. } in &plan.groups {
        let outputs = reports.iter().filter(|report| report.is_write());
        let outputs = outputs.map(|report| &report.output);
        encoders.push(GroupEncoder::new(content, outputs, &create_file)?);
    }
    let mut file_lists = Vec::new();
    for (group, encoder) in plan.groups.iter().zip(encoders) {
        if group.is_forced || !encoder.streams.is_empty() {
            let mut observer = create_observer(group.content.clip())?;
            file_lists.extend(encoder.encode_content(observer.as_deref_mut())?);
        }
    }

    let mut file_lists = file_lists.into_iter();
    let mut outputs = Vec::new();
    for report in plan.groups.into_iter().flat_map(|group| group.reports) {
        let files = if report.is_write() { file_lists.next() } else { None };
        outputs.push(StagedOutput { report, files: files.unwrap_or_default() });
    }
    Ok(RenderedOutputs { outputs, inputs: plan.inputs, write_mode: plan.write_mode })
}

/// Renders one output that is not numbered to memory. `observer` also receives the frames.
pub fn render_to_memory(
    content: &Content,
    output: &Output,
    observer: &mut dyn Sink,
) -> Result<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    let create_file = |_: &Path| Ok(((), Box::new(ChannelWriter(sender.clone())) as Writer));
    GroupEncoder::new(content, [output], &create_file)?.encode_content(Some(observer))?;
    Ok(receiver.try_iter().flatten().collect())
}

/// Creates the storage for a path, and returns a handle to it and its writer.
type CreateFile<'a, F> = &'a (dyn Fn(&Path) -> Result<(F, Writer)> + Sync);

/// A sink that forwards frames to every output of a group. `F` is the storage's handle to a file.
struct GroupEncoder<'a, F> {
    content: &'a Content,
    create_file: CreateFile<'a, F>,
    streams: Vec<OutputStream<'a, F>>,
}

struct OutputStream<'a, F> {
    output: &'a Output,
    /// `None` for a numbered output, and after a pipe has been closed.
    sink: Option<Box<dyn Sink + Send>>,
    files: Vec<F>,
}

impl<'a, F: Send> GroupEncoder<'a, F> {
    fn new(
        content: &'a Content,
        outputs: impl IntoIterator<Item = &'a Output>,
        create_file: CreateFile<'a, F>,
    ) -> Result<Self> {
        let mut streams = Vec::new();
        for output in outputs {
            streams.push(OutputStream::open(output, content, create_file).in_file(&output.path)?);
        }
        Ok(Self { content, create_file, streams })
    }

    /// Encodes every frame, and returns the files of each output. They are closed, which frees their
    /// buffers and lets Windows rename them.
    fn encode_content(mut self, observer: Option<&mut (dyn Sink + '_)>) -> Result<Vec<Vec<F>>> {
        let content = self.content;
        let mut sinks: Vec<&mut dyn Sink> = vec![&mut self];
        if let Some(observer) = observer {
            sinks.push(observer);
        }
        match content {
            Content::Animation(scene) => scene.record(&mut sinks)?,
            Content::Still(_, frame) => {
                for sink in sinks {
                    sink.frame(frame)?;
                    sink.finish()?;
                }
            }
        }
        Ok(self.streams.into_iter().map(|stream| stream.files).collect())
    }

    /// Calls `action` on each open sink. A closed pipe is an error only if it is the only output.
    fn for_each_sink(&mut self, action: impl Fn(&mut dyn Sink) -> Result<()>) -> Result<()> {
        let has_other_outputs = self.streams.len() > 1;
        for stream in &mut self.streams {
            let Some(sink) = stream.sink.as_deref_mut() else { continue };
            match action(sink) {
                Err(error) if error.is_closed_pipe() && has_other_outputs => stream.sink = None,
                result => result.in_file(&stream.output.path)?,
            }
        }
        Ok(())
    }
}

impl<F: Send> Sink for GroupEncoder<'_, F> {
    fn frame(&mut self, frame: &Frame) -> Result<()> {
        self.frames(std::slice::from_ref(frame))
    }

    fn frames(&mut self, frames: &[Frame]) -> Result<()> {
        for stream in &mut self.streams {
            if let Some(numbering) = &stream.output.numbering {
                stream.write_numbered(numbering, self.content.clip(), frames, self.create_file)?;
            }
        }
        self.for_each_sink(|sink| sink.frames(frames))
    }

    fn finish(&mut self) -> Result<()> {
        self.for_each_sink(|sink| sink.finish())
    }
}

impl<'a, F: Send> OutputStream<'a, F> {
    fn open(output: &'a Output, content: &Content, create_file: CreateFile<F>) -> Result<Self> {
        if output.is_numbered() {
            return Ok(Self { output, sink: None, files: Vec::new() });
        }
        let (file, writer) = create_file(&output.path)?;
        let sink = match content.as_scene().filter(|_| output.is_golden()) {
            Some(scene) => Box::new(GoldenSink::new(scene, &output.path, writer)?),
            None => (output.format.to_codec()?.create_sink)(content.clip(), writer)?,
        };
        Ok(Self { output, sink: Some(sink), files: vec![file] })
    }

    /// Writes each of `frames` to the next numbered file, in parallel.
    fn write_numbered(
        &mut self,
        numbering: &Numbering,
        clip: &Clip,
        frames: &[Frame],
        create_file: CreateFile<F>,
    ) -> Result<()> {
        let codec = self.output.format.to_codec().in_file(&self.output.path)?;
        let still_clip = Clip { frames: 1, ..clip.clone() };
        let first_index = self.files.len();
        let write_file = |path: &Path, frame| -> Result<F> {
            let (file, writer) = create_file(path)?;
            let mut sink = (codec.create_sink)(&still_clip, writer)?;
            sink.frame(frame)?;
            sink.finish()?;
            Ok(file)
        };
        let results = frames.par_iter().enumerate().map(|(offset, frame)| {
            let path = numbering.format_path(first_index + offset);
            write_file(&path, frame).in_file(&path)
        });
        // Collecting first makes the reported error independent of thread timing.
        for result in results.collect::<Vec<_>>() {
            self.files.push(result?);
        }
        Ok(())
    }
}

/// A writer that a sink can own, while the receiver keeps the bytes.
struct ChannelWriter(Sender<Vec<u8>>);

impl Write for ChannelWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
