//! Respells a cloud-config for size. Files are decoded, since one gzip stream over plain text beats many inside it.

use super::files;
use crate::codec::{base64, gzip, text};
use crate::doc::yaml::{self, Dialect, Layout};
use crate::doc::{Node, Value};
use crate::limits::Budget;
use crate::source::Source;

pub const HEADER: &str = "#cloud-config\n";
/// Above this size only one layout is tried.
const SEARCHED_BYTES: usize = 1 << 20;

/// The spelling with the least `cost`, which may be `original` itself.
pub fn minify(original: &[u8], root: &Node, cost: &dyn Fn(&[u8]) -> usize) -> Vec<u8> {
    let mut trees = vec![with_files(root, false), with_files(root, true), root.clone()];
    trees.dedup_by(|a, b| a.same(b));
    let mut best = (cost(original), original.to_vec());
    for tree in &trees {
        let is_ascii = !tree.any(&|node| node.as_str().is_some_and(|text| !text.is_ascii()));
        let escaped = Layout::COMPACT.iter().filter(|_| !is_ascii).map(|layout| Layout { ascii: true, ..*layout });
        let tries = if original.len() > SEARCHED_BYTES { 1 } else { usize::MAX };
        for layout in Layout::COMPACT.into_iter().chain(escaped).take(tries) {
            let text = format!("{HEADER}{}", yaml::write(tree, &layout)).into_bytes();
            let size = cost(&text);
            if size < best.0 && means_the_same(&text, root) {
                best = (size, text);
            }
        }
    }
    best.1
}

/// `root` with each file's content as plain text, or with `pack`, in whichever spelling is shortest by itself.
fn with_files(root: &Node, pack: bool) -> Node {
    let mut root = root.clone();
    let mut budget = Budget::default();
    for file in root.get_mut("write_files").and_then(Node::items_mut).into_iter().flatten() {
        let Ok(Some(content)) = files::content(file, &mut budget) else { continue };
        let is_readable = |text: &&str| text::is_text(text.as_bytes()) && text.matches(|c: char| c < '\t').count() == 0;
        let plain = content.text().filter(is_readable).map(|text| (None, text.to_owned()));
        let packed = (pack || plain.is_none()).then(|| {
            let gzipped = (Some("gz+b64"), base64::encode(&gzip::compress_quickly(content.bytes())));
            [(Some("b64"), base64::encode(content.bytes())), gzipped]
        });
        let spellings = plain.into_iter().chain(packed.into_iter().flatten());
        let Some((encoding, text)) =
            spellings.min_by_key(|(encoding, text)| text.len() + encoding.map_or(0, |name| name.len() + 12))
        else {
            continue;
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

/// Reads `text` again and compares it with `root`, with files by the bytes that they put on disk.
fn means_the_same(text: &[u8], root: &Node) -> bool {
    let on_disk = |root: &Node| {
        let mut root = root.clone();
        let mut budget = Budget::default();
        for file in root.get_mut("write_files").and_then(Node::items_mut).into_iter().flatten() {
            if let Ok(Some(content)) = files::content(file, &mut budget) {
                file.set("content", Node::new(&content.whole(), Value::Bytes(content.clone())));
                file.remove("encoding");
            }
        }
        root
    };
    let read = yaml::parse(&Source::input("", text), Dialect::PyYaml, &mut Budget::default());
    read.is_ok_and(|document| on_disk(&document.root).same(&on_disk(root)))
}
