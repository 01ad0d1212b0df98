//! Crontabs.

use super::fault::{Fault, Suggestion, range_in};
use crate::diagnostic::wording::quote;

const FIELDS: [(&str, u32, u32); 5] = [
    ("minute", 0, 59),
    ("hour", 0, 23),
    ("day", 0, 31),
    ("month", 0, 12),
    ("weekday", 0, 7),
];
const NAMES: &str = "jan feb mar apr may jun jul aug sep oct nov dec sun mon tue wed thu fri sat";
const SHORTHANDS: [&str; 8] = [
    "@reboot",
    "@yearly",
    "@annually",
    "@monthly",
    "@weekly",
    "@daily",
    "@midnight",
    "@hourly",
];
/// These are taken for a user's name when that is left out.
const COMMANDS: [&str; 12] = [
    "sh",
    "bash",
    "cd",
    "echo",
    "find",
    "systemctl",
    "curl",
    "sudo",
    "test",
    "python3",
    "rm",
    "sleep",
];

/// `/etc/crontab` and the files of `/etc/cron.d`, which name a user on each line.
pub fn of_the_system(text: &str) -> Vec<Fault> {
    faults(text, true)
}

pub fn of_a_user(text: &str) -> Vec<Fault> {
    faults(text, false)
}

fn faults(text: &str, has_user: bool) -> Vec<Fault> {
    let is_setting = |line: &str| {
        line.split_once('=')
            .is_some_and(|(name, _)| !name.trim().contains([' ', '\t']))
    };
    let jobs = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#') && !is_setting(line));
    jobs.filter_map(|line| job(text, line, has_user)).collect()
}

fn job(text: &str, line: &str, has_user: bool) -> Option<Fault> {
    let refuse = |part: &str, fault: String, help: &str| {
        Some(Fault::new(
            range_in(text, part),
            format!("{fault}, so this job never runs"),
            help,
        ))
    };
    // Red Hat's cron logs nothing of a line that starts with `-`.
    let words: Vec<&str> = line.trim_start_matches('-').split_whitespace().collect();
    let (time, rest) = words.split_at(words.len().min(if line.starts_with('@') {
        1
    } else {
        FIELDS.len()
    }));
    if line.starts_with('@') && !SHORTHANDS.contains(&time[0]) {
        return refuse(
            time[0],
            format!("cron has no {}", quote(time[0])),
            "use `@reboot`, `@hourly`, `@daily`, `@weekly`, `@monthly` or `@yearly`",
        );
    }
    for (word, (name, least, most)) in time.iter().zip(FIELDS) {
        if !line.starts_with('@') && !is_field(word, least..=most) {
            return refuse(
                word,
                format!("{} is no {name}", quote(word)),
                "start the line with five fields: minute, hour, day, month and weekday",
            );
        }
    }
    match rest {
        [] => refuse(
            line,
            "this line has no command".into(),
            "write five fields of time, and then the command",
        ),
        [user, more @ ..]
            if has_user && (more.is_empty() || user.contains('/') || COMMANDS.contains(user)) =>
        {
            refuse(
                user,
                format!("{} stands where this file names a user", quote(user)),
                "put the user, such as `root`, before the command",
            )
            .map(|fault| fault.replaced_by(format!("root {user}")))
        }
        _ if !line.contains("date ") => None,
        _ => {
            let at = line.find("+%")?;
            refuse(
                &line[at + 1..at + 2],
                "cron ends a command at `%`".into(),
                "write `\\%`",
            )
            .map(|fault| fault.suggesting(with_escapes(text, line)))
        }
    }
}

fn with_escapes(text: &str, line: &str) -> Option<Suggestion> {
    let signs = &line[line.find('%')?..=line.rfind('%')?];
    (!line.contains("\\%"))
        .then(|| Suggestion::Replace(range_in(text, signs), signs.replace('%', "\\%")))
}

fn is_field(text: &str, range: std::ops::RangeInclusive<u32>) -> bool {
    let is_name = |word: &str| {
        word.get(..3).is_some_and(|start| {
            NAMES
                .split(' ')
                .any(|name| name.eq_ignore_ascii_case(start))
        })
    };
    let is_value = |word: &str| {
        word.parse()
            .map_or(is_name(word), |number| range.contains(&number))
    };
    text.split(',').all(|item| {
        let (span, step) = item.split_once('/').unwrap_or((item, "1"));
        step.parse::<u32>().is_ok()
            && (span == "*" || span.contains('~') || span.splitn(2, '-').all(is_value))
    })
}
