//! Ways in for the fuzzers and property tests. Each panics if an invariant breaks.

use std::ops::Range;

use crate::agent::butane::Variant;
use crate::boot::Arrival;
use crate::cli::render;
use crate::discover;
use crate::lint;
use crate::ops::convert;
use crate::ops::diff;
use crate::ops::finding::{self, Detail, Finding};
use crate::ops::input::Input;
use crate::ops::inspect;
use crate::ops::{api, diagnose, test, unpack};
use crate::payload;
use crate::source::limits::Budget;
use crate::source::{Source, Src};
use crate::syntax::doc::yaml::{self, Dialect, Layout};
use crate::syntax::doc::{Node, json};
use crate::syntax::secret::Secrets;
use crate::syntax::{cron, data, lines, shell, sshd, sudoers, unit};

fn assert_spans_nest(node: &Node) {
    assert!(node.span.start() <= node.span.end() && node.span.end() <= node.span.source.len());
    node.items()
        .iter()
        .chain(
            node.entries()
                .iter()
                .flat_map(|entry| [&entry.key, &entry.value]),
        )
        .for_each(assert_spans_nest);
}

/// The document as PyYAML would load it, as JSON; `None` if it would not. What we write of it must read back.
pub fn yaml(bytes: &[u8]) -> Option<String> {
    let read = |bytes: &[u8], dialect| {
        yaml::parse(&Source::input("f", bytes), dialect, &mut Budget::default()).ok()
    };
    read(bytes, Dialect::Go).inspect(|document| assert_spans_nest(&document.root));
    let root = read(bytes, Dialect::PyYaml)?.root;
    assert_spans_nest(&root);
    for layout in Layout::COMPACT.iter().chain([&Layout::READABLE]) {
        let text = yaml::write(&root, layout);
        assert!(
            read(text.as_bytes(), Dialect::PyYaml).is_some_and(|back| back.root.same(&root)),
            "{text:?} does not read back"
        );
    }
    Some(json::compact(&root))
}

/// What serde_json accepts, we accept.
pub fn json(bytes: &[u8]) {
    let ours = json::parse(&Source::input("f", bytes));
    ours.iter().for_each(assert_spans_nest);
    assert!(ours.is_ok() || serde_json::from_slice::<serde_json::Value>(bytes).is_err());
}

/// Runs a payload through everything that reads one.
pub fn payload(bytes: &[u8]) {
    let root = payload::parse(&Source::input("f", bytes), payload::Options::default());
    for report in [
        lint::payload(&root, &lint::Options::default()),
        lint::together(&[&root, &root], &lint::Options::default()),
    ] {
        for span in report
            .diagnostics()
            .iter()
            .flat_map(|found| found.span.trail())
        {
            assert!(span.end() <= span.source.len());
        }
        render::human::list(&finding::findings(
            &report,
            &[&root],
            Secrets::Masked,
            Detail::Snippets,
        ));
    }
    let mask = &payload::mask_of(&[&root], Secrets::Masked);
    assert!(
        diff::compare_files(&root, &root, mask).changes.is_empty(),
        "a file differs from itself"
    );
    for payload in root.payloads() {
        let arrival = Arrival::as_shipped(payload);
        render::timeline::human(&inspect::timeline(
            payload,
            &arrival,
            None,
            mask,
            &mut Vec::new(),
        ));
        convert::butane(
            arrival,
            Variant::Flatcar,
            &mut Default::default(),
            &mut Default::default(),
        );
        render::inspect::tree(&root, payload, mask);
        for (path, _) in unpack::folder(
            payload,
            unpack::Contents::PartsAndFiles,
            &Vec::new(),
            &mut Vec::new(),
        ) {
            assert!(
                path.split('/')
                    .all(|segment| !matches!(segment, "" | "." | "..")),
                "{path:?} leaves its folder"
            );
        }
        drop(unpack::ignition(payload, Some(unpack::HeatMetadata::Strip)));
    }
}

/// Runs a text through each reader of a written file. Every fault must lie inside it.
pub fn contents(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    let readers = [
        sudoers::faults,
        sshd::faults,
        cron::of_the_system,
        lines::fstab,
        lines::sysctl,
    ];
    let mut faults: Vec<_> = readers.iter().flat_map(|read| read(text)).collect();
    faults.extend(data::toml(&Source::input("f", bytes)));
    let files = [unit::UnitFile::parse(text)];
    for kind in ["service", "timer", "container"] {
        faults.extend(
            unit::faults(&files[0], kind)
                .into_iter()
                .map(|(_, fault)| fault),
        );
        faults.extend(unit::refusal(&files, kind).map(|(_, fault)| fault));
    }
    assert!(
        faults
            .iter()
            .all(|fault| fault.range.start <= fault.range.end && fault.range.end <= text.len())
    );
    for small in [unit::without_comments(text), shell::minify::commands(text)]
        .into_iter()
        .flatten()
    {
        assert!(small.len() <= text.len());
    }
}

