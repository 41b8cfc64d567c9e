//! Reads the body of a PLY file, in ASCII or binary. A *row* is one instance of an element, such as
//! a vertex.

use super::header::{Element, Encoding, Header, ScalarType};
use crate::error::invalid;
use crate::import::model::tokenizer::{Tokenizer, format_excerpt};
use crate::{Result, limits};

/// The values of one row, indexed by property.
#[derive(Default)]
pub(super) struct Row {
    values: Vec<f64>,
    starts: Vec<usize>,
}

impl Row {
    pub fn get_list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    pub fn get(&self, property: usize) -> f64 {
        self.get_list(property).first().copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub(super) struct BodyReader<'a> {
    encoding: Encoding,
    pub rest: Tokenizer<'a>,
    /// Whether the body is ASCII with exactly one line for each row, so that row ends are known.
    has_one_row_per_line: bool,
    /// Whether such a line had more values than the header declares.
    pub has_undeclared_values: bool,
    /// Whether the current element is the last, so that any undeclared rows belong to it.
    pub is_last_element: bool,
    /// The number of undeclared rows that were read.
    pub surplus_row_count: u64,
}

impl<'a> BodyReader<'a> {
    pub fn new(header: &Header, bytes: &'a [u8]) -> Self {
        let row_count =
            header.elements.iter().fold(0, |sum: u64, element| sum.saturating_add(element.count));
        let count_lines = || memchr::memchr_iter(b'\n', bytes.trim_ascii()).count() as u64 + 1;
        let encoding = header.encoding;
        let rest = Tokenizer(bytes);
        let has_one_row_per_line = encoding == Encoding::Ascii && count_lines() == row_count;
        Self {
            encoding,
            rest,
            has_one_row_per_line,
            has_undeclared_values: false,
            is_last_element: false,
            surplus_row_count: 0,
        }
    }

    /// Calls `visit` for each row of `element`. An error is prefixed with the row number.
    pub fn read_rows(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut row = Row::default();
        let count = if element.properties.is_empty() { 0 } else { element.count };
        let mut read_and_visit = |body: &mut Self, row_number: u64| {
            body.read_row(&mut row, element).and_then(|()| visit(&row)).map_err(|error| {
                error.with_location(format!(
                    "{} {row_number} of {count}",
                    format_excerpt(element.name.as_bytes())
                ))
            })
        };
        (1..=count).try_for_each(|row_number| read_and_visit(self, row_number))?;
        if self.is_last_element && !element.properties.is_empty() {
            self.surplus_row_count = self.count_remaining_rows(element).unwrap_or(0);
            limits::VERTICES.check(self.surplus_row_count)?;
        }
        (1..=self.surplus_row_count)
            .try_for_each(|row_number| read_and_visit(self, count + row_number))
    }

    /// Whether only whitespace, padding or a comment remains.
    pub fn is_at_end(mut self) -> bool {
        self.rest.0.iter().all(|byte| b" \t\r\n\0\x1a".contains(byte))
            || self.encoding == Encoding::Ascii && self.rest.is_at_end()
    }

    /// Counts the remaining rows of `element`. Returns `None` if the remaining data is not a whole
    /// number of rows.
    fn count_remaining_rows(mut self, element: &Element) -> Option<u64> {
        let mut row = Row::default();
        let mut count = 0;
        while !self.is_at_end() {
            if self.encoding == Encoding::Ascii && !self.rest.is_at_line_end() {
                return None;
            }
            self.read_row(&mut row, element).ok()?;
            count += 1;
        }
        Some(count)
    }

    fn read_row(&mut self, row: &mut Row, element: &Element) -> Result<()> {
        row.values.clear();
        row.starts.clear();
        row.starts.push(0);
        for property in &element.properties {
            let length = match property.length_type {
                None => 1.0,
                Some(_)
                    if self.has_one_row_per_line
                        && !row.values.is_empty()
                        && self.rest.is_at_line_end() =>
                {
                    0.0
                }
                Some(value_type) => self.read_scalar(value_type)?,
            };
            for _ in 0..length as u64 {
                row.values.push(self.read_scalar(property.value_type)?);
            }
            row.starts.push(row.values.len());
        }
        if self.has_one_row_per_line && !self.rest.is_at_line_end() {
            self.has_undeclared_values |= !self.rest.is_at_end();
            self.rest.skip_line();
        }
        Ok(())
    }

    #[inline]
    fn read_scalar(&mut self, value_type: ScalarType) -> Result<f64> {
        if self.encoding == Encoding::Ascii {
            return self.rest.read_number();
        }
        let (ScalarType::Signed(size) | ScalarType::Unsigned(size) | ScalarType::Float(size)) =
            value_type;
        let bytes = self.rest.0.split_off(..size);
        let bytes = bytes.ok_or_else(|| invalid!("the file is cut short"))?.iter();
        let append_byte = |bits: u64, &byte: &u8| bits << 8 | byte as u64;
        let is_big_endian = self.encoding == Encoding::BigEndian;
        let bits =
            if is_big_endian { bytes.fold(0, append_byte) } else { bytes.rfold(0, append_byte) };
        let unused_bits = 64 - 8 * size;
        Ok(match value_type {
            ScalarType::Signed(_) => ((bits << unused_bits) as i64 >> unused_bits) as f64,
            ScalarType::Unsigned(_) => bits as f64,
            ScalarType::Float(2) => decode_half_float(bits as u16),
            ScalarType::Float(4) => f32::from_bits(bits as u32) as f64,
            ScalarType::Float(_) => f64::from_bits(bits),
        })
    }
}

/// Decodes an IEEE 754 half-precision number.
fn decode_half_float(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 31);
    let fraction = f64::from(bits & 1023);
    let magnitude = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 => f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}
