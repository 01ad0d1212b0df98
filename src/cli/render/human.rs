//! Findings for people: a title, the line, and the fix.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer};

use crate::diagnostic::Severity;
use crate::diagnostic::wording::{count, grouped, printable};
use crate::ops::finding::{Finding, Fix, MOST_SHOWN, Place, Snippet};
use crate::ops::validate::Validation;

const WIDTH: usize = 240;
const LEAST_FOLDED: usize = 4;
const MOST_PLACES: usize = 500;

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    }
}

/// A location as the renderer works it out from a cut or masked excerpt, and as it is in the source.
struct Correction {
    drawn: String,
    right: String,
}

fn with_snippet<'a>(
    mut group: Group<'a>,
    snippet: &'a Snippet,
    corrections: &mut Vec<Correction>,
) -> Group<'a> {
    let Snippet {
        place,
        decodings,
        line,
        label,
    } = snippet;
    let mut path = printable(&place.file);
    if path.is_empty() {
        return group;
    }
    let Some(line) = line else {
        return group.element(Origin::path(path));
    };
    if !decodings.is_empty() {
        group = group.element(
            Origin::path(path)
                .line(place.line)
                .char_column(place.column),
        );
        path = format!("inside {}", decodings.join(" → "));
    }
    let excerpt = &line.excerpt;
    let drawn_column = excerpt.text[..excerpt.highlight.start].chars().count() + 1;
    corrections.push(Correction {
        drawn: format!("{path}:{}:{drawn_column}\n", line.number),
        right: format!("{path}:{}:{}\n", line.number, line.column),
    });
    let kind = if label.is_some() {
        AnnotationKind::Context
    } else {
        AnnotationKind::Primary
    };
    let mark = kind.span(excerpt.highlight.clone()).label(label.as_deref());
    group.element(
        annotate_snippets::Snippet::source(&excerpt.text)
            .path(path)
            .line_start(line.number)
            .annotation(mark),
    )
}

/// The line as the fix leaves it, where the snippet shows all that the fix replaces.
fn changed_line(finding: &Finding, fix: &Fix) -> Option<String> {
    let ([edit], line) = (&fix.edits[..], finding.snippets.first()?.line.as_ref()?) else {
        return None;
    };
    let (before, rest) = line
        .excerpt
        .text
        .split_at_checked(line.excerpt.highlight.start)?;
    let (marked, after) = rest.split_at_checked(line.excerpt.highlight.len())?;
    let is_shown = edit.line == line.number && !edit.old.is_empty() && marked.contains(&edit.old);
    is_shown.then(|| {
        format!(
            "{before}{}{after}",
            marked.replacen(&edit.old, &edit.text, 1)
        )
    })
}

fn draw(finding: &Finding) -> String {
    let title = level(finding.severity)
        .primary_title(printable(&finding.message))
        .id(finding.rule);
    let mut corrections = Vec::new();
    let mut group = Group::with_title(title);
    for snippet in &finding.snippets {
        group = with_snippet(group, snippet, &mut corrections);
    }
    // Only the first findings of a file have snippets, and a baseline or folding may leave a later one to be shown.
    if finding.snippets.is_empty() && !finding.place.file.is_empty() {
        let Place {
            file, line, column, ..
        } = &finding.place;
        group = group.element(
            Origin::path(printable(file))
                .line(*line)
                .char_column(*column),
        );
    }
    let resource = finding
        .resource
        .iter()
        .map(|address| format!("in the resource {address}"));
    for remark in resource.chain(finding.remark.clone()) {
        group = group.element(Level::NOTE.message(printable(&remark)));
    }
    group = group.element(Level::HELP.message(printable(&finding.help)));
    if let Some(fix) = &finding.fix {
        let flags = if fix.safe {
            "--fix"
        } else {
            "--fix --unsafe-fixes"
        };
        let written = changed_line(finding, fix)
            .unwrap_or_else(|| fix.edits.iter().map(|edit| edit.text.trim()).collect());
        let note = match written.trim() {
            "" => format!("`validate {flags}` removes it"),
            "$" => format!("`validate {flags}` doubles the `$`"),
            text => format!("`validate {flags}` writes: {text}"),
        };
        group = group.element(Level::NOTE.message(printable(&note)));
    }
    let mut text = Renderer::styled().term_width(WIDTH).render(&[group]);
    for Correction { drawn, right } in corrections {
        text = text.replacen(&drawn, &right, 1);
    }
    text
}

fn total<'a>(findings: impl IntoIterator<Item = &'a Finding>, severity: Severity) -> usize {
    findings
        .into_iter()
        .filter(|finding| finding.severity == severity)
        .count()
}

type Cause<'a> = (Severity, &'a str, &'a str, &'a str);

fn cause(finding: &Finding) -> Cause<'_> {
    (
        finding.severity,
        finding.rule,
        &finding.message,
        &finding.help,
    )
}

