//! The top-level keys of the merged cloud-config. Each is lowered here, is lowered from its steps, or is a gap.

use serde_json::json;

use super::{Lowering, node, not_known};
use crate::agent::cloud_config::{is_truthy, mergers};
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::ops::convert::gaps::{self, Gap};
use crate::source::Source;
use crate::syntax::doc::{Entry, Node};

/// The other files of this folder take these, as long as they have the right form.
const LISTS: [&str; 4] = ["write_files", "mounts", "bootcmd", "runcmd"];
const ELSEWHERE: [&str; 11] = [
    "user",
    "groups",
    "ssh_authorized_keys",
    "ssh_import_id",
    "password",
    "chpasswd",
    "disable_root",
    "mount_default_fields",
    "fqdn",
    "prefer_fqdn_over_hostname",
    "preserve_hostname",
];
/// Both images do what these ask unasked.
const ON_ANYWAY: [&str; 3] = ["resize_rootfs", "ssh_deletekeys", "create_hostname_file"];
/// They do nothing of the kind unasked.
const OFF_ANYWAY: [&str; 9] = [
    "package_update",
    "package_upgrade",
    "package_reboot_if_required",
    "apt_update",
    "apt_upgrade",
    "apt_reboot_if_required",
    "manage_etc_hosts",
    "manage_resolv_conf",
    "disable_ec2_metadata",
];
/// What to do about keys that have no equal.
const ADVICE: [(&str, &str); 8] = [
    (
        "packages package_update package_upgrade apt yum_repos zypper snap",
        "the image has no package manager; run the software in a container, from a unit",
    ),
    (
        "disk_setup fs_setup device_aliases",
        "write `storage.disks` and `storage.filesystems` yourself, since Ignition treats a disk with data otherwise",
    ),
    ("swap", "make the file in `runcmd`, or use a swap partition"),
    (
        "ssh_keys",
        "write each key to `/etc/ssh` under `write_files`",
    ),
    (
        "ca_certs ca-certs",
        "write each certificate to the image's own folder of authorities under `write_files`",
    ),
    (
        "manage_etc_hosts",
        "append to `/etc/hosts` under `write_files`",
    ),
    (
        "power_state",
        "end `runcmd` with `systemctl --no-block reboot` or `poweroff`",
    ),
    (
        "ntp locale keyboard rsyslog resolv_conf",
        "write that service's own file under `write_files`",
    ),
];
/// It sorts before the file with which Fedora CoreOS turns passwords off, and sshd keeps the first value.
const SSHD_PASSWORDS: &str = "/etc/ssh/sshd_config.d/20-passwords";

fn text(value: &Node) -> Result<&str, Gap> {
    value.as_str().ok_or_else(|| not_known(&value.span))
}

