//! SARIF 2.1.0, for code scanning.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Entries;
use crate::diagnostic::Rule;
use crate::diagnostic::explanation::Explanation;
use crate::diagnostic::rules;
use crate::ops::finding::{Edit, Finding, Fix, Place};

/// A path as a URI reference.
fn uri(path: &str) -> String {
    let path = if cfg!(windows) {
        path.replace('\\', "/")
    } else {
        path.to_owned()
    };
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let escaped: String = path.trim_start_matches("./").bytes().map(escape).collect();
    if escaped.starts_with('/') {
        format!("file://{escaped}")
    } else {
        escaped
    }
}

fn location(place: &Place) -> Json {
    json!({
        "artifactLocation": {"uri": uri(&place.file)},
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        },
    })
}

fn proposal(fix: &Fix, help: &str) -> Json {
    let replacement = |edit: &Edit| {
        let region = json!({
            "startLine": edit.line,
            "startColumn": edit.column,
            "endLine": edit.end_line,
            "endColumn": edit.end_column,
        });
        json!({"deletedRegion": region, "insertedContent": {"text": edit.text}})
    };
    let change = json!({
        "artifactLocation": {"uri": uri(&fix.file)},
        "replacements": fix.edits.iter().map(replacement).collect::<Json>(),
    });
    json!({"description": message(help), "artifactChanges": [change], "properties": {"safe": fix.safe}})
}

/// A log without results closes every open alert, so one of a run that failed says so.
pub fn log(findings: &[Finding], failures: Vec<String>) -> impl Serialize {
    let used: Vec<_> = rules::ALL
        .iter()
        .filter(|rule| findings.iter().any(|finding| finding.rule == rule.id))
        .collect();
    let descriptors = used.iter().map(|rule| {
        let explanation = Explanation::of(rule.id);
        json!({
            "id": rule.id, "shortDescription": message(&explanation.summary()), "fullDescription": message(explanation.prose),
            "help": message(&format!("{}\n\nWrong:\n{}\nRight:\n{}", explanation.prose, explanation.wrong, explanation.right)),
            "defaultConfiguration": {"level": rule.severity.name()},
        })
    });
    let driver = json!({
        "name": "userdata",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": descriptors.collect::<Json>(),
    });
    let notifications = failures
        .iter()
        .map(|failure| json!({"level": "error", "message": message(failure)}));
    let invocation = json!({
        "executionSuccessful": failures.is_empty(),
        "toolExecutionNotifications": notifications.collect::<Json>(),
    });
    let run = Run {
        tool: json!({"driver": driver}),
        invocations: [invocation],
        column_kind: "unicodeCodePoints",
        results: Entries(findings, move |finding: &Finding| result(finding, &used)),
    };
    Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [run],
    }
}

#[derive(Serialize)]
struct Log<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<Results>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<Results> {
    tool: Json,
    invocations: [Json; 1],
    column_kind: &'static str,
    results: Results,
}

fn result(finding: &Finding, used: &[&&Rule]) -> Json {
    let related = finding.related.iter().enumerate().map(|(id, other)| {
        json!({
            "id": id,
            "physicalLocation": location(&other.place),
            "message": message(&other.message),
        })
    });
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": used.iter().position(|rule| rule.id == finding.rule),
        "level": finding.severity.name(),
        "message": message(&finding.sentence()),
        "locations": [{"physicalLocation": location(&finding.place)}],
        "relatedLocations": related.collect::<Json>(),
        "partialFingerprints": {"userdata/v1": finding.fingerprint},
    });
    if let Some(fix) = &finding.fix {
        result["fixes"] = json!([proposal(fix, &finding.help)]);
    }
    result
}

/// In SARIF a single brace starts a placeholder.
fn message(text: &str) -> Json {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}
