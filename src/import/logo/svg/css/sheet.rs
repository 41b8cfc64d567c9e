//! Parses style sheets and computes the cascade.

use std::collections::BTreeMap;
use std::rc::Rc;

use resvg::usvg::roxmltree::{Document, Node};

use super::media::MediaEnvironment;
use super::selector::Selector;
use super::syntax::{
    StepBudget, check_nesting, find_top_level, parse_identifier, split_block, split_top_level,
    strip_comments,
};
use crate::Result;
use crate::error::invalid;

#[derive(Clone)]
pub(crate) struct Declaration {
    pub name: String,
    pub value: String,
    pub is_important: bool,
}

struct Rule {
    selector: Selector,
    /// The cascade layer, specificity and source order. The highest wins.
    priority: (usize, u64, usize),
    declarations: Rc<[Declaration]>,
}

#[derive(Default)]
pub(crate) struct StyleSheet {
    /// Keyed by [`Selector::index_key`].
    rules: BTreeMap<String, Vec<Rule>>,
    rule_count: usize,
    layers: BTreeMap<String, usize>,
    /// Keyed by animation name.
    pub keyframes: BTreeMap<String, EndKeyframes>,
}

/// The declarations of the first and last keyframes of an animation.
pub(crate) struct EndKeyframes {
    pub first: Vec<Declaration>,
    pub last: Vec<Declaration>,
}

/// The rules that enclose the text being parsed.
#[derive(Clone, Copy)]
struct ParseContext<'a> {
    media: MediaEnvironment,
    budget: &'a StepBudget,
    /// The selectors of the enclosing style rule.
    selectors: Option<&'a str>,
    layer: usize,
}

impl StyleSheet {
    pub fn from_document(
        xml: &Document,
        media: MediaEnvironment,
        budget: &StepBudget,
    ) -> Result<Self> {
        let mut sheet = Self::default();
        for style in xml.descendants().filter(|node| node.tag_name().name() == "style") {
            let text: String =
                style.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
            let text = strip_comments(&text).replace("<!--", "").replace("-->", "");
            let queries = style.attribute("media").unwrap_or_default();
            check_nesting(&text).and(check_nesting(queries))?;
            let is_css = style.attribute("type").is_none_or(|media_type| {
                media_type.is_empty() || media_type.eq_ignore_ascii_case("text/css")
            });
            if is_css && media.matches(queries) {
                sheet.parse_rules(
                    &text,
                    ParseContext { media, budget, selectors: None, layer: usize::MAX },
                )?;
            }
        }
        Ok(sheet)
    }

    fn parse_rules(&mut self, text: &str, context: ParseContext) -> Result<()> {
        let mut declarations = Vec::new();
        for (prelude, body) in split_statements(text) {
            let (keyword, rest) =
                prelude.strip_prefix('@').map(parse_identifier).unwrap_or_default();
            let rest = rest.trim();
            match (&*keyword.to_ascii_lowercase(), body) {
                ("", None) => declarations.extend(parse_declaration(prelude)),
                ("", Some(body)) => {
                    self.add_rule(std::mem::take(&mut declarations), context)?;
                    let selectors = expand_nested_selectors(prelude, context)?;
                    self.parse_rules(
                        body,
                        ParseContext { selectors: Some(&selectors), ..context },
                    )?;
                }
                ("media", Some(body)) if context.media.matches(rest) => {
                    self.parse_rules(body, context)?;
                }
                ("supports", Some(body)) if !rest.starts_with("not") => {
                    self.parse_rules(body, context)?;
                }
                ("layer", _) => {
                    let mut layer = 0;
                    for name in split_top_level(rest, ',') {
                        let next = self.layers.len();
                        layer = *self.layers.entry(name.into()).or_insert(next);
                    }
                    self.parse_rules(body.unwrap_or_default(), ParseContext { layer, ..context })?;
                }
                ("keyframes", Some(body)) => {
                    let first = parse_keyframe(body, ["from", "0%"]);
                    let last = parse_keyframe(body, ["to", "100%"]);
                    self.keyframes.insert(rest.into(), EndKeyframes { first, last });
                }
                ("container" | "scope", _) => {
                    return Err(invalid!("`@{keyword}` cannot be read: export the logo as a PNG"));
                }
                _ => {}
            }
        }
        self.add_rule(declarations, context)
    }

