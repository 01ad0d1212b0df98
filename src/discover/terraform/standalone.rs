//! Templates and variable files that no module stands around.

use std::collections::BTreeMap;

use super::evaluate::Evaluator;
use super::value::Data;
use super::{block, given};
use crate::diagnostic::Severity;
use crate::diagnostic::wording::quote;
use crate::discover::context::Context;
use crate::discover::variables::{Given, Variables};
use crate::source::Src;

/// `None` unless it is a `.tfvars` file, in either syntax. Its numbers are then Terraform's, so `1.10` is 1.1.
pub fn read_values(source: &Src) -> Option<Result<Variables, String>> {
    if source.file().ends_with(".json") && !source.file().ends_with(".tfvars.json") {
        return None;
    }
    let file = block::parse_values(source)?;
    let (none, files, modules) = Default::default();
    let mut context = Context::new(None, &none, &files);
    let values = file.attributes.iter().map(|(name, expr)| {
        let value = given::of(&Evaluator::new(&mut context, &modules).constant(expr));
        let value = value.ok_or_else(|| {
            format!(
                "{} is not text, an exact number, a boolean, or a list or map of those",
                quote(name)
            )
        })?;
        Ok((name.clone(), value))
    });
    Some(
        values
            .collect::<Result<BTreeMap<_, _>, _>>()
            .map(Variables::from),
    )
}

pub struct Rendered {
    /// With a hole for each value that is not known.
    pub text: Src,
    /// Why it is not what `templatefile` would give.
    pub shortfall: Option<String>,
}

pub fn render(template: &Src, variables: &Variables) -> Rendered {
    let (files, modules) = Default::default();
    let mut context = Context::new(None, variables, &files);
    let passed = without_respelling(&Given::Map(variables.values.clone()));
    let passed = given::value(&passed, &template.span(0..0), &mut context.budget);
    let mut evaluator = Evaluator::new(&mut context, &modules);
    let mut is_readable = true;
    let value = evaluator.settled(|evaluator| {
        let rendered = evaluator.render_file(template, &passed);
        is_readable = rendered.is_ok();
        rendered.unwrap_or(Data::UNKNOWN).at(&template.whole())
    });
    let text = if is_readable {
        value.text().with_missing_lines()
    } else {
        template.clone()
    };
    let is_exact = is_readable && !evaluator.choices.any_made() && text.holes().is_empty();
    let problems = evaluator.traces.problems.diagnostics();
    let shortfall = match problems
        .iter()
        .find(|found| found.severity == Severity::Error)
    {
        Some(found) => Some(format!(
            "line {}: {}; give it with `--var`, or write `$${{` for a `${{` that is the guest's",
            found.span.written().position().0,
            found.message
        )),
        None => (!is_exact).then(|| why_not_known(template, variables)),
    };
    Rendered { text, shortfall }
}

fn is_respelt(given: &Given) -> bool {
    matches!(given, Given::Number(written) if !given::keeps_spelling(written))
}

/// Terraform would write JSON's `1.10` as 1.1, and its author may mean either. So it is still a number to count with,
/// but has no text.
fn without_respelling(given: &Given) -> Given {
    match given {
        Given::List(items) => Given::List(items.iter().map(without_respelling).collect()),
        Given::Map(members) => Given::Map(
            members
                .iter()
                .map(|(key, member)| (key.clone(), without_respelling(member)))
                .collect(),
        ),
        _ if is_respelt(given) => Given::Textless(Box::new(given.clone())),
        _ => given.clone(),
    }
}

/// Names the variables of the template that may be to blame.
fn why_not_known(template: &Src, variables: &Variables) -> String {
    let used = super::mistakes::names_in(template);
    let suspects = |test: fn(&Given) -> bool| {
        let names = variables
            .values
            .iter()
            .filter(|(name, given)| used.contains(*name) && given.any(&test));
        Vec::from_iter(names.map(|(name, _)| quote(name))).join(", ")
    };
    let ambiguous = suspects(|given| is_respelt(given) || matches!(given, Given::Either(..)));
    if !ambiguous.is_empty() {
        return format!(
            "a value in {ambiguous} reads one way as text and another as a number or a boolean; put it in quotes to keep \
             it as written, or else write it plainly, such as `1.1` or `true`"
        );
    }
    let cause =
        "it has an expression that fails, or that only Terraform can work out; render it there";
    match suspects(|given| *given == Given::Null) {
        nulls if nulls.is_empty() => cause.into(),
        nulls => format!("{cause}, or replace the null in {nulls}"),
    }
}
