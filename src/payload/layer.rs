//! The tree's nodes, and the ways that commands look through them.

use super::kind::{Foreign, Kind};
use super::part::PartHeaders;
use crate::agent::header;
use crate::agent::ignition::Config;
use crate::agent::lxd::Data;
use crate::diagnostic::{Diagnostic, Report, Rule, Severity, rules};
use crate::source::{SavedAs, Span, Src};
use crate::syntax::codec::text;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::Document;
use crate::syntax::template::{Engine, Reading, Template};

/// The rules that say why a layer cannot be read.
const UNREADABLE: [&Rule; 6] = [
    &rules::YAML,
    &rules::JSON,
    &rules::MIME,
    &rules::DAMAGED_LAYER,
    &rules::TEXT_ENCODING,
    &rules::INPUT_LIMIT,
];

#[derive(Debug)]
pub struct Layer {
    pub label: Label,
    /// Its content, as plain UTF-8 where it was saved in another form.
    pub source: Src,
    pub body: Body,
    /// What went wrong in reading it. The report's setting is that of any rule about this layer.
    pub problems: Report,
}

/// How a layer was found.
#[derive(Debug)]
pub struct Label {
    pub name: Option<String>,
    pub part: Option<PartHeaders>,
    /// What cloud-init takes it for, if anything.
    pub content_type: Option<String>,
    /// The bytes as found.
    pub raw: Src,
    pub saved_as: Option<SavedAs>,
    /// The texts that went into it, and that its host or their names mark as secret.
    pub sensitive: Vec<Span>,
    pub owner: Option<Owner>,
    /// `pack` wrote it, to carry files from disk. Its spelling is nobody's, and may change.
    pub is_generated: bool,
}

/// The resource of a host file that a payload belongs to.
#[derive(Debug, Clone)]
pub struct Owner {
    /// It is empty if the host names none.
    pub address: String,
    /// Its other arguments that reach the guest, or say what becomes of the payload.
    pub settings: Node,
}

/// What a layer holds. An encoding that is too damaged holds nothing.
#[derive(Debug)]
pub enum Body {
    Base64(Option<Box<Layer>>),
    Gzip(Option<Box<Layer>>),
    Mime(Vec<Layer>),
    Archive {
        reading: Reading,
        entries: Vec<Layer>,
    },
    Wrapper(Vec<Layer>),
    Seed(Vec<Layer>),
    Lxd {
        reading: Reading,
        profiles: Vec<Layer>,
    },
    Profile {
        reading: Reading,
        values: Vec<Layer>,
    },
    CloudConfig {
        reading: Reading,
        carried: Carried,
    },
    Jsonp(Reading),
    Include(Vec<Remote>),
    Script(Option<Template>),
    Boothook(Option<Template>),
    PartHandler,
    NetworkConfig(Reading),
    Ignition(IgnitionBody),
    Butane(IgnitionBody),
    HeatData,
    Foreign(Foreign, Reading),
    Empty,
    Unknown(Option<Template>),
}

#[derive(Debug)]
pub struct IgnitionBody {
    pub reading: Reading,
    /// Each document as Ignition holds it.
    pub configs: Vec<Config>,
    pub carried: Carried,
    /// The configs that are embedded in it.
    pub children: Vec<Layer>,
}

/// The content that a config embeds or points to.
#[derive(Debug, Default)]
pub struct Carried {
    pub files: Vec<Embedded>,
    pub remotes: Vec<Remote>,
}

#[derive(Debug)]
pub struct Embedded {
    /// For a file, its path.
    pub name: String,
    pub purpose: Purpose,
    pub content: Src,
    /// The value that it was decoded from.
    pub holder: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    File,
    /// Text that is added to a file.
    Addition,
    VolumeKey,
    /// A certificate authority, or a file without a path.
    Other,
}

/// A URL that the guest fetches and we do not.
#[derive(Debug)]
pub struct Remote {
    pub url: String,
    pub span: Span,
}

impl Body {
    /// Adds a layer that was nested in this one.
    pub(super) fn adopt(&mut self, child: Layer) {
        match self {
            Self::Base64(inner) | Self::Gzip(inner) => *inner = Some(Box::new(child)),
            Self::Mime(children)
            | Self::Archive {
                entries: children, ..
            }
            | Self::Wrapper(children)
            | Self::Seed(children)
            | Self::Lxd {
                profiles: children, ..
            }
            | Self::Profile {
                values: children, ..
            }
            | Self::Ignition(IgnitionBody { children, .. })
            | Self::Butane(IgnitionBody { children, .. }) => children.push(child),
            _ => debug_assert!(false, "nothing is nested in this kind"),
        }
    }
}

