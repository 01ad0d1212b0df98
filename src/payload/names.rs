//! File names that make scripts and `runcmd` run in the order given, and never overwrite each other.
//!
//! cloud-init saves all of `runcmd` as one script of that name among the user's own, and runs them in the order of
//! their names. So a script can run before all of `runcmd` or after all of it, and its name decides which.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::delivery::{Delivered, by_any_instance};
use super::layer::Layer;
use super::merged::{Strategy, merge_cloud_configs};
use crate::agent::{header, script};
use crate::syntax::doc::Node;

/// It sorts after `runcmd`.
const AFTER_RUNCMD: &str = "z";

pub struct Naming {
    /// Each part's file name, if it gets one.
    pub names: Vec<Option<String>>,
    pub misplaced: Vec<Misplaced>,
}

/// A script that no name can give its turn. The numbers are indexes of parts.
pub enum Misplaced {
    BetweenCommands {
        script: usize,
        configs: [usize; 2],
    },
    /// A name from `parts.yaml` puts it on the wrong side of `other`, a script or a config with `runcmd`.
    ByName {
        script: usize,
        other: usize,
    },
    /// It needs a new name, and a command goes by its old one.
    Called {
        script: usize,
    },
}

/// A script's place in the order given.
struct Turn {
    part: usize,
    /// The configs whose `runcmd` comes just before it and just after it.
    commands_before: Option<usize>,
    commands_after: Option<usize>,
}

impl Turn {
    /// The config whose `runcmd` would be on the wrong side of a script of this name.
    fn crossed_by(&self, name: &str) -> Option<usize> {
        match (self.commands_before, self.commands_after) {
            (Some(config), None) if name <= script::RUNCMD => Some(config),
            (None, Some(config)) if name >= script::RUNCMD => Some(config),
            _ => None,
        }
    }
}

impl Naming {
    pub fn of(parts: &[Delivered], fragments: &[&Layer], strategy: &Strategy) -> Self {
        let base_name = |part: &Delivered| match part.part {
            Some(_) => part.filename().map(str::to_owned),
            None => fragments[part.payload].name().map(str::to_owned),
        };
        let mut naming = Self {
            names: parts.iter().map(base_name).collect(),
            misplaced: Vec::new(),
        };
        let handlers = parts.iter().map(Delivered::handler);
        let scripts: BTreeSet<&str> = handlers
            .filter(|handler| script::stage(handler).is_some())
            .collect();
        for handler in scripts {
            let turns = turns(parts, handler, strategy);
            if !naming.can_stay(&turns, parts) {
                let (old_names, called) = (naming.on_disk(&turns, parts), called_names(parts));
                let renamed = turns.iter().zip(old_names).filter(|(turn, old)| {
                    !parts[turn.part].has_fixed_name() && called.contains(old.as_str())
                });
                naming
                    .misplaced
                    .extend(renamed.map(|(turn, _)| Misplaced::Called { script: turn.part }));
                naming.number(&turns, parts);
            }
            if handler == header::SCRIPT {
                naming.misplaced.extend(naming.out_of_turn(&turns, parts));
            }
        }
        naming
    }

    /// Gives the parts the names that they will have once they are packed.
    pub fn apply(self, parts: &mut [Delivered]) {
        for (part, name) in parts.iter_mut().zip(self.names) {
            if let Some(name) = name {
                part.name = name;
            }
        }
    }

    fn on_disk(&self, turns: &[Turn], parts: &[Delivered]) -> Vec<String> {
        let saved = |turn: &Turn| {
            let part = &parts[turn.part];
            let name = self.names[turn.part].as_deref().unwrap_or(&part.name);
            script::name_on_disk(name, part.handler())
        };
        turns.iter().map(saved).collect()
    }

    fn can_stay(&self, turns: &[Turn], parts: &[Delivered]) -> bool {
        let saved = self.on_disk(turns, parts);
        let is_distinct = saved.iter().collect::<HashSet<_>>().len() == saved.len();
        // Boothooks run as they are met.
        let is_ordered = parts[turns[0].part].handler() == header::BOOTHOOK || saved.is_sorted();
        let keeps_its_turn = |(turn, name): (&Turn, &String)| {
            script::can_be_saved(name) && name != script::RUNCMD && turn.crossed_by(name).is_none()
        };
        is_distinct && is_ordered && turns.iter().zip(&saved).all(keeps_its_turn)
    }

