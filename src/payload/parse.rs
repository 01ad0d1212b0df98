//! The only recursive decoder. All of its work draws on one budget.

use super::detect::{self, Sniffed};
use super::kind::{Foreign, Kind};
use super::layer::{Body, Label, Layer};
use super::opening::Templates;
use super::opening::{Form, Nested, Opened, Opening};
use super::part::{Carrier, PartHeaders};
use super::readers::encodings::{self, Decoded};
use super::readers::{archive, cloud_init, holders, ignition, multipart, other_agents, seed};
use crate::agent::butane::{Absence, LocalFiles, TreeEntry};
use crate::agent::{header, heat};
use crate::diagnostic::rules;
use crate::source::limits::{self, Budget, Limit};
use crate::source::{Src, WIDE};
use crate::syntax::codec::{iso, mime};
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::Dialect;
use crate::syntax::template::Instance;

/// For input that has no directory of its own.
pub struct NoFiles(pub Absence);

impl LocalFiles for NoFiles {
    fn read(&self, _: &str) -> Result<Vec<u8>, String> {
        Err("no files directory is given".into())
    }

    fn tree(&self, path: &str) -> Result<Vec<TreeEntry>, String> {
        self.read(path).map(|_| Vec::new())
    }

    fn absence(&self, _: &str) -> Absence {
        self.0
    }
}

pub struct Options<'a> {
    /// What a bare document is, whatever it looks like.
    pub kind: Option<Kind>,
    /// Makes the input one part, with this type and name.
    pub part: Option<PartHeaders>,
    pub files: &'a dyn LocalFiles,
    pub templates: Templates,
    /// What jinja is rendered against, where that is known.
    pub instance: Option<&'a Instance>,
    /// See `Label::is_generated`. The limit on input has been held against the files, before their base64.
    pub is_generated: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            kind: None,
            part: None,
            files: &NoFiles(Absence::Certain),
            templates: Templates::Recognised,
            instance: None,
            is_generated: false,
        }
    }
}

pub fn parse(source: &Src, options: Options) -> Layer {
    let input = |kind| Nested {
        part: options.part.clone(),
        ..Nested::new(source.clone(), Form::Content(kind))
    };
    let mut parser = Parser {
        budget: Budget::default(),
        files: options.files,
        templates: options.templates,
        instance: options.instance,
        is_generated: options.is_generated,
        depth: 0,
        is_over: false,
    };
    let mut whole = input(
        options
            .kind
            .or_else(|| is_installers_file(source).then_some(Kind::Foreign(Foreign::Autoinstall))),
    );
    if source.len() > limits::INPUT_BYTES && !options.is_generated {
        whole.problems.over(Limit::Input, &source.span(0..0));
    }
    let layer = parser.layer(whole);
    match kind_of_extension(source.file()) {
        Some(kind) if layer.kind() == Kind::Unknown && !parser.is_over => {
            parser.layer(input(Some(kind)))
        }
        _ => layer,
    }
}

/// The installer takes its answers without a header, from a file of this name or from any that it is pointed to.
fn is_installers_file(source: &Src) -> bool {
    let name = source.file().rsplit(['/', '\\']).next().unwrap_or_default();
    if header::type_of(source.bytes()).is_some()
        || !(name.contains(".yaml") || name.contains(".yml"))
    {
        return false;
    }
    let lines = || source.text().unwrap_or_default().lines().map(str::trim_end);
    let mut keys = lines().filter(|line| line.starts_with(|c: char| c.is_ascii_alphabetic()));
    match name {
        "autoinstall.yaml" | "autoinstall.yml" => {
            keys.any(|line| matches!(line, "autoinstall:" | "version: 1"))
        }
        _ => {
            !name.contains("user-data")
                && keys.eq(["autoinstall:"])
                && lines().any(|line| line.trim_start() == "version: 1")
        }
    }
}

/// A last resort for a file too damaged to recognise.
fn kind_of_extension(file: &str) -> Option<Kind> {
    match file.rsplit_once('.')?.1 {
        "ign" => Some(Kind::Ignition),
        "bu" | "butane" | "fcc" => Some(Kind::Butane),
        _ => None,
    }
}

struct Parser<'a> {
    budget: Budget,
    files: &'a dyn LocalFiles,
    templates: Templates,
    instance: Option<&'a Instance>,
    is_generated: bool,
    depth: usize,
    /// A limit was passed, so nothing more is decoded.
    is_over: bool,
}

