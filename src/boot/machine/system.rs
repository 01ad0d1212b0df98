//! Packages, units and mounts.

use std::rc::Rc;

use super::accounts::GroupState;
use super::clouds::{ANYWHERE, Aspect, OF_FILES};
use super::file_changes::Place;
use super::files::{FileKind, Node};
use super::known::Known;
use super::{Machine, Moment};
use crate::agent::systemd;
use crate::boot::model::{
    Change, Disk, DiskWork, Doubt, Existing, Fact, File, GuestPath, Mount, Package, Reason, Unit,
    UnitChange, Weight,
};
use crate::boot::step::{Stage, Step};
use crate::boot::stock;
use crate::source::limits::Budget;
use crate::syntax::chmod::Mode;

const UNITS: &str = "/etc/systemd/system";
/// In the order in which systemd looks for a unit.
const UNIT_FOLDERS: [&str; 4] = [
    UNITS,
    "/run/systemd/system",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
];
/// A longer one is not read for each command that names it.
const LONGEST_UNIT: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Enabling {
    Enabled,
    Disabled,
}

#[derive(Debug, Clone, Default)]
pub struct MountState {
    pub exists: Known<bool>,
    pub filesystem: Known<Rc<str>>,
}

/// Packages.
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
    fn bring_namesakes(&mut self, step: &Step, name: &str) {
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

/// Units.
impl Machine {
    pub(super) fn change_unit(&mut self, step: &Step, unit: &Unit) {
        let Some(name) = unit.name.as_str() else {
            return match unit.change {
                UnitChange::Start | UnitChange::Reload => self.cloud(
                    step,
                    ANYWHERE,
                    &[Aspect::Arrival, Aspect::NewAccounts],
                    Reason::Package,
                ),
                UnitChange::Stop => {}
                _ => {
                    self.cloud(step, ANYWHERE, &[Aspect::Units], Reason::Touched);
                    self.cloud(step, UNITS, &[Aspect::Arrival], Reason::Program);
                }
            };
        };
        let own = format!("{UNITS}/{name}");
        let place = Place {
            path: &own,
            name: &own,
        };
        match &unit.change {
            UnitChange::Write { dropin, content } => {
                let path = match dropin.as_ref().map(Fact::as_str) {
                    None => own.clone(),
                    Some(None) => {
                        return self.cloud(step, &format!("{own}.d"), &OF_FILES, Reason::Touched);
                    }
                    Some(Some(dropin)) => {
                        let folder = format!("{own}.d");
                        self.make_folder(
                            step,
                            Place {
                                path: &folder,
                                name: &folder,
                            },
                            Some(Existing::Kept),
                        );
                        format!("{folder}/{dropin}")
                    }
                };
                self.write(
                    step,
                    Place {
                        path: &path,
                        name: &path,
                    },
                    content,
                    Some(Existing::Removed),
                );
            }
            UnitChange::Enable => self.set_enabled(step, name, Enabling::Enabled),
            UnitChange::Disable => self.set_enabled(step, name, Enabling::Disabled),
            UnitChange::Mask => self.link(step, place, Some("/dev/null")),
            UnitChange::Unmask if self.during(step).is_masked(name).value == Some(true) => {
                self.remove(step, place)
            }
            UnitChange::Start | UnitChange::Reload
                if self.during(step).unit_file(name).is_none() =>
            {
                self.cloud(
                    step,
                    ANYWHERE,
                    &[Aspect::Arrival, Aspect::NewAccounts],
                    Reason::Package,
                );
                self.bring_namesakes(step, name);
            }
            // The replay goes on with the commands of the payload's own unit.
            UnitChange::Start | UnitChange::Reload | UnitChange::Stop | UnitChange::Unmask => {}
        }
    }

    fn set_enabled(&mut self, step: &Step, name: &str, enabling: Enabling) {
        let mut state = self
            .units
            .before(name, usize::MAX)
            .cloned()
            .unwrap_or_default();
        state.set(step, Some(enabling));
        self.units.put(name, step, state);
        let moment = self.during(step);
        let own = moment.unit_file(name);
        let text = own
            .as_ref()
            .and_then(|(_, node)| moment.unit_text(node, Weight::Program));
        let (Some((unit, _)), Some(text), false) = (own, text, step.is_declared()) else {
            // Under Ignition, systemd makes the links later.
            return self.cloud(step, UNITS, &[Aspect::Arrival], Reason::Package);
        };
        for (option, ending) in [("WantedBy", "wants"), ("RequiredBy", "requires")] {
            for target in systemd::values(&text, option)
                .flat_map(str::split_whitespace)
                .take(8)
            {
                let folder = format!("{UNITS}/{target}.{ending}");
                let path = format!("{folder}/{name}");
                let mut node = Node {
                    exists: Known::set_by(step, Some(enabling == Enabling::Enabled)),
                    ..Node::default()
                };
                if enabling == Enabling::Enabled {
                    node = self.new_node(step, &path, FileKind::Symlink, None);
                    node.target = Known::set_by(step, Some(unit.as_str().into()));
                    self.links.insert(path.clone());
                }
                self.cloud(step, &folder, &[Aspect::Arrival], Reason::Package);
                self.files.put(&path, step, node);
            }
        }
    }

    /// A link in a `.wants` folder is all that `systemctl enable` makes.
    pub(super) fn note_unit_link(&mut self, step: &Step, path: &str, file: &File) {
        let Some((_, name)) = path
            .strip_prefix(UNITS)
            .and_then(|rest| rest.split_once(".wants/").or(rest.split_once(".requires/")))
        else {
            return;
        };
        let enabling = matches!(file.change, Change::Link { .. }).then_some(Enabling::Enabled);
        self.units.put(name, step, Known::set_by(step, enabling));
    }
}

/// Mounts.
impl Machine {
    pub(super) fn format(&mut self, disk: &Disk) {
        let (DiskWork::Format { label } | DiskWork::FormatOrReuse { label }) = &disk.work else {
            return;
        };
        let label = label.known().and_then(Option::as_ref);
        let by_label = label.into_iter().flat_map(|label| {
            [
                format!("LABEL={label}"),
                format!("/dev/disk/by-label/{label}"),
            ]
        });
        for name in disk.device.known().cloned().into_iter().chain(by_label) {
            self.filesystems.insert(name, disk.filesystem.clone());
        }
    }

    pub(super) fn mount(&mut self, step: &Step, mount: &Mount) {
        if step.is_declared() && !step.stage.is_ignitions() {
            self.cloud(step, "/etc/fstab", &[Aspect::Contents], Reason::Touched);
        }
        let point = match &mount.point {
            Some(Fact::Known(point, _)) => point,
            Some(Fact::Unknown(_)) => {
                self.cloud(step, ANYWHERE, &OF_FILES, Reason::Program);
                return self.cloud(step, ANYWHERE, &[Aspect::Mounts], Reason::Touched);
            }
            None => {
                let file = mount.device.as_str().filter(|_| step.is_declared());
                return file
                    .into_iter()
                    .for_each(|file| self.cloud(step, file, &OF_FILES, Reason::Touched));
            }
        };
        let path = self.during(step).place_of(point);
        // What Ignition has written to a filesystem is still there when a unit mounts that again.
        if self.mounts.before(&path, usize::MAX).is_none() || !step.stage.is_ignitions() {
            let top = point
                .parents()
                .find(|above| self.during(step).node(above).exists.value != Some(true));
            top.into_iter()
                .for_each(|top| self.cloud(step, top, &[Aspect::Arrival], Reason::Touched));
            self.cloud(step, &path, &OF_FILES, Reason::Touched);
            let (exists, kind) = (
                Known::set_by(step, Some(true)),
                Known::set_by(step, Some(FileKind::Directory)),
            );
            let mode = Known::set_by(step, Some(Mode::default()));
            self.put(
                step,
                Place {
                    path: &path,
                    name: point.as_str(),
                },
                Node {
                    exists,
                    kind,
                    mode,
                    ..Node::default()
                },
            );
        }
        let given = mount.filesystem.as_deref().filter(|kind| *kind != "auto");
        let formatted = mount
            .device
            .known()
            .and_then(|device| self.filesystems.get(device));
        let is_there = formatted.is_some() || given == Some("tmpfs");
        let doubt = (!is_there).then(|| Doubt::at(Reason::MayFail, &step.span));
        let filesystem = given
            .or(formatted.and_then(Option::as_deref))
            .filter(|kind| *kind != "none");
        let state = MountState {
            // Ignition unmounts its own again.
            exists: Known::set_by(step, Some(step.stage != Stage::Mount)).doubted(doubt.as_ref()),
            filesystem: Known::set_by(step, filesystem.map(Rc::from)),
        };
        self.mounts.put(&path, step, state);
    }

    pub(super) fn unmount(&mut self, step: &Step, point: &Fact<GuestPath>) {
        let path = point
            .known()
            .filter(|point| !point.is_within("/dev"))
            .map(|point| self.during(step).place_of(point));
        let Some(path) = path else {
            self.cloud(step, ANYWHERE, &OF_FILES, Reason::Program);
            return self.cloud(step, ANYWHERE, &[Aspect::Mounts], Reason::Touched);
        };
        self.cloud(step, &path, &OF_FILES, Reason::Touched);
        self.mounts.put(
            &path,
            step,
            MountState {
                exists: Known::set_by(step, Some(false)),
                ..MountState::default()
            },
        );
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

    /// The file that the payload has given a unit, or its template, with its path.
    pub fn unit_file(self, name: &str) -> Option<(String, Node)> {
        let template = name
            .split_once('@')
            .zip(name.rsplit_once('.'))
            .map(|((base, _), (_, kind))| format!("{base}@.{kind}"));
        let names = std::iter::once(name).chain(template.as_deref());
        let paths = names.flat_map(|name| UNIT_FOLDERS.map(|folder| format!("{folder}/{name}")));
        let mut named = paths.filter(|path| {
            self.machine
                .files
                .before(path, self.now)
                .is_some_and(|node| node.exists.value == Some(true))
        });
        let path = self.resolve(&GuestPath::new(&named.next()?)?, true)?;
        Some((path.clone(), self.node(&path))).filter(|(path, _)| path != "/dev/null")
    }

    /// `None` unless all of it is known.
    pub fn unit_text(self, node: &Node, weight: Weight) -> Option<String> {
        let text = self.text_of(node, weight, &mut Budget::of_bytes(LONGEST_UNIT))?;
        let is_whole =
            text.holes().lines_in(0..text.len()).is_empty() && !text.span(0..1).touches_hole();
        is_whole.then(|| text.text().map(str::to_owned))?
    }

    /// Its drop-ins that the payload has written, in order.
    pub fn drop_ins(self, name: &str) -> Vec<Node> {
        let paths = self.named_below(&format!("{UNITS}/{name}.d"));
        let nodes = paths
            .iter()
            .filter(|path| path.ends_with(".conf"))
            .map(|path| self.node(path));
        nodes.filter(|node| !node.is_free()).collect()
    }

    pub fn is_masked(self, name: &str) -> Known<bool> {
        let Node { target, .. } = self.node(&format!("{UNITS}/{name}"));
        Known {
            value: Some(target.value.as_deref() == Some("/dev/null")),
            step: target.step,
            doubts: target.doubts,
        }
    }

    /// As `systemctl is-enabled` answers by its status, which also passes a unit that has no `[Install]`.
    pub fn is_enabled(self, name: &str) -> Known<bool> {
        let masked = self.is_masked(name);
        if masked.value == Some(true) {
            return Known {
                value: Some(false),
                ..masked
            };
        }
        let over = self.machine.clouds.over([ANYWHERE], self.now);
        let asked = self
            .machine
            .units
            .before(name, self.now)
            .map(|known| over.on(known, self.now, &[Aspect::Units]));
        let answer = |value, from: &Known<_>| Known {
            value,
            step: from.step,
            doubts: from.doubts.clone(),
        };
        let own = self.unit_file(name).map(|(_, node)| node);
        if let Some(
            asked @ Known {
                value: Some(Enabling::Enabled),
                ..
            },
        ) = &asked
        {
            let doubt = own.as_ref().and_then(|node| node.exists.doubts.heaviest());
            let is_removed = self
                .machine
                .files
                .before(&format!("{UNITS}/{name}"), self.now)
                .is_some_and(|node| node.exists.step > asked.step && own.is_none());
            return answer(Some(true).filter(|_| !is_removed), asked).doubted(doubt);
        }
        let Some(own) = own else {
            // The image's own unit may be one that cannot be disabled.
            return asked.map_or_else(Known::default, |asked| {
                answer(asked.value.map(|_| false), &asked).doubted(Some(&Doubt::of_image()))
            });
        };
        let texts = std::iter::once(own.clone())
            .chain(self.drop_ins(name))
            .map(|node| self.unit_text(&node, Weight::Open));
        let installs = texts
            .collect::<Option<Vec<_>>>()
            .map(|texts| texts.iter().any(|text| systemd::installs(text)));
        let is_new = own.mode.value.is_some() && !name.contains('@');
        let from_text = Known {
            value: installs.map(|installs| !installs),
            step: own.text.step,
            doubts: own.text.doubts,
        };
        match asked {
            Some(asked) => Known {
                step: asked.step,
                value: asked.value.and(from_text.value),
                ..from_text
            }
            .doubted(asked.doubts.heaviest()),
            None if is_new => over.on(&from_text, self.now, &[Aspect::Units]),
            None => Known::default(),
        }
    }

    /// The units that the payload writes, enables, disables or masks.
    pub fn units(self) -> std::collections::BTreeSet<String> {
        let asked = self
            .machine
            .units
            .starting_with("", self.now)
            .map(|(name, _)| name.to_owned());
        let paths = UNIT_FOLDERS
            .into_iter()
            .flat_map(|folder| self.named_below(folder));
        let written = paths.filter_map(|path| match systemd::unit_at(&path) {
            Some((name, systemd::Piece::Own))
                if self
                    .node(&path)
                    .kind
                    .value
                    .is_some_and(|kind| kind != FileKind::Directory) =>
            {
                Some(name.to_owned())
            }
            _ => None,
        });
        asked.chain(written).collect()
    }

    pub fn mount(self, point: &GuestPath) -> MountState {
        let stored = self
            .machine
            .mounts
            .before(&self.place_of(point), self.now)
            .cloned()
            .unwrap_or_default();
        let over = self.machine.clouds.over([ANYWHERE], self.now);
        MountState {
            exists: over.on(&stored.exists, self.now, &[Aspect::Mounts]),
            filesystem: over.on(&stored.filesystem, self.now, &[Aspect::Mounts]),
        }
    }

    /// By the names that the payload gives their mount points.
    pub fn mounts(self) -> impl Iterator<Item = (Rc<str>, MountState)> + 'a {
        let points = self.machine.mounts.starting_with("", self.now);
        points.filter_map(move |(path, _)| {
            Some((self.node(path).name?, self.mount(&GuestPath::new(path)?)))
        })
    }
}