/// The findings that say the same so often that they are shown once.
fn alike(findings: &[Finding]) -> HashMap<Cause<'_>, Vec<&Finding>> {
    let mut alike: HashMap<_, Vec<_>> = HashMap::new();
    for finding in findings {
        alike.entry(cause(finding)).or_default().push(finding);
    }
    alike.retain(|_, same| same.len() >= LEAST_FOLDED);
    alike
}

fn other_places(same: &[&Finding]) -> String {
    let Some((_, others)) = same.split_first() else {
        return String::new();
    };
    let mut text = format!(
        "\n  = and the same in {} more places:",
        grouped(others.len())
    );
    let listed = &others[..others.len().min(MOST_PLACES)];
    let are_together = |one: &&Finding, next: &&Finding| {
        (&one.place.file, &one.resource) == (&next.place.file, &next.resource)
    };
    for run in listed.chunk_by(are_together) {
        let mut lines = Vec::from_iter(run.iter().map(|finding| finding.place.line.to_string()));
        lines.dedup();
        text += &format!(
            "\n      {}:{}",
            printable(&run[0].place.file),
            lines.join(", ")
        );
        if let Some(resource) = &run[0].resource {
            text += &format!(" in {}", printable(resource));
        }
    }
    if others.len() > MOST_PLACES {
        text += "\n      … `validate --format json` lists all";
    }
    text
}

/// The findings in order. Past the limit, errors are the last to be left out.
pub fn list(findings: &[Finding]) -> String {
    let alike = alike(findings);
    let same_as = |finding| alike.get(&cause(finding)).map_or(&[][..], Vec::as_slice);
    let leads = |finding: &&Finding| {
        let first = alike.get(&cause(finding)).map(|same| same[0]);
        first.is_none_or(|first| std::ptr::eq(first, *finding))
    };
    let leaders = Vec::from_iter(findings.iter().filter(leads));
    let errors = total(leaders.iter().copied(), Severity::Error);
    let warnings = total(leaders.iter().copied(), Severity::Warning);
    let mut room_by_severity = [
        MOST_SHOWN.saturating_sub(errors + warnings),
        MOST_SHOWN.saturating_sub(errors),
        MOST_SHOWN,
    ];
    let mut text = String::new();
    let mut hidden = 0;
    for finding in leaders {
        let same = same_as(finding);
        let room = &mut room_by_severity[finding.severity as usize];
        if *room == 0 {
            hidden += same.len().max(1);
            continue;
        }
        *room -= 1;
        text += &draw(finding);
        text += &other_places(same);
        text += "\n\n";
    }
    if hidden > 0 {
        text += &format!(
            "… and {} more; `validate --format json` lists all\n",
            count(hidden, "finding")
        );
    }
    text
}

/// Whether the last line of a report says what `--fix` would do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FixOffer {
    Made,
    /// It has just run, or the input is no file.
    Withheld,
}

pub fn summary(validation: &Validation, offer: FixOffer) -> String {
    let checked = validation.sites_checked();
    let mut line = format!(
        "{} checked, {} not checked: {}",
        count(checked, "site"),
        grouped(validation.sites.len() - checked),
        match validation.baselined {
            1.. if validation.findings.is_empty() => "no new problems".into(),
            _ => totals(&validation.findings),
        }
    );
    if offer == FixOffer::Made {
        line += &mendable(&validation.findings);
    }
    if validation.baselined > 0 {
        line += &format!(
            "; {} in the baseline",
            count(validation.baselined, "finding")
        );
    }
    match validation.skipped {
        0 => {}
        1 => line += "; skipped 1 file that is not user-data",
        number => line += &format!("; skipped {} that are not user-data", count(number, "file")),
    }
    line + "\n"
}

pub fn totals(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return "no problems".into();
    }
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        match total(findings, severity) {
            0 => {}
            number => counts.push(count(number, severity.name())),
        }
    }
    counts.join(", ")
}

fn mendable(findings: &[Finding]) -> String {
    let fixes = findings.iter().filter_map(|finding| finding.fix.as_ref());
    let (safe, guesses): (Vec<_>, Vec<_>) = fixes.partition(|fix| fix.safe);
    match (safe.len(), guesses.len()) {
        (0, 0) => String::new(),
        (0, guesses) => format!("; `--fix --unsafe-fixes` would mend {}", grouped(guesses)),
        (safe, 0) => format!("; `--fix` would mend {}", grouped(safe)),
        (safe, guesses) => format!(
            "; `--fix` would mend {}, and {} more with `--unsafe-fixes`",
            grouped(safe),
            grouped(guesses)
        ),
    }
}

/// One line each, for Terraform.
pub fn line(finding: &Finding) -> String {
    let Place {
        file, line, column, ..
    } = &finding.place;
    let place = if file.is_empty() {
        String::new()
    } else {
        format!("{file}:{line}:{column}: ")
    };
    printable(&format!(
        "{place}{}[{}]: {}",
        finding.severity.name(),
        finding.rule,
        finding.sentence()
    ))
}