impl Lowering<'_> {
    pub(super) fn settings(&mut self) {
        let config = self.boot.config();
        if let Err(gap) = self.host_name(config) {
            let keys = if self.files.contains_key("/etc/hostname") {
                &["fqdn"][..]
            } else {
                &["hostname", "fqdn"]
            };
            let entries = keys.iter().filter_map(|key| config.entry(key));
            self.gaps
                .add(gap, String::from_iter(entries.map(gaps::text_of)));
        }
        for entry in config
            .entries()
            .iter()
            .filter(|entry| !entry.value.is_hollow())
        {
            if let Err(gap) = self.setting(entry) {
                self.gaps.add(gap, gaps::text_of(entry));
            }
        }
    }

    fn setting(&mut self, Entry { key, value }: &Entry) -> Result<(), Gap> {
        let (name, span) = (
            key.as_str().ok_or_else(|| not_known(&key.span))?,
            &value.span,
        );
        let is_run = || {
            self.boot
                .scripts
                .iter()
                .any(|script| script.name == name && script.content_type.is_none())
        };
        match name {
            "bootcmd" | "runcmd" if !is_run() => return Err(not_known(span)),
            _ if LISTS.contains(&name) && !value.is_list() => return Err(not_known(span)),
            _ if LISTS.contains(&name)
                || ELSEWHERE.contains(&name)
                || mergers::KEYS.contains(&name) => {}
            _ if ON_ANYWAY.contains(&name) && is_truthy(value) == Some(true) => {}
            _ if OFF_ANYWAY.contains(&name)
                && is_truthy(value) == Some(false)
                && value.as_str().is_none_or(|word| word == "false") => {}
            "hostname" => {}
            "users" => return refuse_amendments(value),
            "system_info"
                if value.entries().len() == 1
                    && value.get("default_user").is_some()
                    && self.boot.config().get("user").is_none() => {}
            "timezone" => {
                self.files.shift_remove("/etc/localtime");
                let target = format!("../usr/share/zoneinfo/{}", text(value)?);
                self.root.push(
                    "storage.links",
                    node(
                        span,
                        json!({"path": "/etc/localtime", "overwrite": true, "target": target}),
                    ),
                );
            }
            "ssh_pwauth" if value.as_str() == Some("unchanged") => {}
            "ssh_pwauth" => {
                let answer = if is_truthy(value).ok_or_else(|| not_known(span))? {
                    "yes"
                } else {
                    "no"
                };
                let line = format!("PasswordAuthentication {answer}\n");
                self.write(
                    &self.free_path(SSHD_PASSWORDS, ".conf"),
                    Source::decoded(span, "conversion", line.into_bytes()),
                    0o644,
                    span,
                );
            }
            _ => {
                let advice = ADVICE
                    .iter()
                    .find(|(keys, _)| keys.split(' ').any(|key| key == name));
                let help = advice.map_or(
                    "do it with a file or a command instead, or remove it",
                    |(_, help)| help,
                );
                return Err(Gap::new(
                    &key.span,
                    format!("Ignition has no equal of {}", quote(name)),
                    help,
                ));
            }
        }
        Ok(())
    }

    fn host_name(&mut self, config: &Node) -> Result<(), Gap> {
        let (short, full) = (config.filled("hostname"), config.filled("fqdn"));
        let is_on = |key| config.get(key).and_then(is_truthy);
        let prefers_full = is_on("prefer_fqdn_over_hostname");
        let Some(chosen) = (if prefers_full == Some(true) {
            full.or(short)
        } else {
            short.or(full)
        }) else {
            return Ok(());
        };
        if is_on("preserve_hostname") == Some(true) {
            return Err(Gap::idle(
                &chosen.span,
                "`preserve_hostname` keeps cloud-init from setting it",
            ));
        }
        let name = text(chosen)?;
        let name = if prefers_full == Some(false) {
            name.split('.').next().unwrap_or(name)
        } else {
            name
        };
        let content = Source::decoded(&chosen.span, "conversion", format!("{name}\n").into_bytes());
        self.write("/etc/hostname", content, 0o644, &chosen.span);
        match full.filter(|full| full.as_str() != Some(name)) {
            Some(full) => {
                let message = format!(
                    "the guest has one host name, and that is now {}",
                    quote(name)
                );
                Err(Gap::new(
                    &full.span,
                    message,
                    "set `prefer_fqdn_over_hostname: true` for this one",
                )
                .graded(Severity::Warning))
            }
            None => Ok(()),
        }
    }
}

/// The model does not follow what such an entry does to the default user.
fn refuse_amendments(users: &Node) -> Result<(), Gap> {
    let amends = |user: &&Node| {
        let has_name = user.get("name").is_some();
        user.get("snapuser").is_none()
            && user.entries().len() > usize::from(has_name)
            && user
                .get("name")
                .is_none_or(|name| name.label() == "default")
    };
    match users
        .items()
        .iter()
        .chain(users.get("default"))
        .find(amends)
    {
        Some(user) => Err(Gap::new(
            &user.span,
            "this entry changes the default user, which is not followed here",
            "move its keys to a top-level `user`",
        )),
        None => Ok(()),
    }
}
