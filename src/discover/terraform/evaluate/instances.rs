//! The instances that `count`, `for_each` and a module call make.

use std::rc::Rc;

use super::traversal::Step;
use super::{ErrorRisk, Evaluator, Instance, Scope};
use crate::discover::terraform::block::Block;
use crate::discover::terraform::module::DEEPEST_MODULE;
use crate::discover::terraform::outcome::{Outcome, Stop};
use crate::discover::terraform::value::{Data, Kind, Type, Value};
use crate::source::{Span, Src};

/// Why a call does not lead to its module.
pub enum Unfollowed {
    /// It is not in a folder that can be read.
    Elsewhere,
    TooDeep,
}

impl Evaluator<'_, '_> {
    pub fn called<'a>(
        &mut self,
        call: &'a Block,
        scope: &'a Scope<'a>,
    ) -> Result<Instance<'a>, Unfollowed> {
        let source = call
            .get("source")
            .and_then(|source| self.value(source, scope).known_text());
        let source = source.filter(|source| source.starts_with('.'));
        let (source, outer) = source.zip(scope.instance).ok_or(Unfollowed::Elsewhere)?;
        if outer.depth() >= DEEPEST_MODULE {
            return Err(Unfollowed::TooDeep);
        }
        let folder = format!(
            "{}/{}",
            outer.folder,
            source.trim_start_matches("./").trim_end_matches('/')
        );
        let folder = folder.trim_start_matches("./");
        let folder = if folder.is_empty() { "." } else { folder };
        let module = self
            .modules
            .called(folder, outer.module.program, self.context);
        if module.is_empty() {
            return Err(Unfollowed::Elsewhere);
        }
        Ok(Instance {
            module,
            folder: folder.into(),
            caller: Some((call, scope)),
            memo: Rc::default(),
        })
    }

    /// `None` for a block that has no `count`, or one that is not known.
    pub fn count(&mut self, block: &Block, scope: &Scope) -> Option<usize> {
        let count = block.get("count")?;
        let (count, _) = self.aside(|this| this.value(count, scope));
        count.to_integer().ok()?.try_into().ok()
    }

    /// The value of `for_each`, which is a map or a set of strings.
    fn for_each(&mut self, block: &Block, scope: &Scope) -> Outcome<Value> {
        let (collection, instance) = block
            .get("for_each")
            .zip(scope.instance)
            .ok_or(Stop::Unknown)?;
        let address = format!("for_each.{}", collection.span().start());
        let address = format!("{address}.{}", block.address().join("."));
        let collection = self.remembered(&instance.memo, address, |this| {
            this.value(collection, &Scope::of(instance))
        });
        match &collection.data {
            Data::Map(..) | Data::List(_, Kind::Set(Type::String | Type::Any) | Kind::Unknown) => {
                Ok(collection)
            }
            _ => Err(Stop::Unknown),
        }
    }

    /// The key and value of the instance that a block with `for_each` is being read as.
    pub fn each(&mut self, scope: &Scope) -> Outcome<(Value, Value)> {
        let collection = self.for_each(scope.block.ok_or(Stop::Unknown)?, scope)?;
        self.choices.note_collection(&collection.span.text());
        let place = |this: &mut Self| this.pick(&collection.span.text(), collection.count());
        let pair = match (&scope.key, &collection.data) {
            (Some(key), _) => instance_named(&collection, key),
            (None, Data::Map(members, _)) => members.values().nth(place(self)?).map(with_key),
            (None, Data::List(items, _)) => items
                .get(place(self)?)
                .map(|item| (item.clone(), item.clone())),
            _ => None,
        };
        pair.ok_or(Stop::Unknown)
    }

    /// `steps` begin with the index of an instance, if the block has several.
    pub fn attribute(
        &mut self,
        block: &Block,
        steps: &[Step],
        span: &Span,
        scope: &Scope,
    ) -> Outcome<Value> {
        let has_instances = block.get("count").or(block.get("for_each")).is_some();
        let (index, [name, rest @ ..]) = steps.split_at(steps.len().min(has_instances.into()))
        else {
            return Err(Stop::Unknown);
        };
        let inner = Scope {
            key: index.first().and_then(Step::key),
            ..scope.inside(block)
        };
        let count = self.count_in_use(block, scope);
        if let [Step::Index(_) | Step::Attribute(_)] = index {
            self.check_index(block, count, &inner)?;
        }
        let value = self.exported(block, &name.key().ok_or(Stop::Unknown)?, span, &inner)?;
        let [Step::Splat(reach @ 1..)] = index else {
            return self.follow(value, rest);
        };
        let values = match count {
            Some(count) => {
                self.context.budget.spend_values(count)?;
                Data::tuple(vec![value; count])
            }
            None => Data::Each(Rc::new(value)),
        };
        self.follow(values.at(span), &[&[Step::Splat(reach - 1)], rest].concat())
    }

    /// Of a block that another one uses.
    fn count_in_use(&mut self, block: &Block, scope: &Scope) -> Option<usize> {
        let count = self.count(block, scope)?;
        self.guesses += usize::from(count == 0);
        (count > 0 || !self.is_turned_off).then_some(count)
    }

    /// An instance that is not there is an error, which `try` catches.
    fn check_index(&mut self, block: &Block, count: Option<usize>, scope: &Scope) -> Outcome<()> {
        let (collection, _) = self.aside(|this| this.for_each(block, scope));
        let exists = match (&scope.key, count, collection) {
            (Some(key), Some(count), _) => key.parse().ok().map(|index: usize| index < count),
            (Some(key), _, Ok(collection)) => Some(instance_named(&collection, key).is_some()),
            _ => None,
        };
        match exists {
            Some(true) => {}
            Some(false) => return Err(Stop::Fails),
            None => self.raise_risk(ErrorRisk::MayFail),
        }
        Ok(())
    }
}

fn with_key((key, value): &(Src, Value)) -> (Value, Value) {
    (Data::Text(key.clone()).at(&key.whole()), value.clone())
}

fn instance_named(collection: &Value, key: &str) -> Option<(Value, Value)> {
    let Some(items) = collection.items() else {
        return collection.members()?.get(key).map(with_key);
    };
    let place = items
        .binary_search_by(|item| item.text().bytes().cmp(key.as_bytes()))
        .ok()?;
    Some((items[place].clone(), items[place].clone()))
}
