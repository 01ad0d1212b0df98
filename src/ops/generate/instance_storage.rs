//! A fragment that stripes, formats and mounts an instance's local disks.

use anyhow::{anyhow, bail};
use serde_json::{Value as Json, json};

use crate::agent::cloud_config::{mergers, minify};
use crate::agent::{systemd, unix_path};
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::lint;
use crate::ops::finding::refusal;
use crate::ops::finding::{Messages, WithMessages, with_messages};
use crate::ops::input;
use crate::payload;
use crate::payload::provider::{Agent, Provider};
use crate::source::Source;
use crate::syntax::codec::{data_url, digest};
use crate::syntax::doc::yaml::{self, Layout};

const SCRIPT: &str = include_str!("instance_storage.sh");
/// The lowest spec that every current Fedora CoreOS and Flatcar reads, and that has all we use.
const SPEC: &str = "3.0.0";
const LASTING_MODELS: [&str; 9] = [
    "Amazon Elastic Block Store",
    "nvme_card-pd",
    "PersistentDisk",
    "Virtual Disk",
    "MSFT NVMe Accelerator v1.0",
    "QEMU HARDDISK",
    "BlockVolume",
    "Volume",
    "VBOX HARDDISK",
];
const COREOS_LINKS: [(&str, &str); 5] = [
    ("/mnt", "/var/mnt"),
    ("/srv", "/var/srv"),
    ("/opt", "/var/opt"),
    ("/home", "/var/home"),
    ("/root", "/var/roothome"),
];
/// A folder below one of these is fine.
const STATE_FOLDERS: [&str; 5] = ["/home", "/root", "/var/home", "/var/roothome", "/var/lib"];
const OWN_FOLDERS: [&str; 13] = [
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/efi",
    "/sysroot",
    "/ostree",
    "/snap",
    "/var/run",
    "/var/lib/cloud",
    "/var/lib/dpkg",
    "/var/lib/rpm",
    "/var/lib/systemd",
];
const AZURE_TEMPORARY_DISK: &str = "/dev/disk/azure/resource";

