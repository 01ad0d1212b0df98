//! Frames parts for cloud-init so that every byte of them arrives.

use std::borrow::Cow;

use serde_json::json;

use super::dependents::Dependents;
use super::{Sent, Target, from_disk};
use crate::agent::cloud_config::{files, minify};
use crate::agent::header;
use crate::payload::{self, Delivered, Header, Kind, Layer, Strategy};
use crate::source::Source;
use crate::syntax::codec::mime::{self, Encoding, OutgoingPart};
use crate::syntax::codec::{base64, gzip, quoted_printable, text};
use crate::syntax::doc::yaml::{self, Flow, Layout};
use crate::syntax::doc::{Node, Value};

#[derive(Debug, Clone)]
pub struct OutputPart {
    pub content_type: String,
    pub filename: Option<String>,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The cloud-config that `body` spells, if it may be respelled.
    pub document: Option<Node>,
    /// It carries files from disk, and is written from `document` in this layout once it is known how it is sent.
    pub layout: Option<Layout>,
}

impl OutputPart {
    pub fn of(delivered: &Delivered) -> Self {
        let layer = delivered.layer;
        let usual = match layer.kind() {
            Kind::NODE_CONFIG => header::NODE_CONFIG,
            Kind::Ignition | Kind::IGNITION_2 => header::IGNITION,
            _ => delivered.content_type(),
        };
        let is_plain_config =
            delivered.content_type() == header::CLOUD_CONFIG && layer.template().is_none();
        let headers = delivered.part.iter().flat_map(|part| &part.headers);
        // A gzip part's `Merge-Type` has no effect, and must not gain one.
        let headers = headers.filter(|Header { name, .. }| {
            mime::is_token(name) && !(delivered.in_gzip_part && name.ends_with("Merge-Type"))
        });
        Self {
            content_type: layer
                .declared()
                .filter(|declared| mime::is_content_type(declared))
                .unwrap_or(usual)
                .to_owned(),
            filename: delivered.filename().map(str::to_owned),
            headers: headers
                .map(|Header { name, value, .. }| (name.clone(), value.replace(['\r', '\n'], "")))
                .collect(),
            body: layer.source.bytes().to_vec(),
            document: layer
                .documents()
                .first()
                .filter(|doc| is_plain_config && !doc.lossy && doc.root.is_map())
                .map(|doc| doc.root.clone()),
            layout: layer
                .label
                .is_generated
                .then_some(Layout::tight(Flow::Never, true)),
        }
    }

    fn with_files_encoded(&self, target: &Target, sent: Sent, is_bare: bool) -> Self {
        let (Some(document), Some(layout)) = (&self.document, &self.layout) else {
            return self.clone();
        };
        let document = from_disk::encoded(document, layout, target, sent);
        let spell = |ascii| {
            let text = yaml::write(&document, &Layout { ascii, ..*layout });
            format!("{}{text}", minify::HEADER).into_bytes()
        };
        let part = Self {
            body: spell(false),
            ..self.clone()
        };
        if part.body.is_ascii() {
            return part;
        }
        // In MIME, one character outside ASCII has the whole part encoded.
        let escaped = Self {
            body: spell(true),
            ..self.clone()
        };
        let cost = |part: &Self| match is_bare {
            true => sent.cost(&part.body),
            false => sent.cost(&frame(std::slice::from_ref(part), target, sent)),
        };
        std::cmp::min_by_key(part, escaped, cost)
    }

    fn minified(&self, sent: Sent) -> Self {
        let Some(document) = &self.document else {
            return self.clone();
        };

        Self {
            body: minify::minify(&self.body, document, &|text| sent.cost(text)),
            ..self.clone()
        }
    }

    /// Whether cloud-init finds the same type and settings in the body alone.
    fn speaks_for_itself(&self) -> bool {
        self.headers.is_empty()
            && header::type_of(&self.body)
                == Some(&header::effective_type(
                    Some(&self.content_type),
                    &self.body,
                ))
    }

