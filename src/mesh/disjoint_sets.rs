//! Union-find with path halving. The root of a set is its smallest member.

#[derive(Default)]
pub(crate) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// Creates `count` singleton sets.
    pub fn new(count: usize) -> Self {
        let mut sets = Self::default();
        sets.reset(count);
        sets
    }

    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    pub fn find_root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn union(&mut self, a: u32, b: u32) {
        let root_a = self.find_root(a);
        let root_b = self.find_root(b);
        self.parents[root_a.max(root_b) as usize] = root_a.min(root_b);
    }
}
