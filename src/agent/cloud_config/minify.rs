//! Respells a cloud-config for size. Files are decoded, since one gzip stream over plain text beats many inside it.

use super::files;
use crate::source::Source;
use crate::source::limits::Budget;
use crate::syntax::codec::{base64, gzip, text};
use crate::syntax::doc::yaml::{self, Dialect, Layout};
use crate::syntax::doc::{Node, Value};

pub const HEADER: &str = "#cloud-config\n";
/// Above this size only one layout is tried.
const SEARCHED_BYTES: usize = 1 << 20;

/// The spelling with the least `cost`, which may be `original` itself.
pub fn minify(original: &[u8], root: &Node, cost: &dyn Fn(&[u8]) -> usize) -> Vec<u8> {
    let mut trees = vec![
        with_files(root, Decode::All),
        with_files(root, Decode::WhereShorter),
    ];
    trees.dedup_by(|a, b| a.same(b));
    let meaning = on_disk(root);
    let mut best = (cost(original), original.to_vec());
    for tree in &trees {
        let tries = if original.len() > SEARCHED_BYTES {
            1
        } else {
            usize::MAX
        };
        for layout in layouts_for(tree).into_iter().take(tries) {
            let text = format!("{HEADER}{}", yaml::write(tree, &layout)).into_bytes();
            let size = cost(&text);
            if size < best.0 && reads_back_as(&text, &meaning) {
                best = (size, text);
            }
        }
    }
    best.1
}

/// Text outside ASCII is also tried with escapes.
fn layouts_for(tree: &Node) -> Vec<Layout> {
    let mut layouts = Layout::COMPACT.to_vec();
    if tree.any(&|node| node.as_str().is_some_and(|text| !text.is_ascii())) {
        layouts.extend(Layout::COMPACT.map(|layout| Layout {
            ascii: true,
            ..layout
        }));
    }
    layouts
}

#[derive(Clone, Copy, PartialEq)]
enum Decode {
    All,
    WhereShorter,
}

/// `root` with its text files as plain scalars.
fn with_files(root: &Node, decode: Decode) -> Node {
    let mut root = root.clone();
    let mut budget = Budget::default();
    for file in root
        .get_mut("write_files")
        .and_then(Node::items_mut)
        .into_iter()
        .flatten()
    {
        let Ok(Some(content)) = files::content(file, &mut budget) else {
            continue;
        };
        let written = file.get("content").map_or(0, |node| node.label().len());
        let (encoding, text) = match content.text().filter(|text| text::is_text(text.as_bytes())) {
            Some(text) if decode == Decode::WhereShorter && text.len() > written => continue,
            Some(text) => (None, text.to_owned()),
            None => {
                let gzipped = gzip::compress_quickly(content.bytes());
                let (name, bytes) = if gzipped.len() < content.len() {
                    ("gz+b64", &gzipped[..])
                } else {
                    ("b64", content.bytes())
                };
                (Some(name), base64::encode(bytes))
            }
        };
        let span = file.span.clone();
        file.set("content", Node::string(&span, &text));
        match encoding {
            Some(name) => file.set("encoding", Node::string(&span, name)),
            None => drop(file.remove("encoding")),
        }
    }
    root
}

/// The config with its files as the bytes that they put on disk.
fn on_disk(root: &Node) -> Node {
    files::decoded(root, |content| Value::Bytes(content.clone()))
}

fn reads_back_as(text: &[u8], meaning: &Node) -> bool {
    let read = yaml::parse(
        &Source::input("", text),
        Dialect::PyYaml,
        &mut Budget::default(),
    );
    read.is_ok_and(|document| on_disk(&document.root).same(meaning))
}
