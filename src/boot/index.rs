//! From each name to the steps that touch it, so that no question has to go through the boot.

use std::collections::HashMap;

use super::step::Step;
use crate::agent::systemd;
use crate::boot::model::{
    Account, Action, Fact, File, Group, Home, Package, Unit, UnitChange, Unknown, User,
};

/// Step numbers, ascending.
#[derive(Default)]
pub struct Numbers(Vec<usize>);

impl Numbers {
    pub fn before(&self, end: usize) -> &[usize] {
        &self.0[..self.0.partition_point(|&number| number < end)]
    }

    pub fn last_before(&self, end: usize) -> Option<usize> {
        self.before(end).last().copied()
    }

    pub fn first_from(&self, start: usize) -> Option<usize> {
        self.0.get(self.before(start).len()).copied()
    }

    fn add(&mut self, step: &Step) {
        self.0.push(step.number);
    }
}

#[derive(Default)]
pub struct ByName(HashMap<String, Numbers>);

impl ByName {
    pub fn get(&self, name: &str) -> &Numbers {
        static NONE: Numbers = Numbers(Vec::new());
        self.0.get(name).unwrap_or(&NONE)
    }

    fn add(&mut self, name: &str, step: &Step) {
        self.0.entry(name.to_owned()).or_default().add(step);
    }
}

#[derive(Default)]
pub struct Index {
    /// The steps that make each.
    pub accounts: ByName,
    pub groups: ByName,
    /// The step that makes the default user, under whichever name.
    pub default_user: Numbers,
    /// The same, where the image gives the name.
    pub images_user: Numbers,
    /// Accounts whose names are not known, any of which may be the default user.
    pub unnamed_accounts: Numbers,
    /// Steps that give credentials to an account that another step makes.
    pub logins: ByName,
    pub unnamed_logins: Numbers,
    /// By the home that each makes, where the payload names the account.
    pub homes: ByName,
    pub packages: ByName,
    /// The steps that make something at each path, or set its owner.
    pub made: ByName,
    pub owners: ByName,
    pub mounts: ByName,
    /// By unit, the steps that write or change its own file, and those that add a drop-in.
    pub unit_files: ByName,
    pub drop_ins: ByName,
    /// Commands that give an owner to a path that is not known.
    pub any_owner: Numbers,
    /// Steps that may mount something anywhere.
    pub any_mount: Numbers,
    pub family_commands: Numbers,
    /// Steps that may do anything.
    pub unknown: Numbers,
    /// Those among them that are more config.
    pub unknown_configs: Numbers,
}

impl Index {
    pub fn of(steps: &[Step]) -> Self {
        let mut index = Self::default();
        for step in steps {
            index.add(step);
        }
        index
    }

    fn add(&mut self, step: &Step) {
        match &step.action {
            Action::File(file) => self.add_file(file, step),
            Action::Command(_) if step.family().is_some() => self.family_commands.add(step),
            Action::Account(account) => self.add_account(account, step),
            Action::Group(Group {
                name: Fact::Known(name, _),
                ..
            }) => self.groups.add(name, step),
            Action::Login(login) => match login.user.known() {
                Some(user) => self.logins.add(user.name(), step),
                None => self.unnamed_logins.add(step),
            },
            Action::Package(Package {
                name: Fact::Known(name, _),
                ..
            }) => self.packages.add(namesake(name), step),
            Action::Unit(Unit {
                name: Fact::Known(name, _),
                change: UnitChange::Write { dropin, .. },
            }) => match dropin {
                Some(_) => self.drop_ins.add(name, step),
                None => self.unit_files.add(name, step),
            },
            Action::Mount(mount) => match &mount.point {
                Some(Fact::Known(point, _)) => self.mounts.add(point.as_str(), step),
                Some(Fact::Unknown(_)) => self.any_mount.add(step),
                None => {}
            },
            Action::Unknown(what) => {
                self.unknown.add(step);
                self.any_mount.add(step);
                if *what == Unknown::Config {
                    self.unknown_configs.add(step);
                }
            }
            _ => {}
        }
    }

    fn add_file(&mut self, file: &File, step: &Step) {
        let sets_owner = file.owner.is_some() && !step.is_declared();
        let Some(path) = file.path.known().map(|path| path.as_str()) else {
            if sets_owner {
                self.any_owner.add(step);
            }
            return;
        };
        match systemd::unit_at(path) {
            Some((unit, systemd::Piece::Own)) if file.is_made() => self.unit_files.add(unit, step),
            Some((unit, systemd::Piece::DropIn)) => self.drop_ins.add(unit, step),
            _ => {}
        }
        if file.is_made() {
            self.made.add(path, step);
        }
        if sets_owner {
            self.owners.add(path, step);
        }
    }

    fn add_account(&mut self, account: &Account, step: &Step) {
        if account.is_default {
            self.default_user.add(step);
        }
        let name = match account.user.known() {
            Some(User::Named(name)) => Some(name.as_str()),
            Some(User::Default) => return self.images_user.add(step),
            None => None,
        };
        if let Some(name) = name {
            self.accounts.add(name, step);
            if account.has_own_group.known() != Some(&false) {
                self.groups.add(name, step);
            }
        }
        match (name, account.home.known()) {
            (None, _) if step.is_declared() => self.unnamed_accounts.add(step),
            (Some(name), Some(Home::Usual)) => self.homes.add(&format!("/home/{name}"), step),
            (Some(_), Some(Home::At(path))) => self.homes.add(path.as_str(), step),
            _ => {}
        }
    }
}

/// The program, account or group that a package brings.
fn namesake(package: &str) -> &str {
    match package {
        "docker.io" | "docker-ce" | "moby-engine" => "docker",
        other => other,
    }
}
