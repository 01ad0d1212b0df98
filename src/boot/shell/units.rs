//! The commands of the units that the payload writes and starts.

use std::collections::{HashMap, HashSet};

use super::Shell;
use super::arguments::{self, Argument, UNKNOWN};
use super::status::Status;
use crate::boot::model::{
    Action, Change, Doubt, Fact, GuestPath, Mount, Reason, Unit, UnitChange, Unknown, Weight,
};
use crate::source::{Span, Src};
use crate::syntax::codec::text::has_word;
use crate::syntax::unit::UnitFile;

/// What every boot reaches.
const TARGETS: &str = "multi-user.target default.target basic.target sysinit.target local-fs.target remote-fs.target timers.target \
    network.target network-online.target sockets.target paths.target first-boot-complete.target";

/// The lines of a unit and its drop-ins, in order.
pub(super) struct Settings(pub Vec<(String, Argument)>);

impl Settings {
    /// An empty value takes back those before it.
    pub(super) fn all(&self, name: &str) -> Vec<&Argument> {
        let mut values = Vec::from_iter(
            self.0
                .iter()
                .filter(|(own, _)| own == name)
                .map(|(_, value)| value),
        );
        values.split_off(
            values
                .iter()
                .rposition(|value| value.text.is_empty())
                .map_or(0, |last| last + 1),
        )
    }

    pub(super) fn get(&self, name: &str) -> Option<&Argument> {
        self.all(name).pop()
    }

    fn words(&self, names: &[&str]) -> Vec<String> {
        names
            .iter()
            .flat_map(|name| self.all(name))
            .flat_map(|value| value.text.split_whitespace())
            .map(str::to_owned)
            .collect()
    }
}

/// A value that has none of systemd's specifiers.
pub(super) fn plain(value: &Argument) -> Argument {
    if value.text.contains('%') {
        value.with(value.text.split('%').next().unwrap_or_default().to_owned() + "\0")
    } else {
        value.clone()
    }
}

