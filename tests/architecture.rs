//! Checks that imports follow the layers in docs/architecture.md, and that files form no cycle.
//!
//! Each source file is parsed with `syn`. Every path that starts with `crate`, `super`, `self` or a
//! child module is resolved, through re-exports, to the file that defines the item.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, UseTree, Visibility};

/// A path from the crate root, such as `["mesh", "weld"]`.
type ItemPath = Vec<String>;

/// The crate-internal paths that one file refers to.
#[derive(Default)]
struct Module {
    imports: Vec<ItemPath>,
    /// The target of each name that a `use` declaration binds.
    aliases: BTreeMap<String, ItemPath>,
}

/// A dependency of one file on another, each identified by its module path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Dependency {
    source: ItemPath,
    target: ItemPath,
}

struct ImportCollector {
    /// The module that is being visited, which may be an inline one.
    current_path: ItemPath,
    child_modules: BTreeSet<String>,
    module: Module,
}

impl ImportCollector {
    /// Makes `segments` absolute. Returns `None` if they do not start inside the crate.
    fn resolve_path(&self, segments: &[String]) -> Option<ItemPath> {
        let first = segments.first()?;
        if !matches!(first.as_str(), "crate" | "super" | "self")
            && !self.child_modules.contains(first)
        {
            return None;
        }
        let mut path = self.current_path.clone();
        for segment in segments {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                _ => path.push(segment.clone()),
            }
        }
        Some(path)
    }

    /// A single segment is a local name, not a module.
    fn add_qualified_path(&mut self, segments: &[String]) {
        if segments.len() > 1 {
            self.module.imports.extend(self.resolve_path(segments));
        }
    }

    fn add_use_tree(&mut self, tree: &UseTree, mut segments: Vec<String>, is_reexport: bool) {
        let mut alias = None;
        match tree {
            UseTree::Path(path) => {
                segments.push(path.ident.to_string());
                return self.add_use_tree(&path.tree, segments, is_reexport);
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use_tree(item, segments.clone(), is_reexport);
                }
                return;
            }
            UseTree::Name(name) => segments.push(name.ident.to_string()),
            UseTree::Rename(rename) => {
                segments.push(rename.ident.to_string());
                alias = Some(rename.rename.to_string());
            }
            UseTree::Glob(_) => segments.push("*".into()),
        }
        let Some(path) = self.resolve_path(&segments) else { return };
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.module.aliases.insert(name, path.clone());
        }
        // A re-export is not a dependency.
        if !is_reexport {
            self.module.imports.push(path);
        }
    }

    /// Finds the paths in a macro's tokens, which `syn` leaves unparsed.
    fn scan_tokens(&mut self, tokens: TokenStream) {
        let mut segments = Vec::new();
        let mut colon_count = 0;
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colon_count += 1;
                continue;
            }
            if colon_count != 2 || !matches!(token, TokenTree::Ident(_)) {
                self.add_qualified_path(&segments);
                segments.clear();
            }
            colon_count = 0;
            match token {
                TokenTree::Ident(ident) => segments.push(ident.to_string()),
                TokenTree::Group(group) => self.scan_tokens(group.stream()),
                _ => {}
            }
        }
        self.add_qualified_path(&segments);
    }
}

impl Visit<'_> for ImportCollector {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.ident != "tests" {
            self.current_path.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.current_path.pop();
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use_tree(&item.tree, Vec::new(), !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Vec<_> =
            path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.add_qualified_path(&segments);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.visit_path(&invocation.path);
        self.scan_tokens(invocation.tokens.clone());
    }
}

fn parse_module(source: &str, module_path: ItemPath) -> syn::Result<Module> {
    let file = syn::parse_file(source)?;
    let child_modules = file
        .items
        .iter()
        .filter_map(|item| match item {
            Item::Mod(child) if child.content.is_none() => Some(child.ident.to_string()),
            _ => None,
        })
        .collect();
    let mut collector =
        ImportCollector { current_path: module_path, child_modules, module: Module::default() };
    collector.visit_file(&file);
    Ok(collector.module)
}

/// Parses every file under `directory`, whose own module is `parent_path`, except for tests.
fn read_modules(
    directory: &Path,
    parent_path: &ItemPath,
    modules: &mut BTreeMap<ItemPath, Module>,
) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let mut module_path = parent_path.clone();
        if !matches!(stem, "mod" | "lib" | "main") {
            module_path.push(stem.into());
        }
        if path.is_dir() && stem != "bin" {
            read_modules(&path, &module_path, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") && stem != "tests" {
            let module = parse_module(&fs::read_to_string(&path).unwrap(), module_path.clone())
                .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            modules.insert(module_path, module);
        }
    }
}

