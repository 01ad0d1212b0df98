//! What is at a path.

use std::rc::Rc;

use super::Moment;
use super::clouds::{ANYWHERE, Aspect, Overhead};
use super::known::Known;
use super::text::Text;
use crate::agent::unix_path;
use crate::boot::model::{GuestPath, Weight};
use crate::boot::stock::{self, Shipped};
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::chmod::Mode;

/// The kernel gives up after more, but nobody means a longer chain.
const MOST_LINKS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
}

#[derive(Debug, Clone, Default)]
pub struct Node {
    /// The path under which the payload names it, if it does.
    pub name: Option<Rc<str>>,
    pub exists: Known<bool>,
    pub kind: Known<FileKind>,
    pub mode: Known<Mode>,
    /// Names, or numbers that no known account has.
    pub user: Known<Rc<str>>,
    pub group: Known<Rc<str>>,
    pub target: Known<Rc<str>>,
    pub text: Known<Text>,
    /// What a folder held when the payload made it.
    pub origin: Known<Origin>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Empty,
    /// The dot files of a new home.
    Skeleton,
}

impl Node {
    pub fn is(&self, kind: FileKind) -> bool {
        self.exists.granting(Weight::Failure) == Some(&true)
            && self.kind.granting(Weight::Failure) == Some(&kind)
    }

    /// Whether a step that makes it can take the name to be free.
    pub fn is_free(&self) -> bool {
        self.exists.granting(Weight::Failure) == Some(&false)
    }
}

/// `path` and the folders above it, innermost first.
fn places(path: &str) -> impl Iterator<Item = &str> {
    let above = path.rmatch_indices('/').map(|(at, _)| &path[..at.max(1)]);
    std::iter::once(path).chain(above.filter(move |folder| folder.len() < path.len()))
}

impl<'a> Moment<'a> {
    /// The path without links, but for its last name unless that is followed too. `None` where a link is in doubt.
    pub fn resolve(self, path: &GuestPath, follows_last: bool) -> Option<String> {
        let mut path = path.as_str().to_owned();
        for _ in 0..MOST_LINKS {
            let ends = path
                .match_indices('/')
                .skip(1)
                .map(|(at, _)| at)
                .chain(follows_last.then_some(path.len()));
            let mut links = ends.filter_map(|end| Some((end, self.link_at(&path[..end])?)));
            let Some((end, target)) = links.next() else {
                return Some(path);
            };
            let folder = GuestPath::new(&path[..end])?.parent();
            path = folder
                .join(&format!("{}{}", target?, &path[end..]))?
                .as_str()
                .to_owned();
        }
        None
    }

    /// For a cloud: where a path leads, or anywhere.
    pub(super) fn place_of(self, path: &GuestPath) -> String {
        self.resolve(path, true).unwrap_or_else(|| ANYWHERE.into())
    }

    /// The inner `None` is a link whose target is not known.
    fn link_at(self, path: &str) -> Option<Option<Rc<str>>> {
        if self.machine.links.contains(path) {
            let node = self.node(path);
            let may_be_one = node.kind.value == Some(FileKind::Symlink) && !node.is_free();
            return may_be_one.then(|| node.target.granting(Weight::Failure).cloned());
        }
        let of_image = self.machine.images.first()?.linked_directories;
        let link = stock::LINKED_FOLDERS
            .iter()
            .chain(of_image)
            .find(|(link, _)| *link == path)?;
        let is_everywhere = stock::LINKED_FOLDERS.contains(link)
            || self
                .on_all_images(|image| image.linked_directories.contains(link))
                .is_some();
        is_everywhere.then(|| Some(link.1.into()))
    }

    /// What `path` leads to.
    pub fn file(self, path: &GuestPath) -> Node {
        self.resolve(path, true)
            .map_or_else(Node::default, |path| self.node(&path))
    }

