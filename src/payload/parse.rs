//! The only recursive decoder. All of its work draws on one budget.

use super::detect;
use super::layer::{Carrier, Kind, Layer, Part};
use crate::codec::{base64, gzip, text};
use crate::diagnostic::{Report, Standing, rules};
use crate::doc::Node;
use crate::format::butane::{LocalFiles, TreeEntry};
use crate::format::{header, heat};
use crate::limits::{self, Budget, Limit};
use crate::source::{Origin, Source, Src};

/// For input that has no directory of its own.
pub struct NoFiles;

impl LocalFiles for NoFiles {
    fn read(&self, _: &str) -> Result<Vec<u8>, String> {
        Err("no files directory is given".into())
    }

    fn tree(&self, path: &str) -> Result<Vec<TreeEntry>, String> {
        self.read(path).map(|_| Vec::new())
    }
}

pub struct Options<'a> {
    /// What a bare document is, whatever it looks like.
    pub kind: Option<Kind>,
    /// Makes the input one part, with this type and name.
    pub part: Option<Part>,
    pub files: &'a dyn LocalFiles,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            kind: None,
            part: None,
            files: &NoFiles,
        }
    }
}

pub fn parse(source: &Src, options: Options) -> Layer {
    let mut parser = Parser {
        budget: Budget::default(),
        files: options.files,
        depth: 0,
        is_over: false,
    };
    if source.len() > limits::INPUT_BYTES {
        let mut layer = blank(source);
        layer.problems.over(Limit::Input, &source.span(0..0));
        return layer;
    }
    let mut layer = parser.layer(source, options.part, options.kind);
    if layer.kind == Kind::Unknown
        && let Some(kind) = kind_of_extension(source.file())
    {
        layer = parser.layer(source, layer.part, Some(kind));
    }
    layer
}

/// A last resort for a file too damaged to recognise.
fn kind_of_extension(file: &str) -> Option<Kind> {
    match file.rsplit_once('.')?.1 {
        "ign" => Some(Kind::Ignition),
        "bu" | "butane" => Some(Kind::Butane),
        _ => None,
    }
}

pub(super) struct Parser<'a> {
    pub budget: Budget,
    pub files: &'a dyn LocalFiles,
    depth: usize,
    /// A limit was passed, so nothing more is decoded.
    pub is_over: bool,
}

pub(super) fn blank(source: &Src) -> Layer {
    Layer {
        name: None,
        kind: Kind::Unknown,
        raw: source.clone(),
        source: source.clone(),
        saved_as: None,
        part: None,
        content_type: None,
        documents: Vec::new(),
        configs: Vec::new(),
        template: None,
        files: Vec::new(),
        remotes: Vec::new(),
        children: Vec::new(),
        problems: Report::default(),
    }
}

impl Parser<'_> {
    pub fn over(&mut self, layer: &mut Layer, limit: Limit) {
        if !std::mem::replace(&mut self.is_over, true) {
            layer.problems.over(limit, &layer.source.span(0..0));
        }
    }

    /// `expected` is what the layer's place says that it is.
    pub fn layer(&mut self, raw: &Src, part: Option<Part>, expected: Option<Kind>) -> Layer {
        self.layer_in(Standing::Alone, raw, part, expected)
    }

    pub fn layer_in(
        &mut self,
        standing: Standing,
        raw: &Src,
        part: Option<Part>,
        expected: Option<Kind>,
    ) -> Layer {
        let mut layer = Layer {
            part,
            problems: Report::new(standing),
            ..blank(raw)
        };
        if self.is_over || self.depth > limits::LAYERS {
            self.over(&mut layer, Limit::Layers);
            return layer;
        }
        if !to_plain_text(&mut layer) {
            return layer;
        }
        layer.content_type = content_type(&layer);
        let (sniffed, json) = detect::sniff(&layer.source);
        layer.kind = decide(&layer, sniffed, expected);
        self.depth += 1;
        // Base64 is recognised by what it holds, so it is tried on whatever looks like nothing else.
        let was_base64 = sniffed == Kind::Unknown
            && layer.kind != Kind::HeatData
            && self.base64(&mut layer, expected);
        if !was_base64 {
            self.open(&mut layer, json, expected);
        }
        self.depth -= 1;
        self.is_over |= layer.problems.has(&rules::INPUT_LIMIT);
        layer
    }

    fn open(&mut self, layer: &mut Layer, json: Option<Node>, expected: Option<Kind>) {
        match layer.kind {
            Kind::Gzip => self.gzip(layer, expected),
            Kind::Mime => self.mime(layer),
            Kind::Archive => self.archive(layer),
            Kind::Wrapper => self.wrapper(layer, json),
            Kind::Lxd => self.lxd(layer),
            Kind::Ignition => self.ignition(layer, json),
            Kind::Butane => self.butane(layer),
            Kind::IGNITION_2 => layer.documents.extend(json.map(super::documents::plain)),
            _ => self.leaf(layer),
        }
    }

    fn gzip(&mut self, layer: &mut Layer, expected: Option<Kind>) {
        let span = layer.source.whole();
        match gzip::decompress(span.bytes(), gzip::Reader::Python, &mut self.budget) {
            Ok(bytes) => layer.children.push(self.layer(
                &Source::decoded(&span, "gzip", bytes),
                None,
                expected,
            )),
            Err(gzip::Error::Over(limit)) => self.over(layer, limit),
            Err(gzip::Error::Damaged(cause)) => {
                let help = "compress it again, and copy it as binary: editors and shell variables damage gzip";
                layer.problems.add(
                    &rules::DAMAGED_LAYER,
                    &layer.source.span(0..0),
                    format!("the gzip layer cannot be read: {cause}"),
                    help,
                );
                let start = Some(gzip::salvage(span.bytes(), &mut self.budget))
                    .filter(|bytes| !bytes.is_empty());
                layer.children.extend(start.map(|bytes| {
                    self.layer(&Source::decoded(&span, "gzip", bytes), None, expected)
                }));
            }
        }
    }

    /// Makes `layer` a base64 layer if it holds, or starts like, user-data.
    fn base64(&mut self, layer: &mut Layer, expected: Option<Kind>) -> bool {
        let span = layer.source.whole();
        let Some(bytes) = base64::decode_pasted(span.bytes()) else {
            let start = base64::decode_start(span.bytes());
            let was_user_data = gzip::has_magic(&start)
                || (start.len() > 8 && header::type_of(&start).is_some())
                || ["{\"ignition\"", "Content-Type:", "MIME-Version:"]
                    .iter()
                    .any(|prefix| start.starts_with(prefix.as_bytes()));
            if was_user_data {
                layer.kind = Kind::Base64;
                damaged_base64(layer);
            }
            return was_user_data;
        };
        if let Err(limit) = self.budget.spend_bytes(bytes.len()) {
            self.over(layer, limit);
            return true;
        }
        let decoded = Source::decoded(&span, "base64", bytes);
        let is_known = !matches!(detect::sniff(&decoded).0, Kind::Unknown | Kind::Empty);
        let child = self.layer(&decoded, None, expected.filter(|_| is_known));
        let holds_user_data = self.is_over || !matches!(child.kind, Kind::Unknown | Kind::Empty);
        if holds_user_data {
            layer.kind = Kind::Base64;
            layer.children.push(child);
        }
        holds_user_data
    }

    /// A value that an API says is base64, whatever it holds.
    pub fn declared_base64(&mut self, source: &Src) -> Layer {
        let mut layer = Layer {
            kind: Kind::Base64,
            ..blank(source)
        };
        match base64::decode_pasted(source.bytes()) {
            Some(bytes) => match self.budget.spend_bytes(bytes.len()) {
                Ok(()) => layer.children.push(self.layer(
                    &Source::decoded(&source.whole(), "base64", bytes),
                    None,
                    None,
                )),
                Err(limit) => self.over(&mut layer, limit),
            },
            None => damaged_base64(&mut layer),
        }
        layer
    }
}

