//! Commands that make or change accounts and groups.

use super::effects::Effects;
use crate::boot::model::{
    Account, AccountChange, Action, Deletion, Fact, Group, GuestPath, Home, Login, Membership,
    Touch, User, Weight,
};
use crate::boot::shell::arguments::{Argument, Call};

fn only_operand(call: &Call) -> Fact<String> {
    match call.operands[..] {
        [name] => name.fact(),
        _ => call.unknown(),
    }
}

fn user(name: &Fact<String>) -> Fact<User> {
    name.map(|name| User::Named(name.clone()))
}

fn number(given: &Argument) -> Fact<i64> {
    given.fact().and_then(|text| text.parse().ok())
}

fn id(call: &Call, options: &str) -> Fact<Option<i64>> {
    call.value(options)
        .map_or(call.unknown(), |given| number(given).map(|&id| Some(id)))
}

/// What all the commands that make an account have in common.
fn account(call: &Call, makes_home: Option<bool>) -> Account {
    let listed = call.value("-d --home --home-dir");
    let home = match (makes_home, listed) {
        (None, _) => call.unknown(),
        (Some(false), _) => call.known(Home::Without("-M")),
        (_, Some(path)) => call.path(path).map(|path| Home::At(path.clone())),
        (_, None) => call.known(Home::Usual),
    };
    Account {
        home,
        listed_home: listed.map(Argument::fact),
        shell: call.value("-s --shell").map(Argument::fact),
        uid: id(call, "-u --uid"),
        primary_group: call.value("-g --gid --ingroup").map(Argument::fact),
        groups: call
            .value("-G --groups")
            .map(Argument::list)
            .unwrap_or_default(),
        has_own_group: call.known(!call.has("-g --gid --ingroup -N --no-user-group")),
        ..Account::new(user(&only_operand(call)))
    }
}

pub fn useradd(call: &Call, effects: &mut Effects) -> Option<()> {
    if call.has("-D --defaults") {
        effects.add(Action::Touch(Touch::Tree(GuestPath::new(
            "/etc/default/useradd",
        )?)));
        return Some(());
    }
    effects.needs_root(call);
    let makes_home = match call.has("-m --create-home") {
        true => Some(true),
        false if call.has("-M --no-create-home -r --system") => Some(false),
        false => call.around.machine.on_all_images(|image| image.makes_homes),
    };
    let mut account = account(call, makes_home);
    if call.has("-b --base-dir") && account.listed_home.is_none() {
        account.listed_home = Some(call.unknown());
    }
    effects.is_in_doubt = call.only(
        "-b -c -d -e -f -g -G -k -K -l -m -M -N -o -p -r -s -u -U --base-dir --comment --home --home-dir --expiredate --inactive --gid \
         --groups --skel --password --shell --uid --system --create-home --no-create-home --user-group --no-user-group --no-log-init",
    ).is_none();
    effects.is_silent = true;
    effects.add(account);
    Some(())
}

/// Debian's and BusyBox's front end, and elsewhere another name for `useradd`.
pub fn adduser(call: &Call, effects: &mut Effects) -> Option<()> {
    let is_debians =
        call.has("--disabled-password --disabled-login --gecos --group --ingroup --quiet");
    let family = call.around.machine.on_all_images(|image| image.adduser);
    match (
        &call.operands[..],
        is_debians.then_some("debian").or(family),
    ) {
        (_, Some("useradd")) => return useradd(call, effects),
        ([_, _], _) => return groupadd(call, effects),
        _ if call.has("--group") && !call.has("--system") => return groupadd(call, effects),
        (_, Some("debian")) => {}
        _ => {
            let (home, unknown) = (call.unknown(), || Some(call.unknown()));
            let (listed_home, shell, groups) = (unknown(), unknown(), vec![call.unknown()]);
            effects.add(Account {
                home,
                listed_home,
                shell,
                groups,
                has_own_group: call.unknown(),
                ..Account::new(user(&only_operand(call)))
            });
            return Some(());
        }
    }
    effects.needs_root(call);
    let is_system = call.has("--system");
    // Releases differ on a system account's home, and on whether a new account joins `users`.
    let makes_home = if call.has("--no-create-home") {
        Some(false)
    } else {
        (!is_system || call.has("--home")).then_some(true)
    };
    let mut account = account(call, makes_home);
    let shell = if is_system {
        Some("/usr/sbin/nologin")
    } else {
        (!call.has("--disabled-login")).then_some("/bin/bash")
    };
    account
        .shell
        .get_or_insert(Fact::new(shell.map(str::to_owned), call.span));
    if !is_system {
        account.groups.push(call.unknown());
    } else if !call.has("--group") && account.primary_group.is_none() {
        (account.primary_group, account.has_own_group) =
            (Some(call.known("nogroup".into())), call.known(false));
    }
    if is_system {
        account.listed_home.get_or_insert(call.unknown());
    }
    let is_there = |name: &str| {
        call.around
            .machine
            .account(name)
            .exists
            .granting(Weight::Failure)
            == Some(&true)
    };
    // It takes a system account that is there already, and asks for anyone else's password.
    effects.is_in_doubt = !is_system && !call.has("--disabled-password --disabled-login");
    if !is_system || !only_operand(call).as_str().is_some_and(is_there) {
        effects.add(account);
    }
    Some(())
}

