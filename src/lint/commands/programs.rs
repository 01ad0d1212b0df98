//! Commands that start a file which cannot run.

use crate::boot::model::{Fact, File, Unknown};
use crate::boot::{Boot, Stage, Step};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;

pub fn not_executable(boot: &Boot, report: &mut Report) {
    for (step, command) in boot.commands().filter(|(step, _)| step.is_reached()) {
        let Some(path) = command.program.as_ref().and_then(Fact::known) else {
            continue;
        };
        // The rule for units has its say on their lines, and another unit may run first.
        let is_a_units_line = step
            .span
            .written()
            .line()
            .bytes()
            .trim_ascii_start()
            .starts_with(b"ExecStart");
        let guest = if step.stage == Stage::Units {
            boot.at_end()
        } else {
            boot.before(step)
        };
        let Some((setter, file)) = guest
            .leaves_unexecutable(path)
            .filter(|_| !is_a_units_line && boot.before(step).leaves_unexecutable(path).is_some())
        else {
            continue;
        };
        let help = if setter.is_declared() && boot.agent == Agent::Ignition {
            "give the file mode 0755"
        } else if setter.is_declared() {
            "give the file `permissions: '0755'`"
        } else {
            "run `chmod +x` on it first"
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
