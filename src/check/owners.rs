//! Files that come before their owner. They are written before accounts are made and packages installed, unless
//! deferred.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Report, rules};
use crate::doc::Node;
use crate::format::cloud_config::{accounts, setting};
use crate::format::unix_path;
use crate::wording::quote;

/// The accounts that images leave for cloud-init to make.
const DEFAULT_USERS: [&str; 10] = [
    "ubuntu",
    "debian",
    "ec2-user",
    "centos",
    "fedora",
    "rocky",
    "almalinux",
    "cloud-user",
    "azureuser",
    "opc",
];
const SHIPPED_NAMES: [&str; 12] = [
    "root", "users", "adm", "wheel", "sudo", "staff", "www-data", "nogroup", "man", "mail", "uucp",
    "cron",
];
const DEEPEST_HOME: usize = 8;
const DEFER: &str = "add `defer: true` to this file";

pub fn check(config: &Node, report: &mut Report) {
    let files = config.items_at("write_files");
    if files.is_empty() || makes_accounts_first(config) {
        return;
    }
    let made_early = words_beside(
        config,
        "bootcmd",
        &["useradd", "adduser", "groupadd", "addgroup"],
    );
    let is_late = |name: &&str| {
        !made_early.contains(*name) && !SHIPPED_NAMES.contains(name) && *name != "default"
    };

    let named = accounts(config).filter_map(|user| {
        Some((
            user.as_str().or(user.str_at("name"))?,
            user.str_at("homedir"),
        ))
    });
    let users: HashMap<&str, Option<&str>> = DEFAULT_USERS
        .map(|name| (name, None))
        .into_iter()
        .chain(named)
        .filter(|(name, _)| is_late(name))
        .collect();
    let groups = config.items_at("groups").iter().chain(config.get("groups"));
    let groups = groups.flat_map(|group| {
        group
            .as_str()
            .into_iter()
            .chain(group.entries().iter().map(|entry| entry.name()))
    });
    let primary = accounts(config).filter_map(|user| setting(user, "primary_group")?.as_str());
    let packages = config.items_at("packages").iter().filter_map(Node::as_str);
    let later: HashSet<&str> = groups
        .chain(primary)
        .chain(packages)
        .filter(is_late)
        .chain(users.keys().copied())
        .collect();

    let chowned = words_beside(config, "runcmd", &["chown"]);
    let is_homeless = |user: &&Node| {
        ["system", "no_create_home"]
            .iter()
            .any(|key| setting(user, key).and_then(Node::as_bool) == Some(true))
    };
    let homeless: HashSet<&str> = accounts(config)
        .filter(is_homeless)
        .filter_map(|user| user.str_at("name"))
        .collect();
    let housed = users.iter().filter(|(name, _)| !homeless.contains(*name));
    let mut homes: Vec<_> = housed
        .map(|(name, home)| {
            (
                home.map_or(format!("/home/{name}"), unix_path::clean),
                *name,
            )
        })
        .collect();
    // Of accounts that share a home, the same one is named every time.
    homes.sort();
    let homes: HashMap<String, &str> = homes
        .into_iter()
        .filter(|(home, _)| !chowned.contains(home))
        .collect();

    let is_early = |file: &&Node| file.is_off("defer") && !file.is_open();
    for file in files.iter().filter(is_early) {
        let path = unix_path::clean(file.str_at("path").unwrap_or_default());
        let mut owners = file
            .str_at("owner")
            .unwrap_or_default()
            .split(':')
            .map(str::trim);
        if let Some(name) = owners.find(|name| later.contains(name)) {
            let message = format!(
                "{} does not exist yet when files are written, so this fails and later files are skipped",
                quote(name)
            );
            report.add(&rules::OWNER_MISSING, file.span_of("owner"), message, DEFER);
        } else if let Some(name) = path
            .match_indices('/')
            .take(DEEPEST_HOME + 1)
            .find_map(|(at, _)| homes.get(&path[..at]))
        {
            let message = format!(
                "this is written before {} is made, so that home directory ends up owned by root",
                quote(name)
            );
            report.add(&rules::HOME_DIRECTORY, file.span_of("path"), message, DEFER);
        }
    }
}

/// A config may list the modules in an order of its own.
fn makes_accounts_first(config: &Node) -> bool {
    let modules = config.items_at("cloud_init_modules").iter();
    let mut names = modules.filter_map(|module| {
        Some(
            module
                .items()
                .first()
                .unwrap_or(module)
                .as_str()?
                .replace('-', "_"),
        )
    });
    names
        .find(|name| name == "users_groups" || name == "write_files")
        .is_some_and(|first| first == "users_groups")
}

/// The words of the commands under `key` that use one of `programs`, without a path's last slash.
fn words_beside(config: &Node, key: &str, programs: &[&str]) -> HashSet<String> {
    let mut found = HashSet::new();
    for command in config.items_at(key) {
        let texts = command
            .items()
            .iter()
            .chain([command])
            .filter_map(Node::as_str);
        let words: Vec<&str> = texts
            .flat_map(|text| text.split([' ', '\t', '\n', ';', '"', '\'']))
            .collect();
        if words.iter().any(|word| {
            word.rsplit('/')
                .next()
                .is_some_and(|name| programs.contains(&name))
        }) {
            found.extend(
                words
                    .iter()
                    .map(|word| word.trim_end_matches('/').to_owned()),
            );
        }
    }
    found
}
