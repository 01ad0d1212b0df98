//! `for` expressions.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_edit::expr::{Expression, ForExpr};

use super::{Evaluator, Fate, Scope};
use crate::host::terraform::outcome::{Outcome, Stop, all};
use crate::host::terraform::value::{Data, Members, Value};
use crate::source::Src;

impl Evaluator<'_, '_> {
    pub fn collect(&mut self, source: &Src, each: &ForExpr, scope: &Scope) -> Outcome<Data> {
        let names = each.intro.key_var.iter().chain([&each.intro.value_var]);
        let names: Vec<String> = names.map(|name| name.as_str().into()).collect();
        let (collection, fate) =
            self.attempt(|this| this.native(source, &each.intro.collection_expr, scope));
        self.suffer(fate);
        let pairs = match collection.pairs() {
            Err(Stop::Unknown) if fate == Fate::Fails => return Err(Stop::Fails),
            Err(Stop::Unknown) if !each.grouping => {
                let inner = scope.with(&names, collection.any_pair());
                let any = self.for_any_member(|this| this.native(source, &each.value_expr, &inner));
                return Ok(Data::Each(Rc::new(any)));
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
        object(kept, each.grouping)
    }

    /// A collection that is not known may be empty, so no error in the body of its loop is certain.
    pub fn for_any_member<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.suffer(Fate::MayFail);
        self.attempt(work).0
    }

    /// Terraform tries the filter once before it has a member, so it can fail even for an empty collection.
    fn check_filter(&mut self, source: &Src, filter: &Expression, scope: &Scope) -> Outcome<()> {
        let (value, fate) = self.aside(|this| this.native(source, filter, scope));
        match (fate, value.to_bool()) {
            (Fate::Fails, _) | (_, Err(Stop::Fails)) => Err(Stop::Fails),
            (Fate::Undecided, _) => Err(Stop::Undecided),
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

/// Without `...`, a repeated key is an error.
fn object(rounds: impl Iterator<Item = (Option<Src>, Value)>, is_grouping: bool) -> Outcome<Data> {
    let mut groups = BTreeMap::<String, (Src, Vec<Value>)>::new();
    for (key, value) in rounds {
        let key = key.ok_or(Stop::Unknown)?;
        let group = groups.entry(key.whole().text().into_owned());
        group.or_insert((key, Vec::new())).1.push(value);
    }
    let mut members = Members::new();
    for (name, (key, values)) in groups {
        let value = match &values[..] {
            _ if is_grouping => Data::tuple(values).at(&key.whole()),
            [only] => only.clone(),
            _ => return Err(Stop::Fails),
        };
        members.insert(name, (key, value));
    }
    Ok(Data::object(members))
}
