//! The smallest JSON that Ignition reads as the same config.
//!
//! Files are decoded first, so that one deflate stream sees plain text. The candidates are then weighed with a
//! quick compressor, and only those that can win get Zopfli.

use std::collections::HashSet;

use serde_json::json;

use super::Form;
use crate::agent::ignition::resource::{self, Role};
use crate::agent::ignition::{Config, Spec};
use crate::source::limits::Budget;
use crate::syntax::codec::data_url::Hex;
use crate::syntax::codec::{data_url, gzip, text};
use crate::syntax::doc::{Node, Value};

/// The length of `"compression":"gzip",`.
const GZIP_FLAG_BYTES: usize = 21;
/// Shorter content never gains from gzip, and never pays for a place outside the wrapper.
const LEAST_GZIP_BYTES: usize = 64;
const LEAST_OUTSIDE_BYTES: usize = 1024;
/// Above this size one spelling is tried, not four.
const SEARCHED_BYTES: usize = 1 << 20;

type Compress = fn(&[u8]) -> Vec<u8>;

#[derive(Default)]
struct Spelling {
    url: String,
    holds_gzip: bool,
}

impl Spelling {
    fn plain(url: String) -> Self {
        Self {
            url,
            holds_gzip: false,
        }
    }
}

/// Whether a resource may be compressed at its place and spec.
#[derive(Clone, Copy, PartialEq)]
enum Gzip {
    Allowed,
    Forbidden,
}

/// Where the long values of a mapping go.
#[derive(Clone, Copy)]
enum Long {
    First,
    Last,
}

fn has_children(config: &Config) -> bool {
    resource::all(&config.root).any(|found| found.role.is_config())
}

/// Respells each embedded resource with `spell`, which gets its content and whether it may be compressed.
fn respell(config: &Config, spell: impl Fn(&[u8], Gzip) -> Spelling) -> Config {
    // A child that overrides a source inherits `compression`, so with children left, files keep theirs.
    let has_children = has_children(config);
    let (mut root, mut budget, mut keys) = (config.root.clone(), Budget::default(), HashSet::new());
    resource::edit_all(&mut root, |role, node| {
        if node.str_at("source") == Some("") {
            return;
        }
        let Some(stored) = resource::stored(node) else {
            return;
        };
        let content = match resource::content(node, &mut budget) {
            Some(Ok(content)) if role.is_config() || !has_children => Some(content),
            _ => None,
        };
        let Spelling { url, holds_gzip } = match &content {
            Some(content) if role.is_file() || config.spec >= Spec::WRAPPER => {
                spell(content.bytes(), Gzip::Allowed)
            }
            Some(content) => spell(content.bytes(), Gzip::Forbidden),
            None => spell(stored.bytes(), Gzip::Forbidden),
        };
        // These lists are keyed by source, and a child may repeat a parent's authority on purpose.
        if matches!(role, Role::Merge | Role::Authority) && !keys.insert(url.clone()) {
            return;
        }
        let span = node.span.clone();
        node.set("source", Node::string(&span, &url));
        match (holds_gzip, content) {
            (true, _) => node.set("compression", Node::string(&span, "gzip")),
            (false, Some(_)) => drop(node.remove("compression")),
            (false, None) => {}
        }
    });
    Config {
        spec: config.spec,
        root,
    }
}

/// The config with its data URLs in their shortest spelling. Nothing is compressed or decompressed, and
/// `"compression": ""` stays, since this may yet be merged as a fragment.
pub fn minified(config: &Config) -> Vec<u8> {
    let mut root = config.root.clone();
    resource::edit_all(&mut root, |role, node| {
        if let Some(stored) =
            resource::stored(node).filter(|stored| role.is_file() && stored.len() > 0)
        {
            node.set(
                "source",
                Node::new(&stored.whole(), Value::Bytes(stored.clone())),
            );
        }
    });
    Config {
        spec: config.spec,
        root,
    }
    .to_json()
    .into_bytes()
}

