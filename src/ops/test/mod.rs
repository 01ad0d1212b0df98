//! `test`: a goss file, answered from the replay of a payload.

mod answers;
mod spec;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::boots::{self, Boots};
use super::finding::{self, Detail, Finding, Place, WithMessages, with_messages};
use super::input::{Input, Selection};
use super::pack;
use crate::boot::machine::Known;
use crate::boot::model::Weight;
use crate::boot::{Boot, Image};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, Severity, rules};
use crate::payload;
use crate::source::limits::Budget;
use crate::source::{Files, Span};
use crate::syntax::goss::{Assertion, Found, Resource};
use crate::syntax::secret::Secrets;

pub struct Request {
    pub spec: PathBuf,
    pub input: Input,
    pub selection: Selection,
    pub image: Option<&'static Image>,
    pub allow: Vec<String>,
    /// Each step is taken to do what its author meant, and a program to change only what it is told of.
    pub assumes_success: bool,
    pub secrets: Secrets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Undecided,
    Skipped,
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub name: String,
    pub attribute: &'static str,
    pub status: Status,
    /// Why it is not a pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What in the payload decides it, or leaves it open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

pub struct Tested {
    pub outcomes: Vec<Outcome>,
    /// One for each that fails or is undecided.
    pub findings: Vec<Finding>,
    pub allows_undecided: bool,
}

impl Tested {
    pub fn count(&self, status: Status) -> usize {
        self.outcomes
            .iter()
            .filter(|outcome| outcome.status == status)
            .count()
    }

    pub fn passes(&self) -> bool {
        self.count(Status::Pass) > 0
            && self.count(Status::Fail) == 0
            && (self.allows_undecided || self.count(Status::Undecided) == 0)
    }
}

#[derive(Clone)]
struct Verdict {
    status: Status,
    reason: String,
    place: Option<Span>,
}

impl Verdict {
    fn new(status: Status, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
            place: None,
        }
    }

    fn at(self, place: Option<&Span>) -> Self {
        Self {
            place: place.cloned(),
            ..self
        }
    }
}

pub fn test(request: &Request, files: &dyn Files) -> Result<WithMessages<Tested>> {
    with_messages(|messages| {
        let resources = spec::read(&request.spec, files)?;
        let loaded = pack::load(&request.selection, &request.input, files, messages)?;
        let chosen = request.selection.choose(&loaded.root, messages)?;
        let boots = Boots::of(
            &loaded,
            chosen,
            boots::image(request.image, &request.input, files, messages)?,
        );
        boots.first(chosen)?;
        let granted = if request.assumes_success {
            Weight::Failure
        } else {
            Weight::None
        };
        let mut judges = Vec::from_iter(boots.variants.iter().map(|boot| Judge {
            granted,
            ..Judge::new(boot, &boots)
        }));
        let mask = payload::mask_of(&loaded.roots(), request.secrets);
        let allows_undecided = request
            .allow
            .iter()
            .any(|name| rules::TEST_UNDECIDED.is_named(name));
        let (mut outcomes, mut report) = (Vec::new(), Report::default());
        for resource in &resources {
            let by_variant =
                Vec::from_iter(judges.iter_mut().map(|judge| judge.resource(resource)));
            for (place, assertion) in resource.assertions.iter().enumerate() {
                let Verdict {
                    status,
                    reason,
                    place,
                } = agreed(by_variant.iter().map(|verdicts| &verdicts[place]));
                let subject = format!(
                    "`{}` of the {} {}",
                    assertion.attribute,
                    resource.kind,
                    quote(&resource.id)
                );
                let found = match status {
                    Status::Fail => Some(report.add(
                        &rules::TEST_FAILED,
                        &assertion.span,
                        format!("{subject} fails: {reason}"),
                        "change the payload, or this assertion",
                    )),
                    Status::Undecided => {
                        let help = match request.assumes_success {
                            true => "`--allow test/undecided` leaves this to goss",
                            false => {
                                "`--assume-success` takes downloads and programs to do what was meant, and `--allow test/undecided` leaves this to goss"
                            }
                        };
                        let found = report.add(
                            &rules::TEST_UNDECIDED,
                            &assertion.span,
                            format!("{subject} is undecided: {reason}"),
                            help,
                        );
                        Some(found.severity(if allows_undecided {
                            Severity::Note
                        } else {
                            Severity::Error
                        }))
                    }
                    Status::Pass | Status::Skipped => None,
                };
                found
                    .zip(place.as_ref())
                    .map(|(found, place)| found.related(place, "because of this"));
                let place = place.as_ref().map(Place::of);
                outcomes.push(Outcome {
                    kind: resource.kind,
                    name: mask.text(&resource.id),
                    attribute: assertion.attribute,
                    status,
                    reason: (status != Status::Pass).then(|| mask.message(&reason, &[])),
                    line: place.as_ref().map(|place| place.line),
                    file: place.map(|place| place.file),
                });
            }
        }
        Ok(Tested {
            outcomes,
            findings: finding::findings(
                &report,
                &loaded.roots(),
                request.secrets,
                Detail::Snippets,
            ),
            allows_undecided,
        })
    })
}

