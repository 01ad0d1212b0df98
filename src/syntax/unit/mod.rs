//! systemd's units and drop-ins, and Quadlet's files.

mod calendar;
pub mod command;
mod directives;
mod syntax;
mod values;
mod whole;

pub use directives::{is_quadlet, is_unit};
pub use syntax::{Assignment, UnitFile, without_comments};
pub use whole::refusal;

use super::fault::Fault;
use crate::diagnostic::wording::{self, quote};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Syntax,
    Name,
    Value,
    Command,
    Specifier,
}

/// What is wrong with the lines of one file. `kind` is the ending of the unit's name, such as `service`.
pub fn faults(file: &UnitFile, kind: &str) -> Vec<(Topic, Fault)> {
    let mut faults: Vec<_> = file
        .stray_lines
        .iter()
        .map(|stray| (Topic::Syntax, stray.fault()))
        .collect();
    let sections = directives::sections_of(kind);
    for (name, range) in &file.sections {
        if !sections.contains(name) && !name.starts_with("X-") {
            let message = format!(
                "a {kind} has no section {}, so all of it is ignored",
                quote(&format!("[{name}]"))
            );
            let near = sections
                .iter()
                .copied()
                .find(|known| known.eq_ignore_ascii_case(name))
                .or_else(|| wording::nearest(name, sections.iter().copied()));
            faults.push((
                Topic::Name,
                Fault::new(
                    range.clone(),
                    message,
                    format!(
                        "use {}",
                        wording::either_quoted(sections.iter().map(|name| format!("[{name}]")))
                    ),
                )
                .meaning(near),
            ));
        }
    }
    for line in file
        .assignments
        .iter()
        .filter(|line| sections.contains(&line.section) && !line.name.starts_with("X-"))
    {
        match directives::kind_of(line.section, line.name) {
            Some(value_kind) => faults.extend(values::fault(line, value_kind)),
            None => faults.push((Topic::Name, unknown(line, &sections, kind))),
        }
    }
    faults
}

fn unknown(line: &Assignment, sections: &[&'static str], kind: &str) -> Fault {
    let outcome = if is_quadlet(kind) && line.section.eq_ignore_ascii_case(kind) {
        "Quadlet makes no service from this file"
    } else {
        "systemd ignores it"
    };
    let name = quote(line.name);
    if let Some(home) = sections
        .iter()
        .find(|section| directives::kind_of(section, line.name).is_some())
    {
        return Fault::new(
            line.name_range(),
            format!(
                "{name} does not belong in `[{}]`, so {outcome}",
                line.section
            ),
            format!("move it to `[{home}]`"),
        );
    }
    let message = format!(
        "`[{}]` has no directive {name} that we know of, so {outcome}",
        line.section
    );
    Fault::new(line.name_range(), message, "remove it")
        .likely()
        .meaning(directives::nearest(line.section, line.name))
}

/// As `systemctl` takes it: a name without a unit's ending is a service's.
pub fn full_name(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((_, kind)) if is_unit(kind) => name.into(),
        _ => format!("{name}.service"),
    }
}
