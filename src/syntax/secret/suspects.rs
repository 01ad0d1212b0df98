//! Whatever might be a secret. A wrong guess here costs only a few stars in a report.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::file_names::is_secret_file;
use super::names::{is_keyword, may_name_a_secret};
use super::scan::{self, is_word};
use crate::syntax::codec::{base64, text};

/// Where common commands take a secret: a word that must be in the text, what comes before the secret, and what after.
const ARGUMENTS: [(&str, &str, &str); 21] = [
    (
        "-u",
        r#"\s(?:-u\s*|--(?:proxy-)?user[ =])["']?[^\s:"']+:"#,
        "",
    ),
    ("mysql", r"mysql[^\n|;]*?\s-p", ""),
    ("mariadb", r"mariadb[^\n|;]*?\s-p", ""),
    (
        "-p",
        r"(?:sshpass|\blogin|mongo\w*|useradd|usermod|sqlcmd|govc|ipmitool)\b[^\n|;]*?\s-p *",
        "",
    ),
    (" -a", r"redis-cli[^\n|;]*?\s-a +", ""),
    (" -w", r"ldap\w+[^\n|;]*?\s-w +", ""),
    (
        "identified",
        r"identified +(?:with +\S+ +)?by +(?:password +)?\\?",
        "",
    ),
    (
        "password",
        r"(?:with|encrypted|login|superuser|createdb|(?:user|role|login|mysqladmin)\b[^\n]*?) +password +\\?",
        "",
    ),
    ("password", r"(?m)^[ \t]*password[ \t]+", r"[ \t\r]*$"),
    ("pass", r"\b(?:requirepass|masterauth|auth_pass)[ \t]+", ""),
    ("pass:", r"\bpass:", ""),
    (
        "passwd",
        r"(?:htpasswd +-\w*b\w* +(?:-\w+ +)*\S+ +\S+|openssl +passwd(?: +-salt +\S+| +-\w+)*) +",
        "",
    ),
    (
        "|",
        r"(?:echo|printf)(?: +-[ne]+)?(?: +'%s\S*')? +",
        r"[ \t]*\|[^\n|;]*?(?:passwd|stdin|sudo +-S|cryptsetup|kinit|realm +join|\blogin\b)",
    ),
    (
        "<<<",
        r"(?:passwd|stdin|cryptsetup|kinit)[^\n|;<]*<<< *",
        "",
    ),
    ("securestring", r"securestring(?: +-\w+)* +", ""),
    ("net user", r"net user +\S+ +", ""),
    ("rabbitmqctl", r"(?:add_user|change_password) +\S+ +", ""),
    (" attach", r"\b(?:pro|ua) +attach +", ""),
    ("bearer", r"\bbearer +", ""),
    ("vault login", r"vault login +", ""),
    ("wpa_passphrase", r"wpa_passphrase +\S+ +", ""),
];
const ARGUMENT: &str = r#"(?:'([^'\n]+)'|"((?:[^"\\\n]|\\.)+)"|([^\s"'|;&-][^\s"'|;&]*))"#;
/// Names and the blanks around them are looked at no further than this.
const LONGEST_NAME: usize = 80;
const LEAST_BASE64: usize = 24;

pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = arguments(text);
    let mut at = 0;
    while at < text.len() {
        let before = found.len();
        match text[at] {
            b':' if text[at..].starts_with(b"://") => found.extend(in_url(text, at + 3)),
            b':' | b'=' => after_name(text, at, &mut found),
            b'-' if at == 0 || !is_word(text[at - 1]) => found.extend(after_option(text, at)),
            b'<' if text[at..].starts_with(b"<<") => found.extend(chpasswd_input(text, at)),
            _ => {}
        }
        at = found[before..]
            .iter()
            .map(|range| range.end)
            .fold(at + 1, usize::max);
    }
    found.extend(in_base64(text));
    found.extend(for_secret_files(text));
    found.retain(|range| !range.is_empty() && !is_keyword(&text[range.clone()]));
    found
}

fn arguments(text: &[u8]) -> Vec<Range<usize>> {
    static COMPILED: [OnceLock<Regex>; ARGUMENTS.len()] =
        [const { OnceLock::new() }; ARGUMENTS.len()];
    let lower_case = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for ((word, before, after), compiled) in ARGUMENTS.iter().zip(&COMPILED) {
        if !text::contains(&lower_case, word) {
            continue;
        }
        let pattern = compiled.get_or_init(|| {
            Regex::new(&format!("(?i-u){before}{ARGUMENT}{after}"))
                .expect("the tests compile each pattern")
        });
        let mut done = 0;
        for groups in pattern.captures_iter(text) {
            let Some(secret) = groups.iter().skip(1).flatten().next() else {
                continue;
            };
            // A bare word may stand in quotes that opened before it.
            let is_bare = groups.get(3).is_some() && secret.start() >= done;
            done = done.max(if is_bare {
                word_end(text, secret.start())
            } else {
                0
            });
            found.push(secret.start()..secret.end().max(if is_bare { done } else { 0 }));
        }
    }
    found
}

