//! The catalogue of rules, for `explain` and the manual.

use crate::diagnostic::explanation::{Explanation, GROUPS, NOTATION};
use crate::diagnostic::{Rule, rules};

const HAS_FIX: &str = "Where the cure is one definite change, `validate --fix` can make it.";

pub fn rule(rule: &Rule) -> String {
    let Explanation {
        prose,
        wrong,
        right,
    } = Explanation::of(rule.id);
    let fix = if rule.has_fix {
        format!("{HAS_FIX}\n\n")
    } else {
        String::new()
    };
    let indent = |example: &str| -> String {
        example
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect()
    };
    format!(
        "{} ({})\n\n{prose}\n\n{fix}Wrong:\n\n{}\nRight:\n\n{}",
        rule.id,
        rule.severity.name(),
        indent(wrong),
        indent(right)
    )
}

/// A line for each rule that `name` stands for, or for all. A former id comes before the rules that it became.
pub fn list(name: Option<&str>) -> String {
    let mut text = String::new();
    let mut former_ids = rules::former_ids();
    for rule in rules::ALL {
        if name.is_some_and(|name| !rule.is_named(name)) {
            continue;
        }
        let row = |id: &str| {
            format!(
                "{id:<30} {:<8} {}\n",
                rule.severity.name(),
                Explanation::of(id).summary()
            )
        };
        text.extend(
            former_ids
                .extract_if(.., |id| Some(*id) == rule.formerly)
                .map(row),
        );
        text += &row(rule.id);
    }
    text
}

/// Every explanation, as Markdown.
pub fn reference() -> String {
    let source =
        "Generated from `src/diagnostic/explanations/`; `userdata explain RULE` prints the same.";
    let mut text = format!("# Rules\n\n{source}\n{NOTATION}\n\n{}", GROUPS.join("\n"));
    for rule in rules::ALL {
        let heading = format!("### {}\n", rule.id);
        let formerly = rule
            .formerly
            .map(|id| format!(" `{id}` names it too."))
            .unwrap_or_default();
        let fix = if rule.has_fix {
            format!(" {HAS_FIX}")
        } else {
            String::new()
        };
        let severity = format!(
            "{heading}\nUsual severity: {}.{formerly}{fix}\n",
            rule.severity.name()
        );
        text = text.replace(&heading, &severity);
    }
    text
}
