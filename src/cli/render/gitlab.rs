//! GitLab's Code Quality report.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Entries;
use crate::diagnostic::Severity;
use crate::ops::finding::Finding;

pub fn report(findings: &[Finding]) -> impl Serialize {
    Entries(findings, entry)
}

fn entry(finding: &Finding) -> Json {
    let severity = match finding.severity {
        Severity::Error => "major",
        Severity::Warning => "minor",
        Severity::Note => "info",
    };
    json!({
        "description": finding.sentence(),
        "check_name": finding.rule,
        "fingerprint": finding.fingerprint,
        "severity": severity,
        "location": {"path": finding.path_in_repository, "lines": {"begin": finding.place.line}},
    })
}
