//! cloud-init's own records, and what its scripts print between them.

use std::collections::HashSet;
use std::rc::Rc;

use super::lines::tells_of_an_error;
use super::{Line, MOST_TROUBLES, between, number_after};

/// The output that is kept whole. Of what came earlier, only complaints are.
const MOST_PRINTED: usize = 20_000;
const MOST_DETAILS: usize = 16;
/// The logs of no more boots than this are kept, the first among them.
const MOST_BOOTS: usize = 4;

/// An instance's first boot, with any later ones.
#[derive(Default)]
pub struct CloudInit {
    /// The logs reach back to the stage that reads the user-data.
    pub has_start: bool,
    pub has_end: bool,
    /// Where a boot breaks off, although another follows.
    pub interruption: Option<Line>,
    pub last_line: Option<Line>,
    pub troubles: Vec<Trouble>,
    pub exits: Vec<Exit>,
    /// `None` where no log has what scripts print.
    pub output: Option<Vec<Printed>>,
    /// The files that `write_files` got as far as writing, where the log is detailed enough.
    pub written: Option<HashSet<String>>,
    /// It ran the modules that run once for each instance.
    is_first: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Warning,
    Error,
    /// Its module has stopped.
    Failure,
}

pub struct Trouble {
    pub line: Line,
    pub weight: Weight,
    /// With underscores, where it is known.
    pub module: Option<String>,
    /// The exception, and what a command of the module printed.
    pub details: Vec<Line>,
}

/// How a script that failed ended.
pub struct Exit {
    pub path: String,
    /// `None` if it could not be started.
    pub code: Option<i64>,
    pub line: Line,
}

pub struct Printed {
    pub line: Line,
    /// Whether the final stage printed it, where that is known.
    pub is_late: Option<bool>,
}

impl CloudInit {
    /// Takes in what another log says of the same boot.
    pub(super) fn add_view(&mut self, mut other: Self) {
        self.has_start |= other.has_start;
        self.has_end |= other.has_end;
        // A script may send its output to the journal alone. Otherwise the output's own log is the easier one to look into.
        let worth = |boot: &Self| {
            let output = boot.output.as_ref()?;
            let errors = output
                .iter()
                .filter(|printed| tells_of_an_error(&printed.line.text))
                .count();
            let is_own_log = output
                .first()
                .is_some_and(|first| first.line.log.contains("output"));
            Some((errors, output.len() * if is_own_log { 2 } else { 1 }))
        };
        if worth(&other) > worth(self) {
            (self.output, self.last_line) = (other.output.take(), other.last_line.take());
        }
        self.last_line = self.last_line.take().or(other.last_line.take());
        self.add_troubles(other);
    }

    fn add_later_boot(&mut self, mut later: Self) {
        if !self.has_end {
            self.interruption = self.interruption.take().or(self.last_line.take());
        }
        (self.has_end, self.last_line) = (later.has_end, later.last_line.take());
        if let Some(output) = later.output.take() {
            self.output.get_or_insert_default().extend(output);
        }
        self.add_troubles(later);
    }

    fn add_troubles(&mut self, other: Self) {
        self.interruption = self.interruption.take().or(other.interruption);
        self.written = self.written.take().or(other.written);
        self.exits.extend(other.exits);
        other
            .troubles
            .into_iter()
            .for_each(|trouble| _ = self.add(trouble));
    }

    /// Each log repeats a trouble, some with more to say. Gives its place.
    pub(super) fn add(&mut self, trouble: Trouble) -> Option<usize> {
        let is_same = |known: &Trouble| match (known.weight, trouble.weight) {
            (Weight::Failure, Weight::Failure) => known.module == trouble.module,
            _ => known.line.text.lines().next() == trouble.line.text.lines().next(),
        };
        let Some(place) = self.troubles.iter().position(is_same) else {
            // However many warnings come first, a failure is kept.
            let has_room = self.troubles.len()
                < MOST_TROUBLES
                    * if trouble.weight == Weight::Warning {
                        1
                    } else {
                        2
                    };
            self.troubles.extend(has_room.then_some(trouble));
            return has_room.then(|| self.troubles.len() - 1);
        };
        let known = &mut self.troubles[place];
        known.module = known.module.take().or(trouble.module);
        known.details.extend(
            trouble
                .details
                .into_iter()
                .take(MOST_DETAILS.saturating_sub(known.details.len())),
        );
        Some(place)
    }
}

impl Trouble {
    /// `logger` is the name of the source file that logged it.
    pub(super) fn new(line: Line, weight: Weight, logger: &str) -> Self {
        let text = &line.text;
        let failed = between(text, "Running module ", " (")
            .or_else(|| between(text, "Running ", " (<module"))
            .filter(|_| text.ends_with("failed"));
        let module = failed
            .or_else(|| logger.strip_prefix("cc_")?.strip_suffix(".py"))
            .map(|name| name.replace('-', "_"));
        Self {
            weight: if failed.is_some() {
                Weight::Failure
            } else {
                weight
            },
            module,
            details: Vec::new(),
            line,
        }
    }

