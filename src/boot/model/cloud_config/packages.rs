//! `packages`, and the upgrade before them.

use crate::agent::cloud_config::is_truthy;
use crate::boot::model::action::{Action, Setting, Task};
use crate::boot::model::fact::{Fact, Fields};
use crate::syntax::doc::Node;

pub fn packages(config: Fields, tasks: &mut Vec<Task>) {
    for (name, may_install) in [("package_update", false), ("package_upgrade", true)] {
        if let Some(entry) = config.node.entry(name)
            && is_truthy(&entry.value) != Some(false)
        {
            tasks.push(Task::new(
                Action::Setting(Setting { name, may_install }),
                &entry.key.span,
            ));
        }
    }
    let Some(list) = config.get("packages") else {
        return;
    };
    // A lone name serves as the list.
    let items = if list.is_list() || list.is_null() {
        list.items()
    } else {
        std::slice::from_ref(list)
    };
    for item in items {
        if item.is_map() {
            let by_manager = item.entries().iter().flat_map(|entry| entry.value.items());
            tasks.extend(by_manager.map(package));
        } else {
            tasks.push(package(item));
        }
    }
}

/// A name, or a name and its version.
fn package(item: &Node) -> Task {
    let name = item.items().first().unwrap_or(item);
    Task::new(Action::Package(Fact::name(name)), &item.span)
}
