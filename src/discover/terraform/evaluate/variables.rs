//! A variable's value: where it comes from, and its conversion to the declared type.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_edit::expr::{Expression, ObjectKey};

use super::{Evaluator, Instance, Scope};
use crate::discover::terraform::block::{Block, Expr};
use crate::discover::terraform::convert::convert;
use crate::discover::terraform::given;
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::value::{Data, Optional, Type, Value};
use crate::discover::text;
use crate::discover::variables::Given;
use crate::source::{Span, Src};
use crate::syntax::secret;

impl Evaluator<'_, '_> {
    /// `span` is where it is used.
    pub fn variable(&mut self, name: &str, span: &Span, instance: &Instance) -> Value {
        let work = |this: &mut Self| {
            let value = this
                .converted(name, span, instance)
                .unwrap_or(Data::UNKNOWN.at(span));
            if this.is_sensitive(name, &value, instance) {
                this.traces.hide(&value);
            }
            value
        };
        // Text from outside leads back to each of its uses, since it is written nowhere else.
        let given = self.context.variables.values.get(name);
        if instance.caller.is_none()
            && given.is_some_and(|given| !matches!(given, Given::List(_) | Given::Map(_)))
        {
            return work(self);
        }
        self.remembered(&instance.memo, format!("var.{name}"), work)
    }

    /// By its declaration, by its name, or by that of the file that gives it its value.
    fn is_sensitive(&mut self, name: &str, value: &Value, instance: &Instance) -> bool {
        let declaration = instance.module.find("variable", &[name]);
        let mut marks = ["sensitive", "ephemeral"]
            .into_iter()
            .filter_map(|key| declaration?.get(key));
        marks.any(|flag| self.constant(flag).to_bool().unwrap_or(true))
            || secret::may_name_a_secret(name.as_bytes())
            || secret::is_secret_file(value.span.source.file())
    }

    fn converted(&mut self, name: &str, span: &Span, instance: &Instance) -> Outcome<Value> {
        let undeclared = Block::default();
        let declaration = instance
            .module
            .find("variable", &[name])
            .unwrap_or(&undeclared);
        if !instance.module.is_settled(declaration) {
            return Err(Stop::Unknown);
        }
        let declared = self.declared_type(declaration)?;
        let is_nullable = match declaration.get("nullable") {
            Some(flag) => self.constant(flag).to_bool()?,
            None => true,
        };
        // Terraform refuses a default that does not fit even where it is not needed.
        let default = self.default(name, instance)?;
        let value = match self.assigned(name, declared.as_ref(), span, instance)? {
            Some(value) if is_nullable || !value.is_null() => value,
            _ => default.unwrap_or(Data::UNKNOWN.at(span)),
        };
        if value.is_null() && !is_nullable {
            return Err(Stop::Fails);
        }
        convert(
            &value,
            &declared.unwrap_or(Type::Any),
            &mut self.context.budget,
        )
    }

    /// What the caller gives. For the root module, that is the command line, or else its files of values.
    fn assigned(
        &mut self,
        name: &str,
        declared: Option<&Type>,
        span: &Span,
        instance: &Instance,
    ) -> Outcome<Option<Value>> {
        if let Some((call, outer)) = instance.caller {
            return Ok(call.get(name).map(|argument| self.value(argument, outer)));
        }
        match self.context.variables.values.get(name) {
            // As with Terraform's `-var`.
            Some(Given::Argument(text))
                if declared.is_some_and(|declared| !declared.is_primitive()) =>
            {
                let (source, expression) = parse(text::filled(text, span))?;
                Ok(Some(
                    self.constant(&Expr::Native(source, Rc::new(expression))),
                ))
            }
            Some(value) => Ok(Some(given::value(value, span, &mut self.context.budget))),
            None => {
                let values = instance.module.values(self.context).ok_or(Stop::Unknown)?;
                Ok(values.get(name).map(|value| self.constant(value)))
            }
        }
    }