fn agreed<'a>(mut by_variant: impl Iterator<Item = &'a Verdict>) -> Verdict {
    let differs = || {
        Verdict::new(
            Status::Undecided,
            "it depends on which way the template's conditions go",
        )
    };
    match by_variant.next() {
        Some(first) if by_variant.all(|other| other.status == first.status) => first.clone(),
        _ => differs(),
    }
}

/// Answers for one variant.
struct Judge<'a> {
    boot: &'a Boot,
    /// What leaves the steps from some number on in doubt.
    stop: Option<(Verdict, usize)>,
    /// The heaviest doubt that leaves an answer decided.
    granted: Weight,
    budget: Budget,
}

impl<'a> Judge<'a> {
    fn new(boot: &'a Boot, boots: &Boots) -> Self {
        let more_config = boot.unknown_config().map(|step| {
            (
                Verdict::new(
                    Status::Undecided,
                    "the boot takes in more config, which is not known",
                )
                .at(Some(&step.span)),
                0,
            )
        });
        let mistake = boots.stop(boot).map(|(found, step)| {
            let reason = format!(
                "the boot may not go as written, since `validate` reports {}",
                found.rule.id
            );
            (
                Verdict::new(Status::Undecided, reason).at(Some(&found.span)),
                step,
            )
        });
        Self {
            boot,
            stop: more_config.or(mistake),
            granted: Weight::None,
            budget: Budget::default(),
        }
    }

    /// goss checks the rest of a resource only if it is there, as asserted.
    fn resource(&mut self, resource: &Resource) -> Vec<Verdict> {
        let mut verdicts: Vec<Verdict> = Vec::new();
        let mut rest = resource
            .is_skipped
            .then(|| Verdict::new(Status::Skipped, "the spec skips it"));
        for assertion in &resource.assertions {
            let answer = answers::of(self.boot, resource, assertion.attribute, &mut self.budget);
            let verdict = match (&rest, &answer) {
                (Some(verdict), _) if answer.is_some() || verdict.status == Status::Skipped => {
                    verdict.clone()
                }
                (_, None) => Verdict::new(Status::Skipped, "only a running machine can tell"),
                (_, Some(known)) => self.assertion(assertion, known),
            };
            if rest.is_none()
                && verdicts.is_empty()
                && resource.kind != "service"
                && answer.is_some()
            {
                let is_there = matches!(
                    answer,
                    Some(Known {
                        value: Some(Found::Flag(true)),
                        ..
                    })
                );
                rest = match verdict.status {
                    Status::Pass if is_there => None,
                    Status::Undecided => Some(verdict.clone()),
                    _ => Some(Verdict::new(
                        Status::Skipped,
                        "goss checks it only of something that is there, and is asserted to be",
                    )),
                };
            }
            verdicts.push(verdict);
        }
        verdicts
    }

    fn assertion(&self, assertion: &Assertion, known: &Known<Found>) -> Verdict {
        if let Some((verdict, _)) = self
            .stop
            .as_ref()
            .filter(|(_, first)| *first == 0 || known.step.is_some_and(|step| step >= *first))
        {
            return verdict.clone();
        }
        let place = known
            .step
            .map(|step| self.boot.place_of(step, assertion.attribute));
        if let Some(doubt) = known
            .doubts
            .heaviest()
            .filter(|_| known.doubts.weight() > self.granted)
        {
            return Verdict::new(Status::Undecided, doubt.reason.in_words())
                .at(doubt.span.as_ref().or(place));
        }
        let Some(found) = &known.value else {
            let reason = if place.is_some() {
                "its value is not known"
            } else {
                "the payload does not set it, so it is up to the image's build, a package or a program"
            };
            return Verdict::new(Status::Undecided, reason).at(place);
        };
        let is_contents = matches!(assertion.attribute, "contents" | "contains");
        match assertion.matcher.matches(found) {
            Some(true) => Verdict::new(Status::Pass, ""),
            Some(false) if is_contents => {
                Verdict::new(Status::Fail, "the file's text does not match")
            }
            Some(false) if assertion.attribute == "exists" && in_words(found) == "false" => {
                Verdict::new(Status::Fail, "it is not there")
            }
            Some(false) if assertion.span.text() == in_words(found) => Verdict::new(
                Status::Fail,
                "without quotes YAML reads this as a number, and goss compares it with text",
            ),
            Some(false) => Verdict::new(Status::Fail, format!("it is {}", quote(&in_words(found)))),
            None if matches!(found, Found::List(_, false)) => {
                Verdict::new(Status::Undecided, "only some of them are known")
            }
            None if matches!(found, Found::Text(text) if !text.holes().is_empty()) => {
                Verdict::new(Status::Undecided, "only a part of the text is known")
            }
            None => Verdict::new(Status::Undecided, "only goss can work this matcher out"),
        }
        .at(place)
    }
}

fn in_words(found: &Found) -> String {
    match found {
        Found::Flag(flag) => flag.to_string(),
        Found::Number(number) => number.to_string(),
        Found::Text(text) => text.whole().text().into_owned(),
        Found::List(names, _) => names.join(", "),
    }
}
