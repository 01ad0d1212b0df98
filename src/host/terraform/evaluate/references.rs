//! What a name stands for in a module: locals, variables, `each`, data sources and other modules' outputs.

use std::rc::Rc;

use super::message;
use super::{Evaluator, Scope};
use crate::host::terraform::module::{Block, Module};
use crate::host::terraform::value::{Data, Members, Value};
use crate::host::text;
use crate::source::Span;

const DEEPEST_MODULE: usize = 4;

/// One step of a path such as `a.b[0]`.
#[derive(Clone, PartialEq)]
pub enum Step {
    Key(String),
    /// An index that is not known, as it is written.
    Open(String),
    Splat,
}

impl Step {
    fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }
}

impl Evaluator<'_, '_> {
    pub fn follow(&mut self, start: Value, steps: &[Step]) -> Option<Value> {
        let mut value = start;
        for (index, step) in steps.iter().enumerate() {
            value = match (step, &value.data) {
                (Step::Splat, Data::List(items)) => {
                    let each = items
                        .iter()
                        .map(|item| self.follow(item.clone(), &steps[index + 1..]));
                    return Some(Data::List(each.collect::<Option<_>>()?).at(&value.span));
                }
                (Step::Splat, _) => return None,
                (_, Data::Each(any)) => Value::clone(any),
                (Step::Key(key), Data::List(_) | Data::Map(_)) => {
                    value.member(key).unwrap_or(Data::Absent.at(&value.span))
                }
                (Step::Key(_), Data::Absent | Data::Null) => Data::Absent.at(&value.span),
                (Step::Open(written), _) => self.any_of(&value, written)?,
                _ => return None,
            };
        }
        Some(value)
    }

    /// The member at an index that is not known. Only whole documents are worth a variant each.
    pub fn any_of(&mut self, collection: &Value, index: &str) -> Option<Value> {
        let mut pairs = collection.pairs()?;
        if !pairs.iter().any(|(_, member)| member.is_document()) {
            return None;
        }
        Some(pairs.swap_remove(self.choices.pick(index, pairs.len())).1)
    }

    pub fn reference(
        &mut self,
        root: &str,
        steps: &[Step],
        span: &Span,
        scope: &Scope,
    ) -> Option<Value> {
        let (module, name) = (scope.module?, steps.first()?.key()?);
        let own = &Scope::of(module, scope.caller);
        let value = match (root, name) {
            ("path", "module") => Data::Text(text::filled(&module.folder, span)).at(span),
            ("local", _) => self.value(module.local(name)?, own),
            ("var", _) => self.variable(name, span, own)?,
            ("each", "key") => self.each(scope)?.0,
            ("each", "value") => self.each(scope)?.1,
            ("module", _) => {
                return self.attribute(module.find("module", &[name])?, &steps[1..], span, own);
            }
            ("data", _) => {
                return self.attribute(
                    module.find("data", &[name, steps.get(1)?.key()?])?,
                    &steps[2..],
                    span,
                    own,
                );
            }
            ("cloudinit_config", _) => {
                return self.attribute(
                    module.find("resource", &[root, name])?,
                    &steps[1..],
                    span,
                    own,
                );
            }
            _ => return None,
        };
        self.follow(value, &steps[1..])
    }

    fn variable(&mut self, name: &str, span: &Span, scope: &Scope) -> Option<Value> {
        let module = scope.module?;
        let stored = module.values.iter().rev().find_map(|file| file.get(name));
        match (scope.caller, self.context.variables.0.get(name), stored) {
            (Some((call, outer)), ..) if call.get(name).is_some() => {
                return Some(self.value(call.get(name)?, outer));
            }
            (None, Some(given), _) => return Some(Value::from_json(given, span)),
            (None, _, Some(stored)) => return Some(self.value(stored, scope)),
            _ => {}
        }
        let default = self.value(module.find("variable", &[name])?.get("default")?, scope);
        // An empty default waits for a caller to give the value.
        (scope.caller.is_some() || !default.is_hollow()).then_some(default)
    }

