//! The entry of a config at which Ignition gave up.

use super::blame::{Blame, Case, Suspect};
use super::entries::mention;
use crate::boot::model::GuestPath;
use crate::diagnostic::wording::count;
use crate::diagnostic::{Severity, rules};
use crate::payload::Kind;
use crate::syntax::doc::Node;
use crate::syntax::log::{Ignition, Line, between, number_after};

/// By the words of a failure: the lists that its subject may be in, and the key that names an entry there.
const SUBJECTS: [(&str, &str, &str); 9] = [
    (
        "adding group|create group|configure groups|deleting group",
        "passwd.groups",
        "name",
    ),
    ("configure users|user \"", "passwd.users", "name"),
    (
        "create files:|createFiles|writing file",
        "storage.files storage.directories storage.links",
        "path",
    ),
    ("create units|unit \"|drop-in", "systemd.units", "name"),
    ("partition|disks devs", "storage.disks", "device"),
    ("raid|mdadm", "storage.raid", "name"),
    ("luks|cryptsetup", "storage.luks", "name"),
    ("filesystem|mkfs|mount", "storage.filesystems", "device"),
    ("mount", "storage.filesystems", "path"),
];
const FETCHED: [&str; 3] = [
    "ignition.config.merge",
    "ignition.config.append",
    "ignition.security.tls.certificateAuthorities",
];

/// With the paths and devices as the config has them.
fn as_in_config(text: &str) -> String {
    let text = text
        .replace("/sysroot", "")
        .replace("/run/ignition/dev_aliases", "");
    match between(&text, "device unit dev-", ".device") {
        Some(unit) => format!(
            "/dev/{} {text}",
            unit.replace('-', "/").replace("\\x2d", "-")
        ),
        None => text,
    }
}

pub fn explain(run: &Ignition, case: &Case) -> Option<Blame> {
    if let Some(line) = &run.lack_of_config {
        let blame = Blame::new(&rules::CONFIG_REFUSED, "Ignition found no config", line)
            .loss("the user-data never arrived");
        return Some(blame.help("check that the instance was launched with it, on the platform that the image is built for"));
    }
    let Some(failure) = &run.failure else {
        let last = run.last_line.as_ref().filter(|_| !run.has_end)?;
        return Some(match &run.request {
            Some((url, answer)) => Blame::new(
                &rules::STEP_FAILED,
                "Ignition is still trying to fetch something",
                answer,
            )
            .at(source(url, case))
            .loss("nothing after it ran, and the boot waits"),
            None => Blame::new(
                &rules::INCOMPLETE,
                "the logs end before Ignition does",
                last,
            )
            .help("the log is cut short, or the boot hangs; fetch the log again"),
        });
    };
    let refusal = run
        .details
        .iter()
        .find(|line| line.text.starts_with("error"));
    let is_refused = refusal.is_some()
        || (run.stage.starts_with("fetch")
            && run.request.is_none()
            && !failure.text.contains("hash verification"));
    if is_refused {
        let said = refusal.unwrap_or(failure);
        let blame = Blame::new(&rules::CONFIG_REFUSED, "Ignition refused the config", said);
        return Some(
            blame
                .at(refused(said, case))
                .loss("none of it ran, and the machine did not boot"),
        );
    }
    let requested = run
        .request
        .as_ref()
        .filter(|_| run.stage.starts_with("fetch"));
    let suspect = match requested {
        Some((url, _)) => source(url, case),
        None => entry(failure, run, case)
            .or_else(|| fetched_with_hash(failure, case))
            .or_else(|| case.line_spoken_of(&as_in_config(&failure.text))),
    };
    let suspect = suspect.or_else(|| {
        Some(Suspect::new(
            &super::blame::known_mistake(case.lint, |found| found.severity == Severity::Error)?
                .span,
            false,
        ))
    });
    let failed = suspect
        .as_ref()
        .and_then(|suspect| case.step_at(&suspect.span));
    let later = case
        .boot
        .steps
        .iter()
        .filter(|step| {
            step.is_declared()
                && step.stage != crate::boot::Stage::Units
                && failed.is_some_and(|failed| step.number > failed.number)
        })
        .count();
    let loss = match later {
        0 => "the machine did not boot, so no unit ran".into(),
        _ => format!(
            "{} after it did not run, and the machine did not boot",
            count(later, "step")
        ),
    };
    // The whole command line comes before what the command said.
    let stderr = between(&failure.text, "Stderr: \"", "\\n")
        .filter(|text| !text.is_empty())
        .map(|text| failure.with(text));
    let said = stderr
        .as_ref()
        .or(requested.map(|(_, answer)| answer))
        .unwrap_or(failure);
    Some(
        Blame::new(
            &rules::STEP_FAILED,
            "Ignition failed",
            &said.with(
                said.text
                    .trim_start_matches("Ignition failed: ")
                    .trim_start_matches("failed to create files: "),
            ),
        )
        .at(suspect)
        .loss(loss),
    )
}

