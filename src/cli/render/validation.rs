//! The report of `validate`, in each of its formats.

use serde::Serialize;

use super::{JSON_VERSION, github, human, sarif};
use crate::ops::finding::Finding;
use crate::ops::validate::{CheckedFile, SiteSummary, Validation};

pub fn human(validation: &Validation, offer: human::FixOffer) -> String {
    if validation.files.is_empty() {
        return String::new();
    }
    human::list(&validation.findings) + &human::summary(validation, offer)
}

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    files: &'a [CheckedFile],
    skipped: usize,
    baselined: usize,
    sites: &'a [SiteSummary],
    diagnostics: &'a [Finding],
}

pub fn json(validation: &Validation) -> impl Serialize {
    JsonReport {
        version: JSON_VERSION,
        files: &validation.files,
        skipped: validation.skipped,
        baselined: validation.baselined,
        sites: &validation.sites,
        diagnostics: &validation.findings,
    }
}

pub fn github(validation: &Validation) -> String {
    validation.findings.iter().map(github::annotation).collect()
}

pub fn sarif(validation: &Validation) -> impl Serialize {
    let mut failures: Vec<String> = validation
        .unreadable
        .iter()
        .map(|error| format!("{error:#}"))
        .collect();
    if validation.files.is_empty() {
        failures.push("no user-data was checked".into());
    }
    sarif::log(&validation.findings, failures)
}

/// Each piece of user-data on a line.
pub fn sites(validation: &Validation) -> String {
    let cells = |site: &SiteSummary| {
        [
            super::shown(&format!("{}:{}", site.file, site.line)),
            site.host.into(),
            site.kind.into(),
            site.basis.into(),
            site.image.unwrap_or("-").into(),
        ]
    };
    let rows: Vec<[String; 5]> = validation.sites.iter().map(cells).collect();
    let [places, hosts, kinds, bases, images] = [0, 1, 2, 3, 4].map(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    });
    let line = |([place, host, kind, basis, image], site): (&[String; 5], &SiteSummary)| {
        let state = site
            .reason
            .map_or("checked".into(), |reason| format!("not checked: {reason}"));
        let resource = site
            .resource
            .iter()
            .map(|address| format!("  {}", super::shown(address)));
        let resource = String::from_iter(resource);
        format!(
            "{place:places$}  {host:hosts$}  {kind:kinds$}  {basis:bases$}  {image:images$}  {state}{resource}\n"
        )
    };
    rows.iter().zip(&validation.sites).map(line).collect()
}
