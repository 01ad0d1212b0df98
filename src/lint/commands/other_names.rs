//! A file or a unit that the payload makes under one name, and uses under another.

use std::collections::HashSet;

use super::needs::commands_steps;
use crate::boot::model::{
    Action, Change, Content, Fact, File, GuestPath, Need, UnitChange, Weight,
};
use crate::boot::stock::{self, Shipped};
use crate::boot::{Answer, Boot, Step};
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Report, rules};
use crate::syntax::codec::text::contains;

/// No more missing files than this are compared with those that the payload makes.
const MOST_COMPARED: usize = 20;

/// The file that a step needs and that nothing has made, with the weight of the doubt on that.
fn missing_file<'a>(boot: &Boot, step: &'a Step) -> Option<(&'a Fact<GuestPath>, Weight)> {
    if step.unmet.is_some()
        || step
            .file()
            .is_some_and(|(_, file)| matches!(file.change, Change::Remove { .. }))
    {
        return None;
    }
    step.needs.iter().find_map(|need| {
        let (Need::File(fact @ Fact::Known(path, _))
        | Need::Executable(fact @ Fact::Known(path, _))) = need
        else {
            return None;
        };
        let exists = boot.before(step).machine.entry(path).exists;
        let is_missing = exists.granting(Weight::Program) == Some(&false)
            && (step.command().is_none() || !boot.at_end().machine.is_named(path));
        is_missing.then(|| (fact, exists.weight()))
    })
}

pub fn files(boot: &Boot, report: &mut Report) {
    let mut reported = HashSet::new();
    let missing = commands_steps(boot).filter_map(|step| Some((step, missing_file(boot, step)?)));
    for (step, (fact, doubt)) in missing.take(MOST_COMPARED) {
        let Some(path) = fact.known().filter(|path| reported.insert(path.as_str())) else {
            continue;
        };
        let shown = quote(path.as_str());
        // No image has it, and no unknown program has had the chance to make it.
        let is_surely_missing = doubt <= Weight::Package
            && stock::at(path.as_str(), boot.before(step).machine.images()) == Shipped::Nothing;
        let is_meant = |(earlier, file): &(&Step, &File)| {
            let is_written = earlier.is_certain()
                && matches!(file.change, Change::Write { .. })
                && !file.is_addition();
            is_written
                && file.path.known().is_some_and(|own| {
                    (is_near(own, path)
                        || is_made_executable(boot, earlier, own, step)
                        || (is_surely_missing && is_download_beside(file, own, path)))
                        && boot.before(step).has_file(own) != Answer::No
                        && !is_used(boot, earlier, own, step)
                })
        };
        if let Some((_, file)) = boot.steps[..step.number]
            .iter()
            .filter_map(Step::file)
            .find(is_meant)
        {
            let made = quote(file.path.known().map_or("", GuestPath::as_str));
            report
                .add(
                    &rules::MISSING_FILE,
                    fact.span(),
                    format!("nothing makes {shown}, and nothing uses {made}"),
                    "use one path in both places",
                )
                .related(file.path.span(), "it is made here");
        } else if let Some(fetch) = only_printed(boot, step, path).filter(|_| is_surely_missing) {
            report
                .add(
                    &rules::MISSING_FILE,
                    fact.span(),
                    format!("nothing saves the download as {shown}"),
                    format!("give `curl` the option `-o {}`", path.as_str()),
                )
                .related(&fetch.span, "this only prints it");
        }
    }
}

/// `chmod` comes right after the command that writes a script, and names another in the same folder.
fn is_made_executable(boot: &Boot, writer: &Step, own: &GuestPath, step: &Step) -> bool {
    let is_a_script =
        |path: &GuestPath| path.name().ends_with(".sh") && path.parent() == own.parent();
    let is_chmod = step.file().is_some_and(|(_, file)| {
        matches!(file.change, Change::Mode(_)) && file.path.known().is_some_and(is_a_script)
    });
    is_chmod
        && is_a_script(own)
        && writer.number + 2 == step.number
        && boot.at_end().leaves_unexecutable(own).is_some()
}

/// Both are packages, archives or scripts in one folder.
fn is_download_beside(file: &File, own: &GuestPath, path: &GuestPath) -> bool {
    let is_fetched = |path: &GuestPath| {
        [".deb", ".rpm", ".zip", ".gz", ".tgz", ".xz", ".sh"]
            .iter()
            .any(|ending| path.name().ends_with(ending))
    };
    matches!(
        file.change,
        Change::Write {
            content: Content::Unknown,
            ..
        }
    ) && own.parent() == path.parent()
        && is_fetched(own)
        && is_fetched(path)
}

