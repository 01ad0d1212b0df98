//! `userdata explain`.

use anyhow::{Result, anyhow};

use crate::diagnostic::Rule;
use crate::diagnostic::explanation::{Explanation, GROUPS, NOTATION};
use crate::diagnostic::rules;

#[derive(clap::Args)]
pub struct Args {
    /// A rule or a group [default: list all]
    rule: Option<String>,
    /// Print the whole reference as Markdown
    #[arg(long, hide = true)]
    markdown: bool,
}

pub fn text(args: &Args) -> Result<String> {
    if args.markdown {
        let heading = "# Rules\n\nGenerated from `src/diagnostic/explanations/`; `userdata explain RULE` prints the same.";
        let with_severity = |text: String, rule: &&Rule| {
            text.replace(
                &format!("### {}\n", rule.id),
                &format!(
                    "### {}\n\nUsual severity: {}.\n",
                    rule.id,
                    rule.severity.name()
                ),
            )
        };
        return Ok(rules::ALL.iter().fold(
            format!("{heading}\n{NOTATION}\n\n{}", GROUPS.join("\n")),
            with_severity,
        ));
    }
    let name = args
        .rule
        .as_deref()
        .map(rules::known_name)
        .transpose()
        .map_err(|cause| anyhow!(cause))?;
    let indent = |example: &str| {
        example
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    };
    if let Some(rule) = rules::ALL
        .iter()
        .find(|rule| Some(rule.id) == name.as_deref())
    {
        let Explanation {
            prose,
            wrong,
            right,
        } = Explanation::of(rule);
        return Ok(format!(
            "{} ({})\n\n{prose}\n\nWrong:\n\n{}\nRight:\n\n{}",
            rule.id,
            rule.severity.name(),
            indent(wrong),
            indent(right)
        ));
    }
    let listed = rules::ALL
        .iter()
        .filter(|rule| name.as_ref().is_none_or(|group| rule.is_named(group)));
    Ok(listed
        .map(|rule| {
            format!(
                "{:<28} {:<8} {}\n",
                rule.id,
                rule.severity.name(),
                Explanation::of(rule).summary()
            )
        })
        .collect())
}
