//! The guest at one point of its boot.

use super::images::Image;
use super::index::{Index, Numbers};
use super::machine::{Known, Moment};
use super::step::Step;
use crate::boot::model::{Action, Change, File, GuestPath, Unit, UnitChange, Weight};
use crate::source::limits::Budget;

/// A longer one is not read for each command that names it.
const LONGEST_UNIT: usize = 16 << 10;

/// Rules match on `Yes` or `No`. It is never a `bool`, so that none can forget `Maybe`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Maybe,
}

impl Answer {
    fn known(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }

    fn maybe_if(is_possible: bool) -> Self {
        if is_possible { Self::Maybe } else { Self::No }
    }
}

#[derive(Clone, Copy)]
pub struct Guest<'a> {
    pub(super) steps: &'a [Step],
    pub(super) index: &'a Index,
    pub machine: Moment<'a>,
    /// The number of the first step that has not run.
    pub(super) now: usize,
    pub(super) images: &'a [&'static Image],
    /// The images are as their makers ship them. Otherwise they may hold anything more.
    pub(super) are_usual: bool,
}

/// What the image brings.
impl<'a> Guest<'a> {
    /// The narrower question, whose answers support a warning and no more.
    pub fn on_usual_images(self) -> Self {
        Self {
            are_usual: true,
            ..self
        }
    }

    /// The usual build of one image.
    pub fn on(self, image: &'a &'static Image) -> Self {
        Self {
            images: std::slice::from_ref(image),
            ..self.on_usual_images()
        }
    }

    /// `Maybe` where the images differ.
    fn by_images(self, ask: impl Fn(&Image) -> Answer) -> Answer {
        let mut answers = self.images.iter().map(|image| ask(image));
        match answers.next() {
            Some(Answer::No) if !self.are_usual => Answer::Maybe,
            Some(first) if answers.all(|answer| answer == first) => first,
            _ => Answer::Maybe,
        }
    }

    fn has_run(self, steps: &Numbers) -> bool {
        steps.last_before(self.now).is_some()
    }

    fn last(self, steps: &Numbers) -> Option<&'a Step> {
        steps
            .last_before(self.now)
            .map(|number| &self.steps[number])
    }

    /// On the usual images, a program is also taken to leave alone what it is not told of.
    fn answer(self, known: &Known<bool>) -> Answer {
        match (known.value, known.weight()) {
            (Some(true), Weight::None | Weight::Failure) => Answer::Yes,
            (Some(false), Weight::None | Weight::Image)
                if self.are_usual || known.step.is_some() =>
            {
                Answer::No
            }
            _ => Answer::Maybe,
        }
    }

    pub fn setter<T>(self, known: &Known<T>) -> Option<&'a Step> {
        self.steps.get(known.step?)
    }
}

/// Accounts and groups.
impl<'a> Guest<'a> {
    pub fn has_account(self, name: &str) -> Answer {
        self.answer(&self.machine.account(name).exists)
    }

    pub fn has_group(self, name: &str) -> Answer {
        self.answer(&self.machine.group(name).exists)
    }

    /// The step that has made a group by itself, and not with an account.
    pub fn group_maker(self, name: &str) -> Option<&'a Step> {
        let step = self.last(self.index.groups.get(name))?;
        (matches!(step.action, Action::Group(_)) && (step.is_reached() || step.is_declared()))
            .then_some(step)
    }

    /// Such a group can own files, but no account can join it.
    pub fn is_out_of_useradds_reach(self, group: &str) -> bool {
        let is_hidden = |image: &&Image| {
            image
                .joinable_groups
                .is_some_and(|joinable| image.groups.has(group) && !joinable.has(group))
        };
        !self.has_run(&self.index.unknown) && self.images.iter().all(is_hidden)
    }

    /// Whether cloud-init has a default user to give the top-level keys and password to. No command changes that.
    pub fn has_default_user(self) -> Answer {
        let index = self.index;
        let may_be_asked_for = [&index.unknown_configs, &index.unnamed_accounts]
            .iter()
            .any(|steps| steps.first_from(0).is_some());
        match index.default_user.first_from(0) {
            Some(number) if self.steps[number].is_certain() && !may_be_asked_for => Answer::Yes,
            made => Answer::maybe_if(made.is_some() || may_be_asked_for),
        }
    }

    /// Whether a step other than the one that makes the account has given it a password or a key.
    pub fn has_given_login_to(self, name: &str) -> Answer {
        match self.last(self.index.logins.get(name)) {
            Some(step) if step.is_certain() => Answer::Yes,
            last => Answer::maybe_if(
                last.is_some()
                    || self.has_run(&self.index.unnamed_logins)
                    || self.has_run(&self.index.unknown_configs),
            ),
        }
    }
}

/// Files.
impl<'a> Guest<'a> {
    /// The step that gave a file the text that it surely has.
    pub fn writer(self, path: &GuestPath) -> Option<(&'a Step, &'a File)> {
        let text = self.machine.file(path).text;
        text.sure()?;
        self.setter(&text)?.file()
    }

    pub fn has_file(self, path: &GuestPath) -> Answer {
        self.answer(&self.machine.entry(path).exists)
    }

    /// The step that wrote all of a unit's own file, and its text.
    pub fn unit_file(self, unit: &str) -> Option<(&'a Step, String)> {
        let step = self.last(self.index.unit_files.get(unit))?;
        let content = match &step.action {
            Action::Unit(Unit {
                change: UnitChange::Write { content, .. },
                ..
            }) => content,
            Action::File(file) if !file.is_addition() => match &file.change {
                Change::Write { content, .. } => content,
                _ => return None,
            },
            _ => return None,
        };
        Some((
            step,
            String::from_utf8(content.bytes(&mut Budget::of_bytes(LONGEST_UNIT))?)
                .ok()
                .filter(|text| text.len() < LONGEST_UNIT)?,
        ))
    }

    /// Whether the file that the image ships at `path` is still there. Few of an image's files are listed.
    pub fn has_shipped_file(self, path: &GuestPath) -> Answer {
        let is_touched = self.machine.is_named(path) || self.has_run(&self.index.unknown);
        self.by_images(|image| {
            match image.files.has(path.as_str()) || image.links.has(path.as_str()) {
                true if !is_touched => Answer::Yes,
                _ => Answer::Maybe,
            }
        })
    }

    /// The step that has left a file without an execute bit, unless a program that was not told of it has changed that.
    pub fn leaves_unexecutable(self, path: &GuestPath) -> Option<(&'a Step, &'a File)> {
        let node = self.machine.file(path);
        node.exists
            .granting(Weight::Failure)
            .filter(|exists| **exists)?;
        let is_executable = node.mode.granting(Weight::Failure)?.is_executable()?;
        self.setter(&node.mode).filter(|_| !is_executable)?.file()
    }

    pub fn is_read_only(self, path: &GuestPath) -> Answer {
        let mut places = path.parents().chain([path.as_str()]);
        if places.any(|place| self.has_run(self.index.mounts.get(place))) {
            return Answer::Maybe;
        }
        self.by_images(|image| Answer::known(image.is_read_only(path.as_str())))
    }
}
