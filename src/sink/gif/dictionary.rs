//! The LZW dictionary, stored as a trie, and the log of emitted codes.
//!
//! A *string* is a sequence of pixels, identified by its code. An *edge* of the trie is a string
//! (the *prefix*) with one more pixel, identified by its index in the child table.

use std::hint::select_unpredictable;

pub(super) type Code = u16;
pub(super) const MAX_CODES: usize = 1 << 12;
/// The number of codes that can be emitted before the log must be drained.
const LOG_CAPACITY: usize = 2 * MAX_CODES;
/// Marks a missing child. No string of two or more pixels has this code.
const NO_CHILD: Code = 0;

/// The index in the child table of the edge from `prefix` by `color`.
#[inline(always)]
fn get_edge_index(prefix: Code, color: u8) -> usize {
    usize::from(color) * MAX_CODES + usize::from(prefix) % MAX_CODES
}

pub(super) struct Dictionary {
    /// The code of the string that each edge leads to.
    children: Box<[Code; 256 * MAX_CODES]>,
    /// The edge that each code was assigned to. LZW emits the prefix whenever it adds an edge, so
    /// this is also the output log, which continues after the dictionary is full.
    edge_log: Box<[u32; LOG_CAPACITY]>,
    /// The index of the next entry in `edge_log`. Below `MAX_CODES`, it is also the next free code.
    pub next_index: usize,
}

impl Dictionary {
    pub fn new() -> Self {
        Self { children: allocate_zeroed(), edge_log: allocate_zeroed(), next_index: 0 }
    }

    /// Removes every string longer than one pixel. New codes start from `first_code`.
    pub fn clear(&mut self, first_code: usize) {
        for &edge in self.edge_log.iter().take(self.next_index.min(MAX_CODES)).skip(first_code) {
            self.children[edge as usize] = NO_CHILD;
        }
        self.next_index = first_code;
    }

    #[inline(always)]
    pub fn find_child(&self, string: Code, color: u8) -> Option<Code> {
        Some(self.children[get_edge_index(string, color)]).filter(|&child| child != NO_CHILD)
    }

    /// Emits `string`, and assigns the next free code, if any, to `string` followed by `color`.
    #[inline(always)]
    pub fn emit_and_insert(&mut self, string: Code, color: u8) -> Option<Code> {
        let code = (self.next_index < MAX_CODES).then_some(self.next_index as Code);
        self.edge_log[self.next_index] = get_edge_index(string, color) as u32;
        self.children[get_edge_index(string, color)] =
            code.or(self.find_child(string, color)).unwrap_or(NO_CHILD);
        self.next_index += 1;
        code
    }

    /// Extends the match `string` by `pixels`, and returns the new match. At a missing edge, it does
    /// as [`emit_and_insert`](Self::emit_and_insert) and starts another match. Misses are
    /// unpredictable, so the loop is branchless.
    #[inline(always)]
    pub fn match_pixels(&mut self, mut string: Code, pixels: &[u8]) -> Code {
        let children = &mut *self.children;
        let edge_log = &mut *self.edge_log;
        let mut next_index = self.next_index;
        for &color in pixels {
            let edge = get_edge_index(string, color);
            let child = children[edge];
            let code = if next_index < MAX_CODES { next_index as Code } else { NO_CHILD };
            edge_log[next_index % LOG_CAPACITY] = edge as u32;
            children[edge] = select_unpredictable(child == NO_CHILD, code, child);
            string = select_unpredictable(child == NO_CHILD, color.into(), child);
            next_index += usize::from(child == NO_CHILD);
        }
        self.next_index = next_index;
        string
    }

    /// The codes that were emitted in `range` of the log.
    pub fn iter_emitted_codes(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = u32> {
        self.edge_log[range].iter().map(|edge| edge % MAX_CODES as u32)
    }
}

/// The operating system commits only the pages that are used.
#[expect(clippy::unnecessary_box_returns, reason = "it would overflow the stack")]
fn allocate_zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().ok().expect("the vector has N elements")
}
