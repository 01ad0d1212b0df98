//! What a name stands for in a module: locals, variables, `each`, data sources and other modules' outputs.

use std::rc::Rc;

use super::message;
use super::traversal::Step;
use super::{Evaluator, Scope};
use crate::diagnostic::rules;
use crate::diagnostic::wording::{self, quote};
use crate::discover::terraform::block::Block;
use crate::discover::terraform::convert::convert;
use crate::discover::terraform::memo::{Entry, Memo};
use crate::discover::terraform::module::Module;
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::value::{Data, Members, Type, Value, member};
use crate::discover::text;
use crate::source::Span;

impl Evaluator<'_, '_> {
    pub fn reference(
        &mut self,
        root: &str,
        steps: &[Step],
        span: &Span,
        scope: &Scope,
    ) -> Outcome<Value> {
        let instance = scope.instance.ok_or(Stop::Unknown)?;
        let name_at = |place: usize| steps.get(place).and_then(Step::key).ok_or(Stop::Unknown);
        let (module, name, own) = (&instance.module, name_at(0)?, &Scope::of(instance));
        let find = |kind, labels: &[&str]| {
            let block = module.find(kind, labels);
            block
                .filter(|block| module.is_settled(block))
                .ok_or(Stop::Unknown)
        };
        self.check_name(root, steps, span, module);
        let address = format!("{root}.{name}");
        let value = match (root, name.as_str()) {
            ("path", "module") => Data::string(&instance.folder, span).at(span),
            ("path", "root") => Data::string(".", span).at(span),
            ("local", _) => {
                let local = module.local(&name).ok_or(Stop::Unknown)?;
                self.remembered(&instance.memo, address, |this| this.value(local, own))
            }
            ("var", _) => self.variable(&name, span, instance),
            ("each", "key") => self.each(scope)?.0,
            ("each", "value") => self.each(scope)?.1,
            ("module", _) => {
                return self.attribute(find("module", &[&name])?, &steps[1..], span, own);
            }
            ("data", _) => {
                return self.attribute(
                    find("data", &[&name, &name_at(1)?])?,
                    &steps[2..],
                    span,
                    own,
                );
            }
            ("cloudinit_config" | "template_file" | "local_file" | "local_sensitive_file", _) => {
                return self.attribute(find("resource", &[root, &name])?, &steps[1..], span, own);
            }
            // A resource has each attribute of its schema, so this cannot fail.
            _ if matches!(steps, [_] | [_, Step::Attribute(_)]) => {
                return Ok(Data::UNKNOWN.at(span));
            }
            _ => return Err(Stop::Unknown),
        };
        self.follow(value, &steps[1..])
    }

    /// Another tool may add files to a module, so only a name that is near to one of the module's own is taken for a slip.
    fn check_name(&mut self, root: &str, steps: &[Step], span: &Span, module: &Module) {
        let (kind, count) = match root {
            "var" => ("variable", 1),
            "data" => ("data", 2),
            _ => return,
        };
        let Some(labels) = steps
            .iter()
            .take(count)
            .map(Step::key)
            .collect::<Option<Vec<_>>>()
        else {
            return;
        };
        if module
            .find(kind, &Vec::from_iter(labels.iter().map(String::as_str)))
            .is_some()
            || self.context.budget.spend_values(module.len()).is_err()
        {
            return;
        }
        let (written, declared) = (labels.join("."), module.addresses(kind));
        let is_near = |own: &&String| {
            let letters = |name: &str| {
                name.replace(|c: char| c.is_ascii_digit(), "")
                    .replace("template_cloudinit", "cloudinit")
            };
            own.replace("template_cloudinit", "cloudinit")
                == written.replace("template_cloudinit", "cloudinit")
                || (wording::is_slip(&written, own) && letters(own) != letters(&written))
        };
        if let Some(near) = declared.iter().find(is_near) {
            let message = format!(
                "this module has no {}, so Terraform refuses it",
                quote(&format!("{root}.{written}"))
            );
            self.traces
                .problems
                .add(
                    &rules::HOST_VARIABLE,
                    span,
                    message,
                    format!("did you mean `{root}.{near}`?"),
                )
                .likely();
        }
    }

    pub fn remembered(
        &mut self,
        memo: &Rc<Memo>,
        address: String,
        work: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Some(entry) = memo.get(&address)
            && !(self.awakening.is_some() && entry.has_dormant_text())
        {
            return self.recall(entry);
        }
        let key = (Rc::as_ptr(memo), address, self.may_choose);
        if let Some((_, entry)) = self.guessed.get(&key) {
            self.guesses += 1;
            return self.recall(entry.clone());
        }
        let (guesses, outer) = (self.guesses, std::mem::take(&mut self.traces));
        let deepest = std::mem::replace(&mut self.deepest, self.depth);
        let value = work(self);
        let height = self.deepest - self.depth;
        self.deepest = self.deepest.max(deepest);
        let entry = Entry::new(value, std::mem::replace(&mut self.traces, outer), height);
        if self.guesses == guesses {
            memo.insert(key.1, entry.clone());
        } else {
            self.guessed.insert(key, (memo.clone(), entry.clone()));
        }
        entry.used_by(&mut self.traces)
    }