pub enum Disks {
    /// A shell pattern for the exact models of a cloud's local disks.
    Cloud(&'static str),
    Model(String),
    Devices(Vec<String>),
}

impl Disks {
    pub fn of_provider(name: &str) -> Option<Self> {
        Provider::named(name).ok()?.local_disks.map(Self::Cloud)
    }
}

pub struct Request {
    pub agent: Agent,
    pub mounts: Vec<String>,
    /// Separated by commas.
    pub mount_options: Option<String>,
    /// Let mkfs make its pass over all the blocks.
    pub discards: bool,
    pub disks: Disks,
    /// `xfs` for Ignition and `ext4` for cloud-config unless given: what each kind of image always has.
    pub filesystem: Option<String>,
    /// Go on despite findings about the devices.
    pub force: bool,
}

pub fn generate(request: &Request) -> anyhow::Result<WithMessages<String>> {
    with_messages(|messages| {
        if let Disks::Devices(devices) = &request.disks {
            vet(devices, request, messages)?;
        }
        let fragment = fragment(request).map_err(|cause| anyhow!(cause))?;
        if !request.force
            && let Some(harm) = request.mounts.iter().find_map(|mount| harm(request, mount))
        {
            return Err(refusal(format!(
                "nothing was written: {harm}; `--force` writes it anyway"
            )));
        }
        if request.agent == Agent::Ignition
            && !request
                .mounts
                .iter()
                .all(|mount| unix_path::is_within(mount, "/var"))
        {
            messages.notes.push(
                "Fedora CoreOS can only mount under `/var`, where `/mnt` and `/srv` also lead"
                    .into(),
            );
        }
        Ok(fragment)
    })
}

/// What the mount or the model would do to the machine.
fn harm(request: &Request, mount: &str) -> Option<String> {
    let mount = unix_path::clean(mount);
    if let Disks::Model(model) = &request.disks
        && LASTING_MODELS
            .iter()
            .any(|known| model.trim().eq_ignore_ascii_case(known))
    {
        return Some(format!(
            "{} is the model of boot disks and lasting volumes, and each blank one would be formatted; use `--provider`, or name the disks with `--device`",
            quote(model)
        ));
    }
    let is_declared =
        request.agent == Agent::Ignition && matches!(request.disks, Disks::Devices(_));
    if is_declared
        && let Some((link, real)) = COREOS_LINKS
            .iter()
            .find(|(link, _)| unix_path::is_within(&mount, link))
    {
        return Some(format!(
            "on Fedora CoreOS `{link}` is a link, which stops the boot; use `--mount {real}{}`",
            &mount[link.len()..]
        ));
    }
    let hides_state = STATE_FOLDERS.contains(&mount.as_str())
        || OWN_FOLDERS
            .iter()
            .any(|folder| unix_path::is_within(&mount, folder));
    let help = "mount a folder of its own, such as `/var/lib/containers`";
    let harm = "hides files that the machine needs to boot or to let anyone in";
    hides_state.then(|| format!("a blank disk at {} {harm}; {help}", quote(&mount)))
}

/// Holds the devices to the rules about disks that a config wipes.
fn vet(devices: &[String], request: &Request, messages: &mut Messages) -> anyhow::Result<()> {
    if devices.iter().any(|device| !device.starts_with("/dev/")) {
        bail!("`--device` takes links such as `/dev/disk/by-id/google-local-nvme-ssd-0`");
    }
    let array = json!({"name": "local", "level": "raid0", "devices": devices});
    let config = json!({"ignition": {"version": SPEC}, "storage": {"raid": [array]}});
    let source = Source::input("--device", format!("{config:#}"));
    let layer = payload::parse(&source, payload::Options::default());
    let report = lint::payload(&layer, &lint::Options::default());
    if report.reaches(Severity::Warning) && !request.force {
        let reason =
            "nothing was written, since these disks would be wiped; `--force` writes it anyway";
        return Err(input::refuse(&layer, report, reason, messages));
    }
    Ok(())
}

/// The filesystem that is made, and where it shows.
struct Volume<'a> {
    /// With several paths, a folder of our own.
    mount: String,
    /// Each is a folder of the filesystem, and the path that it is bound to.
    binds: Vec<(String, String)>,
    label: String,
    format: &'a str,
    mount_options: Option<&'a str>,
    mkfs_options: &'static [&'static str],
}

impl<'a> Volume<'a> {
    fn of(request: &'a Request) -> Result<Self, String> {
        let mounts: Vec<String> = request
            .mounts
            .iter()
            .map(|mount| unix_path::clean(mount))
            .collect();
        refuse_unusable(&mounts, request)?;
        // Twelve characters, which is all that XFS holds, and different for each set of paths.
        let label = format!(
            "local-{}",
            &digest::sha256(mounts.join("\n").as_bytes())[..6]
        );
        let usual = if request.agent == Agent::Ignition {
            "xfs"
        } else {
            "ext4"
        };
        let format = request.filesystem.as_deref().unwrap_or(usual);
        let mkfs_options: &[&str] = match format {
            _ if request.discards => &[],
            "ext4" => &["-E", "nodiscard"],
            _ => &["-K"],
        };
        let (mount, binds) = match &mounts[..] {
            [only] => (only.clone(), Vec::new()),
            several => {
                let pool = format!("/var/lib/instance-storage/{label}");
                let bind = |(index, path): (usize, &String)| {
                    (format!("{pool}/{}", index + 1), path.clone())
                };
                let binds = several.iter().enumerate().map(bind).collect();
                (pool, binds)
            }
        };
        Ok(Self {
            mount,
            binds,
            label,
            format,
            mount_options: request.mount_options.as_deref(),
            mkfs_options,
        })
    }
}

