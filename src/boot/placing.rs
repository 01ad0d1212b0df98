//! Where one more file fits into a boot: when it can be written, and which folders come with it.
//!
//! The answers shape a payload's bytes, so none of them depends on which image it is.

use super::images::IMAGES;
use super::{Answer, Boot, Guest, Step};
use crate::agent::unix_path;
use crate::boot::model::{Action, Fact, GuestPath, Home, RequestedBy, Unit, UnitChange, User};

/// What cloud-init does before `write_files`.
const BEFORE_FILES: [&str; 4] = ["user-data", "boothooks", "seed_random", "bootcmd"];
/// The images ship no folders in these.
const LEFT_EMPTY: [&str; 7] = [
    "/opt", "/srv", "/mnt", "/var/opt", "/var/srv", "/var/mnt", "/var/www",
];

/// When cloud-init can write a file.
#[derive(Default)]
pub struct Turn<'a> {
    pub is_deferred: bool,
    /// A command makes its owner, so the file can get that only after the scripts.
    pub is_owned_last: bool,
    /// A step between that command and the end, which may need the file to have its owner by then.
    pub too_soon: Option<&'a Step>,
    /// The home that it lies in, with its account, where a command makes that account.
    pub late_home: Option<(&'a str, &'a str)>,
}

impl Boot {
    /// `names` are the file's user and group.
    pub fn turn_of<'a>(&'a self, path: &'a GuestPath, names: [Option<&str>; 2]) -> Turn<'a> {
        let first = self
            .steps
            .partition_point(|step| BEFORE_FILES.contains(&step.module));
        let guest = self.at(first);
        let mut turn = Turn::default();
        let mut commands = Vec::new();
        for (name, has) in names
            .into_iter()
            .zip([Guest::has_account, Guest::has_group])
        {
            let Some(name) = name.filter(|name| *name != "root" && has(guest, name) != Answer::Yes)
            else {
                continue;
            };
            let maker = guest.next_maker_of(name);
            commands.extend(maker.filter(|maker| maker.requested_by == RequestedBy::Command));
            // A package may bring any account.
            turn.is_deferred |= maker.is_some() || !is_shipped(name);
        }
        let last = commands.into_iter().max_by_key(|maker| maker.number);
        turn.is_owned_last = last.is_some();
        turn.too_soon = last.and_then(|maker| self.next_program_after(maker));
        for parent in path.parents() {
            let account = guest.next_account_at(parent);
            let is_a_home = parent
                .rsplit_once('/')
                .is_some_and(|(above, _)| above == "/home");
            turn.is_deferred |=
                is_a_home || account.is_some() || guest.next_mount_at(parent).is_some();
            if let Some((maker, name)) = account
                && maker.requested_by == RequestedBy::Command
            {
                turn.late_home = Some((parent, name));
            }
        }
        turn
    }

    /// The first that may read any file.
    fn next_program_after(&self, maker: &Step) -> Option<&Step> {
        let may_need_it = |step: &&Step| match &step.action {
            Action::Unknown(_) | Action::Package(_) | Action::Touch(_) => true,
            Action::Unit(Unit { change, .. }) => {
                matches!(change, UnitChange::Start | UnitChange::Reload)
            }
            _ => false,
        };
        self.steps[maker.number + 1..].iter().find(may_need_it)
    }

    /// The home that the payload gives an account, where that is not the usual one.
    pub fn home_of(&self, name: &str) -> Option<&GuestPath> {
        self.accounts()
            .find_map(|(_, account)| match (&account.user, &account.home) {
                (Fact::Known(User::Named(own), _), Fact::Known(Home::At(home), _))
                    if own == name =>
                {
                    Some(home)
                }
                _ => None,
            })
    }
}

fn is_shipped(name: &str) -> bool {
    let mut images = IMAGES.iter();
    images.any(|image| image.accounts.has(name) || image.groups.has(name))
}

/// The folders above a file of `user` that are sure to be new. cloud-init gives new folders the file's owner, and
/// Ignition does that only for those that it is told of.
pub fn new_folders<'a>(path: &'a GuestPath, user: &str, home: Option<&GuestPath>) -> Vec<&'a str> {
    let homes = [format!("/home/{user}"), format!("/var/home/{user}")];
    let homes = homes
        .iter()
        .map(String::as_str)
        .chain(home.map(GuestPath::as_str));
    let Some(top) = homes.chain(LEFT_EMPTY).find(|top| path.is_within(top)) else {
        let own = ["/etc", "/var/lib", "/var/log"].map(|folder| format!("{folder}/{user}"));
        let is_own = |parent: &&str| own.iter().any(|top| unix_path::is_within(parent, top));
        return path.parents().filter(is_own).collect();
    };
    path.parents()
        .filter(|parent| parent.len() > top.len())
        .collect()
}