fn damaged_base64(layer: &mut Layer) {
    let bytes = layer.source.bytes();
    let stray = bytes
        .iter()
        .position(|byte| !base64::is_digit(*byte) && !b"=\"' \t\r\n".contains(byte));
    let cause = if stray.is_some() {
        "this character is not in its alphabet"
    } else {
        "it is truncated or has padding inside"
    };
    let at = stray.unwrap_or(bytes.trim_ascii_end().len().saturating_sub(1));
    let message = format!("the base64 layer cannot be read: {cause}");
    layer.problems.add(
        &rules::DAMAGED_LAYER,
        &layer.source.span(at..at + 1),
        message,
        "copy the whole value again, and nothing else",
    );
}

/// Undoes a byte order mark or UTF-16. Lines and columns stay as an editor shows them.
fn to_plain_text(layer: &mut Layer) -> bool {
    let Some((form, plain)) = text::to_plain_utf8(layer.raw.bytes()) else {
        return true;
    };
    let raw = &layer.raw;
    layer.saved_as = Some(form);
    layer.source = match (plain, &raw.origin) {
        (None, _) => {
            let help = "save it as UTF-8; if it is gzip, a PowerShell `>` has damaged it, so write it with `-o`";
            layer.problems.add(
                &rules::TEXT_ENCODING,
                &raw.span(0..0),
                format!("this is {form}, and cannot be converted"),
                help,
            );
            return false;
        }
        (Some(_), Origin::Built { .. }) if raw.bytes().starts_with(text::BOM) => {
            raw.span(text::BOM.len()..raw.len()).to_source()
        }
        (Some(bytes), _) => raw.transcoded(bytes),
    };
    true
}

fn content_type(layer: &Layer) -> Option<String> {
    let by_prefix = header::type_of(layer.source.bytes());
    match (
        layer.part.as_ref().map(|part| part.carrier),
        layer.declared(),
    ) {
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
    let declared = layer
        .content_type
        .as_deref()
        .and_then(|content_type| detect::of_type(content_type, layer.source.bytes()));
    let is_unmistakable = header::type_of(layer.source.bytes())
        .is_some_and(|prefix| prefix != header::SCRIPT || declared != Some(Kind::Boothook))
        || matches!(
            sniffed,
            Kind::Gzip | Kind::Mime | Kind::Ignition | Kind::Butane | Kind::Foreign(_)
        );
    match (expected, declared) {
        (Some(kind), _) if !matches!(sniffed, Kind::Gzip | Kind::Mime | Kind::Wrapper) => kind,
        _ if layer.declared() == Some(heat::DATA_TYPE)
            && layer.filename() != Some(heat::USER_PART) =>
        {
            Kind::HeatData
        }
        (_, Some(kind @ (Kind::Gzip | Kind::PartHandler))) => kind,
        (_, Some(kind))
            if !is_unmistakable && (sniffed != Kind::Empty || kind == Kind::CloudConfig) =>
        {
            kind
        }
        _ => sniffed,
    }
}
