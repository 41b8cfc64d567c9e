//! LZW compression, optimised for images in which most pixels are transparent.
//!
//! A transparent pixel keeps its colour from the previous frame. A *run* is a sequence of them, and
//! is encoded in a few dictionary lookups whatever its length. A full dictionary stays in use until
//! the compression ratio drops (a deferred clear code).

use super::bit_writer::BitWriter;
use super::dictionary::{Code, Dictionary, MAX_CODES};

/// Codes emitted between compression-ratio checks once the dictionary is full.
const RATIO_CHECK_INTERVAL: usize = 128;
/// The maximum number of pixels encoded before testing whether a check is due.
const MAX_CHUNK_PIXELS: usize = 512;

/// A run of transparent pixels, followed by literal ones.
pub(super) struct Segment<'a> {
    pub run_length: usize,
    pub pixels: &'a [u8],
}

/// The code of a string followed by a run. A `run_length` of 0 marks an empty entry.
#[derive(Clone, Copy, Default)]
struct RunShortcut {
    code: Code,
    run_length: u16,
}

pub(super) struct LzwEncoder {
    dictionary: Dictionary,
    clear_code: Code,
    transparent_index: u8,
    /// The string that has been matched but not emitted.
    current_match: Option<Code>,
    /// The code of the run of each length, starting at 1.
    run_codes: Vec<Code>,
    /// Indexed by the code of the string that precedes the run.
    run_shortcuts: Vec<RunShortcut>,
    monitor: CompressionMonitor,
    writer: BitWriter,
    /// The first entry of the dictionary's log that has not been passed to `writer`.
    first_unwritten: usize,
}

impl LzwEncoder {
    pub fn new(color_count: usize) -> Self {
        Self {
            dictionary: Dictionary::new(),
            clear_code: color_count.next_power_of_two().max(4) as Code,
            transparent_index: 0,
            current_match: None,
            run_codes: Vec::new(),
            run_shortcuts: vec![RunShortcut::default(); MAX_CODES],
            monitor: CompressionMonitor::default(),
            writer: BitWriter::default(),
            first_unwritten: 0,
        }
    }

    /// Returns the image data of a GIF frame, before it is split into sub-blocks.
    pub fn compress<'a>(
        &mut self,
        segments: impl Iterator<Item = Segment<'a>>,
        transparent_index: u8,
    ) -> Vec<u8> {
        let min_code_size = self.clear_code.ilog2();
        self.writer.write_codes([min_code_size].into_iter(), u8::BITS);
        self.writer.write_codes([self.clear_code.into()].into_iter(), min_code_size + 1);
        self.transparent_index = transparent_index;
        self.reset_dictionary();
        for Segment { run_length, pixels } in segments {
            if run_length > 0 {
                self.encode_run(run_length);
            }
            pixels.chunks(MAX_CHUNK_PIXELS).for_each(|chunk| self.encode_pixels(chunk));
        }
        let end_code = self.clear_code + 1;
        self.emit_control_code(end_code);
        self.writer.take_bytes()
    }

    #[inline(always)]
    fn encode_pixels(&mut self, pixels: &[u8]) {
        self.current_match = Some(match self.current_match {
            Some(string) => self.dictionary.match_pixels(string, pixels),
            None => self.dictionary.match_pixels(pixels[0].into(), &pixels[1..]),
        });
        self.monitor.pixel_count += pixels.len();
        self.reset_if_ratio_dropped();
    }

    #[inline(always)]
    fn encode_run(&mut self, mut remaining: usize) {
        // Extend the current match as far into the run as the dictionary allows.
        if let Some(prefix) = self.current_match.take() {
            let shortcut = self.run_shortcuts[usize::from(prefix)];
            let is_usable = (1..=remaining).contains(&usize::from(shortcut.run_length));
            let RunShortcut { mut code, mut run_length } =
                if is_usable { shortcut } else { RunShortcut { code: prefix, run_length: 0 } };
            while let Some(child) = self.dictionary.find_child(code, self.transparent_index) {
                if usize::from(run_length) == remaining {
                    break;
                }
                code = child;
                run_length += 1;
            }
            remaining -= usize::from(run_length);
            if remaining == 0 {
                self.current_match = Some(code);
                return;
            }
            if let Some(code) = self.dictionary.emit_and_insert(code, self.transparent_index) {
                self.run_shortcuts[usize::from(prefix)] =
                    RunShortcut { code, run_length: run_length + 1 };
            }
        }
        while remaining > self.run_codes.len() {
            remaining -= self.run_codes.len();
            let longest_run = self.run_codes[self.run_codes.len() - 1];
            self.run_codes
                .extend(self.dictionary.emit_and_insert(longest_run, self.transparent_index));
            self.reset_if_ratio_dropped();
        }
        self.current_match = Some(self.run_codes[remaining - 1]);
    }

    /// Does nothing until the dictionary is full and a check is due.
    #[inline(always)]
    fn reset_if_ratio_dropped(&mut self) {
        if self.dictionary.next_index < MAX_CODES + RATIO_CHECK_INTERVAL {
            return;
        }
        if self.monitor.has_ratio_dropped(self.dictionary.next_index - self.first_unwritten) {
            self.emit_control_code(self.clear_code);
            self.reset_dictionary();
        } else {
            self.write_pending_codes();
            self.dictionary.next_index = MAX_CODES;
            self.first_unwritten = MAX_CODES;
        }
    }

    /// Emits the current match, followed by the clear code or the end code.
    fn emit_control_code(&mut self, control_code: Code) {
        for code in self.current_match.take().into_iter().chain([control_code]) {
            self.dictionary.emit_and_insert(code, 0);
        }
        self.write_pending_codes();
    }

    fn reset_dictionary(&mut self) {
        let used_code_count = self.dictionary.next_index.min(MAX_CODES);
        self.run_shortcuts[..used_code_count].fill(RunShortcut::default());
        let first_free_code = usize::from(self.clear_code) + 2;
        self.first_unwritten = first_free_code;
        self.monitor = CompressionMonitor::default();
        self.dictionary.clear(first_free_code);
        self.run_codes.clear();
        self.run_codes.push(self.transparent_index.into());
    }

    /// Each code is as wide as the greatest code that existed when it was emitted.
    fn write_pending_codes(&mut self) {
        for width in 1..=MAX_CODES.ilog2() {
            let limit = if 1 << width == MAX_CODES { usize::MAX } else { (1 << width) + 1 };
            let end = self.dictionary.next_index.min(limit).max(self.first_unwritten);
            self.writer
                .write_codes(self.dictionary.iter_emitted_codes(self.first_unwritten..end), width);
            self.first_unwritten = end;
        }
    }
}

/// Tracks the compression ratio, in literal pixels per code, since the dictionary was reset.
#[derive(Default)]
struct CompressionMonitor {
    pixel_count: usize,
    /// The totals at the previous check.
    checked_pixels: usize,
    checked_codes: usize,
}

impl CompressionMonitor {
    /// Records `recent_codes`, and returns whether their ratio is no better than the average before
    /// them. That average includes filling the dictionary, so it estimates what a reset would give.
    fn has_ratio_dropped(&mut self, recent_codes: usize) -> bool {
        let earlier_pixels = self.checked_pixels as u64;
        let earlier_codes = self.checked_codes as u64;
        let recent_pixels = self.pixel_count as u64 - earlier_pixels;
        self.checked_pixels = self.pixel_count;
        self.checked_codes += recent_codes;
        earlier_codes > 0 && recent_pixels * earlier_codes <= earlier_pixels * recent_codes as u64
    }
}
