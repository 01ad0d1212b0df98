//! A piece of user-data, as a report lists it.

use serde::Serialize;

use crate::boot::Guests;
use crate::diagnostic::{Report, rules};
use crate::discover::{self, Basis, Evidence, Host, Reading, Site, SitePart};
use crate::ops::finding::Place;
use crate::payload::{Foreign, Kind, Layer};
use crate::syntax::shell::{self, Dialect};

pub const UNDECIDED: &str = "it cannot be read in full without its values";

#[derive(Serialize)]
pub struct SiteSummary {
    pub file: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    pub host: &'static str,
    pub kind: &'static str,
    pub checked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    pub basis: &'static str,
    pub image: Option<&'static str>,
    /// None of it is written out, so it hides no fault of the author's.
    #[serde(skip)]
    pub is_only_a_hole: bool,
    /// The file and line of each value that brings it in from a file of its own.
    #[serde(skip)]
    pub uses: Vec<(String, usize)>,
    /// The check of another file gave it, such as the caller of its module.
    #[serde(skip)]
    pub is_brought_in: bool,
}

/// A plan may have all its resources on one line.
pub type SiteKey = (String, usize, Option<String>);

impl SiteSummary {
    pub fn key(&self) -> SiteKey {
        (self.file.clone(), self.line, self.resource.clone())
    }

    /// Its own key, and those that it would have if its text were not known.
    pub fn keys(&self) -> impl Iterator<Item = SiteKey> {
        let uses = self.uses.iter().cloned();
        uses.map(|(file, line)| (file, line, self.resource.clone()))
            .chain([self.key()])
    }

    pub fn of_file(layer: &Layer, basis: Basis, guests: Guests) -> Self {
        let (reason, guests) = (
            why_unchecked(layer),
            discover::guests::with_text(guests, layer),
        );
        Self {
            file: layer.raw().file().into(),
            line: 1,
            resource: None,
            host: Host::File.name(),
            kind: layer.opened().kind().name(),
            checked: reason.is_none(),
            reason,
            basis: basis.name(),
            image: guests.image.map(|image| image.name),
            is_only_a_hole: false,
            uses: Vec::new(),
            is_brought_in: false,
        }
    }

    /// One of `count` parts. Text in a file of its own is listed as line 1 of that file.
    pub fn of_part(
        site: &Site,
        part: &SitePart,
        count: usize,
        reading: &Reading,
        guests: Guests,
    ) -> Option<Self> {
        let value = Place::of(if count == 1 { &site.span } else { &part.span });
        let mut summary = match reading {
            Reading::Nothing => return None,
            Reading::Payload(layer) => {
                Self::of_file(layer, Basis::of(site.evidence, layer), guests)
            }
            Reading::Unknown(reason) | Reading::Foreign(reason, _) => Self {
                file: value.file.clone(),
                line: value.line,
                resource: None,
                host: site.host.name(),
                kind: Kind::Unknown.name(),
                checked: false,
                reason: Some(reason),
                basis: match site.evidence {
                    Evidence::Sent if part.text.holes().is_empty() => Basis::Exact.name(),
                    Evidence::Sent => Basis::Partial.name(),
                    _ => Basis::Guessed.name(),
                },
                image: guests.image.map(|image| image.name),
                is_only_a_hole: !part.has_literal_text(),
                uses: Vec::new(),
                is_brought_in: false,
            },
        };
        let start = Place::of(&part.text.first_line()).file;
        let has_own_file = matches!(reading, Reading::Payload(_))
            && start != site.span.source.file()
            && !discover::is_module_file(&start);
        (summary.file, summary.line) = if has_own_file {
            summary.uses.push((value.file, value.line));
            (start, 1)
        } else {
            (value.file, value.line)
        };
        summary.host = site.host.name();
        summary.resource = site.resource().map(str::to_owned);
        Some(summary)
    }

    /// `report` has the findings in its text.
    pub fn given(mut self, report: &Report) -> Self {
        if report.has(&rules::UNDECIDED) {
            self.mark_unchecked(UNDECIDED);
        }
        self
    }

    pub fn mark_unchecked(&mut self, reason: &'static str) {
        (self.checked, self.reason) = (false, self.reason.or(Some(reason)));
    }
}

/// Why a syntax fault in some of its text would go unreported.
fn why_unchecked(payload: &Layer) -> Option<&'static str> {
    payload.all().into_iter().find_map(|layer| {
        if layer.is_unchecked() {
            return Some("only its own agent's tools can check it");
        }
        if is_in_another_language(layer) {
            return Some("a script's syntax is checked only if its `#!` line names sh or bash");
        }
        if layer
            .template()
            .is_some_and(|template| template.undecided.is_some())
        {
            return Some(UNDECIDED);
        }
        let is_unread = matches!(
            layer.kind(),
            Kind::CloudConfig | Kind::Butane | Kind::Ignition
        ) && layer.document().is_none();
        (is_unread && layer.damage().is_empty() && layer.template().is_none()).then_some(UNDECIDED)
    })
}

fn is_in_another_language(layer: &Layer) -> bool {
    match layer.kind() {
        Kind::Foreign(Foreign::WindowsScript) | Kind::PartHandler => true,
        Kind::Script => {
            let text = layer
                .template()
                .and_then(|template| template.variant(0))
                .unwrap_or(&layer.source);
            let line = shell::interpreter_line(text.text().unwrap_or_default());
            let name = line.and_then(|(_, line)| shell::interpreter(line));
            name.and_then(|name| Dialect::of(name, Dialect::Sh))
                .is_none()
        }
        _ => false,
    }
}
