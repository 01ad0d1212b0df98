//! The modules of cloud-init that fail, and the entry of the config at which each does.

use super::blame::{Blame, Case, Suspect};
use super::entries::{self, mention};
use super::refusals;
use super::troubles::{PACKAGES, is_about_a_script, module_of, starts_with_any};
use crate::boot::model::{Action, Fact};
use crate::boot::{Step, keys_of};
use crate::diagnostic::wording::{count, quote};
use crate::diagnostic::{Severity, rules};
use crate::syntax::doc::Node;
use crate::syntax::log::{CloudInit, Line, Trouble, Weight, between};

/// These fail too once an account is missing.
const NEED_ACCOUNTS: [&str; 4] = [
    "ssh",
    "ssh_authkey_fingerprints",
    "ssh_import_id",
    "keys_to_console",
];
/// No more of what a module left undone is named.
const MOST_NAMED: usize = 4;

fn is_of_a_stage(trouble: &Trouble) -> bool {
    trouble.line.text.starts_with("failed stage")
}

pub fn explain(run: &CloudInit, case: &Case) -> Vec<Blame> {
    let mut troubles = Vec::from_iter(
        run.troubles
            .iter()
            .filter(|trouble| !is_about_a_script(trouble)),
    );
    let mut blames = refusals::take_from(&mut troubles, case);
    let mut strays = Vec::new();
    while let Some(first) = troubles.first().copied() {
        let Some(module) = module_of(first) else {
            strays.push(troubles.remove(0));
            continue;
        };
        let said =
            Vec::from_iter(troubles.extract_if(.., |trouble| module_of(trouble) == Some(module)));
        let follows = NEED_ACCOUNTS.contains(&module)
            && run.troubles.iter().any(|trouble| {
                module_of(trouble) == Some("users_groups") || is_of_a_stage(trouble)
            });
        blames.extend((!follows).then(|| {
            Module {
                name: module,
                said,
                run,
                case,
            }
            .explain()
        }));
    }
    let is_explained = blames
        .iter()
        .any(|blame| blame.suspect.is_some() && blame.rule != &rules::CONFIG_REFUSED);
    for trouble in strays {
        let said = trouble
            .details
            .last()
            .filter(|_| is_of_a_stage(trouble))
            .unwrap_or(&trouble.line);
        let suspect = case.line_spoken_of(&said.text);
        // Each log words it differently.
        let is_same_place = |blame: &Blame| {
            blame
                .suspect
                .as_ref()
                .zip(suspect.as_ref())
                .is_some_and(|(one, other)| one.span.id() == other.span.id())
        };
        if blames.iter().any(is_same_place) {
            continue;
        }
        // A stage trips over the same mistake as the module, and the platform has warnings of its own.
        let is_minor = suspect.is_none() && (trouble.weight == Weight::Warning || is_explained);
        let blame = Blame::new(
            &rules::STEP_FAILED,
            if trouble.weight == Weight::Warning {
                "cloud-init warns"
            } else {
                "cloud-init failed"
            },
            said,
        )
        .at(suspect);
        let blame = if is_of_a_stage(trouble) && !is_minor {
            blame.turn(0).loss("the rest of that stage did not run")
        } else {
            blame
        };
        blames.push(if is_minor {
            blame
                .severity(Severity::Note)
                .help("it names nothing in this payload")
        } else {
            blame
        });
    }
    let said_again = |blame: &Blame| {
        blame.severity == Some(Severity::Warning) && blame.rule == &rules::CONFIG_REFUSED
    };
    let has_failure = !run.exits.is_empty()
        || run
            .troubles
            .iter()
            .any(|trouble| trouble.weight == Weight::Failure);
    blames
        .into_iter()
        .map(|blame| {
            if said_again(&blame) && has_failure {
                blame.turn(usize::MAX)
            } else {
                blame
            }
        })
        .collect()
}

/// A module, and all that the logs say against it.
struct Module<'a> {
    name: &'a str,
    said: Vec<&'a Trouble>,
    run: &'a CloudInit,
    case: &'a Case<'a>,
}

