//! `disk_setup`, `fs_setup`, `mounts` and `swap`.

use crate::boot::model::action::{Action, Disk, DiskWork, Mount, Task};
use crate::boot::model::fact::{Fact, Fields};
use crate::boot::model::file::GuestPath;
use crate::syntax::doc::Node;

pub fn disks(config: Fields, tasks: &mut Vec<Task>) {
    let aliases = Aliases::of(config);
    for entry in config.get("disk_setup").map_or(&[][..], Node::entries) {
        let settings = Fields::of(&entry.value);
        let wipes = match settings.get("layout") {
            Some(layout) if layout.as_str() == Some("remove") => {
                Fact::Known(true, layout.span.clone())
            }
            _ => settings.flag("overwrite", false),
        };
        let disk = Disk {
            device: aliases.device(&entry.key),
            work: DiskWork::Partition,
            filesystem: None,
            wipes,
        };
        tasks.push(Task::new(Action::Disk(disk), &entry.key.span));
    }
    for node in config.items("fs_setup") {
        let settings = Fields::of(node);
        let label = settings.value("label", None, |label| {
            Some(Some(label.as_str()?.to_owned()))
        });
        let disk = Disk {
            device: aliases.device(settings.get("device").unwrap_or(node)),
            work: DiskWork::Format { label },
            filesystem: node.str_at("filesystem").map(str::to_owned),
            wipes: settings.flag("overwrite", false),
        };
        tasks.push(Task::new(Action::Disk(disk), &node.span));
    }
}

pub fn mounts(config: Fields, tasks: &mut Vec<Task>) {
    if let Some(swap) = config.node.entry("swap")
        && (swap.value.get("size").is_some() || swap.value.is_open())
    {
        let device = Fields::of(&swap.value).value("filename", "/swap.img".to_owned(), |name| {
            name.as_str().map(str::to_owned)
        });
        tasks.push(Task::new(
            Mount {
                device,
                point: None,
                filesystem: None,
            }
            .into(),
            &swap.key.span,
        ));
    }
    let aliases = Aliases::of(config);
    for entry in config.items("mounts") {
        let (device, point) = match entry.items() {
            _ if entry.is_unknown() => (entry, entry),
            [device, point, ..] if !point.is_null() => (device, point),
            // Without a mount point, the entry takes a mount away.
            _ => continue,
        };
        let is_swap = matches!(point.as_str(), Some("none" | "swap"));
        let point = (!is_swap).then(|| Fact::name(point).and_then(|path| GuestPath::new(path)));
        tasks.push(Task::new(
            Mount {
                device: aliases.device(device),
                point,
                filesystem: entry
                    .items()
                    .get(2)
                    .and_then(Node::as_str)
                    .map(str::to_owned),
            }
            .into(),
            &entry.span,
        ));
    }
}

struct Aliases<'a> {
    by_name: std::collections::HashMap<&'a str, &'a Node>,
}

impl<'a> Aliases<'a> {
    fn of(config: Fields<'a>) -> Self {
        let entries = config.get("device_aliases").map_or(&[][..], Node::entries);
        Self {
            by_name: entries
                .iter()
                .map(|entry| (entry.name(), &entry.value))
                .collect(),
        }
    }

    /// The device itself, or the one that an alias such as `data.1` stands for.
    fn device(&self, written: &Node) -> Fact<String> {
        let alias = written.as_str().and_then(|name| name.split('.').next());
        Fact::name(
            alias
                .and_then(|alias| self.by_name.get(alias).copied())
                .unwrap_or(written),
        )
    }
}
