//! Written files, read as the program that owns each path reads them.

use crate::agent::{certificates, ssh_key};
use crate::boot::Boot;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, Rule, rules};
use crate::lint::written::Written;
use crate::source::Src;
use crate::syntax::codec::text::{has_word, lines};
use crate::syntax::template;
use crate::syntax::{Fault, cron, data, lines, sshd, sudoers};

type LineReader = fn(&str) -> Vec<Fault>;
type DocumentReader = fn(&Src) -> Option<Fault>;

/// For files whose lines can be judged without the rest.
fn line_reader(path: &str) -> Option<(&'static Rule, LineReader)> {
    let (folder, name) = path.rsplit_once('/')?;
    Some(match (folder, name) {
        ("/etc", "sudoers") | ("/etc/sudoers.d", _) => (&rules::SUDOERS, sudoers::faults),
        ("/etc", "crontab") | ("/etc/cron.d", _) => (&rules::CRON, cron::of_the_system),
        ("/var/spool/cron" | "/var/spool/cron/crontabs", _) => (&rules::CRON, cron::of_a_user),
        ("/etc/ssh", "sshd_config") => (&rules::SSHD, sshd::faults),
        ("/etc/ssh/sshd_config.d", _) if name.ends_with(".conf") => (&rules::SSHD, sshd::faults),
        ("/etc", "fstab") => (&rules::FSTAB_FILE, lines::fstab),
        ("/etc", "sysctl.conf") => (&rules::SYSCTL, lines::sysctl),
        ("/etc/sysctl.d", _) if name.ends_with(".conf") => (&rules::SYSCTL, lines::sysctl),
        (_, "authorized_keys") => (&rules::KEY_FILE, authorized_keys),
        _ => return None,
    })
}

fn document_reader(name: &str) -> Option<(&'static Rule, DocumentReader)> {
    Some(match name.rsplit_once('.')?.1 {
        "json" | "conflist" => (&rules::DATA_FILE, data::json),
        "toml" => (&rules::DATA_FILE, data::toml),
        "yaml" | "yml" => (&rules::DATA_FILE, data::yaml),
        "pem" | "crt" => (&rules::KEY_FILE, certificate),
        _ => return None,
    })
}

/// cloud-init mends the line ends of a script part, and nothing mends those of a written one.
fn carriage_return(file: &Written, report: &mut Report) {
    let first = file.content().split('\n').next().unwrap_or_default();
    if file.is_whole && first.starts_with("#!/") && first.ends_with('\r') {
        let message = "the `#!` line ends in CRLF, so this script cannot be executed";
        report
            .add(
                &rules::SCRIPT_ENCODING,
                &file.text.first_line(),
                message,
                "save it with LF line ends",
            )
            .likely();
    }
}

fn servers_option_for_the_client(file: &Written, report: &mut Report) {
    const ONLY_THE_SERVERS: &str = "PermitRootLogin PermitEmptyPasswords AllowUsers AllowGroups MaxAuthTries ClientAliveInterval \
        X11Forwarding AllowTcpForwarding UsePAM AuthorizedKeysFile TrustedUserCAKeys";
    if file.path != "/etc/ssh/ssh_config" {
        return;
    }
    let is_the_servers = |(_, line): &(usize, &str)| {
        line.split_whitespace()
            .next()
            .is_some_and(|name| has_word(ONLY_THE_SERVERS, name))
    };
    if let Some((start, line)) = lines(file.content()).find(is_the_servers) {
        let message = "this option is the server's, and in `ssh_config` it makes every `ssh` from this machine fail";
        report
            .add(
                &rules::SSHD,
                &file.text.span(start..start + line.len()),
                message,
                "write it to `/etc/ssh/sshd_config`",
            )
            .likely();
    }
}

pub fn contents(boot: &Boot, file: &Written, report: &mut Report) {
    carriage_return(file, report);
    servers_option_for_the_client(file, report);
    // `crontab FILE` makes it a user's own table, wherever it is written.
    let is_installed = || {
        boot.commands()
            .any(|(_, command)| command.name() == Some("crontab") && command.has_word(&file.path))
    };
    let path = if file.path.starts_with("/etc/cron") && is_installed() {
        "/var/spool/cron/root"
    } else {
        &file.path
    };
    if let Some((rule, read)) = line_reader(path) {
        let faults = read(file.content())
            .into_iter()
            .filter(|fault| !file.is_open_at(fault));
        faults.for_each(|fault| file.report(rule, fault, report));
        return ignored_name(file, report);
    }
    if !file.is_whole || is_template(file) {
        return;
    }
    let Some((rule, read)) = document_reader(file.file_name()) else {
        return;
    };
    if let Some(fault) = read(&file.text)
        && !file.is_open_at(&fault)
        && !template::is_near_hole(&file.text.span(fault.range.clone()))
    {
        file.report(rule, fault, report);
    }
}

/// Whether more than a value may be missing from it.
fn is_template(file: &Written) -> bool {
    let holes = file.text.holes();
    let stands_alone = |(start, line): (usize, &str)| {
        let filled: usize = holes
            .words_in(start..start + line.len())
            .iter()
            .map(ExactSizeIterator::len)
            .sum();
        (filled > 0 && filled == line.trim().len())
            || ["{{", "{%", "%{", "<%", "$"]
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
    };
    !holes.lines_in(0..file.text.len()).is_empty() || lines(file.content()).any(stands_alone)
}

fn ignored_name(file: &Written, report: &mut Report) {
    if file.path.starts_with("/etc/sudoers.d/")
        && file.file_name().contains('.')
        && !template::holds_marker(&file.path)
    {
        let message = format!(
            "sudo passes over {}, because its name has a dot",
            quote(file.file_name())
        );
        report
            .add(
                &rules::SUDOERS,
                file.name,
                message,
                "use `-` or `_` in the name",
            )
            .fix(Fix::swap(
                file.name,
                &file.path,
                &format!("/etc/sudoers.d/{}", file.file_name().replace('.', "-")),
            ))
            .severity(crate::diagnostic::Severity::Warning);
    }
}

fn authorized_keys(text: &str) -> Vec<Fault> {
    let keys = lines(text).filter(|(_, line)| {
        !line.trim_start().starts_with('#') && !template::is_placeholder_for_data(line)
    });
    let fault = |(start, line): (usize, &str)| {
        ssh_key::fault(line.trim())?;
        Some(Fault::new(
            start..start + line.len(),
            "this line is not one whole SSH public key, so it lets nobody in",
            "paste the one line of each `.pub` file",
        ))
    };
    keys.filter_map(fault).take(1).collect()
}

/// Such a file may hold a key too, which is no certificate.
fn certificate(source: &Src) -> Option<Fault> {
    const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
    let text = source
        .text()
        .filter(|text| source.holes().is_empty() && !template::is_placeholder(text))?;
    if text.matches("-----BEGIN").count() != text.matches(BEGIN).count() {
        return None;
    }
    let start = text.find(BEGIN)?;
    let fault = certificates::fault(text.as_bytes())
        .filter(|fault| *fault != certificates::Fault::TextAfterLast)?;
    Some(Fault::new(
        start..start + BEGIN.len(),
        format!("this file {}, so nothing can load it", fault.cause()),
        fault.remedy(),
    ))
}
