//! The command that a complaint comes from, by the line number or the program's name in it.

use std::collections::HashSet;
use std::ops::Range;

use super::blame::Suspect;
use super::commands::Run;
use super::output::{Complaint, MOST_COMPLAINTS, Output, words};
use super::texts::{self, Pointer};
use crate::boot::model::Certainty;
use crate::boot::shell::is_known_program;
use crate::source::Span;
use crate::syntax::codec::text::contains;
use crate::syntax::log::{between, tells_of_an_error};
use crate::syntax::sed;

/// The programs that do not start a message with their own name.
const VOICES: [(&str, &str); 7] = [
    (
        "E: |Do you want to continue? [Y/n] Abort.|Abort.|dpkg: |dpkg-deb: ",
        "apt-get apt dpkg add-apt-repository",
    ),
    (
        "No match for argument|Error: |No package |Is this ok [y/N]: Operation aborted",
        "yum dnf rpm amazon-linux-extras",
    ),
    (
        "Failed to |Job for |A dependency job |Unknown command verb|Unknown operation|Invalid unit name|Too few arguments",
        "systemctl service hostnamectl timedatectl",
    ),
    ("fatal: ", "git"),
    ("ERROR: |error: externally-managed", "pip pip3"),
    (
        "Error response from daemon|Cannot connect to the Docker",
        "docker podman",
    ),
    (
        "An error occurred (|Unable to locate credentials|fatal error: ",
        "aws",
    ),
];
/// A shell ends after these, whatever its options.
const FATAL: [&str; 7] = [
    "yntax error",
    "unexpected EOF",
    "unbound variable",
    "parameter not set",
    "parameter null",
    "Bad substitution",
    "Illegal option",
];

/// How much of a message is among a command's arguments. A path below one of them counts half.
fn likeness(run: &Run, message: &str) -> usize {
    let written = run.step.span.text();
    let own = HashSet::<&str>::from_iter(
        run.arguments()
            .flat_map(words)
            .chain(words(&written).skip(1))
            .flat_map(|word| [word, word.trim_start_matches('-')]),
    );
    let weight = |word: &str| {
        let stem = word.strip_suffix(".service").unwrap_or(word);
        let host = format!("//{word}");
        let is_above = |own: &&str| own.len() > 3 && own.starts_with('/') && word.starts_with(own);
        match word != run.name() {
            true if own.contains(stem)
                || own.contains(word)
                || own.iter().any(|own| own.starts_with(&host)) =>
            {
                2
            }
            true => usize::from(own.iter().any(is_above)),
            false => 0,
        }
    };
    HashSet::<&str>::from_iter(words(message))
        .into_iter()
        .map(weight)
        .sum()
}

/// For a message that names nothing, whether a command has the flaw that it speaks of.
fn is_prone_to(run: &Run, message: &str) -> bool {
    let mut operands = run.arguments().filter(|word| !word.starts_with('-'));
    match run.name() {
        "sed" => operands
            .next()
            .is_some_and(|script| sed::Script::parse(script, false, &run.step.span).is_none()),
        "systemctl" | "service" => {
            message.starts_with("Job for")
                && run
                    .arguments()
                    .any(|word| word.ends_with("start") || matches!(word, "reload" | "--now"))
        }
        _ if message.contains("lock-frontend") => operands.any(|verb| verb != "update"),
        _ => {
            let says_yes = run
                .arguments()
                .any(|word| word.starts_with('-') && word.contains('y'));
            message.contains("bort")
                && !says_yes
                && operands.any(|verb| matches!(verb, "install" | "upgrade"))
        }
    }
}

fn names_an_operand(message: &str) -> bool {
    message.contains(['‘', '/']) || message.contains(" '")
}

