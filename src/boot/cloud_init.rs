//! Replays cloud-init: boothooks, then each module in its turn.

use std::ops::Range;

use super::modules::{self, Work};
use super::shell::Shell;
use crate::agent::{header, script};
use crate::boot::model::{
    Action, Certainty, Doubt, Doubts, Fields, Reason, Setting, Task, Unknown, cloud_config,
};
use crate::payload::{self, Delivered, Kind};
use crate::source::{Span, Src};
use crate::syntax::doc::Node;

/// Scripts that a config writes into this directory run too.
const SCRIPTS_DIRECTORY: &str = "/var/lib/cloud/scripts";

/// A file that cloud-init executes: a part, `bootcmd` or `runcmd`.
pub struct Script {
    /// As cloud-init saves it.
    pub name: String,
    /// The type of its part, or `None` for a list of commands, whose text lacks its `#!` line.
    pub content_type: Option<&'static str>,
    pub text: Src,
    /// The numbers of its steps.
    pub steps: Range<usize>,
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
pub fn replay(parts: &[Delivered], config: &Node, shell: &mut Shell) -> Vec<Script> {
    let mut agent = CloudInit {
        parts,
        config: Fields::of(config),
        shell,
        scripts: payload::run_order(parts)
            .into_iter()
            .map(|index| &parts[index])
            .collect(),
        certainty: Certainty::Always,
        started: Vec::new(),
    };
    agent.unknown_parts();
    agent.shell.replay.module = "boothooks";
    agent.scripts(header::BOOTHOOK);
    for turn in modules::order(agent.config) {
        let replay = &mut agent.shell.replay;
        (replay.stage, replay.module, agent.certainty) =
            (turn.stage, turn.module.name, turn.certainty);
        let list = modules::list_of(turn.stage, agent.config)
            .filter(|_| turn.certainty == Certainty::Sometimes);
        agent.shell.doubts = Doubts::default().and(
            list.map(|list| Doubt::at(Reason::Condition, &list.span))
                .as_ref(),
        );
        agent.run(turn.module.work);
        let replay = &mut agent.shell.replay;
        for path in modules::files_of(turn.module.name, agent.config) {
            let doubt = Doubt {
                reason: Reason::Touched,
                span: None,
            };
            replay
                .machine
                .cloud_files(path, replay.steps.len().saturating_sub(1), &doubt);
        }
    }
    if let Some(entry) = config.entry("power_state") {
        let replay = &mut agent.shell.replay;
        replay
            .machine
            .expect_restart(replay.steps.len().saturating_sub(1), &entry.key.span);
    }
    agent.started
}

struct CloudInit<'a, 'r> {
    parts: &'a [Delivered<'a>],
    config: Fields<'a>,
    shell: &'a mut Shell<'r>,
    /// In the order in which they run.
    scripts: Vec<&'a Delivered<'a>>,
    /// Of the module under way.
    certainty: Certainty,
    started: Vec<Script>,
}

impl CloudInit<'_, '_> {
    fn add(&mut self, mut tasks: Vec<Task>) {
        if self.certainty == Certainty::Sometimes {
            tasks
                .iter_mut()
                .for_each(|task| task.certainty = Certainty::Sometimes);
        }
        self.shell
            .replay
            .add_declared(&mut tasks, self.shell.doubts.clone());
    }

    fn unknown(&mut self, what: Unknown, span: &Span) {
        self.add(vec![Task::new(Action::Unknown(what), span)]);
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
            Work::Lowers(lower) => {
                let mut tasks = Vec::new();
                lower(self.config, &mut tasks);
                self.add(tasks);
            }
            Work::Applies(keys) | Work::Installs(keys) => {
                for (name, entry) in keys
                    .iter()
                    .filter_map(|&key| Some((key, config.entry(key)?)))
                {
                    let setting = Setting {
                        name,
                        may_install: matches!(work, Work::Installs(_)),
                    };
                    self.add(vec![Task::new(Action::Setting(setting), &entry.key.span)]);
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
        let first = self.shell.replay.steps.len();
        self.shell.commands(&text);
        self.started.push(Script {
            name: key.into(),
            content_type: None,
            text,
            steps: first..self.shell.replay.steps.len(),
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
                let first = self.shell.replay.steps.len();
                self.shell.executable(part.text());
                self.started.push(Script {
                    name,
                    content_type: Some(content_type),
                    text: part.text().clone(),
                    steps: first..self.shell.replay.steps.len(),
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

    /// Files that the payload has put into the directory of the scripts of this type.
    fn written_scripts(&mut self, content_type: &str) {
        let Some(frequency) = content_type.strip_prefix("text/x-shellscript-") else {
            return;
        };
        for path in self
            .shell
            .replay
            .now()
            .named_below(&format!("{SCRIPTS_DIRECTORY}/{frequency}"))
        {
            let replay = &self.shell.replay;
            let exists = replay.now().node(&path).exists;
            if let Some(writer) = exists.step.filter(|_| exists.value == Some(true)) {
                self.shell
                    .file(&path, &replay.steps[writer].name_span().clone());
            }
        }
    }
}