impl Parser<'_> {
    fn layer(&mut self, nested: Nested) -> Layer {
        let Nested {
            raw,
            form,
            name,
            part,
            problems,
            ..
        } = nested;
        let mut layer = Layer {
            source: raw.clone(),
            label: Label {
                name,
                part,
                content_type: None,
                raw,
                saved_as: None,
                sensitive: Vec::new(),
                owner: None,
                is_generated: self.is_generated,
            },
            body: Body::Unknown(None),
            problems,
        };
        if self.depth > limits::LAYERS {
            self.opening(&mut layer).over(Limit::Layers);
        }
        if self.has_passed_a_limit(&layer) {
            return layer;
        }
        self.depth += 1;
        let Opened { body, nested } = self.open(&mut layer, form);
        layer.body = body;
        for nested in nested {
            if self.has_passed_a_limit(&layer) {
                break;
            }
            let is_tentative = nested.is_tentative;
            let child = self.layer(nested);
            if !is_tentative || self.is_over || detect::is_user_data(&child) {
                layer.body.adopt(child);
            }
        }
        self.has_passed_a_limit(&layer);
        self.depth -= 1;
        layer
    }

    fn has_passed_a_limit(&mut self, layer: &Layer) -> bool {
        self.is_over = self.is_over || layer.problems.has(&rules::INPUT_LIMIT);
        self.is_over
    }

    fn opening<'a>(&'a mut self, layer: &'a mut Layer) -> Opening<'a> {
        Opening {
            source: &layer.source,
            budget: &mut self.budget,
            templates: self.templates,
            instance: self.instance,
            problems: &mut layer.problems,
        }
    }

    fn open(&mut self, layer: &mut Layer, form: Form) -> Opened {
        match form {
            Form::Content(expected) => self.open_by_content(layer, expected),
            Form::Base64 => encodings::declared_base64(&mut self.opening(layer)),
            Form::Multipart { boundary } => {
                let declared = layer
                    .part()
                    .map_or(layer.source.span(0..0), |part| part.span.clone());
                multipart::members(
                    &mut self.opening(layer),
                    boundary.as_deref(),
                    &declared,
                    mime::Level::Nested,
                )
            }
            Form::Message => multipart::enclosed_message(&mut self.opening(layer)),
            Form::Profile(profile) => holders::profile(&mut self.opening(layer), profile),
        }
    }

    /// `expected` is what the layer's place says that it is.
    fn open_by_content(&mut self, layer: &mut Layer, expected: Option<Kind>) -> Opened {
        if iso::has_magic(layer.source.bytes()) {
            return seed::seed(&mut self.opening(layer));
        }
        if !to_plain_text(layer) {
            return Body::Unknown(None).into();
        }
        layer.label.content_type = content_type(layer);
        let Sniffed {
            kind: sniffed,
            json,
        } = detect::sniff(&layer.source);
        if let Err(limit) = self
            .budget
            .spend_values(json.as_ref().map_or(0, Node::size))
        {
            self.opening(layer).over(limit);
            return Body::Unknown(None).into();
        }
        let kind = decide(layer, sniffed, expected);
        // Base64 is recognised by what it holds, so it is tried on whatever looks like nothing else.
        if sniffed == Kind::Unknown
            && kind != Kind::HeatData
            && let Some(body) = self.try_base64(layer, expected)
        {
            return body.into();
        }
        if kind == Kind::Mime && layer.part().is_none() {
            multipart::check_payload(&layer.source, &mut layer.problems);
        }
        let files = self.files;
        read(kind, &mut self.opening(layer), json, expected, files)
    }

    /// The body of a layer that holds, or starts like, the base64 of user-data.
    fn try_base64(&mut self, layer: &mut Layer, expected: Option<Kind>) -> Option<Body> {
        let mut opening = self.opening(layer);
        let decoded = match encodings::decode_base64(&mut opening) {
            Decoded::Whole(decoded) => decoded,
            Decoded::OverLimit => return Some(Body::Base64(None)),
            Decoded::NotBase64 if encodings::starts_like_base64(opening.source) => {
                encodings::report_damaged_base64(&mut opening);
                return Some(Body::Base64(None));
            }
            Decoded::NotBase64 => return None,
        };
        let is_nothing = |kind| matches!(kind, Kind::Unknown | Kind::Empty);
        let expected = match expected {
            Some(_) if is_nothing(detect::sniff(&decoded).kind) => None,
            given => given,
        };
        let inner = self.layer(Nested::new(decoded, Form::Content(expected)));
        (self.is_over || !is_nothing(inner.kind())).then(|| Body::Base64(Some(Box::new(inner))))
    }
}

