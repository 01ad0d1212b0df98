//! The values of directives. systemd drops one that it cannot read, and goes on with the default.

use super::syntax::Assignment;
use super::{Topic, calendar, command};
use crate::diagnostic::wording::{self, either_quoted, quote};
use crate::syntax::fault::Fault;

const BOOLEANS: &str = "yes|no|true|false|on|off|1|0|y|n|t|f";
const TIME_UNITS: &str = "|us|usec|µs|μs|ms|msec|s|sec|second|seconds|m|min|minute|minutes|h|hr|hour|hours|d|day|days|w|week|weeks|M|month|months|y|year|years";
const UNIT_KINDS: &str = "service|socket|device|mount|automount|swap|target|path|timer|slice|scope|container|pod|kube|network|volume|build|image|artifact";
const SIGNALS: &str = "HUP|INT|QUIT|ILL|TRAP|ABRT|BUS|FPE|KILL|USR1|SEGV|USR2|PIPE|ALRM|TERM|STKFLT|CHLD|CONT|STOP|TSTP|TTIN|TTOU|URG|XCPU|XFSZ|VTALRM|PROF|WINCH|IO|PWR|SYS";
const CAPABILITIES: &str = "CHOWN|DAC_OVERRIDE|DAC_READ_SEARCH|FOWNER|FSETID|KILL|SETGID|SETUID|SETPCAP|LINUX_IMMUTABLE|NET_BIND_SERVICE|NET_BROADCAST|NET_ADMIN|NET_RAW|IPC_LOCK|IPC_OWNER|SYS_MODULE|SYS_RAWIO|SYS_CHROOT|SYS_PTRACE|SYS_PACCT|SYS_ADMIN|SYS_BOOT|SYS_NICE|SYS_RESOURCE|SYS_TIME|SYS_TTY_CONFIG|MKNOD|LEASE|AUDIT_WRITE|AUDIT_CONTROL|SETFCAP|MAC_OVERRIDE|MAC_ADMIN|SYSLOG|WAKE_ALARM|BLOCK_SUSPEND|AUDIT_READ|PERFMON|BPF|CHECKPOINT_RESTORE";
const INPUTS: &str = "null|tty|tty-force|tty-fail|data|socket|fd|file";
const OUTPUTS: &str = "inherit|null|tty|journal|kmsg|journal+console|kmsg+console|syslog|syslog+console|socket|fd|file|append|truncate";
const ACTIONS: &str = "none|reboot|poweroff|exit|soft-reboot|kexec|halt";
const SPECIFIERS: &str = "aAbBcCdDEfgGhHiIjJlLmMnNoOpPqrRsStTuUvVwWyY%";

fn is_among(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| choice == word)
}

pub fn fault(line: &Assignment, kind: &'static str) -> Option<(Topic, Fault)> {
    let value = line.value.as_str();
    let has_specifiers = matches!(kind, "command" | "environment" | "path" | "paths" | "units")
        || line.name == "Description";
    if has_specifiers && let Some(fault) = specifier(line, kind) {
        return Some((Topic::Specifier, fault));
    }
    if kind == "command" {
        return command::fault(line).map(|fault| (Topic::Command, fault));
    }
    // An empty value puts the default back.
    if value.is_empty() {
        return None;
    }
    let (wrong, due) = wrong_part(value, kind)?;
    let help = if value.contains(" #") {
        "put the comment on a line of its own".into()
    } else {
        format!("give it {due}")
    };
    let fault = Fault::new(
        line.range_of(wrong),
        format!(
            "`{}=` cannot be {}, so systemd drops that value",
            line.name,
            quote(wrong)
        ),
        help,
    );
    // Lists of words grow with systemd's releases.
    let fault = if kind.contains('|') {
        fault.likely().meaning(wording::nearest(
            wrong,
            kind.split('|').filter(|word| *word != "bool"),
        ))
    } else {
        fault
    };
    Some((Topic::Value, fault))
}

