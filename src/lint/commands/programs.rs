//! Commands that start a file which cannot run.

use crate::boot::model::{Action, Fact, File, GuestPath, Unknown};
use crate::boot::{Answer, Boot, Step, images};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;

/// The commands that are sure to run, and that name their program by its path.
fn started_files(boot: &Boot) -> impl Iterator<Item = (&Step, &GuestPath)> {
    let started = boot.each(|action| match action {
        Action::Command(command) => command.program.as_ref().and_then(Fact::known),
        _ => None,
    });
    started.filter(|(step, _)| step.is_reached())
}

pub fn too_early(boot: &Boot, report: &mut Report) {
    for (step, path) in started_files(boot) {
        let guest = boot.before(step);
        let Some((writer, file)) = guest.next_write_of(path) else {
            continue;
        };
        if !writer.is_declared()
            || guest.has_made(path) != Answer::No
            || images::is_among_system_programs(path.as_str())
        {
            continue;
        }
        if file.is_addition() {
            continue;
        }
        let message = format!(
            "this runs before files are written, so {} is not there yet",
            quote(path.as_str())
        );
        report
            .add(
                &rules::COMMAND_TOO_EARLY,
                &step.span,
                message,
                "move the command to `runcmd`",
            )
            .related(file.path.span(), "written later");
    }
}

pub fn not_executable(boot: &Boot, report: &mut Report) {
    for (step, path) in started_files(boot) {
        let guest = boot.before(step);
        let (Answer::No, Some((setter, file))) =
            (guest.is_executable(path), guest.mode_setter(path))
        else {
            continue;
        };
        let help = if setter.is_declared() {
            "give the file `permissions: '0755'`"
        } else {
            "give the file mode 0755"
        };
        let message = format!(
            "{} is not executable, so this command fails",
            quote(path.as_str())
        );
        report
            .add(&rules::NOT_EXECUTABLE, &step.span, message, help)
            .related(file.path.span(), "it gets its mode here")
            .fix(with_execute_bits(boot, setter, file));
    }
}

/// The fix that lets whoever may read a declared file run it too.
pub fn with_execute_bits(boot: &Boot, setter: &Step, file: &File) -> Option<Fix> {
    if !setter.is_declared() {
        return None;
    }
    let Some(Fact::Known(mode, span)) = &file.mode else {
        return None;
    };
    let mode = mode | (mode & 0o444) >> 2;
    let (key, value) = match boot.agent {
        Agent::CloudInit => ("permissions", format!("'0{mode:o}'")),
        Agent::Ignition if span.is_in_json() => ("mode", mode.to_string()),
        Agent::Ignition => ("mode", format!("0{mode:o}")),
    };
    // A mode that is left out has the place of its whole entry.
    if span.bytes().contains(&b':') {
        return Fix::add_setting(file.path.span(), key, &value);
    }
    Some(Fix::replace(span, value))
}

pub fn unread_scripts(boot: &Boot, report: &mut Report) {
    for (step, unknown) in boot.unknowns() {
        if let Unknown::Over(limit) = unknown {
            let message = format!(
                "{}, so from here on this script was not checked",
                limit.message()
            );
            report.add(&rules::NOT_CHECKED, &step.span, message, limit.help());
        }
    }
}
