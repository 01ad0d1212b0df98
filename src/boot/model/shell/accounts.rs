//! Commands that make accounts and groups.

use super::arguments::{Argument, Call};
use crate::boot::model::account::{Account, Group, Home, Login, User};
use crate::boot::model::action::Action;
use crate::boot::model::fact::Fact;

fn only_operand(call: &Call) -> Argument {
    match call.operands[..] {
        [name] => name.clone(),
        _ => call.unknown(),
    }
}

fn user(name: &Argument) -> Fact<User> {
    name.map(|name| User::Named(name.clone()))
}

pub fn useradd(call: &Call) -> Option<Vec<Action>> {
    if call.has("-D --defaults") {
        return Some(Vec::new());
    }
    // Without `-m`, it depends on the image whether a home is made.
    let home = match call.value("-d --home-dir") {
        _ if !call.has("-m --create-home") => call.unknown(),
        Some(path) => call.path(path).map(|path| Home::At(path.clone())),
        None => Fact::Known(Home::Usual, call.span.clone()),
    };
    let account = Account {
        home,
        primary_group: call.value("-g --gid").cloned(),
        has_own_group: Fact::Known(!call.has("-g --gid -N --no-user-group"), call.span.clone()),
        ..Account::new(user(&only_operand(call)))
    };
    Some(vec![account.into()])
}

/// Debian's and BusyBox's front end, and elsewhere another name for `useradd`.
pub fn adduser(call: &Call) -> Option<Vec<Action>> {
    if call.has("--group") && !call.has("--system") {
        return groupadd(call);
    }
    let name = match call.operands[..] {
        // This form adds an account to a group, or with BusyBox makes it there.
        [_, _] => return None,
        _ => only_operand(call),
    };
    Some(vec![
        Account {
            home: call.unknown(),
            ..Account::new(user(&name))
        }
        .into(),
    ])
}

pub fn groupadd(call: &Call) -> Option<Vec<Action>> {
    let group = match call.operands[..] {
        [member, name] => Group::new(name.clone(), vec![member.clone()]),
        _ => Group::new(only_operand(call), Vec::new()),
    };
    Some(vec![Action::Group(group)])
}

/// Renaming an account or moving its home is not followed. Its other changes make nothing.
pub fn usermod(call: &Call) -> Option<Vec<Action>> {
    if call.has("-l --login -d --home") {
        return None;
    }
    if call.has("-p --password -U --unlock") {
        passwd(call)
    } else {
        Some(Vec::new())
    }
}

/// `passwd`, or `chpasswd`, which reads its accounts from its input.
pub fn passwd(call: &Call) -> Option<Vec<Action>> {
    let login = Login {
        user: user(&only_operand(call)),
        setting: "password",
        credentials: Vec::new(),
    };
    Some(vec![Action::Login(login)])
}
