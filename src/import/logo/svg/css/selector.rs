//! Parses and matches CSS selectors.

use resvg::usvg::roxmltree::Node;

use super::syntax::{StepBudget, parse_identifier, split_block, split_top_level};

/// The maximum compound selectors in a selector. Matching recurses once for each.
const MAX_COMPOUNDS: usize = 32;

/// Pseudo-classes and pseudo-elements that match nothing in a static image.
const NEVER_MATCHING_PSEUDO_CLASSES: [&str; 12] = [
    "hover",
    "active",
    "focus",
    "focus-visible",
    "focus-within",
    "target",
    "visited",
    "checked",
    "disabled",
    "host",
    "before",
    "after",
];

/// Compound selectors, each with the combinator that precedes it.
pub(super) struct Selector(Vec<(char, Vec<SimpleSelector>)>);

enum SimpleSelector {
    Tag(String),
    Id(String),
    Class(String),
    Attribute {
        name: String,
        operator: Option<char>,
        value: String,
        ignores_case: bool,
    },
    /// Matches if the 1-based index among siblings is `step * n + offset` for some `n >= 0`.
    Nth {
        step: i64,
        offset: i64,
        from_end: bool,
        of_type: bool,
    },
    Is(Vec<Selector>),
    Where(Vec<Selector>),
    Not(Vec<Selector>),
    Has(Vec<Selector>),
    Root,
    Empty,
    Never,
}

impl Selector {
    /// Parses a selector list. Returns `None` if any selector is invalid or unsupported.
    pub fn parse_list(text: &str) -> Option<Vec<Self>> {
        split_top_level(text, ',').into_iter().map(Self::parse).collect()
    }

    fn parse(mut text: &str) -> Option<Self> {
        let mut compounds = Vec::new();
        while !text.is_empty() {
            let combinator = text.chars().next().filter(|c| matches!(c, '>' | '+' | '~'));
            text = text[combinator.map_or(0, char::len_utf8)..].trim_start();
            let mut simple_selectors = Vec::new();
            while !text.is_empty()
                && !text.starts_with(|c: char| c.is_whitespace() || ">+~".contains(c))
            {
                text = parse_simple_selector(text, &mut simple_selectors)?;
            }
            compounds.push((combinator.unwrap_or(' '), simple_selectors));
            text = text.trim_start();
        }
        (1..=MAX_COMPOUNDS).contains(&compounds.len()).then_some(Self(compounds))
    }

    /// Returns the counts of ids, classes and tags, packed in ten bits each.
    pub fn specificity(&self) -> u64 {
        let get_specificity = |simple_selector: &SimpleSelector| match simple_selector {
            SimpleSelector::Id(_) => 1 << 20,
            SimpleSelector::Tag(_) => 1,
            SimpleSelector::Where(_) => 0,
            SimpleSelector::Is(list) | SimpleSelector::Not(list) | SimpleSelector::Has(list) => {
                list.iter().map(Self::specificity).max().unwrap_or(0)
            }
            _ => 1 << 10,
        };
        self.0.iter().flat_map(|(_, simple_selectors)| simple_selectors).map(get_specificity).sum()
    }

    /// Returns an id or class that a matching element must have, or the empty string.
    pub fn index_key(&self) -> &str {
        let mut simple_selectors =
            self.0.last().into_iter().flat_map(|(_, simple_selectors)| simple_selectors);
        let key = simple_selectors.find_map(|simple_selector| match simple_selector {
            SimpleSelector::Id(name) | SimpleSelector::Class(name) => Some(name.as_str()),
            _ => None,
        });
        key.unwrap_or_default()
    }

    pub fn matches(&self, node: Node, budget: &StepBudget) -> bool {
        matches_compounds(&self.0, node, None, budget)
    }
}

