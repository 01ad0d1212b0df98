//! `--policy FILE`: a JSON Schema for the machine that a payload leaves.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use crate::boot::model::{Change, File};
use crate::boot::state::{NOUNS, State};
use crate::boot::{Boot, Step};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::doc::{Node, json};

pub struct Policy {
    name: String,
    schema: Value,
    validator: jsonschema::Validator,
}

impl Policy {
    /// A reference to another document is an error: nothing is fetched.
    pub fn new(name: &str, schema: &Node) -> Result<Self, String> {
        let schema = json::to_value(schema);
        let validator = jsonschema::validator_for(&schema).map_err(|error| error.to_string())?;
        let nouns = schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|all| all.keys());
        // A rule about anything else could never be broken.
        if let Some(other) = nouns
            .into_iter()
            .find(|noun| !NOUNS.contains(&noun.as_str()))
        {
            return Err(format!(
                "the state has no {}; it has {}",
                quote(other),
                NOUNS.join(", ")
            ));
        }
        Ok(Self {
            name: name.into(),
            schema,
            validator,
        })
    }

    pub fn check(&self, boot: &Boot, report: &mut Report) {
        let is_of_unknown_files = |(_, file): &(&Step, &File)| {
            file.path.known().is_none()
                && matches!(file.change, Change::Mode(_) | Change::Owner { .. })
        };
        for (step, _) in boot
            .steps
            .iter()
            .filter_map(Step::file)
            .filter(is_of_unknown_files)
        {
            let message =
                "it is not known which files this changes, so they were not held to the policy";
            report.add(
                &rules::NOT_CHECKED,
                &step.span,
                message,
                "name the files, or their folder with `-R`",
            );
        }
        let state = State::of(boot);
        let value = state.to_json(str::to_owned);
        for error in self.validator.iter_errors(&value) {
            let pointer = error.instance_path().to_string();
            let steps = Vec::from_iter(
                pointer
                    .split('/')
                    .skip(1)
                    .map(|step| step.replace("~1", "/").replace("~0", "~")),
            );
            let names = steps
                .get(1)
                .map_or_else(|| blamed_names(&error), |name| vec![name.clone()]);
            let noun = steps
                .first()
                .and_then(|noun| NOUNS.iter().position(|own| own == noun));
            let help = format!(
                "change it to meet `{}` in {}",
                error.schema_path(),
                self.name
            );
            let rule = self
                .description(&error)
                .map_or(String::new(), |text| format!(": {text}"));
            let entries = Vec::from_iter(
                names
                    .iter()
                    .filter_map(|name| Some((name, state.0.get(&(noun?, name.as_str().into()))?))),
            );
            let is_missing = matches!(error.kind(), ValidationErrorKind::Required { .. });
            for (name, entry) in &entries {
                let subject = format!("the {} {}", steps[0], quote(name));
                let attribute = steps
                    .get(2)
                    .and_then(|name| entry.attributes.iter().find(|own| own.name == name));
                let span = attribute
                    .and_then(|attribute| attribute.span.as_ref())
                    .unwrap_or(&entry.span);
                // What is not known is left out of the state, and no finding may rest on that.
                if is_missing {
                    report.add(
                        &rules::NOT_CHECKED,
                        span,
                        format!(
                            "{subject} was not held to the policy, since {}",
                            error
                                .to_string()
                                .replace(" is a required property", " is not known")
                        ),
                        "set it in the payload",
                    );
                    continue;
                }
                let what = attribute
                    .filter(|attribute| !attribute.value.is_boolean())
                    .map_or(subject.clone(), |attribute| {
                        format!(
                            "the {} {} of {subject}",
                            attribute.name,
                            quote(
                                attribute
                                    .value
                                    .as_str()
                                    .unwrap_or(&attribute.value.to_string())
                            )
                        )
                    });
                report.add(
                    &rules::POLICY,
                    span,
                    format!("{what} breaks the policy{rule}"),
                    &help,
                );
            }
            if entries.is_empty() {
                let start = boot
                    .steps
                    .iter()
                    .find(|step| step.is_asked_for())
                    .map_or(&boot.config().span, |step| &step.span);
                let missing = match error.kind() {
                    ValidationErrorKind::Required { property } => format!(
                        " has no {}, which",
                        quote(property.as_str().unwrap_or_default())
                    ),
                    _ => String::new(),
                };
                // A program that is not known may well make what is missing.
                let may_be_made = is_missing && boot.unknowns().next().is_some();
                report
                    .add(
                        &rules::POLICY,
                        &start.part(0..0),
                        format!("the machine{missing} breaks the policy{rule}"),
                        &help,
                    )
                    .likely_if(may_be_made);
            }
        }
    }

    /// The nearest one around the keyword that failed.
    fn description(&self, error: &ValidationError) -> Option<&str> {
        let pointer = error.schema_path().to_string();
        let ends = pointer.rmatch_indices('/').map(|(at, _)| at);
        let mut around = std::iter::once(pointer.len())
            .chain(ends)
            .filter_map(|end| self.schema.pointer(&pointer[..end]));
        around.find_map(|schema| schema.get("description")?.as_str())
    }
}

/// The entries that a rule about all of a noun's names refuses.
fn blamed_names(error: &ValidationError) -> Vec<String> {
    match error.kind() {
        ValidationErrorKind::PropertyNames { error } => {
            Vec::from_iter(error.instance().as_str().map(str::to_owned))
        }
        ValidationErrorKind::AdditionalProperties { unexpected } => unexpected.clone(),
        ValidationErrorKind::Not { schema } => {
            let names = schema
                .get("required")
                .and_then(Value::as_array)
                .into_iter()
                .flatten();
            names
                .filter_map(|name| name.as_str().map(str::to_owned))
                .collect()
        }
        _ => Vec::new(),
    }
}
