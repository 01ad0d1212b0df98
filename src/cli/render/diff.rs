//! Differences for a reviewer.

use serde_json::{Value as Json, json};

use super::{BOLD, DIM, GREEN, MOST_ROWS, RED, YELLOW, json_report, paint, shown};
use crate::diagnostic::wording::grouped;
use crate::ops::diff::{Action, Change, Difference, PlanChange};

const MOST_LINES: usize = 2000;

fn heading(change: &Change) -> String {
    let (sign, colour, verb) = match change.action {
        Action::Added => ('+', GREEN, "added"),
        Action::Removed => ('-', RED, "removed"),
        Action::Changed => ('~', YELLOW, "changed"),
        Action::Moved => ('>', YELLOW, "moved"),
    };
    let subject = if change.path.is_empty() {
        verb.into()
    } else {
        shown(&change.path)
    };
    let values = match (&change.old, &change.new) {
        (Some(old), Some(new)) => format!(": {} → {}", shown(old), shown(new)),
        (Some(old), None) if change.action == Action::Changed => format!(": {} → none", shown(old)),
        (Some(value), None) | (None, Some(value)) => format!(": {}", shown(value)),
        (None, None) => String::new(),
    };
    format!("  {}{values}", paint(colour, &format!("{sign} {subject}")))
}

pub fn human(difference: &Difference) -> String {
    let (mut rows, mut part) = (Vec::new(), None);
    for (index, change) in difference.changes.iter().enumerate() {
        if rows.len() >= MOST_LINES {
            rows.push(format!(
                "… and {} more changes; `--format json` lists all",
                difference.changes.len() - index
            ));
            break;
        }
        if part.replace(&change.part) != Some(&change.part) {
            rows.push(paint(BOLD, &shown(&change.part)));
        }
        rows.push(heading(change));
        for line in change.lines.iter().take(MOST_ROWS) {
            let colour = [('+', GREEN), ('-', RED), ('@', DIM)]
                .into_iter()
                .find(|(sign, _)| line.starts_with(*sign));
            rows.push(format!(
                "      {}",
                colour.map_or_else(|| shown(line), |(_, colour)| paint(colour, &shown(line)))
            ));
        }
        rows.extend(
            change
                .lines
                .get(MOST_ROWS)
                .map(|_| format!("      … and {} more lines", change.lines.len() - MOST_ROWS)),
        );
    }
    if difference.changes.is_empty() {
        rows.push("no difference in content".into());
    }
    let (old, new) = (difference.old_bytes, difference.new_bytes);
    rows.push(format!(
        "size: {} → {} bytes ({}{})",
        grouped(old),
        grouped(new),
        if new < old { '-' } else { '+' },
        grouped(old.abs_diff(new))
    ));
    rows.join("\n") + "\n"
}

/// One argument of a plan: its address, what happens to the resource, any remark, and its diff.
fn plan_change(change: &PlanChange) -> String {
    let PlanChange {
        argument,
        remark,
        difference,
    } = change;
    let fate = match (argument.action, argument.forces_replacement) {
        ("replace", true) => paint(RED, "this change replaces the resource"),
        ("replace", false) => paint(RED, "the resource is replaced, for another reason"),
        ("update", _) => "updated in place, not replaced".into(),
        ("create", _) => "the resource is created".into(),
        _ => "the resource is destroyed".into(),
    };
    let body = remark
        .map(|remark| format!("{remark}\n"))
        .unwrap_or_default()
        + &difference.as_ref().map(human).unwrap_or_default();
    let body: String = body.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "{} {}: {fate}\n{body}\n",
        paint(BOLD, &shown(&argument.address)),
        argument.name
    )
}

pub fn json(difference: &Difference) -> String {
    json_report(json!({
        "same": difference.changes.is_empty(),
        "old_bytes": difference.old_bytes,
        "new_bytes": difference.new_bytes,
        "changes": difference.changes,
    }))
}

pub fn plan_human(changes: &[PlanChange]) -> String {
    if changes.is_empty() {
        return "the plan changes no user-data\n".into();
    }
    changes.iter().map(plan_change).collect()
}

pub fn plan_json(changes: &[PlanChange]) -> String {
    let resource = |change: &PlanChange| {
        let argument = &change.argument;
        json!({
            "address": argument.address,
            "argument": argument.name,
            "action": argument.action,
            "replaced": argument.action == "replace",
            "forces_replacement": argument.forces_replacement,
            "note": change.remark,
            "diff": change.difference,
        })
    };
    json_report(json!({"resources": changes.iter().map(resource).collect::<Json>()}))
}