    fn add_rule(&mut self, declarations: Vec<Declaration>, context: ParseContext) -> Result<()> {
        let Some(text) = context.selectors.filter(|_| !declarations.is_empty()) else {
            return Ok(());
        };
        context.budget.consume(16 * text.len());
        context.budget.check()?;
        let Some(selectors) = Selector::parse_list(text) else {
            // Browsers skip a malformed selector, but this may be a valid, unsupported
            // pseudo-class.
            if text.contains(':') {
                return Err(invalid!(
                    "the selector `{text}` is not understood: use a class instead"
                ));
            }
            return Ok(());
        };
        let declarations: Rc<[_]> = declarations.into();
        for selector in selectors {
            self.rule_count += 1;
            let priority = (context.layer, selector.specificity(), self.rule_count);
            let rules = self.rules.entry(selector.index_key().into()).or_default();
            rules.push(Rule { selector, priority, declarations: declarations.clone() });
        }
        Ok(())
    }

    /// Returns the declarations for `node` from the sheet and its `style` attribute, in increasing
    /// priority.
    pub fn cascade(&self, node: Node, budget: &StepBudget) -> Result<Vec<Declaration>> {
        let classes = node.attribute("class").unwrap_or_default().split_ascii_whitespace();
        let keys = classes.chain(node.attribute("id")).chain([""]);
        let rules =
            keys.filter_map(|key| self.rules.get(key)).flatten().take_while(|_| budget.consume(1));
        let mut rules: Vec<_> = rules.filter(|rule| rule.selector.matches(node, budget)).collect();
        rules.sort_by_key(|rule| rule.priority);
        let declared = rules.iter().flat_map(|rule| rule.declarations.iter());
        let declared =
            declared.take_while(|declaration| budget.consume(4 + declaration.value.len() / 8));
        let mut declarations: Vec<_> = declared.cloned().collect();
        budget.check()?;
        let style = strip_comments(node.attribute("style").unwrap_or_default());
        declarations.extend(split_top_level(&style, ';').into_iter().filter_map(parse_declaration));
        declarations.sort_by_key(|declaration| declaration.is_important);
        Ok(declarations)
    }
}

/// Iterates over the statements of `text`, yielding the prelude and the optional block of each.
fn split_statements(mut text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let end = find_top_level(text, |c| c == '{' || c == ';').unwrap_or(text.len());
        let (prelude, rest) = Some(text).filter(|text| !text.is_empty())?.split_at(end);
        let body = rest.starts_with('{').then(|| split_block(rest));
        text = body.map_or(rest.get(1..).unwrap_or_default(), |(_, after)| after);
        Some((prelude.trim(), body.map(|(inside, _)| inside)))
    })
}

fn parse_declaration(text: &str) -> Option<Declaration> {
    let (name, value) = text.split_once(':')?;
    let important =
        value.rsplit_once('!').filter(|(_, flag)| flag.trim().eq_ignore_ascii_case("important"));
    let name = name.trim();
    Some(Declaration {
        name: if name.starts_with("--") { name.into() } else { name.to_ascii_lowercase() },
        value: important.map_or(value, |(value, _)| value).trim().into(),
        is_important: important.is_some(),
    })
}

/// Returns the selectors of a rule, with those of any enclosing rule substituted for `&`.
fn expand_nested_selectors(prelude: &str, context: ParseContext) -> Result<String> {
    let Some(outer) = context.selectors else { return Ok(prelude.into()) };
    context.budget.consume(outer.len() * (1 + prelude.matches([',', '&']).count()));
    context.budget.check()?;
    let outer = format!(":is({outer})");
    let expand = |selector: &str| {
        if selector.contains('&') {
            selector.replace('&', &outer)
        } else {
            format!("{outer} {selector}")
        }
    };
    let selectors =
        split_top_level(prelude, ',').into_iter().map(expand).collect::<Vec<_>>().join(",");
    check_nesting(&selectors)?;
    Ok(selectors)
}

fn parse_keyframe(body: &str, names: [&str; 2]) -> Vec<Declaration> {
    let is_named =
        |offsets: &str| split_top_level(offsets, ',').iter().any(|offset| names.contains(offset));
    let bodies = split_statements(body)
        .filter(|(offsets, _)| is_named(offsets))
        .filter_map(|(_, body)| body);
    bodies.flat_map(|body| split_top_level(body, ';')).filter_map(parse_declaration).collect()
}
