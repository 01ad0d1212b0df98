//! What stands in units and drop-ins, whoever writes them.

use std::collections::BTreeMap;

use crate::agent::{systemd, unix_path};
use crate::boot::Boot;
use crate::boot::images::PROVISIONING_LINK;
use crate::boot::model::{Action, GuestPath};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::lint::commands::with_execute_bits;
use crate::lint::written::{UnitName, Written};
use crate::syntax::template;
use crate::syntax::unit::{self, Topic, UnitFile, command};

/// Units that images or their packages ship, and that are not oneshot.
const DAEMONS: [&str; 7] = [
    "docker",
    "containerd",
    "crio",
    "kubelet",
    "sshd",
    "getty@",
    "serial-getty@",
];

/// A unit's own file, if the payload writes it, and its drop-ins.
#[derive(Default)]
pub struct Pieces<'a> {
    pub own: Option<&'a Written<'a>>,
    drop_ins: BTreeMap<&'a str, &'a Written<'a>>,
}

impl<'a> Pieces<'a> {
    /// In the order in which systemd reads them.
    pub fn all(&self) -> Vec<&'a Written<'a>> {
        self.own
            .into_iter()
            .chain(self.drop_ins.values().copied())
            .collect()
    }
}

/// The system's units, by name.
pub fn by_unit<'a>(written: &'a [Written]) -> BTreeMap<&'a str, Pieces<'a>> {
    let mut units: BTreeMap<&str, Pieces> = BTreeMap::new();
    for (file, unit) in written
        .iter()
        .filter_map(|file| Some((file, file.unit().filter(|unit| unit.is_the_systems)?)))
    {
        let pieces = units.entry(unit.name).or_default();
        if unit.is_drop_in {
            pieces.drop_ins.insert(file.file_name(), file);
        } else {
            pieces.own = Some(file);
        }
    }
    units
}

pub fn lines(boot: &Boot, file: &Written, report: &mut Report) {
    if !file.is_whole && !file.content().contains('[') {
        return;
    }
    let Some(UnitName { kind, .. }) = file.unit() else {
        return;
    };
    // Ignition's validator has had its say on the syntax of such a unit.
    let is_refused = matches!(file.step.action, Action::Unit(_))
        && systemd::has_install_option(file.content()).is_err();
    let has_missing_lines = !file.text.holes().lines_in(0..file.text.len()).is_empty();
    let parsed = UnitFile::parse(file.content());
    for (topic, fault) in unit::faults(&parsed, kind) {
        let (rule, is_open) = match topic {
            Topic::Syntax => (
                &rules::UNIT_SYNTAX,
                is_refused || has_missing_lines || !file.is_whole || file.is_open_at(&fault),
            ),
            Topic::Name => (&rules::UNIT_DIRECTIVE, file.has_hole_at(&fault)),
            Topic::Value => (&rules::UNIT_VALUE, file.is_open_at(&fault)),
            Topic::Command => (
                &rules::UNIT_COMMAND,
                file.has_hole_at(&fault) || has_missing_lines,
            ),
            Topic::Specifier => (&rules::UNIT_SPECIFIER, file.has_hole_at(&fault)),
        };
        if !is_open {
            file.report(rule, fault, report);
        }
    }
    for line in parsed
        .all("Mount", "What")
        .filter(|line| line.value.starts_with(PROVISIONING_LINK))
    {
        let message =
            "the `coreos-boot-disk` link exists only during provisioning, so this unit fails";
        report.add(
            &rules::PROVISIONING_LINK,
            &file.text.span(line.range_of(&line.value)),
            message,
            "mount by `/dev/disk/by-partlabel/…` or `by-label`",
        );
    }
    programs(boot, file, &parsed, report);
}

