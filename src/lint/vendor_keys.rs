//! Top-level keys that cloud-init lacks, and that some images read all the same.

use super::Options;
use crate::agent::{schema, vendors};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::syntax::doc::{Entry, Node};

/// Reports them, and gives the config without them, for cloud-init's schema to judge.
pub fn set_aside(config: &Node, options: &Options, report: &mut Report) -> Node {
    let (mut rest, image) = (config.clone(), options.guests.image);
    for entry in config.entries() {
        if image.is_none() && may_be_for_a_module(entry) {
            rest.remove(entry.name());
            let message = format!(
                "unknown key {}, which only an image with a module of its own can read",
                quote(entry.name())
            );
            let help = "if the image has one, allow this rule; if not, remove the key";
            report.add(&rules::TOLERATED, &entry.key.span, message, help);
        }
        let Some(vendor) = vendors::reading(entry.name()) else {
            continue;
        };
        rest.remove(entry.name());
        let message = format!("only {} reads {}", vendor.reader, quote(entry.name()));
        match image {
            Some(image) if Some(image.name) == vendor.image => {}
            Some(image) => {
                report.add(
                    &rules::UNKNOWN_KEY,
                    &entry.key.span,
                    format!("{message}, and the image is {}", image.title),
                    "remove it",
                );
            }
            None => {
                let way = vendor.image.map_or("allow this rule".into(), |name| {
                    format!("pass `--image {name}`")
                });
                report
                    .add(
                        &rules::TOLERATED,
                        &entry.key.span,
                        message,
                        format!("if that is the guest, {way}; if not, remove it"),
                    )
                    .severity(if options.is_found {
                        Severity::Note
                    } else {
                        Severity::Warning
                    });
            }
        }
    }
    rest
}

/// A vendor's module takes a mapping under a name of its own.
fn may_be_for_a_module(entry: &Entry) -> bool {
    entry.value.is_map()
        && !entry.key.is_unknown()
        && entry.name().starts_with(char::is_alphabetic)
        && !schema::only_holds_anchors(entry)
        && vendors::is_stranger(entry.name())
}
