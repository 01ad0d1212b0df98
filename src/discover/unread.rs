//! Files that may hold user-data, and cannot be read for their size or their encoding. None passes in silence.

use super::evidence::{self, Name};
use super::{Host, HostFile, Site, is_module_file, mentions_user_data};
use crate::agent::header;
use crate::diagnostic::{Report, Severity, rules};
use crate::source::Src;
use crate::source::limits::{INPUT_BYTES, Limit};

/// `None` for a file that can be read, that has nothing to do with user-data, or whose own check would say so.
pub fn unreadable(source: &Src, name: &Name, is_named: bool) -> Option<HostFile> {
    let is_module = is_module_file(source.file());
    let plain = source.plain().unwrap_or_else(|| source.clone());
    if source.len() > INPUT_BYTES {
        let is_host = name.may_be_host() && header::type_of(plain.bytes()).is_none();
        let mentions_it = evidence::is_worth_parsing(name, plain.bytes());
        // All that is known of the rest is that it was not read.
        let severity = if mentions_it {
            Severity::Warning
        } else {
            Severity::Note
        };
        return (is_host && (is_module || !is_named)).then(|| {
            unread(
                &plain,
                0,
                Limit::Input.message(),
                "split it, or exclude it",
                severity,
            )
        });
    }
    if !name.may_be_host() && !plain.is_wide() {
        return None;
    }
    let (at, _) = plain.encoding_fault()?;
    let letters: Vec<u8> = plain
        .bytes()
        .iter()
        .copied()
        .filter(|byte| (1..0xfe).contains(byte))
        .collect();
    let has_own_finding = !is_module
        && if plain.is_wide() {
            is_named
        } else {
            header::type_of(plain.bytes()).is_some()
        };
    let may_hold_it = mentions_user_data(&letters)
        || (plain.is_wide() && evidence::is_worth_parsing(name, &letters));
    let reason = if plain.is_wide() {
        "its encoding is not UTF-8: it may be UTF-16 without a byte order mark"
    } else {
        "its encoding is not UTF-8"
    };
    (may_hold_it && !has_own_finding)
        .then(|| unread(&plain, at, reason, "save it as UTF-8", Severity::Warning))
}

fn unread(
    source: &Src,
    at: usize,
    reason: &'static str,
    help: &str,
    severity: Severity,
) -> HostFile {
    let span = source.span(at..at);
    let mut problems = Report::default();
    let message = format!("any user-data in this file was not checked, because {reason}");
    problems
        .add(&rules::NOT_CHECKED, &span, message, help)
        .severity(severity);
    let host = if is_module_file(source.file()) {
        Host::Terraform
    } else {
        Host::File
    };
    HostFile {
        source: source.clone(),
        host,
        sites: vec![Site::unread(host, &span, reason)],
        problems,
        opened: Vec::new(),
        assembled: Vec::new(),
        sensitive: Vec::new(),
    }
}
