//! Ways in for the fuzzers and property tests. Each panics if an invariant breaks.

use crate::content::shell;
use crate::doc::yaml::{self, Dialect, Layout};
use crate::doc::{Node, json};
use crate::finding::{self, Detail};
use crate::limits::Budget;
use crate::secret::Secrets;
use crate::source::Source;
use crate::{check, diff, payload, render, unpack};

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
        check::payload(&root, &check::Options::default()),
        check::together(&[&root, &root], &check::Options::default()),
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
    for payload in root.payloads() {
        render::inspect::tree(&root, payload, Secrets::Masked);
        assert!(
            diff::compare(payload, payload, Secrets::Masked)
                .changes
                .is_empty(),
            "a payload differs from itself"
        );
        for (path, _) in unpack::folder(payload, unpack::Contents::PartsAndFiles) {
            assert!(
                path.split('/')
                    .all(|segment| !matches!(segment, "" | "." | "..")),
                "{path:?} leaves its folder"
            );
        }
        drop(unpack::ignition(payload, Some(unpack::HeatMetadata::Strip)));
    }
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