/// An earlier `curl` of a file of this name, whose output goes nowhere.
fn only_printed<'a>(boot: &'a Boot, step: &Step, path: &GuestPath) -> Option<&'a Step> {
    let ending = format!("/{}", path.name());
    let pairs = boot.steps[..=step.number].windows(2);
    pairs
        .map(|pair| (&pair[0], &pair[1]))
        .find_map(|(fetch, next)| {
            let command = fetch
                .command()
                .filter(|command| command.name() == Some("curl") && next.command().is_some())?;
            let names_it = command
                .words
                .iter()
                .filter_map(Fact::as_str)
                .any(|word| word.contains("://") && word.ends_with(&ending));
            (names_it && !fetch.span.line().bytes().contains(&b'|')).then_some(fetch)
        })
}

pub fn units(boot: &Boot, report: &mut Report) {
    let wanted = Vec::from_iter(boot.steps.iter().filter_map(|step| match &step.action {
        Action::Unit(unit) if matches!(unit.change, UnitChange::Start | UnitChange::Enable) => {
            Some((step, &unit.name, unit.name.as_str()?))
        }
        _ => None,
    }));
    let is_unwritten = |(step, _, name): &&(&Step, &Fact<String>, &str)| {
        step.is_reached() && !step.is_declared() && boot.at_end().machine.unit_file(name).is_none()
    };
    let stem = |name: &str| {
        name.rsplit_once('.')
            .map_or(name, |(stem, _)| stem)
            .to_lowercase()
            .replace(['.', '_', '-'], "")
    };
    let mut reported = HashSet::new();
    for (step, fact, name) in wanted.iter().filter(is_unwritten).take(MOST_COMPARED) {
        let is_meant = |(_, file): &(&Step, &File)| {
            let Some(own) = file
                .path
                .known()
                .filter(|path| path.parent().as_str().ends_with("/systemd/system"))
            else {
                return false;
            };
            let (one, other) = (stem(own.name()), stem(name));
            let is_a_slip = one.len() > 7
                && strsim::osa_distance(&one, &other) == 1
                && !other.starts_with(&one)
                && !one.starts_with(&other)
                && !one.contains(|c: char| c.is_ascii_digit());
            matches!(file.change, Change::Write { .. })
                && own.name().ends_with(".service")
                && name.ends_with(".service")
                && (one == other || is_a_slip)
                && !wanted.iter().any(|(.., used)| *used == own.name())
                && !boot.unit_texts().any(|text| text.contains(name))
        };
        let Some((_, file)) = boot.steps[..step.number]
            .iter()
            .filter_map(Step::file)
            .find(is_meant)
            .filter(|_| reported.insert(name))
        else {
            continue;
        };
        let made = quote(file.path.known().map_or("", GuestPath::name));
        report
            .add(
                &rules::MISSING_FILE,
                fact.span(),
                format!(
                    "nothing writes the unit {}, and nothing starts {made}",
                    quote(name)
                ),
                "use one name in both places",
            )
            .related(file.path.span(), "it is written here");
    }
}

fn is_near(one: &GuestPath, other: &GuestPath) -> bool {
    let is_a_slip = || {
        one.name().len() > 5
            && wording::nearest(one.name(), [other.name()]).is_some()
            && strsim::osa_distance(one.name(), other.name()) <= 2
    };
    let is_in_another_folder = one.name() == other.name()
        && one.name().contains('.')
        && !one.is_within("/etc")
        && !other.is_within("/etc");
    one != other && (is_in_another_folder || (one.parent() == other.parent() && is_a_slip()))
}

/// Whether any other step names the file, or any text that the payload writes.
fn is_used(boot: &Boot, writer: &Step, path: &GuestPath, failing: &Step) -> bool {
    let is_needed = |step: &Step| {
        let only_prepares = step.file().is_some_and(|(_, file)| {
            matches!(
                file.change,
                Change::Mode(_) | Change::Owner { .. } | Change::Remove { .. }
            )
        });
        !only_prepares && step.needs.iter().any(|need| matches!(need, Need::File(own) | Need::Executable(own) if own.known() == Some(path)))
    };
    let is_named = |step: &Step| match &step.action {
        Action::Command(command) => {
            let names_it = |word: &Fact<String>| {
                word.as_str()
                    .is_some_and(|word| word.contains(path.as_str()))
            };
            step.number > writer.number
                && !matches!(command.name(), Some("chmod" | "chown" | "rm"))
                && command.words.iter().any(names_it)
        }
        _ => {
            step.number != writer.number
                && step.is_declared()
                && contains(step.span.bytes(), path.as_str())
        }
    };
    boot.steps
        .iter()
        .filter(|step| step.number != failing.number)
        .any(|step| is_needed(step) || is_named(step))
        || boot.unit_texts().any(|text| text.contains(path.as_str()))
}
