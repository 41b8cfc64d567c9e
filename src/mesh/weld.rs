//! Vertex deduplication, with an open-addressing hash table and linear probing.

use glam::Vec3;

use super::geometry::Mesh;

/// Maps equal keys to one index. The caller stores the keys, so a slot takes four bytes.
pub(crate) struct Welder {
    slots: Vec<u32>,
    len: usize,
}

const EMPTY_SLOT: u32 = u32::MAX;

/// A position as a key, in which `-0` equals `0`.
pub(crate) fn to_position_key(position: Vec3) -> [u32; 3] {
    (position + Vec3::ZERO).to_array().map(f32::to_bits)
}

impl Welder {
    pub fn with_capacity(key_count: usize) -> Self {
        Self { slots: vec![EMPTY_SLOT; (key_count * 2).next_power_of_two().max(16)], len: 0 }
    }

    /// Returns the index of `key`, inserting it as `new_index` if it is absent. `get_key` returns the
    /// key of any index that was inserted earlier.
    #[inline]
    pub fn get_or_insert(
        &mut self,
        key: [u32; 3],
        new_index: u32,
        get_key: impl Fn(u32) -> [u32; 3],
    ) -> u32 {
        if self.len * 3 > self.slots.len() * 2 {
            self.grow(&get_key);
        }
        let slot = self.find_slot(key, |index| get_key(index) == key);
        if self.slots[slot] == EMPTY_SLOT {
            self.slots[slot] = new_index;
            self.len += 1;
        }
        self.slots[slot]
    }

    #[inline]
    fn find_slot(&self, key: [u32; 3], matches: impl Fn(u32) -> bool) -> usize {
        let hash = key.iter().fold(0, |hash: u64, &word| {
            (hash.rotate_left(26) ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let mut slot = (hash >> (64 - self.slots.len().ilog2())) as usize;
        while self.slots[slot] != EMPTY_SLOT && !matches(self.slots[slot]) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[cold]
    fn grow(&mut self, get_key: impl Fn(u32) -> [u32; 3]) {
        let larger = vec![EMPTY_SLOT; self.slots.len() * 2];
        for index in std::mem::replace(&mut self.slots, larger) {
            if index != EMPTY_SLOT {
                let slot = self.find_slot(get_key(index), |_| false);
                self.slots[slot] = index;
            }
        }
    }
}

/// For each vertex, the first one at its position.
pub(crate) fn weld_positions(positions: &[Vec3]) -> Vec<u32> {
    let mut welder = Welder::with_capacity(positions.len());
    let get_key = |vertex: u32| to_position_key(positions[vertex as usize]);
    (0..positions.len() as u32)
        .map(|vertex| welder.get_or_insert(get_key(vertex), vertex, get_key))
        .collect()
}

/// Like [`first_at_each`], but ignores the rounding noise of CAD programs, such as 1e-17 for 0.
pub(super) fn weld_with_tolerance(mesh: &Mesh) -> Vec<u32> {
    // Adding the mesh's size rounds that away.
    let (min, max) = mesh.compute_bounds();
    let offset = (max - min).max_element() - min;
    weld_positions(&mesh.positions.iter().map(|&position| position + offset).collect::<Vec<_>>())
}
