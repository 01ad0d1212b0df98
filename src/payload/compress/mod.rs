//! The forms that a payload can take: as written, or as small as its reader and platform allow.

mod cloud_init;
mod dependents;
mod from_disk;
mod ignition;
mod scripts;

pub use cloud_init::{Message, OutputPart};
pub use ignition::{file_by_file, minified};

use crate::agent::ignition::Config;
use crate::payload::provider::{Carries, Provider};
use crate::payload::{self, Kind, Layer};
use crate::source::Source;
use crate::syntax::codec::{base64, gzip};

#[derive(Debug, Clone, Copy, Default)]
pub struct Target {
    pub provider: Option<Provider>,
    pub minify: bool,
    /// Gzip an Ignition config although only some platforms can read that.
    pub raw_gzip: bool,
    /// Only an upper bound of the size is wanted, so the slow search for the smallest stream is left out.
    pub is_estimate: bool,
}

impl Target {
    fn compressor(&self) -> fn(&[u8]) -> Vec<u8> {
        if self.is_estimate {
            gzip::compress_quickly
        } else {
            gzip::compress
        }
    }

    pub fn is_through_heat(&self) -> bool {
        self.provider
            .is_some_and(|provider| provider.is_through_heat)
    }

    pub fn carries(&self) -> Carries {
        self.provider
            .map_or(Carries::Gzip, |provider| provider.carries)
    }
}

/// The spelling that costs least depends on whether gzip will see it.
#[derive(Clone, Copy, PartialEq)]
pub enum Sent {
    Plain,
    InGzip,
}

impl Sent {
    fn cost(self, text: &[u8]) -> usize {
        match self {
            Self::Plain => text.len(),
            Self::InGzip => gzip::estimate(text),
        }
    }
}

/// What becomes of an existing MIME message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    AsFound,
    /// It is written anew, which undoes its base64 parts.
    Anew,
}

pub enum Body {
    CloudInit(Message),
    Ignition(Config),
    /// Bytes whose reader is not known to open any compression.
    Opaque,
}

pub struct Content {
    pub body: Body,
    /// The bytes that it came as, which are kept where nothing asks for others.
    pub as_found: Option<Vec<u8>>,
}

/// A payload, before any base64 that an API asks for.
#[derive(Debug, Clone)]
pub struct Form {
    pub bytes: Vec<u8>,
    pub name: &'static str,
    /// The platform takes only text, so the base64 of these bytes is what must be sent.
    pub needs_base64: bool,
}

impl Form {
    fn new(name: &'static str, bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            name,
            needs_base64: false,
        }
    }

    pub fn read_back(&self) -> Layer {
        payload::parse(
            &Source::input("", &self.bytes[..]),
            payload::Options::default(),
        )
    }

    pub fn is_gzip(&self) -> bool {
        gzip::has_magic(&self.bytes)
    }

    fn sent_len(&self) -> usize {
        if self.needs_base64 {
            base64::encoded_len(self.bytes.len())
        } else {
            self.bytes.len()
        }
    }
}

impl Content {
    /// What an existing payload holds, under its outer encodings.
    pub fn of(payload: &Layer) -> Self {
        let inner = payload.opened();
        let is_sound = !inner.all().iter().any(|layer| layer.problems.has_errors())
            && inner.template().is_none();
        let body = match (inner.kind(), payload::resolve(inner)) {
            (_, Some(resolved)) if is_sound && !resolved.is_sealed => {
                Body::Ignition(resolved.config)
            }
            (_, Some(_)) if is_sound => Body::Ignition(inner.configs()[0].clone()),
            (Kind::Ignition | Kind::Butane | Kind::Foreign(_) | Kind::Empty, _) => Body::Opaque,
            _ => Body::CloudInit(Message::of(inner)),
        };
        let is_translated = inner.kind() == Kind::Butane && is_sound;
        Self {
            body,
            as_found: (!is_translated).then(|| inner.source.bytes().to_vec()),
        }
    }

    pub fn is_ignition(&self) -> bool {
        matches!(self.body, Body::Ignition(_))
    }

    pub fn plain(&self, target: &Target) -> Form {
        let bytes = match (&self.body, &self.as_found) {
            (Body::CloudInit(message), found) if found.is_none() || target.minify => {
                message.write(target, Sent::Plain)
            }
            (Body::Ignition(config), found) if found.is_none() || target.minify => {
                ignition::minified(config)
            }
            (_, found) => found.clone().unwrap_or_default(),
        };
        Form::new("uncompressed", bytes)
    }

    pub fn compressed(&self, target: &Target, framing: Framing) -> Form {
        let compress = target.compressor();
        let plain = || self.plain(target);
        let smaller = |form: Form| std::cmp::min_by_key(plain(), form, Form::sent_len);
        match &self.body {
            Body::Opaque if target.raw_gzip => Form::new("gzip", compress(&plain().bytes)),
            Body::Opaque => plain(),
            Body::Ignition(config) if target.raw_gzip => {
                Form::new("gzip", ignition::gzipped(config, compress))
            }
            Body::Ignition(config)
                if target
                    .provider
                    .is_some_and(|provider| provider.ignition_reads_gzip()) =>
            {
                smaller(Form::new("gzip", ignition::gzipped(config, compress)))
            }
            Body::Ignition(config) => smaller(ignition::smallest(config, compress)),
            Body::CloudInit(message) => {
                let whole = || match &self.as_found {
                    Some(found) if framing == Framing::AsFound && !target.minify => compress(found),
                    _ => compress(&message.write(target, Sent::InGzip)),
                };
                match target.carries() {
                    Carries::Gzip => Form::new("gzip", whole()),
                    Carries::Base64Gzip => smaller(Form {
                        needs_base64: true,
                        ..Form::new("base64 of gzip", whole())
                    }),
                    Carries::GzipParts => smaller(Form::new(
                        "gzip parts in MIME",
                        message.write_gzip_parts(target),
                    )),
                    Carries::PlainText => plain(),
                }
            }
        }
    }
}
