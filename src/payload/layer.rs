//! The tree's nodes, and the ways that commands look through them.

use std::collections::HashSet;

use crate::codec::text;
use crate::diagnostic::Severity;
use crate::diagnostic::{Diagnostic, Report, rules};
use crate::doc::Node;
use crate::doc::yaml::Document;
use crate::format::header;
use crate::format::ignition::Config;
use crate::secret;
use crate::template::Template;

use crate::source::{Span, SpanId, Src};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Base64,
    Gzip,
    Mime,
    Archive,
    /// What a cloud's command line prints; each child is a payload.
    Wrapper,
    /// An LXD document; each child is a `Profile`, whose children are its keys.
    Lxd,
    Profile,
    CloudConfig,
    Jsonp,
    Include,
    Script,
    Boothook,
    PartHandler,
    NetworkConfig,
    Ignition,
    Butane,
    HeatData,
    /// Another agent's format, by name: carried and measured, not checked.
    Foreign(&'static str),
    Empty,
    Unknown,
}

impl Kind {
    pub const NODE_CONFIG: Self = Self::Foreign("eks-nodeconfig");
    pub const IGNITION_2: Self = Self::Foreign("ignition-spec-2");
    /// A variant or version that only the `butane` program translates.
    pub const OTHER_BUTANE: Self = Self::Foreign("butane");

    pub fn name(self) -> &'static str {
        match self {
            Self::Base64 => "base64",
            Self::Gzip => "gzip",
            Self::Mime => "mime",
            Self::Archive => "cloud-config-archive",
            Self::Wrapper => "api-output",
            Self::Lxd => "lxd",
            Self::Profile => "lxd-profile",
            Self::CloudConfig => "cloud-config",
            Self::Jsonp => "cloud-config-jsonp",
            Self::Include => "include",
            Self::Script => "script",
            Self::Boothook => "boothook",
            Self::PartHandler => "part-handler",
            Self::NetworkConfig => "network-config",
            Self::Ignition => "ignition",
            Self::Butane => "butane",
            Self::HeatData => "heat-data",
            Self::Foreign(name) => name,
            Self::Empty => "empty",
            Self::Unknown => "unknown",
        }
    }

    pub fn is_encoding(self) -> bool {
        matches!(self, Self::Base64 | Self::Gzip)
    }

    pub fn is_ignition(self) -> bool {
        matches!(self, Self::Ignition | Self::Butane)
    }
}

/// What gave a part its type and name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    /// A MIME part: whether it is base64 or quoted-printable, and whether only its `Content-Type` names it.
    Mime {
        is_encoded: bool,
        is_named_by_type: bool,
    },
    Archive,
    /// `FILE:TYPE`, or a part in a Terraform query.
    Argument,
    /// An entry of `parts.yaml`, and whether its body is exempt from repairs.
    Manifest {
        verbatim: bool,
    },
}

#[derive(Debug, Clone)]
pub struct Part {
    pub carrier: Carrier,
    pub declared: Option<String>,
    pub filename: Option<String>,
    /// Those that say more than how the part is typed, named and encoded.
    pub headers: Vec<(String, String, Span)>,
    /// Where its type is declared, or would be.
    pub span: Span,
}

impl Part {
    pub fn launch_index(&self) -> Option<&str> {
        let header = self
            .headers
            .iter()
            .find(|(name, ..)| name.eq_ignore_ascii_case("Launch-Index"));
        header.map(|(_, value, _)| value.as_str())
    }

    /// cloud-init looks these names up with their case.
    pub fn merge_type(&self) -> Option<(&str, &Span)> {
        let named = |wanted: &str| {
            self.headers
                .iter()
                .rfind(|(name, value, _)| name == wanted && !value.is_empty())
        };
        named("Merge-Type")
            .or_else(|| named("X-Merge-Type"))
            .map(|(_, value, span)| (value.as_str(), span))
    }
}

/// A file, unit, key or certificate that a config carries.
#[derive(Debug)]
pub struct Embedded {
    pub name: String,
    /// Where the guest puts it, if it is a file there.
    pub path: Option<String>,
    pub content: Src,
    /// The value that it was decoded from.
    pub holder: Span,
    pub appends: bool,
    pub is_key: bool,
}

#[derive(Debug)]
pub struct Layer {
    pub name: Option<String>,
    pub kind: Kind,
    /// The bytes as found.
    pub raw: Src,
    /// The same as plain UTF-8, where `saved_as` names another form.
    pub source: Src,
    pub saved_as: Option<&'static str>,
    pub part: Option<Part>,
    /// What cloud-init takes it for, if anything.
    pub content_type: Option<String>,
    /// The document, or one for each branch of a template.
    pub documents: Vec<Document>,
    /// The same as Ignition holds them.
    pub configs: Vec<Config>,
    pub template: Option<Template>,
    pub files: Vec<Embedded>,
    /// URLs that the guest fetches and we do not.
    pub remotes: Vec<(String, Span)>,
    pub children: Vec<Layer>,
    pub problems: Report,
}

impl Layer {
    pub fn named(mut self, name: Option<String>) -> Self {
        self.name = name;
        self
    }

    pub fn document(&self) -> Option<&Node> {
        self.documents.first().map(|document| &document.root)
    }