    /// What is at `path`, which may be a link.
    pub fn entry(self, path: &GuestPath) -> Node {
        match self.resolve(path, false) {
            // The image's own links differ from release to release.
            Some(path) if self.machine.links.contains(&path) || self.link_at(&path).is_none() => {
                self.node(&path)
            }
            _ => Node {
                exists: Known::on_usual_images(true),
                ..Node::default()
            },
        }
    }

    /// Whether a step has named this very path.
    pub fn is_named(self, path: &GuestPath) -> bool {
        self.resolve(path, false)
            .is_some_and(|path| self.machine.files.before(&path, self.now).is_some())
    }

    /// `path` has no links.
    pub fn node(self, path: &str) -> Node {
        let over = self.machine.clouds.over(places(path), self.now);
        let stored = self.machine.files.before(path, self.now);
        let mut node = match stored {
            Some(node) => self.under(node, &over),
            None => self.unnamed(path, &over),
        };
        // No program takes the system's own folders away.
        if node.exists.value == Some(true) && stock::is_on_every_image(path) {
            node.exists.doubts = Default::default();
            node.kind.doubts = Default::default();
        }
        if let Some(doubt) = self.machine.shared.get(path) {
            node.mode = node.mode.doubted(Some(doubt));
            node.user = node.user.doubted(Some(doubt));
            node.group = node.group.doubted(Some(doubt));
            node.text = node.text.doubted(Some(doubt));
        }
        if node.exists.value == Some(false) {
            let since = node.exists.step.map_or(0, |step| step + 1);
            let namesakes = self
                .machine
                .clouds
                .over(stock::telling_words(path), self.now);
            node.exists = node
                .exists
                .doubted(namesakes.since(since, &[Aspect::Arrival]));
        }
        node
    }

    fn under(self, node: &Node, over: &Overhead) -> Node {
        let exists = match node.exists.value {
            Some(false) => {
                // A service does not bring back what the payload has removed.
                let arrival = over.since(
                    node.exists.step.map_or(0, |step| step + 1),
                    &[Aspect::Arrival],
                );
                node.exists
                    .seen_from(self.now)
                    .doubted(arrival.filter(|doubt| doubt.reason.weight() > Weight::Package))
            }
            _ => over.on(&node.exists, self.now, &[Aspect::Removal]),
        };
        Node {
            name: node.name.clone(),
            exists,
            kind: over.on(&node.kind, self.now, &[Aspect::Removal]),
            mode: over.on(&node.mode, self.now, &[Aspect::Mode]),
            user: over.on(&node.user, self.now, &[Aspect::Owner]),
            group: over.on(&node.group, self.now, &[Aspect::Owner]),
            target: over.on(&node.target, self.now, &[Aspect::Removal]),
            text: over.on(&node.text, self.now, &[Aspect::Contents]),
            origin: node.origin.seen_from(self.now),
        }
    }

