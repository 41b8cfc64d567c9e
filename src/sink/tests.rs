use super::*;
use crate::{Cell, Clip, Frame, Painter, Palette, Result, Rgb, Size};

const SIZE: Size = Size { cols: 4, rows: 2 };

fn create_clip() -> Clip {
    Clip::new(
        SIZE,
        2,
        25.0,
        Palette::new(Rgb::BLACK, Rgb::from_hex(0xffffff), [Rgb::from_hex(0xff0000)]),
    )
}

fn create_frame(size: Size, ink: u8, paper: u8) -> Frame {
    let mut frame = Frame::blank(size);
    frame.cells_mut().fill(Cell { glyph: '#', ink, paper });
    frame
}

/// Frames that do not match the clip, each with a part of the expected error message.
fn create_invalid_frames() -> [(Frame, &'static str); 5] {
    [
        (create_frame(Size { cols: 40, rows: 20 }, 1, 0), "40x20"),
        (create_frame(Size { cols: 2, rows: 4 }, 1, 0), "2x4"),
        (Frame::default(), "0x0"),
        (create_frame(SIZE, 3, 0), "of 3"),
        (create_frame(SIZE, 1, 255), "of 255"),
    ]
}

fn create_sinks(clip: &Clip) -> Result<Vec<Box<dyn Sink>>> {
    Ok(vec![
        Box::new(AnsiSink::new(clip, Vec::new())),
        Box::new(CastSink::new(clip, Vec::new())?),
        Box::new(GifSink::new(clip, Vec::new())?),
        Box::new(HtmlSink::new(clip, Vec::new())?),
        Box::new(JsonSink::new(clip, Vec::new())?),
        Box::new(PngSink::new(clip, Vec::new())?),
        Box::new(SvgSink::new(clip, Vec::new())?),
        Box::new(TerminalSink::new(clip, Vec::new())),
    ])
}

#[test]
fn sinks_reject_invalid_frames_and_remain_usable() {
    let valid_frame = create_frame(SIZE, 2, 2);
    for mut sink in create_sinks(&create_clip()).unwrap() {
        sink.frame(&valid_frame).unwrap();
        for (frame, expected) in create_invalid_frames() {
            let message = sink.frame(&frame).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
            assert!(sink.frames(&[frame, valid_frame.clone()]).is_err());
        }
        sink.frame(&valid_frame).unwrap();
        sink.finish().unwrap();
    }
}

#[test]
fn painter_rejects_invalid_frames() {
    let mut painter = Painter::new(&create_clip()).unwrap();
    for (frame, expected) in create_invalid_frames() {
        let message = painter.paint(&frame).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
