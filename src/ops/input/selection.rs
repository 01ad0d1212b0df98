//! From an input to the one payload that an operation works on.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::argument::Fragment;
use super::fragments::Fragments;
use super::read::ParseOptions;
use super::read::{name_of, read};
use super::templates::Named;
use crate::discover::{self, Cache, Host, HostFile, Location, Reading, Variables};

use crate::diagnostic::wording::count;
use crate::diagnostic::{Report, rules};
use crate::ops::finding::{self, Detail, Messages, refusal};
use crate::payload::{Layer, Owner, Strategy};
use crate::source::Files;
use crate::syntax::doc::Node;
use crate::syntax::secret::Secrets;
use crate::syntax::template::Instance;

#[derive(Debug, Clone)]
pub enum Input {
    /// A file, or `-`.
    File(PathBuf),
    /// Fragments that must come to exactly one.
    Only(Vec<Fragment>),
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Only(_) => None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Which payload to take from a document that holds several.
    pub number: Option<NonZeroUsize>,
    pub files_dir: Option<PathBuf>,
    /// For a folder, a template or a host file.
    pub variables: Variables,
}

/// What to do when part of a payload cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnDamage {
    Refuse,
    /// Refuse, and say that `--force` would go on.
    OfferForce,
    GoOn,
}

impl OnDamage {
    pub fn with_force(force: bool) -> Self {
        if force { Self::GoOn } else { Self::OfferForce }
    }
}

impl Selection {
    /// Beside a folder or a file that is named as a template, any other file is taken as a finished payload.
    pub fn among(&self, path: &Path, all: &[&Path], files: &dyn Files) -> Self {
        let is_template =
            |path: &Path| files.is_folder(path) || Named::of(&name_of(path)).says_terraform();
        if is_template(path) || !all.iter().any(|other| is_template(other)) {
            return self.clone();
        }
        Self {
            variables: Variables::default(),
            ..self.clone()
        }
    }

    pub fn load_with(
        &self,
        input: &Input,
        parse_options: ParseOptions,
        messages: &mut Messages,
    ) -> Result<Layer> {
        let parse_options = ParseOptions {
            files_dir: self.files_dir.clone(),
            ..parse_options.filling(&self.variables)
        };
        let fragments = match input {
            Input::File(path) => return payload_or_host(path, &parse_options),
            Input::Only(fragments) => fragments,
        };
        let mut layers =
            Fragments::read(fragments, &Strategy::CloudInit, &parse_options, messages)?.layers;
        if layers.len() != 1 {
            bail!(
                "this command takes one payload, and the query has {}; use `pack`",
                count(layers.len(), "input")
            );
        }
        Ok(layers.remove(0).named(None))
    }

    /// The chosen payload's place among `root.payloads()`.
    pub fn index(&self) -> usize {
        self.number.map_or(0, |number| number.get() - 1)
    }

    /// The chosen payload. One past a limit is refused here, whatever the operation and its options.
    pub fn choose<'a>(&self, root: &'a Layer, messages: &mut Messages) -> Result<&'a Layer> {
        let payloads = root.payloads();
        let file = root.raw().file();
        let mut damage = root.damage();
        if damage.has(&rules::INPUT_LIMIT) || (payloads.is_empty() && damage.has_errors()) {
            damage.retain(|found| payloads.is_empty() || found.rule == &rules::INPUT_LIMIT);
            return Err(refuse(
                root,
                damage,
                format!("{file} cannot be read"),
                messages,
            ));
        }
        let Some(&chosen) = payloads.get(self.index()) else {
            return Err(refusal(match payloads.len() {
                0 => format!("{file} holds no user-data"),
                total => format!(
                    "{file} holds only {}; lower `--select`",
                    count(total, "payload")
                ),
            }));
        };
        if payloads.len() > 1 && self.number.is_none() {
            let name = chosen
                .name()
                .map(|name| format!(" ({name})"))
                .unwrap_or_default();
            messages.notes.push(format!(
                "{file} holds {} payloads; this is the first{name}, and `--select N` takes another",
                payloads.len()
            ));
        }
        Ok(chosen)
    }

    /// The chosen payload, if all of it can be read or `on_damage` says to go on.
    pub fn choose_sound<'a>(
        &self,
        root: &'a Layer,
        on_damage: OnDamage,
        messages: &mut Messages,
    ) -> Result<&'a Layer> {
        let chosen = self.choose(root, messages)?;
        refuse_unsound(root, chosen, on_damage, messages)?;
        Ok(chosen)
    }
}

