//! goss files, as goss 0.4 reads them: the assertions, and the matchers that they hold.

mod matcher;

pub use matcher::{Found, Matcher};

use crate::diagnostic::wording::{self, quote};
use crate::source::Span;
use crate::syntax::codec::text::has_word;
use crate::syntax::doc::{Entry, Node};

/// Each kind of resource, with its attributes in the order in which goss checks them, and the key that may rename it.
const KINDS: [(&str, &str, &str); 15] = [
    (
        "file",
        "exists mode owner uid group gid linked-to filetype contains contents size md5 sha256 sha512",
        "path",
    ),
    ("user", "exists uid gid home groups shell", "username"),
    ("group", "exists gid", "groupname"),
    ("package", "installed versions", "name"),
    ("service", "enabled running runlevels", "name"),
    (
        "mount",
        "exists opts vfs-opts source filesystem usage",
        "mountpoint",
    ),
    ("port", "listening ip", "port"),
    ("process", "running", "comm"),
    ("command", "exit-status stdout stderr", "exec"),
    ("http", "status headers body", "url"),
    ("addr", "reachable", "address"),
    ("dns", "resolvable resolveable addrs", "resolve"),
    ("kernel-param", "value", "name"),
    ("interface", "exists addrs mtu", "name"),
    ("matching", "matches", "content"),
];

/// What says how to check a resource, and asserts nothing.
const SETTINGS: &str = "title meta skip timeout server local-address method request-headers request-body allow-insecure \
    no-follow-redirects username password ca-file cert-file key-file proxy as-reader";

/// The key that takes in other files.
const INCLUDES: &str = "gossfile";

pub struct Spec {
    pub resources: Vec<Resource>,
    /// Each is a path or a pattern, from the folder of this file.
    pub includes: Vec<(String, Span)>,
}

pub struct Resource {
    pub kind: &'static str,
    /// Its key in the file.
    pub id: String,
    /// What it is about. That is its key, unless it names something else.
    pub subject: String,
    pub is_skipped: bool,
    pub assertions: Vec<Assertion>,
}

pub struct Assertion {
    pub attribute: &'static str,
    pub matcher: Matcher,
    /// Of its value.
    pub span: Span,
}

/// Where a file is not a goss file, and why.
pub type Refusal = (Span, String);

impl Spec {
    pub fn read(root: &Node) -> Result<Self, Refusal> {
        let mut spec = Self {
            resources: Vec::new(),
            includes: Vec::new(),
        };
        for section in entries(root)? {
            if section.name() == INCLUDES {
                let wanted = entries(&section.value)?
                    .iter()
                    .filter(|entry| !is_skipped(&entry.value));
                spec.includes.extend(wanted.map(|entry| {
                    (
                        entry
                            .value
                            .str_at("file")
                            .unwrap_or(entry.name())
                            .to_owned(),
                        entry.key.span.clone(),
                    )
                }));
                continue;
            }
            let kinds = KINDS.iter().map(|(kind, ..)| *kind);
            let row = KINDS
                .iter()
                .find(|(kind, ..)| *kind == section.name())
                .ok_or_else(|| unknown(section, "kind of resource", kinds))?;
            for entry in entries(&section.value)? {
                spec.resources.push(Resource::read(entry, row)?);
            }
        }
        Ok(spec)
    }
}

fn entries(node: &Node) -> Result<&[Entry], Refusal> {
    match node.is_map() || node.is_null() {
        true => Ok(node.entries()),
        false => Err((
            node.span.clone(),
            format!(
                "this is {}, where a goss file has a mapping",
                node.describe()
            ),
        )),
    }
}

fn is_skipped(settings: &Node) -> bool {
    settings
        .get("skip")
        .is_some_and(|skip| skip.label() == "true")
}

fn unknown<'a>(entry: &Entry, what: &str, known: impl Iterator<Item = &'a str> + Clone) -> Refusal {
    (
        entry.key.span.clone(),
        format!(
            "goss has no {what} {}; {}",
            quote(entry.name()),
            wording::suggestion(entry.name(), known)
        ),
    )
}

impl Resource {
    fn read(
        entry: &Entry,
        &(kind, attributes, renames): &(&'static str, &'static str, &str),
    ) -> Result<Self, Refusal> {
        let settings = &entry.value;
        let is_known =
            |name: &str| has_word(attributes, name) || has_word(SETTINGS, name) || name == renames;
        if let Some(other) = entries(settings)?.iter().find(|own| !is_known(own.name())) {
            return Err(unknown(other, "such attribute as", attributes.split(' ')));
        }
        let first = attributes.split(' ').next().unwrap_or_default();
        if has_word("file user group package mount", kind)
            && settings.get(first).is_none_or(Node::is_null)
        {
            return Err((
                entry.key.span.clone(),
                format!("goss needs `{first}` for each {kind}"),
            ));
        }
        let mut assertions = Vec::new();
        for attribute in attributes.split(' ') {
            let is_about_contents = has_word("contains contents", attribute);
            // goss passes over an empty list of patterns.
            let Some(value) = settings.get(attribute).filter(|value| {
                !(value.is_null() || (is_about_contents && value.is_list() && value.is_hollow()))
            }) else {
                continue;
            };
            let matcher = if is_about_contents && value.is_list() {
                Matcher::of_patterns(value)
            } else {
                Matcher::read(value)
            }?;
            assertions.push(Assertion {
                attribute,
                matcher,
                span: value.span.clone(),
            });
        }
        let id = entry.key.label();
        let subject = settings
            .str_at(renames)
            .map_or_else(|| id.clone(), str::to_owned);
        Ok(Self {
            kind,
            id,
            subject,
            is_skipped: is_skipped(settings),
            assertions,
        })
    }
}
