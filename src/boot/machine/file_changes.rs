//! What a step does to the files.

use std::rc::Rc;

use super::Machine;
use super::clouds::{ANYWHERE, Aspect, OF_FILES};
use super::files::{FileKind, Node, Origin};
use super::known::Known;
use super::text::Before;
use crate::boot::model::{
    Change, Content, Copying, Depth, Doubt, Existing, Fact, File, Parents, Reason, Weight,
};
use crate::boot::step::Step;
use crate::boot::stock;
use crate::syntax::chmod::Mode;

pub(super) const SET_USER: u32 = 0o4000;
pub(super) const SET_GROUP: u32 = 0o2000;
/// Writing to these makes or changes accounts and groups.
const ACCOUNT_FILES: [&str; 2] = ["/etc/passwd", "/etc/group"];

/// A path as the machine keeps it, and as the payload names it.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub path: &'a str,
    pub name: &'a str,
}

impl Machine {
    pub(super) fn change_file(&mut self, step: &Step, file: &File) {
        let follows_link = match &file.change {
            Change::Write {
                content: Content::Edited(_),
                ..
            } => false,
            Change::Write { .. } | Change::Directory { .. } => {
                file.existing() != Some(Existing::Removed)
            }
            Change::Copy { manner, .. } => {
                matches!(manner, Copying::Plain | Copying::KeepingAttributes)
            }
            Change::Owner { follows_link } => *follows_link,
            Change::Mode(_) => true,
            Change::Link { .. } | Change::HardLink { .. } | Change::Remove { .. } => false,
        };
        let Some((name, path)) = file
            .path
            .known()
            .and_then(|name| Some((name, self.during(step).resolve(name, follows_link)?)))
        else {
            return self.change_unknown_file(step, file);
        };
        let is_redirected =
            follows_link && self.during(step).resolve(name, false).as_ref() != Some(&path);
        let place = Place {
            path: &path,
            name: if is_redirected { &path } else { name.as_str() },
        };
        if file.parents != Parents::Needed {
            self.make_parents(step, place, file);
        }
        match &file.change {
            Change::Write { content, existing } => {
                self.write(step, place, content, existing.known().copied())
            }
            Change::Directory { existing } => {
                self.make_folder(step, place, existing.known().copied())
            }
            Change::Link { target, .. } => {
                self.link(step, place, target.known().and_then(Option::as_deref))
            }
            Change::HardLink { target } => self.hard_link(step, place, target),
            Change::Copy { from, manner } => self.copy(step, place, from, *manner, file.depth),
            Change::Remove { .. } => self.remove(step, place),
            Change::Owner { .. } | Change::Mode(_) => {}
        }
        self.give_attributes(step, place, file);
        if file.depth == Depth::AllBelow
            && matches!(file.change, Change::Owner { .. } | Change::Mode(_))
        {
            self.give_attributes_below(step, &path, file);
        }
        if ACCOUNT_FILES.contains(&path.as_str()) && file.is_made() {
            self.cloud(
                step,
                ANYWHERE,
                &[Aspect::NewAccounts, Aspect::Accounts],
                Reason::Touched,
            );
        }
        self.note_unit_link(step, &path, file);
    }

    fn change_unknown_file(&mut self, step: &Step, file: &File) {
        use Aspect::*;
        let folder = file.within.as_ref().map_or_else(
            || ANYWHERE.into(),
            |folder| self.during(step).place_of(folder),
        );
        let (aspects, is_a_mere_write): (&[Aspect], _) = match &file.change {
            Change::Mode(_) => (&[Mode], false),
            Change::Owner { .. } => (&[Owner], false),
            Change::Remove { .. } => (&[Removal], false),
            Change::Directory { .. } if file.mode.is_none() && file.owner.is_none() => {
                (&[Arrival], true)
            }
            Change::Write { .. } if file.mode.is_none() => (&[Arrival, Contents], true),
            _ => (&OF_FILES, false),
        };
        // The folder itself is not among what a pattern or a variable in it stands for.
        let own = self.during(step).node(&folder);
        self.cloud(
            step,
            &folder,
            aspects,
            if is_a_mere_write {
                Reason::Program
            } else {
                Reason::Touched
            },
        );
        if own.name.is_some() {
            let stamp = Some(step.number);
            let Node {
                exists,
                kind,
                mode,
                user,
                group,
                ..
            } = own.clone();
            let (exists, kind) = (
                Known {
                    step: stamp,
                    ..exists
                },
                Known {
                    step: stamp,
                    ..kind
                },
            );
            let node =
                if file.depth == Depth::AllBelow && !matches!(file.change, Change::Remove { .. }) {
                    Node {
                        exists,
                        kind,
                        ..own
                    }
                } else {
                    let (mode, user, group) = (
                        Known {
                            step: stamp,
                            ..mode
                        },
                        Known {
                            step: stamp,
                            ..user
                        },
                        Known {
                            step: stamp,
                            ..group
                        },
                    );
                    Node {
                        exists,
                        kind,
                        mode,
                        user,
                        group,
                        ..own
                    }
                };
            self.files.put(&folder, step, node);
        }
        if let Change::Copy {
            from: Fact::Known(from, _),
            manner: Copying::Moving,
        } = &file.change
            && let Some(path) = self.during(step).resolve(from, false)
        {
            self.remove(
                step,
                Place {
                    path: &path,
                    name: from.as_str(),
                },
            );
        }
    }