    /// Whether its text holds alternatives, of which not all apply at once.
    pub fn has_branches(&self) -> bool {
        self.template
            .as_ref()
            .is_some_and(|template| template.has_branches)
    }

    /// This layer and all below it, parents first.
    pub fn all(&self) -> Vec<&Layer> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(layer) = pending.pop() {
            found.push(layer);
            pending.extend(layer.children.iter().rev());
        }
        found
    }

    /// The payloads of a document that may hold several; otherwise this one.
    pub fn payloads(&self) -> Vec<&Layer> {
        match self.opened() {
            holder if matches!(holder.kind, Kind::Wrapper | Kind::Lxd) => {
                holder.children.iter().flat_map(Self::payloads).collect()
            }
            _ => vec![self],
        }
    }

    /// What lies under the outer encodings.
    pub fn opened(&self) -> &Layer {
        self.children
            .first()
            .filter(|_| self.kind.is_encoding())
            .map_or(self, Self::opened)
    }

    /// What the platform hands to the guest: an outer base64 is the API's own.
    pub fn shipped(&self) -> &Layer {
        self.children
            .first()
            .filter(|_| self.kind == Kind::Base64)
            .unwrap_or(self)
    }

    pub fn declared(&self) -> Option<&str> {
        self.part.as_ref()?.declared.as_deref()
    }

    pub fn filename(&self) -> Option<&str> {
        self.part.as_ref()?.filename.as_deref()
    }

    /// MIME that cloud-init splits, as opposed to MIME text inside a plain part.
    pub fn is_multipart(&self) -> bool {
        let is_container =
            |declared: &str| declared.starts_with("multipart/") || declared == "message/rfc822";
        self.kind == Kind::Mime
            && (self.part.is_none() || self.declared().is_some_and(is_container))
    }

    pub fn is_gzip_part(&self) -> bool {
        self.kind == Kind::Gzip && self.declared().is_some_and(header::is_gzip)
    }

    /// The first CRLF, where turning them all into LF changes nothing that the guest would see.
    pub fn repairable_crlf(&self) -> Option<usize> {
        let bytes = self.source.bytes();
        let first = memchr::memmem::find(bytes, b"\r\n")?;
        let is_yaml = matches!(
            self.kind,
            Kind::CloudConfig
                | Kind::Archive
                | Kind::NetworkConfig
                | Kind::Jsonp
                | Kind::Include
                | Kind::NODE_CONFIG
        );
        let is_script =
            matches!(self.kind, Kind::Script | Kind::Boothook) && !bytes[..first].contains(&b'\n');
        (is_yaml || is_script).then_some(first)
    }

    /// The content as plain UTF-8, with CRLF turned into LF where the guest would see no difference.
    pub fn repaired(&self) -> Vec<u8> {
        if self.repairable_crlf().is_some() {
            text::crlf_to_lf(self.source.bytes())
        } else {
            self.source.bytes().to_vec()
        }
    }

    /// MIME leaves in order, a profile's keys, or the one bare document.
    pub fn parts(&self) -> Vec<&Layer> {
        let inner = if self.part.is_some() {
            self
        } else {
            self.opened()
        };
        match inner.kind {
            Kind::Profile => inner.children.iter().collect(),
            _ if inner.is_multipart() => inner.children.iter().flat_map(Self::parts).collect(),
            _ => vec![inner],
        }
    }

    /// Why this layer, or one below it, could not be read.
    pub fn damage(&self) -> Report {
        let unreadable = [
            &rules::YAML,
            &rules::JSON,
            &rules::MIME,
            &rules::DAMAGED_LAYER,
            &rules::TEXT_ENCODING,
            &rules::INPUT_LIMIT,
        ];
        let is_damage = |layer: &Layer, found: &Diagnostic| {
            unreadable.contains(&found.cause)
                || (layer.kind == Kind::Butane && found.severity == Severity::Error)
        };
        let mut damage = Report::default();
        for layer in self.all() {
            damage.copy_from(&layer.problems, |found| is_damage(layer, found));
        }
        damage
    }

    /// The values that are secret as a whole: by their key, or as a volume's key file.
    pub fn secret_values(&self) -> HashSet<SpanId> {
        let mut hidden = HashSet::new();
        for layer in self.all() {
            let mut placed = Vec::new();
            layer
                .documents
                .iter()
                .for_each(|document| secret::by_place(&document.root, &mut placed));
            hidden.extend(placed.iter().map(|(node, _)| node.span.id()));
            hidden.extend(
                layer
                    .files
                    .iter()
                    .filter(|file| file.is_key)
                    .map(|file| file.holder.id()),
            );
        }
        hidden
    }

    /// The values that hold a secret in a form that masking text would miss. Butane's files become data URLs.
    pub fn encoded_secrets(&self) -> Vec<SpanId> {
        let is_encoded =
            |layer: &Layer, file: &Embedded| layer.kind == Kind::Butane || !file.content.is_built();
        let files = self.all().into_iter().flat_map(|layer| {
            layer
                .files
                .iter()
                .filter(move |file| is_encoded(layer, file))
        });
        files
            .filter(|file| !secret::find(file.content.bytes()).is_empty())
            .map(|file| file.holder.id())
            .collect()
    }
}
