//! What a machine will do, and in which order.

use serde_json::json;

use super::{BOLD, DIM, YELLOW, json_report, paint, shown};
use crate::boot::Stage;
use crate::boot::model::RequestedBy;
use crate::diagnostic::wording::{self, count};
use crate::ops::inspect::{Event, Timeline};
use crate::payload::provider::Agent;

const MOST_EVENTS: usize = 2000;
/// With more images than this, the payload says nothing about its image.
const MOST_NAMED_IMAGES: usize = 3;

/// What the image does unasked has no file or line, and is left out.
pub fn json(timeline: &Timeline) -> String {
    let asked_for: Vec<&Event> = timeline
        .events
        .iter()
        .filter(|event| event.requested_by != RequestedBy::Image)
        .collect();
    json_report(json!({"boot": asked_for}))
}

pub fn human(timeline: &Timeline) -> String {
    let Some(agent) = timeline.agent else {
        return "neither cloud-init nor Ignition does anything with this payload\n".into();
    };
    let events = &timeline.events[..timeline.events.len().min(MOST_EVENTS)];
    let places: Vec<String> = events.iter().map(place).collect();
    let width = places
        .iter()
        .map(|place| place.chars().count())
        .max()
        .unwrap_or(0);

    let mut text = introduction(agent, &timeline.images);
    let mut stage = None;
    let mut stages = 0;
    for (event, place) in events.iter().zip(places) {
        if stage.replace(event.stage) != Some(event.stage) {
            stages += 1;
            text += &format!(
                "\n{}\n",
                paint(BOLD, &format!("{stages}. {}", heading(event.stage)))
            );
        }
        text += &format!(
            "   {}  {}\n",
            paint(DIM, &format!("{place:width$}")),
            sentence(event)
        );
    }
    match timeline.events.len() - events.len() {
        _ if events.is_empty() => text += "\nThe config asks for nothing.\n",
        0 => {}
        more => {
            text += &format!(
                "… and {} more; `--format json` lists all\n",
                count(more, "step")
            )
        }
    }
    text
}

fn introduction(agent: Agent, images: &[&str]) -> String {
    let agent = match agent {
        Agent::CloudInit => "cloud-init",
        Agent::Ignition => "Ignition",
    };
    if images.len() > MOST_NAMED_IMAGES {
        return format!("At the first boot, {agent} does this, from top to bottom.\n");
    }
    format!(
        "At the first boot of {}, {agent} does this, from top to bottom.\n",
        wording::either(images)
    )
}

fn heading(stage: Stage) -> &'static str {
    match stage {
        Stage::Network => "Network stage: early, before anyone can log in",
        Stage::Config => "Config stage: the SSH server is starting",
        Stage::Final => "Final stage: the machine is up",
        Stage::Fetch => "Fetch stage: the config is put together",
        Stage::KernelArguments => "Kernel arguments stage: the machine restarts if they change",
        Stage::Units => {
            "Units: systemd runs the config's own, side by side unless they are ordered"
        }
        Stage::Disks => "Disks stage",
        Stage::Mount => "Mount stage: these mounts last only while Ignition runs",
        Stage::Files => {
            "Files stage: the system starts afterwards, with the units that are enabled"
        }
    }
}

fn place(event: &Event) -> String {
    match event.requested_by {
        RequestedBy::Config => shown(&match event.decoded_line {
            Some(inner) => format!("{}:{}, decoded:{inner}", event.file, event.line),
            None => format!("{}:{}", event.file, event.line),
        }),
        RequestedBy::Command => String::new(),
        RequestedBy::Image => "(always)".into(),
    }
}

fn sentence(event: &Event) -> String {
    let lead = match event.requested_by {
        RequestedBy::Command => "  └ ",
        _ if event.is_never_run => "never ",
        _ if event.conditional => "perhaps ",
        _ => "",
    };
    let mut lines = event.description.lines();
    let first = shown(
        lines
            .next()
            .unwrap_or_default()
            .trim_end_matches(['\\', ' ']),
    );
    let sentence = format!(
        "{lead}{first}{}",
        if lines.next().is_some() { " …" } else { "" }
    );
    if event.action == "unknown" {
        paint(YELLOW, &sentence)
    } else {
        sentence
    }
}
