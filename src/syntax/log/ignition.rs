//! Ignition's lines in a journal or on a console.

use super::{Line, MOST_TROUBLES};

/// One run through its stages.
#[derive(Default)]
pub struct Ignition {
    pub stage: String,
    pub has_end: bool,
    /// Its last word on why it gave up.
    pub failure: Option<Line>,
    /// What the stage said of it before, in order.
    pub details: Vec<Line>,
    /// The last address that it asked for, unless that answered, and what came of it.
    pub request: Option<(String, Line)>,
    pub last_line: Option<Line>,
    /// Where it says that the platform gave it no config.
    pub lack_of_config: Option<Line>,
}

impl Ignition {
    pub(super) fn says_less_than(&self, other: &Self) -> bool {
        let rank = |run: &Self| {
            (
                run.failure.is_some(),
                run.lack_of_config.is_some(),
                run.details.len(),
                run.has_end,
            )
        };
        rank(self) < rank(other)
    }
}

/// For a log without prefixes: its own output has a level before each line, and the emergency shell repeats the rest.
pub fn is_its_own(text: &str) -> bool {
    [
        "INFO     : ",
        "CRITICAL : ",
        "ERROR    : ",
        "Ignition failed: ",
        "Ignition: ran on ",
        "Ignition: no config provided",
    ]
    .iter()
    .any(|start| text.starts_with(start))
}

#[derive(Default)]
pub struct Reader(Option<Ignition>);

impl Reader {
    pub fn read(&mut self, line: Line) {
        let has_level = line.text.get(8..11) == Some(" : ")
            && line.text.starts_with(|c: char| c.is_ascii_uppercase());
        let line = if has_level {
            line.with(&line.text[11..])
        } else {
            line
        };
        let text = line.text.as_str();
        // A program of the user's may log with a level too.
        if has_level && self.0.is_none() && !text.starts_with("Ignition ") {
            return;
        }
        let run = self.0.get_or_insert_default();
        // After a failure it prints the whole config.
        if text.starts_with([' ', '{', '}']) {
            return;
        }
        if let Some(stage) = text.strip_prefix("Stage: ") {
            if stage.starts_with("fetch") && (run.has_end || run.failure.is_some()) {
                *run = Ignition::default();
            }
            if run.failure.is_none() {
                (run.stage, run.details, run.request) = (stage.into(), Vec::new(), None);
            }
        } else if run.failure.is_some() {
            return;
        } else if text.starts_with("Ignition failed: ") {
            run.failure = Some(line.clone());
        } else if let Some((_, rest)) = text.split_once("GET ") {
            match (rest.split_once(": attempt #"), &mut run.request) {
                (Some((url, _)), Some((known, _))) if url == known => {}
                (Some((url, _)), request) => *request = Some((url.into(), line.clone())),
                (None, request) if rest == "result: OK" => *request = None,
                (None, Some((_, answer))) => *answer = line.clone(),
                (None, None) => {}
            }
        } else if (text.contains("[failed]")
            || text.starts_with("error at ")
            || text.starts_with("error: "))
            && run.details.len() < MOST_TROUBLES
        {
            run.details.push(line.clone());
        }
        if text.starts_with("Ignition: no config provided") {
            run.lack_of_config = Some(line.clone());
        }
        let is_done = text.starts_with("Ignition: ran on ")
            || text.ends_with("files passed")
            || text.ends_with("umount passed");
        run.has_end |=
            is_done || (run.stage == "files" && text == "Ignition finished successfully");
        run.last_line = Some(line);
    }

    pub fn finish(self) -> Option<Ignition> {
        // Before spec 3, a failed operation may be all that is left on the console.
        self.0.map(|run| Ignition {
            failure: run
                .failure
                .or_else(|| run.details.last().filter(|_| !run.has_end).cloned()),
            ..run
        })
    }
}
