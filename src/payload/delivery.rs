//! The parts as cloud-init's handlers get them: gzip parts opened, archives exploded, default names given.

use std::collections::BTreeSet;

use super::kind::Kind;
use super::layer::Layer;
use super::part::{Carrier, Header, Listing, PartHeaders};
use crate::agent::{header, script};
use crate::diagnostic::rules;
use crate::source::{SavedAs, Src};
use crate::syntax::codec::mime;
use crate::syntax::doc::Node;

/// More launch indexes than this are not all followed, so that time stays in proportion to size.
const MOST_INSTANCES: usize = 16;

#[derive(Debug, Clone)]
pub struct Delivered<'a> {
    pub layer: &'a Layer,
    /// The part that carries it: for gzip, the one around it.
    pub part: Option<&'a PartHeaders>,
    /// The index of the payload that it came from.
    pub payload: usize,
    /// Its file name, or the `part-NNN` that it gets.
    pub name: String,
    pub in_gzip_part: bool,
    /// It is a bare document, or an entry of a bare archive.
    is_outside_mime: bool,
    /// Which variant of a template is meant.
    variant: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PartOrigin {
    Fragment(usize),
    /// A folder that `unpack` wrote.
    Unpacked(usize),
}

impl<'a> Delivered<'a> {
    /// A document taken whole, even if it is an archive.
    pub fn bare(layer: &'a Layer) -> Self {
        Self {
            layer,
            part: layer.part(),
            payload: 0,
            name: script::default_name(1),
            in_gzip_part: false,
            is_outside_mime: true,
            variant: 0,
        }
    }

    pub fn in_variant(&self, variant: usize) -> Self {
        Self {
            variant,
            ..self.clone()
        }
    }

    pub fn document(&self) -> Option<&'a Node> {
        let documents = self.layer.documents();
        documents
            .get(self.variant)
            .or(documents.first())
            .map(|document| &document.root)
    }

    /// Its text, with holes if it is a template.
    pub fn text(&self) -> &'a Src {
        let outline = self
            .layer
            .template()
            .and_then(|template| template.variant(self.variant));
        outline.unwrap_or(&self.layer.source)
    }

    pub fn has_runcmd(&self) -> bool {
        self.document()
            .is_some_and(|root| root.get(script::RUNCMD).is_some())
    }

    pub fn is_for_cloud_init(&self) -> bool {
        header::is_handled(self.content_type())
    }

    /// Whether its framing, or the form that it was saved in, keeps it from its handler.
    pub fn is_lost(&self) -> bool {
        let is_read_despite_mark = self.layer.label.saved_as.is_some_and(SavedAs::is_utf8)
            && self.layer.declared() == Some(header::CLOUD_CONFIG);
        if self.layer.label.saved_as.is_some() && !is_read_despite_mark {
            return true;
        }
        let Some(text) = self.layer.source.text() else {
            return self.is_for_cloud_init();
        };
        self.unsafe_place().is_some()
            && text.contains(|character| ('\u{80}'..='\u{ff}').contains(&character))
    }

    /// The instance of a launch that this part is for, as written; `None` if it is for all.
    pub fn launch_index(&self) -> Option<String> {
        let key = || Some(self.document()?.get("launch-index")?.label());
        self.part
            .and_then(PartHeaders::launch_index)
            .map(|header| header.value.trim().to_owned())
            .or_else(key)
    }

    /// The `Merge-Type` that counts: a gzip part loses its own.
    pub fn merge_type(&self) -> Option<&'a Header> {
        if self.in_gzip_part {
            return None;
        }
        self.part?.merge_type()
    }

    /// Whether `parts.yaml` exempts it from repairs and merging.
    pub fn is_verbatim(&self) -> bool {
        self.listing().is_some_and(|listing| listing.verbatim)
    }

    pub fn listing(&self) -> Option<Listing> {
        self.part?.listing()
    }

    /// Whether `parts.yaml` gives its name, or has it from a payload in which it had none.
    pub fn has_fixed_name(&self) -> bool {
        self.listing()
            .is_some_and(|listing| listing.is_unpacked || self.filename().is_some())
    }

    /// The parts of one existing payload have the same.
    pub fn origin(&self) -> PartOrigin {
        match self.listing() {
            Some(listing) if listing.is_unpacked => PartOrigin::Unpacked(listing.folder),
            _ => PartOrigin::Fragment(self.payload),
        }
    }

    pub fn content_type(&self) -> &'a str {
        self.layer.content_type().unwrap_or(header::PLAIN)
    }

    /// The type of the handler that ends up with it; a template's output is typed again.
    pub fn handler(&self) -> &'a str {
        match (self.content_type(), self.layer.kind()) {
            (header::JINJA, Kind::CloudConfig) => header::CLOUD_CONFIG,
            (header::JINJA, Kind::Script) => header::SCRIPT,
            (header::JINJA, Kind::Boothook) => header::BOOTHOOK,
            (content_type, _) => content_type,
        }
    }

    pub fn filename(&self) -> Option<&'a str> {
        self.part.and_then(|part| surviving_name(part, self.layer))
    }

    /// Where it stands, if Python's `email` package re-encodes text there, whatever its charset says: a character
    /// up to U+00FF then drops the part, and any other becomes a backslash escape.
    pub fn unsafe_place(&self) -> Option<&'static str> {
        let outermost = self
            .part
            .map_or(&self.layer.source, |entry| &entry.span.source);
        match self.part.map(|part| part.carrier) {
            _ if self.layer.source.bytes().is_ascii() => None,
            _ if self.in_gzip_part => Some("a gzip part"),
            Some(Carrier::Mime {
                is_encoded: false, ..
            }) => Some("a part with no transfer encoding"),
            _ if self.is_outside_mime && mime::version_marker(outermost.bytes()).is_some() => {
                Some("a file that mentions `MIME-Version:`")
            }
            _ => None,
        }
    }

    /// What to call it in a message.
    pub fn label(&self) -> &str {
        match (self.part, self.layer.name()) {
            (None, Some(name)) => name,
            _ => &self.name,
        }
    }

    /// For a script, its directory's turn and its name there.
    pub fn place_on_disk(&self) -> Option<(usize, String)> {
        Some((
            script::stage(self.handler())?,
            script::name_on_disk(&self.name, self.handler()),
        ))
    }
}