pub fn refuse_unsound(
    root: &Layer,
    chosen: &Layer,
    on_damage: OnDamage,
    messages: &mut Messages,
) -> Result<()> {
    if !chosen.raw().holes().is_empty() {
        return Err(refusal(format!(
            "{}: this user-data has values that are not known before launch; `inspect` and `validate` take it as it is",
            root.raw().file()
        )));
    }
    let damage = chosen.damage();
    if !damage.has_errors() {
        return Ok(());
    }
    show(root, damage, messages);
    let file = root.raw().file();
    match on_damage {
        OnDamage::GoOn => Ok(()),
        OnDamage::OfferForce => Err(refusal(format!(
            "{file} is damaged; `--force` goes on with what can be read"
        ))),
        OnDamage::Refuse => Err(refusal(format!("{file} is damaged"))),
    }
}

fn payload_or_host(path: &Path, parse_options: &ParseOptions) -> Result<Layer> {
    let source = read(path, parse_options.files)?;
    let location = Location {
        path,
        searched: None,
        files: parse_options.files,
    };
    let (none, cache) = (Variables::default(), Cache::default());
    let variables = parse_options.variables.unwrap_or(&none);
    if parse_options.kind.is_none()
        && let Some(file) = HostFile::read(&source, Some(location), variables, &cache)
        && let Some(holder) = as_holder(file, parse_options.instance)
    {
        return Ok(holder);
    }
    if discover::is_module_file(source.file()) {
        return Err(refusal(format!(
            "{} holds no user-data whose text is known; `validate --list` says why",
            source.file()
        )));
    }
    Ok(parse_options.parse(&parse_options.filled(source)?, Some(path), None))
}

/// A host file as a holder of payloads, one for each part of each site. `None` if it has none.
fn as_holder(file: HostFile, instance: Option<&Instance>) -> Option<Layer> {
    let (mut payloads, mut unread) = (Vec::new(), Report::default());
    for site in &file.sites {
        let name = format!("line {}", site.span.written().position().0);
        let live = site.variants.iter().filter(|variant| !variant.is_dormant);
        for part in live.flat_map(|variant| &variant.parts) {
            match site.read(part, site.guests, instance) {
                Reading::Payload(mut layer) => {
                    layer.label.owner = Some(Owner {
                        address: site.owner.clone(),
                        settings: Node::map(&site.span, site.settings.clone()),
                    });
                    payloads.push(layer.named(Some(name.clone())));
                }
                Reading::Unknown(_) if !part.text.holes().is_empty() => {
                    let message = "some or all of this user-data is not known before launch";
                    unread.add(
                        &rules::NOT_CHECKED,
                        &site.span,
                        message,
                        "use a plan, or give its variables",
                    );
                }
                Reading::Unknown(_) | Reading::Foreign(..) | Reading::Nothing => {}
            }
        }
    }
    unread.remove_repeats();
    let is_host = !payloads.is_empty() || file.host == Host::Kubernetes;
    is_host.then(|| Layer {
        problems: unread,
        ..Layer::holding(&file.source, payloads, file.sensitive)
    })
}

/// Adds a report about `root` to the messages, with its secrets masked.
pub fn show(root: &Layer, report: Report, messages: &mut Messages) {
    messages.findings.extend(finding::findings(
        &report,
        &[root],
        Secrets::Masked,
        Detail::Snippets,
    ));
}

pub fn refuse(
    root: &Layer,
    report: Report,
    reason: impl Into<String>,
    messages: &mut Messages,
) -> anyhow::Error {
    show(root, report, messages);
    refusal(reason)
}