/// Takes a text as each input of `test` and `diagnose` in turn. What is reported cannot drive a terminal.
pub fn machine(bytes: &[u8]) {
    const SCRIPT: &[u8] =
        b"#!/bin/sh\nset -e\necho port=80 >/etc/app.conf\nunzip /opt/app.zip\ndate\n";
    const LOG: &[u8] = include_bytes!("../../samples/machine/cloud-init-output.log");
    const SPEC: &[u8] = include_bytes!("../../samples/machine/goss.yaml");
    for [payload, log, spec] in [[bytes, LOG, SPEC], [SCRIPT, bytes, bytes]] {
        let inputs = [("payload", payload), ("log", log), ("spec", spec)]
            .map(|(name, bytes)| api::Input::new(name, bytes));
        let files = api::InMemory::of(&inputs).expect("the names differ");
        let input = || Input::File("payload".into());
        let request = diagnose::Request {
            logs: vec!["log".into()],
            input: input(),
            selection: Default::default(),
            image: None,
            secrets: Secrets::Masked,
        };
        let mut findings =
            diagnose::diagnose(&request, &files).map_or(Vec::new(), |done| done.result.findings);
        let request = test::Request {
            spec: "spec".into(),
            input: input(),
            selection: Default::default(),
            image: None,
            allow: Vec::new(),
            assumes_success: false,
            secrets: Secrets::Masked,
        };
        findings
            .extend(test::test(&request, &files).map_or(Vec::new(), |done| done.result.findings));
        for Finding { message, .. } in findings {
            assert!(
                !message.contains(|c: char| c.is_control() && c != '\t'),
                "{message:?}"
            );
        }
    }
}

/// Renders a text as cloud-init's jinja.
pub fn jinja(bytes: &[u8]) {
    payload(&[b"## template: jinja\n#cloud-config\n", bytes].concat());
}

/// Whether a script is sound, for dash and for bash. Each word must lie inside its command.
pub fn shell(bytes: &[u8]) -> [bool; 2] {
    [shell::Dialect::Sh, shell::Dialect::Bash].map(|dialect| {
        let script = shell::parse(&Source::input("f", bytes), dialect, &mut Budget::default());
        for command in script.commands() {
            for word in command.words() {
                assert!(
                    command.span.start() <= word.span.start()
                        && word.span.end() <= command.span.end()
                );
                assert!(word.text().whole().written().end() <= bytes.len());
            }
        }
        script.stop.is_none()
    })
}

/// Where the scalar values of a YAML document stand.
pub fn values(bytes: &[u8]) -> Vec<Range<usize>> {
    let document = yaml::parse(
        &Source::input("f", bytes),
        Dialect::PyYaml,
        &mut Budget::default(),
    );
    document
        .iter()
        .flat_map(|document| scalars(&document.root))
        .map(|node| node.span.range())
        .collect()
}

fn scalars(node: &Node) -> Vec<&Node> {
    if !node.is_list() && !node.is_map() {
        return vec![node];
    }
    let values = node.entries().iter().map(|entry| &entry.value);
    node.items()
        .iter()
        .chain(values)
        .flat_map(scalars)
        .collect()
}

/// Follows each word of each value, and of each value read as a script, back to the text that it was written as.
/// Gives the number of words.
pub fn spans(bytes: &[u8]) -> usize {
    let root = payload::parse(&Source::input("f", bytes), payload::Options::default());
    let mut texts = Vec::new();
    for layer in root.all() {
        let values = layer
            .documents()
            .iter()
            .flat_map(|document| scalars(&document.root));
        texts.extend(
            values
                .filter(|node| node.as_str().is_some())
                .filter_map(Node::content),
        );
        if layer.kind() == payload::Kind::Script {
            texts.push(layer.source.clone());
        }
    }
    for text in texts.clone() {
        let script = shell::parse(&text, shell::Dialect::Bash, &mut Budget::default());
        texts.extend(
            script
                .commands()
                .into_iter()
                .flat_map(|command| command.words())
                .map(|word| word.text()),
        );
    }
    texts.iter().map(assert_words_lead_back).sum()
}

fn assert_words_lead_back(text: &Src) -> usize {
    let (mut start, mut count) = (0, 0);
    for word in text.bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        let span = text.span(start..start + word.len());
        start += word.len() + 1;
        let written = span.written();
        if word.is_empty()
            || span.touches_hole()
            || written.bytes().iter().any(|byte| b"\\'\"".contains(byte))
        {
            continue;
        }
        assert_eq!(written.text(), span.text(), "at {:?}", written.position());
        count += 1;
    }
    count
}

/// The text of each site must lead back into its host file.
pub fn host(bytes: &[u8]) {
    let files = ["f", "f.tf"].map(|name| {
        let source = Source::input(name, bytes);
        discover::HostFile::read(&source, None, &Default::default(), &Default::default())
    });
    let sites = files.iter().flatten().flat_map(|file| &file.sites);
    for part in sites.flat_map(discover::Site::parts) {
        let layer = payload::parse(&part.text, payload::Options::default());
        for found in lint::payload(&layer, &lint::Options::default()).diagnostics() {
            assert!(found.span.trail()[0].source.file().starts_with('f'));
        }
    }
}
