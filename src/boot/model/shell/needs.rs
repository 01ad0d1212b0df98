//! What a command fails without.

use super::arguments::{Argument, Call};
use crate::boot::model::action::Need;
use crate::boot::model::file::Owner;

pub fn of(program: &Argument, call: &Call) -> Vec<Need> {
    let Some(name) = program.as_str() else {
        return Vec::new();
    };
    let file = |operand: &&Argument| Need::File(call.path(operand));
    let account = |operand: &&Argument| Need::Account((*operand).clone());
    let operands = &call.operands[..];
    match name.rsplit('/').next().unwrap_or(name) {
        "sh" | "bash" | "dash" | "python3" | "source" | "." if !call.has("-c -m -s") => {
            operands.iter().take(1).map(file).collect()
        }
        "cat" => operands.iter().map(file).collect(),
        "chmod" => operands.iter().skip(1).map(file).collect(),
        "chown" => operands
            .iter()
            .take(1)
            .flat_map(|given| owner(given))
            .chain(operands.iter().skip(1).map(file))
            .collect(),
        "chgrp" => operands
            .iter()
            .take(1)
            .map(|&group| Need::Group(group.clone()))
            .collect(),
        "usermod" => groups(call).chain(operands.last().map(account)).collect(),
        "useradd" => groups(call).collect(),
        "passwd" => operands.iter().take(1).map(account).collect(),
        "su" => operands
            .iter()
            .filter(|word| word.as_str() != Some("-"))
            .take(1)
            .map(account)
            .collect(),
        _ if name.contains('/') => Vec::new(),
        _ => vec![Need::Program(program.clone())],
    }
}

fn owner(given: &Argument) -> Vec<Need> {
    let Owner { user, group } = given.as_str().map(Owner::parse).unwrap_or_default();
    let user = user.map(|name| Need::Account(given.map(|_| name)));
    user.into_iter()
        .chain(group.map(|name| Need::Group(given.map(|_| name))))
        .collect()
}

fn groups<'a>(call: &'a Call) -> impl Iterator<Item = Need> + 'a {
    let lists = ["-G --groups", "-g --gid"]
        .into_iter()
        .filter_map(|options| call.value(options));
    lists.flat_map(|list| {
        list.as_str()
            .unwrap_or_default()
            .split_terminator(',')
            .map(|name| Need::Group(list.map(|_| name.to_owned())))
    })
}
