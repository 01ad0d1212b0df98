//! The installer's commands. They run in its own system, and see the new one at `/target`.

use std::collections::HashSet;

use crate::agent::autoinstall::COMMAND_KEYS;
use crate::agent::unix_path;
use crate::diagnostic::{Fix, Report, rules};
use crate::lint::context::Options;
use crate::lint::shell as shell_rules;
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::doc::Node;
use crate::syntax::shell::{self, Dialect, Operator, Statement};

const LASTING_FOLDERS: [&str; 6] = ["/etc", "/home", "/root", "/usr", "/opt", "/boot"];
/// The installer itself may need these changed.
const INSTALLERS_OWN: [&str; 4] = ["/etc/resolv.conf", "/etc/hosts", "/etc/apt", "/etc/netplan"];
const SYSTEM_CHANGERS: [&str; 6] = [
    "useradd",
    "usermod",
    "adduser",
    "groupadd",
    "update-grub",
    "update-initramfs",
];

pub fn check(answers: &Node, options: &Options, report: &mut Report) {
    let texts = |key| -> Vec<Src> {
        let commands = answers
            .items_at(key)
            .iter()
            .filter(|command| command.as_str().is_some());
        commands.filter_map(Node::content).collect()
    };
    shell_rules::under_dash(COMMAND_KEYS.into_iter().flat_map(texts), options, report);
    let budget = &mut Budget::default();
    let scripts: Vec<_> = texts("late-commands")
        .iter()
        .map(|text| shell::parse(text, Dialect::Sh, budget))
        .collect();
    let statements: Vec<Statement> = scripts.iter().flat_map(shell::Script::statements).collect();
    // What is written, and then run or copied, has served its purpose.
    let used: HashSet<_> = statements
        .iter()
        .filter(|statement| {
            !edits_files(statement)
                && !is_one_of(statement, &["chmod", "chown", "mkdir", "curtin", "chroot"])
        })
        .flat_map(Statement::arguments)
        .flatten()
        .collect();
    let is_used = |path: &str| {
        std::path::Path::new(path)
            .ancestors()
            .any(|above| used.contains(&above.to_string_lossy()))
    };
    for statement in &statements {
        for (path, span) in written(statement)
            .into_iter()
            .filter(|(path, _)| is_meant_to_last(path) && !is_used(path))
        {
            let message = "this file is the installer's own, and is gone after the restart";
            report
                .add(
                    &rules::AUTOINSTALL_TARGET,
                    span,
                    message,
                    format!(
                        "write to {}",
                        crate::diagnostic::wording::quote(&format!("/target{path}"))
                    ),
                )
                .fix(Fix::respell(span, &path, &format!("/target{path}")));
        }
        if changes_the_system(statement) {
            let message =
                "this changes the installer's own system, and not the new one at `/target`";
            report
                .add(
                    &rules::AUTOINSTALL_TARGET,
                    &statement.command.span,
                    message,
                    "put `curtin in-target --` before it",
                )
                .fix(Fix::replace(
                    &statement.command.span.part(0..0),
                    "curtin in-target -- ",
                ));
        }
    }
}

fn is_one_of(statement: &Statement, programs: &[&str]) -> bool {
    matches!(statement.arguments().first(), Some(Some(name)) if programs.contains(&&**name))
}

fn has_word(statement: &Statement, test: impl Fn(&str) -> bool) -> bool {
    statement.words.iter().any(|word| test(&word.span.text()))
}

fn edits_files(statement: &Statement) -> bool {
    is_one_of(statement, &["tee"])
        || (is_one_of(statement, &["sed"]) && has_word(statement, |word| word.starts_with("-i")))
}

/// A redirection is made by the installer's shell, even after `curtin in-target`.
fn written<'a>(statement: &Statement<'a>) -> Vec<(String, &'a Span)> {
    let redirected =
        statement.command.redirections.iter().filter(|redirection| {
            matches!(redirection.operator, Operator::Write | Operator::Append)
        });
    let edited = if edits_files(statement) {
        statement.words.last()
    } else {
        None
    };
    redirected
        .map(|redirection| &redirection.target)
        .chain(edited)
        .filter_map(|word| Some((word.literal()?.into_owned(), &word.span)))
        .collect()
}

fn is_meant_to_last(path: &str) -> bool {
    let is_within = |folder: &&str| unix_path::is_within(path, folder);
    LASTING_FOLDERS.iter().any(is_within) && !INSTALLERS_OWN.iter().any(is_within)
}

fn changes_the_system(statement: &Statement) -> bool {
    let enables = is_one_of(statement, &["systemctl"])
        && has_word(statement, |word| word == "enable")
        && !has_word(statement, |word| word == "--now");
    let names_a_root = has_word(statement, |word| {
        word.contains("/target") || word.contains('$')
    });
    (enables || is_one_of(statement, &SYSTEM_CHANGERS)) && !names_a_root
}
