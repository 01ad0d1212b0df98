//! Pairs the parts of two payloads, and compares each pair.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::{Action, Differ, documents, guest, lines};
use crate::agent::header;
use crate::diagnostic::wording::count;
use crate::payload::{self, Delivered, Kind, Layer};
use crate::syntax::codec::text;

/// For each new part, the index of the old part that it continues.
type Pairs = Vec<Option<usize>>;

fn family(part: &Delivered) -> &'static str {
    if part.layer.kind().is_ignition() {
        "ignition"
    } else {
        part.layer.kind().name()
    }
}

fn name<'a>(part: &Delivered<'a>) -> Option<&'a str> {
    part.filename()
}

/// Pairs what is still unpaired and has the same `key`, in order.
fn pair_by<'a, K: Eq + Hash>(
    pairs: &mut Pairs,
    old: &[Delivered<'a>],
    new: &[Delivered<'a>],
    key: impl Fn(&Delivered<'a>) -> Option<K>,
) {
    let mut is_free = vec![true; old.len()];
    pairs
        .iter()
        .flatten()
        .for_each(|&index| is_free[index] = false);
    let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
    for (index, part) in old.iter().enumerate().filter(|(index, _)| is_free[*index]) {
        key(part)
            .into_iter()
            .for_each(|key| waiting.entry(key).or_default().push_back(index));
    }
    for (pair, part) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair.is_none()) {
        *pair = key(part).and_then(|key| waiting.get_mut(&key)?.pop_front());
    }
}

fn contents(payload: &Layer) -> Vec<Delivered<'_>> {
    let mut parts = payload::delivered(&[payload]);
    parts.retain(|part| part.layer.kind() != Kind::Empty);
    parts
}

pub fn compare(differ: &mut Differ, old: &Layer, new: &Layer) {
    let before = differ.changes.len();
    let payloads = (old, new);
    let (old, new) = (contents(old), contents(new));
    let (old_fates, new_fates) = (
        guest::fates(payloads.0, &old),
        guest::fates(payloads.1, &new),
    );
    let mut pairs = vec![None; new.len()];
    pair_by(&mut pairs, &old, &new, |part| {
        Some((name(part), part.layer.source.bytes()))
    });
    pair_by(&mut pairs, &old, &new, |part| {
        Some((name(part)?, family(part)))
    });
    pair_by(&mut pairs, &old, &new, |part| {
        Some(part.layer.source.bytes())
    });
    // Two named parts with different names and bodies are not one part.
    let has_names = |parts: &[Delivered]| parts.iter().any(|part| name(part).is_some());
    let both_named = has_names(&old) && has_names(&new);
    pair_by(&mut pairs, &old, &new, |part| {
        (!both_named || name(part).is_none()).then(|| family(part))
    });

    let mut is_kept = vec![false; old.len()];
    pairs
        .iter()
        .flatten()
        .for_each(|&index| is_kept[index] = true);
    for (part, _) in old.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
        whole(differ, Action::Removed, part);
    }
    for ((part, pair), fate) in new.iter().zip(&pairs).zip(&new_fates) {
        match pair {
            Some(index) => {
                pair_up(differ, &old[*index], part);
                guest::compare_fates(differ, old_fates[*index], *fate);
            }
            None => whole(differ, Action::Added, part),
        }
    }
    let moved_parts = moved(
        &pairs,
        &(0..old.len()).collect::<Vec<_>>(),
        &(0..new.len()).collect::<Vec<_>>(),
    );
    let moved_runs = moved(&pairs, &payload::run_order(&old), &payload::run_order(&new));
    for (what, moves) in [("position", &moved_parts), ("run order", &moved_runs)] {
        for &(index, from, to) in moves.iter().filter(|(index, ..)| {
            what == "position" || moved_parts.iter().all(|other| other.0 != *index)
        }) {
            differ.part = label(&new[index]);
            differ.add(
                Action::Moved,
                "",
                Some(format!("{what} {from}")),
                Some(format!("{what} {to}")),
            );
        }
    }
    if differ.changes.len() == before {
        guest::compare_merged(differ, &old, &new);
    }
}

/// The paired parts that are out of sequence: the new index, and the old and new places from 1.
fn moved(pairs: &Pairs, old_order: &[usize], new_order: &[usize]) -> Vec<(usize, usize, usize)> {
    let old_places: HashMap<usize, usize> = old_order.iter().copied().zip(1..).collect();
    let steps: Vec<_> = new_order
        .iter()
        .zip(1..)
        .filter_map(|(&index, to)| Some((index, *old_places.get(&pairs[index]?)?, to)))
        .collect();
    let after: Vec<usize> = steps.iter().map(|step| step.1).collect();
    let mut before = after.clone();
    before.sort_unstable();
    lines::edits(&before, &after)
        .into_iter()
        .flat_map(|edit| steps[edit.new].to_vec())
        .collect()
}

fn label(part: &Delivered) -> String {
    name(part).map_or_else(
        || {
            if part.part.is_some() {
                part.name.clone()
            } else {
                family(part).into()
            }
        },
        str::to_owned,
    )
}

fn whole(differ: &mut Differ, action: Action, part: &Delivered) {
    differ.part = label(part);
    let summary = Some(format!(
        "{}, {}",
        part.layer.kind().name(),
        count(part.layer.source.len(), "byte")
    ));
    let text = match documents::view(part.layer) {
        Some(view) => documents::show(differ, &view),
        None => part.layer.source.whole().text().into_owned(),
    };
    let (old, new) = if action == Action::Added {
        ("", text.as_str())
    } else {
        (text.as_str(), "")
    };
    let lines = if text::is_text(part.layer.source.bytes()) {
        lines::unified(old, new, differ.mask)
    } else {
        Vec::new()
    };
    let (old, new) = if action == Action::Added {
        (None, summary)
    } else {
        (summary, None)
    };
    differ.add(action, "", old, new).lines = lines;
}

fn pair_up(differ: &mut Differ, old: &Delivered, new: &Delivered) {
    differ.part = label(new);
    let settings = |part: &Delivered| {
        let launch_index = part
            .part
            .and_then(|carrier| carrier.launch_index())
            .map(|header| header.value.clone());
        let merge_type = part.merge_type().map(|header| header.value.clone());
        let handled = Some(part.content_type())
            .filter(|name| {
                header::is_handled(name)
                    || part.layer.kind() == Kind::NODE_CONFIG && part.part.is_some()
            })
            .map(str::to_owned);
        [
            ("(type)", handled),
            ("(Merge-Type)", merge_type),
            ("(Launch-Index)", launch_index),
        ]
    };
    let renamed = name(old).zip(name(new)).map(|(before, after)| {
        (
            ("(name)", Some(before.to_owned())),
            ("", Some(after.to_owned())),
        )
    });
    for ((what, before), (_, after)) in settings(old)
        .into_iter()
        .zip(settings(new))
        .chain(renamed)
        .filter(|(before, after)| before.1 != after.1)
    {
        differ.add(Action::Changed, what, before, after);
    }
    match (documents::view(old.layer), documents::view(new.layer)) {
        (Some(before), Some(after)) => documents::compare(differ, "", &before, &after),
        _ => documents::compare_bytes(
            differ,
            "",
            &old.layer.opened().repaired(),
            &new.layer.opened().repaired(),
        ),
    }
}
