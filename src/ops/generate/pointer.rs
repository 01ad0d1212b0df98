//! A small payload that fetches a large one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::Inputs;
use crate::agent::ignition::{Spec, url};
use crate::diagnostic::wording::quote;
use crate::discover::Variables;
use crate::ops::finding::{WithMessages, refusal, with_messages};
use crate::ops::input::{self, OnDamage, Selection};
use crate::payload;
use crate::payload::{Kind, Layer};
use crate::source::Files;
use crate::syntax::codec::{data_url, digest, text};

pub struct Request {
    /// Each URL, and the payload exactly as it will be served there.
    pub targets: Vec<(String, PathBuf)>,
    /// The certificate of a private authority, as PEM.
    pub authority: Option<PathBuf>,
    pub headers: Vec<Header>,
    pub variables: Variables,
}

#[derive(Clone, serde::Serialize)]
pub struct Header {
    name: String,
    value: String,
}

impl std::str::FromStr for Header {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_token = |name: &str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
        };
        match text.split_once(':') {
            Some((name, value))
                if is_token(name)
                    && !value.trim().is_empty()
                    && !value.contains(char::is_control) =>
            {
                Ok(Self {
                    name: name.into(),
                    value: value.trim().into(),
                })
            }
            _ => Err("write it as `NAME:VALUE`, on one line"),
        }
    }
}

/// How one payload is fetched.
enum Reference {
    Include,
    /// An entry of `merge`, and the lowest spec that has all of it.
    Child(Json, Spec),
}

pub fn generate(request: &Request, files: &dyn Files) -> anyhow::Result<WithMessages<String>> {
    with_messages(|messages| {
        let paths = request.targets.iter().map(|(_, path)| path.as_path());
        let inputs = Inputs {
            paths: paths.collect(),
            variables: &request.variables,
            files,
        };
        refuse_repeats(request)?;
        let mut children = Vec::new();
        for (address, path) in &request.targets {
            let root = inputs.load(path, None, messages)?;
            let payload = Selection::default().choose_sound(&root, OnDamage::Refuse, messages)?;
            let reference = reference(address, payload, &request.headers)
                .map_err(|cause| refusal(format!("{}: {cause}", root.raw().file())))?;
            if let Reference::Child(child, spec) = reference {
                children.push((child, spec));
            }
        }
        if children.is_empty() {
            let note = "cloud-init cannot check a hash of what it fetches, and stops if the fetch fails; use HTTPS and a host that is always up";
            messages.notes.push(note.into());
            return include(request);
        }
        if children.len() < request.targets.len() {
            return Err(refusal(
                "one pointer cannot lead to both Ignition and cloud-init payloads; make one for each",
            ));
        }
        let note = "Ignition has no fallback between URLs: if one fails, or serves other bytes than these, the machine does not boot";
        messages.notes.push(note.into());
        merge(children, request.authority.as_deref(), files)
    })
}

fn refuse_repeats(request: &Request) -> anyhow::Result<()> {
    let mut seen = HashSet::new();
    let names = request.headers.iter().map(|header| &header.name);
    match request
        .targets
        .iter()
        .map(|(address, _)| address)
        .chain(names)
        .find(|word| !seen.insert(*word))
    {
        Some(word) => Err(refusal(format!("{} is given twice; keep one", quote(word)))),
        None => Ok(()),
    }
}

fn include(request: &Request) -> anyhow::Result<String> {
    if request.authority.is_some() || !request.headers.is_empty() {
        return Err(refusal(
            "`#include` carries neither a CA nor headers; use a public CA, and a signed URL",
        ));
    }
    Ok(request
        .targets
        .iter()
        .fold("#include\n".into(), |text: String, (address, _)| {
            text + address + "\n"
        }))
}

fn merge(
    children: Vec<(Json, Spec)>,
    authority: Option<&Path>,
    files: &dyn Files,
) -> anyhow::Result<String> {
    let (children, specs): (Vec<Json>, Vec<Spec>) = children.into_iter().unzip();
    let spec = specs.into_iter().max().unwrap_or(Spec(0));
    let mut section = json!({"version": spec.to_string(), "config": {"merge": children}});
    if let Some(path) = authority {
        let pem = input::read_text(path, files)?;
        if !text::contains(pem.bytes(), "-----BEGIN CERTIFICATE-----")
            || text::contains(pem.bytes(), "PRIVATE KEY-----")
        {
            return Err(refusal(format!(
                "{}: `--ca` takes PEM certificates, and no private key",
                pem.file()
            )));
        }
        section["security"] = json!({"tls": {"certificateAuthorities": [{"source": data_url::shortest(pem.bytes())}]}});
    }
    Ok(json!({"ignition": section}).to_string())
}

fn reference(address: &str, payload: &Layer, headers: &[Header]) -> Result<Reference, String> {
    let inner = payload.opened();
    let is_gzip = payload.kind() == Kind::Gzip
        && payload
            .children()
            .iter()
            .all(|child| !child.kind().is_encoding());
    if (payload.kind().is_encoding() && !is_gzip)
        || payload.name().is_some()
        || inner.label.saved_as.is_some()
    {
        let cause = "the guest reads a fetched file as plain UTF-8 or gzip; host and name what `userdata compress` makes of this one";
        return Err(cause.into());
    }
    if payload::delivered(&[inner])
        .iter()
        .any(|part| part.layer.kind() == Kind::NODE_CONFIG)
    {
        let cause = "nodeadm follows no `#include`, so behind a pointer the node never joins; host the other parts, and pack their pointer with the NodeConfig";
        return Err(cause.into());
    }
    match inner.kind() {
        Kind::Ignition => ignition(address, inner, is_gzip, headers),
        Kind::Butane => Err(
            "Ignition cannot fetch Butane; host and name what `userdata pack` makes of it".into(),
        ),
        _ if inner.kind() != Kind::Mime && inner.content_type().is_none() => {
            Err("this is neither cloud-init user-data nor an Ignition config".into())
        }
        _ if !url::is_http(address) || address.contains(char::is_whitespace) => {
            Err("cloud-init needs an `http://` or `https://` URL without blanks".into())
        }
        _ => Ok(Reference::Include),
    }
}

fn ignition(
    address: &str,
    config: &Layer,
    is_gzip: bool,
    headers: &[Header],
) -> Result<Reference, String> {
    let scheme = url::scheme(address).unwrap_or_default();
    let spec = match scheme.as_str() {
        "gs" => Spec(2),
        "arn" => Spec(4),
        _ => Spec(u8::from(is_gzip || !headers.is_empty())),
    };
    if let Some(problem) = url::source_problem(address, spec) {
        return Err(format!("Ignition does not accept this URL: {problem}"));
    }
    if is_gzip && matches!(scheme.as_str(), "s3" | "arn") {
        return Err("Ignition cannot decompress from S3; host the config uncompressed".into());
    }
    let mut child = json!({
        "source": address,
        "verification": {"hash": format!("sha512-{}", digest::sha512(config.raw().bytes()))},
    });
    if is_gzip {
        child["compression"] = json!("gzip");
    }
    if !headers.is_empty() {
        if !url::is_http(address) {
            return Err("only an `http://` or `https://` URL takes headers".into());
        }
        child["httpHeaders"] = json!(headers);
    }
    Ok(Reference::Child(child, spec))
}