    /// An error of the status, such as `('bootcmd', OSError(…))`.
    pub(super) fn of_status(line: Line) -> Self {
        let Some((module, exception)) = line
            .text
            .strip_prefix("('")
            .and_then(|rest| rest.split_once("', "))
        else {
            return Self::new(line, Weight::Error, "");
        };
        let inside = exception
            .split_once('(')
            .map_or(exception, |(_, inside)| inside)
            .trim_end_matches(')');
        let unquoted = inside.strip_prefix(['"', '\'']).map_or(inside, |rest| {
            rest.strip_suffix(['"', '\'']).unwrap_or(rest)
        });
        let details = Vec::from_iter(
            unquoted
                .replace("\\'", "'")
                .split("\\n")
                .take(MOST_DETAILS)
                .map(|piece| line.with(piece.trim())),
        );
        Self {
            weight: Weight::Failure,
            module: Some(module.replace('-', "_")),
            details,
            line,
        }
    }
}

/// The logger, the level and the message of a line such as `… - util.py[WARNING]: Failed`.
fn record(text: &str) -> Option<(&str, &str, &str)> {
    let (head, message) = text.split_once("]: ")?;
    let (before, level) = head.rsplit_once('[')?;
    let logger = before.rsplit(' ').next()?;
    let is_own = logger.ends_with(".py")
        || before.strip_suffix(logger)?.ends_with("- ")
        || before.contains("[CLOUDINIT]");
    (is_own
        && [
            "DEBUG",
            "INFO",
            "TRACE",
            "DEPRECATED",
            "WARNING",
            "ERROR",
            "CRITICAL",
        ]
        .contains(&level))
    .then_some((logger, level, message))
}

pub struct Reader {
    log: Rc<str>,
    earlier: Vec<CloudInit>,
    boot: CloudInit,
    is_heard: bool,
    is_late: Option<bool>,
    /// The lines that follow belong to a record that only the main log has.
    is_in_record: bool,
    /// The place of the trouble that the lines which follow may tell more of.
    open_trouble: Option<usize>,
    is_in_traceback: bool,
    /// The script that the lines which follow tell the end of.
    open_script: Option<String>,
    is_writing_files: bool,
}

impl Reader {
    pub fn new(log: &Rc<str>) -> Self {
        Self {
            log: log.clone(),
            earlier: Vec::new(),
            boot: CloudInit::default(),
            is_heard: false,
            is_late: None,
            is_in_record: false,
            open_trouble: None,
            is_in_traceback: false,
            open_script: None,
            is_writing_files: false,
        }
    }

    pub fn read(&mut self, number: usize, text: &str) {
        let line = Line::new(&self.log, number, text);
        if let Some((logger, level, message)) = record(text) {
            self.record(line.with(message), logger, level);
        } else if self.banner(text) {
            (self.is_in_record, self.open_trouble) = (false, None);
            self.boot.output.get_or_insert_default();
        } else if !self.status(&line) && !self.detail(&line) && !self.is_in_record {
            self.printed(line.clone());
        }
        self.boot.last_line = Some(line);
    }

    fn record(&mut self, line: Line, logger: &str, level: &str) {
        (self.is_heard, self.is_in_traceback) = (true, false);
        self.is_in_record = matches!(level, "DEBUG" | "INFO" | "TRACE");
        if !matches!(level, "WARNING" | "ERROR" | "CRITICAL") {
            // The traceback comes under the same message, at a lower level.
            self.open_trouble = self.open_trouble.filter(|&place| {
                self.boot.troubles[place].line.text == line.text || line.text.ends_with(") failed")
            });
            return self.progress(&line.text);
        }
        // Releases before 22 say so of each script.
        if let Some(path) = between(&line.text, "Failed running ", " [") {
            let code = number_after(&line.text, " [").map(|code| code as i64);
            return self.exit(Exit {
                path: path.into(),
                code,
                line: line.clone(),
            });
        }
        let weight = if level == "WARNING" {
            Weight::Warning
        } else {
            Weight::Error
        };
        self.open_trouble = self.boot.add(Trouble::new(line, weight, logger));
    }

    fn progress(&mut self, message: &str) {
        if self.banner(message) {
            return;
        }
        // A config may replace the last banner with words of its own.
        self.boot.has_end |= message.starts_with("finish: modules-final: ");
        if let Some(module) = between(message, "Running config-", " using lock") {
            self.is_writing_files = module.replace('-', "_").starts_with("write_files");
            self.boot.is_first |= matches!(module, "scripts-user" | "scripts_user" | "ssh");
            self.boot.written.get_or_insert_default();
        } else if let Some(path) =
            between(message, "Writing to ", " - ").filter(|_| self.is_writing_files)
        {
            self.boot
                .written
                .get_or_insert_default()
                .insert(path.into());
        }
    }

