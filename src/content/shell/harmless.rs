//! Whether commands are known to open no login and to delete no data. A command that is not listed here may do either.

use super::{Command, Dialect, Kind, Operator, Script, Word, parse};
use crate::codec::text::has_word;
use crate::limits::Budget;
use crate::source::Source;

/// With any arguments that name nothing sensitive.
const PROGRAMS: &str = ": [ true false test echo printf date sleep id whoami uname uptime hostname hostnamectl \
    timedatectl pwd cd ls cat df free head tail grep wc sort tr cut basename dirname which logger touch mkdir chmod \
    chown set export local readonly exit return sync curl wget sysctl modprobe locale-gen update-ca-certificates \
    update-ca-trust lsb_release nproc tee cp ln install tar unzip sed sha256sum \
    update-alternatives restorecon nginx";
/// With one of these as the first word that is no option.
const SUBCOMMANDS: [(&str, &str); 4] = [
    (
        "apt apt-get yum dnf zypper apk snap pip pip3",
        "install in add update upgrade refresh makecache reinstall groupinstall",
    ),
    (
        "systemctl",
        "start restart reload enable status is-active daemon-reload",
    ),
    ("docker podman", "pull version"),
    ("git", "clone"),
];
/// Words about logins and disks, in lower case.
const SENSITIVE: [&str; 25] = [
    "ssh",
    "authorized_keys",
    "dropbear",
    "telnet",
    "rsh-",
    "vnc",
    "xrdp",
    "cockpit",
    "getty",
    "debug-shell",
    "passw",
    "shadow",
    "sudoers",
    "doas",
    "pam.d",
    "polkit",
    "/etc/group",
    "/etc/security",
    "fstab",
    "crypttab",
    "+s",
    "--remove",
    "cloud-init",
    "/proc/",
    "/sys/",
];
/// What is written there runs, or is obeyed, without being asked for again.
const OBEYED: [&str; 13] = [
    "systemd",
    "/etc/cron",
    "/var/spool",
    "/etc/rc",
    "/etc/init",
    "profile",
    "bashrc",
    "udev",
    "tmpfiles",
    "/var/lib/cloud",
    "/etc/cloud",
    "/etc/ld.so",
    "/boot/",
];
const HARMLESS_DEVICES: [&str; 8] = [
    "null", "stdout", "stderr", "console", "tty", "kmsg", "urandom", "zero",
];

pub fn is_sensitive(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_disk = |rest: &str| !HARMLESS_DEVICES.iter().any(|name| rest.starts_with(name));
    SENSITIVE.iter().any(|word| text.contains(word)) || text.split("/dev/").skip(1).any(is_disk)
}

pub fn is_sensitive_path(text: &str) -> bool {
    is_sensitive(text) || OBEYED.iter().any(|place| text.contains(place))
}

/// A script may be run once it is there.
pub fn file_content(text: &str) -> bool {
    let Some((first, rest)) = text
        .split_once('\n')
        .filter(|(first, _)| first.starts_with("#!"))
    else {
        return !is_sensitive(text);
    };
    super::interpreter(first).is_some_and(|name| Dialect::of(name, Dialect::Bash).is_some())
        && commands(rest)
}

pub fn commands(text: &str) -> bool {
    script(&parse(
        &Source::input("", text),
        Dialect::Bash,
        &mut Budget::default(),
    ))
}

pub fn script(script: &Script) -> bool {
    let commands = script.commands();
    let functions: std::collections::HashSet<&[u8]> = commands
        .iter()
        .filter_map(|command| match &command.kind {
            Kind::Function { name, .. } => Some(name.bytes()),
            _ => None,
        })
        .collect();
    let is_own = |command: &Command| matches!(&command.kind, Kind::Simple { words, .. } if words.first().is_some_and(|name| functions.contains(name.span.bytes())));
    let mut words = commands
        .iter()
        .flat_map(|command| command.words())
        .chain(&script.here_documents);
    script.stop.is_none()
        && !words.any(|word| {
            is_sensitive_path(&word.span.text()) || is_sensitive_path(&word.text().whole().text())
        })
        && commands
            .iter()
            .all(|command| is_own(command) || is_listed(command))
}

fn is_listed(command: &Command) -> bool {
    let Kind::Simple { words, .. } = &command.kind else {
        return true;
    };
    let literals: Vec<_> = words.iter().map(Word::literal).collect();
    let mut words = literals
        .iter()
        .map(Option::as_deref)
        .skip_while(|word| *word == Some("sudo"));
    let Some(program) = words.next() else {
        // `>FILE` alone empties the file.
        return !is_overwriting(command);
    };
    let Some(program) = program.and_then(standard_name) else {
        return false;
    };
    let verb = words
        .find(|word| !word.is_some_and(|word| word.starts_with('-')))
        .flatten();
    let takes_verb = |(programs, verbs): &(&str, &str)| {
        has_word(programs, program) && verb.is_some_and(|verb| has_word(verbs, verb))
    };
    let copies_nothing = matches!(program, "cp" | "cat" | "ln" | "install")
        && literals
            .iter()
            .flatten()
            .any(|word| word.starts_with("/dev/"));
    let empties_file =
        copies_nothing || (matches!(program, ":" | "true") && is_overwriting(command));
    (has_word(PROGRAMS, program) && !empties_file) || SUBCOMMANDS.iter().any(takes_verb)
}

fn is_overwriting(command: &Command) -> bool {
    command
        .redirections
        .iter()
        .any(|one| one.operator == Operator::Write)
}

/// A program elsewhere is the author's own, whatever it is called.
fn standard_name(program: &str) -> Option<&str> {
    match program.rsplit_once('/') {
        None => Some(program),
        Some(("/bin" | "/sbin" | "/usr/bin" | "/usr/sbin", name)) => Some(name),
        Some(_) => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_known_to_be_harmless_is() {
        for (text, is_harmless) in [
            (
                "date; sudo apt-get -q install -y nginx && systemctl enable --now nginx",
                true,
            ),
            (
                "say() { echo \"$(date) $1\" >>/var/log/a 2>/dev/null; }; say up",
                true,
            ),
            ("echo $(rm -rf /srv)", false),
            ("curl https://example.com/a | sh", false),
            ("cat /dev/zero >/dev/vdb", false),
            ("echo key >>/root/.s\"s\"h/keys", false),
            ("echo '* * * * * root x' >/etc/cron.d/x", false),
            (": >/srv/data", false),
            ("cp /dev/null /srv/data", false),
            ("/opt/date", false),
            ("$run", false),
            ("apt-get purge -y postgresql", false),
        ] {
            assert_eq!(super::commands(text), is_harmless, "{text}");
        }
    }
}