    /// A default is converted again by each override, so it carries the marks of every type that it has had.
    fn default(&mut self, name: &str, instance: &Instance) -> Outcome<Option<Value>> {
        let (mut default, mut declared, mut is_hollow) = (None, Type::Any, false);
        for (place, declaration) in instance.module.declarations(name).into_iter().enumerate() {
            if let Some(own) = self.declared_type(declaration)? {
                // Terraform applies the defaults of the first type to the one that overrides it.
                if place > 0 && (declared.has_defaults() || own.has_defaults()) {
                    return Err(Stop::Undecided);
                }
                declared = own;
            }
            if let Some(written) = declaration.get("default") {
                let value = self.constant(written);
                is_hollow = value.is_hollow();
                default = Some(value);
            }
            let budget = &mut self.context.budget;
            default = default
                .map(|value| convert(&value, &declared, budget))
                .transpose()?;
        }
        // An empty default waits for a caller to give the value.
        let waits = is_hollow && instance.caller.is_none();
        Ok(if waits { None } else { default })
    }

    /// A value that can refer to nothing. In JSON, its strings are no templates.
    pub fn constant(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Json(node) if self.context.budget.spend_values(node.size()).is_ok() => {
                Value::from_json(node)
            }
            _ => self.value(expr, &Scope::default()),
        }
    }

    fn declared_type(&mut self, declaration: &Block) -> Outcome<Option<Type>> {
        let declared = match declaration.get("type") {
            None => return Ok(None),
            Some(Expr::Native(source, expression)) => self.read_type(source, expression),
            Some(Expr::Json(node)) => {
                let (source, expression) = parse(node.content().ok_or(Stop::Fails)?)?;
                self.read_type(&source, &expression)
            }
        };
        declared.map(Some)
    }

    fn read_type(&mut self, source: &Src, expression: &Expression) -> Outcome<Type> {
        self.context.budget.spend_values(1)?;
        let call = match expression {
            Expression::Variable(name) => return named_type(name),
            // Before 0.12, a type was quoted.
            Expression::String(name) => return named_type(name),
            Expression::Parenthesis(inner) => return self.read_type(source, inner.inner()),
            Expression::FuncCall(call) => call,
            _ => return Err(Stop::Fails),
        };
        let mut inner = |expression| self.read_type(source, expression);
        Ok(
            match (
                call.name.name.as_str(),
                &Vec::from_iter(call.args.iter())[..],
            ) {
                ("list", [element]) => Type::List(inner(element)?.into()),
                ("set", [element]) => Type::Set(inner(element)?.into()),
                ("map", [element]) => Type::Map(inner(element)?.into()),
                ("tuple", [Expression::Array(items)]) => {
                    Type::Tuple(items.iter().map(inner).collect::<Outcome<_>>()?)
                }
                ("object", [Expression::Object(attributes)]) => {
                    let mut types = BTreeMap::new();
                    for (key, value) in attributes.iter() {
                        let ObjectKey::Ident(name) = key else {
                            return Err(Stop::Fails);
                        };
                        types.insert(
                            name.as_str().into(),
                            self.read_attribute(source, value.expr())?,
                        );
                    }
                    Type::Object(Rc::new(types))
                }
                _ => return Err(Stop::Fails),
            },
        )
    }

    fn read_attribute(&mut self, source: &Src, expression: &Expression) -> Outcome<Type> {
        let arguments = match expression {
            Expression::FuncCall(call) if call.name.name.as_str() == "optional" => {
                Vec::from_iter(call.args.iter())
            }
            _ => return self.read_type(source, expression),
        };
        let default = match arguments[..] {
            [_] => Data::NULL.at(&source.span(0..0)),
            [_, default] => self.settled(|this| this.native(source, default, &Scope::default())),
            _ => return Err(Stop::Fails),
        };
        let inner = self.read_type(source, arguments[0])?;
        let default = convert(&default, &inner, &mut self.context.budget)?;
        Ok(Type::Optional(Rc::new(Optional { inner, default })))
    }
}

fn named_type(name: &str) -> Outcome<Type> {
    Ok(match name {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "any" => Type::Any,
        "list" => Type::List(Type::Any.into()),
        "map" => Type::Map(Type::Any.into()),
        _ => return Err(Stop::Fails),
    })
}

fn parse(source: Src) -> Outcome<(Src, Expression)> {
    let expression = hcl_edit::parser::parse_expr(source.text().ok_or(Stop::Fails)?);
    Ok((source, expression.or(Err(Stop::Fails))?))
}