fn count_back(text: &[u8], keep: impl Fn(u8) -> bool) -> usize {
    text.iter()
        .rev()
        .take(LONGEST_NAME)
        .take_while(|&&byte| keep(byte))
        .count()
}

/// The value after `name:` or `name =`, on the same line or below it.
fn after_name(text: &[u8], separator: usize, found: &mut Vec<Range<usize>>) {
    let end = separator - count_back(&text[..separator], |byte| b" \t\"'\\]".contains(&byte));
    let start = end - count_back(&text[..end], is_word);
    let name = &text[start..end];
    if name == b"list" || name == b"chpasswd" {
        let rest = scan::run(text, separator + 1, |byte| byte != b'\n');
        let lines = [rest].into_iter().chain(lines_below(text, start));
        return found.extend(lines.filter_map(|line| after_user(text, line)));
    }
    let is_path = text[..start].ends_with(b"/");
    if is_path || !may_name_a_secret(name) {
        return;
    }
    let first = scan::run(text, separator + 1, |byte| b" \t\r=>".contains(&byte)).end;
    let rest = scan::run(text, first, |byte| !b"\r\n".contains(&byte));
    let is_block = matches!(&text[rest.clone()], b"|" | b"|-" | b"|+" | b"-" | b"+")
        || text[..first].trim_ascii_end().ends_with(b">") && rest.is_empty();
    let is_nested_key = |line: &Range<usize>| {
        text[line.clone()].ends_with(b":") || text::contains(&text[line.clone()], ": ")
    };
    match text.get(first) {
        _ if is_block => found.extend(lines_below(text, start)),
        None | Some(b'\n') => {
            found.extend(lines_below(text, start).take_while(|line| !is_nested_key(line)))
        }
        Some(b'{') if text[separator] == b':' && matches!(name, b"passwd" | b"secret") => {}
        Some(b'"' | b'\'' | b'\\') => found.extend(argument(text, first)),
        // In a setting the value is the rest of the line, and in a command it is one word.
        _ if text[separator] == b':' || first > separator + 1 => found.push(trimmed(text, rest)),
        _ => found.extend(argument(text, first)),
    }
}

/// The password of a `user:password` line.
fn after_user(text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
    let colon = line.start + memchr::memchr(b':', &text[line.clone()])?;
    let user = text[line.start..colon]
        .rsplit(|&byte| !is_word(byte))
        .next()?;
    let is_key = matches!(
        user,
        b"expire" | b"users" | b"list" | b"name" | b"type" | b"http" | b"https"
    );
    (!is_key).then(|| trimmed(text, colon + 1..line.end))
}

fn trimmed(text: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_ascii_start().len();
    start..start + text[range].trim_ascii().len()
}

fn lines_after(text: &[u8], at: usize) -> impl Iterator<Item = Range<usize>> {
    let line = move |start| scan::run(text, start, |byte| byte != b'\n');
    let next =
        move |last: &Range<usize>| (text.get(last.end) == Some(&b'\n')).then(|| line(last.end + 1));
    std::iter::successors(Some(line(at)), next).skip(1)
}

/// The lines that belong to the key at `key`, without their indentation.
fn lines_below(text: &[u8], key: usize) -> impl Iterator<Item = Range<usize>> {
    let column = count_back(&text[..key], |byte| byte != b'\n');
    let belongs = move |line: &Range<usize>| {
        let content = trimmed(text, line.clone());
        let indent = content.start - line.start;
        content.is_empty()
            || indent > column
            || (indent == column && text[content].starts_with(b"- "))
    };
    lines_after(text, key)
        .take_while(belongs)
        .map(|line| trimmed(text, line))
}

/// The next argument, also as the next item of a list or after a line break.
fn after_option(text: &[u8], dash: usize) -> Option<Range<usize>> {
    let name = scan::run(text, dash, is_word);
    let is_switch = ["-no-", "-disabled-", "-stdin", "-ask-"]
        .iter()
        .any(|word| text::contains(&text[name.clone()], word));
    if is_switch || !may_name_a_secret(&text[name.clone()]) {
        return None;
    }
    let closed = name.end + usize::from(matches!(text.get(name.end), Some(b'"' | b'\'')));
    let gap = scan::run(text, closed, |byte| b" \t\r\n,\\".contains(&byte));
    let is_next_item = text[gap.clone()].contains(&b'\n') && text[gap.end..].starts_with(b"- ");
    let ends_command = text[gap.clone()].contains(&b'\n')
        && !text[gap.clone()].iter().any(|byte| b"\\,".contains(byte))
        && !is_next_item;
    let start = gap.end + if is_next_item { 2 } else { 0 };
    if gap.is_empty() || ends_command || text.get(start) == Some(&b'-') {
        return None;
    }
    argument(text, start)
}

