//! `--schema FILE`: the user's own JSON Schema, applied to each cloud-config.

use jsonschema::error::ValidationErrorKind;

use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::doc::{Node, json};

pub struct CustomSchema {
    name: String,
    validator: jsonschema::Validator,
}

impl CustomSchema {
    /// A reference to another document is an error: nothing is fetched.
    pub fn new(name: &str, schema: &Node) -> Result<Self, String> {
        let validator = jsonschema::validator_for(&json::to_value(schema))
            .map_err(|error| error.to_string())?;
        Ok(Self {
            name: name.into(),
            validator,
        })
    }

    pub fn check(&self, root: &Node, report: &mut Report) {
        let value = json::to_value(root);
        for error in self.validator.iter_errors(&value) {
            let pointer = error.instance_path().to_string();
            let node = pointer.split('/').skip(1).fold(root, |node, step| {
                let item = step
                    .parse()
                    .ok()
                    .and_then(|index: usize| node.items().get(index));
                item.or_else(|| node.get(&step.replace("~1", "/").replace("~0", "~")))
                    .unwrap_or(node)
            });
            if node.is_open() {
                continue;
            }
            let subject = if pointer.is_empty() {
                "the config".into()
            } else {
                quote(&pointer[1..].replace('/', "."))
            };
            let help = format!(
                "change it to meet `{}` in {}",
                error.schema_path(),
                self.name
            );
            let message = match error.kind() {
                ValidationErrorKind::AdditionalProperties { unexpected } => {
                    for entry in unexpected.iter().filter_map(|key| node.entry(key)) {
                        report.add(
                            &rules::CUSTOM_SCHEMA,
                            &entry.key.span,
                            format!("the key {} is not allowed", quote(entry.name())),
                            &help,
                        );
                    }
                    continue;
                }
                ValidationErrorKind::AnyOf { .. } | ValidationErrorKind::OneOfNotValid { .. } => {
                    format!("{subject} has none of the accepted forms")
                }
                ValidationErrorKind::OneOfMultipleValid { .. } => {
                    format!("{subject} has more than one of the forms that exclude each other")
                }
                ValidationErrorKind::Not { .. } | ValidationErrorKind::FalseSchema => {
                    format!("{subject} is forbidden")
                }
                _ => error.masked_with(subject).to_string(),
            };
            report.add(&rules::CUSTOM_SCHEMA, &node.span, message, help);
        }
    }
}
