//! Accounts and groups.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::clouds::{ANYWHERE, Aspect};
use super::file_changes::Place;
use super::files::{FileKind, Origin};
use super::known::Known;
use super::{Machine, Moment};
use crate::boot::images::{Image, Names};
use crate::boot::model::{
    Account, AccountChange, Content, Credential, CredentialKind, Doubt, Existing, Fact, Group,
    GuestPath, Home, Login, Membership, Reason, User, Weight,
};
use crate::boot::step::Step;
use crate::boot::stock;
use crate::syntax::chmod::Mode;

/// An account in more groups is not followed, since each change copies them.
const MOST_GROUPS: usize = 100;
const ACCOUNT_FILES: [&str; 5] = [
    "/etc/passwd",
    "/etc/group",
    "/etc/shadow",
    "/etc/subuid",
    "/etc/subgid",
];

#[derive(Debug, Clone, Default)]
pub struct AccountState {
    pub exists: Known<bool>,
    pub home: Known<Rc<str>>,
    pub shell: Known<Rc<str>>,
    pub uid: Known<i64>,
    pub primary_group: Known<Rc<str>>,
    /// Without its primary group.
    pub groups: Known<Groups>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Groups {
    pub names: BTreeSet<Rc<str>>,
    /// Otherwise it may be in others too.
    pub are_all: bool,
}

#[derive(Debug, Clone, Default)]
pub struct GroupState {
    pub exists: Known<bool>,
    pub gid: Known<i64>,
}

fn text(fact: &Fact<String>) -> Option<Rc<str>> {
    fact.as_str().map(Rc::from)
}

/// A number stands for a group whose name is not known.
fn group_name(fact: &Fact<String>) -> Option<Rc<str>> {
    text(fact).filter(|name| name.parse::<u32>().is_err())
}

impl Groups {
    fn changed(&self, membership: Membership, given: &[Fact<String>]) -> Option<Self> {
        let mut groups = match membership {
            Membership::Only => Self {
                names: BTreeSet::new(),
                are_all: true,
            },
            _ => self.clone(),
        };
        for name in given.iter().map(group_name) {
            match (membership, name) {
                (Membership::Leaves, name) => drop(groups.names.remove(&name?)),
                (_, Some(name)) => drop(groups.names.insert(name)),
                (_, None) => groups.are_all = false,
            }
        }
        (groups.names.len() <= MOST_GROUPS).then_some(groups)
    }
}

const USERADDS_DEFAULTS: &str = "/etc/default/useradd";

impl<'a> Moment<'a> {
    fn has_changed(self, path: &str) -> bool {
        self.machine.files.before(path, self.now).is_some()
            || self
                .machine
                .clouds
                .over([path], self.now)
                .since(0, &super::OF_FILES)
                .is_some()
    }

    pub fn account(self, name: &str) -> AccountState {
        let over = self.machine.clouds.over([ANYWHERE], self.now);
        let Some(stored) = self.machine.accounts.before(name, self.now) else {
            let root = |value: &str| Known::of_image((name == "root").then(|| value.into()));
            return AccountState {
                exists: self.name_exists(None, name, |image| image.accounts),
                home: root("/root"),
                uid: Known::of_image((name == "root").then_some(0)),
                primary_group: root("root"),
                ..AccountState::default()
            };
        };
        let changes = &[Aspect::Accounts];
        AccountState {
            exists: self.name_exists(Some(&stored.exists), name, |image| image.accounts),
            home: over.on(&stored.home, self.now, changes),
            shell: over.on(&stored.shell, self.now, changes),
            uid: over.on(&stored.uid, self.now, changes),
            primary_group: over.on(&stored.primary_group, self.now, changes),
            groups: over.on(&stored.groups, self.now, changes),
        }
    }

    pub fn group(self, name: &str) -> GroupState {
        let stored = self.machine.groups.before(name, self.now);
        let gid = stored.map_or(Known::of_image((name == "root").then_some(0)), |group| {
            group.gid.clone()
        });
        GroupState {
            exists: self.name_exists(stored.map(|group| &group.exists), name, |image| {
                image.groups
            }),
            gid: self.machine.clouds.over([ANYWHERE], self.now).on(
                &gid,
                self.now,
                &[Aspect::Accounts],
            ),
        }
    }

    pub fn accounts(self) -> impl Iterator<Item = (&'a str, AccountState)> {
        self.machine
            .accounts
            .starting_with("", self.now)
            .map(move |(name, _)| (name, self.account(name)))
    }

