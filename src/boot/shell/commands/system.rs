//! Commands about units, disks and mounts.

use super::effects::Effects;
use crate::boot::model::{
    Action, Deletion, Disk, DiskWork, Fact, GuestPath, Mount, Touch, Unit, UnitChange, Weight,
};
use crate::boot::shell::arguments::{self, Argument, Call};
use crate::boot::shell::status::Status;
use crate::syntax::codec::text::has_word;
use crate::syntax::unit;

pub fn systemctl(call: &Call, effects: &mut Effects) -> Option<()> {
    let (verb, names) = call.operands.split_first()?;
    effects.may_fail = true;
    let verb = verb.as_str()?;
    if has_word(
        "status is-active is-enabled is-failed is-system-running show cat list-units list-unit-files list-timers",
        verb,
    ) {
        effects.status = Status::Unknown;
        return Some(());
    }
    if call.has("--user --global -M --machine --root") {
        effects.adds();
        return Some(());
    }
    effects.needs_root(call);
    if has_word(
        "daemon-reload daemon-reexec reset-failed set-default set-environment",
        verb,
    ) {
        return Some(());
    }
    names.first()?;
    // A path has the unit linked in first.
    if names
        .iter()
        .any(|name| name.text.contains('/') && !name.text.starts_with("/etc/systemd/system/"))
        || call.has("--runtime")
    {
        return None;
    }
    for name in names {
        let name = unit_name(&name.with(name.base_name()));
        effects.add(Action::Unit(Unit {
            name: name.clone(),
            change: unit_change(verb)?,
        }));
        if call.has("--now") {
            let change = if verb.ends_with("enable") {
                UnitChange::Start
            } else {
                UnitChange::Stop
            };
            effects.add(Action::Unit(Unit { name, change }));
        }
    }
    Some(())
}

pub fn service(call: &Call, effects: &mut Effects) -> Option<()> {
    let [name, verb] = call.operands[..] else {
        return None;
    };
    effects.may_fail = true;
    match verb.as_str()? {
        "status" => effects.status = Status::Unknown,
        verb => effects.add(Action::Unit(Unit {
            name: unit_name(name),
            change: unit_change(verb)?,
        })),
    }
    Some(())
}

pub fn other_init(_: &Call, effects: &mut Effects) -> Option<()> {
    effects.add(Action::Touch(Touch::Units));
    effects.adds();
    Some(())
}

fn unit_change(verb: &str) -> Option<UnitChange> {
    Some(match verb {
        "enable" | "reenable" => UnitChange::Enable,
        "disable" => UnitChange::Disable,
        "mask" => UnitChange::Mask,
        "unmask" => UnitChange::Unmask,
        "start" | "restart" | "try-restart" | "reload-or-restart" => UnitChange::Start,
        "reload" => UnitChange::Reload,
        "stop" => UnitChange::Stop,
        _ => return None,
    })
}

fn unit_name(name: &Argument) -> Fact<String> {
    name.fact().map(|name| unit::full_name(name))
}

pub fn mkfs(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    let label = call.value("-L").map_or(call.known(None), |label| {
        label.fact().map(|label| Some(label.clone()))
    });
    let filesystem = call
        .name
        .strip_prefix("mkfs.")
        .or_else(|| call.value("-t --type")?.as_str())
        .map(str::to_owned);
    let device = call.operands.last()?;
    effects.add(Action::Disk(Disk {
        device: device.fact(),
        work: DiskWork::Format { label },
        filesystem,
        wipes: call.known(true),
    }));
    Some(())
}

pub fn mount(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    let options = call
        .value("-o --options")
        .map_or("", |options| &options.text);
    if let [device, point] = call.operands[..] {
        let filesystem = call
            .value("-t --types")
            .and_then(Argument::as_str)
            .map(str::to_owned);
        // What is written below either path shows below the other too.
        if call.has("--bind -B --rbind") || options.contains("bind") {
            effects.actions.extend(
                call.path(device)
                    .known()
                    .cloned()
                    .map(|path| Action::Touch(Touch::Filling(path))),
            );
        }
        effects.add(Mount {
            device: device.fact(),
            point: Some(call.path(point)),
            filesystem,
        });
        return Some(());
    }
    if call.arguments.is_empty() || options.contains("remount") {
        return Some(());
    }
    let Some(listed) = fstab(call, effects) else {
        effects.add(Mount {
            device: call.unknown(),
            point: Some(call.unknown()),
            filesystem: None,
        });
        return Some(());
    };
    let is_asked_for = |mount: &Mount| match (
        call.operands.first(),
        mount.point.as_ref().and_then(Fact::known),
    ) {
        (Some(one), point) => {
            point == call.path(one).known() || mount.device.as_str() == one.as_str()
        }
        (None, point) => {
            point.is_none_or(|point| call.around.machine.mount(point).exists.value != Some(true))
        }
    };
    effects
        .actions
        .extend(listed.into_iter().filter(is_asked_for).map(Action::from));
    Some(())
}

/// The mounts that the payload has added to `/etc/fstab`. Those of the image are mounted already.
fn fstab(call: &Call, effects: &mut Effects) -> Option<Vec<Mount>> {
    let machine = call.around.machine;
    let text = machine.text_of(
        &machine.file(&GuestPath::new("/etc/fstab")?),
        Weight::Failure,
        &mut effects.budget,
    )?;
    let lines = arguments::text_of(&text.whole());
    let mut mounts = Vec::new();
    for (number, line) in lines
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        let field = |text| Argument::new(text, call.span);
        match Vec::from_iter(line.split_whitespace())[..] {
            [_, _, "swap", ..] | [] => {}
            [_] if number == 0 => {}
            [_, _, _, options, ..] if options.contains("noauto") && call.operands.is_empty() => {}
            [device, point, kind, ..] => {
                let filesystem = field(kind).as_str().map(str::to_owned);
                mounts.push(Mount {
                    device: field(device).fact(),
                    point: Some(arguments::resolve(&field(point), None)),
                    filesystem,
                });
            }
            _ => return None,
        }
    }
    Some(mounts).filter(|mounts| !mounts.is_empty())
}

pub fn umount(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    call.operands.first()?;
    effects.actions.extend(
        call.operands
            .iter()
            .map(|point| Action::Deletion(Deletion::Mount(call.path(point)))),
    );
    Some(())
}

pub fn swapon(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    let device = call
        .operands
        .first()
        .map_or(call.unknown(), |device| device.fact());
    effects.add(Mount {
        device,
        point: None,
        filesystem: None,
    });
    Some(())
}
