//! Whether a step finds what it needs.

use super::Moment;
use super::files::{FileKind, Node};
use super::known::Known;
use crate::boot::model::{
    Action, Change, Content, Copying, Deletion, Depth, Doubt, Existing, Fact, File, Found,
    GuestPath, Membership, Need, Owner, Parents, UnitChange, Weight,
};
use crate::boot::step::Runner;
use crate::boot::stock;
use crate::syntax::codec::text::has_word;

const FIRST_USERS_ID: i64 = 1000;

pub enum Verdict {
    /// With the doubt on the step that has seen to it, if any.
    Met(Option<Doubt>),
    Unknown,
    Unmet,
}

/// What follows from an action itself. `is_declared` is an agent's own step, which takes more than a command does.
pub fn needs_of(action: &Action, is_declared: bool) -> Vec<Need> {
    let names = |names: &mut dyn Iterator<Item = &Fact<String>>| {
        Vec::from_iter(names.cloned().map(Need::Group))
    };
    match action {
        Action::File(file) if is_declared => owners(file),
        Action::File(file) => of_file(file).into_iter().chain(owners(file)).collect(),
        Action::Account(account) => {
            let name = account.user.map(|user| user.name().to_owned());
            let mut needs = names(&mut account.primary_group.iter().chain(&account.groups));
            if !is_declared && account.has_own_group.known() == Some(&true) {
                needs.push(Need::NoGroup(name.clone()));
            }
            if !is_declared {
                needs.insert(0, Need::NoAccount(name));
            }
            needs.extend(free_id(&account.uid));
            needs
        }
        Action::Package(package) if is_declared => vec![Need::Package(package.name.clone())],
        Action::Group(group) if is_declared => Vec::from_iter(free_id(&group.gid)),
        _ if is_declared => Vec::new(),
        Action::Group(group) if !group.is_optional => [Need::NoGroup(group.name.clone())]
            .into_iter()
            .chain(free_id(&group.gid))
            .collect(),
        Action::AccountChange(change) => {
            let joined = change
                .groups
                .iter()
                .filter(|(how, _)| *how != Membership::Leaves)
                .flat_map(|(_, names)| names);
            let mut needs = names(&mut change.primary_group.iter().chain(joined));
            needs.push(Need::Account(change.name.clone()));
            needs
        }
        Action::Login(login) => vec![Need::Account(login.user.map(|user| user.name().to_owned()))],
        Action::Deletion(Deletion::Account(name)) => vec![Need::Account(name.clone())],
        Action::Deletion(Deletion::Group(name)) => vec![Need::Group(name.clone())],
        Action::Unit(unit) => match unit.change {
            UnitChange::Mask => {
                vec![Need::Vacant(unit.name.and_then(|name| {
                    GuestPath::new(&format!("/etc/systemd/system/{name}"))
                }))]
            }
            UnitChange::Write { .. } | UnitChange::Unmask => Vec::new(),
            _ => vec![Need::Unit(unit.name.clone())],
        },
        Action::Mount(mount) => Vec::from_iter(mount.point.clone().map(Need::File)),
        _ => Vec::new(),
    }
}

fn free_id(id: &Fact<Option<i64>>) -> Option<Need> {
    id.known()
        .copied()
        .flatten()
        .map(|number| Need::FreeId(id.map(|_| number)))
}

fn owners(file: &File) -> Vec<Need> {
    let Some(given @ Fact::Known(Owner { user, group }, _)) = &file.owner else {
        return Vec::new();
    };
    let name = |name: &Option<String>| {
        name.clone()
            .filter(|name| name.parse::<u32>().is_err())
            .map(|name| given.map(|_| name))
    };
    name(user)
        .map(Need::Account)
        .into_iter()
        .chain(name(group).map(Need::Group))
        .collect()
}

