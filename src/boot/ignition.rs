//! Replays Ignition. Any failure in any of its stages ends in the emergency shell.

use super::step::{self, Stage, Step};
use crate::boot::model::Task;
use crate::boot::model::ignition::{self, Resolved};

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

pub fn steps(resolved: Resolved) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut tasks = Vec::new();
    for (stage, module, lower) in ORDER {
        lower(resolved, &mut tasks);
        step::append(&mut steps, stage, module, &mut tasks);
    }
    steps
}
