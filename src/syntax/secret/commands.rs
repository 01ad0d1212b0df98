//! Where common commands take a secret, or write one to a file.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::file_names::is_secret_file;
use super::reach::{LONGEST_NAME, count_back, is_word, lines_after, run, trimmed, word_end};
use crate::syntax::codec::text;

/// A word that must be in the text, what comes before the secret, and what after.
const ARGUMENTS: [(&str, &str, &str); 25] = [
    (
        "-u",
        r#"\s(?:-u\s*|--(?:proxy-)?user[ =])["']?[^\s:"']+:"#,
        "",
    ),
    ("storepass", r"-(?:\w*store|key)pass +", ""),
    ("activationkey", r"--activationkey[ =]", ""),
    ("smb", r"\s-U *[^\s%]+%", ""),
    ("proxy", r#"(?:proxy["']?\s*[=:]\s*|\s-x\s*)["']?\w+:"#, "@"),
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

pub fn arguments(text: &[u8]) -> Vec<Range<usize>> {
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
            let is_bare = groups.get(3).is_some() && *after != "@" && secret.start() >= done;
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

/// The password of a `user:password` line.
pub fn after_user(text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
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

/// What `echo`, `printf` or a here-document writes to a file whose name says that it is a secret.
pub fn for_secret_files(text: &[u8]) -> Vec<Range<usize>> {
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
    let mut lines = std::iter::once(run(text, 0, |byte| byte != b'\n')).chain(lines_after(text, 0));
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
pub fn chpasswd_input(text: &[u8], operator: usize) -> Vec<Range<usize>> {
    let line = operator - count_back(&text[..operator], |byte| byte != b'\n')
        ..text.len().min(operator + LONGEST_NAME);
    let rest = run(&text[..line.end], operator, |byte| byte != b'\n');
    if !text::contains(&text[line.start..rest.end], "chpasswd") {
        return Vec::new();
    }
    lines_after(text, operator)
        .map_while(|line| after_user(text, line))
        .collect()
}
