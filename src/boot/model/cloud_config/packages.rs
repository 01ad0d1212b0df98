//! `packages`, and the upgrade before them.

use crate::agent::cloud_config::is_truthy;
use crate::boot::model::action::{Action, Package, Setting, Task};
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
            for entry in item.entries() {
                let items = entry.value.items().iter();
                tasks.extend(items.map(|item| package(item, entry.name() == "snap")));
            }
        } else {
            tasks.push(package(item, false));
        }
    }
}

/// A name, or a name and its version.
fn package(item: &Node, is_apart: bool) -> Task {
    let name = Fact::name(item.items().first().unwrap_or(item));
    Task::new(Action::Package(Package { name, is_apart }), &item.span)
}
