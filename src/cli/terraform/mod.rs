//! `userdata terraform`: the program of a `data "external"` block.

mod query;
mod requests;

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::json;

use super::Outcome;
use super::io::{self, LocalFiles};
use crate::cli::render::human;
use crate::diagnostic::Severity;
use crate::diagnostic::wording::count;
use crate::ops::convert;
use crate::ops::finding::{Finding, Messages, Refusal, WithMessages, refusal};
use crate::ops::input;
use crate::ops::measure::{self, Sized, Verdict};
use crate::ops::pack::{self, Packed};
use crate::ops::unpack::{self, Unpacked};
use crate::ops::validate;
use crate::payload::size::{Measure, Status};
use crate::syntax::codec::{base64, digest, text};
use query::Query;
use requests::Request;

const MOST_LINES: usize = 50;

#[derive(Default)]
struct Answer {
    bytes: Vec<u8>,
    /// The resource must get the base64 as its text.
    is_base64: bool,
    measure: Option<Measure>,
    warnings: Vec<String>,
}

pub fn run() -> Result<Outcome> {
    io::set_colour(clap::ColorChoice::Never);
    let object = input::json_document(&input::read_text(Path::new("-"), &LocalFiles)?)
        .map_err(|cause| anyhow!(cause))
        .context("reading the query")?;
    let request = requests::request(&mut Query::new(&object)?)?;
    let answer = answer(&request).map_err(|error| match error.downcast::<Refusal>() {
        Ok(Refusal { reason, messages }) if messages.findings.is_empty() => refusal(reason),
        Ok(Refusal { messages, .. }) => refuse(&messages.findings),
        Err(other) => other,
    })?;
    io::print(&format!("{}\n", answer.to_json()))?;
    Ok(Outcome::Fine)
}

/// Tells the findings a line each, since snippets would be wrapped beyond reading in Terraform's box.
fn refuse(findings: &[Finding]) -> anyhow::Error {
    let mut serious: Vec<_> = findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note)
        .collect();
    serious.sort_by_key(|finding| Reverse(finding.severity));
    for finding in serious.into_iter().take(MOST_LINES) {
        io::tell(&format!("{}\n", human::line(finding)));
    }
    refusal("the user-data has the problems above")
}

fn answer(request: &Request) -> Result<Answer> {
    match request {
        Request::Pack(request) => {
            let WithMessages { result, messages } = pack::pack(request, &LocalFiles)?;
            Ok(Answer::of_payload(result.packed, &messages))
        }
        Request::Compress(request) => {
            let WithMessages { result, messages } = pack::compress(request, &LocalFiles)?;
            Ok(Answer::of_payload(result.packed, &messages))
        }
        Request::Validate(request) => {
            let validation = io::print_messages(validate::validate(request, &LocalFiles)?);
            if validation.fails {
                return Err(refuse(&validation.findings));
            }
            Ok(Answer {
                bytes: validation.payload.unwrap_or_default(),
                warnings: warnings(&validation.findings),
                ..Answer::default()
            })
        }
        Request::Measure(request) => {
            let sized = measure::worst(io::print_messages(measure::measure(request, &LocalFiles)?));
            if request.names_a_limit() {
                return Answer::of_size(sized);
            }
            Ok(Answer {
                bytes: sized.payload,
                ..Answer::default()
            })
        }
        Request::Convert(request) => {
            let WithMessages { result, messages } = convert::convert(request, &LocalFiles)?;
            Ok(Answer {
                bytes: result.into_bytes(),
                warnings: warnings(&messages.findings),
                ..Answer::default()
            })
        }
        Request::Unpack(request) => {
            let Unpacked { bytes, warning } =
                io::print_messages(unpack::unpack(request, &LocalFiles)?);
            Ok(Answer {
                bytes,
                warnings: warning.map(str::to_owned).into_iter().collect(),
                ..Answer::default()
            })
        }
    }
}

/// Terraform shows nothing of a successful run, so a note that asks for action travels with the warnings.
fn warnings(findings: &[Finding]) -> Vec<String> {
    let matters =
        |finding: &&Finding| finding.severity > Severity::Note || finding.place.file.is_empty();
    findings
        .iter()
        .filter(matters)
        .take(MOST_LINES)
        .map(human::line)
        .collect()
}

impl Answer {
    fn of_payload(packed: Packed, messages: &Messages) -> Self {
        io::tell_notes(&messages.notes);
        Self {
            bytes: packed.form.bytes,
            is_base64: packed.is_base64,
            measure: packed.measure,
            warnings: warnings(&messages.findings),
        }
    }

    fn of_size(sized: Sized) -> Result<Self> {
        let sentence = |Verdict {
                            measure,
                            status,
                            help,
                            ..
                        }: &Verdict| {
            let help = help
                .as_ref()
                .map(|help| format!("; {help}"))
                .unwrap_or_default();
            format!(
                "{}: {} is {} {}{help}",
                sized.file,
                count(measure.bytes, "byte"),
                status.name(),
                measure.limit_in_words()
            )
        };
        if let Some(over) = sized.verdicts.iter().find(|verdict| verdict.fails) {
            return Err(refusal(sentence(over)));
        }
        let measures = sized.verdicts.iter().map(|verdict| verdict.measure);
        let tightest = measures.min_by_key(|measure| measure.headroom.unwrap_or(i64::MAX));
        let worrying = sized
            .verdicts
            .iter()
            .filter(|verdict| verdict.status != Status::Ok);
        Ok(Self {
            warnings: worrying.map(sentence).collect(),
            bytes: sized.payload,
            is_base64: false,
            measure: tightest,
        })
    }

    fn to_json(&self) -> serde_json::Value {
        let encoded = base64::encode(&self.bytes);
        let as_text = match str::from_utf8(&self.bytes) {
            _ if self.is_base64 => &encoded,
            Ok(plain) if text::is_text(&self.bytes) => plain,
            _ => "",
        };
        let mut warnings = self.warnings.clone();
        if !unicode_normalization::is_nfc(as_text) {
            let warning = "Terraform normalises `text` to Unicode NFC, which changes this payload; use `base64`";
            warnings.push(warning.into());
        }
        let limit = self.measure.and_then(|measure| measure.provider.limit);
        let headroom = self.measure.and_then(|measure| measure.headroom);
        json!({
            "base64": encoded,
            "text": as_text,
            "sha256": digest::sha256(&self.bytes),
            "bytes": self.bytes.len().to_string(),
            "limit": limit.map(|limit| limit.to_string()).unwrap_or_default(),
            "headroom": headroom.map(|headroom| headroom.to_string()).unwrap_or_default(),
            "warnings": warnings.join("\n"),
        })
    }
}
