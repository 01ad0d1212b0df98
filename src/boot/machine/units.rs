//! Units: their files, and whether they are enabled.

use super::clouds::{ANYWHERE, Aspect, OF_FILES};
use super::file_changes::Place;
use super::files::{FileKind, Node};
use super::known::Known;
use super::{Machine, Moment};
use crate::agent::systemd;
use crate::boot::model::{
    Change, Doubt, Existing, Fact, File, GuestPath, Reason, Unit, UnitChange, Weight,
};
use crate::boot::step::Step;
use crate::source::limits::Budget;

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

impl<'a> Moment<'a> {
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
}
