//! The report of `test`, in each of its formats.

use serde_json::json;

use super::{GREEN, RED, human, json_report, paint};
use crate::diagnostic::wording::printable;
use crate::ops::test::{Outcome, Status, Tested};

fn counts(tested: &Tested) -> [usize; 4] {
    [
        Status::Pass,
        Status::Fail,
        Status::Undecided,
        Status::Skipped,
    ]
    .map(|status| tested.count(status))
}

pub fn human(tested: &Tested) -> String {
    let [passed, failed, undecided, skipped] = counts(tested);
    let mut summary =
        format!("{passed} passed, {failed} failed, {undecided} undecided, {skipped} skipped");
    if passed + failed == 0 {
        summary += "; nothing was decided, so this is no pass";
    }
    format!(
        "{}{}\n",
        human::list(&tested.findings),
        paint(if tested.passes() { GREEN } else { RED }, &summary)
    )
}

pub fn json(tested: &Tested) -> String {
    let [pass, fail, undecided, skipped] = counts(tested);
    json_report(
        json!({"results": tested.outcomes, "summary": {"pass": pass, "fail": fail, "undecided": undecided, "skipped": skipped}}),
    )
}

fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{fffe}', '\u{ffff}'], "")
}

/// What is undecided is an error, unless it is allowed.
pub fn junit(tested: &Tested) -> String {
    let element = |outcome: &Outcome| match outcome.status {
        Status::Pass => None,
        Status::Fail => Some("failure"),
        Status::Undecided if !tested.allows_undecided => Some("error"),
        Status::Undecided | Status::Skipped => Some("skipped"),
    };
    let count = |name| {
        tested
            .outcomes
            .iter()
            .filter(|outcome| element(outcome) == Some(name))
            .count()
    };
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"userdata\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        tested.outcomes.len(),
        count("failure"),
        count("error"),
        count("skipped")
    );
    for outcome in &tested.outcomes {
        let place = outcome
            .file
            .as_ref()
            .zip(outcome.line)
            .map(|(file, line)| format!(" file=\"{}\" line=\"{line}\"", escaped(file)));
        let inside = element(outcome).map(|name| {
            format!(
                "<{name} message=\"{}\"/>",
                escaped(outcome.reason.as_deref().unwrap_or_default())
            )
        });
        text += &format!(
            "  <testcase classname=\"{}\" name=\"{} {}\"{}>{}</testcase>\n",
            outcome.kind,
            escaped(&outcome.name),
            outcome.attribute,
            place.unwrap_or_default(),
            inside.unwrap_or_default()
        );
    }
    text + "</testsuite>\n"
}
