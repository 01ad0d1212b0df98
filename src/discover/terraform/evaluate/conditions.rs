//! The expressions that choose: `? :`, `&&`, `||`, `try`, `can` and `coalesce`.

use hcl_edit::Span as _;
use hcl_edit::expr::{Conditional, Expression, FuncCall};

use super::{ErrorRisk, Evaluator, Scope};
use crate::discover::terraform::collections;
use crate::discover::terraform::convert::convert;
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::types::unify;
use crate::discover::terraform::value::{Data, Type, Value};
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::codec::text::contains;

impl Evaluator<'_, '_> {
    /// Which arm this variant takes of a condition that is not decided.
    pub fn guess(&mut self, condition: &str) -> Outcome<bool> {
        self.guesses += 1;
        if !self.may_choose {
            return Err(Stop::Unknown);
        }
        Ok(self.choices.holds(condition))
    }

    /// The same for any number of arms.
    pub fn pick(&mut self, condition: &str, arms: usize) -> Outcome<usize> {
        self.guesses += 1;
        if !self.may_choose && arms > 1 {
            return Err(Stop::Unknown);
        }
        Ok(self.choices.pick(condition, arms))
    }

    pub fn holds(&mut self, condition: &Value) -> Outcome<bool> {
        match condition.to_bool() {
            Err(Stop::Unknown) => self.guess(condition.span.text().trim_matches(['(', ')', ' '])),
            decided => decided,
        }
    }

