//! Replays Ignition. Any failure in any of its stages ends in the emergency shell.

use super::shell::Shell;
use super::step::Stage;
use crate::boot::model::ignition::{self, Resolved};
use crate::boot::model::{Action, Doubts, Fact, Task, Unit, UnitChange};

type Lowering = fn(Resolved, &mut Vec<Task>);

const ORDER: [(Stage, &str, Lowering); 7] = [
    (Stage::Fetch, "configs", ignition::unknown_configs),
    (
        Stage::KernelArguments,
        "kernel arguments",
        ignition::kernel_arguments,
    ),
    (Stage::Disks, "disks", ignition::disks),
    (Stage::Mount, "filesystems", ignition::mounts),
    (Stage::Files, "accounts", ignition::accounts),
    (Stage::Files, "files", ignition::nodes),
    (Stage::Files, "units", ignition::units),
];

pub fn replay(resolved: Resolved, shell: &mut Shell) {
    let (mut tasks, mut doubts) = (Vec::new(), Doubts::default());
    for (stage, module, lower) in ORDER {
        (shell.replay.stage, shell.replay.module) = (stage, module);
        lower(resolved, &mut tasks);
        doubts = shell.replay.add_declared(&mut tasks, doubts);
    }
    let enabled = shell
        .replay
        .steps
        .iter()
        .filter_map(|step| match &step.action {
            Action::Unit(Unit {
                name: Fact::Known(name, _),
                change: UnitChange::Enable,
            }) => Some((name.clone(), step.span.clone())),
            Action::File(file) => {
                let (_, name) = file.path.known()?.as_str().split_once(".target.wants/")?;
                Some((name.to_owned(), step.span.clone()))
            }
            _ => None,
        });
    let enabled = Vec::from_iter(enabled);
    (shell.replay.stage, shell.replay.module, shell.doubts) = (Stage::Units, "systemd", doubts);
    shell.start_enabled(&enabled);
}
