//! The machine after each step of a boot: its files, accounts, groups, packages, units and mounts.
//!
//! The replay asks it what a command will find, and the rules, `inspect --state`, `test` and `--policy` ask it afterwards.
//! Each fact is `Known`: a value, the step that set it, and any doubt. What a step does that is not followed is a cloud.

mod accounts;
mod attributes;
mod clouds;
mod copies;
mod file_changes;
mod files;
mod known;
mod mounts;
mod needs;
mod packages;
mod text;
mod units;

pub use accounts::{AccountState, GroupState, Groups};
pub use files::{FileKind, Node};
pub use known::Known;
pub use mounts::MountState;
pub use needs::{Verdict, needs_of};

use std::collections::{HashMap, HashSet};

use super::images::Image;
use super::model::{Action, Deletion, Doubt, Reason, Touch, Unknown, Weight};
use super::step::Step;
use crate::source::Span;
use clouds::{ANYWHERE, Aspect, Clouds, OF_FILES};
use known::Histories;

/// How many entries the commands that go through a whole tree may visit. Past that, each only clouds its tree.
const MOST_VISITS: usize = 200_000;

pub struct Machine {
    images: Vec<&'static Image>,
    /// It is said to be one of those images, as its makers ship it.
    is_stock: bool,
    /// By the path that is left once links are followed.
    files: Histories<Node>,
    /// The paths that are links at some point, and those that have hard links.
    links: HashSet<String>,
    shared: HashMap<String, Doubt>,
    texts: text::Texts,
    accounts: Histories<AccountState>,
    groups: Histories<GroupState>,
    /// The step that makes the default user, where the image gives its name.
    default_user: Option<usize>,
    /// How many accounts and groups have been made, and the uids that were asked for. Only the replay asks.
    names_made: i64,
    ids: HashSet<i64>,
    /// What `chattr` may have made immutable.
    locked: HashSet<String>,
    has_package_lists: bool,
    packages: Histories<Known<bool>>,
    units: Histories<Known<units::Enabling>>,
    mounts: Histories<MountState>,
    /// By each name of a device that the payload formats, the kind of its filesystem.
    filesystems: HashMap<String, Option<String>>,
    clouds: Clouds,
    visits_left: usize,
}

/// The machine just before the step of some number.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    machine: &'a Machine,
    now: usize,
    /// The heaviest doubt under which a need still counts as not met.
    granted: Weight,
}

impl Machine {
    pub fn new(images: Vec<&'static Image>, is_stock: bool) -> Self {
        Self {
            images,
            is_stock,
            files: Histories::default(),
            links: HashSet::new(),
            shared: HashMap::new(),
            texts: text::Texts::default(),
            accounts: Histories::default(),
            groups: Histories::default(),
            default_user: None,
            names_made: 0,
            ids: HashSet::new(),
            locked: HashSet::new(),
            has_package_lists: false,
            packages: Histories::default(),
            units: Histories::default(),
            mounts: Histories::default(),
            filesystems: HashMap::new(),
            clouds: Clouds::default(),
            visits_left: MOST_VISITS,
        }
    }