fn refuse_unusable(mounts: &[String], request: &Request) -> Result<(), String> {
    let words: &[String] = match &request.disks {
        Disks::Cloud(_) => &[],
        Disks::Model(model) => std::slice::from_ref(model),
        Disks::Devices(devices) => devices,
    };
    if words
        .iter()
        .chain(mounts)
        .any(|word| word.trim().is_empty() || word.contains(char::is_control))
    {
        return Err("a path or model cannot be empty or hold control characters".into());
    }
    for (index, mount) in mounts.iter().enumerate() {
        let is_system = ["/usr", "/etc", "/boot", "/dev", "/proc", "/sys", "/run"]
            .iter()
            .any(|root| unix_path::is_within(mount, root));
        if !mount.starts_with('/') || mount == "/" || is_system {
            let cause = "`--mount` must be an absolute path outside the system's own folders, such as `/var/mnt/scratch`";
            return Err(cause.into());
        }
        let overlaps = |other: &String| {
            unix_path::is_within(mount, other) || unix_path::is_within(other, mount)
        };
        if mounts[..index].iter().any(overlaps)
            || (mounts.len() > 1 && unix_path::is_within("/var/lib/instance-storage", mount))
        {
            return Err(format!(
                "{} holds another mount, or is within one; name folders that are apart",
                quote(mount)
            ));
        }
    }
    let is_option = |option: &str| {
        !option.is_empty()
            && option
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_=.:/+-".contains(c))
    };
    if request
        .mount_options
        .as_ref()
        .is_some_and(|options| !options.split(',').all(is_option))
    {
        return Err(
            "`--mount-options` takes words with commas between them, such as `noatime,prjquota`"
                .into(),
        );
    }
    Ok(())
}

fn fragment(request: &Request) -> Result<String, String> {
    let volume = &Volume::of(request)?;
    let config = match &request.disks {
        Disks::Devices(devices) if request.agent == Agent::Ignition => declared(devices, volume)?,
        _ if volume.mount == "/var" => {
            let cause = "disks found at boot are mounted after `/var` is in use, so they cannot hold all of it; mount below it, such as `/var/lib/containers`, or use `--for ignition` with `--device`";
            return Err(cause.into());
        }
        disks if request.agent == Agent::Ignition => unit(&script(disks, volume), &volume.label),
        disks => {
            // `bootcmd` runs at every boot, and before `write_files`, so the script is inline.
            let config = json!({
                "merge_how": mergers::APPENDING,
                "bootcmd": [["sh", "-c", script(disks, volume)]],
            });
            return Ok(format!(
                "{}{}",
                minify::HEADER,
                yaml::write(&super::tree(&config), &Layout::READABLE)
            ));
        }
    };
    Ok(format!("{config:#}\n"))
}