    /// Evaluates what is no part of the value: it makes no variants, and its files and mistakes do not count.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, ErrorRisk) {
        let may_choose = std::mem::replace(&mut self.may_choose, false);
        let traces = std::mem::take(&mut self.traces);
        let result = self.attempt(work);
        (self.may_choose, self.traces) = (may_choose, traces);
        result
    }

    /// The arm that is not taken raises no error, but has a say in the type.
    pub fn conditional(
        &mut self,
        source: &Src,
        choice: &Conditional,
        scope: &Scope,
    ) -> Outcome<Data> {
        let (condition, risk) = self.attempt(|this| this.native(source, &choice.cond_expr, scope));
        self.raise_risk(risk);
        let holds = match risk {
            ErrorRisk::Fails => Err(Stop::Fails),
            _ => match condition.to_bool() {
                Ok(holds) if has_prose(source, choice) => {
                    Ok(self.perhaps_awake(&condition.span, holds))
                }
                _ => self.holds(&condition),
            },
        };
        let (taken, other) = match holds {
            Ok(true) => (&choice.true_expr, &choice.false_expr),
            Ok(false) => (&choice.false_expr, &choice.true_expr),
            Err(stop) => {
                self.check_arms(source, choice, scope)?;
                return Ok(self.or_unknown(Err(stop), Type::Unknown));
            }
        };
        let taken = self.native(source, taken, scope);
        let other = self.aside(|this| this.native(source, other, scope));
        let is_guess = condition.to_bool().is_err();
        self.doubt_conversion(&taken)?;
        self.doubt_conversion(&other.0)?;
        let budget = &mut self.context.budget;
        // A variant is a guess anyway, and is worth more than one that is not known.
        if is_guess && Type::of(&other.0, budget)? == Type::Unknown && taken.count() > 0 {
            return Ok(taken.data);
        }
        Ok(unified(taken, other, budget)?.data)
    }

    /// Arms without a common type are an error, whichever is taken.
    fn check_arms(&mut self, source: &Src, choice: &Conditional, scope: &Scope) -> Outcome<()> {
        let arms = [&choice.true_expr, &choice.false_expr];
        let ([first, second], risk) =
            self.aside(|this| arms.map(|arm| this.native(source, arm, scope)));
        let budget = &mut self.context.budget;
        let types = [&Type::of(&first, budget)?, &Type::of(&second, budget)?];
        match unify(&types, budget) {
            Err(Stop::Fails) if risk == ErrorRisk::Succeeds => Err(Stop::Fails),
            Err(Stop::Fails) => Err(Stop::Undecided),
            _ => Ok(()),
        }
    }

    /// A value whose type is not known may not fit where it is converted.
    pub fn doubt_conversion(&mut self, value: &Value) -> Outcome<()> {
        if Type::of(value, &mut self.context.budget)?.contains(&Type::Unknown) {
            self.raise_risk(ErrorRisk::MayFail);
        }
        Ok(())
    }

    /// `decisive` is the operand that settles it: true for `||`, and false for `&&`.
    pub fn logical(&mut self, decisive: bool, sides: [(Value, ErrorRisk); 2]) -> Outcome<Data> {
        let truths = sides.each_ref().map(|(side, risk)| match risk {
            ErrorRisk::Fails => side.to_bool().and(Err(Stop::Unknown)),
            _ => side.to_bool(),
        });
        for ((side, _), truth) in sides.iter().zip(truths) {
            match truth {
                // Releases differ on a null.
                Err(Stop::Fails) if side.is_null() => return Err(Stop::Undecided),
                Err(stop @ (Stop::Fails | Stop::Undecided)) => return Err(stop),
                _ => {}
            }
        }
        // The errors of the other side are dropped.
        if let Some(place) = truths.iter().position(|truth| *truth == Ok(decisive)) {
            self.raise_risk(sides[place].1);
            // It must still be a boolean.
            let other = &sides[1 - place].0;
            let is_sure = matches!(other.data, Data::Unknown(Type::Bool | Type::Any));
            if truths[1 - place].is_err() && !is_sure {
                self.raise_risk(ErrorRisk::MayFail);
            }
            return Ok(Data::Bool(decisive));
        }
        let risk = sides[0].1.max(sides[1].1);
        let may_be_decisive =
            |place: usize| truths[place].is_err() && sides[place].1 != ErrorRisk::Fails;
        if may_be_decisive(0) || may_be_decisive(1) {
            return Err(if risk == ErrorRisk::Undecided {
                Stop::Undecided
            } else {
                Stop::Unknown
            });
        }
        self.raise_risk(risk);
        truths[0].and(truths[1]).map(Data::Bool)
    }

    /// `try`. A fallback is taken only after an error that is certain.
    pub fn first_success(&mut self, source: &Src, call: &FuncCall, scope: &Scope) -> Outcome<Data> {
        let arguments: Vec<&Expression> = call.args.iter().collect();
        for (place, argument) in arguments.iter().enumerate() {
            let (value, risk) = self.attempt(|this| this.native(source, argument, scope));
            if risk == ErrorRisk::Fails || matches!(value.data, Data::Missing(_)) {
                continue;
            }
            let is_partly_known = value.is_document() && value.has_holes();
            if is_partly_known || (risk == ErrorRisk::Succeeds && !value.is_unknown()) {
                return Ok(value.data);
            }
            let is_document = |later: &&Expression| {
                self.aside(|this| this.native(source, later, scope))
                    .0
                    .is_document()
            };
            let has_document = arguments[place + 1..].iter().any(is_document);
            if !has_document && risk == ErrorRisk::Succeeds {
                return Ok(value.data);
            }
            if !(has_document || value.is_document()) {
                return Err(Stop::Unknown);
            }
            // That it may give way is worth a variant only for a whole document.
            if self.guess(&value.span.text())? {
                return Ok(if value.is_document() {
                    value.data
                } else {
                    Data::UNKNOWN
                });
            }
        }
        Err(Stop::Fails)
    }

    /// `can`.
    pub fn succeeds(&mut self, source: &Src, call: &FuncCall, scope: &Scope) -> Outcome<Data> {
        let [argument] = Vec::from_iter(call.args.iter())[..] else {
            return Err(Stop::Fails);
        };
        Ok(
            match self.aside(|this| this.native(source, argument, scope)) {
                (_, ErrorRisk::Fails) => Data::Bool(false),
                (value, ErrorRisk::Succeeds) if !value.has_holes() => Data::Bool(true),
                _ => Data::Unknown(Type::Bool),
            },
        )
    }

    /// The first that is neither null nor empty text, in the type that all have in common.
    pub fn coalesce(&mut self, values: &[Value]) -> Outcome<Data> {
        let types = Type::of_each(values, &mut self.context.budget)?;
        let common = unify(&Vec::from_iter(&types), &mut self.context.budget)?;
        for (place, value) in values.iter().enumerate() {
            if value.is_null() || (value.is_empty_string() && common != Type::Any) {
                continue;
            }
            // That it may give way is worth a variant only for a whole document.
            let may_give_way =
                value.is_unknown() && values[place + 1..].iter().any(Value::is_document);
            if !may_give_way || self.guess(&value.span.text())? {
                return Ok(convert(value, &common, &mut self.context.budget)?.data);
            }
        }
        Err(Stop::Fails)
    }

    pub fn coalesce_lists(&mut self, lists: &[Value]) -> Outcome<Data> {
        for list in lists {
            match (&list.data, collections::indexed(list)) {
                (Data::Null(Type::List(_) | Type::Tuple(_)), _) => {}
                (Data::Null(_), _) => return Err(Stop::Undecided),
                // The arguments behind one that is not known are not looked at.
                (_, Err(Stop::Unknown)) => break,
                (_, checked) => drop(checked?),
            }
        }
        match lists.iter().find(|list| !list.is_hollow()) {
            // As in `coalescelist(data.a.b[*].rendered, [""])`, we read the instance that `count` may make.
            Some(list)
                if list.count() > 0
                    || matches!(&list.data, Data::Each(any) if any.is_document()) =>
            {
                Ok(list.data.clone())
            }
            Some(_) => Err(Stop::Unknown),
            None => Err(Stop::Fails),
        }
    }
}

