//! `storage.trees`: a directory's files and links as nodes.

use std::collections::HashMap;

use super::{Translation, TreeNode, embed};
use crate::agent::unix_path;
use crate::diagnostic::rules;
use crate::diagnostic::wording::quote;
use crate::syntax::doc::{Node, Value};

const LISTS: [&str; 3] = ["storage.directories", "storage.files", "storage.links"];

pub fn add(translation: &mut Translation, tree: &Node, root: &mut Node) {
    let Some(name) = tree.filled("local") else {
        translation.report.add(
            &rules::MISSING_KEY,
            &tree.span,
            "a tree needs `local`",
            "name the directory to copy",
        );
        return;
    };
    if tree.any(&Node::is_unknown) {
        return;
    }
    let Some(local) = name.as_str() else {
        return;
    };
    let base = tree.filled("path").and_then(Node::as_str).unwrap_or("/");
    let makes_directories = ["dirMode", "user", "group"]
        .iter()
        .any(|key| tree.filled(key).is_some());
    let mut listed = HashMap::new();
    for list in LISTS {
        let paths = root
            .items_at(list)
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some((node.str_at("path")?, index)));
        listed.extend(paths.map(|(path, index)| (path.to_owned(), (list, index))));
    }
    for entry in translation
        .access(name, local, |files, path| files.tree(path))
        .unwrap_or_default()
    {
        let (list, filled_by) = match entry.node {
            TreeNode::Directory if !makes_directories => continue,
            TreeNode::Directory => (LISTS[0], "path"),
            TreeNode::File { .. } => (LISTS[1], "contents.source"),
            TreeNode::Link { .. } => (LISTS[2], "target"),
        };
        let path = unix_path::clean(&format!("{base}/{}", entry.path));
        let index = match listed.get(&path) {
            Some(&(own, index))
                if own == list && root.items_at(list)[index].filled(filled_by).is_none() =>
            {
                index
            }
            Some(&(other, index)) => {
                let message = format!(
                    "this tree writes {}, which is already defined",
                    quote(&path)
                );
                let found = translation.report.add(
                    &rules::CONFLICT,
                    &name.span,
                    message,
                    "remove one of the two",
                );
                found.related(root.items_at(other)[index].span_of("path"), "defined here");
                continue;
            }
            None => {
                let mut node = Node::map(&name.span, Vec::new());
                node.set(
                    "path",
                    Node::string(&tree.get("path").unwrap_or(name).span, &path),
                );
                ["user", "group"]
                    .into_iter()
                    .filter_map(|key| Some((key, tree.get(key)?)))
                    .for_each(|(key, owner)| node.set(key, owner.clone()));
                root.push(list, node);
                root.items_at(list).len().saturating_sub(1)
            }
        };
        let Some(node) = root
            .at_mut(list)
            .and_then(Node::items_mut)
            .and_then(|nodes| nodes.get_mut(index))
        else {
            continue;
        };
        let (mode_key, usual_mode) = match entry.node {
            TreeNode::Link { target } => {
                node.set("target", Node::string(&name.span, &target));
                continue;
            }
            TreeNode::Directory => ("dirMode", 0o755),
            TreeNode::File { is_executable } => {
                let mut contents = node
                    .remove("contents")
                    .unwrap_or_else(|| Node::map(&name.span, Vec::new()));
                embed::set_content(
                    &mut contents,
                    &name.span,
                    translation.read(name, &format!("{local}/{}", entry.path)),
                    true,
                );
                node.set("contents", contents);
                ("fileMode", if is_executable { 0o755 } else { 0o644 })
            }
        };
        if node.get("mode").is_none() {
            node.set(
                "mode",
                tree.get(mode_key)
                    .cloned()
                    .unwrap_or_else(|| Node::new(&name.span, Value::Int(usual_mode))),
            );
        }
    }
}