    pub fn groups(self) -> impl Iterator<Item = (&'a str, GroupState)> {
        self.machine
            .groups
            .starting_with("", self.now)
            .map(move |(name, _)| (name, self.group(name)))
    }

    fn name_exists(
        self,
        stored: Option<&Known<bool>>,
        name: &str,
        shipped: fn(&Image) -> Names,
    ) -> Known<bool> {
        if name == "root" {
            return Known::of_image(Some(true));
        }
        let known = stored
            .cloned()
            .unwrap_or_else(|| self.name_on_images(name, shipped));
        if known.value != Some(false) {
            return self.machine.clouds.over([ANYWHERE], self.now).on(
                &known,
                self.now,
                &[Aspect::Accounts],
            );
        }
        let places = stock::telling_words(name).chain([ANYWHERE]);
        self.machine
            .clouds
            .over(places, self.now)
            .on(&known, self.now, &[Aspect::NewAccounts])
    }

    fn name_on_images(self, name: &str, shipped: fn(&Image) -> Names) -> Known<bool> {
        let on_any = |list: &dyn Fn(&Image) -> Names| {
            self.images().iter().any(|image| list(image).has(name))
        };
        let has_default_user = self
            .machine
            .default_user
            .is_some_and(|step| step < self.now);
        match self.on_all_images(|image| shipped(image).has(name)) {
            Some(true) => Known::of_image(Some(true)),
            // A payload that names one image's account is taken to be for that image.
            None => Known::on_usual_images(true),
            _ if has_default_user && on_any(&|image| image.default_users) => {
                Known::on_usual_images(true)
            }
            _ if on_any(&|image| image.occasional) => Known::default(),
            _ if self.machine.is_stock => Known::of_image(Some(false)),
            _ => Known::on_usual_images(false),
        }
    }
}

impl Machine {
    fn touch_account_files(&mut self, step: &Step) {
        for path in ACCOUNT_FILES {
            self.cloud(step, path, &[Aspect::Contents], Reason::Touched);
        }
    }

    pub(super) fn add_account(&mut self, step: &Step, account: &Account) {
        self.touch_account_files(step);
        let name = match account.user.known() {
            Some(User::Named(name)) => name,
            Some(User::Default) => return self.default_user = Some(step.number),
            None => {
                self.cloud(step, "/home", &[Aspect::Arrival], Reason::Touched);
                return self.cloud(step, ANYWHERE, &[Aspect::NewAccounts], Reason::Touched);
            }
        };
        let old = self.during(step).account(name);
        // `useradd` makes it or fails. An agent takes an account that is there.
        let is_new = !step.is_declared() || old.exists.granting(Weight::Failure) == Some(&false);
        let mut state = if is_new {
            self.new_account(step, name, account)
        } else {
            old
        };
        if !is_new {
            state.exists.set(step, Some(true));
            if step.stage.is_ignitions() {
                account
                    .shell
                    .iter()
                    .for_each(|shell| state.shell = Known::set_by(step, text(shell)));
                account
                    .listed_home
                    .iter()
                    .for_each(|home| state.home = Known::set_by(step, text(home)));
                let joined = Groups::default().changed(Membership::Joins, &account.groups);
                state.groups = Known::set_by(step, joined);
                (state.uid, state.primary_group) = Default::default();
            }
        }
        let home = state.home.value.clone();
        self.accounts.put(name, step, state);
        if is_new {
            self.make_home(step, name, account, home.as_deref());
        }
        self.give_keys(step, name, &account.credentials);
        if !account.sudo.is_empty() {
            self.cloud(
                step,
                "/etc/sudoers.d/90-cloud-init-users",
                &super::OF_FILES,
                Reason::Touched,
            );
        }
    }

