//! Works out expressions as far as the files of a module say. The rest is not known.

mod files;
pub mod message;
mod references;

use std::rc::Rc;

use hcl_edit::Span as _;
use hcl_edit::expr::{
    Expression, ForExpr, FuncCall, ObjectKey, Traversal, TraversalOperator, UnaryOperator,
};

use super::functions;
use super::module::{Block, Expr, Module, Modules};
use super::template::{self, Element, Form};
use super::value::{Data, Members, Value};
use crate::doc::{self, Node};
use crate::host::choices::Choices;
use crate::host::site::Context;
use crate::host::text;
use crate::source::{Span, Src};
use references::Step;

/// Deeper than this, as in a circle of locals, a value is not known.
const DEEPEST: usize = 96;

#[derive(Clone, Default)]
pub struct Scope<'a> {
    /// `None` in a template file, which sees only its own variables.
    pub module: Option<&'a Module>,
    /// The block that calls this module, and its scope.
    pub caller: Option<(&'a Block, &'a Scope<'a>)>,
    /// The block that `each` belongs to, and the key of its instance if one was named.
    pub block: Option<&'a Block>,
    pub key: Option<String>,
    pub names: Vec<(String, Value)>,
}

impl<'a> Scope<'a> {
    pub fn of(module: &'a Module, caller: Option<(&'a Block, &'a Scope<'a>)>) -> Self {
        Self {
            module: Some(module),
            caller,
            ..Self::default()
        }
    }

    pub fn inside(&self, block: &'a Block) -> Self {
        Self {
            block: Some(block),
            ..self.clone()
        }
    }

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
    modules: &'a Modules,
    pub choices: Choices,
    has_guessed_a_file: bool,
    depth: usize,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    pub fn new(context: &'a mut Context<'b>, modules: &'a Modules) -> Self {
        Self {
            context,
            modules,
            has_guessed_a_file: false,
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
            Expression::UnaryOp(minus) => Data::Number(
                self.native(source, &minus.expr, scope)
                    .number()?
                    .checked_neg()?,
            ),
            Expression::BinaryOp(both) => functions::operate(
                &self.native(source, &both.lhs_expr, scope),
                *both.operator.value(),
                &self.native(source, &both.rhs_expr, scope),
            )?,
            Expression::FuncCall(call) if call.name.namespace.is_empty() => {
                self.call(call, span, scope)?
            }
            Expression::Traversal(path) => self.traverse(span, path, scope)?,
            Expression::ForExpr(each) => self.collect(span, each, scope)?,
            _ => return None,
        })
    }

    fn call(&mut self, call: &FuncCall, span: &Span, scope: &Scope) -> Option<Data> {
        let mut arguments: Vec<Value> = call
            .args
            .iter()
            .map(|argument| self.native(&span.source, argument, scope))
            .collect();
        if call.args.expand_final() {
            let last = arguments.pop()?;
            arguments.extend_from_slice(last.items()?);
        }
        match (call.name.name.as_str(), &arguments[..]) {
            (name @ ("file" | "filebase64" | "templatefile"), _) => {
                self.read_file(name, &arguments, span)
            }
            ("templatestring", [template, variables]) => {
                self.render_file(&template.text(), variables)
            }
            ("try", _) => self.first_usable(&arguments, |value| {
                matches!(value.data, Data::Absent | Data::Missing(_))
            }),
            ("coalesce" | "coalescelist", _) => self.first_usable(&arguments, Value::is_hollow),
            (name, _) => functions::call(name, &arguments, span, &mut self.context.budget),
        }
    }

    /// A value that is not known may give way to a later one. That is worth a variant only for a whole document.
    fn first_usable(&mut self, values: &[Value], is_unusable: fn(&Value) -> bool) -> Option<Data> {
        for (index, value) in values
            .iter()
            .enumerate()
            .filter(|(_, value)| !is_unusable(value))
        {
            let may_give_way = matches!(value.data, Data::Unknown)
                && values[index + 1..].iter().any(Value::is_document);
            if !may_give_way || self.choices.holds(&value.span.text()) {
                return Some(value.data.clone());
            }
        }
        None
    }

    fn collect(&mut self, span: &Span, each: &ForExpr, scope: &Scope) -> Option<Data> {
        let source = &span.source;
        let names = each.intro.key_var.iter().chain([&each.intro.value_var]);
        let names: Vec<String> = names.map(|name| name.as_str().into()).collect();
        let collection = self.native(source, &each.intro.collection_expr, scope);
        let Some(pairs) = collection.pairs() else {
            let any = self.native(
                source,
                &each.value_expr,
                &scope.with(&names, collection.any_pair()),
            );
            return (!each.grouping).then(|| Data::Each(Rc::new(any)));
        };
        let (mut items, mut members) = (Vec::new(), Members::new());
        for pair in pairs {
            self.context
                .budget
                .spend_values(scope.names.len() + 1)
                .ok()?;
            let inner = scope.with(&names, pair);
            if let Some(filter) = &each.cond
                && !self.native(source, &filter.expr, &inner).truth()?
            {
                continue;
            }
            let value = self.native(source, &each.value_expr, &inner);
            match each
                .key_expr
                .as_ref()
                .map(|key| self.native(source, key, &inner))
            {
                Some(key) => drop(members.insert(key.known_text()?, (key.text(), value))),
                None => items.push(value),
            }
        }
        match each.key_expr {
            _ if each.grouping => None,
            Some(_) => Some(Data::Map(Rc::new(members))),
            None => Some(Data::List(items.into())),
        }
    }

    fn traverse(&mut self, span: &Span, path: &Traversal, scope: &Scope) -> Option<Data> {
        let mut step = |operator: &TraversalOperator| match operator {
            TraversalOperator::GetAttr(name) => Step::Key(name.as_str().into()),
            TraversalOperator::LegacyIndex(index) => Step::Key(index.value().to_string()),
            TraversalOperator::Index(index) => {
                let index = self.native(&span.source, index, scope);
                index
                    .known_text()
                    .map_or_else(|| Step::Open(index.span.text().into()), Step::Key)
            }
            _ => Step::Splat,
        };
        let steps: Vec<Step> = path
            .operators
            .iter()
            .map(|operator| step(operator.value()))
            .collect();
        let value = match &path.expr {
            Expression::Variable(root)
                if scope.names.iter().all(|(name, _)| name != root.as_str()) =>
            {
                self.reference(root.as_str(), &steps, span, scope)
            }
            other => {
                let start = self.native(&span.source, other, scope);
                self.follow(start, &steps)
            }
        };
        Some(value?.data)
    }

    fn holds(&mut self, condition: &Value) -> bool {
        condition.truth().unwrap_or_else(|| {
            self.choices
                .holds(condition.span.text().trim_matches(['(', ')', ' ']))
        })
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
                    let collection = self
                        .inline(collection, scope)
                        .ok_or_else(|| collection.clone())?;
                    // A collection that is not known is gone through once.
                    for pair in collection
                        .pairs()
                        .unwrap_or_else(|| vec![collection.any_pair()])
                    {
                        self.render(body, &scope.with(names, pair), pieces)?;
                    }
                }
            }
        }
        Ok(())
    }
}