/// What any body may have.
impl Layer {
    pub fn kind(&self) -> Kind {
        match self.body {
            Body::Base64(_) => Kind::Base64,
            Body::Gzip(_) => Kind::Gzip,
            Body::Mime(_) => Kind::Mime,
            Body::Archive { .. } => Kind::Archive,
            Body::Wrapper(_) => Kind::Wrapper,
            Body::Seed(_) => Kind::Seed,
            Body::Lxd { .. } => Kind::Lxd,
            Body::Profile { .. } => Kind::Profile,
            Body::CloudConfig { .. } => Kind::CloudConfig,
            Body::Jsonp(_) => Kind::Jsonp,
            Body::Include(_) => Kind::Include,
            Body::Script(_) => Kind::Script,
            Body::Boothook(_) => Kind::Boothook,
            Body::PartHandler => Kind::PartHandler,
            Body::NetworkConfig(_) => Kind::NetworkConfig,
            Body::Ignition(_) => Kind::Ignition,
            Body::Butane(_) => Kind::Butane,
            Body::HeatData => Kind::HeatData,
            Body::Foreign(format, _) => Kind::Foreign(format),
            Body::Empty => Kind::Empty,
            Body::Unknown(_) => Kind::Unknown,
        }
    }

    pub fn children(&self) -> &[Layer] {
        match &self.body {
            Body::Base64(Some(inner)) | Body::Gzip(Some(inner)) => std::slice::from_ref(inner),
            Body::Mime(children)
            | Body::Archive {
                entries: children, ..
            }
            | Body::Wrapper(children)
            | Body::Seed(children)
            | Body::Lxd {
                profiles: children, ..
            }
            | Body::Profile {
                values: children, ..
            } => children,
            Body::Ignition(body) | Body::Butane(body) => &body.children,
            _ => &[],
        }
    }

    fn reading(&self) -> Option<&Reading> {
        match &self.body {
            Body::Archive { reading, .. }
            | Body::Lxd { reading, .. }
            | Body::Profile { reading, .. }
            | Body::CloudConfig { reading, .. }
            | Body::Jsonp(reading)
            | Body::NetworkConfig(reading)
            | Body::Foreign(_, reading) => Some(reading),
            Body::Ignition(body) | Body::Butane(body) => Some(&body.reading),
            _ => None,
        }
    }

    /// The document, or one for each variant of a template.
    pub fn documents(&self) -> &[Document] {
        self.reading().map_or(&[], |reading| &reading.documents)
    }

    pub fn document(&self) -> Option<&Node> {
        self.documents().first().map(|document| &document.root)
    }

    /// It is a template that is rendered before the launch, so this is not yet what will be sent.
    pub fn waits_for_values(&self) -> bool {
        self.template()
            .is_some_and(|template| template.engine != Engine::CloudInit)
    }

    pub fn template(&self) -> Option<&Template> {
        match &self.body {
            Body::Script(template) | Body::Boothook(template) | Body::Unknown(template) => {
                template.as_ref()
            }
            _ => self.reading()?.template.as_ref(),
        }
    }

    pub fn configs(&self) -> &[Config] {
        match &self.body {
            Body::Ignition(body) | Body::Butane(body) => &body.configs,
            _ => &[],
        }
    }

    fn carried(&self) -> Option<&Carried> {
        match &self.body {
            Body::CloudConfig { carried, .. } => Some(carried),
            Body::Ignition(body) | Body::Butane(body) => Some(&body.carried),
            _ => None,
        }
    }

    pub fn files(&self) -> &[Embedded] {
        self.carried().map_or(&[], |carried| &carried.files)
    }

    pub fn remotes(&self) -> &[Remote] {
        match &self.body {
            Body::Include(remotes) => remotes,
            _ => self.carried().map_or(&[], |carried| &carried.remotes),
        }
    }
}

/// How it was found.
impl Layer {
    /// A file whose payloads were found by other means.
    pub fn holding(source: &Src, payloads: Vec<Layer>, sensitive: Vec<Span>) -> Self {
        let label = Label {
            name: None,
            part: None,
            content_type: None,
            raw: source.clone(),
            saved_as: None,
            sensitive,
            owner: None,
            is_generated: false,
        };
        Self {
            label,
            source: source.clone(),
            body: Body::Wrapper(payloads),
            problems: Report::default(),
        }
    }

    pub fn named(mut self, name: Option<String>) -> Self {
        self.label.name = name;
        self
    }

    pub fn name(&self) -> Option<&str> {
        self.label.name.as_deref()
    }

    pub fn raw(&self) -> &Src {
        &self.label.raw
    }

    pub fn part(&self) -> Option<&PartHeaders> {
        self.label.part.as_ref()
    }

    pub fn content_type(&self) -> Option<&str> {
        self.label.content_type.as_deref()
    }

    pub fn declared(&self) -> Option<&str> {
        self.part()?.declared.as_deref()
    }