    /// Whether this is the line with which a stage starts, or the last one ends.
    fn banner(&mut self, text: &str) -> bool {
        let Some(rest) = text.strip_prefix("Cloud-init v. ") else {
            return false;
        };
        match between(rest, " running '", "'") {
            Some(stage @ ("init-local" | "init")) => {
                if stage == "init-local" || self.boot.has_start || self.is_late != Some(false) {
                    self.start_boot();
                }
                self.boot.has_start = stage == "init";
                self.is_late = Some(false);
            }
            Some(stage) => self.is_late = Some(stage == "modules:final"),
            None => self.boot.has_end |= rest.contains(" finished at "),
        }
        self.is_heard = true;
        true
    }

    fn start_boot(&mut self) {
        let boot = std::mem::take(&mut self.boot);
        if !self.is_heard {
            return;
        }
        // An image may keep the logs of the machine that it was made from.
        if boot.is_first {
            self.earlier.clear();
        }
        if self.earlier.len() == MOST_BOOTS {
            self.earlier.remove(1);
        }
        self.earlier.push(boot);
        self.open_trouble = None;
    }

    /// Whether this is a line of `cloud-init status --long`.
    fn status(&mut self, line: &Line) -> bool {
        // A script may print such a line too.
        if self.is_late.is_some() {
            return false;
        }
        if let Some(state) = line.text.strip_prefix("extended_status: ") {
            (self.is_heard, self.boot.has_start, self.boot.has_end) =
                (true, true, state.ends_with("done"));
            return true;
        }
        let item = line.text.trim_start_matches(['\t', ' ', '-']);
        if item.starts_with("('") && item.ends_with("))") {
            self.is_heard = true;
            self.boot.add(Trouble::of_status(line.with(item)));
            return true;
        }
        let is_listed = self.boot.has_start && line.text.starts_with("\t- ");
        if is_listed && !item.contains("eprecated") {
            self.boot
                .add(Trouble::new(line.with(item), Weight::Warning, ""));
        }
        is_listed
    }

    /// Whether this line goes on with the record before it.
    fn detail(&mut self, line: &Line) -> bool {
        let text = line.text.as_str();
        let is_indented = text.starts_with(' ');
        let is_field = ["Command: ", "Exit code: ", "Reason: ", "Stdout:", "Stderr:"]
            .iter()
            .any(|field| text.starts_with(field));
        self.script_end(line);
        if text.starts_with("  File \"") && text.contains("/cloudinit/") {
            self.is_in_traceback = true;
        }
        let is_exception = self.is_in_traceback && !is_indented;
        self.is_in_traceback &= is_indented;
        let Some(trouble) = self
            .open_trouble
            .map(|place| &mut self.boot.troubles[place])
        else {
            return self.is_in_traceback || is_exception;
        };
        let follows_stderr = is_indented
            && trouble
                .details
                .last()
                .is_some_and(|last| last.number + 1 == line.number);
        if (is_field || is_exception || follows_stderr)
            && !self.is_in_traceback
            && trouble.details.len() < MOST_DETAILS
        {
            trouble.details.push(line.with(text.trim()));
        }
        is_field || is_exception || self.is_in_traceback
    }

    fn script_end(&mut self, line: &Line) {
        if let Some(words) = line.text.strip_prefix("Command: [") {
            self.open_script = words
                .rsplit('\'')
                .nth(1)
                .filter(|path| path.starts_with('/'))
                .map(str::to_owned);
        }
        let code = number_after(&line.text, "Exit code: ")
            .map(|code| code as i64)
            .or(number_after(&line.text, "Exit code: -").map(|signal| -(signal as i64)));
        if (code.is_some() || line.text.starts_with("Reason: ["))
            && let Some(path) = self.open_script.take()
        {
            self.exit(Exit {
                path,
                code,
                line: line.clone(),
            });
        }
    }

    fn exit(&mut self, exit: Exit) {
        if self.boot.exits.len() < MOST_TROUBLES {
            self.boot.exits.push(exit);
        }
    }

    fn printed(&mut self, line: Line) {
        if line.text.starts_with("ci-info:") {
            return;
        }
        self.boot.is_first |= line.text.starts_with("Generating public/private ");
        let output = self.boot.output.get_or_insert_default();
        if output.len() >= 2 * MOST_PRINTED {
            let mut kept = 0;
            let last = output.split_off(MOST_PRINTED);
            output.retain(|printed| {
                kept < MOST_TROUBLES && tells_of_an_error(&printed.line.text) && {
                    kept += 1;
                    true
                }
            });
            output.extend(last);
        }
        output.push(Printed {
            line,
            is_late: self.is_late,
        });
    }

    /// The error has the lines of a log in which cloud-init does not speak.
    pub fn finish(mut self) -> Result<CloudInit, Vec<Printed>> {
        if !self.is_heard {
            return Err(self.boot.output.unwrap_or_default());
        }
        self.start_boot();
        let all = self.earlier.into_iter().reduce(|mut all, later| {
            all.add_later_boot(later);
            all
        });
        all.ok_or(Vec::new())
    }
}
