//! Works out expressions as far as the files of a module say. The rest is not known.
//!
//! Each file adds one kind of expression to the `Evaluator`.

mod conditions;
pub mod dormant;
mod files;
mod instances;
mod loops;
pub mod message;
mod references;
mod scope;
mod templates;
mod traversal;
mod variables;

pub use instances::Unfollowed;
pub use scope::{Instance, Scope};

use hcl_edit::Span as _;
use hcl_edit::expr::{
    BinaryOp, BinaryOperator, Expression, FuncCall, Object, ObjectKey, UnaryOp, UnaryOperator,
};

use super::block::Expr;
use super::memo::{self, Traces};
use super::modules::Modules;
use super::number::Number;
use super::outcome::{Outcome, Stop, all};
use super::value::{Data, Type, Value, member};
use super::{functions, operators, unicode};
use crate::discover::context::Context;
use crate::source::{Span, Src};
use crate::syntax::doc::{self, Node};
use crate::syntax::template::Choices;
use crate::syntax::template::terraform::Form;

/// Deeper than this, as in a circle of locals, a value is not known.
const DEEPEST: usize = 96;

/// Whether Terraform raises an error in an expression. The worst fate of its parts is that of the whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorRisk {
    Succeeds,
    /// It has a part that is not known. We take it to succeed, except where `try` or `can` asks.
    MayFail,
    Undecided,
    Fails,
}

impl From<Stop> for ErrorRisk {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Unknown => Self::MayFail,
            Stop::Undecided => Self::Undecided,
            Stop::Fails => Self::Fails,
        }
    }
}

pub struct Evaluator<'a, 'b> {
    pub context: &'a mut Context<'b>,
    modules: &'a Modules,
    pub choices: Choices,
    pub traces: Traces,
    /// It is there while dormant text is being read.
    pub awakening: Option<dormant::Awakening>,
    /// The block is turned off, and is read as if it were not. So then are the blocks that it uses.
    pub is_turned_off: bool,
    /// An arm that is not taken is evaluated only for its type, and makes no variants.
    may_choose: bool,
    /// How often a value came to rest on the variant, or on the place of its use.
    guesses: usize,
    guessed: memo::Guessed,
    has_guessed_a_file: bool,
    risk: ErrorRisk,
    depth: usize,
    deepest: usize,
}

impl<'a, 'b> Evaluator<'a, 'b> {
    pub fn new(context: &'a mut Context<'b>, modules: &'a Modules) -> Self {
        Self {
            context,
            modules,
            choices: Choices::default(),
            traces: Traces::default(),
            awakening: None,
            is_turned_off: false,
            may_choose: true,
            guesses: 0,
            guessed: memo::Guessed::new(),
            has_guessed_a_file: false,
            risk: ErrorRisk::Succeeds,
            depth: 0,
            deepest: 0,
        }
    }

    /// Moves on to the next variant, if there is one.
    pub fn advance(&mut self) -> bool {
        self.guessed.clear();
        self.choices.advance()
    }

    /// Of a whole argument. If Terraform raises an error in it, it is not known, and no `try` further out catches that.
    pub fn value(&mut self, expr: &Expr, scope: &Scope) -> Value {
        self.settled(|this| match expr {
            Expr::Native(source, expression) => this.native(source, expression, scope),
            Expr::Json(node) => this.json(node, scope),
        })
    }

    pub fn settled(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let (value, risk) = self.attempt(work);
        // Text with a hole in the place of the error is not known either, and the rest of it can be checked.
        if risk >= ErrorRisk::Undecided && !value.has_holes() {
            return Data::UNKNOWN.at(&value.span);
        }
        value
    }

