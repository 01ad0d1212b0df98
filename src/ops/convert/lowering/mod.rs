//! cloud-init's boot as an Ignition config. Each file here takes the steps of one subject.
//!
//! Whatever the payload has must be taken by one of them, or become a gap.

mod accounts;
mod commands;
mod files;
mod logins;
mod mounts;
mod scripts;
mod settings;

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::gaps::{self, Gap, Gaps};
use crate::agent::ignition::{Config, Spec};
use crate::agent::{header, heat};
use crate::boot::model::{Action, Fact, GuestPath, RequestedBy};
use crate::boot::{Arrival, Boot, Image, Step};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint;
use crate::payload::{Delivered, Kind};
use crate::source::Span;
use crate::syntax::doc::Node;

/// The account that both images have.
const CORE: &str = "core";
/// The oldest spec that both images have a Butane for.
const SPEC: Spec = Spec(3);

struct Lowering<'a> {
    boot: &'a Boot,
    image: &'static Image,
    gaps: &'a mut Gaps,
    /// Each by its name or path.
    users: IndexMap<String, Node>,
    groups: IndexMap<String, Node>,
    files: IndexMap<String, Node>,
    directories: IndexMap<String, Node>,
    /// The path that each file had.
    origins: HashMap<String, GuestPath>,
    /// The number of the step that would have made each folder.
    makers: HashMap<String, usize>,
    /// The account that stands for cloud-init's default user.
    default_user: Option<String>,
    /// The units that systemd makes of the mounts.
    mount_units: Vec<String>,
    root: Node,
}

/// `None` if there is no part.
pub fn config(mut arrival: Arrival, image: &'static Image, gaps: &mut Gaps) -> Option<Config> {
    let start = arrival.parts.first()?.layer.source.span(0..0);
    let mut scripts_of_heat = Vec::new();
    arrival.parts.retain(|part| {
        if part.name == heat::USER_PART && part.layer.kind() == Kind::Script {
            scripts_of_heat.push(part.text().clone());
            return false;
        }
        let gap = gap_of_part(part);
        gap.map(|gap| gaps.add(gap, part.layer.source.whole().text()))
            .is_none()
    });
    let boot = arrival
        .cloud_init(None)
        .unwrap_or_else(|| Boot::of_no_config(&start));
    let mut lowering = Lowering {
        boot: &boot,
        image,
        gaps,
        users: IndexMap::new(),
        groups: IndexMap::new(),
        files: IndexMap::new(),
        directories: IndexMap::new(),
        origins: HashMap::new(),
        makers: HashMap::new(),
        default_user: None,
        mount_units: Vec::new(),
        root: Node::map(&start, Vec::new()),
    };
    // Under Ignition all accounts come before any file.
    let (files, others): (Vec<&Step>, _) = boot
        .steps
        .iter()
        .partition(|step| matches!(step.action, Action::File(_)));
    others
        .into_iter()
        .chain(files)
        .for_each(|step| lowering.step(step));
    lowering.sudo_rules();
    lowering.mounts();
    lowering.settings();
    lowering.scripts(scripts_of_heat);
    Some(lowering.finish())
}

fn gap_of_part(part: &Delivered) -> Option<Gap> {
    let layer = part.layer;
    let here = layer.source.first_line();
    let (message, help) = match layer.kind() {
        Kind::Empty => return None,
        _ if part.launch_index().is_some() => (
            "Ignition knows no launch index".into(),
            "make one config for each instance",
        ),
        _ if layer.has_branches()
            || layer
                .template()
                .is_some_and(|template| template.undecided.is_some()) =>
        {
            (
                "Ignition renders no template, so it cannot pick among these branches".into(),
                "take the part out as it renders, with `unpack --instance-data`, and convert that",
            )
        }
        Kind::CloudConfig | Kind::Unknown
            if !part.is_for_cloud_init()
                || !part
                    .document()
                    .is_some_and(|root| root.is_map() || root.is_null()) =>
        {
            (
                "cloud-init cannot read this part as it is".into(),
                "mend it, as `validate` says, or remove it",
            )
        }
        Kind::Include => (
            "what this fetches is for cloud-init".into(),
            "convert that by itself, and point to it with `generate pointer`",
        ),
        Kind::CloudConfig | Kind::Jsonp | Kind::Script | Kind::Boothook
            if part.is_for_cloud_init() && part.handler() != header::JINJA =>
        {
            return None;
        }
        kind => (
            format!(
                "Ignition has no equal of this part, which is {}",
                kind.name()
            ),
            "do its work in a script, or remove it",
        ),
    };
    Some(Gap::new(&here, message, help))
}

/// The value, or the gap that a placeholder or a value of the wrong type leaves.
fn known<T>(fact: &Fact<T>) -> Result<&T, Gap> {
    fact.known().ok_or_else(|| not_known(fact.span()))
}

fn not_known(span: &Span) -> Gap {
    Gap::new(
        span,
        "this value is not known: it is a placeholder, which Ignition does not fill in, or of the wrong type",
        "write the value itself",
    )
}

fn node(span: &Span, value: Json) -> Node {
    Node::from_json(span, &value)
}

impl Lowering<'_> {
    fn step(&mut self, step: &Step) {
        let outcome = match &step.action {
            Action::Command(_) => return self.command(step),
            Action::File(file) if step.requested_by == RequestedBy::Command => {
                self.command(step);
                return self.made_by_command(file);
            }
            _ if step.requested_by == RequestedBy::Command => return self.command(step),
            Action::Account(account) => self.account(account),
            // Those that an account lists come with the account.
            Action::Group(group) if step.is_reached() => self.group(group),
            Action::Login(login) if step.is_declared() => return self.login(login),
            Action::File(file) => self.file(step, file),
            // `settings` goes through all the other keys.
            _ => return,
        };
        if let Err(gap) = outcome {
            self.gaps.add(gap, gaps::text_at(&step.span));
        }
    }

    /// What was lowered without a gap may still be refused by this image.
    fn finish(mut self) -> Config {
        self.users
            .retain(|name, user| name != CORE || user.entries().len() > 1);
        let lists = [
            ("passwd.users", self.users),
            ("passwd.groups", self.groups),
            ("storage.directories", self.directories),
            ("storage.files", self.files),
        ];
        for (list, entries) in lists {
            entries
                .into_values()
                .for_each(|entry| self.root.push(list, entry));
        }
        let config = Config::new(SPEC, self.root);
        let report = lint::lowered(&config, self.image);
        // What is only likely on an image of one's own is sure on this one.
        let matters = |found: &&Diagnostic| {
            found.severity == Severity::Error
                || (found.severity == Severity::Warning && found.cause.is_named("boot"))
        };
        for found in report.diagnostics().iter().filter(matters) {
            let message = format!("on {}, {}", self.image.title, found.message);
            self.gaps
                .tell(Gap::new(&found.span, message, &found.help).graded(found.severity));
        }
        config
    }
}