fn source(url: &str, case: &Case) -> Option<Suspect> {
    // It may hide a password or a query in its log.
    let url = url.split('?').next().unwrap_or(url);
    case.line_with(url, |line| mention(line, url).is_some())
}

fn fetched_with_hash(failure: &Line, case: &Case) -> Option<Suspect> {
    let expected = between(&failure.text, "but expected ", ")")?;
    let config = case.boot.config();
    let mut sources = FETCHED
        .iter()
        .flat_map(|list| config.items_at(list))
        .chain(config.at("ignition.config.replace"));
    let found = sources.find_map(|source| {
        source
            .at("verification.hash")
            .filter(|hash| hash.as_str().is_some_and(|hash| hash.ends_with(expected)))
    });
    found
        .map(|hash| Suspect::new(&hash.span, true))
        .or_else(|| case.line_with(expected, |_| true))
}

fn refused(said: &Line, case: &Case) -> Option<Suspect> {
    let path = between(&said.text, "error at $.", ",").or(between(&said.text, "error at $.", ":"));
    let by_path = || {
        let step = |node: &'_ Node, key: &str| {
            key.parse()
                .map_or_else(|_| node.get(key), |index: usize| node.items().get(index))
                .cloned()
        };
        let mut keys = path?.split('.');
        let top = case.boot.config().get(keys.next()?)?.clone();
        Some(
            keys.fold(top, |node, key| step(&node, key).unwrap_or(node))
                .span,
        )
    };
    let by_line = || {
        let mut configs = case
            .layers
            .iter()
            .filter(|layer| layer.kind() == Kind::Ignition);
        let (text, number) = (&configs.next()?.source, number_after(&said.text, "line ")?);
        (number > 1 && number <= text.position(text.len()).0).then(|| text.span(text.line(number)))
    };
    let mistake = case.mistake_named(&[
        "syntax",
        "schema",
        "boot/child-config",
        "boot/ignition-in-mime",
        "boot/encoding-layers",
    ]);
    let named = by_line().or_else(by_path);
    // Among several mistakes, the log says which one it met.
    let confirmed = named
        .as_ref()
        .and_then(|span| case.mistake_in(span))
        .map(|found| Suspect::new(&found.span, true));
    confirmed
        .or(mistake.map(|found| Suspect {
            is_certain: found.is_certain && named.is_none(),
            ..found
        }))
        .or(named.map(|span| Suspect::new(&span, false)))
}

fn entry(failure: &Line, run: &Ignition, case: &Case) -> Option<Suspect> {
    let messages = Vec::from_iter(
        [failure]
            .into_iter()
            .chain(run.details.iter().rev())
            .map(|line| as_in_config(&line.text)),
    );
    let subjects = SUBJECTS
        .iter()
        .filter(|(words, ..)| words.split('|').any(|word| messages[0].contains(word)));
    subjects.into_iter().find_map(|(_, lists, key)| {
        let entries = Vec::from_iter(
            lists
                .split(' ')
                .flat_map(|list| case.boot.config().items_at(list)),
        );
        let found = messages.iter().find_map(|message| {
            let position = |entry: &Node| {
                let name = entry.str_at(key)?;
                let resolved = GuestPath::new(name)
                    .filter(|_| *key == "path")
                    .map(|path| case.boot.resolved(&path));
                let devices = entry
                    .items_at("devices")
                    .iter()
                    .chain(entry.get("device"))
                    .filter_map(Node::as_str);
                match *key {
                    "name" => message
                        .find(&format!("\"{name}\""))
                        .or_else(|| devices.filter_map(|device| mention(message, device)).min()),
                    _ => mention(message, name).or_else(|| mention(message, &resolved?)),
                }
            };
            entries
                .iter()
                .filter_map(|entry| Some((position(entry)?, *entry)))
                .min_by_key(|(at, _)| *at)
        });
        let (entry, is_certain) = found.map(|(_, entry)| (entry, true)).or(entries
            .first()
            .filter(|_| entries.len() == 1)
            .map(|entry| (*entry, false)))?;
        let partition = number_after(&messages[0], "partition ").and_then(|number| {
            entry
                .items_at("partitions")
                .iter()
                .find(|own| own.int_at("number") == Some(number as i64))
        });
        let entry = partition.unwrap_or(entry);
        let span = case
            .mistake_in(&entry.span)
            .filter(|found| found.rule.is_named("boot"))
            .map_or(entry.span_of(key), |found| &found.span);
        Some(Suspect::new(span, is_certain))
    })
}