fn of_file(file: &File) -> Vec<Need> {
    let path = || file.path.clone();
    let mut needs = match &file.change {
        Change::Write {
            content: Content::Edited(_),
            ..
        } => return vec![Need::File(path()), Need::Entry(path())],
        Change::Write { .. } => vec![Need::NoFolder(path()), Need::Writable(path())],
        Change::Directory { .. } => vec![Need::Creation(path())],
        Change::Link { .. } => vec![Need::Entry(path())],
        Change::HardLink { target } => vec![Need::File(target.clone()), Need::Entry(path())],
        Change::Copy { from, manner } => {
            let mut needs = vec![
                Need::File(from.clone()),
                Need::Readable(from.clone()),
                Need::Writable(path()),
            ];
            needs.extend((file.depth == Depth::Itself).then(|| Need::NoFolder(from.clone())));
            needs.extend((*manner == Copying::Moving).then(|| Need::Entry(from.clone())));
            needs
        }
        Change::Owner { .. } => {
            return vec![Need::File(path()), Need::Root(file.path.span().clone())];
        }
        Change::Mode(_) => return vec![Need::File(path()), Need::Ownership(path())],
        Change::Remove { is_forced } => {
            let exists = (!is_forced).then(|| Need::File(path()));
            let is_no_folder = (file.depth == Depth::Itself).then(|| Need::NoFolder(path()));
            return exists
                .into_iter()
                .chain(is_no_folder)
                .chain([Need::Entry(path())])
                .collect();
        }
    };
    needs.extend((file.existing() == Some(Existing::Refused)).then(|| Need::Vacant(path())));
    if file.parents == Parents::Needed {
        needs.insert(
            usize::from(matches!(file.change, Change::Copy { .. })),
            Need::Parent(path()),
        );
    }
    needs
}

impl Verdict {
    fn and(self, next: impl FnOnce() -> Self) -> Self {
        match (self, next) {
            (Self::Met(doubt), next) => match next() {
                Self::Met(other) => Self::Met(other.or(doubt)),
                other => other,
            },
            (other, _) => other,
        }
    }
}

