//! `mounts`, as the lines of `/etc/fstab` that cloud-init would write. No disk is formatted, so none loses its data.

use super::{Lowering, known, not_known};
use crate::agent::systemd;
use crate::boot::model::{Fact, GuestPath};
use crate::diagnostic::wording::quote;
use crate::ops::convert::gaps::{self, Gap};
use crate::syntax::doc::Node;

/// cloud-init's own, without the option that waits for cloud-init.
const DEFAULT_FIELDS: [&str; 6] = ["", "", "auto", "defaults,nofail", "0", "2"];
/// The kernel's names for disks, which cloud-init takes without `/dev/`.
const DISK_NAMES: [&str; 6] = ["sd", "vd", "xvd", "hd", "sr", "nvme"];

impl Lowering<'_> {
    pub(super) fn mounts(&mut self) {
        let Some(list) = self.boot.config().get("mounts") else {
            return;
        };
        let mut lines = String::new();
        for entry in list.items() {
            match self.fstab_line(entry) {
                Ok(line) => lines += &line,
                Err(gap) => self
                    .gaps
                    .add(gap, format!("mounts: [{}]", gaps::text_at(&entry.span))),
            }
        }
        if !lines.is_empty() {
            self.append_lines("/etc/fstab", lines, &list.span);
        }
    }

    fn fstab_line(&mut self, entry: &Node) -> Result<String, Gap> {
        if entry.any(&Node::is_unknown) {
            return Err(not_known(&entry.span));
        }
        let own_defaults = self.boot.config().items_at("mount_default_fields");
        let field = |index: usize| {
            let given = [entry.items(), own_defaults]
                .into_iter()
                .find_map(|fields| fields.get(index).filter(|field| !field.is_null()));
            given.map_or(DEFAULT_FIELDS[index].into(), Node::label)
        };
        let mut fields: [String; 6] = std::array::from_fn(field);
        if fields[1].is_empty() {
            let message = "this takes a mount away, and the image makes none unasked";
            return Err(Gap::new(&entry.span, message, "remove it")
                .graded(crate::diagnostic::Severity::Note));
        }
        if let Some(field) = fields
            .iter()
            .find(|field| field.contains(char::is_whitespace))
        {
            let message = format!(
                "{} has a blank, which would end its field in `/etc/fstab`",
                quote(field)
            );
            return Err(Gap::new(
                &entry.span,
                message,
                "write `\\040` for it in a path, and nothing among options",
            ));
        }
        fields[0] = device(&fields[0], entry)?;
        let options = fields[3]
            .split(',')
            .filter(|option| !option.contains("cloud-init") && *option != "comment=cloudconfig");
        fields[3] = Some(Vec::from_iter(options).join(","))
            .filter(|left| !left.is_empty())
            .unwrap_or("defaults".into());
        if !matches!(fields[1].as_str(), "none" | "swap") {
            let point = Fact::new(GuestPath::new(&fields[1]), &entry.span);
            self.add_mount_unit(known(&point)?, entry)?;
        }
        Ok(fields.join(" ") + "\n")
    }

    fn add_mount_unit(&mut self, point: &GuestPath, entry: &Node) -> Result<(), Gap> {
        if self.image.is_read_only(point.as_str()) {
            let message = format!(
                "{} cannot be made on {}",
                quote(point.as_str()),
                self.image.title
            );
            return Err(Gap::new(
                &entry.span,
                message,
                "mount it under `/var` or `/mnt`",
            ));
        }
        // systemd names the unit for the path without links.
        let link = self
            .image
            .linked_directories
            .iter()
            .find(|(link, _)| point.is_within(link));
        let real = link.map_or(point.as_str().into(), |(link, target)| {
            point.as_str().replacen(link, target, 1)
        });
        self.mount_units
            .push(format!("{}.mount", systemd::escape_path(&real)));
        Ok(())
    }
}

fn device(written: &str, entry: &Node) -> Result<String, Gap> {
    let name = written.trim_start_matches("/dev/");
    if name.starts_with("ephemeral")
        || name.starts_with("ebs")
        || matches!(name, "swap" | "ami" | "root")
    {
        let message = format!(
            "only cloud-init asks the platform which disk {} is",
            quote(name)
        );
        return Err(Gap::new(
            &entry.span,
            message,
            "name it by a link under `/dev/disk`, or use `generate instance-storage`",
        ));
    }
    let is_disk = DISK_NAMES.iter().any(|start| written.starts_with(start))
        && written.chars().all(char::is_alphanumeric);
    Ok(if is_disk {
        format!("/dev/{written}")
    } else {
        written.into()
    })
}
