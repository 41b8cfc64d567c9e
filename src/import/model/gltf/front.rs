//! Finds the direction that a model faces, from nodes whose names pair as left and right or as front
//! and rear: `LeftArm` and `RightArm`, `hand.L` and `hand.R`, or `wheel_fl` and `wheel_rl`.

use std::collections::BTreeMap;

use glam::{DMat4, DVec3};

use super::schema::Node;

/// The front of a glTF asset, according to the specification.
pub(super) const DEFAULT_FRONT: DVec3 = DVec3::Z;
/// The minimum length of the sum of the pairs' directions, as a fraction of the sum of their lengths.
const MIN_AGREEMENT: f64 = 0.5;
/// A name with more bytes than this is ignored, which bounds the work for each node.
const MAX_NAME_BYTES: usize = 128;

/// `(left, right)` words. Two letters name a corner, as `fl` does the front left.
const LATERAL_WORDS: [(&str, &str); 8] = [
    ("left", "right"),
    ("l", "r"),
    ("fl", "fr"),
    ("rl", "rr"),
    ("bl", "br"),
    ("lf", "rf"),
    ("lr", "rr"),
    ("lb", "rb"),
];
/// `(front, rear)` words.
const LONGITUDINAL_WORDS: [(&str, &str); 8] = [
    ("front", "rear"),
    ("front", "back"),
    ("front", "hind"),
    ("fore", "hind"),
    ("fl", "rl"),
    ("fr", "rr"),
    ("fl", "bl"),
    ("fr", "br"),
];

/// Pairs of node indices.
pub(super) struct NodePairs {
    /// `[left, right]`.
    lateral: Vec<[usize; 2]>,
    /// `[front, rear]`.
    longitudinal: Vec<[usize; 2]>,
}

impl NodePairs {
    pub fn from_nodes(nodes: &[Node]) -> Self {
        let mut nodes_by_words = BTreeMap::<_, Vec<_>>::new();
        for (index, node) in nodes.iter().enumerate() {
            if let Some(name) = node.name.as_ref().filter(|name| name.len() <= MAX_NAME_BYTES) {
                nodes_by_words.entry(split_words(name)).or_default().push(index);
            }
        }
        Self {
            lateral: find_pairs(&nodes_by_words, &LATERAL_WORDS),
            longitudinal: find_pairs(&nodes_by_words, &LONGITUDINAL_WORDS),
        }
    }

    /// The horizontal unit vector towards the front, given the world transform of each node. Returns
    /// `None` if there are no pairs, or if they disagree or lie mostly one above the other.
    pub fn find_front(&self, transforms: &[DMat4]) -> Option<DVec3> {
        let get_offset =
            |&[to, from]: &[usize; 2]| (transforms[to].w_axis - transforms[from].w_axis).truncate();
        // A lone pair, such as two eyes, is as often named from the viewer's side as from the model's.
        let has_several_pairs = self
            .lateral
            .windows(2)
            .any(|pairs| transforms[pairs[0][0]].w_axis != transforms[pairs[1][0]].w_axis);
        let leftwards = self.lateral.iter().filter(|_| has_several_pairs).map(get_offset);
        let forwards = self.longitudinal.iter().map(get_offset);
        let total_length: f64 = leftwards.clone().chain(forwards.clone()).map(DVec3::length).sum();
        let front = leftwards.sum::<DVec3>().cross(DVec3::Y) + forwards.sum::<DVec3>().with_y(0.0);
        front.try_normalize().filter(|_| front.length() > MIN_AGREEMENT * total_length)
    }
}

/// The pairs of nodes whose names are equal, except that one word is replaced by its opposite.
fn find_pairs(
    nodes_by_words: &BTreeMap<Vec<String>, Vec<usize>>,
    opposites: &[(&str, &str)],
) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for (words, nodes) in nodes_by_words {
        for (position, word) in words.iter().enumerate() {
            for &(_, opposite) in opposites.iter().filter(|(first, _)| first == word) {
                let mut twin_words = words.clone();
                twin_words[position] = opposite.into();
                let twins = nodes_by_words.get(&twin_words).into_iter().flatten();
                pairs.extend(nodes.iter().zip(twins).map(|(&node, &twin)| [node, twin]));
            }
        }
    }
    pairs
}

/// Splits `name` into lower-case words, at each character that is not a letter and at each capital
/// that starts a word. Numbers are dropped, since exporters append them to make names unique.
fn split_words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|character: char| !character.is_alphabetic()) {
        let letters: Vec<char> = run.chars().collect();
        let mut start = 0;
        for end in 1..=letters.len() {
            let is_boundary = match letters[end - 1..] {
                [_] => true,
                [before, capital, ..] if before.is_lowercase() => capital.is_uppercase(),
                [_, capital, after, ..] => capital.is_uppercase() && after.is_lowercase(),
                _ => false,
            };
            if is_boundary {
                words.push(String::from_iter(&letters[start..end]).to_lowercase());
                start = end;
            }
        }
    }
    words
}
