//! Packages, and what they may bring.

use super::accounts::GroupState;
use super::clouds::{ANYWHERE, Aspect, OF_FILES};
use super::files::{FileKind, Node};
use super::known::Known;
use super::{Machine, Moment};
use crate::boot::model::{Doubt, Fact, Package, Reason, Weight};
use crate::boot::step::Step;
use crate::boot::stock;

impl Machine {
    pub(super) fn bring_packages(&mut self, step: &Step) {
        use Aspect::*;
        self.cloud(
            step,
            ANYWHERE,
            &[Unpacking, NewAccounts, NewPackages],
            Reason::Package,
        );
    }

    /// A package, or a unit that is not the payload's, may bring anything under its own name.
    pub(super) fn bring_namesakes(&mut self, step: &Step, name: &str) {
        for word in stock::telling_words(name) {
            self.cloud(
                step,
                word,
                &[Aspect::Arrival, Aspect::NewAccounts, Aspect::NewPackages],
                Reason::Touched,
            );
        }
    }

    pub(super) fn install(&mut self, step: &Step, package: &Package) {
        self.bring_packages(step);
        let Some(given) = package.name.as_str() else {
            return self.cloud(
                step,
                ANYWHERE,
                &[Aspect::Unpacking, Aspect::NewAccounts],
                Reason::Program,
            );
        };
        let name = given.split('=').next().unwrap_or(given);
        let is_a_name = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte));
        let is_on_record =
            !package.is_apart && is_a_name && !name.ends_with(".deb") && !name.ends_with(".rpm");
        let brought = stock::brought_by(name).filter(|_| is_on_record);
        let is_debian = self
            .images
            .iter()
            .any(|image| matches!(image.name, "debian" | "ubuntu"));
        let folders = brought.iter().flat_map(|brought| {
            brought
                .folders
                .iter()
                .chain(brought.debian_folders.iter().filter(|_| is_debian))
        });
        for path in folders {
            self.cloud(step, path, &[Aspect::Arrival], Reason::Touched);
            if self.during(step).node(path).exists.sure() != Some(&true) {
                let usually = Doubt::of_image();
                let (exists, kind) = (
                    Known::set_by(step, Some(true)),
                    Known::set_by(step, Some(FileKind::Directory)),
                );
                self.files.put(
                    path,
                    step,
                    Node {
                        exists: exists.doubted(Some(&usually)),
                        kind: kind.doubted(Some(&usually)),
                        ..Node::default()
                    },
                );
            }
        }
        for group in brought.iter().flat_map(|brought| brought.groups.iter()) {
            self.groups.put(
                group,
                step,
                GroupState {
                    exists: Known::set_by(step, Some(true)),
                    ..GroupState::default()
                },
            );
        }
        self.bring_namesakes(step, given.rsplit('/').next().unwrap_or(given));
        if is_on_record {
            let mut state = self.during(step).package(name);
            state.set(step, Some(true));
            let is_an_alias = stock::is_an_alias_for_rpm(name)
                && self
                    .images
                    .iter()
                    .any(|image| !matches!(image.name, "debian" | "ubuntu"));
            let state = state.doubted(
                is_an_alias
                    .then(|| Doubt::at(Reason::Touched, &step.span))
                    .as_ref(),
            );
            self.packages.put(name, step, state);
        }
    }

    pub(super) fn remove_package(&mut self, step: &Step, name: &Fact<String>) {
        // What depends on it goes too.
        self.cloud(step, ANYWHERE, &[Aspect::Packages], Reason::Touched);
        let Some(name) = name.as_str() else {
            return;
        };
        self.bring_namesakes(step, name);
        for word in stock::telling_words(name) {
            self.cloud(step, &format!("/etc/{word}"), &OF_FILES, Reason::Touched);
        }
        self.packages
            .put(name, step, Known::set_by(step, Some(false)));
    }
}

impl<'a> Moment<'a> {
    /// An image may have any package, so only the payload's own are known.
    pub fn package(self, name: &str) -> Known<bool> {
        let Some(stored) = self.machine.packages.before(name, self.now) else {
            return Known::default();
        };
        let aspect = if stored.value == Some(true) {
            Aspect::Packages
        } else {
            Aspect::NewPackages
        };
        self.machine
            .clouds
            .over([ANYWHERE], self.now)
            .on(stored, self.now, &[aspect])
    }

    pub fn packages(self) -> impl Iterator<Item = (&'a str, Known<bool>)> {
        self.machine
            .packages
            .starting_with("", self.now)
            .map(move |(name, _)| (name, self.package(name)))
    }

    /// Whether a package with a word of this name has been installed.
    pub fn has_namesake(self, name: &str) -> bool {
        self.machine
            .clouds
            .over(stock::telling_words(name), self.now)
            .since(0, &[Aspect::NewPackages])
            .is_some()
    }

    /// The heaviest doubt that the machine has only its image's programs.
    pub fn other_programs(self) -> Weight {
        let over = self.machine.clouds.over([ANYWHERE], self.now);
        over.since(0, &[Aspect::NewPackages])
            .map_or(Weight::None, |doubt| doubt.reason.weight())
    }
}