/// Parses one simple selector, and returns the remaining text.
fn parse_simple_selector<'a>(
    text: &'a str,
    simple_selectors: &mut Vec<SimpleSelector>,
) -> Option<&'a str> {
    let parse_name =
        |text: &'a str| Some(parse_identifier(text)).filter(|(name, _)| !name.is_empty());
    let (simple_selector, rest) = match text.chars().next()? {
        '*' | '|' => return Some(&text[1..]),
        '#' => parse_name(&text[1..]).map(|(name, rest)| (SimpleSelector::Id(name), rest))?,
        '.' => parse_name(&text[1..]).map(|(name, rest)| (SimpleSelector::Class(name), rest))?,
        '[' => (parse_attribute_selector(split_block(text).0)?, split_block(text).1),
        ':' => {
            let (name, rest) = parse_name(text.trim_start_matches(':'))?;
            let (arguments, rest) =
                if rest.starts_with('(') { split_block(rest) } else { ("", rest) };
            let is_element = text.starts_with("::");
            (
                if is_element {
                    SimpleSelector::Never
                } else {
                    parse_pseudo_class(&name.to_ascii_lowercase(), arguments)?
                },
                rest,
            )
        }
        _ => match parse_name(text)? {
            (_namespace, rest) if rest.starts_with('|') => return Some(rest),
            (name, rest) => (SimpleSelector::Tag(name), rest),
        },
    };
    simple_selectors.push(simple_selector);
    Some(rest)
}

fn parse_attribute_selector(text: &str) -> Option<SimpleSelector> {
    let (name, value) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b.trim())));
    let operator_prefix = name.chars().next_back().filter(|&c| "~|^$*".contains(c));
    let name = name[..name.len() - operator_prefix.map_or(0, char::len_utf8)]
        .trim()
        .rsplit('|')
        .next()?
        .into();
    let operator = value.map(|_| operator_prefix.unwrap_or('='));
    let value = value.unwrap_or_default();
    let (value, flag) = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].rsplit_once(quote).map(|(a, b)| (a.into(), b))?,
        _ => parse_identifier(value),
    };
    Some(SimpleSelector::Attribute {
        name,
        operator,
        value,
        ignores_case: flag.trim().eq_ignore_ascii_case("i"),
    })
}

fn parse_pseudo_class(name: &str, arguments: &str) -> Option<SimpleSelector> {
    let nth = |(step, offset), from_end| SimpleSelector::Nth {
        step,
        offset,
        from_end,
        of_type: name.ends_with("of-type"),
    };
    let is_positional = name.ends_with("-child") || name.ends_with("-of-type");
    Some(match name.split('-').next()? {
        "first" if is_positional => nth((0, 1), false),
        "last" if is_positional => nth((0, 1), true),
        "only" if is_positional => SimpleSelector::Is(vec![Selector(vec![(
            ' ',
            vec![nth((0, 1), false), nth((0, 1), true)],
        )])]),
        "nth" if is_positional => nth(parse_an_plus_b(arguments)?, name.starts_with("nth-last")),
        "is" => SimpleSelector::Is(Selector::parse_list(arguments)?),
        "where" => SimpleSelector::Where(Selector::parse_list(arguments)?),
        "not" => SimpleSelector::Not(Selector::parse_list(arguments)?),
        "has" => SimpleSelector::Has(Selector::parse_list(arguments)?),
        "root" | "scope" => SimpleSelector::Root,
        "empty" => SimpleSelector::Empty,
        _ if name.starts_with('-') || NEVER_MATCHING_PSEUDO_CLASSES.contains(&name) => {
            SimpleSelector::Never
        }
        _ => return None,
    })
}

/// Parses the `An+B` notation, such as `2n+1` or `odd`, to `(A, B)`.
fn parse_an_plus_b(text: &str) -> Option<(i64, i64)> {
    let text = text.to_ascii_lowercase().replace(char::is_whitespace, "");
    let number = |text: &str| text.parse::<i32>().ok().map(i64::from);
    match (&*text, text.split_once('n')) {
        ("odd", _) => Some((2, 1)),
        ("even", _) => Some((2, 0)),
        (_, None) => Some((0, number(&text)?)),
        (_, Some((step, offset))) => Some((
            number(step).or_else(|| number(&format!("{step}1")))?,
            if offset.is_empty() { 0 } else { number(offset)? },
        )),
    }
}

