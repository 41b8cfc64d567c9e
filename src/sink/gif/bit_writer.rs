//! Packs variable-width codes into bytes, least significant bit first.

#[derive(Default)]
pub(super) struct BitWriter {
    bytes: Vec<u8>,
    /// The bits that are not yet in `bytes`.
    pending: u64,
    pending_bit_count: u32,
}

impl BitWriter {
    /// Appends `codes`, each `width` bits wide. `width` is at most 32.
    pub fn write_codes(&mut self, codes: impl Iterator<Item = u32>, width: u32) {
        let Self { ref mut bytes, mut pending, mut pending_bit_count } = *self;
        for code in codes {
            pending |= u64::from(code) << pending_bit_count;
            pending_bit_count += width;
            if pending_bit_count >= 32 {
                bytes.extend((pending as u32).to_le_bytes());
                pending >>= 32;
                pending_bit_count -= 32;
            }
        }
        self.pending = pending;
        self.pending_bit_count = pending_bit_count;
    }

    /// Returns the output, padded with zeros to a whole byte, and resets the writer.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        let tail = &self.pending.to_le_bytes()[..self.pending_bit_count.div_ceil(8) as usize];
        let output = [&self.bytes, tail].concat();
        self.bytes.clear();
        self.pending = 0;
        self.pending_bit_count = 0;
        output
    }
}
