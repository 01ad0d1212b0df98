//! What the steps after a given one will do. A finding about order names the step that comes too late.

use super::guest::Guest;
use super::index::Numbers;
use super::step::Step;
use crate::boot::model::{Action, File, GuestPath};

impl<'a> Guest<'a> {
    fn next(self, steps: &Numbers) -> Option<&'a Step> {
        steps.first_from(self.now).map(|number| &self.steps[number])
    }

    pub fn is_default_users_name(self, name: &str) -> bool {
        self.images
            .iter()
            .any(|image| image.default_users.has(name))
    }

    /// The next step that makes an account or group of this name. A package is taken to bring its namesakes.
    pub fn next_maker_of(self, name: &str) -> Option<&'a Step> {
        let index = self.index;
        let named = [&index.accounts, &index.groups, &index.packages]
            .map(|makers| self.next(makers.get(name)));
        let by_image = if self.is_default_users_name(name) {
            self.next(&index.images_user)
        } else {
            None
        };
        named
            .into_iter()
            .chain([by_image])
            .flatten()
            .min_by_key(|step| step.number)
    }

    /// The next step that makes an account with this home, and that account's name.
    pub fn next_account_at<'p>(self, home: &'p str) -> Option<(&'a Step, &'p str)>
    where
        'a: 'p,
    {
        if let Some(step) = self.next(self.index.homes.get(home))
            && let Action::Account(account) = &step.action
        {
            return Some((step, account.user.known()?.name()));
        }
        let name = home
            .strip_prefix("/home/")
            .filter(|name| self.is_default_users_name(name))?;
        Some((self.next(&self.index.images_user)?, name))
    }

    /// The next package that brings a program of this name.
    pub fn next_installer_of(self, program: &str) -> Option<&'a Step> {
        self.next(self.index.packages.get(program))
    }

    /// The next step that writes a unit's own file.
    pub fn next_writer_of_unit(self, unit: &str) -> Option<&'a Step> {
        self.next(self.index.unit_files.get(unit))
    }

    /// The next mount that a config asks for at this path, unless a command has mounted something there before.
    pub fn next_mount_at(self, path: &str) -> Option<&'a Step> {
        let mounts = self.index.mounts.get(path);
        let may_be_mounted = mounts
            .last_before(self.now)
            .or(self.index.any_mount.last_before(self.now))
            .is_some();
        self.next(mounts)
            .filter(|step| step.is_declared() && step.is_reached() && !may_be_mounted)
    }

    /// The next step that puts something at `path`.
    pub fn next_write_of(self, path: &GuestPath) -> Option<(&'a Step, &'a File)> {
        let step = self.next(self.index.made.get(path.as_str()))?;
        let Action::File(file) = &step.action else {
            return None;
        };
        Some((step, file))
    }

    /// Whether a later command gives `path` an owner, or gives one to a path that is not known.
    pub fn will_hand_over(self, path: &str) -> bool {
        self.next(self.index.owners.get(path))
            .or(self.next(&self.index.any_owner))
            .is_some()
    }
}
