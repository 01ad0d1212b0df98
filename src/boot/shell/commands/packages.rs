//! Commands that install and remove packages.

use super::effects::{Effects, changes_named};
use crate::boot::model::{Action, Deletion, Need, Package, Setting, Touch};
use crate::boot::shell::arguments::{Argument, Call};

fn anything() -> Action {
    Action::Setting(Setting {
        name: "packages",
        may_install: true,
    })
}

fn install(call: &Call, names: &[&Argument], is_apart: bool, effects: &mut Effects) {
    for name in names {
        if name.text.starts_with(['/', '.'])
            && (name.text.ends_with(".deb") || name.text.ends_with(".rpm"))
        {
            effects.needs_file(call, name);
        }
        effects.is_in_doubt |= is_apart;
        effects.needs.push(Need::Package(name.fact()));
        effects.add(Action::Package(Package {
            name: name.fact(),
            is_apart,
        }));
    }
}

/// `apt-get`, `dnf`, `zypper`, `apk` and their kin.
pub fn manager(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    // Its options may be in a variable.
    let start = call
        .operands
        .iter()
        .position(|word| word.as_str().is_some())?;
    let (verb, names) = call.operands[start..].split_first()?;
    match verb.as_str()? {
        _ if call.has("-s --simulate --dry-run -d --download-only --downloadonly --assumeno") => {
            changes_named(call, effects);
            return Some(());
        }
        "install" | "in" | "add" | "reinstall" | "localinstall" => {
            effects.is_in_doubt =
                call.name.starts_with("apt") && !call.around.machine.has_package_lists();
            install(
                call,
                names,
                call.has("--only-upgrade --skip-broken"),
                effects,
            );
        }
        "remove" | "purge" | "erase" | "del" | "rm" => effects.actions.extend(
            names
                .iter()
                .map(|name| Action::Deletion(Deletion::Package(name.fact()))),
        ),
        "autoremove" if names.is_empty() => return Some(()),
        "update" | "refresh" if call.name.starts_with("ap") || verb.is("refresh") => {
            effects.add(Action::Setting(Setting {
                name: "package_update",
                may_install: false,
            }));
        }
        "update" | "upgrade" | "up" | "dist-upgrade" | "full-upgrade" | "groupinstall"
        | "group" | "module" | "config-manager" | "build-dep" | "addrepo" | "ar" | "copr"
        | "versionlock" => effects.add(anything()),
        "autoremove" | "swap" => effects.add(Action::Touch(Touch::Packages)),
        "clean" | "autoclean" | "makecache" | "list" | "info" | "search" | "show" | "repolist"
        | "policy" => return Some(()),
        _ => return None,
    }
    effects.needs_root(call);
    Some(())
}

/// Managers whose packages the system's own does not list under those names.
pub fn apart(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    match call.verb()? {
        "install" => install(call, &call.operands[1..], true, effects),
        "remove" => return None,
        _ => effects.add(anything()),
    }
    Some(())
}

/// `dpkg` and `rpm`.
pub fn from_file(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    if call.has("-q --query -l -s -L -S --list --status --print-architecture --get-selections --compare-versions") {
        effects.status = crate::boot::shell::status::Status::of(call.has("--print-architecture").then_some(true));
    } else if call.has("-i -U --install --upgrade") { effects.is_in_doubt = true;
        call.operands.iter().filter(|file| !file.text.contains("://") && !file.text.starts_with('\0')).for_each(|file| effects.needs_file(call, file));
        effects.actions.extend(call.operands.iter().map(|file| Action::Package(Package { name: file.fact(), is_apart: true })));
    } else if call.has("--import --configure --add-architecture -E --eval") {
        effects.add(anything());
    } else {
        call.has("-r -P -e --remove --purge --erase").then(|| effects.add(Action::Touch(Touch::Packages)))?;
    }
    Some(())
}

/// `pip`, `npm` and the like. Their other verbs run the project's own code.
pub fn of_a_language(call: &Call, effects: &mut Effects) -> Option<()> {
    let start = call.operands.iter().position(|word| {
        matches!(
            word.text.as_str(),
            "install" | "i" | "ci" | "add" | "config"
        )
    })?;
    let names = Vec::from_iter(
        call.operands[start + 1..]
            .iter()
            .copied()
            .filter(|name| !name.text.starts_with(['/', '.'])),
    );
    install(call, &names, true, effects);
    call.values("-r --requirement")
        .filter(|list| !list.text.contains("://"))
        .for_each(|list| effects.needs_file(call, list));
    effects.add(anything());
    effects.is_in_doubt = true;
    effects.adds();
    let is_local = matches!(call.name, "npm" | "yarn") && !call.has("-g --global");
    for folder in call
        .values("-t --target --prefix")
        .cloned()
        .chain(is_local.then(|| call.here()))
    {
        effects.fills(call, &folder);
    }
    Some(())
}
