//! Units that each wait for the other. systemd breaks such a cycle by not starting one of them.

use std::collections::{BTreeMap, HashMap};

use super::contents::Pieces;
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::source::Span;
use crate::syntax::unit::UnitFile;

/// A service comes after each of these, unless it sets `DefaultDependencies=no`.
const EARLY_TARGETS: [&str; 4] = [
    "local-fs-pre.target",
    "local-fs.target",
    "sysinit.target",
    "basic.target",
];

/// For each unit, those that it comes after, and the words that say so.
type Order = BTreeMap<String, Vec<(String, Span)>>;

pub fn cycles(units: &BTreeMap<&str, Pieces>, report: &mut Report) {
    let mut order = Order::new();
    for (name, pieces) in units {
        let files = pieces.all();
        let has_defaults = name.ends_with(".service")
            && pieces.own.is_some()
            && !files
                .iter()
                .any(|file| file.content().contains("DefaultDependencies"));
        let is_wanted_by_boot = files
            .iter()
            .any(|file| file.content().contains("By=multi-user.target"));
        for file in files {
            let parsed = UnitFile::parse(file.content());
            for line in parsed
                .assignments
                .iter()
                .filter(|line| line.section == "Unit" && matches!(line.name, "After" | "Before"))
            {
                for other in line.value.split_whitespace().filter(|other| other != name) {
                    let span = file.text.span(line.range_of(other));
                    let (later, earlier) = if line.name == "After" {
                        (*name, other)
                    } else {
                        (other, *name)
                    };
                    order
                        .entry(later.into())
                        .or_default()
                        .push((earlier.into(), span.clone()));
                    if has_defaults && EARLY_TARGETS.contains(&later) {
                        let message = format!(
                            "a service comes after {} by default, so this makes a cycle, and systemd drops one of its jobs",
                            quote(other)
                        );
                        report
                            .add(
                                &rules::UNIT_CYCLE,
                                &span,
                                message,
                                "add `DefaultDependencies=no`",
                            )
                            .fix(Fix::lines_before(
                                &file.text.span(line.name_range()),
                                "DefaultDependencies=no",
                            ));
                    } else if has_defaults
                        && is_wanted_by_boot
                        && matches!(earlier, "cloud-final.service" | "cloud-init.target")
                        && !pieces
                            .all()
                            .iter()
                            .any(|file| file.content().contains("After=multi-user"))
                    {
                        let message = "`multi-user.target` waits for this unit, and cloud-init's last stage waits for that target, so later boots have a cycle";
                        report.add(
                            &rules::UNIT_CYCLE,
                            &span,
                            message,
                            "write `WantedBy=cloud-init.target`",
                        );
                    }
                }
            }
        }
    }
    search(&order, report);
}

/// Depth first, with a stack of its own, since the chain may be long.
fn search(order: &Order, report: &mut Report) {
    let mut is_open: HashMap<&str, bool> = HashMap::new();
    for (start, edges) in order {
        if is_open.contains_key(start.as_str()) {
            continue;
        }
        is_open.insert(start, true);
        let mut path = vec![(start.as_str(), edges.iter())];
        while let Some((unit, rest)) = path.last_mut() {
            let Some((earlier, span)) = rest.next() else {
                is_open.insert(unit, false);
                path.pop();
                continue;
            };
            match (is_open.get(earlier.as_str()), order.get(earlier)) {
                (Some(true), _) => {
                    let message = format!(
                        "{} and {} wait for each other, and systemd breaks the cycle by not starting one",
                        quote(unit),
                        quote(earlier)
                    );
                    report.add(
                        &rules::UNIT_CYCLE,
                        span,
                        message,
                        "remove one `After=` or `Before=`",
                    );
                }
                (None, Some(edges)) => {
                    is_open.insert(earlier, true);
                    path.push((earlier, edges.iter()));
                }
                _ => {}
            }
        }
    }
}