/// The shortest spelling for a resource that no outer gzip will see.
fn alone(content: &[u8], gzip: Gzip, compress: Compress) -> Spelling {
    let plain = data_url::shortest(content);
    if gzip == Gzip::Forbidden || content.len() < LEAST_GZIP_BYTES {
        return Spelling::plain(plain);
    }
    let url = data_url::base64(&compress(content));
    if url.len() + GZIP_FLAG_BYTES >= plain.len() {
        return Spelling::plain(plain);
    }
    Spelling {
        url,
        holds_gzip: true,
    }
}

/// The config with each resource in its shortest spelling, for where nothing is compressed around it.
pub fn file_by_file(config: &Config) -> Config {
    respell(config, |content, may_gzip| {
        alone(content, may_gzip, gzip::compress_quickly)
    })
}

/// The spelling that costs least once the whole config is compressed.
fn under_gzip(content: &[u8], may_gzip: Gzip, hex: Hex) -> Spelling {
    let escaped = Spelling::plain(data_url::percent(content, hex));
    if text::is_text(content) {
        return escaped;
    }
    let spellings = [alone(content, may_gzip, gzip::compress_quickly), escaped];
    spellings
        .into_iter()
        .min_by_key(|spelling| gzip::estimate(spelling.url.as_bytes()))
        .unwrap_or_default()
}

/// Puts the long values of every mapping last or first, so that the fixed keys form one long repeat.
fn order_keys(node: &mut Node, long: Long) {
    node.children_mut()
        .into_iter()
        .for_each(|child| order_keys(child, long));
    let rank = |key: &str| match key {
        "path" | "name" => 1,
        "contents" | "append" | "source" | "dropins" => match long {
            Long::Last => 2,
            Long::First => -1,
        },
        _ => 0,
    };
    node.entries_mut().into_iter().for_each(|entries| {
        entries.sort_by_cached_key(|entry| (rank(entry.name()), entry.name().to_owned()))
    });
}

/// The JSON that compresses best, with its estimated size.
fn for_gzip(config: &Config) -> (usize, Vec<u8>) {
    let mut spellings = Vec::new();
    for hex in [Hex::Lower, Hex::Upper] {
        let decoded = respell(config, |content, may_gzip| {
            under_gzip(content, may_gzip, hex)
        });
        for long in [Long::Last, Long::First] {
            let mut root = decoded.root.clone();
            root.children_mut()
                .into_iter()
                .for_each(|section| order_keys(section, long));
            let json = Config {
                spec: config.spec,
                root,
            }
            .to_json()
            .into_bytes();
            if json.len() > SEARCHED_BYTES {
                return (gzip::estimate(&json), json);
            }
            spellings.push((gzip::estimate(&json), json));
        }
    }
    spellings
        .into_iter()
        .min_by_key(|(size, _)| *size)
        .unwrap_or_default()
}

pub fn gzipped(config: &Config, compress: Compress) -> Vec<u8> {
    compress(&for_gzip(config).1)
}

/// A config split into what goes inside the gzip, and what stays around it.
struct Wrapper {
    outer: Config,
    inner: Vec<u8>,
    /// A second, uncompressed child.
    after: Option<String>,
}

impl Wrapper {
    fn new(config: &Config, outer_spec: Spec) -> Self {
        let outer = Config::new(outer_spec, Node::map(&config.root.span, Vec::new()));
        Self {
            outer,
            inner: for_gzip(config).1,
            after: None,
        }
    }

    /// `merge` and not `replace`, which would drop the credentials that Heat adds to the outer config.
    fn write(&self, compress: Compress) -> Vec<u8> {
        let packed =
            json!({"compression": "gzip", "source": data_url::base64(&compress(&self.inner))});
        let after = self
            .after
            .iter()
            .map(|child| json!({"source": data_url::shortest(child.as_bytes())}));
        let mut outer = self.outer.clone();
        let children = Node::from_json(
            &outer.root.span,
            &[packed].into_iter().chain(after).collect(),
        );
        outer.root.set("ignition.config.merge", children);
        outer.to_json().into_bytes()
    }
}

