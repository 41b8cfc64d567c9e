//! The zip container of a 3MF file. Its XML parts are parsed as they are decompressed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use flate2::bufread::DeflateDecoder;
use percent_encoding::percent_decode_str;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use crate::error::invalid;
use crate::import::model::tokenizer::format_excerpt;
use crate::{Error, Result, input, limits};

pub(super) struct Package<'a> {
    zip: ZipSliceArchive<&'a [u8]>,
    entries: BTreeMap<String, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    /// The total declared size of the parts opened so far.
    unpacked_bytes: u64,
}

/// Converts a part name to a canonical form: percent-decoded, lowercase and relative.
pub(super) fn normalize_part_name(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").to_lowercase();
    name.trim_start_matches("./").trim_start_matches('/').into()
}

fn corruption_error(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::from_library_error("the file is damaged or cut short", error)
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::from_slice(bytes);
        let zip = zip.map_err(|error| {
            Error::from_library_error("not a whole zip, as a 3MF file is", error)
        })?;
        let mut entries = BTreeMap::new();
        let mut directory = zip.entries();
        while let Some(entry) = directory.next_entry().map_err(corruption_error)? {
            let name = normalize_part_name(&String::from_utf8_lossy(entry.file_path().as_ref()));
            entries.insert(name, (entry.wayfinder(), entry.compression_method()));
        }
        Ok(Self { zip, entries, unpacked_bytes: 0 })
    }

    pub fn has_part(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// Opens a part for streaming. Reading stops at the declared size, which counts towards the
    /// limit.
    fn open_part(&mut self, name: &str) -> Result<impl Read> {
        let &(locator, method) =
            self.entries.get(name).ok_or_else(|| invalid!("there is no such part"))?;
        let length = locator.uncompressed_size_hint();
        self.unpacked_bytes = self.unpacked_bytes.saturating_add(length);
        limits::UNPACKED_BYTES.check(self.unpacked_bytes)?;
        let entry = self.zip.get_entry(locator).map_err(corruption_error)?;
        let reader: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(entry.data()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
            _ => {
                return Err(invalid!(
                    "the part is not compressed with Deflate, as 3MF requires: export the file again"
                ));
            }
        };
        Ok(entry.verifying_reader(reader.take(length)))
    }

    /// Reads a whole part, of at most `limits::PART_BYTES`.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        self.read_within_limit(name)
            .map_err(|error| error.with_location(format_excerpt(name.as_bytes())))
    }

    fn read_within_limit(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut reader = self.open_part(name)?.take(limits::PART_BYTES.max + 1);
        reader.read_to_end(&mut bytes).map_err(corruption_error)?;
        limits::PART_BYTES.check(bytes.len())?;
        Ok(bytes)
    }

    /// Calls `visit` for each start tag of the part `name`, in document order.
    pub fn visit_tags(&mut self, name: &str, visit: impl FnMut(&Tag) -> Result<()>) -> Result<()> {
        let parsed = self
            .open_part(name)
            .and_then(|bytes| parse_xml(input::create_text_reader(bytes), visit));
        parsed.map_err(|error| error.with_location(format_excerpt(name.as_bytes())))
    }
}

fn parse_xml(text: impl BufRead, mut visit: impl FnMut(&Tag) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_reader(text.take(0));
    reader.config_mut().trim_text_start = true;
    let mut buffer = Vec::new();
    let mut depth = 0_usize;
    loop {
        buffer.clear();
        // The parser buffers a whole tag or text node, so the size of each is limited.
        let byte_limit = limits::PART_BYTES.max + 1;
        reader.get_mut().set_limit(byte_limit);
        let event = reader.read_event_into(&mut buffer);
        limits::PART_BYTES.check(byte_limit - reader.get_ref().limit())?;
        match event.map_err(corruption_error)? {
            Event::Empty(start) => visit(&Tag { start, depth })?,
            Event::Start(start) => {
                visit(&Tag { start, depth })?;
                depth += 1;
                limits::XML_NESTING.check(depth)?;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err(invalid!("the XML is cut short")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// An XML start tag. Names are matched without namespace prefixes, which vary between files.
pub(super) struct Tag<'a> {
    start: BytesStart<'a>,
    /// The number of ancestor elements.
    pub depth: usize,
}

fn strip_namespace_prefix(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

impl Tag<'_> {
    pub fn name(&self) -> &str {
        strip_namespace_prefix(self.start.name().0)
    }

    /// Calls `visit` with the name and raw value of each attribute. Entities are not expanded.
    #[inline]
    pub fn visit_attributes(&self, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(corruption_error)?;
            let name = strip_namespace_prefix(attribute.key.0);
            visit(name, &attribute.value)
                .map_err(|error| error.with_location(format!("`{name}` of <{}>", self.name())))?;
        }
        Ok(())
    }

    pub fn get_text(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut attributes = self.start.attributes();
        let attribute = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .find(|attribute| strip_namespace_prefix(attribute.key.0) == name)?;
        Some(attribute.normalized_value(XmlVersion::Explicit1_0).unwrap_or(attribute.value))
    }

    /// Parses the attribute `name`, or returns `None` if it is absent.
    pub fn parse_optional<T>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        let parsed = self.get_text(name).map(|text| parse(&text)).transpose();
        parsed.map_err(|error| error.with_location(format!("`{name}` of <{}>", self.name())))
    }

    pub fn parse_required<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
        self.parse_optional(name, parse)?
            .ok_or_else(|| invalid!("a <{}> lacks `{name}`", self.name()))
    }
}

#[inline]
pub(super) fn parse_index(text: &str) -> Result<u32> {
    text.trim_ascii().parse().map_err(|_| {
        invalid!("expected a non-negative integer, but found `{}`", format_excerpt(text.as_bytes()))
    })
}