    pub fn at(&self, now: usize) -> Moment<'_> {
        Moment {
            machine: self,
            now,
            granted: Weight::None,
        }
    }

    /// With what `step` has done so far.
    fn during(&self, step: &Step) -> Moment<'_> {
        self.at(step.number + 1)
    }

    /// Steps come in the order of their numbers.
    pub fn apply(&mut self, step: &Step) {
        self.names_made += i64::from(matches!(step.action, Action::Account(_) | Action::Group(_)));
        self.has_package_lists |= match &step.action {
            Action::Setting(setting) => setting.may_install || setting.name == "package_update",
            Action::Package(_) => step.is_declared(),
            _ => false,
        };
        match &step.action {
            Action::File(file) => self.change_file(step, file),
            Action::Account(account) => self.add_account(step, account),
            Action::Group(group) => self.add_group(step, group),
            Action::AccountChange(change) => self.change_account(step, change),
            Action::Login(login) => self.give_login(step, login),
            Action::Deletion(Deletion::Account(name)) => self.delete_account(step, name),
            Action::Deletion(Deletion::Group(name)) => self.delete_group(step, name),
            Action::Deletion(Deletion::Package(name)) => self.remove_package(step, name),
            Action::Deletion(Deletion::Mount(point)) => self.unmount(step, point),
            Action::Package(package) => self.install(step, package),
            Action::Setting(setting) if setting.may_install => self.bring_packages(step),
            Action::Unit(unit) => self.change_unit(step, unit),
            Action::Disk(disk) => self.format(disk),
            Action::Mount(mount) => self.mount(step, mount),
            Action::Touch(touch) => self.touch(step, touch),
            Action::Unknown(what) => self.do_anything(step, what),
            Action::Command(_) | Action::Setting(_) => {}
        }
    }

    /// For what the agent does unasked, just after the step of this number.
    pub fn cloud_files(&mut self, path: &str, step: usize, doubt: &Doubt) {
        self.clouds.add(path, &OF_FILES, step, doubt);
    }

    /// From this step on, units that run alongside may have made any file.
    pub fn expect_new_files(&mut self, step: usize, span: &Span) {
        self.clouds.add(
            ANYWHERE,
            &[Aspect::Arrival, Aspect::NewAccounts],
            step,
            &Doubt::at(Reason::Package, span),
        );
    }

    /// A second boot empties some folders, and runs what the first has enabled.
    pub fn expect_restart(&mut self, step: usize, span: &Span) {
        let doubt = Doubt::at(Reason::Restart, span);
        for folder in ["/run", "/tmp", "/dev/shm"] {
            self.clouds.add(folder, &OF_FILES, step, &doubt);
        }
        self.clouds
            .add(ANYWHERE, &[Aspect::Arrival, Aspect::Mounts], step, &doubt);
        self.clouds
            .add(ANYWHERE, &OF_FILES, step, &Doubt::at(Reason::Program, span));
    }

    fn cloud(&mut self, step: &Step, place: &str, aspects: &[Aspect], reason: Reason) {
        self.clouds
            .add(place, aspects, step.number, &Doubt::at(reason, &step.span));
    }

    fn touch(&mut self, step: &Step, touch: &Touch) {
        use Aspect::*;
        match touch {
            Touch::Tree(path) => {
                let place = self.during(step).place_of(path);
                self.cloud(step, &place, &OF_FILES, Reason::Touched);
            }
            Touch::Filling(path) => {
                let place = self.during(step).place_of(path);
                let reason = if place == ANYWHERE {
                    Reason::Program
                } else {
                    Reason::Touched
                };
                self.cloud(step, &place, &[Arrival], reason);
                self.cloud(step, &place, &[Contents, Mode, Owner], Reason::Program);
            }
            Touch::NewFiles => self.cloud(step, ANYWHERE, &[Arrival, NewAccounts], Reason::Package),
            Touch::Accounts => {
                self.cloud(step, ANYWHERE, &[NewAccounts, Accounts], Reason::Touched)
            }
            Touch::Packages => {
                self.bring_packages(step);
                self.cloud(step, ANYWHERE, &[Packages], Reason::Touched);
            }
            Touch::Locked(path) => drop(self.locked.insert(path.as_str().into())),
            Touch::Units => self.cloud(step, ANYWHERE, &[Units], Reason::Touched),
        }
    }

    fn do_anything(&mut self, step: &Step, what: &Unknown) {
        use Aspect::*;
        let reason = match what {
            Unknown::Command | Unknown::Program => Reason::Program,
            Unknown::Config | Unknown::Syntax(_) | Unknown::Over(_) => Reason::Touched,
        };
        self.cloud(step, ANYWHERE, &OF_FILES, reason);
        self.cloud(
            step,
            ANYWHERE,
            &[NewAccounts, Accounts, NewPackages, Packages, Units, Mounts],
            reason,
        );
    }
}

impl<'a> Moment<'a> {
    pub fn images(self) -> &'a [&'static Image] {
        &self.machine.images
    }

    pub fn granting(self, granted: Weight) -> Self {
        Self { granted, ..self }
    }

    /// Whether apt has fetched its lists so far in the replay.
    pub fn has_package_lists(self) -> bool {
        self.machine.has_package_lists
    }

    pub fn is_stock(self) -> bool {
        self.machine.is_stock
    }

    /// `None` where the images differ.
    pub fn on_all_images<T: PartialEq>(self, ask: impl Fn(&'static Image) -> T) -> Option<T> {
        let mut answers = self.machine.images.iter().map(|image| ask(image));
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)
    }
}
