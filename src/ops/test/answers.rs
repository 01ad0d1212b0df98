//! What goss would find for each attribute, as far as the machine is known.

use std::rc::Rc;

use crate::boot::Boot;
use crate::boot::machine::{FileKind, Known, Moment};
use crate::boot::model::GuestPath;
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::codec::digest;
use crate::syntax::goss::{Found, Resource};
use crate::syntax::unit;

fn text(known: &Known<Rc<str>>) -> Known<Found> {
    known.map(|text| Some(Found::text(text)))
}

fn flag(known: &Known<bool>) -> Known<Found> {
    known.map(|flag| Some(Found::Flag(*flag)))
}

fn number(known: &Known<i64>) -> Known<Found> {
    known.map(|number| Some(Found::Number(*number)))
}

/// `None` for what only a running machine can tell.
pub fn of(
    boot: &Boot,
    resource: &Resource,
    attribute: &str,
    budget: &mut Budget,
) -> Option<Known<Found>> {
    let (machine, name) = (boot.at_end().machine, resource.subject.as_str());
    let path = GuestPath::new(name).filter(|_| name.starts_with('/'));
    Some(match (resource.kind, attribute, path) {
        ("file", _, Some(path)) => of_file(machine, &path, attribute, budget),
        ("user", ..) => of_account(machine, name, attribute),
        ("group", "exists", _) => flag(&machine.group(name).exists),
        ("group", ..) => number(&machine.group(name).gid),
        ("package", "installed", _) => flag(&machine.package(name)),
        ("service", "enabled", _) => flag(&machine.is_enabled(&unit::full_name(name))),
        ("mount", "exists", Some(path)) => flag(&machine.mount(&path).exists),
        ("mount", "filesystem", Some(path)) => text(&machine.mount(&path).filesystem),
        ("mount", "usage", _) => return None,
        ("file" | "package" | "mount", ..) => Known::default(),
        _ => return None,
    })
}

/// A fact about what another fact names.
fn through(name: &Known<Rc<str>>, ask: impl FnOnce(&str) -> Known<i64>) -> Known<Found> {
    let id = name.value.as_deref().map(|name| {
        name.parse()
            .map_or_else(|_| ask(name), |id| Known::of_image(Some(id)))
    });
    number(&Known {
        step: name.step,
        ..id.unwrap_or_default().doubted(name.doubts.heaviest())
    })
}

fn of_account(machine: Moment, name: &str, attribute: &str) -> Known<Found> {
    let account = machine.account(name);
    match attribute {
        "exists" => flag(&account.exists),
        "uid" => number(&account.uid),
        "gid" => through(&account.primary_group, |group| machine.group(group).gid),
        "home" => text(&account.home),
        "shell" => text(&account.shell),
        _ => account.all_groups().map(|groups| {
            Some(Found::List(
                groups.names.iter().map(Rc::to_string).collect(),
                groups.are_all,
            ))
        }),
    }
}

fn of_file(
    machine: Moment,
    path: &GuestPath,
    attribute: &str,
    budget: &mut Budget,
) -> Known<Found> {
    let node = machine.entry(path);
    // goss looks an owner's number up.
    let name = |known: &Known<Rc<str>>| {
        known.map(|name| name.parse::<u32>().is_err().then(|| Found::text(name)))
    };
    let mut contents = |read: &dyn Fn(Src) -> Option<Found>| {
        let file = machine.file(path);
        file.text
            .map(|text| read(machine.text(*text, budget)?))
            .doubted(file.exists.doubts.heaviest())
    };
    let of_all = |hash: fn(&[u8]) -> String| {
        move |text: Src| {
            text.holes()
                .is_empty()
                .then(|| Found::text(&hash(text.bytes())))
        }
    };
    match attribute {
        "exists" => flag(&node.exists),
        "mode" => node
            .mode
            .map(|mode| Some(Found::text(&format!("{:04o}", mode.exact()?)))),
        "owner" => name(&node.user),
        "group" => name(&node.group),
        "uid" => through(&node.user, |user| machine.account(user).uid),
        "gid" => through(&node.group, |group| machine.group(group).gid),
        "filetype" => node.kind.map(|kind| Some(Found::text(kind.name()))),
        "linked-to" => text(&node.target),
        "size" if node.kind.value == Some(FileKind::Symlink) => node
            .target
            .map(|target| Some(Found::Number(target.len() as i64))),
        "size" => contents(&|text| {
            text.holes()
                .is_empty()
                .then(|| Found::Number(text.len() as i64))
        })
        .doubted(node.kind.doubts.heaviest()),
        "sha256" => contents(&of_all(digest::sha256)),
        "sha512" => contents(&of_all(digest::sha512)),
        "contents" | "contains" => contents(&|text| {
            text.holes()
                .lines_in(0..text.len())
                .is_empty()
                .then_some(Found::Text(text))
        }),
        _ => Known::default(),
    }
}
