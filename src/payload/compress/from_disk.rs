//! The cheapest entry of `write_files` for each file from disk.

use super::{Sent, Target};
use crate::agent::cloud_config::files;
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::codec::{base64, gzip, text};
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::doc::{Node, Style};
use crate::syntax::template;

/// What a line `encoding: …` takes besides its value.
const ENCODING_LINE_BYTES: usize = 13;
/// Gzip's own frame is more than it can save on less than this.
const LEAST_GZIP_BYTES: usize = 64;

/// A value of `content`, and the `encoding` that goes with it.
type Spelling = (Node, Option<&'static str>);

/// The entries that the author wrote stay as they are.
pub fn encoded(root: &Node, layout: &Layout, target: &Target, sent: Sent) -> Node {
    let (mut root, mut budget) = (root.clone(), Budget::default());
    let entries = root.get_mut("write_files").and_then(Node::items_mut);
    for entry in entries.into_iter().flatten() {
        let content = files::content(entry, &mut budget).ok().flatten();
        let Some(file) = content.filter(|content| content.is_input()) else {
            continue;
        };
        let (content, encoding) = cheapest(&file, layout, target, sent);
        entry.set("content", content);
        match encoding {
            Some(name) => entry.set("encoding", Node::string(&file.whole(), name)),
            None => drop(entry.remove("encoding")),
        }
        if let Some(path) = entry.get_mut("path")
            && path.as_str().is_some_and(template::holds_marker)
        {
            path.style = Style::Escaped;
        }
    }
    root
}

fn cheapest(file: &Src, layout: &Layout, target: &Target, sent: Sent) -> Spelling {
    let string = |text: &str| Node::string(&file.whole(), text);
    let mut spellings: Vec<Spelling> = Vec::new();
    if let Some(text) = file.text().filter(|text| text::is_text(text.as_bytes())) {
        let mut plain = string(text);
        // Heat's `str_replace` finds a name only where it stands as it is.
        if target.is_through_heat() && !template::names_to_fill(text).is_empty() {
            return (plain, None);
        }
        if template::makes_a_template(text) {
            plain.style = Style::Escaped;
        }
        // One stream over plain text beats many inside it.
        if sent == Sent::InGzip {
            return (plain, None);
        }
        spellings.push((plain, None));
    }
    spellings.push((string(&base64::encode(file.bytes())), Some("b64")));
    if file.len() >= LEAST_GZIP_BYTES {
        let gzipped = gzip::compress_quickly(file.bytes());
        spellings.push((string(&base64::encode(&gzipped)), Some("gz+b64")));
    }
    let cost = |(content, encoding): &Spelling| {
        sent.cost(yaml::write_value(content, 2, layout).as_bytes())
            + encoding.map_or(0, |name| ENCODING_LINE_BYTES + name.len())
    };
    let cheapest = spellings.into_iter().min_by_key(cost);
    cheapest.expect("base64 is always among them")
}
