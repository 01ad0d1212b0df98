//! Files from disk as `write_files`, each late enough for its owner and its place.

use indexmap::IndexSet;

use super::local::LocalFile;
use crate::agent::cloud_config::{mergers, minify};
use crate::boot::{Arrival, Boot, Turn, new_folders};
use crate::diagnostic::{Report, Severity, rules};
use crate::payload::{Kind, Layer};
use crate::source::{Quoting, Source, TextBuilder};
use crate::syntax::codec::base64;
use crate::syntax::doc::Node;
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::shell;

/// It sorts after `runcmd`.
const LAST_SCRIPT: &str = "zz-owners.sh";

/// A config and, where a command makes an owner, a script that gives the files to it.
pub fn fragments(
    local: &[LocalFile],
    arrival: &Arrival,
    boot: Option<Boot>,
    problems: &mut Report,
) -> Vec<Layer> {
    let start = &local[0].wanted.span;
    let mut text = TextBuilder::new(start, Quoting::Bare);
    text.escape(minify::HEADER, start);
    if must_append(arrival, boot.as_ref()) {
        text.escape(
            &format!("{}: {}\n", mergers::KEYS[0], mergers::APPENDING),
            start,
        );
    }
    text.escape("write_files:\n", start);
    let boot = boot.unwrap_or_else(|| Boot::of_no_config(start));
    let mut last_commands = IndexSet::new();
    for file in local {
        let turn = boot.turn_of(&file.path, file.owner());
        if let Some(step) = turn.too_soon {
            let message = "a command makes this owner, so the file gets it only after the scripts, which may need it sooner";
            let help = "make the account under `users` instead, or leave the owner out and `chown` the file in the script";
            problems
                .add(&rules::OWNER_MISSING, &file.wanted.span, message, help)
                .severity(Severity::Error)
                .related(&step.span, "this runs before");
        }
        add_entry(file, &turn, &mut text);
        last_commands.extend(hand_over(file, &turn));
    }
    let mut layers = vec![super::parse(&text.finish())];
    if !last_commands.is_empty() {
        let script = format!("#!/bin/sh -e\n{}", String::from_iter(last_commands));
        let script = Source::input(LAST_SCRIPT, script);
        layers.push(super::parse(&script).named(Some(LAST_SCRIPT.into())));
    }
    layers
}

/// By default a later `write_files` replaces an earlier one. Under the setting, it is lost to one that is no list.
fn must_append(arrival: &Arrival, boot: Option<&Boot>) -> bool {
    let mut kinds = arrival.parts.iter().map(|part| part.layer.kind());
    let earlier = boot.and_then(|boot| boot.config().get("write_files"));
    kinds.any(|kind| !matches!(kind, Kind::Script | Kind::Boothook))
        && !earlier.is_some_and(Node::is_null)
}

fn owner(file: &LocalFile) -> Option<String> {
    match file.owner() {
        [user, Some(group)] => Some(format!("{}:{group}", user.unwrap_or("root"))),
        [user, None] => user.map(str::to_owned),
    }
}

fn add_entry(file: &LocalFile, turn: &Turn, text: &mut TextBuilder) {
    let place = &file.wanted.span;
    let value = |value: &str| yaml::write_value(&Node::string(place, value), 2, &Layout::READABLE);
    let mut lines = format!("- path:{}", value(file.path.as_str()));
    if file.mode != LocalFile::USUAL_MODE {
        lines += &format!("  permissions: '{:04o}'\n", file.mode);
    }
    if let Some(owner) = owner(file).filter(|_| !turn.is_owned_last) {
        lines += &format!("  owner:{}", value(&owner));
    }
    if turn.is_deferred {
        lines += "  defer: true\n";
    }
    text.escape(&(lines + "  encoding: b64\n  content: "), place);
    text.escape(
        &format!("'{}'", base64::encode(file.content.bytes())),
        &file.content.whole(),
    );
    text.escape("\n", place);
}

/// The lines that give a file, and the folders that were made for it, to an account that a command has made.
fn hand_over(file: &LocalFile, turn: &Turn) -> Vec<String> {
    let chown = |owner: &str, path: &str| {
        format!("chown {} {}\n", shell::quoted(owner), shell::quoted(path))
    };
    // `useradd` leaves a home that is there already as it is.
    let mut lines = Vec::from_iter(
        turn.late_home
            .map(|(home, name)| chown(&format!("{name}:"), home)),
    );
    let Some(owner) = owner(file).filter(|_| turn.is_owned_last) else {
        return lines;
    };
    let folders = new_folders(&file.path, file.owner()[0].unwrap_or("root"), None);
    lines.extend(
        folders
            .into_iter()
            .chain([file.path.as_str()])
            .map(|path| chown(&owner, path)),
    );
    // `chown` clears these bits.
    if file.mode & 0o6000 != 0 {
        lines.push(format!(
            "chmod {:o} {}\n",
            file.mode,
            shell::quoted(file.path.as_str())
        ));
    }
    lines
}