/// Whether an arm has text of its own with more than one word.
fn has_prose(source: &Src, choice: &Conditional) -> bool {
    [&choice.true_expr, &choice.false_expr]
        .into_iter()
        .any(|arm| {
            let written = source.span(arm.span().unwrap_or_default());
            let mut quoted = written
                .bytes()
                .split(|&byte| byte == b'"')
                .skip(1)
                .step_by(2);
            contains(written.bytes(), "<<")
                || quoted.any(|text| text.contains(&b' ') || contains(text, "\\n"))
        })
}

/// The arm that is taken, in the type that it has in common with the other.
fn unified(taken: Value, (other, risk): (Value, ErrorRisk), budget: &mut Budget) -> Outcome<Value> {
    let (ours, mut theirs) = (Type::of(&taken, budget)?, Type::of(&other, budget)?);
    if ours == theirs && !ours.contains(&Type::Unknown) {
        return Ok(taken);
    }
    // An arm that fails has no type. Unless we know whether it does, its type may count or not.
    let is_unsure = matches!(risk, ErrorRisk::MayFail | ErrorRisk::Undecided);
    if theirs == Type::Any || (ours == Type::Any && !taken.is_null()) {
        return Ok(taken);
    }
    if ours == Type::Any {
        return Ok(Data::Null(if is_unsure { Type::Unknown } else { theirs }).at(&taken.span));
    }
    let mut common = unify(&[&ours, &theirs], budget);
    if is_unsure && common.is_err() {
        return Err(Stop::Undecided);
    }
    if is_unsure && common != Ok(ours.clone()) {
        theirs = theirs.blurred(budget)?;
        common = unify(&[&ours, &theirs], budget);
    }
    let common = common?;
    if common.contains(&Type::Any) {
        ours.converted(&common, budget).or(Err(Stop::Undecided))?;
        theirs.converted(&common, budget).or(Err(Stop::Undecided))?;
    }
    convert(&taken, &common, budget)
}
