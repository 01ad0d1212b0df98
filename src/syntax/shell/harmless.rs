//! Whether commands are known to do no harm: to open no login, delete no data and stop no boot. Only those that are
//! listed here are, so most real scripts are not.

use super::{Command, Dialect, Kind, Operator, Script, Word, parse};
use crate::source::Source;
use crate::source::limits::Budget;
use crate::syntax::codec::text::has_word;

/// With any arguments that name nothing sensitive.
const PROGRAMS: &str = ": [ true false test echo printf date id whoami uname uptime pwd cd ls cat df free head grep wc \
    tr cut basename dirname which logger mkdir set export local readonly exit return sync locale-gen lsb_release nproc \
    update-ca-certificates update-ca-trust sha256sum";
/// With only the paths of `is_inert_path`.
const WRITERS: &str = "touch tee";
/// With one of these as the first word that is no option.
const SUBCOMMANDS: [(&str, &str); 3] = [
    (
        "apt apt-get yum dnf zypper apk snap pip pip3",
        "install in add update upgrade refresh makecache reinstall groupinstall",
    ),
    ("systemctl", "status is-active daemon-reload"),
    ("docker podman", "pull version"),
];
/// Nothing that an image runs, obeys or keeps data in stands here.
const INERT_PLACES: [&str; 8] = [
    "/tmp/",
    "/var/tmp/",
    "/var/log/",
    "/var/www/html/",
    "/opt/",
    "/etc/motd",
    "/etc/issue",
    "/dev/",
];
const SYSTEM_FILES: &str = "aliases anacrontab bashrc crontab environment exports forcefsck group hostname hosts inittab \
    localtime machine-id modules mtab networks profile protocols securetty services shells subgid subuid zshenv zshrc";
/// Words about logins and disks, in lower case.
const SENSITIVE: [&str; 26] = [
    "nologin",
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
const HARMLESS_DEVICES: [&str; 6] = ["null", "stdout", "stderr", "console", "tty", "kmsg"];

pub fn is_sensitive(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_disk = |rest: &str| !HARMLESS_DEVICES.iter().any(|name| rest.starts_with(name));
    SENSITIVE.iter().any(|word| text.contains(word)) || text.split("/dev/").skip(1).any(is_disk)
}

pub fn is_inert_path(path: &str) -> bool {
    // A bare word, such as `/etc/region`, is the author's own note unless the system has a file of that name.
    let name = path.strip_prefix("/etc/").unwrap_or(path);
    let is_own = !name.contains(['/', '.']) && !has_word(SYSTEM_FILES, name);
    let is_inert = is_own || INERT_PLACES.iter().any(|place| path.starts_with(place));
    is_inert && !path.contains("..") && !is_sensitive(path)
}

/// apt removes a package whose name ends in `-`.
pub fn package(name: &str) -> bool {
    !name.ends_with('-') && !is_sensitive(name)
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
            is_sensitive(&word.span.text()) || is_sensitive(&word.text().whole().text())
        })
        && commands
            .iter()
            .all(|command| writes_inertly(command) && (is_own(command) || is_listed(command)))
}

fn is_listed(command: &Command) -> bool {
    let Kind::Simple { words, .. } = &command.kind else {
        // A loop may never end.
        return !matches!(command.kind, Kind::While { .. });
    };
    let literals: Vec<_> = words.iter().map(Word::literal).collect();
    let mut words = literals
        .iter()
        .map(Option::as_deref)
        .skip_while(|word| *word == Some("sudo"));
    let Some(program) = words.next() else {
        return true;
    };
    let Some(program) = program.and_then(standard_name) else {
        return false;
    };
    let mut operands = words.filter(|word| !word.is_some_and(|word| word.starts_with('-')));
    if has_word(PROGRAMS, program) {
        return true;
    }
    if has_word(WRITERS, program) {
        return operands.all(|path| path.is_some_and(is_inert_path));
    }
    let verb = operands.next().flatten();
    let takes_verb = |(programs, verbs): &(&str, &str)| {
        has_word(programs, program) && verb.is_some_and(|verb| has_word(verbs, verb))
    };
    SUBCOMMANDS.iter().any(takes_verb) && operands.all(|name| name.is_some_and(package))
}

fn writes_inertly(command: &Command) -> bool {
    let mut writes = command
        .redirections
        .iter()
        .filter(|one| matches!(one.operator, Operator::Write | Operator::Append));
    writes.all(|one| {
        one.target
            .literal()
            .is_some_and(|path| is_inert_path(&path))
    })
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
                "date; sudo apt-get -q install -y nginx && systemctl daemon-reload",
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
            ("touch /etc/nologin", false),
            ("touch /tmp/../etc/nologin", false),
            ("systemctl start poweroff.target", false),
            ("echo a >/etc/region; touch done", true),
            ("cd /etc; echo a >hosts", false),
            ("echo a >/etc/resolv.conf", false),
            ("sleep infinity", false),
            ("while true; do date; done", false),
            ("chmod -R 777 /", false),
            ("apt-get install python3-", false),
            ("echo >/var/lib/app/data.db", false),
            ("/opt/date", false),
            ("$run", false),
            ("apt-get purge -y postgresql", false),
        ] {
            assert_eq!(super::commands(text), is_harmless, "{text}");
        }
    }
}