/// Matches from right to left. With an `anchor`, as for `:has()`, the first combinator must lead to
/// it.
fn matches_compounds(
    compounds: &[(char, Vec<SimpleSelector>)],
    node: Node,
    anchor: Option<Node>,
    budget: &StepBudget,
) -> bool {
    let Some(((combinator, simple_selectors), preceding)) = compounds.split_last() else {
        return anchor == Some(node);
    };
    if !budget.consume(1 + simple_selectors.len())
        || !simple_selectors.iter().all(|simple_selector| simple_selector.matches(node, budget))
    {
        return false;
    }
    if preceding.is_empty() && anchor.is_none() {
        return true;
    }
    let next = if matches!(combinator, ' ' | '>') {
        Node::parent_element
    } else {
        Node::prev_sibling_element
    };
    let max_distance = if matches!(combinator, '>' | '+') { 1 } else { usize::MAX };
    let candidates = std::iter::successors(next(&node), next).take(max_distance);
    candidates
        .take_while(|_| budget.consume(1))
        .any(|other| matches_compounds(preceding, other, anchor, budget))
}

impl SimpleSelector {
    fn matches(&self, node: Node, budget: &StepBudget) -> bool {
        let has_word =
            |list: &str, word: &str| list.split_ascii_whitespace().any(|item| item == word);
        let any = |list: &[Selector]| list.iter().any(|selector| selector.matches(node, budget));
        match self {
            Self::Tag(name) => node.tag_name().name() == name,
            Self::Id(name) => node.attribute("id") == Some(name),
            Self::Class(name) => {
                node.attribute("class").is_some_and(|classes| has_word(classes, name))
            }
            Self::Attribute { name, operator, value, ignores_case } => {
                let Some(actual) = node.attribute(name.as_str()) else { return false };
                budget.consume(actual.len() / 16);
                let fold = |text: &str| {
                    if *ignores_case { text.to_ascii_lowercase() } else { text.into() }
                };
                let actual = fold(actual);
                let value = fold(value);
                match operator {
                    None => true,
                    Some('=') => actual == value,
                    Some(_) if value.is_empty() => false,
                    Some('~') => has_word(&actual, &value),
                    Some('|') => actual == value || actual.starts_with(&(value + "-")),
                    Some('^') => actual.starts_with(&value),
                    Some('$') => actual.ends_with(&value),
                    Some(_) => actual.contains(&value),
                }
            }
            &Self::Nth { step, offset, from_end, of_type } => {
                let siblings = if from_end { node.next_siblings() } else { node.prev_siblings() };
                let is_counted = |sibling: &Node| {
                    sibling.is_element() && (!of_type || sibling.tag_name() == node.tag_name())
                };
                let max_count = if step > 0 { usize::MAX } else { offset.max(0) as usize + 1 };
                let counted =
                    siblings.take_while(|_| budget.consume(1)).filter(is_counted).take(max_count);
                let distance = counted.count() as i64 - offset;
                if step == 0 { distance == 0 } else { distance % step == 0 && distance / step >= 0 }
            }
            Self::Is(list) | Self::Where(list) => any(list),
            Self::Not(list) => !any(list),
            Self::Has(list) => {
                let candidates = node.next_siblings().flat_map(|sibling| sibling.descendants());
                let is_found = |other| {
                    list.iter()
                        .any(|selector| matches_compounds(&selector.0, other, Some(node), budget))
                };
                candidates.take_while(|_| budget.consume(1)).filter(Node::is_element).any(is_found)
            }
            Self::Root => node.parent_element().is_none(),
            Self::Empty => !node.has_children(),
            Self::Never => false,
        }
    }
}