    /// Keeps the fate of `work` from the expression around it.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, ErrorRisk) {
        let outer = std::mem::replace(&mut self.risk, ErrorRisk::Succeeds);
        let result = work(self);
        (result, std::mem::replace(&mut self.risk, outer))
    }

    fn raise_risk(&mut self, risk: impl Into<ErrorRisk>) {
        self.risk = self.risk.max(risk.into());
    }

    /// As in Terraform, evaluation goes on past an error, with a value that is not known.
    fn or_unknown(&mut self, outcome: Outcome<Data>, of_type: Type) -> Data {
        outcome.unwrap_or_else(|stop| {
            self.raise_risk(stop);
            Data::Unknown(of_type)
        })
    }

    pub fn was_too_deep(&self) -> bool {
        self.deepest > DEEPEST
    }

    /// Whether this depth is within the limit.
    fn reach(&mut self, depth: usize) -> bool {
        self.deepest = self.deepest.max(depth);
        self.guesses += usize::from(depth > DEEPEST);
        depth <= DEEPEST
    }

    fn guarded(&mut self, span: &Span, work: impl FnOnce(&mut Self) -> Outcome<Data>) -> Value {
        if !self.reach(self.depth) || self.context.budget.spend_values(1).is_err() {
            self.guesses += 1;
            self.raise_risk(ErrorRisk::MayFail);
            return Data::UNKNOWN.at(span);
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        // Another file has a budget of its own, and must not be left with what this one could not afford.
        self.guesses += usize::from(self.context.budget.is_spent());
        let has_failed = matches!(outcome, Err(Stop::Fails));
        let of_type = if has_failed { Type::Any } else { Type::Unknown };
        self.or_unknown(outcome, of_type).at(span)
    }

    fn json(&mut self, node: &Node, scope: &Scope) -> Value {
        self.guarded(&node.span, |this| match &node.value {
            doc::Value::List(items) => Ok(Data::tuple(Vec::from_iter(
                items.iter().map(|item| this.json(item, scope)),
            ))),
            doc::Value::Map(entries) => {
                let pairs = entries
                    .iter()
                    .map(|entry| (this.json(&entry.key, scope), this.json(&entry.value, scope)));
                object_of(pairs.collect())
            }
            doc::Value::Str(_) => {
                let text = node.content().ok_or(Stop::Unknown)?;
                this.template(&text.whole(), Form::Lines, scope)
                    .or(Err(Stop::Unknown))
            }
            _ => Ok(Value::from_json(node).data),
        })
    }

    fn native(&mut self, source: &Src, expression: &Expression, scope: &Scope) -> Value {
        let span = source.span(expression.span().unwrap_or_default());
        self.guarded(&span, |this| this.data(&span, expression, scope))
    }

    fn data(&mut self, span: &Span, expression: &Expression, scope: &Scope) -> Outcome<Data> {
        let source = &span.source;
        match expression {
            Expression::Null(_) => Ok(Data::NULL),
            Expression::Bool(flag) => Ok(Data::Bool(*flag.value())),
            // hcl-edit's own number is a float of 64 bits.
            Expression::Number(_) => {
                let number = Number::parse(&span.text().replace([' ', '\t'], ""));
                Ok(number.map_or(Data::Unknown(Type::Number), Data::Number))
            }
            Expression::String(_) | Expression::StringTemplate(_) => self.quoted(span, scope),
            Expression::HeredocTemplate(_) => self.heredoc(span, scope),
            Expression::Array(items) => {
                let items = items.iter().map(|item| self.native(source, item, scope));
                Ok(Data::tuple(Vec::from_iter(items)))
            }
            Expression::Object(object) => self.object(source, object, scope),
            Expression::Parenthesis(inner) => Ok(self.native(source, inner.inner(), scope).data),
            Expression::Variable(name) => Ok(scope.get(name).ok_or(Stop::Unknown)?.data.clone()),
            Expression::Conditional(choice) => self.conditional(source, choice, scope),
            Expression::UnaryOp(operation) => Ok(self.unary(source, operation, scope)),
            Expression::BinaryOp(operation) => Ok(self.binary(source, operation, scope)),
            Expression::FuncCall(call) if call.name.namespace.is_empty() => {
                self.call(call, span, scope)
            }
            Expression::Traversal(path) => self.traverse(span, path, scope),
            Expression::ForExpr(each) => self.collect(source, each, scope),
            _ => Err(Stop::Unknown),
        }
    }

    fn object(&mut self, source: &Src, object: &Object, scope: &Scope) -> Outcome<Data> {
        let mut pairs = Vec::new();
        for (key, value) in object.iter() {
            let key = match key {
                ObjectKey::Ident(_) | ObjectKey::Expression(Expression::Null(_)) => {
                    let name = source.span(key.span().ok_or(Stop::Unknown)?);
                    Data::Text(name.to_source()).at(&name)
                }
                ObjectKey::Expression(key) => self.native(source, key, scope),
            };
            pairs.push((key, self.native(source, value.expr(), scope)));
        }
        object_of(pairs)
    }

    fn unary(&mut self, source: &Src, operation: &UnaryOp, scope: &Scope) -> Data {
        let operand = self.native(source, &operation.expr, scope);
        if *operation.operator.value() == UnaryOperator::Not {
            let opposite = operand.to_bool().map(|flag| Data::Bool(!flag));
            return self.or_unknown(opposite, Type::Bool);
        }
        let negative = operand.to_number().and_then(|number| number.negated());
        self.or_unknown(negative.map(Data::Number), Type::Number)
    }

    fn binary(&mut self, source: &Src, operation: &BinaryOp, scope: &Scope) -> Data {
        let operator = *operation.operator.value();
        let [left, right] = [&operation.lhs_expr, &operation.rhs_expr]
            .map(|side| self.attempt(|this| this.native(source, side, scope)));
        let outcome = if matches!(operator, BinaryOperator::And | BinaryOperator::Or) {
            self.logical(operator == BinaryOperator::Or, [left, right])
        } else {
            let risk = left.1.max(right.1);
            self.raise_risk(risk);
            match risk {
                ErrorRisk::Fails => Err(Stop::Fails),
                _ => operators::operate(&left.0, operator, &right.0, &mut self.context.budget),
            }
        };
        self.or_unknown(outcome, operators::result_type(operator))
    }

    fn call(&mut self, call: &FuncCall, span: &Span, scope: &Scope) -> Outcome<Data> {
        let name = call.name.name.as_str();
        match name {
            "try" | "can" if call.args.expand_final() => return Err(Stop::Unknown),
            "try" => return self.first_success(&span.source, call, scope),
            "can" => return self.succeeds(&span.source, call, scope),
            _ => {}
        }
        let sensitive_uses = self.traces.sensitive_uses;
        let (outcome, risk) = self.attempt(|this| {
            let arguments = this.arguments(&span.source, call, scope)?;
            for argument in functions::converted_arguments(name, &arguments) {
                this.doubt_conversion(argument)?;
            }
            match (name, &arguments[..]) {
                ("file" | "filebase64" | "templatefile", _) => {
                    this.read_file(name, &arguments, span)
                }
                ("fileset", [folder, pattern]) => this.file_set(folder, pattern, span),
                ("get_terragrunt_dir", []) => Ok(Data::string(".", span)),
                ("templatestring", [template, variables]) => {
                    this.render_file(&template.to_text()?, variables)
                }
                ("coalesce", _) => this.coalesce(&arguments),
                ("coalescelist", _) => this.coalesce_lists(&arguments),
                _ => functions::call(name, &arguments, span, &mut this.context.budget),
            }
        });
        self.raise_risk(risk);
        let result = match outcome {
            Ok(Data::Text(text)) => Data::Text(unicode::normalized(text)),
            Err(Stop::Unknown) => self.or_unknown(outcome, functions::result_type(name)),
            other => other?,
        };
        let result = result.at(span);
        // Any other function leaves a secret's own words in its result.
        let respells_secret = matches!(name, "base64decode" | "replace")
            && self.traces.sensitive_uses > sensitive_uses
            && !result.is_document();
        if name == "sensitive" || respells_secret {
            self.traces.hide(&result);
        }
        // The rest of a document can still be checked.
        if risk == ErrorRisk::Fails
            && !(self.may_choose && result.is_document() && result.has_holes())
        {
            return Err(Stop::Fails);
        }
        Ok(result.data)
    }

    fn arguments(&mut self, source: &Src, call: &FuncCall, scope: &Scope) -> Outcome<Vec<Value>> {
        let arguments = call
            .args
            .iter()
            .map(|argument| self.native(source, argument, scope));
        let mut arguments: Vec<Value> = arguments.collect();
        if call.args.expand_final() {
            let last = arguments.pop().ok_or(Stop::Unknown)?;
            self.context.budget.spend_values(last.count())?;
            arguments.extend_from_slice(last.to_items()?.0);
        }
        if arguments
            .iter()
            .any(|argument| argument.is_unknown() || argument.has_holes())
        {
            self.raise_risk(ErrorRisk::MayFail);
        }
        Ok(arguments)
    }
}

/// Of two members with one key, the later wins.
fn object_of(pairs: Vec<(Value, Value)>) -> Outcome<Data> {
    all(pairs.iter().map(|(key, _)| key.to_known_string()))?;
    let members = pairs
        .into_iter()
        .map(|(key, value)| member(key.text(), value));
    Ok(Data::object(members.collect()))
}
