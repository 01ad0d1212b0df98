//! Commands about packages, units, disks and mounts.

use super::arguments::{Argument, Call};
use crate::boot::model::action::{Action, Disk, DiskWork, Mount, Setting, Unit, UnitChange};
use crate::boot::model::fact::Fact;

/// `apt-get`, `dnf`, `zypper`, `apk` and their kin.
pub fn package_manager(call: &Call) -> Option<Vec<Action>> {
    let (verb, names) = call.operands.split_first()?;
    match verb.as_str()? {
        "install" | "in" | "add" | "reinstall" => Some(
            names
                .iter()
                .map(|&name| Action::Package(name.clone()))
                .collect(),
        ),
        "update" | "upgrade" | "up" | "dist-upgrade" | "full-upgrade" => {
            Some(vec![Action::Setting(Setting {
                name: "packages",
                may_install: true,
            })])
        }
        "clean" | "autoclean" | "makecache" | "refresh" | "list" | "info" | "search" => {
            Some(Vec::new())
        }
        _ => None,
    }
}

pub fn systemctl(call: &Call) -> Option<Vec<Action>> {
    let (verb, names) = call.operands.split_first()?;
    let mut actions = Vec::new();
    for name in names {
        actions.extend(unit_change(verb, name)?);
        if call.has("--now") {
            let change = if verb.as_str() == Some("enable") {
                UnitChange::Start
            } else {
                UnitChange::Stop
            };
            actions.push(Action::Unit(Unit {
                name: with_suffix(name),
                change,
            }));
        }
    }
    let is_known =
        !names.is_empty() || matches!(verb.as_str()?, "daemon-reload" | "daemon-reexec" | "status");
    is_known.then_some(actions)
}

pub fn service(call: &Call) -> Option<Vec<Action>> {
    let [name, verb] = call.operands[..] else {
        return None;
    };
    Some(unit_change(verb, name)?.into_iter().collect())
}

/// The outer `None` is a verb that is not known, the inner one a verb that changes nothing.
fn unit_change(verb: &Argument, name: &Argument) -> Option<Option<Action>> {
    let change = match verb.as_str()? {
        "enable" | "reenable" => UnitChange::Enable,
        "disable" => UnitChange::Disable,
        "mask" => UnitChange::Mask,
        "start" | "restart" | "try-restart" | "reload-or-restart" => UnitChange::Start,
        "reload" => UnitChange::Reload,
        "stop" => UnitChange::Stop,
        "status" | "is-active" | "is-enabled" | "is-failed" | "show" | "cat" | "unmask" => {
            return Some(None);
        }
        _ => return None,
    };
    Some(Some(Action::Unit(Unit {
        name: with_suffix(name),
        change,
    })))
}

fn with_suffix(name: &Argument) -> Argument {
    name.map(|name| {
        if name.contains('.') {
            name.clone()
        } else {
            format!("{name}.service")
        }
    })
}

pub fn mkfs(call: &Call) -> Option<Vec<Action>> {
    let label = match call.value("-L") {
        Some(label) => label.map(|label| Some(label.clone())),
        None => Fact::Known(None, call.span.clone()),
    };
    let device = (*call.operands.last()?).clone();
    Some(vec![Action::Disk(Disk {
        device,
        work: DiskWork::Format { label },
        wipes: Fact::Known(true, call.span.clone()),
    })])
}

pub fn mount(call: &Call) -> Option<Vec<Action>> {
    let mount = match call.operands[..] {
        [device, point] => Mount {
            device: device.clone(),
            point: Some(call.path(point)),
        },
        // The rest is in fstab.
        _ => Mount {
            device: call.unknown(),
            point: Some(call.unknown()),
        },
    };
    Some(vec![mount.into()])
}

pub fn swapon(call: &Call) -> Option<Vec<Action>> {
    let device = call
        .operands
        .first()
        .map_or(call.unknown(), |&device| device.clone());
    Some(vec![
        Mount {
            device,
            point: None,
        }
        .into(),
    ])
}