fn argument(text: &[u8], start: usize) -> Option<Range<usize>> {
    let start = scan::run(text, start, |byte| b"\\\r\n ".contains(&byte)).end;
    match text.get(start)? {
        b'"' | b'\'' => Some(scan::quoted(text, start)),
        _ => Some(start..word_end(text, start)),
    }
}

/// Where the shell ends a value that starts without a quote of its own. Inside quotes, `&` and `;` are part of it.
fn word_end(text: &[u8], start: usize) -> usize {
    let before = &text[start - count_back(&text[..start], |byte| byte != b'\n')..start];
    let opened_at = |open: Option<usize>, (at, &byte): (usize, &u8)| match open {
        Some(first) if before[first] == byte => None,
        None if b"\"'".contains(&byte) => Some(at),
        _ => open,
    };
    let opened = before.iter().enumerate().fold(None, opened_at);
    // In `"A=b c"` the quotes are the value's, and in `"run A=b c"` they are a whole command's.
    let (mut quote, mut takes_blanks) = match opened {
        Some(at) => (Some(before[at]), !before[at..].contains(&b' ')),
        None => (None, false),
    };
    let (mut at, mut end) = (start, start);
    while let Some(&byte) = text.get(at).filter(|byte| !b"\r\n".contains(byte)) {
        match (quote, byte) {
            (Some(open), _) if open == byte && opened.is_some() => break,
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => (quote, takes_blanks) = (Some(byte), true),
            (_, b'\\') if text.get(at + 1).is_some_and(u8::is_ascii_punctuation) => at += 1,
            (None, b';' | b'&' | b'|' | ..=b' ') => break,
            (Some(_), ..=b' ') if !takes_blanks => break,
            _ => {}
        }
        at += 1;
        if takes_blanks || !b";&|".contains(&byte) {
            end = at;
        }
    }
    end
}

/// The password of a URL reaches to the last `@` before the host.
fn in_url(text: &[u8], start: usize) -> Option<Range<usize>> {
    let authority = scan::run(text, start, |byte| byte > b' ' && !b"/\"'".contains(&byte));
    let end = start + memchr::memrchr(b'@', &text[authority])?;
    Some(start + memchr::memchr(b':', &text[start..end])? + 1..end)
}

/// What `echo`, `printf` or a here-document writes to a file whose name says that it is a secret.
fn for_secret_files(text: &[u8]) -> Vec<Range<usize>> {
    static WRITE: OnceLock<[Regex; 3]> = OnceLock::new();
    if !text.contains(&b'>') && !text::contains(text, "tee ") {
        return Vec::new();
    }
    let [target, printed, here_document] = WRITE.get_or_init(|| {
        [
            r#"(?:>[>|]?|\btee(?: +-\S+)* ) *["']?([\w$~{}./-]+)"#,
            r#"\b(?:echo|printf)(?: +-[neE]+)?(?: +["']?%s\S*)? +(.*?) *(?:>|\| *(?:sudo +)?(?:tee|base64))"#,
            r#"<<-? *\\?["']?(\w+)"#,
        ]
        .map(|pattern| Regex::new(&format!("(?-u){pattern}")).expect("the tests compile each pattern"))
    });
    let mut found = Vec::new();
    let mut lines =
        std::iter::once(scan::run(text, 0, |byte| byte != b'\n')).chain(lines_after(text, 0));
    while let Some(line) = lines.next() {
        let command = &text[line.clone()];
        let mut targets = target.captures_iter(command);
        if !targets.any(|groups| is_secret_file(&String::from_utf8_lossy(&groups[1]))) {
            continue;
        }
        let arguments = printed
            .captures_iter(command)
            .filter_map(|groups| groups.get(1));
        found.extend(arguments.map(|one| line.start + one.start()..line.start + one.end()));
        if let Some(groups) = here_document.captures(command) {
            let body = lines.by_ref().map(|line| trimmed(text, line));
            found.extend(body.take_while(|line| text[line.clone()] != groups[1]));
        }
    }
    found
}

/// The passwords in a here-document for `chpasswd`.
fn chpasswd_input(text: &[u8], operator: usize) -> Vec<Range<usize>> {
    let line = operator - count_back(&text[..operator], |byte| byte != b'\n')
        ..text.len().min(operator + LONGEST_NAME);
    let rest = scan::run(&text[..line.end], operator, |byte| byte != b'\n');
    if !text::contains(&text[line.start..rest.end], "chpasswd") {
        return Vec::new();
    }
    lines_after(text, operator)
        .map_while(|line| after_user(text, line))
        .collect()
}

/// Runs of base64 that hold a secret.
fn in_base64(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for run in text.split(|&byte| !base64::is_digit(byte)) {
        if run.len() >= LEAST_BASE64 && !scan::find(&base64::decode_start(run)).is_empty() {
            found.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    found
}