    /// It counts as deep as it did at first, or values could be built on each other until the stack overflows.
    fn recall(&mut self, entry: Entry) -> Value {
        let is_within_limit = self.reach(self.depth + entry.height);
        let value = entry.used_by(&mut self.traces);
        if is_within_limit {
            value
        } else {
            Data::UNKNOWN.at(&value.span)
        }
    }

    /// Of one instance of a module call or a data source.
    pub fn exported(
        &mut self,
        block: &Block,
        name: &str,
        span: &Span,
        scope: &Scope,
    ) -> Outcome<Value> {
        if block.kind == "module" {
            let memo = &scope.instance.ok_or(Stop::Unknown)?.memo;
            let address = format!("module.{}[{:?}].{name}", block.label(0), scope.key);
            let output = |this: &mut Self| {
                this.output(block, name, scope)
                    .unwrap_or(Data::UNKNOWN.at(span))
            };
            let value = self.remembered(memo, address, output);
            // It may have no such output.
            return if value.is_unknown() {
                Err(Stop::Unknown)
            } else {
                Ok(value)
            };
        }
        if block.kind == "resource" && block.label(0).starts_with("local_") {
            return Ok(match (name, block.get(name)) {
                ("content", Some(content)) => self.value(content, scope),
                _ => Data::UNKNOWN.at(span),
            });
        }
        if block.label(0) == "local_file" && name == "content" {
            let path = self.value(block.get("filename").ok_or(Stop::Unknown)?, scope);
            return Ok(self.read_file("file", &[path], span)?.at(span));
        }
        if name != "rendered" {
            return Err(Stop::Unknown);
        }
        Ok(self.settled(|this| {
            let rendered = this.rendered(block, span, scope);
            this.or_unknown(rendered, Type::String).at(span)
        }))
    }

    fn output(&mut self, call: &Block, name: &str, scope: &Scope) -> Option<Value> {
        let instance = self.called(call, scope).ok()?;
        let output = instance.module.find("output", &[name])?;
        let value = output.get("value")?;
        instance
            .module
            .is_settled(output)
            .then(|| self.value(value, &Scope::of(&instance)))
    }

    /// Before 0.12, Terraform took a map written as a block. It is empty if there is no such block.
    fn block_as_map(&mut self, outer: &Block, name: &str, span: &Span, scope: &Scope) -> Value {
        let mut members = Members::new();
        for block in outer.blocks.iter().filter(|block| block.kind == name) {
            for (key, expr) in &block.attributes {
                members.extend([member(text::filled(key, span), self.value(expr, scope))]);
            }
        }
        Data::object(members).at(span)
    }

    fn rendered(&mut self, source: &Block, span: &Span, scope: &Scope) -> Outcome<Data> {
        let mut setting = |name| source.get(name).map(|expr| self.value(expr, scope));
        match source.label(0) {
            "cloudinit_config" | "template_cloudinit_config" => {
                let [gzip, base64] = ["gzip", "base64_encode"].map(|name| match setting(name) {
                    Some(value) if !value.is_null() => value.to_bool().ok(),
                    _ => Some(true),
                });
                let mut data = Data::Message(message::least_text(source, scope, self).into());
                // Nothing may be said of an encoding that is not known.
                let Some((gzip, base64)) = gzip.zip(base64) else {
                    return Ok(Data::Elsewhere);
                };
                if gzip {
                    data = Data::Gzip(Rc::new(data.at(span)));
                }
                if base64 {
                    data = Data::Base64(Rc::new(data.at(span)));
                }
                Ok(data)
            }
            "ct_config" => Ok(Data::Message(Rc::default())),
            "template_file" => {
                let Some(Data::Text(template)) = setting("template").map(|value| value.data) else {
                    return Err(Stop::Unknown);
                };
                let variables = setting("vars")
                    .unwrap_or_else(|| self.block_as_map(source, "vars", span, scope));
                // The provider takes only strings.
                let strings = Type::Map(Type::String.into());
                let variables = convert(&variables, &strings, &mut self.context.budget)
                    .unwrap_or(Data::UNKNOWN.at(span));
                let rendered = self.render_file(&template, &variables);
                // As a resource it is from before 0.12, when `%{` was plain text.
                if source.kind == "resource" {
                    self.traces
                        .problems
                        .retain(|found| !found.span.bytes().starts_with(b"%{"));
                }
                rendered
            }
            _ => Err(Stop::Unknown),
        }
    }
}