    pub(super) fn put(&mut self, step: &Step, place: Place, node: Node) {
        let name = node.name.or_else(|| Some(place.name.into()));
        if node.kind.value == Some(FileKind::Symlink) {
            self.links.insert(place.path.into());
        }
        self.files.put(place.path, step, Node { name, ..node });
    }

    /// What `step` makes where nothing is. `old` is why nothing is taken to be there.
    pub(super) fn new_node(
        &self,
        step: &Step,
        path: &str,
        kind: FileKind,
        old: Option<&Node>,
    ) -> Node {
        let doubt = old
            .and_then(|old| old.exists.doubts.heaviest())
            .and_then(|doubt| match doubt.reason.weight() {
                Weight::Program => Some(Doubt {
                    reason: Reason::MadeEarlier,
                    ..doubt.clone()
                }),
                weight => (weight > Weight::Program).then(|| doubt.clone()),
            });
        let doubt = doubt.as_ref();
        let parent = self
            .files
            .before(&path[..path.rfind('/').unwrap_or(0)], usize::MAX);
        let parent = parent.filter(|parent| {
            parent
                .mode
                .value
                .is_some_and(|mode| mode.has_any(SET_GROUP) == Some(true))
        });
        let mode = match kind {
            FileKind::File => Mode::of(0o666).under(step.runner.umask),
            FileKind::Directory => Mode::of(0o777)
                .under(step.runner.umask)
                .with(parent.map_or(0, |_| SET_GROUP)),
            FileKind::Symlink => Mode::of(0o777),
        };
        let group = match (parent, step.runner.user.as_deref()) {
            (Some(parent), _) => parent
                .group
                .seen_from(step.number)
                .doubted(parent.mode.seen_from(step.number).doubts.heaviest()),
            (None, _) if step.runner.has_other_group => Known::default(),
            (None, Some("root")) => Known::of_image(Some("root".into())),
            (None, Some(user)) => self.during(step).account(user).primary_group,
            (None, None) => Known::default(),
        };
        Node {
            exists: Known::set_by(step, Some(true)),
            kind: Known::set_by(step, Some(kind)).doubted(doubt),
            mode: Known::set_by(step, Some(mode))
                .doubted(doubt)
                .doubted(parent.and(group.doubts.heaviest())),
            user: Known::set_by(step, step.runner.user.clone()).doubted(doubt),
            group: group.then(step, |name| Some(name.clone())).doubted(doubt),
            origin: Known::set_by(step, (kind == FileKind::Directory).then_some(Origin::Empty))
                .doubted(doubt),
            ..Node::default()
        }
    }

    /// What is at a path once `step` has made sure that something of this kind is.
    pub(super) fn made(&self, step: &Step, path: &str, kind: FileKind, old: Node) -> Node {
        if old.is_free() {
            return self.new_node(step, path, kind, Some(&old));
        }
        let mut node = old;
        if node.exists.value != Some(true) {
            node = Node {
                name: node.name,
                ..Node::default()
            };
        }
        node.exists.set(step, Some(true));
        if !stock::may_be_a_link(path) {
            node.kind.set(step, Some(kind));
        }
        node
    }

    pub(super) fn make_parents(&mut self, step: &Step, place: Place, file: &File) {
        let is_there = |machine: &Self, path: &str| {
            machine.during(step).node(path).exists.sure() == Some(&true)
        };
        let ends = Vec::from_iter(
            place
                .path
                .rmatch_indices('/')
                .map(|(at, _)| at)
                .take_while(|&at| at > 0 && !is_there(self, &place.path[..at])),
        );
        for end in ends.into_iter().rev() {
            let path = &place.path[..end];
            let old = self.during(step).node(path);
            let (is_new, is_there) = (old.is_free(), old.exists.value == Some(true));
            let mut node = self.made(step, path, FileKind::Directory, old);
            if file.parents == Parents::MadeForOwner && !is_there {
                // Some releases of cloud-init leave them to root.
                self.give_owner(step, &mut node, file.owner.as_ref().filter(|_| is_new));
                let doubt = (!self.is_stock).then(Doubt::of_image);
                for name in [&mut node.user, &mut node.group]
                    .into_iter()
                    .filter(|name| name.value.as_deref() != Some("root"))
                {
                    *name = name.clone().doubted(doubt.as_ref());
                }
            }
            if file.parents == Parents::MadeOpen && is_new {
                node.mode = node
                    .mode
                    .then(step, |mode| Some(mode.with(0o755).without(0o022)));
            }
            let name = place
                .name
                .strip_suffix(&place.path[end..])
                .filter(|name| !name.is_empty());
            node.name = node
                .name
                .or_else(|| is_new.then(|| name.unwrap_or(path).into()));
            self.files.put(path, step, node);
        }
    }

