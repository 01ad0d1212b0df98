//! Scripts and PEM blocks whose lines YAML joins, because they are not in a `|` block.

use crate::diagnostic::{Report, rules};
use crate::doc::{Node, Style};

const HELP: &str = "write `|` after the key, which keeps each line as it is";

pub fn check(node: &Node, report: &mut Report) {
    // What an alias stands for is looked at where it is written.
    if node.style == Style::Alias {
        return;
    }
    node.items().iter().for_each(|item| check(item, report));
    for entry in node.entries() {
        let before_value = entry.key.span.source.span(entry.key.span.end()..entry.value.span.start());
        let is_bare_text = entry.value.style == Style::Plain && entry.value.as_str().is_some();
        if is_bare_text && before_value.text().trim_start_matches(':').trim_start().starts_with("#!/") {
            let message = "YAML drops this script's `#!` line as a comment, and joins the other lines";
            report.add(&rules::JOINED_LINES, &entry.key.span, message, HELP);
        }
        check(&entry.value, report);
    }
    let Some(text) = node.as_str().filter(|_| node.style != Style::Literal) else { return };
    let is_pem_header = |line: &&str| line.trim_start().starts_with("-----BEGIN ");
    let (line, what) = match text.lines().next() {
        Some(first) if first.starts_with("#!/") => (first, "this script, so its commands end up on the `#!` line"),
        _ => match text.lines().find(is_pem_header) {
            Some(header) => (header, "this key or certificate, so no program can read it"),
            None => return,
        },
    };
    // The line was joined if only its start stands on a line of the file.
    let written = node.span.text();
    let is_start = |own: &str| own.len() > 3 && line.trim().strip_prefix(own).is_some_and(|rest| rest.starts_with(' '));
    if written.lines().any(|own| is_start(own.trim().trim_start_matches(['"', '\'']))) {
        let start = node.span.start();
        report.add(
            &rules::JOINED_LINES,
            &node.span.source.span(start..start + 1),
            format!("YAML joins the lines of {what}"),
            HELP,
        );
    }
}
