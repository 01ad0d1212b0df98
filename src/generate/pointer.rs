//! A small payload that fetches a large one.

use std::path::PathBuf;

use serde_json::json;

use crate::codec::digest;
use crate::finding::{Done, refusal, with_messages};
use crate::format::ignition::{Spec, url};
use crate::input::{self, OnDamage, Parsing, Selection};
use crate::payload;
use crate::payload::{Kind, Layer};
use crate::source::Files;

pub struct Request {
    pub url: String,
    /// The payload, exactly as it will be served.
    pub payload: PathBuf,
    /// The file that the caller will write, which must not be the payload.
    pub output: Option<PathBuf>,
}

pub fn generate(request: &Request, files: &dyn Files) -> anyhow::Result<Done<String>> {
    with_messages(|messages| {
        input::refuse_to_replace(request.output.as_deref(), &request.payload, files)?;
        let root = Parsing::new(files).load(&request.payload)?;
        let payload = Selection::default().choose_sound(&root, OnDamage::Refuse, messages)?;
        let pointer = pointer(&request.url, payload)
            .map_err(|cause| refusal(format!("{}: {cause}", root.raw().file())))?;
        messages.notes.push(pointer.note.into());
        Ok(pointer.text)
    })
}

struct Pointer {
    text: String,
    /// What the operator must know about fetching at boot.
    note: &'static str,
}

fn pointer(address: &str, payload: &Layer) -> Result<Pointer, String> {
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
        return Err("the guest reads a fetched file as plain UTF-8 or gzip; host and name what `userdata compress` makes of this one".into());
    }
    if payload::delivered(&[inner])
        .iter()
        .any(|part| part.layer.kind() == Kind::NODE_CONFIG)
    {
        return Err("nodeadm follows no `#include`, so behind a pointer the node never joins; host the other parts, and pack their pointer with the NodeConfig".into());
    }
    match inner.kind() {
        Kind::Ignition => ignition(address, inner, is_gzip),
        Kind::Butane => Err(
            "Ignition cannot fetch Butane; host and name what `userdata pack` makes of it".into(),
        ),
        _ if inner.kind() != Kind::Mime && inner.content_type().is_none() => {
            Err("this is neither cloud-init user-data nor an Ignition config".into())
        }
        _ if !url::is_http(address) || address.contains(char::is_whitespace) => {
            Err("cloud-init needs an `http://` or `https://` URL without blanks".into())
        }
        _ => Ok(Pointer {
            text: format!("#include\n{address}\n"),
            note: "cloud-init cannot check a hash of what it fetches, and stops if the fetch fails; use HTTPS and a host that is always up",
        }),
    }
}

fn ignition(address: &str, config: &Layer, is_gzip: bool) -> Result<Pointer, String> {
    let scheme = url::scheme(address).unwrap_or_default();
    let spec = match scheme.as_str() {
        "gs" => Spec(2),
        "arn" => Spec(4),
        _ => Spec(u8::from(is_gzip)),
    };
    if let Some(problem) = url::source_problem(address, spec) {
        return Err(format!("Ignition does not accept this URL: {problem}"));
    }
    if is_gzip && matches!(scheme.as_str(), "s3" | "arn") {
        return Err("Ignition cannot decompress from S3; host the config uncompressed".into());
    }
    let mut child = json!({"source": address, "verification": {"hash": format!("sha512-{}", digest::sha512(config.raw().bytes()))}});
    if is_gzip {
        child["compression"] = json!("gzip");
    }
    Ok(Pointer {
        text: json!({"ignition": {"version": spec.to_string(), "config": {"merge": [child]}}})
            .to_string(),
        note: "Ignition has no fallback between URLs: if this one fails, or serves other bytes than these, the machine does not boot",
    })
}
