//! What EC2Launch and cloudbase-init run on Windows.

use super::schema::{Reader, SchemaFile, is_unfilled};
use crate::diagnostic::wording::{nearest, quote, suggestion};
use crate::diagnostic::{Fix, Report, Severity, rules};
use crate::source::Src;
use crate::syntax::codec::text;
use crate::syntax::doc::{Node, Value};

/// How a script for either agent starts, in any case.
pub const STARTS: [&str; 7] = [
    "<powershell>",
    "<script>",
    "<persist>",
    "<powershellArguments>",
    "<detach>",
    "#ps1",
    "rem cmd",
];
pub const NO_GZIP: &str = "EC2Launch does not open gzip, so this never runs";
const MARKERS: [&str; 3] = ["#ps1", "#ps1_sysnative", "#ps1_x86"];
pub const TASKS: [&str; 15] = [
    "activateWindows",
    "enableJumboFrames",
    "enableOpenSsh",
    "executeProgram",
    "executeScript",
    "extendRootPartition",
    "initializeVolume",
    "optimizeEna",
    "setAdminAccount",
    "setDnsSuffix",
    "setHostName",
    "setWallpaper",
    "startSsm",
    "sysprep",
    "writeFile",
];

static EC2LAUNCH: Reader = Reader {
    schema: SchemaFile::new(include_str!("schema/definitions/ec2launch.json")),
    unknown: &rules::WINDOWS_TASK,
    on_unknown: "EC2Launch does not act on it",
    invalid: &rules::WINDOWS_INVALID,
    on_invalid: "EC2Launch runs none of the tasks",
    is_lenient: true,
};

/// EC2's own agents read these, and open no gzip.
pub fn has_tags(bytes: &[u8]) -> bool {
    let start = bytes.trim_ascii_start();
    start.starts_with(b"<")
        && STARTS
            .iter()
            .any(|tag| text::starts_with_ignoring_case(start, tag))
}

pub fn check_tasks(root: &Node, report: &mut Report) {
    EC2LAUNCH.check("root", "the document", root, report);
    if let Some(version) = root.get("version").filter(|version| !is_unfilled(version))
        && !["1", "1.0", "1.1"].contains(&version.span.text().trim_matches(['"', '\'']))
    {
        EC2LAUNCH.refuse(
            version,
            "there is no such `version`",
            "write `1.0` or `1.1`",
            report,
        );
    }
    for task in root.items_at("tasks") {
        let Some(name) = task
            .get("task")
            .filter(|name| !is_unfilled(name))
            .and_then(Node::as_str)
        else {
            continue;
        };
        match (name, task.get("inputs")) {
            ("executeScript", Some(inputs)) => EC2LAUNCH.check("scripts", "inputs", inputs, report),
            ("executeProgram", Some(inputs)) => {
                EC2LAUNCH.check("programs", "inputs", inputs, report)
            }
            _ if TASKS.contains(&name) => {}
            _ => {
                let message = format!("EC2Launch has no task {}", quote(name));
                report
                    .add(
                        &rules::WINDOWS_TASK,
                        task.span_of("task"),
                        message,
                        suggestion(name, TASKS.into_iter()),
                    )
                    .fix(
                        nearest(name, TASKS)
                            .and_then(|near| Fix::swap(task.span_of("task"), name, near)),
                    );
            }
        }
    }
}

/// A cloud-config for cloudbase-init, which has few of cloud-init's modules.
pub fn check_cloud_config(root: &Node, report: &mut Report) {
    const KEYS: [&str; 9] = [
        "write_files",
        "timezone",
        "set_timezone",
        "hostname",
        "set_hostname",
        "ntp",
        "groups",
        "users",
        "runcmd",
    ];
    let dates = root
        .items_at("users")
        .iter()
        .filter_map(|user| user.get("expiredate"));
    for date in dates.filter(|date| matches!(date.value, Value::Timestamp(_))) {
        let message =
            "cloudbase-init takes `expiredate` only as a string, so this account never expires";
        report.add(
            &rules::WINDOWS_TASK,
            &date.span,
            message,
            "put the date in quotes",
        );
    }
    for entry in root
        .entries()
        .iter()
        .filter(|entry| !KEYS.contains(&entry.name()) && !is_unfilled(&entry.key))
    {
        let message = format!(
            "cloudbase-init has no {}, and skips it",
            quote(&entry.key.label())
        );
        report.add(
            &rules::WINDOWS_TASK,
            &entry.key.span,
            message,
            "do this in a `#ps1_sysnative` script",
        );
    }
}

pub fn check_script(script: &Src, report: &mut Report) {
    if has_tags(script.bytes()) {
        return ["script", "powershell"]
            .into_iter()
            .for_each(|name| check_tag(script, name, report));
    }
    let line = script.first_line();
    let marker = line
        .text()
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .to_lowercase();
    if marker.starts_with('#') && !MARKERS.contains(&marker.as_str()) {
        let message = format!(
            "cloudbase-init does not know {}, and skips the script",
            quote(&marker)
        );
        report
            .add(
                &rules::WINDOWS_MARKER,
                &line,
                message,
                "write `#ps1_sysnative`",
            )
            .fix(Fix::replace(
                &line.part(0..marker.len().min(line.range().len())),
                "#ps1_sysnative",
            ));
    }
}

fn check_tag(script: &Src, name: &str, report: &mut Report) {
    let (opening, closing) = (format!("<{name}>"), format!("</{name}>"));
    let whole = script.text().unwrap_or_default();
    // Elsewhere in a line it may be text that the script writes.
    let starts_with_tag = |line: &str| text::starts_with_ignoring_case(line.as_bytes(), &opening);
    let Some((start, line)) =
        text::lines(whole).find(|(_, line)| starts_with_tag(line.trim_start()))
    else {
        return;
    };
    let at = start + line.len() - line.trim_start().len();
    let tag = script.span(at..at + opening.len());
    if !whole[at..].to_ascii_lowercase().contains(&closing) {
        if !script.holes().any_in(at..script.len()) {
            let message = format!("the tag `{opening}` is never closed, so nothing in it runs");
            report.add(
                &rules::WINDOWS_MARKER,
                &tag,
                message,
                format!("end the script with `{closing}`"),
            );
        }
    } else if tag.text() != opening {
        report
            .add(
                &rules::WINDOWS_MARKER,
                &tag,
                "EC2Launch knows its tags only in lower case",
                format!("write `{opening}` and `{closing}`"),
            )
            .severity(Severity::Warning);
    }
}

/// Whether text without a marker is PowerShell, by its file's name or by a command such as `Set-Service`.
pub fn reads_as_powershell(source: &Src) -> bool {
    const VERBS: [&str; 12] = [
        "Add", "Enable", "Get", "Import", "Install", "Invoke", "New", "Remove", "Restart", "Set",
        "Start", "Write",
    ];
    let is_cmdlet = |line: &str| {
        line.trim_start()
            .split_once('-')
            .is_some_and(|(verb, noun)| {
                let noun = noun.split(' ').next().unwrap_or_default();
                VERBS.contains(&verb)
                    && noun.starts_with(char::is_uppercase)
                    && !noun.ends_with(':')
            })
    };
    source.file().to_lowercase().ends_with(".ps1")
        || source
            .text()
            .is_some_and(|text| text.lines().any(is_cmdlet))
}