    pub(super) fn write(
        &mut self,
        step: &Step,
        place: Place,
        content: &Content,
        existing: Option<Existing>,
    ) {
        let old = self.during(step).node(place.path);
        let is_edit = matches!(content, Content::Edited(_));
        let (before, doubt) = match existing {
            Some(Existing::Kept) | None if old.is_free() => (
                Before::Nothing,
                self.new_node(step, place.path, FileKind::File, Some(&old))
                    .kind
                    .doubts,
            ),
            Some(Existing::Kept) | None => match old
                .text
                .granting(Weight::Failure)
                .filter(|_| old.exists.granting(Weight::Failure).is_some())
            {
                // What is added last is there, whatever a program has done to the rest.
                Some(text) if is_edit || old.text.weight() != Weight::Program => {
                    (Before::Text(*text), old.text.doubts.clone())
                }
                _ => (Before::OtherLines, Default::default()),
            },
            _ => (Before::Nothing, Default::default()),
        };
        let (before, doubt) = match doubt.heaviest() {
            Some(doubt)
                if doubt.reason == Reason::MadeEarlier
                    && !is_edit
                    && !matches!(content, Content::Nothing)
                    && old.is_free() =>
            {
                (Before::OtherLines, None)
            }
            doubt => (before, doubt),
        };
        let text = existing.map(|_| self.texts.add(before, content, &step.span));
        let is_anew = matches!(existing, Some(Existing::Removed | Existing::Refused));
        let mut node = match old {
            _ if is_anew => self.replace(step, place, FileKind::File),
            // `sed -i` puts a file in the place of a link.
            old if is_edit && old.kind.value == Some(FileKind::Symlink) => Node {
                exists: old.exists,
                ..Node::default()
            },
            old => self.made(step, place.path, FileKind::File, old),
        };
        node.text = Known::set_by(step, text).doubted(doubt);
        self.put(step, place, node);
    }

    /// A new node, in the place of whatever is there.
    pub(super) fn replace(&mut self, step: &Step, place: Place, kind: FileKind) -> Node {
        let old = self.during(step).node(place.path);
        if old.kind.value == Some(FileKind::Directory) {
            self.remove(step, place);
        }
        let mut node = self.new_node(step, place.path, kind, None);
        node.exists = old.exists;
        node.exists.set(step, Some(true));
        node
    }

    pub(super) fn make_folder(&mut self, step: &Step, place: Place, existing: Option<Existing>) {
        let old = self.during(step).node(place.path);
        let node = match existing {
            Some(Existing::Removed) => self.replace(step, place, FileKind::Directory),
            // Ignition takes a folder that is there, and `mkdir` does not.
            Some(Existing::Refused) if !step.is_declared() => {
                self.new_node(step, place.path, FileKind::Directory, None)
            }
            _ => self.made(step, place.path, FileKind::Directory, old),
        };
        self.put(step, place, node);
    }

    pub(super) fn link(&mut self, step: &Step, place: Place, target: Option<&str>) {
        let mut node = self.replace(step, place, FileKind::Symlink);
        node.target = Known::set_by(step, target.map(Rc::from));
        // Some releases of Ignition give a link the owner of its target.
        if step.is_declared() && target != Some("/dev/null") {
            (node.user, node.group) = (Known::set_by(step, None), Known::set_by(step, None));
        }
        self.put(step, place, node);
    }

    /// The named paths below a folder. Once too many have been visited there are none, and the tree is clouded.
    pub(super) fn visit(&mut self, step: &Step, folder: &str) -> Vec<String> {
        let below = if self.visits_left > 0 {
            self.during(step).named_below(folder)
        } else {
            Vec::new()
        };
        if self.visits_left <= below.len() {
            self.visits_left = 0;
            self.cloud(step, folder, &OF_FILES, Reason::Touched);
            return Vec::new();
        }
        self.visits_left -= below.len();
        below
    }

    pub(super) fn remove(&mut self, step: &Step, place: Place) {
        let below = self.visit(step, place.path);
        let below = below.iter().map(|path| Place { path, name: path });
        for place in below.chain([place]) {
            let mut node = self.during(step).node(place.path);
            if node.name.is_none() && node.exists.sure() == Some(&false) {
                node.exists = Known::default();
            }
            node.exists.set(step, Some(false));
            self.put(
                step,
                place,
                Node {
                    name: node.name,
                    exists: node.exists,
                    ..Node::default()
                },
            );
        }
    }
}