    /// No step names it, so the folders above it decide, or else the image.
    fn unnamed(self, path: &str, over: &Overhead) -> Node {
        for folder in places(path).skip(1) {
            let Some(above) = self.machine.files.before(folder, self.now) else {
                continue;
            };
            let name = path[folder.len()..].trim_start_matches('/');
            let (step, doubts) = match above.origin.value {
                _ if above.exists.value == Some(false) => (above.exists.step, &above.exists.doubts),
                _ if above.kind.value == Some(FileKind::File) => {
                    (above.kind.step, &above.kind.doubts)
                }
                Some(Origin::Skeleton)
                    if name.starts_with('.') && !unix_path::is_within(name, ".ssh") =>
                {
                    let is_usual = matches!(name, ".bashrc" | ".profile" | ".bash_profile");
                    let exists = if is_usual {
                        Known::on_usual_images(true)
                    } else {
                        Known::default()
                    };
                    return Node {
                        exists,
                        ..Node::default()
                    };
                }
                Some(_) => (above.origin.step, &above.origin.doubts),
                None => continue,
            };
            let exists = Known {
                value: Some(false),
                step,
                doubts: doubts.seen_from(self.now),
            };
            let exists = exists.doubted(over.since(step.unwrap_or(0), &[Aspect::Arrival]));
            return Node {
                exists,
                ..Node::default()
            };
        }
        let root = || Known::of_image(Some("root".into()));
        let usual = |kind| Node {
            exists: Known::on_usual_images(true),
            kind: Known::on_usual_images(kind),
            user: Known::on_usual_images("root".into()),
            mode: Known::on_usual_images(Mode::partly(0, 0o7002)),
            ..Node::default()
        };
        let exists = match stock::at(path, self.images()) {
            Shipped::Folder => {
                let node = Node {
                    exists: Known::of_image(Some(true)),
                    kind: Known::of_image(Some(FileKind::Directory)),
                    mode: Known::of_image(Some(
                        stock::mode_of(path).map_or(Mode::partly(0, 0o7002), Mode::of),
                    )),
                    user: root(),
                    group: if path == "/var/log" {
                        Known::default()
                    } else {
                        root()
                    },
                    ..Node::default()
                };
                return self.under(&node, over);
            }
            Shipped::UsualFolder | Shipped::UsualFile
                if matches!(path, "/dev/shm" | "/run/lock" | "/dev/null") =>
            {
                return Node {
                    exists: Known::on_usual_images(true),
                    mode: Known::on_usual_images(Mode::of(0o1777)),
                    ..Node::default()
                };
            }
            Shipped::UsualFolder => return self.under(&usual(FileKind::Directory), over),
            Shipped::UsualFile => return self.under(&usual(FileKind::File), over),
            Shipped::Unknown if self.is_default_home(path) => {
                let Node { exists, kind, .. } = usual(FileKind::Directory);
                return Node {
                    exists,
                    kind,
                    ..Node::default()
                };
            }
            Shipped::Unknown => return Node::default(),
            Shipped::Nothing if self.machine.is_stock => Known::of_image(Some(false)),
            Shipped::Nothing | Shipped::Unlikely => Known::on_usual_images(false),
        };
        Node {
            exists: over.on(&exists, self.now, &[Aspect::Arrival, Aspect::Unpacking]),
            ..Node::default()
        }
    }

    fn is_default_home(self, path: &str) -> bool {
        let name = path.trim_start_matches("/var").strip_prefix("/home/");
        name.is_some_and(|name| self.account(name).exists.value == Some(true))
    }

    /// The paths below `folder` that a step has named, as the machine keeps them.
    pub fn named_below(self, folder: &str) -> Vec<String> {
        self.first_named_below(folder, usize::MAX)
    }

    pub fn first_named_below(self, folder: &str, most: usize) -> Vec<String> {
        let start = format!("{}/", folder.trim_end_matches('/'));
        self.machine
            .files
            .starting_with(&start, self.now)
            .take(most)
            .map(|(path, _)| path.to_owned())
            .collect()
    }

    /// Whether a folder holds only what steps have named. The answer is that of any other name in it.
    pub fn has_others(self, folder: &str) -> Known<bool> {
        let is_the_payloads = self
            .machine
            .files
            .before(folder, self.now)
            .is_some_and(|node| node.origin.value.is_some());
        if is_the_payloads {
            self.node(&format!("{folder}/\0")).exists
        } else {
            Known::default()
        }
    }

    /// Each path that a step has named, with what is there.
    pub fn files(self) -> impl Iterator<Item = (Rc<str>, Node)> + 'a {
        let stored = self.machine.files.starting_with("", self.now);
        stored.filter_map(move |(path, node)| Some((node.name.clone()?, self.node(path))))
    }

    /// With a hole for each stretch that is not known.
    pub fn text(self, text: Text, budget: &mut Budget) -> Option<Src> {
        self.machine.texts.read(text, budget)
    }

    /// The text of a file, if no heavier doubt than `weight` is on it.
    pub fn text_of(self, node: &Node, weight: Weight, budget: &mut Budget) -> Option<Src> {
        node.exists.granting(weight).filter(|exists| **exists)?;
        self.text(*node.text.granting(weight)?, budget)
    }
}