/// `json` is the document, where telling the kind took parsing it.
fn read(
    kind: Kind,
    opening: &mut Opening,
    json: Option<Node>,
    expected: Option<Kind>,
    files: &dyn LocalFiles,
) -> Opened {
    match kind {
        Kind::Base64 => encodings::declared_base64(opening),
        Kind::Gzip => encodings::gzip(opening, expected),
        Kind::Mime => multipart::message(opening),
        Kind::Archive => archive::archive(opening),
        Kind::Wrapper => holders::wrapper(opening, json),
        Kind::Lxd | Kind::Profile => holders::lxd(opening),
        Kind::Ignition => ignition::ignition(opening, json),
        Kind::Butane => ignition::butane(opening, files),
        Kind::CloudConfig => cloud_init::cloud_config(opening).into(),
        Kind::NetworkConfig => Body::NetworkConfig(opening.read_yaml(Dialect::PyYaml)).into(),
        Kind::Jsonp => cloud_init::jsonp(opening).into(),
        Kind::Include => cloud_init::include(opening.source).into(),
        Kind::Script => Body::Script(cloud_init::script_template(opening)).into(),
        Kind::Boothook => Body::Boothook(cloud_init::script_template(opening)).into(),
        Kind::PartHandler => Body::PartHandler.into(),
        Kind::HeatData => Body::HeatData.into(),
        Kind::Foreign(format) => other_agents::read(format, opening, json).into(),
        Kind::Seed => seed::seed(opening),
        Kind::Empty => Body::Empty.into(),
        Kind::Unknown if opening.is_jinja() => {
            Body::Unknown(cloud_init::script_template(opening)).into()
        }
        Kind::Unknown => Body::Unknown(None).into(),
    }
}

/// Undoes a byte order mark or UTF-16, and tells whether the text is sound.
fn to_plain_text(layer: &mut Layer) -> bool {
    let raw = &layer.label.raw;
    layer.label.saved_as = raw.saved_as();
    let Some(plain) = raw.plain() else {
        layer.problems.add(
            &rules::TEXT_ENCODING,
            &raw.span(0..0),
            "this starts with a byte order mark, and is not the UTF-16 or UTF-8 that the mark says",
            "save it as UTF-8; if it is gzip, a PowerShell `>` has damaged it, so write it with `-o`",
        );
        return false;
    };
    if plain.is_wide() {
        let message = format!("this {WIDE}, so the guest cannot read it");
        layer.problems.add(
            &rules::TEXT_ENCODING,
            &raw.span(0..0),
            message,
            "save it as UTF-8",
        );
        return false;
    }
    layer.source = plain;
    true
}

fn content_type(layer: &Layer) -> Option<String> {
    let by_prefix = header::type_of(layer.source.bytes());
    match (layer.part().map(|part| part.carrier), layer.declared()) {
        (Some(Carrier::Archive), declared) => Some(
            declared
                .or(by_prefix)
                .unwrap_or(header::CLOUD_CONFIG)
                .into(),
        ),
        (Some(Carrier::Mime { .. }), declared) | (Some(_), declared @ Some(_)) => {
            Some(header::effective_type(declared, layer.source.bytes()))
        }
        _ => by_prefix.map(str::to_owned),
    }
}

/// The content decides where it is unmistakable; a declared type that contradicts it is for the checks to report.
fn decide(layer: &Layer, sniffed: Kind, expected: Option<Kind>) -> Kind {
    let bytes = layer.source.bytes();
    let declared = layer
        .content_type()
        .and_then(|content_type| detect::of_type(content_type, bytes));
    let has_telling_header = header::type_of(bytes)
        .is_some_and(|prefix| prefix != header::SCRIPT || declared != Some(Kind::Boothook));
    let is_unmistakable = has_telling_header
        || matches!(
            sniffed,
            Kind::Gzip | Kind::Mime | Kind::Ignition | Kind::Butane | Kind::Foreign(_)
        );
    let is_heats_own =
        layer.declared() == Some(heat::DATA_TYPE) && layer.filename() != Some(heat::USER_PART);
    match (expected, declared) {
        (Some(kind), _) if !matches!(sniffed, Kind::Gzip | Kind::Mime | Kind::Wrapper) => kind,
        _ if is_heats_own => Kind::HeatData,
        (_, Some(kind @ (Kind::Gzip | Kind::PartHandler))) => kind,
        (_, Some(kind))
            if !is_unmistakable && (sniffed != Kind::Empty || kind == Kind::CloudConfig) =>
        {
            kind
        }
        _ => sniffed,
    }
}