fn shell_word(text: &str) -> String {
    // `$` and a backtick would be safe in the quotes, but shellcheck takes them for a mistake there.
    let escape = |character| {
        if "'$`\\".contains(character) {
            format!("'\\{character}'")
        } else {
            String::from(character)
        }
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

fn script(disks: &Disks, volume: &Volume) -> String {
    const MODEL: &str = r#"$(sed 's/ *$//' "$sys/device/model" 2>/dev/null)"#;
    let (subject, pattern) = match disks {
        Disks::Cloud(pattern) => (MODEL, (*pattern).to_owned()),
        Disks::Model(model) => (MODEL, shell_word(model.trim_end())),
        Disks::Devices(devices) => (
            "$disk",
            devices
                .iter()
                .map(|link| format!("\"$(readlink -f -- {})\"", shell_word(link)))
                .collect::<Vec<_>>()
                .join(" | "),
        ),
    };
    let path = shell_word(&volume.mount);
    let mkfs_options: String = volume
        .mkfs_options
        .iter()
        .flat_map(|option| [" ", option])
        .collect();
    let mount_options = volume
        .mount_options
        .map(|options| format!(" -o {options}"))
        .unwrap_or_default();
    let template: String = SCRIPT
        .split_inclusive('\n')
        .filter(|line| !line.contains("SC2194"))
        .collect();
    let fill = |piece| match piece {
        "PATH" => path.as_str(),
        "LABEL" => &volume.label,
        "MKFS" => &mkfs_options,
        "OPTIONS" => &mount_options,
        "SUBJECT" => subject,
        "PATTERN" => &pattern,
        _ => volume.format,
    };
    // One pass, so that a user's text is never taken for a placeholder.
    let mut script: String = template
        .split("__")
        .enumerate()
        .map(|(index, piece)| if index % 2 == 1 { fill(piece) } else { piece })
        .collect();
    for (folder, path) in &volume.binds {
        let path = shell_word(path);
        script += &format!(
            "mkdir -p {folder} {path}\nmount --bind {folder} {path}\nif command -v restorecon >/dev/null; then restorecon {path} || true; fi\n"
        );
    }
    script
}

fn unit(script: &str, label: &str) -> Json {
    let path = format!("/etc/instance-storage/{label}.sh");
    let contents = format!(
        "[Unit]\nDescription=Instance storage\nDefaultDependencies=no\nAfter=local-fs.target systemd-udev-trigger.service\n\
         Before=sysinit.target systemd-tmpfiles-setup.service\n[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/sh {path}\n\
         [Install]\nWantedBy=sysinit.target\n"
    );
    json!({
        "ignition": {"version": SPEC},
        "storage": {"files": [{"path": path, "mode": 0o644, "contents": {"source": data_url::percent(script.as_bytes(), data_url::Hex::Upper)}}]},
        "systemd": {"units": [{"name": format!("instance-storage-{label}.service"), "enabled": true, "contents": contents}]},
    })
}

/// Ignition's own entries. They are applied once, so `nofail` lets a later boot go on with blank disks.
fn declared(devices: &[String], volume: &Volume) -> Result<Json, String> {
    let Volume {
        mount,
        label,
        format,
        ..
    } = volume;
    let mut storage = json!({});
    if devices.iter().any(|device| device == AZURE_TEMPORARY_DISK) {
        storage["disks"] = json!([{"device": AZURE_TEMPORARY_DISK, "wipeTable": true}]);
    }
    let device = if let [only] = devices {
        only.clone()
    } else {
        storage["raid"] = json!([{"name": label, "level": "raid0", "devices": devices}]);
        format!("/dev/md/{label}")
    };
    storage["filesystems"] = json!([{"device": device, "format": format, "path": mount, "label": label, "wipeFilesystem": true}]);
    if !volume.mkfs_options.is_empty() {
        storage["filesystems"][0]["options"] = json!(volume.mkfs_options);
    }
    let options = volume
        .mount_options
        .map_or("nofail".into(), |given| format!("nofail,{given}"));
    let mut units = vec![mount_unit(
        &format!("/dev/disk/by-label/{label}"),
        mount,
        format,
        &options,
    )?];
    // systemd makes the folder that is bound, once the filesystem is there.
    for (folder, path) in &volume.binds {
        units.push(mount_unit(folder, path, "none", "bind,nofail")?);
    }
    Ok(json!({"ignition": {"version": SPEC}, "storage": storage, "systemd": {"units": units}}))
}

fn mount_unit(what: &str, path: &str, kind: &str, options: &str) -> Result<Json, String> {
    if path.ends_with(['\\', ' ']) {
        return Err("systemd cannot mount a path that ends in a backslash or a blank".into());
    }
    let contents = format!(
        "[Unit]\nBefore=local-fs.target\n[Mount]\nWhat={what}\nWhere={}\nType={kind}\nOptions={options}\n\
         [Install]\nWantedBy=local-fs.target\n",
        path.replace('%', "%%")
    );
    Ok(json!({
        "name": format!("{}.mount", systemd::escape_path(path)),
        "enabled": true,
        "contents": contents,
    }))
}
