//! Lowers shell scripts: each simple command is a task, followed by the effects that we know it to have.
//!
//! `walk` goes through a script, and `table` has a row for each command that we know.

mod accounts;
mod arguments;
mod files;
mod needs;
mod output;
mod system;
mod table;
mod walk;

use super::action::{Action, Task, Unknown};
use crate::source::limits::Budget;
use crate::source::{Quoting, Src, TextBuilder};
use crate::syntax::shell::{self, Dialect};

/// What the scripts of one boot share.
pub struct Shell {
    /// What `/bin/sh` is.
    pub sh: Dialect,
    pub budget: Budget,
    pub programs: Vec<Program>,
}

/// Text that a shell is given.
#[derive(Clone)]
pub struct Program {
    pub text: Src,
    pub interpreter: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `runcmd` or `bootcmd`.
    List,
    /// A script part or a boothook.
    Script,
    /// It is not known how it is started.
    Elsewhere,
}

impl Shell {
    /// Commands that `/bin/sh` runs.
    pub fn commands(&mut self, text: &Src, tasks: &mut Vec<Task>) {
        self.programs.push(Program {
            text: text.clone(),
            interpreter: "sh".into(),
            role: Role::List,
        });
        walk::lower(text, self.sh, self, tasks);
    }

    /// A file that is executed, so that its `#!` line says what reads it.
    pub fn executable(&mut self, text: &Src, tasks: &mut Vec<Task>) {
        let Some((start, line)) = shell::interpreter_line(text.text().unwrap_or_default()) else {
            return tasks.push(Task::new(
                Action::Unknown(Unknown::Program),
                &text.first_line(),
            ));
        };
        let known = shell::interpreter(line).and_then(|name| Some((name, self.dialect_of(name)?)));
        match known {
            Some((name, dialect)) => {
                let text = with_unix_line_ends(text);
                walk::lower(&text, dialect, self, tasks);
                self.programs.push(Program {
                    text,
                    interpreter: name.into(),
                    role: Role::Script,
                });
            }
            None => tasks.push(Task::new(
                Action::Unknown(Unknown::Program),
                &text.span(start..start + line.len()),
            )),
        }
    }

    fn dialect_of(&self, interpreter: &str) -> Option<Dialect> {
        Dialect::of(interpreter, self.sh)
    }
}

/// cloud-init turns CRLF into LF where a script's first line ends in it.
fn with_unix_line_ends(text: &Src) -> Src {
    let bytes = text.bytes();
    if !memchr::memchr(b'\n', bytes).is_some_and(|end| bytes[..end].ends_with(b"\r")) {
        return text.clone();
    }
    let mut builder = TextBuilder::new(&text.whole(), Quoting::Verbatim);
    let mut from = 0;
    for at in memchr::memmem::find_iter(bytes, b"\r\n") {
        builder.copy(&text.span(from..at));
        from = at + 1;
    }
    builder.copy(&text.span(from..text.len()));
    builder.finish()
}

/// Whether text without a `#!` line is shell. A network device's configuration has `set`, `hostname` and `service` too,
/// but no options, files or packages after them.
pub fn reads_as_commands(text: &str) -> bool {
    text.lines().any(|line| {
        let words = Vec::from_iter(line.split_whitespace());
        let is_option = |word: &&str| {
            word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_lowercase)
        };
        let is_file_or_variable = |word: &&str| word.starts_with(['/', '$', '>', '|', '~']);
        match words[..] {
            [] => false,
            _ if line.contains("=$(") || line.contains(" && ") => true,
            ["fi" | "done" | "esac"] | ["echo" | "export", ..] | [_, "install" | "clone", ..] => {
                true
            }
            ["service", .., action] => matches!(action, "start" | "stop" | "restart"),
            ["set", option, ..] => is_option(&option),
            [program, ref arguments @ ..] => {
                match table::find(program).map(|known| known.meaning) {
                    Some(table::Meaning::Does(_) | table::Meaning::Wraps) => true,
                    Some(_) => arguments
                        .iter()
                        .any(|word| is_option(word) || is_file_or_variable(word)),
                    None if program.starts_with('/') => {
                        program.matches('/').count() > 1 && !program.ends_with([':', '*'])
                    }
                    None => {
                        program
                            .chars()
                            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
                            && arguments.iter().any(is_option)
                    }
                }
            }
        }
    })
}
