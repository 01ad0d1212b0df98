//! Resources: the places where a config names content by URL.

use crate::source::limits::Budget;
use crate::source::{Source, Src};
use crate::syntax::codec::{data_url, digest, gzip};
use crate::syntax::doc::{Node, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Merge,
    Replace,
    Authority,
    Contents,
    Append,
    KeyFile,
}

/// Each role, the list of its owners (none for the config itself), and its place in an owner.
const PLACES: [(Role, Option<&str>, &str); 6] = [
    (Role::Merge, None, "ignition.config.merge"),
    (Role::Replace, None, "ignition.config.replace"),
    (
        Role::Authority,
        None,
        "ignition.security.tls.certificateAuthorities",
    ),
    (Role::Contents, Some("storage.files"), "contents"),
    (Role::Append, Some("storage.files"), "append"),
    (Role::KeyFile, Some("storage.luks"), "keyFile"),
];

impl Role {
    pub fn is_config(self) -> bool {
        matches!(self, Self::Merge | Self::Replace)
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::Contents | Self::Append)
    }
}

#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub role: Role,
    pub node: &'a Node,
    /// The file or volume that it belongs to, or the config.
    pub owner: &'a Node,
}

pub fn all(root: &Node) -> impl Iterator<Item = Resource<'_>> {
    PLACES.into_iter().flat_map(move |(role, owners, place)| {
        owners
            .map_or(std::slice::from_ref(root), |list| root.items_at(list))
            .iter()
            .flat_map(move |owner| {
                let nodes = owner.at(place).map_or(&[][..], |node| {
                    if node.is_map() {
                        std::slice::from_ref(node)
                    } else {
                        node.items()
                    }
                });
                nodes.iter().map(move |node| Resource { role, node, owner })
            })
    })
}

/// Visits the resources in the order of `all`.
pub fn edit_all(root: &mut Node, mut edit: impl FnMut(Role, &mut Node)) {
    for (role, owners, place) in PLACES {
        let owners = match owners {
            Some(list) => root
                .at_mut(list)
                .map(Node::children_mut)
                .unwrap_or_default(),
            None => vec![&mut *root],
        };
        for node in owners.into_iter().filter_map(|owner| owner.at_mut(place)) {
            if node.is_map() {
                edit(role, node)
            } else {
                node.children_mut()
                    .into_iter()
                    .for_each(|item| edit(role, item))
            }
        }
    }
}

pub fn is_gzipped(resource: &Node) -> bool {
    resource.str_at("compression") == Some("gzip")
}

/// The URL of a resource that the guest must fetch.
pub fn remote_url(resource: &Node) -> Option<&str> {
    resource
        .str_at("source")
        .filter(|url| !url.is_empty() && !data_url::is_data_url(url))
}

/// The bytes in the URL, before any decompression; `None` for a remote or malformed one.
pub fn stored(resource: &Node) -> Option<Src> {
    let source = resource.get("source")?;
    match &source.value {
        Value::Bytes(content) => Some(content.clone()),
        Value::Str(url) if url.is_empty() => {
            Some(Source::decoded(&source.span, "data URL", Vec::new()))
        }
        Value::Str(url) if data_url::is_data_url(url) => Some(Source::decoded(
            &source.span,
            "data URL",
            data_url::decode(url).ok()?,
        )),
        _ => None,
    }
}

/// What the guest gets from an embedded resource.
pub fn content(resource: &Node, budget: &mut Budget) -> Option<Result<Src, gzip::Error>> {
    let stored = stored(resource)?;
    Some(
        if is_gzipped(resource) && resource.filled("source").is_some() {
            let bytes = gzip::decompress(stored.bytes(), gzip::Reader::Go, budget);
            bytes.map(|bytes| Source::decoded(resource.span_of("source"), "gzip data URL", bytes))
        } else {
            budget
                .spend_bytes(stored.len())
                .map(|()| stored)
                .map_err(gzip::Error::Over)
        },
    )
}

/// The hash that `content` really has, if the resource declares another. Configs need lower-case hex; files do not.
pub fn true_hash(resource: &Node, role: Role, content: &[u8]) -> Option<String> {
    let (function, declared) = resource.str_at("verification.hash")?.split_once('-')?;
    let actual = match function {
        "sha256" => digest::sha256(content),
        "sha512" => digest::sha512(content),
        _ => return None,
    };
    let agrees = if role.is_config() {
        declared == actual
    } else {
        declared.eq_ignore_ascii_case(&actual)
    };
    (!agrees && declared.len() == actual.len()).then(|| format!("{function}-{actual}"))
}
