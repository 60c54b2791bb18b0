//! Each layer of a crate imports only those before it, and no file is in an import cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::visit::{self, Visit};

const LAYERS: [(&str, &str); 4] = [
    (
        "deskhand-engine",
        "text files activity pause picture tree secrets protocol policy settings services session overlay desktop context locate action \
         recording trace op ops dispatch",
    ),
    ("deskhand", "os config services transport frontends cli"),
    ("deskhand-linux", "files dbus toolkits apps atspi shell display backend"),
    (
        "deskhand-ocr",
        "plane grid surfaces focus_rings glyphs lines runs masks sample input decode align lookalikes reading twins \
         trust layout models recognizer worker cache reader self_test tests",
    ),
];

/// A path from the root of the crate.
type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// The paths that one file names, as written.
#[derive(Default)]
struct Paths {
    imported: Vec<Vec<String>>,
    /// By `pub use`, which passes a name on and does not depend on it.
    exported: Vec<Vec<String>>,
}

fn flatten(tree: &syn::UseTree, prefix: &[String]) -> Vec<Vec<String>> {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        syn::UseTree::Path(path) => flatten(&path.tree, &with(&path.ident)),
        syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
            vec![with(ident)]
        }
        syn::UseTree::Glob(_) => vec![prefix.into()],
        syn::UseTree::Group(group) => group.items.iter().flat_map(|item| flatten(item, prefix)).collect(),
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let list = if matches!(item.vis, syn::Visibility::Inherited) { &mut self.imported } else { &mut self.exported };
        list.extend(flatten(&item.tree, &[]));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.imported.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    // The only inline modules are tests, and `pub(in path)` is no import.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

struct Crate(BTreeMap<Module, Paths>);

impl Crate {
    fn read(name: &str) -> Self {
        let mut files = Self(BTreeMap::new());
        files.add_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), &[]);
        files
    }

    fn add_folder(&mut self, folder: &Path, module: &[String]) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let own = if ["lib", "mod"].contains(&&*stem) { module.into() } else { [module, &[stem]].concat() };
            if path.is_dir() {
                self.add_folder(&path, &own);
            } else if path.extension().is_some_and(|extension| extension == "rs") && own != ["main"] {
                self.add_file(own, &std::fs::read_to_string(path).unwrap());
            }
        }
    }

    fn add_file(&mut self, module: Module, source: &str) {
        self.0.entry(module).or_default().visit_file(&syn::parse_file(source).unwrap());
    }

    /// The file that defines what a path names, or `None` for a path that is local or of another crate.
    fn resolve(&self, from: &Module, path: &[String]) -> Option<Module> {
        let (mut at, mut rest) = (from.clone(), path);
        while let [first, tail @ ..] = rest {
            match first.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&[&at[..], &rest[..1]].concat()) => at.push(first.clone()),
                _ if rest.len() == path.len() => return None,
                _ => match self.0[&at].exported.iter().find(|export| export.last() == Some(first)) {
                    Some(export) => return self.resolve(&at, &[export, tail].concat()),
                    None => break,
                },
            }
            rest = tail;
        }
        Some(at).filter(|at| at != from)
    }

    fn graph(&self, with_exports: bool) -> Graph {
        let targets = |module, paths: &Paths| {
            let all = paths.imported.iter().chain(paths.exported.iter().filter(|_| with_exports));
            all.filter_map(|path| self.resolve(module, path)).collect()
        };
        self.0.iter().map(|(module, paths)| (module.clone(), targets(module, paths))).collect()
    }
}

fn reaches<'a>(graph: &'a Graph, from: &'a Module, goal: &Module, seen: &mut BTreeSet<&'a Module>) -> bool {
    from == goal || (seen.insert(from) && graph[from].iter().any(|next| reaches(graph, next, goal, seen)))
}

/// The imports that are part of a cycle.
fn cycles(graph: Graph) -> Vec<String> {
    let imports = graph.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    let cyclic = imports.filter(|(from, to)| reaches(&graph, to, from, &mut BTreeSet::new()));
    cyclic.map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect()
}

#[test]
fn a_layer_imports_only_those_before_it() {
    for (name, layers) in LAYERS {
        let rank = |module: &Module| match module.first() {
            Some(top) => {
                layers.split(' ').position(|layer| layer == top).unwrap_or_else(|| panic!("{top} has no layer"))
            }
            None => usize::MAX,
        };
        for (module, targets) in Crate::read(name).graph(true) {
            assert_eq!(targets.iter().find(|target| rank(target) > rank(&module)), None, "{name} {module:?}");
        }
    }
}

#[test]
fn no_file_is_in_an_import_cycle() {
    let found = LAYERS.map(|(name, _)| cycles(Crate::read(name).graph(false))).concat();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_cycle_is_found_behind_a_reexport() {
    let mut sample = Crate(BTreeMap::new());
    sample.add_file(vec![], "pub use a::A;");
    sample.add_file(vec!["a".into()], "use crate::{b::B};");
    sample.add_file(vec!["b".into()], "fn f() { super::A::new(); }");
    sample.add_file(vec!["c".into()], "use crate::a;");
    assert_eq!(cycles(sample.graph(false)), ["a -> b", "b -> a"]);
}
