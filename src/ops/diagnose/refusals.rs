//! The parts that cloud-init would not take at all.

use super::blame::{Blame, Case, Suspect};
use super::troubles::starts_with_any;
use crate::diagnostic::{Severity, rules};
use crate::syntax::log::{Line, Trouble, between, number_after};

/// How cloud-init refuses a part: its words, what that means, and the rules of `validate` that know the place.
struct Refusal(&'static str, &'static str, &'static [&'static str]);

const REFUSALS: [Refusal; 8] = [
    Refusal(
        "Failed loading yaml blob|Failed at merging in cloud config|Unexpected failure parsing userdata",
        "cloud-init could not read a cloud-config",
        &[
            "syntax/yaml",
            "syntax/not-a-mapping",
            "syntax/text-encoding",
            "syntax/empty",
            "boot/jsonp",
            "merge",
        ],
    ),
    Refusal(
        "Unhandled non-multipart|Unhandled unknown content-type",
        "cloud-init did not recognise the user-data",
        &[
            "syntax/header",
            "boot/unhandled-type",
            "boot/encoding-layers",
            "boot/undeclared-encoding",
            "host/encoding",
            "syntax",
        ],
    ),
    Refusal(
        "Ignoring jinja template|Failed to render template|Ignoring unrendered",
        "cloud-init could not render a template",
        &["boot/jinja"],
    ),
    Refusal(
        "Could not render jinja template variables",
        "cloud-init could not fill in a variable",
        &["boot/jinja"],
    ),
    Refusal(
        "Failed decompressing payload",
        "cloud-init could not unpack a part",
        &["syntax/damaged-layer"],
    ),
    Refusal(
        "Fetching from |Consuming user data failed",
        "cloud-init could not fetch an include",
        &["boot/include"],
    ),
    Refusal(
        "Used fallback datasource",
        "cloud-init found no datasource",
        &[],
    ),
    Refusal(
        SCHEMA,
        "cloud-init has a complaint about the config",
        &["schema"],
    ),
];
const SCHEMA: &str = "cloud-config failed schema validation|Invalid cloud-config provided";

/// Explains the troubles that are refusals, and leaves the others.
pub fn take_from(troubles: &mut Vec<&Trouble>, case: &Case) -> Vec<Blame> {
    let mut blames = Vec::new();
    for refusal in &REFUSALS {
        let said = Vec::from_iter(
            troubles.extract_if(.., |trouble| starts_with_any(&trouble.line.text, refusal.0)),
        );
        blames.extend(
            said.first()
                .map(|trouble| refused(refusal, &trouble.line, case)),
        );
    }
    blames
}

fn refused(Refusal(words, what, known): &Refusal, said: &Line, case: &Case) -> Blame {
    let text = said.text.as_str();
    let blame = Blame::new(
        &rules::CONFIG_REFUSED,
        *what,
        &said.with(text.lines().next().unwrap_or_default()),
    )
    .turn(0);
    if *words == SCHEMA {
        let suspect = case.mistake_named(known);
        let severity = if suspect.is_some() {
            Severity::Warning
        } else {
            Severity::Note
        };
        return blame
            .at(suspect)
            .severity(severity)
            .loss("it went on with what it could use")
            .help("`sudo cloud-init schema --system` on the machine says more");
    }
    if known.is_empty() {
        return blame
            .loss("the user-data never arrived")
            .help("check that the machine can reach its metadata service or its seed");
    }
    // How `#!`, `#cloud-config`, `Content-Type` and gzip start in base64.
    let is_encoded = ["'IyE", "'I2Nsb3Vk", "'Q29udGVudC", "'H4sI"]
        .iter()
        .any(|start| text.contains(start));
    let blame = if is_encoded {
        blame.help("it arrived as base64, so it was encoded once too often; leave the encoding to the tool that launches it")
    } else {
        blame
    };
    let in_tag =
        |name: &str| case.line_with(name, |line| line.contains("{{") || line.contains("{%"));
    let by_name = || {
        let name = between(text, "no attribute '", "'")
            .or(between(text, "': '", "'"))
            .or(between(text, ": '", "' is undefined"))
            .or(between(text, "named '", "'"))?;
        in_tag(name)
    };
    let by_number = || {
        let mut parts = case.layers.iter().filter(|layer| {
            layer.template().is_some() || layer.source.bytes().starts_with(b"## template")
        });
        let (part, number) = (
            parts.next().filter(|_| parts.next().is_none())?,
            number_after(text, "on line ")?,
        );
        (1..=part.source.position(part.source.len()).0)
            .contains(&number)
            .then(|| Suspect::new(&part.source.span(part.source.line(number)), false))
    };
    let by_start = || {
        case.layers
            .last()
            .filter(|_| text.starts_with("Unhandled non"))
            .map(|layer| Suspect::new(&layer.source.first_line(), false))
    };
    let suspect = by_name()
        .or_else(|| case.mistake_named(known))
        .or_else(by_number)
        .or_else(|| case.line_spoken_of(text))
        .or_else(by_start);
    blame
        .at(suspect)
        .loss(if text.starts_with("Could not render") {
            "a stand-in took its place"
        } else {
            "nothing in that part ran"
        })
}