    /// cloud-init damages non-ASCII text in an unencoded part; Heat damages encoded parts.
    fn encoding(&self, target: &Target, sent: Sent) -> Encoding {
        let is_text = text::is_text(&self.body);
        if is_text && (self.body.is_ascii() || target.is_through_heat()) {
            Encoding::None
        } else if is_text
            && (sent == Sent::InGzip
                || quoted_printable::encode(&self.body).len()
                    <= base64::wrapped_len(self.body.len()))
        {
            Encoding::QuotedPrintable
        } else {
            Encoding::Base64
        }
    }
}

pub struct Message {
    pub parts: Vec<OutputPart>,
    /// A single part goes without MIME where it can.
    pub may_be_bare: bool,
}

impl Message {
    pub fn of(layer: &Layer) -> Self {
        let parts = if layer.kind() == Kind::Mime {
            payload::delivered(&[layer])
        } else {
            vec![Delivered::bare(layer)]
        };
        Self {
            parts: parts.iter().map(OutputPart::of).collect(),
            may_be_bare: layer.kind() != Kind::Mime,
        }
    }

    pub(super) fn dependents(&self) -> Dependents {
        let parts = self.parts.iter();
        Dependents::of_parts(parts.map(|part| (&part.body[..], part.document.as_ref())))
    }

    fn parts(&self, target: &Target, sent: Sent) -> Cow<'_, [OutputPart]> {
        let mut parts = Cow::Borrowed(&self.parts[..]);
        for index in (0..parts.len()).filter(|&index| self.parts[index].layout.is_some()) {
            let is_bare = self.may_be_bare && self.parts.len() == 1;
            parts.to_mut()[index] = self.parts[index].with_files_encoded(target, sent, is_bare);
        }
        if !target.minify || self.dependents().read_user_data {
            return parts;
        }
        let minified: Vec<OutputPart> = parts.iter().map(|part| part.minified(sent)).collect();
        // A patch, or a merge item by item, may rely on how another part spells a file.
        if self.parts.len() > 1 && !merged(&minified).same(&merged(&parts)) {
            return parts;
        }
        Cow::Owned(minified)
    }

    pub fn write(&self, target: &Target, sent: Sent) -> Vec<u8> {
        let may_be_bare =
            self.may_be_bare && !target.provider.is_some_and(|provider| provider.needs_mime);
        let is_untyped =
            |part: &OutputPart| part.content_type == header::PLAIN && part.headers.is_empty();
        match &self.parts(target, sent)[..] {
            [only]
                if may_be_bare
                    && (only.speaks_for_itself() || is_untyped(only))
                    && mime::version_marker(&only.body).is_none() =>
            {
                only.body.clone()
            }
            parts => frame(parts, target, sent),
        }
    }

    /// The smallest MIME text in which cloud-init still opens the gzip.
    pub fn write_gzip_parts(&self, target: &Target) -> Vec<u8> {
        let parts = self.parts(target, Sent::InGzip);
        let one_by_one = |compress: fn(&[u8]) -> Vec<u8>| {
            frame(
                &parts
                    .iter()
                    .map(|part| gzip_alone(part, compress))
                    .collect::<Vec<_>>(),
                target,
                Sent::Plain,
            )
        };
        let archived = |compress: fn(&[u8]) -> Vec<u8>| {
            let runs = parts.chunk_by(|a, b| can_be_archived(a) && can_be_archived(b));
            let parts = runs.map(|run| {
                if can_be_archived(&run[0]) {
                    gzip_part(None, compress(&archive(run)))
                } else {
                    run[0].clone()
                }
            });
            frame(&parts.collect::<Vec<_>>(), target, Sent::Plain)
        };
        if archived(gzip::compress_quickly).len() < one_by_one(gzip::compress_quickly).len() {
            archived(target.compressor())
        } else {
            one_by_one(target.compressor())
        }
    }
}

