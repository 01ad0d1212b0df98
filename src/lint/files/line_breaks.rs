//! Scripts and PEM blocks whose lines YAML joins, because they are not in a `|` block.

use crate::diagnostic::{Fix, Report, rules};
use crate::syntax::doc::{Entry, Node, Style};

const HELP: &str = "write `|` after the key, which keeps each line as it is";
/// Room for a colon, a line break and indentation.
const LONGEST_GAP: usize = 200;

pub fn joined_lines(node: &Node, report: &mut Report) {
    // What an alias stands for is looked at where it is written.
    if node.style == Style::Alias {
        return;
    }
    node.items()
        .iter()
        .for_each(|item| joined_lines(item, report));
    for entry in node.entries() {
        if drops_shebang(entry) {
            let message =
                "YAML drops this script's `#!` line as a comment, and joins the other lines";
            let gap = entry
                .key
                .span
                .source
                .span(entry.key.span.end()..entry.key.span.line().end());
            let fix = (gap.text().trim_end() == ":").then(|| Fix::replace(&gap, ": |"));
            report
                .add(&rules::JOINED_LINES, &entry.key.span, message, HELP)
                .fix(fix);
        }
        joined_lines(&entry.value, report);
    }
    if let Some(what) = joined(node) {
        let start = node
            .span
            .source
            .span(node.span.start()..node.span.start() + 1);
        report
            .add(
                &rules::JOINED_LINES,
                &start,
                format!("YAML joins the lines of {what}"),
                HELP,
            )
            .fix(Fix::swap(&start, ">", "|"));
    }
}

fn drops_shebang(Entry { key, value }: &Entry) -> bool {
    let gap = key
        .span
        .source
        .bytes()
        .get(key.span.end()..value.span.start().min(key.span.end() + LONGEST_GAP));
    value.style == Style::Plain
        && value.as_str().is_some()
        && gap
            .and_then(|gap| gap.strip_prefix(b":"))
            .is_some_and(|gap| gap.trim_ascii_start().starts_with(b"#!/"))
}

/// A line was joined if only its start stands on a line of the file. YAML writers also wrap inside a line, at any
/// blank, so that start must be a whole `#!` line or PEM header.
fn joined(node: &Node) -> Option<&'static str> {
    if node.style == Style::Literal {
        return None;
    }
    let text = node.as_str()?;
    let is_script = text.starts_with("#!/");
    let line = text
        .lines()
        .map(str::trim)
        .find(|line| is_script || line.starts_with("-----BEGIN "))?;
    let is_cut = |written: &str| {
        let start = written.trim().trim_start_matches(['"', '\'']);
        let Some(rest) = line
            .strip_prefix(start)
            .and_then(|rest| rest.strip_prefix(' '))
        else {
            return false;
        };
        if is_script {
            !start.ends_with("/env") && !rest.starts_with('-')
        } else {
            start.ends_with("-----")
        }
    };
    let what = if is_script {
        "this script, so its commands end up on the `#!` line"
    } else {
        "this key or certificate, so no program can read it"
    };
    node.span.text().lines().any(is_cut).then_some(what)
}
