//! Imports run one way: down the table of `docs/architecture.md`, and never in a circle among neighbours.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::*;

/// The modules in the first column of the manual's table, from the top.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module |"))
        .take_while(|line| line.starts_with('|'));
    table
        .flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
        .map(str::to_owned)
        .collect()
}

/// Each source file's module path, and its code without its unit tests.
fn modules() -> Vec<(Vec<String>, String)> {
    let source = Path::new(ROOT).join("src");
    let mut modules = Vec::new();
    for file in files_below(&source)
        .iter()
        .filter(|file| file.extension().is_some_and(|it| it == "rs"))
    {
        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let path: Vec<String> = relative
            .iter()
            .map(|name| name.to_str().unwrap().to_owned())
            .filter(|name| name != "mod")
            .collect();
        if ["lib", "main", "probe", "tests"].contains(&path.last().unwrap().as_str()) {
            continue;
        }
        let text = std::fs::read_to_string(file).unwrap();
        modules.push((
            path,
            text.split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .to_owned(),
        ));
    }
    modules
}

/// The first names after each `prefix`, which may open a `{…}` list.
fn named_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let first_name = |text: &str| {
        text.trim_start()
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(list) => names.extend(list.split(';').next().unwrap().split(',').map(first_name)),
            None => drop(names.insert(first_name(rest))),
        }
    }
    names
}

#[test]
fn a_module_imports_only_from_those_below_it() {
    let layers = layers();
    let rank = |name: &str| layers.iter().position(|layer| layer == name);
    let mut upward = Vec::new();
    for (path, code) in modules() {
        let own = rank(&path[0]).unwrap_or_else(|| panic!("`{}` is not in the table", path[0]));
        for used in named_after("crate::", &code) {
            if rank(&used).is_some_and(|theirs| theirs < own) {
                upward.push(format!("{} uses {used}", path.join("::")));
            }
        }
        assert!(
            path[0] == "cli" || !code.contains("clap"),
            "{path:?} knows clap"
        );
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn neighbours_do_not_import_each_other_in_a_circle() {
    let mut uses: BTreeMap<Vec<String>, BTreeSet<Vec<String>>> = BTreeMap::new();
    for (path, code) in modules() {
        for depth in 1..path.len() {
            let parent = &path[..depth];
            let mut names = named_after(&format!("crate::{}::", parent.join("::")), &code);
            names.extend(named_after(
                &format!(" {}", "super::".repeat(path.len() - depth)),
                &code,
            ));
            names.remove(&path[depth]);
            let neighbours = names.into_iter().map(|name| [parent, &[name]].concat());
            uses.entry(path[..=depth].to_vec())
                .or_default()
                .extend(neighbours);
        }
    }
    assert!(
        uses.values()
            .any(|used| used.iter().any(|it| uses.contains_key(it)))
    );
    // What imports nothing that is left is in no circle.
    while let Some(free) = uses
        .iter()
        .find(|(_, used)| !used.iter().any(|it| uses.contains_key(it)))
    {
        uses.remove(&free.0.clone());
    }
    assert_eq!(
        uses.keys().map(|path| path.join("::")).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn each_module_of_the_table_opens_by_saying_what_it_may_import() {
    for layer in layers() {
        let code = std::fs::read_to_string(format!("{ROOT}/src/{layer}/mod.rs")).unwrap();
        let mut opening = code.lines().take_while(|line| line.starts_with("//!"));
        assert!(opening.any(|line| line.contains("import")), "{layer}");
    }
}
