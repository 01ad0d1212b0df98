//! Variables that quotes keep as they are, where nothing fills them in later.

use super::Reading;
use crate::boot::Boot;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::lint::written::Written;
use crate::source::Span;
use crate::syntax::codec::text::{has_word, lines};
use crate::syntax::shell::{Kind, WordPart};

/// Files whose readers know no variables.
const PLAIN_FILES: &str = "fstab hosts hostname exports crypttab resolv.conf sysctl.conf sshd_config authorized_keys ecs.config daemon.json";
const PLAIN_FOLDERS: [&str; 4] = [
    "/etc/sysctl.d/",
    "/etc/ssh/sshd_config.d/",
    "/etc/apt/sources.list.d/",
    "/etc/netplan/",
];
const PLAIN_SETTINGS: &str = "User Group WorkingDirectory EnvironmentFile What Where";

/// Each `$name` or `${name}` in a text, and each `$(` with an empty name.
fn variables(span: &Span) -> impl Iterator<Item = (String, Span)> {
    memchr::memchr_iter(b'$', span.bytes())
        .filter(|&at| !span.bytes()[..at].ends_with(b"\\"))
        .filter_map(|at| {
            let rest = &span.bytes()[at + 1..];
            let start = usize::from(rest.starts_with(b"{"));
            let length = rest[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
                .count();
            let place = span.part(at..at + 1 + (2 * start + length).max(1));
            (length > 0 || rest.starts_with(b"(")).then(|| {
                (
                    String::from_utf8_lossy(&rest[start..start + length]).into_owned(),
                    place,
                )
            })
        })
}

pub fn in_files(boot: &Boot, written: &[Written], report: &mut Report) {
    for file in written
        .iter()
        .filter(|file| file.text.bytes().contains(&b'$'))
    {
        let is_plain = has_word(PLAIN_FILES, file.file_name())
            || PLAIN_FOLDERS
                .iter()
                .any(|folder| file.path.starts_with(folder));
        let is_a_page = file.file_name().ends_with(".html")
            && !file.content().contains("<script")
            && !file.content().contains("<code");
        let is_plain = is_plain || is_a_page;
        let is_read_as_it_is = |line: &str| {
            (is_plain && !line.trim_start().starts_with('#'))
                || (file.unit().is_some()
                    && line
                        .split_once('=')
                        .is_some_and(|(name, _)| has_word(PLAIN_SETTINGS, name.trim())))
        };
        let is_meant = |(name, span): &(String, Span)| match name.as_str() {
            // apt has this one of its own.
            "" => is_plain && !span.source.bytes()[span.start()..].starts_with(b"$(ARCH)"),
            name => boot.names.assigned.contains_key(name),
        };
        let mut found = lines(file.content())
            .filter(|(_, line)| is_read_as_it_is(line))
            .flat_map(|(start, line)| {
                Vec::from_iter(variables(&file.text.span(start..start + line.len())))
            });
        // A command may fill the file in afterwards.
        let is_filled_in = || {
            boot.commands().any(|(step, command)| {
                step.number > file.step.number
                    && command.has_word(&file.path)
                    && !matches!(command.name(), Some("chmod" | "chown" | "tee" | "cat"))
                    || command.name() == Some("envsubst")
            })
        };
        if let Some((_, span)) = found.find(is_meant).filter(|_| !is_filled_in()) {
            let message = format!(
                "{} stays as it is in {}, where nothing fills it in",
                quote(&span.text()),
                quote(&file.path)
            );
            let help = if file.step.is_declared() {
                "write the value itself, or the file from `runcmd`"
            } else {
                "use double quotes, or a here-document whose end word has no quotes"
            };
            report.add(&rules::UNEXPANDED, &span, message, help);
        }
    }
}

/// `Environment=PATH=$PATH:…` in a unit.
pub fn in_environments(written: &[Written], report: &mut Report) {
    for file in written.iter().filter(|file| file.unit().is_some()) {
        for (start, line) in lines(file.content())
            .filter(|(_, line)| line.starts_with("Environment=") && line.contains("PATH="))
        {
            let line = file.text.span(start..start + line.len());
            if let Some((_, span)) = variables(&line).find(|(name, _)| name == "PATH") {
                let message = "systemd fills in no variable here, so the unit's `PATH` lacks the usual folders";
                report.add(
                    &rules::UNEXPANDED,
                    &span,
                    message,
                    "write them out, as in `/usr/local/bin:/usr/bin:/bin`",
                );
            }
        }
    }
}

/// `sed 's/a/$NAME/'`, where the script has set that variable.
pub fn in_sed(reading: &Reading, report: &mut Report) {
    const MOST_SEARCHES: usize = 20;
    let is_sed = |statement: &&crate::syntax::shell::Statement| {
        statement
            .words
            .iter()
            .take(2)
            .any(|word| word.span.bytes() == b"sed")
    };
    let parts = reading
        .statements
        .iter()
        .filter(is_sed)
        .flat_map(|statement| statement.words)
        .flat_map(|word| &word.parts);
    let in_quotes = parts.filter_map(|part| match part {
        WordPart::Quoted(span)
            if span.source.bytes()[..span.start()].ends_with(b"'")
                && span.bytes().starts_with(b"s") =>
        {
            Some(span)
        }
        _ => None,
    });
    let in_replacement = |span: &Span| {
        let delimiter = *span.bytes().get(1)?;
        let start = (2..span.range().len())
            .find(|&at| span.bytes()[at] == delimiter && span.bytes()[at - 1] != b'\\')?;
        variables(&span.part(start..span.range().len()))
            .find(|(name, _)| name.len() > 1 && !has_word("PATH HOME USER", name))
    };
    for (name, span) in in_quotes.filter_map(in_replacement).take(MOST_SEARCHES) {
        let sets_it = |statement: &crate::syntax::shell::Statement| match &statement.command.kind {
            Kind::Simple { assignments, words } => assignments
                .iter()
                .chain(words.iter().skip(1).take(1))
                .any(|word| word.span.bytes().starts_with(format!("{name}=").as_bytes())),
            _ => false,
        };
        let is_read_by_a_shell = |word: &str| {
            word.contains('/')
                && [".sh", "rc", "profile", ".service"]
                    .iter()
                    .any(|ending| word.trim_end_matches(['"', '\'']).ends_with(ending))
        };
        let is_for_a_shell = span
            .line()
            .text()
            .split_whitespace()
            .any(is_read_by_a_shell);
        if !is_for_a_shell && reading.statements.iter().any(sets_it) {
            let message = format!(
                "single quotes keep {} as it is, so `sed` writes its name and not its value",
                quote(&span.text())
            );
            report.add(&rules::UNEXPANDED, &span, message, "use double quotes");
        }
    }
}
