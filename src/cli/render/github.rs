//! GitHub Actions workflow commands.

use crate::diagnostic::Severity;
use crate::diagnostic::wording::printable;
use crate::ops::finding::Finding;

/// Nothing of a user's can end the line, or start another command.
fn data(text: &str) -> String {
    printable(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
    .replace("##[", "#%23[")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn annotation(finding: &Finding) -> String {
    let command = if finding.severity == Severity::Note {
        "notice"
    } else {
        finding.severity.name()
    };
    let (file, line, column) = (
        property(&finding.place.file),
        finding.place.line,
        finding.place.column,
    );
    format!(
        "::{command} file={file},line={line},col={column},title={}::{}\n",
        property(finding.rule),
        data(&finding.sentence())
    )
}
