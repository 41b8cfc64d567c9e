//! Comparing SVG files by their elements, and HTML pages by everything but their player script.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use base64::prelude::BASE64_STANDARD;
use base64::read::DecoderReader;
use flate2::read::ZlibDecoder;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use serde_json::Value;

use super::stream::{are_sequences_equal, compare_bytes_or_decoded};
use crate::input;

pub fn is_same_svg(existing: &File, rendered: &File) -> bool {
    compare_bytes_or_decoded([existing, rendered], |[existing, rendered]| {
        are_sequences_equal(iter_xml_nodes(existing), iter_xml_nodes(rendered), XmlNode::eq)
    })
}

#[derive(PartialEq)]
enum XmlNode {
    Start { name: String, attributes: BTreeMap<String, String> },
    Text(String),
    End,
}

/// Iterates over the nodes, ignoring comments, quoting, attribute order and indentation.
fn iter_xml_nodes(file: &File) -> impl Iterator<Item = quick_xml::Result<XmlNode>> {
    let mut reader = Reader::from_reader(input::create_text_reader(file));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    std::iter::from_fn(move || {
        loop {
            buffer.clear();
            return Some(match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(tag)) => parse_start_tag(&tag),
                Ok(Event::End(_)) => Ok(XmlNode::End),
                Ok(Event::Text(text)) if text.contains('\n') && text.trim().is_empty() => continue,
                Ok(Event::Text(text)) => Ok(XmlNode::Text((*text).into())),
                Ok(Event::CData(text)) => Ok(XmlNode::Text((*text).into())),
                Ok(Event::GeneralRef(name)) => Ok(XmlNode::Text(format!("&{};", &*name))),
                Ok(Event::Eof) => return None,
                Ok(_) => continue,
                Err(error) => Err(error),
            });
        }
    })
}

fn parse_start_tag(tag: &BytesStart) -> quick_xml::Result<XmlNode> {
    let mut attributes = BTreeMap::<String, String>::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        attributes.insert(attribute.key.as_ref().into(), attribute.value.into());
    }
    Ok(XmlNode::Start { name: tag.name().as_ref().into(), attributes })
}

pub fn is_same_html(existing: &File, rendered: &File) -> bool {
    compare_bytes_or_decoded([existing, rendered], |files| {
        let [Ok(existing), Ok(rendered)] =
            files.map(|file| io::read_to_string(input::create_text_reader(file)))
        else {
            return false;
        };
        let [Some(existing), Some(rendered)] = [&existing, &rendered].map(|html| parse_page(html))
        else {
            return false;
        };
        existing.markup_lines == rendered.markup_lines
            && existing.clip == rendered.clip
            && are_sequences_equal(existing.frame_data.bytes(), rendered.frame_data.bytes(), u8::eq)
    })
}

struct DecodedPage<'a, R> {
    /// The lines outside `<script>` elements.
    markup_lines: Vec<&'a str>,
    clip: Value,
    /// A reader of the decompressed frames.
    frame_data: R,
}

fn parse_page(html: &str) -> Option<DecodedPage<'_, impl BufRead>> {
    let mut markup_lines = Vec::new();
    let mut scripts = Vec::new();
    for chunk in html.split("</script>") {
        let (markup, script) = chunk.split_once("<script").unwrap_or((chunk, ""));
        markup_lines.extend(markup.lines());
        scripts.extend(script.split_once('>').map(|(_, content)| content.trim()));
    }
    let [frames, clip, _player] = scripts[..] else { return None };
    let decoder = ZlibDecoder::new(DecoderReader::new(frames.as_bytes(), &BASE64_STANDARD));
    let clip = serde_json::from_str(clip).ok()?;
    Some(DecodedPage { markup_lines, clip, frame_data: BufReader::new(decoder) })
}
