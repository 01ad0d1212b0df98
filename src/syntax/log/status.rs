//! The JSON of `cloud-init status`, and the `status.json` and `result.json` that it is made from.

use std::rc::Rc;

use super::Line;
use super::cloud_init::{CloudInit, Trouble, Weight};
use crate::source::Source;
use crate::source::limits::INPUT_BYTES;
use crate::syntax::doc::{Node, json};

const STAGES: [&str; 4] = ["init-local", "init", "modules-config", "modules-final"];

/// `None` for any other text.
pub fn read(name: &Rc<str>, text: &str) -> Option<CloudInit> {
    if !text.trim_start().starts_with('{') || text.len() > INPUT_BYTES {
        return None;
    }
    let document =
        json::parse_up_to(&Source::input(&**name, text), crate::source::limits::VALUES).ok()?;
    let root = document.get("v1").unwrap_or(&document);
    root.get("datasource")?;
    let line = |node: &Node| {
        Line::new(
            name,
            node.span.position().0,
            node.as_str().unwrap_or_default(),
        )
    };
    let mut boot = CloudInit::default();
    for section in STAGES
        .iter()
        .filter_map(|stage| root.get(stage))
        .chain([root])
    {
        for (level, weight) in [
            ("WARNING", Weight::Warning),
            ("ERROR", Weight::Error),
            ("CRITICAL", Weight::Error),
        ] {
            for message in section.items_at(&format!("recoverable_errors.{level}")) {
                boot.add(Trouble::new(line(message), weight, ""));
            }
        }
        section
            .items_at("errors")
            .iter()
            .for_each(|error| _ = boot.add(Trouble::of_status(line(error))));
    }
    let state = root.get("extended_status").or(root.get("status"));
    boot.has_start = true;
    boot.has_end = match (root.at("modules-final.finished"), state) {
        (Some(time), _) => !time.is_null(),
        (None, Some(state)) => matches!(state.as_str()?.rsplit(' ').next(), Some("done" | "error")),
        // `result.json` is written last.
        (None, None) => root.get("errors").is_some(),
    };
    boot.last_line = Some(state.map_or_else(|| Line::new(name, 1, ""), line));
    Some(boot)
}
