//! What a change of mode or owner does to the files.

use super::Machine;
use super::clouds::Aspect;
use super::file_changes::{Place, SET_GROUP, SET_USER};
use super::files::{FileKind, Node};
use super::known::Known;
use crate::boot::model::{Change, Fact, File, Owner, Reason, Weight};
use crate::boot::step::Step;
use crate::boot::stock;
use crate::syntax::chmod::Mode;

impl Machine {
    pub(super) fn give_attributes(&mut self, step: &Step, place: Place, file: &File) {
        if file.owner.is_none() && file.mode.is_none() && !matches!(file.change, Change::Mode(_)) {
            return;
        }
        let mut node = self.during(step).node(place.path);
        if !file.is_made()
            && file
                .path
                .known()
                .is_some_and(|path| path.as_str() == place.name)
            && node.exists.granting(Weight::Failure) != Some(&true)
        {
            // The command has found it.
            node = Node {
                name: node.name,
                exists: Known::set_by(step, Some(true)),
                ..Node::default()
            };
        }
        self.give_owner(step, &mut node, file.owner.as_ref());
        let is_folder = node.kind.value == Some(FileKind::Directory);
        match (&file.change, &file.mode) {
            _ if node.kind.value == Some(FileKind::Symlink) => {}
            (Change::Mode(text), _) => {
                let change = |old: Mode| old.changed(text.as_str()?, is_folder, step.runner.umask);
                // A number leaves nothing of the old mode to doubt, but for a folder's setgid bit, which is taken to be off.
                let (anew, from_old) = (
                    change(Mode::partly(0, SET_USER | SET_GROUP)),
                    node.mode.value.and_then(change),
                );
                match anew.and_then(Mode::exact) {
                    Some(_)
                        if !is_folder
                            || from_old.and_then(Mode::exact).is_none()
                            || from_old == anew =>
                    {
                        node.mode.set(step, anew)
                    }
                    _ if node.mode.granting(Weight::Failure).is_none() => {
                        node.mode = Known::set_by(step, anew)
                    }
                    _ => node.mode = node.mode.then(step, |_| from_old),
                }
            }
            (_, Some(mode)) => {
                let inherited = node.mode.value.filter(|old| {
                    is_folder && !step.is_declared() && old.has_any(SET_GROUP) == Some(true)
                });
                node.mode.set(
                    step,
                    mode.known()
                        .map(|&bits| Mode::of(bits).with(inherited.map_or(0, |_| SET_GROUP))),
                );
            }
            // The kernel takes these bits from a program that changes hands.
            (Change::Owner { .. }, _)
                if !is_folder
                    && node
                        .mode
                        .value
                        .is_some_and(|mode| mode.has_any(SET_USER | SET_GROUP) == Some(true)) =>
            {
                let lost = |mode: &Mode| {
                    SET_USER
                        | if mode.has_any(0o010) == Some(true) {
                            SET_GROUP
                        } else {
                            0
                        }
                };
                node.mode = node.mode.then(step, |mode| Some(mode.without(lost(mode))));
            }
            _ => {}
        }
        self.put(step, place, node);
    }

    pub(super) fn give_attributes_below(&mut self, step: &Step, folder: &str, file: &File) {
        let aspect = if file.owner.is_some() {
            Aspect::Owner
        } else {
            Aspect::Mode
        };
        let below = self.visit(step, folder);
        let nodes = Vec::from_iter(
            below
                .iter()
                .map(|path| (path, self.during(step).node(path))),
        );
        for (path, _) in nodes
            .iter()
            .filter(|(_, node)| node.exists.value != Some(false))
        {
            self.give_attributes(step, Place { path, name: path }, file);
        }
        // The image's own files there are not listed.
        if matches!(
            stock::at(folder, &self.images),
            stock::Shipped::Folder | stock::Shipped::UsualFolder
        ) {
            self.cloud(step, folder, &[aspect], Reason::Touched);
        }
    }

    pub(super) fn give_owner(&self, step: &Step, node: &mut Node, owner: Option<&Fact<Owner>>) {
        let Some(owner) = owner else {
            return;
        };
        let Some(Owner { user, group }) = owner.known() else {
            return (node.user, node.group) =
                (Known::set_by(step, None), Known::set_by(step, None));
        };
        let name = |given: &str| match given.parse::<u32>() {
            Ok(0) => Some("root".into()),
            _ => Some(given.into()),
        };
        if let Some(user) = user.as_deref().or(step
            .is_declared()
            .then_some("root")
            .filter(|_| !step.stage.is_ignitions()))
        {
            node.user.set(step, name(user));
        }
        match group.as_deref() {
            Some(group) => node.group.set(step, name(group)),
            None if user.is_none() && step.is_declared() && !step.stage.is_ignitions() => {
                node.group.set(step, name("root"))
            }
            None => {}
        }
    }
}