/// The module whose file defines the item at `path`.
fn find_defining_module(path: &[String], modules: &BTreeMap<ItemPath, Module>) -> ItemPath {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap();
    let aliases = &modules[&path[..depth]].aliases;
    match path.get(depth).and_then(|item| aliases.get(item)) {
        Some(target) if target[..] != path[..=depth] => {
            find_defining_module(&[target, &path[depth + 1..]].concat(), modules)
        }
        _ => path[..depth].into(),
    }
}

/// The dependencies between the files of the crate in `directory`.
fn collect_dependencies(directory: &str) -> BTreeSet<Dependency> {
    let mut modules = BTreeMap::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(directory);
    read_modules(&root, &ItemPath::new(), &mut modules);
    let mut dependencies = BTreeSet::new();
    for (source, module) in &modules {
        for import in &module.imports {
            let target = find_defining_module(import, &modules);
            if target != *source {
                dependencies.insert(Dependency { source: source.clone(), target });
            }
        }
    }
    assert!(dependencies.len() >= modules.len(), "too few imports were found in {directory}");
    dependencies
}

/// The row of each top-level module in the table of docs/architecture.md, from the top.
fn read_layers() -> BTreeMap<&'static str, usize> {
    let page = include_str!("../docs/architecture.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| In `src/` |")).skip(2);
    let mut layers = BTreeMap::new();
    for (layer, line) in table.take_while(|line| line.starts_with('|')).enumerate() {
        let first_column = line.split('|').nth(1).unwrap();
        for name in first_column.split('`').skip(1).step_by(2) {
            layers.insert(name.trim_end_matches('/').trim_end_matches(".rs"), layer);
        }
    }
    layers
}

fn is_reachable(dependencies: &BTreeSet<Dependency>, start: &ItemPath, goal: &ItemPath) -> bool {
    let mut visited = BTreeSet::new();
    let mut stack = vec![start];
    while let Some(module) = stack.pop() {
        for Dependency { source, target } in dependencies {
            if source == module && visited.insert(target) {
                stack.push(target);
            }
        }
    }
    visited.contains(goal)
}

#[track_caller]
fn assert_no_violations<'a>(description: &str, violations: impl Iterator<Item = &'a Dependency>) {
    let lines: Vec<_> = violations
        .map(|Dependency { source, target }| {
            format!("{} -> {}", source.join("::"), target.join("::"))
        })
        .collect();
    assert!(lines.is_empty(), "these imports {description}:\n{}", lines.join("\n"));
}

#[test]
fn modules_import_only_from_lower_layers() {
    let layers = read_layers();
    let dependencies = collect_dependencies("src");
    let violations = dependencies.iter().filter(|Dependency { source, target }| {
        // The crate root may import anything.
        if source.is_empty() || source.first() == target.first() {
            return false;
        }
        let source_layer = layers.get(source[0].as_str());
        let target_layer = target.first().and_then(|name| layers.get(name.as_str()));
        source_layer.is_none() || source_layer >= target_layer
    });
    assert_no_violations("do not go down the table in docs/architecture.md", violations);
}

#[test]
fn files_form_no_import_cycles() {
    for dependencies in ["src", "src/bin/ascii3d"].map(collect_dependencies) {
        let violations = dependencies
            .iter()
            .filter(|Dependency { source, target }| is_reachable(&dependencies, target, source));
        assert_no_violations("are part of a cycle", violations);
    }
}

#[test]
fn parser_finds_imports_in_declarations_expressions_and_macros() {
    let source = r#"
        mod child;
        use crate::{a::A, b::{self, B as Renamed}};
        pub use super::reexported::R;
        // crate::comment::C
        fn run() { child::run(std::f64::MAX, "crate::string::S"); vec![(super::c::C, 1)]; }
        mod tests { use crate::test_only::T; }"#;
    let module = parse_module(source, vec!["parent".into(), "file".into()]).unwrap();
    let imports: Vec<_> = module.imports.iter().map(|path| path.join("::")).collect();
    assert_eq!(imports, ["a::A", "b", "b::B", "parent::file::child::run", "parent::c::C"]);
    assert_eq!(module.aliases["Renamed"], ["b", "B"]);
    assert_eq!(module.aliases["R"], ["parent", "reexported", "R"]);
}