    /// The key and value of the instance that a block with `for_each` is being read as.
    fn each(&mut self, scope: &Scope) -> Option<(Value, Value)> {
        let collection = self.value(
            scope.block?.get("for_each")?,
            &Scope::of(scope.module?, scope.caller),
        );
        let mut pairs = match collection.items() {
            Some(set) => set
                .iter()
                .map(|item| (item.clone(), item.clone()))
                .collect(),
            None => collection.pairs()?,
        };
        let index = match &scope.key {
            Some(wanted) => pairs
                .iter()
                .position(|(key, _)| key.known_text().as_ref() == Some(wanted))?,
            None if pairs.is_empty() => return None,
            None => self.choices.pick(&collection.span.text(), pairs.len()),
        };
        Some(pairs.swap_remove(index))
    }

    /// `steps` may begin with the index of an instance.
    fn attribute(
        &mut self,
        block: &Block,
        steps: &[Step],
        span: &Span,
        scope: &Scope,
    ) -> Option<Value> {
        let has_instances = block.get("count").or(block.get("for_each")).is_some();
        let (instance, steps) = steps.split_at_checked(usize::from(has_instances))?;
        let inner = Scope {
            key: instance.first().and_then(Step::key).map(Into::into),
            ..scope.inside(block)
        };
        let (name, rest) = steps.split_first()?;
        let value = match (block.kind.as_str(), name.key()?) {
            ("module", output) => self.output(block, output, &inner)?,
            (_, "rendered") => self.rendered(block, span, &inner)?.at(span),
            _ => return None,
        };
        match instance {
            [Step::Splat] => self.follow(Data::Each(Rc::new(value)).at(span), rest),
            _ => self.follow(value, rest),
        }
    }

    fn output(&mut self, call: &Block, name: &str, scope: &Scope) -> Option<Value> {
        let module = self.called(call, scope)?;
        Some(self.value(
            module.find("output", &[name])?.get("value")?,
            &Scope::of(&module, Some((call, scope))),
        ))
    }

    /// `None` for a module that is not in a folder of this repository.
    pub fn called(&mut self, call: &Block, scope: &Scope) -> Option<Rc<Module>> {
        let source = self.value(call.get("source")?, scope).known_text()?;
        let callers = std::iter::successors(scope.caller, |(_, outer)| outer.caller);
        if !source.starts_with('.') || callers.count() >= DEEPEST_MODULE {
            return None;
        }
        let folder = format!(
            "{}/{}",
            scope.module?.folder,
            source.trim_start_matches("./").trim_end_matches('/')
        );
        self.modules
            .get(folder.trim_start_matches("./"), self.context)
    }

    /// Before 0.12, Terraform took a map written as a block. It is empty if there is no such block.
    fn block_as_map(&mut self, outer: &Block, name: &str, span: &Span, scope: &Scope) -> Value {
        let mut members = Members::new();
        for block in outer.blocks.iter().filter(|block| block.kind == name) {
            for (key, expr) in &block.attributes {
                members.insert(
                    key.clone(),
                    (text::filled(key, span), self.value(expr, scope)),
                );
            }
        }
        Data::Map(Rc::new(members)).at(span)
    }

    fn rendered(&mut self, source: &Block, span: &Span, scope: &Scope) -> Option<Data> {
        let mut setting = |name| source.get(name).map(|expr| self.value(expr, scope));
        match source.label(0) {
            "cloudinit_config" | "template_cloudinit_config" => {
                let [gzip, base64] = ["gzip", "base64_encode"]
                    .map(|name| setting(name).map_or(Some(true), |value| value.truth()));
                let mut data = Data::Message(message::least_text(source, scope, self).into());
                if gzip.unwrap_or(true) {
                    data = Data::Gzip(Rc::new(data.at(span)));
                }
                if base64.unwrap_or(true) {
                    data = Data::Base64(Rc::new(data.at(span)));
                }
                // Nothing may be said of an encoding that is not known.
                Some(if gzip.and(base64).is_some() {
                    data
                } else {
                    Data::Elsewhere
                })
            }
            "ct_config" => Some(Data::Message(Rc::default())),
            "template_file" => {
                let template = setting("template")?;
                let variables = setting("vars")
                    .unwrap_or_else(|| self.block_as_map(source, "vars", span, scope));
                let Data::Text(template) = &template.data else {
                    return None;
                };
                self.render_file(template, &variables)
            }
            _ => None,
        }
    }
}