/// The configs that the parts come to, with their files decoded.
fn merged(parts: &[OutputPart]) -> Node {
    let source = Source::input("", frame(parts, &Target::default(), Sent::Plain));
    let message = payload::parse(&source, payload::Options::default());
    let mut contents = Vec::new();
    for instance in payload::by_any_instance(&payload::delivered(&[&message])) {
        let Some(config) = payload::merge_cloud_configs(&instance, &Strategy::CloudInit).config
        else {
            continue;
        };
        let mut decoded = files::decoded(&config, |content| Value::Bytes(content.clone()));
        drop_unknowns(&mut decoded);
        contents.push(decoded);
    }
    Node::list(&source.whole(), contents)
}

/// No placeholder is the same as another, and a template is not respelt anyway.
fn drop_unknowns(node: &mut Node) {
    if node.is_unknown() {
        node.value = Value::Null;
    }
    if let Some(entries) = node.entries_mut() {
        entries.retain(|entry| !entry.key.is_unknown());
    }
    node.children_mut().into_iter().for_each(drop_unknowns);
}

fn frame(parts: &[OutputPart], target: &Target, sent: Sent) -> Vec<u8> {
    let outgoing = parts.iter().map(|part| OutgoingPart {
        content_type: &part.content_type,
        filename: part.filename.as_deref(),
        headers: &part.headers,
        body: &part.body,
        encoding: part.encoding(target, sent),
    });
    mime::write(&outgoing.collect::<Vec<_>>())
}

fn gzip_part(filename: Option<String>, body: Vec<u8>) -> OutputPart {
    OutputPart {
        content_type: header::GZIP.into(),
        filename,
        headers: Vec::new(),
        body,
        document: None,
        layout: None,
    }
}

/// A gzip part is typed by its first line, loses its headers, and has its non-ASCII text damaged.
fn gzip_alone(part: &OutputPart, compress: fn(&[u8]) -> Vec<u8>) -> OutputPart {
    let packed = (part.speaks_for_itself() && part.body.is_ascii()).then(|| compress(&part.body));
    let saves = |packed: &Vec<u8>| base64::wrapped_len(packed.len()) + 40 < part.body.len();
    packed.filter(saves).map_or_else(
        || part.clone(),
        |packed| gzip_part(part.filename.clone(), packed),
    )
}

/// Includes and nested archives are not expanded from an archive, and other agents do not look into one.
fn can_be_archived(part: &OutputPart) -> bool {
    let effective = header::effective_type(Some(&part.content_type), &part.body);
    let is_expanded = matches!(
        effective.as_str(),
        header::ARCHIVE | header::INCLUDE | header::INCLUDE_ONCE
    );
    header::is_handled(&effective) && !is_expanded && text::is_text(&part.body)
}

/// One archive in one gzip part keeps each entry's type, name and headers, and gives them a single stream.
fn archive(parts: &[OutputPart]) -> Vec<u8> {
    let entry = |part: &OutputPart| {
        let mut entry = json!({});
        let effective = header::effective_type(Some(&part.content_type), &part.body);
        if header::type_of(&part.body) != Some(&effective) {
            entry["type"] = json!(effective);
        }
        for (name, value) in part.filename.iter().map(|name| ("filename", name)).chain(
            part.headers
                .iter()
                .map(|(name, value)| (name.as_str(), value)),
        ) {
            // An archive knows this header only in lower case.
            let key = if name.eq_ignore_ascii_case("launch-index") {
                "launch-index"
            } else {
                name
            };
            entry[key] = json!(value);
        }
        entry["content"] = json!(String::from_utf8_lossy(&part.body));
        entry
    };
    let root = Node::from_json(
        &Source::input("", "").whole(),
        &parts.iter().map(entry).collect(),
    );
    let spell = |layout: &Layout| {
        format!(
            "#cloud-config-archive\n{}",
            yaml::write(
                &root,
                &Layout {
                    ascii: true,
                    ..*layout
                }
            )
        )
        .into_bytes()
    };
    Layout::COMPACT
        .iter()
        .step_by(2)
        .map(spell)
        .min_by_key(|text| gzip::estimate(text))
        .unwrap_or_default()
}
