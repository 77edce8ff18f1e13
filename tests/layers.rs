//! Imports point down the list of layers, and the modules of one folder never import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

const LAYERS: [&str; 17] = [
    "platform", "serve", "api", "research", "jobs", "search", "read", "clients", "runtime", "settings",
    "ports", "sites", "verify", "rank", "extract", "markdown", "base",
];

type ModulePath = Vec<String>;

/// Every path that a file names outside its tests, as it is written.
#[derive(Default)]
struct Mentions(Vec<ModulePath>);

impl Mentions {
    fn add_leaves(&mut self, before: &[String], tree: &UseTree) {
        let then = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_leaves(&then(&path.ident), &path.tree),
            UseTree::Name(leaf) => self.0.push(then(&leaf.ident)),
            UseTree::Rename(leaf) => self.0.push(then(&leaf.ident)),
            UseTree::Glob(_) => self.0.push(before.to_vec()),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_leaves(before, tree)),
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_use(&mut self, import: &ItemUse) {
        self.add_leaves(&[], &import.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

/// Each module under `path`, paired with each path in the crate that it names.
fn imports(path: &Path, parent: &[String]) -> Vec<(ModulePath, ModulePath)> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_source = path.is_dir() || path.extension().is_some_and(|extension| extension == "rs");
    let module = match name.as_str() {
        _ if !is_source => return Vec::new(),
        "tests" | "testing" | "lib" => return Vec::new(),
        "src" | "mod" => parent.to_vec(),
        _ => [parent, &[name]].concat(),
    };
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flatten().flat_map(|entry| imports(&entry.path(), &module)).collect();
    }
    let file = fs::read_to_string(path).ok().and_then(|text| syn::parse_file(&text).ok());
    assert!(file.is_some(), "{} does not parse", path.display());
    let mut mentions = Mentions::default();
    file.iter().for_each(|file| mentions.visit_file(file));
    let absolute = |written: ModulePath| {
        let up = written.iter().take_while(|segment| *segment == "super").count();
        match written.split_first()? {
            (first, rest) if first == "crate" && !rest.is_empty() => Some(rest.to_vec()),
            _ if up > 0 && up < written.len() => {
                Some([module.get(..module.len() - up)?, written.get(up..)?].concat())
            }
            _ => None,
        }
    };
    mentions.0.into_iter().filter_map(absolute).map(|target| (module.clone(), target)).collect()
}

#[test]
fn imports_point_down_the_layers() {
    let imports = imports(Path::new("src"), &[]);
    assert!(imports.len() > 1000, "only {} imports were found", imports.len());
    let depth = |path: &ModulePath| LAYERS.iter().position(|layer| *layer == path[0]);
    for (from, to) in &imports {
        assert!(depth(from).is_some() && depth(from) <= depth(to), "{from:?} imports {to:?}");
    }
}

#[test]
fn only_the_crate_root_lies_loose() {
    let names = fs::read_dir("src").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let expected = LAYERS.into_iter().chain(["lib.rs", "testing"]).map(str::to_owned);
    assert_eq!(names.collect::<BTreeSet<_>>(), expected.collect());
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut needs: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, to) in imports(Path::new("src"), &[]) {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if let Some((from, to)) = from.get(..=shared).zip(to.get(..=shared)) {
            needs.entry(from.join("::")).or_default().insert(to.join("::"));
        }
    }
    // A module that needs none of those that are left, or that none of them needs, is in no circle.
    for _ in 0..needs.len() {
        let left = needs.clone();
        let is_needed = |module: &String| left.values().any(|needed| needed.contains(module));
        needs.retain(|module, needed| is_needed(module) && needed.iter().any(|it| left.contains_key(it)));
    }
    assert!(needs.is_empty(), "{needs:#?}");
}
