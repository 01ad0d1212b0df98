//! `--allow`, and the comment that silences a rule on one line.

use crate::diagnostic::{Diagnostic, Report, rules};

const COMMENT: &str = "# userdata:";
/// A comment is looked for this far from the end of a line, which keeps one very long line cheap.
const LONGEST_COMMENT: usize = 400;

pub fn remove_allowed(report: &mut Report, allow: &[String]) {
    report.retain(|found| !is_allowed(found, allow));
}

/// `# userdata: allow RULE[, RULE]` counts on the finding's own line, or alone on the line above.
fn is_allowed(found: &Diagnostic, allow: &[String]) -> bool {
    let span = found.span.written();
    let tail = |number: usize| {
        let line = span.source.line(number);
        span.source
            .span(line.start.max(line.end.saturating_sub(LONGEST_COMMENT))..line.end)
            .text()
            .into_owned()
    };
    let names_rule = |line: &str| {
        let names = line
            .rsplit_once(COMMENT)
            .and_then(|(_, rest)| rest.trim_start().strip_prefix("allow"));
        names.is_some_and(|names| {
            names
                .split([',', ' ', '=', '(', ')'])
                .any(|name| found.rule.is_named(name))
        })
    };
    let number = span.position().0;
    let above = (number > 1)
        .then(|| tail(number - 1))
        .filter(|line| line.trim_start().starts_with(COMMENT));
    // Past an input limit nothing was read, so there is nothing to vouch for.
    found.rule != &rules::INPUT_LIMIT
        && (allow.iter().any(|name| found.rule.is_named(name))
            || names_rule(&tail(number))
            || above.is_some_and(|line| names_rule(&line)))
}
