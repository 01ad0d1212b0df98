//! Paths at which a file cannot be written as asked.

use crate::boot::model::{Action, Change, Content, Existing, Fact, File};
use crate::boot::{Answer, Boot, Step, stock};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::payload::provider::Agent;
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::codec::text::contains;

pub fn unexpanded_paths(boot: &Boot, report: &mut Report) {
    // Ignition's validator refuses a path that is not absolute.
    if boot.agent != Agent::CloudInit {
        return;
    }
    for (_, file) in boot.files() {
        let Fact::Known(path, span) = &file.path else {
            continue;
        };
        if let Some(home @ ("/~" | "/$HOME")) = path.parents().next() {
            let message = format!(
                "no shell expands {}, so this makes a folder of that name",
                quote(&path.as_str()[1..])
            );
            report
                .add(
                    &rules::FILE_PATH,
                    span,
                    message,
                    "write the whole path, such as `/root/…` or `/home/NAME/…`",
                )
                .fix(Fix::swap(span, &home[1..], "/root"));
        }
    }
}

pub fn misspelt_folders(boot: &Boot, report: &mut Report) {
    let mut seen = std::collections::HashSet::new();
    for (_, file) in boot
        .steps
        .iter()
        .filter(|step| step.is_asked_for())
        .filter_map(Step::file)
    {
        let (Fact::Known(path, span), Change::Write { .. } | Change::Copy { .. }) =
            (&file.path, &file.change)
        else {
            continue;
        };
        if let Some(meant) = stock::place_meant(path.as_str()) {
            report.add(
                &rules::FILE_PATH,
                span,
                format!("nothing reads {} in this folder", quote(path.name())),
                format!("did you mean `{meant}/{}`?", path.name()),
            );
        }
        let mut folders = path.parents().filter(|folder| seen.insert(*folder));
        if let Some((folder, meant)) =
            folders.find_map(|folder| Some((folder, stock::folder_meant(folder)?)))
        {
            let message = format!(
                "images have no folder {}, so nothing is likely to read this file",
                quote(folder)
            );
            report
                .add(
                    &rules::FILE_PATH,
                    span,
                    message,
                    format!("did you mean `{meant}`?"),
                )
                .fix(Fix::swap(span, folder, meant));
        }
    }
}

pub fn written_twice(boot: &Boot, report: &mut Report) {
    if boot.agent != Agent::CloudInit {
        return;
    }
    let mut budget = Budget::default();
    for (step, file) in boot
        .steps
        .iter()
        .filter(|step| step.is_certain())
        .filter_map(Step::file)
    {
        let (Fact::Known(path, span), Some(content)) = (&file.path, whole_content(file)) else {
            continue;
        };
        let Some((first_step, first)) = boot.before(step).writer(path) else {
            continue;
        };
        let Some(help) = why_lost(boot, first_step, first, step)
            .filter(|_| !path.is_within("/proc") && !path.is_within("/sys"))
        else {
            continue;
        };
        let Change::Write { content: lost, .. } = &first.change else {
            continue;
        };
        let [lost, kept] = [lost, content].map(|content| content.text(&mut budget));
        let is_another = |(lost, kept): (Src, Src)| {
            !lost.bytes().trim_ascii().is_empty() && !contains(kept.bytes(), &lost.whole().text())
        };
        if lost.zip(kept).is_some_and(is_another) {
            let message = format!(
                "{} is written twice, and only this content stays",
                quote(path.as_str())
            );
            report
                .add(&rules::FILE_PATH, span, message, help)
                .related(first.path.span(), "first written here");
        }
    }
}

