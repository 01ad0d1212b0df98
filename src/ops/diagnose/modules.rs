//! What cloud-init says of a config that it refuses, and of the modules that fail on it.

use super::blame::{Blame, Case, Suspect};
use super::entries::{self, mention};
use super::scripts::is_about_a_script;
use crate::boot::model::{Action, Fact};
use crate::boot::{Step, keys_of};
use crate::diagnostic::wording::{count, quote};
use crate::diagnostic::{Severity, rules};
use crate::syntax::doc::Node;
use crate::syntax::log::{CloudInit, Line, Trouble, Weight, between, number_after};

/// The modules behind the warnings that do not name theirs.
const WARNINGS: [(&str, &str); 9] = [
    (
        "Failed to create user |Failed to create group |Unable to add group member|Failed to disable password|Failed to write sudoers|Failed to set password for|Invalid doas|Not unlocking",
        "users_groups",
    ),
    (
        "Failed to set passwords|No default or defined user to change",
        "set_passwords",
    ),
    (
        "Failure when attempting to install|Package update failed|Package upgrade failed|Failed to install packages|Failed to update package",
        PACKAGES,
    ),
    (
        "Cannot create fstype|Failed during filesystem operation|Failed partitioning|Invalid disk definition|Invalid file system",
        "disk_setup",
    ),
    (
        "Activate mounts|Activating mounts|Failed to make '|failed to setup swap|Mount option ",
        "mounts",
    ),
    (
        "Undecodable permissions|No path provided to write|Unknown encoding type|Failed to retrieve contents",
        "write_files",
    ),
    ("Failed to shellify", "runcmd"),
    (
        "Failed to set the hostname|Failed to update the hostname|Failed to non-persistently adjust",
        "set_hostname",
    ),
    ("Applying SSH credentials failed", "ssh"),
];
const PACKAGES: &str = "package_update_upgrade_install";
/// These fail too once an account is missing.
const NEED_ACCOUNTS: [&str; 4] = [
    "ssh",
    "ssh_authkey_fingerprints",
    "ssh_import_id",
    "keys_to_console",
];
/// No more of what a module left undone is named.
const MOST_NAMED: usize = 4;

/// How cloud-init refuses a part: its words, what that means, and the rules of `validate` that know the place.
struct Refusal(&'static str, &'static str, &'static [&'static str]);

const REFUSALS: [Refusal; 8] = [
    Refusal(
        "Failed loading yaml blob|Failed at merging in cloud config|Unexpected failure parsing userdata",
        "cloud-init could not read a cloud-config",
        &[
            "syntax/yaml",
            "syntax/not-a-mapping",
            "syntax/text-encoding",
            "syntax/empty",
            "boot/jsonp",
            "merge",
        ],
    ),
    Refusal(
        "Unhandled non-multipart|Unhandled unknown content-type",
        "cloud-init did not recognise the user-data",
        &[
            "syntax/header",
            "boot/unhandled-type",
            "boot/encoding-layers",
            "boot/undeclared-encoding",
            "host/encoding",
            "syntax",
        ],
    ),
    Refusal(
        "Ignoring jinja template|Failed to render template|Ignoring unrendered",
        "cloud-init could not render a template",
        &["boot/jinja"],
    ),
    Refusal(
        "Could not render jinja template variables",
        "cloud-init could not fill in a variable",
        &["boot/jinja"],
    ),
    Refusal(
        "Failed decompressing payload",
        "cloud-init could not unpack a part",
        &["syntax/damaged-layer"],
    ),
    Refusal(
        "Fetching from |Consuming user data failed",
        "cloud-init could not fetch an include",
        &["boot/include"],
    ),
    Refusal(
        "Used fallback datasource",
        "cloud-init found no datasource",
        &[],
    ),
    Refusal(
        SCHEMA,
        "cloud-init has a complaint about the config",
        &["schema"],
    ),
];
const SCHEMA: &str = "cloud-config failed schema validation|Invalid cloud-config provided";

