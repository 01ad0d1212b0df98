//! The commands of a service, as systemd starts them.

use super::Shell;
use super::arguments::Invocation;
use super::arguments::{self, Argument, UNKNOWN};
use super::status::Status;
use super::units::{Settings, plain};
use super::variables::Lookup;
use crate::boot::model::{
    Action, Change, Doubt, Existing, Fact, File, GuestPath, Need, Owner, Parents, Reason, Touch,
};
use crate::boot::step::Runner;
use crate::source::Span;
use crate::syntax::chmod;
use crate::syntax::codec::text::has_word;
use crate::syntax::unit::command;

/// Under these, a command may not see or write the machine's own files.
const SANDBOXES: &str = "PrivateTmp ProtectSystem ProtectHome ReadOnlyPaths InaccessiblePaths RootDirectory RootImage DynamicUser \
    TemporaryFileSystem BindPaths PrivateMounts";

/// The folders that systemd makes for a service, and where.
const FOLDERS: [(&str, &str); 4] = [
    ("StateDirectory", "/var/lib"),
    ("LogsDirectory", "/var/log"),
    ("CacheDirectory", "/var/cache"),
    ("RuntimeDirectory", "/run"),
];

impl Shell<'_> {
    pub(super) fn service(&mut self, settings: &Settings, span: &Span) -> Status {
        let mut needs = self.enter(settings);
        let is_oneshot = settings.get("Type").is_some_and(|kind| kind.is("oneshot"));
        let is_confined = settings.0.iter().any(|(name, value)| {
            has_word(SANDBOXES, name) && !matches!(value.text.as_str(), "no" | "false")
        });
        let mut status = if is_confined {
            Status::Unknown
        } else {
            Status::Success
        };
        for option in ["ExecStartPre", "ExecStart", "ExecStartPost"] {
            for line in settings.all(option) {
                let needs = std::mem::take(&mut needs);
                status = self.provided(status, span, |shell| match option {
                    "ExecStart" if !is_oneshot => shell.in_subshell(|shell| {
                        shell.process.is_service = true;
                        shell.exec_line(line, needs, true);
                        Status::Success
                    }),
                    _ => shell.exec_line(line, needs, false),
                });
            }
        }
        // systemd stops such a unit as soon as it is done.
        let stops = is_oneshot
            && settings
                .get("RemainAfterExit")
                .is_none_or(|remains| matches!(remains.text.as_str(), "no" | "false"));
        for line in ["ExecStop", "ExecStopPost"]
            .iter()
            .filter(|_| stops)
            .flat_map(|option| settings.all(option))
        {
            self.perhaps(Doubt::at(Reason::Condition, span), |shell| {
                shell.exec_line(line, Vec::new(), false)
            });
        }
        status
    }

    /// Takes on a service's account, folder and environment, and gives what those need.
    pub(super) fn enter(&mut self, settings: &Settings) -> Vec<Need> {
        let mut needs = Vec::new();
        let user = settings.get("User").map(plain);
        let is_dynamic = settings.get("DynamicUser").is_some();
        for (option, parent) in FOLDERS {
            for folder in settings.all(option).into_iter().flat_map(|value| {
                value
                    .text
                    .split_whitespace()
                    .map(|name| plain(&value.with(format!("{parent}/{name}"))))
            }) {
                let owner = user.as_ref().map(|user| {
                    user.fact().map(|name| Owner {
                        user: Some(name.clone()),
                        group: None,
                    })
                });
                let change = Change::Directory {
                    existing: Fact::Known(Existing::Kept, folder.span.clone()),
                };
                let path = arguments::resolve(&folder, None);
                let tree = path.known().cloned().map(Touch::Tree);
                self.add(
                    File {
                        owner: owner.filter(|_| !is_dynamic),
                        parents: Parents::Made,
                        within: GuestPath::new(parent),
                        ..File::new(path, change)
                    }
                    .into(),
                    &folder.span,
                    Vec::new(),
                );
                tree.into_iter()
                    .for_each(|tree| drop(self.add(Action::Touch(tree), &folder.span, Vec::new())));
            }
        }
        if let Some(user) = &user {
            needs.extend(
                (!is_dynamic && user.text.parse::<u32>().is_err())
                    .then(|| Need::Account(user.fact())),
            );
            self.become_user(
                user.as_str()
                    .filter(|name| !is_dynamic && name.parse::<u32>().is_err()),
                false,
            );
        }
        if let Some(group) = settings.get("Group").map(plain).filter(|_| !is_dynamic) {
            needs.push(Need::Group(group.fact()));
            self.process.runner.has_other_group =
                Some(&group.text) != user.as_ref().map(|user| &user.text);
        }
        self.process.runner.umask = settings
            .get("UMask")
            .map_or(Runner::default().umask, |mask| chmod::octal(&mask.text));
        if let Some(folder) = settings.get("WorkingDirectory").map(plain) {
            let path = arguments::resolve(&folder, None);
            self.process.directory = path.known().cloned();
            needs.push(Need::Folder(path));
        }
        for line in settings.all("Environment") {
            for word in self.exec_words(line, false) {
                self.assignment(&word, true);
            }
        }
        for file in settings.all("EnvironmentFile") {
            needs.push(Need::File(arguments::resolve(&plain(file), None)));
            self.variables.forget_all();
        }
        needs
    }

    pub(super) fn exec_line(
        &mut self,
        line: &Argument,
        needs: Vec<Need>,
        keeps_running: bool,
    ) -> Status {
        let mut words = self.exec_words(line, true);
        let Some(program) = words.first_mut() else {
            return Status::Unknown;
        };
        let name = program
            .text
            .trim_start_matches(['@', '-', ':', '+', '!', '|'])
            .to_owned();
        let prefixes = program.text[..program.text.len() - name.len()].to_owned();
        *program = if prefixes.contains(['@', '|']) {
            Argument::unknown(&program.span)
        } else {
            program.with(name)
        };
        let status = self.in_subshell(|shell| {
            shell.process.is_tested |= prefixes.contains('-');
            if prefixes.contains(['+', '!']) {
                shell.process.runner.user = Runner::default().user;
            }
            let invocation = Invocation {
                words: &words,
                span: &line.span,
                input: None,
            };
            shell.run(invocation, needs, |shell, run| {
                if keeps_running {
                    shell.in_background(&line.span, run)
                } else {
                    run(shell)
                }
            })
        });
        if prefixes.contains('-') {
            Status::Success
        } else {
            status
        }
    }

    /// As systemd splits a line, and fills in its variables.
    pub(super) fn exec_words(&self, line: &Argument, has_variables: bool) -> Vec<Argument> {
        let Ok(words) = command::words(&line.text) else {
            return vec![Argument::unknown(&line.span)];
        };
        let is_as_written = line.text.len() == line.span.range().len();
        let word = |word: &str| {
            let range = crate::syntax::range_in(&line.text, word);
            let span = if is_as_written {
                line.span.part(range)
            } else {
                line.span.clone()
            };
            let quote = word
                .chars()
                .next()
                .filter(|first| "\"'".contains(*first) && word.len() > 1 && word.ends_with(*first));
            let inside = if quote.is_some() {
                &word[1..word.len() - 1]
            } else {
                word
            };
            let is_followed = !inside.contains('\\')
                && !inside.contains(quote.map_or(['"', '\''], |quote| [quote; 2]))
                && word != ";";
            let is_variable = has_variables
                && inside.starts_with('$')
                && !inside.starts_with("${")
                && !inside.starts_with("$$")
                && quote.is_none();
            if !is_followed || is_variable {
                return Argument::new(
                    inside
                        .split(['\\', '"', '\'', '$', ';'])
                        .next()
                        .filter(|start| !start.contains(' '))
                        .unwrap_or_default()
                        .to_owned()
                        + "\0",
                    &span,
                );
            }
            let offset = usize::from(quote.is_some());
            let mut pieces = Vec::new();
            let mut rest = inside;
            while !rest.is_empty() {
                let (length, meaning) = self.next_piece(rest, has_variables);
                let start = offset + inside.len() - rest.len();
                pieces.push((
                    if is_as_written {
                        span.part(start..start + length)
                    } else {
                        span.clone()
                    },
                    Some(meaning),
                ));
                rest = &rest[length..];
            }
            Argument {
                text: pieces
                    .iter()
                    .filter_map(|(_, text)| text.as_deref())
                    .collect(),
                span,
                pieces,
            }
        };
        words.into_iter().map(word).collect()
    }

    /// The length of the text, specifier or variable that comes first, and what it stands for.
    pub(super) fn next_piece(&self, text: &str, has_variables: bool) -> (usize, String) {
        let variable = text
            .strip_prefix("${")
            .and_then(|rest| rest.split_once('}'))
            .filter(|_| has_variables);
        match (text.as_bytes(), variable) {
            (_, Some((name, _))) => match self.variables.get(name) {
                Lookup::Set(value) => (name.len() + 3, value.to_string()),
                Lookup::Unset => (name.len() + 3, UNKNOWN.into()),
            },
            ([b'%', b'%', ..], _) => (2, "%".into()),
            ([b'$', b'$', ..], _) if has_variables => (2, "$".into()),
            ([b'%', letter, ..], _) if letter.is_ascii_alphabetic() => (2, UNKNOWN.into()),
            _ => {
                let length = text
                    .char_indices()
                    .skip(1)
                    .find(|(_, letter)| "%$".contains(*letter))
                    .map_or(text.len(), |(at, _)| at);
                (length, text[..length].into())
            }
        }
    }
}