impl Output<'_> {
    pub fn has_speaker(&self, text: &str) -> bool {
        Pointer::in_message(text).is_some() || !self.commands.named(speaker(text)).is_empty()
    }

    pub fn complaint(&self, at: usize, due: &Range<usize>) -> Option<Complaint> {
        let text = self.lines[at].text.as_str();
        let Some(pointer) = Pointer::in_message(text) else {
            return self.by_speaker(at, text, due);
        };
        let said = pointer.complaint.unwrap_or(text);
        if let Some(found) = self.of_a_piped_script(at, &pointer, due) {
            return Some(found);
        }
        if text.starts_with("  File \"") {
            return self.python_frame(at, &pointer, due);
        }
        // dash names the script that it was given, and then the file that it has sourced.
        let sourced = said.split_once(": ").filter(|(path, rest)| {
            rest.contains(": ")
                && pointer.complaint.is_some()
                && texts::writer(self.boot, path).is_some()
        });
        let (path, said) = sourced.unwrap_or((pointer.path, said));
        self.by_pointer(
            at,
            &Pointer {
                path,
                complaint: pointer.complaint.map(|_| said),
                ..pointer
            },
            due,
        )
        .or_else(|| {
            let found = self.by_speaker(at, said, due)?;
            let is_ours = texts::script_at(self.boot, path).is_some();
            Some(Complaint {
                suspect: Suspect {
                    is_certain: found.suspect.is_certain && !is_ours,
                    ..found.suspect
                },
                ..found
            })
        })
    }

    /// A shell that reads its script from a pipe has only its own name to give.
    fn of_a_piped_script(
        &self,
        at: usize,
        pointer: &Pointer,
        due: &Range<usize>,
    ) -> Option<Complaint> {
        let near = self.around(at, due);
        let reads_unknown_text = |index: &&usize| {
            let is_followed = self
                .commands
                .all
                .get(**index + 1)
                .is_some_and(|next| next.caller == Some(**index));
            near.contains(index) && !is_followed
        };
        let mut shells = self
            .commands
            .named(pointer.path)
            .iter()
            .filter(|_| matches!(pointer.path, "sh" | "bash"))
            .filter(reads_unknown_text);
        let &first = shells.next()?;
        Some(self.found(
            at,
            Suspect::new(&self.commands.all[first].step.span, shells.next().is_none()),
            Some(first),
        ))
    }

    fn found(&self, at: usize, suspect: Suspect, command: Option<usize>) -> Complaint {
        let line = self.lines[at].clone();
        Complaint {
            at,
            is_error: tells_of_an_error(&line.text),
            line,
            suspect,
            command,
            script: None,
            ends_program: false,
        }
    }

    fn by_pointer(&self, at: usize, pointer: &Pointer, due: &Range<usize>) -> Option<Complaint> {
        let file = texts::text_at(self.boot, pointer.path)?;
        let line = file.line(pointer.line)?;
        let (said, on_it) = (
            pointer.complaint.unwrap_or_default(),
            self.commands.on(&line),
        );
        let runs = || on_it.iter().map(|&index| &self.commands.all[index]);
        let subject = said
            .split_once(": ")
            .map(|(subject, _)| subject)
            .filter(|subject| !subject.contains(' ') && !subject.is_empty());
        let is_named = |name: &str| {
            let name = name.rsplit('/').next().unwrap_or(name);
            contains(line.bytes(), name)
                || runs().any(|run| {
                    run.name() == name
                        || contains(run.step.span.bytes(), name)
                        || run.arguments().any(|word| word.ends_with(name))
                })
        };
        let is_confirmed = subject.is_some_and(is_named);
        // The payload has been edited since, or the line is counted within an `eval` or a here-document.
        let is_open = line.bytes().iter().any(|byte| b"$`*".contains(byte)) || line.touches_hole();
        let is_refuted = subject.is_some()
            && !is_confirmed
            && (!is_open || !self.commands.named(speaker(said)).is_empty());
        if is_refuted {
            return None;
        }
        let near = self.around(at, due);
        let is_it = |&&index: &&usize| {
            subject.is_some_and(|name| self.commands.all[index].name() == speaker(name))
        };
        let command = on_it
            .iter()
            .min_by_key(|index| (!is_it(index), !near.contains(index)))
            .copied();
        let is_about_syntax = said.contains("yntax error") || said.contains("unexpected EOF");
        let is_plausible = subject.is_none()
            && (is_about_syntax
                || pointer.complaint.is_none()
                || !names_an_operand(said)
                || runs().any(|run| likeness(run, said) > 0));
        let is_certain = is_confirmed
            || (is_plausible
                && file.is_counted_up_to(&line)
                && !self.lines[at].text.contains(": eval: "));
        let span = match command.map(|index| (index, self.commands.author_of(index))) {
            Some((own, author))
                if own != author || self.commands.all[own].step.span.bytes().contains(&b'\n') =>
            {
                self.commands.all[author].step.span.clone()
            }
            _ => line.clone(),
        };
        let is_unset = subject.is_some_and(|name| {
            contains(line.bytes(), &format!("{name}:?"))
                || contains(line.bytes(), &format!("{name}?"))
        });
        Some(Complaint {
            script: texts::script_at(self.boot, pointer.path),
            ends_program: is_unset || FATAL.iter().any(|words| said.contains(words)),
            is_error: !said.starts_with('`')
                && (pointer.complaint.is_some() || tells_of_an_error(&self.lines[at].text)),
            ..self.found(
                at,
                Suspect::new(&span, is_certain),
                command.or_else(|| self.reader_of(pointer.path, &near)),
            )
        })
    }

    /// The command that runs or reads a file, which is no script that the replay has followed.
    fn reader_of(&self, path: &str, near: &Range<usize>) -> Option<usize> {
        let name = path.rsplit('/').next()?;
        let is_given = |run: &Run| {
            run.name() == name
                || (run.arguments().any(|word| word.ends_with(name))
                    && !matches!(
                        run.name(),
                        "chmod" | "chown" | "cp" | "tee" | "cat" | "install"
                    ))
        };
        near.clone()
            .find(|&index| is_given(&self.commands.all[index]))
    }

    fn python_frame(&self, at: usize, pointer: &Pointer, due: &Range<usize>) -> Option<Complaint> {
        let code = self
            .lines
            .get(at + 1)
            .map(|line| line.text.as_str())
            .filter(|text| text.starts_with("    "))
            .map(str::trim);
        let exception = self.lines[at..]
            .iter()
            .take(MOST_COMPLAINTS)
            .find(|line| !line.text.starts_with(' '))?;
        let is_shown = |line: &Span| {
            code.is_none_or(|code| {
                contains(line.bytes(), code) || line.touches_hole() || line.bytes().contains(&b'$')
            })
        };
        let found = if pointer.path.starts_with('<') {
            let near = self.around(at, due);
            let inline = |&index: &usize| {
                let span = &self.commands.all[index].step.span;
                let is_here = span.line().text().contains("<<");
                let first = span.position().0 + usize::from(is_here);
                let number = (first + pointer.line)
                    .checked_sub(1)
                    .filter(|&number| number <= span.source.position(span.source.len()).0)?;
                let line = span.source.span(span.source.line(number));
                ((is_here == (pointer.path == "<stdin>"))
                    && (is_here || span.text().contains(" -c"))
                    && is_shown(&line))
                .then_some((index, line))
            };
            let all = Vec::from_iter(
                ["python3", "python", "python2"]
                    .iter()
                    .flat_map(|name| self.commands.named(name))
                    .filter(|index| near.contains(index))
                    .filter_map(inline),
            );
            let (index, line) = all.first()?;
            self.found(at, Suspect::new(line, all.len() == 1), Some(*index))
        } else {
            let found = self.by_pointer(at, pointer, due)?;
            Complaint {
                suspect: Suspect::new(&found.suspect.span, is_shown(&found.suspect.span)),
                ..found
            }
        };
        Some(Complaint {
            line: (*exception).clone(),
            ends_program: true,
            is_error: true,
            ..found
        })
    }

    /// `wget` names the address some lines before it gives up, and not itself.
    fn fetch_of_wget(&self, at: usize) -> Option<String> {
        let mut before = self.lines[..at]
            .iter()
            .rev()
            .take(8)
            .filter(|_| self.lines[at].text.contains(" ERROR "));
        let address = before
            .find_map(|line| line.text.strip_prefix("--")?.split_once("--  "))?
            .1;
        Some(format!("wget: {address}"))
    }

    fn by_speaker(&self, at: usize, text: &str, due: &Range<usize>) -> Option<Complaint> {
        let fetch = self.fetch_of_wget(at);
        let text = fetch.as_deref().unwrap_or(text);
        let voices = VOICES
            .iter()
            .filter(|(starts, _)| starts.split('|').any(|start| text.starts_with(start)));
        let names = voices
            .flat_map(|(_, names)| names.split(' '))
            .chain([speaker(text)])
            .chain(helped(text).split(' '));
        let candidates = Vec::from_iter(
            names
                .flat_map(|name| self.commands.named(name))
                .copied()
                .filter(|index| due.contains(index)),
        );
        let near = self.around(at, due);
        let rank = |&index: &usize| {
            let run = &self.commands.all[index];
            let is_heard =
                !contains(run.step.span.bytes(), "2>") || contains(run.step.span.bytes(), "2>&1 |");
            let explains_the_end = self.has_failed
                && at + 3 >= self.lines.len()
                && run.step.in_script.ends_it_on_failure;
            (
                likeness(run, text) + usize::from(is_prone_to(run, text)),
                near.contains(&index),
                is_heard,
                run.step.unmet.is_some(),
                explains_the_end,
                std::cmp::Reverse(index),
            )
        };
        let ranks = Vec::from_iter(candidates.iter().map(rank));
        let &(shared, is_near, .., std::cmp::Reverse(best)) = ranks.iter().max()?;
        let run = &self.commands.all[best];
        let is_its_name = text.ends_with("not found");
        // A script that was fetched asks for a package of its own.
        if shared == 0 && text.contains("locate package") && !run.has_unknown_words() {
            return None;
        }
        if shared == 0
            && names_an_operand(text)
            && !run.has_unknown_words()
            && !is_its_name
            && at + 3 < self.lines.len()
        {
            return None;
        }
        let author = self.commands.author_of(best);
        let has_rival = ranks
            .iter()
            .any(|&(own, is_own_near, .., std::cmp::Reverse(other))| {
                let may_be_it = own == shared || self.commands.all[other].has_unknown_words();
                may_be_it
                    && is_own_near >= is_near
                    && !self
                        .commands
                        .is_on_same_line(self.commands.author_of(other), author)
            });
        // An installer may run the same program.
        let is_foreign = |index: usize| {
            let other = &self.commands.all[index];
            (!is_known_program(other.name()) || matches!(other.name(), "sh" | "bash"))
                && other.step.certainty != Certainty::Never
                && self
                    .commands
                    .all
                    .get(index + 1)
                    .is_none_or(|next| next.caller != Some(index))
        };
        let is_certain = is_near
            && !has_rival
            && (shared > 0
                || is_its_name
                || (!names_an_operand(text)
                    && !near.clone().any(|index| index != best && is_foreign(index))));
        Some(self.found(
            at,
            Suspect::new(&self.commands.all[author].step.span, is_certain),
            Some(best),
        ))
    }
}

/// The program that a message starts with.
fn speaker(text: &str) -> &str {
    // What `sha256sum -c` says starts with a file's name.
    let first = text
        .split_once(": ")
        .filter(|(_, rest)| *rest != "FAILED")
        .map_or(text, |(first, _)| first);
    let first = between(text, "Usage: ", " ")
        .or(between(text, "usage: ", " "))
        .or(between(text, "Try '", " --help"))
        .unwrap_or(first);
    first.rsplit('/').next().unwrap_or(first)
}

/// The programs that leave some of their work to the one that speaks.
fn helped(text: &str) -> &'static str {
    match speaker(text) {
        "gzip" | "xz" | "bzip2" | "tar (child)" => "tar gunzip zcat",
        "useradd" | "err" | "fatal" => "adduser",
        "groupadd" => "addgroup",
        "mke2fs" | "mkfs.ext4" | "mkfs.xfs" => "mkfs mkfs.ext4",
        _ => "",
    }
}
