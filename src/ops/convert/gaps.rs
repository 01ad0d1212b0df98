//! What a conversion does not carry over. Each gap is a finding, and stays in the output as a comment.

use indexmap::IndexSet;

use crate::diagnostic::wording::printable;
use crate::diagnostic::{Report, Severity, rules};
use crate::source::Span;
use crate::syntax::doc::yaml::{self, Layout};
use crate::syntax::doc::{Entry, Node};
use crate::syntax::template;

pub struct Gap {
    pub span: Span,
    pub message: String,
    pub help: String,
    pub severity: Severity,
}

impl Gap {
    /// Something that cloud-init does, and the conversion cannot.
    pub fn new(span: &Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            help: help.into(),
            severity: Severity::Error,
        }
    }

    /// Something that does nothing under cloud-init either.
    pub fn idle(span: &Span, reason: &str) -> Self {
        let message = format!("this is left out, since {reason}");
        Self::new(
            span,
            message,
            "if it is meant to have an effect, mend it first",
        )
        .graded(Severity::Warning)
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

#[derive(Default)]
pub struct Gaps {
    pub report: Report,
    texts: IndexSet<String>,
}

impl Gaps {
    /// For what is converted, but not to quite the same.
    pub fn tell(&mut self, gap: Gap) {
        let found = self
            .report
            .add(&rules::CANNOT_CONVERT, &gap.span, gap.message, gap.help);
        found.severity(gap.severity);
    }

    /// `text` is what is left out.
    pub fn add(&mut self, gap: Gap, text: impl Into<String>) {
        self.tell(gap);
        self.keep(text);
    }

    pub fn keep(&mut self, text: impl Into<String>) {
        self.texts.insert(text.into());
    }

    /// Takes over the findings of a report, and keeps the text of each error.
    pub fn take(&mut self, report: Report) {
        for found in report
            .diagnostics()
            .iter()
            .filter(|found| found.severity == Severity::Error)
        {
            self.keep(format!("{}: {}", found.message, text_at(&found.span)));
        }
        self.report.append(report);
    }

    pub fn comments(&self) -> String {
        let block = |text: &String| {
            // As a comment too, a directive would make a template of the whole file.
            let text = match template::makes_a_template(text) {
                true => text.replace("%{", "% {").replace("${", "$ {"),
                false => text.clone(),
            };
            let lines = text
                .trim_end()
                .lines()
                .map(|line| format!("#   {}", printable(line)));
            let lines =
                lines.map(|line| line.trim_end().replace(['\u{fffe}', '\u{ffff}'], "?") + "\n");
            format!("# Not converted:\n{}", String::from_iter(lines))
        };
        self.texts.iter().map(block).collect()
    }
}

pub fn text_of(entry: &Entry) -> String {
    yaml::write(
        &Node::map(&entry.key.span, vec![entry.clone()]),
        &Layout::READABLE,
    )
}

/// As its author wrote it, with the first line as far in as it stood.
pub fn text_at(span: &Span) -> String {
    let mut written = span.written();
    // A span in a template may start or end inside a tag.
    if span.touches_hole() {
        let last = written
            .source
            .line_at(written.end().saturating_sub(1).max(written.start()));
        written = written.source.span(written.line().start()..last.end);
    }
    let text = written.text();
    let margin = if text.trim_end().contains('\n') {
        written.position().1 - 1
    } else {
        0
    };
    format!("{:margin$}{text}", "")
}
