//! The text of each file and unit that a boot writes, as far as it is known.

use crate::boot::model::{Action, Change, Content, Fact, Unit, UnitChange};
use crate::boot::shell::{Program, Role, reads_as_commands};
use crate::boot::{Boot, Step};
use crate::diagnostic::{Report, Rule};
use crate::source::limits::Budget;
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::template;
use crate::syntax::unit::{self, UnitFile, command};
use crate::syntax::{Fault, shell};

pub struct Written<'a> {
    pub step: &'a Step,
    pub path: String,
    /// Where the path or the unit's name is written.
    pub name: &'a Span,
    pub text: Src,
    /// Nothing stands before it or is added later.
    pub is_whole: bool,
}

pub fn all(boot: &Boot) -> Vec<Written<'_>> {
    let mut budget = Budget::default();
    boot.steps
        .iter()
        .filter_map(|step| written(boot, step, &mut budget))
        .filter(|file| file.text.text().is_some_and(|text| !text.trim().is_empty()))
        .collect()
}

fn written<'a>(boot: &'a Boot, step: &'a Step, budget: &mut Budget) -> Option<Written<'a>> {
    let file = match &step.action {
        Action::File(file) => file,
        Action::Unit(Unit {
            name: Fact::Known(unit, name),
            change: UnitChange::Write { dropin, content },
        }) => {
            let path = match dropin {
                Some(dropin) => format!("/etc/systemd/system/{unit}.d/{}", dropin.as_str()?),
                None => format!("/etc/systemd/system/{unit}"),
            };
            return Some(Written {
                step,
                path,
                name,
                text: content.text(budget)?,
                is_whole: true,
            });
        }
        _ => return None,
    };
    let (Fact::Known(path, name), Change::Write { content, .. }) = (&file.path, &file.change)
    else {
        return None;
    };
    let later = boot.after(step).next_write_of(path).map(|(_, later)| later);
    // A command such as `sed -i` may be there to mend it.
    if later.is_some_and(|later| {
        matches!(
            later.change,
            Change::Write {
                content: Content::Unknown,
                ..
            }
        ) && !later.is_addition()
            || matches!(
                later.change,
                Change::Write {
                    content: Content::Edited(_),
                    ..
                } | Change::Copy { .. }
            )
    }) {
        return None;
    }
    Some(Written {
        step,
        path: path.as_str().into(),
        name,
        text: content.text(budget)?,
        is_whole: !file.is_addition() && later.is_none_or(|later| !later.is_addition()),
    })
}

impl Written<'_> {
    pub fn content(&self) -> &str {
        self.text.text().unwrap_or_default()
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The unit that this file is, or that it is a drop-in of.
    pub fn unit(&self) -> Option<UnitName<'_>> {
        if !self.path.contains("/systemd") {
            return None;
        }
        let (folder, file) = self.path.rsplit_once('/')?;
        let (folder, name, is_drop_in) = match folder
            .strip_suffix(".d")
            .and_then(|unit| unit.rsplit_once('/'))
        {
            Some((outer, unit)) if file.ends_with(".conf") => (outer, unit, true),
            _ => (folder, file, false),
        };
        let kind = name.rsplit('.').next()?;
        let is_read = (unit::is_unit(kind)
            && (folder.ends_with("/systemd/system") || folder.ends_with("/systemd/user")))
            || (unit::is_quadlet(kind) && folder.contains("/containers/systemd"));
        is_read.then_some(UnitName {
            name,
            kind,
            is_drop_in,
            is_the_systems: !folder.contains("/user"),
        })
    }

    /// The shell that it is, or that its commands start.
    pub fn programs(&self) -> Vec<Program> {
        let program = |text, interpreter: &str| Program {
            text,
            interpreter: interpreter.into(),
            role: Role::Elsewhere,
        };
        if !self.is_whole {
            return Vec::new();
        }
        if self.unit().is_none() {
            let first = self.content().lines().next().unwrap_or_default();
            // Without a `#!` line, the shell that calls it reads it.
            let is_plain_script = || {
                !first.starts_with("#!")
                    && self.is_script_by_place()
                    && reads_as_commands(self.content())
            };
            let interpreter =
                shell::interpreter(first).or_else(|| is_plain_script().then_some("bash"));
            return Vec::from_iter(interpreter.map(|name| program(self.text.clone(), name)));
        }
        let script = |line| {
            let (interpreter, script) = command::shell_script(line)?;
            Some(program(
                as_the_shell_gets_it(&self.text.span(line.range_of(script)), script),
                interpreter,
            ))
        };
        UnitFile::parse(self.content())
            .assignments
            .iter()
            .filter_map(script)
            .collect()
    }

    fn is_script_by_place(&self) -> bool {
        let is_in_bin = self
            .path
            .split('/')
            .rev()
            .skip(1)
            .any(|folder| matches!(folder, "bin" | "sbin"));
        self.path.ends_with(".sh") || (is_in_bin && !self.file_name().contains('.'))
    }

    /// Whether another program fills in, or has left out, some of the line of this fault.
    pub fn is_open_at(&self, fault: &Fault) -> bool {
        let line = self
            .text
            .span(self.text.line(self.text.position(fault.range.start).0));
        let text = line.text();
        let has_sed_marker = template::holds_sed_marker(&text)
            || (text.matches('@').count() >= 2 && !text.contains('.'));
        self.has_hole_at(fault)
            || line.touches_hole()
            || template::holds_marker(&text)
            || text.contains("<%")
            || has_sed_marker
    }

    pub fn has_hole_at(&self, fault: &Fault) -> bool {
        let span = self.text.span(fault.range.clone());
        let text = span.text();
        span.touches_hole()
            || template::holds_marker(&text)
            || (text.contains('<') && text.contains('>'))
    }

    pub fn report(&self, rule: &'static Rule, fault: Fault, report: &mut Report) {
        let fix = fault.fix(&self.text);
        report
            .add(
                rule,
                &self.text.span(fault.range),
                fault.message,
                fault.help,
            )
            .likely_if(fault.is_only_likely)
            .fix(fix);
    }
}

#[derive(Clone, Copy)]
pub struct UnitName<'a> {
    pub name: &'a str,
    /// The ending of its name.
    pub kind: &'a str,
    pub is_drop_in: bool,
    /// Otherwise it is a user's.
    pub is_the_systems: bool,
}

/// `value` is the text of `span`, with its lines joined. systemd turns `$$` into `$`, and fills in `${NAME}` itself.
fn as_the_shell_gets_it(span: &Span, value: &str) -> Src {
    let mut builder = TextBuilder::new(span, Quoting::Bare);
    let mut characters = value.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        if character == '$' && characters.next_if(|(_, next)| *next == '$').is_some() {
            builder.escape("$", &span.part(at..at + 2));
        } else {
            builder.escape(
                character.encode_utf8(&mut [0; 4]),
                &span.part(at..at + character.len_utf8()),
            );
        }
    }
    builder.finish()
}
