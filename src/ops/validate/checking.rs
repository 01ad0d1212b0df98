//! Lints one payload, or the fragments of one, and turns the result into plain data that can leave its thread.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::summary::SiteSummary;
use super::verdict::Found;
use super::{BootFact, CheckedFile, Records, Request, Validation, boot_facts};
use crate::boot::Guests;
use crate::diagnostic::Report;
use crate::discover::evidence::Name;
use crate::discover::{self, Basis, Evidence, foreign};
use crate::lint;
use crate::ops::finding::{self, Finding};
use crate::ops::input::{Fragments, ResolvedSettings};
use crate::payload::{Kind, Layer};

/// What one run of the checks gave.
pub struct Checked {
    pub files: Vec<CheckedFile>,
    pub sites: Vec<SiteSummary>,
    /// The files that a host brought in.
    pub opened: Vec<PathBuf>,
    pub findings: Vec<Finding>,
    pub boot_facts: Vec<BootFact>,
    pub secret_lines: Vec<(String, usize)>,
    pub settings: Arc<ResolvedSettings>,
}

impl Checked {
    /// The files that need no check of their own. A host without Butane of its own only carries a Butane file, as
    /// base64 in a script does.
    pub fn brought_in(&self) -> Vec<PathBuf> {
        let reads_butane = self
            .sites
            .iter()
            .any(|site| site.kind == Kind::Butane.name());
        let is_covered = |path: &&PathBuf| reads_butane || !Name::of(path).is_butanes();
        self.opened.iter().filter(is_covered).cloned().collect()
    }

    /// `checked` is the file that the search or the request came to.
    pub fn credit(&mut self, checked: &Path) {
        let name = Arc::<str>::from(checked.to_string_lossy());
        for finding in &mut self.findings {
            finding.through = (finding.place.file != *name).then(|| name.clone());
        }
        for site in &mut self.sites {
            site.is_brought_in = site.file != *name;
            // One file that a value reads says nothing of another that it could not read.
            site.uses.retain(|(file, _)| *file != *name);
        }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let fixes = self
            .findings
            .iter()
            .filter_map(|found| Some(&found.fix.as_ref()?.file));
        let names: HashSet<&String> = self
            .files
            .iter()
            .map(|one| &one.file)
            .chain(fixes)
            .collect();
        names
            .into_iter()
            .map(PathBuf::from)
            .chain(self.opened.clone())
            .collect()
    }
}

impl Validation {
    pub fn add(&mut self, checked: Checked, found: &mut Vec<Found>) {
        self.files.extend(checked.files);
        self.sites.extend(checked.sites);
        self.boot_facts.extend(checked.boot_facts);
        self.secret_lines.extend(checked.secret_lines);
        found.extend(checked.findings.into_iter().map(|finding| Found {
            finding,
            settings: checked.settings.clone(),
        }));
    }
}

pub fn together(
    request: &Request,
    fragments: &Fragments,
    settings: &Arc<ResolvedSettings>,
) -> Checked {
    let layers = Vec::from_iter(&fragments.layers);
    let options = lint::Options {
        strategy: fragments.merging.clone(),
        ..options(request, settings)
    };
    let mut report = fragments.problems.clone();
    lint::decide(&mut report, &options);
    report.append(lint::together(&layers, &options));
    let summary = |layer: &&Layer| {
        SiteSummary::of_file(layer, Basis::of(Evidence::Sent, layer), options.guests)
    };
    Checked {
        sites: layers.iter().map(summary).collect(),
        ..conclude(request, &layers, &report, settings)
    }
}

pub fn alone(
    request: &Request,
    layer: &Layer,
    evidence: Evidence,
    settings: &Arc<ResolvedSettings>,
) -> Checked {
    let guests = discover::guests::with_text(options(request, settings).guests, layer);
    let options = lint::Options {
        is_found: evidence != Evidence::Sent,
        may_be_a_piece: evidence != Evidence::Sent && foreign::may_be_a_piece(layer),
        basis: Basis::of(evidence, layer),
        guests: match evidence {
            Evidence::Sent => guests,
            _ => discover::guests::with_added_keys(guests, layer),
        },
        ..options(request, settings)
    };
    let report = lint::payload(layer, &options);
    Checked {
        sites: vec![SiteSummary::of_file(layer, options.basis, options.guests).given(&report)],
        ..conclude(request, &[layer], &report, settings)
    }
}

pub fn options(request: &Request, settings: &ResolvedSettings) -> lint::Options {
    lint::Options {
        provider: request.provider.or(settings.options.provider),
        guests: Guests {
            provider: request.provider.or(settings.options.provider),
            ..settings.options.guests
        },
        runs_shellcheck: request.runs_shellcheck,
        ..settings.options.clone()
    }
}

pub fn conclude(
    request: &Request,
    layers: &[&Layer],
    report: &Report,
    settings: &Arc<ResolvedSettings>,
) -> Checked {
    let file = |layer: &&Layer| CheckedFile {
        file: layer.raw().file().into(),
        kind: layer.kind().name(),
    };
    Checked {
        files: layers.iter().map(file).collect(),
        sites: Vec::new(),
        opened: Vec::new(),
        findings: finding::findings(report, layers, request.check.secrets, request.detail),
        boot_facts: match request.records {
            Records::Boot => boot_facts::of(layers),
            _ => Vec::new(),
        },
        secret_lines: match request.records {
            Records::SecretLines => finding::secret_lines(report, layers),
            _ => Vec::new(),
        },
        settings: settings.clone(),
    }
}