impl Shell<'_> {
    /// The outer `None` is a unit that the payload leaves as it is, the inner one text that is not known.
    fn settings(&mut self, name: &str) -> Option<Option<Settings>> {
        let machine = self.replay.now();
        let nodes = Vec::from_iter(
            machine
                .unit_file(name)
                .map(|(_, node)| node)
                .into_iter()
                .chain(machine.drop_ins(name)),
        );
        nodes.first()?;
        let read = |node| {
            machine
                .text_of(node, Weight::Failure, &mut self.budget)
                .filter(|text| {
                    text.holes().lines_in(0..text.len()).is_empty()
                        && !text.span(0..1).touches_hole()
                })
        };
        let texts: Option<Vec<Src>> = nodes.iter().map(read).collect();
        let lines = |text: &Src| {
            let file = UnitFile::parse(text.text().unwrap_or_default());
            let line = |line: &crate::syntax::unit::Assignment| {
                let span = text.span(line.range_of(&line.value));
                let value = if span.touches_hole() {
                    arguments::text_of(&span).replace("\\\n", "  ")
                } else {
                    line.value.clone()
                };
                (line.name.to_owned(), Argument::new(value, &span))
            };
            Vec::from_iter(file.assignments.iter().map(line))
        };
        Some(texts.map(|texts| Settings(texts.iter().flat_map(lines).collect())))
    }

    /// What the first boot after Ignition starts. `enabled` are the units' names, each where it is enabled.
    pub fn start_enabled(&mut self, enabled: &[(String, Span)]) {
        let mut own = Vec::new();
        for (name, span) in enabled {
            let settings = self
                .settings(name)
                .filter(|_| self.replay.now().is_enabled(name).value == Some(true));
            own.extend(settings.map(|settings| {
                (
                    name.as_str(),
                    span,
                    settings.unwrap_or(Settings(Vec::new())),
                )
            }));
        }
        let places: HashMap<&str, usize> = own
            .iter()
            .enumerate()
            .map(|(place, (name, ..))| (*name, place))
            .collect();
        let mut earlier = vec![Vec::new(); own.len()];
        for (place, (_, _, settings)) in own.iter().enumerate() {
            let among = |option| {
                Vec::from_iter(
                    settings
                        .words(&[option])
                        .iter()
                        .filter_map(|name| places.get(name.as_str()).copied()),
                )
            };
            earlier[place].extend(among("After"));
            among("Before")
                .into_iter()
                .for_each(|later| earlier[later].push(place));
        }
        // By path, the unit that changed it last.
        let mut changers: HashMap<String, usize> = HashMap::new();
        for place in in_order(&earlier, |place| own[place].0.ends_with(".mount")) {
            let (name, span, settings) = &own[place];
            if self.started_units.contains(*name) {
                continue;
            }
            let first = self.replay.steps.len();
            let is_wanted = settings
                .words(&["WantedBy", "RequiredBy"])
                .iter()
                .any(|target| has_word(TARGETS, target));
            let start = |shell: &mut Self| {
                shell.add_as(
                    crate::boot::model::RequestedBy::Config,
                    Action::Unit(Unit {
                        name: Fact::Known((*name).into(), (*span).clone()),
                        change: UnitChange::Start,
                    }),
                    span,
                    Vec::new(),
                );
                if own.len() > 1 {
                    shell.replay.machine.expect_new_files(first, span);
                }
                shell.start_unit(name, span)
            };
            self.as_the_agent(|shell| {
                if is_wanted {
                    start(shell)
                } else {
                    shell.perhaps(Doubt::at(Reason::Condition, span), start)
                }
            });
            for step in &self.replay.steps[first..] {
                let Action::File(file) = &step.action else {
                    continue;
                };
                let Some(path) = file
                    .path
                    .known()
                    .filter(|_| !matches!(file.change, Change::Directory { .. }))
                else {
                    continue;
                };
                if changers
                    .insert(path.as_str().into(), place)
                    .is_some_and(|other| other != place && !earlier[place].contains(&other))
                {
                    self.replay.machine.cloud_files(
                        path.as_str(),
                        self.replay.steps.len(),
                        &Doubt::at(Reason::Race, &step.span),
                    );
                }
            }
        }
    }

    pub(super) fn start_unit(&mut self, name: &str, span: &Span) -> Status {
        if self.is_dead() || self.depth > crate::source::limits::SHELL_NESTING {
            return Status::Unknown;
        }
        let is_again = !self.started_units.insert(name.into());
        let Some(settings) = self.settings(name) else {
            return Status::Success;
        };
        let Some(settings) = settings.filter(|_| !is_again || self.repeats_left > 0) else {
            self.add(Action::Unknown(Unknown::Program), span, Vec::new());
            return Status::Unknown;
        };
        self.depth += 1;
        self.units_under_way += 1;
        self.repeating += usize::from(is_again);
        self.spend(settings.0.len() + 1);
        for other in settings.words(&["Requires", "Wants", "BindsTo"]) {
            if !self.started_units.contains(&other) {
                self.start_unit(&other, span);
            }
        }
        let is_tested = self.process.is_tested;
        let run = |shell: &mut Self| {
            shell.as_the_agent(|shell| {
                shell.process.is_tested = is_tested;
                shell.unit(name, &settings, span)
            })
        };
        let status = match self.conditions_hold(&settings) {
            Some(false) => Status::Success,
            // One that is still active is started again only by `restart`.
            Some(true) if !is_again => run(self),
            _ => self.perhaps(Doubt::at(Reason::Condition, span), run),
        };
        self.repeating -= usize::from(is_again);
        self.units_under_way -= 1;
        self.depth -= 1;
        status
    }

    fn conditions_hold(&self, settings: &Settings) -> Option<bool> {
        let is_condition = |name: &str| {
            name.starts_with("Condition") || name.starts_with("Assert") || name == "ExecCondition"
        };
        let holds = |(name, value): &(String, Argument)| {
            let (is_negated, path) = value
                .text
                .strip_prefix('!')
                .map_or((false, value.text.as_str()), |path| (true, path));
            match name.as_str() {
                "ConditionFirstBoot" if self.replay.stage.is_ignitions() => {
                    Some(matches!(path, "true" | "yes"))
                }
                // Such as `!/var/lib/%N.stamp`.
                "ConditionPathExists" if is_negated && path.contains('%') => Some(true),
                "ConditionPathExists"
                    if path.starts_with('/') && !path.contains(['%', UNKNOWN]) =>
                {
                    let exists = self.replay.now().file(&GuestPath::new(path)?).exists;
                    let weight = if is_negated && exists.value == Some(false) {
                        Weight::Program
                    } else {
                        Weight::None
                    };
                    exists.granting(weight).map(|exists| *exists != is_negated)
                }
                _ => None,
            }
        };
        settings
            .0
            .iter()
            .filter(|(name, _)| is_condition(name))
            .try_fold(true, |all, line| Some(all & holds(line)?))
    }

    fn unit(&mut self, name: &str, settings: &Settings, span: &Span) -> Status {
        let (stem, kind) = name.rsplit_once('.').unwrap_or_default();
        let value = |option| {
            settings
                .get(option)
                .map_or_else(|| Argument::unknown(span), plain)
        };
        match kind {
            "service" => self.service(settings, span),
            "mount" => {
                let point = Some(arguments::resolve(&value("Where"), None));
                let filesystem = value("Type").as_str().map(str::to_owned);
                self.add_as(
                    crate::boot::model::RequestedBy::Config,
                    Mount {
                        device: value("What").fact(),
                        point,
                        filesystem,
                    }
                    .into(),
                    &value("Where").span,
                    Vec::new(),
                )
                .into()
            }
            "timer" | "path" | "socket" => {
                let service = value("Unit")
                    .as_str()
                    .map_or_else(|| format!("{stem}.service"), str::to_owned);
                let is_soon = kind != "timer"
                    || settings.0.iter().any(|(name, value)| {
                        name.ends_with("Sec") && name.starts_with("On")
                            || (name == "OnCalendar" && value.text.contains(['/', 'm']))
                    });
                if is_soon && !self.started_units.contains(&service) {
                    self.in_background(span, |shell| shell.start_unit(&service, span));
                }
                Status::Success
            }
            _ => Status::Success,
        }
    }
}

/// Each place after those that are to come before it. Those that `is_early` picks start.
fn in_order(earlier: &[Vec<usize>], is_early: impl Fn(usize) -> bool) -> Vec<usize> {
    let (early, late): (Vec<usize>, Vec<usize>) =
        (0..earlier.len()).partition(|&place| is_early(place));
    let mut stack = Vec::from_iter(
        early
            .into_iter()
            .chain(late)
            .rev()
            .map(|place| (place, false)),
    );
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    while let Some((place, is_ready)) = stack.pop() {
        if is_ready {
            order.push(place);
        } else if seen.insert(place) {
            stack.push((place, true));
            stack.extend(earlier[place].iter().map(|&other| (other, false)));
        }
    }
    order
}
