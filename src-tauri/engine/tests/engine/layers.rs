//! Keeps the engine's and the command line's imports pointing down. See docs/architecture.md.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A module's path from its crate's root.
type Module = Vec<String>;
type Sources = BTreeMap<Module, String>;

/// Each layer, with the layers and the libraries that it must not use.
const FORBIDDEN: [(&str, &[&str]); 6] = [
    ("work", &["api", "rusqlite"]),
    ("provider", &["api", "work", "store", "rusqlite"]),
    ("store", &["api", "work", "provider", "reqwest", "hyper"]),
    ("support", &["api", "work", "provider", "store", "rusqlite"]),
    ("domain", &["api", "work", "provider", "store", "support", "rusqlite", "reqwest", "tokio"]),
    ("api", &["rusqlite"]),
];

#[test]
fn the_engine_imports_only_from_lower_layers() {
    let sources = read("src");
    let layers: BTreeSet<_> = sources.keys().filter_map(|module| module.first()).collect();
    assert_eq!(layers.len(), FORBIDDEN.len(), "a layer has no rule: {layers:?}");
    assert_eq!(forbidden_imports(&sources), [""; 0]);
}

#[test]
fn no_folder_is_part_of_a_circle() {
    assert_eq!(circles(&read("src")), [""; 0]);
    assert_eq!(circles(&read("../cli/src")), [""; 0]);
}

#[test]
fn no_command_imports_another() {
    let command = |module: &Module| module.get(1).filter(|_| module[0] == "commands").cloned();
    for (from, to) in imports(&read("../cli/src")) {
        if let (Some(one), Some(other)) = (command(&from), command(&to)) {
            assert_eq!(one, other, "move what they share to shared/");
        }
    }
}

#[test]
fn an_upward_import_and_a_circle_are_found() {
    let with = |module: &str, line: &str| {
        let mut sources = read("src");
        *sources.get_mut(&Vec::from_iter(module.split("::").map(String::from))).unwrap() += line;
        sources
    };
    let upward = with("store::events", "use crate::{domain::Event, work::{poll::Poller}};");
    assert_eq!(forbidden_imports(&upward), ["store::events imports work::poll::Poller"]);
    let circle = with("work::ingest", "fn f() { super::poll::start() }");
    assert!(circles(&circle).contains(&"work::ingest imports work::poll::start".to_owned()));
}

fn forbidden_imports(sources: &Sources) -> Vec<String> {
    let is_forbidden = |(from, to): &(Module, Module)| {
        let rule = FORBIDDEN.iter().find(|(layer, _)| from.first().is_some_and(|it| it == layer));
        rule.is_some_and(|(_, names)| {
            let first = to.iter().find(|name| !name.is_empty());
            first.is_some_and(|name| names.contains(&name.as_str()))
        })
    };
    imports(sources).iter().filter(|import| is_forbidden(import)).map(describe).collect()
}

/// The imports by which a folder depends on itself. The files of one folder may use each other.
fn circles(sources: &Sources) -> Vec<String> {
    let imports = imports(sources);
    // An import connects the two modules at which the paths of its ends part.
    let ends = |(from, to): &(Module, Module)| {
        let to = (0..=to.len()).rev().map(|n| &to[..n]).find(|it| sources.contains_key(*it))?;
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let end = |module: &[String]| module[..module.len().min(shared + 1)].to_vec();
        Some((end(from), end(to)))
    };
    let own = || imports.iter().filter(|(_, to)| to.first().is_none_or(|it| !it.is_empty()));
    let parents = sources.keys().filter_map(|it| Some((it.split_last()?.1.to_vec(), it.clone())));
    let edges: BTreeSet<_> = own().filter_map(ends).chain(parents).collect();

    let is_folder = |module: &Module| {
        sources.keys().any(|it| it.len() > module.len() && it.starts_with(module))
    };
    let leads_back = |(from, to): (Module, Module)| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![&to]);
        while let Some(module) = next.pop() {
            let onward = edges.iter().filter(|(a, b)| a == module && b.len() <= from.len());
            next.extend(onward.map(|(_, b)| b).filter(|b| seen.insert(*b)));
        }
        to.len() <= from.len() && from != to && is_folder(&from) && seen.contains(&from)
    };
    own().filter(|import| ends(import).is_some_and(leads_back)).map(describe).collect()
}

fn describe((from, to): &(Module, Module)) -> String {
    format!("{} imports {}", from.join("::"), to.join("::"))
}

/// Every path that a module names outside its tests. A library's path starts with an empty name.
fn imports(sources: &Sources) -> BTreeSet<(Module, Module)> {
    let mut imports = BTreeSet::new();
    for (module, text) in sources {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        // `pub(in crate::store)` names a module, but imports nothing.
        let code = code.replace("(in crate::", "(in ");
        for path in paths(code.parse().unwrap(), &[]).into_iter().filter(|path| path.len() > 1) {
            let up = path.iter().take_while(|name| *name == "super").count();
            let target = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "super" => [&module[..module.len() - up], &path[up..]].concat(),
                _ if sources.contains_key(&[module, &path[..1]].concat()) => continue,
                _ => [&[String::new()], &path[..]].concat(),
            };
            imports.insert((module.clone(), target));
        }
    }
    imports
}

/// Finds the paths in `tokens`, and expands `a::{b, c}` to `a::b` and `a::c`.
fn paths(tokens: TokenStream, prefix: &[String]) -> Vec<Module> {
    let (mut found, mut path, mut previous) = (Vec::new(), Vec::new(), String::new());
    for token in tokens {
        let continues = previous == "::";
        match &token {
            TokenTree::Ident(name) if continues => path.push(name.to_string()),
            TokenTree::Ident(name) => {
                // `$crate` in a macro means the module that uses the macro.
                let name = if previous == "$" { "$".to_owned() } else { name.to_string() };
                found.push(std::mem::replace(&mut path, [prefix, &[name]].concat()));
            }
            TokenTree::Group(group) if continues && group.delimiter() == Delimiter::Brace => {
                found.extend(paths(group.stream(), &std::mem::take(&mut path)));
            }
            TokenTree::Group(group) => found.extend(paths(group.stream(), &[])),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
        previous = match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' && previous == ":" => "::".to_owned(),
            TokenTree::Punct(mark) => mark.to_string(),
            _ => String::new(),
        };
    }
    found.push(path);
    found
}

fn read(folder: &str) -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let (mut sources, mut paths) = (Sources::new(), vec![root.clone()]);
    while let Some(path) = paths.pop() {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if let Some(name) = name.strip_suffix(".rs").filter(|it| !it.ends_with("tests")) {
            let names = name.split(['/', '\\']).filter(|it| !["mod", "lib", "main"].contains(it));
            sources.insert(names.map(String::from).collect(), fs::read_to_string(&path).unwrap());
        }
    }
    sources
}
