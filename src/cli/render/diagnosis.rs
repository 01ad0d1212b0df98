//! The report of `diagnose`, in each of its formats.

use serde_json::json;

use super::{GREEN, RED, github, human, json_report, paint, sarif};
use crate::ops::diagnose::Diagnosis;

pub fn human(diagnosis: &Diagnosis) -> String {
    let verdict = match diagnosis.is_clean() {
        true => paint(GREEN, "the logs show a clean boot"),
        false => paint(RED, "the logs do not show a clean boot"),
    };
    format!("{}{verdict}\n", human::list(&diagnosis.findings))
}

pub fn json(diagnosis: &Diagnosis) -> String {
    json_report(json!({"clean": diagnosis.is_clean(), "diagnostics": diagnosis.findings}))
}

pub fn github(diagnosis: &Diagnosis) -> String {
    diagnosis.findings.iter().map(github::annotation).collect()
}

pub fn sarif(diagnosis: &Diagnosis) -> impl serde::Serialize {
    sarif::log(&diagnosis.findings, Vec::new())
}