    fn new_account(&mut self, step: &Step, name: &str, account: &Account) -> AccountState {
        let moment = self.during(step);
        let has_own_group = account
            .has_own_group
            .known()
            .zip(moment.on_all_images(|image| image.has_user_groups));
        let has_own_group = has_own_group.map(|(&is_asked, is_usual)| is_asked && is_usual);
        let has_own_defaults = moment.has_changed(USERADDS_DEFAULTS);
        let usual_home = moment
            .on_all_images(|image| image.homes)
            .filter(|_| !has_own_defaults)
            .map(|homes| format!("{homes}/{name}").into());
        let usual_shell = moment
            .on_all_images(|image| image.login_shell)
            .flatten()
            .map(Rc::from);
        let primary_group = match &account.primary_group {
            Some(group) => group_name(group),
            // The images that have no such groups are few, and SUSE's.
            None => (has_own_group != Some(false) && account.has_own_group.known() == Some(&true))
                .then(|| name.into()),
        };
        let usually = has_own_group
            .is_none()
            .then(Doubt::of_image)
            .filter(|_| account.primary_group.is_none() && self.is_stock);
        if account.primary_group.is_none() && primary_group.is_some() {
            let group = GroupState {
                exists: Known::set_by(step, Some(true)).doubted(usually.as_ref()),
                ..GroupState::default()
            };
            self.groups.put(name, step, group);
        } else if account.has_own_group.known().is_none() {
            self.groups.put(name, step, GroupState::default());
        }
        let mut groups = Groups::default().changed(Membership::Only, &account.groups);
        groups
            .iter_mut()
            .for_each(|groups| groups.are_all &= !account.is_default);
        let is_usual = !account.is_default && !has_own_defaults;
        self.ids.extend(account.uid.known().copied().flatten());
        AccountState {
            exists: Known::set_by(step, Some(true)),
            home: Known::set_by(step, account.listed_home.as_ref().map_or(usual_home, text)),
            shell: Known::set_by(
                step,
                account
                    .shell
                    .as_ref()
                    .map_or(usual_shell.filter(|_| is_usual), text),
            ),
            uid: Known::set_by(step, account.uid.known().copied().flatten()),
            primary_group: Known::set_by(step, primary_group).doubted(usually.as_ref()),
            groups: Known::set_by(step, groups),
        }
    }

    fn make_home(&mut self, step: &Step, name: &str, account: &Account, listed: Option<&str>) {
        let usual = format!("/home/{name}");
        let home = listed
            .or(account.listed_home.is_none().then_some(&usual))
            .and_then(GuestPath::new);
        let Some((home, path)) =
            home.and_then(|home| Some((home.clone(), self.during(step).resolve(&home, false)?)))
        else {
            return self.cloud(step, ANYWHERE, &[Aspect::Arrival], Reason::Program);
        };
        let old = self.during(step).node(&path);
        match account.home.known() {
            Some(Home::Without(_)) => return,
            // One that is there is left as it is.
            _ if old.exists.granting(Weight::Failure) == Some(&true) => return,
            Some(_)
                if old.is_free()
                    && self
                        .during(step)
                        .file(&home.parent())
                        .is(FileKind::Directory) => {}
            _ => {
                let top = home
                    .parents()
                    .find(|above| self.during(step).node(above).exists.value != Some(true));
                return self.cloud(
                    step,
                    top.unwrap_or(&path),
                    &[Aspect::Arrival],
                    Reason::Touched,
                );
            }
        }
        let mut node = self.new_node(step, &path, FileKind::Directory, Some(&old));
        node.mode = node.mode.then(step, |_| Some(Mode::partly(0o700, 0o1722)));
        node.user = node.user.then(step, |_| Some(name.into()));
        node.group = self
            .during(step)
            .account(name)
            .primary_group
            .doubted(node.user.doubts.heaviest());
        node.origin = node.origin.then(step, |_| Some(Origin::Skeleton));
        self.put(
            step,
            Place {
                path: &path,
                name: home.as_str(),
            },
            node,
        );
    }

    pub(super) fn give_login(&mut self, step: &Step, login: &Login) {
        self.cloud(step, "/etc/shadow", &[Aspect::Contents], Reason::Touched);
        if let Some(User::Named(name)) = login.user.known() {
            self.give_keys(step, name, &login.credentials);
        }
    }

