//! The functions that read files.

use std::rc::Rc;

use super::{ErrorRisk, Evaluator, Scope};
use crate::discover::terraform::mistakes;
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::value::{Data, Kind, Type, Value};
use crate::discover::text;
use crate::source::{Span, Src};
use crate::syntax::template::terraform::Form;

const MISSING: &str = "it reads a file that is missing, or that is outside the search";
const NOT_AT_ROOT: &str = "it reads a file below `path.root` that is missing, or that only a caller which turns it on would find";

impl Evaluator<'_, '_> {
    pub fn read_file(&mut self, function: &str, arguments: &[Value], span: &Span) -> Outcome<Data> {
        let written = arguments.first().ok_or(Stop::Fails)?;
        let path = match written.to_known_string() {
            Err(Stop::Unknown) => below_working_folder(&written.text())
                .or_else(|| self.any_file_like(&written.text()))
                .ok_or(Stop::Unknown)?,
            path => path?,
        };
        let Some((resolved, content)) = self.context.open(&path) else {
            // Any other path depends on where Terraform is run.
            let is_in_module = written.span.text().contains("path.module") && !path.contains("..");
            self.raise_risk(ErrorRisk::MayFail);
            let depends_on_caller = written.span.text().contains("path.root");
            self.traces.unread_file = Some(if depends_on_caller {
                NOT_AT_ROOT
            } else {
                MISSING
            });
            let missing = Data::Missing(path.trim_start_matches("./").into());
            return is_in_module.then_some(missing).ok_or(Stop::Unknown);
        };
        self.context.budget.spend_bytes(content.len())?;
        self.traces.opened.push(resolved);
        if function != "templatefile" && text::is_secret_file(&path, &content) {
            self.traces.hide(&Data::Text(content.clone()).at(span));
        }
        match function {
            "file" => Ok(Data::Text(content)),
            "filebase64" => Ok(Data::Base64(Rc::new(Data::Text(content).at(span)))),
            // Only a template loses its byte order mark.
            _ => {
                let template = content.plain().ok_or(Stop::Fails)?;
                self.render_file(&template, arguments.get(1).ok_or(Stop::Fails)?)
            }
        }
    }

    /// `fileset`, where only the last step of the pattern has wildcards.
    pub fn file_set(&mut self, folder: &Value, pattern: &Value, span: &Span) -> Outcome<Data> {
        let (folder, pattern) = (folder.to_known_string()?, pattern.to_known_string()?);
        let (below, name) = pattern.split_at(pattern.rfind('/').map_or(0, |at| at + 1));
        let is_plain = |text: &str| !text.contains(['*', '?', '[', '{', '\\']);
        let (start, end) = name.split_once('*').ok_or(Stop::Unknown)?;
        if !(is_plain(below) && is_plain(start) && is_plain(end)) || below.starts_with('.') {
            return Err(Stop::Unknown);
        }
        let mut names = self.context.list(&format!("{folder}/{below}"));
        self.context.budget.spend_values(names.len())?;
        names.retain(|name| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
                && self
                    .context
                    .open(&format!("{folder}/{below}{name}"))
                    .is_some()
        });
        // The folder may be made later, or lie outside the search.
        if names.is_empty() {
            return Err(Stop::Unknown);
        }
        names.sort();
        let paths = names
            .iter()
            .map(|name| Data::string(&format!("{below}{name}"), span).at(span));
        Ok(Data::List(paths.collect(), Kind::Set(Type::String)))
    }

    /// For a name such as `machine-${each.key}.yaml`, each file that fits is a variant.
    fn any_file_like(&mut self, path: &Src) -> Option<String> {
        let [hole] = path.holes().words_in(0..path.len()) else {
            return None;
        };
        let (folder, start) = path.text()?[..hole.start].rsplit_once('/')?;
        let end = &path.text()?[hole.end..];
        let mut names = self.context.list(folder);
        names.retain(|name| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
        });
        if names.is_empty() || end.is_empty() {
            return None;
        }
        let place = self.pick(&path.whole().text(), names.len()).ok()?;
        self.has_guessed_a_file |= self.may_choose;
        Some(format!("{folder}/{}", names[place]))
    }

    pub fn render_file(&mut self, template: &Src, variables: &Value) -> Outcome<Data> {
        let passed = variables.members();
        // The template may be meant for another call.
        let is_certain = !self.has_guessed_a_file;
        self.guesses += usize::from(!is_certain);
        if is_certain && let Some(passed) = passed {
            mistakes::variables(template, passed, &mut self.traces.problems);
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
            mistakes::unreadable(template, marker, &mut self.traces.problems);
        }
        rendered.or(Err(Stop::Unknown))
    }
}

/// `${path.cwd}/name` is the same file as `./name`.
fn below_working_folder(path: &Src) -> Option<String> {
    let [hole] = path.holes().words_in(0..path.len()) else {
        return None;
    };
    let is_it = hole.start == 0 && path.span(hole.clone()).written().bytes() == b"${path.cwd}";
    Some(format!(
        ".{}",
        path.text().filter(|_| is_it)?.get(hole.end..)?
    ))
}
