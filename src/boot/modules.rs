//! cloud-init's modules, in the order of upstream's `cloud.cfg`. The order of a config's keys means nothing.

use super::step::Stage;
use crate::agent::header;
use crate::boot::model::{Certainty, Fields, Task, cloud_config};
use crate::syntax::doc::Node;

#[derive(Clone, Copy)]
pub enum Work {
    Lowers(fn(Fields, &mut Vec<Task>)),
    /// It applies these keys, whose effects are not followed.
    Applies(&'static [&'static str]),
    /// The same, and it may install a package to do so.
    Installs(&'static [&'static str]),
    /// This key has another program run, which may do anything.
    Delegates(&'static str),
    Bootcmd,
    /// It runs the scripts of this type. Among the user's own is `runcmd`.
    Scripts(&'static str),
}

pub struct Module {
    pub name: &'static str,
    pub stage: Stage,
    pub work: Work,
}

const fn row(stage: Stage, name: &'static str, work: Work) -> Module {
    Module { name, stage, work }
}

pub const WRITE_FILES: &str = "write_files";

const MODULES: &[Module] = {
    use {Stage::*, Work::*};
    &[
        row(Network, "seed_random", Applies(&["random_seed"])),
        row(Network, "bootcmd", Bootcmd),
        row(Network, WRITE_FILES, Lowers(cloud_config::files)),
        row(Network, "growpart", Applies(&["growpart"])),
        row(Network, "resizefs", Applies(&["resize_rootfs"])),
        row(Network, "disk_setup", Lowers(cloud_config::disks)),
        row(Network, "mounts", Lowers(cloud_config::mounts)),
        row(Network, "set_hostname", Applies(&["hostname", "fqdn"])),
        row(Network, "update_etc_hosts", Applies(&["manage_etc_hosts"])),
        row(Network, "resolv_conf", Applies(&["resolv_conf"])),
        row(Network, "ca_certs", Applies(&["ca_certs", "ca-certs"])),
        row(Network, "rsyslog", Installs(&["rsyslog"])),
        row(
            Network,
            "users_groups",
            Lowers(cloud_config::users_and_groups),
        ),
        row(Network, "ssh", Applies(&["ssh_keys"])),
        row(Network, "ssh", Lowers(cloud_config::public_keys)),
        row(Network, "set_passwords", Lowers(cloud_config::passwords)),
        row(Network, "set_passwords", Applies(&["ssh_pwauth"])),
        row(Config, "wireguard", Installs(&["wireguard"])),
        row(Config, "snap", Delegates("snap")),
        row(Config, "ssh_import_id", Lowers(cloud_config::imported_keys)),
        row(Config, "keyboard", Applies(&["keyboard"])),
        row(Config, "locale", Applies(&["locale"])),
        row(Config, "apk_configure", Applies(&["apk_repos"])),
        row(Config, "apt_configure", Installs(&["apt"])),
        row(
            Config,
            "ubuntu_pro",
            Installs(&["ubuntu_pro", "ubuntu_advantage"]),
        ),
        row(Config, "rh_subscription", Applies(&["rh_subscription"])),
        row(Config, "yum_add_repo", Applies(&["yum_repos"])),
        row(Config, "zypper_add_repo", Applies(&["zypper"])),
        row(Config, "ntp", Installs(&["ntp"])),
        row(Config, "timezone", Applies(&["timezone"])),
        row(
            Final,
            "package_update_upgrade_install",
            Lowers(cloud_config::packages),
        ),
        row(Final, "landscape", Installs(&["landscape"])),
        row(Final, "lxd", Installs(&["lxd"])),
        row(Final, "ubuntu_drivers", Installs(&["drivers"])),
        row(
            Final,
            "write_files_deferred",
            Lowers(cloud_config::deferred_files),
        ),
        row(Final, "puppet", Delegates("puppet")),
        row(Final, "chef", Delegates("chef")),
        row(Final, "ansible", Delegates("ansible")),
        row(Final, "mcollective", Installs(&["mcollective"])),
        row(Final, "salt_minion", Delegates("salt_minion")),
        row(
            Final,
            "scripts_per_once",
            Scripts(header::SCRIPTS_BY_FREQUENCY[0]),
        ),
        row(
            Final,
            "scripts_per_boot",
            Scripts(header::SCRIPTS_BY_FREQUENCY[1]),
        ),
        row(
            Final,
            "scripts_per_instance",
            Scripts(header::SCRIPTS_BY_FREQUENCY[2]),
        ),
        row(Final, "scripts_user", Scripts(header::SCRIPT)),
        row(Final, "phone_home", Applies(&["phone_home"])),
        row(Final, "final_message", Applies(&["final_message"])),
        row(Final, "power_state_change", Applies(&["power_state"])),
    ]
};

/// The keys that are not named after their module, or in its row.
const KEYS: [(&str, &str); 9] = [
    ("users", "users_groups"),
    ("groups", "users_groups"),
    ("runcmd", "scripts_user"),
    ("fs_setup", "disk_setup"),
    ("swap", "mounts"),
    ("chpasswd", "set_passwords"),
    ("password", "set_passwords"),
    ("ssh_authorized_keys", "ssh"),
    ("packages", "package_update_upgrade_install"),
];

/// The key with which a config replaces each stage's list of modules.
const LISTS: [(Stage, &str); 3] = [
    (Stage::Network, "cloud_init_modules"),
    (Stage::Config, "cloud_config_modules"),
    (Stage::Final, "cloud_final_modules"),
];

/// What a module may rewrite, if the config has one of these keys or, where there are none, in any case.
const FILES: [(&str, &str, &str); 15] = [
    ("set_hostname", "", "/etc/hostname"),
    ("update_etc_hosts", "", "/etc/hosts"),
    ("resolv_conf", "resolv_conf", "/etc/resolv.conf"),
    (
        "ca_certs",
        "ca_certs ca-certs",
        "/etc/ssl/certs /etc/ca-certificates.conf /usr/local/share/ca-certificates /etc/pki",
    ),
    ("rsyslog", "rsyslog", "/etc/rsyslog.d"),
    ("ssh", "", "/root/.ssh/authorized_keys"),
    (
        "set_passwords",
        "ssh_pwauth",
        "/etc/ssh/sshd_config /etc/ssh/sshd_config.d/50-cloud-init.conf",
    ),
    ("wireguard", "wireguard", "/etc/wireguard"),
    (
        "keyboard",
        "keyboard",
        "/etc/default/keyboard /etc/vconsole.conf",
    ),
    (
        "locale",
        "",
        "/etc/default/locale /etc/locale.conf /etc/locale.gen",
    ),
    (
        "apt_configure",
        "",
        "/etc/apt/sources.list /etc/apt/sources.list.d/ubuntu.sources /etc/apt/sources.list.d/debian.sources",
    ),
    ("apt_configure", "apt", "/etc/apt"),
    ("yum_add_repo", "yum_repos", "/etc/yum.repos.d"),
    (
        "ntp",
        "ntp",
        "/etc/chrony /etc/chrony.conf /etc/ntp.conf /etc/systemd/timesyncd.conf.d",
    ),
    ("timezone", "timezone", "/etc/timezone /etc/localtime"),
];

pub fn files_of(module: &str, config: Fields) -> impl Iterator<Item = &'static str> {
    let applies = move |keys: &str| {
        keys.is_empty() || keys.split(' ').any(|key| config.node.get(key).is_some())
    };
    let rows = FILES
        .iter()
        .filter(move |(own, keys, _)| *own == module && applies(keys));
    rows.flat_map(|(.., paths)| paths.split(' '))
}