/// What to do about it, unless a file may be written again on purpose: once its package or owner is there, or after its use.
fn why_lost(boot: &Boot, first_step: &Step, first: &File, step: &Step) -> Option<&'static str> {
    if !step.is_declared() {
        let between = boot
            .steps
            .get(first_step.number + 1..step.number)
            .filter(|between| between.len() <= 2)?;
        let only_prints = |step: &Step| matches!(&step.action, Action::Command(command) if matches!(command.name(), Some("echo" | "printf" | "tee")));
        let is_a_line =
            !first_step.is_declared() && !first.is_addition() && between.iter().all(only_prints);
        return is_a_line.then_some("add to it with `>>` or `tee -a`, or correct one path");
    }
    if first_step.module == step.module {
        return (!first.is_addition()).then_some("correct one path, or add `append: true` here");
    }
    let is_listed_later = first.path.span().source.id() == step.name_span().source.id()
        && first.path.span().start() > step.name_span().start();
    (first_step.is_declared() && first.is_addition() && is_listed_later)
        .then_some("a file with `defer` is written last, wherever it is listed, so give the other entry `defer: true` too")
}

/// The content of a step that replaces whatever is there.
fn whole_content(file: &File) -> Option<&Content> {
    match &file.change {
        Change::Write {
            content,
            existing: Fact::Known(Existing::Replaced, _),
        } => Some(content),
        _ => None,
    }
}

pub fn existing_files(boot: &Boot, report: &mut Report) {
    // The Machine Config Operator sets `overwrite` itself.
    if boot.guests.is_managed_node {
        return;
    }
    if boot.hides_image {
        return;
    }
    for (step, file) in boot.files() {
        let (Change::Write { existing, .. } | Change::Link { existing, .. }) = &file.change else {
            continue;
        };
        let Fact::Known(path, span) = &file.path else {
            continue;
        };
        // Ignition adds only to a regular file.
        let is_link = boot.agent == Agent::Ignition
            && boot
                .images
                .iter()
                .all(|image| image.links.has(path.as_str()));
        match existing.known() {
            Some(Existing::Refused) => {}
            Some(Existing::Kept) if is_link => {}
            _ => continue,
        }
        // To write an image's own file is evidence enough that the config is meant for that image.
        let guest = boot.before(step);
        let Some(image) = boot
            .images
            .iter()
            .filter(|image| image.files.has(path.as_str()) || image.links.has(path.as_str()))
            .find(|image| guest.on(image).has_shipped_file(path) == Answer::Yes)
        else {
            continue;
        };
        let is_link_somewhere = boot
            .images
            .iter()
            .any(|image| image.links.has(path.as_str()));
        let help = match file.change {
            _ if file.is_addition() => {
                "it is a link, so give all of its text as `contents`, and set `overwrite` to true"
            }
            Change::Write { .. } if !is_link_somewhere => {
                "set `overwrite` to true, or use `append`"
            }
            _ => "set `overwrite` to true",
        };
        let message = format!(
            "{} already has {}, and without `overwrite` the boot stops",
            image.title,
            quote(path.as_str())
        );

        report
            .add(&rules::EXISTING_FILE, span, message, help)
            .fix(Fix::add_setting(span, "overwrite", "true"));
    }
}

pub fn read_only_paths(boot: &Boot, report: &mut Report) {
    for (step, file) in boot.files() {
        let Fact::Known(path, span) = &file.path else {
            continue;
        };
        if boot.before(step).is_read_only(path) != Answer::Yes {
            continue;
        }
        // The last image is the strictest.
        let places = boot
            .images
            .last()
            .map_or("", |image| image.places_for_programs);
        let message = format!(
            "{} is on a read-only filesystem, so the boot stops",
            quote(path.as_str())
        );
        report.add(
            &rules::READ_ONLY_PATH,
            span,
            message,
            format!("use {places}"),
        );
    }
}

pub fn links_without_targets(boot: &Boot, report: &mut Report) {
    for (step, file) in boot.files() {
        if let Change::Link {
            target: Fact::Known(None, _),
            ..
        } = file.change
        {
            let message = "this link has no `target`, which the engine refuses at boot";
            report.add(&rules::LINK_TARGET, &step.span, message, "set `target`");
        }
    }
}
