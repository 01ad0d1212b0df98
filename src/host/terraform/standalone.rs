//! Templates and variable files that no module stands around.

use super::evaluate::{Evaluator, Scope};
use super::module::{self, Modules};
use super::value::{Data, Value};
use crate::diagnostic::{Report, Severity};
use crate::doc::json;
use crate::doc::yaml::{self, Dialect};
use crate::host::site::Context;
use crate::host::variables::Variables;
use crate::limits::Budget;
use crate::source::Src;
use crate::wording::quote;

fn without_files(variables: &Variables) -> Context<'_> {
    Context {
        variables,
        open: &|_| None,
        list: &|_| Vec::new(),
        opened: Vec::new(),
        shipments: Vec::new(),
        budget: Budget::default(),
        problems: Report::default(),
    }
}

/// A `.tfvars` file, or a mapping in JSON or YAML.
pub fn read_variables(source: &Src) -> Result<Variables, String> {
    let none = Variables::default();
    let mut context = without_files(&none);
    if !source.file().ends_with(".json")
        && let Some(file) = module::parse(source)
    {
        let scope = Scope::default();
        let mut variables = Variables::default();
        for (name, expr) in &file.attributes {
            let value = Evaluator::new(&mut context, &Modules::default())
                .value(expr, &scope)
                .to_json();
            variables.0.insert(
                name.clone(),
                value.ok_or_else(|| {
                    format!(
                        "{} is not text, a whole number, a boolean, or a list or map of those",
                        quote(name)
                    )
                })?,
            );
        }
        return Ok(variables);
    }
    let document = yaml::parse(source, Dialect::PyYaml, &mut context.budget).ok();
    let root = json::parse(source)
        .ok()
        .or(document.map(|document| document.root));
    let members = root.and_then(|root| serde_json::from_str(&json::compact(&root)).ok());
    members
        .map(Variables)
        .ok_or_else(|| "it is not `name = value` lines, or a mapping in JSON or YAML".into())
}

pub struct Rendered {
    /// With a hole for each value that is not known.
    pub text: Src,
    /// Why it is not what `templatefile` would give.
    pub shortfall: Option<String>,
}

pub fn render(template: &Src, variables: &Variables) -> Rendered {
    let mut context = without_files(variables);
    let passed = Value::from_json(&variables.0.clone().into(), &template.span(0..0));
    let modules = Modules::default();
    let mut evaluator = Evaluator::new(&mut context, &modules);
    let rendered = evaluator.render_file(template, &passed);
    let is_guess = evaluator.choices.any_made() || rendered.is_none();
    let text = rendered.map_or(template.clone(), |data| {
        Data::at(data, &template.whole())
            .text()
            .with_missing_lines()
    });
    let refusal = context
        .problems
        .diagnostics()
        .iter()
        .find(|found| found.severity == Severity::Error);
    let shortfall = match refusal {
        Some(found) => Some(format!(
            "line {}: {}; give it with `--var`, or write `$${{` for a `${{` that is the guest's",
            found.span.written().position().0,
            found.message
        )),
        None if is_guess || !text.holes().is_empty() => {
            Some("it has an expression that only Terraform can work out; render it there".into())
        }
        None => None,
    };
    Rendered { text, shortfall }
}
