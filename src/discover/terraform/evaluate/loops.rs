//! `for` expressions.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_edit::expr::{Expression, ForExpr};

use super::{ErrorRisk, Evaluator, Scope};
use crate::discover::terraform::outcome::{Outcome, Stop, all};
use crate::discover::terraform::value::{Data, Value};
use crate::source::Src;

impl Evaluator<'_, '_> {
    pub fn collect(&mut self, source: &Src, each: &ForExpr, scope: &Scope) -> Outcome<Data> {
        let names = each.intro.key_var.iter().chain([&each.intro.value_var]);
        let names: Vec<String> = names.map(|name| name.as_str().into()).collect();
        let (collection, risk) =
            self.attempt(|this| this.native(source, &each.intro.collection_expr, scope));
        self.raise_risk(risk);
        let is_text = each.key_expr.is_none()
            && matches!(
                each.value_expr,
                Expression::StringTemplate(_) | Expression::HeredocTemplate(_)
            );
        let pairs = match collection.pairs() {
            Err(Stop::Unknown) if risk == ErrorRisk::Fails => return Err(Stop::Fails),
            Err(Stop::Unknown) if !each.grouping => {
                let inner = scope.with(&names, collection.any_pair());
                let any = self.for_any_member(|this| this.native(source, &each.value_expr, &inner));
                return Ok(Data::Each(Rc::new(any)));
            }
            Ok(pairs) if pairs.is_empty() && is_text && self.wakes_loop() => {
                let inner = scope.with(&names, collection.any_pair());
                return Ok(Data::tuple([self.for_any_member(|this| {
                    this.native(source, &each.value_expr, &inner)
                })]));
            }
            pairs => pairs?,
        };
        if let Some(filter) = &each.cond {
            self.check_filter(
                source,
                &filter.expr,
                &scope.with(&names, collection.any_pair()),
            )?;
        }
        let mut rounds = Vec::new();
        for pair in pairs {
            self.context.budget.spend_values(scope.names.len() + 1)?;
            rounds.push(self.round(source, each, &scope.with(&names, pair)));
        }
        let kept = all(rounds.into_iter())?.into_iter().flatten();
        if each.key_expr.is_none() {
            return Ok(Data::tuple(Vec::from_iter(kept.map(|(_, value)| value))));
        }
        let (object, has_repeated_key) = object(kept, each.grouping);
        // In an arm that is not taken, the object still has a say in the type.
        if has_repeated_key {
            self.raise_risk(ErrorRisk::Fails);
        }
        Ok(object)
    }

    /// A collection that is not known may be empty, so no error in the body of its loop is certain.
    pub fn for_any_member<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.raise_risk(ErrorRisk::MayFail);
        self.attempt(work).0
    }

    /// Terraform tries the filter once before it has a member, so it can fail even for an empty collection.
    fn check_filter(&mut self, source: &Src, filter: &Expression, scope: &Scope) -> Outcome<()> {
        let (value, risk) = self.aside(|this| this.native(source, filter, scope));
        match (risk, value.to_bool()) {
            (ErrorRisk::Fails, _) | (_, Err(Stop::Fails)) => Err(Stop::Fails),
            (ErrorRisk::Undecided, _) => Err(Stop::Undecided),
            _ => Ok(()),
        }
    }

    /// The key and the value for one member, unless the filter drops it.
    fn round(
        &mut self,
        source: &Src,
        each: &ForExpr,
        scope: &Scope,
    ) -> Outcome<Option<(Option<Src>, Value)>> {
        if let Some(filter) = &each.cond
            && !self.native(source, &filter.expr, scope).to_bool()?
        {
            return Ok(None);
        }
        let value = self.native(source, &each.value_expr, scope);
        let Some(key) = &each.key_expr else {
            return Ok(Some((None, value)));
        };
        let key = self.native(source, key, scope);
        key.to_known_string()?;
        Ok(Some((Some(key.text()), value)))
    }
}

/// Also tells whether a key is repeated, which is an error without `...`.
fn object(rounds: impl Iterator<Item = (Option<Src>, Value)>, is_grouping: bool) -> (Data, bool) {
    let mut groups = BTreeMap::<String, (Src, Vec<Value>)>::new();
    for (key, value) in rounds.filter_map(|(key, value)| Some((key?, value))) {
        let group = groups.entry(key.whole().text().into_owned());
        group.or_insert((key, Vec::new())).1.push(value);
    }
    let has_repeated_key = !is_grouping && groups.values().any(|(_, values)| values.len() > 1);
    let members = groups.into_iter().map(|(name, (key, mut values))| {
        let value = if is_grouping {
            Data::tuple(values).at(&key.whole())
        } else {
            values.swap_remove(0)
        };
        (name, (key, value))
    });
    (Data::object(members.collect()), has_repeated_key)
}
