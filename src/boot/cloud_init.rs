//! Replays cloud-init: boothooks, then each module in its turn.

use super::images::Image;
use super::modules::{self, Work};
use super::step::{self, Stage, Step};
use crate::agent::{header, script};
use crate::boot::model::shell::{Program, Shell};
use crate::boot::model::{Action, Certainty, Fields, Setting, Task, Unknown, cloud_config};
use crate::payload::{self, Delivered, Kind};
use crate::source::limits::Budget;
use crate::source::{Span, Src};
use crate::syntax::doc::Node;
use crate::syntax::shell::Dialect;

/// Scripts that a config writes into this directory run too.
const SCRIPTS_DIRECTORY: &str = "/var/lib/cloud/scripts";

/// A file that cloud-init executes: a part, `bootcmd` or `runcmd`.
pub struct Script {
    /// As cloud-init saves it.
    pub name: String,
    /// The type of its part, or `None` for a list of commands, whose text lacks its `#!` line.
    pub content_type: Option<&'static str>,
    pub text: Src,
}

impl Script {
    /// Whether it runs in the network stage, and not in the final one.
    pub fn is_early(&self) -> bool {
        self.content_type
            .map_or(self.name != script::RUNCMD, |name| name == header::BOOTHOOK)
    }

    pub fn runs_at_every_boot(&self) -> bool {
        self.is_early() || self.content_type == Some(header::SCRIPTS_BY_FREQUENCY[1])
    }
}

/// `parts` are those of one instance, and `config` is what their cloud-configs merge to.
pub fn steps(
    parts: &[Delivered],
    config: &Node,
    images: &[&Image],
) -> (Vec<Step>, Vec<Program>, Vec<Script>) {
    // Where the images differ, the dialect that reads more is taken.
    let has_dash = images.iter().all(|image| image.sh == Dialect::Sh);
    let mut replay = Replay {
        parts,
        config: Fields::of(config),
        shell: Shell {
            sh: if has_dash { Dialect::Sh } else { Dialect::Bash },
            budget: Budget::default(),
            programs: Vec::new(),
        },
        scripts: payload::run_order(parts)
            .into_iter()
            .map(|index| &parts[index])
            .collect(),
        tasks: Vec::new(),
        started: Vec::new(),
    };
    let mut steps = Vec::new();
    replay.unknown_parts();
    step::append(&mut steps, Stage::Network, "user-data", &mut replay.tasks);
    replay.scripts(header::BOOTHOOK);
    step::append(&mut steps, Stage::Network, "boothooks", &mut replay.tasks);
    for turn in modules::order(replay.config) {
        replay.run(turn.module.work);
        if turn.certainty == Certainty::Sometimes {
            replay
                .tasks
                .iter_mut()
                .for_each(|task| task.certainty = Certainty::Sometimes);
        }
        step::append(&mut steps, turn.stage, turn.module.name, &mut replay.tasks);
    }
    (steps, replay.shell.programs, replay.started)
}

struct Replay<'a> {
    parts: &'a [Delivered<'a>],
    config: Fields<'a>,
    shell: Shell,
    /// In the order in which they run.
    scripts: Vec<&'a Delivered<'a>>,
    /// Those of the module under way.
    tasks: Vec<Task>,
    started: Vec<Script>,
}

impl Replay<'_> {
    fn unknown(&mut self, what: Unknown, span: &Span) {
        self.tasks.push(Task::new(Action::Unknown(what), span));
    }

    /// What arrives with the user-data, and cannot be read here.
    fn unknown_parts(&mut self) {
        for part in self.parts {
            let layer = part.layer;
            let first_line = || layer.source.first_line();
            match layer.kind() {
                Kind::Include => layer
                    .remotes()
                    .iter()
                    .for_each(|remote| self.unknown(Unknown::Config, &remote.span)),
                Kind::PartHandler => self.unknown(Unknown::Program, &first_line()),
                Kind::CloudConfig | Kind::Unknown
                    if layer.template().is_some() && !part.document().is_some_and(Node::is_map) =>
                {
                    self.unknown(Unknown::Config, &first_line());
                }
                _ => {}
            }
        }
        let entries = self.config.node.entries().iter();
        for entry in entries.filter(|entry| entry.key.is_unknown()) {
            self.unknown(Unknown::Config, &entry.key.span);
        }
    }

    fn run(&mut self, work: Work) {
        let config = self.config.node;
        match work {
            Work::Lowers(lower) => lower(self.config, &mut self.tasks),
            Work::Applies(keys) | Work::Installs(keys) => {
                for (name, entry) in keys
                    .iter()
                    .filter_map(|&key| Some((key, config.entry(key)?)))
                {
                    let setting = Setting {
                        name,
                        may_install: matches!(work, Work::Installs(_)),
                    };
                    self.tasks
                        .push(Task::new(Action::Setting(setting), &entry.key.span));
                }
            }
            Work::Delegates(key) => {
                if let Some(entry) = config.entry(key) {
                    self.unknown(Unknown::Program, &entry.key.span);
                }
            }
            Work::Bootcmd => self.command_list("bootcmd"),
            Work::Scripts(content_type) => self.scripts(content_type),
        }
    }

    fn command_list(&mut self, key: &str) {
        let Some(entry) = self.config.node.entry(key) else {
            return;
        };
        let Some(text) = cloud_config::script(&entry.value) else {
            return self.unknown(Unknown::Program, &entry.key.span);
        };
        self.shell.commands(&text, &mut self.tasks);
        self.started.push(Script {
            name: key.into(),
            content_type: None,
            text,
        });
    }

    /// The scripts of one directory, by name. `runcmd` is saved among the user's own.
    fn scripts(&mut self, content_type: &'static str) {
        self.written_scripts(content_type);
        let mut is_runcmd_due = content_type == header::SCRIPT;
        for index in 0..self.scripts.len() {
            let part = self.scripts[index];
            if part.handler() != content_type {
                continue;
            }
            let name = script::name_on_disk(&part.name, content_type);
            if is_runcmd_due && name.as_str() > script::RUNCMD {
                self.command_list(script::RUNCMD);
                is_runcmd_due = false;
            }
            if !self.is_lost(index, &name) {
                self.shell.executable(part.text(), &mut self.tasks);
                self.started.push(Script {
                    name,
                    content_type: Some(content_type),
                    text: part.text().clone(),
                });
            }
        }
        if is_runcmd_due {
            self.command_list(script::RUNCMD);
        }
    }

    /// Whether a script cannot be saved under its name, or another is saved over it.
    fn is_lost(&self, index: usize, name: &str) -> bool {
        let content_type = self.scripts[index].handler();
        if content_type == header::BOOTHOOK {
            return false;
        }
        let is_same = |next: &&Delivered| {
            next.handler() == content_type && script::name_on_disk(&next.name, content_type) == name
        };
        let is_runcmds = content_type == header::SCRIPT
            && name == script::RUNCMD
            && self.config.get(name).is_some();
        !script::can_be_saved(name)
            || is_runcmds
            || self.scripts.get(index + 1).is_some_and(is_same)
    }

    /// Files from `write_files` in the directory of the scripts of this type.
    fn written_scripts(&mut self, content_type: &str) {
        let Some(frequency) = content_type.strip_prefix("text/x-shellscript-") else {
            return;
        };
        for file in self.config.items("write_files") {
            let below = file
                .str_at("path")
                .and_then(|path| path.strip_prefix(SCRIPTS_DIRECTORY));
            if below.is_some_and(|below| below.split('/').nth(1) == Some(frequency)) {
                self.unknown(Unknown::Program, file.span_of("path"));
            }
        }
    }
}