/// A name in `Content-Type` is lost when cloud-init gives the part another type.
fn surviving_name<'a>(part: &'a PartHeaders, content: &Layer) -> Option<&'a str> {
    let is_retyped = content.part().is_some() && content.declared() != content.content_type();
    match part.carrier {
        Carrier::Mime {
            is_named_by_type: true,
            ..
        } if is_retyped => None,
        _ => part.filename.as_deref(),
    }
}

pub fn delivered<'a>(payloads: &[&'a Layer]) -> Vec<Delivered<'a>> {
    let mut found: Vec<Delivered> = Vec::new();
    // An include is replaced by what it fetches, and takes no number itself.
    let mut number = 0;
    for (payload, leaf) in payloads
        .iter()
        .enumerate()
        .flat_map(|(index, root)| root.parts().into_iter().map(move |leaf| (index, leaf)))
    {
        let inner = if leaf.is_gzip_part() {
            leaf.children().first()
        } else {
            None
        };
        let content = inner.unwrap_or(leaf);
        let is_archive =
            content.content_type() == Some(header::ARCHIVE) && !content.children().is_empty();
        for layer in if is_archive {
            content.children().iter().collect()
        } else {
            vec![content]
        } {
            let part = layer.part().or(leaf.part());
            number += usize::from(layer.kind() != Kind::Include);
            let name = part
                .and_then(|part| surviving_name(part, layer))
                .map_or_else(|| script::default_name(number), str::to_owned);
            found.push(Delivered {
                layer,
                part,
                payload,
                name,
                in_gzip_part: inner.is_some() && !is_archive,
                is_outside_mime: leaf.part().is_none(),
                variant: 0,
            });
        }
    }
    found
}

/// The parts that reach their handlers from a payload that is shipped exactly as it is.
pub fn delivered_intact(payload: &Layer) -> Vec<Delivered<'_>> {
    if payload.opened().problems.has(&rules::HEADER) {
        return Vec::new();
    }
    let mut parts = delivered(&[payload]);
    parts.retain(|part| !part.is_lost());
    parts
}

/// The indexes of the scripts, in the order in which they run.
pub fn run_order(parts: &[Delivered]) -> Vec<usize> {
    let turn = |(index, part): (usize, &Delivered)| {
        let (stage, name) = part.place_on_disk()?;
        Some((
            stage,
            if part.handler() == header::BOOTHOOK {
                String::new()
            } else {
                name
            },
            index,
        ))
    };
    let mut scripts: Vec<_> = parts.iter().enumerate().filter_map(turn).collect();
    scripts.sort();
    scripts.into_iter().map(|(.., index)| index).collect()
}

/// The parts that each instance of a launch keeps. Without launch indexes that is one list, of all parts.
pub fn by_instance<'a>(parts: &[Delivered<'a>]) -> Vec<Vec<Delivered<'a>>> {
    let indexes: Vec<_> = parts.iter().map(Delivered::launch_index).collect();
    let distinct: BTreeSet<&String> = indexes.iter().flatten().collect();
    let kept_by = |instance: &String| {
        let kept = parts
            .iter()
            .zip(&indexes)
            .filter(|(_, index)| index.as_ref().is_none_or(|index| index == instance));
        kept.map(|(part, _)| part.clone()).collect()
    };
    if distinct.is_empty() {
        vec![parts.to_vec()]
    } else {
        distinct
            .into_iter()
            .take(MOST_INSTANCES)
            .map(kept_by)
            .collect()
    }
}

/// Those, and last the parts of an instance whose index no part names.
pub fn by_any_instance<'a>(parts: &[Delivered<'a>]) -> Vec<Vec<Delivered<'a>>> {
    let mut instances = by_instance(parts);
    let for_all: Vec<_> = parts
        .iter()
        .filter(|part| part.launch_index().is_none())
        .cloned()
        .collect();
    if for_all.len() < parts.len() {
        instances.push(for_all);
    }
    instances
}