/// The config's own list of a stage's modules.
pub fn list_of(stage: Stage, config: Fields<'_>) -> Option<&Node> {
    config.get(LISTS.iter().find(|(own, _)| *own == stage)?.1)
}

pub struct Turn {
    pub stage: Stage,
    pub module: &'static Module,
    pub certainty: Certainty,
}

/// The stage in which a top-level key of cloud-config takes effect, where one module has it.
pub fn stage_of_key(key: &str) -> Option<Stage> {
    let name = KEYS
        .iter()
        .find(|(own, _)| *own == key)
        .map_or(key, |(_, module)| module);
    let has_it = |module: &&Module| {
        module.name == name
            || matches!(module.work, Work::Applies(keys) | Work::Installs(keys) if keys.contains(&key))
    };
    MODULES.iter().find(has_it).map(|module| module.stage)
}

/// The config's own list that leaves out a module, where no other list has it.
pub fn switched_off<'a>(name: &str, config: Fields<'a>) -> Option<(&'static str, &'a Node)> {
    let usual = MODULES
        .iter()
        .find(|module| module.name == name)
        .map_or(Stage::Config, |module| module.stage);
    let (_, key) = LISTS.into_iter().find(|(stage, _)| *stage == usual)?;
    let mut lists = LISTS.iter().filter_map(|(_, key)| config.get(key));
    let may_have_it = |list: &Node| {
        list.any(&Node::is_unknown)
            || list
                .items()
                .iter()
                .any(|item| name_of(item).as_deref() == Some(name))
    };
    Some((
        key,
        config
            .get(key)
            .filter(|list| list.is_list() && !lists.any(may_have_it))?,
    ))
}

fn name_of(item: &Node) -> Option<String> {
    let name = item
        .items()
        .first()
        .unwrap_or(item)
        .as_str()?
        .replace('-', "_");
    Some(name.strip_prefix("cc_").unwrap_or(&name).to_owned())
}

/// The modules in the order in which they run under this config.
pub fn order(config: Fields) -> Vec<Turn> {
    let mut turns = Vec::with_capacity(MODULES.len());
    let own_lists = LISTS.map(|(_, key)| config.get(key).map(listed));
    let is_listed = |module: &Module| {
        own_lists
            .iter()
            .flatten()
            .flatten()
            .any(|listed| listed.name == module.name)
    };
    for ((stage, _), own) in LISTS.into_iter().zip(&own_lists) {
        let turn = |certainty| {
            move |module| Turn {
                stage,
                module,
                certainty,
            }
        };
        turns.extend(own.iter().flatten().copied().map(turn(Certainty::Always)));
        // What a list leaves out does not run, unless the image has it in another stage.
        let certainty = if own.is_some() {
            Certainty::Sometimes
        } else {
            Certainty::Always
        };
        let usual = MODULES
            .iter()
            .filter(|module| module.stage == stage && !is_listed(module));
        turns.extend(usual.map(turn(certainty)));
    }
    turns
}

/// The modules that we know in a list of names, each perhaps with its frequency.
fn listed(list: &Node) -> Vec<&'static Module> {
    let mut modules: Vec<&Module> = Vec::new();
    for name in list.items().iter().filter_map(name_of) {
        if modules.iter().all(|module| module.name != name) {
            modules.extend(MODULES.iter().filter(|module| module.name == name));
        }
    }
    modules
}

/// The top-level keys of cloud-config that a module acts on.
pub fn keys_of(module: &str) -> Vec<&'static str> {
    let listed = KEYS
        .iter()
        .filter(|(_, own)| *own == module)
        .map(|(key, _)| *key);
    let own = MODULES
        .iter()
        .filter(|own| own.name == module)
        .flat_map(|own| match &own.work {
            Work::Applies(keys) | Work::Installs(keys) => keys,
            _ => std::slice::from_ref(&own.name),
        });
    listed.chain(own.copied()).collect()
}
