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

/// A line for each rule that `name` stands for, or for all.
pub fn list(name: Option<&str>) -> String {
    let row = |rule: &&Rule| {
        let (id, severity) = (rule.id, rule.severity.name());
        format!("{id:<30} {severity:<8} {}\n", Explanation::of(id).summary())
    };
    let is_wanted = |rule: &&&Rule| name.is_none_or(|name| rule.is_named(name));
    rules::ALL.iter().filter(is_wanted).map(row).collect()
}

/// Every explanation, as Markdown.
pub fn reference() -> String {
    let source =
        "Generated from `src/diagnostic/explanations/`; `userdata explain RULE` prints the same.";
    let mut text = format!("# Rules\n\n{source}\n{NOTATION}\n\n{}", GROUPS.join("\n"));
    for rule in rules::ALL {
        let heading = format!("### {}\n", rule.id);
        let fix = if rule.has_fix {
            format!(" {HAS_FIX}")
        } else {
            String::new()
        };
        let severity = format!(
            "{heading}\nUsual severity: {}.{fix}\n",
            rule.severity.name()
        );
        text = text.replace(&heading, &severity);
    }
    text
}