    pub fn filename(&self) -> Option<&str> {
        self.part()?.filename.as_deref()
    }
}

/// Ways through the tree.
impl Layer {
    /// Whether its text holds alternatives, of which not all apply at once.
    pub fn has_branches(&self) -> bool {
        self.template().is_some_and(Template::has_branches)
    }

    /// This layer and all below it, parents first.
    pub fn all(&self) -> Vec<&Layer> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(layer) = pending.pop() {
            found.push(layer);
            pending.extend(layer.children().iter().rev());
        }
        found
    }

    /// The payloads of a document that may hold several; otherwise this one.
    pub fn payloads(&self) -> Vec<&Layer> {
        match &self.opened().body {
            Body::Wrapper(held) | Body::Seed(held) | Body::Lxd { profiles: held, .. } => {
                held.iter().flat_map(Self::payloads).collect()
            }
            _ => vec![self],
        }
    }

    /// What lies under the outer encodings.
    pub fn opened(&self) -> &Layer {
        match &self.body {
            Body::Base64(Some(inner)) | Body::Gzip(Some(inner)) => inner.opened(),
            _ => self,
        }
    }

    /// What the platform hands to the guest: an outer base64 is the API's own.
    pub fn shipped(&self) -> &Layer {
        match &self.body {
            Body::Base64(Some(inner)) => inner,
            _ => self,
        }
    }

    /// Whether it is of a format, or in a state, whose content no rule has seen.
    pub fn is_unchecked(&self) -> bool {
        match self.kind() {
            Kind::IGNITION_2 | Kind::OTHER_BUTANE => true,
            Kind::Foreign(Foreign::WindowsScript) => false,
            Kind::Foreign(_) => self.documents().is_empty() && !self.problems.has_errors(),
            _ => false,
        }
    }

    /// The layer itself, or for an LXD profile its user-data.
    pub fn user_data(&self) -> Option<&Layer> {
        if self.kind() != Kind::Profile {
            return Some(self);
        }
        let named = |key| {
            self.children()
                .iter()
                .find(|value| value.name() == Some(key))
        };
        named(Data::User.key()).or_else(|| named(Data::User.legacy_key()))
    }

    /// Its agent cannot read MIME. cloudbase-init can, where a Windows script is given a type.
    pub fn is_only_read_bare(&self) -> bool {
        match self.kind() {
            Kind::Foreign(Foreign::Bottlerocket | Foreign::Ec2Launch | Foreign::Autoinstall) => {
                true
            }
            Kind::Foreign(Foreign::WindowsScript) => self.declared().is_none(),
            _ => false,
        }
    }

    /// MIME that cloud-init splits, as opposed to MIME text inside a plain part.
    pub fn is_multipart(&self) -> bool {
        self.kind() == Kind::Mime
            && (self.part().is_none() || self.declared().is_some_and(header::is_container))
    }

    pub fn is_gzip_part(&self) -> bool {
        self.kind() == Kind::Gzip && self.declared().is_some_and(header::is_gzip)
    }

    /// MIME leaves in order, a profile's keys, or the one bare document.
    pub fn parts(&self) -> Vec<&Layer> {
        let inner = if self.part().is_some() {
            self
        } else {
            self.opened()
        };
        match &inner.body {
            Body::Profile { values, .. } => values.iter().collect(),
            Body::Mime(members) if inner.is_multipart() => {
                members.iter().flat_map(Self::parts).collect()
            }
            _ => vec![inner],
        }
    }

    /// The first CRLF, where turning them all into LF changes nothing that the guest would see.
    pub fn repairable_crlf(&self) -> Option<usize> {
        let bytes = self.source.bytes();
        let first = memchr::memmem::find(bytes, b"\r\n")?;
        let is_repairable = match self.kind() {
            Kind::CloudConfig
            | Kind::Archive
            | Kind::NetworkConfig
            | Kind::Jsonp
            | Kind::Include
            | Kind::NODE_CONFIG => true,
            Kind::Script | Kind::Boothook => !bytes[..first].contains(&b'\n'),
            _ => false,
        };
        is_repairable.then_some(first)
    }

    /// The content as plain UTF-8, with CRLF turned into LF where the guest would see no difference.
    pub fn repaired(&self) -> Vec<u8> {
        match self.repairable_crlf() {
            Some(_) => text::crlf_to_lf(self.source.bytes()),
            None => self.source.bytes().to_vec(),
        }
    }

    /// Why this layer, or one below it, could not be read.
    pub fn damage(&self) -> Report {
        let mut damage = Report::default();
        for layer in self.all() {
            let stops_translation = |found: &Diagnostic| {
                layer.kind() == Kind::Butane && found.severity == Severity::Error
            };
            damage.copy_from(&layer.problems, |found| {
                UNREADABLE.contains(&found.cause) || stops_translation(found)
            });
        }
        damage
    }
}
