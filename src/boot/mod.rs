//! What a payload asks for, the order in which the guest does it, and the machine that results.
//!
//! `model` turns configs into actions, and `shell` follows scripts and units. `replay` takes each as a step on the `machine`,
//! and the rest answers questions about the guest. It may import from `payload` and the modules below it.

mod ahead;
mod arrival;
mod cloud_init;
mod guest;
mod guest_files;
mod ignition;
pub mod images;
mod index;
pub mod machine;
pub mod model;
mod modules;
pub mod outcome;
mod placing;
mod questions;
mod replay;
pub mod shell;
pub mod state;
mod step;
pub mod stock;

pub use arrival::Arrival;
pub use cloud_init::Script;
pub use guest::{Answer, Guest};
pub use guest_files::{GuestFile, guest_files, writes};
pub use images::{Guests, Image, Launch, Processor};
pub use modules::WRITE_FILES;
pub use modules::{keys_of, stage_of_key, switched_off};
pub use placing::{Turn, new_folders};
pub use step::{Stage, Step};

use std::cell::OnceCell;

use crate::agent::cloud_config::harmless;
use crate::agent::ignition::Spec;
use crate::boot::model::{
    Account, Action, Command, Credential, File, Group, Login, Mount, Task, Unknown,
};
use crate::payload::provider::Agent;
use crate::payload::{self, Delivered, Foreign, Kind, Layer};
use crate::source::{Span, Src};
use crate::syntax::doc::Node;
use crate::syntax::template::Variants;
use index::Index;
use machine::Machine;
use replay::Replay;
use shell::{Names, Program, Shell};

pub struct Boot {
    pub agent: Agent,
    /// Those that the payload could be meant for.
    pub images: Vec<&'static Image>,
    /// A placeholder stands where the config names its image.
    pub hides_image: bool,
    /// Butane makes no unit from a filesystem with a placeholder.
    pub hides_mount_units: bool,
    /// What is known of the guest apart from the payload.
    pub guests: Guests,
    /// Of an Ignition config.
    pub spec: Option<Spec>,
    config: Node,
    pub steps: Vec<Step>,
    /// The scripts that cloud-init runs.
    pub programs: Vec<Program>,
    /// The same as whole files, in any language and in the order in which they run.
    pub scripts: Vec<Script>,
    pub names: Names,
    machine: Machine,
    index: OnceCell<Index>,
}

impl Boot {
    /// A payload as it is shipped, for the first instance of a launch. MIME may hold something for both agents.
    pub fn of_payload(payload: &Layer, image: Option<&'static Image>) -> Vec<Self> {
        let Some(payload) = payload.user_data() else {
            return Vec::new();
        };
        Arrival::as_shipped(payload).boots(image)
    }

    /// `parts` are those of one instance, and `config` is what their cloud-configs merge to.
    pub fn of_cloud_init(
        parts: &[Delivered],
        config: Option<&Node>,
        guests: Guests,
    ) -> Option<Self> {
        // An installer hands its part of an autoinstall file to cloud-init.
        let is_read = |part: &&Delivered| {
            part.is_for_cloud_init()
                || (config.is_some() && part.layer.kind() == Kind::Foreign(Foreign::Autoinstall))
        };
        let first = parts.iter().find(is_read)?;
        let nothing = Node::map(&first.layer.source.span(0..0), Vec::new());
        let config = config.filter(|config| config.is_map()).unwrap_or(&nothing);
        let keys = config.entries().iter().map(|entry| entry.name());
        let images = Image::candidates(Agent::CloudInit, guests.image_for(Agent::CloudInit), keys);
        let layers = parts.iter().map(|part| part.layer);
        Some(Self::new(
            Agent::CloudInit,
            images,
            guests,
            config,
            layers,
            |shell| cloud_init::replay(parts, config, shell),
        ))
    }

    /// What cloud-init does unasked. `span` stands for the config that there is not.
    pub fn of_no_config(span: &Span) -> Self {
        let nothing = &Node::map(span, Vec::new());
        let images = Image::candidates(Agent::CloudInit, None, std::iter::empty());
        Self::new(
            Agent::CloudInit,
            images,
            Guests::default(),
            nothing,
            std::iter::empty(),
            |shell| cloud_init::replay(&[], nothing, shell),
        )
    }

    /// One script by itself, which is started in some way that is not known.
    pub fn of_script(text: &Src) -> Self {
        let nothing = &Node::map(&text.span(0..0), Vec::new());
        let images = Image::candidates(Agent::Ignition, None, std::iter::empty());
        Self::new(
            Agent::Ignition,
            images,
            Guests::default(),
            nothing,
            std::iter::empty(),
            |shell| {
                shell.executable(text);
                Vec::new()
            },
        )
    }