/// The part of the value that is not of its kind, and what is due there.
fn wrong_part<'a>(value: &'a str, kind: &str) -> Option<(&'a str, String)> {
    let whole = |is_sound: bool, due: &str| (!is_sound).then(|| (value, due.to_owned()));
    let each = |is_sound: &dyn Fn(&str) -> bool, due: &str| {
        let Ok(words) = command::words(value) else {
            return Some((value, "closed quotes".to_owned()));
        };
        words
            .into_iter()
            .find(|word| !is_sound(word.trim_matches(['"', '\''])))
            .map(|word| (word, due.to_owned()))
    };
    let is_path = |text: &str| {
        text.trim_start_matches(['-', '+', '!', '|', ' '])
            .starts_with(['/', '%'])
            || text.trim_start_matches('-') == "~"
    };
    let is_boolean = is_among(BOOLEANS, &value.to_lowercase());
    match kind {
        "text" => None,
        "bool" => whole(is_boolean, "`yes` or `no`"),
        "time" => whole(is_time(value), "a time such as `90`, `30s` or `5min`"),
        "calendar" => whole(
            calendar::is_sound(value),
            "a calendar such as `daily` or `Mon..Fri *-*-* 03:30`, and not cron's five fields",
        ),
        "number" => whole(
            value.parse::<i64>().is_ok() || value.starts_with("0x"),
            "a whole number",
        ),
        "mode" => whole(
            u32::from_str_radix(value.trim_start_matches("0o"), 8).is_ok_and(|mode| mode <= 0o7777),
            "an octal mode such as `0755`",
        ),
        "amount" => whole(
            value.split(':').all(is_amount),
            "a number, a size such as `512M`, or `infinity`",
        ),
        "percent" => whole(value.ends_with(['%', '‰', '‱']), "a share such as `50%`"),
        "signal" => whole(
            is_among(SIGNALS, value.trim_start_matches("SIG"))
                || value.contains("RTM")
                || value.parse::<u8>().is_ok(),
            "a signal such as `SIGTERM`",
        ),
        "account" => whole(
            !value.contains([':', '/']) && !value.contains(" #"),
            "one name",
        ),
        "path" => whole(is_path(value), "an absolute path, without quotes"),
        "input" => whole(
            is_among(INPUTS, value.split(':').next()?),
            "`null`, `tty`, `socket` or `file:PATH`",
        ),
        "output" => whole(
            is_among(OUTPUTS, value.split(':').next()?),
            "`journal`, `null`, `file:PATH` or `append:PATH`",
        ),
        "action" => whole(
            is_among(
                ACTIONS,
                value
                    .trim_end_matches("-force")
                    .trim_end_matches("-immediate"),
            ),
            "an action such as `none` or `reboot`",
        ),
        "paths" => each(&is_path, "absolute paths"),
        "relative" => each(
            &|word| !word.starts_with('/'),
            "names without a leading `/`",
        ),
        "units" => each(
            &is_unit_name,
            "names with their type, such as `network.target`, with blanks between them",
        ),
        "urls" => each(
            &|word| {
                ["http://", "https://", "file:/", "info:", "man:"]
                    .iter()
                    .any(|start| word.starts_with(start))
            },
            "an address that starts with `https://`, `man:` or `file:`",
        ),
        "environment" => each(
            &is_assignment,
            "`NAME=value`, all in quotes if it has a blank",
        ),
        "families" => each(
            &|word| {
                word == "none"
                    || matches!(word.trim_start_matches('~').get(..3), Some("AF_") | None)
            },
            "names such as `AF_INET`",
        ),
        "capabilities" => each(
            &|word| is_capability(word.trim_start_matches('~')),
            "names such as `CAP_NET_ADMIN`",
        ),
        choices => whole(
            is_among(choices, value) || (is_boolean && choices.starts_with("bool|")),
            &either_quoted(choices.replace("bool|", "yes|no|").split('|')),
        ),
    }
}

fn is_capability(word: &str) -> bool {
    word.is_empty()
        || word.parse::<u8>().is_ok()
        || word
            .to_uppercase()
            .strip_prefix("CAP_")
            .is_some_and(|name| is_among(CAPABILITIES, name))
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| {
        !name.is_empty()
            && !name.starts_with(|c: char| c.is_ascii_digit())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_%\"'".contains(c))
    };
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn is_unit_name(word: &str) -> bool {
    let is_plain = word
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || ":-_.\\@".contains(c));
    word.trim_end_matches('%').contains('%')
        || (is_plain
            && word
                .rsplit_once('.')
                .is_some_and(|(stem, kind)| !stem.is_empty() && is_among(UNIT_KINDS, kind)))
}

fn is_amount(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-. ".contains(c));
    matches!(text, "infinity" | "idle")
        || is_time(text)
        || (unit.len() < text.len()
            && (is_among("|B|K|M|G|T|P|E|%|‰|‱", unit) || unit.contains(' ')))
}

/// Numbers, each perhaps with a unit.
fn is_time(text: &str) -> bool {
    let mut rest = text.trim_start_matches('+');
    while !rest.is_empty() {
        let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let after_blanks = after_number.trim_start();
        let after_unit = after_blanks.trim_start_matches(char::is_alphabetic);
        if after_number.len() == rest.len()
            || !is_among(
                TIME_UNITS,
                &after_blanks[..after_blanks.len() - after_unit.len()],
            )
        {
            return text == "infinity";
        }
        rest = after_unit.trim_start();
    }
    true
}

/// systemd reads `%` even inside quotes.
fn specifier(line: &Assignment, kind: &str) -> Option<Fault> {
    let value = &line.value;
    let mut from = 0;
    while let Some(at) = value[from..].find('%').map(|offset| from + offset) {
        let letter = value[at + 1..].chars().next()?;
        from = at + 1 + letter.len_utf8();
        let written = &value[at..from];
        let fault = |message| {
            Some(
                Fault::new(
                    line.range_of(written),
                    message,
                    "write `%%` for each `%` that is meant as it is",
                )
                .replaced_by(format!("%{written}")),
            )
        };
        if letter.is_ascii_alphanumeric() && !SPECIFIERS.contains(letter) {
            let outcome = if kind == "command" {
                "refuses the unit"
            } else {
                "drops the value"
            };
            return fault(format!(
                "{} is no specifier, so systemd {outcome}",
                quote(written)
            ));
        }
        if letter.is_ascii_alphabetic()
            && value[..at]
                .trim_end_matches(['"', '\''])
                .trim_end_matches('+')
                .trim_end_matches(['"', '\''])
                .ends_with("date ")
        {
            return fault(format!(
                "systemd fills in {} as a specifier, so `date` never sees it",
                quote(written)
            ))
            .map(Fault::likely);
        }
    }
    None
}