    /// Ignition's images keep such keys in a folder of their own, and not all in the same.
    fn give_keys(&mut self, step: &Step, name: &str, credentials: &[Credential]) {
        if credentials
            .iter()
            .all(|credential| credential.kind.is_password())
        {
            return;
        }
        let account = self.during(step).account(name);
        let home = account
            .home
            .value
            .and_then(|home| GuestPath::new(&home))
            .or(GuestPath::new(&format!("/home/{name}")));
        let Some(folder) = home.and_then(|home| home.join(".ssh")) else {
            return;
        };
        let path = self.during(step).place_of(&folder);
        let are_given = credentials
            .iter()
            .all(|key| key.kind == CredentialKind::PublicKey || key.kind.is_password());
        if step.stage.is_ignitions()
            || !are_given
            || !self
                .during(step)
                .file(&folder.parent())
                .is(FileKind::Directory)
        {
            return self.cloud(step, &path, &super::OF_FILES, Reason::Touched);
        }
        for (end, mode) in [("", 0o700), ("/authorized_keys", 0o600)] {
            let (path, shown) = (format!("{path}{end}"), format!("{}{end}", folder.as_str()));
            let place = Place {
                path: &path,
                name: &shown,
            };
            let is_new = self.during(step).node(&path).is_free();
            match end {
                "" => self.make_folder(step, place, Some(Existing::Kept)),
                _ => self.write(step, place, &Content::Unknown, Some(Existing::Replaced)),
            }
            let mut node = self.during(step).node(&path);
            node.mode = node.mode.then(step, |_| is_new.then_some(Mode::of(mode)));
            node.user = node.user.then(step, |_| is_new.then(|| name.into()));
            node.group = account
                .primary_group
                .then(step, |group| is_new.then(|| group.clone()));
            self.put(step, place, node);
        }
    }

    pub(super) fn add_group(&mut self, step: &Step, group: &Group) {
        self.touch_account_files(step);
        let Some(name) = group.name.as_str() else {
            return self.cloud(step, ANYWHERE, &[Aspect::NewAccounts], Reason::Touched);
        };
        let mut state = self.during(step).group(name);
        if state.exists.value != Some(true) {
            state.gid = Known::set_by(step, group.gid.known().copied().flatten());
        }
        state.exists.set(step, Some(true));
        self.groups.put(name, step, state);
        for member in &group.members {
            // cloud-init passes over one that does not exist yet.
            if member
                .as_str()
                .is_none_or(|member| self.during(step).account(member).exists.value != Some(false))
            {
                let groups = Some((Membership::Joins, vec![group.name.clone()]));
                self.change_account(
                    step,
                    &AccountChange {
                        groups,
                        ..AccountChange::of(member.clone())
                    },
                );
            }
        }
    }

    pub(super) fn change_account(&mut self, step: &Step, change: &AccountChange) {
        self.touch_account_files(step);
        let Some(name) = change.name.as_str() else {
            return self.cloud(step, ANYWHERE, &[Aspect::Accounts], Reason::Program);
        };
        let mut state = self.during(step).account(name);
        change
            .shell
            .iter()
            .for_each(|shell| state.shell.set(step, text(shell)));
        change
            .home
            .iter()
            .for_each(|home| state.home.set(step, text(home)));
        change
            .uid
            .iter()
            .for_each(|uid| state.uid.set(step, uid.known().copied()));
        change
            .primary_group
            .iter()
            .for_each(|group| state.primary_group.set(step, group_name(group)));
        if let Some((membership, names)) = &change.groups {
            state.groups = match state.groups.sure() {
                Some(groups) => Known::set_by(step, groups.changed(*membership, names)),
                None if state.groups.weight() == Weight::Failure => state
                    .groups
                    .then(step, |groups| groups.changed(*membership, names)),
                // What it joins now is sure, whatever else it is in.
                None => Known::set_by(step, Groups::default().changed(*membership, names)),
            };
        }
        self.accounts.put(name, step, state);
    }

    pub(super) fn delete_account(&mut self, step: &Step, name: &Fact<String>) {
        self.touch_account_files(step);
        // Its files are then a number's.
        self.cloud(step, ANYWHERE, &[Aspect::Owner], Reason::Program);
        let Some(name) = name.as_str() else {
            return self.cloud(step, ANYWHERE, &[Aspect::Accounts], Reason::Touched);
        };
        self.accounts.put(
            name,
            step,
            AccountState {
                exists: Known::set_by(step, Some(false)),
                ..AccountState::default()
            },
        );
        self.groups.put(name, step, GroupState::default());
    }

    pub(super) fn delete_group(&mut self, step: &Step, name: &Fact<String>) {
        self.touch_account_files(step);
        self.cloud(
            step,
            ANYWHERE,
            &[Aspect::Owner, Aspect::Accounts],
            Reason::Program,
        );
        if let Some(name) = name.as_str() {
            self.groups.put(
                name,
                step,
                GroupState {
                    exists: Known::set_by(step, Some(false)),
                    ..GroupState::default()
                },
            );
        }
    }
}