    fn number(&mut self, turns: &[Turn], parts: &[Delivered]) {
        let saved = self.on_disk(turns, parts);
        let fixed: Vec<(usize, &str)> = (0..turns.len())
            .filter(|&at| parts[turns[at].part].has_fixed_name())
            .map(|at| (at, saved[at].as_str()))
            .collect();
        let taken: HashSet<&str> = fixed.iter().map(|(_, name)| *name).collect();
        let width = turns.len().to_string().len().max(2);
        for (at, (turn, old)) in turns.iter().zip(&saved).enumerate() {
            if parts[turn.part].has_fixed_name() {
                continue;
            }
            let is_late = turn.commands_before.is_some() && turn.commands_after.is_none();
            let numbered = format!(
                "{}{:0width$}-{}",
                if is_late { AFTER_RUNCMD } else { "" },
                at + 1,
                &old[..old.len().min(script::LONGEST_NAME - 20)]
            );
            let (earlier, later) = fixed.split_at(fixed.partition_point(|(other, _)| *other < at));
            let floor = earlier.last().map_or("", |(_, name)| name);
            let fits = |name: &String| {
                name.as_str() > floor
                    && later.first().is_none_or(|(_, next)| name.as_str() < *next)
                    && turn.crossed_by(name).is_none()
                    && script::can_be_saved(name)
            };
            // The others are for the gaps between names that have to stay.
            let candidates = [
                numbered.clone(),
                format!("00-{numbered}"),
                format!("{floor}_{numbered}"),
                format!("{}_{numbered}", script::RUNCMD),
            ];
            let mut name = candidates.into_iter().find(fits).unwrap_or(numbered);
            while taken.contains(name.as_str()) {
                name.push('_');
            }
            self.names[turn.part] = Some(name);
        }
    }

    fn out_of_turn(&self, turns: &[Turn], parts: &[Delivered]) -> Vec<Misplaced> {
        let saved = self.on_disk(turns, parts);
        let misplaced = |(at, turn): (usize, &Turn)| {
            let script = turn.part;
            if let (Some(first), Some(second)) = (turn.commands_before, turn.commands_after) {
                let configs = [first, second];
                return Some(Misplaced::BetweenCommands { script, configs });
            }
            let overtaken = at.checked_sub(1).filter(|&last| saved[last] > saved[at]);
            let other = overtaken.map(|last| turns[last].part);
            let other = other.or(turn.crossed_by(&saved[at]))?;
            Some(Misplaced::ByName { script, other })
        };
        turns.iter().enumerate().filter_map(misplaced).collect()
    }
}

/// The scripts of one handler in the order given. Inside an existing payload, that is the order in which they ran.
fn turns(parts: &[Delivered], handler: &str, strategy: &Strategy) -> Vec<Turn> {
    let mut first_part = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        first_part.entry(part.origin()).or_insert(index);
    }
    let scripts = (0..parts.len())
        .filter(|&index| parts[index].handler() == handler)
        .map(|index| (script::name_on_disk(&parts[index].name, handler), index));
    let configs = match handler {
        header::SCRIPT => with_commands(parts, strategy),
        _ => BTreeSet::new(),
    };
    let commands = configs.iter().map(|&index| (script::RUNCMD.into(), index));
    let mut given: Vec<(String, usize)> = scripts.chain(commands).collect();
    given.sort_by_cached_key(|(name, index)| (first_part[&parts[*index].origin()], name.clone()));

    let (mut turns, mut waiting, mut last_config) = (Vec::<Turn>::new(), 0, None);
    for (_, part) in given {
        if configs.contains(&part) {
            for turn in &mut turns[waiting..] {
                turn.commands_after = Some(part);
            }
            (waiting, last_config) = (turns.len(), Some(part));
            continue;
        }
        turns.push(Turn {
            part,
            commands_before: last_config,
            commands_after: None,
        });
    }
    turns
}

/// The configs whose `runcmd` has a command that is left after merging, on any instance.
fn with_commands(parts: &[Delivered], strategy: &Strategy) -> BTreeSet<usize> {
    let has_commands = |part: &Delivered| {
        let mut variants = part.layer.documents().iter().map(|variant| &variant.root);
        match part.handler() {
            header::CLOUD_CONFIG => variants.any(|root| root.filled(script::RUNCMD).is_some()),
            header::JSONP => variants.flat_map(Node::items).any(adds_command),
            _ => false,
        }
    };
    let mut configs: BTreeSet<usize> = (0..parts.len())
        .filter(|&index| has_commands(&parts[index]))
        .collect();
    if configs.len() < 2 {
        return configs;
    }
    let merged = by_any_instance(parts)
        .into_iter()
        .filter_map(|instance| merge_cloud_configs(&instance, strategy).config);
    let mut left = HashSet::new();
    for config in merged {
        let commands = config.items_at(script::RUNCMD).iter();
        left.extend(commands.map(|command| command.span.id()));
    }
    configs.retain(|&index| {
        let document = parts[index].document();
        let commands = document.map_or(&[][..], |root| root.items_at(script::RUNCMD));
        // Those that only another variant of a template has are not in the merge.
        commands.is_empty() || commands.iter().any(|one| left.contains(&one.span.id()))
    });
    configs
}

fn adds_command(operation: &Node) -> bool {
    let key = operation
        .str_at("path")
        .and_then(|path| path.split('/').nth(1));
    key == Some(script::RUNCMD) && !matches!(operation.str_at("op"), Some("remove" | "test"))
}

/// The names by which the parts call a script where cloud-init has saved it.
fn called_names<'a>(parts: &[Delivered<'a>]) -> HashSet<&'a str> {
    let texts = parts.iter().filter_map(|part| part.layer.source.text());
    let paths = texts.flat_map(|text| text.split("/var/lib/cloud/").skip(1));
    let is_in_path = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    paths
        .filter_map(|rest| rest.split(|c| !is_in_path(c)).next()?.rsplit('/').next())
        .collect()
}