    /// `resolved` is what the configs in `layers` merge to.
    pub fn of_ignition(layers: &[&Layer], resolved: &payload::Resolved, guests: Guests) -> Self {
        let variants = layers
            .iter()
            .filter_map(|layer| layer.document()?.str_at("variant"));
        let images =
            Image::candidates(Agent::Ignition, guests.image_for(Agent::Ignition), variants);
        let replay = |shell: &mut Shell| {
            ignition::replay(
                model::ignition::Resolved {
                    config: &resolved.config,
                    is_complete: resolved.is_complete,
                },
                shell,
            );
            Vec::new()
        };
        let mut written = layers
            .iter()
            .filter_map(|layer| layer.document()?.get("variant"));
        Self {
            hides_image: guests.image.is_none() && written.any(Node::is_unknown),
            hides_mount_units: layers
                .iter()
                .filter_map(|layer| layer.document()?.at("storage.filesystems"))
                .any(|all| all.any(&Node::is_unknown)),
            spec: Some(resolved.config.spec),
            ..Self::new(
                Agent::Ignition,
                images,
                guests,
                &resolved.config.root,
                layers.iter().copied(),
                replay,
            )
        }
    }

    fn new<'a>(
        agent: Agent,
        images: Vec<&'static Image>,
        guests: Guests,
        config: &Node,
        layers: impl Iterator<Item = &'a Layer>,
        run: impl FnOnce(&mut Shell) -> Vec<Script>,
    ) -> Self {
        let variants = Variants::of(layers.filter_map(Layer::template));
        let mut shell = Shell::new(Replay::new(
            Machine::new(images.clone(), guests.is_stock(agent)),
            &variants,
        ));
        if guests.has_unknown_parts {
            let unknown = Task::new(Action::Unknown(Unknown::Config), &config.span.part(0..0));
            shell
                .replay
                .add_declared(&mut vec![unknown], Default::default());
        }
        let scripts = run(&mut shell);
        let Shell {
            replay,
            programs,
            names,
            ..
        } = shell;
        Self {
            agent,
            images,
            hides_image: false,
            hides_mount_units: false,
            programs,
            scripts,
            guests,
            spec: None,
            config: config.clone(),
            steps: replay.steps,
            names,
            machine: replay.machine,
            index: OnceCell::new(),
        }
    }

    /// Whether something outside the payload says which stock image it is.
    pub fn is_image_named(&self) -> bool {
        self.guests.is_stock(self.agent)
    }

    /// The merged config, of either agent.
    pub fn config(&self) -> &Node {
        &self.config
    }

    /// Whether a fix may bring this key of the cloud-config to life unasked.
    pub fn has_harmless(&self, key: &str) -> bool {
        let value = self.config.get(key);
        value.is_some_and(|value| harmless::setting(key, value))
    }

    /// The guest just before `step` runs.
    pub fn before(&self, step: &Step) -> Guest<'_> {
        self.at(step.number)
    }

    pub fn after(&self, step: &Step) -> Guest<'_> {
        self.at(step.number + 1)
    }

    pub fn at_end(&self) -> Guest<'_> {
        self.at(self.steps.len())
    }

    /// Once the agent is done, and before systemd starts the units that Ignition has enabled.
    pub fn as_provisioned(&self) -> Guest<'_> {
        self.at(self
            .steps
            .partition_point(|step| step.stage != Stage::Units))
    }

    fn at(&self, now: usize) -> Guest<'_> {
        Guest {
            steps: &self.steps,
            machine: self.machine.at(now),
            index: self.index.get_or_init(|| Index::of(&self.steps)),
            now,
            images: &self.images,
            are_usual: false,
        }
    }

    /// Each step of which `pick` takes the action.
    pub fn each<'a, T>(
        &'a self,
        pick: impl Fn(&'a Action) -> Option<T>,
    ) -> impl Iterator<Item = (&'a Step, T)> {
        self.steps
            .iter()
            .filter_map(move |step| Some((step, pick(&step.action)?)))
    }

    /// The files that a config states, without those that commands make.
    pub fn files(&self) -> impl Iterator<Item = (&Step, &File)> {
        let files = self.each(|action| match action {
            Action::File(file) => Some(&**file),
            _ => None,
        });
        files.filter(|(step, _)| step.is_declared())
    }

    pub fn accounts(&self) -> impl Iterator<Item = (&Step, &Account)> {
        self.each(|action| match action {
            Action::Account(account) => Some(&**account),
            _ => None,
        })
    }

    pub fn groups(&self) -> impl Iterator<Item = (&Step, &Group)> {
        self.each(|action| match action {
            Action::Group(group) => Some(group),
            _ => None,
        })
    }

    pub fn mounts(&self) -> impl Iterator<Item = (&Step, &Mount)> {
        self.each(|action| match action {
            Action::Mount(mount) => Some(&**mount),
            _ => None,
        })
    }

    pub fn commands(&self) -> impl Iterator<Item = (&Step, &Command)> {
        self.each(|action| match action {
            Action::Command(command) => Some(command),
            _ => None,
        })
    }

    pub fn logins(&self) -> impl Iterator<Item = (&Step, &Login)> {
        self.each(|action| match action {
            Action::Login(login) => Some(login),
            _ => None,
        })
    }

    /// Every password and key, whichever account it is for.
    pub fn credentials(&self) -> impl Iterator<Item = (&Step, &Credential)> {
        let lists = self.each(|action| match action {
            Action::Account(account) => Some(&account.credentials),
            Action::Login(login) => Some(&login.credentials),
            _ => None,
        });
        lists.flat_map(|(step, list)| list.iter().map(move |credential| (step, credential)))
    }
}