pub fn groupadd(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.needs_root(call);
    if let [member, name] = call.operands[..] {
        let groups = Some((Membership::Joins, vec![name.fact()]));
        effects.add(Action::AccountChange(
            AccountChange {
                groups,
                ..AccountChange::of(member.fact())
            }
            .into(),
        ));
        return Some(());
    }
    let name = only_operand(call);
    let exists = name.as_str().and_then(|name| {
        call.around
            .machine
            .group(name)
            .exists
            .granting(Weight::Failure)
            .copied()
    });
    let takes_one_that_is_there =
        call.has("-f --force") || (call.name != "groupadd" && call.has("--system"));
    let members = call
        .value("-U --users")
        .map(Argument::list)
        .unwrap_or_default();
    if !takes_one_that_is_there || exists != Some(true) {
        let group = Group {
            gid: id(call, "-g --gid"),
            is_optional: takes_one_that_is_there,
            ..Group::new(name, members)
        };
        effects.add(Action::Group(group));
    }
    Some(())
}

/// Renaming an account or moving its home is not followed.
pub fn usermod(call: &Call, effects: &mut Effects) -> Option<()> {
    if call.has("-l --login -m --move-home") {
        return None;
    }
    effects.needs_root(call);
    let membership = match call.has("-a --append") {
        true => Membership::Joins,
        false if call.has("-r --remove") => Membership::Leaves,
        false => Membership::Only,
    };
    let change = AccountChange {
        name: only_operand(call),
        shell: call.value("-s --shell").map(Argument::fact),
        home: call.value("-d --home").map(Argument::fact),
        uid: call.value("-u --uid").map(number),
        primary_group: call.value("-g --gid").map(Argument::fact),
        groups: call
            .value("-G --groups")
            .map(|names| (membership, names.list())),
    };
    // The files of its home change hands with it.
    let home = change
        .name
        .as_str()
        .and_then(|name| call.around.machine.account(name).home.value);
    let tree = home
        .and_then(|home| GuestPath::new(&home))
        .filter(|_| call.has("-g --gid -u --uid"));
    effects.add(Action::AccountChange(change.into()));
    effects
        .actions
        .extend(tree.map(|home| Action::Touch(Touch::Filling(home))));
    effects.is_silent = true;
    if call.has("-p --password -U --unlock") {
        passwd(call, effects)
    } else {
        Some(())
    }
}

pub fn gpasswd(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.needs_root(call);
    let (membership, member) = match (call.value("-a --add"), call.value("-d --delete")) {
        (Some(member), None) => (Membership::Joins, member),
        (None, Some(member)) => (Membership::Leaves, member),
        _ => {
            effects.add(Action::Touch(Touch::Accounts));
            return Some(());
        }
    };
    effects.may_fail = true;
    let groups = Some((membership, vec![only_operand(call)]));
    effects.add(Action::AccountChange(
        AccountChange {
            groups,
            ..AccountChange::of(member.fact())
        }
        .into(),
    ));
    Some(())
}

/// `passwd`, or `chpasswd`, which reads its accounts from its input.
pub fn passwd(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.may_fail = true;
    effects.add(Action::Login(Login {
        user: user(&only_operand(call)),
        setting: "password",
        credentials: Vec::new(),
    }));
    Some(())
}

pub fn delete(call: &Call, effects: &mut Effects) -> Option<()> {
    effects.needs_root(call);
    effects.may_fail = true;
    let name = only_operand(call);
    if call.has("-r --remove") {
        let home = call.around.machine.account(name.as_str()?).home.value;
        effects.add(Action::Touch(Touch::Tree(GuestPath::new(
            home.as_deref().unwrap_or("/home"),
        )?)));
    }
    effects.add(Action::Deletion(if call.name == "userdel" {
        Deletion::Account(name)
    } else {
        Deletion::Group(name)
    }));
    Some(())
}
