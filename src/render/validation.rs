//! The report of `validate`, in each of its formats.

use serde_json::json;

use super::{github, human, json_report, sarif};
use crate::validate::Validation;

pub fn human(validation: &Validation) -> String {
    if validation.files.is_empty() {
        return String::new();
    }
    human::list(&validation.findings) + &human::summary(validation)
}

pub fn json(validation: &Validation) -> String {
    json_report(json!({
        "files": validation.files,
        "skipped": validation.skipped,
        "diagnostics": validation.findings,
    }))
}

pub fn github(validation: &Validation) -> String {
    validation.findings.iter().map(github::annotation).collect()
}

pub fn sarif(validation: &Validation) -> String {
    let mut failures: Vec<String> = validation
        .unreadable
        .iter()
        .map(|error| format!("{error:#}"))
        .collect();
    if validation.files.is_empty() {
        failures.push("no user-data was checked".into());
    }
    sarif::log(&validation.findings, &failures)
}
