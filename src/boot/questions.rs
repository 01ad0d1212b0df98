//! Questions about a boot as a whole.

use super::guest::Answer;
use super::step::Step;
use super::{Boot, Guest};
use crate::boot::model::{Action, Content, Fields, GuestPath, Unit, UnitChange, Unknown};
use crate::payload::provider::Agent;
use crate::syntax::doc::Node;

/// An account or a group that is not there when a step needs it.
pub struct Absence<'a> {
    /// The later step of the payload that makes it.
    pub maker: Option<&'a Step>,
}

impl Boot {
    /// For the settings that only one agent has, which the model leaves as they are written.
    pub fn cloud_config(&self) -> Option<Fields<'_>> {
        (self.agent == Agent::CloudInit).then(|| Fields::of(&self.config))
    }

    pub fn ignition_config(&self) -> Option<&Node> {
        (self.agent == Agent::Ignition).then_some(&self.config)
    }

    /// `None` too if it takes in a config that is not known.
    pub fn complete_ignition_config(&self) -> Option<&Node> {
        if !self.is_complete() {
            return None;
        }
        self.ignition_config()
    }

    /// No config is left that we cannot see.
    pub fn is_complete(&self) -> bool {
        self.unknown_config().is_none()
    }

    pub fn unknown_config(&self) -> Option<&Step> {
        Some(&self.steps[self.at_end().index.unknown_configs.first_from(0)?])
    }

    /// Whether it is for one of these images: by what is said of it, or by the package manager that it is sure to run.
    pub fn is_for_family(&self, names: &[&str]) -> bool {
        let by_command = || {
            self.family_command()
                .is_some_and(|(_, images)| images.split(' ').all(|image| names.contains(&image)))
        };
        match self.guests.image {
            Some(image) => names.contains(&image.name),
            None => self.images.iter().all(|image| names.contains(&image.name)) || by_command(),
        }
    }

    /// The first command that is sure to run and that only one family of images has, with the names of those.
    pub fn family_command(&self) -> Option<(&Step, &'static str)> {
        let step = &self.steps[self.at_end().index.family_commands.first_from(0)?];
        Some((step, step.family()?))
    }

    pub fn lacks_account(&self, step: &Step, name: &str) -> Option<Absence<'_>> {
        let guest = self.before(step).on_usual_images();
        (step.is_reached() && guest.has_account(name) == Answer::No)
            .then(|| self.absence(guest, name))?
    }

    /// An image of one's own may have any account. So it takes a later step, or a named image, to show that one is missing.
    pub fn absence<'a>(&self, guest: Guest<'a>, name: &str) -> Option<Absence<'a>> {
        let maker = guest.next_maker_of(name);
        let is_left_out =
            guest.is_default_users_name(name) && guest.has_default_user() == Answer::No;
        let is_stock = self.is_image_named() || self.agent == Agent::Ignition;
        (maker.is_some() || is_left_out || is_stock).then(|| Absence {
            maker: maker.filter(|maker| maker.is_asked_for()),
        })
    }

    /// The directory in `path` that is a link on every image, and where it leads.
    pub fn link_in(&self, path: &GuestPath) -> Option<(&'static str, &'static str)> {
        let (first, others) = self.images.split_first()?;
        let link = first
            .linked_directories
            .iter()
            .find(|(link, _)| path.is_within(link))?;
        others
            .iter()
            .all(|image| image.linked_directories.contains(link))
            .then_some(*link)
    }

    pub fn resolved(&self, path: &GuestPath) -> String {
        match self.link_in(path) {
            Some((link, target)) => path.as_str().replacen(link, target, 1),
            None => path.as_str().into(),
        }
    }

    /// Those of Ignition's units and drop-ins.
    pub fn unit_texts(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Unit(Unit {
                change:
                    UnitChange::Write {
                        content: Content::Text(text),
                        ..
                    },
                ..
            }) => text.as_str(),
            _ => None,
        })
    }

    pub fn drop_ins_of(&self, unit: &str) -> usize {
        self.at_end()
            .index
            .drop_ins
            .get(unit)
            .before(self.steps.len())
            .len()
    }

    pub fn has_drop_in(&self, unit: &str) -> bool {
        self.drop_ins_of(unit) > 0
    }

    /// Whether the payload touches the unit's file or adds a drop-in.
    pub fn has_edited_unit(&self, unit: &str) -> bool {
        self.has_drop_in(unit)
            || self
                .at_end()
                .index
                .unit_files
                .get(unit)
                .first_from(0)
                .is_some()
    }

    pub fn unknowns(&self) -> impl Iterator<Item = (&Step, &Unknown)> {
        self.each(|action| match action {
            Action::Unknown(what) => Some(what),
            _ => None,
        })
    }
}
