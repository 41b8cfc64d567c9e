//! Parses the header of a PLY file.
//!
//! The header declares *elements*, such as `vertex` and `face`. Each has a row count and
//! *properties*, which are scalars or lists.

use crate::Result;
use crate::error::invalid;
use crate::import::model::tokenizer::{Tokenizer, add_line_number, format_excerpt};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Encoding {
    #[default]
    Ascii,
    LittleEndian,
    BigEndian,
}

/// A numeric type, with its size in bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScalarType {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

pub(super) struct Property {
    pub name: String,
    /// The type of the length prefix, if the property is a list.
    pub length_type: Option<ScalarType>,
    pub value_type: ScalarType,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

impl Element {
    /// Returns the index of the first property that has one of `names`.
    pub fn find_property(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&property.name.as_str()))
    }

    pub fn find_properties<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        let indices: Option<Vec<_>> = names.iter().map(|names| self.find_property(names)).collect();
        indices?.try_into().ok()
    }
}

#[derive(Default)]
pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    pub textures: Vec<Vec<u8>>,
}

impl Header {
    /// Returns the header and the bytes that follow it.
    pub fn parse(bytes: &[u8]) -> Result<(Self, &[u8])> {
        if !Tokenizer(bytes).next().is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
            return Err(invalid!("not a PLY file: it does not begin with `ply`"));
        }
        let mut header = Self::default();
        let mut rest = bytes;
        // A carriage return terminates lines only in a file that does not use line feeds.
        let line_terminator =
            if bytes.iter().take(16).any(|&byte| byte == b'\n') { b'\n' } else { b'\r' };
        while let Some(len) = memchr::memchr(line_terminator, rest) {
            let line = &rest[..=len];
            rest = &rest[len + 1..];
            if line.trim_ascii() == b"end_header" {
                return Ok((header, rest));
            }
            header.parse_line(line).map_err(|error| add_line_number(bytes, line, error))?;
        }
        Err(invalid!("the file is cut short: there is no `end_header`"))
    }

    fn parse_line(&mut self, line: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let syntax_error = || invalid!("cannot read `{}`", format_excerpt(line.trim_ascii()));
        match text.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["format", "ascii", ..] => self.encoding = Encoding::Ascii,
            ["format", "binary_little_endian", ..] => self.encoding = Encoding::LittleEndian,
            ["format", "binary_big_endian", ..] => self.encoding = Encoding::BigEndian,
            ["element", name, count] => self.elements.push(Element {
                name: name.into(),
                count: count.parse().map_err(|_| syntax_error())?,
                properties: Vec::new(),
            }),
            ["property", ref types @ .., name] => {
                let (length_type, type_name) = match *types {
                    ["list", length_type, type_name] => {
                        (Some(parse_scalar_type(length_type).ok_or_else(syntax_error)?), type_name)
                    }
                    [type_name] => (None, type_name),
                    _ => return Err(syntax_error()),
                };
                let value_type = parse_scalar_type(type_name).ok_or_else(syntax_error)?;
                let element = self.elements.last_mut().ok_or_else(syntax_error)?;
                element.properties.push(Property { name: name.into(), length_type, value_type });
            }
            ["comment", "texturefile", _, ..] => {
                let mut tokens = Tokenizer(line);
                tokens.nth(1);
                self.textures.push(tokens.0.trim_ascii().into());
            }
            ["format" | "element" | "property", ..] => return Err(syntax_error()),
            // Some exporters write comments without the `comment` keyword.
            _ => {}
        }
        Ok(())
    }
}

fn parse_scalar_type(name: &str) -> Option<ScalarType> {
    Some(match name {
        "char" | "int8" => ScalarType::Signed(1),
        "short" | "int16" => ScalarType::Signed(2),
        "int" | "int32" => ScalarType::Signed(4),
        "int64" => ScalarType::Signed(8),
        "uchar" | "uint8" => ScalarType::Unsigned(1),
        "ushort" | "uint16" => ScalarType::Unsigned(2),
        "uint" | "uint32" => ScalarType::Unsigned(4),
        "uint64" => ScalarType::Unsigned(8),
        "half" | "float16" => ScalarType::Float(2),
        "float" | "float32" => ScalarType::Float(4),
        "double" | "float64" => ScalarType::Float(8),
        _ => return None,
    })
}
