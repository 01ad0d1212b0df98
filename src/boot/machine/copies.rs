//! What a copy, a move or a hard link does to the files.

use super::Machine;
use super::clouds::Aspect;
use super::file_changes::{Place, SET_GROUP, SET_USER};
use super::files::{FileKind, Node};
use super::known::Known;
use crate::boot::model::{Copying, Depth, Doubt, Fact, GuestPath, Reason, Weight};
use crate::boot::step::Step;
use crate::syntax::chmod::Mode;

impl Machine {
    /// A later change to either name would reach both, so from here on neither is sure of more than its kind.
    pub(super) fn hard_link(&mut self, step: &Step, place: Place, target: &Fact<GuestPath>) {
        self.copy(
            step,
            place,
            target,
            Copying::KeepingAttributes,
            Depth::Itself,
        );
        let target = target
            .known()
            .and_then(|path| self.during(step).resolve(path, false));
        for path in target.into_iter().chain([place.path.into()]) {
            self.shared
                .insert(path, Doubt::at(Reason::HardLink, &step.span));
        }
    }

    pub(super) fn copy(
        &mut self,
        step: &Step,
        place: Place,
        from: &Fact<GuestPath>,
        manner: Copying,
        depth: Depth,
    ) {
        let is_whole = depth == Depth::AllBelow;
        let source = from
            .known()
            .and_then(|from| self.during(step).resolve(from, !is_whole));
        let original = source
            .as_ref()
            .map_or_else(Node::default, |source| self.during(step).node(source));
        if source.as_deref() == Some(place.path) {
            return;
        }
        let may_be_folder = is_whole
            && original
                .kind
                .granting(Weight::Failure)
                .is_none_or(|kind| *kind == FileKind::Directory);
        let below = source
            .as_ref()
            .filter(|_| may_be_folder)
            .map_or(Vec::new(), |source| self.visit(step, source));
        let is_listed = source
            .as_ref()
            .is_some_and(|source| self.during(step).has_others(source).sure() == Some(&false));
        if may_be_folder && !(is_listed && self.visits_left > 0) {
            self.cloud(
                step,
                place.path,
                &[Aspect::Arrival, Aspect::Contents],
                Reason::Touched,
            );
        }
        let children = Vec::from_iter(
            below
                .iter()
                .map(|path| (path, self.during(step).node(path))),
        );
        let kind = if is_whole { None } else { Some(FileKind::File) };
        self.copy_node(
            step,
            place,
            Node {
                kind: if kind.is_some() {
                    Known::of_image(kind)
                } else {
                    original.kind.clone()
                },
                exists: Known::of_image(Some(true)),
                ..original
            },
            manner,
        );
        for (path, node) in children
            .into_iter()
            .filter(|(_, node)| node.exists.sure() != Some(&false))
        {
            let rest = &path[source.as_ref().map_or(0, String::len)..];
            let (path, name) = (
                format!("{}{rest}", place.path),
                format!("{}{rest}", place.name),
            );
            self.copy_node(
                step,
                Place {
                    path: &path,
                    name: &name,
                },
                node,
                manner,
            );
        }
        match (&source, from.known()) {
            _ if manner != Copying::Moving => {}
            (Some(path), Some(name)) => self.remove(
                step,
                Place {
                    path,
                    name: name.as_str(),
                },
            ),
            // The command has a step of its own for a source that is not known.
            _ => {}
        }
    }

    pub(super) fn copy_node(&mut self, step: &Step, place: Place, original: Node, manner: Copying) {
        fn carried<T: Clone>(known: &Known<T>, step: &Step) -> Known<T> {
            known.then(step, |value| Some(value.clone()))
        }
        let old = self.during(step).node(place.path);
        let is_new = old.is_free();
        let kind = original.kind.value;
        let mut node = match (manner, kind) {
            (_, None) => Node {
                exists: Known::set_by(step, Some(true)),
                ..Node::default()
            },
            (Copying::Installing | Copying::Moving, Some(kind))
            | (_, Some(kind @ FileKind::Symlink)) => self.replace(step, place, kind),
            (_, Some(kind)) => self.made(step, place.path, kind, old),
        };
        if manner == Copying::Moving
            || (manner == Copying::KeepingAttributes && step.runner.is_root())
        {
            (node.user, node.group) = (
                carried(&original.user, step),
                carried(&original.group, step),
            );
        }
        match manner {
            Copying::Moving | Copying::KeepingAttributes => {
                node.mode = carried(&original.mode, step)
            }
            Copying::Plain if is_new && kind != Some(FileKind::Symlink) => {
                let inherited = node
                    .mode
                    .value
                    .filter(|mode| mode.has_any(SET_GROUP) == Some(true))
                    .map_or(0, |_| SET_GROUP);
                let mode = |mode: &Mode| {
                    Some(
                        mode.without(SET_USER | SET_GROUP)
                            .under(step.runner.umask)
                            .with(inherited),
                    )
                };
                node.mode = original
                    .mode
                    .then(step, mode)
                    .doubted(node.mode.doubts.heaviest());
            }
            Copying::Plain | Copying::Installing => {}
        }
        if original.exists.sure() != Some(&true) {
            node.exists = carried(&original.exists, step);
        }
        node.kind = node.kind.doubted(original.kind.doubts.heaviest());
        (node.text, node.target) = (
            carried(&original.text, step),
            carried(&original.target, step),
        );
        self.put(step, place, node);
    }
}
