//! Works out expressions as far as the files of a module say. The rest is not known.

use std::rc::Rc;

use hcl_edit::Span as _;
use hcl_edit::expr::{
    BinaryOperator, Expression, ForExpr, ObjectKey, Traversal, TraversalOperator, UnaryOperator,
};

use super::module::{Block, Expr, Module};
use super::template::{self, Element, Form};
use super::value::{Data, Members, Value};
use super::{functions, mistakes};
use crate::doc::{self, Node};
use crate::host::choices::Choices;
use crate::host::site::Context;
use crate::host::text;
use crate::source::{Span, Src};

/// Deeper than this, as in a circle of locals, a value is not known.
const DEEPEST: usize = 96;

#[derive(Clone)]
pub struct Scope<'a> {
    /// `None` in a template file, which sees only its own variables.
    pub module: Option<&'a Module>,
    /// The block that calls this module, and its scope.
    pub caller: Option<(&'a Block, &'a Scope<'a>)>,
    pub names: Vec<(String, Value)>,
}

impl Scope<'_> {
    fn with(&self, names: &[String], (key, value): (Value, Value)) -> Self {
        let mut inner = self.clone();
        inner
            .names
            .extend(names.iter().rev().cloned().zip([value, key]));
        inner
    }
}

pub struct Evaluator<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub choices: Choices,
    depth: usize,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    pub fn new(context: &'a mut Context<'b>) -> Self {
        Self {
            context,
            choices: Choices::default(),
            depth: 0,
        }
    }

    pub fn value(&mut self, expr: &Expr, scope: &Scope) -> Value {
        match expr {
            Expr::Native(source, expression) => self.native(source, expression, scope),
            Expr::Json(node) => self.guarded(&node.span, |this| this.json(node, scope)),
        }
    }

    fn guarded(&mut self, span: &Span, work: impl FnOnce(&mut Self) -> Option<Data>) -> Value {
        if self.depth > DEEPEST || self.context.budget.spend_values(1).is_err() {
            return Data::Unknown.at(span);
        }
        self.depth += 1;
        let data = work(self);
        self.depth -= 1;
        data.unwrap_or(Data::Unknown).at(span)
    }

    fn json(&mut self, node: &Node, scope: &Scope) -> Option<Data> {
        let mut inner = |node: &Node| self.value(&Expr::Json(node.clone()), scope);
        Some(match &node.value {
            doc::Value::Null => Data::Null,
            doc::Value::Bool(flag) => Data::Bool(*flag),
            doc::Value::Int(number) => Data::Number(*number),
            doc::Value::List(items) => Data::List(items.iter().map(inner).collect()),
            doc::Value::Map(entries) => Data::Map(Rc::new(
                entries
                    .iter()
                    .map(|entry| {
                        Some((
                            entry.name().into(),
                            (entry.key.content()?, inner(&entry.value)),
                        ))
                    })
                    .collect::<Option<_>>()?,
            )),
            _ => {
                return self
                    .template(&node.content()?.whole(), Form::Lines, scope)
                    .ok();
            }
        })
    }

    fn native(&mut self, source: &Src, expression: &Expression, scope: &Scope) -> Value {
        let span = source.span(expression.span().unwrap_or_default());
        self.guarded(&span, |this| this.data(&span, expression, scope))
    }

    fn data(&mut self, span: &Span, expression: &Expression, scope: &Scope) -> Option<Data> {
        let source = &span.source;
        Some(match expression {
            Expression::Null(_) => Data::Null,
            Expression::Bool(flag) => Data::Bool(*flag.value()),
            Expression::Number(number) => Data::Number(number.value().as_i64()?),
            Expression::String(_) | Expression::StringTemplate(_) => self
                .template(
                    &span.part(1..span.range().len().checked_sub(1)?),
                    Form::Quoted,
                    scope,
                )
                .ok()?,
            Expression::HeredocTemplate(_) => {
                let written = span.bytes().trim_ascii_end();
                let body =
                    memchr::memchr(b'\n', written)? + 1..memchr::memrchr(b'\n', written)? + 1;
                self.template(
                    &span.part(body),
                    if written.starts_with(b"<<-") {
                        Form::Indented
                    } else {
                        Form::Lines
                    },
                    scope,
                )
                .ok()?
            }
            Expression::Array(items) => Data::List(
                items
                    .iter()
                    .map(|item| self.native(source, item, scope))
                    .collect(),
            ),
            Expression::Object(object) => {
                let mut members = Members::new();
                for (key, value) in object.iter() {
                    let key = match key {
                        ObjectKey::Ident(name) => source.span(name.span()?).to_source(),
                        ObjectKey::Expression(key) => self.native(source, key, scope).text(),
                    };
                    if !key.holes().is_empty() {
                        return None;
                    }
                    members.insert(
                        key.whole().text().into_owned(),
                        (key.clone(), self.native(source, value.expr(), scope)),
                    );
                }
                Data::Map(Rc::new(members))
            }
            Expression::Parenthesis(inner) => self.native(source, inner.inner(), scope).data,
            Expression::Variable(name) => scope
                .names
                .iter()
                .rfind(|(known, _)| known == name.as_str())?
                .1
                .data
                .clone(),
            Expression::Conditional(choice) => {
                let condition = self.native(source, &choice.cond_expr, scope);
                let arm = if self.holds(&condition) {
                    &choice.true_expr
                } else {
                    &choice.false_expr
                };
                self.native(source, arm, scope).data
            }
            Expression::UnaryOp(not) if *not.operator.value() == UnaryOperator::Not => {
                Data::Bool(!self.native(source, &not.expr, scope).truth()?)
            }
            Expression::BinaryOp(both) => compare(
                &self.native(source, &both.lhs_expr, scope),
                *both.operator.value(),
                &self.native(source, &both.rhs_expr, scope),
            )?,
            Expression::FuncCall(call)
                if call.name.namespace.is_empty() && !call.args.expand_final() =>
            {
                let arguments: Vec<Value> = call
                    .args
                    .iter()
                    .map(|argument| self.native(source, argument, scope))
                    .collect();
                self.call(call.name.name.as_str(), &arguments, span)?
            }
            Expression::Traversal(path) => self.traverse(span, path, scope)?,
            Expression::ForExpr(each) if each.key_expr.is_none() => {
                self.list_for(source, each, scope)?
            }
            _ => return None,
        })
    }

    fn holds(&mut self, condition: &Value) -> bool {
        condition.truth().unwrap_or_else(|| {
            self.choices
                .holds(condition.span.text().trim_matches(['(', ')', ' ']))
        })
    }

    fn list_for(&mut self, source: &Src, each: &ForExpr, scope: &Scope) -> Option<Data> {
        let names: Vec<String> = each
            .intro
            .key_var
            .iter()
            .chain([&each.intro.value_var])
            .map(|name| name.as_str().into())
            .collect();
        let mut items = Vec::new();
        for pair in self
            .native(source, &each.intro.collection_expr, scope)
            .pairs()?
        {
            let inner = scope.with(&names, pair);
            if let Some(filter) = &each.cond
                && !self.native(source, &filter.expr, &inner).truth()?
            {
                continue;
            }
            items.push(self.native(source, &each.value_expr, &inner));
        }
        Some(Data::List(items.into()))
    }

    fn traverse(&mut self, span: &Span, path: &Traversal, scope: &Scope) -> Option<Data> {
        let mut steps = Vec::new();
        for operator in &path.operators {
            steps.push(match operator.value() {
                TraversalOperator::GetAttr(name) => Some(name.as_str().to_owned()),
                TraversalOperator::LegacyIndex(index) => Some(index.value().to_string()),
                TraversalOperator::Index(index) => {
                    self.native(&span.source, index, scope).known_text()
                }
                _ => None,
            });
        }
        let (start, rest) = match &path.expr {
            Expression::Variable(root)
                if scope.names.iter().all(|(name, _)| name != root.as_str()) =>
            {
                self.reference(root.as_str(), &steps, span, scope)?
            }
            other => (self.native(&span.source, other, scope), &steps[..]),
        };
        Some(
            rest.iter()
                .try_fold(start, |value, step| value.member(step.as_deref()?))?
                .data,
        )
    }

    /// What the first steps name in the module, and the steps that are left.
    fn reference<'s>(
        &mut self,
        root: &str,
        steps: &'s [Option<String>],
        span: &Span,
        scope: &Scope,
    ) -> Option<(Value, &'s [Option<String>])> {
        let (module, name) = (scope.module?, steps.first()?.as_deref()?);
        let own = &Scope {
            names: Vec::new(),
            ..scope.clone()
        };
        let value = match (root, name) {
            ("path", "module") => Data::Text(text::filled(&module.folder, span)).at(span),
            ("local", _) => self.value(module.local(name)?, own),
            ("var", _) => self.variable(name, span, own)?,
            ("data", _) if steps.last()?.as_deref() == Some("rendered") => {
                return Some((
                    self.rendered(
                        module.find("data", &[name, steps.get(1)?.as_deref()?])?,
                        span,
                        own,
                    )?
                    .at(span),
                    &[],
                ));
            }
            _ => return None,
        };
        Some((value, &steps[1..]))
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
        // An empty default waits for a caller to give the value.
        Some(self.value(module.find("variable", &[name])?.get("default")?, scope))
            .filter(|default| !default.is_hollow())
    }

    fn rendered(&mut self, source: &Block, span: &Span, scope: &Scope) -> Option<Data> {
        let mut setting = |name| source.get(name).map(|expr| self.value(expr, scope));
        match source.label(0) {
            "cloudinit_config" | "template_cloudinit_config" => {
                let [gzip, base64] = ["gzip", "base64_encode"]
                    .map(|name| setting(name).map_or(Some(true), |value| value.truth()));
                let inner = if gzip? {
                    Data::Gzip(Rc::new(Data::Message.at(span)))
                } else {
                    Data::Message
                };
                Some(if base64? {
                    Data::Base64(Rc::new(inner.at(span)))
                } else {
                    inner
                })
            }
            "template_file" => {
                let (template, variables) = (setting("template")?, setting("vars")?);
                let Data::Text(template) = &template.data else {
                    return None;
                };
                self.render_file(template, &variables)
            }
            _ => None,
        }
    }

    fn call(&mut self, name: &str, arguments: &[Value], span: &Span) -> Option<Data> {
        if !matches!(name, "file" | "filebase64" | "templatefile") {
            return functions::call(name, arguments, span, &mut self.context.budget);
        }
        let path = arguments.first()?.known_text()?;
        let Some((resolved, content)) = (self.context.open)(&path) else {
            // Any other path depends on where Terraform is run.
            let is_in_module =
                arguments[0].span.text().contains("path.module") && !path.contains("..");
            return is_in_module.then(|| Data::Missing(path.trim_start_matches("./").into()));
        };
        self.context.budget.spend_bytes(content.len()).ok()?;
        self.context.opened.push(resolved);
        match name {
            "file" => Some(Data::Text(content)),
            "filebase64" => Some(Data::Base64(Rc::new(Data::Text(content).at(span)))),
            _ => self.render_file(&content, arguments.get(1)?),
        }
    }

    pub fn render_file(&mut self, template: &Src, variables: &Value) -> Option<Data> {
        let passed = variables.members();
        if let Some(passed) = passed {
            mistakes::variables(template, passed, &mut self.context.problems);
        }
        let names = passed
            .into_iter()
            .flatten()
            .map(|(name, (_, value))| (name.clone(), value.clone()))
            .collect();
        let rendered = self.template(
            &template.whole(),
            Form::Lines,
            &Scope {
                module: None,
                caller: None,
                names,
            },
        );
        rendered
            .map_err(|marker| mistakes::unreadable(template, &marker, &mut self.context.problems))
            .ok()
    }

    /// The error is a marker that cannot be read.
    fn template(&mut self, text: &Span, form: Form, scope: &Scope) -> Result<Data, Span> {
        let elements = template::parse(text, form)?;
        if let [Element::Value(inside, marker)] = &elements[..] {
            return Ok(self
                .inline(inside, scope)
                .ok_or_else(|| marker.clone())?
                .data);
        }
        let mut pieces = Vec::new();
        self.render(&elements, scope, &mut pieces)?;
        Ok(Data::Text(text::joined(
            text,
            pieces,
            &mut self.context.budget,
        )))
    }

    fn inline(&mut self, written: &Span, scope: &Scope) -> Option<Value> {
        // In brackets, an expression may span lines.
        let [open, close] = ["(", "\n)"].map(|bracket| text::filled(bracket, written).whole());
        let source = text::joined(
            written,
            [open, written.clone(), close],
            &mut self.context.budget,
        );
        let expression = hcl_edit::parser::parse_expr(source.text()?).ok()?;
        Some(self.native(&source, &expression, scope).data.at(written))
    }

    fn render(
        &mut self,
        elements: &[Element],
        scope: &Scope,
        pieces: &mut Vec<Span>,
    ) -> Result<(), Span> {
        for element in elements {
            match element {
                Element::Literal(text) => {
                    self.context
                        .budget
                        .spend_values(1)
                        .map_err(|_| text.clone())?;
                    pieces.push(text.clone())
                }
                Element::Value(inside, marker) => pieces.push(
                    self.inline(inside, scope)
                        .ok_or_else(|| marker.clone())?
                        .data
                        .at(marker)
                        .text()
                        .whole(),
                ),
                Element::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let condition = self
                        .inline(condition, scope)
                        .ok_or_else(|| condition.clone())?;
                    let arm = if self.holds(&condition) {
                        then
                    } else {
                        otherwise
                    };
                    self.render(arm, scope, pieces)?;
                }
                Element::For {
                    names,
                    collection,
                    body,
                } => {
                    let unknown = || Data::Unknown.at(collection);
                    let pairs = self
                        .inline(collection, scope)
                        .ok_or_else(|| collection.clone())?
                        .pairs();
                    // A collection that is not known is gone through once.
                    for pair in pairs.unwrap_or_else(|| vec![(unknown(), unknown())]) {
                        self.render(body, &scope.with(names, pair), pieces)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn compare(left: &Value, operator: BinaryOperator, right: &Value) -> Option<Data> {
    let order = || match (&left.data, &right.data) {
        (Data::Number(left), Data::Number(right)) => Some(left.cmp(right)),
        _ => None,
    };
    Some(Data::Bool(match operator {
        BinaryOperator::Eq => left.equals(right)?,
        BinaryOperator::NotEq => !left.equals(right)?,
        BinaryOperator::And => left.truth()? && right.truth()?,
        BinaryOperator::Or => left.truth()? || right.truth()?,
        BinaryOperator::Greater => order()?.is_gt(),
        BinaryOperator::GreaterEq => order()?.is_ge(),
        BinaryOperator::Less => order()?.is_lt(),
        BinaryOperator::LessEq => order()?.is_le(),
        _ => return None,
    }))
}
