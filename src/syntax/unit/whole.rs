//! What makes systemd refuse a unit together with its drop-ins.

use super::syntax::{Assignment, UnitFile};
use crate::syntax::fault::{Fault, Suggestion};

/// For each kind, its section, and the start of the names of which it needs one.
const NEEDS: [(&str, &str, &[&str], &str); 5] = [
    ("timer", "Timer", &["On"], "`OnCalendar=` or `OnBootSec=`"),
    ("socket", "Socket", &["Listen"], "`ListenStream=`"),
    (
        "path",
        "Path",
        &["Path", "DirectoryNotEmpty"],
        "`PathExists=`",
    ),
    ("mount", "Mount", &["What"], "`What=`"),
    ("container", "Container", &["Image", "Rootfs"], "`Image=`"),
];

/// A line, with the index of its file.
type Line<'a> = (usize, &'a Assignment<'a>);

/// `files` are the unit's own and then its drop-ins. The fault comes with the index of its file.
pub fn refusal(files: &[UnitFile], kind: &str) -> Option<(usize, Fault)> {
    let header = files
        .first()?
        .sections
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(kind))
        .map_or(0..0, |(_, range)| range.clone());
    let lacks = |what: &str| {
        Some((
            0,
            Fault::new(
                header.clone(),
                format!("this {kind} has no {what}, so systemd refuses it"),
                "add that line",
            ),
        ))
    };
    if let Some((_, section, starts, what)) = NEEDS.iter().find(|(name, ..)| *name == kind) {
        let has = files.iter().flat_map(|file| &file.assignments).any(|line| {
            line.section == *section && starts.iter().any(|start| line.name.starts_with(start))
        });
        return if has { None } else { lacks(what) };
    }
    if kind != "service" {
        return None;
    }
    let last = |name| in_force(files, "Service", name).pop();
    let starts = in_force(files, "Service", "ExecStart");
    let service_type = last("Type").map(|(_, line)| line.value.as_str());
    let refuse = |(index, line): Line, fault: &str, help: &str, suggestion: Suggestion| {
        Some((
            index,
            Fault::new(
                line.name_range(),
                format!("{fault}, so systemd refuses the service"),
                help,
            )
            .suggesting(Some(suggestion)),
        ))
    };
    match (service_type, &starts[..]) {
        (None | Some("oneshot"), [])
            if last("ExecStop").is_some()
                || !in_force(files, "Unit", "SuccessAction").is_empty() =>
        {
            None
        }
        (_, []) => lacks("`ExecStart=`"),
        (Some("oneshot"), _) => {
            let restart = last("Restart")
                .filter(|(_, line)| matches!(line.value.as_str(), "always" | "on-success"))?;
            refuse(
                restart,
                "a oneshot service cannot restart after it succeeds",
                "write `Restart=on-failure`, or use a timer",
                Suggestion::Replace(restart.1.range_of(&restart.1.value), "on-failure".into()),
            )
        }
        (_, [(first, earlier), second, ..]) => {
            let (help, suggestion) = if *first == second.0 {
                (
                    "set `Type=oneshot`, or make the earlier ones `ExecStartPre=`",
                    Suggestion::Replace(earlier.name_range(), "ExecStartPre".into()),
                )
            } else {
                (
                    "put an empty `ExecStart=` before this line",
                    Suggestion::LineBefore("ExecStart="),
                )
            };
            refuse(
                *second,
                "only a oneshot service may have a second `ExecStart=`",
                help,
                suggestion,
            )
        }
        (Some("dbus"), _) if last("BusName").is_none() => lacks("`BusName=`"),
        _ => None,
    }
}

/// The lines of a name after the last empty one.
fn in_force<'a>(files: &'a [UnitFile], section: &'a str, name: &'a str) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for (index, file) in files.iter().enumerate() {
        for line in file.all(section, name) {
            if line.value.is_empty() {
                lines.clear()
            } else {
                lines.push((index, line))
            }
        }
    }
    lines
}
