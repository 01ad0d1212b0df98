//! The line of a unit, or of a script that it runs, at which it failed.

use super::blame::{Blame, Case, Place, Suspect};
use super::commands::Commands;
use super::output::Output;
use super::share::{Failure, Share};
use super::texts;
use crate::boot::model::{Action, Unit, UnitChange};
use crate::diagnostic::rules;
use crate::diagnostic::wording::quote;
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::log::{Exit, FailedUnit, Line, between, number_after, tells_of_an_error};
use crate::syntax::unit::UnitFile;

/// By what systemd says, the directive that it is about.
const DIRECTIVES: [(&str, &str); 10] = [
    ("CHDIR", "WorkingDirectory"),
    ("/USER|step USER", "User"),
    ("/GROUP|step GROUP", "Group User"),
    ("environment files", "EnvironmentFile"),
    ("STDOUT|STDERR", "StandardOutput StandardError"),
    (
        "NAMESPACE",
        "ReadWritePaths ReadOnlyPaths BindPaths InaccessiblePaths",
    ),
    (
        "Dependency failed",
        "Requires BindsTo Requisite RequiresMountsFor What",
    ),
    ("ordering cycle", "After Before"),
    ("Where=", "Where"),
    ("Mount process|Failed to mount", "What"),
];

/// Its own file and its drop-ins, and the step that names it.
fn texts_of<'a>(name: &str, case: &Case<'a>) -> (Vec<Src>, Option<&'a Span>) {
    let template = name
        .split_once('@')
        .and_then(|(stem, rest)| Some(format!("{stem}@.{}", rest.rsplit_once('.')?.1)));
    let is_it = |own: &str| own == name || Some(own) == template.as_deref();
    let (mut found, mut named) = (Vec::new(), None);
    for step in &case.boot.steps {
        match &step.action {
            Action::Unit(Unit { name: own, change })
                if own
                    .as_str()
                    .is_some_and(|own| is_it(own) || is_it(&format!("{own}.service"))) =>
            {
                named = named.or(Some(own.span()));
                if let UnitChange::Write { content, .. } = change {
                    found.extend(content.text(&mut Budget::default()));
                }
            }
            Action::File(file) => {
                let is_its = |path: &&crate::boot::model::GuestPath| {
                    is_it(path.name()) || path.parent().name().strip_suffix(".d").is_some_and(is_it)
                };
                let path = file
                    .path
                    .known()
                    .filter(|path| path.as_str().contains("/systemd/"))
                    .filter(is_its);
                named = named.or(path.map(|_| file.path.span()));
                found.extend(
                    path.and_then(|path| texts::text_at(case.boot, path.as_str()))
                        .map(|file| file.text),
                );
            }
            _ => {}
        }
    }
    (found, named)
}

/// `None` for a unit that the payload has nothing to do with.
pub fn explain(unit: &FailedUnit, case: &Case, commands: &Commands) -> Option<Blame> {
    let (texts, named) = texts_of(&unit.name, case);
    let (named, first) = (named?, unit.said.first()?);
    let mut lines = Vec::new();
    for text in &texts {
        let file = UnitFile::parse(text.text().unwrap_or_default());
        lines.extend(file.assignments.iter().map(|line| {
            (
                line.name.to_owned(),
                text.span(line.name_range().start..line.range_of(&line.value).end),
            )
        }));
    }
    let what = format!("the unit {} failed", quote(&unit.name));
    let blame = |said: &Line, suspect| {
        Blame::new(&rules::UNIT_FAILED, &what, said)
            .at(suspect)
            .loss("the rest of the unit did not run, nor did those that require it")
    };
    let saying = |words: &str| {
        unit.said
            .iter()
            .find(|line| words.split('|').any(|word| line.text.contains(word)))
    };
    for (words, names) in DIRECTIVES {
        let line = names
            .split(' ')
            .find_map(|name| lines.iter().find(|(own, _)| own == name));
        if let Some((_, (_, span))) = saying(words).zip(line) {
            return Some(blame(first, Suspect::new(span, true)));
        }
    }
    let is_refused = saying("Refusing|fatal error|bad unit file|Invalid section header").is_some();
    let program = unit
        .said
        .iter()
        .find_map(|line| between(&line.text, "spawning ", ":"));
    let is_control = saying("Control process").is_some();
    let is_due = |name: &str| {
        name.starts_with("Exec")
            && !name.starts_with("ExecStop")
            && name != "ExecReload"
            && (saying("process exited").is_none() || is_control != (name == "ExecStart"))
    };
    let starts = Vec::from_iter(
        lines
            .iter()
            .filter(|(name, span)| {
                is_due(name)
                    && !span.text().contains("=-")
                    && program.is_none_or(|program| span.text().contains(program))
            })
            .map(|(_, span)| span),
    );
    if program.is_none()
        && !is_refused
        && let Some(found) = in_script(unit, &starts, case, commands)
    {
        return Some(Blame {
            rule: &rules::UNIT_FAILED,
            what: what.clone(),
            ..found
        });
    }
    let mistake = texts
        .iter()
        .find_map(|text| case.mistake_in(&text.whole()))
        .filter(|_| is_refused || starts.len() != 1);
    let suspect = match (mistake, &starts[..]) {
        (Some(found), _) => Suspect::new(&found.span, is_refused),
        (None, [first, others @ ..]) if !is_refused => Suspect::new(first, others.is_empty()),
        _ => Suspect::new(named, true),
    };
    // The program's own last word says more than its status, if it came just before.
    let is_its_cause = |line: &&Line| {
        line.number + 3 >= first.number
            && tells_of_an_error(&line.text)
            && first.text.contains("exited")
    };
    Some(blame(
        unit.output.iter().rfind(is_its_cause).unwrap_or(first),
        suspect,
    ))
}

fn in_script(
    unit: &FailedUnit,
    starts: &[&Span],
    case: &Case,
    commands: &Commands,
) -> Option<Blame> {
    let places = Vec::from_iter(starts.iter().map(|span| Place::of(span)));
    let is_its = |index: usize| {
        commands.stack(index).any(|own| {
            places
                .iter()
                .any(|place| place.overlaps(&commands.all[own].place))
        })
    };
    let first = (0..commands.all.len()).find(|&index| is_its(index))?;
    let own = first
        ..(first..commands.all.len())
            .find(|&index| !is_its(index))
            .unwrap_or(commands.all.len());
    let output = Output::read(
        case.boot,
        commands,
        &Vec::from_iter(unit.output.iter().map(|line| (line, own.clone()))),
        true,
    );
    let line = unit.said.first()?;
    let code = unit
        .said
        .iter()
        .find_map(|line| number_after(&line.text, "code=exited, status="));
    let exit = code.map(|code| Exit {
        path: String::new(),
        code: Some(code as i64),
        line: line.clone(),
    });
    let failure = Failure {
        line,
        exit: exit.as_ref(),
        is_named: true,
    };
    let part = Share {
        output: &output,
        case,
        commands: own.clone(),
        script: None,
    };
    match part.complaints(Some(&failure)) {
        (mut found, true) => found.pop(),
        (_, false) => part
            .ended(String::new(), &failure)
            .filter(|_| own.len() > 1),
    }
}