fn starts_with_any(text: &str, starts: &str) -> bool {
    starts.split('|').any(|start| text.starts_with(start))
}

fn module_of(trouble: &Trouble) -> Option<&str> {
    trouble.module.as_deref().or_else(|| {
        WARNINGS
            .iter()
            .find(|(starts, _)| starts_with_any(&trouble.line.text, starts))
            .map(|(_, module)| *module)
    })
}

pub fn is_about_packages(trouble: &Trouble) -> bool {
    matches!(module_of(trouble), Some(PACKAGES | "apt_configure"))
}

pub fn explain(run: &CloudInit, case: &Case) -> Vec<Blame> {
    let mut blames = Vec::new();
    let mut troubles = Vec::from_iter(
        run.troubles
            .iter()
            .filter(|trouble| !is_about_a_script(trouble)),
    );
    for refusal in &REFUSALS {
        let said = Vec::from_iter(
            troubles.extract_if(.., |trouble| starts_with_any(&trouble.line.text, refusal.0)),
        );
        blames.extend(
            said.first()
                .map(|trouble| refused(refusal, &trouble.line, case)),
        );
    }
    let mut strays = Vec::new();
    while let Some(first) = troubles.first().copied() {
        let Some(module) = module_of(first) else {
            strays.push(troubles.remove(0));
            continue;
        };
        let said =
            Vec::from_iter(troubles.extract_if(.., |trouble| module_of(trouble) == Some(module)));
        let follows = NEED_ACCOUNTS.contains(&module)
            && run
                .troubles
                .iter()
                .any(|trouble| module_of(trouble) == Some("users_groups"));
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
            .filter(|_| trouble.line.text.starts_with("failed stage"))
            .unwrap_or(&trouble.line);
        let suspect = case.line_spoken_of(&said.text);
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

fn refused(Refusal(words, what, known): &Refusal, said: &Line, case: &Case) -> Blame {
    let text = said.text.as_str();
    let blame = Blame::new(
        &rules::CONFIG_REFUSED,
        *what,
        &said.with(text.lines().next().unwrap_or_default()),
    )
    .turn(0);
    if *words == SCHEMA {
        let suspect = case.mistake_named(known);
        let severity = if suspect.is_some() {
            Severity::Warning
        } else {
            Severity::Note
        };
        return blame
            .at(suspect)
            .severity(severity)
            .loss("it went on with what it could use")
            .help("`sudo cloud-init schema --system` on the machine says more");
    }
    if known.is_empty() {
        return blame
            .loss("the user-data never arrived")
            .help("check that the machine can reach its metadata service or its seed");
    }
    let in_tag =
        |name: &str| case.line_with(name, |line| line.contains("{{") || line.contains("{%"));
    let by_name = || {
        let name = between(text, "no attribute '", "'")
            .or(between(text, "': '", "'"))
            .or(between(text, ": '", "' is undefined"))
            .or(between(text, "named '", "'"))?;
        in_tag(name)
    };
    let by_number = || {
        let mut parts = case.layers.iter().filter(|layer| {
            layer.template().is_some() || layer.source.bytes().starts_with(b"## template")
        });
        let (part, number) = (
            parts.next().filter(|_| parts.next().is_none())?,
            number_after(text, "on line ")?,
        );
        (1..=part.source.position(part.source.len()).0)
            .contains(&number)
            .then(|| Suspect::new(&part.source.span(part.source.line(number)), false))
    };
    let by_start = || {
        case.layers
            .last()
            .filter(|_| text.starts_with("Unhandled non"))
            .map(|layer| Suspect::new(&layer.source.first_line(), false))
    };
    let suspect = by_name()
        .or_else(|| case.mistake_named(known))
        .or_else(by_number)
        .or_else(|| case.line_spoken_of(text))
        .or_else(by_start);
    blame
        .at(suspect)
        .loss(if text.starts_with("Could not render") {
            "a stand-in took its place"
        } else {
            "nothing in that part ran"
        })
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
            Action::Account(account) => account.user.known().map(|user| quote(user.name())),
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
