//! The functions that read files.

use std::rc::Rc;

use super::{Evaluator, Scope};
use crate::host::terraform::mistakes;
use crate::host::terraform::template::Form;
use crate::host::terraform::value::{Data, Value};
use crate::source::{Span, Src};

impl Evaluator<'_, '_> {
    pub fn read_file(&mut self, function: &str, arguments: &[Value], span: &Span) -> Option<Data> {
        let written = arguments.first()?;
        let path = written
            .known_text()
            .or_else(|| self.any_file_like(&written.text()))?;
        let Some((resolved, content)) = (self.context.open)(&path) else {
            // Any other path depends on where Terraform is run.
            let is_in_module = written.span.text().contains("path.module") && !path.contains("..");
            return is_in_module.then(|| Data::Missing(path.trim_start_matches("./").into()));
        };
        self.context.budget.spend_bytes(content.len()).ok()?;
        self.context.opened.push(resolved);
        match function {
            "file" => Some(Data::Text(content)),
            "filebase64" => Some(Data::Base64(Rc::new(Data::Text(content).at(span)))),
            _ => self.render_file(&content, arguments.get(1)?),
        }
    }

    /// For a name such as `machine-${each.key}.yaml`, each file that fits is a variant.
    fn any_file_like(&mut self, path: &Src) -> Option<String> {
        let [hole] = path.holes().words_in(0..path.len()) else {
            return None;
        };
        let (folder, start) = path.text()?[..hole.start].rsplit_once('/')?;
        let end = &path.text()?[hole.end..];
        let mut names = (self.context.list)(folder);
        names.retain(|name| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
        });
        if names.is_empty() || end.is_empty() {
            return None;
        }
        self.has_guessed_a_file = true;
        Some(format!(
            "{folder}/{}",
            names[self.choices.pick(&path.whole().text(), names.len())]
        ))
    }

    pub fn render_file(&mut self, template: &Src, variables: &Value) -> Option<Data> {
        let passed = variables.members();
        // The template may be meant for another call.
        let is_certain = !self.has_guessed_a_file;
        if is_certain && let Some(passed) = passed {
            mistakes::variables(template, passed, &mut self.context.problems);
        }
        let names = passed
            .into_iter()
            .flatten()
            .map(|(name, (_, value))| (name.clone(), value.clone()));
        let rendered = self.template(
            &template.whole(),
            Form::Lines,
            &Scope {
                names: names.collect(),
                ..Scope::default()
            },
        );
        if is_certain && let Err(marker) = &rendered {
            mistakes::unreadable(template, marker, &mut self.context.problems);
        }
        rendered.ok()
    }
}
