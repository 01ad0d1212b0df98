//! Commands that run another: `sudo`, `env` and the like.

use super::Shell;
use super::arguments::{Argument, UNKNOWN};
use super::status::Status;
use super::table::{self, Meaning};
use crate::boot::model::GuestPath;
use crate::boot::step::Runner;
use crate::source::Span;
use crate::syntax::codec::text::has_word;

/// What the wrappers before a program change for it.
#[derive(Default)]
pub struct Wrapped {
    /// The place of the program among the words.
    pub start: usize,
    pub user: Option<Argument>,
    pub is_sudo: bool,
    pub clears_environment: bool,
    pub is_login: bool,
    pub assignments: Vec<Argument>,
    /// It runs in a process of its own, so a builtin changes nothing.
    pub is_apart: bool,
    pub replaces_shell: bool,
    /// An option is not followed, so neither is the program.
    pub is_obscure: bool,
}

impl Wrapped {
    pub fn of(words: &[Argument]) -> Self {
        let mut wrapped = Self::default();
        while let Some(next) = wrapped.past_one(words) {
            wrapped.start = next;
        }
        wrapped
    }

    fn past_one(&mut self, words: &[Argument]) -> Option<usize> {
        let row = words[self.start].as_str().and_then(table::find)?;
        let name = words[self.start].base_name();
        let mut operands = match row.meaning {
            Meaning::Wraps { operands } => operands,
            Meaning::SwitchesUser if words.get(self.start + 1)?.is("-u") => 0,
            Meaning::Builtin(_)
                if name == "command" && !words.get(self.start + 1)?.text.starts_with('-') =>
            {
                0
            }
            _ => return None,
        };
        let (mut next, mut user, mut options) = (self.start + 1, None, String::new());
        let mut assignments = Vec::new();
        while let Some(word) = words.get(next) {
            let text = word.text.as_str();
            let is_short = text.starts_with('-') && !text.starts_with("--");
            match text {
                _ if text == "--user" || (is_short && text.ends_with('u') && name != "env") => {
                    user = Some(words.get(next + 1)?.clone())
                }
                _ if text.starts_with("--user=") => {
                    user = Some(word.with(&text["--user=".len()..]))
                }
                _ if text.starts_with('-') => {}
                _ if text.split(UNKNOWN).next()?.contains('=') => assignments.push(word.clone()),
                _ if operands > 0 => operands -= 1,
                _ => break,
            }
            options += if is_short {
                text
            } else if text == "--login" {
                "i"
            } else if text.starts_with("--preserve-env") {
                "E"
            } else {
                ""
            };
            next += 1 + usize::from(
                has_word(row.with_value, text) || (is_short && text.ends_with('u')),
            );
        }
        words.get(next)?;
        let is_sudo = matches!(name, "sudo" | "doas");
        self.is_obscure |=
            options.contains(['C', 'D', 'S', 'R', 'g', 'b']) && matches!(name, "sudo" | "env");
        if is_sudo || user.is_some() {
            (self.user, self.is_sudo) = (user, is_sudo);
        }
        self.is_login |= is_sudo && options.contains('i');
        self.clears_environment |= if is_sudo {
            !options.contains('E')
        } else {
            name == "env" && options.contains('i')
        };
        self.assignments.extend(assignments);
        self.is_apart |= !matches!(name, "command" | "time");
        self.replaces_shell |= name == "exec";
        Some(next)
    }
}

impl Shell<'_> {
    pub(super) fn behind(
        &mut self,
        wrapped: &Wrapped,
        span: &Span,
        run: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        if !wrapped.is_apart {
            return run(self);
        }
        // Whether another account may use `sudo` is not followed.
        let may_ask = wrapped.is_sudo && self.process.runner.user.as_deref() != Some("root");
        self.in_subshell(|shell| {
            if wrapped.clears_environment {
                shell.variables.clear_environment();
            }
            if wrapped.is_sudo || wrapped.user.is_some() {
                shell.become_user(
                    wrapped.user.as_ref().map_or(Some("root"), Argument::as_str),
                    wrapped.is_login,
                );
            }
            wrapped
                .assignments
                .iter()
                .for_each(|word| shell.assignment(word, true));
            shell.provided(
                if may_ask {
                    Status::Unknown
                } else {
                    Status::Success
                },
                span,
                run,
            )
        })
    }

    /// Another account's umask depends on the image.
    pub(super) fn become_user(&mut self, name: Option<&str>, is_login: bool) {
        let name = name.filter(|name| !name.starts_with('#'));
        let umask = self
            .process
            .runner
            .umask
            .filter(|&umask| name == Some("root") && umask == 0o022);
        self.process.runner = Runner {
            user: name.map(Into::into),
            has_other_group: false,
            umask,
        };
        let home = self.home_of(name);
        for (variable, value) in [("HOME", home.as_deref()), ("USER", name), ("LOGNAME", name)] {
            self.variables.set(
                variable,
                Some(value.unwrap_or(UNKNOWN.encode_utf8(&mut [0; 1]))),
            );
            self.variables.export(variable);
        }
        if is_login {
            self.process.directory = home.and_then(|home| GuestPath::new(&home));
            // Its profile may set anything.
            self.variables.allow_any_other();
        }
    }
}