/// systemd executes a program itself, so the payload's own script needs its execute bit.
fn programs(boot: &Boot, file: &Written, parsed: &UnitFile, report: &mut Report) {
    for line in parsed
        .assignments
        .iter()
        .filter(|line| line.name.starts_with("ExecStart"))
    {
        let Some(program) = command::words(&line.value)
            .ok()
            .and_then(|words| words.first().copied())
            .filter(|word| word.starts_with('/'))
        else {
            continue;
        };
        if file.content().contains("chmod") {
            continue;
        }
        let Some(path) = GuestPath::new(program) else {
            continue;
        };
        if let Some((step, setter)) = boot.at_end().leaves_unexecutable(&path) {
            let message = format!("{} is not executable, so this unit fails", quote(program));
            report
                .add(
                    &rules::NOT_EXECUTABLE,
                    &file.text.span(line.range_of(program)),
                    message,
                    "give the file mode 0755",
                )
                .related(setter.path.span(), "it gets its mode here")
                .fix(with_execute_bits(boot, step, setter));
        }
    }
}

pub fn whole(boot: &Boot, name: &str, pieces: &Pieces, report: &mut Report) {
    let files = pieces.all();
    let parsed: Vec<UnitFile> = files
        .iter()
        .map(|file| UnitFile::parse(file.content()))
        .collect();
    let is_known = |(file, parsed): (&&Written, &UnitFile)| {
        file.is_whole
            && parsed.stray_lines.is_empty()
            && file.text.holes().lines_in(0..file.text.len()).is_empty()
    };
    // More config may bring a drop-in, and so may a file that is fetched.
    if !boot.is_complete()
        || !files.iter().zip(&parsed).all(is_known)
        || boot.drop_ins_of(name) > pieces.drop_ins.len()
    {
        return;
    }
    let (stem, kind) = name.rsplit_once('.').unwrap_or_default();
    let Some(own) = pieces.own else {
        return second_start(stem, &files, &parsed, report);
    };
    let has_open_type = parsed
        .iter()
        .flat_map(|file| file.all("Service", "Type"))
        .any(|line| {
            !line
                .value
                .chars()
                .all(|c| c.is_ascii_lowercase() || c == '-')
        });
    if !has_open_type && let Some((index, fault)) = unit::refusal(&parsed, kind) {
        files[index].report(&rules::UNIT_REFUSED, fault, report);
    }
    let place = parsed
        .iter()
        .zip(&files)
        .flat_map(|(parsed, file)| parsed.assignments.iter().map(move |line| (line, file)))
        .rfind(|(line, _)| line.name == "Where");
    // Specifiers and escapes change it too.
    let is_final = |path: &str| {
        path.starts_with('/') && !path.contains(['%', '\\']) && !template::holds_marker(path)
    };
    if let Some((line, file)) = place
        && kind.ends_with("mount")
        && is_final(&line.value)
        && !file.text.span(line.range_of(&line.value)).touches_hole()
    {
        let wanted = systemd::escape_path(&unix_path::clean(&line.value));
        if wanted != stem {
            let message = "this name does not match the unit's `Where=`, so systemd refuses it and mounts nothing";
            report
                .add(
                    &rules::MOUNT_NAME,
                    own.name,
                    message,
                    format!("name it `{wanted}.{kind}`"),
                )
                .fix_if(
                    !own.name.bytes().starts_with(b"\""),
                    Fix::swap(
                        own.name,
                        &format!("{stem}.{kind}"),
                        &format!("{wanted}.{kind}"),
                    ),
                );
        }
    }
}

/// A drop-in adds to the `ExecStart=` of a unit that the image brings.
fn second_start(stem: &str, files: &[&Written], parsed: &[UnitFile], report: &mut Report) {
    let is_daemon = DAEMONS
        .iter()
        .any(|daemon| stem == *daemon || (daemon.ends_with('@') && stem.starts_with(daemon)));
    let starts: Vec<_> = files
        .iter()
        .zip(parsed)
        .flat_map(|(file, parsed)| {
            parsed
                .all("Service", "ExecStart")
                .map(move |line| (file, line))
        })
        .collect();
    let is_reset = starts.iter().any(|(_, line)| line.value.is_empty());
    if is_daemon
        && !is_reset
        && let Some((file, line)) = starts.first()
    {
        let message =
            "this adds a second `ExecStart=` to the unit's own, so systemd refuses the service";
        report
            .add(
                &rules::UNIT_REFUSED,
                &file.text.span(line.name_range()),
                message,
                "put an empty `ExecStart=` before this line",
            )
            .fix(Fix::lines_before(
                &file.text.span(line.name_range()),
                "ExecStart=",
            ))
            .likely();
    }
}