/// Two ways to leave binary files outside the gzip, where base64 is paid for once. Both keep the order of files.
fn mixed(config: &Config, compress: Compress) -> Vec<Wrapper> {
    let mut budget = Budget::default();
    let mut is_outside = |file: &Node| {
        let content = file
            .get("contents")
            .and_then(|contents| resource::content(contents, &mut budget))
            .and_then(Result::ok);
        content.is_some_and(|content| {
            content.len() >= LEAST_OUTSIDE_BYTES && !text::is_text(content.bytes())
        })
    };
    let outside: Vec<bool> = config
        .root
        .items_at("storage.files")
        .iter()
        .map(&mut is_outside)
        .collect();
    if has_children(config) {
        return Vec::new();
    }
    let Some(last) = outside.iter().rposition(|&is| is) else {
        return Vec::new();
    };
    let span = &config.root.span;
    let empty = || Config::new(config.spec.max(Spec::WRAPPER), Node::map(span, Vec::new()));
    let (mut parent, mut child, mut without_files, mut without_contents) =
        (empty(), empty(), config.clone(), config.clone());
    for (index, file) in config
        .root
        .items_at("storage.files")
        .iter()
        .enumerate()
        .take(last + 1)
    {
        let mut stub = Node::from_json(span, &json!({"path": file.str_at("path")}));
        parent.root.push(
            "storage.files",
            if outside[index] {
                file.clone()
            } else {
                stub.clone()
            },
        );
        let inner = without_contents
            .root
            .at_mut("storage.files")
            .and_then(Node::items_mut)
            .map(|files| &mut files[index]);
        if outside[index]
            && let Some((inner, contents)) = inner.zip(file.get("contents"))
        {
            // An empty source keeps `overwrite` valid until the second child fills it.
            inner.set("contents", Node::from_json(span, &json!({"source": ""})));
            stub.set("contents", contents.clone());
            child.root.push("storage.files", stub);
        }
    }
    let mut is_kept = outside.iter().map(|is| !is);
    without_files
        .root
        .at_mut("storage.files")
        .and_then(Node::items_mut)
        .into_iter()
        .for_each(|files| files.retain(|_| is_kept.next() == Some(true)));
    let packed = |config: &Config| {
        respell(config, |content, may_gzip| {
            alone(content, may_gzip, compress)
        })
    };
    let (parent, child) = (packed(&parent), packed(&child));
    vec![
        Wrapper {
            outer: parent,
            ..Wrapper::new(&without_files, Spec::WRAPPER)
        },
        Wrapper {
            after: Some(child.to_json()),
            ..Wrapper::new(&without_contents, Spec::WRAPPER)
        },
    ]
}

pub fn smallest(config: &Config, compress: Compress) -> Form {
    let per_file = || {
        respell(config, |content, may_gzip| {
            alone(content, may_gzip, compress)
        })
        .to_json()
        .into_bytes()
    };
    let wrappers = [Wrapper::new(config, Spec::WRAPPER)]
        .into_iter()
        .chain(mixed(config, compress));
    let weighed: Vec<_> = wrappers
        .map(|wrapper| (wrapper.write(gzip::compress_quickly).len(), wrapper))
        .collect();
    let per_file_size = file_by_file(config).to_json().len();
    // Zopfli gains much the same on each candidate, so one that trails by more than this cannot win.
    let least = weighed
        .iter()
        .map(|(size, _)| *size)
        .fold(per_file_size, usize::min);
    let can_win = |size: usize| size <= least + least / 50;
    let flat = can_win(per_file_size).then(|| Form::new("Ignition, file by file", per_file()));
    let wrapped = weighed
        .iter()
        .filter(|(size, _)| can_win(*size))
        .map(|(_, wrapper)| Form::new("Ignition wrapper", wrapper.write(compress)));
    flat.into_iter()
        .chain(wrapped)
        .min_by_key(|form| form.bytes.len())
        .unwrap_or_else(|| Form::new("uncompressed", minified(config)))
}