impl Module<'_> {
    fn sections(&self) -> Vec<&Node> {
        let mut keys = keys_of(self.name.strip_suffix("_deferred").unwrap_or(self.name));
        keys.extend(match self.name {
            "runcmd" => &["runcmd"][..],
            PACKAGES => &["apt", "yum_repos"],
            "users_groups" => &["user"],
            "set_passwords" => &["users"],
            _ => &[],
        });
        keys.into_iter()
            .filter_map(|key| self.case.boot.config().get(key))
            .collect()
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.case
            .boot
            .steps
            .iter()
            .filter(|step| step.module == self.name && step.is_declared())
    }

    /// The most telling first.
    fn messages(&self) -> Vec<&Line> {
        let details = || self.said.iter().flat_map(|trouble| &trouble.details);
        let is_blank = |line: &&Line| {
            [
                "Exit code:",
                "Reason: -",
                "Stdout:",
                "Stderr: -",
                "Unexpected error while",
                "Command:",
            ]
            .iter()
            .any(|start| line.text.starts_with(start))
                || line.text.ends_with("while running command.")
                || line.text == "Stderr:"
        };
        let printed = self
            .run
            .output
            .iter()
            .flatten()
            .map(|printed| &printed.line)
            .filter(|line| {
                matches!(self.name, PACKAGES | "apt_configure")
                    && starts_with_any(&line.text, "E: |No match for argument|No package |Error: ")
            });
        let warnings = self
            .said
            .iter()
            .filter(|trouble| trouble.weight != Weight::Failure)
            .map(|trouble| &trouble.line);
        let command = details().filter(|line| line.text.starts_with("Command:"));
        printed
            .take(MOST_NAMED)
            .chain(details().filter(|line| !is_blank(line)))
            .chain(warnings)
            .chain(command)
            .collect()
    }

    fn explain(&self) -> Blame {
        let failure = self
            .said
            .iter()
            .find(|trouble| trouble.weight == Weight::Failure);
        let (sections, messages) = (self.sections(), self.messages());
        let texts = Vec::from_iter(messages.iter().map(|line| line.text.as_str()));
        let by_mistake = || {
            sections
                .iter()
                .find_map(|section| self.case.mistake_in(&section.span))
                .map(|found| Suspect::new(&found.span, false))
        };
        let by_key = || {
            sections
                .first()
                .filter(|_| failure.is_some() || self.said[0].module.is_none())
                .map(|section| {
                    Suspect::new(
                        &section.span,
                        sections.len() == 1 && section.children().next().is_none(),
                    )
                })
        };
        let suspect = match self.name {
            "write_files" | "write_files_deferred" if failure.is_some() => self.file(&texts),
            _ => entries::spoken_of(sections.iter().copied(), &texts),
        };
        // A list is known by its name, and goes wrong in its text.
        let sources = self
            .case
            .boot
            .config()
            .at("apt.sources")
            .map_or(&[][..], Node::entries);
        let suspect = suspect.map(|found| {
            let text = sources
                .iter()
                .find(|entry| entry.key.span.id() == found.span.id())
                .and_then(|entry| entry.value.get("source"));
            Suspect::new(
                text.map_or(&found.span, |text| &text.span),
                found.is_certain,
            )
        });
        let suspect = match (suspect, by_mistake()) {
            (Some(found), _) if found.is_certain => Some(found),
            (found, mistake) => mistake.or(found).or_else(by_key),
        };
        let said = messages.first().copied().unwrap_or(&self.said[0].line);
        let said = said.with(said.text.strip_prefix("Stderr: ").unwrap_or(&said.text));
        let name = quote(self.name);
        let first_step = self
            .steps()
            .next()
            .map_or(usize::MAX - 1, |step| step.number);
        let blame = match failure {
            Some(_) => Blame::new(
                &rules::STEP_FAILED,
                format!("the module {name} failed"),
                &said,
            )
            .loss(self.loss(suspect.as_ref())),
            None if suspect.is_none()
                && self
                    .said
                    .iter()
                    .all(|trouble| trouble.weight == Weight::Warning) =>
            {
                Blame::new(
                    &rules::STEP_FAILED,
                    format!("the module {name} warns"),
                    &said,
                )
                .severity(Severity::Note)
                .help("it names nothing in this payload")
            }
            None => Blame::new(
                &rules::STEP_FAILED,
                format!("the module {name} could not do all that it was asked"),
                &said,
            )
            .loss("it went on without that"),
        };
        blame.at(suspect).turn(first_step)
    }

    /// The entry at which `write_files` stopped.
    fn file(&self, messages: &[&str]) -> Option<Suspect> {
        let files = Vec::from_iter(self.steps().filter_map(Step::file));
        let named = |start: &str| messages.iter().find_map(|text| between(text, start, "'"));
        let (user, group) = (
            named("getpwnam(): name not found: '"),
            named("getgrnam(): name not found: '"),
        );
        if user.is_some() || group.is_some() {
            let owners = files.iter().filter_map(|(_, file)| file.owner.as_ref());
            let is_it = |owner: &&Fact<crate::boot::model::Owner>| {
                owner.known().is_some_and(|owner| {
                    (user.is_some() && owner.user.as_deref() == user)
                        || (group.is_some() && owner.group.as_deref() == group)
                })
            };
            return owners
                .clone()
                .find(is_it)
                .map(|owner| Suspect::new(owner.span(), true))
                .or_else(|| {
                    Some(Suspect::new(
                        owners
                            .into_iter()
                            .find(|owner| owner.known().is_none())?
                            .span(),
                        false,
                    ))
                });
        }
        let path_of = |file: &'_ crate::boot::model::File| {
            file.path
                .known()
                .map(|path| path.as_str().to_owned())
                .unwrap_or_default()
        };
        let written = self.run.written.as_ref();
        // The log has a file once its folder is made, and before it is opened.
        if let Some((step, _)) = files.iter().find(|(_, file)| {
            messages
                .iter()
                .any(|text| mention(text, &path_of(file)).is_some())
                && !messages
                    .iter()
                    .any(|text| text.contains("File exists") || text.contains("Not a directory"))
        }) {
            return Some(Suspect::new(step.name_span(), true));
        }
        let folder = messages
            .iter()
            .find_map(|text| between(text, ": '/", "'"))
            .map(|rest| format!("/{rest}"));
        let is_below = |file: &crate::boot::model::File| {
            folder.as_ref().is_some_and(|folder| {
                file.path
                    .known()
                    .is_some_and(|path| path.parents().any(|parent| parent == folder))
            })
        };
        let unwritten = files.iter().find(|(_, file)| {
            is_below(file) || written.is_some_and(|written| !written.contains(&path_of(file)))
        });
        let (step, file) = unwritten?;
        let mistake = self.case.mistake_in(&step.span);
        Some(Suspect::new(
            mistake.map_or(step.name_span(), |found| &found.span),
            file.path.known().is_some() && (mistake.is_some() || is_below(file)),
        ))
    }

    fn loss(&self, suspect: Option<&Suspect>) -> String {
        let failed = suspect
            .and_then(|suspect| self.case.step_at(&suspect.span))
            .filter(|step| step.module == self.name);
        let name = |step: &Step| match &step.action {
            Action::File(file) => file.path.known().map(|path| quote(path.as_str())),
            Action::Account(account) => account.user.known().map(|user| match user.name() {
                "default" => "the default user".into(),
                name => quote(name),
            }),
            _ => None,
        };
        let mut names = Vec::from_iter(
            self.steps()
                .filter(|step| failed.is_some_and(|failed| step.number > failed.number))
                .filter_map(name),
        );
        names.dedup();
        match (self.name, names.len()) {
            ("runcmd", _) => "none of `runcmd` ran".into(),
            (PACKAGES, _) => "packages may be missing for all that follows".into(),
            (_, 0) => "the rest of the module did not run".into(),
            (_, ..=MOST_NAMED) => format!(
                "the rest of the module did not run, which was to make {}",
                names.join(", ")
            ),
            (_, all) => format!(
                "the rest of the module did not run, which was to make {} and {}",
                names[..MOST_NAMED].join(", "),
                count(all - MOST_NAMED, "other")
            ),
        }
    }
}