impl Moment<'_> {
    /// A program is taken not to undo what the payload has made, but it may have made anything.
    fn is_so(self, known: &Known<bool>) -> Verdict {
        match (known.value, known.weight()) {
            (Some(true), weight) if weight <= Weight::Program => Verdict::Met(None),
            (Some(true), Weight::Failure) => Verdict::Met(known.doubts.heaviest().cloned()),
            (Some(false), weight) if weight <= self.granted => Verdict::Unmet,
            _ => Verdict::Unknown,
        }
    }

    /// A payload that uses a file which it has not made may know its image better than we do.
    fn is_there(self, node: &Node) -> Verdict {
        match self.is_so(&node.exists) {
            Verdict::Unmet if node.exists.step.is_none() => Verdict::Unknown,
            verdict => verdict,
        }
    }

    /// A name that nothing is known to have taken is taken to be free.
    fn is_free(self, exists: &Known<bool>) -> Verdict {
        self.is_so(&exists.map(|exists| Some(!exists)))
    }

    /// A need whose subject is not known is taken to be met.
    pub fn meets(self, need: &Need, runner: &Runner) -> Verdict {
        match need {
            Need::File(Fact::Known(path, _)) => match self.entry(path) {
                // Whoever names a link that leads nowhere may mean the link.
                link if link.is(FileKind::Symlink)
                    && self.file(path).exists.value != Some(true) =>
                {
                    Verdict::Unknown
                }
                entry => self.is_there(&entry),
            },
            Need::Folder(Fact::Known(path, _)) => self
                .is_there(&self.file(path))
                .and(|| self.has_folder(path)),
            Need::Parent(Fact::Known(path, _)) => match self
                .resolve(path, true)
                .and_then(|path| GuestPath::new(&path))
            {
                Some(path) => self.has_folder(&path.parent()),
                None => Verdict::Unknown,
            },
            Need::NoFolder(Fact::Known(path, _)) => match self.entry(path) {
                node if node.is(FileKind::Directory) => self.is_so(&node.kind.map(|_| Some(false))),
                _ => Verdict::Met(None),
            },
            Need::Executable(Fact::Known(path, _)) => {
                let node = self.file(path);
                self.is_there(&node)
                    .and(|| self.is_so(&node.mode.map(|mode| mode.is_executable())))
            }
            // An image keeps its own units under `/usr`, and only their aliases here.
            Need::Vacant(Fact::Known(path, _))
                if path.parent().as_str() == "/etc/systemd/system"
                    && stock::is_a_units_own_name(path.name())
                    && !self.is_named(path) =>
            {
                Verdict::Met(None)
            }
            Need::Vacant(Fact::Known(path, _)) => self.is_free(&self.entry(path).exists),
            Need::Empty(Fact::Known(path, _)) => self.is_empty(path),
            Need::Account(Fact::Known(name, _)) => self.is_so(&self.account(name).exists),
            Need::Group(Fact::Known(name, _)) if name.parse::<u32>().is_ok() => Verdict::Unknown,
            Need::Group(Fact::Known(name, _)) => self.is_so(&self.group(name).exists),
            Need::NoAccount(Fact::Known(name, _)) => self.is_free(&self.account(name).exists),
            Need::NoGroup(Fact::Known(name, _)) => self.is_free(&self.group(name).exists),
            Need::Unit(Fact::Known(name, _)) => self.has_unit(name),
            Need::Program(Fact::Known(name, _), found) => self.has_program(name, *found),
            Need::Package(Fact::Known(name, _)) if stock::has_package(name, self.images()) => {
                Verdict::Met(None)
            }
            Need::Package(_) => Verdict::Unknown,
            Need::LoginShell(_) => Verdict::Unmet,
            // The image has the low ones, and `useradd` counts up from there.
            Need::FreeId(Fact::Known(id, _))
                if *id <= FIRST_USERS_ID + self.machine.names_made
                    || self.machine.ids.contains(id) =>
            {
                Verdict::Unknown
            }
            Need::Writable(Fact::Known(path, _))
            | Need::Entry(Fact::Known(path, _))
            | Need::Ownership(Fact::Known(path, _))
                if self.machine.locked.contains(path.as_str()) =>
            {
                Verdict::Unknown
            }
            _ if runner.is_root() => Verdict::Met(None),
            Need::Root(_) if runner.user.is_some() => Verdict::Unmet,
            Need::Root(_) => Verdict::Unknown,
            Need::Readable(Fact::Known(path, _)) => self.allows(path, 0o4, runner),
            Need::Writable(Fact::Known(path, _)) if self.file(path).exists.value == Some(true) => {
                self.allows(path, 0o2, runner)
            }
            Need::Creation(Fact::Known(path, _)) if self.file(path).exists.value == Some(true) => {
                Verdict::Met(None)
            }
            Need::Writable(Fact::Known(path, _)) | Need::Creation(Fact::Known(path, _)) => {
                let mut upwards = std::iter::successors(Some(path.clone()), |path| {
                    (path.as_str() != "/").then(|| path.parent())
                });
                let folder = upwards
                    .find(|path| self.file(path).exists.granting(Weight::Package) != Some(&false));
                // An image that brings an account brings its folders too.
                let is_of_the_image = runner
                    .user
                    .as_deref()
                    .is_some_and(|user| self.account(user).exists.step.is_none());
                let may_have_own_folder = |folder: &GuestPath| {
                    is_of_the_image && folder != path && *folder != path.parent()
                };
                match folder.filter(|folder| {
                    self.file(folder).exists.value == Some(true) && !may_have_own_folder(folder)
                }) {
                    Some(folder) => self.allows(&folder, 0o2, runner),
                    None => Verdict::Unknown,
                }
            }
            Need::Entry(Fact::Known(path, _)) => self.allows(&path.parent(), 0o2, runner),
            Need::Ownership(Fact::Known(path, _)) => self.is_so(
                &self
                    .file(path)
                    .user
                    .map(|user| Some(user == runner.user.as_ref()?)),
            ),
            _ => Verdict::Met(None),
        }
    }

    fn is_empty(self, folder: &GuestPath) -> Verdict {
        const MOST_LOOKED_AT: usize = 8;
        let below = self
            .resolve(folder, true)
            .map(|folder| self.first_named_below(&folder, MOST_LOOKED_AT))
            .unwrap_or_default();
        let is_there = |path: &str| {
            GuestPath::new(path).is_some_and(|path| {
                path != *folder && self.entry(&path).exists.granting(Weight::Package) == Some(&true)
            })
        };
        if below.iter().any(|path| is_there(path)) {
            Verdict::Unmet
        } else {
            Verdict::Met(None)
        }
    }

    fn has_folder(self, path: &GuestPath) -> Verdict {
        let node = self.file(path);
        self.is_so(&node.exists).and(|| match node.kind.value {
            None => Verdict::Met(None),
            Some(_) => self.is_so(&node.kind.map(|kind| Some(*kind == FileKind::Directory))),
        })
    }

    /// A payload that uses one family's program is taken to be for that family.
    fn has_program(self, name: &str, found: Found) -> Verdict {
        match found {
            Found::Everywhere => Verdict::Met(None),
            Found::On(images)
                if self
                    .images()
                    .iter()
                    .any(|image| has_word(images, image.name)) =>
            {
                Verdict::Met(None)
            }
            Found::NotInDash => Verdict::Unmet,
            _ if self.has_namesake(name) => Verdict::Met(None),
            Found::On(_) if self.is_stock() && self.other_programs() <= Weight::Package => {
                Verdict::Unmet
            }
            _ => Verdict::Unknown,
        }
    }

    fn has_unit(self, name: &str) -> Verdict {
        let word = name.split(['-', '.', '@']).next().unwrap_or_default();
        match self.unit_file(name) {
            _ if self.is_masked(name).value == Some(true) => Verdict::Unknown,
            Some((_, node)) => self.is_so(&node.exists),
            None if self.has_namesake(name) || stock::is_usual_unit(word, self.images()) => {
                Verdict::Met(None)
            }
            None => Verdict::Unknown,
        }
    }

    /// `bit` is that of the last class in a mode. The folders above have to let the account through.
    fn allows(self, path: &GuestPath, bit: u32, runner: &Runner) -> Verdict {
        let Some(user) = runner.user.as_deref() else {
            return Verdict::Unknown;
        };
        let above = path.parents().filter_map(GuestPath::new);
        let is_barred = |folder: GuestPath| {
            folder.as_str() == "/root"
                || self.permits(&self.file(&folder), 0o1, user).value == Some(false)
        };
        if above.into_iter().any(is_barred) {
            return Verdict::Unknown;
        }
        self.is_so(&self.permits(&self.file(path), bit, user))
    }

    fn permits(self, node: &Node, bit: u32, user: &str) -> Known<bool> {
        let account = self.account(user);
        let is_member = node.group.value.as_ref().and_then(|group| {
            let groups = account.groups.value.as_ref();
            let is_in = account.primary_group.value.as_ref() == Some(group)
                || groups.is_some_and(|groups| groups.names.contains(group));
            (is_in || groups.is_some_and(|groups| groups.are_all) || &**group == "root")
                .then_some(is_in)
        });
        let bits = match (node.user.value.as_deref(), is_member) {
            (None, _) => return Known::default(),
            (Some(owner), _) if owner == user => vec![bit << 6],
            (_, Some(true)) => vec![bit << 3],
            (_, Some(false)) => vec![bit],
            (_, None) => vec![bit << 3, bit],
        };
        let ask = |mode: &crate::syntax::chmod::Mode| {
            bits.iter()
                .map(|&bit| mode.has_any(bit))
                .reduce(|one, other| one.filter(|_| one == other))?
        };
        node.mode
            .map(ask)
            .doubted(node.user.doubts.heaviest())
            .doubted(node.group.doubts.heaviest())
    }
}
