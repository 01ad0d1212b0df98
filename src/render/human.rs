//! Findings for people: a title, the line, and the fix.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::MOST_ROWS;
use super::excerpt::Masks;
use super::finding::{Finding, Place, hops};
use crate::codec::gzip;
use crate::codec::text;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;
use crate::wording::{count, printable};

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    }
}

/// Each location as the renderer works it out from a cut or masked excerpt, and as it is in the source.
type Corrections = Vec<(String, String)>;

fn with_snippet<'a>(
    mut group: Group<'a>,
    span: &Span,
    label: Option<&str>,
    masks: &mut Masks,
    corrections: &mut Corrections,
) -> Group<'a> {
    let (written, place, inside) = (span.written(), Place::of(span), hops(span));
    let (mut path, (line, column)) = (printable(&place.file), written.position());
    let head = &written.source.bytes()[..written.source.len().min(512)];
    let is_whole_file = span.range().is_empty() && span.start() == 0;
    let is_binary =
        head.contains(&0) || gzip::has_magic(head) || text::to_plain_utf8(head).is_some();
    if path.is_empty() {
        return group;
    }
    if is_whole_file || is_binary {
        return group.element(Origin::path(path));
    }
    if !inside.is_empty() {
        group = group.element(
            Origin::path(path)
                .line(place.line)
                .char_column(place.column),
        );
        path = format!(
            "inside {}",
            inside
                .iter()
                .map(|hop| hop.via)
                .collect::<Vec<_>>()
                .join(" → ")
        );
    }
    let excerpt = masks.excerpt(&written);
    let shown_column = excerpt.text[..excerpt.highlight.start].chars().count() + 1;
    corrections.push((
        format!("{path}:{line}:{shown_column}\n"),
        format!("{path}:{line}:{column}\n"),
    ));
    let kind = if label.is_some() {
        AnnotationKind::Context
    } else {
        AnnotationKind::Primary
    };
    let mark = kind.span(excerpt.highlight).label(label.map(str::to_owned));
    group.element(
        Snippet::source(excerpt.text)
            .path(path)
            .line_start(line)
            .annotation(mark),
    )
}

pub(super) fn draw(finding: &Finding, found: &Diagnostic, masks: &mut Masks) -> String {
    let title = level(finding.severity)
        .primary_title(printable(&finding.message))
        .id(finding.rule);
    let mut corrections = Corrections::new();
    let mut group = with_snippet(
        Group::with_title(title),
        &found.span,
        None,
        masks,
        &mut corrections,
    );
    for (span, label) in &found.related {
        group = with_snippet(group, span, Some(label), masks, &mut corrections);
    }
    let drawn = Renderer::styled()
        .term_width(240)
        .render(&[group.element(Level::HELP.message(printable(&finding.help)))]);
    corrections.iter().fold(drawn, |drawn, (shown, right)| {
        drawn.replacen(shown, right, 1)
    })
}

/// The findings in order. Past the limit, errors are the last to be left out.
pub fn list<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> String {
    let total = |severity: Severity| {
        findings
            .clone()
            .filter(|finding| finding.severity == severity)
            .count()
    };
    let (errors, warnings) = (total(Severity::Error), total(Severity::Warning));
    let mut room = [
        MOST_ROWS.saturating_sub(errors + warnings),
        MOST_ROWS.saturating_sub(errors),
        MOST_ROWS,
    ];
    let (mut text, mut hidden) = (String::new(), 0);
    for finding in findings {
        match (&finding.drawn, &mut room[finding.severity as usize]) {
            (Some(drawn), left) if *left > 0 => {
                *left -= 1;
                text.extend([drawn, "\n\n"]);
            }
            _ => hidden += 1,
        }
    }
    if hidden > 0 {
        text += &format!(
            "… and {} more; `validate --format json` lists all\n",
            count(hidden, "finding")
        );
    }
    text
}

pub fn summary<'a>(
    findings: impl Iterator<Item = &'a Finding> + Clone,
    checked: usize,
    skipped: usize,
) -> String {
    let total = |severity: Severity| {
        findings
            .clone()
            .filter(|finding| finding.severity == severity)
            .count()
    };
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|&severity| total(severity) > 0);
    let counts: Vec<_> = counts
        .map(|severity| count(total(severity), severity.name()))
        .collect();
    let verdict = if counts.is_empty() {
        "no problems".into()
    } else {
        counts.join(", ")
    };
    let skipped = if skipped > 0 {
        format!(
            "; skipped {} that {} not user-data",
            count(skipped, "file"),
            if skipped == 1 { "is" } else { "are" }
        )
    } else {
        String::new()
    };
    format!("checked {}: {verdict}{skipped}\n", count(checked, "file"))
}

/// One line each, for Terraform.
pub fn line(finding: &Finding) -> String {
    let Place { file, line, column } = &finding.place;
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
